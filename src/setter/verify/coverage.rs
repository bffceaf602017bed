//! Says which bounds of the input format no case reaches.

use anyhow::Result;

use super::{Findings, Subject};
use crate::base::parallel;
use crate::input::format::Format;
use crate::judge::Data;
use crate::problem::Case;

pub fn check(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let problem = subject.judge.problem;
    let Some(declared) = &problem.roles.format else { return Ok(()) };
    let mut is_whole_covered = false;
    for name in problem.groups.iter().map(|group| group.name.as_str()) {
        let cases: Vec<&Case> =
            subject.cases.iter().filter(|case| case.groups().any(|it| it == name)).collect();
        // A sample is meant to be small.
        if cases.is_empty() || (name == "sample" && declared.narrowed(name).is_none()) {
            continue;
        }
        report(subject, declared.of(name), &cases, &format!(" of the group {name}"), findings)?;
        is_whole_covered |= declared.narrowed(name).is_none();
    }
    if !is_whole_covered && !subject.cases.is_empty() {
        report(subject, &declared.whole, &Vec::from_iter(subject.cases), "", findings)?;
    }
    Ok(())
}

/// An input that is invalid or unreadable is a finding of its own.
fn report(
    subject: &Subject,
    format: &Format,
    cases: &[&Case],
    whose: &str,
    findings: &mut Findings,
) -> Result<()> {
    let reached = parallel::map(subject.jobs(), cases, |_, case| {
        let read = subject.judge.read_by(format, Data::File(&case.input), &case.settings);
        Ok(read.ok().and_then(Result::ok))
    })?;
    let missed = format.unreached(&Vec::from_iter(reached.into_iter().flatten()));
    if !missed.is_empty() {
        findings.warning(format!("no case{whose} reaches these bounds: {}", missed.join(", ")));
    }
    Ok(())
}
