//! Makes the lines, the arrays and the rounds of an input, and makes a round again where it fails.

use super::ranges::Window;
use super::shapes::{Mesh, Plan, Sizes};
use super::values::{self, Slot};
use super::writer::{Rest, Writer};
use crate::input::format::expr::{Span, saturate};
use crate::input::format::grid::open_passage;
use crate::input::format::lists::Values;
use crate::input::format::model::{Condition, Item, Kind, Range, Repeat, Row, Times};
use crate::input::format::outlook::{Cost, Counted, has_sizes};
use crate::input::format::read::Seen;
use crate::input::format::repair::Repair;

/// A `repeat until` declares no count, so it gets at most this many rounds.
const MOST_OPEN_ROUNDS: i64 = 1000;
/// A round that has failed after looking ahead so often is not made again.
const MOST_LOOKS: usize = 20_000;

/// The `repeat` that is being written, or the whole input as its one round.
pub struct Rounds {
    number: i64,
    count: i64,
    /// The index of its first field.
    first: usize,
    seen: Seen,
    windows: Vec<Window>,
}

impl Rounds {
    pub fn new(count: i64, first: usize) -> Self {
        Self { number: 0, count, first, seen: Seen::default(), windows: Vec::new() }
    }
}

impl<'a> Writer<'a> {
    pub fn block(&mut self, items: &'a [Item], rounds: &mut Rounds) -> Option<()> {
        items.iter().enumerate().try_for_each(|(at, item)| match item {
            Item::Line(rows) => self.line(rows, &items[at + 1..], rounds),
            Item::Repeat(repeat) => {
                self.repeat(repeat, &items[at + 1..])?;
                self.check(&repeat.conditions, rounds)
            }
        })
    }

    fn line(&mut self, rows: &'a [Row], items: &'a [Item], rounds: &mut Rounds) -> Option<()> {
        let row = &rows[if rows.len() > 1 { self.alternative(rows, rounds) } else { 0 }];
        for index in row.fields.clone() {
            let (field, rest) = (&self.format.fields[index], Rest { row, items });
            let (length, is_begun) = self.out.mark();
            match &field.count {
                Some(count) => self.array(index, count, rest)?,
                None => self.single(index, rounds, rest)?,
            }
            let (start, end) =
                (length + usize::from(is_begun && !field.is_joined), self.out.text.len());
            self.texts[index] = start.min(end)..end;
        }
        self.room.0[0] -= 1;
        self.out.end_line(row.ends_line);
        self.check(&row.conditions, rounds)
    }

    fn check(&self, conditions: &[Condition], rounds: &mut Rounds) -> Option<()> {
        let texts = (&self.out.text[..], &self.texts[..]);
        rounds.seen.check(self.format, conditions, &self.values, texts, 0).ok()
    }

    /// Mostly at random. Else each kind comes in one stretch, or one kind is most of the lines.
    fn alternative(&mut self, rows: &[Row], rounds: &Rounds) -> usize {
        let (salt, kinds) = (self.styles[rows[0].fields.start].salt, rows.len());
        match salt % 6 {
            0 if self.retries == 0 => (rounds.number * kinds as i64 / rounds.count) as usize,
            1 if !self.dice.one_in(10) => (salt / 6 % kinds as u64) as usize,
            _ => self.dice.below(kinds),
        }
    }

    fn single(&mut self, index: usize, rounds: &Rounds, rest: Rest<'a>) -> Option<()> {
        let (field, number) = (&self.format.fields[index], rounds.number as usize);
        let mut slot = self.slot(index, rounds.number, rounds.count);
        let is_series = (field.is_sorted || field.is_distinct) && field.letters().is_none();
        if is_series && number == 0 && field.range.fields().iter().all(|&used| used < rounds.first)
        {
            let slot = self.trimmed(index, slot, rest)?;
            let series = self.styles[index].series(slot, field, &mut self.dice);
            self.columns[index] = series.unwrap_or_default();
        }
        let column = &self.columns[index];
        if let Some(before) =
            number.checked_sub(1).and_then(|it| column.get(it)).filter(|_| field.is_sorted)
        {
            match field.is_descending {
                true => slot.hi = slot.hi.min(before.saturating_sub(field.is_distinct.into())),
                false => slot.lo = slot.lo.max(before.saturating_add(field.is_distinct.into())),
            }
        }
        let wanted = column.get(number).copied();
        if let Some(&window) = rounds.windows.get(number) {
            slot = self.within(window, rest.row, index, slot);
        }
        let stays = self.retries == 0 || field.is_sorted || field.kind == Kind::Vertex;
        let value = self.choose(index, slot, wanted.filter(|_| stays), rest)?;
        let mut value = self.allowed(index, value, slot);
        let repair = Repair::new(self.format, rest.row, index, (slot.lo, slot.hi));
        if let Some(repair) = repair.as_ref().filter(|_| field.is_single()) {
            value = repair.single(value, &mut self.values, &mut self.dice);
            self.looks += repair.breadth(&self.values);
        }
        if let Some(kept) = self.columns[index].get_mut(number) {
            *kept = value;
        }
        self.write(index, value, slot)?;
        if let Some(repair) = repair.filter(|_| !field.is_single()) {
            repair.word(
                &mut self.out.text[self.last_word.clone()],
                &mut self.values,
                &mut self.dice,
            );
        }
        Some(())
    }

