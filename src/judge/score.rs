//! Turns the results of cases into the verdict and score of a run and of each group, from the cases
//! up.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::base::units::format_number;
use crate::problem::{Acceptance, Aggregate, CheckerScores, Part, Problem, folders_of};
use crate::result::{CaseResult, GroupResult, Judgement, Points, Verdict};

const VOID_SCORE: &str = "the package's grader rejects this run, so Kattis would ignore its score";

/// How a problem is scored. Results hold it, so that shards merge without the problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Scheme {
    /// The whole problem, then its groups in the order that they are shown.
    parts: Vec<Part>,
}

impl Scheme {
    pub fn of(problem: &Problem) -> Self {
        Self { parts: problem.scoring.clone() }
    }

    /// Returns the verdict, the scores and the groups of results that are in case order.
    /// Groups with no result are left out of the maximum.
    pub fn score(&self, results: &[CaseResult]) -> Judgement {
        let counted: Vec<&CaseResult> = results.iter().filter(|result| result.counts()).collect();
        let tally = Tally::of(&self.parts, &counted);
        let only_expected = counted.is_empty() && results.iter().any(|it| it.xfail.is_some());
        let most = if only_expected { 0.0 } else { self.most() };
        let total = tally.mark_of("").unwrap_or(Mark { most, ..Mark::default() });
        let verdict = match verdict_of(counted.iter().map(|result| result.verdict)) {
            _ if tally.fault.is_some() => Verdict::Je,
            _ if only_expected => Verdict::Ac,
            // A package may let failures count for nothing, as with `ignore_sample`.
            failure
                if failure != Verdict::Je
                    && total.is_perfect()
                    && !self.fails_unscored(&counted) =>
            {
                Verdict::Ac
            }
            verdict => verdict,
        };
        let (score, max_score) = total.rounded();
        let void =
            score > 0.0 && !total.accepted && self.parts.iter().any(|part| part.default_grader);
        let mut warnings = Vec::from_iter(void.then(|| VOID_SCORE.to_owned()));
        if !void
            && score > 0.0
            && score >= max_score
            && ![Verdict::Ac, Verdict::Je].contains(&verdict)
        {
            warnings.extend(counted.iter().find(|case| case.fails()).map(|case| uncounted(case)));
        }
        Judgement {
            verdict,
            score: (verdict != Verdict::Je).then_some(score),
            max_score,
            groups: group_results(&self.parts, &counted, &tally),
            reason: tally.fault,
            warnings,
            ..Judgement::default()
        }
    }

    /// Whether a case failed in a group that is worth nothing, where no score could show it.
    fn fails_unscored(&self, results: &[&CaseResult]) -> bool {
        let unscored = self.parts.iter().filter(|part| part.points == Some(0.0) && !part.ignored);
        let names: Vec<&str> = unscored.map(|part| part.name.as_str()).collect();
        let mut failed = results.iter().filter(|result| result.verdict.is_failure());
        failed.any(|result| folders_of(&result.id).any(|folder| names.contains(&folder)))
    }

    /// Whether the cases of `group` that follow a failure in it cannot change the score.
    pub fn failure_settles_group(&self, group: &str) -> bool {
        let inside = |part: &Part| folders_of(&part.name).any(|above| above == group);
        let Some(part) = self.parts.iter().find(|part| part.name == group && !part.transparent)
        else {
            return false;
        };
        let all_or_nothing = match part.aggregate {
            Aggregate::PassFail => true,
            Aggregate::Min => {
                part.acceptance == Acceptance::All
                    && part.reject_score == 0.0
                    && !matches!(part.checker_scores, CheckerScores::OutOf(_))
            }
            _ => false,
        };
        !group.is_empty()
            && (all_or_nothing || part.stop_on_reject)
            && !self.parts.iter().any(inside)
    }

