//! What small changes to a right solution show about the data.

use serde::{Deserialize, Serialize};

use super::Figure;
use crate::result::Verdict;

/// What small changes to a right solution show about the data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mutation {
    /// The mutants that compiled: `caught`, `holes` and `undecided` together.
    pub total: usize,
    /// Those that fail some case.
    pub caught: usize,
    /// Those that pass every case, and fail on an input that was found.
    pub holes: usize,
    /// Those that pass every case, and for which no such input was found.
    pub undecided: usize,
    /// The solutions that were changed.
    pub programs: Vec<String>,
    /// The holes and the undecided, in source order.
    pub survivors: Vec<Survivor>,
    /// The inputs that were added as cases.
    pub saved: Vec<String>,
    /// What limits these figures.
    pub notes: Vec<String>,
}

/// A mutant that passes every case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Survivor {
    pub file: String,
    pub line: usize,
    /// The line as the solution has it.
    pub before: String,
    /// The line as the mutant has it.
    pub after: String,
    /// Null where the mutant is undecided.
    pub proof: Option<Proof>,
}

/// An input on which a mutant fails. Long texts are cut.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Proof {
    pub verdict: Verdict,
    pub message: String,
    pub input: String,
    pub figure: Option<Figure>,
}
