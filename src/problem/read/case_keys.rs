//! The keys that may stand at the top of `judge.toml`, in a `[[group]]` and in a `NAME.toml`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::document::Document;
use super::walk::{PathGlob, has_wildcard};
use crate::base::files::shown;
use crate::base::text::paths::stays_inside;
use crate::base::units::{parse_size, parse_time};
use crate::problem::names::misspelt_placeholder;
use crate::problem::placeholders::{PathPattern, placeholders_in};
use crate::problem::{Case, Layer, PathPatterns, Settings, Status};
use crate::program::CommandLine;

/// Adds the case keys to a struct. serde's `flatten` would lose their line numbers, and the check
/// for unknown keys.
macro_rules! with_case_keys {
    ($(#[$attribute:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $(#[$attribute])*
        pub struct $name {
            $($own)*
            /// What `minos judge` runs when it is given no program. {input} stands for the input's file.
            #[cfg_attr(test, schemars(with = "Option<String>"))]
            pub command: Option<toml::Spanned<String>>,
            /// Arguments for the program. {input} stands for the input's file.
            #[cfg_attr(test, schemars(with = "Option<Vec<serde_json::Value>>"))]
            pub args: Option<Vec<toml::Spanned<toml::Value>>>,
            /// Environment variables.
            #[serde(default)]
            #[cfg_attr(test, schemars(with = "std::collections::BTreeMap<String, serde_json::Value>"))]
            pub env: std::collections::BTreeMap<String, toml::Spanned<toml::Value>>,
            /// Files, folders and globs to copy into the working folder.
            #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
            pub files: Option<Vec<toml::Spanned<String>>>,
            /// The case runs in this folder, such as "." or "{dir}", in a throw-away view of the project.
            #[cfg_attr(test, schemars(with = "Option<String>"))]
            pub workdir: Option<toml::Spanned<String>>,
            /// The file that is standard input, such as "{stem}.in". It is empty where there is none.
            #[cfg_attr(test, schemars(with = "Option<String>"))]
            pub stdin: Option<toml::Spanned<String>>,
            #[serde(default)]
            pub limits: $crate::problem::read::case_keys::LimitKeys,
            #[serde(default)]
            pub checker: $crate::problem::read::checker_keys::CheckerKeys,
            /// The expected exit status: a number, "nonzero" or "any". By default 0.
            #[serde(default)]
            #[cfg_attr(test, schemars(schema_with = "crate::problem::read::case_keys::text_or_number"))]
            pub exit: Option<toml::Spanned<toml::Value>>,
            pub stderr: Option<$crate::problem::Stderr>,
            /// The input arrives as this file in the working folder.
            #[cfg_attr(test, schemars(with = "Option<String>"))]
            pub input_file: Option<toml::Spanned<String>>,
            /// This file is judged in place of standard output.
            #[cfg_attr(test, schemars(with = "Option<String>"))]
            pub output_file: Option<toml::Spanned<String>>,
            /// More files to compare, each with the file of its name in NAME.outputs.
            #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
            pub outputs: Option<Vec<toml::Spanned<String>>>,
            /// Why the case is not run.
            pub skip: Option<String>,
            /// Why the case is expected to fail.
            pub xfail: Option<String>,
            /// Whether a leak or a memory error in C or C++ fails the case.
            pub memcheck: Option<bool>,
            /// What a student who fails the case is told, even if it is hidden.
            pub hint: Option<String>,
        }

        impl $name {
            #[allow(dead_code, reason = "`Keys` gets it too")]
            pub fn case_keys(&self) -> $crate::problem::read::case_keys::Keys {
                $crate::problem::read::case_keys::Keys {
                    command: self.command.clone(),
                    args: self.args.clone(),
                    env: self.env.clone(),
                    files: self.files.clone(),
                    workdir: self.workdir.clone(),
                    stdin: self.stdin.clone(),
                    limits: self.limits.clone(),
                    checker: self.checker.clone(),
                    exit: self.exit.clone(),
                    stderr: self.stderr,
                    input_file: self.input_file.clone(),
                    output_file: self.output_file.clone(),
                    outputs: self.outputs.clone(),
                    skip: self.skip.clone(),
                    xfail: self.xfail.clone(),
                    memcheck: self.memcheck,
                    hint: self.hint.clone(),
                }
            }
        }
    };
}
pub(super) use with_case_keys;

/// What one run of a submission may use.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table of time, memory and output")]
pub struct LimitKeys {
    /// CPU time of the whole process tree, such as "1.5s". A number is seconds.
    #[serde(default)]
    #[cfg_attr(test, schemars(schema_with = "text_or_number"))]
    time: Option<Spanned<Value>>,
    /// Resident memory, such as "256MiB".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    memory: Option<Spanned<Value>>,
    /// Standard output, such as "64MiB".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    output: Option<Spanned<Value>>,
}

#[cfg(test)]
pub fn text_or_number(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": ["string", "number"] })
}

impl Keys {
    /// `below`, with these keys laid over it.
    pub fn over(&self, document: &Document, below: &Settings) -> Result<Settings> {
        let settings = self.layer(document)?.over(below);
        settings.map_err(|cure| document.fault_at(self.checker.blamed().unwrap_or(0..0), cure))
    }

    pub fn layer(&self, document: &Document) -> Result<Layer> {
        let written =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let size = |key| document.check_some(key, |size| parse_size(&written(size)));
        let file = |key| document.check_some(key, |name: &String| named_file(name));
        let reason = |key: &Option<String>| {
            key.clone().map(|reason| Some(reason).filter(|reason| !reason.is_empty()))
        };
        let words = |args: &[_]| args.iter().map(|arg| document.check(arg, word)).collect();
        let outputs = |names: &[Spanned<String>]| {
            names.iter().map(|name| document.check(name, |name| working_file(name))).collect()
        };
        let pattern = |key: &Option<Spanned<String>>| {
            let stated = |it: &Spanned<String>| {
                (!it.get_ref().is_empty()).then(|| pattern(document, it)).transpose()
            };
            key.as_ref().map(stated).transpose()
        };
        let files = self.files.as_deref().map(|listed| files(document, listed)).transpose()?;
        let (files, own) = files.unzip();
        let (own_files, matched_files) = own.unzip();
        Ok(Layer {
            time: document.check_some(&self.limits.time, |time| parse_time(&written(time)))?,
            memory: size(&self.limits.memory)?,
            output: size(&self.limits.output)?,
            args: self.args.as_deref().map::<Result<_>, _>(words).transpose()?,
            env: variables(document, &self.env)?,
            files,
            own_files,
            matched_files,
            command: document.check_some(&self.command, |text| command(text, document))?,
            workdir: pattern(&self.workdir)?,
            stdin: pattern(&self.stdin)?,
            input_file: file(&self.input_file)?,
            status: document.check_some(&self.exit, status)?,
            stderr: self.stderr,
            output_file: file(&self.output_file)?,
            outputs: self.outputs.as_deref().map::<Result<_>, _>(outputs).transpose()?,
            skip: reason(&self.skip),
            xfail: reason(&self.xfail),
            memcheck: self.memcheck,
            hint: reason(&self.hint),
            ..self.checker.layer(document)?
        })
    }

    /// What these keys say that is allowed, and probably not meant.
    pub fn warnings(&self, document: &Document) -> Result<Vec<String>> {
        let unquoted = self.command.iter().filter_map(|text| {
            let words = shlex::split(text.get_ref())?;
            let is_operator = |word: &&str| {
                (["|", "||", "&&", "2>&1"].contains(word) || word.starts_with(['<', '>']))
                    && words.iter().any(|it| it == word)
            };
            let operator = text.get_ref().split_whitespace().find(is_operator)?;
            Some(format!(
                "{}: no shell runs this command, so the program gets `{operator}` as an argument; \
                 write sh -c '…' for a shell, or put that word in quotes",
                document.place(text.span().start)
            ))
        });
        Ok(unquoted.chain(self.layer(document)?.warning()).collect())
    }
}

/// A command that runs as if it were typed after `--` in the file's folder.
fn command(text: &str, document: &Document) -> Result<CommandLine, &'static str> {
    let mut words = shlex::split(text).ok_or("this has a quote that is never closed")?;
    let first = words.first_mut().ok_or("name a program")?;
    // A test that is itself the program is known only case by case, so `env` starts it.
    if placeholders_in(first).next().is_some() {
        if first.starts_with('{') {
            first.insert_str(0, "./");
        }
        words.insert(0, "env".to_owned());
    }
    let words = words.into_iter().map(Into::into).collect();
    Ok(CommandLine { words, folder: document.folder_for(text).to_owned() })
}

