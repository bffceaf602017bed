//! Starts a child that has almost no memory and makes a fixed list of system calls.
//!
//! The kernel starts a program's peak memory from that of the process it replaces. A child of
//! `vfork` or `fork` would bring megabytes of minos's code and data with it. So the calls between
//! `clone` and `exec` are written down as data, and on x86-64 the child inherits only that and
//! the one page of machine code that makes them. Elsewhere it is a plain `fork`.

mod call;
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(not(target_arch = "x86_64"), path = "portable.rs")]
mod machine;
mod memory;
mod spawner;

use std::io;
use std::os::fd::BorrowedFd;

use rustix::process::Pid;

pub use call::{Call, call};
use call::{FAILED_CALL, FAILED_WITH, child};
use memory::SharedMemory;
use spawner::Spawner;

/// A spawner repays its start only over several runs.
const RUNS_WITHOUT_SPAWNER: usize = 2;
/// The parent waits until the child has called `exec` or ended.
const FORK_FLAGS: i32 = libc::CLONE_VFORK | libc::SIGCHLD;

pub struct Trampoline {
    pub memory: SharedMemory,
    may_use_spawner: bool,
    /// Since the last spawner was ended.
    runs: usize,
    spawner: Option<Spawner>,
}

impl Trampoline {
    /// Allow a spawner only where stopping it is beyond a program's reach, or gains it nothing.
    pub fn new(allow_spawner: bool) -> io::Result<Self> {
        Ok(Self {
            memory: SharedMemory::new()?,
            may_use_spawner: allow_spawner && machine::CAN_SERVE,
            runs: 0,
            spawner: None,
        })
    }

    /// Keeps this process's memory from its children, but for what they share with it.
    ///
    /// # Safety
    ///
    /// After this, the process must not `fork` in any other way: the child would lack its memory.
    pub unsafe fn withhold_memory(&mut self) -> io::Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { machine::withhold_memory_from_children(self.memory.words().as_ptr() as usize) }
    }

    /// The child that is no part of any program.
    pub fn spawner(&self) -> Option<Pid> {
        self.spawner.as_ref().map(|spawner| spawner.pid)
    }

    /// Leaves the program's processes as the only children.
    pub fn end_spawner(&mut self) {
        (self.spawner, self.runs) = (None, 0);
    }

    /// Starts a child that makes `calls` until one fails. Returns the index and error of that one.
    /// It may put off its return until `child_ended` is readable, for at most one tick.
    ///
    /// # Safety
    ///
    /// The last call must be `execve`, and every pointer must come from `share`.
    pub unsafe fn run(
        &mut self,
        calls: &[Call],
        child_ended: Option<BorrowedFd>,
    ) -> io::Result<(Pid, Option<(usize, i32)>)> {
        // The spawner's children inherit its mask.
        let unblock = self.memory.signal_mask(0)?;
        let from_unblocking = self.memory.share(unblock)?;
        let first = self.memory.share(calls.iter().flatten().copied())?;
        self.memory.words()[FAILED_CALL] = 0;
        self.runs += 1;
        let started = match self.may_use_spawner && self.runs > RUNS_WITHOUT_SPAWNER {
            true => self.through_spawner(from_unblocking, child_ended),
            // SAFETY: the header and the calls lie in the shared mapping, and the caller vouches
            // for the calls. `execve` returns only if it fails, so the child never passes the last.
            false => child(unsafe { self.memory.clone_and_call(first, FORK_FLAGS) }),
        };
        self.memory.clear();
        let (failed, errno) =
            (self.memory.words()[FAILED_CALL], self.memory.words()[FAILED_WITH] as i32);
        let index = failed.saturating_sub(first) / size_of::<Call>();
        Ok((started?, (failed != 0).then_some((index, errno))))
    }

    fn through_spawner(
        &mut self,
        calls: usize,
        child_ended: Option<BorrowedFd>,
    ) -> io::Result<Pid> {
        let spawner = match self.spawner.take().filter(Spawner::is_alive) {
            Some(spawner) => spawner,
            None => Spawner::start(&mut self.memory)?,
        };
        let started = spawner.spawn(calls, child_ended)?;
        self.spawner = Some(spawner);
        child(started)
    }
}