    /// The maximum where no case has a result.
    fn most(&self) -> f64 {
        let stated = self.parts.first().and_then(|whole| whole.points);
        let outermost = self.parts.iter().filter(|part| !part.name.contains('/') && !part.ignored);
        stated.unwrap_or_else(|| outermost.filter_map(|part| part.points).sum())
    }
}

fn uncounted(failure: &CaseResult) -> String {
    match failure.group.as_str() {
        "" => "a failing case still leaves full points, since it is in no group; move it to one \
               that has points"
            .to_owned(),
        group => format!(
            "a failing case still leaves full points, since the group `{group}` has no points; give \
             it some, or have another group require it"
        ),
    }
}

/// Differences below this share of a score come from rounding.
const NOISE: f64 = 1e-9;
/// A checker prints a score such as 100/3 to a few decimals.
const PRINTING: f64 = 1e-5;

/// What a case or a part earned.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    score: f64,
    most: f64,
    pub accepted: bool,
    cases: usize,
    /// Whether a checker's own figure went into the score.
    from_checker: bool,
    /// Whether `most` is only the best that has been seen.
    open_ended: bool,
}

impl Mark {
    fn is_perfect(&self) -> bool {
        self.accepted && !self.open_ended && self.most > 0.0 && self.is_full()
    }

    fn is_full(&self) -> bool {
        (self.most - self.score).abs() <= self.most.abs() * NOISE
    }

    /// The score and its maximum. Full points are exact, and nothing less is rounded up to them.
    pub fn rounded(&self) -> (f64, f64) {
        let round = |value: f64, scale: f64| (value * scale).round() / scale + 0.0;
        let most = round(self.most, 1e6);
        if self.is_full() {
            return (most, most);
        }
        let scale = if self.from_checker || most < 1.0 { 1e6 } else { 100.0 };
        match round(self.score, scale) {
            score if score >= most && self.score < self.most => {
                (round(most - 1.0 / scale, 1e6), most)
            }
            score => (score, most),
        }
    }
}

#[derive(Clone, Copy)]
enum Member<'a> {
    Case(&'a CaseResult),
    Part(&'a Part),
}

#[derive(Default)]
pub struct Tally<'a> {
    marks: HashMap<&'a str, Mark>,
    /// For each part that scores nothing, the part that it needed.
    pub blocked: HashMap<&'a str, &'a str>,
    /// For each part that inherits a share, the most of its points that it can earn.
    shares: HashMap<&'a str, f64>,
    pub fault: Option<String>,
}

