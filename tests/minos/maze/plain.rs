//! A plain search that shares nothing with minos's own.

use std::collections::VecDeque;

pub type Cell = (i32, i32);

pub const ENTRY: Cell = (0, 1);
pub const EXIT: Cell = (9, 8);
pub const MOVES: [Cell; 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid(pub [[bool; 10]; 10]);

pub fn cells() -> impl Iterator<Item = Cell> {
    (0..100).map(|index| (index / 10, index % 10))
}

pub fn is_inner((row, column): Cell) -> bool {
    (1..9).contains(&row) && (1..9).contains(&column)
}

pub fn neighbours((row, column): Cell) -> Vec<Cell> {
    MOVES.iter().map(|(down, right)| (row + down, column + right)).collect()
}

pub fn grids(text: &str) -> Vec<Grid> {
    let rows: Vec<_> = text.lines().map(str::as_bytes).collect();
    let grid = |rows: &[&[u8]]| {
        Grid(std::array::from_fn(|row| std::array::from_fn(|column| rows[row][column] == b'.')))
    };
    rows.chunks(10).map(grid).collect()
}

pub fn answers(grids: &[Grid]) -> String {
    grids.iter().map(|grid| format!("{}\n", grid.steps().map_or(-1, i64::from))).collect()
}

impl Grid {
    pub fn text(&self) -> String {
        let row = |row: &[bool; 10]| row.map(|open| if open { "." } else { "#" }).concat() + "\n";
        self.0.iter().map(row).collect()
    }

    pub fn is_open(&self, (row, column): Cell) -> bool {
        (0..10).contains(&row) && (0..10).contains(&column) && self.0[row as usize][column as usize]
    }

    pub fn with(mut self, (row, column): Cell, open: bool) -> Self {
        self.0[row as usize][column as usize] = open;
        self
    }

    pub fn is_walled(&self) -> bool {
        cells().all(|cell| is_inner(cell) || self.is_open(cell) == [ENTRY, EXIT].contains(&cell))
    }

    pub fn steps(&self) -> Option<u32> {
        self.steps_by(neighbours)
    }

    pub fn steps_by(&self, next: impl Fn(Cell) -> Vec<Cell>) -> Option<u32> {
        let mut queue = VecDeque::from([(ENTRY, 0)]);
        let mut unseen = *self;
        while let Some((cell, steps)) = queue.pop_front() {
            if !unseen.is_open(cell) {
                continue;
            }
            if cell == EXIT {
                return Some(steps);
            }
            unseen = unseen.with(cell, false);
            queue.extend(next(cell).into_iter().map(|to| (to, steps + 1)));
        }
        None
    }

    /// The length of every route that visits no cell twice.
    pub fn route_lengths(&self) -> Vec<u32> {
        fn walk(grid: Grid, at: Cell, steps: u32, lengths: &mut Vec<u32>) {
            if at == EXIT {
                lengths.push(steps);
            } else if grid.is_open(at) {
                for next in neighbours(at) {
                    walk(grid.with(at, false), next, steps + 1, lengths);
                }
            }
        }
        let mut lengths = Vec::new();
        walk(*self, ENTRY, 0, &mut lengths);
        lengths
    }
}
