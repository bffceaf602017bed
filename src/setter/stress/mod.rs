//! Runs a program against the reference on fresh inputs, and shrinks the first that it fails on.
//!
//! Each round's input follows from the seed and the round's number, and the lowest failing round
//! wins, so the result does not depend on the number of jobs.

mod inputs;
mod save;
mod search;
mod shrink;
mod summary;
mod together;

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::Result;

use crate::judge::{Data, Judge, Trial};
use crate::problem::Settings;
use crate::program::Program;
use crate::result::CaseResult;
use inputs::Inputs;
pub use inputs::Overrides;
pub use save::{home, lack_of_points, save};
pub use search::{Budget, Search};

/// How much of a program's output a counterexample keeps.
const KEPT_OUTPUT: usize = 1 << 20;

/// An input with its right answer.
#[derive(Clone)]
struct Sample {
    input: Vec<u8>,
    answer: Vec<u8>,
    settings: Arc<Settings>,
}

impl Sample {
    fn trial(&self) -> Trial<'_> {
        Trial::new(&self.settings, Data::Bytes(&self.input), Some(Data::Bytes(&self.answer)))
    }
}

/// An input on which a program fails.
#[derive(Clone)]
pub struct Counterexample {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub output: Vec<u8>,
    pub result: CaseResult,
    /// Whether shrinking ran to its end.
    pub minimal: bool,
    settings: Arc<Settings>,
}

impl Counterexample {
    fn sample(&self) -> Sample {
        let Self { input, answer, settings, .. } = self.clone();
        Sample { input, answer, settings }
    }
}

/// Stress-tests any number of programs on one problem, from any thread.
pub struct Stresser<'a> {
    judge: &'a Judge<'a>,
    inputs: Inputs<'a>,
}

impl<'a> Stresser<'a> {
    pub fn new(judge: &'a Judge<'a>, overrides: &Overrides) -> Result<Self> {
        Ok(Self { judge, inputs: Inputs::new(judge, overrides)? })
    }

    /// What a search counts: a built-in problem's items, or else inputs.
    pub fn unit(&self) -> &'static str {
        self.inputs.builtin().map_or("input", |builtin| builtin.item())
    }

    /// Whether `program` fails on another program's counterexample.
    pub fn fails(&self, program: &Program, example: &Counterexample) -> Result<bool> {
        Ok(self.attempt(program, example.sample())?.is_some())
    }

    fn attempt(&self, program: &Program, sample: Sample) -> Result<Option<Counterexample>> {
        let mut output = Start(Vec::new());
        let result = self.judge.trial(program, &sample.trial(), Some(&mut output))?;
        let Sample { input, answer, settings } = sample;
        let (failed, output) = (result.verdict.is_failure(), output.0);
        Ok(failed.then_some(Counterexample {
            input,
            answer,
            output,
            result,
            minimal: false,
            settings,
        }))
    }
}

/// Keeps the start of what is written to it.
struct Start(Vec<u8>);

impl Write for Start {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend(&bytes[..bytes.len().min(KEPT_OUTPUT - self.0.len())]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
