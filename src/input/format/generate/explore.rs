//! Proposes inputs that have not been tried, and steers by the reference's answers to them.
//!
//! The samples come first. Then about half are drawn afresh, small ones first, and the rest are varied
//! from earlier inputs whose answers are rare. Some are bisected to find where the answer steps.
//! What is proposed follows from the seed and from the lessons so far, and from nothing else. Large
//! inputs are a series of their own, so that a search can put them off and still get the same small ones.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::draw::Generator;
use super::hints::Hints;
use super::marks::{Gist, Mark, mark};
use super::shapes::TOP_LEVEL;
use super::vary::Ask;
use crate::input::format::dice::Dice;
use crate::input::format::model::Format;
use crate::input::format::read;

/// A failure on a small input is quick to find and to shrink.
const FIRST_LEVELS: [u8; 16] = [0, 0, 0, 1, 0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 3, 2];
const LATER_LEVELS: [u8; 12] = [1, 2, 3, 0, 2, 1, 3, 2, 1, 2, 3, 1];
const FIRST_VARIED: u64 = 10;
const FIRST_LARGE: u64 = 24;
/// Of the candidates for cases, one in so many may be [heavy](Generator::is_heavy).
const ONE_HEAVY_IN: u64 = 5;
/// The first large inputs are the planned cases of a group, which come at shorter intervals.
const PLANNED_LARGE: usize = 12;
/// A larger input is not varied or bisected, and one that is larger still teaches nothing.
const LARGEST_PARENT: usize = 4 << 10;
const LARGEST_STUDIED: usize = 128 << 10;
/// The search is spent after so many inputs in a row that a validator refused, or twice as many draws
/// that failed.
pub const MOST_ATTEMPTS: usize = 200;
/// It is also spent once it has drawn so many known inputs in a row. A long one counts for more.
const MOST_REPEATS: usize = 3000;
/// Bisection gets one run of the reference for so many inputs. Its cost is guessed until it is known.
const INPUTS_FOR_A_RUN: i64 = 3;
const GUESSED_RUNS: i64 = 6;
const MOST_MARKS: usize = 2000;
const MOST_HOLDERS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Source {
    Sample,
    /// It was drawn at this level of size.
    Drawn(u8),
    /// It was varied from an input whose answer was of this kind.
    Varied(Mark),
    /// It lies on this side of a step in the answer.
    Step(u8),
}

#[derive(Debug, Hash)]
pub struct Proposal {
    pub input: Vec<u8>,
    pub source: Source,
    /// The seed of a bisection that is to start from it.
    bisection: Option<u64>,
}

/// What the answer to a proposal showed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lesson {
    pub(super) kind: Mark,
    /// The same for equal answers.
    pub(super) answer: Mark,
    pub(super) of_answer: Vec<Mark>,
    pub(super) traits: Vec<Mark>,
    step: Option<[Vec<u8>; 2]>,
    /// How often a bisection ran the reference.
    runs: i64,
}

impl Proposal {
    /// `ask` gives the reference's answer to another input, unless a validator objects to that.
    pub fn study(&self, format: &Format, hints: &Hints, answer: &[u8], ask: Ask) -> Result<Lesson> {
        let input = &self.input;
        if input.len() > LARGEST_STUDIED {
            return Ok(Lesson::default());
        }
        let (generator, gist) = (Generator::with_hints(format, hints), Gist::of(input, answer));
        let mut of_answer = Vec::from_iter(gist.marks.iter().copied());
        // Where a small change turns the answer, a program has a fine distinction to make.
        of_answer.extend(match self.source {
            Source::Varied(before) if before != gist.kind => {
                Some(mark("turn", [before, gist.kind]))
            }
            Source::Step(side) => {
                Some(mark("step", [side.into(), gist.kind, input.len() as u64 / 8]))
            }
            _ => None,
        });
        let mut runs = 0;
        let mut counted = |input: &[u8]| {
            runs += 1;
            ask(input)
        };
        let step = match self.bisection {
            Some(seed) => generator.bisect(input, &gist, &mut Dice::new(seed), &mut counted)?,
            None => None,
        };
        let traits = generator.traits(input, &gist).into_iter().collect();
        Ok(Lesson { kind: gist.kind, answer: gist.whole, of_answer, traits, step, runs })
    }
}

/// An input that can be varied, and the kind of its answer.
type Parent = (Arc<[u8]>, Mark);

/// For each mark, how many inputs had it, and the latest of them.
#[derive(Debug, Default)]
struct Pool {
    places: HashMap<Mark, usize>,
    holders: Vec<(usize, Vec<Parent>)>,
}

