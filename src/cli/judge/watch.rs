//! `minos judge --watch`.

use std::collections::HashSet;
use std::io::{self, IsTerminal};

use anyhow::Result;

use super::{Args, session};
use crate::base::interrupt;
use crate::ci::watch::Watch;
use crate::cli::{Exit, Terminal, terminal};
use crate::problem::Problem;
use crate::program::Source;
use crate::result::Verdict;
use crate::runner::Runner;

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Ends only when interrupted. An error is shown and waited out, since the next save may mend it.
pub fn run(
    args: &Args,
    terminal: &Terminal,
    runner: &Runner,
    mut problem: Problem,
    mut source: Source,
) -> Result<Exit> {
    let reports = args.reports.files();
    let mut failed = HashSet::new();
    let mut loaded = Ok(());
    loop {
        let watch = Watch::start(&problem, &source, &reports);
        let judged = loaded.and_then(|()| {
            let run = session::judge(args, terminal, runner, &problem, &source, failed.clone())?;
            // A case that did not run this time, as after a compile error, keeps its place.
            for case in &run.judgement.cases {
                match case.verdict {
                    Verdict::Skip => false,
                    Verdict::Ac => failed.remove(&case.id),
                    _ => failed.insert(case.id.clone()),
                };
            }
            args.conclude(&run, terminal)
        });
        interrupt::check()?;
        if let Err(error) = judged {
            terminal::error(&format!("{error:#}"));
        }
        terminal.note("watching for changes; press Ctrl-C to stop");
        watch.wait()?;
        if !args.reports.takes_stdout() {
            terminal.print(if io::stdout().is_terminal() { CLEAR_SCREEN } else { "\n" })?;
        }
        loaded = args.problem.ready(terminal, runner).and_then(|reloaded| {
            (source, problem) = (args.source(&reloaded)?, reloaded);
            Ok(())
        });
    }
}
