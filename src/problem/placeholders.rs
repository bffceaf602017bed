//! A setter's command on one line, and the words in it that stand for a case's path and id, such as
//! `{input}`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::text::{self, paths};
use crate::program::Source;

pub const PLACEHOLDERS: [&str; 5] = ["{input}", "{stem}", "{dir}", "{name}", "{id}"];

/// The values of the placeholders for one case.
pub struct Names([String; 5]);

impl Names {
    /// `input` is written as it is to appear.
    pub fn new(input: &Path, id: &str) -> Self {
        let folder = input.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let name = Path::new(input.file_name().unwrap_or_default());
        let values = [input, &input.with_extension(""), folder, name, id.as_ref()];
        Self(values.map(|value| value.to_string_lossy().into_owned()))
    }

    pub fn fill(&self, text: &str) -> String {
        self.fill_with(text, |value, _| value.to_owned())
    }

    /// A path at the start of an argument never becomes an option.
    pub fn fill_argument(&self, text: &str) -> String {
        self.fill_with(text, |value, before| match before {
            "" => no_option(value),
            _ => value.to_owned(),
        })
    }

    /// Each value stays text in a shell's script, whichever quotes stand around its placeholder.
    pub fn fill_script(&self, script: &str) -> String {
        self.fill_with(script, |value, before| {
            let is_first =
                before.trim_end_matches(['"', '\'']).chars().last().is_none_or(char::is_whitespace);
            let value = if is_first { no_option(value) } else { value.to_owned() };
            match (text::shell_word(&value), open_quote(before)) {
                (word, Some(quote)) if word != value => format!("{quote}{word}{quote}"),
                (word, _) => word,
            }
        })
    }

    /// `write` gets each value with the text before its placeholder.
    pub(super) fn fill_with(&self, text: &str, write: impl Fn(&str, &str) -> String) -> String {
        let (mut filled, mut copied) = (String::new(), 0);
        for (start, index) in occurrences(text) {
            let end = start + PLACEHOLDERS[index].len();
            if is_doubled(text, start, end) {
                filled += &text[copied..start - 1];
                filled += PLACEHOLDERS[index];
                copied = end + 1;
            } else {
                filled += &text[copied..start];
                filled += &write(&self.0[index], &text[..start]);
                copied = end;
            }
        }
        filled + &text[copied..]
    }
}

/// Where each placeholder starts, with its index. `${name}` is a shell's variable.
fn occurrences(text: &str) -> impl Iterator<Item = (usize, usize)> {
    text.match_indices('{').filter(|(at, _)| !text[..*at].ends_with('$')).filter_map(|(at, _)| {
        Some((at, PLACEHOLDERS.iter().position(|known| text[at..].starts_with(known))?))
    })
}

/// `{{name}}` is the text `{name}`.
fn is_doubled(text: &str, start: usize, end: usize) -> bool {
    text[..start].ends_with('{') && text[end..].starts_with('}')
}

pub fn placeholders_in(text: &str) -> impl Iterator<Item = &'static str> {
    let all = occurrences(text).map(|(start, index)| (start, PLACEHOLDERS[index]));
    all.filter(|(start, it)| !is_doubled(text, *start, start + it.len())).map(|(_, it)| it)
}

fn no_option(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

/// The quote that is open at the end of the start of a script.
fn open_quote(script: &str) -> Option<char> {
    let (mut open, mut chars) = (Vec::new(), script.chars().peekable());
    while let Some(next) = chars.next() {
        match (open.last().copied(), next) {
            (Some('\''), '\'') | (Some('"'), '"') | (Some('('), ')') | (Some('`'), '`') => {
                open.pop();
            }
            (Some('\''), _) | (Some('"'), '\'' | '(') => {}
            (_, '\\') => _ = chars.next(),
            (_, '$') => open.extend(chars.next_if_eq(&'(')),
            (_, '\'' | '"' | '(' | '`') => open.push(next),
            _ => {}
        }
    }
    open.pop().filter(|it| ['\'', '"'].contains(it))
}

/// A path that may hold placeholders.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    /// The folder that the path and its placeholders are relative to.
    pub base: PathBuf,
    pub text: String,
    /// Where it is written, such as `judge.toml, line 4`.
    pub place: String,
}

impl PathPattern {
    pub fn names(&self, input: &Path, id: &str) -> Names {
        Names::new(&paths::relative(input, &self.base), id)
    }

    pub fn path(&self, input: &Path, id: &str) -> PathBuf {
        paths::normal(&self.base.join(self.names(input, id).fill(&self.text)))
    }
}

/// Reads `gen.py --n 5` as a file below `root` with its arguments. Where the first word is no
/// such file but an installed command, as in `python3 gen.py 5`, the program is that command up
/// to the last word that names a file.
pub fn parse_command(text: &str, root: &Path) -> Result<(Source, Vec<String>), String> {
    let file = |word: &str| {
        let path: std::path::PathBuf = root.join(word).components().collect();
        (!word.trim().is_empty() && path.exists()).then_some(path)
    };
    if let Some(path) = file(text) {
        return Ok((Source::path(path), Vec::new()));
    }
    let mut words =
        shlex::split(text).ok_or_else(|| format!("{text:?} has a quote that is never closed"))?;
    let first = words.first().filter(|word| !word.is_empty()).ok_or("name a program")?;
    if file(first).is_some()
        || which::which(first).is_err()
        || (first.contains('/') && !first.starts_with('/'))
    {
        let path: std::path::PathBuf = root.join(words.remove(0)).components().collect();
        return Ok((Source::path(path), words));
    }
    let script = |word: &String| file(word).filter(|path| path.is_file());
    let last = words.iter().rposition(|word| script(word).is_some()).or_else(|| inline(&words));
    let args = words.split_off(last.unwrap_or(0) + 1);
    let command = words.iter().map(|word| script(word).map_or_else(|| word.into(), OsString::from));
    Ok((Source::Command(command.collect()), args))
}

/// The place of the code or module in `sh -c CODE` or `python3 -m MODULE`. Such an interpreter
/// would otherwise run its first argument, which for a checker is the input.
fn inline(words: &[String]) -> Option<usize> {
    let name = words[0].rsplit('/').next()?.trim_end_matches(|it: char| !it.is_alphabetic());
    let flags: &[&str] = match name {
        "sh" | "bash" | "dash" | "zsh" => &["-c", "-ec"],
        "python" | "pypy" => &["-c", "-m"],
        "node" | "perl" | "ruby" => &["-e"],
        _ => &[],
    };
    words.windows(2).position(|two| flags.contains(&two[0].as_str())).map(|flag| flag + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_not_read_again_and_other_braces_stay() {
        let names = Names::new("tests/{id}/t.one".as_ref(), "t");
        assert_eq!(names.fill("{stem}.x {dir} {name} {id}"), "tests/{id}/t.x tests/{id} t.one t");
        assert_eq!(names.fill("${name} {{name}} {print} {"), "${name} {name} {print} {");
        assert_eq!(Names::new("t".as_ref(), "t").fill("{dir}"), ".");
    }

    #[test]
    fn a_name_stays_text_within_any_quotes_of_a_script() {
        let name = "a 'b' \"c\" $(echo d) `echo e` \\ *";
        let names = Names::new(name.as_ref(), "");
        for word in [
            "{name}",
            "'{name}'",
            "\"{name}\"",
            "\"$(printf %s {name})\"",
            "\"$(printf %s \"{name}\")\"",
        ] {
            let script = names.fill_script(&format!("printf '[%s]' \"it's\" x{word}"));
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), format!("[it's][x{name}]"));
        }
    }
}
