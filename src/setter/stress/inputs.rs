//! Where the inputs of a search and their right answers come from.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::Sample;
use crate::base::rng;
use crate::input::builtin::{self, Builtin};
use crate::judge::{Data, Judge, TOOL_LIMITS, Trial};
use crate::problem::{Checker, Generator, Problem, Recipe, Settings};
use crate::program::Source;
use crate::setter::generate::{Origin, Tools};

/// What flags put in place of the problem's own programs.
#[derive(Default)]
pub struct Overrides {
    /// With its arguments, in which `{seed}` and `{index}` are still to be filled in.
    pub generator: Option<(Source, Vec<String>)>,
    pub reference: Option<Source>,
}

impl Overrides {
    pub fn programs(&self) -> impl Iterator<Item = &Source> {
        self.generator.iter().map(|(source, _)| source).chain(&self.reference)
    }
}

enum Feed {
    Builtin(&'static dyn Builtin),
    /// These take turns, each under the settings of its group.
    Recipes(Vec<(Recipe, Arc<Settings>)>),
}

enum Reference {
    Builtin(&'static dyn Builtin),
    Program(Source),
    /// The interactor knows what is right.
    Unneeded,
}

pub struct Inputs<'a> {
    judge: &'a Judge<'a>,
    feed: Feed,
    reference: Reference,
    /// The first two different inputs from the setter's generators.
    made: Mutex<HashSet<blake3::Hash>>,
}

impl<'a> Inputs<'a> {
    pub fn new(judge: &'a Judge<'a>, overrides: &Overrides) -> Result<Self> {
        let problem = judge.problem;
        let is_bare = problem.config_file.is_none() && overrides.generator.is_none();
        let builtin = problem.builtin.or(is_bare.then_some(builtin::MAZE));
        let feed = match (overrides.generator.clone(), builtin) {
            (Some((source, args)), _) => {
                let recipe =
                    Recipe { count: usize::MAX, generator: Generator::Program { source, args } };
                Feed::Recipes(vec![(recipe, Arc::clone(&problem.settings))])
            }
            (None, Some(builtin)) => Feed::Builtin(builtin),
            (None, None) => Feed::Recipes(seeded_recipes(problem)?),
        };
        // A checker after an interactor may compare with what that wrote for the reference.
        let wants_answer = matches!(problem.settings.checker, Checker::Programs(_))
            && (overrides.reference.is_some() || problem.reference.is_some());
        let reference = match (&overrides.reference, builtin, &problem.reference) {
            (None, Some(builtin), _) => Reference::Builtin(builtin),
            _ if problem.settings.interactor.is_some() && !wants_answer => Reference::Unneeded,
            (Some(source), ..) | (None, None, Some(source)) => Reference::Program(source.clone()),
            (None, None, None) => bail!(
                "there is no reference to compare with; give --reference PROGRAM, or set \
                 `reference` in judge.toml"
            ),
        };
        Ok(Self { judge, feed, reference, made: Mutex::default() })
    }

    /// The built-in problem that makes the inputs, if one does.
    pub fn builtin(&self) -> Option<&'static dyn Builtin> {
        match self.feed {
            Feed::Builtin(builtin) => Some(builtin),
            Feed::Recipes(_) => None,
        }
    }

    /// How many tries a round counts for.
    pub fn size(&self, round: u64) -> u64 {
        self.builtin().map_or(1, |builtin| builtin.stress_size(round))
    }

    /// The input of one round. A fault of the setter's programs is an error, never a finding.
    pub fn sample(&self, seed: u64, round: u64, size: u64) -> Result<Sample> {
        let seed = rng::derive(seed, "stress", round);
        let recipes = match &self.feed {
            Feed::Builtin(builtin) => {
                let input = builtin.stress_input(round, seed, size)?;
                let sample =
                    self.answered(input, &self.judge.problem.settings, TOOL_LIMITS.time)?;
                return sample.map_err(|fault| anyhow!(fault));
            }
            Feed::Recipes(recipes) => recipes,
        };
        let (lap, turn) = (round as usize / recipes.len(), round as usize % recipes.len());
        let (Recipe { count, generator }, settings) = &recipes[turn];
        // The seed fits a C `int`, as it does in `generate`.
        let origin = Origin { generator, seed: seed >> 33, index: lap % count.max(&1) + 1 };
        let mut input = Vec::new();
        let tools = Tools { judge: self.judge };
        tools.generate(&origin, &mut input)?.map_err(|fault| anyhow!(fault.message))?;
        self.note(&input);
        self.answered(input, settings, TOOL_LIMITS.time)?
            .map_err(|fault| anyhow!("{fault}\n  command: {}", origin.describe()))
    }

    /// Adds the answer to an input. The inner error says why the input has none.
    pub fn answered(
        &self,
        input: Vec<u8>,
        settings: &Arc<Settings>,
        patience: Duration,
    ) -> Result<Result<Sample, String>> {
        if let Some(reason) = self.judge.validate(Data::Bytes(&input), None)? {
            let problem = &self.judge.problem.name;
            return Ok(Err(format!("a generated input is not valid for {problem}: {reason}")));
        }
        let answer = match &self.reference {
            Reference::Builtin(builtin) => builtin.solve(&input),
            Reference::Program(source) => {
                let (trial, mut answer) =
                    (Trial::new(settings, Data::Bytes(&input), None), Vec::new());
                let made = Tools { judge: self.judge }.answer_by(
                    source,
                    trial,
                    patience,
                    None,
                    &mut answer,
                )?;
                made.map(|()| answer).map_err(|fault| fault.message)
            }
            Reference::Unneeded => Ok(Vec::new()),
        };
        Ok(answer.map(|answer| Sample { input, answer, settings: Arc::clone(settings) }))
    }

    pub fn were_alike(&self) -> bool {
        self.made.lock().unwrap_or_else(PoisonError::into_inner).len() == 1
    }

    fn note(&self, input: &[u8]) {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if made.len() < 2 {
            made.insert(blake3::hash(input));
        }
    }
}

/// A generator that takes no seed could only make the cases that are there already.
fn seeded_recipes(problem: &Problem) -> Result<Vec<(Recipe, Arc<Settings>)>> {
    let is_seeded = |recipe: &&Recipe| matches!(&recipe.generator, Generator::Program { args, .. } if args.iter().any(|arg| arg.contains("{seed}")));
    let mut recipes = Vec::new();
    for group in &problem.groups {
        let seeded = group.generate.iter().filter(is_seeded);
        recipes.extend(seeded.map(|recipe| (recipe.clone(), Arc::clone(&group.settings))));
    }
    ensure!(
        !recipes.is_empty(),
        "{} has no generator that takes {{seed}}; give --generator 'PROGRAM {{seed}}'",
        problem.name
    );
    Ok(recipes)
}
