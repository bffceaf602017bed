//! Chooses the cases of a run, such that nothing passes for want of them, and the cases and known
//! solutions of `verify`.

use std::collections::HashSet;
use std::fs;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::case::{Case, Suite};
use super::model::{Member, Problem, Problems};
use super::names::{IdPattern, folders_of, nearest};
use super::policy::Action;
use super::settings::Expected;
use crate::base::files::{self, shown};
use crate::base::text::{shell_line, some_of};
use crate::base::units::{MIB, count};
use crate::compare::Mode;

/// A suggested command names at most this many cases.
const MOST_SUGGESTED: usize = 50;

/// The flags that choose cases.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Filter {
    /// Use only these cases: an id, a group, a glob, or a part of an id; repeatable
    #[arg(long = "filter", value_name = "PATTERN")]
    pub include: Vec<String>,
    /// Leave out these cases, which are named as for --filter; repeatable
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// For each case, whether it is chosen. At least one that is to be run must be.
    fn apply(&self, cases: &[Case]) -> Result<Vec<bool>> {
        let choices = |flag, patterns: &'_ [String]| {
            let chosen = patterns.iter().map(|pattern| choose(flag, pattern, cases));
            chosen.collect::<Result<Vec<_>>>()
        };
        let include = choices("--filter", &self.include)?;
        let exclude = choices("--exclude", &self.exclude)?;
        let is_in = |choices: &[Vec<bool>], index: usize| choices.iter().any(|it| it[index]);
        let is_kept =
            |index| (include.is_empty() || is_in(&include, index)) && !is_in(&exclude, index);
        let kept: Vec<bool> = (0..cases.len()).map(is_kept).collect();
        ensure!(kept.contains(&true), "--exclude leaves no case to run; narrow it");
        ensure!(
            cases.iter().zip(&kept).any(|(case, &is_kept)| is_kept && case.settings.skip.is_none()),
            "every case is skipped, so nothing would be tested; remove a `skip` key, or choose others"
        );
        Ok(kept)
    }
}

/// The cases that `filter` chooses, of which at least one is to be run.
pub fn select(problem: &Problem, filter: &Filter, warn: impl FnMut(&str)) -> Result<Vec<Case>> {
    let cases = checked(problem, filter, warn)?;
    Ok(kept(cases, &mut filter.apply(cases)?.into_iter()))
}

/// As [`select`], for each problem. In a set, the filter sees ids such as `ex1/sample/01`.
pub fn select_in(
    problems: &Problems,
    filter: &Filter,
    mut warn: impl FnMut(&str),
) -> Result<Vec<Vec<Case>>> {
    if !problems.is_set() {
        return problems.members.iter().map(|it| select(&it.problem, filter, &mut warn)).collect();
    }
    let (mut suites, mut all) = (Vec::new(), Vec::new());
    for member in &problems.members {
        let cases = checked(&member.problem, filter, |warning| warn(&member.about(warning)));
        let cases = cases.map_err(|error| member.blame(error))?;
        all.extend(cases.iter().map(|case| named_in_set(&member.name, case)));
        suites.push(cases);
    }
    let mut chosen = filter.apply(&all)?.into_iter();
    Ok(suites.into_iter().map(|cases| kept(cases, &mut chosen)).collect())
}

/// A case of the problem `member`, with the id and the groups that a filter sees.
fn named_in_set(member: &str, case: &Case) -> Case {
    let in_set = |name: &str| format!("{member}/{name}");
    Case {
        also_in: case.groups().flat_map(|group| [in_set(group), group.to_owned()]).collect(),
        ..Case::new(in_set(&case.id), member.to_owned(), None, Arc::clone(&case.settings))
    }
}

fn kept(cases: &[Case], chosen: &mut impl Iterator<Item = bool>) -> Vec<Case> {
    cases.iter().filter(|_| chosen.next() == Some(true)).cloned().collect()
}

pub const ALL_EMPTY: &str = "every answer is empty, so a program that prints nothing passes; check \
    the answers, and any `answer_lines` or `extract`";

