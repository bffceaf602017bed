//! Numbers the threads that run programs, so that each can keep its launchers on a core of its own.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::base::sync::lock;

static TAKEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

thread_local! {
    static SEAT: Seat = Seat::take();
}

/// The lowest number that no other living thread had when this one first asked.
pub fn of_this_thread() -> usize {
    SEAT.with(|seat| seat.0)
}

struct Seat(usize);

impl Seat {
    fn take() -> Self {
        let mut taken = lock(&TAKEN);
        let free = taken.iter().enumerate().take_while(|(index, seat)| index == *seat).count();
        taken.insert(free);
        Self(free)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&TAKEN).remove(&self.0);
    }
}