impl<'a> Tally<'a> {
    pub fn of(parts: &'a [Part], results: &[&'a CaseResult]) -> Self {
        let mut tally = Self { blocked: blocked(parts, results), ..Self::default() };
        tally.pass_shares_on(parts, results);
        if let Some(whole) =
            parts.iter().find(|part| part.name.is_empty()).filter(|_| !results.is_empty())
        {
            tally.mark_part(whole, &members(parts, results));
        }
        tally
    }

    fn mark_of(&self, part: &str) -> Option<Mark> {
        self.marks.get(part).copied()
    }

    /// Frees each part that inherits shares, unless a case that it requires has earned nothing.
    fn pass_shares_on(&mut self, parts: &'a [Part], results: &[&CaseResult]) {
        if !parts.iter().any(|part| part.inherits_shares) {
            return;
        }
        let mut least: HashMap<&str, f64> = HashMap::new();
        for result in results.iter().filter(|result| result.verdict != Verdict::Ac) {
            let share = match result.points {
                Some(Points::Share(share)) => share,
                _ => 0.0,
            };
            least.entry(&result.group).and_modify(|it| *it = it.min(share)).or_insert(share);
        }
        let by_name: HashMap<&str, &Part> = parts.iter().map(|it| (it.name.as_str(), it)).collect();
        for part in parts.iter().filter(|part| part.inherits_shares) {
            let (mut waiting, mut seen) = (Vec::from_iter(&part.requires), HashSet::new());
            while let Some(name) = waiting.pop() {
                if seen.insert(name.as_str()) {
                    waiting.extend(by_name.get(name.as_str()).iter().flat_map(|it| &it.requires));
                }
            }
            let share = seen.iter().flat_map(|name| least.get(name)).copied().fold(1.0, f64::min);
            if share > 0.0 && self.blocked.remove(part.name.as_str()).is_some() {
                self.shares.insert(&part.name, share);
            }
        }
    }

    fn mark_part(&mut self, part: &'a Part, members: &HashMap<&str, Vec<Member<'a>>>) -> Mark {
        let own = members.get(part.name.as_str()).map_or(&[][..], Vec::as_slice);
        let (mut marks, mut cases) = (Vec::with_capacity(own.len()), 0);
        for member in own {
            let mark = match *member {
                Member::Case(result) => self.mark_case(part, result),
                Member::Part(inner) => self.mark_part(inner, members),
            };
            cases += mark.cases;
            if !matches!(member, Member::Part(inner) if inner.ignored) {
                marks.push(mark);
            }
        }
        let mut mark = Mark { cases, ..combine(part, &marks) };
        let only_cases = own.iter().all(|member| matches!(member, Member::Case(_)));
        if let Some(points) = part.points {
            if mark.score > points + points.abs().max(1.0) * PRINTING {
                let name = if part.name.is_empty() { "the problem" } else { &part.name };
                let score = format_number(mark.score, 6);
                self.fault.get_or_insert(format!(
                    "the score {score} is above the maximum of {points} that {name} states"
                ));
            }
            let all_or_nothing = part.aggregate == Aggregate::PassFail;
            if cases >= part.cases
                || all_or_nothing
                || (mark.open_ended && only_cases)
                || mark.most > points
            {
                (mark.most, mark.open_ended) = (points, false);
            }
            mark.score = mark.score.min(points);
        }
        if self.blocked.contains_key(part.name.as_str()) {
            (mark.score, mark.accepted) = (0.0, false);
        }
        if let Some(share) = self.shares.get(part.name.as_str()) {
            if part.aggregate != Aggregate::Min && mark.score > 0.0 {
                self.fault.get_or_insert(format!(
                    "the group {} depends on one that earned a part of its points, and what Polygon then gives each test is not known; make it a complete-group, or remove the dependency",
                    part.name
                ));
            }
            (mark.score, mark.from_checker) = (mark.score.min(mark.most * share), true);
        }
        self.marks.insert(&part.name, mark);
        mark
    }

    fn mark_case(&mut self, part: &Part, result: &CaseResult) -> Mark {
        // In a part of its own, a case is withheld with that part, and may still count in others.
        let group =
            if result.groups().any(|it| it == part.name) { &part.name } else { &result.group };
        let blocked = self.blocked.contains_key(group.as_str());
        let accepted = result.verdict == Verdict::Ac && !blocked;
        let own = part.worths.get(&result.id).copied();
        let worth = own.or(part.case_worth);
        let points = result.points.filter(|_| match part.checker_scores {
            CheckerScores::Ignored => false,
            _ if own == Some(0.0) => false,
            CheckerScores::OutOf(_) => accepted || (result.verdict == Verdict::Wa && !blocked),
            _ => accepted,
        });
        let score = match points {
            Some(points) => checker_score(part, points, worth),
            None if result.verdict == Verdict::Skip => Ok(0.0),
            None if !accepted => Ok(part.reject_score),
            None => worth
                .ok_or_else(|| "no score, though this problem needs one in score.txt".to_owned()),
        };
        let score = score.unwrap_or_else(|fault| {
            self.fault.get_or_insert(format!("on {} the checker gave {fault}", result.id));
            0.0
        });
        let open_ended = worth.is_none();
        Mark {
            score,
            most: worth.unwrap_or(0.0).max(score),
            accepted,
            cases: 1,
            from_checker: points.is_some(),
            open_ended,
        }
    }
}