    fn array(&mut self, index: usize, range: &Range, rest: Rest<'a>) -> Option<()> {
        let (whole, is_listed) = (self.slot(index, 0, 0), self.format.fields[index].is_listed);
        let before = (self.out.mark(), self.room);
        // A later bound such as `max(a)..9` may hold only if every element is low.
        let is_lowered = is_listed && rest.row.claims().all(|claim| claim.last != Some(index));
        let hi = is_lowered.then(|| self.extreme(index, (whole.lo, whole.hi), true, rest));
        self.values.clear_lists(index..index + 1);
        self.elements(index, range, Slot { hi: hi.flatten().unwrap_or(whole.hi), ..whole }, rest)?;
        let repair = Repair::new(self.format, rest.row, index, (whole.lo, whole.hi));
        if repair.is_some_and(|repair| repair.list(&mut self.values, &mut self.dice)) {
            let list = std::mem::take(&mut self.values.lists[index]);
            self.out.rewind(before.0);
            self.room = before.1;
            list.items().iter().try_for_each(|&value| self.write(index, value, whole))?;
        }
        if is_listed {
            let totals = self.values.lists[index].totals();
            self.outlook.spans[index] = Span { lo: totals.min.into(), hi: totals.max.into() };
        }
        Some(())
    }

    fn elements(
        &mut self,
        index: usize,
        range: &Range,
        mut slot: Slot,
        rest: Rest<'a>,
    ) -> Option<()> {
        let (field, (fewest, most)) = (&self.format.fields[index], range.ends(&self.values));
        let fewest = fewest.max(0);
        let span = Span { lo: slot.lo.into(), hi: slot.hi.max(slot.lo).into() };
        let after = self.least_after(index, span, rest)?;
        let each = self.outlook.value(index);
        let variety = if slot.lo > slot.hi {
            0
        } else if field.is_distinct {
            saturate(span.size())
        } else {
            most
        };
        let most = most.min(variety).min(each.fits_times(self.room.minus(after)));
        slot.count = (fewest <= most).then(|| self.size(Counted::Items, fewest, most))?;
        if slot.count == 0 {
            return Some(());
        }
        // How high a value can go, if so many others are to have the same share of what is spare.
        let is_limited = self.usage[index].steers;
        let highest = |writer: &mut Self, left: i64, sharing: i64| {
            let spare = writer.room.minus(after).minus(each.times(left));
            let allowed = each.with(spare, |own, spare| own.saturating_add(spare / sharing));
            let (mut lo, mut hi) = (span.lo, span.hi);
            let mut middle = hi;
            while lo < hi {
                writer.outlook.spans[index] = Span::point(middle);
                match writer.outlook.value(index).excess(allowed) {
                    None => lo = middle,
                    Some(_) => hi = middle - 1,
                }
                middle = hi - (hi - lo) / 2;
            }
            saturate(lo)
        };
        let mut series = Vec::new();
        if field.kind == Kind::Parents {
            let tree = self.styles[index].theme.tree;
            let parents = values::parents(slot.count as usize + 1, tree, &mut self.dice);
            series = parents.into_iter().map(|parent| parent as i64 + 1).collect();
        } else if field.is_sorted || field.is_distinct {
            if is_limited {
                let needed =
                    slot.lo.saturating_add(if field.is_distinct { slot.count - 1 } else { 0 });
                slot.hi = highest(self, slot.count, slot.count).max(needed);
            }
            series = self.styles[index].series(slot, field, &mut self.dice)?;
        }
        let is_greedy = matches!(self.plan.sizes, Sizes::OneLarge | Sizes::Skewed);
        for position in 0..slot.count {
            let value = series.get(position as usize).copied().unwrap_or_else(|| {
                let left = slot.count - position;
                if is_limited {
                    slot.hi = highest(self, left, if is_greedy { 1 } else { left });
                }
                self.draw(index, Slot { position, before: self.before, ..slot })
            });
            self.write(index, self.allowed(index, value, slot), Slot { position, ..slot })?;
        }
        Some(())
    }

