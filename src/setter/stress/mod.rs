//! Runs a program against the reference on fresh inputs, and shrinks the first that it fails on.
//!
//! Each round's input follows from the seed and the round's number, and the lowest failing round
//! wins, so the result does not depend on the number of jobs.

mod feedback;
mod inputs;
mod ladder;
mod oracle;
mod save;
mod search;
mod shrink;
mod summary;
mod together;

use std::sync::Arc;

use anyhow::Result;

use crate::base::head::Head;
use crate::base::units::format_number;
use crate::judge::mistake::Seen;
use crate::judge::{Data, Judge, Trial};
use crate::problem::{Problem, Settings};
use crate::program::Program;
use crate::result::{CaseResult, Points, Verdict};
pub use feedback::failing_input;
use inputs::Inputs;
pub use inputs::Overrides;
pub use save::{home, lack_of_points, save};
pub use search::{Budget, Search};

/// The group to which `--save` adds a case.
pub const SAVED_GROUP: &str = "stress";
/// How much of a program's output a counterexample keeps.
const KEPT_OUTPUT: usize = 1 << 20;

/// Scores that differ by less than this share come from rounding.
const SCORE_NOISE: f64 = 1e-6;

/// An input with its right answer.
#[derive(Clone)]
struct Sample {
    input: Vec<u8>,
    answer: Vec<u8>,
    settings: Arc<Settings>,
    /// The group whose generator made it.
    group: Option<String>,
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
    minimal: bool,
    /// The failure before it was shrunk, where nothing vouches for the shrunk input.
    generated: Option<Box<Counterexample>>,
    settings: Arc<Settings>,
    group: Option<String>,
}

impl Counterexample {
    /// What to save as a case. An invalid input would fail right programs.
    pub fn case(&self) -> &Self {
        self.generated.as_deref().unwrap_or(self)
    }

    pub fn may_be_invalid(&self) -> bool {
        self.generated.is_some()
    }

    fn sample(&self) -> Sample {
        Sample {
            input: self.input.clone(),
            answer: self.answer.clone(),
            settings: Arc::clone(&self.settings),
            group: self.group.clone(),
        }
    }

    fn seen(&self) -> Seen<'_> {
        let (input, answer) = (Data::Bytes(&self.input), Data::Bytes(&self.answer));
        Seen { trial: Trial::new(&self.settings, input, Some(answer)), result: &self.result }
    }
}

/// Both scores, if `got` is lower than `best`. `None` stands for full marks.
pub fn lower_score(
    problem: &Problem,
    got: Option<Points>,
    best: Option<Points>,
) -> Option<(f64, f64)> {
    let full = problem.settings.max_score.unwrap_or(1.0);
    let [got, best] = [got, best].map(|points| match points {
        None => full,
        Some(Points::Share(share)) => share * full,
        Some(Points::Score(score)) => score,
    });
    (got < best - best.abs() * SCORE_NOISE).then_some((got, best))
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

    /// What a search counts: the sampler's unit, or else inputs.
    pub fn unit(&self) -> &'static str {
        self.inputs.roles.sampler.as_ref().map_or("input", |sampler| sampler.unit())
    }

    /// Whether `program` fails on another program's counterexample.
    pub fn fails(&self, program: &Program, example: &Counterexample) -> Result<bool> {
        Ok(self.attempt(program, example.sample())?.is_some())
    }

    fn attempt(&self, program: &Program, sample: Sample) -> Result<Option<Counterexample>> {
        Ok(Some(self.run(program, sample)?).filter(|run| run.result.verdict.is_failure()))
    }

    /// A run with any verdict. A lower score than the reference's makes it a wrong answer.
    fn run(&self, program: &Program, sample: Sample) -> Result<Counterexample> {
        let mut output = Head::new(KEPT_OUTPUT);
        let mut result = self.judge.trial(program, &sample.trial(), Some(&mut output))?;
        if result.verdict == Verdict::Ac
            && result.points.is_some_and(|points| points != Points::Share(1.0))
            && let Some((got, best)) = lower_score(
                self.judge.problem,
                result.points,
                self.inputs.oracle.best_points(&sample)?,
            )
        {
            let [got, best] = [got, best].map(|score| format_number(score, 6));
            result.verdict = Verdict::Wa;
            result.message = format!("scores {got}, where the reference scores {best}");
        }
        let Sample { input, answer, settings, group } = sample;
        let output = output.bytes;
        Ok(Counterexample {
            input,
            answer,
            output,
            result,
            minimal: false,
            generated: None,
            settings,
            group,
        })
    }
}
