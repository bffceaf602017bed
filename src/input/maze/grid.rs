//! One maze: its text, which is read and written eight bytes at a time, and its shortest route,
//! which a breadth-first search finds a whole wave at a time.
//!
//! A set of cells takes 128 bits. A cell's number is its offset in the maze's text, `11 * row +
//! column`. The line ends form a column that is in no set, so a shift never wraps round an edge.
//! Even and odd numbers are the two colours of a chessboard, and each colour has a word of its own:
//! a step always changes colour, so a wave of a search lies in one word.

use std::fmt;
use std::iter::successors;
use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Sub};

use crate::base::rng::Rng;
use crate::result::Figure;

/// One maze. It displays as its ten lines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Maze {
    pub(super) open: Cells,
}

impl Maze {
    /// No walls but the border.
    pub(super) const ROOM: Self = Self { open: Cells::INNER.with(Cells::DOORS) };

    /// Names the entry or the exit if it is a wall, as it never is in a test input.
    pub(crate) fn walled_door(&self) -> Option<&'static str> {
        [(Cells::ENTRY, "entry (row 0, column 1)"), (Cells::EXIT, "exit (row 9, column 8)")]
            .into_iter()
            .find_map(|(door, name)| (!self.open.meets(door)).then_some(name))
    }

    /// Whether the entry and the exit are the only gaps in the border.
    pub(super) fn is_framed(&self) -> bool {
        self.open - Cells::INNER == Cells::DOORS
    }
}

impl fmt::Display for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.to_block()))
    }
}

impl fmt::Debug for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.to_string().lines()).finish()
    }
}

/// The line that a right program prints for a maze with these steps.
#[inline]
pub(crate) fn push_answer(output: &mut Vec<u8>, steps: Option<u32>) {
    // Every answer has two digits: see `generate::SHORTEST` and `generate::LONGEST`.
    output.extend_from_slice(&match steps {
        Some(steps) => [b'0' + (steps / 10) as u8, b'0' + (steps % 10) as u8, b'\n'],
        None => *b"-1\n",
    });
}

/// These mazes as a test input.
pub(crate) fn input(mazes: &[Maze]) -> Vec<u8> {
    mazes.iter().map(|maze| maze.to_block()).collect::<Vec<_>>().into_flattened()
}

/// The right output for these mazes.
pub(crate) fn answers(mazes: &[Maze]) -> Vec<u8> {
    let mut output = Vec::with_capacity(mazes.len() * 3);
    for maze in mazes {
        push_answer(&mut output, maze.steps());
    }
    output
}

impl Maze {
    /// The fewest steps from the entry to the exit, or `None` where there is no way through.
    pub fn steps(&self) -> Option<u32> {
        // A wave holds every cell that a walk of exactly so many steps reaches. Both doors are
        // odd cells, so waves from the two ends first meet after half of the steps each.
        let Cells { even, odd } = self.open;
        let mut before = [Cells::ENTRY.odd & odd, Cells::EXIT.odd & odd];
        let mut steps = 0;
        loop {
            let between = [even_neighbours(before[0]) & even, even_neighbours(before[1]) & even];
            let after = [odd_neighbours(between[0]) & odd, odd_neighbours(between[1]) & odd];
            steps += 4;
            if after[0] & after[1] != 0 {
                return Some(steps - 2 * u32::from(between[0] & between[1] != 0));
            }
            if after[0] == before[0] || after[1] == before[1] {
                return None;
            }
            before = after;
        }
    }

    /// The row and column of each cell on a shortest route, from the entry to the exit.
    pub fn route(&self) -> Option<Vec<(usize, usize)>> {
        Some(self.route_cells()?.into_iter().map(Cells::position).collect())
    }

    pub(super) fn route_cells(&self) -> Option<Vec<Cells>> {
        let steps = self.steps()? as usize;
        let waves: Vec<_> = self.waves(Cells::EXIT, Cells::around).take(steps).collect();
        let mut route = vec![Cells::ENTRY];
        for &wave in waves.iter().rev() {
            route.push((route.last()?.around() & wave).each().next()?);
        }
        Some(route)
    }

