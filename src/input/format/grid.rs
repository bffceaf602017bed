//! Finds the ways through a grid that its `path` or `connected` asks for. A step goes up, down, left
//! or right.

use std::collections::VecDeque;

use super::model::{Letters, Passage};

/// A cell's row and column, from 0.
type Cell = (usize, usize);

const STEPS: [(isize, isize); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
/// In place of a step, a cell may have one of these.
const UNSEEN: u8 = 4;
const JOINED: u8 = 5;

struct Grid<'a> {
    text: &'a [u8],
    /// Where each row starts, and where the text ends.
    starts: Vec<usize>,
}

impl Grid<'_> {
    fn cell(&self, place: usize) -> Cell {
        let row = self.starts.partition_point(|&start| start <= place) - 1;
        (row, place - self.starts[row])
    }

    fn place(&self, (row, column): Cell) -> usize {
        self.starts[row] + column
    }

    /// Rows may differ in length, so a neighbour may be missing anywhere.
    fn step(&self, (row, column): Cell, step: u8) -> Option<Cell> {
        let (down, right) = STEPS[usize::from(step)];
        let next = (row.checked_add_signed(down)?, column.checked_add_signed(right)?);
        let end = *self.starts.get(next.0 + 1)?;
        (self.place(next) + 1 < end).then_some(next)
    }
}

/// The places in `text` of few walls, without which it has its passage. Each comes with a cell that
/// it keeps from the first.
fn walls(letters: &Letters, passage: &Passage, text: &[u8]) -> Vec<(usize, [Cell; 2])> {
    let ends = memchr::memchr_iter(b'\n', text).map(|at| at + 1);
    let grid = Grid { text, starts: [0].into_iter().chain(ends).collect() };
    let is_once = |&place: &usize| letters.once.contains(&grid.text[place]);
    let is_open = |place: &usize| passage.open.contains(&grid.text[*place]) || is_once(place);
    let mut places = (0..text.len()).filter(|&place| text[place] != b'\n');
    let goals = match passage.joins_all {
        true => Vec::from_iter(places.filter(is_open)),
        false if letters.once.is_empty() => {
            places.next().into_iter().chain(places.next_back()).collect()
        }
        false => places.filter(is_once).collect(),
    };
    let Some(&origin) = goals.first() else { return Vec::new() };

    // Open cells go to the front of the queue, so each cell is reached past the fewest walls.
    let (mut came_by, mut queue) = (vec![UNSEEN; text.len()], VecDeque::from([grid.cell(origin)]));
    came_by[origin] = JOINED;
    while let Some(cell) = queue.pop_front() {
        for (step, next) in (0..4).filter_map(|step| Some((step, grid.step(cell, step)?))) {
            let place = grid.place(next);
            if came_by[place] == UNSEEN {
                came_by[place] = step;
                if is_open(&place) { queue.push_front(next) } else { queue.push_back(next) }
            }
        }
    }
    let first = grid.cell(origin);
    let mut walls = Vec::from_iter((!is_open(&origin)).then_some((origin, [first; 2])));
    for goal in goals {
        let apart = [first, grid.cell(goal)];
        let mut next = Some(apart[1]);
        while let Some(cell) = next {
            let place = grid.place(cell);
            let step = std::mem::replace(&mut came_by[place], JOINED);
            // An empty row leaves the cells beyond it unseen, and no change of letters helps.
            walls.extend(
                (step == UNSEEN || step != JOINED && !is_open(&place)).then_some((place, apart)),
            );
            next = (step < UNSEEN).then(|| grid.step(cell, (step + 2) % 4)).flatten();
        }
    }
    walls
}

/// The error has the index of the row that is at fault.
pub fn check_passage(name: &str, letters: &Letters, text: &[u8]) -> Result<(), (usize, String)> {
    let Some(passage) = &letters.passage else { return Ok(()) };
    let Some(&(_, apart)) = walls(letters, passage, text).first() else { return Ok(()) };
    let [from, to] = apart.map(|(row, column)| format!("row {}, column {}", row + 1, column + 1));
    let fault = match from == to {
        true => format!("{from} of {name} must be one of {}", passage.text),
        false => format!("no way through {} leads from {from} of {name} to {to}", passage.text),
    };
    Err((apart[1].0, fault))
}

/// Opens the walls that stand in the way of the grid's passage, if it must have one.
pub fn open_passage(letters: &Letters, text: &mut [u8]) {
    if let Some(passage) = &letters.passage {
        walls(letters, passage, text).iter().for_each(|&(place, _)| text[place] = passage.open[0]);
    }
}
