//! The figures of a class that several formats show.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use askama::Template;

use crate::base::text::{inert, inert_block, shorten};
use crate::base::units::{count, format_number};
use crate::report::{explain, overview};
use crate::result::class::{Change, Class, FROM_TEACHER, Person, Similar, Student};
use crate::result::rubric::{Comment, Remark, RubricMark};
use crate::result::{Fix, GroupResult, Judgement, Verdict};

const LONGEST_REASON: usize = 500;
const OUTDATED: &str = "the code changed after it was marked, so the marks need another look";

pub fn title(class: &Class) -> String {
    let shard = class.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default();
    inert(&format!("{}{shard}", class.problem))
}

/// The mean and the median, where anyone has a grade.
pub fn averages(class: &Class) -> Option<[String; 2]> {
    let mut scores: Vec<f64> =
        class.students.iter().filter_map(|student| student.judgement.score).collect();
    scores.sort_by(f64::total_cmp);
    let median = f64::midpoint(*scores.get(scores.len() / 2)?, scores[(scores.len() - 1) / 2]);
    Some(
        [scores.iter().sum::<f64>() / scores.len() as f64, median]
            .map(|score| format_number(score, 2)),
    )
}

/// The headline reads like `12 students: mean 71.5, median 80, out of 100`.
pub fn headline(class: &Class) -> String {
    let students = count(class.students.len(), "student");
    let most = format_number(class.max_score(), 2);
    let mut parts = vec![match averages(class) {
        Some([mean, median]) => format!("{students}: mean {mean}, median {median}, out of {most}"),
        None => format!("{students}, none with a grade"),
    }];
    let unmarked = unmarked(class);
    let lost = withheld(class).count();
    if (1..class.students.len()).contains(&lost) {
        parts.push(format!("{} withheld{}", count(lost, "grade"), after(class)));
    }
    parts.extend((unmarked > 0).then(|| format!("{unmarked} unmarked")));
    parts.join("; ")
}

/// All that `--quiet` prints: the headline, and why any grade is withheld.
pub fn quiet(class: &Class) -> String {
    let line =
        |it: &Student| format!("  {}: {}\n", inert(&it.who.id), reason(it).unwrap_or_default());
    headline(class) + "\n" + &String::from_iter(withheld(class).map(line))
}

pub fn verdicts(class: &Class) -> BTreeMap<Verdict, usize> {
    let mut verdicts = BTreeMap::new();
    for student in &class.students {
        *verdicts.entry(student.judgement.verdict).or_default() += 1;
    }
    verdicts
}

/// The weakest that any student ran in.
pub fn sandbox(class: &Class) -> String {
    let all = class.students.iter().map(|student| &student.judgement.sandbox);
    all.min_by_key(|sandbox| sandbox.level)
        .map_or("not used".to_owned(), |sandbox| inert(&sandbox.to_string()))
}

pub fn withheld(class: &Class) -> impl Iterator<Item = &Student> {
    class.students.iter().filter(|student| student.is_withheld())
}

pub fn unmarked(class: &Class) -> usize {
    class.students.iter().filter(|student| student.awaits_marks()).count()
}

/// Says what the withheld grades have in common, if that is a judge error.
pub fn after(class: &Class) -> &'static str {
    if withheld(class).all(|it| it.doubt().is_none()) { " after a judge error" } else { "" }
}

/// What a student is told in place of a grade.
pub fn no_grade(student: &Student) -> &'static str {
    match student.doubt() {
        Some(_) => "Your teacher has yet to settle it.",
        None if student.awaits_marks() => "Your teacher has yet to mark it.",
        None => "The judge could not do its job, which is not your fault.",
    }
}

/// Why nothing ran, or why there is no grade.
pub fn reason(student: &Student) -> Option<String> {
    if let Some(doubt) = student.doubt() {
        let marked = if student.late { "marked late, and " } else { "" };
        return Some(inert(&format!("{marked}{doubt}")));
    }
    let judgement = &student.judgement;
    let error = judgement.cases.iter().find(|case| case.verdict == Verdict::Je);
    let error = error.map(|case| format!("judge error in {}: {}", case.id, case.message));
    let not_run = student
        .problems
        .iter()
        .filter_map(|exercise| Some(format!("{}: {}", exercise.name, exercise.reason.as_ref()?)));
    let reasons: Vec<String> = error.into_iter().chain(not_run).collect();
    let reason = judgement.reason.clone().or((!reasons.is_empty()).then(|| reasons.join("; ")));
    reason.map(|reason| inert(&shorten(&reason, LONGEST_REASON)))
}

