//! The scheduler. It runs one program or several on the cases in parallel, leaves out the cases
//! that a stop rule skips, and puts each program's results together in case order.
//!
//! It keeps the details of only those failures that someone will read, so that memory does not grow
//! with the number of failing cases.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Mutex;

use anyhow::Result;

use super::score::Scheme;
use super::stop::StopRule;
use super::unit::Batches;
use super::{Judge, Output, Trial};
use crate::base::sync::lock;
use crate::base::{interrupt, parallel};
use crate::problem::{self, Case, CaseKind};
use crate::program::{Built, Program};
use crate::result::{CaseResult, Detail, FAILURES_EXPLAINED, Judgement, Verdict};

/// Runs a case once, whichever its kind. The flag asks for the whole output.
pub type Observe<'a> = &'a dyn Fn(&Trial, bool) -> Result<(CaseResult, Output)>;

/// How one program takes the cases. By default it runs once on each, in case order.
#[derive(Default)]
pub struct Schedule<'a> {
    pub stop: Option<Box<dyn StopRule + 'a>>,
    /// The ids of the cases to start with.
    pub first: HashSet<String>,
    /// A program whose runs are known to be long starts before the others.
    pub is_slow: bool,
    /// This judges each case in place of one plain run, and then a case needs no answer.
    pub step: Option<Box<Step<'a>>>,
    /// Once all runs have ended, this is asked about each case in order, and may replace its result.
    pub revise: Option<Box<Revise<'a>>>,
    pub on_case: Option<&'a (dyn Fn(&CaseResult) + Sync)>,
}

type Step<'a> = dyn Fn(&Program, &Case, Observe) -> Result<CaseResult> + Sync + 'a;
type Revise<'a> = dyn Fn(&Program, &Case) -> Result<Option<CaseResult>> + Sync + 'a;

/// The cases of one program, while they run.
struct Queue<'a> {
    program: &'a Program,
    schedule: &'a Schedule<'a>,
    cases: &'a [Case],
    /// The position of the case that starts at each turn.
    order: Vec<usize>,
    batches: Batches<'a>,
    details: Mutex<Details>,
}