fn status(value: &Value) -> Result<Status, &'static str> {
    match (value.as_integer().map(u8::try_from), value.as_str()) {
        (Some(Ok(code)), _) => Ok(Status::Is(code)),
        (_, Some("nonzero")) => Ok(Status::Nonzero),
        (_, Some("any")) => Ok(Status::Any),
        _ => Err("an exit status is from 0 to 255, or \"nonzero\" or \"any\""),
    }
}

fn word(value: &Value) -> Result<String, &'static str> {
    match value {
        Value::String(text) if text.contains('\0') => {
            Err("a program cannot be given a NUL character")
        }
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        _ => Err("write this as a string, in quotes"),
    }
}

fn variables(
    document: &Document,
    env: &BTreeMap<String, Spanned<Value>>,
) -> Result<BTreeMap<String, String>> {
    let variable = |(name, value): (&String, _)| {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(
                document.fault(value, &format!("{name:?} cannot be the name of a variable"))
            );
        }
        Ok((name.clone(), document.check(value, word)?))
    };
    env.iter().map(variable).collect()
}

/// The value of `input_file` or `output_file`, where an empty one stands for the standard stream.
pub fn named_file(text: &str) -> Result<Option<PathBuf>, &'static str> {
    (!text.is_empty()).then(|| working_file(text)).transpose()
}

