//! The inputs of a search, with their right answers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::counterexample::{SAVED_GROUP, Sample};
use super::steering::Steering;
use crate::base::digest::Digest;
use crate::base::sync;
use crate::base::units::MIB;
use crate::base::{files, interrupt, rng};
use crate::compare::{Mode, Rules};
use crate::input::builtin;
use crate::input::format::Format;
use crate::input::format::generate::{self, Explorer, Hints, Lesson, Proposal, TOP_LEVEL};
use crate::input::roles::{Roles, Sampler, Solver};
use crate::judge::make::{Fault, Origin, Step, limits_to_answer, more_channels};
use crate::judge::{Data, Forks, Judge, TOOL_LIMITS, Trial};
use crate::problem::{Checker, Expected, Generator, Group, Problem, Recipe, Settings, Stderr};
use crate::program::Source;
use crate::result::{Points, Verdict};

/// A larger case is not read to find out which problem it is for, and a larger file is not shrunk.
const LARGEST_LOOKED_AT: u64 = 16 * MIB;
/// The reference gets this long for an input that should take no time at all.
const EASY_TIME: Duration = Duration::from_secs(10);
/// The largest inputs that could still be shrunk to something that a student can read.
const SMALL_LEVEL: u8 = 3;
const LEAST_REFERENCE_TIME: Duration = Duration::from_secs(2);

/// What flags put in place of the problem's own programs.
#[derive(Default)]
pub struct Overrides {
    /// The generator comes with its arguments, in which `{seed}` and `{index}` are still to be filled in.
    pub generator: Option<(Source, Vec<String>)>,
    pub reference: Option<Source>,
}

impl Overrides {
    pub fn programs(&self) -> impl Iterator<Item = &Source> {
        self.generator.iter().map(|(source, _)| source).chain(&self.reference)
    }
}

