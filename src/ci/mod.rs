//! What makes a run a CI gate: baselines, repeats, blessing, shards and watching.

pub mod baseline;
pub mod bless;
pub mod identity;
pub mod inputs;
pub mod locate;
pub mod merge;
pub mod repeat;
pub mod split;
pub mod stored;
pub mod watch;

mod slowdown;
