//! Walks the tree of an input and writes it out again. A cut takes elements, vertices, edges or
//! tests out of it, and keeps the rest in step.

use std::collections::HashSet;
use std::ops::Range;

use super::dice::Dice;
use super::expr::Expr;
use super::graph::Sets;
use super::lists::Values;
use super::model::{Field, Format, Graph, Item, Kind, Repeat, Row, Times};
use super::outlook::{MOST_VALUES, Usage};
use super::properties::{balance, prime_near};
use super::read::Part;
use super::repair::Repair;

#[derive(Clone, Copy)]
pub enum Site<'a> {
    /// The part is the field's value, or the list of an array.
    Field(usize),
    /// The part is the list of rounds, which are visited next.
    Repeat(&'a Repeat),
}

impl Part {
    pub(super) fn number(&self) -> i64 {
        if let Self::Number(number) = self { *number } else { 0 }
    }

    pub(super) fn list(&self) -> &[Self] {
        if let Self::List(list) = self { list } else { &[] }
    }

    /// The elements of a list, or else the part itself.
    pub(super) fn each(&mut self) -> &mut [Self] {
        match self {
            Self::List(list) => list,
            single => std::slice::from_mut(single),
        }
    }

    /// How many things it counts or holds.
    pub(super) fn length(&self) -> usize {
        match self {
            Self::Number(number) => (*number).clamp(0, i64::from(i32::MAX)) as usize,
            Self::Word(word) => word.len(),
            Self::List(list) => list.len(),
        }
    }
}

/// Visits the parts in the order of the input.
pub fn walk<'a>(items: &'a [Item], block: &mut Part, visit: &mut dyn FnMut(Site<'a>, &mut Part)) {
    for (item, part) in items.iter().zip(block.each()) {
        match item {
            Item::Line(rows) => {
                let Some((row, parts)) = part.each().split_first_mut() else { continue };
                let fields = rows[row.number() as usize].fields.clone();
                fields.zip(parts).for_each(|(index, part)| visit(Site::Field(index), part));
            }
            Item::Repeat(repeat) => {
                visit(Site::Repeat(repeat), part);
                part.each().iter_mut().for_each(|round| walk(&repeat.body, round, visit));
            }
        }
    }
}

/// A number, or a letter as its place in the alphabet.
#[derive(Clone, Copy)]
pub struct Atom {
    pub ordinal: usize,
    pub field: usize,
    pub value: i64,
}

/// Gives each atom the value that `new` returns for it.
pub fn change(format: &Format, tree: &mut Part, new: &mut dyn FnMut(Atom) -> i64) {
    let mut ordinal = 0;
    walk(&format.body, tree, &mut |site, part| {
        let Site::Field(field) = site else { return };
        let mut new = |value| {
            ordinal += 1;
            new(Atom { ordinal: ordinal - 1, field, value })
        };
        for part in part.each() {
            match (part, format.fields[field].letters()) {
                (Part::Number(number), _) => *number = new(*number),
                (Part::Word(word), Some(letters)) => word.iter_mut().for_each(|letter| {
                    let place = letters.free.iter().position(|free| free == letter);
                    let new = letters.free.get(new(place.unwrap_or(0) as i64) as usize);
                    *letter = *place.and(new).unwrap_or(letter);
                }),
                _ => {}
            }
        }
    });
}

/// The text of a tree, with each value moved into its bounds, each list cut or stretched to its
/// count, and each repaired to meet its conditions. It may still be invalid.
pub fn write(format: &Format, tree: &Part) -> Option<Vec<u8>> {
    let (values, dice) = (format.no_values(), Dice::new(0));
    let mut writer = Writer { format, values, dice, out: Page::default(), room: 2 * MOST_VALUES };
    writer.block(&format.body, tree)?;
    Some(writer.out.text)
}

/// An input that is being written.
#[derive(Default)]
pub struct Page {
    pub text: Vec<u8>,
    /// Whether the line has had a value.
    is_begun: bool,
}

impl Page {
    /// Writes what comes before a value, and gives the place where that starts.
    pub fn begin(&mut self, field: &Field) -> usize {
        if std::mem::replace(&mut self.is_begun, true) && !field.is_joined {
            self.text.push(b' ');
        }
        self.text.len()
    }

    /// Ends the line, if that `is_due`.
    pub fn end_line(&mut self, is_due: bool) {
        self.text.extend(is_due.then_some(b'\n'));
        self.is_begun &= !is_due;
    }

