//! Keeps each launcher on a core of its own, and programs free to use any.
//!
//! With a job for every core, the scheduler often queues one launcher's short steps behind another's
//! program while a core stands idle.

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::runner::request::Slot;

/// Binds this process if the jobs fill every core. Returns the mask that programs must get back.
pub fn pin(slot: Slot) -> Option<Vec<usize>> {
    const BITS: usize = usize::BITS as usize;
    let allowed = sched_getaffinity(None).ok()?;
    let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    if !(2..=slot.jobs).contains(&cores.len()) {
        return None;
    }
    let mut own = CpuSet::new();
    own.set(cores[slot.number % cores.len()]);
    sched_setaffinity(None, &own).ok()?;
    let mut mask = vec![0; CpuSet::MAX_CPU / BITS];
    cores.iter().for_each(|core| mask[core / BITS] |= 1 << (core % BITS));
    Some(mask)
}
