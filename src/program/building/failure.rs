//! A submission that cannot run, through its own fault.

use serde::{Deserialize, Serialize};

use crate::program::plan::entry::EntryPoint;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildFailure {
    pub language: Option<String>,
    /// One line, with any hint.
    pub reason: String,
    /// What the compiler printed.
    pub output: String,
    #[serde(skip)]
    pub entry: Option<EntryPoint>,
}
