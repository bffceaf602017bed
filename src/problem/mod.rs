//! What is to be judged: cases, a scoring tree and policies, whichever format they were read from.

mod about;
mod case;
mod expectation;
mod markers;
mod model;
mod names;
mod placeholders;
mod policy;
mod read;
mod secrets;
mod select;
mod settings;
mod spec;
mod split;

pub use about::{Credits, Statement, UNKNOWN_LANGUAGE};
pub use case::{Case, CaseKind, Suite, UnitTest};
pub use expectation::{Expectation, ExpectedScore, Scope};
pub use model::*;
pub use names::{IdPattern, folders_of};
pub use placeholders::{Names, parse_command, placeholders_in};
pub use policy::{Acceptance, Action, Aggregate, CheckerScores, Part, Policy, Timing};
#[cfg(test)]
pub use read::config_schema;
pub use read::{CaseSource, Overrides, cms, load, load_all, load_each, load_one, named_file};
pub use secrets::{Withheld, walk};
pub use select::{ALL_EMPTY, Excerpt, Filter, missing_answers, require_answers, select, select_in};
pub use settings::*;
pub use spec::{
    Content, Listing, MADE_EXTENSIONS, Missing, Replacements, Spec, Unmade, UnmadeCase, UnmadeFiles,
};
pub use split::SplitFile;
