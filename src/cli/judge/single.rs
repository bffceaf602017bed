//! One run of `minos judge`, from choosing the cases to its result.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};

use super::{Args, rerun};
use crate::base::interrupt;
use crate::base::units::count;
use crate::ci::baseline::Baseline;
use crate::ci::bless::Blesser;
use crate::ci::keep::KeptOutputs;
use crate::ci::repeat::Repeater;
use crate::ci::split::Whole;
use crate::ci::{locate, unanswered};
use crate::cli::Terminal;
use crate::cli::progress::Progress;
use crate::judge::mistake;
use crate::judge::{Judge, Plan, Trial};
use crate::problem::{self, Case, Problem};
use crate::program::{Built, Program, Source};
use crate::result::Verdict;
use crate::result::{CaseResult, Context, Judgement, Part, Run};
use crate::runner::Runner;

/// `first` holds the ids of the cases to start with.
pub fn judge(
    args: &Args,
    terminal: &Terminal,
    runner: &Runner,
    problem: &Problem,
    source: &Source,
    first: HashSet<String>,
) -> Result<Run> {
    let mut cases = problem::select(problem, &args.filter, |warning| terminal.warn(warning))?;
    let rerun = rerun::arguments();
    let missing = problem::missing_answers(&cases, &rerun).filter(|_| !args.bless);
    if let Some(missing) = missing.as_ref().filter(|_| !problem.policy.runs_unanswered) {
        bail!("{missing}");
    }
    let kept = args.keep_output.as_deref().map(|folder| KeptOutputs::new(folder, problem));
    let kept = kept.transpose()?;
    let mut baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    if let Some(baseline) = &mut baseline {
        baseline.weakness(&cases).inspect(|warning| terminal.warn(warning));
        // One shard speaks for all, and a filter leaves cases out without removing them.
        if args.filter.is_empty() && args.shard.is_none_or(|shard| shard.index == 1) {
            baseline.note_removed(&cases);
        }
    }
    let mut context = Context {
        problem: problem.name.clone(),
        rerun,
        shard: keep_shard(args, terminal, problem, source, &mut cases)?,
        ..Context::default()
    };
    let judge = Judge::new(problem, runner, &[])?;
    let not_judged = |error: anyhow::Error| {
        interrupt::check()?;
        judge.not_run(&source.name(), &cases, Verdict::Je, &format!("{error:#}"))
    };
    let judgement = match judge.build(source) {
        Ok(built) => {
            let execution = Execution {
                args,
                terminal,
                judge: &judge,
                built: &built,
                cases: &cases,
                first,
                kept,
            };
            let judgement = execution.judge(baseline, &mut context)?;
            match judge.check_commands([&judgement]) {
                Ok(()) => judgement,
                Err(error) => not_judged(error)?,
            }
        }
        // Such as a missing compiler. The reports say so, in place of an earlier run's.
        Err(error) => not_judged(error)?,
    };
    let mut run = Run { context, judgement };
    if run.judgement.program.is_empty() {
        run.judgement.program = source.name();
    }
    run.judgement.warnings.extend(missing);
    locate::add_files(&mut run, source, &cases);
    Ok(run)
}

/// Under `--shard`, drops the cases of the other shards.
fn keep_shard(
    args: &Args,
    terminal: &Terminal,
    problem: &Problem,
    source: &Source,
    cases: &mut Vec<Case>,
) -> Result<Option<Part>> {
    let &Args { shard: Some(shard), fail_fast, repeat, .. } = args else { return Ok(None) };
    let baseline = args.baseline.as_deref();
    let part = Whole { problem, source, cases, baseline, fail_fast, repeat }.part(shard)?;
    let mut positions = 0..;
    cases.retain(|_| positions.next().is_some_and(|position| shard.holds(position)));
    if cases.is_empty() {
        terminal.warn(&format!("shard {shard} has no cases; fewer shards would do"));
    }
    Ok(Some(part))
}

struct Execution<'a> {
    args: &'a Args,
    terminal: &'a Terminal,
    judge: &'a Judge<'a>,
    built: &'a Built,
    cases: &'a [Case],
    first: HashSet<String>,
    kept: Option<KeptOutputs>,
}

impl Execution<'_> {
    fn judge(&self, baseline: Option<Baseline>, context: &mut Context) -> Result<Judgement> {
        let &Self { judge, built, cases, .. } = self;
        let mut judgement = self.run(baseline.as_ref(), context)?;
        if let Some(baseline) = baseline {
            context.baseline = Some(baseline.compare(judge, built, cases, &mut judgement.cases)?);
        }
        if !self.args.bless {
            judgement.mistake = mistake::name(judge, cases, &judgement)?;
        }
        Ok(judgement)
    }

    /// Runs the cases, and records in `context` what was repeated or blessed.
    fn run(&self, baseline: Option<&Baseline>, context: &mut Context) -> Result<Judgement> {
        let &Self { args, judge, built, cases, .. } = self;
        let repeater = args.repeat.map(Repeater::new);
        let blesser = args.bless.then(|| Blesser::new(judge, cases)).transpose()?;
        let progress = Progress::new(self.terminal, "cases", cases.len());
        let failed = AtomicUsize::new(0);
        // To stop at a known failure would pass the cases after it unseen.
        let is_known = |case: &CaseResult| baseline.is_some_and(|it| !it.is_new_failure(case));
        let on_case = |case: &CaseResult| {
            if case.fails() && !is_known(case) {
                let failed = count(failed.fetch_add(1, Ordering::Relaxed) + 1, "failure");
                progress.set_message(&format!("{failed}, the last {} {}", case.verdict, case.id));
            }
            progress.advance(1);
        };
        let (fail_fast, first) = (args.fail_fast, self.first.clone());
        let plan = Plan { fail_fast, first, is_known: Some(&is_known), ..Plan::default() };
        let step = |program: &Program, case: &Case| {
            let run = |trial: &Trial| {
                let (result, mut output) = judge.observe(program, trial, true)?;
                self.kept.iter().try_for_each(|kept| kept.save(&case.id, &mut output))?;
                Ok((result, output))
            };
            match (&blesser, &repeater) {
                (Some(blesser), _) => blesser.step(case, &run),
                _ if case.missing_answer().is_some() => unanswered::show_output(case, &run),
                (_, Some(repeater)) => repeater.step(case, &run),
                _ if self.kept.is_some() => Ok(run(&case.into())?.0),
                _ => judge.trial(program, &case.into(), None),
            }
        };
        let judgement = judge.run_with(built, cases, &plan, &on_case, &step)?;
        context.repeat = repeater.map(|repeater| repeater.finish(&judgement.cases));
        context.blessed = blesser.map(|blesser| blesser.finish(cases));
        Ok(judgement)
    }
}
