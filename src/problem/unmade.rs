//! Cases that a package describes and does not hold. They are made in the cache, never in it.

use std::path::PathBuf;
use std::sync::Arc;

use super::settings::Settings;
use crate::program::Source;

/// Every name is a path below the folder that is to be filled.
#[derive(Default)]
pub struct UnmadeFiles {
    pub cases: Vec<UnmadeCase>,
    /// Each id with the id of the case whose files it shares.
    pub links: Vec<(String, String)>,
    /// Files that belong to no case, with their text.
    pub others: Vec<(String, String)>,
}

pub struct UnmadeCase {
    pub id: String,
    /// With its arguments for each try. It prints the input, or writes `testcase.EXTENSION`.
    pub generator: Option<(Source, Vec<Vec<String>>)>,
    /// The generator's file that is the input, where one run writes those of many cases. A number
    /// may be written with zeros before it.
    pub written: Option<String>,
    /// By extension. They replace the generator's, and a later one an earlier.
    pub given: Vec<(String, Content)>,
    /// What makes the answer if there is none yet.
    pub solution: Option<Source>,
    /// With these the solution runs as a submission does, with any interactor and named files.
    pub judged_by: Option<Arc<Settings>>,
}

pub enum Content {
    Text(String),
    CopyOf(PathBuf),
}

/// The extensions of the files that a made case may have.
pub const MADE_EXTENSIONS: [&str; 4] = ["in", "ans", "out", "yaml"];
