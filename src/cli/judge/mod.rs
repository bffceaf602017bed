//! `minos judge`.

mod rerun;
mod single;
mod watch;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail};

use super::problem_flags::ProblemFlags;
use super::report_flags::ReportFlags;
use super::run_flags::RunFlags;
use super::{Exit, Terminal};
use crate::base::files::shown;
use crate::ci::stored::Stored;
use crate::ci::watch::Watched;
use crate::ci::{inputs, merge};
use crate::problem::{self, Filter, Problem};
use crate::program::Source;
use crate::report::terminal::{self as view, Verbosity};
use crate::result::{Run, Shard, Verdict};
use crate::runner::Runner;

const USAGE: &str = "minos judge [OPTIONS] [PROGRAM]\n       minos judge [OPTIONS] -- COMMAND...";
const EXAMPLES: &str = "\
Examples:
  minos judge solution.cpp                     Build it and run every case
  minos judge solution.py --filter loops/03    Run one case
  minos judge solution.c --watch               Judge again on every save
  minos judge --cases tests -- ./tool --flag   Test any command, with no judge.toml
  minos judge tool.py --bless                  Accept its output as the answers
  minos judge tool.py --baseline main.json --report junit=junit.xml --report html=report.html";

const GATE: &str = "Testing in CI";

/// Runs one program on every case
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
#[group(skip)]
pub struct Args {
    /// An executable, a source file, or a folder that holds one program [default: `command` in
    /// judge.toml, or the reference]
    program: Option<PathBuf>,
    /// A command to run as typed, with no shell
    #[arg(last = true, conflicts_with = "program")]
    command: Vec<OsString>,
    /// The language of PROGRAM, where its name or contents would mislead
    #[arg(long, value_name = "NAME", requires = "program", conflicts_with = "command")]
    language: Option<String>,
    /// The file to start at, of several: a name, or a glob such as 'ex01.*'
    #[arg(long, value_name = "FILE", requires = "program", conflicts_with = "command")]
    entry: Option<String>,
    #[command(flatten)]
    filter: Filter,
    /// Save what each case printed in this folder, as ID.out and ID.err
    #[arg(long, value_name = "DIR")]
    keep_output: Option<PathBuf>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Judge again whenever the program, the cases or judge.toml change
    #[arg(long, conflicts_with_all = ["bless", "shard"])]
    watch: bool,
    /// Fail only for what is worse than in this saved result
    #[arg(long, value_name = "RESULT.json", help_heading = GATE)]
    baseline: Option<PathBuf>,
    /// Run each case N times, report medians, and name the cases that vary
    #[arg(long, value_name = "N", help_heading = GATE)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=10_000))]
    repeat: Option<usize>,
    /// Write the program's output as the answer where it differs or there is none
    #[arg(long, conflicts_with_all = ["baseline", "repeat", "shard"], help_heading = GATE)]
    bless: bool,
    /// Run only part K of N, for `minos report` to merge
    #[arg(long, value_name = "K/N", help_heading = GATE)]
    shard: Option<Shard>,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    fn source(&self, problem: &Problem) -> Result<Source> {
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

    /// Reads the problem, and finds the program.
    fn load(&self) -> Result<Watched> {
        let overrides = self.problem.overrides(self.program.as_deref())?;
        let problem = problem::load(self.problem.problem.as_deref(), &overrides)?;
        let source = self.source(&problem)?;
        Ok((problem, source))
    }

    fn prepare(
        &self,
        (problem, source): Watched,
        terminal: &Terminal,
        runner: &Runner,
    ) -> Result<Watched> {
        problem.warnings.iter().for_each(|warning| terminal.warn(warning));
        inputs::protect(&self.reports.guard(), &problem, [&source])?;
        Ok((ProblemFlags::with_time_limit(problem, terminal, runner)?, source))
    }

    /// A run that fails must not become the baseline, or a second try would pass. A run on some of
    /// the cases replaces only those.
    fn conclude(&self, run: Run, problem: &Problem, terminal: &Terminal) -> Result<Exit> {
        let (renewed, others) = self.reports.split_off_json(self.baseline.as_deref());
        let exit = present(&run, &others, terminal);
        match self.baseline.as_deref().filter(|_| !renewed.is_empty()) {
            Some(baseline) if !run.passes() => {
                terminal
                    .warn(&format!("{} is kept as it was, since this run fails", shown(baseline)));
            }
            Some(baseline) if !self.filter.is_empty() && self.shard.is_none() => {
                renewed.write(&merge::completed(run, Stored::read(baseline)?.run()?, problem)?)?;
            }
            _ => renewed.write(&run)?,
        }
        exit
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    args.reports.check::<Run>()?;
    if let Some(baseline) = &args.baseline {
        args.reports.split_off_json(Some(baseline)).1.guard().protect(baseline, "the baseline")?;
    }
    let (runner, loaded) = Runner::new_during(args.run.jobs(), args.run.sandbox, || args.load())?;
    let (problem, source) = args.prepare(loaded, terminal, &runner)?;
    if args.watch {
        return watch::run(&args, terminal, &runner, vec![(problem, source)]);
    }
    let run = single::judge(&args, terminal, &runner, &problem, &source, HashSet::new())?;
    args.conclude(run, &problem, terminal)
}

/// Writes the reports of a run, and returns its exit code.
pub fn present(run: &Run, reports: &ReportFlags, terminal: &Terminal) -> Result<Exit> {
    let judgement = &run.judgement;
    judgement.warnings.iter().for_each(|warning| terminal.warn(warning));
    let verbosity = match (terminal.quiet, terminal.verbose) {
        (true, _) => Verbosity::Quiet,
        (_, true) => Verbosity::Verbose,
        _ => Verbosity::Normal,
    };
    reports.emit(terminal, run, || view::render(run, verbosity))?;
    if judgement.verdict != Verdict::Je {
        return Ok(if run.passes() { Exit::Passed } else { Exit::Failed });
    }
    let case = judgement.cases.iter().find(|case| case.verdict == Verdict::Je);
    let cause = judgement.reason.clone().or(case.map(|c| format!("{}: {}", c.id, c.message)));
    super::terminal::error(&format!("judge error: {}", cause.unwrap_or_default()));
    Ok(Exit::Broken)
}
