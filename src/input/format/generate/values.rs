//! Numbers, words, grids, trees and graphs of each shape. Vertices count from 0.

use std::collections::HashSet;

use super::shapes::{Mesh, Order, Shape, Text, Theme, Tree};
use crate::input::format::dice::Dice;
use crate::input::format::expr::saturate;
use crate::input::format::model::{Field, Rules};
use crate::input::format::properties::prime_from;

/// What one field follows throughout a test.
#[derive(Clone)]
pub struct Style {
    pub theme: Theme,
    /// Decides what is to stay the same from one value to the next.
    pub salt: u64,
    /// The index of the field.
    field: usize,
    /// The values that recur.
    pool: [Option<i64>; 3],
}

/// Where a number goes.
#[derive(Clone, Copy)]
pub struct Slot {
    pub lo: i64,
    pub hi: i64,
    /// The number's place in its series, from 0.
    pub position: i64,
    pub count: i64,
    /// The digits after its point.
    pub places: u32,
    /// The number written before it.
    pub before: i64,
}

impl Style {
    pub fn new(theme: Theme, field: usize, dice: &mut Dice) -> Self {
        Self { theme, field, salt: dice.0.bits(), pool: [None; 3] }
    }

    pub fn draw(&mut self, mut slot: Slot, dice: &mut Dice) -> i64 {
        let (window, mut step) = (self.theme.window, 1);
        if window < i64::MAX {
            // Decimals in a window are round ones, so that they tie.
            step = 10_i64.pow(slot.places);
            while step > 1 && (slot.hi / step).abs_diff(slot.lo / step) < 4 {
                step /= 10;
            }
            let lo = slot.lo / step + i64::from(slot.lo % step > 0);
            (slot.lo, slot.hi) = near_zero(lo, slot.hi.div_euclid(step), window);
        }
        step * self.shaped(slot, dice).clamp(slot.lo, slot.hi)
    }

    fn shaped(&mut self, slot: Slot, dice: &mut Dice) -> i64 {
        let Slot { lo, hi, position, count, .. } = slot;
        let along = |part: i64, whole: i64| {
            let width = i128::from(hi.abs_diff(lo));
            saturate(i128::from(lo) + width * i128::from(part) / i128::from(whole.max(1)))
        };
        let odd_place = [0, count / 2, count - 1][(self.salt % 3) as usize];
        match if count > 1 { self.theme.shape } else { self.theme.lone } {
            Shape::Low => lo,
            Shape::High => hi,
            Shape::Uniform => dice.between(lo, hi),
            Shape::Ends => dice.pick(&[lo, hi]),
            Shape::Corner(first) => [hi, lo][(self.field + first) % 2],
            Shape::Outlier if position == odd_place => special(slot, dice),
            Shape::Spike if position == odd_place => hi,
            Shape::Spike => lo.saturating_add((self.salt / 3 % 2) as i64),
            Shape::MostlyLow if dice.one_in(4) => dice.between(lo, hi),
            Shape::MostlyLow => 0.clamp(lo, hi).saturating_add(dice.pick(&[0, 0, 1])),
            Shape::NearLow => lo.saturating_add(dice.between(0, 1 << (self.salt % 4))),
            Shape::Equal | Shape::Outlier => self.recurring(0, slot, dice),
            Shape::Few => self.recurring(dice.below(3), slot, dice),
            Shape::Rising => along(position, count - 1),
            Shape::Falling => along(count - 1 - position, count - 1),
            Shape::Consecutive => lo.saturating_add(position),
            Shape::Peak => along(position.min(count - 1 - position), (count - 1) / 2),
            Shape::Zigzag => [lo, hi][(position % 2) as usize],
            Shape::NearHigh => {
                hi - dice
                    .magnitude(0, along(1, 16).saturating_sub(lo).max(1))
                    .min(hi.saturating_sub(lo))
            }
            Shape::Magnitudes => dice.magnitude(lo, hi),
            Shape::Special if count == 1 && dice.one_in(6) => prime_below(dice.pick(&[hi, hi / 2])),
            Shape::Special => special(slot, dice),
        }
    }

    fn recurring(&mut self, index: usize, slot: Slot, dice: &mut Dice) -> i64 {
        *self.pool[index].get_or_insert_with(|| match dice.below(5) {
            0 => prime_below(slot.hi),
            // Sums of these wrap round to zero.
            1 => 1 << slot.hi.max(1).ilog2(),
            2 => special(slot, dice),
            _ => dice.between(slot.lo, slot.hi),
        })
    }

