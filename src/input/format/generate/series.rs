//! The generated cases of a group. Some are planned, to reach the bounds and to be large. The others
//! are chosen from many candidates, so that they differ in what they ask of a program.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::draw::Generator;
use super::explore::{Explorer, Lesson, MOST_ATTEMPTS, Proposal, Source};
use super::hints::Hints;
use super::marks::Mark;
use super::shapes::OPENING;
use crate::base::{rng, sync};
use crate::input::format::model::Format;

/// Candidates are studied so many at a time, whatever the number of jobs.
const BATCH: usize = 8;
/// The first chosen cases add five batches each, until there are so many. Those serve the first
/// [`WELL_CHOSEN`] cases, and each later one adds a single batch.
const FIRST_BATCHES: usize = 25;
const WELL_CHOSEN: usize = 30;
/// Later cases are drawn and not chosen, so that a large `count` stays quick.
const MOST_CHOSEN: usize = 100;
const MOST_CANDIDATES: usize = 1000;
const CANDIDATE_LEVEL: u8 = 3;
/// After so many objections to the draws for one case, a candidate takes its place.
const MOST_OBJECTIONS: usize = 20;
/// An input of so many bytes holds enough for common faults to show.
const ROOMY: usize = 60;

/// What a series needs of the problem's programs. An inner error is a fault of one of them.
pub trait Guide {
    fn hints(&self) -> Hints;

    /// Says why an input that the format allows is invalid all the same, if it is.
    fn objection(&self, input: &[u8]) -> Result<Option<String>>;

    /// Gives the lesson of each proposal, or a validator's objection to it.
    fn study(
        &self,
        format: &Format,
        hints: &Hints,
        batch: &[Proposal],
    ) -> Result<Result<Vec<Result<Lesson, String>>, String>>;
}

/// How a case comes about.
#[derive(Clone, Copy)]
enum Turn {
    /// It is the planned case with this index.
    Planned(usize),
    /// It is a candidate. A typical one has some size that no other has, and was drawn afresh, if it can be.
    Chosen { is_typical: bool },
}

impl Turn {
    fn of(index: usize) -> Self {
        let Some(later) = index.checked_sub(OPENING) else { return Self::Planned(index) };
        match later % 7 {
            place @ (1 | 5) => Self::Planned(OPENING + later / 7 * 2 + place / 5),
            place => Self::Chosen { is_typical: place == 2 || place == 6 },
        }
    }
}

/// Enough to give a case again. A drawn one may be large, so it is not held.
#[derive(Clone)]
enum Kept {
    Drawn { index: usize, attempt: usize },
    Chosen(Arc<[u8]>),
}

/// No two of its cases are the same while others are left.
pub struct Series {
    format: Arc<Format>,
    made: Mutex<Option<Made>>,
}

impl fmt::Debug for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Series").field("format", &self.format).finish_non_exhaustive()
    }
}

struct Made {
    seed: u64,
    cases: Vec<Kept>,
    digests: HashSet<blake3::Hash>,
    /// Why the next case cannot be made, and so none after it.
    failure: Option<String>,
    hints: Arc<Hints>,
    explorer: Explorer,
    candidates: VecDeque<(Proposal, Lesson)>,
    /// How many of the chosen cases have each mark.
    covered: HashMap<Mark, u64>,
    /// How many candidates had each answer.
    answers: HashMap<Mark, usize>,
    batches: usize,
}

impl Series {
    pub fn new(format: Arc<Format>) -> Self {
        Self { format, made: Mutex::default() }
    }

    /// The case with this index, from 0. It depends on those before it, and on none after it.
    pub fn case(
        &self,
        seed: u64,
        index: usize,
        guide: &dyn Guide,
    ) -> Result<Result<Vec<u8>, String>> {
        let generator = Generator::new(&self.format);
        let mut held = sync::lock(&self.made);
        // After an error the state is dropped, since it may be in the middle of a case.
        let made = held.take().filter(|made| made.seed == seed);
        let mut made = made.unwrap_or_else(|| Made::new(&self.format, seed, guide));
        let mut fresh = None;
        while made.cases.len() <= index && made.failure.is_none() {
            fresh = made.advance(&generator, guide)?;
        }
        let (kept, failure) = (made.cases.get(index).cloned(), made.failure.clone());
        *held = Some(made);
        drop(held);
        let again = |kept| match kept {
            Kept::Drawn { index, attempt } => draw(&generator, seed, index, attempt),
            Kept::Chosen(input) => Some(input.to_vec()),
        };
        Ok(kept.and_then(|kept| fresh.or_else(|| again(kept))).ok_or(failure.unwrap_or_default()))
    }
}

fn draw(generator: &Generator, seed: u64, index: usize, attempt: usize) -> Option<Vec<u8>> {
    let seed = rng::derive(rng::derive(seed, "case", index as u64), "attempt", attempt as u64);
    match Turn::of(index) {
        Turn::Planned(number) => generator.case(number, attempt, seed),
        Turn::Chosen { .. } => generator.sample([3, 1, 2, 3, 2, 4][(index + attempt) % 6], seed),
    }
}

impl Made {
    fn new(format: &Arc<Format>, seed: u64, guide: &dyn Guide) -> Self {
        let (hints, own) = (Arc::new(guide.hints()), rng::derive(seed, "candidates", 0));
        Self {
            seed,
            cases: Vec::new(),
            digests: HashSet::new(),
            failure: None,
            explorer: Explorer::new(Arc::clone(format), Arc::clone(&hints), CANDIDATE_LEVEL, own)
                .frugal(),
            hints,
            candidates: VecDeque::new(),
            covered: HashMap::new(),
            answers: HashMap::new(),
            batches: 0,
        }
    }

