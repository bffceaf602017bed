//! Shows whether a problem is ready: the grid of solutions, the time limit and the findings.

use super::style::{self, ACCENT, BAD, BOLD, DIM, GOOD, Table, WARN, indent, paint};
use super::{Report, explain};
use crate::base::text::{inert, inert_block, shorten};
use crate::base::units::{count, format_millis, format_number};
use crate::result::Verdict;
use crate::result::verification::{
    GroupVerdict, Measured, Mutation, Proof, Severity, SolutionResult, Survivor, Timing,
    Verification,
};

const BAR_WIDTH: usize = 24;
const LONGEST_HEADING: usize = 16;
/// A grid with more groups is cut into several.
const GROUPS_ACROSS: usize = 9;

impl Report for Verification {}

/// A `brief` report has only the findings and the last line.
pub fn render(verification: &Verification, brief: bool, verbose: bool) -> String {
    let mut parts = Vec::new();
    if !brief {
        parts.push(format!(
            "{}: {}, {}, sandbox {}\n",
            paint(BOLD, inert(&verification.problem)),
            count(verification.cases, "case"),
            count(verification.solutions.len(), "solution"),
            verification.sandbox,
        ));
        parts.extend(grids(&verification.solutions));
        parts.extend(verification.timing.iter().map(timing));
        parts.extend(verification.mutants.iter().map(|mutants| mutation(mutants, verbose)));
    }
    parts.push(findings(verification, Severity::Warning, &paint(WARN.bold(), "warning:")));
    parts.push(findings(verification, Severity::Error, &paint(BAD.bold(), "error:")));
    parts.push(conclusion(verification));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn grids(solutions: &[SolutionResult]) -> Vec<String> {
    let widest =
        solutions.iter().map(|solution| &solution.groups).max_by_key(|groups| groups.len());
    let names: Vec<&str> = widest.into_iter().flatten().map(|group| group.name.as_str()).collect();
    let mut grids: Vec<_> =
        names.chunks(GROUPS_ACROSS).map(|names| grid(solutions, names)).collect();
    let groups = || solutions.iter().flat_map(|solution| &solution.groups);
    if let Some(last) = grids.last_mut().filter(|_| groups().any(|group| group.failed > 0)) {
        let skips = groups().any(|group| group.failed > 0 && group.skipped > 0);
        let plus = if skips { "; after a +, the rest were not run" } else { "" };
        *last += &paint(DIM, format!("A number counts the cases that failed{plus}."));
        last.push('\n');
    }
    grids
}

fn grid(solutions: &[SolutionResult], groups: &[&str]) -> String {
    let mut table = Table::new("<>");
    let is = |solution: &SolutionResult, name| solution.language.as_deref() == Some(name);
    let heading = |group: &&str| match group.rsplit('/').next() {
        None | Some("") => "cases".to_owned(),
        Some(name) => shorten(&inert(name), LONGEST_HEADING),
    };
    table.header(
        ["solution", "score"].map(str::to_owned).into_iter().chain(groups.iter().map(heading)),
    );
    for solution in solutions {
        let mut name = inert(solution.name.strip_prefix("solutions/").unwrap_or(&solution.name));
        // The name of a Python file does not tell which of the two ran it.
        if is(solution, "pypy") {
            name += " (pypy)";
        } else if is(solution, "python") && solutions.iter().any(|other| is(other, "pypy")) {
            name += " (python)";
        }
        let score = solution.score.map_or("-".to_owned(), |score| format_number(score, 2));
        let cells = groups.iter().map(|name| {
            let group = solution.groups.iter().find(|group| group.name == *name);
            group.map_or_else(|| style::verdict(solution.verdict), cell)
        });
        let remark = match &solution.only_caught_by {
            _ if !solution.as_expected => {
                paint(BAD.bold(), format!("✗ expected {}", inert(&solution.expected)))
            }
            Some(case) => paint(WARN, format!("← only {}", inert(case))),
            None => String::new(),
        };
        table.row([name, score].into_iter().chain(cells).chain([remark]));
    }
    table.to_string()
}

fn cell(group: &GroupVerdict) -> String {
    match group.verdict {
        Verdict::Ac | Verdict::Skip | Verdict::Ce => style::verdict(group.verdict),
        failed => {
            let more = if group.skipped > 0 { "+" } else { "" };
            format!("{} {}{more}", style::verdict(failed), group.failed)
        }
    }
}

/// Bars to one scale, so that the gap round the limit can be seen.
fn timing(timing: &Timing) -> String {
    let runs = [&timing.slowest_right, &timing.fastest_too_slow];
    let longest = runs.into_iter().flatten().map(|run| run.cpu_ms).fold(timing.limit_ms, f64::max);
    let length = |ms: f64| ((ms / longest * BAR_WIDTH as f64).round() as usize).clamp(1, BAR_WIDTH);
    let row = |label: &str, color, run: &Measured| {
        let (over, arrow) = if run.stopped { ("over ", "→") } else { ("", "") };
        [
            label.to_owned(),
            format!("{over}{}", format_millis(run.cpu_ms)),
            paint(color, "█".repeat(length(run.cpu_ms)) + arrow),
            paint(DIM, inert(&format!("{} on {}", run.solution, run.case))),
        ]
    };
    let mut table = Table::new("<>");
    if let Some(right) = &timing.slowest_right {
        table.row(row("slowest right", GOOD, right));
    }
    let suggestion = timing.suggested_ms.map(|ms| format!("suggested: {}", format_millis(ms)));
    table.row([
        "time limit".to_owned(),
        format_millis(timing.limit_ms),
        paint(ACCENT, "─".repeat(length(timing.limit_ms) - 1) + "┤"),
        suggestion.unwrap_or_default(),
    ]);
    if let Some(slow) = &timing.fastest_too_slow {
        table.row(row("fastest too slow", WARN, slow));
    }
    table.to_string()
}

fn findings(verification: &Verification, severity: Severity, label: &str) -> String {
    let chosen = verification.findings.iter().filter(|finding| finding.severity == severity);
    chosen.map(|finding| format!("{label} {}\n", inert_block(finding.message.trim_end()))).collect()
}

pub(super) fn state(verification: &Verification) -> String {
    match verification.count(Severity::Error) {
        0 if verification.is_incomplete => paint(BAD.bold(), "Not fully checked"),
        0 if verification.checked_in_part => paint(WARN.bold(), "Checked in part"),
        0 => paint(GOOD.bold(), "Ready"),
        _ => paint(BAD.bold(), "Not ready"),
    }
}

fn conclusion(verification: &Verification) -> String {
    let (state, errors) = (state(verification), verification.count(Severity::Error));
    let warnings = count(verification.count(Severity::Warning), "warning");
    format!("{state}: {}, {warnings}\n", count(errors, "error"))
}

const HOLES_IN_FULL: usize = 8;
const UNDECIDED_LISTED: usize = 10;
const INPUT_LINES: usize = 12;
const LINE_WIDTH: usize = 160;

/// `verbose` leaves out no input and no undecided mutant.
fn mutation(mutation: &Mutation, verbose: bool) -> String {
    let most = |usual| if verbose { usize::MAX } else { usual };
    let programs: Vec<String> = mutation.programs.iter().map(|name| inert(name)).collect();
    let mut text = format!("{} of {}\n", paint(BOLD, "Mutants"), programs.join(", "));
    let holes =
        mutation.survivors.iter().filter_map(|survivor| Some((survivor, survivor.proof.as_ref()?)));
    for (index, (survivor, proof)) in holes.enumerate() {
        text += &hole(survivor, proof, index < most(HOLES_IN_FULL));
    }
    text += &undecided(mutation, most(UNDECIDED_LISTED));
    text + "\n" + &summary(mutation)
}

fn place(survivor: &Survivor) -> String {
    format!("{}:{}", inert(&survivor.file), survivor.line)
}

fn code(line: &str) -> String {
    inert(&shorten(line, LINE_WIDTH))
}

fn hole(survivor: &Survivor, proof: &Proof, with_input: bool) -> String {
    let mut body = format!(
        "{}\n{}\npasses every case, yet gets {}: {}\n",
        paint(BAD, format!("- {}", code(&survivor.before))),
        paint(GOOD, format!("+ {}", code(&survivor.after))),
        style::verdict(proof.verdict),
        inert(&proof.message)
    );
    if with_input {
        body += &match &proof.figure {
            Some(figure) if figure.rows.len() == proof.input.lines().count() => {
                explain::figure(figure)
            }
            _ => explain::first_lines("input", &proof.input, INPUT_LINES),
        };
    }
    format!("\n{} {}\n{}", paint(BAD.bold(), "hole"), place(survivor), indent("  ", &body))
}

fn undecided(mutation: &Mutation, most: usize) -> String {
    if mutation.undecided == 0 {
        return String::new();
    }
    let mut text = format!(
        "\n{} these pass every case and no input was found to fail them; they may be right or wrong\n",
        paint(WARN, "undecided:")
    );
    for survivor in mutation.survivors.iter().filter(|survivor| survivor.proof.is_none()).take(most)
    {
        let change = match survivor.after.as_str() {
            ";" | "pass" => format!("without {}", code(&survivor.before)),
            after => format!("{}  {}  {}", code(&survivor.before), paint(DIM, "→"), code(after)),
        };
        text += &format!("  {}  {change}\n", paint(DIM, place(survivor)));
    }
    if mutation.undecided > most {
        text += &format!("  and {} more; -v lists all\n", mutation.undecided - most);
    }
    text
}

fn summary(mutation: &Mutation) -> String {
    let holes =
        paint(if mutation.holes == 0 { GOOD } else { BAD.bold() }, count(mutation.holes, "hole"));
    let mut text = format!(
        "{}: {} caught, {holes}, {} undecided\n",
        count(mutation.total, "mutant"),
        mutation.caught,
        mutation.undecided
    );
    text.extend(
        mutation.notes.iter().map(|note| format!("{} {}\n", paint(WARN, "note:"), inert(note))),
    );
    text.extend(mutation.saved.iter().map(|path| format!("saved {}\n", inert(path))));
    if mutation.holes > 0 && mutation.saved.is_empty() {
        text += "--save adds the fewest cases that close the holes\n";
    }
    text
}