    /// The fewest steps where `step` says what a step can reach.
    pub(super) fn steps_by(&self, step: impl Fn(Cells) -> Cells) -> Option<u32> {
        let steps = self.waves(Cells::ENTRY, step).position(|wave| wave.meets(Cells::EXIT))?;
        Some(steps as u32)
    }

    /// The cells at each distance from `start`.
    pub(super) fn waves(
        &self,
        start: Cells,
        step: impl Fn(Cells) -> Cells,
    ) -> impl Iterator<Item = Cells> {
        let mut unseen = self.open;
        successors(Some(start), move |&wave| {
            unseen = unseen - wave;
            Some(step(wave) & unseen).filter(|next| !next.is_empty())
        })
    }

    /// The maze with a shortest route. `number` counts from 1.
    pub(crate) fn figure(&self, number: usize) -> Figure {
        let caption = match self.steps() {
            Some(steps) => format!("maze {number}: a shortest route takes {steps} steps"),
            None => format!("maze {number}: no way through (-1)"),
        };
        let rows = self.to_string().lines().map(str::to_owned).collect();
        Figure { caption, rows, route: self.route().unwrap_or_default() }
    }
}

/// Ten rows, each with its line feed.
pub const LENGTH: usize = SIDE * STRIDE;

const WORDS: usize = LENGTH.div_ceil(8);
const WALL_TO_OPEN: u64 = (b'#' ^ b'.') as u64;
/// A maze of walls alone.
const WALLS: [u64; WORDS] = words(b'#', b'\n');
/// A one in each byte that is a cell.
const CELL_BYTES: [u64; WORDS] = words(1, 0);

const fn words(cell: u8, line_end: u8) -> [u64; WORDS] {
    let (mut words, mut at) = ([0; WORDS], 0);
    while at < LENGTH {
        let byte = if at % STRIDE == SIDE { line_end } else { cell };
        words[at / 8] |= (byte as u64) << (at % 8 * 8);
        at += 1;
    }
    words
}

/// The lower byte of each 16-bit lane.
const LOW_BYTES: u64 = 0x00ff_00ff_00ff_00ff;

/// Moves bit `4 * k` of the 16-bit lane `j` to bit `4 * k + j`.
fn gather(lanes: u64) -> u64 {
    lanes.wrapping_mul(0x0001_0002_0004_0008) >> 48
}

/// Moves the lowest four bits to the lowest bits of the four 16-bit lanes.
fn spread(bits: u64) -> u64 {
    ((bits & 0xf) * 0x0000_2000_4000_8001) & 0x0001_0001_0001_0001
}

/// A one in each byte of the word `index` that is an open cell. Other bytes that are not as in
/// a maze of walls are added to `faults`.
fn open_bytes(block: &[u8; LENGTH], index: usize, faults: &mut u64) -> u64 {
    if index >= WORDS {
        return 0;
    }
    // The last word has only six bytes.
    let start = (index * 8).min(LENGTH - 8);
    let word = block[start..].first_chunk().copied().unwrap_or_default();
    let changes = (u64::from_le_bytes(word) >> (8 * (index * 8 - start))) ^ WALLS[index];
    let open = changes & CELL_BYTES[index];
    *faults |= changes ^ (open * WALL_TO_OPEN);
    open
}

/// The open cells in one of the block's four runs of four words.
fn quarter(block: &[u8; LENGTH], index: usize, faults: &mut u64) -> Cells {
    // Two words fold into one, which has their cells at bits 0 and 4 of each byte.
    let at = 4 * index;
    let first = open_bytes(block, at, faults) | open_bytes(block, at + 1, faults) << 4;
    let second = open_bytes(block, at + 2, faults) | open_bytes(block, at + 3, faults) << 4;
    Cells {
        even: gather((first & LOW_BYTES) | (second & LOW_BYTES) << 8) << (16 * index),
        odd: gather((first >> 8 & LOW_BYTES) | (second & !LOW_BYTES)) << (16 * index),
    }
}

impl Maze {
    /// Gives `None` unless every byte is as [`to_block`](Self::to_block) writes it.
    pub(super) fn from_block(block: &[u8; LENGTH]) -> Option<Self> {
        // A build for size unrolls no loop.
        let faults = &mut 0;
        let open = quarter(block, 0, faults)
            | quarter(block, 1, faults)
            | quarter(block, 2, faults)
            | quarter(block, 3, faults);
        (*faults == 0).then_some(Self { open })
    }

