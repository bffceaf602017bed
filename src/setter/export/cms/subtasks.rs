//! Finds the score type and the subtasks under which CMS gives the scores that minos gives.
//!
//! A group in which each case earns its own points becomes a subtask for each case, and a subtask
//! also has the cases that its group requires. Both ways of scoring are then tried on made-up
//! results, so that a rule which CMS lacks is found wherever it comes from.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::draft::Draft;
use crate::base::reachable;
use crate::base::units::format_number;
use crate::judge::score::Scheme;
use crate::problem::cms::{Wish, codename};
use crate::problem::{
    Aggregate, Case, CheckerScores, Expectation, ExpectedScore, Part, Protocol, folders_of,
};
use crate::result::{CaseResult, Points, Verdict};
use crate::setter::export::adapter;

/// minos rounds a score to two decimals, and never up to full points.
const SLACK: f64 = 0.011;
/// CMS orders its tests by names of three digits, so it counts off more than this many wrongly.
const MOST_COUNTED: usize = 1000;

/// The keys of `task.yaml` that say how it is scored.
pub struct Scoring {
    pub kind: &'static str,
    pub parameters: Value,
    pub mode: &'static str,
    pub names: Vec<String>,
    /// Whether a case that earns a share of its points is scored alike in CMS.
    pub takes_shares: bool,
    /// The subtasks that `names` names, and a result for each test.
    subtasks: Vec<Subtask>,
    tests: Vec<CaseResult>,
}

struct Subtask {
    name: String,
    /// The part of the problem's score that it stands for, alone or with others.
    part: String,
    points: f64,
    tests: BTreeSet<usize>,
}

/// The names of the parts that may hold `case` as a member of `group`, from the deepest up.
fn holders<'a>(case: &'a Case, group: &'a str) -> impl Iterator<Item = &'a str> {
    let is_folder = folders_of(&case.id).any(|folder| folder == group);
    (!is_folder).then_some(group).into_iter().chain(folders_of(if is_folder {
        &case.id
    } else {
        group
    }))
}

