//! The maze as a built-in problem.

mod explain;
mod recipe;

use std::io::Write;

use anyhow::{Result, anyhow};

use super::{Builtin, Explanation, Observation, StillFails};
use crate::base::interrupt;
use crate::input::maze::generate::{Generator, Kind};
use crate::input::maze::mistakes::{self, Run};
use crate::input::maze::{self, Maze, ParseError};
use crate::result::{Figure, Mistake};
use recipe::Recipe;

const MAZES_PER_WRITE: usize = 1024;
/// The most that the statement allows in one input.
const MOST_STRESS_MAZES: u64 = 2000;

pub struct MazeProblem;

impl Builtin for MazeProblem {
    fn name(&self) -> &'static str {
        "maze"
    }

    fn reference_args(&self) -> &'static [&'static str] {
        &["solve"]
    }

    fn validate(&self, input: &[u8]) -> Result<(), String> {
        maze::validate::validate(input)
    }

    fn solve(&self, input: &[u8]) -> Result<Vec<u8>, String> {
        Ok(maze::answers(&read(input).map_err(|error| error.to_string())?))
    }

    fn explain(&self, input: &[u8], answer: &[u8], output: &[u8]) -> Option<Explanation> {
        explain::explain(&answered_mazes(input, answer)?, output)
    }

    fn check_recipe(&self, options: &toml::Table) -> Result<(), String> {
        Recipe::read(options)?.generator(0).map(drop)
    }

    fn generate(
        &self,
        options: &toml::Table,
        seed: u64,
        input: &mut dyn Write,
        answer: &mut dyn Write,
    ) -> Result<()> {
        let recipe = Recipe::read(options).map_err(|reason| anyhow!(reason))?;
        let mut generator = recipe.generator(seed).map_err(|reason| anyhow!(reason))?;
        for done in (0..recipe.mazes).step_by(MAZES_PER_WRITE) {
            interrupt::check()?;
            let mazes = generator.take(MAZES_PER_WRITE.min(recipe.mazes - done))?;
            input.write_all(&maze::input(&mazes))?;
            answer.write_all(&maze::answers(&mazes))?;
        }
        Ok(())
    }

    fn item(&self) -> &'static str {
        "maze"
    }

    /// Small inputs come first, since a failure in one is quick to find and to shrink.
    fn stress_size(&self, round: u64) -> u64 {
        (10 << round.min(8)).min(MOST_STRESS_MAZES)
    }

    fn stress_input(&self, round: u64, seed: u64, items: u64) -> Result<Vec<u8>> {
        // Every other round has one kind alone, for a fault that adds up over an input.
        let kinds = match (round % 2, round as usize / 2) {
            (1, turn) => &Kind::ALL[turn % Kind::ALL.len()..][..1],
            _ => &Kind::ALL[..],
        };
        let mut generator = Generator::new(kinds, None, seed).map_err(|reason| anyhow!(reason))?;
        Ok(maze::input(&generator.take(items as usize)?))
    }

    fn shrink(&self, input: &[u8], still_fails: StillFails) -> Result<Vec<u8>> {
        let mut fails = |mazes: &[Maze]| still_fails(&maze::input(mazes));
        Ok(maze::input(&maze::shrink::shrink(read(input)?, &mut fails)?))
    }

    fn figures(&self, input: &[u8]) -> Vec<Figure> {
        let mazes = read(input).unwrap_or_default();
        mazes.iter().zip(1..).map(|(maze, number)| maze.figure(number)).collect()
    }

    fn name_mistake(&self, observations: &mut dyn Iterator<Item = Observation>) -> Option<Mistake> {
        let run = |seen: Observation| {
            let mazes = answered_mazes(&seen.input, &seen.answer)?;
            Some(Run::new(&mazes, seen.verdict, &seen.output, seen.cut))
        };
        mistakes::name(&observations.map(run).collect::<Option<Vec<_>>>()?)
    }
}

/// Reads an input in any encoding.
fn read(input: &[u8]) -> Result<Vec<Maze>, ParseError> {
    maze::parse(&crate::base::text::decode(input))
}

/// The mazes of a case, if it is a case of this problem.
fn answered_mazes(input: &[u8], answer: &[u8]) -> Option<Vec<Maze>> {
    let mazes = read(input).ok().filter(|mazes| !mazes.is_empty())?;
    let right = maze::answers(&mazes);
    let same_words = || {
        let [right, given] = [&right[..], answer].map(crate::base::text::decode);
        right.split_whitespace().eq(given.split_whitespace())
    };
    (right == answer || same_words()).then_some(mazes)
}