    pub(super) fn to_block(self) -> [u8; LENGTH] {
        let mut block = [0; LENGTH];
        for (index, bytes) in block.chunks_mut(8).enumerate() {
            let (even, odd) = (self.open.even >> (4 * index), self.open.odd >> (4 * index));
            let word = WALLS[index] ^ ((spread(even) | spread(odd) << 8) * WALL_TO_OPEN);
            bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]);
        }
        block
    }
}

pub const SIDE: usize = 10;
pub const STRIDE: usize = SIDE + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cells {
    pub even: u64,
    pub odd: u64,
}

/// The odd neighbours of even cells, and some bits outside the grid.
pub fn odd_neighbours(even: u64) -> u64 {
    let pairs = even | even << 5;
    pairs | pairs >> 6
}

/// The even neighbours of odd cells, and some bits outside the grid.
pub fn even_neighbours(odd: u64) -> u64 {
    let pairs = odd | odd << 6;
    pairs | pairs >> 5
}

impl Cells {
    pub const NONE: Self = Self { even: 0, odd: 0 };
    pub const ALL: Self = Self::rectangle((0, 0), (9, 9));
    pub const INNER: Self = Self::rectangle((1, 1), (8, 8));
    pub const ENTRY: Self = Self::at(0, 1);
    pub const EXIT: Self = Self::at(9, 8);
    pub const DOORS: Self = Self::ENTRY.with(Self::EXIT);
    pub const EVEN: Self = Self { odd: 0, ..Self::ALL };
    pub const ODD: Self = Self { even: 0, ..Self::ALL };

    pub const fn at(row: usize, column: usize) -> Self {
        let number = row * STRIDE + column;
        let (bit, is_odd) = (number / 2, number as u64 % 2);
        Self { even: (1 - is_odd) << bit, odd: is_odd << bit }
    }

    /// Both corners are included.
    pub const fn rectangle(first: (usize, usize), last: (usize, usize)) -> Self {
        let (mut cells, mut index) = (Self::NONE, 0);
        while index < SIDE * SIDE {
            let (row, column) = (index / SIDE, index % SIDE);
            if first.0 <= row && row <= last.0 && first.1 <= column && column <= last.1 {
                cells = cells.with(Self::at(row, column));
            }
            index += 1;
        }
        cells
    }

    /// The `.` cells of ten rows with one character between them.
    pub const fn drawn(rows: &str) -> Self {
        let (mut cells, mut number) = (Self::NONE, 0);
        while number < rows.len() {
            if rows.as_bytes()[number] == b'.' {
                cells = cells.with(Self::at(number / STRIDE, number % STRIDE));
            }
            number += 1;
        }
        cells
    }

    pub const fn with(self, other: Self) -> Self {
        Self { even: self.even | other.even, odd: self.odd | other.odd }
    }

    pub fn is_empty(self) -> bool {
        self.even | self.odd == 0
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn len(self) -> usize {
        (self.even.count_ones() + self.odd.count_ones()) as usize
    }

    /// Each cell, as a set of its own.
    pub fn each(self) -> impl Iterator<Item = Self> {
        let mut rest = u128::from(self.odd) << 64 | u128::from(self.even);
        std::iter::from_fn(move || {
            let lowest = rest & rest.wrapping_neg();
            rest ^= lowest;
            (lowest != 0).then_some(Self { even: lowest as u64, odd: (lowest >> 64) as u64 })
        })
    }

    /// The row and column of a single cell.
    pub fn position(self) -> (usize, usize) {
        let number =
            2 * (self.even | self.odd).trailing_zeros() as usize + (self.odd != 0) as usize;
        (number / STRIDE, number % STRIDE)
    }

    /// Adds `change` to each cell's number, and drops what leaves the grid.
    pub fn offset(self, change: i32) -> Self {
        let shift = |word: u64, by: i32| if by < 0 { word >> -by } else { word << by };
        let half = change.div_euclid(2);
        let moved = if change % 2 == 0 {
            Self { even: shift(self.even, half), odd: shift(self.odd, half) }
        } else {
            Self { even: shift(self.odd, half + 1), odd: shift(self.even, half) }
        };
        moved & Self::ALL
    }

    /// Half a turn, which swaps the entry and the exit.
    pub fn turned(self) -> Self {
        Self { even: self.even.reverse_bits() >> 9, odd: self.odd.reverse_bits() >> 10 }
    }

    /// Keeps each cell with a chance of one half.
    pub fn random_half(self, rng: &mut Rng) -> Self {
        self & Self { even: rng.bits(), odd: rng.bits() }
    }

    /// One cell at random, or none of an empty set.
    pub fn random_cell(self, rng: &mut Rng) -> Self {
        self.each().nth(rng.below(self.len())).unwrap_or_default()
    }
}

impl FromIterator<Cells> for Cells {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::with)
    }
}