/// The problem's cases, unless there are none or some seem to be lost.
fn checked<'a>(
    problem: &'a Problem,
    filter: &Filter,
    mut warn: impl FnMut(&str),
) -> Result<&'a [Case]> {
    let Suite { cases, faults, gaps, warnings, .. } = problem.suite()?;
    warnings.iter().chain(gaps).for_each(|warning| warn(warning));
    // A run with `--filter` makes no claim about the cases that it leaves out.
    ensure!(faults.is_empty() || !filter.include.is_empty(), "{}", faults.join("\n"));
    faults.iter().for_each(|fault| warn(fault));
    ensure!(!cases.is_empty(), "{}", no_cases(problem));
    if cases.iter().all(expects_nothing) {
        warn(ALL_EMPTY);
    }
    Ok(cases)
}

/// Whether a program that does nothing at all passes the case by comparison.
fn expects_nothing(case: &Case) -> bool {
    let settings = &case.settings;
    let compares = settings.mode().is_some_and(|mode| mode != Mode::Any);
    if !compares || settings.interactor.is_some() || settings.expected != Expected::default() {
        return false;
    }
    let is_whole = settings.answer_lines.is_none() && settings.extract.is_none();
    let file =
        settings.answer_lines.as_ref().map_or(case.answer.as_deref(), |_| Some(case.input()));
    // Only a few bytes of white space can pass for an empty answer.
    let file = file.filter(|file| !is_whole || fs::metadata(file).is_ok_and(|it| it.len() < 8));
    let Some(Ok(mut answer)) = file.map(|file| files::read(file, MIB)) else { return false };
    if let Some(lines) = &settings.answer_lines {
        answer = lines.captures(&answer);
    }
    if let Some(extract) = &settings.extract {
        answer = extract.matches(&answer);
    }
    answer.trim_ascii().is_empty()
}

fn no_cases(problem: &Problem) -> String {
    let folder = shown(&problem.cases_dir);
    let fact = match problem.cases_dir.exists() {
        true => format!("there are no cases in {folder}"),
        false => format!("there are no cases: the folder {folder} does not exist"),
    };
    let is_planned = problem.policy.allow(Action::CheckPlan).is_ok()
        && problem.groups.iter().any(|group| !group.generate.is_empty());
    let cure = match is_planned {
        true => "run `minos generate`",
        false if problem.config_file.is_none() => {
            "save each as NAME.in and NAME.ans, or name another folder with --cases; if the \
             problem is elsewhere, go to its folder or name that with --problem"
        }
        false => "save each as NAME.in and NAME.ans, or name another folder with --cases",
    };
    format!("{fact}; {cure}")
}

/// For each case, whether `pattern` chooses it. A whole id chooses that case, and the name of a
/// folder or group its cases. Anything else is a glob if it has a wildcard, or else part of an id.
pub(super) fn choose(flag: &str, pattern: &str, cases: &[Case]) -> Result<Vec<bool>> {
    let by = |test: &dyn Fn(&Case) -> bool| {
        Some(cases.iter().map(test).collect::<Vec<_>>()).filter(|chosen| chosen.contains(&true))
    };
    let name = pattern.trim_end_matches('/');
    let chosen = by(&|case| case.id == pattern)
        .or_else(|| by(&|case| folders_of(&case.id).chain(case.groups()).any(|it| it == name)));
    let chosen = match chosen {
        None if pattern.contains(['*', '?', '[', '{']) => {
            let glob = IdPattern::new(pattern).map_err(|why| anyhow!("{flag} {why}"))?;
            by(&|case| glob.matches(&case.id))
        }
        None => by(&|case| case.id.contains(pattern)),
        chosen => chosen,
    };
    chosen.ok_or_else(|| {
        let names = cases.iter().flat_map(|case| case.groups().chain([case.id.as_str()]));
        let cure = match nearest(pattern, names.filter(|name| !name.is_empty()).take(20_000)) {
            Some(name) => format!("did you mean `{name}`?"),
            None => {
                let ids: Vec<_> = cases.iter().map(|case| &case.id).collect();
                format!("their ids are {}", some_of(&ids))
            }
        };
        anyhow!("{flag} {pattern:?} matches none of the {}; {cure}", count(cases.len(), "case"))
    })
}

