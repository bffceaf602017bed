//! What a launcher reports during a run.

use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::sample::Activity;

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// The answer to a probe.
    Activity(Activity),
    /// `starved` means that it was stopped within its bounds, because the machine hardly ran it.
    Ended { outcome: Outcome, starved: bool },
}
