//! Tells from `/proc` whether a process tree works, waits on its streams, or sleeps.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use libc::c_long;

use super::tree::Status;
use crate::runner::sample::Activity;

/// Calls that wait for a timer, a signal, a child or another thread.
const OWN_WAITS: &[c_long] = &[
    libc::SYS_nanosleep,
    libc::SYS_clock_nanosleep,
    libc::SYS_futex,
    libc::SYS_wait4,
    libc::SYS_waitid,
    libc::SYS_rt_sigsuspend,
    libc::SYS_rt_sigtimedwait,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_pause,
];
/// Calls that only sleep when they are given no descriptors, each with the position of that count.
const POLLS: &[(c_long, usize)] = &[
    (libc::SYS_pselect6, 0),
    (libc::SYS_ppoll, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_select, 0),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_poll, 1),
];
/// Calls in which an event loop waits for the descriptors that it watches.
const EVENT_WAITS: &[c_long] = &[
    libc::SYS_epoll_pwait,
    libc::SYS_epoll_pwait2,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_epoll_wait,
];

/// `input_pipe` is the inode of the standard input of one side of a dialogue.
pub fn of(processes: &[Status], input_pipe: Option<u64>) -> Activity {
    let mut activity = if input_pipe.is_some() { Activity::Sleeping } else { Activity::Blocked };
    for process in processes {
        // The parent of a `vfork` shows the same state as a wait for a disk.
        let is_in_vfork = || processes.iter().any(|child| child.borrows_memory_of(process));
        for (state, folder) in process.thread_states() {
            match (state, input_pipe) {
                (b'R', _) => return Activity::Working,
                (b'D', _) if !is_in_vfork() => return Activity::Working,
                (b'S', Some(pipe)) => {
                    let call = fs::read_to_string(folder.join("syscall")).unwrap_or_default();
                    if call.starts_with("running") {
                        return Activity::Working;
                    } else if is_own_wait(&call, &folder, pipe) != Some(true) {
                        activity = Activity::Blocked;
                    }
                }
                _ => {}
            }
        }
    }
    activity
}

/// `call` is a line of proc_pid_syscall(5), from the `thread`'s folder. `None` where something
/// could not be read.
fn is_own_wait(call: &str, thread: &Path, input_pipe: u64) -> Option<bool> {
    let inode = |fd: u64| Some(fs::metadata(thread.join(format!("fd/{fd}"))).ok()?.ino());
    let words: Vec<&str> = call.split(' ').collect();
    let number: c_long = words.first()?.parse().ok()?;
    let argument =
        |index: usize| u64::from_str_radix(words.get(index + 1)?.strip_prefix("0x")?, 16).ok();
    Some(match POLLS.iter().find(|(poll, _)| *poll == number) {
        Some(&(_, count)) => argument(count)? == 0,
        None if [libc::SYS_read, libc::SYS_readv].contains(&number) => {
            inode(argument(0)?)? != input_pipe
        }
        None if EVENT_WAITS.contains(&number) => {
            let info = fs::read_to_string(thread.join(format!("fdinfo/{}", argument(0)?))).ok()?;
            // proc_pid_fdinfo(5) gives each watched file a line, with its inode in hexadecimal.
            let watches = |pipe: u64| {
                let mut lines = info.lines().filter(|line| line.starts_with("tfd:"));
                lines.any(|line| line.contains(&format!(" ino:{pipe:x} ")))
            };
            !watches(input_pipe) && !inode(1).is_some_and(watches)
        }
        None => OWN_WAITS.contains(&number),
    })
}