/// Why a grade is zero or withheld, and in a set why any exercise scored nothing.
pub fn why(class: &Class, student: &Student) -> String {
    let judgement = &student.judgement;
    let first_failure = |group: Option<&str>| {
        let case = judgement.failures().find(|it| group.is_none_or(|name| it.group == name))?;
        let message = overview::message(case);
        Some(format!("{} in {}: {message}", case.verdict.in_words(), inert(&case.id)))
    };
    let (earned, _) = student.earned();
    let is_nothing = |score: Option<f64>| score.is_none_or(|score| score == 0.0);
    let is_lone_zero = earned == Some(0.0) && student.problems.is_empty();
    let cause = reason(student).or_else(|| first_failure(None).filter(|_| is_lone_zero));
    let mut reasons = Vec::from_iter(cause);
    let failed = student.problems.iter().filter(|it| it.score == Some(0.0) && it.reason.is_none());
    reasons.extend(failed.filter_map(|exercise| first_failure(Some(&exercise.name))));
    if is_nothing(judgement.score) {
        reasons.extend(steps(class, student));
    } else if student.problems.is_empty() {
        reasons.clear();
    }
    if reasons.is_empty() && judgement.score == Some(0.0) {
        reasons.push("the cases that it passes earn no points".to_owned());
    }
    reasons.extend(class.needs_another_look(student).then(|| OUTDATED.to_owned()));
    shorten(&reasons.join("; "), 2 * LONGEST_REASON)
}

/// How a score came about that was marked, late or adjusted, in short phrases.
pub fn steps(class: &Class, student: &Student) -> Vec<String> {
    let marks = student.marks.as_ref().filter(|marks| marks.withheld.is_none());
    let Some(marks) = marks else { return Vec::new() };
    let by_hand = class.adjustments.get(&student.who.id).cloned().unwrap_or_default();
    let number = |value: f64| format_number(value, 2);
    let own_due = |due: &String| format!("due {}", inert(&due.replace('T', " ")));
    let marked = marks.rubrics.iter().map(|it| format!("{} {}", inert(&it.name), mark(it)));
    let mut steps = Vec::from_iter(marked.chain(student.due.as_ref().map(own_due)));
    steps.extend(by_hand.extension.map(|days| match days {
        1.0 => "an extension of 1 day".to_owned(),
        _ => format!("an extension of {} days", number(days)),
    }));
    if marks.days_late > 0 && by_hand.score.is_none() {
        let days = count(marks.days_late as usize, "day");
        steps.push(format!("{days} late takes off {}", number(marks.penalty)));
    }
    steps.extend(by_hand.score.map(|score| format!("set to {} by hand", number(score))));
    steps.extend(by_hand.points.map(|points| match points < 0.0 {
        true => format!("{} taken off by hand", number(-points)),
        false => format!("{} added by hand", number(points)),
    }));
    if let Some(earned) = marks.earned.filter(|&earned| Some(earned) != student.judgement.score) {
        steps.insert(0, format!("the program earned {}", number(earned)));
    }
    steps
}

pub fn comment<'a>(class: &'a Class, who: &Person) -> Option<&'a str> {
    class.adjustments.get(&who.id)?.comment.as_deref()
}

/// A student is late by the system's mark, or by the deadline.
pub fn is_late(student: &Student) -> bool {
    student.late || student.marks.as_ref().is_some_and(|marks| marks.days_late > 0)
}

/// The most telling thing about a student's result, in a line.
pub fn remark(student: &Student) -> String {
    let judgement = &student.judgement;
    let mistake = || judgement.mistake.as_ref().map(|mistake| inert(&mistake.name));
    let first = || {
        judgement
            .failures()
            .next()
            .map(|case| format!("{}: {}", inert(&case.id), overview::message(case)))
    };
    let cause = || judgement.main_cause().map(explain::cause_in_a_line);
    reason(student).or_else(mistake).or_else(cause).or_else(first).unwrap_or_default()
}

pub fn score(student: &Student) -> String {
    if student.awaits_marks() {
        let (earned, out_of) = student.earned();
        return format!("{}, unmarked", overview::fraction(earned, out_of));
    }
    overview::fraction(student.judgement.score, student.judgement.max_score)
}