fn working_file(text: &str) -> Result<PathBuf, &'static str> {
    Some(without_dots(text))
        .filter(|path| path.file_name().is_some() && stays_inside(path) && !text.contains('\0'))
        .ok_or("name a file in the working folder, with no `..` and no leading slash")
}

with_case_keys! {
    #[derive(Deserialize)]
    #[cfg_attr(test, derive(schemars::JsonSchema))]
    #[serde(deny_unknown_fields)]
    pub struct Keys {}
}

/// The keys of one case alone: its `NAME.toml`, its directives or its line in a list.
#[derive(Clone)]
pub struct CaseFile {
    pub place: String,
    pub layer: Layer,
}

impl CaseFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::of(&Document::read(path)?, shown(path))
    }

    /// Its paths start from the folder of `config_file`.
    pub fn of_table(table: &toml::Table, config_file: &Path, place: String) -> Result<Self> {
        Self::of(&Document::of_table(table, config_file, place.clone()), place)
    }

    fn of(document: &Document, place: String) -> Result<Self> {
        Ok(Self { place, layer: document.parse::<Keys>()?.layer(document)? })
    }
}

/// Whether a file is TOML that says how to call a program, and so is a case even with no input.
pub fn states_a_call(path: &Path) -> bool {
    let table = Document::read(path).and_then(|document| document.parse::<toml::Table>());
    let keys = ["args", "command", "env", "exit", "files"];
    table.is_ok_and(|table| keys.iter().any(|&key| table.contains_key(key)))
}

/// Each file or folder to copy, with its path in the working folder.
type Copies = Vec<(PathBuf, PathBuf)>;
type Unnamed = (Vec<PathPattern>, BTreeSet<PathBuf>);

pub fn pattern(document: &Document, key: &Spanned<String>) -> Result<PathPattern> {
    let text = key.get_ref().clone();
    if let Some(cure) = misspelt_placeholder(&text, &["input", "stem", "dir", "name", "id"]) {
        return Err(document.fault(key, &cure));
    }
    let (base, place) = (document.folder_for(&text).to_owned(), document.place(key.span().start));
    Ok(PathPattern { base, text, place })
}

/// Reads `files` as what every case gets, then the entries that differ from case to case, and the
/// files that only a glob gave.
pub fn files(document: &Document, files: &[Spanned<String>]) -> Result<(Copies, Unnamed)> {
    let mut matched = BTreeSet::new();
    let (mut copies, mut own, mut taken) = (Copies::new(), Vec::new(), HashSet::new());
    for file in files {
        if placeholders_in(file.get_ref()).next().is_some() {
            own.push(pattern(document, file)?);
            continue;
        }
        let (folder, text) = (document.folder_for(file.get_ref()), file.get_ref());
        let is_glob = has_wildcard(text) && !folder.join(text).exists();
        let found = document.check(file, |text| match is_glob {
            true => matches(folder, text),
            false => Ok(vec![copy(folder, text.as_ref())?]),
        })?;
        if found.is_empty() {
            return Err(document.fault(file, "this glob matches no file"));
        }
        for copy in found {
            if taken.insert(copy.1.clone()) {
                matched.extend(is_glob.then(|| copy.0.clone()));
                copies.push(copy);
            } else if !is_glob && matched.remove(&copy.0) {
                continue;
            } else if !is_glob || !copies.contains(&copy) {
                return Err(document.fault(file, "an earlier file is copied to the same name"));
            }
        }
    }
    Ok((copies, (own, matched)))
}

