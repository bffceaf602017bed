//! Stable sorts that share one copy of the algorithm.
//!
//! The standard library compiles its sort anew for each closure, which was a tenth of the build.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Asks for each key once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources = sorted(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        arrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let sources = sorted(keys.len(), &mut |a, b| keys[a].cmp(&keys[b]));
        arrange(sources, &mut |a, b| self.swap(a, b));
    }
}

#[inline(never)]
fn sorted(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places = Vec::from_iter(0..length);
    places.sort_by(|&a, &b| compare(a, b));
    places
}

/// Brings the item at `sources[place]` to each place, one cycle at a time.
#[inline(never)]
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let mut rng = Rng::new(1);
        for length in 0..200 {
            let items: Vec<_> = (0..length).map(|place| (rng.below(9), place)).collect();
            let (mut by_key, mut by_comparing, mut wanted) = (items.clone(), items.clone(), items);
            by_key.order_by_key(|item| item.0);
            by_comparing.order_by(|a, b| a.0.cmp(&b.0));
            wanted.sort();
            assert_eq!((&by_key, &by_comparing), (&wanted, &wanted));
        }
    }
}
