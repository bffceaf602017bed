//! macOS: limits with no sandbox. `linux/mod.rs` offers the same names.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr};
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{self, Pid, Signal};

use super::channel::Channel;
use super::protection::Enforced;
use super::protocol::{Confinement, Job, Layout, Setup};
use super::request::Access;
use super::sample::{Activity, Ended, Process, Sample};
use super::{limits, scratch};
use crate::base::store::Input;

pub const ANY_CHILD: i32 = 0;
pub const MAX_RSS_UNIT: u64 = 1;

const MAX_SAMPLED: usize = 4096;

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn path_of(fd: &OwnedFd) -> PathBuf {
    format!("/dev/fd/{}", fd.as_raw_fd()).into()
}

pub fn anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// There are no seals. The file is a copy, so changing it harms nothing.
pub fn seal(_: &File) -> io::Result<()> {
    Ok(())
}

/// Pipes grow by themselves.
pub fn enlarge_pipe(_: &PipeReader) {}

/// With no sandbox, a program may have what the caller left open.
///
/// # Safety
///
/// There is no condition here; the signature is that of Linux.
pub unsafe fn forget_caller() {}

/// Every launcher is started anew, since the system's libraries do not support a plain `fork`.
pub fn can_fork() -> bool {
    false
}

/// # Safety
///
/// There is no condition here; the signature is that of Linux.
pub unsafe fn hide_arguments_and_name() {}

/// No process can be held on a core.
pub fn cores() -> Vec<usize> {
    Vec::new()
}

pub fn on_this_core<T>(work: impl FnOnce() -> T) -> T {
    work()
}

pub fn move_to(_core: usize, _launcher: Pid) {}

/// Nothing tells of a change, so the caller looks at every file.
pub struct Changes;

impl Changes {
    pub fn new() -> Self {
        Self
    }

    pub fn watch(&mut self, _place: &Path, _name: &Path) {}

    pub fn take(&mut self) -> Option<BTreeMap<PathBuf, bool>> {
        None
    }
}

pub struct Supervisor(PathBuf);

impl Supervisor {
    pub fn enter(setup: &Setup) -> Result<Self> {
        ensure!(setup.confinement != Confinement::Namespaces, "there are no namespaces");
        Ok(Self(PathBuf::from(&setup.home)))
    }

    pub fn assist(&self, _channel: &Channel, _server: Pid) {}

    pub fn into_jail(self, _supervisor: Channel) -> Result<Jail> {
        Ok(Jail { home: self.0, warm: Warm })
    }
}

/// Every run starts cold.
pub struct Warm;

impl Warm {
    pub fn start_up(&self) -> Duration {
        Duration::ZERO
    }

    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn ended(&self) -> Option<Ended> {
        None
    }

    pub fn has_lost(&mut self, _child: i32) -> bool {
        false
    }
}

pub struct Jail {
    home: PathBuf,
    pub warm: Warm,
}

impl Jail {
    pub fn move_to(&mut self, _core: usize) {}

    pub fn enforced(&self) -> Enforced {
        Enforced::default()
    }

    pub fn can_record(&self) -> bool {
        false
    }

    pub fn get_ready(&mut self) -> Result<()> {
        Ok(())
    }

    pub fn seen(&self, _: &Job) -> Result<Option<Vec<Input>>> {
        Ok(None)
    }

    pub fn allow(&mut self, _: &Access) -> Result<(Layout, Option<OwnedFd>)> {
        Ok((scratch::lay_out(&self.home)?, None))
    }

    pub fn renew(&mut self) -> Result<Option<OwnedFd>> {
        Ok(None)
    }

    pub fn is_idle_and_warm(&mut self) -> io::Result<bool> {
        Ok(false)
    }

    pub fn spawn(
        &mut self,
        job: &Job,
        env: &[&CStr],
        streams: &[OwnedFd; 3],
        _child_ended: BorrowedFd,
    ) -> Result<Result<Pid, i32>> {
        let text = |text: &CString| OsStr::from_bytes(text.as_bytes()).to_owned();
        let variables = env.iter().filter_map(|pair| {
            let mut halves = pair.to_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            halves.next().zip(halves.next())
        });
        streams.iter().try_for_each(|stream| fcntl_setfd(stream, FdFlags::CLOEXEC))?;
        let mut command = std::process::Command::new(text(&job.program));
        command.arg0(text(job.argv.first().context("no program")?));
        command.args(job.argv[1..].iter().map(text)).env_clear().envs(variables);
        command.current_dir(text(&job.folder)).process_group(0);
        command
            .stdin(streams[0].try_clone()?)
            .stdout(streams[1].try_clone()?)
            .stderr(streams[2].try_clone()?);
        let limits = limits::for_run(job);
        let set_limits = move || {
            // macOS refuses some values that it reports as allowed. The watch enforces the limits.
            limits.iter().for_each(|&(resource, limit)| _ = process::setrlimit(resource, limit));
            Ok(())
        };
        // SAFETY: the closure only makes system calls, and the launcher has one thread.
        let started = unsafe { command.pre_exec(set_limits) }.spawn();
        Ok(started
            .map(|child| Pid::from_child(&child))
            .map_err(|error| error.raw_os_error().unwrap_or(libc::EINVAL)))
    }

    /// Sees the process group, which a program could leave.
    pub fn sample(&mut self, leader: Pid, _known_peak: u64) -> Result<Sample> {
        let mut pids = vec![0_i32; MAX_SAMPLED];
        let bytes = size_of_val(pids.as_slice()) as i32;
        // SAFETY: the buffer has that many bytes.
        let found = unsafe {
            libc::proc_listpgrppids(leader.as_raw_pid(), pids.as_mut_ptr().cast(), bytes)
        };
        pids.truncate(found.max(0) as usize);
        let mut sample = Sample::default();
        for (pid, task) in pids.into_iter().filter_map(|pid| Some((pid, task_of(pid)?))) {
            sample.memory += task.pti_resident_size;
            if task.pti_numrunning > 0 {
                sample.activity = Activity::Working;
            }
            let cpu = from_ticks(task.pti_total_user + task.pti_total_system);
            sample.processes.push(Process {
                identity: (pid, 0),
                cpu,
                children_cpu: Duration::ZERO,
            });
        }
        Ok(sample)
    }

    pub fn kill_all(&mut self, leader: Pid) {
        // Either fails only where its target has ended already.
        let _ = process::kill_process_group(leader, Signal::KILL);
        let _ = process::kill_process(leader, Signal::KILL);
    }
}

fn task_of(pid: i32) -> Option<libc::proc_taskinfo> {
    // SAFETY: the structure is plain numbers, and its size is passed with it.
    unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let bytes = size_of_val(&task) as i32;
        (libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), bytes) == bytes)
            .then_some(task)
    }
}

/// Task times are in Mach ticks, which on Apple silicon are not nanoseconds.
fn from_ticks(ticks: u64) -> Duration {
    unsafe extern "C" {
        fn mach_timebase_info(ratio: *mut [u32; 2]) -> i32;
    }
    let mut ratio = [1, 1];
    // SAFETY: the call fills two 32-bit numbers: a numerator and a denominator.
    unsafe { mach_timebase_info(&raw mut ratio) };
    Duration::from_nanos(ticks * u64::from(ratio[0]) / u64::from(ratio[1].max(1)))
}