impl Judge<'_> {
    pub fn run(&self, built: &Built, cases: &[Case], schedule: Schedule) -> Result<Judgement> {
        Ok(self.run_all(&[(built, schedule)], cases)?.remove(0))
    }

    /// Runs the programs side by side, and returns a judgement for each.
    pub fn run_all(&self, all: &[(&Built, Schedule)], cases: &[Case]) -> Result<Vec<Judgement>> {
        let mut queues = Vec::new();
        for (built, schedule) in all {
            if schedule.step.is_none() {
                problem::require_answers(cases)?;
            }
            if let Built::Ready(program) = built {
                queues.push(Queue::new(program, schedule, cases));
            }
        }
        let mut tasks = Vec::new();
        for (number, queue) in queues.iter().enumerate() {
            tasks.extend(queue.tasks().map(|turns| (number, turns)));
        }
        // The long tasks start first, so that no worker is left alone with one at the end.
        tasks.sort_by_key(|(number, turns)| (turns.len() == 1, !queues[*number].schedule.is_slow));
        let done = parallel::map(self.runner.jobs(), &tasks, |_, (number, turns)| {
            turns.clone().map(|turn| queues[*number].run(self, turn)).collect::<Result<Vec<_>>>()
        })?;
        let mut by_turn = vec![Vec::new(); queues.len()];
        tasks.iter().zip(done).for_each(|((number, _), done)| by_turn[*number].extend(done));
        let mut finished = queues.iter().zip(by_turn).map(|(queue, it)| queue.finish(it));
        let judgement = |(built, _): &(&Built, Schedule)| {
            let mut judgement = match built {
                Built::Ready(program) => Judgement {
                    program: program.name.clone(),
                    language: program.language.clone(),
                    ..self.scored(finished.next().transpose()?.unwrap_or_default())
                },
                Built::Failed(failure) => Judgement {
                    language: failure.language.clone(),
                    compiler_output: Some(failure.output.clone()).filter(|it| !it.is_empty()),
                    ..self.not_run("", cases, Verdict::Ce, &failure.reason)?
                },
            };
            judgement.entry = built.entry().map(|entry| entry.file.clone());
            judgement.warnings.extend(built.warnings());
            Ok(judgement)
        };
        all.iter().map(judgement).collect()
    }

    /// Runs one case once more, whichever its kind.
    pub fn run_again(&self, program: &Program, case: &Case) -> Result<CaseResult> {
        let schedule = Schedule::default();
        let queue = Queue::new(program, &schedule, std::slice::from_ref(case));
        Ok(queue.observe(self, case, &case.into(), false)?.0)
    }

    /// The judgement of a program that never ran: `CE`, or `JE` where minos is at fault.
    pub fn not_run(
        &self,
        name: &str,
        cases: &[Case],
        verdict: Verdict,
        reason: &str,
    ) -> Result<Judgement> {
        let mut judgement = self.scored(cases.iter().map(|case| skipped(case, 1.0)).collect());
        judgement.score = Some(0.0);
        if verdict == Verdict::Je {
            judgement.withhold_scores();
        }
        Ok(Judgement {
            verdict,
            program: name.to_owned(),
            reason: Some(reason.to_owned()),
            ..judgement
        })
    }

    fn scored(&self, results: Vec<CaseResult>) -> Judgement {
        let mut scored = Scheme::of(self.problem).score(&results);
        scored.warnings.splice(..0, self.repairs.warnings(results.iter().any(CaseResult::fails)));
        Judgement { sandbox: self.runner.sandbox(), cases: results, ..scored }
    }
}

impl<'a> Queue<'a> {
    fn new(program: &'a Program, schedule: &'a Schedule<'a>, cases: &'a [Case]) -> Self {
        let mut order = Vec::from_iter(0..cases.len());
        if !schedule.first.is_empty() {
            order.sort_by_key(|&position| !schedule.first.contains(&cases[position].id));
        }
        let (batches, details) = (Batches::of(cases), Mutex::default());
        Self { program, schedule, cases, order, batches, details }
    }

    /// Each task is the turns that one worker takes one after another.
    fn tasks(&self) -> impl Iterator<Item = Range<usize>> {
        let is_sequential = self.schedule.stop.as_ref().is_some_and(|stop| stop.is_sequential());
        let length = if is_sequential { self.cases.len().max(1) } else { 1 };
        (0..self.cases.len()).step_by(length).map(move |turn| turn..turn + length)
    }

    fn run(&self, judge: &Judge, turn: usize) -> Result<CaseResult> {
        interrupt::check()?;
        let (position, Schedule { stop, step, on_case, .. }) = (self.order[turn], self.schedule);
        let case = &self.cases[position];
        let is_skipped =
            case.settings.skip.is_some() || stop.as_ref().is_some_and(|it| it.skips(turn, case));
        let observe = |trial: &Trial, keep| self.observe(judge, case, trial, keep);
        let mut result = match step {
            _ if is_skipped => skipped(case, self.program.time_factor),
            Some(step) => with_keys(case, step(self.program, case, &observe)?),
            None => with_keys(case, observe(&case.into(), false)?.0),
        };
        stop.iter().for_each(|stop| stop.record(turn, &result));
        on_case.iter().for_each(|on_case| on_case(&result));
        lock(&self.details).take_from(position, &mut result);
        Ok(result)
    }

    fn observe(
        &self,
        judge: &Judge,
        case: &Case,
        trial: &Trial,
        keep: bool,
    ) -> Result<(CaseResult, Output)> {
        match &case.kind {
            CaseKind::Unit(test) => self.batches.observe(judge, self.program, case, test, keep),
            CaseKind::Input(_) | CaseKind::NoInput => judge.observe(self.program, trial, keep),
        }
    }

