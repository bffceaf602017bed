//! What is to be judged: cases, a scoring tree and policies, whichever format they were read from.

mod about;
mod case;
mod command;
mod excerpt;
mod expectation;
mod layer;
mod markers;
mod model;
mod names;
mod part;
mod placeholders;
mod policy;
mod read;
mod secrets;
mod select;
mod set;
mod settings;
mod spec;
mod split;
mod unmade;

pub use about::{Credits, Statement, UNKNOWN_LANGUAGE};
pub use case::{Case, CaseKind, Suite, UnitTest};
pub use command::parse_command;
pub use excerpt::Excerpt;
pub use expectation::{Expectation, ExpectedScore, Scope};
pub use layer::{Comparison, Layer, check_tolerance};
pub use model::*;
pub use names::{IdPattern, folders_of};
pub use part::{Acceptance, Aggregate, CheckerScores, Part};
pub use placeholders::{Names, placeholders_in};
pub use policy::{Action, Policy, Timing};
#[cfg(test)]
pub use read::config_schema;
pub use read::{CaseSource, Overrides, cms, load, load_all, load_each, load_one, named_file};
pub use secrets::{Withheld, walk};
pub use select::{Filter, missing_answers, require_answers, select, select_in};
pub use set::{Member, Problems, Unread};
pub use settings::*;
pub use spec::{Listing, Missing, Replacements, Spec, Unmade};
pub use split::SplitFile;
pub use unmade::{Content, MADE_EXTENSIONS, UnmadeCase, UnmadeFiles};
