//! The search for a failing input, on several threads.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::counterexample::{Counterexample, Sample};
use super::inputs::{Dealt, Inputs, Overrides, Stream};
use crate::base::sync;
use crate::base::{interrupt, parallel};
use crate::judge::{Forks, Judge};
use crate::program::Program;
use crate::result::Verdict;

/// A search ends when either its time or its tries run out.
#[derive(Clone, Copy)]
pub struct Budget {
    pub seed: u64,
    pub time: Duration,
    /// The tries are counted in the [unit](Stresser::unit) of the search.
    pub tries: Option<u64>,
    pub jobs: usize,
}

pub struct Search {
    pub tried: u64,
    pub found: Option<Counterexample>,
}

#[derive(Clone, Copy, Default)]
struct Round {
    number: u64,
    size: u64,
    /// The sizes of this round and all before it.
    tried: u64,
}

#[derive(Default)]
struct State {
    latest: Option<Round>,
    /// The sizes of the rounds that the program passed.
    passed: u64,
    /// The rounds that had no input, and so are no tries.
    void: Vec<u64>,
    is_spent: bool,
    /// The earliest round that ended the search.
    ending: Option<(Round, Result<Counterexample>)>,
}

/// Stress-tests any number of programs on one problem, from any thread.
pub struct Stresser<'a> {
    pub(super) judge: &'a Judge<'a>,
    pub(super) inputs: Inputs<'a>,
    may_fork: bool,
}

impl<'a> Stresser<'a> {
    pub fn new(judge: &'a Judge<'a>, overrides: &Overrides) -> Result<Self> {
        Ok(Self::with(judge, Inputs::new(judge, overrides)?))
    }

    /// The search of such a stresser has one input, so its budget must be one try.
    pub fn of_file(judge: &'a Judge<'a>, overrides: &Overrides, file: &Path) -> Result<Self> {
        Ok(Self::with(judge, Inputs::of_file(judge, overrides, file)?))
    }

    pub(super) fn with(judge: &'a Judge<'a>, inputs: Inputs<'a>) -> Self {
        Self { judge, inputs, may_fork: false }
    }

    /// Has a search give small inputs to [`Forks`]. That is only for a program whose author wants
    /// its faults found, since it could lie about its time and memory.
    pub fn forking(self) -> Self {
        Self { may_fork: true, ..self }
    }

    pub fn lacks_answers(&self) -> bool {
        self.inputs.lacks_answers()
    }