impl Pool {
    fn add(&mut self, mark: Mark, parent: &Parent) {
        if self.holders.len() < MOST_MARKS && !self.places.contains_key(&mark) {
            self.places.insert(mark, self.holders.len());
            self.holders.push((0, Vec::new()));
        }
        if let Some((count, latest)) = self.places.get(&mark).map(|&at| &mut self.holders[at]) {
            match latest.get_mut(*count % MOST_HOLDERS) {
                Some(oldest) => *oldest = parent.clone(),
                None => latest.push(parent.clone()),
            }
            *count += 1;
        }
    }

    /// A holder of the rarer of two marks.
    fn pick(&self, dice: &mut Dice) -> Option<&Parent> {
        let (one, other) = (dice.choose(&self.holders)?, dice.choose(&self.holders)?);
        dice.choose(if one.0 <= other.0 { &one.1 } else { &other.1 })
    }
}

pub struct Explorer {
    format: Arc<Format>,
    hints: Arc<Hints>,
    dice: Dice,
    large_dice: Dice,
    /// No input is drawn above this level.
    ceiling: u8,
    may_vary: bool,
    /// How many small inputs have been proposed, and how many of those were drawn afresh.
    proposed: u64,
    drawn: usize,
    /// How many of them were heavy, if those are rationed.
    heavy: Option<u64>,
    large: usize,
    /// The next large input is due after so many small ones.
    next_large: u64,
    seen: HashSet<blake3::Hash>,
    waiting: VecDeque<(Vec<u8>, Source)>,
    by_answer: Pool,
    by_trait: Pool,
    /// What bisection may spend, of which a run of the reference costs [`INPUTS_FOR_A_RUN`].
    credit: i64,
    /// How many inputs in a row were refused, and why the last one was.
    refused: usize,
    objection: Option<String>,
    has_valid: bool,
    is_spent: bool,
}

impl Explorer {
    pub fn new(format: Arc<Format>, hints: Arc<Hints>, ceiling: u8, seed: u64) -> Self {
        let samples = hints.samples.iter().filter(|it| read::validate(&format, it).is_ok());
        let waiting = samples.map(|sample| (sample.clone(), Source::Sample)).collect();
        Self {
            format,
            hints,
            dice: Dice::new(seed),
            large_dice: Dice::new(!seed),
            ceiling,
            may_vary: true,
            proposed: 0,
            drawn: 0,
            heavy: None,
            large: 0,
            next_large: FIRST_LARGE,
            seen: HashSet::new(),
            waiting,
            by_answer: Pool::default(),
            by_trait: Pool::default(),
            credit: -(FIRST_VARIED as i64),
            refused: 0,
            objection: None,
            has_valid: false,
            is_spent: false,
        }
    }

    /// Keeps most inputs light, which bounds the reference's work without measuring its time.
    pub(super) fn frugal(self) -> Self {
        Self { heavy: Some(0), ..self }
    }

    /// A large input that has not been proposed before, if one is due. It needs no lesson.
    pub fn propose_large(&mut self) -> Option<Proposal> {
        if self.ceiling < TOP_LEVEL - 1 || self.proposed < self.next_large || self.is_spent {
            return None;
        }
        self.large += 1;
        let generator = Generator::with_hints(&self.format, &self.hints);
        let is_planned = self.large <= PLANNED_LARGE;
        let is_top = self.ceiling == TOP_LEVEL && (is_planned || self.large.is_multiple_of(3));
        let level = TOP_LEVEL - u8::from(!is_top);
        let input = (0..4).find_map(|attempt| match is_top {
            true => generator.case(self.large, attempt, self.large_dice.0.bits()),
            false => generator.sample(level, self.large_dice.0.bits()),
        });
        // The bytes that go to large inputs stay in proportion to the number of small ones.
        let (bytes, fewest) = if is_planned { (100_000, 8) } else { (20_000, 12) };
        let length = input.as_ref().map_or(0, Vec::len) as u64;
        self.next_large = self.proposed + fewest.max(length / bytes);
        let input = input.filter(|input| self.seen.insert(blake3::hash(input)))?;
        Some(Proposal { input, source: Source::Drawn(level), bisection: None })
    }

    /// An input that meets the format and has not been proposed before, while any can be found.
    pub fn propose(&mut self) -> Option<Proposal> {
        let (format, hints) = (Arc::clone(&self.format), Arc::clone(&self.hints));
        let generator = Generator::with_hints(&format, &hints);
        let (mut failed, mut repeated) = (0, 0);
        for attempt in 0.. {
            self.is_spent |= failed >= 2 * MOST_ATTEMPTS || repeated >= MOST_REPEATS;
            if self.is_spent {
                break;
            }
            let Some((input, source)) = self.attempt(&generator, attempt, repeated) else {
                failed += usize::from(repeated == 0 || attempt % 8 == 0);
                continue;
            };
            let heavy = self.heavy.filter(|_| generator.is_heavy(&input));
            // The ration gives way where light inputs are hard to find.
            let may_wait = attempt < 50 && matches!(source, Source::Drawn(_) | Source::Varied(_));
            if may_wait && heavy.is_some_and(|count| count * ONE_HEAVY_IN > self.proposed) {
                continue;
            }
            if self.seen.insert(blake3::hash(&input)) {
                self.heavy = heavy.map(|count| count + 1).or(self.heavy);
                return Some(self.proposal(input, source, heavy.is_none()));
            }
            repeated += 1 + input.len() / 1000;
        }
        None
    }

