//! Starts one program: the steps between `vfork` and `exec`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use anyhow::{Context, Result, bail};
use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::checked;
use crate::runner::request::Job;

const CHILD_STACK_BYTES: usize = 64 << 10;

/// What the child enters before it becomes the program.
#[derive(Default)]
pub struct Entry {
    pub root: Option<CString>,
    pub work: CString,
    pub ruleset: Option<OwnedFd>,
    pub limits: Vec<(Resource, Rlimit)>,
    /// Root would otherwise keep its capabilities through `exec`.
    pub drop_capabilities: bool,
    pub group_password: u32,
}

struct Child<'a> {
    entry: &'a Entry,
    limits: &'a [(Resource, Rlimit)],
    streams: &'a [OwnedFd; 3],
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    /// The sandbox's failure.
    failure: Option<io::Error>,
    /// The program's: why the system would not run it.
    refusal: Option<i32>,
}

/// Returns the new process, and the error number if the system would not run the file.
pub fn spawn(
    entry: &Entry,
    limits: &[(Resource, Rlimit)],
    job: &Job,
    streams: &[OwnedFd; 3],
) -> Result<(Pid, Option<i32>)> {
    let pointers = |texts: &[CString]| {
        texts.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect()
    };
    let (argv, env) = (pointers(&job.argv), pointers(&job.env));
    let mut child = Child { entry, limits, streams, argv, env, failure: None, refusal: None };
    let mut stack = Vec::<u128>::with_capacity(CHILD_STACK_BYTES / size_of::<u128>());
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: this process has one thread, which CLONE_VFORK suspends until the child has called
    // `exec` or ended. So the child alone uses `child` and the aligned stack, and both outlive it.
    let pid = unsafe { libc::clone(become_program, top.cast(), flags, (&raw mut child).cast()) };
    let pid = checked(pid.into()).context("cannot start a process")?;
    let pid = Pid::from_raw(pid as i32).context("cannot start a process")?;
    if let Some(failure) = child.failure {
        process::waitpid(Some(pid), process::WaitOptions::empty())?;
        bail!("cannot confine the program: {failure}");
    }
    Ok((pid, child.refusal))
}

extern "C" fn become_program(child: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its own `Child`, and is suspended while this runs.
    let child = unsafe { &mut *child.cast::<Child>() };
    match enter(child) {
        Err(error) => child.failure = Some(error),
        Ok(()) => {
            // SAFETY: both lists end in a null pointer, and point into the job's strings.
            unsafe { libc::execve(child.argv[0], child.argv.as_ptr(), child.env.as_ptr()) };
            child.refusal = io::Error::last_os_error().raw_os_error();
        }
    }
    127
}

fn enter(child: &Child) -> io::Result<()> {
    let entry = child.entry;
    // SAFETY: `setpgid` takes only numbers.
    checked(unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, entry.group_password) })?;
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    for (number, stream) in (0..).zip(child.streams) {
        // SAFETY: it replaces only this process's standard streams, which nothing here owns.
        checked(unsafe { libc::dup2(stream.as_raw_fd(), number) }.into())?;
    }
    for &(resource, limit) in entry.limits.iter().chain(child.limits) {
        process::setrlimit(resource, limit)?;
    }
    if let Some(root) = &entry.root {
        process::chroot::<&CStr>(root)?;
    }
    process::chdir::<&CStr>(&entry.work)?;
    if let Some(ruleset) = &entry.ruleset {
        // SAFETY: the call takes only a descriptor and flags.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
        })?;
    }
    if entry.drop_capabilities {
        let none = CapabilitySet::empty();
        thread::set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
    }
    Ok(())
}