/// Fails unless every case has the answers that it needs.
pub fn require_answers(cases: &[Case]) -> Result<()> {
    missing_answers(cases, &[]).map_or(Ok(()), |message| Err(anyhow!(message)))
}

/// What to say of the cases that lack an answer, if any do. The suggested command is `minos judge`
/// with `arguments`, and it names those cases, so that it replaces no other answer.
pub fn missing_answers(cases: &[Case], arguments: &[String]) -> Option<String> {
    let lacking = cases.iter().filter_map(|case| Some((case, case.missing_answer()?)));
    let (lacking, paths): (Vec<&Case>, Vec<_>) = lacking.unzip();
    if let Some(case) = lacking
        .first()
        .filter(|case| case.origin.is_some() && case.answer.is_none() && case.new_answer.is_none())
    {
        return Some(format!(
            "{}: the case {} has no answer; give it one, or set `checker.kind = \"any\"`",
            case.place(),
            case.id
        ));
    }
    let first = shown(paths.first()?);
    let name = |case: &&Case| match case.has_input() {
        true => case.place(),
        false => format!("the case {}", case.id),
    };
    let (flags, command) =
        arguments.split_at(arguments.iter().position(|it| it == "--").unwrap_or(arguments.len()));
    let named = lacking.iter().take(MOST_SUGGESTED).map(|case| format!("--filter={}", case.id));
    let words = [flags, &["--bless".into()], &Vec::from_iter(named), command].concat();
    Some(format!(
        "no answer for {}; write {first}, or have a right program write what is missing: `minos judge {}`",
        some_of(&lacking.iter().map(name).collect::<Vec<_>>()),
        shell_line(&words)
    ))
}

/// `None` stands for all.
#[derive(Clone, Default)]
pub struct Excerpt {
    /// The ids of the chosen cases.
    pub cases: Option<HashSet<String>>,
    /// The names of the chosen solutions.
    pub solutions: Option<HashSet<String>>,
}

/// What one pattern matches in one problem.
enum Matches {
    Cases(Vec<bool>),
    Solutions(Vec<bool>),
    None(anyhow::Error),
}

impl Filter {
    /// Whether it may choose something in the problem `name`, of a set whose problems are `names`.
    pub fn reaches(&self, name: &str, names: &[String]) -> bool {
        let is_whole = |pattern: &String| pattern.trim_end_matches('/') == name;
        !self.exclude.iter().any(is_whole)
            && (self.include.is_empty() || self.include.iter().any(|it| is_for(it, name, names)))
    }

    /// For each of `members`, what is chosen, if anything is. A pattern that matches no case
    /// chooses solutions, and one that matches neither in any problem is an error.
    pub fn excerpts(&self, members: &[Member], names: &[String]) -> Result<Vec<Option<Excerpt>>> {
        let lists: Vec<_> = members.iter().map(lists).collect();
        let by_pattern = |flag: &str, patterns: &[String]| -> Result<Vec<Vec<Matches>>> {
            let mut all = Vec::new();
            for pattern in patterns {
                let in_member = |(member, lists): (&Member, &(Vec<Case>, Vec<Case>))| {
                    let nothing = (Vec::new(), Vec::new());
                    let is_for = is_for(pattern, &member.name, names);
                    matches(flag, pattern, if is_for { lists } else { &nothing })
                };
                let mut found: Vec<Matches> = members.iter().zip(&lists).map(in_member).collect();
                let is_problem = names.iter().any(|name| name == pattern.trim_end_matches('/'));
                let meant = members.iter().position(|it| is_for(pattern, &it.name, names));
                if found.iter().all(|it| matches!(it, Matches::None(_)))
                    && let Some(Matches::None(error)) =
                        meant.filter(|_| !is_problem).map(|at| found.swap_remove(at))
                {
                    return Err(error);
                }
                all.push(found);
            }
            Ok(all)
        };
        let (include, exclude) =
            (by_pattern("--filter", &self.include)?, by_pattern("--exclude", &self.exclude)?);
        let excerpt = |(at, member): (usize, &Member)| {
            let problem = &member.problem;
            let ids = problem.cases().unwrap_or_default().iter().map(|case| &case.id).collect();
            let names = problem.solutions.iter().map(|known| &known.name).collect();
            let [include, exclude] =
                [&include, &exclude].map(|all| Vec::from_iter(all.iter().map(|it| &it[at])));
            let cases = chosen_names(ids, &include, &exclude, true);
            let solutions = chosen_names(names, &include, &exclude, false);
            let is_named = self.include.iter().any(|it| it.trim_end_matches('/') == member.name);
            let is_chosen = include.is_empty()
                || is_named
                || include.iter().any(|it| !matches!(it, Matches::None(_)));
            (is_chosen && cases.as_ref().is_none_or(|ids| !ids.is_empty()))
                .then_some(Excerpt { cases, solutions })
        };
        Ok(members.iter().enumerate().map(excerpt).collect())
    }
}