    /// Adds a case or a failure. Gives the input if it is a new one.
    fn advance(&mut self, generator: &Generator, guide: &dyn Guide) -> Result<Option<Vec<u8>>> {
        let index = self.cases.len();
        let mut found = None;
        if let Turn::Chosen { is_typical } = Turn::of(index)
            && index < MOST_CHOSEN
        {
            found = self.choose(generator.format, guide, is_typical)?;
        }
        if found.is_none() && self.failure.is_none() {
            found = match self.draw(generator, guide)? {
                None => self.choose(generator.format, guide, true)?,
                drawn => drawn,
            };
        }
        match &found {
            Some((kept, input)) => {
                self.digests.insert(blake3::hash(input));
                self.cases.push(kept.clone());
            }
            None if self.failure.is_some() => {}
            None if index == 0 => self.failure = Some(self.explorer.none_found()),
            None => self.cases.push(self.cases[index % self.digests.len()].clone()),
        }
        Ok(found.map(|(_, input)| input))
    }

    fn draw(&self, generator: &Generator, guide: &dyn Guide) -> Result<Option<(Kept, Vec<u8>)>> {
        let (index, mut objections) = (self.cases.len(), 0);
        for attempt in 0..MOST_ATTEMPTS {
            let input = draw(generator, self.seed, index, attempt);
            let Some(input) = input.filter(|it| !self.digests.contains(&blake3::hash(it))) else {
                continue;
            };
            if guide.objection(&input)?.is_none() {
                return Ok(Some((Kept::Drawn { index, attempt }, input)));
            }
            objections += 1;
            if objections == MOST_OBJECTIONS {
                break;
            }
        }
        Ok(None)
    }

    /// Studies more candidates, and takes the one that adds most to the cases so far.
    fn choose(
        &mut self,
        format: &Format,
        guide: &dyn Guide,
        is_typical: bool,
    ) -> Result<Option<(Kept, Vec<u8>)>> {
        let batches = match self.cases.len() {
            ..WELL_CHOSEN => FIRST_BATCHES.saturating_sub(self.batches).min(5),
            _ => 1,
        };
        let digests = &self.digests;
        self.candidates.retain(|(it, _)| !digests.contains(&blake3::hash(&it.input)));
        for done in 0.. {
            if self.explorer.is_spent() || (done >= batches && !self.candidates.is_empty()) {
                break;
            }
            self.batches += 1;
            let batch = Vec::from_iter(std::iter::from_fn(|| self.explorer.propose()).take(BATCH));
            match guide.study(format, &self.hints, &batch)? {
                Ok(outcomes) => batch
                    .into_iter()
                    .zip(outcomes)
                    .for_each(|(it, outcome)| self.learn(it, outcome)),
                Err(fault) => {
                    self.failure = Some(fault);
                    return Ok(None);
                }
            }
        }
        let rank = |&at: &usize| {
            let (Proposal { input, source, .. }, lesson) = &self.candidates[at];
            let (length, times) = (input.len(), self.answers[&lesson.answer]);
            // Wrong programs too get a usual answer right, unless a small change would turn it.
            let is_telling = match *source {
                Source::Varied(before) if before != lesson.kind => true,
                Source::Step(_) => true,
                _ => 5 * times <= self.batches * BATCH,
            };
            let is_alike = |it: &Kept| matches!(it, Kept::Chosen(it) if it.len().abs_diff(length) < length / 16);
            let is_new = !self.cases.iter().any(is_alike);
            let typical =
                (length >= ROOMY, is_new, matches!(source, Source::Drawn(2..)), times <= 2);
            (is_telling, is_typical.then_some(typical), self.novelty(lesson))
        };
        let best = (0..self.candidates.len()).max_by_key(rank);
        let Some((Proposal { input, .. }, lesson)) = best.and_then(|at| self.candidates.remove(at))
        else {
            return Ok(None);
        };
        for &mark in lesson.of_answer.iter().chain(&lesson.traits).chain([&lesson.kind]) {
            *self.covered.entry(mark).or_default() += 1;
        }
        Ok(Some((Kept::Chosen(input.as_slice().into()), input)))
    }

    fn learn(&mut self, proposal: Proposal, outcome: Result<Lesson, String>) {
        self.explorer.learn(&proposal, &outcome);
        outcome.iter().for_each(|lesson| *self.answers.entry(lesson.answer).or_default() += 1);
        let is_new = proposal.source != Source::Sample
            && !self.digests.contains(&blake3::hash(&proposal.input));
        self.candidates.extend(outcome.ok().filter(|_| is_new).map(|it| (proposal, it)));
        if self.candidates.len() > MOST_CANDIDATES {
            self.candidates.pop_front();
        }
    }

    /// A mark is worth less with each case that has it. The kinds of answer count most.
    fn novelty(&self, lesson: &Lesson) -> u64 {
        let worth = |mark: &Mark| 3600 / (1 + self.covered.get(mark).unwrap_or(&0)).pow(2);
        let sum = |marks: &[Mark]| marks.iter().map(worth).sum::<u64>();
        let traits = 6 * sum(&lesson.traits) / lesson.traits.len().max(1) as u64;
        8 * worth(&lesson.kind) + 2 * sum(&lesson.of_answer) + traits
    }
}