    /// What a search counts: the sampler's unit, or else inputs.
    pub fn unit(&self) -> &'static str {
        self.inputs.roles.sampler.as_ref().map_or("input", |sampler| sampler.unit())
    }

    /// Whether `program` fails on a sample that was found for another program.
    pub fn fails(&self, program: &Program, sample: &Sample) -> Result<bool> {
        Ok(self.failure(program, sample.clone())?.is_some())
    }

    pub(super) fn run(&self, program: &Program, sample: Sample) -> Result<Counterexample> {
        Counterexample::of_run(self.judge, program, sample, &|it| self.inputs.best_points(it))
    }

    fn failure(&self, program: &Program, sample: Sample) -> Result<Option<Counterexample>> {
        Ok(Some(self.run(program, sample)?).filter(|run| run.result.verdict.is_failure()))
    }

    /// What the user should know before trusting a search that found nothing.
    pub fn caveat(&self) -> Option<String> {
        let lack = "with no reference, only a crash or a time-out is a failure";
        self.lacks_answers().then_some(lack).or(self.inputs.caveat()).map(str::to_owned)
    }

    /// `progress` gets the size of each round that passed. An interruption ends the search with
    /// what it has found so far.
    pub fn search(
        &self,
        program: &Program,
        budget: &Budget,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Search> {
        let (state, started) = (Mutex::new(State::default()), Instant::now());
        let (lock, stream) = (|| sync::lock(&state), self.inputs.stream(budget.seed));
        let (stream, forks) = match self.may_fork {
            true => (stream.forking(), Some(Forks::new(self.judge, program))),
            false => (stream, None),
        };
        let next_round = || self.next_round(&mut lock(), budget, started);
        let ended = parallel::map(budget.jobs, &vec![(); budget.jobs], |_, ()| {
            while let Some(round) = next_round() {
                interrupt::check()?;
                let begun = Instant::now();
                let played = match stream.deal(round.number, round.size) {
                    Ok(Dealt::Fresh(sample)) => {
                        let found = self.play(program, forks.as_ref(), &stream, sample);
                        found.and_then(|found| unless_judge_error(found, budget.seed, round))
                    }
                    Ok(Dealt::Repeated) => Ok(None),
                    Ok(dealt @ (Dealt::Void | Dealt::Spent)) => {
                        let mut state = lock();
                        state.void.push(round.number);
                        state.is_spent |= matches!(dealt, Dealt::Spent);
                        continue;
                    }
                    Err(fault) => Err(fault),
                };
                // A search for a number of tries has the same inputs on every machine.
                if budget.tries.is_none() {
                    stream.charge(round.number, begun.elapsed());
                }
                let Some(ending) = played.transpose() else {
                    lock().passed += round.size;
                    progress(round.size);
                    continue;
                };
                if ending.is_err() {
                    interrupt::check()?;
                }
                let mut state = lock();
                if state.ending.as_ref().is_none_or(|(other, _)| round.number < other.number) {
                    state.ending = Some((round, ending));
                }
            }
            Ok(())
        });
        if !interrupt::requested() {
            ended?;
        }
        let State { passed, void, ending, .. } = std::mem::take(&mut *lock());
        stream.finish(passed);
        Ok(match ending {
            Some((round, found)) => {
                let void = void.iter().filter(|&&number| number < round.number).count();
                Search { tried: round.tried - void as u64, found: Some(found?) }
            }
            None => Search { tried: passed, found: None },
        })
    }

    /// Rounds go on until one has an input, so that nothing passes untried.
    fn next_round(&self, state: &mut State, budget: &Budget, started: Instant) -> Option<Round> {
        let (number, before) = state.latest.map_or((0, 0), |last| (last.number + 1, last.tried));
        let spent = before - state.void.len() as u64;
        let size = self.inputs.size(number).min(budget.tries.map_or(u64::MAX, |all| all - spent));
        let is_late = spent > 0 && started.elapsed() >= budget.time;
        if size == 0 || is_late || state.is_spent || state.ending.is_some() {
            return None;
        }
        state.latest = Some(Round { number, size, tried: before + size });
        state.latest
    }

    fn play(
        &self,
        program: &Program,
        forks: Option<&Forks>,
        stream: &Stream,
        sample: Sample,
    ) -> Result<Option<Counterexample>> {
        let Sample { settings, input, answer, .. } = &sample;
        if forks.map_or(Ok(false), |forks| forks.passes(settings, input, answer))? {
            return Ok(None);
        }
        let Some(found) = self.failure(program, sample)? else { return Ok(None) };
        stream.corrected(&found.sample)?.map_or(Ok(Some(found)), |it| self.failure(program, it))
    }

    /// Gives the first input on which each program fails, and how much the others were tried on.
    /// Each input is made and answered only once.
    pub fn search_together(
        &self,
        programs: &[&Program],
        budget: &Budget,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<(Vec<Option<Counterexample>>, u64)> {
        let mut found = vec![None; programs.len()];
        let (started, mut number, mut tried) = (Instant::now(), 0, 0);
        let (stream, mut is_spent) = (self.inputs.stream(budget.seed), false);
        while !is_spent
            && found.iter().any(Option::is_none)
            && (tried == 0 || started.elapsed() < budget.time)
        {
            // A few rounds at a time keep every core busy and few inputs in memory.
            let (mut rounds, before) = (Vec::new(), tried);
            while rounds.len() < 2 * budget.jobs && budget.tries != Some(tried) {
                let left = budget.tries.map_or(u64::MAX, |all| all - tried);
                let size = self.inputs.size(number).min(left);
                rounds.push((number, size));
                (number, tried) = (number + 1, tried + size);
            }
            if rounds.is_empty() {
                break;
            }
            let mut samples = Vec::new();
            for dealt in
                parallel::map(budget.jobs, &rounds, |_, &(number, size)| stream.deal(number, size))?
            {
                is_spent |= matches!(dealt, Dealt::Spent);
                match dealt {
                    Dealt::Fresh(sample) => samples.push(sample),
                    Dealt::Repeated => {}
                    Dealt::Void | Dealt::Spent => tried -= 1,
                }
            }
            found = parallel::map(budget.jobs, &found, |index, earlier| match earlier {
                Some(_) => Ok(earlier.clone()),
                None => self.first_failure(programs[index], &samples),
            })?;
            progress(tried - before);
        }
        stream.finish(tried);
        Ok((found, tried))
    }

    fn first_failure(
        &self,
        program: &Program,
        samples: &[Sample],
    ) -> Result<Option<Counterexample>> {
        for sample in samples {
            if let Some(found) = self.failure(program, sample.clone())? {
                let result = &found.result;
                ensure!(result.verdict != Verdict::Je, "judge error: {}", result.message);
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

fn unless_judge_error(
    found: Option<Counterexample>,
    seed: u64,
    round: Round,
) -> Result<Option<Counterexample>> {
    match found {
        Some(Counterexample { result, .. }) if result.verdict == Verdict::Je => {
            bail!("judge error on input {} of --seed {seed}: {}", round.number + 1, result.message)
        }
        found => Ok(found),
    }
}
