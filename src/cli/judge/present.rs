//! Writes the reports of a run, and gives its exit code.

use anyhow::Result;

use crate::cli::report_flags::ReportFlags;
use crate::cli::{Exit, Terminal, terminal};
use crate::report;
use crate::report::terminal::Verbosity;
use crate::result::{Member, Run, Set, Verdict};

pub fn present(runs: &Set<Run>, reports: &ReportFlags, terminal: &Terminal) -> Result<Exit> {
    let about = |member: &Member<Run>, text: &str| match member.name.as_str() {
        "" => text.to_owned(),
        name => format!("{name}: {text}"),
    };
    for member in &runs.problems {
        let warnings = member.result.judgement.warnings.iter();
        warnings.for_each(|warning| terminal.warn(&about(member, warning)));
    }
    let verbosity = match (terminal.quiet, terminal.verbose) {
        (true, _) => Verbosity::Quiet,
        (_, true) => Verbosity::Verbose,
        _ => Verbosity::Normal,
    };
    match runs.lone() {
        Some(run) => reports.emit(terminal, run, || report::terminal::render(run, verbosity))?,
        None => reports.emit(terminal, runs, || report::set::runs(runs, verbosity))?,
    }
    let mut exit = if runs.results().all(Run::passes) { Exit::Passed } else { Exit::Failed };
    for member in runs.problems.iter().filter(|it| it.result.judgement.verdict == Verdict::Je) {
        let judgement = &member.result.judgement;
        let case = judgement.cases.iter().find(|case| case.verdict == Verdict::Je);
        let cause =
            judgement.reason.clone().or(case.map(|it| format!("{}: {}", it.id, it.message)));
        terminal::error(&format!("judge error: {}", about(member, &cause.unwrap_or_default())));
        exit = Exit::Broken;
    }
    Ok(exit)
}

/// Writes the reports, and prints nothing else.
pub fn write(runs: &Set<Run>, reports: &ReportFlags) -> Result<()> {
    runs.lone().map_or_else(|| reports.write(runs), |run| reports.write(run))
}
