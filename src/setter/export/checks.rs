//! What an export makes sure of before it writes, so that the other system gives the same scores.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use crate::base::text::some_of;
use crate::compare::Mode;
use crate::problem::{self, Action, Case, Expected, Filter, Invocation, Problem};
use crate::setter::generate;

/// All the problem's cases, each with its answer.
pub fn cases(problem: &Problem, warnings: &mut Vec<String>) -> Result<Vec<Case>> {
    let cases = problem::select(problem, &Filter::default(), |it| warnings.push(it.to_owned()))?;
    require_planned(problem, |_| true)?;
    problem::require_answers(&cases)?;
    Ok(cases)
}

/// Fails if a case that `generate` is to make, and that `is_needed`, is not on disk.
pub fn require_planned(problem: &Problem, is_needed: impl Fn(&Case) -> bool) -> Result<()> {
    if problem.policy.allow(Action::CheckPlan).is_ok() {
        let present = HashSet::<_>::from_iter(problem.cases()?.iter().map(|case| &case.id));
        let planned = generate::origins(problem, 0)?.into_iter().map(|(case, _)| case);
        let missing = planned.filter(|case| is_needed(case) && !present.contains(&case.id));
        let missing = some_of(&Vec::from_iter(missing.map(|case| case.id)));
        ensure!(missing.is_empty(), "the plan has {missing}, with no files; run `minos generate`");
    }
    Ok(())
}

/// A contest system has one time limit for all languages, and builds them in its own way.
pub fn languages(problem: &Problem, system: &str, warnings: &mut Vec<String>) -> Result<()> {
    let (table, allowed) = (&problem.languages, &problem.assignment.languages);
    for name in table.changed() {
        let is_allowed =
            allowed.is_empty() || allowed.iter().any(|it| table.canonical_name(it) == Some(name));
        ensure!(
            !is_allowed || table.time_factor(name) == 1.0,
            "{system} cannot hold the `time_factor` of [language.{name}]; remove it, and set one \
             time limit that suits every language"
        );
        warnings.push(format!("{system} cannot hold [language.{name}], so its own commands apply"));
    }
    Ok(())
}

/// Fails if the case has a key that no contest system takes, or one of the `more` that this one lacks.
pub fn case_keys(case: &Case, system: &str, more: &[(&str, bool)]) -> Result<()> {
    let own = &*case.settings;
    let Invocation { command, env, workdir, stdin, .. } = &own.invocation;
    let common = [
        (
            "`env`, `command`, `workdir` or `stdin`",
            !env.is_empty() || command.is_some() || workdir.is_some() || stdin.is_some(),
        ),
        (
            "`exit`, `stderr` or `outputs`",
            Expected { output_file: None, ..own.expected.clone() } != Expected::default(),
        ),
        ("`replace` or `sort`", !own.rewrite.is_empty()),
        ("`extract` or `answer_lines`", own.extract.is_some() || own.answer_lines.is_some()),
        (
            "`skip`, `xfail` or `memcheck`",
            own.skip.is_some() || own.xfail.is_some() || own.memcheck,
        ),
        (
            "a checker other than `lines`, `exact`, `tokens` and a program",
            !matches!(own.mode(), None | Some(Mode::Lines | Mode::Exact | Mode::Tokens)),
        ),
    ];
    if let Some((what, _)) = common.iter().chain(more).find(|(_, is_used)| *is_used) {
        bail!(
            "the case {} has {what}, which {system} cannot hold; remove that or the case",
            case.id
        );
    }
    Ok(())
}
