//! The work of `minos judge` on one problem: first all that can be checked, then the cases.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail, ensure};

use super::args::{self, Args};
use super::review::Review;
use crate::base::digest::Digest;
use crate::base::units::count;
use crate::base::{files, interrupt, sync};
use crate::ci::against::{self, Rival};
use crate::ci::baseline::Baseline;
use crate::ci::bless::{self, Blesser};
use crate::ci::output::{self, KeptOutputs};
use crate::ci::repeat::Repeater;
use crate::ci::{identity, locate};
use crate::class::intake::{Claims, not_sent};
use crate::cli::Terminal;
use crate::cli::terminal::Progress;
use crate::fix::{self, Finder};
use crate::judge::score::Scheme;
use crate::judge::stop::FailFast;
use crate::judge::{Judge, Observe, Output, Schedule, Trial, advice, mistake};
use crate::problem::{self, Case, Channel, Member, Problem, Verbatim};
use crate::program::{Builder, Built, Outline, Program, Role, Source};
use crate::result::{CaseResult, ChangeKind, Context, Judgement, Part, Run, Shard, Verdict};
use crate::runner::Runner;

pub struct Job<'a> {
    args: &'a Args,
    terminal: &'a Terminal,
    pub member: &'a Member,
    source: Source,
    cases: Vec<Case>,
    baseline: Option<Baseline>,
    kept: Option<KeptOutputs>,
    context: Context,
    /// What to say of inputs that are run with no answer.
    unanswered: Option<String>,
}

impl<'a> Job<'a> {
    /// Fails on whatever would keep `cases` from being judged, and runs nothing.
    pub fn new(
        args: &'a Args,
        terminal: &'a Terminal,
        member: &'a Member,
        mut cases: Vec<Case>,
        mut baseline: Option<Baseline>,
    ) -> Result<Self> {
        let (problem, is_in_set) = (&member.problem, member.is_in_set());
        let source = args.source(problem)?;
        let rerun = args::arguments(is_in_set.then(|| files::shown(&problem.root)));
        let unanswered = problem::missing_answers(&cases, &rerun)
            .filter(|_| !args.writes_answers() && args.against.is_none());
        let unanswered = unanswered.map(|message| match &problem.policy.answers_place {
            Some(place) => format!("{place}: {message}"),
            None => message,
        });
        if let Some(missing) = unanswered.as_ref().filter(|_| !problem.policy.runs_unanswered) {
            bail!("{missing}");
        }
        if args.writes_answers() {
            bless::check(problem, &cases)?;
        }
        let folder = args.keep_output.as_ref().map(|folder| folder.join(&member.name));
        let kept = folder.map(|folder| KeptOutputs::new(&folder, problem)).transpose()?;
        if let Some(baseline) = &mut baseline {
            baseline.weakness(&cases).inspect(|warning| terminal.warn(&member.about(warning)));
            // One shard speaks for all, and a filter leaves cases out without removing them.
            if args.filter.is_empty() && args.shard.is_none_or(|shard| shard.index == 1) {
                baseline.note_removed(&cases);
            }
        }
        let mut context = Context {
            problem: problem.name.clone(),
            suite: is_suite(problem, args),
            rerun,
            ..Context::default()
        };
        if let Some(shard) = args.shard {
            context.shard = Some(describe_shard(args, shard, problem, &source, &cases)?);
            let mut positions = 0..;
            cases.retain(|_| positions.next().is_some_and(|position| shard.holds(position)));
            if cases.is_empty() && !is_in_set {
                terminal.warn(&format!("shard {shard} has no cases; fewer shards would do"));
            }
        }
        Ok(Self { args, terminal, member, source, cases, baseline, kept, context, unanswered })
    }

