//! The system calls that a confined program is refused, and why.
//!
//! A refusal is an error and never a kill, so that a runtime that only probes for a feature
//! goes on. Calls that need a capability are not listed: programs have none to speak of.

use std::io;
use std::os::fd::OwnedFd;

use libc::*;

use super::bpf::Action::{Allow, Fail, Kill, Notify};
use super::bpf::{Filter, Test, has, is};
use super::rules;
use super::sys::SYS_RENAMEAT;

/// From here on, numbers are the same on every architecture.
const FIRST_RECENT_CALL: c_long = 424;
/// `futex_wake`, `futex_wait` and `futex_requeue`, which `libc` does not name.
const NEW_FUTEX_CALLS: [c_long; 3] = [454, 455, 456];
/// `_IOW('X', 32, struct fsxattr)`
const FS_IOC_FSSETXATTR: u32 = 0x401C_5820;
const SOCKET_TYPE_MASK: u32 = 0xF;

/// What else confines a program, and so what is left to the filter.
pub struct Protections {
    pub namespaces: bool,
    pub landlock_version: i64,
    /// As the unused third argument of `setpgid`, lets the launcher make that call.
    pub group_password: u32,
    /// Whether the broker is to hear of each path that is looked up.
    pub records: bool,
}

/// A call that looks up a path.
pub struct Lookup {
    pub call: c_long,
    /// The position of the path. A descriptor of the folder that it starts from may come first.
    pub path: u32,
    pub purpose: Purpose,
}

#[derive(PartialEq, Eq)]
pub enum Purpose {
    /// The flags follow the path.
    Open,
    Examine,
    Execute,
}

pub const LOOKUPS: &[Lookup] = &[
    Lookup { call: SYS_openat, path: 1, purpose: Purpose::Open },
    Lookup { call: SYS_newfstatat, path: 1, purpose: Purpose::Examine },
    Lookup { call: SYS_statx, path: 1, purpose: Purpose::Examine },
    Lookup { call: SYS_faccessat, path: 1, purpose: Purpose::Examine },
    Lookup { call: SYS_faccessat2, path: 1, purpose: Purpose::Examine },
    Lookup { call: SYS_readlinkat, path: 1, purpose: Purpose::Examine },
    Lookup { call: SYS_chdir, path: 0, purpose: Purpose::Examine },
    Lookup { call: SYS_execve, path: 0, purpose: Purpose::Execute },
    Lookup { call: SYS_execveat, path: 1, purpose: Purpose::Execute },
    #[cfg(target_arch = "x86_64")]
    Lookup { call: SYS_open, path: 0, purpose: Purpose::Open },
    #[cfg(target_arch = "x86_64")]
    Lookup { call: SYS_stat, path: 0, purpose: Purpose::Examine },
    #[cfg(target_arch = "x86_64")]
    Lookup { call: SYS_lstat, path: 0, purpose: Purpose::Examine },
    #[cfg(target_arch = "x86_64")]
    Lookup { call: SYS_access, path: 0, purpose: Purpose::Examine },
    #[cfg(target_arch = "x86_64")]
    Lookup { call: SYS_readlink, path: 0, purpose: Purpose::Examine },
];

/// The flags with which `tmpfile`, `mkstemp`, `sem_open` and `shm_open` open a file in a shared
/// folder.
pub const SHARED_OPENS: [i32; 3] = [O_TMPFILE, O_CREAT | O_EXCL, O_RDWR | O_NOFOLLOW];

/// Returns the listener on which the broker's requests arrive, where there is one.
pub fn install(others: &Protections) -> io::Result<Option<OwnedFd>> {
    // Only one filter of a process may have a listener, and a container may have taken it.
    build(others, true)?.install().or_else(|_| build(others, false)?.install())
}

/// Installs only [`treat_outputs_as_files`], for programs that are not confined.
pub fn install_output_rules() -> io::Result<()> {
    let mut filter = Filter::new(Allow)?;
    treat_outputs_as_files(&mut filter);
    filter.install().map(drop)
}