    fn attempt(
        &mut self,
        generator: &Generator,
        attempt: usize,
        repeated: usize,
    ) -> Option<(Vec<u8>, Source)> {
        if let Some(waiting) = self.waiting.pop_front() {
            return Some(waiting);
        }
        let seed = self.dice.0.bits();
        // A small change to a valid input is likelier to be valid than a fresh draw is.
        let is_hard = self.refused > 2 || attempt > 2;
        if self.may_vary
            && self.proposed >= FIRST_VARIED
            && self.dice.below(4) < 2 + usize::from(is_hard)
        {
            let pool = if self.dice.one_in(2) { &self.by_answer } else { &self.by_trait };
            if let Some((parent, kind)) = pool.pick(&mut self.dice) {
                return Some((generator.vary(parent, &mut self.dice)?, Source::Varied(*kind)));
            }
        }
        let later = LATER_LEVELS[self.drawn % LATER_LEVELS.len()];
        let level = match *FIRST_LEVELS.get(self.drawn).unwrap_or(&later) {
            _ if repeated > 100 => self.dice.below(usize::from(TOP_LEVEL) + 1) as u8,
            _ if attempt > 3 || self.refused > 8 => self.dice.below(4) as u8,
            level => level,
        };
        let level = level.min(self.ceiling);
        Some((generator.sample(level, seed)?, Source::Drawn(level)))
    }

    fn proposal(&mut self, input: Vec<u8>, source: Source, is_light: bool) -> Proposal {
        self.proposed += 1;
        self.drawn += usize::from(matches!(source, Source::Drawn(_)));
        self.credit += 1;
        let may_start = self.may_vary
            && is_light
            && input.len() <= LARGEST_PARENT
            && !matches!(source, Source::Step(_));
        let bisection = (may_start && self.credit > 0 && self.dice.one_in(2)).then(|| {
            self.credit -= GUESSED_RUNS * INPUTS_FOR_A_RUN;
            self.dice.0.bits()
        });
        Proposal { input, source, bisection }
    }

    /// The error is a validator's objection to the input.
    pub fn learn(&mut self, proposal: &Proposal, outcome: &Result<Lesson, String>) {
        if proposal.bisection.is_some() {
            // Even a bisection that needed no run has cost some work.
            let runs = outcome.as_ref().map_or(0, |lesson| lesson.runs).max(1);
            self.credit += (GUESSED_RUNS - runs) * INPUTS_FOR_A_RUN;
        }
        let lesson = match outcome {
            Ok(lesson) => lesson,
            Err(why) => {
                (self.refused, self.objection) = (self.refused + 1, Some(why.clone()));
                self.is_spent |= self.refused >= MOST_ATTEMPTS;
                return;
            }
        };
        (self.refused, self.has_valid) = (0, true);
        let sides = lesson.step.iter().flatten().zip(0..);
        self.waiting.extend(sides.map(|(input, side)| (input.clone(), Source::Step(side))));
        if proposal.input.len() <= LARGEST_PARENT {
            let parent = (proposal.input.as_slice().into(), lesson.kind);
            let of_answer = lesson.of_answer.iter().chain([&lesson.kind]);
            of_answer.for_each(|&mark| self.by_answer.add(mark, &parent));
            lesson.traits.iter().for_each(|&mark| self.by_trait.add(mark, &parent));
        }
    }

    /// Proposes no more inputs like one from this source, on which the reference was too slow.
    pub fn shun(&mut self, source: Source) {
        if let Source::Drawn(level) = source {
            self.ceiling = self.ceiling.min(level.saturating_sub(1));
        }
        // Only the two lowest levels keep values small, which a varied input does not.
        self.may_vary &= self.ceiling > 1 && matches!(source, Source::Drawn(_) | Source::Sample);
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    /// Why there is no input at all, unless one was valid.
    pub fn failure(&self) -> Option<String> {
        (!self.has_valid).then(|| self.none_found())
    }

    pub(super) fn none_found(&self) -> String {
        match &self.objection {
            Some(why) => format!(
                "no attempt gave an input that the validator accepts ({why}); declare that \
                 condition in the input format, or use a generator of your own"
            ),
            None => "no attempt gave an input that meets the input format; state each `where` as \
                     bounds, add a sample, or use a generator of your own"
                .to_owned(),
        }
    }
}
