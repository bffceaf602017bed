//! Starts a child that has almost no memory and makes a fixed list of system calls.
//!
//! The kernel starts a program's peak memory from that of the process it replaces. A child of
//! `vfork` or `fork` would bring megabytes of minos's code and data with it. So the calls between
//! `clone` and `exec` are written down as data, and on x86-64 the child inherits only that and
//! the one page of machine code that makes them. Elsewhere it is a plain `fork`.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(not(target_arch = "x86_64"), path = "portable.rs")]
mod machine;
mod spawner;

use std::io;
use std::ptr::NonNull;

use libc::c_long;
use rustix::process::Pid;

use spawner::Spawner;

/// Above the kernel's usual limit on arguments and environment. Untouched pages cost nothing.
const SHARED_WORDS: usize = 1 << 20;
/// Where the child leaves the address of the call that failed, and its error.
const FAILED_CALL: usize = 0;
const FAILED_WITH: usize = 1;
/// Where the spawner keeps what it reads and writes.
const MESSAGE: usize = 2;
const HEADER_WORDS: usize = MESSAGE + 1;
/// In the place of a call's number, makes the child a [`Spawner`] on the two pipes that follow.
const SERVE: c_long = -1;
/// A spawner repays its start only over several runs.
const RUNS_WITHOUT_SPAWNER: usize = 2;
/// The parent waits until the child has called `exec` or ended.
const FORK_FLAGS: i32 = libc::CLONE_VFORK | libc::SIGCHLD;

/// A system call's number and four arguments.
pub type Call = [usize; 5];

pub fn call<const N: usize>(number: c_long, arguments: [usize; N]) -> Call {
    let mut call = [number as usize, 0, 0, 0, 0];
    call[1..=N].copy_from_slice(&arguments);
    call
}

pub struct Trampoline {
    /// Shared with the child, and never unmapped.
    words: NonNull<usize>,
    used: usize,
    may_use_spawner: bool,
    /// Since the last spawner was ended.
    runs: usize,
    spawner: Option<Spawner>,
}

impl Trampoline {
    /// After this, the process must not `fork` in any other way. Allow a spawner only where
    /// stopping it is beyond a program's reach, or gains it nothing.
    pub fn new(allow_spawner: bool) -> io::Result<Self> {
        machine::withhold_memory_from_children()?;
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        let bytes = SHARED_WORDS * size_of::<usize>();
        // SAFETY: asks for new memory, wherever the kernel likes.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
        let words = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED);
        Ok(Self {
            words: words.ok_or_else(io::Error::last_os_error)?,
            used: HEADER_WORDS,
            may_use_spawner: allow_spawner && machine::CAN_SERVE,
            runs: 0,
            spawner: None,
        })
    }

    /// The child that is no part of any program.
    pub fn spawner(&self) -> Option<Pid> {
        self.spawner.as_ref().map(|spawner| spawner.pid)
    }

    /// Leaves the program's processes as the only children.
    pub fn end_spawner(&mut self) {
        (self.spawner, self.runs) = (None, 0);
    }

    fn memory(&mut self) -> &mut [usize] {
        // SAFETY: the mapping has this size, and a child uses it only while `run` is waiting.
        unsafe { std::slice::from_raw_parts_mut(self.words.as_ptr(), SHARED_WORDS) }
    }

    /// Copies `words` to where the next child can read them, and returns their address.
    pub fn share(&mut self, words: impl IntoIterator<Item = usize>) -> io::Result<usize> {
        let address = self.words.as_ptr() as usize + self.used * size_of::<usize>();
        for word in words {
            let used = std::mem::replace(&mut self.used, HEADER_WORDS);
            *self.memory().get_mut(used).ok_or(io::ErrorKind::ArgumentListTooLong)? = word;
            self.used = used + 1;
        }
        Ok(address)
    }

    /// As [`share`](Self::share), padded with zeros to a whole word.
    pub fn share_bytes(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.share(bytes.chunks(size_of::<usize>()).map(|chunk| {
            let mut word = [0; size_of::<usize>()];
            word[..chunk.len()].copy_from_slice(chunk);
            usize::from_ne_bytes(word)
        }))
    }

    /// Starts a child that makes `calls` until one fails. Returns the index and error of that one.
    ///
    /// # Safety
    ///
    /// The last call must be `execve`, and every pointer must come from `share`.
    pub unsafe fn run(&mut self, calls: &[Call]) -> io::Result<(Pid, Option<(usize, i32)>)> {
        // The spawner's children inherit its mask.
        let unblock = self.signal_mask(0)?;
        let from_unblocking = self.share(unblock)?;
        let first = self.share(calls.iter().flatten().copied())?;
        self.memory()[FAILED_CALL] = 0;
        self.runs += 1;
        let started = match self.may_use_spawner && self.runs > RUNS_WITHOUT_SPAWNER {
            true => self.through_spawner(from_unblocking),
            // SAFETY: the header and the calls lie in the shared mapping, and the caller vouches
            // for the calls. `execve` returns only if it fails, so the child never passes the last.
            false => child(unsafe { self.clone_and_call(first, FORK_FLAGS) }),
        };
        self.used = HEADER_WORDS;
        let (failed, errno) = (self.memory()[FAILED_CALL], self.memory()[FAILED_WITH] as i32);
        let index = failed.saturating_sub(first) / size_of::<Call>();
        Ok((started?, (failed != 0).then_some((index, errno))))
    }

    fn through_spawner(&mut self, calls: usize) -> io::Result<Pid> {
        let spawner = match self.spawner.take().filter(Spawner::is_alive) {
            Some(spawner) => spawner,
            None => Spawner::start(self)?,
        };
        let started = spawner.spawn(calls)?;
        self.spawner = Some(spawner);
        child(started)
    }

    /// The call that blocks just these signals.
    fn signal_mask(&mut self, signals: usize) -> io::Result<Call> {
        let set = self.share([signals])?;
        Ok(call(libc::SYS_rt_sigprocmask, [libc::SIG_SETMASK as usize, set, 0, size_of::<u64>()]))
    }

    /// # Safety
    ///
    /// `calls` is the address of shared calls, the last of which does not return.
    unsafe fn clone_and_call(&mut self, calls: usize, flags: i32) -> isize {
        // SAFETY: the header lies in the shared mapping, and the caller vouches for the rest.
        unsafe { machine::clone_and_call(self.words.as_ptr(), calls as *const Call, flags) }
    }
}

/// What `clone` returned to the parent.
fn child(result: isize) -> io::Result<Pid> {
    Pid::from_raw(result.max(0) as i32).ok_or_else(|| io::Error::from_raw_os_error(-result as i32))
}