fn subtasks(parts: &[Part], cases: &[Case]) -> Vec<Subtask> {
    let by_name = BTreeMap::from_iter(parts.iter().map(|part| (part.name.as_str(), part)));
    let (mut members, mut below) =
        (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (number, case) in cases.iter().enumerate() {
        for (index, group) in case.groups().enumerate() {
            holders(case, group).for_each(|name| below.entry(name).or_default().push(number));
            let scores = |name: &&str| by_name.get(name).is_some_and(|part| !part.transparent);
            let owner = holders(case, group).find(scores).unwrap_or_default();
            members
                .entry(owner)
                .or_default()
                .extend((index == 0 || !owner.is_empty()).then_some(number));
        }
    }
    let mut all = Vec::new();
    for part in parts {
        let Some(own) = members.remove(part.name.as_str()).filter(|it| !it.is_empty()) else {
            continue;
        };
        let above =
            folders_of(&part.name).chain([part.name.as_str()]).flat_map(|it| by_name.get(it));
        let next = |name: &String| {
            by_name.get(name.as_str()).copied().into_iter().flat_map(|it| &it.requires)
        };
        let names = reachable(above.clone().flat_map(|part| &part.requires), next);
        let required = names.iter().flat_map(|name| below.get(name.as_str()));
        let required = BTreeSet::from_iter(required.flatten().copied());
        let is_ignored = above.clone().any(|part| part.ignored);
        let worth = |number: &usize| {
            let stated = part.worths.get(&cases[*number].id).copied().or(part.case_worth);
            stated.filter(|_| !is_ignored).unwrap_or(0.0)
        };
        let name =
            if part.name.is_empty() { "cases" } else { part.name.trim_start_matches("secret/") };
        let mut add = |name: String, points, tests: &BTreeSet<usize>| {
            let (name, part) = (name.replace('/', "-"), part.name.clone());
            all.push(Subtask { name, part, points, tests: tests | &required });
        };
        let count = if part.aggregate == Aggregate::Average { own.len() as f64 } else { 1.0 };
        match part.aggregate {
            Aggregate::Sum | Aggregate::Average if own.iter().any(|number| worth(number) > 0.0) => {
                for (number, place) in own.iter().zip(1..) {
                    add(format!("{name}-{place}"), worth(number) / count, &[*number].into());
                }
            }
            Aggregate::PassFail if !is_ignored => {
                add(name.to_owned(), part.points.unwrap_or(0.0), &own)
            }
            _ => add(name.to_owned(), own.iter().map(worth).fold(f64::INFINITY, f64::min), &own),
        }
    }
    // The samples come first, where a reader looks for them.
    all.sort_by_key(|it| it.points > 0.0 || it.tests.iter().any(|&at| cases[at].settings.hidden));
    all
}

impl Draft<'_> {
    pub(super) fn scoring(&self) -> Result<Scoring> {
        let (parts, count) = (&self.judge.problem.scoring, self.cases.len());
        let all = subtasks(parts, self.cases);
        let mut tests = self.judge.not_run("", self.cases, Verdict::Ce, "")?.cases;
        let multiplies = parts.iter().any(|part| part.aggregate == Aggregate::Product);
        if let Some(difference) = self.difference(&all, &mut tests, multiplies, 0.0) {
            bail!("CMS has no score type for how this problem is scored: {difference}");
        }
        let is_scaled = |part: &Part| {
            part.case_worth == Some(0.0)
                || part.transparent
                || matches!(part.checker_scores, CheckerScores::OutOf(_))
        };
        let mut difference = self.difference(&all, &mut tests, multiplies, 0.5);
        if self.cases.iter().any(|case| case.settings.max_score != self.settings.max_score)
            || !parts.iter().all(is_scaled)
        {
            difference
                .get_or_insert_with(|| "its scores are not shares of one `max_score`".to_owned());
        }
        if let Some(difference) = &difference
            && adapter::gives_partial_points(self.judge, self.settings, self.cases)?
        {
            bail!(
                "the checker or interactor gives partial points, which CMS would count otherwise: \
                 {difference}. In place of `requires`, list the required cases in the group's `cases`"
            );
        }
        let is_sum = all.len() == count
            && all.iter().all(|it| it.tests.len() == 1 && it.points == all[0].points)
            && self.judge.problem.groups.iter().all(|group| group.points.is_none());
        let in_order =
            count <= MOST_COUNTED && all.iter().flat_map(|it| &it.tests).copied().eq(0..count);
        let parameters = |subtask: &Subtask| {
            let names = Vec::from_iter(subtask.tests.iter().copied().map(codename));
            let tests = if in_order {
                json!(names.len())
            } else {
                json!(format!("({})$", names.join("|")))
            };
            json!([number(subtask.points), tests])
        };
        let has_groups = all.iter().any(|subtask| subtask.tests.len() > 1 && subtask.points > 0.0);
        let (kind, parameters) = match (is_sum, multiplies) {
            (true, _) => ("Sum", number(all[0].points)),
            (_, true) => ("GroupMul", all.iter().map(parameters).collect()),
            (_, false) => ("GroupMin", all.iter().map(parameters).collect()),
        };
        Ok(Scoring {
            kind,
            parameters,
            mode: if has_groups { "max_subtask" } else { "max" },
            names: if is_sum { Vec::new() } else { distinct_names(&all) },
            takes_shares: difference.is_none(),
            subtasks: all,
            tests,
        })
    }

    /// Says how the two scores differ for a run in which a case or two earn only `share`, if they do.
    fn difference(
        &self,
        all: &[Subtask],
        results: &mut [CaseResult],
        multiplies: bool,
        share: f64,
    ) -> Option<String> {
        let scheme = Scheme::of(self.judge.problem);
        let is_kattis = self.settings.referees().all(|it| it.protocol == Protocol::Kattis);
        let set = |result: &mut CaseResult, share: f64| {
            let is_accepted = share == 1.0 || share > 0.0 && is_kattis;
            result.verdict = if is_accepted { Verdict::Ac } else { Verdict::Wa };
            result.points = (share > 0.0 && share < 1.0).then_some(Points::Share(share));
        };
        results.iter_mut().for_each(|result| set(result, 1.0));
        // Cases of the same groups are scored alike, so the first and the last stand for them all.
        let mut kinds: BTreeMap<_, [usize; 2]> = BTreeMap::new();
        for (number, case) in self.cases.iter().enumerate() {
            kinds.entry((&case.group, &case.also_in)).or_insert([number; 2])[1] = number;
        }
        let tries = kinds.values().flat_map(|&[first, last]| [vec![first], vec![first, last]]);
        for lowered in [Vec::new(), Vec::from_iter(0..results.len())].into_iter().chain(tries) {
            let lowered = BTreeSet::from_iter(lowered);
            lowered.iter().for_each(|&number| set(&mut results[number], share));
            let ours = scheme.score(results).score;
            lowered.iter().for_each(|&number| set(&mut results[number], 1.0));
            let earned = |subtask: &Subtask| {
                let times = subtask.tests.intersection(&lowered).count();
                subtask.points * share.powi(if multiplies { times } else { times.min(1) } as i32)
            };
            let theirs: f64 = all.iter().map(earned).sum();
            if ours.is_none_or(|ours| (ours - theirs).abs() > SLACK) {
                let what = if share > 0.0 { "earns half its points" } else { "fails" };
                let run = match lowered.first() {
                    None => "passes every case".to_owned(),
                    Some(&first) if lowered.len() == 1 => {
                        format!("{what} on {}", self.cases[first].id)
                    }
                    Some(&first) => format!("{what} on {} and other cases", self.cases[first].id),
                };
                let ours =
                    ours.map_or("what the checker says".to_owned(), |it| format_number(it, 2));
                let theirs = format_number(theirs, 2);
                return Some(format!(
                    "a run that {run} scores {ours} here, and would score {theirs}"
                ));
            }
        }
        None
    }
}

