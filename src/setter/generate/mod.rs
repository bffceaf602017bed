//! Makes cases, from the plan in `judge.toml` or from flags alone.
//!
//! Every file is drafted apart from the cases and takes its name only once its case is whole. A
//! manifest in the case folder holds the digest of each file written, so that a file which a
//! person wrote or edited is never replaced or removed.

mod batch;
mod folder;
mod ledger;
mod maker;
mod manifest;
mod memo;
mod plan;
mod tools;
mod update;

use std::path::PathBuf;

pub use batch::Batch;
pub use ledger::cleaned_digest;
pub use plan::{Origin, fill_in, origins};
pub use tools::{Attempt, Fault, Tools};
pub use update::{MANIFEST, duplicates, update};

use crate::base::digest::Digest;

/// The most cases that one run makes.
pub const MOST_CASES: usize = 1_000_000;

/// How a run is made.
pub struct Options<'a> {
    /// Compare with the case folder, and leave it as it is.
    pub check: bool,
    pub jobs: usize,
    /// Told the total each time that one more case is done.
    pub on_case: &'a (dyn Fn(usize) + Sync),
}

/// What a run found and, unless it only checked, did.
#[derive(Default)]
pub struct Summary {
    pub cases: usize,
    /// Every file that was not as planned, in case order.
    pub differences: Vec<(PathBuf, Difference)>,
    pub failures: Vec<Failure>,
    /// How many cases were not tried, after so many failures.
    pub skipped: usize,
    /// The seed, where none was stated.
    pub drawn_seed: Option<u64>,
    pub warnings: Vec<String>,
}

/// How a file differs from the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    Missing,
    /// Written by minos, but not what the plan gives now.
    Outdated,
    /// As minos wrote it, but no longer in the plan.
    Stale,
    /// Changed since minos wrote it.
    Edited,
    /// In the place of a planned file, but minos did not write it.
    Foreign,
}

impl Difference {
    pub const CURE_FOR_KEPT: &str = "rename the case to make it your own, or delete the file";

    /// Whether the file is a person's, which minos leaves alone.
    pub fn is_kept(self) -> bool {
        matches!(self, Self::Edited | Self::Foreign)
    }

    /// Follows the file's name in a sentence.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Missing => "is missing",
            Self::Outdated => "is out of date",
            Self::Stale => "is stale: the plan no longer has it",
            Self::Edited => "was edited by hand",
            Self::Foreign => "differs from the plan, and minos did not write it",
        }
    }
}

/// Why a case could not be made.
#[derive(Debug)]
pub struct Failure {
    pub case: String,
    /// The first line says what failed. The rest may give the command and its standard error.
    pub message: String,
    /// Whether the fault showed on the input that is in the case folder.
    pub on_stored_input: bool,
}
