//! `minos judge --watch`.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};

use anyhow::Result;

use super::args::Args;
use super::round::{self, First};
use crate::base::interrupt;
use crate::ci::watch::Watch;
use crate::cli::report_flags::StaleReports;
use crate::cli::{Exit, Terminal, terminal};
use crate::problem::Problems;
use crate::program::Source;
use crate::result::{Run, Set, Verdict};
use crate::runner::Runner;

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Ends only when interrupted. An error is shown and waited out, since the next save may mend it.
pub fn run(
    args: &Args,
    mut problems: Problems,
    terminal: &Terminal,
    runner: &Runner,
) -> Result<Exit> {
    let mut outputs = args.reports.files();
    outputs.extend(args.keep_output.iter().flat_map(std::path::absolute));
    let mut failed = First::new();
    let mut loaded = Ok(());
    // Kept from the last load, so that a program which is removed is watched until it is back.
    let mut sources = sources_of(args, &problems)?;
    loop {
        let watch = Watch::start(&problems, sources.clone(), &outputs);
        let (stale, mut read) = (StaleReports::replace(), BTreeSet::new());
        let judged = loaded.and_then(|()| {
            let runs = round::judge(args, &problems, terminal, runner, &failed, &mut read)?;
            note_failures(&runs, &mut failed);
            round::conclude(args, runs, &problems, terminal)
        });
        interrupt::check()?;
        if let Err(error) = judged {
            terminal::error(&format!("{error:#}"));
            stale.explain(&format!("{error:#}"));
        }
        terminal.note("watching for changes; press Ctrl-C to stop");
        watch.wait(&read, &|| Ok(args.load()?.into_problems()))?;
        if !args.reports.takes_stdout() {
            terminal.print(if io::stdout().is_terminal() { CLEAR_SCREEN } else { "\n" })?;
        }
        runner.store.refresh();
        loaded = args.load().and_then(|spec| {
            let reloaded = round::prepare(args, spec, terminal, runner)?;
            sources = sources_of(args, &reloaded)?;
            problems = reloaded;
            Ok(())
        });
    }
}

fn sources_of(args: &Args, problems: &Problems) -> Result<Vec<Source>> {
    problems.members.iter().map(|member| args.source(&member.problem)).collect()
}

/// A case that did not run this time, as after a compile error, keeps its place.
fn note_failures(runs: &Set<Run>, failed: &mut First) {
    for member in &runs.problems {
        let failed = failed.entry(member.name.clone()).or_default();
        for case in member.result.judgement.cases.iter().filter(|it| it.verdict != Verdict::Skip) {
            if case.fails() {
                failed.insert(case.id.clone())
            } else {
                failed.remove(&case.id)
            };
        }
    }
}
