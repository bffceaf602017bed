//! Where the inputs of a search come from.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::ladder::Ladder;
use super::oracle::{Oracle, patience};
use super::{SAVED_GROUP, Sample};
use crate::base::digest::Digest;
use crate::base::units::MIB;
use crate::base::{files, interrupt, rng, text};
use crate::input::builtin;
use crate::input::format::Format;
use crate::input::format::generate::{MOST_ATTEMPTS, TOP_LEVEL, none_found};
use crate::input::roles::{Roles, Sampler};
use crate::judge::{Judge, TOOL_LIMITS};
use crate::problem::{Generator, Group, Problem, Recipe};
use crate::program::Source;
use crate::setter::generate::{Origin, Tools};

/// A larger case says nothing of which problem this is.
const LARGEST_LOOKED_AT: u64 = 16 * MIB;
/// Of an input on which the reference fails.
const LONGEST_SHOWN: usize = 200;
/// For the reference, on an input that takes no time at all.
const EASY_TIME: Duration = Duration::from_secs(10);
/// The largest inputs that could still be shrunk to something that a student can read.
const SMALL_LEVEL: u8 = 3;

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

enum Feed<'a> {
    Sampler(Arc<dyn Sampler>),
    /// These take turns, each for its group, if it has one.
    Recipes(Vec<(Recipe, Option<&'a Group>)>),
    /// Where there are recipes too, they get every other round.
    Format(Arc<Format>, Ladder, Vec<(Recipe, Option<&'a Group>)>),
}

pub struct Inputs<'a> {
    judge: &'a Judge<'a>,
    /// Those that apply to the inputs of this search.
    pub roles: Roles,
    feed: Feed<'a>,
    pub oracle: Oracle<'a>,
    /// The first two different inputs from the setter's generators.
    made: Mutex<HashSet<Digest>>,
}

impl<'a> Inputs<'a> {
    pub fn new(judge: &'a Judge<'a>, overrides: &Overrides) -> Result<Self> {
        let problem = judge.problem;
        let has_source = overrides.generator.is_some() || problem.roles.format.is_some();
        let is_bare = problem.config_file.is_none() && !has_source;
        let mut roles = if is_bare { builtin::ALL[0].1.clone() } else { problem.roles.clone() };
        let feed = match (overrides.generator.clone(), &roles.sampler) {
            (Some((source, args)), _) => {
                let recipe =
                    Recipe { count: usize::MAX, generator: Generator::Program { source, args } };
                Feed::Recipes(vec![(recipe, None)])
            }
            (None, Some(sampler)) => Feed::Sampler(Arc::clone(sampler)),
            (None, None) => match (&roles.format, seeded_recipes(problem)) {
                (Some(format), recipes) => Feed::Format(
                    Arc::clone(&format.whole),
                    Ladder::new(TOP_LEVEL),
                    recipes.unwrap_or_default(),
                ),
                (None, recipes) => Feed::Recipes(recipes?),
            },
        };
        if matches!(feed, Feed::Recipes(_)) {
            roles.sampler = None;
        }
        let oracle = Oracle::new(judge, roles.solver.as_ref(), overrides.reference.as_ref())?;
        let inputs = Self { judge, roles, feed, oracle, made: Mutex::default() };
        ensure!(
            !is_bare || inputs.fit_the_problem()?,
            "minos cannot make inputs for this problem by itself; give --generator 'PROGRAM {{seed}}', \
             or describe them, like --input-format 'n in 1..9; a[n] in 0..99'"
        );
        Ok(inputs)
    }

    /// Small inputs from the problem's format alone.
    pub fn small(judge: &'a Judge<'a>) -> Result<Self> {
        let mut inputs = Self::new(judge, &Overrides::default())?;
        let Feed::Format(format, ..) = inputs.feed else { bail!("there is no `input_format`") };
        inputs.feed = Feed::Format(format, Ladder::new(SMALL_LEVEL), Vec::new());
        Ok(inputs)
    }

    /// Whether the user's first case and reference, where they exist, are of the sampler's problem.
    fn fit_the_problem(&self) -> Result<bool> {
        let (Some(sampler), Some(solver)) = (&self.roles.sampler, &self.roles.solver) else {
            return Ok(false);
        };
        let problem = self.judge.problem;
        let first =
            problem.cases().unwrap_or_default().iter().find(|case| case.group != SAVED_GROUP);
        let first = first.and_then(|case| files::read(&case.input, LARGEST_LOOKED_AT).ok());
        if first.is_some_and(|input| solver.solve(&input).is_err()) {
            return Ok(false);
        }
        let input = sampler.easy_sample()?;
        let right = solver.solve(&input).map_err(|fault| anyhow!(fault))?;
        let sample = self.oracle.answered(input, &problem.settings, None, EASY_TIME)?;
        Ok(sample.is_ok_and(|sample| sample.answer.trim_ascii() == right.trim_ascii()))
    }

    /// How many tries a round counts for.
    pub fn size(&self, round: u64) -> u64 {
        self.roles.sampler.as_ref().map_or(1, |sampler| sampler.size(round))
    }

    /// The input of one round. A fault of the setter's programs is an error, never a finding.
    pub fn sample(&self, seed: u64, round: u64, size: u64) -> Result<Sample> {
        // A command that was not written to take a seed may fail with one, and the next is tried.
        let commands = match &self.feed {
            Feed::Recipes(recipes) if !self.judge.problem.reseeded.is_empty() => recipes.len(),
            _ => 1,
        };
        let first = self.sample_of(seed, round, size);
        first.or_else(|fault| {
            let next = (1..commands as u64).take_while(|_| interrupt::check().is_ok());
            next.flat_map(|next| self.sample_of(seed, round + next, size)).next().ok_or(fault)
        })
    }

    fn sample_of(&self, seed: u64, round: u64, size: u64) -> Result<Sample> {
        let seed = rng::derive(seed, "stress", round);
        let (recipes, round) = match &self.feed {
            Feed::Sampler(sampler) => {
                let input = sampler.sample(round, seed, size)?;
                let sample = self.oracle.answered(
                    input,
                    &self.judge.problem.settings,
                    None,
                    TOOL_LIMITS.time,
                )?;
                return sample.map_err(|fault| anyhow!(fault));
            }
            Feed::Recipes(recipes) => (recipes, round),
            Feed::Format(_, _, recipes) if !recipes.is_empty() && round % 2 == 1 => {
                (recipes, round / 2)
            }
            Feed::Format(format, ladder, recipes) => {
                return self.drawn(
                    format,
                    ladder,
                    if recipes.is_empty() { round } else { round / 2 },
                    seed,
                );
            }
        };
        let (lap, turn) = (round as usize / recipes.len(), round as usize % recipes.len());
        let (Recipe { count, generator }, group) = &recipes[turn];
        let settings = group.map_or(&self.judge.problem.settings, |group| &group.settings);
        // The seed fits a C `int`, as it does in `generate`.
        let origin = Origin { generator, seed: seed >> 33, index: lap % count.max(&1) + 1 };
        let mut input = Vec::new();
        let tools = Tools { judge: self.judge };
        tools.generate(&origin, &mut input)?.map_err(|fault| anyhow!(fault.message))?;
        self.note(&input);
        self.oracle
            .answered(input, settings, group.map(|group| group.name.as_str()), TOOL_LIMITS.time)?
            .map_err(|fault| anyhow!("{fault}\n  command: {}", origin.describe()))
    }

    /// Draws again where a validator objects, and smaller where the reference is too slow.
    fn drawn(&self, format: &Format, ladder: &Ladder, round: u64, seed: u64) -> Result<Sample> {
        let (settings, mut objected) = (&self.judge.problem.settings, None);
        for attempt in 0..MOST_ATTEMPTS {
            interrupt::check()?;
            let Some((level, input)) = ladder.draw(format, round, attempt, seed) else { continue };
            if let Some(why) = self.oracle.why_invalid(&input, settings, None)? {
                objected = Some(why);
                continue;
            }
            let time = if level == 0 { TOOL_LIMITS.time } else { patience(settings) };
            match self.oracle.answer(&input, settings, time)? {
                Ok(answer) => {
                    return Ok(Sample {
                        input,
                        answer,
                        settings: Arc::clone(settings),
                        group: None,
                    });
                }
                Err(fault) if fault.is_slow && ladder.stay_below(level) => {}
                Err(fault) => {
                    let input =
                        text::shorten(String::from_utf8_lossy(&input).trim_end(), LONGEST_SHOWN);
                    bail!("{}\n  input:\n    {}", fault.message, input.replace('\n', "\n    "))
                }
            }
        }
        bail!(none_found(objected))
    }

    pub fn were_kept_small(&self) -> bool {
        matches!(&self.feed, Feed::Format(_, ladder, _) if ladder.is_lowered())
    }

    pub fn were_alike(&self) -> bool {
        matches!(self.feed, Feed::Recipes(_))
            && self.made.lock().unwrap_or_else(PoisonError::into_inner).len() == 1
    }

    fn note(&self, input: &[u8]) {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if made.len() < 2 {
            made.insert(Digest::of_bytes(input));
        }
    }
}

/// A generator that takes no seed could only make the cases that are there already.
fn seeded_recipes(problem: &Problem) -> Result<Vec<(Recipe, Option<&Group>)>> {
    let is_seeded = |recipe: &&Recipe| matches!(&recipe.generator, Generator::Program { args, .. } if args.iter().any(|arg| arg.contains("{seed}")));
    let group = |name: &str| problem.groups.iter().find(|group| group.name == name);
    let reseeded = problem.reseeded.iter().map(|(recipe, name)| (recipe.clone(), group(name)));
    let mut recipes: Vec<_> = reseeded.collect();
    for group in &problem.groups {
        let seeded = group.generate.iter().filter(is_seeded);
        recipes.extend(seeded.map(|recipe| (recipe.clone(), Some(group))));
    }
    ensure!(
        !recipes.is_empty(),
        "{} has no generator that takes {{seed}}; give --generator 'PROGRAM {{seed}}'",
        problem.name
    );
    Ok(recipes)
}
