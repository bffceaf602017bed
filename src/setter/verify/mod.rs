//! Checks a problem itself: its data, its tools, its known solutions, its time limit and its statement.
//!
//! A fault in the problem is a finding and never an `Err`, so that one run shows them all.

mod context;
mod data;
mod solutions;
mod timing;
mod tools;

use std::collections::HashSet;

use anyhow::Result;

use super::{mutate, statement, stress};
use crate::base::interrupt;
use crate::base::units::count;
use crate::judge::{Judge, Records};
use crate::problem::{Case, Excerpt, Generator, Problem, Suite};
use crate::result::verification::{Mutation, Severity, Verification};
use context::{Findings, Subject};
pub use tools::build_ahead;

pub struct Options {
    /// A generator to try besides those of the plan.
    pub generator: Option<Generator>,
    /// How to measure the data by mutants, if at all.
    pub mutate: Option<mutate::Options>,
    pub part: Excerpt,
}

pub fn verify(
    judge: &Judge,
    options: &Options,
    progress: &(dyn Fn(&str, usize) + Sync),
) -> Result<Verification> {
    let records = &Records::new(judge);
    let (problem, part) = (judge.problem, &options.part);
    let Suite { cases, faults, gaps, warnings, .. } = problem.suite()?;
    let cases: Vec<&Case> = cases.iter().filter(|case| part.has_case(&case.id)).collect();
    // A unit test has no input to validate and no answer to check.
    let with_data: Vec<Case> =
        cases.iter().copied().filter(|case| case.checks_output()).cloned().collect();
    let subject = Subject { judge, records, part, cases: &with_data, progress };
    let mut findings = Findings::default();
    faults.iter().chain(gaps).for_each(|fault| findings.error(fault.clone()));
    problem.warnings.iter().chain(warnings).for_each(|warning| findings.warning(warning.clone()));
    findings.has_gap = !problem.unchecked.is_empty();
    if !part.is_whole() {
        findings.is_partial = true;
        findings.warning(left_out(problem, part)?);
    }

    let usable = tools::build(&subject, &mut findings)?;
    if !with_data.is_empty() || cases.is_empty() {
        data::check(&subject, &mut findings)?;
    }
    if usable.validators {
        tools::check_validator(&subject, &mut findings)?;
        data::check_bounds(&subject, &mut findings)?;
    }
    tools::check_tool_tests(&subject, &usable, &mut findings)?;
    let mut runs = Vec::new();
    if usable.referees {
        tools::check_checker(&subject, &mut findings)?;
        runs = solutions::check(&subject, &mut findings)?;
    } else {
        findings.error(
            "no solution was judged, since the checker or interactor cannot be run".to_owned(),
        );
    }
    // After an error, the answers may be wrong or the checker may take anything.
    if !findings.has_errors() {
        data::check_constants(&subject, &mut findings)?;
    }
    let timing = timing::check(&subject, &runs, &mut findings)?;
    if usable.generators && usable.validators && usable.reference && part.is_whole() {
        data::check_generators(&subject, options.generator.as_ref(), &mut findings)?;
    }
    if part.is_whole() {
        for (severity, message) in statement::check(judge, !findings.has_errors())? {
            // Another system may render what minos cannot, so a package's statement only gives warnings.
            findings
                .add(if problem.policy.is_package { Severity::Warning } else { severity }, message);
        }
    }
    let mutate = options.mutate.as_ref();
    let mutants = mutate.and_then(|options| check_mutants(&subject, options, &mut findings));
    interrupt::check()?;
    Ok(Verification {
        problem: problem.name.clone(),
        sandbox: judge.runner.sandbox(),
        cases: cases.len(),
        solutions: runs.iter().map(|run| run.to_result(problem)).collect(),
        timing,
        mutants,
        checked_in_part: findings.is_partial || findings.has_gap,
        reused: records.reused(),
        is_incomplete: findings.is_incomplete || findings.has_gap && !findings.has_errors(),
        findings: findings.into_sorted(),
    })
}

fn left_out(problem: &Problem, part: &Excerpt) -> Result<String> {
    let of = |chosen: &Option<HashSet<String>>, all: usize, what: &str| {
        chosen.as_ref().map(|chosen| format!("{} of the {}", chosen.len(), count(all, what)))
    };
    let cases = of(&part.cases, problem.cases()?.len(), "case");
    let solutions = of(&part.solutions, problem.solutions.len(), "solution");
    let chosen = Vec::from_iter(cases.into_iter().chain(solutions)).join(" and ");
    Ok(format!("the filter leaves only {chosen} to check"))
}

/// Turns the holes that mutants show in the data into findings.
fn check_mutants(
    subject: &Subject,
    options: &mutate::Options,
    findings: &mut Findings,
) -> Option<Mutation> {
    let on_progress = |_, total| (subject.progress)("judging mutants", total);
    let mutation = match mutate::run(subject.judge, subject.cases, options, &on_progress) {
        Ok(mutation) => mutation,
        Err(error) => {
            // After other errors, this is most likely their doing.
            findings.is_incomplete |= !findings.has_errors();
            findings.error(format!("no mutants were judged: {error:#}"));
            return None;
        }
    };
    if mutation.holes > 0 {
        let cure = match mutation.saved.len() {
            0 => "`--save` adds cases that close them".to_owned(),
            saved => format!("added {} to close them; verify again", count(saved, "case")),
        };
        let holes = count(mutation.holes, "hole");
        findings
            .error(format!("the data has {holes}, where a wrong mutant passes every case; {cure}"));
    }
    if !mutation.saved.is_empty() {
        let lack = stress::lack_of_points(subject.judge.problem, mutate::SAVED_GROUP);
        lack.into_iter().for_each(|warning| findings.warning(warning));
    }
    Some(mutation)
}
