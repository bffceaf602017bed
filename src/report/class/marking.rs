//! The marks and comments that a student was given by hand, as a part of their page and as text.

use askama::Template;

use crate::base::text::{inert, inert_block};
use crate::base::units::format_number;
use crate::result::class::{Class, FROM_TEACHER, Student};
use crate::result::rubric::{Comment, Remark, RubricMark};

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
        let items = rubric.items.iter().map(|item| format!("\n- {}", remark(rubric, item)));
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
fn remark(rubric: &RubricMark, item: &Remark) -> String {
    if rubric.by_hand || item.points == 0.0 {
        return item.text.clone();
    }
    let sign = if item.points > 0.0 { "+" } else { "" };
    format!("{} ({sign}{})", item.text, format_number(item.points, 2))
}
