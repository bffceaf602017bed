//! Makes the ranges of a `distinct(l..r)`. Chance seldom keeps many ranges apart, so each round gets
//! a window of its own, within which its fields are drawn as usual.

use super::values::{self, Slot};
use super::writer::Writer;
use crate::input::format::expr::{Expr, saturate};
use crate::input::format::model::{Item, Repeat, Row};

/// The lowest and the highest value that a round's range may hold.
pub type Window = (i128, i128);

impl Writer<'_> {
    /// A window for each round. There is none where no range is to be distinct, or too few fit.
    pub fn windows(&mut self, repeat: &Repeat, count: i64) -> Option<Vec<Window>> {
        let rows = repeat.body.iter().filter_map(|item| match item {
            Item::Line(rows) => Some(rows),
            Item::Repeat(_) => None,
        });
        let (row, (keys, ends)) =
            rows.flatten().find_map(|row| Some((row, row.distinct_range()?)))?;
        // Ranges that differ in another field should often overlap.
        (count > 1 && (keys.is_empty() || self.dice.one_in(3))).then_some(())?;
        let index = row.fields.clone().find(|&index| ends[0].uses(index))?;
        let lowest = self.slot(index, 0, count).lo;
        let [first, last] = self.narrowest(row, ends, index, lowest);
        let top = self.narrowest(row, ends, index, self.slot(index, 0, count).hi.max(lowest))[0];
        let width = saturate((last - first + 1).max(1));
        let (lo, hi) = (saturate(first), saturate(top).checked_sub(width.checked_mul(count - 1)?)?);
        let (field, style) = (&self.format.fields[index], &mut self.styles[index]);
        let slot = Slot { lo, hi, position: 0, count, places: field.places(), before: 0 };
        let draw = |position| style.draw(Slot { position, ..slot }, &mut self.dice);
        let mut starts = Vec::from_iter((0..count).filter(|_| lo <= hi).map(draw));
        starts.sort_unstable();
        let start = |rank: i64| Some(i128::from(starts.get(rank as usize)? + rank * width));
        let mut order = Vec::from_iter(0..count);
        match field.is_sorted {
            true if field.is_descending => order.reverse(),
            true => {}
            false => values::arrange(&mut order, style.theme.order, &mut self.dice),
        }
        let window =
            |rank| Some((start(rank)?, start(rank + 1).map_or(i128::MAX, |next| next - 1)));
        order.into_iter().map(window).collect()
    }

    /// The part of a field's slot with which the row's range can lie in the window. An end is taken
    /// to be linear in the field; the round is made again where that misleads.
    pub fn within(&mut self, window: Window, row: &Row, index: usize, slot: Slot) -> Slot {
        let used = row.distinct_range().filter(|(_, ends)| ends.iter().any(|end| end.uses(index)));
        let Some((_, ends)) = used.filter(|_| slot.lo < slot.hi) else { return slot };
        let [here, next] = [slot.lo, slot.lo + 1].map(|it| self.narrowest(row, ends, index, it));
        let (mut fewest, mut most) = (0, i128::from(slot.hi.abs_diff(slot.lo)));
        for (here, next) in here.into_iter().zip(next) {
            // How far an end may move in the direction in which it does, at the least and at the most.
            let (least, room) = match next - here {
                0 => continue,
                1.. => (window.0 - here, window.1.saturating_sub(here)),
                _ => (here.saturating_sub(window.1), here - window.0),
            };
            let stride = (next - here).abs();
            fewest = fewest.max((least.max(0) + stride - 1) / stride);
            most = most.min(room.div_euclid(stride));
        }
        let [lo, hi] = [fewest, most].map(|steps| saturate(i128::from(slot.lo) + steps));
        if lo <= hi { Slot { lo, hi, ..slot } } else { slot }
    }

    /// The range's ends if the field has this value, and the later fields of its row their lowest.
    fn narrowest(&mut self, row: &Row, ends: &[Expr; 2], index: usize, value: i64) -> [i128; 2] {
        self.values[index] = value;
        for later in index + 1..row.fields.end {
            self.values[later] = self.format.fields[later].range.ends(&self.values).0;
        }
        ends.each_ref().map(|end| end.value(&self.values))
    }
}