    /// `first` holds the ids of the cases to start with.
    pub fn run(mut self, runner: &Runner, first: HashSet<String>, claims: &Claims) -> Result<Run> {
        let judge = Judge::new(&self.member.problem, runner, &[])?;
        let is_divided =
            self.member.is_in_set() && self.args.program.is_some() && self.args.entry.is_none();
        let own = match is_divided {
            true => own_part(&self.source, self.member, claims, &judge.builder),
            false => Ok(self.source.clone()),
        };
        let built = own.map(|own| {
            self.source = own;
            judge.build(&self.source)
        });
        let judged = match built {
            Ok(Ok(built)) => {
                let judgement = self.judge(&judge, &built, first)?;
                judge.check_commands([&judgement]).map(|()| judgement)
            }
            Ok(Err(error)) => Err(error),
            Err(missing) => judge.not_run(&self.source.name(), &self.cases, Verdict::Ns, &missing),
        };
        // Such as a missing compiler. The reports say so, in place of an earlier run's.
        let mut judgement = judged.or_else(|error| {
            interrupt::check()?;
            judge.not_run(&self.source.name(), &self.cases, Verdict::Je, &format!("{error:#}"))
        })?;
        if judgement.program.is_empty() {
            judgement.program = self.source.name();
        }
        output::put_failures_first(&mut judgement, &self.cases);
        judgement.warnings.extend(self.unanswered);
        let mut run = Run { context: self.context, judgement };
        locate::add_files(&mut run, &self.source, &self.cases);
        Ok(run)
    }

    fn judge(&mut self, judge: &Judge, built: &Built, first: HashSet<String>) -> Result<Judgement> {
        let args = self.args;
        let rival =
            args.against.as_deref().map(|it| Rival::new(judge, it, &self.source)).transpose()?;
        let mut judgement = self.run_cases(judge, built, rival.as_ref(), first)?;
        if let Built::Ready(program) = built {
            self.context.against = match (rival, self.baseline.as_ref().zip(args.max_slowdown)) {
                (Some(rival), _) => rival.time(program, &self.cases, args.max_slowdown)?,
                (None, Some((baseline, limit))) => {
                    baseline.time((judge, program), &self.cases, &judgement.cases, limit)?
                }
                (None, None) => None,
            };
            let is_untimed = args.max_slowdown.is_some() && self.context.against.is_none();
            ensure!(
                !is_untimed || judgement.verdict != Verdict::Ac,
                "--max-slowdown has nothing to compare, since the other build or the baseline \
                 passes none of these cases"
            );
        }
        if let Some(baseline) = self.baseline.take() {
            let results = &mut judgement.cases;
            self.context.baseline = Some(baseline.compare(judge, built, &self.cases, results)?);
        }
        if !self.args.bless {
            judgement.mistake = mistake::name(judge, &self.cases, &judgement)?;
            advice::suggest_flags(judge.problem.cases()?, &mut judgement);
        }
        if !self.args.bless && !self.args.no_explain {
            // A failure that the baseline has does not fail the run, which then pays nothing.
            let changes = self.context.baseline.iter().flat_map(|baseline| &baseline.changes);
            let known = changes.filter(|change| change.kind == ChangeKind::StillFailing);
            let known: HashSet<_> = known.map(|change| &change.id).collect();
            let cases = self.cases.iter().filter(|case| !known.contains(&case.id));
            judge.diagnose(&self.source, built, cases, &mut judgement);
        }
        if self.args.find_fix && fix::is_wanted(&judgement) {
            self.find_fix(judge, &mut judgement);
        }
        if self.context.suite {
            judgement.cases.iter_mut().for_each(drop_advice_for_students);
        }
        Ok(judgement)
    }

