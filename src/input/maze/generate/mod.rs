//! Makes mazes whose answers are known.
//!
//! Walls scattered at random nearly always leave a route of 16 steps. So a maze starts as a bare
//! route of the wanted length, and walls are then opened only where that makes it no shorter.

mod build;
mod kind;
mod open_routes;
mod walled_routes;
mod wide;

use std::ops::RangeInclusive;

use anyhow::{Context, Result};

use super::Maze;
use crate::base::rng::Rng;
pub use kind::Kind;

pub const SHORTEST: u32 = 16;
/// The longest answer within a walled border.
pub const LONGEST_WALLED: u32 = 40;
/// The longest answer of all.
pub const LONGEST: u32 = 60;

/// Far more than any kind needs, so that no request can loop.
const ATTEMPTS: usize = 100_000;

/// Deals every card once before any comes again, so that even a few draws are evenly spread.
struct Deck<T> {
    cards: Vec<T>,
    left: usize,
}

impl<T> Deck<T> {
    fn new(cards: Vec<T>) -> Self {
        Self { cards, left: 0 }
    }

    fn deal(&mut self, rng: &mut Rng) -> Option<&mut T> {
        if self.left == 0 {
            rng.shuffle(&mut self.cards);
            self.left = self.cards.len();
        }
        self.left = self.left.checked_sub(1)?;
        self.cards.get_mut(self.left)
    }
}

/// An endless supply of mazes, with equal shares of its kinds and of their answers.
pub struct Generator {
    rng: Rng,
    kinds: Deck<(Kind, Deck<u32>)>,
}

impl Generator {
    /// The error says why a kind cannot have such `steps`.
    pub fn new(
        kinds: &[Kind],
        steps: Option<&RangeInclusive<u32>>,
        seed: u64,
    ) -> Result<Self, String> {
        let with_lengths = |&kind: &Kind| Ok((kind, Deck::new(kind.lengths(steps)?)));
        let kinds = kinds.iter().map(with_lengths).collect::<Result<_, String>>()?;
        Ok(Self { rng: Rng::new(seed), kinds: Deck::new(kinds) })
    }

    pub fn take(&mut self, mazes: usize) -> Result<Vec<Maze>> {
        (0..mazes).map(|_| self.maze()).collect()
    }

    fn maze(&mut self) -> Result<Maze> {
        let rng = &mut self.rng;
        let (kind, lengths) = self.kinds.deal(rng).context("no kind of maze was asked for")?;
        let steps = *lengths.deal(rng).context("no answer was asked for")?;
        (0..ATTEMPTS)
            .find_map(|_| build::attempt(*kind, steps, rng))
            .with_context(|| format!("found no {} maze of {steps} steps", kind.name()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_request_succeeds_long_before_the_attempts_run_out() {
        let mut rng = Rng::new(1);
        for kind in Kind::ALL {
            let widest = Some(&(0..=LONGEST)).filter(|_| kind == Kind::Scatter);
            for steps in kind.lengths(widest).unwrap() {
                let attempts = (0..ATTEMPTS / 100).map(|_| build::attempt(kind, steps, &mut rng));
                assert!(attempts.flatten().nth(9).is_some(), "{kind:?} of {steps} steps");
            }
        }
    }
}
