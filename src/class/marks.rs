//! Turns what was earned into grades: first the late penalty, then the teacher's adjustment.

use chrono::NaiveDateTime;

use super::exercise::rounded;
use crate::base::text::some_of;
use crate::base::units::count;
use crate::result::class::{Class, Student, System};
use crate::result::marks::{Adjustment, Deadline, Marks, TIME_FORMAT};

const DAY: f64 = 86_400.0;
/// Start the warnings that depend on the roster and the adjustments, which may be given anew.
const NO_TIMES: &str = "[late] takes nothing from";
const ABOVE_MAXIMUM: &str = "--adjust gives more than the maximum to";
const NO_DEADLINE: &str = "--adjust gives an extension, but judge.toml has no [late], to";

/// Starts from what was earned, so that it can be done again on a saved result.
pub fn settle(class: &mut Class) {
    let (mut timeless, mut above, mut extended) = (Vec::new(), Vec::new(), Vec::new());
    let mut marked_late = Vec::new();
    for student in &mut class.students {
        let adjustment = class.adjustments.get(&student.who.id);
        let unadjusted = Adjustment::default();
        let by_hand = adjustment.unwrap_or(&unadjusted);
        let earned = student.marks.take().map_or(student.judgement.score, |marks| marks.earned);
        let (mut days_late, mut penalty) = (0, 0.0);
        for (problem, deadline) in &class.deadlines {
            let days = days_after(deadline, student, by_hand.extension.unwrap_or(0.0));
            let exercise = student.problems.iter().find(|exercise| exercise.name == *problem);
            let score = exercise.map_or(earned, |exercise| exercise.score).unwrap_or(0.0);
            penalty += score * (f64::from(days) * deadline.per_day).min(1.0);
            days_late = days_late.max(days);
        }
        // A score by hand replaces the penalty too.
        let penalty = if by_hand.score.is_some() { 0.0 } else { rounded(penalty) };
        student.judgement.score = earned;
        if days_late > 0 || adjustment.is_some() {
            student.judgement.score =
                by_hand.applied_to(earned.map(|it| it - penalty)).map(rounded);
            student.marks = Some(Marks { earned, days_late, penalty });
        }

        if !class.deadlines.is_empty() && student.submitted.is_none() && by_hand.score.is_none() {
            // Canvas marks all that is late, so the others are on time.
            let is_unknown = student.late || student.who.system != Some(System::Canvas);
            timeless.extend(is_unknown.then(|| student.who.label()));
            marked_late.push(student.late);
        }
        if adjustment.is_some() && student.judgement.score > Some(student.judgement.max_score) {
            above.push(student.who.label());
        }
        if class.deadlines.is_empty() && by_hand.extension.is_some_and(|days| days > 0.0) {
            extended.push(student.who.label());
        }
    }
    let is_outdated = |it: &String| {
        [NO_TIMES, ABOVE_MAXIMUM, NO_DEADLINE].iter().any(|start| it.starts_with(start))
    };
    class.warnings.retain(|warning| !is_outdated(warning));
    if !timeless.is_empty() {
        let marked = if marked_late.contains(&true) { " marked late" } else { "" };
        class.warnings.push(format!(
            "{NO_TIMES} {}{marked}, since the download has no time of submission for {}; give a \
             --roster with a column `submitted`, as Moodle's worksheet has, or take off `points` \
             with --adjust",
            count(timeless.len(), "student"),
            some_of(&timeless)
        ));
    }
    if !above.is_empty() {
        let students = some_of(&above);
        class.warnings.push(format!("{ABOVE_MAXIMUM} {students}; a gradebook may refuse that"));
    }
    class
        .warnings
        .extend((!extended.is_empty()).then(|| format!("{NO_DEADLINE} {}", some_of(&extended))));
}

/// The days begun between the deadline, with its extension, and the submission.
fn days_after(deadline: &Deadline, student: &Student, extension: f64) -> u32 {
    let read = |time: &str| NaiveDateTime::parse_from_str(time, TIME_FORMAT).ok();
    let times = student.submitted.as_deref().and_then(read).zip(read(&deadline.due));
    let seconds = times.map_or(0, |(sent, due)| (sent - due).num_seconds());
    ((seconds as f64 - (extension * DAY).round()) / DAY).ceil() as u32
}