    fn find_fix(&self, judge: &Judge, judgement: &mut Judgement) {
        if self.terminal.verbose {
            self.terminal.note("searching for a fix; Ctrl-C ends the search and keeps the verdict");
        }
        let (progress, shown) =
            (Progress::new(self.terminal, "of the search for a fix", fix::BUDGET), Cell::new(0));
        let on_progress =
            |spent: usize| progress.advance(spent.saturating_sub(shown.replace(spent)));
        let cases =
            Vec::from_iter(self.cases.iter().filter(|it| it.missing_answer().is_none()).cloned());
        let finder = Finder::new(judge, &cases, &[]);
        let found = finder.find(&self.source, judgement, judge.runner.jobs(), &on_progress);
        drop(progress);
        if matches!(found, Ok(None)) {
            self.terminal.note(
                &self.member.about("no small change was found after which the program passes"),
            );
        }
        fix::record(found, judgement);
    }

    /// Also records what was repeated or blessed.
    fn run_cases(
        &mut self,
        judge: &Judge,
        built: &Built,
        rival: Option<&Rival>,
        first: HashSet<String>,
    ) -> Result<Judgement> {
        let Self { args, cases, baseline, kept, .. } = &*self;
        let repeater = args.repeat.map(Repeater::new);
        let blesser = args.writes_answers().then(|| Blesser::new(judge)).transpose()?;
        let review = args.review.then(Review::default);
        let progress = Progress::new(self.terminal, "cases", cases.len());
        let (failed, streams) = (AtomicUsize::new(0), args.debug.then(ErrorStreams::default));
        // To stop at a known failure would pass the cases after it unseen.
        let is_known =
            |case: &CaseResult| baseline.as_ref().is_some_and(|it| !it.is_new_failure(case));
        let on_case = |case: &CaseResult| {
            if case.fails() && !is_known(case) {
                let failed = count(failed.fetch_add(1, Ordering::Relaxed) + 1, "failure");
                progress.set_message(&format!("{failed}, the last {} {}", case.verdict, case.id));
            }
            progress.advance(1);
        };
        let step = |program: &Program, case: &Case, observe: Observe| {
            let run = |trial: &Trial| {
                let (result, mut output) = observe(trial, true)?;
                kept.iter().try_for_each(|kept| kept.save(&case.id, &mut output))?;
                streams.iter().for_each(|streams| streams.keep(program, &case.id, &output));
                Ok((result, output))
            };
            if let Some(rival) = rival {
                return rival.step(case, &run);
            }
            match (&blesser, &repeater) {
                (Some(blesser), _) if case.checks_output() => match &review {
                    Some(review) => review.step(case, &run),
                    None => blesser.step(case, &run),
                },
                _ if case.missing_answer().is_some() => output::show_output(case, &run),
                (_, Some(repeater)) => repeater.step(case, &run),
                _ if kept.is_some() || args.debug => Ok(run(&case.into())?.0),
                _ => Ok(observe(&case.into(), false)?.0),
            }
        };
        let revise = |program: &Program, case: &Case| {
            let Some((review, blesser)) = review.as_ref().zip(blesser.as_ref()) else {
                return Ok(None);
            };
            progress.clear();
            review.revise((judge, blesser), program, case)
        };
        let schedule = Schedule {
            revise: Some(Box::new(revise)),
            stop: args.fail_fast.then(|| FailFast::unless(&is_known)),
            first,
            step: Some(Box::new(step)),
            on_case: Some(&on_case),
            ..Schedule::default()
        };
        let judgement = judge.run(built, cases, schedule)?;
        drop(progress);
        streams.into_iter().for_each(|streams| streams.show(built, cases, self.terminal));
        self.context.repeat = repeater.map(|repeater| repeater.finish(&judgement.cases));
        self.context.blessed = blesser.map(|blesser| blesser.finish(&self.cases)).transpose()?;
        Ok(judgement)
    }
}

/// Whether the cases are a tool's tests, which give no points. Either the problem names the tool or
/// finds them by a glob, or the flags name a command and its cases, and there is no problem.
fn is_suite(problem: &Problem, args: &Args) -> bool {
    let is_plain = problem.config_file.is_none() && !problem.policy.owns_folder;
    (problem.command.is_some()
        || problem.settings.verbatim == Verbatim::Input
        || is_plain && args.problem.cases.is_some() && !args.command.is_empty())
        && problem.groups.iter().all(|group| group.points.is_none())
}

