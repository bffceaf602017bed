//! Runs the cases in parallel, and puts their results together in case order.

mod unit;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::details::Details;
use super::score::Scheme;
use super::{Judge, Output, Trial};
use crate::base::order::Order;
use crate::base::parallel;
use crate::problem::{self, Case};
use crate::program::{Built, Program};
use crate::result::Verdict;
use crate::result::{CaseResult, Judgement};

#[derive(Clone, Default)]
pub struct Plan<'a> {
    pub fail_fast: bool,
    /// The failures at which `fail_fast` does not stop.
    pub is_known: Option<&'a (dyn Fn(&CaseResult) -> bool + Sync)>,
    /// `Some(1)` where the caller is itself parallel.
    pub jobs: Option<usize>,
    /// The ids of the cases to start with.
    pub first: HashSet<String>,
    /// Asked just before each case starts.
    pub skip: Option<&'a (dyn Fn(&Case) -> bool + Sync)>,
}

type OnCase<'a> = &'a (dyn Fn(&CaseResult) + Sync);
/// Runs a case, or its unit test, once. The flag asks for the whole output.
pub type Observe<'a> = &'a dyn Fn(&Trial, bool) -> Result<(CaseResult, Output)>;
type Step<'a> = &'a (dyn Fn(&Program, &Case, Observe) -> Result<CaseResult> + Sync);

impl Judge<'_> {
    pub fn run(
        &self,
        built: &Built,
        cases: &[Case],
        plan: &Plan,
        on_case: OnCase,
    ) -> Result<Judgement> {
        problem::require_answers(cases)?;
        self.run_with(built, cases, plan, on_case, &|_, case, observe| {
            Ok(observe(&case.into(), false)?.0)
        })
    }

    /// As [`run`](Self::run), with `step` judging each case.
    pub fn run_with(
        &self,
        built: &Built,
        cases: &[Case],
        plan: &Plan,
        on_case: OnCase,
        step: Step,
    ) -> Result<Judgement> {
        let mut judgement = match built {
            Built::Ready(program) => Judgement {
                program: program.name.clone(),
                language: program.language.clone(),
                ..self.scored(self.results(program, cases, plan, on_case, step)?)
            },
            Built::Failed(failure) => Judgement {
                language: failure.language.clone(),
                compiler_output: Some(failure.output.clone()).filter(|output| !output.is_empty()),
                ..self.not_run("", cases, Verdict::Ce, &failure.reason)?
            },
        };
        judgement.entry = built.entry().map(|entry| entry.file.clone());
        judgement.warnings.extend(built.warnings());
        Ok(judgement)
    }

    /// One more run of a case, or of its unit test.
    pub fn run_again(&self, program: &Program, case: &Case) -> Result<CaseResult> {
        let tests = unit::Batches::of(std::slice::from_ref(case));
        let test = tests.observe(self, program, case, false);
        Ok(test.unwrap_or_else(|| self.observe(program, &Trial::from(case), false))?.0)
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

    fn results(
        &self,
        program: &Program,
        cases: &[Case],
        plan: &Plan,
        on_case: OnCase,
        step: Step,
    ) -> Result<Vec<CaseResult>> {
        let mut order: Vec<usize> = (0..cases.len()).collect();
        if !plan.first.is_empty() {
            order.order_by_key(|&position| !plan.first.contains(&cases[position].id));
        }
        let details = Mutex::new(Details::default());
        let tests = unit::Batches::of(cases);
        let last_turn = AtomicUsize::new(usize::MAX);
        let jobs = plan.jobs.unwrap_or(self.runner.jobs());
        let by_turn = parallel::map(jobs, &order, |turn, &position| {
            let case = &cases[position];
            let is_skipped = turn > last_turn.load(Ordering::Relaxed)
                || plan.skip.is_some_and(|skip| skip(case));
            let observe = |trial: &Trial, keep| {
                let test = tests.observe(self, program, case, keep);
                test.unwrap_or_else(|| self.observe(program, trial, keep))
            };
            let mut result = match is_skipped || case.settings.skip.is_some() {
                true => skipped(case, program.time_factor),
                false => with_xfail(case, step(program, case, &observe)?),
            };
            let is_known = plan.is_known.is_some_and(|is_known| is_known(&result));
            if plan.fail_fast && result.fails() && !is_known {
                last_turn.fetch_min(turn, Ordering::Relaxed);
            }
            on_case(&result);
            details.lock().unwrap_or_else(PoisonError::into_inner).take_from(position, &mut result);
            Ok((position, result))
        })?;
        let mut results = by_turn;
        // Cases that were under way at the failure are dropped too, so that --jobs changes nothing.
        for (position, result) in results.iter_mut().skip(last_turn.into_inner().saturating_add(1))
        {
            *result = skipped(&cases[*position], program.time_factor);
        }
        results.order_by_key(|&(position, _)| position);
        let mut results: Vec<CaseResult> = results.into_iter().map(|(_, result)| result).collect();
        details.into_inner().unwrap_or_else(PoisonError::into_inner).return_to(&mut results);
        Ok(results)
    }

    fn scored(&self, results: Vec<CaseResult>) -> Judgement {
        let scored = Scheme::of(self.problem).score(&results);
        Judgement {
            verdict: scored.verdict,
            score: scored.score,
            max_score: scored.max_score,
            sandbox: self.runner.sandbox(),
            program: String::new(),
            language: None,
            reason: scored.reason,
            entry: None,
            compiler_output: None,
            cause: None,
            mistake: None,
            failing_inputs: Vec::new(),
            warnings: self
                .repairs
                .warnings(results.iter().any(CaseResult::fails))
                .chain(scored.warnings)
                .collect(),
            groups: scored.groups,
            cases: results,
        }
    }
}

fn skipped(case: &Case, time_factor: f64) -> CaseResult {
    let skip = case.settings.skip.clone();
    let message = skip.clone().unwrap_or_default();
    CaseResult { skip, ..Trial::from(case).unmeasured(time_factor, Verdict::Skip, message) }
}

/// Where a failure is expected, marks one as such, and turns a pass into a failure.
fn with_xfail(case: &Case, result: CaseResult) -> CaseResult {
    match (&case.settings.xfail, result.verdict) {
        (None, _) | (_, Verdict::Je) => result,
        (Some(why), Verdict::Ac) => CaseResult {
            verdict: Verdict::Wa,
            message: format!("it passes, so remove the key `xfail`, which says: {why}"),
            points: None,
            ..result
        },
        (Some(why), _) => CaseResult { xfail: Some(why.clone()), detail: None, ..result },
    }
}
