//! Changes a value or a list until the conditions that it settles hold. The generator and the
//! shrinker both need that, since chance seldom meets a condition on a whole list.
//!
//! Each change is kept if it narrows the gap to the conditions. A repair may fail, so the caller
//! still validates.

use super::dice::Dice;
use super::expr::{Op, Query, saturate};
use super::lists::{List, Values};
use super::model::{Claim, Format, Row};
use super::properties::prime_near;

/// How many other values are tried for one number or letter.
const MOST_TRIES: usize = 24;
/// The changes to a whole list may look at about so many elements in all.
const MOST_WORK: usize = 400_000;

pub struct Repair<'a> {
    format: &'a Format,
    index: usize,
    claims: Vec<&'a Claim>,
    lo: i64,
    hi: i64,
}

impl<'a> Repair<'a> {
    /// Gives `None` unless the field settles a condition that its bounds and spans cannot keep.
    pub fn new(format: &'a Format, row: &'a Row, index: usize, ends: (i64, i64)) -> Option<Self> {
        let (field, (lo, hi)) = (&format.fields[index], ends);
        let claims = || row.claims().filter(|claim| claim.last == Some(index));
        let is_needed = claims().any(|claim| claim.has_lists || field.is_prime);
        (is_needed && lo <= hi).then(|| Self { format, index, claims: claims().collect(), lo, hi })
    }

    /// The value to give a single number in place of `value`, which is not yet recorded.
    pub fn single(&self, value: i64, values: &mut Values, dice: &mut Dice) -> i64 {
        self.improve(value, values, dice, &mut |values, value| {
            let before = values.lists[self.index].totals();
            self.format.record(values, self.index, value, &[]);
            let first = |it: &&Claim| it.breach(values).map_or(0, |at| it.expr.gap(values, at));
            let gap = total(self.claims.iter().map(first));
            values.lists[self.index].rewind(before);
            gap
        })
    }

    /// How many elements of other lists one try may look at.
    pub fn breadth(&self, values: &Values) -> usize {
        let lists = self.claims.iter().flat_map(|claim| claim.expr.lists(false));
        let counted = lists.filter(|it| matches!(it.query, Query::Count(_))).map(|it| it.field);
        let fields = self.claims.iter().filter_map(|claim| claim.each).chain(counted);
        fields.map(|field| values.lists[field].items().len()).sum()
    }

    /// Repairs the letters of a word that is recorded.
    pub fn word(&self, word: &mut [u8], values: &mut Values, dice: &mut Dice) {
        if self.format.fields[self.index].is_listed && self.list(values, dice) {
            let items = values.lists[self.index].items();
            word.iter_mut().zip(items).for_each(|(letter, &item)| *letter = item as u8);
            let names = &mut values.names[self.index];
            if let Some(earlier) = names.count().checked_sub(1) {
                names.truncate(earlier);
                names.push(word);
            }
        }
    }

    /// Repairs the recorded list of an array or a word. Returns whether that was needed.
    pub fn list(&self, values: &mut Values, dice: &mut Dice) -> bool {
        let field = &self.format.fields[self.index];
        let has_words = field.count.is_some() && field.letters().is_some();
        if has_words
            || values.lists[self.index].items().is_empty()
            || self.claims.iter().all(|claim| claim.breach(values).is_none())
        {
            return false;
        }
        self.as_a_whole(values, dice);
        self.each_element(values, dice);
        values.lists[self.index] = List::of(values.lists[self.index].items().iter().copied());
        true
    }

    fn as_a_whole(&self, values: &mut Values, dice: &mut Dice) {
        let claims = Vec::from_iter(self.claims.iter().filter(|claim| claim.each.is_none()));
        let gap_of = |values: &Values| total(claims.iter().map(|it| it.expr.gap(values, 0)));
        let (mut gap, length) = (gap_of(values), values.lists[self.index].items().len());
        let are_numbers = self.format.fields[self.index].letters().is_none();
        for step in 0..(MOST_WORK / length).clamp(12, 300) {
            let Some(claim) = claims.iter().find(|it| it.expr.gap(values, 0) > 0) else { return };
            let named = self.named(claim, values, 0);
            let (list, own) = (&values.lists[self.index], claim.expr.gap(values, 0));
            let (mut items, totals) = (list.items().to_vec(), list.totals());
            let by = |value: i64, sign: i128| saturate(i128::from(value) + sign * own);
            let is_sweeping = are_numbers && named.is_empty() && step % 12 < 4;
            match step % 12 {
                0 if is_sweeping => self.spread(&mut items, own),
                1 if is_sweeping => self.spread(&mut items, -own),
                2 if is_sweeping => self.confine(&mut items, self.lo, by(totals.max, -1)),
                3 if is_sweeping => self.confine(&mut items, by(totals.min, 1), self.hi),
                _ => {
                    let at = dice.choose(&named).copied().filter(|_| step < 8 || dice.one_in(2));
                    let at = at.unwrap_or_else(|| dice.below(length));
                    items[at] = match dice.choose(&items).copied().filter(|_| dice.one_in(3)) {
                        Some(other) => other,
                        None => self.candidate(items[at], own, dice.below(4), dice),
                    };
                }
            }
            let before = std::mem::replace(&mut values.lists[self.index], List::of(items));
            match gap_of(values) {
                new if new < gap => gap = new,
                _ => values.lists[self.index] = before,
            }
        }
    }