    /// Writes what follows the rounds of a `repeat`.
    pub fn end_rounds(&mut self, repeat: &Repeat) {
        if let Times::UntilLine(last) = &repeat.times {
            self.text.extend(last.bytes().chain([b'\n']));
        }
        self.end_line(repeat.ends_line);
    }

    pub fn mark(&self) -> (usize, bool) {
        (self.text.len(), self.is_begun)
    }

    pub fn rewind(&mut self, (length, is_begun): (usize, bool)) {
        self.text.truncate(length);
        self.is_begun = is_begun;
    }
}

struct Writer<'a> {
    format: &'a Format,
    values: Values,
    dice: Dice,
    out: Page,
    /// How many more things may be written.
    room: i64,
}

impl Writer<'_> {
    /// Gives as many of `items` as the bounds ask for, starting again where there are too few.
    fn fitted<'p, T>(
        &mut self,
        items: &'p [T],
        (lo, hi): (i64, i64),
    ) -> Option<impl Iterator<Item = &'p T> + use<'p, T>> {
        let count = (items.len() as i64).min(hi).max(lo).max(0);
        self.room = self.room.checked_sub(count).filter(|room| *room >= 0)?;
        Some(items.iter().cycle().take(count as usize))
    }

    fn block(&mut self, items: &[Item], block: &Part) -> Option<()> {
        for (item, part) in items.iter().zip(block.list()) {
            match item {
                Item::Line(rows) => {
                    let (row, parts) = part.list().split_first()?;
                    let row = &rows[row.number() as usize];
                    for (index, part) in row.fields.clone().zip(parts) {
                        self.field(row, index, part)?;
                    }
                    self.out.end_line(row.ends_line);
                }
                Item::Repeat(repeat) => {
                    let count = repeat.count().map(|count| count.narrow_value(&self.values));
                    let ends = count.map_or((0, i64::MAX), |count| (count, count));
                    self.values.clear_lists(repeat.fields.clone());
                    for (round, number) in self.fitted(part.list(), ends)?.zip(1..) {
                        if let Some(field) = repeat.round {
                            self.values[field] = number;
                        }
                        self.block(&repeat.body, round)?;
                    }
                    self.out.end_rounds(repeat);
                }
            }
        }
        Some(())
    }

    fn field(&mut self, row: &Row, index: usize, part: &Part) -> Option<()> {
        let (format, begin) = (self.format, self.out.mark());
        let field = &format.fields[index];
        let (lo, hi) = field.range.ends(&self.values);
        let repair = Repair::new(format, row, index, (lo, hi));
        let (parts, ends, alone) = match &field.count {
            Some(count) => {
                self.values.clear_lists(index..index + 1);
                (part.list(), count.ends(&self.values), None)
            }
            None => (std::slice::from_ref(part), (1, 1), repair.as_ref()),
        };
        for (part, position) in self.fitted(parts, ends)?.zip(1..) {
            let start = self.out.begin(field);
            if let Part::Word(word) = part {
                let letters = self.fitted(word, (lo, hi))?;
                self.out.text.extend(letters);
                let word = &mut self.out.text[start..];
                if let Some(letters) = field.letters().filter(|letters| letters.is_balanced) {
                    balance(word, &letters.free);
                }
                format.record(&mut self.values, index, word.len() as i64, word);
                if let Some(repair) = alone {
                    repair.word(word, &mut self.values, &mut self.dice);
                }
            } else {
                let hi = if field.kind == Kind::Parents { position } else { hi };
                let mut value = part.number().min(hi).max(lo);
                if field.is_prime {
                    value = prime_near(value, lo, hi);
                }
                if let Some(repair) = alone {
                    value = repair.single(value, &mut self.values, &mut self.dice);
                }
                format.record(&mut self.values, index, value, &[]);
                field.write(value, &self.values, &mut self.out.text);
            }
        }
        if field.count.is_some()
            && repair.is_some_and(|it| it.list(&mut self.values, &mut self.dice))
        {
            self.out.rewind(begin);
            for &value in self.values.lists[index].items() {
                self.out.begin(field);
                field.write(value, &self.values, &mut self.out.text);
            }
        }
        Some(())
    }
}

/// Something that an input can have less of.
#[derive(Clone, Copy)]
pub struct Dimension {
    /// The place of this dimension among those of the input.
    ordinal: usize,
    pub length: usize,
}

/// Each cut is tried both ways, since either may be the one that keeps the fault.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// What points at an item follows it, and a path through one that goes is shortened.
    Renumber,
    /// Values stay, and the edges of a vertex go with it.
    Drop,
}

