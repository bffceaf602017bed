//! `minos judge --watch`.

use std::collections::HashSet;
use std::io::{self, IsTerminal};

use anyhow::Result;

use super::{Args, single};
use crate::base::interrupt;
use crate::ci::watch::{Watch, Watched};
use crate::cli::stale::Retracted;
use crate::cli::{Exit, Terminal, terminal};
use crate::result::Verdict;
use crate::runner::Runner;

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Ends only when interrupted. An error is shown and waited out, since the next save may mend it.
pub fn run(
    args: &Args,
    terminal: &Terminal,
    runner: &Runner,
    mut watched: Vec<Watched>,
) -> Result<Exit> {
    let mut outputs = args.reports.files();
    outputs.extend(args.keep_output.iter().flat_map(std::path::absolute));
    let mut failed = HashSet::new();
    let mut loaded = Ok(());
    loop {
        let watch = Watch::start(&watched, &outputs);
        let retracted = Retracted::now();
        let judged = loaded.and_then(|()| {
            let (problem, source) = &watched[0];
            let run = single::judge(args, terminal, runner, problem, source, failed.clone())?;
            // A case that did not run this time, as after a compile error, keeps its place.
            for case in &run.judgement.cases {
                match case.verdict {
                    Verdict::Skip => false,
                    Verdict::Ac => failed.remove(&case.id),
                    _ => failed.insert(case.id.clone()),
                };
            }
            args.conclude(run, problem, terminal)
        });
        interrupt::check()?;
        if let Err(error) = judged {
            terminal::error(&format!("{error:#}"));
            retracted.explain(&format!("{error:#}"));
        }
        terminal.note("watching for changes; press Ctrl-C to stop");
        watch.wait(&|| Ok(vec![args.load()?]))?;
        if !args.reports.takes_stdout() {
            terminal.print(if io::stdout().is_terminal() { CLEAR_SCREEN } else { "\n" })?;
        }
        loaded = args.load().and_then(|reloaded| {
            watched = vec![args.prepare(reloaded, terminal, runner)?];
            Ok(())
        });
    }
}
