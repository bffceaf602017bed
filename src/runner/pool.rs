//! The launchers that are not in use.

use std::sync::{Mutex, PoisonError};

use super::handle::Launcher;
use super::request::Access;

/// The least recently used comes first.
pub struct Pool(Mutex<Vec<Launcher>>);

impl Pool {
    pub fn new(first: Launcher) -> Self {
        Self(Mutex::new(vec![first]))
    }

    /// Prefers a launcher that is set up for `access`. Otherwise it leaves one in the pool, so that
    /// a program and its checker do not keep undoing each other's set-up.
    pub fn take(&self, access: &Access) -> Option<Launcher> {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = idle.iter().rposition(|launcher| launcher.suits(access));
        index.or((idle.len() > 1).then_some(0)).map(|index| idle.remove(index))
    }

    pub fn put(&self, launcher: Launcher) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(launcher);
    }
}

impl Drop for Pool {
    /// Lets the launchers exit in parallel, before each is waited for.
    fn drop(&mut self) {
        let idle = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        idle.iter().for_each(|launcher| launcher.channel.close());
    }
}
