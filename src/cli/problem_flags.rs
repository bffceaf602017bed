//! The flags that choose a problem and override its settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Terminal;
use super::run_flags::RunFlags;
use crate::base::files::shown;
use crate::base::units::{parse_size, parse_time};
use crate::compare::Rules;
use crate::judge::time_limit;
use crate::problem::{self, Checker, CheckerKind, Comparison, Problem, Settings};
use crate::runner::Runner;

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Problem")]
pub struct ProblemFlags {
    /// A judge.toml, its folder, or a Kattis package [default: the nearest, from here upward]
    #[arg(short, long, value_name = "PATH")]
    pub problem: Option<PathBuf>,
    /// The case folder; works with no judge.toml [default: cases]
    #[arg(long, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// CPU time of the whole process tree, like 1.5s [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub time_limit: Option<Duration>,
    /// Resident memory [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory_limit: Option<u64>,
    /// Standard output [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub output_limit: Option<u64>,
    /// How output is compared with the answer [default: lines]
    #[arg(long, value_name = "KIND")]
    pub checker: Option<CheckerKind>,
    /// The absolute or relative error allowed in numbers, like 1e-6; implies tokens
    #[arg(long, value_name = "ERROR", value_parser = parse_tolerance)]
    pub tolerance: Option<f64>,
    /// Take upper and lower case as the same
    #[arg(long)]
    pub ignore_case: bool,
    /// One more path that the program may read; repeatable
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
}

impl ProblemFlags {
    /// The problem as [`load`](Self::load) gives it, with a package's time limit derived.
    pub fn ready(&self, terminal: &Terminal, runner: &Runner) -> Result<Problem> {
        Self::with_time_limit(self.load(terminal)?, terminal, runner)
    }

    /// As [`ready`](Self::ready), with a new runner that starts meanwhile.
    pub fn ready_to_run(&self, terminal: &Terminal, run: &RunFlags) -> Result<(Problem, Runner)> {
        let (runner, problem) =
            Runner::new_during(run.jobs(), run.sandbox, || self.load(terminal))?;
        Ok((Self::with_time_limit(problem, terminal, &runner)?, runner))
    }

    pub fn with_time_limit(
        mut problem: Problem,
        terminal: &Terminal,
        runner: &Runner,
    ) -> Result<Problem> {
        if let Some(origin) = time_limit::settle(&mut problem, runner)? {
            terminal.note(&origin);
        }
        Ok(problem)
    }

    /// The problem as [`read`](Self::read) gives it, with its warnings printed.
    pub fn load(&self, terminal: &Terminal) -> Result<Problem> {
        let problem = self.read(terminal)?;
        problem.warnings.iter().for_each(|warning| terminal.warn(warning));
        Ok(problem)
    }

    /// Reads the problem and lays the flags over it.
    pub fn read(&self, terminal: &Terminal) -> Result<Problem> {
        let mut problem = problem::load(self.problem.as_deref())?;
        if let Some(cases) = &self.cases {
            let cases = real_path(cases)?;
            if cases != real_path(&problem.cases_dir)? {
                problem.cases_dir = cases;
                problem.foreign_cases = true;
            }
        }
        for path in &self.allow_read {
            path.metadata()
                .with_context(|| format!("--allow-read: cannot read {}", shown(path)))?;
            problem.allow_read.push(std::path::absolute(path)?);
        }
        problem.change_settings(|settings| self.override_settings(settings))?;
        if let Some(package) = &mut problem.package {
            package.timing.pending &= self.time_limit.is_none();
        }
        let terminal = terminal.clone();
        problem.on_warning = Box::new(move |warning| terminal.warn(warning));
        Ok(problem)
    }

    fn override_settings(&self, settings: &mut Settings) -> Result<()> {
        let limits = &mut settings.limits;
        limits.time = self.time_limit.unwrap_or(limits.time);
        limits.memory = self.memory_limit.unwrap_or(limits.memory);
        limits.output = self.output_limit.unwrap_or(limits.output);

        let comparison = Comparison {
            kind: self.checker,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case,
        };
        if comparison == Comparison::default() {
            return Ok(());
        }
        let rules = match settings.checker {
            _ if settings.interactor.is_some() => {
                bail!(
                    "the interactor judges this problem, so no output is compared; drop --checker, --tolerance and --ignore-case"
                )
            }
            Checker::Compare(rules) => rules,
            Checker::Programs(_) if self.checker.is_none() && self.tolerance.is_none() => {
                bail!(
                    "--ignore-case cannot change this problem's checker program; add --checker to replace it"
                )
            }
            Checker::Programs(_) => Rules::default(),
        };
        settings.checker = Checker::Compare(comparison.over(rules).map_err(anyhow::Error::msg)?);
        Ok(())
    }
}

/// The folder may be one that is still to be generated.
fn real_path(path: &Path) -> Result<PathBuf> {
    path.canonicalize()
        .or_else(|_| std::path::absolute(path))
        .with_context(|| format!("cannot find {}", shown(path)))
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    problem::check_tolerance(text.trim().parse().unwrap_or(f64::NAN))
}
