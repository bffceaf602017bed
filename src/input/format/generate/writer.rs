//! The state of an input that is being made, and the choice of each single value.

use std::ops;

use super::hints::{self, Hints};
use super::shapes::{Plan, Sizes, Text};
use super::values::{self, Slot, Style, near_zero};
use crate::input::format::dice::Dice;
use crate::input::format::expr::{Expr, Span, saturate};
use crate::input::format::lists::Values;
use crate::input::format::model::{Format, Item, Kind, Letters, MOST_COMPARED, Row};
use crate::input::format::outlook::{Cost, Counted, Found, Outlook, Usage, search};
use crate::input::format::properties::{balance, filler, prime_near};
use crate::input::format::tree::Page;

/// Where a plan asks for many small tests.
const MOST_TESTS: i64 = 2000;

/// A method gives `None` where the values so far cannot be completed.
pub struct Writer<'a> {
    pub format: &'a Format,
    pub usage: &'a [Usage],
    /// What each field can be anywhere.
    pub spans: &'a [Span],
    pub plan: Plan,
    pub dice: Dice,
    pub outlook: Outlook<'a>,
    pub styles: Vec<Style>,
    pub hints: &'a Hints,
    /// The literals that each field can spell.
    pub literals: &'a [Vec<&'a [u8]>],
    /// What the next word is to hold, where its length was chosen to fit.
    pub phrase: Option<Vec<u8>>,
    /// Where the latest word is.
    pub last_word: ops::Range<usize>,
    pub values: Values,
    pub texts: Vec<ops::Range<usize>>,
    /// Each field's values for every round of its `repeat`, where they are drawn together.
    pub columns: Vec<Vec<i64>>,
    /// What the rest of the current round may cost.
    pub room: Cost,
    /// How often the current round has been made again.
    pub retries: u32,
    /// The work that was thrown away.
    pub waste: usize,
    /// How often it has looked ahead, which is most of the work under a hard condition.
    pub looks: usize,
    pub before: i64,
    pub out: Page,
}

/// What follows a field within its round.
#[derive(Clone, Copy)]
pub struct Rest<'a> {
    pub row: &'a Row,
    pub items: &'a [Item],
}

impl<'a> Writer<'a> {
    /// Gives the fields new shapes. Many share one, since faults often need that.
    pub fn restyle(&mut self, fields: ops::Range<usize>) {
        let Self { plan, dice, styles, literals, .. } = self;
        let common = plan.theme.unwrap_or_else(|| plan.draw_theme(dice));
        for index in fields {
            let mut theme = common;
            if plan.theme.is_none() && dice.one_in(2) {
                theme = plan.draw_theme(dice);
                theme.window = if dice.one_in(3) { theme.window } else { common.window };
            }
            if !literals[index].is_empty() && dice.one_in(2) {
                theme.text = Text::Known;
            }
            let style = Style::new(theme, index, dice);
            match styles.get_mut(index) {
                Some(old) => *old = style,
                None => styles.push(style),
            }
        }
    }

    pub fn slot(&self, index: usize, position: i64, count: i64) -> Slot {
        let field = &self.format.fields[index];
        let (lo, mut hi) = field.range.ends(&self.values);
        // This spares most searches for the highest value that a sum allows.
        for (sum, &room) in self.format.sums.iter().zip(&self.room.0[1..]) {
            hi = if sum.term == Expr::Field(index) { hi.min(room.max(lo)) } else { hi };
        }
        let shortest = field.letters().map(|it| if it.is_grid { 0 } else { it.once.len() as i64 });
        let lo = lo.max(shortest.unwrap_or(lo));
        Slot { lo, hi, position, count, places: field.places(), before: self.before }
    }

    /// The least cost of the rest, if the field is in `span`.
    pub fn least_after(&mut self, index: usize, span: Span, rest: Rest<'a>) -> Option<Cost> {
        (self.outlook.spans[index], self.looks) = (span, self.looks + 1);
        let row = self.outlook.row(rest.row, index + 1).ok()?;
        Some(row.plus(self.outlook.block(rest.items).ok()?))
    }

    fn fits(&mut self, index: usize, span: Span, rest: Rest<'a>) -> bool {
        let after = self.least_after(index, span, rest);
        after.is_some_and(|after| after.plus(self.outlook.value(index)).excess(self.room).is_none())
    }

