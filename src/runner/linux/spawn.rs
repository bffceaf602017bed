//! Starts one program: the steps between `clone` and `exec`.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};

use anyhow::{Context, Result, ensure};
use rustix::process::{self, Pid, Resource, Rlimit};

use super::sys::ANY_CHILD;
use super::trampoline::{Call, Trampoline, call};
use crate::runner::limits;
use crate::runner::protocol::Job;

/// `_LINUX_CAPABILITY_VERSION_3`
const CAPABILITY_VERSION: u32 = 0x2008_0522;

/// What the child enters before it becomes the program.
#[derive(Default)]
pub struct ChildSetup {
    pub root: Option<CString>,
    pub ruleset: Option<OwnedFd>,
    pub limits: Vec<(Resource, Rlimit)>,
    /// Root would otherwise keep its capabilities through `exec`.
    pub drop_capabilities: bool,
    pub group_password: u32,
    /// The mask of the cores that it may use, where that is not the launcher's.
    pub cores: Option<Vec<usize>>,
}

/// Returns the new process, or the error number if the system would not run the file. `streams` become
/// its first descriptors.
pub fn spawn(
    trampoline: &mut Trampoline,
    setup: &ChildSetup,
    job: &Job,
    argv: &[CString],
    env: &[&CStr],
    streams: &[OwnedFd],
    child_ended: Option<BorrowedFd>,
) -> Result<Result<Pid, i32>> {
    let started = setup_calls(trampoline, setup, job, streams).and_then(|mut calls| {
        let program = trampoline.memory.share_bytes(job.program.as_bytes_with_nul())?;
        let argv = share_list(trampoline, argv)?;
        let env = share_list(trampoline, env)?;
        calls.push(call(libc::SYS_execve, [program, argv, env]));
        // SAFETY: the last call is `execve`, and every pointer was just shared.
        Ok((unsafe { trampoline.run(&calls, child_ended) }?, calls))
    });
    let ((pid, failure), calls) = started.context("cannot start a process")?;
    let Some((index, errno)) = failure else { return Ok(Ok(pid)) };
    process::waitpid(Some(pid), process::WaitOptions::from_bits_retain(ANY_CHILD as u32))?;
    let error = io::Error::from_raw_os_error(errno);
    ensure!(
        index + 1 == calls.len(),
        "cannot confine the program: system call {}: {error}",
        calls[index][0]
    );
    Ok(Err(errno))
}

fn setup_calls(
    trampoline: &mut Trampoline,
    setup: &ChildSetup,
    job: &Job,
    streams: &[OwnedFd],
) -> io::Result<Vec<Call>> {
    let number = |fd: &OwnedFd| fd.as_raw_fd() as usize;
    let mut calls = vec![
        call(libc::SYS_setpgid, [0, 0, setup.group_password as usize]),
        call(libc::SYS_prctl, [libc::PR_SET_PDEATHSIG as usize, libc::SIGKILL as usize]),
    ];
    calls.extend(
        (0..).zip(streams).map(|(standard, fd)| call(libc::SYS_dup3, [number(fd), standard])),
    );
    for &(resource, limit) in setup.limits.iter().chain(&limits::for_run(job)) {
        let values =
            [limit.current, limit.maximum].map(|value| value.unwrap_or(u64::MAX).to_ne_bytes());
        let values = trampoline.memory.share_bytes(values.as_flattened())?;
        calls.push(call(libc::SYS_prlimit64, [0, resource as usize, values]));
    }
    if let Some(mask) = &setup.cores {
        let address = trampoline.memory.share(mask.iter().copied())?;
        calls.push(call(libc::SYS_sched_setaffinity, [0, size_of_val(&mask[..]), address]));
    }
    if let Some(root) = &setup.root {
        calls.push(call(
            libc::SYS_chroot,
            [trampoline.memory.share_bytes(root.as_bytes_with_nul())?],
        ));
    }
    calls.push(call(
        libc::SYS_chdir,
        [trampoline.memory.share_bytes(job.folder.as_bytes_with_nul())?],
    ));
    calls.extend(
        setup.ruleset.iter().map(|fd| call(libc::SYS_landlock_restrict_self, [number(fd)])),
    );
    if setup.drop_capabilities {
        let header = trampoline
            .memory
            .share_bytes([CAPABILITY_VERSION, 0].map(u32::to_ne_bytes).as_flattened())?;
        let empty_sets = trampoline.memory.share_bytes(&[0; 24])?;
        calls.push(call(libc::SYS_capset, [header, empty_sets]));
    }
    Ok(calls)
}

/// Returns the address of a list of pointers that ends in a null one.
fn share_list(trampoline: &mut Trampoline, texts: &[impl AsRef<CStr>]) -> io::Result<usize> {
    let shared =
        texts.iter().map(|text| trampoline.memory.share_bytes(text.as_ref().to_bytes_with_nul()));
    let addresses: Vec<usize> = shared.chain([Ok(0)]).collect::<io::Result<_>>()?;
    trampoline.memory.share(addresses)
}