/// Visits each size, and each list or word that has its own length. A size comes with its field.
fn each_dimension<'a>(
    format: &'a Format,
    usage: &[Usage],
    site: Site<'a>,
    part: &mut Part,
    visit: &mut dyn FnMut(&mut Part, Option<usize>),
) {
    match site {
        Site::Repeat(repeat) if repeat.count().is_none() => visit(part, None),
        Site::Repeat(_) => {}
        Site::Field(index) => {
            let field = &format.fields[index];
            if field.count.as_ref().is_some_and(|count| !count.is_exact()) {
                visit(part, None);
            }
            let size = usage[index].counts.map(|_| index);
            if size.is_some() || (field.letters().is_some() && !field.range.is_exact()) {
                part.each().iter_mut().for_each(|part| visit(part, size));
            }
        }
    }
}

/// Outer ones come first.
pub fn dimensions(format: &Format, usage: &[Usage], tree: &mut Part) -> Vec<Dimension> {
    let mut all = Vec::new();
    walk(&format.body, tree, &mut |site, part| {
        each_dimension(format, usage, site, part, &mut |part, _| {
            all.push(Dimension { ordinal: all.len(), length: part.length() });
        });
    });
    all
}

pub fn cut(
    format: &Format,
    usage: &[Usage],
    tree: &mut Part,
    dimension: Dimension,
    gone: Range<usize>,
    way: Way,
) {
    let (mut ordinal, mut active) = (0, None::<Cut>);
    let (mut reads, mut recounts) = (vec![0_usize; format.fields.len()], Vec::new());
    walk(&format.body, tree, &mut |site, part| {
        if let Site::Field(index) = site {
            reads[index] += 1;
            active.take_if(|cut| cut.size == index);
        }
        match (&active, site) {
            (None, _) => {}
            (Some(cut), Site::Field(index)) => cut.field(&format.fields[index], usage[index], part),
            (Some(cut), Site::Repeat(repeat)) => match (&repeat.graph, repeat.count()) {
                (Some(graph), count) if graph.vertices.uses(cut.size) => {
                    cut.vertices(graph, part);
                    if let Some(&Expr::Field(edges)) = count.filter(|count| !count.uses(cut.size)) {
                        recounts.push((edges, reads[edges], part.length()));
                    }
                }
                (_, count) => count.into_iter().for_each(|count| cut.list(count, part)),
            },
        }
        each_dimension(format, usage, site, part, &mut |part, size| {
            if ordinal == dimension.ordinal {
                remove(part, gone.clone());
                let (gone, fields) = (gone.clone(), format.fields.len());
                active = size.map(|size| Cut { size, length: dimension.length, gone, way, fields });
            }
            ordinal += 1;
        });
    });
    for (field, mut read, count) in recounts {
        walk(&format.body, tree, &mut |site, part| {
            if matches!(site, Site::Field(index) if index == field) {
                read = read.wrapping_sub(1);
                if read == 0 {
                    *part = Part::Number(count as i64);
                }
            }
        });
    }
}

/// Takes as many as `gone` holds, from as near to there as can be.
fn remove(part: &mut Part, gone: Range<usize>) {
    let end = gone.end.min(part.length());
    let gone = end.saturating_sub(gone.len())..end;
    match part {
        Part::Number(number) => *number -= gone.len() as i64,
        Part::Word(word) => drop(word.drain(gone)),
        Part::List(list) => drop(list.drain(gone)),
    }
}

/// The items that go, of those that the field `size` counts.
struct Cut {
    size: usize,
    length: usize,
    gone: Range<usize>,
    way: Way,
    fields: usize,
}

impl Cut {
    /// Where an item will be. One that goes gives its place to the next.
    fn moved(&self, item: i64) -> i64 {
        item - (item - self.gone.start as i64).clamp(0, self.gone.len() as i64)
    }

    fn list(&self, count: &Expr, part: &mut Part) {
        let at = |size: i64| {
            let mut values = Values::new(self.fields, 1);
            values[self.size] = size;
            count.narrow_value(&values)
        };
        // Such as 2 for `2*n`. Any other list is cut at its end when it is written.
        if count.uses(self.size)
            && let step @ 1..=8 = at(1001).saturating_sub(at(1000))
        {
            // Of n-1 items, the first goes with the second of n.
            let start = self.gone.start.saturating_sub(usize::from(part.length() < self.length));
            remove(part, start * step as usize..(start + self.gone.len()) * step as usize);
        }
    }

