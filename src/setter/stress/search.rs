//! The search for a failing input, on several threads.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::{Counterexample, Stresser};
use crate::base::{interrupt, parallel};
use crate::program::Program;
use crate::result::Verdict;

/// A search ends when either its time or its tries run out.
#[derive(Clone, Copy)]
pub struct Budget {
    pub seed: u64,
    pub time: Duration,
    /// In the [unit](Stresser::unit) of the search.
    pub tries: Option<u64>,
    pub jobs: usize,
}

pub struct Search {
    pub tried: u64,
    pub found: Option<Counterexample>,
}

#[derive(Clone, Copy, Default)]
struct Round {
    number: u64,
    size: u64,
    /// The sizes of this round and all before it.
    tried: u64,
}

#[derive(Default)]
struct State {
    latest: Option<Round>,
    /// The earliest round that ended the search.
    ending: Option<(Round, Result<Counterexample>)>,
}

impl Stresser<'_> {
    /// `progress` gets the size of each round that passed.
    pub fn search(
        &self,
        program: &Program,
        budget: &Budget,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Search> {
        let (state, started) = (Mutex::new(State::default()), Instant::now());
        let lock = || state.lock().unwrap_or_else(PoisonError::into_inner);
        let next_round = || self.next_round(&mut lock(), budget, started);
        parallel::map(budget.jobs, &vec![(); budget.jobs], |_, ()| {
            while let Some(round) = next_round() {
                interrupt::check()?;
                let Some(ending) = self.play(program, budget.seed, round).transpose() else {
                    progress(round.size);
                    continue;
                };
                let mut state = lock();
                if state.ending.as_ref().is_none_or(|(other, _)| round.number < other.number) {
                    state.ending = Some((round, ending));
                }
            }
            Ok(())
        })?;
        let State { latest, ending } = std::mem::take(&mut *lock());
        Ok(match ending {
            Some((round, found)) => Search { tried: round.tried, found: Some(found?) },
            None => Search { tried: latest.unwrap_or_default().tried, found: None },
        })
    }

    /// The first round always runs, so that nothing passes untried.
    fn next_round(&self, state: &mut State, budget: &Budget, started: Instant) -> Option<Round> {
        let (number, before) = state.latest.map_or((0, 0), |last| (last.number + 1, last.tried));
        let size = self.inputs.size(number).min(budget.tries.map_or(u64::MAX, |all| all - before));
        if size == 0 || state.ending.is_some() || (number > 0 && started.elapsed() >= budget.time) {
            return None;
        }
        state.latest = Some(Round { number, size, tried: before + size });
        state.latest
    }

    fn play(&self, program: &Program, seed: u64, round: Round) -> Result<Option<Counterexample>> {
        match self.attempt(program, self.inputs.sample(seed, round.number, round.size)?)? {
            Some(Counterexample { result, .. }) if result.verdict == Verdict::Je => {
                bail!(
                    "judge error on input {} of --seed {seed}: {}",
                    round.number + 1,
                    result.message
                )
            }
            found => Ok(found),
        }
    }
}
