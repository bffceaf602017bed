//! Lets one thread run programs with the machine to itself, and tells whether a run had it so.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

thread_local! {
    /// A thread that has a turn must not queue for another: it would wait for itself.
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct Turns {
    lock: RwLock<()>,
    begun: AtomicU64,
    ended: AtomicU64,
}

pub struct Turn<'a> {
    turns: &'a Turns,
    /// `None` within another turn of the same thread.
    guard: Option<Guard<'a>>,
    /// How many turns had ended when this one began.
    ended_before: u64,
}

enum Guard<'a> {
    Shared { _held: RwLockReadGuard<'a, ()> },
    Exclusive { _held: RwLockWriteGuard<'a, ()> },
}

impl Turns {
    pub fn shared(&self) -> Turn<'_> {
        self.take(|| Guard::Shared {
            _held: self.lock.read().unwrap_or_else(PoisonError::into_inner),
        })
    }

    pub fn exclusive(&self) -> Turn<'_> {
        self.take(|| Guard::Exclusive {
            _held: self.lock.write().unwrap_or_else(PoisonError::into_inner),
        })
    }

    fn take<'a>(&'a self, wait: impl FnOnce() -> Guard<'a>) -> Turn<'a> {
        let guard = (!HAS_TURN.replace(true)).then(wait);
        self.begun.fetch_add(guard.is_some().into(), SeqCst);
        Turn { turns: self, guard, ended_before: self.ended.load(SeqCst) }
    }
}

impl<'a> Turn<'a> {
    pub fn turns(&self) -> &'a Turns {
        self.turns
    }

    /// Whether no other thread has had a turn since this one began.
    pub fn was_alone(&self) -> bool {
        self.turns.begun.load(SeqCst) == self.ended_before + 1
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.guard.is_some() {
            self.turns.ended.fetch_add(1, SeqCst);
            HAS_TURN.set(false);
        }
    }
}