/// What a student may see of their judgement. Until it is marked, it has the program's own score.
pub fn shown_judgement(student: &Student) -> Judgement {
    let mut judgement = student.judgement.redacted();
    if student.awaits_marks() {
        (judgement.score, judgement.max_score) = student.earned();
    }
    judgement
}

/// The groups that have a name, as the first student has them.
pub fn groups(class: &Class) -> Vec<&GroupResult> {
    let groups = class.students.iter().take(1).flat_map(|student| &student.judgement.groups);
    groups.filter(|group| !group.name.is_empty()).collect()
}

/// A student's result in each of `groups`.
pub fn groups_of<'a>(
    student: &'a Student,
    groups: &[&GroupResult],
) -> Vec<Option<&'a GroupResult>> {
    let own: HashMap<_, _> =
        student.judgement.groups.iter().map(|group| (&group.name, group)).collect();
    groups.iter().map(|group| own.get(&group.name).copied()).collect()
}

/// Each named mistake with those who made it, the commonest first.
pub fn mistakes<'a>(class: &'a Class) -> Vec<(String, Vec<&'a Student>)> {
    let named = |it: &'a Student| Some((inert(&it.judgement.mistake.as_ref()?.name), it));
    commonest_first(class.students.iter().filter_map(named))
}

/// The items of each name.
fn commonest_first<T>(named: impl Iterator<Item = (String, T)>) -> Vec<(String, Vec<T>)> {
    let mut groups: BTreeMap<String, Vec<T>> = BTreeMap::new();
    named.for_each(|(name, item)| groups.entry(name).or_default().push(item));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, items)| Reverse(items.len()));
    groups
}

/// Each change with the students who need it, the commonest first.
pub fn fixes(class: &Class) -> Vec<(String, Vec<(&Student, &Fix)>)> {
    let all = class.students.iter().flat_map(|it| it.fixes().map(move |fix| (it, fix)));
    commonest_first(all.map(|it| (inert(&it.1.change), it)))
}

/// What several students have in common, and who they are, the largest group first.
pub fn clusters(class: &Class) -> Vec<(String, Vec<&Student>)> {
    let by_id: HashMap<_, _> = class.students.iter().map(|it| (&it.who.id, it)).collect();
    let shared = class.clusters.iter().filter(|cluster| cluster.students.len() > 1);
    shared
        .map(|cluster| {
            let students = cluster.students.iter().filter_map(|id| by_id.get(id).copied());
            (inert(&shorten(&cluster.what, LONGEST_REASON)), students.collect())
        })
        .collect()
}

/// A line at which one of these students fails, to show their cause by.
pub fn example(students: &[&Student]) -> Option<String> {
    students.iter().find_map(|student| {
        let cause =
            student.judgement.main_cause().filter(|_| student.judgement.mistake.is_none())?;
        Some(inert(&format!(
            "{}, {}:  {}",
            student.who.label(),
            cause.place()?,
            cause.code.as_ref()?
        )))
    })
}

/// Who sent nothing and whose grade is not in the roster, a line each.
pub fn attendance(class: &Class) -> [Vec<String>; 2] {
    let Some(roster) = &class.roster else { return Default::default() };
    let is_open = |who: &Person| class.adjustments.get(&who.id).is_none_or(|it| it.score.is_none());
    let undecided = roster.undecided.iter().filter(|member| is_open(&member.who));
    let unfilled = (roster.unmatched.iter().map(|odd| (odd.id.clone(), &odd.reason)))
        .chain(undecided.map(|member| (member.who.label(), &member.reason)));
    [
        roster.absent.iter().map(|person| inert(&person.label())).collect(),
        unfilled.map(|(who, reason)| inert(&format!("{who} {reason}"))).collect(),
    ]
}

/// Each changed grade, as who it is and what it was and is.
pub fn changes(class: &Class) -> Vec<[String; 3]> {
    let absent = class.roster.iter().flat_map(|roster| roster.without_submission());
    let people = class.students.iter().map(|student| &student.who).chain(absent);
    let by_id: HashMap<_, _> = people.map(|who| (&who.id, who)).collect();
    let grade = |score: Option<f64>| score.map_or("no grade".to_owned(), |it| format_number(it, 2));
    let line = |Change { id, before, after }: &Change| {
        [inert(&by_id.get(id).map_or(id.clone(), |who| who.label())), grade(*before), grade(*after)]
    };
    class.changes.iter().map(line).collect()
}

