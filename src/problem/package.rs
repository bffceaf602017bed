//! What a Kattis package adds to the problem model.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use super::{Case, Part, Problem, Scope};
use crate::program::Source;

pub struct Package {
    /// The folder or zip that the user named.
    pub origin: PathBuf,
    /// In the package's own order.
    pub cases: Vec<Case>,
    /// Empty for a pass-fail problem.
    pub parts: Vec<Part>,
    /// By language name: the folder of code that is added to each submission.
    pub included: BTreeMap<String, PathBuf>,
    /// By case id.
    pub input_args: HashMap<String, Arc<InputArgs>>,
    pub timing: Timing,
    /// Holds an unpacked zip, and programs with their constants filled in.
    pub scratch: Option<TempDir>,
}

/// The arguments of the input validators for one case.
#[derive(Clone, Debug, Default)]
pub struct InputArgs {
    pub for_all: Vec<String>,
    pub by_name: BTreeMap<String, Vec<String>>,
}

/// How the time limit follows from the package's solutions.
#[derive(Clone, Debug)]
pub struct Timing {
    /// Whether the limit is still to be measured, since neither the package nor a flag states it.
    pub pending: bool,
    /// The least ratio of the limit to the slowest run that must be in time.
    pub above_right: f64,
    /// The least ratio of a run that must be too slow to the limit.
    pub below_slow: f64,
    /// The limit is a multiple of this many seconds.
    pub resolution: f64,
    /// The solutions that must be in time, each with the cases on which it must.
    pub in_time: Vec<(Source, Vec<Scope>)>,
}

impl Package {
    pub fn is_scored(&self) -> bool {
        !self.parts.is_empty()
    }

    pub(super) fn validator_args(&self, validator: &Source, case: &Case) -> Vec<String> {
        let (Some(args), Source::Path { path, .. }) = (self.input_args.get(&case.id), validator)
        else {
            return Vec::new();
        };
        let mut names = [path.file_name(), path.file_stem()].into_iter().flatten();
        let own = names.find_map(|name| args.by_name.get(name.to_str()?));
        let of_case = case.invocation.iter().flat_map(|invocation| &invocation.args);
        own.unwrap_or(&args.for_all).iter().chain(of_case).cloned().collect()
    }
}

impl Problem {
    /// The margins that a package asks for: the time limit over the slowest right solution, and
    /// a too slow solution over the time limit.
    pub fn time_margins(&self) -> Option<(f64, f64)> {
        self.package.as_ref().map(|package| (package.timing.above_right, package.timing.below_slow))
    }
}