impl Scoring {
    /// The same expectation in the task's own names for its subtasks and tests, if those can say it.
    pub fn wishes(&self, wish: &Expectation) -> Option<Vec<Wish>> {
        let named = || self.names.iter().map(|name| globset::escape(name)).zip(&self.subtasks);
        let tests = (0..self.tests.len()).filter(|&at| wish.covers(&self.tests[at]));
        let tests = BTreeSet::from_iter(tests);
        let on = match named().find(|(_, subtask)| subtask.tests == tests) {
            _ if tests.len() == self.tests.len() => String::new(),
            Some((name, _)) => name,
            None => format!("**/{{{}}}", Vec::from_iter(tests.into_iter().map(codename)).join(",")),
        };
        let Expectation { permitted, required, first_failure_decides, .. } = wish.clone();
        let verdicts = Wish { on, permitted, required, first_failure_decides, score: None };
        let has_verdicts = !verdicts.permitted.is_empty() || !verdicts.required.is_empty();
        let mut all = Vec::from_iter(has_verdicts.then_some(verdicts));
        // The score of a package's `secret` folder is that of the run.
        let name = wish.scope.name();
        let is_whole =
            name.is_empty() || name == "secret" && self.subtasks.iter().all(|it| it.part != name);
        let own = Vec::from_iter(named().filter(|(_, it)| wish.scope.covers(&it.part)));
        let scored = self.subtasks.iter().filter(|it| is_whole || wish.scope.covers(&it.part));
        let most: f64 = scored.map(|subtask| subtask.points).sum();
        let scores =
            |on: &str, range| Wish { on: on.into(), score: Some(range), ..Wish::default() };
        let range = wish.score.map(|score| match score {
            ExpectedScore::Between(low, high) => [low, high],
            ExpectedScore::Partial => [0.0, most - 0.01],
        });
        match (range, &own[..]) {
            (None, _) => {}
            (Some(range), _) if is_whole => all.push(scores("", range)),
            (Some(range), [(name, _)]) => all.push(scores(name, range)),
            // The score of several subtasks says what each earns only if it is none or all.
            (Some([low, high]), [_, ..]) if high == 0.0 || low > most - SLACK => {
                all.extend(own.iter().map(|(name, it)| scores(name, [it.points.min(high); 2])))
            }
            _ => return None,
        }
        wish.message.is_none().then_some(all)
    }
}

/// A whole number is written as one, since a task's points usually are.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as u64) } else { json!(value) }
}

fn distinct_names(all: &[Subtask]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let name = |subtask: &Subtask| {
        let mut name = subtask.name.clone();
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    all.iter().map(name).collect()
}