/// A tool's extra text or status is a change in its behaviour, and no beginner's slip.
fn drop_advice_for_students(case: &mut CaseResult) {
    let hint = case.detail.iter_mut().flat_map(|detail| &mut detail.hint);
    for text in hint.chain(case.cause.iter_mut().map(|cause| &mut cause.what)) {
        for advice in ["; print no prompts", "; end with `return 0`"] {
            text.truncate(text.find(advice).unwrap_or(text.len()));
        }
    }
}

/// Says what the shards of one run share, by which a merge tells whether they belong together.
fn describe_shard(
    args: &Args,
    shard: Shard,
    problem: &Problem,
    source: &Source,
    cases: &[Case],
) -> Result<Part> {
    let (mut identity, fail_fast) = (identity::of_problem(problem, cases)?, args.fail_fast);
    let program = |it: &Source| identity::of_program(it, &problem.languages, Role::Submission);
    let other = |text| program(&against::source(text, source, problem)?);
    identity.extend(identity::named([
        ("program", program(source)?),
        ("--against", Digest::of(args.against.as_deref().map(other).transpose()?)),
        ("--max-slowdown", Digest::of(args.max_slowdown.map(f64::to_bits))),
        ("--baseline", Digest::of(args.baseline.as_deref().map(Digest::of_file).transpose()?)),
        ("--fail-fast or --repeat", Digest::of((fail_fast, args.repeat))),
    ]));
    let scheme = serde_json::to_value(Scheme::of(problem))?;
    Ok(Part { shard, total: cases.len(), fail_fast, identity, scheme })
}

const SHOWN: usize = 32 << 10;

/// By case id, the start of what the program wrote to standard error.
#[derive(Default)]
pub struct ErrorStreams(Mutex<HashMap<String, String>>);

impl ErrorStreams {
    pub fn keep(&self, program: &Program, id: &str, output: &Output) {
        let written = output.more.iter().find(|(channel, _)| *channel == Channel::Stderr);
        if let Some((_, bytes)) = written.filter(|(_, bytes)| !bytes.is_empty()) {
            let text = program
                .without_cache_paths(&String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]));
            let cut =
                if bytes.len() > SHOWN { "\n[… --keep-output DIR saves the rest]" } else { "" };
            sync::lock(&self.0).insert(id.to_owned(), text + cut);
        }
    }

    /// In case order, whichever ended first.
    pub fn show(self, built: &Built, cases: &[Case], terminal: &Terminal) {
        let Built::Ready(program) = built else { return };
        let warnings = program.compiler_warnings();
        if !warnings.is_empty() {
            terminal.note(&format!("the compiler warns:\n{}", warnings.trim_end()));
        }
        let streams = std::mem::take(&mut *sync::lock(&self.0));
        for (id, text) in cases.iter().filter_map(|case| streams.get_key_value(&case.id)) {
            terminal.note(&format!("standard error of {id}:\n{}", text.trim_end()));
        }
    }
}

/// A folder that holds just one program, such as a tool's, is for every problem. The error says
/// that nothing in the folder is for this one.
fn own_part(
    source: &Source,
    member: &Member,
    claims: &Claims,
    builder: &Builder,
) -> Result<Source, String> {
    let files = match source {
        // Whatever keeps it from being read is said when it is built.
        Source::Path { path, .. } if path.is_dir() => builder.read_folder(path).ok(),
        _ => None,
    };
    let is_divided =
        |(files, _): &(_, _)| Outline::new(files, &member.problem.languages).programs().len() != 1;
    let Some((files, origin)) = files.filter(is_divided) else { return Ok(source.clone()) };
    match claims.files_for(member, &files) {
        Some(own) if own.len() == files.len() => Ok(source.clone()),
        Some(own) => Ok(source.clone().with_files(own, origin)),
        None => Err(not_sent(member)),
    }
}
