//! Checks a problem itself: its data, its tools, its known solutions and its time limit.
//!
//! A fault in the problem is a finding and never an `Err`, so that one run shows them all.

mod checker;
mod data;
mod findings;
mod generators;
mod mutants;
mod solutions;
mod timing;
mod tools;
mod validator;

use std::collections::HashSet;
use std::fs;

use anyhow::Result;

use crate::base::interrupt;
use crate::judge::Judge;
use crate::problem::{Case, Generator, Suite};
use crate::result::verification::Verification;
use crate::setter::mutate;
use findings::Findings;

/// How many groups lend a case to the trials of the validator and the checker.
const SAMPLED_GROUPS: usize = 6;

/// What every check works with.
struct Subject<'a> {
    judge: &'a Judge<'a>,
    cases: &'a [Case],
    /// Told the name of the current step and its length, each time that it advances by one.
    progress: &'a (dyn Fn(&str, usize) + Sync),
}

pub struct Options {
    /// A generator to try besides those of the plan.
    pub generator: Option<Generator>,
    /// How to measure the data by mutants, if at all.
    pub mutate: Option<mutate::Options>,
}

pub fn verify(
    judge: &Judge,
    options: &Options,
    progress: &(dyn Fn(&str, usize) + Sync),
) -> Result<Verification> {
    let problem = judge.problem;
    let Suite { cases, faults, gaps, warnings } = problem.suite()?;
    // A unit test has no input to validate and no answer to check.
    let with_data: Vec<Case> = cases.iter().filter(|case| case.test.is_none()).cloned().collect();
    let subject = Subject { judge, cases: &with_data, progress };
    let mut findings = Findings::new(problem.policy.lenient);
    faults.iter().chain(gaps).for_each(|fault| findings.error(fault.clone()));
    problem.warnings.iter().chain(warnings).for_each(|warning| findings.warning(warning.clone()));

    let usable = tools::build(&subject, &mut findings)?;
    if !with_data.is_empty() || cases.is_empty() {
        data::check(&subject, &mut findings)?;
    }
    if usable.validators {
        validator::check(&subject, &mut findings)?;
    }
    let mut runs = Vec::new();
    if usable.referees {
        checker::check(&subject, &mut findings)?;
        runs = solutions::check(&subject, &mut findings)?;
    } else {
        findings.error(
            "no solution was judged, since the checker or interactor cannot be run".to_owned(),
        );
    }
    let timing = timing::check(&subject, &runs, &mut findings)?;
    if usable.generators && usable.validators && usable.reference {
        generators::check(&subject, options.generator.as_ref(), &mut findings)?;
    }
    let mutate = options.mutate.as_ref();
    let mutants = mutate.and_then(|options| mutants::check(&subject, options, &mut findings));
    interrupt::check()?;
    Ok(Verification {
        problem: problem.name.clone(),
        sandbox: judge.runner.sandbox(),
        cases: cases.len(),
        solutions: runs.iter().map(|run| run.to_result(problem)).collect(),
        timing,
        mutants,
        is_incomplete: findings.is_incomplete,
        findings: findings.into_sorted(),
    })
}

impl Subject<'_> {
    fn jobs(&self) -> usize {
        self.judge.runner.jobs()
    }
}

/// The case with the shortest input from each of the first few groups.
fn samples<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Vec<&'a Case> {
    let mut cases: Vec<_> = cases.into_iter().collect();
    cases.sort_by_cached_key(|case| fs::metadata(&case.input).map_or(u64::MAX, |file| file.len()));
    let mut groups = HashSet::new();
    cases.into_iter().filter(|case| groups.insert(&case.group)).take(SAMPLED_GROUPS).collect()
}
