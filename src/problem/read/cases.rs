//! Fills a problem with the cases of a folder or a glob, and with the scoring that its groups give.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::folder;
use super::glob::{self, GlobCases, check_answer_pattern};
use super::pieces::{Pieces, has_answer_group};
use super::resolve::Resolver;
use super::walk::{PathGlob, has_wildcard};
use crate::base::files::shown;
use crate::base::text::Encoding;
use crate::problem::{
    Action, Aggregate, Case, CheckerScores, Group, Layer, Part, Problem, Scoring, Settings, Suite,
    Verbatim,
};
use crate::program::Source;

#[derive(Clone, Debug)]
pub enum CaseSource {
    /// A folder of cases in the usual layouts.
    Folder(PathBuf),
    /// The samples that lie beside this source file.
    Beside(PathBuf),
    Glob(Box<GlobCases>),
    /// What `cases.list` printed, with the words that name it in a message.
    Listed {
        root: PathBuf,
        printed: Vec<u8>,
        source: String,
    },
}

impl CaseSource {
    /// What `--cases` and `--answer` name. A folder may be one that is still to be generated.
    pub fn from_flags(cases: &Path, answer: Option<&str>) -> Result<Self> {
        let text = cases.to_string_lossy();
        if cases.is_dir() || !(has_wildcard(&text) || answer.is_some()) {
            ensure!(answer.is_none(), "--answer goes with a glob, as in --cases '{text}/*.in'");
            let real = cases.canonicalize().or_else(|_| std::path::absolute(cases));
            return Ok(Self::Folder(real.with_context(|| format!("cannot find {text}"))?));
        }
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let answer_place = if answer.is_some() { "--answer" } else { "--cases" }.to_owned();
        let answer = answer.map(check_answer_pattern).transpose();
        Ok(Self::Glob(Box::new(GlobCases {
            inputs: PathGlob::new(&text, &here).map_err(|cure| anyhow!("--cases: {cure}"))?,
            answer: answer.map_err(|cure| anyhow!("--answer: {cure}"))?,
            split: None,
            place: "--cases".to_owned(),
            answer_place,
        })))
    }

    /// The folder that ids start from.
    pub fn folder(&self) -> PathBuf {
        match self {
            Self::Folder(folder) | Self::Listed { root: folder, .. } => folder.clone(),
            Self::Beside(source) => source.parent().unwrap_or(source).to_owned(),
            Self::Glob(glob) => glob.inputs.folder(),
        }
    }

    pub fn read(&self, problem: &mut Problem, resolver: &Resolver) -> Result<Suite> {
        let (mut suite, folder) = (Suite::default(), self.folder());
        let is_inline = resolver.stated().answer_lines.is_some()
            || matches!(self, Self::Glob(glob) if glob.split.as_ref().is_some_and(has_answer_group));
        let mut pieces = || Pieces::new(&mut problem.scratch, &resolver.directives);
        let found = match self {
            Self::Folder(folder) => folder::find(folder, resolver, &problem.languages, &mut suite)?,
            Self::Beside(source) => folder::find_beside(source, resolver)?,
            Self::Glob(glob) => match &glob.split {
                None => glob.find(is_inline)?,
                Some(regex) => {
                    let answer_of = |file: &Path, id: &str| {
                        (!is_inline).then(|| glob.answer_path(file, id, &folder))
                    };
                    pieces()?.split(glob.find(true)?, regex, answer_of, &mut suite.warnings)?
                }
            },
            Self::Listed { root, printed, source } => pieces()?.list(printed, source, root)?,
        };
        resolver.resolve(found, &folder, &mut suite)?;
        match self {
            Self::Glob(glob) if !is_inline => glob.report_orphans(&mut suite)?,
            Self::Listed { root, .. } => glob::report_unlisted(&mut suite, root)?,
            _ => {}
        }
        Ok(suite)
    }

    /// What a flag's cases mean for a problem that has these: a glob with no `--answer` keeps the
    /// problem's pattern.
    pub fn narrowed_to(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Glob(own), Self::Glob(other)) if other.answer.is_none() => {
                let (inputs, place) = (other.inputs.clone(), other.place.clone());
                Self::Glob(Box::new(GlobCases { inputs, place, ..*own.clone() }))
            }
            _ => other.clone(),
        }
    }

    /// Whether a flag names the very folder that the problem has anyway.
    pub fn is_folder(&self, own: &Path) -> bool {
        matches!(self, Self::Folder(folder) if *folder == own.canonicalize().unwrap_or(own.into()))
    }
}

/// Reads the problem's own cases.
pub fn read_own(problem: &mut Problem, source: &CaseSource, resolver: &Resolver) {
    read(problem, source, resolver);
    for (message, matters) in empty_groups(problem) {
        if matters { &mut problem.suite.faults } else { &mut problem.suite.warnings }.push(message);
    }
    problem.scoring = scoring(problem, problem.groups.iter().any(|group| group.points > Some(0.0)));
}

