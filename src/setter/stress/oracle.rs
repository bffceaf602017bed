//! Says whether an input of a search is valid, and what its right answer is.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Sample;
use crate::input::roles::Solver;
use crate::judge::{Data, Judge, TOOL_LIMITS, Trial};
use crate::problem::{Checker, Settings};
use crate::program::Source;
use crate::result::{Points, Verdict};
use crate::setter::generate::{Attempt, Fault, Tools};

const LEAST_REFERENCE_TIME: Duration = Duration::from_secs(2);

/// How long the reference gets for an input that the search can do without.
pub fn patience(settings: &Settings) -> Duration {
    (settings.limits.time * 2).max(LEAST_REFERENCE_TIME)
}

enum Answers {
    Solver(Arc<dyn Solver>),
    Program(Source),
    /// The interactor knows what is right.
    Unneeded,
}

pub struct Oracle<'a> {
    judge: &'a Judge<'a>,
    answers: Answers,
    reference: Option<Source>,
}

impl<'a> Oracle<'a> {
    /// `given` takes the place of both the solver and the problem's reference.
    pub fn new(
        judge: &'a Judge<'a>,
        solver: Option<&Arc<dyn Solver>>,
        given: Option<&Source>,
    ) -> Result<Self> {
        let problem = judge.problem;
        let reference =
            given.map(|it| problem.as_reference(it.clone())).or(problem.reference.clone());
        // A checker after an interactor may compare with what that wrote for the reference.
        let wants_answer = matches!(problem.settings.checker, Checker::Programs(_));
        let answers = match (&reference, solver) {
            (_, Some(solver)) if given.is_none() => Answers::Solver(Arc::clone(solver)),
            _ if problem.settings.interactor.is_some()
                && !(wants_answer && reference.is_some()) =>
            {
                Answers::Unneeded
            }
            (Some(source), _) => Answers::Program(source.clone()),
            (None, _) => bail!(
                "there is no reference to compare with; give --reference PROGRAM, or set \
                 `reference` in judge.toml"
            ),
        };
        Ok(Self { judge, answers, reference })
    }

    /// The score that the checker gives the reference. `None` stands for full marks.
    pub fn best_points(&self, sample: &Sample) -> Result<Option<Points>> {
        let Some(reference) = &self.reference else { return Ok(None) };
        let settings = Settings { limits: TOOL_LIMITS, ..Settings::clone(&sample.settings) };
        let trial = Trial { settings: &settings, ..sample.trial() };
        let result = self.judge.trial(&*self.judge.tool(reference)?, &trial, None)?;
        ensure!(
            result.verdict == Verdict::Ac || result.points.is_some(),
            "the reference {} got {}: {}",
            reference.name(),
            result.verdict,
            result.message
        );
        Ok(result.points)
    }

    /// Adds the answer to an input. The inner error says why the input has none.
    pub fn answered(
        &self,
        input: Vec<u8>,
        settings: &Arc<Settings>,
        group: Option<&str>,
        time: Duration,
    ) -> Result<Result<Sample, String>> {
        if let Some(reason) = self.why_invalid(&input, settings, group)? {
            let problem = &self.judge.problem.name;
            return Ok(Err(format!("a generated input is not valid for {problem}: {reason}")));
        }
        let answer = self.answer(&input, settings, time)?.map_err(|fault| fault.message);
        let (settings, group) = (Arc::clone(settings), group.map(str::to_owned));
        Ok(answer.map(|answer| Sample { input, answer, settings, group }))
    }

    pub fn answer(&self, input: &[u8], settings: &Settings, time: Duration) -> Attempt<Vec<u8>> {
        match &self.answers {
            Answers::Solver(solver) => Ok(solver.solve(input).map_err(Fault::new)),
            Answers::Program(source) => {
                let (trial, mut answer) =
                    (Trial::new(settings, Data::Bytes(input), None), Vec::new());
                let made = Tools { judge: self.judge }.answer_by(
                    source,
                    trial,
                    time,
                    None,
                    &mut answer,
                )?;
                Ok(made.map(|()| answer))
            }
            Answers::Unneeded => Ok(Ok(Vec::new())),
        }
    }

    /// An input of no group is also valid if some group would take it.
    pub fn why_invalid(
        &self,
        input: &[u8],
        settings: &Settings,
        group: Option<&str>,
    ) -> Result<Option<String>> {
        let validate = |group| self.judge.validate(Data::Bytes(input), settings, &[group]);
        let reason = validate(group.unwrap_or_default())?;
        if reason.is_some() && group.is_none() && settings.validator_args.name_the_group() {
            for group in self.judge.problem.groups.iter().rev() {
                if validate(&group.name)?.is_none() {
                    return Ok(None);
                }
            }
        }
        Ok(reason)
    }
}
