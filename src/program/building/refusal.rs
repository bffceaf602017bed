//! What a compiler that made no program said, and whether the machine may be to blame.

use std::path::Path;

use crate::base::text;
use crate::base::units::{KIB, Limits};
use crate::program::plan::recipe::Recipe;
use crate::program::run::hints;
use crate::runner::{Exit, Outcome, Stop};

const LONGEST_OUTPUT: usize = 16 * KIB as usize;
/// What compilers say when the machine failed them.
const MACHINE_FAULTS: [&str; 7] = [
    "No space left on device",
    "no space left on device",
    "Disk quota exceeded",
    "esource temporarily unavailable",
    "annot allocate memory",
    "Killed signal terminated",
    "insufficient memory for the Java",
];

/// Why there is no program.
pub struct Refusal {
    pub reason: String,
    pub output: String,
    /// Whether the same sources would be refused on any day, under any load.
    pub is_certain: bool,
    /// Whether other work on the machine may be the cause.
    pub may_be_load: bool,
}

impl Refusal {
    pub fn of(recipe: &Recipe, outcome: &Outcome, limits: &Limits, output: String) -> Self {
        let is_orderly = outcome.stopped.is_none() && matches!(outcome.exit, Exit::Code(_));
        let mut reason = match is_orderly {
            true => format!("it does not compile{}", first_error(&output)),
            false => format!("the compiler was stopped: {}", outcome.describe(limits)),
        };
        if recipe.tree.get(recipe.entry()).is_some_and(|file| file.bytes.contains(&0)) {
            reason = format!("{} {}", recipe.entry_point.file, text::NUL_HINT);
        } else if let Some(hint) = hints::for_compiler(&output) {
            reason = format!("{hint} ({reason})");
        }
        let is_certain = (is_orderly
            || matches!(outcome.stopped, Some(Stop::Memory | Stop::Output)))
            && !MACHINE_FAULTS.iter().any(|fault| output.contains(fault));
        let may_be_load =
            !is_certain && !matches!(outcome.stopped, Some(Stop::Cpu | Stop::Wall | Stop::Files));
        Self { reason, output, is_certain, may_be_load }
    }
}

pub fn printed(stdout: &[u8], outcome: &Outcome, folder: &Path) -> String {
    let both = [stdout, &outcome.stderr_head].concat();
    let mut text = String::from_utf8_lossy(&both).replace(&format!("{}/", folder.display()), "");
    if text.len() > LONGEST_OUTPUT {
        text.truncate((0..=LONGEST_OUTPUT).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0));
        text += "\n… (cut short)\n";
    }
    text
}

fn first_error(output: &str) -> String {
    let messages =
        || output.lines().filter(|line| !line.starts_with([' ', '#']) && line.contains(": "));
    let is_error = |line: &&str| {
        ["rror", "undefined", "multiple definition"].iter().any(|word| line.contains(word))
    };
    // Mono's summary comes on standard output, and so before its errors.
    let messages = || messages().filter(|line| !line.starts_with("Compilation failed"));
    let line = messages().find(is_error).or(messages().next());
    line.map(|line| format!(": {}", text::shorten(line.trim_start_matches("./"), 160)))
        .unwrap_or_default()
}
