//! `minos judge`: one round on a problem or on all those of a set, or under `--watch` a round after
//! each change.

mod args;
mod job;
mod review;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::flags::show_warnings;
use super::prepare::Request;
use super::report_flags::{ReportFlags, StaleReports, protect_inputs};
use super::{Exit, Terminal, terminal};
use crate::base::files::shown;
use crate::base::interrupt;
use crate::ci::baseline::Baselines;
use crate::ci::stored::{self, Stored};
use crate::ci::watch::Watch;
use crate::ci::{against, identity};
use crate::class::intake::Claims;
use crate::problem::{self, Problems, Spec};
use crate::program::Source;
use crate::report;
use crate::report::terminal::Verbosity;
use crate::result::{Member, Run, Set, Verdict};
use crate::runner::Runner;
use job::Job;

pub use args::Args;

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    args.reports.check::<Run>()?;
    if let Some(baseline) = &args.baseline {
        let (_, others) = args.reports.split_off_json(Some(baseline));
        others.guard().protect(baseline, "the baseline")?;
    }
    let (runner, spec) =
        Runner::new_during(args.run.stated_jobs(), args.run.sandbox, || args.load())?;
    let problems = prepare(&args, spec, terminal, &runner)?;
    if args.watch {
        return watch(&args, problems, terminal, &runner);
    }
    let runs = judge(&args, &problems, terminal, &runner, &First::new(), &mut Default::default())?;
    // The launchers end while the reports are written.
    runner.dismiss();
    conclude(&args, runs, &problems, terminal)
}

/// By the name of a problem in its set, the ids of the cases to start with.
pub type First = HashMap<String, HashSet<String>>;

/// Shows the warnings, guards the inputs and prepares the problems.
pub fn prepare(
    args: &Args,
    mut spec: Spec,
    terminal: &Terminal,
    runner: &Runner,
) -> Result<Problems> {
    show_warnings(spec.problems(), terminal);
    spec.make_filtered(&args.filter);
    for member in &spec.problems().members {
        let source = args.source(&member.problem).map_err(|error| member.blame(error))?;
        let other = args.against.as_ref().map(|it| against::source(it, &source, &member.problem));
        let other = other.transpose().map_err(|error| member.blame(error))?;
        protect_inputs(&args.reports.guard(), &member.problem, other.iter().chain([&source]))?;
    }
    Request { stand_in: &|problem| args.source(problem).ok(), ..Request::new(runner, terminal) }
        .prepare(spec)
}

/// Under `--watch`, `read` gets the problems' files that the runs looked up.
pub fn judge(
    args: &Args,
    problems: &Problems,
    terminal: &Terminal,
    runner: &Runner,
    first: &First,
    read: &mut BTreeSet<PathBuf>,
) -> Result<Set<Run>> {
    let chosen = problem::select_in(problems, &args.filter, |warning| {
        // Blessing is how empty answers get filled.
        if !args.bless || warning != problem::ALL_EMPTY {
            terminal.warn(warning);
        }
    })?;
    let mut baselines = args
        .baseline
        .as_deref()
        .map(|path| Baselines::read(path, problems.is_set()))
        .transpose()?;
    let mut jobs = Vec::new();
    for (member, cases) in
        problems.members.iter().zip(chosen).filter(|(_, cases)| !cases.is_empty())
    {
        let baseline = baselines.as_mut().map(|baselines| baselines.take(&member.name));
        jobs.push(
            Job::new(args, terminal, member, cases, baseline).map_err(|it| member.blame(it))?,
        );
    }
    let claims = Claims::of(&problems.members);
    let run = |job: Job| {
        let problem::Member { name, problem } = job.member;
        let run = || job.run(runner, first.get(name).cloned().unwrap_or_default(), &claims);
        if !args.watch && args.shard.is_none() {
            return Ok((name.clone(), run()?));
        }
        let (run, files) = runner.store.files_read(&problem.root, run);
        let mut run = run?;
        if let Some(part) = &mut run.context.shard {
            part.identity.extend(identity::of_files(&problem.root, &files)?);
        }
        read.extend(files);
        Ok((name.clone(), run))
    };
    Ok(Set::new(problems.name.clone(), jobs.into_iter().map(run).collect::<Result<Vec<_>>>()?))
}

/// Writes the reports. A run that fails must not become the baseline, or a second try would pass,
/// and a run on some of the cases replaces only those.
fn conclude(args: &Args, runs: Set<Run>, problems: &Problems, terminal: &Terminal) -> Result<Exit> {
    let (renewed, others) = args.reports.split_off_json(args.baseline.as_deref());
    let exit = present(&runs, &others, terminal);
    match args.baseline.as_deref().filter(|_| !renewed.is_empty()) {
        Some(baseline) if !runs.results().all(Run::passes) => {
            terminal.warn(&format!("{} is kept as it was, since this run fails", shown(baseline)));
        }
        Some(baseline) if !args.filter.is_empty() && args.shard.is_none() => {
            let old = Stored::read(baseline)?.runs().context("cannot renew the baseline")?;
            write(&stored::completed(runs, old, problems)?, &renewed)?;
        }
        _ => write(&runs, &renewed)?,
    }
    exit
}

pub fn present(runs: &Set<Run>, reports: &ReportFlags, terminal: &Terminal) -> Result<Exit> {
    let about = |member: &Member<Run>, text: &str| match member.name.as_str() {
        "" => text.to_owned(),
        name => format!("{name}: {text}"),
    };
    for member in &runs.problems {
        let warnings = member.result.judgement.warnings.iter();
        warnings.for_each(|warning| terminal.warn(&about(member, warning)));
    }
    let verbosity = match (terminal.quiet, terminal.verbose) {
        (true, _) => Verbosity::Quiet,
        (_, true) => Verbosity::Verbose,
        _ => Verbosity::Normal,
    };
    match runs.lone() {
        Some(run) => reports.emit(terminal, run, || report::terminal::render(run, verbosity))?,
        None => reports.emit(terminal, runs, || report::set::runs(runs, verbosity))?,
    }
    let mut exit = if runs.results().all(Run::passes) { Exit::Passed } else { Exit::Failed };
    for member in runs.problems.iter().filter(|it| it.result.judgement.verdict == Verdict::Je) {
        let judgement = &member.result.judgement;
        let case = judgement.cases.iter().find(|case| case.verdict == Verdict::Je);
        let cause =
            judgement.reason.clone().or(case.map(|it| format!("{}: {}", it.id, it.message)));
        terminal::error(&format!("judge error: {}", about(member, &cause.unwrap_or_default())));
        exit = Exit::Broken;
    }
    Ok(exit)
}

/// Writes the reports, and prints nothing else.
pub fn write(runs: &Set<Run>, reports: &ReportFlags) -> Result<()> {
    runs.lone().map_or_else(|| reports.write(runs), |run| reports.write(run))
}

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Ends only when interrupted. An error is shown and waited out, since the next save may mend it.
pub fn watch(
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
            let runs = judge(args, &problems, terminal, runner, &failed, &mut read)?;
            note_failures(&runs, &mut failed);
            conclude(args, runs, &problems, terminal)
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
            let reloaded = prepare(args, spec, terminal, runner)?;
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