    pub fn extreme(
        &mut self,
        index: usize,
        (lo, hi): (i64, i64),
        highest: bool,
        rest: Rest<'a>,
    ) -> Option<i64> {
        let span = Span { lo: lo.into(), hi: hi.into() };
        match search(span, highest, &mut |span| self.fits(index, span, rest)) {
            Found::Value(value) => Some(saturate(value)),
            Found::Nothing | Found::Unknown => None,
        }
    }

    /// Cuts the ends off a slot with which the rest cannot be met.
    pub fn trimmed(&mut self, index: usize, slot: Slot, rest: Rest<'a>) -> Option<Slot> {
        let lo = self.extreme(index, (slot.lo, slot.hi), false, rest)?;
        let hi = self.extreme(index, (lo, slot.hi), true, rest).unwrap_or(slot.hi);
        Some(Slot { lo, hi, ..slot })
    }

    /// A single value with which the rest can be met: `wanted` if that will do.
    pub fn choose(
        &mut self,
        index: usize,
        slot: Slot,
        wanted: Option<i64>,
        rest: Rest<'a>,
    ) -> Option<i64> {
        if slot.lo > slot.hi {
            return None;
        }
        let value = wanted.map_or_else(|| self.draw(index, slot), |it| it.clamp(slot.lo, slot.hi));
        if !self.usage[index].steers || self.fits(index, Span::point(value.into()), rest) {
            return Some(value);
        }
        // Most conditions rule out one value, and a search would cost far more.
        for near in [value.saturating_add(1), value.saturating_sub(1)] {
            if (slot.lo..=slot.hi).contains(&near)
                && self.fits(index, Span::point(near.into()), rest)
            {
                return Some(near);
            }
        }
        let slot = self.trimmed(index, slot, rest)?;
        let value = wanted.map_or_else(|| self.draw(index, slot), |it| it.clamp(slot.lo, slot.hi));
        Some(self.extreme(index, (value, slot.hi), false, rest).unwrap_or(slot.lo))
    }

    pub fn draw(&mut self, index: usize, slot: Slot) -> i64 {
        let is_word = self.format.fields[index].letters().is_some();
        if self.retries == 0
            && let Some(known) = self.known(index, slot)
        {
            return known;
        }
        match self.usage[index].counts.or(is_word.then_some(Counted::Items)) {
            _ if slot.lo == slot.hi => slot.lo,
            _ if is_word
                && self.retries == 0
                && self.styles[index].theme.text == Text::Recurring =>
            {
                1.clamp(slot.lo, slot.hi)
            }
            Some(counted) if self.retries == 0 => self.size(counted, slot.lo, slot.hi),
            None if self.retries == 0 => self.styles[index].draw(slot, &mut self.dice),
            // A round that failed leaves its shape, by more each time.
            _ if is_word => slot
                .lo
                .saturating_add(self.dice.between(0, 3 * i64::from(self.retries)))
                .min(slot.hi),
            counted => {
                let window = match counted {
                    Some(_) => self.retries.into(),
                    None => self.styles[index]
                        .theme
                        .window
                        .saturating_mul(1 << (2 * self.retries).min(60)),
                };
                let (lo, hi) = near_zero(slot.lo, slot.hi, window);
                self.dice.between(lo, hi)
            }
        }
    }

    /// A number near a literal, or the length of a word that is to hold one.
    fn known(&mut self, index: usize, slot: Slot) -> Option<i64> {
        if self.format.fields[index].letters().is_some() {
            self.phrase = self.draw_phrase(index);
            let length = self.phrase.as_ref()?.len() as i64;
            let padding = if self.dice.one_in(3) { 6 } else { 0 };
            return Some((length + self.dice.between(0, padding)).clamp(slot.lo, slot.hi));
        }
        let follows_literals = (self.styles[index].salt >> 32).is_multiple_of(4)
            && self.usage[index].counts.is_none()
            && !self.hints.numbers.is_empty()
            && self.plan.widest == i64::MAX;
        (follows_literals && self.dice.one_in(2))
            .then(|| self.hints.number(slot, &mut self.dice))?
    }

    fn draw_phrase(&mut self, index: usize) -> Option<Vec<u8>> {
        let style = Some(&self.styles[index]).filter(|style| style.theme.text == Text::Known)?;
        let letters = &self.format.fields[index].letters()?.free;
        let before =
            self.out.text.get(self.last_word.clone()).filter(|word| {
                !word.is_empty() && word.iter().all(|letter| letters.contains(letter))
            });
        let known = match &self.literals[index][..] {
            [] => &[before?],
            literals => literals,
        };
        Some(hints::phrase(known, style.salt.is_multiple_of(3), letters, &mut self.dice))
    }