enum Feed<'a> {
    /// The user's own input, with the settings and the group of its case.
    File(PathBuf, Arc<Settings>, Option<&'a str>),
    Sampler(Arc<dyn Sampler>),
    /// The recipes take turns, each for its group, if it has one.
    Recipes(Vec<(Recipe, Option<&'a Group>)>),
    /// Where there are recipes too, they get every other round.
    Format(Drawing, Vec<(Recipe, Option<&'a Group>)>),
}

struct Drawing {
    format: Arc<Format>,
    hints: Arc<Hints>,
    /// The level of size of the largest inputs.
    ceiling: u8,
}

/// What a round of a search gets.
pub enum Dealt {
    Fresh(Sample),
    /// A generator of the setter's made this input in an earlier round, so it need not run again.
    Repeated,
    /// A validator refused the input, or the reference is too slow for it. The round is no try.
    Void,
    /// The format has no more inputs, in this round or any later one.
    Spent,
}

/// The inputs that one seed gives. Rounds are asked for in order, from any number of threads, and each
/// that was started must be asked for, since later ones wait for its answer.
pub struct Stream<'a> {
    inputs: &'a Inputs<'a>,
    seed: u64,
    steering: Option<Steering>,
    /// The first round in which the setter's generators made each input for a group.
    made: Mutex<HashMap<Digest, u64>>,
    /// These answer small inputs in place of the reference's usual runs.
    forks: Option<Forks<'a>>,
}

enum Answers {
    Solver(Arc<dyn Solver>),
    Program(Source),
    /// The interactor knows what is right, or only a crash or a time-out is looked for.
    Unneeded,
}

pub struct Inputs<'a> {
    judge: &'a Judge<'a>,
    /// The roles that apply to the inputs of this search.
    pub roles: Roles,
    feed: Feed<'a>,
    answers: Answers,
    reference: Option<Source>,
    /// Why the latest search covered less than its budget suggests, if it did.
    caveat: Mutex<Option<&'static str>>,
}

impl<'a> Inputs<'a> {
    pub fn new(judge: &'a Judge<'a>, overrides: &Overrides) -> Result<Self> {
        let problem = judge.problem;
        let has_source = overrides.generator.is_some() || problem.roles.format.is_some();
        let is_bare = problem.config_file.is_none() && !has_source;
        let mut roles = if is_bare { builtin::ALL[0].1.clone() } else { problem.roles.clone() };
        let given = overrides.reference.clone().map(|source| problem.as_reference(source));
        let solver = roles.solver.clone().filter(|_| given.is_none());
        let reference = given.or(problem.reference.clone());
        let feed = match (overrides.generator.clone(), &roles.sampler) {
            (Some((source, args)), _) => {
                let recipe =
                    Recipe { count: usize::MAX, generator: Generator::Program { source, args } };
                Feed::Recipes(vec![(recipe, None)])
            }
            (None, Some(sampler)) => Feed::Sampler(Arc::clone(sampler)),
            (None, None) => match (&roles.format, seeded_recipes(problem)) {
                (Some(declared), recipes) => {
                    let (format, hints) =
                        (Arc::clone(&declared.whole), judge.hints(reference.as_ref()));
                    let drawing = Drawing { format, hints: hints.into(), ceiling: TOP_LEVEL };
                    Feed::Format(drawing, recipes.unwrap_or_default())
                }
                (None, recipes) => Feed::Recipes(recipes?),
            },
        };
        if matches!(feed, Feed::Recipes(_)) {
            roles.sampler = None;
        }
        // A checker after an interactor may compare with what that wrote for the reference.
        let wants_answer =
            matches!(problem.settings.checker, Checker::Programs(_)) && reference.is_some();
        let answers = match (solver, &reference) {
            (Some(solver), _) => Answers::Solver(solver),
            _ if problem.settings.interactor.is_some() && !wants_answer => Answers::Unneeded,
            (None, Some(source)) => Answers::Program(source.clone()),
            (None, None) => bail!(
                "there is no reference to compare with; give --reference PROGRAM, or set \
                 `reference` in judge.toml"
            ),
        };
        let inputs = Self { judge, roles, feed, answers, reference, caveat: Mutex::default() };
        ensure!(
            !is_bare || inputs.fit_the_problem()?,
            "minos cannot make inputs for this problem by itself; give --generator 'PROGRAM {{seed}}', \
             or describe them, like --input-format 'n in 1..9; a[n] in 0..99'"
        );
        Ok(inputs)
    }

    /// One input that the user has. With no reference, any output is right.
    pub fn of_file(judge: &'a Judge<'a>, overrides: &Overrides, file: &Path) -> Result<Self> {
        let (problem, real) = (judge.problem, file.canonicalize().ok());
        let cases = problem.cases().unwrap_or_default();
        let own =
            cases.iter().find(|case| real.is_some() && case.input().canonicalize().ok() == real);
        let mut settings = Settings::clone(own.map_or(&problem.settings, |case| &case.settings));
        // A file that is no case still needs the view of the project in which the cases run.
        if own.is_none() && settings.patterns.workdir.is_some() {
            settings.invocation.workdir =
                cases.iter().find_map(|case| case.settings.invocation.workdir.clone());
        }
        let given = overrides.reference.clone().map(|source| problem.as_reference(source));
        let solver = problem.roles.solver.clone().filter(|_| given.is_none());
        let reference = given.or(problem.reference.clone());
        let answers = match (solver, &reference) {
            (Some(solver), _) => Answers::Solver(solver),
            (None, Some(source)) => Answers::Program(source.clone()),
            (None, None) => {
                let Expected { status, stderr, .. } = settings.expected;
                let stderr = if stderr == Stderr::Check { Stderr::Ignore } else { stderr };
                settings.expected = Expected { status, stderr, ..Expected::default() };
                settings.checker = Checker::Compare(Rules { mode: Mode::Any, ..Rules::default() });
                Answers::Unneeded
            }
        };
        let feed =
            Feed::File(std::path::absolute(file)?, settings.into(), own.map(|it| &*it.group));
        let roles = Roles { sampler: None, ..problem.roles.clone() };
        Ok(Self { judge, roles, feed, answers, reference, caveat: Mutex::default() })
    }

    pub fn file(&self) -> Option<&Path> {
        if let Feed::File(path, ..) = &self.feed { Some(path) } else { None }
    }

    /// Whether no answer is known, so that only a crash or a time-out is a failure.
    pub fn lacks_answers(&self) -> bool {
        self.file().is_some() && matches!(self.answers, Answers::Unneeded)
    }

    /// Small inputs from the problem's format alone, which show nothing of its cases or its reference's code.
    pub fn small(judge: &'a Judge<'a>) -> Result<Self> {
        let mut inputs = Self::new(judge, &Overrides::default())?;
        let Feed::Format(drawing, _) = inputs.feed else { bail!("there is no `input_format`") };
        let drawing = Drawing { hints: Arc::default(), ceiling: SMALL_LEVEL, ..drawing };
        inputs.feed = Feed::Format(drawing, Vec::new());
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
        let first = first.and_then(|case| files::read(case.input(), LARGEST_LOOKED_AT).ok());
        if first.is_some_and(|input| solver.solve(&input).is_err()) {
            return Ok(false);
        }
        let input = sampler.easy_sample()?;
        let right = solver.solve(&input).map_err(|fault| anyhow!(fault))?;
        let sample = self.answered(input, &problem.settings, None, EASY_TIME)?;
        Ok(sample.is_ok_and(|sample| sample.answer.trim_ascii() == right.trim_ascii()))
    }

    /// How many tries a round counts for.
    pub fn size(&self, round: u64) -> u64 {
        self.roles.sampler.as_ref().map_or(1, |sampler| sampler.size(round))
    }

    pub fn stream(&'a self, seed: u64) -> Stream<'a> {
        let mut steering = None;
        if let Feed::Format(Drawing { format, hints, ceiling }, _) = &self.feed {
            let (format, hints) = (Arc::clone(format), Arc::clone(hints));
            let seed = rng::derive(seed, "format", 0);
            steering = Some(Steering::new(Explorer::new(format, hints, *ceiling, seed)));
        }
        Stream { inputs: self, seed, steering, made: Mutex::default(), forks: None }
    }

    /// Validates an input, and adds its answers.
    pub fn answered(
        &self,
        input: Vec<u8>,
        settings: &Arc<Settings>,
        group: Option<&str>,
        time: Duration,
    ) -> Step<Sample> {
        self.answered_by(None, input, settings, group, time)
    }

    fn answered_by(
        &self,
        forks: Option<&Forks>,
        input: Vec<u8>,
        settings: &Arc<Settings>,
        group: Option<&str>,
        time: Duration,
    ) -> Step<Sample> {
        match self.why_invalid(&input, settings, group)? {
            None => self.with_answers(forks, input, settings, group, time),
            Some(why) => {
                let name = &self.judge.problem.name;
                Ok(Err(Fault::new(format!("a generated input is not valid for {name}: {why}"))))
            }
        }
    }

    fn with_answers(
        &self,
        forks: Option<&Forks>,
        input: Vec<u8>,
        settings: &Arc<Settings>,
        group: Option<&str>,
        time: Duration,
    ) -> Step<Sample> {
        let forked =
            forks.and_then(|it| it.output(settings, &limits_to_answer(settings, time), &input));
        let (is_answered, mut answer) = (forked.is_some(), forked.unwrap_or_default());
        let more = match &self.answers {
            _ if is_answered => Ok(Vec::new()),
            Answers::Program(source) => {
                let trial = Trial::new(settings, Data::Bytes(&input), None);
                let trial = Trial { destination: self.file(), ..trial };
                self.judge.answer(source, trial, time, &mut answer)?
            }
            Answers::Solver(solver) => solver.solve(&input).map_err(Fault::new).map(|solved| {
                answer = solved;
                more_channels(settings).into_iter().map(|channel| (channel, Vec::new())).collect()
            }),
            Answers::Unneeded => Ok(Vec::new()),
        };
        let (settings, group) = (Arc::clone(settings), group.map(str::to_owned));
        let file = self.file().map(Path::to_owned);
        Ok(more.map(|more_answers| Sample { input, answer, more_answers, settings, group, file }))
    }

    /// An input of no group is also valid if some group would take it.
    fn why_invalid(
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

    /// The score that the checker gives the reference. `None` stands for full points.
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

    pub fn caveat(&self) -> Option<&'static str> {
        *sync::lock(&self.caveat)
    }
}

impl Stream<'_> {
    /// The same inputs, with answers from forks of the reference. See [`corrected`](Self::corrected).
    pub fn forking(self) -> Self {
        let Inputs { judge, answers, .. } = self.inputs;
        let Answers::Program(source) = answers else { return self };
        Self { forks: judge.tool(source).ok().map(|it| Forks::new(judge, &it)), ..self }
    }

    /// The sample with the answer of a usual run, if a fork has given it another. No program may be
    /// failed without this question.
    pub fn corrected(&self, sample: &Sample) -> Result<Option<Sample>> {
        if !self.forks.as_ref().is_some_and(Forks::stop) {
            return Ok(None);
        }
        let Sample { input, settings, group, .. } = sample.clone();
        let usual =
            self.inputs.with_answers(None, input, &settings, group.as_deref(), TOOL_LIMITS.time)?;
        let usual = usual.map_err(|fault| anyhow!(fault.describe_on(&sample.input)))?;
        Ok(Some(usual).filter(|usual| usual.answer != sample.answer))
    }

    /// A fault of the setter's programs is an error, never a finding.
    pub fn deal(&self, round: u64, size: u64) -> Result<Dealt> {
        // A command that was not written to take a seed may fail with one, and the next is tried.
        let commands = match &self.inputs.feed {
            Feed::Recipes(recipes) if !self.inputs.judge.problem.reseeded.is_empty() => {
                recipes.len()
            }
            _ => 1,
        };
        self.deal_once(round, size).or_else(|fault| {
            let next = (1..commands as u64).take_while(|_| interrupt::check().is_ok());
            next.flat_map(|next| self.deal_once(round + next, size)).next().ok_or(fault)
        })
    }

    fn deal_once(&self, round: u64, size: u64) -> Result<Dealt> {
        let (inputs, seed) = (self.inputs, rng::derive(self.seed, "stress", round));
        let sample = match &inputs.feed {
            Feed::Sampler(sampler) => {
                let (input, settings) =
                    (sampler.sample(round, seed, size)?, &inputs.judge.problem.settings);
                let sample = inputs.answered_by(
                    self.forks.as_ref(),
                    input,
                    settings,
                    None,
                    TOOL_LIMITS.time,
                )?;
                sample.map_err(|fault| anyhow!(fault.describe(None)))
            }
            Feed::File(path, settings, group) => {
                let (input, name) = (files::read(path, LARGEST_LOOKED_AT)?, files::shown(path));
                if let Some(why) = inputs.why_invalid(&input, settings, *group)? {
                    bail!("{name} is not a valid input: {why}");
                }
                let sample =
                    inputs.with_answers(None, input, settings, *group, TOOL_LIMITS.time)?;
                sample.map_err(|fault| anyhow!("on {name}, {}", fault.describe(None)))
            }
            Feed::Recipes(recipes) => return self.generated(recipes, round, seed),
            Feed::Format(drawing, recipes) if recipes.is_empty() => {
                return self.drawn(drawing, round);
            }
            Feed::Format(_, recipes) if round % 2 == 1 => {
                return self.generated(recipes, round / 2, seed);
            }
            Feed::Format(drawing, _) => {
                let dealt = self.drawn(drawing, round / 2)?;
                return Ok(if matches!(dealt, Dealt::Spent) { Dealt::Void } else { dealt });
            }
        };
        sample.map(Dealt::Fresh)
    }

    fn generated(
        &self,
        recipes: &[(Recipe, Option<&Group>)],
        round: u64,
        seed: u64,
    ) -> Result<Dealt> {
        let judge = self.inputs.judge;
        let (lap, turn) = (round as usize / recipes.len(), round as usize % recipes.len());
        let (Recipe { count, generator }, group) = &recipes[turn];
        let settings = group.map_or(&judge.problem.settings, |group| &group.settings);
        // The seed fits a C `int`, as it does in `generate`.
        let origin = Origin { generator, seed: seed >> 33, index: lap % count.max(&1) + 1 };
        let mut input = Vec::new();
        let described = |fault: Fault| anyhow!(fault.describe(Some(&origin)));
        judge.generate(&origin, &mut input)?.map_err(described)?;
        let digest = Digest::of((&input, settings.digest()));
        let first = *sync::lock(&self.made)
            .entry(digest)
            .and_modify(|it| *it = round.min(*it))
            .or_insert(round);
        if first < round {
            return Ok(Dealt::Repeated);
        }
        let group = group.map(|group| group.name.as_str());
        let sample = self.inputs.answered_by(
            self.forks.as_ref(),
            input,
            settings,
            group,
            TOOL_LIMITS.time,
        )?;
        sample.map(Dealt::Fresh).map_err(described)
    }

    fn drawn(&self, drawing: &Drawing, round: u64) -> Result<Dealt> {
        let Some(steering) = &self.steering else { return Ok(Dealt::Spent) };
        let Some((number, proposal)) = steering.proposal(round)? else { return Ok(Dealt::Spent) };
        let (dealt, outcome) = match self.study(drawing, steering, &proposal, number.is_some()) {
            Ok(Ok((sample, lesson))) => (Ok(Dealt::Fresh(sample)), Ok(lesson)),
            Ok(Err(why)) => (Ok(Dealt::Void), Err(why)),
            Err(fault) => (Err(fault), Ok(Lesson::default())),
        };
        if let Some(number) = number {
            steering.report(number, proposal, outcome);
        }
        dealt
    }

    /// Notes how long a round took, so that large inputs leave time for the small ones.
    pub fn charge(&self, round: u64, time: Duration) {
        if let (Some(steering), Feed::Format(_, recipes)) = (&self.steering, &self.inputs.feed) {
            let turns = if recipes.is_empty() { 1 } else { 2 };
            if round.is_multiple_of(turns) {
                steering.charge(round / turns, time);
            }
        }
    }

    /// The inner error says why the search does without this input.
    fn study(
        &self,
        Drawing { format, hints, .. }: &Drawing,
        steering: &Steering,
        proposal: &Proposal,
        teaches: bool,
    ) -> Result<Result<(Sample, Lesson), String>> {
        let (inputs, settings) = (self.inputs, &self.inputs.judge.problem.settings);
        let answered = |input: &[u8], source| {
            if let Some(why) = inputs.why_invalid(input, settings, None)? {
                return Ok(Err(why));
            }
            let is_smallest = source == generate::Source::Drawn(0);
            let time = if is_smallest { TOOL_LIMITS.time } else { patience(settings) };
            match inputs.with_answers(self.forks.as_ref(), input.to_vec(), settings, None, time)? {
                Ok(sample) => Ok(Ok(sample)),
                Err(fault) if fault.is_slow && !is_smallest => {
                    steering.shun(source);
                    Ok(Err(fault.describe(None)))
                }
                Err(fault) => Err(anyhow!(fault.describe_on(input))),
            }
        };
        let sample = match answered(&proposal.input, proposal.source)? {
            Ok(sample) => sample,
            Err(why) => return Ok(Err(why)),
        };
        let mut ask =
            |input: &[u8]| Ok(answered(input, generate::Source::Step(0))?.ok().map(|it| it.answer));
        let lesson = teaches.then(|| proposal.study(format, hints, &sample.answer, &mut ask));
        Ok(Ok((sample, lesson.transpose()?.unwrap_or_default())))
    }

    /// Notes what limited the search, in which so many inputs were `tried`.
    pub fn finish(self, tried: u64) {
        let is_alone = |steering: &Steering| {
            matches!(&self.inputs.feed, Feed::Format(_, recipes) if recipes.is_empty())
                && steering.is_spent()
        };
        *sync::lock(&self.inputs.caveat) = match &self.steering {
            Some(steering) if steering.has_shunned() => {
                Some("the reference is too slow for larger inputs, so they were left out")
            }
            Some(steering) if is_alone(steering) => {
                Some("the search ended early, since it found no valid input that it had not tried")
            }
            None if tried > 1 && sync::lock(&self.made).len() == 1 => {
                Some("the generator ignores its seed: every input was the same")
            }
            _ => None,
        };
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

/// How long the reference gets for an input that the search can do without.
pub fn patience(settings: &Settings) -> Duration {
    (settings.limits.time * 2).max(LEAST_REFERENCE_TIME)
}
