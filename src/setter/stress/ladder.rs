//! The inputs that a search draws from a format: small ones first, and then all sizes in turn.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::base::rng;
use crate::input::format::Format;
use crate::input::format::generate::{Generator, TOP_LEVEL};

/// A failure on a small input is quick to find and to shrink.
const FIRST_LEVELS: [u8; 24] =
    [0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 2, 1, 2, 2, 1, 2, 2, 2, 3, 2, 3, 3, 3, 4];
const LATER_LEVELS: [u8; 12] = [TOP_LEVEL, 1, 2, 0, 2, 3, 1, 2, 4, 2, 3, 1];
/// The first large inputs are those that a group's cases open with, which reach every bound.
const OPENING: u64 = 8;

pub struct Ladder {
    /// No input is drawn above this level.
    ceiling: AtomicU8,
}

impl Ladder {
    pub fn new(ceiling: u8) -> Self {
        Self { ceiling: AtomicU8::new(ceiling) }
    }

    /// With its level. Later attempts are small, since those more easily meet a condition.
    pub fn draw(
        &self,
        format: &Format,
        round: u64,
        attempt: usize,
        seed: u64,
    ) -> Option<(u8, Vec<u8>)> {
        let (generator, seed) =
            (Generator::newest(format), rng::derive(seed, "attempt", attempt as u64));
        let later = round.saturating_sub(FIRST_LEVELS.len() as u64);
        let (lap, turn) = (later / LATER_LEVELS.len() as u64, later as usize % LATER_LEVELS.len());
        let level = match attempt {
            ..4 => *FIRST_LEVELS.get(round as usize).unwrap_or(&LATER_LEVELS[turn]),
            _ => attempt as u8 % 4,
        };
        let level = level.min(self.ceiling.load(Ordering::Relaxed));
        let input = match level == TOP_LEVEL && lap < OPENING {
            true => generator.case(1 + lap as usize, attempt, seed),
            false => generator.sample(level, seed),
        };
        Some((level, input?))
    }

    /// Keeps later inputs below this level. False where there is none below.
    pub fn stay_below(&self, level: u8) -> bool {
        self.ceiling.fetch_min(level.saturating_sub(1), Ordering::Relaxed);
        level > 0
    }

    pub fn is_lowered(&self) -> bool {
        self.ceiling.load(Ordering::Relaxed) < TOP_LEVEL
    }
}
