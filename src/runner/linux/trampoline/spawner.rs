//! A process with almost no memory, which stays to start one program after another.
//!
//! Even a `fork` that copies nothing visits every mapping, and costs a tenth of a small case. The
//! spawner pays that once and then uses `vfork`. It shares the server's descriptors, and its
//! children are the server's. It has no exit signal, so a plain `wait` does not see it.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, kill_process};

use super::call::{SERVE, call, child};
use super::memory::SharedMemory;
use crate::runner::channel::wait_for;
use crate::runner::sample::TICK;

/// The longest that its death goes unnoticed, since the shared pipe stays open.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Spawner {
    pub pid: Pid,
    /// The address of each child's calls.
    requests: (PipeReader, PipeWriter),
    /// What `clone` returned, once the child has called `exec` or ended.
    results: (PipeReader, PipeWriter),
}

impl Spawner {
    /// What it shares must stay as it is until [`spawn`](Self::spawn) returns.
    pub fn start(memory: &mut SharedMemory) -> io::Result<Self> {
        let (requests, results) = (io::pipe()?, io::pipe()?);
        let calls = [
            call(libc::SYS_prctl, [libc::PR_SET_PDEATHSIG as usize, libc::SIGKILL as usize]),
            // It lacks the code of the handlers that it inherits.
            memory.signal_mask(usize::MAX)?,
            call(SERVE, [requests.0.as_raw_fd() as usize, results.1.as_raw_fd() as usize]),
        ];
        let first = memory.share(calls.into_iter().flatten())?;
        // SAFETY: the calls were just shared, and the last never returns.
        let pid = child(unsafe { memory.clone_and_call(first, libc::CLONE_FILES) })?;
        Ok(Self { pid, requests, results })
    }

    /// With `child_ended`, this first waits for that or for one tick. Nothing needs doing before
    /// then, and to wake as the program starts would interrupt it.
    pub fn spawn(&self, calls: usize, child_ended: Option<BorrowedFd>) -> io::Result<isize> {
        (&self.requests.1).write_all(&calls.to_ne_bytes())?;
        if let Some(fd) = child_ended {
            wait_for(&mut [PollFd::from_borrowed_fd(fd, PollFlags::IN)], Some(TICK))?;
        }
        loop {
            let mut fds = [PollFd::new(&self.results.0, PollFlags::IN)];
            wait_for(&mut fds, Some(POLL_INTERVAL))?;
            if !fds[0].revents().is_empty() {
                let mut result = [0; size_of::<isize>()];
                (&self.results.0).read_exact(&mut result)?;
                return Ok(isize::from_ne_bytes(result));
            } else if !self.is_alive() {
                return Err(io::Error::other("the process that starts programs was killed"));
            }
        }
    }

    pub fn is_alive(&self) -> bool {
        self.wait(libc::WNOHANG | libc::WNOWAIT) == 0
    }

    /// The signal that tells of its end, or 0 where it has not ended.
    fn wait(&self, flags: i32) -> i32 {
        let (pid, flags) = (self.pid.as_raw_pid() as u32, flags | libc::WEXITED | libc::__WALL);
        // SAFETY: the structure is plain numbers, and outlives the call.
        unsafe {
            let mut about: libc::siginfo_t = std::mem::zeroed();
            while libc::waitid(libc::P_PID, pid, &raw mut about, flags) < 0
                && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
            {}
            about.si_signo
        }
    }
}

impl Drop for Spawner {
    /// Nothing else reaps it, so the id is still its own.
    fn drop(&mut self) {
        let _ = kill_process(self.pid, Signal::KILL);
        self.wait(0);
    }
}
