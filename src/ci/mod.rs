//! What makes a run a CI gate: baselines, a second build, repeats, blessing, shards and watching.

pub mod against;
pub mod baseline;
pub mod bless;
pub mod identity;
pub mod locate;
pub mod output;
pub mod repeat;
pub mod stored;
pub mod watch;

use crate::judge::{Output, Trial};
use crate::result::CaseResult;

/// Runs the program once, and keeps all that it wrote.
pub type RunCase<'a> = &'a dyn Fn(&Trial) -> anyhow::Result<(CaseResult, Output)>;
