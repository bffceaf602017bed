//! The arguments of `minos judge`, and those that would run one of its cases again.

use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail};
use clap::parser::ValueSource;
use clap::{Args as _, Command};

use crate::cli::Terminal;
use crate::cli::flags::{ProblemFlags, RunFlags};
use crate::cli::report_flags::ReportFlags;
use crate::problem::{Filter, Problem, Spec};
use crate::program::Source;
use crate::result::Shard;

const USAGE: &str = "minos judge [OPTIONS] [PROGRAM]\n       minos judge [OPTIONS] -- COMMAND...";
const EXAMPLES: &str = "\
Examples:
  minos judge solution.cpp                     Build it and run every case
  minos judge solution.py --filter loops/03    Run one case
  minos judge solution.c --watch               Judge again on every save
  minos judge --cases tests -- ./tool --flag   Test any command, with no judge.toml
  minos judge --cases 'tests/*.src' --answer '{stem}.ok' -- ./tool {input}
  minos judge tool.py --bless                  Accept its output as the answers
  minos judge --against old/tool --max-slowdown 1.2
  minos judge tool.py --baseline main.json --report junit=junit.xml --report html=report.html";

const EXPLAINING: &str = "Explaining";
const GATE: &str = "Testing in CI";

/// Run one program on every case, and say what went wrong
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("earlier").multiple(true))]
pub struct Args {
    /// An executable, a source file, or a folder that holds one program [default: `command` in
    /// judge.toml, or the reference]
    pub program: Option<PathBuf>,
    /// A command to run as typed, with no shell
    #[arg(last = true, conflicts_with = "program")]
    pub command: Vec<OsString>,
    /// The language of PROGRAM, where its name or contents would mislead
    #[arg(long, value_name = "NAME", requires = "program", conflicts_with = "command")]
    pub language: Option<String>,
    /// The file to start at, of several: a name, or a glob such as 'ex01.*'
    #[arg(long, value_name = "FILE", requires = "program", conflicts_with = "command")]
    pub entry: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
    /// Save what each case printed in this folder, as ID.out and ID.err
    #[arg(long, value_name = "DIR")]
    pub keep_output: Option<PathBuf>,
    /// Stop at the first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Judge again whenever the program, the cases or judge.toml change
    #[arg(long, conflicts_with_all = ["bless", "review", "shard"])]
    pub watch: bool,
    /// Build with sanitizers, warnings and -DLOCAL, and show standard error
    #[arg(long, help_heading = EXPLAINING)]
    pub debug: bool,
    /// More flags for the compiler, like '-std=c++20 -DN=5'; repeatable
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, conflicts_with = "command", help_heading = EXPLAINING)]
    pub flags: Vec<String>,
    /// Do not search for the causes of failures
    #[arg(long, help_heading = EXPLAINING)]
    pub no_explain: bool,
    /// Search for a small change after which the program passes every case, and show it
    #[arg(long, conflicts_with_all = ["bless", "review", "against", "shard"], help_heading = EXPLAINING)]
    pub find_fix: bool,
    /// Fail only for what is worse than in this saved result
    #[arg(long, value_name = "RESULT.json", group = "earlier", help_heading = GATE)]
    pub baseline: Option<PathBuf>,
    /// Compare time with another build, whose output stands in for missing answers
    #[arg(long, value_name = "PROGRAM", group = "earlier", conflicts_with_all = ["bless", "review", "repeat"], help_heading = GATE)]
    pub against: Option<String>,
    /// Fail if it surely takes more than this many times as long as --against or --baseline
    #[arg(long, value_name = "RATIO", requires = "earlier", value_parser = parse_slowdown, help_heading = GATE)]
    pub max_slowdown: Option<f64>,
    /// Run each case N times, report medians, and name the cases that vary
    #[arg(long, value_name = "N", help_heading = GATE)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=10_000))]
    pub repeat: Option<usize>,
    /// Write the program's output as the answer where it differs or there is none
    #[arg(long, conflicts_with_all = ["baseline", "repeat", "shard"], help_heading = GATE)]
    pub bless: bool,
    /// Show each output that differs or has no answer, and ask whether to bless it
    #[arg(long, conflicts_with_all = ["bless", "baseline", "repeat", "shard", "fail_fast"], help_heading = GATE)]
    pub review: bool,
    /// Run only part K of N, for `minos report` to merge
    #[arg(long, value_name = "K/N", help_heading = GATE)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub reports: ReportFlags,
    #[command(flatten)]
    pub problem: ProblemFlags,
    #[command(flatten)]
    pub run: RunFlags,
}