    /// All of an array that is sorted or distinct. `None` where its range is too small.
    pub fn series(&mut self, slot: Slot, field: &Field, dice: &mut Dice) -> Option<Vec<i64>> {
        let spread = if field.is_distinct { (slot.count - 1).max(0) } else { 0 };
        let hi = slot.hi.checked_sub(spread).filter(|hi| *hi >= slot.lo)?;
        let mut values: Vec<i64> = (0..slot.count)
            .map(|position| self.draw(Slot { hi, position, ..slot }, dice))
            .collect();
        values.sort_unstable();
        if field.is_distinct {
            values.iter_mut().zip(0..).for_each(|(value, rank)| *value += rank);
        }
        if field.is_prime {
            make_prime(&mut values, slot, field.is_distinct.into())?;
        }
        if field.is_descending {
            values.reverse();
        } else if !field.is_sorted && values.len() > 1 {
            arrange(&mut values, self.theme.order, dice);
        }
        Some(values)
    }
}

/// The part of a range within `window` of its value that is nearest to zero.
pub fn near_zero(lo: i64, hi: i64, window: i64) -> (i64, i64) {
    let origin = 0.clamp(lo, hi);
    (lo.max(origin.saturating_sub(window)), hi.min(origin.saturating_add(window)))
}

pub fn special(Slot { lo, hi, before, .. }: Slot, dice: &mut Dice) -> i64 {
    let some = if dice.one_in(2) { dice.magnitude(lo, hi) } else { dice.between(lo, hi) };
    let (size, sign) = (some.saturating_abs().max(1), if some < 0 { -1 } else { 1 });
    let base = match dice.below(9) {
        0 => lo,
        1 => hi,
        2 => 0,
        3 => sign * (1 << size.ilog2()),
        4 => sign * 10_i64.pow(size.ilog10()),
        5 => sign * size.isqrt().pow(2),
        6 => before,
        // A multiple of the number before, or nearly a divisor.
        7 => some - some.checked_rem(before).unwrap_or(0),
        _ => before / dice.between(2, 4),
    };
    let value = base.saturating_add(dice.pick(&[-1, 0, 0, 0, 1]));
    if (lo..=hi).contains(&value) { value } else { some }
}

fn prime_below(most: i64) -> i64 {
    prime_from(most, 2, -1).unwrap_or(most)
}

/// Moves rising values to primes within the slot that are at least `step` apart.
fn make_prime(values: &mut [i64], slot: Slot, step: i64) -> Option<()> {
    let (mut floor, mut ceiling) = (slot.lo, slot.hi);
    for value in values.iter_mut() {
        *value = prime_from(floor.max(*value), slot.hi, 1).unwrap_or(i64::MAX);
        floor = value.saturating_add(step);
    }
    for value in values.iter_mut().rev() {
        *value = prime_from(ceiling.min(*value), slot.lo, -1)?;
        ceiling = *value - step;
    }
    Some(())
}

/// `values` rise, and are at least two.
pub fn arrange(values: &mut [i64], order: Order, dice: &mut Dice) {
    let length = values.len();
    match order {
        Order::Rising => {}
        Order::Falling => values.reverse(),
        Order::Shuffled => dice.0.shuffle(values),
        Order::Rotated => values.rotate_left(dice.pick(&[1, length / 2, length - 1])),
        Order::OneCycle => (1..length).rev().for_each(|last| values.swap(last, dice.below(last))),
        Order::NearlyRising => {
            (0..=dice.below(3)).for_each(|_| values.swap(dice.below(length), dice.below(length)));
        }
        Order::Zigzag => (1..length / 2).step_by(2).for_each(|at| values.swap(at, length - at)),
    }
}

