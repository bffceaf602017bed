//! Makes one input from a seed.
//!
//! A plan says how large the input is and which shapes it has. Each value is then drawn by its
//! shape, among those with which the rest of the format can still be met.

use super::hints::{Hints, NO_HINTS};
use super::lines::Rounds;
use super::shapes::Plan;
use super::writer::Writer;
use crate::input::format::dice::Dice;
use crate::input::format::expr::Span;
use crate::input::format::model::Format;
use crate::input::format::outlook::{Cost, MOST_VALUES, Outlook, Usage};
use crate::input::format::read;
use crate::input::format::tree::Page;

/// Each method gives a valid input, or `None` where this draw led to none.
pub struct Generator<'a> {
    pub(super) format: &'a Format,
    pub(super) usage: Vec<Usage>,
    /// What each field can be anywhere.
    pub(super) spans: Vec<Span>,
    pub(super) hints: &'a Hints,
    /// The literals that each field can spell.
    pub(super) literals: Vec<Vec<&'a [u8]>>,
    /// The size of the smallest input, or less.
    least: i64,
}

impl<'a> Generator<'a> {
    pub fn new(format: &'a Format) -> Self {
        Self::with_hints(format, &NO_HINTS)
    }

    pub fn with_hints(format: &'a Format, hints: &'a Hints) -> Self {
        let mut outlook = Outlook::new(format);
        let least = outlook.whole().map_or(0, |cost| cost.0[0]);
        let letters = format.fields.iter().map(|field| field.letters());
        let literals = letters.map(|it| it.map_or(Vec::new(), |it| hints.words_of(it))).collect();
        Self { format, usage: Usage::of(format), spans: outlook.spans, hints, literals, least }
    }

    /// The planned case with this index. Both it and `attempt` count from 0.
    pub fn case(&self, index: usize, attempt: usize, seed: u64) -> Option<Vec<u8>> {
        let mut dice = Dice::new(seed);
        self.make(Plan::of_case(index, attempt, &mut dice), dice)
    }

    /// An input of a size from 0 to [`TOP_LEVEL`](super::shapes::TOP_LEVEL).
    pub fn sample(&self, level: u8, seed: u64) -> Option<Vec<u8>> {
        let mut dice = Dice::new(seed);
        self.make(Plan::of_level(level, &mut dice), dice)
    }

    fn make(&self, plan: Plan, dice: Dice) -> Option<Vec<u8>> {
        let (format, fields) = (self.format, self.format.fields.len());
        let room = plan.room.saturating_add(2 * self.least).min(MOST_VALUES);
        let mut writer = Writer {
            format,
            usage: &self.usage,
            spans: &self.spans,
            plan,
            dice,
            outlook: Outlook::new(format),
            styles: Vec::new(),
            hints: self.hints,
            literals: &self.literals,
            phrase: None,
            last_word: 0..0,
            values: format.no_values(),
            texts: vec![0..0; fields],
            columns: vec![Vec::new(); fields],
            room: Cost::limit(format, room),
            retries: 0,
            waste: 0,
            looks: 0,
            before: 0,
            out: Page::default(),
        };
        writer.outlook.roomy_lengths = Some(vec![0; fields]);
        writer.restyle(0..fields);
        writer.block(&format.body, &mut Rounds::new(1, 0))?;
        Some(writer.out.text).filter(|input| read::validate(format, input).is_ok())
    }
}
