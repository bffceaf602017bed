//! A teacher's unit tests, and what runs them on a solution that has been built.
//!
//! `framework` is the table of runners. `files` reads the teacher's files, `stage` puts them together
//! with a solution, and `script` runs the commands that build the two.

mod files;
mod framework;
mod jest;
mod junit;
mod native;
mod plan;
mod python;
mod script;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::text::paths::file_of;
use crate::program::source::tree::Tree;

pub use files::{Offer, files_in, files_read};
pub use framework::{Comparison, Framework, Selects, Step};
#[cfg(fuzzing)]
pub use junit::fuzz as fuzz_java_build;
pub use stage::{Stage, Staged};

/// The tests of one group. A problem has them as they are stated, and a case as the reference's run
/// has settled them: with one runner, the files that the run needed, and the tests that it found.
#[derive(Clone, Debug, Default)]
pub struct Tests {
    /// The runners to try, in order.
    pub frameworks: Vec<Framework>,
    /// The teacher's files, by their paths in the working folder.
    pub files: Tree,
    /// Where each of `files` was read from.
    pub origins: BTreeMap<String, PathBuf>,
    /// The files that the `tests` key names.
    pub roots: Vec<String>,
    /// The same as a runner is told them, so that a folder is one name.
    pub targets: Vec<String>,
    /// The files that the group's `files` gives, which a submission's run gets even if none is read.
    pub stated: BTreeSet<String>,
    /// The names of every group's test files, none of which is taken from a submission.
    pub reserved: Vec<String>,
    pub naming: Naming,
    /// Why a failure may be the fault of how the tests were decoded.
    pub doubt: Option<String>,
    /// Whether the problem leaves it to minos to choose among `frameworks`.
    pub is_plain_path: bool,
    /// Whether the group states `scoring`, which weights otherwise decide.
    pub states_scoring: bool,
    pub listed: Vec<Test>,
    /// What Maven or Gradle has said of them.
    pub answer: Option<Answer>,
    /// The commands of each listed test, where an `autograding.json` gives them.
    pub steps: Vec<Step>,
    /// Whether the reference's run ends with status 0.
    pub exits_cleanly: bool,
    /// Whether a hidden test is among `files`, where a submission can read it.
    pub holds_secrets: bool,
}

/// What the teacher's Maven or Gradle build file means for the tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    /// Why the tool could not be asked, so that only the declared dependencies count.
    pub warning: Option<String>,
    jars: Vec<String>,
    /// The compiler's options for the solution, and for the tests.
    options: [String; 2],
    flags: Vec<String>,
    env: BTreeMap<String, String>,
    /// What `junit/Choice.java` is told of the tests that the tool runs.
    targets: Vec<String>,
    /// The teacher's files that the tool has read.
    read: BTreeSet<String>,
}

impl Answer {
    /// It covers what a submission is built and run with, wherever the machine keeps its jars.
    pub fn digest(&self) -> Digest {
        let jars = Vec::from_iter(self.jars.iter().map(|jar| file_of(jar)));
        Digest::of((jars, &self.options, &self.flags, &self.env))
    }
}

/// The names by which the tests ask for a solution's files.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Naming {
    /// The paths of the reference's files.
    pub known: Vec<String>,
    /// The files that the tests import. With none, a submission takes the names in `known`.
    pub wanted: BTreeSet<String>,
}

/// One test, or one run of a parametrised test, as its runner reports it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Test {
    /// Its identity. The runs of one test end in `#1`, `#2` and so on. What comes before any `/` or
    /// `:` in it names something that holds it, such as a file or a class.
    pub name: String,
    /// What its case is named after. `::` separates the parts.
    pub label: String,
    /// What tells the runner to run it.
    pub selector: String,
    /// The teacher's file that holds it, or nothing where the runner does not say.
    pub file: String,
    /// Gradescope's `@weight`.
    pub weight: Option<f64>,
    /// Whether Gradescope's `@visibility` keeps it from students.
    pub is_hidden: bool,
    /// Whether it compares with a value that equals everything, such as `unittest.mock.ANY`.
    pub has_wildcard: bool,
    /// Whether no run of the same test follows it. It then answers for any that a submission adds.
    pub is_last_run: bool,
}

impl Test {
    /// The name of the run that would follow the one called `name`.
    pub fn next_run(name: &str) -> Option<String> {
        let (test, number) = name.rsplit_once('#')?;
        Some(format!("{test}#{}", number.parse::<usize>().ok()?.checked_add(1)?))
    }
}

impl Tests {
    /// The runner that has been settled on.
    pub fn framework(&self) -> &Framework {
        &self.frameworks[0]
    }

    /// Where the files that the `tests` key names were read from.
    pub fn named_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.roots.iter().filter_map(|name| self.origins.get(name))
    }

    /// It holds no path outside the working folder, so it is the same in any copy of the problem.
    pub fn digest(&self) -> Digest {
        let Self { frameworks, files, targets, naming, holds_secrets, is_plain_path, .. } = self;
        let answer = self.answer.as_ref().map(Answer::digest);
        Digest::of((frameworks, files, targets, naming, holds_secrets, is_plain_path, answer))
    }
}
