//! Chooses the cores on which launchers work. A program may always use every core.
//!
//! A small case passes from minos to the launcher, to the program and back. To wake a process on
//! another core costs more than most of these steps, and the scheduler would often queue one
//! launcher's steps behind another's program while a core stands idle. So the launchers of
//! one thread stay on one core. Wherever the system refuses that, it only costs speed.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// The cores that this thread may use, with the one that it is on last. So the first launcher sets
/// itself up beside minos, and two commands at once tend to choose different cores.
pub fn cores() -> Vec<usize> {
    let Ok(allowed) = sched_getaffinity(None) else { return Vec::new() };
    // SAFETY: the call takes no argument.
    let current = unsafe { libc::sched_getcpu() } as usize;
    let mut cores = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)));
    cores.sort_by_key(|&core| core <= current);
    cores
}

/// Moves a new launcher to its core, since it would often wait for this one to be free.
pub fn move_to(core: usize, launcher: Pid) {
    Pinned::to(core, Some(launcher)).iter().for_each(Pinned::release);
}

/// Does `work` without leaving the core that this thread is on.
pub fn on_this_core<T>(work: impl FnOnce() -> T) -> T {
    let pinned = cores().pop().and_then(|core| Pinned::to(core, None));
    let value = work();
    pinned.iter().for_each(Pinned::release);
    value
}

/// A thread that is bound to one core.
pub struct Pinned {
    /// `None` is the calling thread.
    thread: Option<Pid>,
    allowed: CpuSet,
}

impl Pinned {
    pub fn to(core: usize, thread: Option<Pid>) -> Option<Self> {
        let (allowed, mut one) = (sched_getaffinity(thread).ok()?, CpuSet::new());
        one.set(core);
        sched_setaffinity(thread, &one).ok().map(|()| Self { thread, allowed })
    }

    pub fn release(&self) {
        let _ = sched_setaffinity(self.thread, &self.allowed);
    }

    /// The cores that it had before, as the kernel takes them.
    pub fn former_mask(&self) -> Vec<usize> {
        const BITS: usize = usize::BITS as usize;
        let mut mask = vec![0; CpuSet::MAX_CPU / BITS];
        for core in (0..CpuSet::MAX_CPU).filter(|&core| self.allowed.is_set(core)) {
            mask[core / BITS] |= 1 << (core % BITS);
        }
        mask
    }
}
