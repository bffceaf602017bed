//! The `NAME.toml` beside a case.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::problem::Invocation;
use crate::problem::config::Document;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    args: Vec<Spanned<Value>>,
    env: BTreeMap<String, Spanned<Value>>,
    exit: Option<Spanned<i64>>,
    files: Vec<Spanned<String>>,
}

/// Whether a file is TOML with one of the keys, and so is meant for minos even if it has a fault.
pub fn has_known_key(path: &Path) -> bool {
    let table = Document::read(path).and_then(|document| document.parse::<toml::Table>());
    let keys = ["args", "env", "exit", "files"];
    table.is_ok_and(|table| keys.iter().any(|&key| table.contains_key(key)))
}

pub fn read(path: &Path) -> Result<Invocation> {
    let document = Document::read(path)?;
    let keys: Keys = document.parse()?;
    let mut invocation = Invocation::default();
    for arg in &keys.args {
        invocation.args.push(document.check(arg, word)?);
    }
    for (name, value) in &keys.env {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(
                document.fault(value, &format!("{name:?} cannot be the name of a variable"))
            );
        }
        invocation.env.push((name.clone(), document.check(value, word)?));
    }
    if let Some(exit) = &keys.exit {
        let status = |&exit: &i64| u8::try_from(exit).or(Err("an exit status is from 0 to 255"));
        invocation.exit = document.check(exit, status)?.into();
    }
    let mut taken = HashSet::new();
    for file in &keys.files {
        let (source, name) = document.check(file, |file| fixture(document.folder(), file))?;
        if !taken.insert(name.clone()) {
            return Err(document.fault(file, "an earlier file is copied to the same name"));
        }
        invocation.files.push((source, name));
    }
    Ok(invocation)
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

/// A file keeps its path if that leads downward, and otherwise only its name.
fn fixture(folder: &Path, text: &str) -> Result<(PathBuf, PathBuf), String> {
    let written: PathBuf =
        Path::new(text).components().filter(|part| *part != Component::CurDir).collect();
    let name = written.file_name().ok_or("name a file or a folder")?;
    let source = folder.join(&written);
    let real = source.canonicalize().map_err(|error| format!("cannot read {text:?}: {error}"))?;
    if written.components().all(|part| matches!(part, Component::Normal(_))) {
        Ok((source, written))
    } else {
        Ok((real, name.into()))
    }
}
