//! `minos judge`.

mod args;
mod debug;
mod exercise;
mod job;
mod present;
mod rerun;
mod review;
mod round;
mod watch;

use anyhow::Result;

use super::{Exit, Terminal};
use crate::result::Run;
use crate::runner::Runner;
pub use args::Args;
pub use present::present;

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    args.reports.check::<Run>()?;
    if let Some(baseline) = &args.baseline {
        let (_, others) = args.reports.split_off_json(Some(baseline));
        others.guard().protect(baseline, "the baseline")?;
    }
    let (runner, spec) = Runner::new_during(args.run.jobs(), args.run.sandbox, || args.load())?;
    let problems = round::prepare(&args, spec, terminal, &runner)?;
    if args.watch {
        return watch::run(&args, problems, terminal, &runner);
    }
    let runs = round::judge(
        &args,
        &problems,
        terminal,
        &runner,
        &round::First::new(),
        &mut Default::default(),
    )?;
    // The launchers end while the reports are written.
    runner.dismiss();
    round::conclude(&args, runs, &problems, terminal)
}