    /// Takes the result of each turn, and returns the final ones in case order.
    fn finish(&self, by_turn: Vec<CaseResult>) -> Result<Vec<CaseResult>> {
        let Schedule { stop, revise, .. } = self.schedule;
        let mut placed = Vec::from_iter(self.order.iter().copied().zip(by_turn));
        for (turn, (position, result)) in placed.iter_mut().enumerate() {
            let case = &self.cases[*position];
            if stop.as_ref().is_some_and(|stop| stop.discards(turn)) {
                *result = skipped(case, self.program.time_factor);
            } else if let Some(revise) = revise
                && let Some(revised) = revise(self.program, case)?
            {
                *result = with_keys(case, revised);
            }
        }
        placed.sort_by_key(|&(position, _)| position);
        let mut results = Vec::from_iter(placed.into_iter().map(|(_, result)| result));
        std::mem::take(&mut *lock(&self.details)).return_to(&mut results);
        Ok(results)
    }
}

fn skipped(case: &Case, time_factor: f64) -> CaseResult {
    let skip = case.settings.skip.clone();
    let message = skip.clone().unwrap_or_default();
    CaseResult { skip, ..Trial::from(case).unmeasured(time_factor, Verdict::Skip, message) }
}

/// Gives a failure its hint. Where a failure is expected, marks one as such, and turns a pass into a
/// failure.
fn with_keys(case: &Case, result: CaseResult) -> CaseResult {
    match (&case.settings.xfail, result.verdict) {
        (_, Verdict::Je) | (None, Verdict::Ac | Verdict::Skip) => result,
        (None, _) => CaseResult { hint: case.settings.hint.clone(), ..result },
        (Some(why), Verdict::Ac) => CaseResult {
            verdict: Verdict::Wa,
            message: format!("it passes, so remove the key `xfail`, which says: {why}"),
            points: None,
            ..result
        },
        (Some(why), _) => CaseResult { xfail: Some(why.clone()), detail: None, ..result },
    }
}

const FIRST_IN_GROUP: usize = 3;
const FIRST_GROUPS: usize = 50;
/// This is more than the rules keep, so that pruning is rare.
const PRUNE_AT: usize = 500;

struct Held {
    group: String,
    verdict: Verdict,
    hidden: bool,
    detail: Box<Detail>,
}

/// The key is the case's position in case order.
#[derive(Default)]
pub struct Details(BTreeMap<usize, Held>);

impl Details {
    fn take_from(&mut self, position: usize, result: &mut CaseResult) {
        if let Some(detail) = result.detail.take() {
            let held = Held {
                group: result.group.clone(),
                verdict: result.verdict,
                hidden: result.hidden,
                detail,
            };
            self.0.insert(position, held);
            if self.0.len() > PRUNE_AT {
                self.prune();
            }
        }
    }

    pub fn return_to(mut self, results: &mut [CaseResult]) {
        self.0.retain(|&position, _| results[position].verdict.is_failure());
        self.prune();
        for (position, held) in self.0 {
            results[position].detail = Some(held.detail);
        }
    }

    fn prune(&mut self) {
        let mut by_visibility = [0; 2];
        let mut by_group: HashMap<String, usize> = HashMap::new();
        let mut verdicts = HashSet::new();
        self.0.retain(|_, held| {
            let overall = &mut by_visibility[usize::from(held.hidden)];
            *overall += 1;
            let counts = by_group.len() < FIRST_GROUPS || by_group.contains_key(&held.group);
            let leads_group = counts && {
                let in_group = by_group.entry(held.group.clone()).or_default();
                *in_group += 1;
                *in_group <= FIRST_IN_GROUP
            };
            verdicts.insert((held.verdict, held.hidden))
                || *overall <= FAILURES_EXPLAINED
                || leads_group
        });
    }
}