    pub fn size(&mut self, counted: Counted, lo: i64, hi: i64) -> i64 {
        let hi = if self.format.is_quadratic { hi.min(lo.max(MOST_COMPARED)) } else { hi };
        let dice = &mut self.dice;
        let size = match (self.plan.sizes, counted) {
            (Sizes::Least, _)
            | (Sizes::OneLarge | Sizes::Dense | Sizes::Sparse, Counted::Tests) => lo,
            (Sizes::Skewed, Counted::Tests) => lo.saturating_add(dice.between(1, 9)),
            (Sizes::ManySmall, Counted::Tests) => MOST_TESTS,
            (Sizes::ManySmall, _) => lo.saturating_add(dice.between(2, 12)),
            (Sizes::Dense, Counted::Vertices(Some(edges))) => {
                saturate((2 * self.spans[edges].hi.max(0)).isqrt() + 1)
            }
            (Sizes::Sparse, Counted::Edges(Some(vertices))) => {
                self.values[vertices].saturating_add(dice.between(-1, 1))
            }
            (Sizes::Within(_), Counted::Tests) if dice.one_in(2) => {
                lo.saturating_add(dice.between(0, 2))
            }
            (Sizes::Within(_), Counted::Edges(Some(vertices))) if dice.one_in(3) => {
                self.values[vertices].saturating_add(dice.between(-1, 1))
            }
            (Sizes::Within(most), _) => {
                let most = if matches!(counted, Counted::Edges(_)) {
                    most * dice.between(1, 3)
                } else {
                    most
                };
                let hi = hi.min(lo.saturating_add(most));
                dice.between(lo, hi).max(dice.between(lo, hi))
            }
            (Sizes::Mixed, _) => match dice.below(8) {
                0 => lo,
                1 => hi.saturating_sub(1),
                2 => dice.between(lo, hi),
                3 | 4 => dice.magnitude(lo, hi),
                _ => hi,
            },
            _ => hi,
        };
        size.clamp(lo, hi)
    }

    pub fn write(&mut self, index: usize, value: i64, slot: Slot) -> Option<()> {
        let field = &self.format.fields[index];
        let start = self.out.begin(field);
        self.outlook.spans[index] = Span::point(value.into());
        match self.usage[index].steers || field.letters().is_some() {
            true => self.room = self.room.minus(self.outlook.value(index)),
            false => self.room.0[0] -= 1,
        }
        if self.room.0[0] < 0 {
            return None;
        }
        match &field.kind {
            Kind::Word(letters) => self.word(index, letters, value as usize, slot)?,
            _ => {
                self.before = value;
                field.write(value, &self.values, &mut self.out.text);
            }
        }
        self.format.record(&mut self.values, index, value, &self.out.text[start..]);
        Some(())
    }

    fn word(&mut self, index: usize, letters: &Letters, length: usize, slot: Slot) -> Option<()> {
        let (start, mut style) = (self.out.text.len(), self.styles[index].clone());
        let mut phrase = self.phrase.take().or_else(|| self.draw_phrase(index));
        if self.retries > 0 {
            (style.theme.text, style.theme.window) = (Text::Uniform, 1 << self.retries.min(8));
            phrase = None;
        }
        let place = (slot.position as usize, slot.count as usize);
        values::word(&letters.free, length, place, &style, &mut self.dice, &mut self.out.text);
        self.last_word = start..self.out.text.len();
        let word = &mut self.out.text[start..];
        if let Some(phrase) = phrase {
            hints::embed(&phrase, word, &mut self.dice);
        }
        if letters.is_balanced {
            balance(word, &letters.free);
        }
        let once = if letters.is_grid { &[][..] } else { &letters.once };
        values::place_once(once, word, &mut self.dice)
    }

    /// The value nearby that the field's own rule allows.
    pub fn allowed(&self, index: usize, value: i64, slot: Slot) -> i64 {
        let field = &self.format.fields[index];
        match field.letters().filter(|letters| letters.is_balanced && value % 2 == 1) {
            Some(letters) if filler(&letters.free).is_none() => {
                value + if value > slot.lo { -1 } else { 1 }
            }
            _ if field.is_prime => prime_near(value, slot.lo, slot.hi),
            _ => value,
        }
    }
}