    fn repeat(&mut self, repeat: &'a Repeat, rest: &'a [Item]) -> Option<()> {
        let after = self.outlook.block(rest).ok()?;
        let known = repeat.count().map(|count| count.narrow_value(&self.values));
        let (each, mut pool) = (
            self.outlook.round(repeat, known.unwrap_or(MOST_OPEN_ROUNDS).into()).ok(),
            self.room.minus(after),
        );
        let has_sizes = has_sizes(self.usage, repeat);
        let count = match known {
            Some(count) => count,
            None => {
                let most = each.map_or(0, |each| each.fits_times(pool)).clamp(0, MOST_OPEN_ROUNDS);
                self.size(
                    if has_sizes { Counted::Tests } else { Counted::Items },
                    most.min(1),
                    most,
                )
            }
        };
        let each = each.or((count == 0).then(Cost::default))?;
        (0..=each.fits_times(pool)).contains(&count).then_some(())?;
        self.columns[repeat.fields.clone()].iter_mut().for_each(Vec::clear);
        self.values.clear_lists(repeat.fields.clone());
        pool.0[0] -= self.draw_edges(repeat, count, pool.0[0])?;

        let (outer, retries, start) = (self.plan, self.retries, self.out.text.len());
        let large = match outer.sizes {
            Sizes::OneLarge => 0,
            Sizes::Skewed => self.dice.pick(&[0, count / 2, count - 1]),
            _ => -1,
        };
        let mut rounds = Rounds::new(count, repeat.round.unwrap_or(repeat.fields.start));
        rounds.windows = self.windows(repeat, count).unwrap_or_default();
        while rounds.number < count {
            let left = count - rounds.number;
            let share = match rounds.number == large {
                true => pool.minus(each.times(left - 1)),
                false => Cost(pool.0.map(|part| if part == 0 { 0 } else { part / left })),
            };
            if has_sizes {
                self.plan = self.plan_of_test(outer, rounds.number == large);
                self.restyle(repeat.fields.clone());
            }
            self.round(repeat, &mut rounds, share)?;
            pool = pool.minus(share.minus(self.room));
            rounds.number += 1;
        }
        (self.plan, self.retries, self.room) = (outer, retries, pool.plus(after));
        if let Some(letters) = self.format.grid(repeat) {
            values::place_once(&letters.once, &mut self.out.text[start..], &mut self.dice)?;
            open_passage(letters, &mut self.out.text[start..]);
        }
        self.out.end_rounds(repeat);
        Some(())
    }

    fn plan_of_test(&mut self, outer: Plan, is_large: bool) -> Plan {
        let small = Plan { sizes: Sizes::Within(self.dice.between(1, 10)), theme: None, ..outer };
        match outer.sizes {
            Sizes::ManySmall => small,
            Sizes::Skewed if !is_large => small,
            Sizes::Skewed => Plan { sizes: Sizes::Full, ..outer },
            _ => outer,
        }
    }

    /// Makes the round again until it can be completed, or too much work is lost.
    fn round(&mut self, repeat: &'a Repeat, rounds: &mut Rounds, share: Cost) -> Option<()> {
        let (mark @ (start, _), plan, first_looks) = (self.out.mark(), self.plan, self.looks);
        if let Some(field) = repeat.round {
            self.values[field] = rounds.number + 1;
            self.outlook.spans[field] = Span::point(self.values[field].into());
        }
        let (fields, Values { lists, names, .. }) = (&self.format.fields, &self.values);
        let kept = repeat.fields.clone().filter(|&it| fields[it].is_listed || fields[it].is_named);
        let columns = Vec::from_iter(kept.map(|it| (it, lists[it].totals(), names[it].count())));
        for retries in 0.. {
            (self.retries, self.room, self.plan) = (retries, share, plan);
            let looks = self.looks;
            let is_whole = self.block(&repeat.body, rounds).is_some();
            let first_line = || self.out.text[start..].split(|&byte| byte == b'\n').next();
            let ends_early = matches!(&repeat.times, Times::UntilLine(last) if first_line() == Some(last.as_bytes()));
            if is_whole && !ends_early {
                break;
            }
            self.waste += 1 + (self.out.text.len() - start + self.looks - looks) / 16;
            self.out.rewind(mark);
            for &(index, totals, names) in &columns {
                self.values.lists[index].rewind(totals);
                self.values.names[index].truncate(names);
            }
            self.phrase = None;
            if self.waste > 300 + 4 * start || self.looks - first_looks > MOST_LOOKS {
                return None;
            }
        }
        Some(())
    }

    /// Gives the number of vertices, which count towards the size.
    fn draw_edges(&mut self, repeat: &Repeat, count: i64, room: i64) -> Option<i64> {
        let Some(graph) = &repeat.graph else { return Some(0) };
        let (vertices, first) = (graph.vertices.narrow_value(&self.values), repeat.fields.start);
        let (fewest, most) = graph.rules.edges(vertices.into());
        ((0..=room).contains(&vertices) && (fewest..=most).contains(&count.into())).then_some(())?;
        let mut theme = self.styles[first].theme;
        // Other meshes seldom have the paths that these rules ask for.
        if graph.rules.strong && !self.dice.one_in(4) {
            theme.mesh = Mesh::Ring;
        } else if graph.rules.path && !self.dice.one_in(4) {
            theme.mesh = self.dice.pick(&[Mesh::Random, Mesh::Local, Mesh::Messy]);
        }
        let edges =
            values::edges(vertices as usize, count as usize, graph.rules, &theme, &mut self.dice);
        for end in 0..2 {
            self.columns[first + end] =
                edges.iter().map(|edge| edge[end] as i64 + graph.first).collect();
        }
        Some(vertices)
    }
}
