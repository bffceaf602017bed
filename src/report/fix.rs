//! Shows a fix: to a teacher with its change, and to a student as a place alone.

use askama::Template;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::style::{ACCENT, BAD, BOLD, DIM, GOOD, paint};
use crate::base::text::inert;
use crate::base::units::count;
use crate::result::Fix;

#[derive(Template)]
#[template(path = "html/fix.html")]
struct Note<'a> {
    fix: &'a Fix,
}

/// Such as `sum.c:12`, or `sum.c:12, 15` where several lines change.
pub fn place(fix: &Fix) -> String {
    let more: String = fix.more_lines.iter().map(|line| format!(", {line}")).collect();
    inert(&format!("{}:{}{more}", fix.file, fix.line))
}

/// Says what was proved.
fn proof(fix: &Fix) -> String {
    let fresh = (fix.fresh_inputs > 0).then(|| count(fix.fresh_inputs as usize, "fresh input"));
    let fresh = fresh.map(|inputs| format!(" and {inputs}")).unwrap_or_default();
    let change = if fix.is_redacted() { "a small change here" } else { "this change" };
    format!("after {change}, the program passes every case{fresh}")
}

/// Each line to show, after its sign. A redacted fix has only its line as it is, with no sign.
pub fn rows(fix: &Fix) -> Vec<(char, String)> {
    if fix.is_redacted() {
        return vec![(' ', inert(&fix.before))];
    }
    let [old, new] = [&fix.before, &fix.after].map(|text| Vec::from_iter(text.lines()));
    let mut rows = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, before, after) = change.as_tag_tuple();
        // A short run of equal lines shows where a new line goes.
        if tag != DiffTag::Equal {
            rows.extend(old[before].iter().map(|line| ('-', *line)));
            rows.extend(new[after].iter().map(|line| ('+', *line)));
        } else if before.len() == 1 {
            rows.push((' ', old[before.start]));
        }
    }
    // The first line has lost its indentation, so the others lose theirs unless that is the change.
    let shows_indentation = old.iter().map(|it| it.trim()).eq(new.iter().map(|it| it.trim()));
    let shown = |line: &str| {
        inert(&if shows_indentation { line } else { line.trim() }.replace('\t', "    "))
    };
    rows.into_iter().map(|(sign, line)| (sign, shown(line))).collect()
}

/// The fix as styled text, in whole lines.
pub fn text(fix: &Fix) -> String {
    let row = |(sign, line): (char, String)| {
        let color = if sign == ' ' {
            DIM
        } else if sign == '-' {
            BAD
        } else {
            GOOD
        };
        format!("  {}\n", paint(color, format!("{sign} {line}")))
    };
    let (label, place) = (paint(ACCENT.bold(), "Faulty line:"), paint(BOLD, place(fix)));
    format!(
        "{label} {place}; {}\n{}",
        proof(fix),
        String::from_iter(rows(fix).into_iter().map(row))
    )
}

/// The fix in one line, with no code.
pub fn in_a_line(fix: &Fix) -> String {
    format!("{}: {}", place(fix), inert(&fix.change))
}

/// The fix, escaped, for a page that extends `base.html`.
pub fn html(fix: &Fix) -> askama::Result<String> {
    Note { fix }.render()
}
