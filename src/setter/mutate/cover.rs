//! Chooses the fewest inputs that between them close every hole.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::base::order::Order;

/// Past this the best choice so far stands, which is at worst a greedy one.
const MOST_STEPS: usize = 100_000;

/// The indices of the fewest `sets` whose union is that of all.
pub fn fewest(sets: &[BTreeSet<usize>]) -> Vec<usize> {
    let mut search = Search { sets, chosen: Vec::new(), best: (0..sets.len()).collect(), steps: 0 };
    search.cover(&sets.iter().flatten().copied().collect());
    search.best.sort_unstable();
    search.best
}

struct Search<'a> {
    sets: &'a [BTreeSet<usize>],
    chosen: Vec<usize>,
    best: Vec<usize>,
    steps: usize,
}

impl Search<'_> {
    fn cover(&mut self, open: &BTreeSet<usize>) {
        let Some(hole) = open.first() else { return self.best.clone_from(&self.chosen) };
        let mut options: Vec<usize> =
            (0..self.sets.len()).filter(|&set| self.sets[set].contains(hole)).collect();
        options.order_by_key(|&set| Reverse(self.sets[set].intersection(open).count()));
        for set in options {
            self.steps += 1;
            if self.chosen.len() + 1 >= self.best.len() || self.steps > MOST_STEPS {
                return;
            }
            self.chosen.push(set);
            self.cover(&(open - &self.sets[set]));
            self.chosen.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_beats_taking_the_largest_first() {
        let sets =
            [BTreeSet::from([0, 1, 3, 4]), BTreeSet::from([0, 1, 2]), BTreeSet::from([3, 4, 5])];
        assert_eq!(fewest(&sets), [1, 2]);
        assert_eq!(fewest(&sets[1..]), [0, 1]);
    }
}