fn build(others: &Protections, with_broker: bool) -> io::Result<Filter> {
    let mut filter = Filter::new(Kill)?;
    treat_outputs_as_files(&mut filter);
    refuse_everywhere(&mut filter);
    if others.namespaces {
        // These reach nothing beyond the namespaces, and Python's process pools use them.
        filter.when(SYS_socket, is(0, AF_UNIX), Allow);
        for family in [AF_INET, AF_INET6] {
            for (kind, protocol) in [(SOCK_STREAM, IPPROTO_TCP), (SOCK_DGRAM, IPPROTO_UDP)] {
                let kind = Test { mask: SOCKET_TYPE_MASK, ..is(1, kind) };
                for protocol in [0, protocol] {
                    filter.when_all(SYS_socket, &[is(0, family), kind, is(2, protocol)], Allow);
                }
            }
        }
        // This would load further protocols into the kernel.
        filter.when_all(SYS_setsockopt, &[is(1, IPPROTO_TCP), is(2, TCP_ULP)], Fail(EPERM));
    } else {
        guard_processes(&mut filter, others.group_password);
        guard_sockets(&mut filter, with_broker && others.landlock_version > 0);
        guard_files(&mut filter, others.landlock_version, with_broker);
    }
    // This Landlock refuses every rename and link from one folder to another.
    if with_broker && (1..rules::WITH_REFER).contains(&others.landlock_version) {
        filter.always(MOVE_CALLS, Notify);
    }
    if with_broker && others.records {
        // This is how the C library asks about a file that is open already.
        filter.when(SYS_newfstatat, has(3, AT_EMPTY_PATH), Allow);
        filter.when(SYS_statx, has(2, AT_EMPTY_PATH), Allow);
        LOOKUPS.iter().for_each(|lookup| filter.always(&[lookup.call], Notify));
    }
    filter.always(&[SYS_socket], Fail(EACCES));
    // Recent calls are refused unless known to be harmless; libraries fall back on ENOSYS. This
    // covers `io_uring` and `clone3`, whose requests a filter cannot read, and the x32 numbers.
    filter.always(&[SYS_pidfd_send_signal, SYS_pidfd_open, SYS_close_range, SYS_faccessat2], Allow);
    filter.always(&[SYS_epoll_pwait2, SYS_futex_waitv, SYS_mount_setattr], Allow);
    filter.always(&NEW_FUTEX_CALLS, Allow);
    filter.always(
        &[SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self],
        Allow,
    );
    filter.refuse_from(FIRST_RECENT_CALL, ENOSYS);
    Ok(filter)
}

/// Standard output and error are pipes, but a write to them stays blocking and a sync succeeds, as
/// with a file. Node would otherwise queue what does not fit in the pipe, and lose it on exit.
fn treat_outputs_as_files(filter: &mut Filter) {
    for output in [STDOUT_FILENO, STDERR_FILENO].map(|fd| is(0, fd)) {
        filter.when_all(SYS_ioctl, &[output, is(1, FIONBIO as u32)], Fail(0));
        filter.when_all(SYS_fcntl, &[output, is(1, F_SETFL), has(2, O_NONBLOCK)], Fail(0));
        filter.when(SYS_fsync, output, Fail(0));
        filter.when(SYS_fdatasync, output, Fail(0));
    }
}

fn refuse_everywhere(filter: &mut Filter) {
    // A new user namespace would give capabilities back.
    for call in [SYS_clone, SYS_unshare] {
        filter.when(call, has(0, CLONE_NEWUSER), Fail(EPERM));
    }
    // Memory that belongs to no process, and may outlive the run.
    filter
        .always(&[SYS_memfd_create, SYS_shmget, SYS_msgget, SYS_semget, SYS_mq_open], Fail(ENOSYS));
    // The user's keyrings, which namespaces do not separate.
    filter.always(&[SYS_keyctl, SYS_add_key, SYS_request_key], Fail(ENOSYS));
    // Large parts of the kernel that no judged program needs.
    filter.always(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog], Fail(EPERM));
    // This would load further line disciplines for a pseudo-terminal.
    filter.when(SYS_ioctl, is(1, TIOCSETD as u32), Fail(EPERM));
    // Attributes would stay on the working folder for the next case.
    filter.always(&[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr], Fail(EOPNOTSUPP));
    filter.always(&[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr], Fail(EOPNOTSUPP));
    // A lease stalls everyone else who opens the file.
    filter.when(SYS_fcntl, is(1, F_SETLEASE), Fail(EACCES));
    // These act on a process by its id, or on all of the user's, the launcher among them.
    for call in [SYS_prlimit64, SYS_sched_setparam, SYS_sched_setattr] {
        only_on_itself(filter, call);
    }
    // Mono sets each thread's policy by its id, and reports a refusal on standard output.
    filter.when(SYS_sched_setscheduler, is(0, 0), Allow);
    filter.always(&[SYS_sched_setscheduler, SYS_setpriority, SYS_ioprio_set], Fail(0));
}

