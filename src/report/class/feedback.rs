//! The feedback for a student: the page, and its entry in the zip that Moodle or Canvas takes back.

use std::collections::HashMap;

use anyhow::Result;
use askama::Template;

use super::summary;
use crate::base::text::{inert, inert_block, some_of};
use crate::report::{gradescope, html, overview};
use crate::result::class::{Class, Exercise, FROM_TEACHER, SourceFile, Student, System};
use crate::result::{CaseResult, GroupResult, Judgement, Verdict};

const MOST_EXPLAINED: usize = 5;
const MOST_LISTED: usize = 1000;

#[derive(Template)]
#[template(path = "class/feedback.html")]
struct Page<'a> {
    problem: &'a str,
    who: String,
    late: bool,
    no_grade: &'static str,
    /// How the score came about, where it was late or adjusted.
    steps: Vec<String>,
    comment: Option<&'a str>,
    /// The marks and comments from `minos mark`, in HTML.
    marking: String,
    awaits_marks: bool,
    exercises: &'a [Exercise],
    source: &'a [SourceFile],
    notes: &'a [String],
    judgement: &'a Judgement,
    /// Each fix is in HTML, without its change.
    fixes: Vec<String>,
    /// Each of the teacher's hints, with the failed cases that have it.
    hints: Vec<(String, Vec<String>)>,
    /// Each case has its explanation in HTML.
    explained: Vec<(&'a CaseResult, String)>,
}

pub fn render(class: &Class, student: &Student) -> Result<String> {
    let mut judgement = student.judgement.redacted();
    let hints = take_hints(&mut judgement);
    let judgement = &judgement;
    let explained = first_failures(judgement, MOST_EXPLAINED.max(student.problems.len()))
        .into_iter()
        .map(|case| Ok((case, html::failure(case)?)));
    let fixes = student.fixes().map(|it| crate::report::fix::html(&it.redacted()));
    let page = Page {
        problem: &class.problem,
        who: student.who.label(),
        late: student.late,
        no_grade: summary::no_grade(student),
        steps: summary::steps(class, student),
        comment: summary::comment(class, &student.who),
        marking: summary::html(class, student)?,
        awaits_marks: student.awaits_marks(),
        exercises: &student.problems,
        source: &student.source,
        notes: &student.notes,
        judgement,
        fixes: fixes.collect::<Result<_, _>>()?,
        hints,
        explained: explained.collect::<Result<_>>()?,
    };
    Ok(page.render()?)
}

/// Takes the hints out of the cases, so that the page shows each once.
fn take_hints(judgement: &mut Judgement) -> Vec<(String, Vec<String>)> {
    let (mut hints, mut places) = (Vec::<(String, Vec<String>)>::new(), HashMap::new());
    for case in &mut judgement.cases {
        let Some(hint) = case.hint.take() else { continue };
        let place = *places.entry(hint.clone()).or_insert(hints.len());
        hints.extend((place == hints.len()).then(|| (hint, Vec::new())));
        hints[place].1.push(case.id.clone());
    }
    hints
}

/// The first visible failure of each group, and then others while there is room.
fn first_failures(judgement: &Judgement, most: usize) -> Vec<&CaseResult> {
    let places: HashMap<&String, usize> =
        judgement.groups.iter().map(|group| &group.name).zip(0..).collect();
    let mut failures: Vec<&CaseResult> =
        judgement.failures().filter(|case| is_open(case)).collect();
    failures.sort_by_key(|case| places.get(&case.group));
    let follows_its_like = |at: usize| at > 0 && failures[at - 1].group == failures[at].group;
    let mut chosen: Vec<usize> = (0..failures.len()).collect();
    chosen.sort_by_key(|&at| (failures[at].detail.is_none(), follows_its_like(at)));
    chosen.truncate(most);
    chosen.sort_unstable();
    chosen.into_iter().map(|at| failures[at]).collect()
}

impl Page<'_> {
    fn points(&self, group: &GroupResult) -> String {
        group.max_score.map(|most| overview::fraction(group.score, most)).unwrap_or_default()
    }

    /// The named groups of the exercise that `group` stands for, if it ran.
    fn within(&self, group: &GroupResult) -> Vec<&GroupResult> {
        let own = self.exercises.iter().filter(|it| it.name == group.name && it.reason.is_none());
        own.flat_map(|exercise| &exercise.groups).filter(|it| !it.name.is_empty()).collect()
    }

    /// A judge error's reason is for the teacher.
    fn note<'a>(&self, group: &'a GroupResult) -> Option<&'a String> {
        group.note.as_ref().filter(|_| group.verdict != Verdict::Je)
    }

    fn has_hidden(&self) -> bool {
        self.judgement.cases.iter().any(|case| case.hidden)
    }

    fn anything_ran(&self) -> bool {
        self.judgement.reason.is_none()
    }
}

/// Whether more than a case's verdict may be shown. A judge error's message is the checker's, and
/// may quote the answer.
fn is_open(case: &CaseResult) -> bool {
    !case.hidden && overview::ran(case) && case.verdict != Verdict::Je
}

pub const FEEDBACK_ZIP: &str = "feedback.zip";

/// A student's entry, where the system has a place for one.
pub fn entry(class: &Class, student: &Student) -> Option<Result<(String, Vec<u8>)>> {
    let who = &student.who;
    // Both systems split a name at underscores, and take its first numbers for the ids.
    let name: String = who.name.chars().filter(|&c| c.is_alphabetic() || c == ' ').collect();
    let name = Some(name.trim()).filter(|name| !name.is_empty() && who.name != who.id);
    if !who.id.chars().all(|c| c.is_ascii_alphanumeric()) {
        return None;
    }
    match who.system? {
        System::Moodle => {
            let (name, id) = (name.unwrap_or("Participant"), who.id.parse::<u64>().ok()?);
            let name = format!("{name}_{id}_assignsubmission_file/feedback.html");
            Some(render(class, student).map(|page| (name, page.into())))
        }
        // Canvas shows the file under the name of the student's upload, so it is plain text.
        System::Canvas => {
            let name = name.filter(|_| who.id.parse::<u64>().is_ok()).unwrap_or("anon");
            let name =
                format!("{}_{}_{}_feedback.txt", name.replace(' ', ""), who.id, student.upload?);
            Some(Ok((name, text(class, student).into_bytes())))
        }
        System::Blackboard | System::Brightspace => None,
    }
}

fn text(class: &Class, student: &Student) -> String {
    let mut parts = vec![inert(&format!("{}: {}", class.problem, student.who.label()))];
    let steps = summary::steps(class, student);
    parts.extend((!steps.is_empty()).then(|| steps.join("; ")));
    let comment = summary::comment(class, &student.who);
    parts.extend(comment.map(|comment| format!("{FROM_TEACHER}: {}", inert_block(comment))));
    parts.extend(summary::paragraphs(class, student));
    parts.extend(student.notes.iter().map(|note| format!("Note: {}.", inert(note))));
    if student.doubt().is_some() || student.awaits_marks() {
        parts.push(format!("There is no grade yet. {}", summary::no_grade(student)));
    }
    if student.doubt().is_none() {
        parts.push(gradescope::text(&summary::shown_judgement(student)));
    }
    parts.join("\n\n")
}
