//! Runs all known solutions side by side, each on no more cases than its expectations need.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::Result;

use super::Subject;
use crate::base::order::Order;
use crate::base::parallel;
use crate::judge::{Plan, Recorded, Trial};
use crate::problem::{Acceptance, Case, Expectation, Problem, Solution, folders_of};
use crate::program::{Built, Program};
use crate::result::{CaseResult, Judgement, Verdict};

/// A solution that need not be right runs on to this many times the limit. Load does not slow a
/// program so much, so such a time-out needs no second run alone.
const FAR: f64 = 2.0;
/// The same, for a solution that has shown itself slow.
pub const FAR_AGAIN: f64 = 1.5;
/// How many narrow time-outs a package's solution may have in the search for a clear one.
const MOST_NARROW: usize = 3;
/// After this many time-outs that are errors, a package's solution is given up.
const MOST_FORBIDDEN: usize = 3;

pub struct Entrant<'a> {
    pub solution: &'a Solution,
    pub built: &'a Built,
    /// Whether a group may be left once the solution has failed in it.
    pub may_stop: bool,
}

/// One solution on its way through the cases.
struct Course<'a> {
    subject: &'a Subject<'a>,
    entrant: &'a Entrant<'a>,
    cases: &'a [Case],
    is_slow: AtomicBool,
    /// How often it has timed out where it must not.
    forbidden: AtomicUsize,
}

/// By case. `None` is one that was not run.
type Results = Vec<Option<Recorded>>;

pub fn judge(subject: &Subject, cases: &[Case], entrants: &[Entrant]) -> Result<Vec<Judgement>> {
    let courses: Vec<Course> = (entrants.iter())
        .map(|entrant| Course {
            subject,
            entrant,
            cases,
            is_slow: AtomicBool::new(false),
            forbidden: AtomicUsize::new(0),
        })
        .collect();
    let mut tasks: Vec<(usize, Range<usize>)> = Vec::new();
    for (number, course) in courses.iter().enumerate() {
        // Where a solution stops must not depend on --jobs, so such a one takes the cases in turn.
        match course.stops_early() {
            true => tasks.push((number, 0..cases.len())),
            false => tasks.extend((0..cases.len()).map(|case| (number, case..case + 1))),
        }
    }
    // The long tasks start first, so that no worker is left alone with one at the end.
    tasks.order_by_key(|(number, range)| (range.len() == 1, !courses[*number].is_too_slow()));
    let total = cases.len() * entrants.len();
    let done = parallel::map(subject.jobs(), &tasks, |_, (number, range)| {
        courses[*number].run(range.clone(), &|| (subject.progress)("judging", total))
    })?;
    let mut results: Vec<Results> = courses.iter().map(|_| Vec::new()).collect();
    tasks.iter().zip(done).for_each(|((number, _), done)| results[*number].extend(done));
    courses.iter().zip(results).map(|(course, results)| course.judgement(results)).collect()
}

/// Whether the cases that follow a failure in this one's group cannot add to a package's score.
pub fn failure_settles(problem: &Problem, id: &str, group: &str) -> bool {
    let part = problem.scoring.iter().find(|part| part.name == group);
    folders_of(id).next() == Some(group)
        && part.is_some_and(|part| part.stop_on_reject && part.acceptance == Acceptance::All)
}

