//! Problems that minos knows by itself. The engine sees them only through [`Builtin`].

mod maze;

use std::io::Write;

use anyhow::Result;

use crate::result::Figure;

pub static MAZE: &dyn Builtin = &maze::MazeProblem;

/// What a built-in problem can say about a wrong output.
pub struct Explanation {
    /// Such as `maze 4: expected 22, got 30`.
    pub message: String,
    pub figure: Option<Figure>,
}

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
}

/// Every built-in problem.
pub fn all() -> &'static [&'static dyn Builtin] {
    std::slice::from_ref(&MAZE)
}