/// Puts the cases that a flag names in place of the problem's own, which have been read.
pub fn read_other(problem: &mut Problem, source: &CaseSource, resolver: &mut Resolver) {
    resolver.patterns_must_match = false;
    let hidden = hidden_paths(problem);
    problem.policy.private.push(problem.cases_dir.clone());
    problem.policy.refused.retain(|(action, _)| *action != Action::Save);
    problem.policy.refuse(Action::CheckPlan, "the cases are not the problem's own");
    problem.policy.new_groups = PathBuf::new();
    read(problem, source, resolver);
    // The groups' points apply only if these cases are in such groups.
    let worthy = problem.groups.iter().filter(|group| group.points > Some(0.0));
    let worthy: HashSet<&str> = worthy.map(|group| group.name.as_str()).collect();
    let cases = problem.cases().unwrap_or_default();
    let scored = cases.iter().flat_map(Case::groups).any(|group| worthy.contains(group));
    let missing = if scored { empty_groups(problem) } else { Vec::new() };
    problem.suite.warnings.extend(missing.into_iter().map(|(message, _)| message));
    hide(&mut problem.suite.cases, &hidden);
    problem.scoring = scoring(problem, scored);
}

fn read(problem: &mut Problem, source: &CaseSource, resolver: &Resolver) {
    problem.cases_dir = source.folder();
    problem.suite =
        source.read(problem, resolver).unwrap_or_else(|it| Suite::unreadable(format!("{it:#}")));
    problem.policy.answers_place = None;
    if let CaseSource::Glob(glob) = source {
        problem.policy.answers_place = Some(glob.answer_place.clone());
        let why = "--save cannot name a case so that the glob finds it; add the input by hand";
        problem.policy.refuse(Action::Save, why);
    }
    if problem.cases().unwrap_or_default().iter().any(|case| case.origin.is_some()) {
        problem.policy.answers_place = None;
        let why = "cases from `cases.split` or `cases.list` have no files of their own; add them by \
                   hand, and write their answers with `minos judge --bless`";
        for action in [Action::Save, Action::Generate, Action::CheckPlan] {
            problem.policy.refuse(action, why);
        }
    }
    check_commands(problem);
}

/// Where `judge.toml` has no `command` at its top, the cases may each have their own.
fn check_commands(problem: &mut Problem) {
    let (None, suite) = (&problem.command, &problem.suite) else { return };
    let runs = || suite.cases.iter().filter(|it| it.checks_output() && it.settings.skip.is_none());
    let Some(first) = runs().find_map(|case| case.settings.invocation.command.clone()) else {
        return;
    };
    problem.command = Some(Source::Command(first));
    if let Some(Case { id, .. }) = runs().find(|case| case.settings.invocation.command.is_none()) {
        problem.suite = Suite::unreadable(format!(
            "the case {id} has no `command`, though others have; give it one, or put one at the top \
             of judge.toml"
        ));
    }
}

/// The real paths of the hidden groups' folders and of the hidden cases' files.
fn hidden_paths(problem: &Problem) -> HashSet<PathBuf> {
    let groups = problem.groups.iter().filter(|group| group.settings.hidden);
    let folders = groups.map(|group| problem.cases_dir.join(&group.name));
    let cases = problem.cases().into_iter().flatten().filter(|case| case.settings.hidden);
    let files = cases.map(|case| case.main_file().to_owned());
    folders.chain(files).filter_map(|path| path.canonicalize().ok()).collect()
}

/// A hidden case stays hidden under any other name.
fn hide(cases: &mut [Case], hidden: &HashSet<PathBuf>) {
    for case in cases.iter_mut().filter(|case| !hidden.is_empty() && !case.settings.hidden) {
        let is_hidden = |file: PathBuf| file.ancestors().any(|path| hidden.contains(path));
        if case.data_files().chain([case.main_file()]).flat_map(Path::canonicalize).any(is_hidden) {
            Arc::make_mut(&mut case.settings).hidden = true;
        }
    }
}

/// A message for each group with no cases, and whether a score, a plan or a secret depends on that
/// group. The cases of an empty hidden group may lie under another name, where they are shown.
fn empty_groups(problem: &Problem) -> Vec<(String, bool)> {
    let cases = problem.cases().unwrap_or_default();
    let present: HashSet<&str> = cases.iter().flat_map(Case::groups).collect();
    let empty = problem.groups.iter().filter(|group| !present.contains(group.name.as_str()));
    let describe = |group: &Group| {
        let folder = shown(&problem.cases_dir.join(&group.name));
        let (kind, cure) = match group.settings.hidden {
            _ if !group.generate.is_empty() => ("group", "run `minos generate`"),
            true => ("hidden group", "give their folder exactly that name"),
            false => ("group", "add some"),
        };
        let message = format!(
            "the {kind} `{}` has no cases in {folder}; {cure}, or remove the group from judge.toml",
            group.name
        );
        let matters = group.points > Some(0.0)
            || group.settings.hidden
            || !group.generate.is_empty()
            || problem.groups.iter().any(|other| other.requires.contains(&group.name));
        (message, matters)
    };
    empty.filter(|_| !cases.is_empty()).map(describe).collect()
}