    fn field(&self, field: &Field, usage: Usage, part: &mut Part) {
        let count =
            field.count.as_ref().filter(|count| count.is_exact()).map(|count| &count.lo.expr);
        let hi = &field.range.hi.expr;
        let is_counted = count.is_some_and(|count| count.uses(self.size));
        let is_index = hi.uses(self.size) && usage.counts.is_none();
        let from_0 = field.range.lo.expr.constant() == Some(0) && *hi != Expr::Field(self.size);
        let first = i64::from(!from_0);
        match field.kind {
            Kind::Parents if is_counted => return self.parents(part),
            Kind::Integer
                if is_counted && is_index && field.is_distinct && part.length() == self.length =>
            {
                return self.permutation(first, part);
            }
            _ => count.into_iter().for_each(|count| self.list(count, part)),
        }
        for part in part.each() {
            match field.kind {
                Kind::Word(_) if field.range.is_exact() => self.list(hi, part),
                Kind::Integer if is_index && self.way == Way::Renumber => {
                    *part = Part::Number(
                        self.moved(part.number().saturating_sub(first)).saturating_add(first),
                    );
                }
                _ => {}
            }
        }
    }

    /// Keeps either the order of the values that stay, or their cycles.
    fn permutation(&self, first: i64, part: &mut Part) {
        let old: Vec<i64> =
            part.list().iter().map(|it| it.number().saturating_sub(first)).collect();
        let mut lost = old[self.gone.clone()].to_vec();
        lost.sort_unstable();
        let is_whole = old.iter().all(|&value| (0..old.len() as i64).contains(&value));
        let new = |mut value: i64| {
            if self.way == Way::Renumber || !is_whole {
                return value - lost.partition_point(|&other| other < value) as i64;
            }
            while self.gone.contains(&(value as usize)) {
                value = old[value as usize];
            }
            self.moved(value)
        };
        let kept = old[..self.gone.start].iter().chain(&old[self.gone.end..]);
        *part =
            Part::List(kept.map(|&value| Part::Number(new(value).saturating_add(first))).collect());
    }

    /// A child of a vertex that goes gets that one's parent. The root stays.
    fn parents(&self, part: &mut Part) {
        let (mut homes, mut kept) = (vec![1], Vec::new());
        let start = self.gone.start.max(1);
        for (parent, vertex) in part.list().iter().zip(1..) {
            let home = homes[parent.number() as usize - 1];
            let is_gone = (start..start + self.gone.len()).contains(&vertex);
            kept.extend((!is_gone).then_some(Part::Number(home)));
            homes.push(if is_gone { home } else { kept.len() as i64 + 1 });
        }
        *part = Part::List(kept);
    }

    /// Merges each vertex that goes into a neighbour, or drops its edges.
    fn vertices(&self, graph: &Graph, part: &mut Part) {
        let Part::List(rounds) = part else { return };
        let ends = |round: &Part| {
            [1, 2].map(|at| (round.list()[0].list()[at].number() - graph.first) as usize)
        };
        let edges: Vec<[usize; 2]> = rounds.iter().map(ends).collect();
        let mut sets = Sets::new(edges.iter().flatten().max().map_or(0, |most| most + 1));
        let mut is_merged = vec![false; edges.len()];
        let is_tree = graph.rules.connected && graph.rules.forest;
        for turn in (0..edges.len()).filter(|_| is_tree || self.way == Way::Renumber) {
            let index = if self.way == Way::Drop { edges.len() - 1 - turn } else { turn };
            let [u, v] = edges[index].map(|end| sets.find(end));
            is_merged[index] = match (self.gone.contains(&u), self.gone.contains(&v)) {
                (_, true) => sets.join(u, v),
                (true, _) if !graph.rules.rooted || u == 0 => sets.join(v, u),
                _ => false,
            };
        }
        let (mut seen, mut edges) = (HashSet::new(), edges.into_iter().zip(is_merged));
        rounds.retain_mut(|round| {
            let Some((edge, false)) = edges.next() else { return false };
            let mut edge = edge.map(|end| sets.find(end));
            if graph.rules.ascending {
                edge.sort_unstable();
            }
            let [u, v] = edge;
            for (at, end) in [(1, u), (2, v)] {
                round.each()[0].each()[at] = Part::Number(self.moved(end as i64) + graph.first);
            }
            !(self.gone.contains(&u) || self.gone.contains(&v) || (graph.rules.no_loops && u == v))
                && (!graph.rules.no_repeats
                    || seen.insert(if graph.rules.directed || u < v { [u, v] } else { [v, u] }))
        });
    }
}
