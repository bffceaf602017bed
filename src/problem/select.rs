//! The cases that a run is made of, such that nothing passes for want of them.

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail, ensure};
use globset::Glob;

use super::{Case, Problem, Side, discover, folders_of, nearest};
use crate::base::files::shown;
use crate::base::text::some_of;
use crate::base::units::count;

/// The cases of a problem, and what is amiss among them.
#[derive(Default)]
pub struct Survey {
    /// In case order. Answers may be missing.
    pub cases: Vec<Case>,
    /// Signs that cases have been lost.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
}

impl Problem {
    /// The cases in case order, with or without answers. A missing folder has none.
    pub fn cases(&self) -> Result<Vec<Case>> {
        Ok(self.survey()?.cases)
    }

    pub fn survey(&self) -> Result<Survey> {
        if let Some(package) = self.package.as_ref().filter(|_| !self.foreign_cases) {
            let warnings = Vec::from_iter(self.lack_of_secret_cases());
            return Ok(Survey { cases: package.cases.clone(), warnings, faults: Vec::new() });
        }
        let mut survey = discover::survey(self)?;
        self.find_empty_groups(&mut survey);
        Ok(survey)
    }

    /// What to say of a package whose cases are all samples.
    pub fn lack_of_secret_cases(&self) -> Option<String> {
        let cases = &self.package.as_ref().filter(|_| !self.foreign_cases)?.cases;
        let lacks = !cases.is_empty() && !cases.iter().any(|case| case.id.starts_with("secret/"));
        lacks.then(|| {
            "the package has no cases in data/secret, so only its samples are judged; add some"
                .to_owned()
        })
    }

    fn find_empty_groups(&self, survey: &mut Survey) {
        let present: HashSet<&str> = survey.cases.iter().map(|case| case.group.as_str()).collect();
        let (found, empty): (Vec<_>, Vec<_>) =
            self.groups.iter().partition(|group| present.contains(group.name.as_str()));
        if survey.cases.is_empty()
            || (self.foreign_cases && found.iter().all(|group| group.points.is_none()))
        {
            return;
        }
        for group in empty {
            let folder = shown(&self.cases_dir.join(&group.name));
            let cure = if group.generate.is_empty() { "add some" } else { "run `minos generate`" };
            let message = format!(
                "the group `{}` has no cases in {folder}; {cure}, or remove the group from judge.toml",
                group.name
            );
            let counts = group.points.is_some_and(|points| points > 0.0)
                || !group.generate.is_empty()
                || self.groups.iter().any(|other| other.requires.contains(&group.name));
            if counts && !self.foreign_cases { &mut survey.faults } else { &mut survey.warnings }
                .push(message);
        }
    }
}

/// The cases that `filter` chooses, of which there is at least one.
pub fn select(problem: &Problem, filter: Option<&str>) -> Result<Vec<Case>> {
    let Survey { cases, faults, warnings } = problem.survey()?;
    // A filtered run makes no claim about the cases that it leaves out.
    let (fatal, tolerated) =
        if filter.is_none() { (faults, Vec::new()) } else { (Vec::new(), faults) };
    warnings.iter().chain(&tolerated).for_each(|warning| (problem.on_warning)(warning));
    ensure!(fatal.is_empty(), "{}", fatal.join("\n"));
    ensure!(!cases.is_empty(), "{}", no_cases(problem));
    match filter {
        Some(filter) => matching(cases, filter),
        None => Ok(cases),
    }
}

fn no_cases(problem: &Problem) -> String {
    let folder = shown(&problem.cases_dir);
    let fact = match problem.cases_dir.exists() {
        true => format!("there are no cases in {folder}"),
        false => format!("there are no cases: the folder {folder} does not exist"),
    };
    let cure = if !problem.foreign_cases
        && problem.groups.iter().any(|group| !group.generate.is_empty())
    {
        "run `minos generate`"
    } else {
        "save each as NAME.in and NAME.ans, or name another folder with --cases"
    };
    format!("{fact}; {cure}")
}

/// A whole id chooses that case and a folder's name its cases. Anything else is a glob if it has
/// a wildcard, and otherwise a part of an id.
fn matching(mut cases: Vec<Case>, filter: &str) -> Result<Vec<Case>> {
    let folder = filter.trim_end_matches('/');
    let in_folder = |id: &str| folders_of(id).any(|above| above == folder);
    let chosen: Box<dyn Fn(&str) -> bool> = if cases.iter().any(|case| case.id == filter) {
        Box::new(|id| id == filter)
    } else if cases.iter().any(|case| in_folder(&case.id)) {
        Box::new(in_folder)
    } else if filter.contains(['*', '?', '[', '{']) {
        let glob = Glob::new(filter).map_err(|error| {
            anyhow!("--filter {filter:?} is not a valid pattern: {}", error.kind())
        })?;
        let glob = glob.compile_matcher();
        Box::new(move |id| glob.is_match(id) || folders_of(id).any(|above| glob.is_match(above)))
    } else {
        Box::new(|id| id.contains(filter))
    };
    if !cases.iter().any(|case| chosen(&case.id)) {
        let names = cases.iter().flat_map(|case| [case.group.as_str(), case.id.as_str()]);
        let cure = match nearest(filter, names.filter(|name| !name.is_empty()).take(20_000)) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!(
                "their ids are {}",
                some_of(&cases.iter().map(|case| &case.id).collect::<Vec<_>>())
            ),
        };
        bail!("--filter {filter:?} matches none of the {}; {cure}", count(cases.len(), "case"));
    }
    cases.retain(|case| chosen(&case.id));
    Ok(cases)
}

/// Fails unless every case can be checked. An interactor needs no answer.
pub fn require_answers(cases: &[Case]) -> Result<()> {
    let lacking: Vec<_> = cases
        .iter()
        .filter(|case| case.answer.is_none() && case.settings.interactor.is_none())
        .collect();
    let Some(first) = lacking.first() else { return Ok(()) };
    let name = |case: &&Case| match case.side {
        Some(Side::Fixed(_)) => format!("the case {}", case.id),
        _ => shown(&case.input),
    };
    bail!(
        "no answer for {}; write {}, or let `minos generate` or `minos judge --bless` do so",
        some_of(&lacking.iter().map(name).collect::<Vec<_>>()),
        shown(&first.answer_path()),
    )
}