fn checker_score(part: &Part, points: Points, worth: Option<f64>) -> Result<f64, String> {
    match (points, part.checker_scores, worth) {
        (_, CheckerScores::Forbidden, _) => {
            Err("a score, though the group is pass-fail".to_owned())
        }
        (Points::Share(share), _, Some(worth)) if (0.0..=1.0).contains(&share) => Ok(share * worth),
        (Points::Share(share), _, Some(_)) => {
            Err(format!("the share {share}, which is not from 0 to 1"))
        }
        (Points::Share(_), _, None) => {
            Err("a share of a case that has no maximum; it must write score.txt".to_owned())
        }
        (Points::Score(score), CheckerScores::Free, _) if score.is_finite() => Ok(score),
        (Points::Score(score), ..) if !score.is_finite() || score < 0.0 => {
            Err(format!("the score {score}, which is not a number of 0 or more"))
        }
        (Points::Score(score), CheckerScores::OutOf(full), _) if score > full => Err(format!(
            "the score {score}, where full points are {full}; set `max_score` under [checker] to its scale"
        )),
        (Points::Score(score), CheckerScores::OutOf(full), Some(worth)) => Ok(score / full * worth),
        (Points::Score(score), _, Some(worth)) if score > worth * (1.0 + PRINTING) => Err(format!(
            "the score {score}, above the case's maximum of {}",
            format_number(worth, 6)
        )),
        (Points::Score(score), _, worth) => {
            Ok(worth.filter(|worth| score >= worth * (1.0 - PRINTING)).unwrap_or(score))
        }
    }
}

fn combine(part: &Part, marks: &[Mark]) -> Mark {
    let first_reject = marks.iter().position(|mark| !mark.accepted).filter(|_| part.stop_on_reject);
    let counted = &marks[..first_reject.map_or(marks.len(), |index| index + 1)];
    let all_accepted = counted.iter().all(|mark| mark.accepted);
    let aggregate = |marks: &[Mark], value: fn(&Mark) -> f64| {
        let values = marks.iter().map(value);
        match part.aggregate {
            Aggregate::Sum => values.sum(),
            Aggregate::Average => values.sum::<f64>() / marks.len().max(1) as f64,
            Aggregate::Min => values.reduce(f64::min).unwrap_or(0.0),
            Aggregate::Max => values.reduce(f64::max).unwrap_or(0.0),
            Aggregate::Product => {
                let worthy = marks.iter().filter(|mark| mark.most > 0.0);
                part.points.unwrap_or(0.0) * worthy.map(|it| value(it) / it.most).product::<f64>()
            }
            Aggregate::PassFail => part.points.filter(|_| all_accepted).unwrap_or(0.0),
        }
    };
    Mark {
        score: aggregate(counted, |mark| mark.score),
        most: aggregate(marks, |mark| mark.most),
        accepted: match part.acceptance {
            Acceptance::All => all_accepted,
            Acceptance::Any => all_accepted || counted.iter().any(|mark| mark.accepted),
            Acceptance::Always => true,
        },
        cases: 0,
        from_checker: counted.iter().any(|mark| mark.from_checker),
        open_ended: marks.iter().any(|mark| mark.open_ended),
    }
}

/// For each group of a case, the names of the parts that may hold it there, from the deepest up.
fn paths_to(result: &CaseResult) -> impl Iterator<Item = impl Iterator<Item = &str>> {
    result.groups().map(|group| {
        let is_folder = folders_of(&result.id).any(|folder| folder == group);
        let (own, below) =
            if is_folder { (None, result.id.as_str()) } else { (Some(group), group) };
        own.into_iter().chain(folders_of(below))
    })
}

