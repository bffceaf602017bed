//! Runs tasks on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result, anyhow};

use crate::base::interrupt;

/// Calls `task` on every item with up to `jobs` threads, and returns the results in item order.
///
/// Items start in order. After an error no new item starts, and the error of the earliest item
/// is returned, so the outcome does not depend on `jobs`.
pub fn map<T: Sync, R: Send>(
    jobs: usize,
    items: &[T],
    task: impl Fn(usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let places: Vec<Mutex<Option<R>>> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each(jobs, items.len(), &|index| {
        let result = task(index, &items[index])?;
        *places[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        Ok(())
    })?;
    let result =
        |place: Mutex<Option<R>>| place.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(places.into_iter().filter_map(result).collect())
}

/// Not generic, so that the code for threads is compiled once.
#[inline(never)]
fn for_each(jobs: usize, count: usize, task: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    let next = AtomicUsize::new(0);
    // Returns the item at which it failed.
    let work = || -> Option<(usize, anyhow::Error)> {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= count {
                return None;
            }
            if let Err(error) = interrupt::check().and_then(|()| task(index)) {
                next.fetch_max(count, Ordering::Relaxed);
                return Some((index, error));
            }
        }
    };
    thread::scope(|scope| -> Result<()> {
        let others = (1..jobs.min(count))
            .map(|_| thread::Builder::new().spawn_scoped(scope, work))
            .collect::<Result<Vec<_>, _>>()
            .context("cannot start a worker thread; lower --jobs")?;
        let mut failures = Vec::from_iter(work());
        for other in others {
            failures.extend(other.join().map_err(|_| anyhow!("a worker thread failed"))?);
        }
        match failures.into_iter().min_by_key(|failure| failure.0) {
            Some((_, error)) => Err(error),
            None => Ok(()),
        }
    })
}

/// Does `second` on another thread while this one does `first`.
pub fn join<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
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
