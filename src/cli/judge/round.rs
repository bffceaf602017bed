//! One round of `minos judge`, on a problem or on all those of a set.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::args::Args;
use super::job::Job;
use super::present::{present, write};
use crate::base::files::shown;
use crate::ci::baseline::Baselines;
use crate::ci::stored::Stored;
use crate::ci::{against, identity, inputs, merge};
use crate::class::intake::Claims;
use crate::cli::flags::show_warnings;
use crate::cli::prepare::Request;
use crate::cli::{Exit, Terminal};
use crate::problem::{self, Member, Problems, Spec};
use crate::result::{Run, Set};
use crate::runner::Runner;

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
        inputs::protect(&args.reports.guard(), &member.problem, other.iter().chain([&source]))?;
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
    let chosen = problem::select_in(problems, &args.filter, |warning| terminal.warn(warning))?;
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
        let Member { name, problem } = job.member;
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
pub fn conclude(
    args: &Args,
    runs: Set<Run>,
    problems: &Problems,
    terminal: &Terminal,
) -> Result<Exit> {
    let (renewed, others) = args.reports.split_off_json(args.baseline.as_deref());
    let exit = present(&runs, &others, terminal);
    match args.baseline.as_deref().filter(|_| !renewed.is_empty()) {
        Some(baseline) if !runs.results().all(Run::passes) => {
            terminal.warn(&format!("{} is kept as it was, since this run fails", shown(baseline)));
        }
        Some(baseline) if !args.filter.is_empty() && args.shard.is_none() => {
            let old = Stored::read(baseline)?.runs().context("cannot renew the baseline")?;
            write(&merge::completed(runs, old, problems)?, &renewed)?;
        }
        _ => write(&runs, &renewed)?,
    }
    exit
}