/// Unless `scored`, the groups' points do not apply, and the score is the share of cases passed.
fn scoring(problem: &Problem, scored: bool) -> Vec<Part> {
    let checker_scores = match problem.referees().next() {
        Some(_) => CheckerScores::OutOf(problem.settings.max_score.unwrap_or(1.0)),
        None => CheckerScores::Ignored,
    };
    let groups = problem.groups.iter().map(|group| Part {
        name: group.name.clone(),
        aggregate: match group.scoring {
            Scoring::All => Aggregate::Min,
            Scoring::Each => Aggregate::Average,
        },
        points: group.points.filter(|_| scored),
        case_worth: Some(group.points.unwrap_or(0.0)),
        checker_scores,
        requires: group.requires.clone(),
        transparent: !scored,
        ..Part::default()
    });
    let groups = groups.map(|part| weighted(part, problem.cases().unwrap_or_default()));
    let whole = match scored {
        true => Part { case_worth: Some(0.0), ..Part::default() },
        false => Part::share_of_cases(checker_scores),
    };
    [whole].into_iter().chain(groups).collect()
}

/// Shares a group's points out by the weights of its unit tests, where some have one.
fn weighted(part: Part, cases: &[Case]) -> Part {
    let (Aggregate::Average, Some(points)) = (part.aggregate, part.points) else { return part };
    let own = cases.iter().filter(|case| case.groups().any(|group| group == part.name));
    let weight = |case: &Case| case.unit_test().and_then(|it| it.listed().weight).unwrap_or(0.0);
    let total: f64 = own.clone().map(weight).sum();
    if total == 0.0 {
        return part;
    }
    let worths = own.clone().map(|case| (case.id.clone(), points * weight(case) / total)).collect();
    // A test under `@partial_credit` gives a share of its points, as a checker may.
    let checker_scores = CheckerScores::OutOf(1.0);
    Part { aggregate: Aggregate::Sum, cases: own.count(), worths, checker_scores, ..part }
}

/// What the command line puts over a problem as it is written.
#[derive(Clone, Default)]
pub struct Overrides {
    pub cases: Option<CaseSource>,
    pub settings: Layer,
    pub encoding: Option<Encoding>,
    pub allow_read: Vec<PathBuf>,
    /// The program that is to be judged. With no configuration, its samples may lie beside it.
    pub program: Option<PathBuf>,
}

/// The cases are in `cases` if that exists, and else in the first of these that has any: `test`
/// beside the program, `test` here, the program's own folder, and `tests` beside it or here.
pub fn read_bare(root: &Path, overrides: &Overrides) -> Result<Problem> {
    let mut problem = Problem::new(root.to_owned());
    let is_glob = matches!(overrides.cases, Some(CaseSource::Glob(_)));
    let verbatim = if is_glob { Verbatim::Input } else { Verbatim::None };
    let resolver =
        Resolver::new(Settings { verbatim, ..Settings::default() }, &overrides.settings)?;
    problem.settings = resolver.resolved();
    let why = "there is no judge.toml here or above; start a problem with `minos init`, or make \
               mazes with `minos generate --out DIR`";
    problem.policy.refuse(Action::Generate, why);
    problem.policy.refuse(Action::CheckPlan, why);

    let usual = problem.cases_dir.clone();
    let source = match (&overrides.cases, &overrides.program) {
        (Some(named), _) => {
            problem.policy.private.push(usual);
            named.clone()
        }
        (None, Some(program)) if !usual.exists() => {
            let places = [
                CaseSource::Folder(program.with_file_name("test")),
                CaseSource::Folder(root.join("test")),
                CaseSource::Beside(program.clone()),
                CaseSource::Folder(program.with_file_name("tests")),
                CaseSource::Folder(root.join("tests")),
            ];
            // A place whose cases have a fault is the one meant, so that the fault is reported.
            let has_cases = |place: &CaseSource| {
                !place.folder().is_file()
                    && !place
                        .read(&mut problem, &resolver)
                        .is_ok_and(|suite| suite.cases.is_empty())
            };
            let samples = places.into_iter().find(has_cases);
            problem.policy.runs_unanswered = samples.is_some();
            samples.unwrap_or(CaseSource::Folder(usual))
        }
        (None, _) => CaseSource::Folder(usual),
    };
    read_own(&mut problem, &source, &resolver);
    Ok(problem)
}
