//! Mazes in which a search has many cells to visit.

use crate::base::rng::Rng;
use crate::input::maze::Maze;
use crate::input::maze::cells::Cells;

/// Grids that strain a search. The last two were found by simulated annealing.
const WIDE_GRIDS: [Cells; 3] = [
    Cells::ALL,
    // Twenty cells lie at one distance from the entry.
    Cells::drawn(
        ".....##.## .##.##.... #.#.#...#. ..#..##... ...#....#. \
         .#....##.. ...##..... .#...#.#.. .........# #.........",
    ),
    // A search that marks cells only as they leave the queue makes four million visits.
    Cells::drawn(
        ".......... #......... .####..... .....#.... .#....#... \
         ..#....#.. ...#....#. ....#..... .....####. .........#",
    ),
];

pub fn wide_lengths() -> Vec<u32> {
    let mut lengths: Vec<_> = WIDE_GRIDS.iter().filter_map(|&open| Maze { open }.steps()).collect();
    lengths.dedup();
    lengths
}

pub fn wide(steps: u32, rng: &mut Rng) -> Option<Maze> {
    let grid = WIDE_GRIDS[rng.below(WIDE_GRIDS.len())];
    let mut open = [grid, grid.turned()][rng.below(2)];
    for _ in 0..rng.below(3) {
        open = open ^ (Cells::ALL - Cells::DOORS).random_cell(rng);
    }
    Some(Maze { open }).filter(|maze| maze.steps() == Some(steps))
}
