//! Derives the time limit of a package that states none, by timing its solutions.

use std::mem::take;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::stop::FailFast;
use super::{Judge, Observe, Records, Schedule};
use crate::base::parallel;
use crate::base::units::{Limits, format_millis, format_number, format_time};
use crate::problem::{Case, Problem, Scope, Timing};
use crate::program::{Program, Source};
use crate::result::Verdict;
use crate::runner::Runner;

/// The limit while solutions are timed.
const GENEROUS: Duration = Duration::from_secs(60);
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// The slowest run of one solution.
#[derive(Serialize, Deserialize)]
struct Slowest {
    name: String,
    cpu_ms: f64,
}

/// Gives the problem its time limit if that is still open, and then says how it came about.
/// Timings are kept, so the limit stays the same until a solution or a case changes.
pub fn derive(
    problem: &mut Problem,
    runner: &Runner,
    warn: &dyn Fn(&str),
) -> Result<Option<String>> {
    if !problem.policy.timing.as_mut().is_some_and(|timing| take(&mut timing.pending)) {
        return Ok(None);
    }
    problem.set_time_limit(GENEROUS);
    let Some(timing) = problem.policy.timing.clone() else { return Ok(None) };
    let Some(Slowest { name, cpu_ms }) = slowest(problem, runner, &timing, warn)? else {
        let limit = Limits::default().time;
        problem.set_time_limit(limit);
        warn(&format!(
            "the package states no time limit and has no accepted solution that runs here, so the limit is {}; choose another with --time-limit",
            format_time(limit)
        ));
        return Ok(None);
    };
    let steps = (cpu_ms / 1000.0 * timing.above_right / timing.resolution).ceil().max(1.0);
    let limit = Duration::try_from_secs_f64(steps * timing.resolution)
        .unwrap_or(LONGEST)
        .clamp(Duration::from_millis(1), LONGEST);
    problem.set_time_limit(limit);
    let (limit, factor) = (format_time(limit), format_number(timing.above_right, 2));
    Ok(Some(format!(
        "the time limit is {limit}: {factor} times the {} of {name}, rounded up",
        format_millis(cpu_ms)
    )))
}

fn slowest(
    problem: &Problem,
    runner: &Runner,
    timing: &Timing,
    warn: &dyn Fn(&str),
) -> Result<Option<Slowest>> {
    let mut cases = timing.cases.as_deref().map_or_else(|| problem.cases(), Ok)?.to_vec();
    cases.retain(|case| case.missing_answer().is_none());
    if cases.is_empty() || timing.in_time.is_empty() {
        return Ok(None);
    }
    let judge = Judge::new(problem, runner, &[])?;
    // `verify` has no need to make the recorded runs again.
    let (mut found, mut untimed, records) = (Vec::new(), Vec::new(), Records::new(&judge));
    for (source, scopes) in
        timing.in_time.iter().filter(|(source, _)| judge.builder.can_build(source).is_ok())
    {
        let cases = Vec::from_iter(cases.iter().filter(|case| in_any(scopes, case)).cloned());
        let key = judge.key(("timing", judge.builder.fingerprint(source)?)).with_cases(&cases);
        match key.recall::<Option<Slowest>>() {
            Some(known) => found.extend(known.value),
            None => untimed.push((source, cases, key)),
        }
    }
    // They are built side by side, and a failure shows when the solution is timed.
    judge.builder.expect(untimed.len());
    parallel::map(runner.jobs(), &untimed, |_, (source, ..)| Ok(judge.build(source).is_ok()))?;
    for (source, cases, key) in &untimed {
        found
            .extend(key.renew(|| measure(&judge, &records, source, cases, warn), Option::is_some)?);
    }
    Ok(found.into_iter().max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms)))
}

fn in_any(scopes: &[Scope], case: &Case) -> bool {
    scopes.iter().any(|scope| scope.covers(&case.id))
}

/// `None` where the solution says nothing about the time that a right one needs.
fn measure(
    judge: &Judge,
    records: &Records,
    source: &Source,
    cases: &[Case],
    warn: &dyn Fn(&str),
) -> Result<Option<Slowest>> {
    let solution = judge.problem.solutions.iter().find(|solution| solution.source == *source);
    let name = solution.map_or_else(|| source.name(), |solution| solution.name.clone());
    let is_right = solution.is_some_and(|solution| solution.is_right());
    let step = |program: &Program, case: &Case, _: Observe| {
        let result = records.trial(program, &case.into())?;
        if is_right && result.fails() {
            records.forget(program, &case.into());
        }
        Ok(result)
    };
    let stop = is_right.then(FailFast::at_any);
    let schedule = Schedule { stop, step: Some(Box::new(step)), ..Schedule::default() };
    let judgement = judge.run(&judge.build(source)?, cases, schedule)?;
    let mut verdicts = judgement.cases.iter().map(|case| case.verdict).chain([judgement.verdict]);
    let spoils = |verdict: &Verdict| {
        matches!(verdict, Verdict::Tle | Verdict::Ce | Verdict::Je)
            || (is_right && verdict.is_failure())
    };
    if let Some(verdict) = verdicts.find(spoils) {
        warn(&format!("{name} gets {verdict}, so it has no say in the time limit"));
        return Ok(None);
    }
    let cpu_ms = judgement.cases.iter().map(|case| case.cpu_ms).reduce(f64::max);
    Ok(cpu_ms.map(|cpu_ms| Slowest { name, cpu_ms }))
}