impl Course<'_> {
    fn problem(&self) -> &Problem {
        self.subject.judge.problem
    }

    fn requires(&self, verdict: Verdict) -> bool {
        self.entrant.solution.expectations.iter().any(|it| it.required.contains(&verdict))
    }

    fn is_too_slow(&self) -> bool {
        self.requires(Verdict::Tle)
    }

    fn must_be_in_time(&self, result: &CaseResult) -> bool {
        let solution = self.entrant.solution;
        let forbids = |it: &Expectation| {
            !it.first_failure_decides
                && !it.permitted.is_empty()
                && !it.permitted.contains(&Verdict::Tle)
                && it.covers(result)
        };
        solution.is_right() || solution.expectations.iter().any(forbids)
    }

    fn stops_early(&self) -> bool {
        let Entrant { solution, may_stop, .. } = self.entrant;
        let mut expectations = solution.expectations.iter();
        *may_stop
            && !solution.is_right()
            && expectations.all(|it| it.first_failure_decides && it.message.is_none())
            && (self.is_too_slow() || self.problem().policy.lenient && !self.states_score())
    }

    /// Whether it expects a score that the cases after a failure might still change.
    fn states_score(&self) -> bool {
        self.entrant.solution.expectations.iter().any(|it| it.score.is_some())
            && !self.problem().scoring.iter().any(|part| part.stop_on_reject)
    }

    /// Whether, in a package, nothing that follows this failure in its group matters.
    fn is_final(&self, result: &CaseResult) -> bool {
        let problem = self.problem();
        problem.policy.lenient
            && result.fails()
            && match problem.scoring.len() {
                1 => self.requires(result.verdict),
                _ => failure_settles(problem, &result.id, &result.group),
            }
    }

    /// A group is left at a failure, once it is known that more than one case catches the solution.
    /// In a package, a clear time-out is enough.
    fn run(&self, range: Range<usize>, advance: &dyn Fn()) -> Result<Results> {
        let (mut left, mut caught, mut narrow) = (HashSet::new(), 0, 0);
        let mut results = Vec::new();
        for case in &self.cases[range] {
            let is_left = caught > 1 && case.groups().all(|group| left.contains(group))
                || self.forbidden.load(Ordering::Relaxed) >= MOST_FORBIDDEN;
            let is_plain = case.test.is_none() && case.settings.skip.is_none();
            let run = match self.entrant.built {
                Built::Ready(program) if is_plain && !is_left => Some(self.once(program, case)?),
                _ => None,
            };
            if let Some(Recorded { result, is_certain, .. }) = &run
                && case.settings.xfail.is_none()
            {
                let (timed_out, is_package) =
                    (result.verdict == Verdict::Tle, self.problem().policy.lenient);
                if timed_out && is_package && *is_certain && self.must_be_in_time(result) {
                    self.forbidden.fetch_add(1, Ordering::Relaxed);
                }
                narrow += usize::from(!is_certain);
                if (self.is_final(result) || timed_out && self.is_too_slow())
                    && (*is_certain || !is_package || narrow >= MOST_NARROW)
                {
                    caught += if timed_out && is_package { 2 } else { 1 };
                    left.extend(case.groups());
                }
            }
            results.push(run);
            advance();
        }
        Ok(results)
    }

    fn once(&self, program: &Program, case: &Case) -> Result<Recorded> {
        let (records, trial) = (self.subject.records, Trial::from(case));
        if self.entrant.solution.is_right() {
            // Its time-outs have been run again alone already.
            let mut run = Recorded::from(records.trial(program, &trial)?);
            run.is_certain = true;
            return Ok(run);
        }
        let slack = if self.is_slow.load(Ordering::Relaxed) { FAR_AGAIN } else { FAR };
        let run = records.overrun(program, &trial, slack, true)?;
        let is_slow = run.is_certain && run.result.cpu_ms >= FAR * run.result.time_limit_ms;
        self.is_slow.fetch_or(is_slow, Ordering::Relaxed);
        Ok(run)
    }

    /// Runs each narrow time-out again alone, unless a clear one in its group makes it moot.
    fn confirm(&self, program: &Program, results: &mut Results) -> Result<()> {
        let is_clear = |run: &Recorded| run.is_certain && run.result.verdict == Verdict::Tle;
        let settles =
            |run: &Recorded| is_clear(run) && self.stops_early() && self.is_final(&run.result);
        let mut settled: HashSet<String> = (results.iter().flatten().filter(|run| settles(run)))
            .map(|run| run.result.group.clone())
            .collect();
        let Subject { judge, records, .. } = self.subject;
        for (case, run) in self.cases.iter().zip(results) {
            if let Some(run) = run.as_mut().filter(|run| !run.is_certain)
                && !settled.contains(&case.group)
            {
                *run = judge.runner.alone(|| records.overrun(program, &case.into(), FAR, false))?;
                settled.extend(settles(run).then(|| case.group.clone()));
            }
        }
        Ok(())
    }

    fn judgement(&self, mut results: Results) -> Result<Judgement> {
        let built = self.entrant.built;
        if let Built::Ready(program) = built {
            self.confirm(program, &mut results)?;
        }
        let by_id: HashMap<&str, &CaseResult> =
            results.iter().flatten().map(|run| (run.result.id.as_str(), &run.result)).collect();
        let skip = |case: &Case| case.test.is_none() && !by_id.contains_key(case.id.as_str());
        let plan = Plan { skip: Some(&skip), ..Plan::default() };
        self.subject.judge.run_with(built, self.cases, &plan, &|_| (), &|_, case, observe| {
            match by_id.get(case.id.as_str()) {
                Some(&known) => Ok(known.clone()),
                None => Ok(observe(&case.into(), false)?.0),
            }
        })
    }
}