fn only_on_itself(filter: &mut Filter, call: c_long) {
    filter.when(call, is(0, 0), Allow);
    filter.always(&[call], Fail(EPERM));
}

fn guard_processes(filter: &mut Filter, group_password: u32) {
    // Nothing leaves the process group, so one signal ends the whole tree.
    filter.when(SYS_setpgid, is(2, group_password), Allow);
    filter.always(&[SYS_setpgid, SYS_setsid], Fail(0));
    only_on_itself(filter, SYS_sched_setaffinity);
    filter.when(SYS_kill, is(0, -1), Fail(EPERM));
    filter.always(&[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev], Fail(EPERM));
    // The host's System V objects and message queues.
    filter.always(&[SYS_shmat, SYS_shmctl, SYS_msgsnd, SYS_msgrcv, SYS_msgctl], Fail(ENOSYS));
    filter.always(&[SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_unlink], Fail(ENOSYS));
}

fn guard_sockets(filter: &mut Filter, with_broker: bool) {
    if with_broker {
        // A stream socket reaches nothing until it is bound or connected.
        let stream = Test { mask: SOCKET_TYPE_MASK, ..is(1, SOCK_STREAM) };
        filter.when_all(SYS_socket, &[is(0, AF_UNIX), stream], Allow);
        filter.always(&[SYS_bind, SYS_connect], Notify);
    }
    // One end of a datagram pair could still send to the host's sockets.
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        filter.when(SYS_socketpair, Test { mask: SOCKET_TYPE_MASK, ..is(1, kind) }, Allow);
    }
    filter.always(&[SYS_socketpair, SYS_connect, SYS_bind], Fail(EACCES));
}

/// Landlock does not cover a file's owner, mode, times or flags.
fn guard_files(filter: &mut Filter, landlock_version: i64, with_broker: bool) {
    let brokered = if with_broker { Notify } else { Fail(EPERM) };
    filter.always(&[SYS_fchmod, SYS_fchmodat, SYS_utimensat], brokered);
    filter.always(&[SYS_fchown, SYS_fchownat], Fail(EPERM));
    #[cfg(target_arch = "x86_64")]
    {
        filter.always(&[SYS_chmod], brokered);
        filter.always(&[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat], Fail(EPERM));
    }
    for request in [FS_IOC_SETFLAGS as u32, FS_IOC_FSSETXATTR] {
        filter.when(SYS_ioctl, is(1, request), Fail(EPERM));
    }
    // It can reserve disk space past the file size limit.
    filter.always(&[SYS_fallocate], Fail(EOPNOTSUPP));
    if landlock_version < rules::WITH_TRUNCATE {
        filter.always(&[SYS_truncate], Fail(EACCES));
    }
    for open in LOOKUPS.iter().filter(|lookup| lookup.purpose == Purpose::Open) {
        let (call, flags) = (open.call, open.path + 1);
        if landlock_version < rules::WITH_TRUNCATE {
            // Opening with O_TRUNC empties a file even when it is not opened for writing.
            for mode in [O_RDONLY, O_ACCMODE] {
                let mask = (O_ACCMODE | O_TRUNC) as u32;
                filter.when(call, Test { mask, ..is(flags, mode | O_TRUNC) }, Fail(EACCES));
            }
        }
        if with_broker {
            SHARED_OPENS.iter().for_each(|&bits| filter.when(call, has(flags, bits), Notify));
        }
    }
    if with_broker {
        filter.always(&[SYS_linkat, SYS_unlinkat], Notify);
        #[cfg(target_arch = "x86_64")]
        filter.always(&[SYS_link, SYS_unlink], Notify);
    }
}

const MOVE_CALLS: &[c_long] = &[
    SYS_RENAMEAT,
    SYS_renameat2,
    SYS_linkat,
    #[cfg(target_arch = "x86_64")]
    SYS_rename,
    #[cfg(target_arch = "x86_64")]
    SYS_link,
];