pub fn without_dots(text: impl AsRef<Path>) -> PathBuf {
    text.as_ref().components().filter(|part| *part != Component::CurDir).collect()
}

/// A file keeps its path if that leads downward, and otherwise only its name.
fn copy(folder: &Path, path: &Path) -> Result<(PathBuf, PathBuf), String> {
    let written = without_dots(path);
    let name = written.file_name().ok_or("name a file or a folder")?;
    let source = folder.join(&written);
    let real = source.canonicalize().map_err(|error| format!("cannot read {path:?}: {error}"))?;
    Ok(if stays_inside(&written) { (source, written) } else { (real, name.into()) })
}

fn matches(folder: &Path, glob: &str) -> Result<Copies, String> {
    let glob = PathGlob::new(glob, folder)?;
    let files = glob.files().map_err(|error| format!("{error:#}"))?;
    let mut names = Vec::from_iter(files.into_iter().map(|file| glob.start.join(file.name)));
    names.sort();
    names.iter().map(|name| copy(folder, name)).collect()
}

/// Gives a case the paths that its patterns stand for. A file that it lacks is left out.
pub fn fill(case: &mut Case, id: &str) -> Result<()> {
    let stated = &case.settings.patterns;
    if stated.workdir.is_none() && stated.stdin.is_none() && stated.files.is_empty() {
        return Ok(());
    }
    let input = case.main_file().to_owned();
    let answers: HashSet<PathBuf> =
        case.data_files().filter(|it| *it != case.input()).flat_map(Path::canonicalize).collect();
    let is_answer = |path: &Path| path.canonicalize().is_ok_and(|real| answers.contains(&real));
    let settings = Arc::make_mut(&mut case.settings);
    let (PathPatterns { workdir, stdin, files, matched }, invocation) =
        (&mut settings.patterns, &mut settings.invocation);
    if let Some(pattern) = workdir {
        let path = pattern.path(&input, id);
        let real = path.canonicalize().ok().filter(|real| real.is_dir());
        invocation.workdir = Some(real.with_context(|| {
            format!(
                "{}: the `workdir` of {id} is {}, which is no folder",
                pattern.place,
                shown(&path)
            )
        })?);
    }
    if let Some(pattern) = stdin {
        let path = pattern.path(&input, id);
        let is_optional = placeholders_in(&pattern.text).next().is_some();
        let is_absent = path.symlink_metadata().is_err();
        let problem =
            |what: &str| format!("{}: `stdin` names {}, {what}", pattern.place, shown(&path));
        ensure!(!is_answer(&path), problem("which is an answer, and no program may read one"));
        ensure!(
            path.exists() && !path.is_dir() || is_absent && is_optional,
            problem("which is no file")
        );
        invocation.stdin = Some(if is_absent { "/dev/null".into() } else { path });
    }
    for pattern in files {
        let (names, base) = (pattern.names(&input, id), &pattern.base);
        let path = names.fill(&pattern.text);
        let is_glob = has_wildcard(&names.fill_with(&pattern.text, |_, _| String::new()));
        let found = match is_glob {
            true => matches(base, &names.fill_with(&pattern.text, |it, _| globset::escape(it))),
            false if base.join(&path).exists() => copy(base, path.as_ref()).map(|it| vec![it]),
            false => Ok(Vec::new()),
        };
        for copy in found.map_err(|cure| anyhow!("{}: {cure}", pattern.place))? {
            let is_taken = invocation.files.iter().any(|(_, name)| *name == copy.1);
            if !(is_taken || is_glob && is_answer(&copy.0)) {
                matched.extend(is_glob.then(|| copy.0.clone()));
                invocation.files.push(copy);
            }
        }
    }
    Ok(())
}