    /// Goes from the left, and changes the last element that a broken condition names.
    fn each_element(&self, values: &mut Values, dice: &mut Dice) {
        let claims = Vec::from_iter(self.claims.iter().filter(|claim| claim.each.is_some()));
        let gap_of =
            |claim: &Claim, values: &Values, at| match claim.positions(values).contains(&at) {
                true => claim.expr.gap(values, at),
                false => 0,
            };
        let gap_at = |values: &Values, at| total(claims.iter().map(|it| gap_of(it, values, at)));
        let last = claims.iter().map(|claim| *claim.positions(values).end()).max().unwrap_or(0);
        for position in 1..=last {
            let Some(claim) = claims.iter().find(|it| gap_of(it, values, position) > 0) else {
                continue;
            };
            let Some(at) = self.named(claim, values, position).into_iter().max() else { return };
            let items = values.lists[self.index].items();
            let (old, length) = (items[at], items.len());
            if self.format.fields[self.index].is_distinct {
                for _ in 0..MOST_TRIES {
                    let other = dice.below(length);
                    values.lists[self.index].swap(at, other);
                    let mut passed = (other..other + 3).filter(|&it| it < position);
                    if gap_at(values, position) == 0 && passed.all(|it| gap_at(values, it) == 0) {
                        break;
                    }
                    values.lists[self.index].swap(at, other);
                }
            } else {
                let new = self.improve(old, values, dice, &mut |values, value| {
                    values.lists[self.index].set(at, value);
                    gap_at(values, position)
                });
                values.lists[self.index].set(at, new);
            }
            if gap_at(values, position) > 0 {
                return;
            }
        }
    }

    /// The places, from 0, of the field's elements that the claim names at this position.
    fn named(&self, claim: &Claim, values: &Values, position: usize) -> Vec<usize> {
        let own = claim.expr.lists(false).filter(|listed| listed.field == self.index);
        let places = own.filter_map(|listed| match &listed.query {
            Query::At(place) => usize::try_from(place.value_at(values, position) - 1).ok(),
            _ => None,
        });
        places.filter(|&at| at < values.lists[self.index].items().len()).collect()
    }

    fn improve(
        &self,
        value: i64,
        values: &mut Values,
        dice: &mut Dice,
        gap_of: &mut dyn FnMut(&mut Values, i64) -> i128,
    ) -> i64 {
        let (mut best, mut gap, first) = (value, gap_of(values, value), dice.below(2));
        for turn in 0..MOST_TRIES {
            if gap == 0 {
                break;
            }
            let listed = (turn % 3 == 2).then(|| self.listed(values, dice)).flatten();
            let other = listed.unwrap_or_else(|| self.candidate(best, gap, turn ^ first, dice));
            let new = gap_of(values, other);
            if new < gap {
                (best, gap) = (other, new);
            }
        }
        best
    }

    /// A number from a list that a condition names, since the condition may ask for one of those.
    fn listed(&self, values: &Values, dice: &mut Dice) -> Option<i64> {
        let lists = Vec::from_iter(self.claims.iter().flat_map(|claim| claim.expr.lists(true)));
        let list = &values.lists[dice.choose(&lists)?.field];
        let is_number = self.format.fields[self.index].letters().is_none();
        dice.choose(list.items())
            .copied()
            .filter(|it| is_number && (self.lo..=self.hi).contains(it))
    }

    /// Another value for one that is `gap` away from meeting a condition. `way` says how it is chosen.
    fn candidate(&self, value: i64, gap: i128, way: usize, dice: &mut Dice) -> i64 {
        let (field, gap) = (&self.format.fields[self.index], saturate(gap));
        let other = match way % 4 {
            0 => value.saturating_add(gap),
            1 => value.saturating_sub(gap),
            2 => value.saturating_add(dice.magnitude(-gap.max(64), gap.max(64))),
            _ => dice.between(self.lo, self.hi),
        };
        match field.letters() {
            Some(letters) => {
                let near =
                    u8::try_from(other).ok().filter(|it| way % 4 < 2 && letters.free.contains(it));
                near.unwrap_or_else(|| dice.pick(&letters.free)).into()
            }
            None if field.is_prime => prime_near(other.clamp(self.lo, self.hi), self.lo, self.hi),
            None => other.clamp(self.lo, self.hi),
        }
    }

    /// Adds `more` to the sum, of which each item takes a share by the room that it has.
    fn spread(&self, items: &mut [i64], more: i128) {
        let room = |item: i64| i128::from(item.abs_diff(if more > 0 { self.hi } else { self.lo }));
        let mut rooms: i128 = items.iter().map(|&item| room(item)).sum();
        let mut left = more.abs().min(rooms);
        for item in items {
            let own = room(*item);
            let share = (Op::Mul.apply(left, own) / rooms.max(1)).min(own);
            *item = saturate(i128::from(*item) + more.signum() * share);
            (left, rooms) = (left - share, rooms - own);
        }
    }

    fn confine(&self, items: &mut [i64], lo: i64, hi: i64) {
        items.iter_mut().for_each(|item| *item = (*item).max(lo).min(hi).clamp(self.lo, self.hi));
    }
}

fn total(gaps: impl Iterator<Item = i128>) -> i128 {
    gaps.fold(0, |sum, gap| Op::Add.apply(sum, gap))
}