/// The cases and parts directly in each part, in case order.
fn members<'a>(parts: &'a [Part], results: &[&'a CaseResult]) -> HashMap<&'a str, Vec<Member<'a>>> {
    let by_name: HashMap<&str, &Part> = parts
        .iter()
        .filter(|part| !part.transparent)
        .map(|part| (part.name.as_str(), part))
        .collect();
    let mut members: HashMap<&str, Vec<Member>> = HashMap::new();
    for result in results {
        for (index, path) in paths_to(result).enumerate() {
            let mut parts = path.filter_map(|folder| by_name.get(folder)).peekable();
            // A further group with no score of its own must not count the case a second time.
            if index > 0 && parts.peek().is_some_and(|part| part.name.is_empty()) {
                continue;
            }
            let mut member = Member::Case(result);
            for part in parts {
                let list = members.entry(&part.name).or_default();
                list.push(member);
                if list.len() > 1 || part.name.is_empty() {
                    break;
                }
                member = Member::Part(part);
            }
        }
    }
    members
}

/// The parts that require a failed one, directly or through others. What did not run at all, as
/// under a filter, has not failed.
fn blocked<'a>(parts: &'a [Part], results: &[&'a CaseResult]) -> HashMap<&'a str, &'a str> {
    let mut dependents: HashMap<&str, Vec<&str>> = HashMap::new();
    for part in parts {
        part.requires
            .iter()
            .for_each(|required| dependents.entry(required).or_default().push(&part.name));
    }
    let not_passed = results.iter().filter(|result| result.verdict != Verdict::Ac);
    let mut seen = HashSet::new();
    let mut failed: Vec<&str> = not_passed
        .flat_map(|result| paths_to(result).flatten())
        .filter(|folder| seen.insert(*folder))
        .collect();
    let mut blocked = HashMap::new();
    let mut next = 0;
    while let Some(&cause) = failed.get(next) {
        next += 1;
        for dependent in dependents.remove(cause).unwrap_or_default() {
            blocked.entry(dependent).or_insert(cause);
            failed.push(dependent);
        }
    }
    blocked
}

/// In the order of `parts`, and then in case order.
fn group_results(parts: &[Part], results: &[&CaseResult], tally: &Tally) -> Vec<GroupResult> {
    let mut verdicts: HashMap<&str, Vec<Verdict>> = HashMap::new();
    for result in results {
        result.groups().for_each(|group| verdicts.entry(group).or_default().push(result.verdict));
    }
    let scored: HashMap<&str, &Part> =
        parts.iter().map(|part| (part.name.as_str(), part)).collect();
    // The score of a group that holds other groups would show theirs a second time.
    let holds_others: HashSet<&str> = verdicts.keys().flat_map(|group| folders_of(group)).collect();
    let configured = parts.iter().map(|part| part.name.as_str()).filter(|name| !name.is_empty());
    let names = configured.chain(results.iter().map(|result| result.group.as_str()));
    let row = |name: &str, verdicts: Vec<Verdict>| {
        let verdict = verdict_of(verdicts.iter().copied());
        let part = scored.get(name).filter(|part| !part.ignored && !holds_others.contains(name));
        let has_points = |part: &&&Part| part.points.is_some() || part.case_worth != Some(0.0);
        let (score, max_score) = part
            .filter(has_points)
            .and_then(|_| tally.mark_of(name))
            .map(|mark| mark.rounded())
            .unzip();
        let passed = verdicts.iter().filter(|&&verdict| verdict == Verdict::Ac).count();
        let needed = folders_of(name).chain([name]).find_map(|part| tally.blocked.get(part));
        GroupResult {
            name: name.to_owned(),
            verdict,
            score: score.filter(|_| verdict != Verdict::Je && tally.fault.is_none()),
            max_score,
            passed,
            total: verdicts.len(),
            note: needed
                .filter(|_| passed > 0)
                .map(|needed| format!("requires {needed}, which did not pass")),
        }
    };
    names.filter_map(|name| Some(row(name, verdicts.remove(name)?))).collect()
}

