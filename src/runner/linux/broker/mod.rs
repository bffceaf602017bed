//! Makes a few calls on a program's behalf, where Landlock alone would allow too much or too little.
//!
//! Every decision is made on the broker's own copy of the arguments. A call that it passes back to
//! the kernel is one that Landlock guards.

mod caller;
mod files;
pub mod recorder;
mod sockets;

use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;

use super::sys::SYS_RENAMEAT;
use crate::runner::channel::{Channel, wait_for};
#[cfg(target_arch = "x86_64")]
use caller::CWD;
use caller::Caller;
pub use caller::Folders;
use caller::{Answer, Listener};
use recorder::{Order, Recorder};

const RETRY_INTERVAL: Duration = Duration::from_millis(2);

/// Answers requests until the server has gone.
pub fn serve(
    listener_fd: &OwnedFd,
    (server, server_id): (&Channel, Pid),
    folders: &Folders,
    mut recorder: Option<Recorder>,
) -> io::Result<()> {
    let (listener, is_recorded) = (Listener(listener_fd), recorder.is_some());
    listener.share_core();
    let mut unanswered = Vec::new();
    loop {
        let mut fds = [PollFd::new(listener_fd, PollFlags::IN), PollFd::new(server, PollFlags::IN)];
        wait_for(&mut fds, (!unanswered.is_empty()).then_some(RETRY_INTERVAL))?;
        if !fds[1].revents().is_empty() {
            let (Some(recorder), Ok((order, _))) = (&mut recorder, server.receive()) else {
                return Ok(());
            };
            match order {
                Order::Prepare { work, mirror } => recorder.prepare(work, mirror),
                Order::Begin => recorder.begin(),
                Order::Report => server.send(&recorder.report(), &[])?,
                Order::Forget => drop(recorder.report()),
            }
            // A run's calls come after all the orders that were sent before it.
            continue;
        }
        // Receiving and answering fail when the caller was killed, and then nobody waits.
        if fds[0].revents().contains(PollFlags::IN)
            && let Ok(request) = listener.receive()
        {
            if let Some(recorder) = &mut recorder
                && request.pid != server_id.as_raw_pid() as u32
            {
                recorder.note(&Caller { listener, request: &request, folders, is_recorded });
            }
            unanswered.push(request);
        }
        unanswered.retain(|request| {
            let answer = answer(&Caller { listener, request, folders, is_recorded }).transpose();
            answer.map(|answer| listener.respond(request, answer)).is_none()
        });
    }
}

/// `None` where the call would block, and must be tried again.
fn answer(caller: &Caller) -> io::Result<Option<Answer>> {
    let [a, b, c, d, e, _] = caller.request.data.args;
    let answer = match libc::c_long::from(caller.request.data.nr) {
        libc::SYS_connect => return sockets::connect(caller, a, b, c),
        libc::SYS_bind => sockets::bind(caller, a, b, c),
        libc::SYS_fchmod => files::change_mode(caller, (a, 0), b),
        libc::SYS_fchmodat => files::change_mode(caller, (a, b), c),
        libc::SYS_utimensat => files::change_times(caller, (a, b), c, d),
        libc::SYS_openat => files::open(caller, b, c, d),
        libc::SYS_linkat => files::link(caller, (a, b), (c, d), e),
        libc::SYS_unlinkat if c == 0 => files::unlink(caller, b),
        SYS_RENAMEAT => files::rename(caller, (a, b), (c, d), 0),
        libc::SYS_renameat2 => files::rename(caller, (a, b), (c, d), e),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => files::change_mode(caller, (CWD, a), b),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_open => files::open(caller, a, b, c),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_link => files::link(caller, (CWD, a), (CWD, b), 0),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_unlink => files::unlink(caller, a),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_rename => files::rename(caller, (CWD, a), (CWD, b), 0),
        _ => Ok(Answer::LeftToKernel),
    };
    answer.map(Some)
}
