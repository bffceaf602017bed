//! What an export makes sure of before it writes, so that the other system gives the same scores.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use self::System::{Cms, Domjudge, Legacy, Stable};
use crate::base::text::some_of;
use crate::base::units::Limits;
use crate::compare::Mode;
use crate::problem::{self, Action, Case, Checker, Expected, Filter, Invocation, Problem};
use crate::problem::{Protocol, Settings, placeholders_in};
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

/// A contest system, or a version of the format that several of them read.
#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Legacy,
    Stable,
    Domjudge,
    Cms,
}

/// What a problem may have, whether it does, and the systems that cannot hold it.
type Row<'a> = (&'a str, bool, &'a [System]);
const ALL: &[System] = &[Legacy, Stable, Domjudge, Cms];

impl System {
    fn title(self) -> &'static str {
        match self {
            Legacy => "a legacy package",
            Stable => "a package",
            Domjudge => "a zip for DOMjudge",
            Cms => "a CMS task",
        }
    }

    /// Fails if the system would judge one of the cases otherwise than minos does.
    pub fn admit(
        self,
        problem: &Problem,
        cases: &[Case],
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let Problem { assignment, settings, languages, .. } = problem;
        let has_tests = problem.groups.iter().any(|group| group.tests.is_some());
        let has_many = matches!(&settings.checker, Checker::Programs(all) if all.len() > 1);
        let has_rules = problem.policy.is_package && problem.scoring.len() > 1;
        let rows: [Row; 8] = [
            ("`forbid`", !assignment.forbid.is_empty(), ALL),
            ("unit tests, `build` or `run`", has_tests || assignment.has_commands(), ALL),
            ("`languages`", !assignment.languages.is_empty(), &[Legacy, Domjudge, Cms]),
            ("a driver", assignment.driver.is_some(), &[Domjudge]),
            ("a package's include folder", !problem.overlays.is_empty(), &[Domjudge, Cms]),
            ("several output validators", has_many, &[Domjudge, Cms]),
            ("a package's own rules of scoring", has_rules, &[Domjudge]),
            ("a CMS manager", has_manager(settings), &[Legacy, Stable, Domjudge]),
        ];
        self.refuse(&rows, "")?;
        cases.iter().try_for_each(|case| self.admit_case(problem, &cases[0], case))?;
        let title = self.title();
        for name in languages.changed() {
            let is_it = |other: &String| languages.canonical_name(other) == Some(name);
            let is_allowed =
                assignment.languages.is_empty() || assignment.languages.iter().any(is_it);
            ensure!(
                !is_allowed || languages.time_factor(name) == 1.0,
                "{title} cannot hold the `time_factor` of [language.{name}]; remove it, and set one \
                 time limit that suits every language"
            );
            warnings.push(format!("{title} cannot hold [language.{name}], so that is left out"));
        }
        Ok(())
    }

    fn admit_case(self, problem: &Problem, first: &Case, case: &Case) -> Result<()> {
        let (own, title) = (&*case.settings, self.title());
        let [(limits, named), (first_limits, first_named)] = [own, &first.settings].map(|it| {
            // CMS has no output limit.
            let limits =
                Limits { output: if self == Cms { 0 } else { it.limits.output }, ..it.limits };
            (limits, [&it.invocation.input_file, &it.expected.output_file])
        });
        for (what, differs) in [
            ("their limits", limits != first_limits),
            ("`input_file` or `output_file`", named != first_named),
        ] {
            ensure!(
                !differs,
                "the cases {} and {} differ in {what}, which {title} sets once; give all the same, at the \
                 top of judge.toml or with a flag",
                first.id,
                case.id
            );
        }
        let usual = if self == Cms { &first.settings } else { &problem.settings };
        let Invocation { command, args, env, files, workdir, stdin, .. } = &own.invocation;
        let has_start = command.is_some() || workdir.is_some() || stdin.is_some();
        let expects_more =
            Expected { output_file: None, ..own.expected.clone() } != Expected::default();
        let has_args = !args.is_empty() && !has_manager(own);
        let has_placeholder =
            has_args && args.iter().any(|it| placeholders_in(it).next().is_some());
        let is_plain = matches!(own.mode(), None | Some(Mode::Lines | Mode::Exact | Mode::Tokens));
        let rows: [Row; 13] = [
            ("`env`, `command`, `workdir` or `stdin`", !env.is_empty() || has_start, ALL),
            ("`exit`, `stderr` or `outputs`", expects_more, ALL),
            ("`replace` or `sort`", !own.rewrite.is_empty(), ALL),
            (
                "`extract` or `answer_lines`",
                own.extract.is_some() || own.answer_lines.is_some(),
                ALL,
            ),
            ("`skip` or `xfail`", own.skip.is_some() || own.xfail.is_some(), ALL),
            ("`memcheck`", own.memcheck, ALL),
            ("a checker other than `lines`, `exact`, `tokens` and a program", !is_plain, ALL),
            ("a checker of its own", own.checker != usual.checker, ALL),
            ("an interactor of its own", own.interactor != usual.interactor, &[Domjudge, Cms]),
            ("{input} or another placeholder", has_placeholder, ALL),
            ("`args` or `files`", has_args || !files.is_empty(), &[Legacy, Domjudge, Cms]),
            ("`passes`", own.passes() > 1, &[Legacy, Cms]),
            ("`input_file` or `output_file`", named != [&None; 2], &[Domjudge]),
        ];
        self.refuse(&rows, &format!(", which the case {} has", case.id))
    }

    fn refuse(self, rows: &[Row], whose: &str) -> Result<()> {
        let mut lacks = rows.iter().filter(|(_, is_used, all)| *is_used && all.contains(&self));
        let Some((what, _, systems)) = lacks.next() else { return Ok(()) };
        let is_newer = self == Legacy && !systems.contains(&Stable);
        let other = if is_newer { ", or use --format 2025-09" } else { "" };
        bail!("{} cannot hold {what}{whose}; remove that{other}", self.title())
    }
}

fn has_manager(settings: &Settings) -> bool {
    settings.interactor.as_ref().is_some_and(|it| it.protocol == Protocol::Cms)
}
