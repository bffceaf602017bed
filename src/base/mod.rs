//! Plumbing that knows nothing of judging: files, text, units, threads and random numbers.

pub mod archive;
pub mod digest;
pub mod files;
pub mod interrupt;
pub mod ledger;
pub mod parallel;
pub mod rng;
pub mod store;
pub mod sync;
pub mod text;
pub mod units;

/// The `starts`, and all that `next` leads to from them.
pub fn reachable<T: Ord + Copy, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> I,
) -> std::collections::BTreeSet<T> {
    let (mut seen, mut waiting) = (std::collections::BTreeSet::new(), Vec::from_iter(starts));
    while let Some(item) = waiting.pop() {
        if seen.insert(item) {
            waiting.extend(next(item));
        }
    }
    seen
}
