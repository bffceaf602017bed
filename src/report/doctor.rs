//! Renders what this machine has and lacks.

use std::path::Path;

use super::style::{BOLD, DIM, GOOD, Table, WARN, indent, paint};
use crate::base::text::inert;
use crate::program::Toolchain;
use crate::result::{SandboxLevel, SandboxStatus};
use crate::runner::Protection;

pub fn render(
    sandbox: &SandboxStatus,
    protections: &[Protection],
    toolchains: &[Toolchain],
    sanitizers: &[(String, Option<String>)],
    runners: &[(String, Option<String>)],
    typesetters: &[(String, Option<String>)],
    cache: &Path,
) -> String {
    let level = match sandbox.level {
        SandboxLevel::Full => paint(GOOD, "full"),
        SandboxLevel::Partial => paint(WARN, "partial"),
        SandboxLevel::None => paint(WARN, "none"),
    };
    let working = toolchains.iter().filter(|toolchain| toolchain.state.is_ok()).count();
    format!(
        "{} {level}\n{}\n{} {working} of {} work\n{}\n{}{}{}{} {}\n",
        paint(BOLD, "Sandbox:"),
        protections.iter().map(protection).collect::<String>(),
        paint(BOLD, "Languages:"),
        toolchains.len(),
        languages(toolchains),
        section("Sanitizers:", "they find the line at which a program fails", sanitizers),
        section("Runners:", "they run unit tests", runners),
        section(
            "Typesetting:",
            "typst sets a statement as PDF, and pandoc reads one in LaTeX",
            typesetters
        ),
        paint(BOLD, "Build cache:"),
        inert(&cache.to_string_lossy())
    )
}

fn mark(works: bool) -> String {
    if works { paint(GOOD, "ok     ") } else { paint(WARN, "missing") }
}

/// A cure goes on a line of its own, below the name.
fn cure(text: &str) -> String {
    indent("           ", &inert(text))
}

fn protection(protection: &Protection) -> String {
    let line = format!("  {}  {}\n", mark(protection.in_force), protection.name);
    if protection.in_force { line } else { line + &cure(&protection.cure) }
}

/// Each item has its name, and the cure if it is missing.
fn section(title: &str, purpose: &str, items: &[(String, Option<String>)]) -> String {
    let line = |(name, why): &(String, Option<String>)| {
        format!(
            "  {}  {}\n{}",
            mark(why.is_none()),
            inert(name),
            why.as_deref().map(cure).unwrap_or_default()
        )
    };
    match items.iter().map(line).collect::<String>() {
        lines if lines.is_empty() => lines,
        lines => format!("{} {purpose}\n{lines}\n", paint(BOLD, title)),
    }
}

fn languages(toolchains: &[Toolchain]) -> String {
    let mut table = Table::new("");
    for Toolchain { language, state } in toolchains {
        let found = state.iter().flat_map(|(path, version)| {
            [version.clone(), paint(DIM, inert(&path.to_string_lossy()))]
        });
        table.row([mark(state.is_ok()), inert(language)].into_iter().chain(found));
    }
    let with_cure = |(row, toolchain): (&str, &Toolchain)| {
        indent("  ", row) + &toolchain.state.as_ref().err().map(|why| cure(why)).unwrap_or_default()
    };
    table.to_string().lines().zip(toolchains).map(with_cure).collect()
}