/// Cases that were skipped did not pass, even where none failed.
fn verdict_of(mut cases: impl Iterator<Item = Verdict> + Clone) -> Verdict {
    match Verdict::of_run(cases.clone()) {
        Verdict::Ac if cases.any(|verdict| verdict == Verdict::Skip) => Verdict::Skip,
        verdict => verdict,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is `ID`, with `+GROUP` for a further group, and ends in `!` if the case failed.
    fn results(cases: &str) -> Vec<CaseResult> {
        let result = |word: &str| {
            let mut names = word.trim_end_matches('!').split('+');
            let id = names.next().unwrap();
            serde_json::from_value(serde_json::json!({
                "id": id, "group": id.split_once('/').map_or("", |(group, _)| group),
                "also_in": Vec::from_iter(names), "verdict": if word.ends_with('!') { "WA" } else { "AC" },
                "cpu_ms": 0, "wall_ms": 0, "memory_kib": 0, "message": "",
            }))
        };
        cases.split(' ').map(|word| result(word).unwrap()).collect()
    }

    fn group(name: &str, points: f64, aggregate: Aggregate, requires: &[&str]) -> Part {
        Part {
            name: name.to_owned(),
            aggregate,
            points: Some(points),
            case_worth: Some(points),
            requires: requires.iter().map(|&name| name.to_owned()).collect(),
            ..Part::default()
        }
    }

    fn subtasks() -> Scheme {
        Scheme {
            parts: vec![
                Part { case_worth: Some(0.0), ..Part::default() },
                group("a", 10.0, Aggregate::Min, &[]),
                group("b", 30.0, Aggregate::Average, &[]),
                group("c", 60.0, Aggregate::Min, &["a"]),
            ],
        }
    }

    #[test]
    fn groups_earn_all_or_a_share_and_wait_for_those_that_they_require() {
        let score = |cases| subtasks().score(&results(cases)).score.unwrap();
        assert_eq!(score("a/1 a/2 b/1 b/2 c/1"), 100.0);
        assert_eq!(score("a/1 a/2 b/1! b/2 c/1"), 85.0);
        assert_eq!(score("a/1 a/2! b/1 b/2 c/1"), 30.0);
    }

    #[test]
    fn a_case_counts_in_each_of_its_groups() {
        let scored = subtasks().score(&results("a/1 b/1+c! b/2 c/1"));
        assert_eq!((scored.score, scored.max_score), (Some(25.0), 100.0));
        assert_eq!(Vec::from_iter(scored.groups.iter().map(|group| group.total)), [1, 2, 2]);
        // It is withheld in the group that waits, and still counts in the other.
        assert_eq!(subtasks().score(&results("a/1! c/1+b")).score, Some(30.0));

        let shown_only = Part { name: "b".to_owned(), transparent: true, ..Part::default() };
        let unscored =
            Scheme { parts: vec![Part::share_of_cases(CheckerScores::Ignored), shown_only] };
        assert_eq!(unscored.score(&results("a/1+b a/2!")).score, Some(50.0));
    }

    #[test]
    fn skipped_cases_and_expected_failures_count_for_nothing() {
        let mut cases = results("b/1 b/2! b/3");
        cases[1].xfail = Some("known".to_owned());
        (cases[2].verdict, cases[2].skip) = (Verdict::Skip, Some("slow".to_owned()));
        let scored = subtasks().score(&cases);
        assert_eq!((scored.verdict, scored.score), (Verdict::Ac, Some(30.0)));
        assert_eq!(subtasks().score(&cases[1..]).verdict, Verdict::Ac);
        assert_eq!(subtasks().score(&cases[2..]).verdict, Verdict::Skip);
    }

    #[test]
    fn full_points_beside_a_failure_are_explained() {
        let scored = subtasks().score(&results("a/1 b/1 c/1 stress/1!"));
        assert_eq!((scored.verdict, scored.score), (Verdict::Wa, Some(100.0)));
        assert!(scored.warnings[0].contains("`stress` has no points"));
    }
}
