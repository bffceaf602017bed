//! Routes of one length that may use the border.
//!
//! There are too many to list, so a known route is laid anew, a piece at a time.

use super::{LONGEST_WALLED, walled_routes};
use crate::base::rng::Rng;
use crate::input::maze::Maze;
use crate::input::maze::cells::Cells;

/// Routes of 60 steps. Shortening a route is easy, where lengthening it is not.
const LONGEST_ROUTES: [Cells; 6] = [
    Cells::drawn(
        "..#....... .#..#####. .#.#....#. .#.#.##.#. .#.#..#... \
         ...##.#### ###...#... ....###.#. .####...#. ......##..",
    ),
    Cells::drawn(
        "..#...#... .#..#.#.#. ...#..#.#. ####.#..#. ...#.#.#.. \
         .#.#.#.#.# .#.#.#.#.. .#...#.##. .#####.#.. .......#.#",
    ),
    Cells::drawn(
        "#.#...#... ..#.#...#. .#..####.. .#.#...#.# .#...#.#.. \
         ..####..#. #.#...#.#. ..#.#.#.#. .#..#...#. ...#####..",
    ),
    Cells::drawn(
        "..#.....## .#..###..# .#.#...#.. ...#.#..#. ####..#.#. \
         ...##.#... .#.#..#### .#...##... ..###...#. #.....##..",
    ),
    Cells::drawn(
        "..#...#... .##.#.#.#. ..#.#.#.#. #.#.#...#. ..#.#####. \
         .#..#..... .#.#..#### .#.#.##... .#.#.#..#. ...#...#..",
    ),
    Cells::drawn(
        "..#...#... .#..#.#.#. .#.##...#. .#...###.. ..##...#.# \
         #...##.#.. ###.#..##. ....#.#... .####.#.## ......#..#",
    ),
];

const CHANGES: usize = 24;
const LONGEST_PIECE: usize = 24;

/// The cells of a random route, unless the changes failed to reach `steps`.
pub fn random(steps: u32, rng: &mut Rng) -> Option<Cells> {
    let open = if steps <= LONGEST_WALLED {
        walled_routes::random(steps, rng)
    } else {
        let longest = LONGEST_ROUTES[rng.below(LONGEST_ROUTES.len())];
        [longest, longest.turned()][rng.below(2)]
    };
    let miss = |route: &[Cells]| route.len().abs_diff(steps as usize + 1);
    let mut route = Maze { open }.route_cells()?;
    for _ in 0..CHANGES {
        let changed = with_new_piece(&route, rng);
        if miss(&changed) <= miss(&route) {
            route = changed;
        }
    }
    (miss(&route) == 0).then(|| union(&route))
}

/// Replaces the cells between two of the route's by a random walk that touches nothing else.
fn with_new_piece(route: &[Cells], rng: &mut Rng) -> Vec<Cells> {
    let (middle, reach) = (1 + rng.below(route.len() - 2), 1 + rng.below(LONGEST_PIECE / 2));
    let (first, last) = (middle.saturating_sub(reach), (middle + reach).min(route.len() - 1));
    let (mut head, goal) = (route[first], route[last]);
    let kept = union(&route[..first]) | union(&route[last + 1..]);
    let mut free = Cells::ALL - kept - kept.around() - head - goal;
    let mut changed = Vec::with_capacity(route.len() + LONGEST_PIECE);
    changed.extend(&route[..=first]);
    while !head.around().meets(goal) {
        let choices = head.around() & free;
        free = free - choices;
        // A way on always exists, so a lone choice needs no look ahead.
        let viable = if choices.len() == 1 { choices } else { choices & goal.flood(free).around() };
        head = viable.random_cell(rng);
        changed.push(head);
    }
    changed.extend(&route[last..]);
    changed
}

fn union(route: &[Cells]) -> Cells {
    route.iter().copied().collect()
}