impl Excerpt {
    pub fn is_whole(&self) -> bool {
        self.cases.is_none() && self.solutions.is_none()
    }

    pub fn has_case(&self, id: &str) -> bool {
        self.cases.as_ref().is_none_or(|ids| ids.contains(id))
    }

    pub fn has_solution(&self, name: &str) -> bool {
        self.solutions.as_ref().is_none_or(|names| names.contains(name))
    }
}

/// A pattern that starts with the name of a problem is for that one alone.
fn is_for(pattern: &str, name: &str, names: &[String]) -> bool {
    let starts =
        |name: &str| !name.is_empty() && format!("{pattern}/").starts_with(&format!("{name}/"));
    starts(name) || !names.iter().any(|other| starts(other))
}

/// The cases, and the solutions in the shape of cases, as a filter sees them.
fn lists(member: &Member) -> (Vec<Case>, Vec<Case>) {
    let problem = &member.problem;
    let seen = |case: &Case| match member.name.is_empty() {
        true => case.clone(),
        false => named_in_set(&member.name, case),
    };
    let solutions = problem.solutions.iter().map(|known| {
        let folder = folders_of(&known.name).next().unwrap_or_default().to_owned();
        seen(&Case::new(known.name.clone(), folder, None, Arc::clone(&problem.settings)))
    });
    (problem.cases().unwrap_or_default().iter().map(seen).collect(), solutions.collect())
}

fn matches(flag: &str, pattern: &str, (cases, solutions): &(Vec<Case>, Vec<Case>)) -> Matches {
    choose(flag, pattern, cases).map(Matches::Cases).unwrap_or_else(|error| {
        // A shell completes the path, and a package's solutions are named without this folder.
        let name = pattern.replacen("submissions/", "", 1);
        let chosen = choose(flag, pattern, solutions).or_else(|_| choose(flag, &name, solutions));
        chosen.map_or(Matches::None(error), Matches::Solutions)
    })
}

/// Those of `names` that stay, unless all do.
fn chosen_names(
    names: Vec<&String>,
    include: &[&Matches],
    exclude: &[&Matches],
    are_cases: bool,
) -> Option<HashSet<String>> {
    let votes = |all: &[&Matches], index: usize| -> Vec<bool> {
        let vote = |matches: &&Matches| match (matches, are_cases) {
            (Matches::Cases(chosen), true) | (Matches::Solutions(chosen), false) => {
                Some(chosen[index])
            }
            _ => None,
        };
        all.iter().filter_map(vote).collect()
    };
    let stays = |index: usize| {
        let included = votes(include, index);
        (included.is_empty() || included.contains(&true)) && !votes(exclude, index).contains(&true)
    };
    let kept: HashSet<String> =
        (0..names.len()).filter(|&index| stays(index)).map(|index| names[index].clone()).collect();
    (!(0..names.len()).all(stays)).then_some(kept)
}