impl BitOr for Cells {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Cells {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.with(other);
    }
}

impl BitAnd for Cells {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { even: self.even & other.even, odd: self.odd & other.odd }
    }
}

impl BitXor for Cells {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self { even: self.even ^ other.even, odd: self.odd ^ other.odd }
    }
}

impl Sub for Cells {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { even: self.even & !other.even, odd: self.odd & !other.odd }
    }
}

const ROW: i32 = STRIDE as i32;
const FIRST_COLUMN: Cells = Cells::rectangle((0, 0), (9, 0));
const LAST_COLUMN: Cells = Cells::rectangle((0, 9), (9, 9));

/// A set of ways in which a step off the grid comes back on to it, one bit for each.
#[derive(Clone, Copy)]
pub struct Wrap(u8);

impl Wrap {
    const WAYS: [(Cells, i32); 6] = [
        (LAST_COLUMN, ROW - 9),
        (FIRST_COLUMN, 9 - ROW),
        (LAST_COLUMN, -9),
        (FIRST_COLUMN, 9),
        (Cells::ALL, -9 * ROW),
        (Cells::ALL, 9 * ROW),
    ];

    /// One array of 100 cells; the column, the row or both modulo 10; and Python's index -1.
    pub const COMMON: [Self; 5] =
        [Self(0b000011), Self(0b001100), Self(0b110000), Self(0b111100), Self(0b101000)];

    pub fn all() -> impl Iterator<Item = Self> {
        (1..1 << Self::WAYS.len()).map(Self)
    }

    /// The fewest steps, legal or wrapped.
    pub fn steps(self, maze: &Maze) -> Option<u32> {
        // A step off either door comes back on a wall of the frame.
        if maze.is_framed() {
            return maze.steps();
        }
        maze.steps_by(|from| {
            let ways = Self::WAYS.into_iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
            ways.fold(from.around(), |to, (_, (edge, change))| to | (from & edge).offset(change))
        })
    }
}

impl Cells {
    pub fn up(self) -> Self {
        self.offset(-ROW)
    }

    pub fn down(self) -> Self {
        self.offset(ROW)
    }

    pub fn left(self) -> Self {
        self.offset(-1)
    }

    pub fn right(self) -> Self {
        self.offset(1)
    }

    /// The cells one legal step away.
    pub fn around(self) -> Self {
        Self { even: even_neighbours(self.odd), odd: odd_neighbours(self.even) } & Self::ALL
    }

    pub fn around_or_diagonal(self) -> Self {
        let column = self | self.up() | self.down();
        column | column.left() | column.right()
    }

    pub fn around_but_up(self) -> Self {
        self.down() | self.left() | self.right()
    }

    pub fn around_but_left(self) -> Self {
        self.down() | self.up() | self.right()
    }

    /// These cells, and all that they reach through `open`.
    pub fn flood(mut self, open: Self) -> Self {
        loop {
            let grown = self | (self.around() & open);
            if grown == self {
                return self;
            }
            self = grown;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cell_knows_its_place() {
        for (row, column) in (0..100).map(|index| (index / 10, index % 10)) {
            let cell = Cells::at(row, column);
            assert_eq!(cell.position(), (row, column));
            assert_eq!(cell.turned(), Cells::at(9 - row, 9 - column));
            assert_eq!(cell.around(), cell.up() | cell.down() | cell.left() | cell.right());
        }
    }
}
