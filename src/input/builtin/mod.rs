//! Problems that minos knows by itself. The engine sees them only through [`Builtin`].

mod maze;

use std::io::Write;

use anyhow::Result;

use crate::result::Verdict;
use crate::result::{Figure, Mistake};

pub static MAZE: &dyn Builtin = &maze::MazeProblem;

/// What a built-in problem can say about a wrong output.
pub struct Explanation {
    /// Such as `maze 4: expected 22, got 30`.
    pub message: String,
    pub figure: Option<Figure>,
}

/// What a program did on one input.
pub struct Observation {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub verdict: Verdict,
    /// Empty unless the verdict is `WA`.
    pub output: Vec<u8>,
    /// Whether `output` is only the start of what the program printed.
    pub cut: bool,
}

/// Says whether a program still fails on an input as it did before.
pub type StillFails<'a> = &'a mut dyn FnMut(&[u8]) -> Result<bool>;

pub trait Builtin: Sync {
    /// The value of `builtin` in `judge.toml`.
    fn name(&self) -> &'static str;

    /// The arguments that make the minos executable act as the reference solution.
    fn reference_args(&self) -> &'static [&'static str];

    /// Checks an input strictly. The error names the line and the cure.
    fn validate(&self, input: &[u8]) -> Result<(), String>;

    /// The right output.
    fn solve(&self, input: &[u8]) -> Result<Vec<u8>, String>;

    /// Says where `output` first goes wrong. `None` unless `input` is this problem's and
    /// `answer` is its right answer.
    fn explain(&self, input: &[u8], answer: &[u8], output: &[u8]) -> Option<Explanation>;

    /// Checks the keys of one `generate` entry, without its `count`. The error starts with the
    /// key in backticks.
    fn check_recipe(&self, options: &toml::Table) -> Result<(), String>;

    /// Writes one case, in constant memory.
    fn generate(
        &self,
        options: &toml::Table,
        seed: u64,
        input: &mut dyn Write,
        answer: &mut dyn Write,
    ) -> Result<()>;

    /// What an input holds many of, such as `maze`.
    fn item(&self) -> &'static str;

    /// How many items the input of a stress search's round should hold. Rounds count from 0.
    fn stress_size(&self, round: u64) -> u64;

    fn stress_input(&self, round: u64, seed: u64, items: u64) -> Result<Vec<u8>>;

    /// A valid input that still fails and is as plain as can be.
    fn shrink(&self, input: &[u8], still_fails: StillFails) -> Result<Vec<u8>>;

    /// One figure for each item of an input.
    fn figures(&self, input: &[u8]) -> Vec<Figure>;

    /// The one mistake that the observations single out, if they are all of this problem.
    fn name_mistake(&self, observations: &mut dyn Iterator<Item = Observation>) -> Option<Mistake>;
}

/// Every built-in problem.
pub fn all() -> &'static [&'static dyn Builtin] {
    std::slice::from_ref(&MAZE)
}