/// The similar students in the result's order, each time with a pair to show. Those linked by pairs
/// at 100% are one entry, and have one for each other program that they resemble.
pub fn similar(class: &Class) -> Vec<(Vec<&str>, &Similar)> {
    let mut by_problem: HashMap<&str, Vec<(usize, &Similar)>> = HashMap::new();
    for (rank, pair) in class.similar.iter().enumerate() {
        by_problem.entry(&pair.problem).or_default().push((rank, pair));
    }
    let mut entries = Vec::from_iter(by_problem.values().flat_map(|pairs| grouped(pairs)));
    entries.sort_by_key(|&(_, rank)| rank);
    entries.into_iter().map(|(ids, rank)| (ids, &class.similar[rank])).collect()
}

/// Returns text such as `, in ex1`, which is empty for a lone problem.
pub fn in_problem(pair: &Similar) -> String {
    if pair.problem.is_empty() { String::new() } else { format!(", in {}", inert(&pair.problem)) }
}

/// The entries of one problem, each with the rank of its first pair.
fn grouped<'a>(pairs: &[(usize, &'a Similar)]) -> Vec<(Vec<&'a str>, usize)> {
    let mut entries: Vec<(Vec<&str>, usize)> = Vec::new();
    let mut group_of: HashMap<&str, usize> = HashMap::new();
    for &(rank, pair) in pairs.iter().filter(|(_, pair)| pair.similarity >= 1.0) {
        let ids = [pair.a.as_str(), pair.b.as_str()];
        let known = ids.iter().filter_map(|id| group_of.get(id).copied());
        let group = known.min().unwrap_or(entries.len());
        if group == entries.len() {
            entries.push((Vec::new(), rank));
        }
        for id in ids {
            let joining = match group_of.get(id) {
                None => vec![id],
                Some(&other) if other != group => std::mem::take(&mut entries[other].0),
                Some(_) => continue,
            };
            group_of.extend(joining.iter().map(|&id| (id, group)));
            entries[group].0.extend(joining);
        }
    }
    let (mut listed, mut others) = (HashSet::new(), Vec::new());
    for &(rank, pair) in pairs {
        let ids = [pair.a.as_str(), pair.b.as_str()];
        let [a, b] = ids.map(|id| group_of.get(id).map_or(id, |&group| entries[group].0[0]));
        if a != b && listed.insert((a.min(b), a.max(b))) {
            others.push((ids.to_vec(), rank));
        }
    }
    entries.into_iter().filter(|(ids, _)| !ids.is_empty()).chain(others).collect()
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

#[derive(Template)]
#[template(path = "class/marking.html")]
struct Section<'a> {
    rubrics: &'a [RubricMark],
    comments: Vec<&'a Comment>,
    is_outdated: bool,
}

/// This is escaped, and is empty for a student who was given nothing.
pub fn html(class: &Class, student: &Student) -> askama::Result<String> {
    let (rubrics, comments) = (student.rubric_marks(), class.comments(&student.who));
    Section { rubrics, comments, is_outdated: class.needs_another_look(student) }.render()
}

/// A paragraph for each rubric and each comment.
pub fn paragraphs(class: &Class, student: &Student) -> Vec<String> {
    let rubric = |rubric: &RubricMark| {
        let items = rubric.items.iter().map(|item| format!("\n- {}", rubric_item(rubric, item)));
        format!("{}: {}{}", rubric.name, mark(rubric), String::from_iter(items))
    };
    let comments = class.comment_lines(&student.who).map(|it| format!("{FROM_TEACHER}: {it}"));
    student.rubric_marks().iter().map(rubric).chain(comments).map(|it| inert_block(&it)).collect()
}

/// Such as `15 of 20`.
pub fn mark(rubric: &RubricMark) -> String {
    let of =
        |score| format!("{} of {}", format_number(score, 2), format_number(rubric.max_score, 2));
    rubric.score.map_or("not yet marked".to_owned(), of)
}

/// An item's points are left out where they did not make the mark.
fn rubric_item(rubric: &RubricMark, item: &Remark) -> String {
    if rubric.by_hand || item.points == 0.0 {
        return item.text.clone();
    }
    let sign = if item.points > 0.0 { "+" } else { "" };
    format!("{} ({sign}{})", item.text, format_number(item.points, 2))
}
