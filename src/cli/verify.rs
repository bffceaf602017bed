//! `minos verify`.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::problem_flags::ProblemFlags;
use super::progress::Progress;
use super::report_flags::ReportFlags;
use super::run_flags::RunFlags;
use super::{Exit, Terminal};
use crate::judge::Judge;
use crate::program::Source;
use crate::result::verification::{Severity, Verification};
use crate::{report, verify};

const EXAMPLES: &str = "\
Examples:
  minos verify                        Check the problem in this folder
  minos verify -p contest/a.zip       Check a Kattis package
  minos verify --mutate --save        Find what the cases miss, and add cases that catch it
  minos verify --report json=verify.json";

/// Check that a problem is ready: its data, validator, checker, known solutions and time limit
///
/// Shows all findings at once. Errors give exit 1; warnings do not.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// The right solution to check the answers against [default: from judge.toml]
    #[arg(long, value_name = "PROGRAM")]
    reference: Option<std::path::PathBuf>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    args.report.check::<Verification>()?;
    let runner = args.run.runner()?;
    let mut problem = args.problem.ready(terminal, &runner)?;
    problem.reference = args.reference.as_deref().map(Source::path).or(problem.reference);
    let judge = Judge::new(&problem, &runner, &[])?;
    let steps = Steps { terminal, current: Mutex::new(None) };
    let verification = verify::verify(&judge, &|step, total| steps.advance(step, total))?;
    drop(steps);
    args.report.emit(terminal, &verification, || {
        report::verification::render(&verification, terminal.quiet)
    })?;
    Ok(match verification.count(Severity::Error) {
        _ if verification.is_incomplete => Exit::Broken,
        0 => Exit::Passed,
        _ => Exit::Failed,
    })
}

/// One progress bar after another.
struct Steps<'a> {
    terminal: &'a Terminal,
    current: Mutex<Option<(String, Progress)>>,
}

impl Steps<'_> {
    fn advance(&self, step: &str, total: usize) {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        current.take_if(|(name, _)| name != step);
        let (_, bar) = current.get_or_insert_with(|| {
            let bar = Progress::new(self.terminal, "done", total);
            bar.set_message(step);
            (step.to_owned(), bar)
        });
        bar.advance(1);
    }
}