fn parse_slowdown(text: &str) -> Result<f64, &'static str> {
    let ratio = text.parse().ok().filter(|ratio: &f64| ratio.is_finite() && *ratio >= 1.0);
    ratio.ok_or("give a ratio of at least 1, such as 1.2 for 20% more time")
}

impl Args {
    pub fn writes_answers(&self) -> bool {
        self.bless || self.review
    }

    pub fn source(&self, problem: &Problem) -> Result<Source> {
        let split = |flags: &String| {
            shlex::split(flags)
                .with_context(|| format!("--flags has a quote that is never closed: {flags}"))
        };
        let flags = self.flags.iter().map(split).collect::<Result<Vec<_>>>()?.concat();
        Ok(self.named_source(problem)?.with_flags(&flags, self.debug))
    }

    fn named_source(&self, problem: &Problem) -> Result<Source> {
        match &self.program {
            Some(path) => {
                path.metadata().with_context(|| {
                    format!(
                        "cannot read {}; name a file or folder, or put a command after `--`",
                        path.display()
                    )
                })?;
                let source = problem.submission(path::absolute(path)?, self.language.clone());
                Ok(source.with_entry(self.entry.clone()))
            }
            None if !self.command.is_empty() => {
                Ok(Source::Command(self.command.iter().cloned().collect()))
            }
            // As with `-- $TOOL` where the variable is not set, which must not pass by the reference.
            None if std::env::args_os().any(|word| word == "--") => {
                bail!(
                    "there is no command after `--`; give one, or leave `--` out to judge the reference"
                )
            }
            None => problem.command.clone().or(problem.reference.clone()).context(
                "there is no program to judge; name one, as in `minos judge solution.c`, \
                 or set `command` or `reference` in judge.toml",
            ),
        }
    }

    pub fn load(&self) -> Result<Spec> {
        self.problem.read_all(self.program.as_deref())
    }
}

/// The flags that choose cases or reports. All others bear on how a case runs, and are kept.
const DROPPED: &str = "filter exclude keep-output fail-fast find-fix watch baseline max-slowdown bless review shard report jobs color quiet verbose";

/// The program and flags of this `minos judge`, with any command last. `member` is the folder of
/// the one problem of a set that is to be run.
pub fn arguments(member: Option<String>) -> Vec<String> {
    let cli = Terminal::augment_args(Command::new("minos"))
        .subcommand(Args::augment_args(Command::new("judge")));
    let Ok(all) = cli.clone().try_get_matches() else { return Vec::new() };
    let Some((judge, given)) = cli.find_subcommand("judge").zip(all.subcommand_matches("judge"))
    else {
        return Vec::new();
    };
    let (mut words, mut command) = (Vec::new(), Vec::new());
    words.extend(member.iter().flat_map(|folder| flag("problem", folder.clone())));
    for argument in judge.get_arguments() {
        let id = argument.get_id().as_str();
        if given.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let values = given.get_raw(id).into_iter().flatten();
        let values = values.map(|value| value.to_string_lossy().into_owned());
        match argument.get_long() {
            Some("problem") if member.is_some() => {}
            Some(long) if DROPPED.split(' ').any(|dropped| dropped == long) => {}
            Some(long) if !argument.get_action().takes_values() => words.push(format!("--{long}")),
            Some(long) => words.extend(values.flat_map(|value| flag(long, value))),
            None if argument.is_last_set() => {
                command.extend(["--".into()].into_iter().chain(values))
            }
            None => words.extend(values),
        }
    }
    [words, command].concat()
}

fn flag(long: &str, value: String) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("--{long}={value}")]
    } else {
        vec![format!("--{long}"), value]
    }
}
