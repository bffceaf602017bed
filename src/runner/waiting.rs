//! Decides whose time it is when neither side of a dialogue works.
//!
//! At each interval minos probes both launchers. The interval is idle time only if both answer
//! that their side waits, and minos had nothing to relay from the probe to the answers. So neither
//! side is charged while the other works or is starved, nor while minos is slow or stopped.

use std::time::{Duration, Instant};

use super::sample::{Activity, MAX_SAMPLE_GAP};

const INTERVAL: Duration = Duration::from_millis(20);

/// What the program and the interactor are doing, in that order. `None` is a side that has ended.
pub type Activities = [Option<Activity>; 2];

pub struct WaitClock {
    /// When the last probe was answered.
    answered_at: Instant,
    is_probing: bool,
    /// Whether minos has had nothing to relay since the probe was sent.
    is_quiet: bool,
    /// The idle time of each side that its launcher has not been told of.
    charges: [Duration; 2],
}

impl WaitClock {
    pub fn start() -> Self {
        let charges = [Duration::ZERO; 2];
        Self { answered_at: Instant::now(), is_probing: false, is_quiet: false, charges }
    }

    /// `None` while a probe is unanswered.
    pub fn until_next_probe(&self) -> Option<Duration> {
        (!self.is_probing).then(|| INTERVAL.saturating_sub(self.answered_at.elapsed()))
    }

    /// Returns the charges to send with the probe.
    pub fn begin_probe(&mut self) -> [Duration; 2] {
        (self.is_probing, self.is_quiet) = (true, true);
        std::mem::take(&mut self.charges)
    }

    pub fn note_traffic(&mut self) {
        self.is_quiet = false;
    }

    pub fn end_probe(&mut self, activities: Activities) {
        if self.is_quiet
            && let Some(side) = idle_side(activities)
        {
            self.charges[side] = self.answered_at.elapsed().min(MAX_SAMPLE_GAP);
        }
        (self.answered_at, self.is_probing) = (Instant::now(), false);
    }
}

/// The index of the side that holds the dialogue up. A deadlock is the program's.
fn idle_side(activities: Activities) -> Option<usize> {
    match activities {
        [Some(Activity::Working), _] | [_, Some(Activity::Working)] => None,
        [None, _] | [Some(Activity::Blocked), Some(Activity::Sleeping)] => Some(1),
        [Some(_), _] => Some(0),
    }
}
