//! The maze in each of a problem's roles.

use std::sync::Arc;

use anyhow::{Error, Result};

use super::generate::{self, Kind};
use super::mistakes::{self, Run};
use super::recipe::Recipe;
use super::{Maze, ParseError, answers, explain, shrink, validate};
use crate::base::text;
use crate::input::roles::{
    Explainer, Explanation, Generator, Observation, RecipeReader, Roles, Sampler, Shrinker, Solver,
    StillFails, Validator,
};
use crate::result::{Figure, Mistake};

/// The most that the statement allows in one input.
const MOST_SAMPLED: u64 = 2000;

struct Mazes;

pub fn all() -> Roles {
    Roles {
        validator: Some(Arc::new(Mazes)),
        recipes: Some(Arc::new(Mazes)),
        sampler: Some(Arc::new(Mazes)),
        solver: Some(Arc::new(Mazes)),
        shrinker: Some(Arc::new(Mazes)),
        explainer: Some(Arc::new(Mazes)),
        format: None,
    }
}

impl Validator for Mazes {
    fn validate(&self, input: &[u8]) -> Result<(), String> {
        validate::validate(input)
    }

    fn as_cpp(&self) -> String {
        include_str!("standalone/validate.cpp").to_owned()
    }
}

impl RecipeReader for Mazes {
    fn generator(&self, keys: &toml::Table) -> Result<Arc<dyn Generator>, String> {
        Ok(Arc::new(Recipe::read(keys)?))
    }
}

impl Sampler for Mazes {
    fn unit(&self) -> &'static str {
        "maze"
    }

    /// Small inputs come first, since a failure in one is quick to find and to shrink.
    fn size(&self, round: u64) -> u64 {
        (10 << round.min(8)).min(MOST_SAMPLED)
    }

    fn sample(&self, round: u64, seed: u64, size: u64) -> Result<Vec<u8>> {
        // Every other round has one kind alone, for a fault that adds up over an input.
        let kinds = match (round % 2, round as usize / 2) {
            (1, turn) => &Kind::ALL[turn % Kind::ALL.len()..][..1],
            _ => &Kind::ALL[..],
        };
        let mut generator = generate::Generator::new(kinds, None, seed).map_err(Error::msg)?;
        Ok(super::input(&generator.take(size as usize)?))
    }

    fn easy_sample(&self) -> Result<Vec<u8>> {
        Ok(super::input(&[Maze::ROOM]))
    }
}

impl Solver for Mazes {
    fn solve(&self, input: &[u8]) -> Result<Vec<u8>, String> {
        Ok(answers(&read(input).map_err(|error| error.to_string())?))
    }

    fn reference_args(&self) -> &'static [&'static str] {
        &["solve"]
    }

    fn as_cpp(&self) -> String {
        include_str!("standalone/solve.cpp").to_owned()
    }
}

impl Shrinker for Mazes {
    fn shrink(&self, input: &[u8], still_fails: StillFails) -> Result<Vec<u8>> {
        let mut fails = |mazes: &[Maze]| still_fails(&super::input(mazes));
        Ok(super::input(&shrink::shrink(read(input)?, &mut fails)?))
    }
}

impl Explainer for Mazes {
    fn explain(&self, input: &[u8], answer: &[u8], output: &[u8]) -> Option<Explanation> {
        explain::explain(&answered(input, answer)?, output)
    }

    fn figures(&self, input: &[u8]) -> Vec<Figure> {
        let mazes = read(input).unwrap_or_default();
        mazes.iter().zip(1..).map(|(maze, number)| maze.figure(number)).collect()
    }

    fn name_mistake(&self, observations: &mut dyn Iterator<Item = Observation>) -> Option<Mistake> {
        mistakes::name(&observations.map(|seen| run(&seen)).collect::<Option<Vec<_>>>()?)
    }

    fn shows(&self, observation: &Observation, mistake: &Mistake) -> bool {
        run(observation).is_some_and(|run| mistakes::shows(&run, mistake))
    }
}

fn read(input: &[u8]) -> Result<Vec<Maze>, ParseError> {
    super::parse(&text::decode(input))
}

fn run(seen: &Observation) -> Option<Run> {
    Some(Run::new(&answered(&seen.input, &seen.answer)?, seen.verdict, &seen.output, seen.cut))
}

/// The mazes of a case, if it is a case of this problem.
fn answered(input: &[u8], answer: &[u8]) -> Option<Vec<Maze>> {
    let mazes = read(input).ok().filter(|mazes| !mazes.is_empty())?;
    let [right, given] = [&answers(&mazes)[..], answer].map(text::decode);
    right.split_whitespace().eq(given.split_whitespace()).then_some(mazes)
}