/// Appends `length` of `letters`. `row` counts the words before it, of the `rows` in its array or
/// `repeat`.
pub fn word(
    letters: &[u8],
    length: usize,
    (row, rows): (usize, usize),
    style: &Style,
    dice: &mut Dice,
    out: &mut Vec<u8>,
) {
    let letters = &letters[..letters.len().min(style.theme.window.min(256) as usize)];
    let (size, start) = (letters.len(), out.len());
    // Each 8 bits of the salt are one choice that holds for every word of the field.
    let choice =
        |number: usize, bound: usize| (style.salt >> (8 * (number % 8))) as u8 as usize % bound;
    let main = if choice(0, 3) == 0 { choice(1, size) } else { 0 };
    let (usual, other) = (letters[main], letters[(main + 1) % size]);
    let (mut run, mut open) = (usual, 0);
    let odd_place = dice.pick(&[0, length / 2, length.saturating_sub(1)]);
    let (period, variant) = (2 + choice(2, 5), dice.below(4));
    out.extend((0..length).map(|at| match style.theme.text {
        Text::First => letters[0],
        Text::Last => letters[size - 1],
        Text::Uniform | Text::Palindrome | Text::Sorted | Text::Repeated | Text::Known => {
            dice.pick(letters)
        }
        Text::Walled => {
            let (is_end_row, is_end) = (row == 0 || row + 1 == rows, at == 0 || at + 1 == length);
            let gap_at = match is_end_row {
                true => 1 + choice(4, length.saturating_sub(2).max(1)),
                false => choice(4, 2) * (length - 1),
            };
            match is_end_row || is_end {
                true if choice(2, 4) > 0 && (row, at) == (choice(3, rows), gap_at) => other,
                true => usual,
                false if dice.one_in([1, 2, 5, 200][choice(5, 4)]) => dice.pick(letters),
                false => other,
            }
        }
        Text::Periodic => match (at + row * choice(3, 2)) % period {
            0 => usual,
            1 => other,
            phase => letters[choice(2 + phase, size)],
        },
        Text::Outlier => [usual, other][usize::from(at == odd_place)],
        Text::Mostly if dice.one_in([2, 3, 5, 20][choice(2, 4)]) => dice.pick(letters),
        Text::Mostly => usual,
        Text::ThueMorse => [usual, other][(at + row).count_ones() as usize % 2],
        Text::Runs => {
            if dice.one_in(length.isqrt() + 1) {
                run = dice.pick(letters);
            }
            run
        }
        Text::Balanced => {
            let opens = open == 0 || (open + 1 < length - at && dice.one_in(2));
            open = if opens { open + 1 } else { open - 1 };
            letters[usize::from(!opens) % size]
        }
        Text::Recurring => letters[variant * (at + 1) % size],
        Text::Snake => {
            let gap = if row % 4 == 1 { length - 1 } else { 0 };
            [usual, other][usize::from(row % 2 == 1 && at != gap)]
        }
    }));
    let word = &mut out[start..];
    match style.theme.text {
        Text::Palindrome => (0..length / 2).for_each(|at| word[length - 1 - at] = word[at]),
        Text::Repeated if length > 0 => {
            let block = length.div_ceil(2 + choice(2, 3));
            (block..length).for_each(|at| word[at] = word[at - block]);
            if variant > 0 {
                let at = [odd_place, dice.below(length)][variant % 2];
                word[at] = dice.pick(letters);
            }
        }
        Text::Sorted => {
            let mut counts = [0; 256];
            word.iter().for_each(|&letter| counts[usize::from(letter)] += 1);
            let sorted =
                letters.iter().flat_map(|&it| std::iter::repeat_n(it, counts[usize::from(it)]));
            word.iter_mut().zip(sorted).for_each(|(place, letter)| *place = letter);
            if choice(2, 2) == 0 {
                word.reverse();
            }
        }
        _ => {}
    }
}

/// Puts each of `once` into a word or a grid, often at its ends. `None` where it is too small.
pub fn place_once(once: &[u8], text: &mut [u8], dice: &mut Dice) -> Option<()> {
    let at_ends = !once.is_empty() && dice.one_in(3);
    for (index, &letter) in once.iter().enumerate() {
        let is_free = |at: &usize| text[*at] != b'\n' && !once.contains(&text[*at]);
        let start = if at_ends { [0, text.len()][index % 2] } else { dice.below(text.len()) };
        let place = (start..text.len()).chain((0..start).rev()).find(is_free)?;
        text[place] = letter;
    }
    Some(())
}

/// After so many edges in a row that were refused, a mesh counts as full.
const MOST_MISSES: usize = 30;

/// The parent of each vertex from 1, which is lower than the vertex.
pub fn parents(vertices: usize, tree: Tree, dice: &mut Dice) -> Vec<usize> {
    let (half, legs) = (vertices.div_ceil(2), dice.pick(&[2, 3, vertices.isqrt().max(2)]));
    let parent = |vertex: usize| match tree {
        Tree::Path => vertex - 1,
        Tree::Star => 0,
        Tree::Caterpillar | Tree::Broom if vertex < half => vertex - 1,
        Tree::Caterpillar => vertex - half,
        Tree::Broom => half - 1,
        Tree::Deep => vertex - 1 - dice.below(vertex.min(3)),
        Tree::Random => dice.below(vertex),
        Tree::Binary => (vertex - 1) / 2,
        Tree::Spider => vertex.saturating_sub(legs),
    };
    (1..vertices).map(parent).collect()
}

