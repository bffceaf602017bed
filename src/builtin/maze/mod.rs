//! The maze as a built-in problem.

mod explain;
mod recipe;

use std::io::Write;

use anyhow::{Result, anyhow};

use super::{Builtin, Explanation};
use crate::interrupt;
use crate::maze::{self, Maze, ParseError};
use recipe::Recipe;

const MAZES_PER_WRITE: usize = 1024;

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
}

/// Reads an input in any encoding.
fn read(input: &[u8]) -> Result<Vec<Maze>, ParseError> {
    maze::read::parse_bytes(input).or_else(|_| maze::parse(&crate::text::decode(input)))
}

/// The mazes of a case, if it is a case of this problem.
fn answered_mazes(input: &[u8], answer: &[u8]) -> Option<Vec<Maze>> {
    let mazes = read(input).ok().filter(|mazes| !mazes.is_empty())?;
    let right = maze::answers(&mazes);
    let same_words = || {
        let [right, given] = [&right[..], answer].map(crate::text::decode);
        right.split_whitespace().eq(given.split_whitespace())
    };
    (right == answer || same_words()).then_some(mazes)
}
