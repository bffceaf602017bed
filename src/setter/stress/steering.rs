//! Shares an explorer among the threads of a search, so that its inputs do not depend on how many
//! there are or on how fast they run.
//!
//! A small input is proposed after just the lessons of those that lie some way before it, in their
//! order. The rounds between can run side by side. Large inputs teach nothing, and only their place
//! among the small ones can depend on time.

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::base::{interrupt, sync};
use crate::input::format::generate::{Explorer, Lesson, Proposal, Source};

/// How often a thread that waits looks for an interruption, after which no lesson may come.
const GLANCE: Duration = Duration::from_millis(50);

/// In a search that is bounded by time alone, large inputs may take so much longer than the small ones.
const LARGE_LEAD: Duration = Duration::from_secs(2);

/// How many lessons the small input with this number rests on. The gap is narrow while each lesson tells much,
/// and then grows to keep many cores busy.
fn lessons_before(number: u64) -> u64 {
    number.saturating_sub((number / 4).clamp(6, 256))
}

pub struct Steering {
    shared: Mutex<(Explorer, State)>,
    reported: Condvar,
}

#[derive(Default)]
struct State {
    /// How many rounds have an input, how many of those are small, and how many of these are learnt from.
    dealt: u64,
    proposed: u64,
    learnt: u64,
    /// The proposals that their rounds have yet to take, and the outcomes that are yet to be learnt.
    ready: HashMap<u64, (Option<u64>, Proposal)>,
    outcomes: HashMap<u64, (Proposal, Result<Lesson, String>)>,
    large_rounds: HashSet<u64>,
    /// The time that rounds have taken with small inputs, and with large ones.
    times: [Duration; 2],
    has_shunned: bool,
}

impl Steering {
    pub fn new(explorer: Explorer) -> Self {
        Self { shared: Mutex::new((explorer, State::default())), reported: Condvar::new() }
    }

    /// A small input comes with the number under which the caller must [`report`](Self::report) on it.
    /// Gives `None` once the explorer is spent, and an error if that was before any input was valid.
    pub fn proposal(&self, round: u64) -> Result<Option<(Option<u64>, Proposal)>> {
        let mut shared = sync::lock(&self.shared);
        while shared.1.dealt <= round {
            let (explorer, state) = &mut *shared;
            let (next, is_spent) = (state.proposed, explorer.is_spent());
            if state.learnt < if is_spent { next } else { lessons_before(next) } {
                if let Some((proposal, outcome)) = state.outcomes.remove(&state.learnt) {
                    explorer.learn(&proposal, &outcome);
                    state.learnt += 1;
                } else {
                    interrupt::check()?;
                    let woken = self.reported.wait_timeout(shared, GLANCE);
                    shared = woken.unwrap_or_else(PoisonError::into_inner).0;
                }
            } else if is_spent {
                let Some(why) = explorer.failure() else { break };
                bail!(why);
            } else if state.times[1] <= state.times[0] + LARGE_LEAD
                && let Some(large) = explorer.propose_large()
            {
                state.large_rounds.insert(state.dealt);
                state.ready.insert(state.dealt, (None, large));
                state.dealt += 1;
            } else if let Some(small) = explorer.propose() {
                state.ready.insert(state.dealt, (Some(next), small));
                (state.dealt, state.proposed) = (state.dealt + 1, next + 1);
            }
        }
        Ok(shared.1.ready.remove(&round))
    }

    pub fn report(&self, number: u64, proposal: Proposal, outcome: Result<Lesson, String>) {
        sync::lock(&self.shared).1.outcomes.insert(number, (proposal, outcome));
        self.reported.notify_all();
    }

    /// Notes how long a round took, by which large inputs are put off.
    pub fn charge(&self, round: u64, time: Duration) {
        let state = &mut sync::lock(&self.shared).1;
        let is_large = state.large_rounds.remove(&round);
        state.times[usize::from(is_large)] += time;
    }

    /// This acts at once and not in its turn, since each further input that is too slow costs seconds.
    pub fn shun(&self, source: Source) {
        let (explorer, state) = &mut *sync::lock(&self.shared);
        explorer.shun(source);
        state.has_shunned = true;
    }

    pub fn has_shunned(&self) -> bool {
        sync::lock(&self.shared).1.has_shunned
    }

    pub fn is_spent(&self) -> bool {
        sync::lock(&self.shared).0.is_spent()
    }
}
