//! Reads `judge.toml` into the problem model.

mod comparison;
mod document;
mod groups;
mod keys;
mod solutions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::{Checker, Problem, Protocol, Referee, Settings, parse_command};
use crate::base::files::shown;
use crate::base::units::{Limits, parse_size, parse_time};
use crate::compare::Rules;
use crate::input::builtin::{self, Builtin};
use crate::program::Source;
pub use comparison::{CheckerKind, Comparison, check_tolerance};
pub use document::Document;
use document::unknown_name;
use keys::{CheckerKeys, Config, LimitKeys};

/// The JSON Schema of `judge.toml`.
#[cfg(test)]
pub fn config_schema() -> schemars::Schema {
    schemars::schema_for!(Config)
}

pub fn read(path: &Path) -> Result<Problem> {
    let document = Document::read(path)?;
    let config = parse(&document)?;
    let root = document.folder();
    let mut problem = Problem::bare(root.to_owned());
    problem.config_file = Some(path.to_owned());
    problem.seed = config.seed;
    problem.settings = Arc::new(settings(&document, &config)?);
    problem.allow_read = config.allow_read.iter().map(|path| below(root, path)).collect();
    problem.statement = match &config.statement {
        Some(statement) => Some(below(root, statement)),
        None => Some(root.join("statement.md")).filter(|path| path.is_file()),
    };
    if let Some(score) = &config.checker.max_score {
        let positive = |&score: &f64| {
            (score.is_finite() && score > 0.0).then_some(score).ok_or("give a number above 0")
        };
        problem.checker_max_score = Some(document.check(score, positive)?);
    }
    add_programs(&document, &config, &mut problem)?;
    problem.groups = groups::read(&document, &config.group, &problem)?;
    problem.solutions = config
        .solution
        .iter()
        .map(|keys| solutions::read(&document, keys))
        .collect::<Result<_>>()?;
    for (name, language) in config.language {
        document.check(&name, |name| problem.languages.configure(name, language))?;
    }
    problem.name = config.name.unwrap_or(problem.name);
    Ok(problem)
}

fn parse(document: &Document) -> Result<Config> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<Spanned<i64>>,
    }
    // A later format has keys that this one lacks, so the version is checked before them.
    let Version { format } = document.parse()?;
    if let Some(format) = format.filter(|format| *format.get_ref() != 1) {
        return Err(document.fault(
            &format,
            "this minos reads only `format = 1`; a later format needs a newer minos",
        ));
    }
    let config: Config = document.parse()?;
    match config.format {
        Some(_) => Ok(config),
        None => Err(document
            .fault_at(0..0, "the key `format` is missing; begin the file with `format = 1`")),
    }
}

fn below(root: &Path, path: &str) -> PathBuf {
    root.join(path).components().collect()
}

fn add_programs(document: &Document, config: &Config, problem: &mut Problem) -> Result<()> {
    let program =
        |text| document.check(text, |text: &String| whole_program(text, document.folder()));
    if let Some(name) = &config.builtin {
        let builtin = document.check(name, |name| find_builtin(name))?;
        let minos = std::env::current_exe().context("cannot find the minos executable")?;
        let args = builtin.reference_args().iter().map(Into::into);
        problem.reference = Some(Source::Command([minos.into()].into_iter().chain(args).collect()));
        problem.builtin = Some(builtin);
    }
    if let Some(reference) = &config.reference {
        problem.reference = Some(program(reference)?);
    }
    problem.validators = config.validator.iter().map(program).collect::<Result<_>>()?;
    Ok(())
}

fn find_builtin(name: &str) -> Result<&'static dyn Builtin, String> {
    let names: Vec<&str> = builtin::all().iter().map(|builtin| builtin.name()).collect();
    let found = builtin::all().iter().find(|builtin| builtin.name() == name);
    found.copied().ok_or_else(|| unknown_name("built-in problem", name, &names))
}

/// A program that is given no further arguments. Its file need not exist until it is run, so
/// that a copy for students can leave it out.
fn whole_program(text: &str, root: &Path) -> Result<Source, String> {
    match parse_command(text, root)? {
        (Source::Command(words), args) => Ok(Source::Command(
            words.iter().cloned().chain(args.into_iter().map(Into::into)).collect(),
        )),
        (source, args) if args.is_empty() => Ok(source),
        (Source::Path { path, .. }, _) if path.exists() => {
            Err("this program takes no arguments; give only its path".to_owned())
        }
        _ => Ok(Source::path(below(root, text))),
    }
}

fn settings(document: &Document, config: &Config) -> Result<Settings> {
    let mut settings = Settings {
        limits: limits(document, &config.limits, Limits::default())?,
        ..Settings::default()
    };
    let CheckerKeys { kind, tolerance, ignore_case, program, protocol, .. } = &config.checker;
    if let Some(program) = program {
        if kind.is_some() || tolerance.is_some() || ignore_case.is_some() {
            return Err(document.fault(program, "a checker program does its own comparing; remove `kind`, `tolerance` and `ignore_case`, or this"));
        }
        let protocol = protocol.as_ref().map(|protocol| *protocol.get_ref());
        settings.checker = Checker::Programs(vec![referee(
            document,
            program,
            protocol,
            &mut settings.referee_args,
        )?]);
    } else if let Some(protocol) = protocol {
        return Err(document.fault(
            protocol,
            "a protocol is for a checker program; add `program`, or remove this",
        ));
    } else {
        let span = tolerance.as_ref().map_or(0..0, Spanned::span);
        let tolerance =
            tolerance.as_ref().map(|tolerance| check_tolerance(*tolerance.get_ref())).transpose();
        let ignore_case = ignore_case.unwrap_or(false);
        let rules = tolerance.and_then(|tolerance| {
            Comparison { kind: *kind, tolerance, ignore_case }.over(Rules::default())
        });
        settings.checker =
            Checker::Compare(rules.map_err(|message| document.fault_at(span, message))?);
    }
    if let Some(keys) = &config.interactor {
        let mut args = Vec::new();
        settings.interactor = Some(referee(document, &keys.program, keys.protocol, &mut args)?);
        if program.is_some() && args != settings.referee_args {
            return Err(document.fault(
                &keys.program,
                "the checker and the interactor share their arguments; give both the same",
            ));
        }
        settings.referee_args = args;
    }
    Ok(settings)
}

fn referee(
    document: &Document,
    program: &Spanned<String>,
    protocol: Option<Protocol>,
    args: &mut Vec<String>,
) -> Result<Referee> {
    let source;
    (source, *args) = document.check(program, |text| parse_command(text, document.folder()))?;
    if let Source::Path { path, .. } = &source
        && !path.exists()
    {
        return Err(document.fault(
            program,
            &format!("{} does not exist; paths are relative to this file", shown(path)),
        ));
    }
    Ok(Referee { source, protocol: protocol.unwrap_or_default() })
}

fn limits(document: &Document, keys: &LimitKeys, mut limits: Limits) -> Result<Limits> {
    let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if let Some(time) = &keys.time {
        limits.time = document.check(time, |time| parse_time(&written(time)))?;
    }
    for (key, limit) in [(&keys.memory, &mut limits.memory), (&keys.output, &mut limits.output)] {
        if let Some(size) = key {
            *limit = document.check(size, |size| parse_size(&written(size)))?;
        }
    }
    Ok(limits)
}
