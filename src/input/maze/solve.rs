//! Breadth-first search, a whole wave at a time.

use std::iter::successors;

use super::Maze;
use super::cells::{Cells, even_neighbours, odd_neighbours};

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
}