/// `count` is within what the rules allow.
pub fn edges(
    vertices: usize,
    count: usize,
    rules: Rules,
    theme: &Theme,
    dice: &mut Dice,
) -> Vec<[usize; 2]> {
    let mut edges = spanning(vertices, count, rules, theme, dice);
    fill(&mut edges, vertices, count, rules, theme.mesh, dice);
    let mut labels: Vec<usize> = (0..vertices).collect();
    let has_source = rules.rooted || rules.reachable || rules.path;
    let keeps_labels = rules.ascending && has_source;
    if !keeps_labels && vertices > 1 && !dice.one_in(3) {
        // The first and the last vertex are often a problem's source and target.
        let ends = usize::from(has_source || dice.one_in(2));
        dice.0.shuffle(&mut labels[ends..vertices - ends * usize::from(!rules.forest)]);
    }
    let may_turn = !(rules.directed || rules.acyclic || rules.rooted || dice.one_in(3));
    for edge in &mut edges {
        *edge = edge.map(|end| labels[end]);
        if if rules.ascending { edge[0] > edge[1] } else { may_turn && dice.one_in(2) } {
            edge.reverse();
        }
    }
    match dice.below(4) {
        0 => {}
        1 => edges.reverse(),
        _ => dice.0.shuffle(&mut edges),
    }
    edges
}

fn spanning(
    vertices: usize,
    count: usize,
    rules: Rules,
    theme: &Theme,
    dice: &mut Dice,
) -> Vec<[usize; 2]> {
    let parents =
        parents(vertices, if theme.mesh == Mesh::Ring { Tree::Path } else { theme.tree }, dice);
    let mut edges: Vec<[usize; 2]> = parents.into_iter().zip(1..).map(Into::into).collect();
    let half = vertices / 2;
    match theme.mesh {
        _ if rules.connected => {}
        Mesh::Halves | Mesh::Scattered if rules.forest => dice.0.shuffle(&mut edges),
        Mesh::Halves => edges.retain(|&[u, v]| (u < half) == (v < half)),
        Mesh::Scattered | Mesh::Bipartite if !rules.forest => edges.clear(),
        // The last vertex stays within reach of the first.
        _ if (1..edges.len()).contains(&count) => edges[count - 1][1] = vertices - 1,
        _ => {}
    }
    edges.truncate(count);
    edges
}

fn fill(
    edges: &mut Vec<[usize; 2]>,
    vertices: usize,
    count: usize,
    rules: Rules,
    mesh: Mesh,
    dice: &mut Dice,
) {
    if edges.len() == count {
        return;
    }
    let both_ways = rules.has_both_ways();
    let mut taken: HashSet<[usize; 2]> =
        edges.iter().copied().filter(|_| rules.no_repeats).collect();
    let mut add = |edges: &mut Vec<[usize; 2]>, [u, v]: [usize; 2]| {
        let edge = if both_ways || u < v { [u, v] } else { [v, u] };
        let is_allowed = !(rules.no_loops && u == v) && (!rules.no_repeats || taken.insert(edge));
        edges.extend(is_allowed.then_some(edge));
        is_allowed
    };
    let (half, mut misses) = (vertices / 2, 0);
    if mesh == Mesh::Ring {
        add(edges, [vertices - 1, 0]);
    }
    while edges.len() < count && misses < MOST_MISSES {
        let u = dice.below(vertices);
        let mut side = |is_low: bool| {
            if is_low { dice.below(half) } else { half + dice.below(vertices - half) }
        };
        let edge = match mesh {
            Mesh::Halves => [u, side(u < half)],
            Mesh::Bipartite => [u, side(u >= half)],
            Mesh::Local => [u, (u + 1 + dice.below(1 + 2 * count / vertices)) % vertices],
            Mesh::Messy if dice.one_in(4) => [u, u],
            Mesh::Messy if !edges.is_empty() && dice.one_in(2) => dice.pick(edges),
            _ => [u, dice.below(vertices)],
        };
        misses = if add(edges, edge) { 0 } else { misses + 1 };
    }
    // Drawing the last free pairs of a dense graph would be slow.
    if edges.len() < count && rules.no_repeats && vertices.saturating_mul(vertices) <= 8 * count {
        let mut pairs: Vec<[usize; 2]> =
            (0..vertices * vertices).map(|it| [it / vertices, it % vertices]).collect();
        dice.0.shuffle(&mut pairs);
        while let Some(pair) = pairs.pop().filter(|_| edges.len() < count) {
            add(edges, pair);
        }
    }
    while edges.len() < count {
        add(edges, [dice.below(vertices), dice.below(vertices)]);
    }
}
