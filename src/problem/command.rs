//! A setter's program and its arguments, written on one line.

use std::ffi::OsString;
use std::path::Path;

use crate::program::Source;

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
