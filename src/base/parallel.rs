//! Runs tasks on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, anyhow};

use super::interrupt;
use super::store::Watcher;

/// How many cores this process may use, by its affinity and any quota.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Calls `task` on every item with up to `jobs` threads, and returns the results in item order.
///
/// Items start in order. After an error no new item starts, and the error of the earliest item
/// is returned, so the outcome does not depend on `jobs`.
pub fn map<T: Sync, R: Send>(
    jobs: usize,
    items: &[T],
    task: impl Fn(usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, watcher) = (AtomicUsize::new(0), Watcher::current());
    let work = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            let result = interrupt::check().and_then(|()| task(index, item));
            if result.is_err() {
                next.fetch_max(items.len(), Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    thread::scope(|scope| {
        let others = (1..jobs.min(items.len()))
            .map(|_| thread::Builder::new().spawn_scoped(scope, || watcher.over(work)))
            .collect::<Result<Vec<_>, _>>()
            .context("cannot start a worker thread; lower --jobs")?;
        let mut done = work();
        for other in others {
            done.extend(other.join().map_err(|_| anyhow!("a worker thread failed"))?);
        }
        done.sort_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, result)| result).collect()
    })
}

/// Does `second` on another thread while this one does `first`.
pub fn join<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    let watcher = Watcher::current();
    let second = move || watcher.over(second);
    thread::scope(|scope| {
        let other =
            thread::Builder::new().spawn_scoped(scope, second).context("cannot start a thread")?;
        Ok((first()?, other.join().map_err(|_| anyhow!("a worker thread failed"))??))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_the_earliest_error_wins() {
        let items: Vec<usize> = (0..100).collect();
        assert_eq!(map(4, &items, |_, &item| Ok(item)).unwrap(), items);
        let failed = map(4, &items, |_, &item| match item {
            0..40 => Ok(()),
            _ => Err(anyhow!("{item}")),
        });
        assert_eq!(failed.unwrap_err().to_string(), "40");
    }
}
