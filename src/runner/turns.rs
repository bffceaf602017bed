//! Lets one thread run programs with the machine to itself.

use std::cell::Cell;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

thread_local! {
    /// A thread that has a turn must not queue for another: it would wait for itself.
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct Turns(RwLock<()>);

pub struct Turn<'a> {
    shared: Option<RwLockReadGuard<'a, ()>>,
    exclusive: Option<RwLockWriteGuard<'a, ()>>,
}

impl Turns {
    pub fn shared(&self) -> Turn<'_> {
        let take = || self.0.read().unwrap_or_else(PoisonError::into_inner);
        Turn { shared: (!HAS_TURN.replace(true)).then(take), exclusive: None }
    }

    pub fn exclusive(&self) -> Turn<'_> {
        let take = || self.0.write().unwrap_or_else(PoisonError::into_inner);
        Turn { shared: None, exclusive: (!HAS_TURN.replace(true)).then(take) }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.shared.is_some() || self.exclusive.is_some() {
            HAS_TURN.set(false);
        }
    }
}
