//! Puts the parts of the sandbox together, for the keeper and for the server.

use std::ffi::{CStr, CString};
use std::hash::{BuildHasher, RandomState};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::{self, DumpableBehavior, Pid, Resource, Signal};

use super::grants::{self, DEVICES, Grants};
use super::spawn::{self, Entry};
use super::trampoline::Trampoline;
use super::tree::{Status, Tree};
use super::view::{self, View};
use super::{affinity, broker, footprint, identity, rules, seccomp};
use crate::runner::channel::Channel;
use crate::runner::launcher::{Process, Sample, limits};
use crate::runner::outcome::MAX_TASKS;
use crate::runner::protection::Enforced;
use crate::runner::request::{Access, Confinement, Job, Layout, Seat, Setup};
use crate::runner::{Stop, scratch};

/// The keeper and the server count against the process limit too. A spawner takes one of the program's.
const LAUNCHER_TASKS: u64 = 2;
/// Where the limit counts all of a user's tasks, it only stops a burst between two samples.
const BACKSTOP_TASKS: u64 = 4096;
const MOST_OPEN_FILES: u64 = 1024;

pub struct Keeper {
    confinement: Confinement,
    home: PathBuf,
    landlock_version: i64,
    left_root: bool,
    in_user_namespace: bool,
    seat: Seat,
}

impl Keeper {
    pub fn enter(setup: &Setup) -> Result<Self> {
        let home = PathBuf::from(&setup.home);
        let namespaces = setup.confinement == Confinement::Namespaces;
        let landlock_version =
            if setup.confinement == Confinement::None { 0 } else { rules::version() };
        let left_root =
            (namespaces || landlock_version > 0) && identity::leave_root(&home, random());
        let in_user_namespace = namespaces && identity::enter_namespaces()?;
        Ok(Self {
            confinement: setup.confinement,
            home,
            landlock_version,
            left_root,
            in_user_namespace,
            seat: setup.seat,
        })
    }

    /// In the keeper: acts as the broker, if the server asks for one, until the server has gone.
    pub fn assist(&self, server: &Channel) {
        if let Ok(((), fds)) = server.receive()
            && let Some(listener) = fds.first()
        {
            // On a failure the listener closes, and the calls that need it fail.
            let _ = broker::serve(listener, server, &self.home);
        }
    }

    /// In the server.
    pub fn into_jail(self, keeper: &Channel) -> Result<Jail> {
        process::set_child_subreaper(Some(process::getpid()))?;
        let hard_process_limit =
            self.left_root || self.in_user_namespace && identity::namespace_limits_processes();
        let mut jail = Jail {
            enforced: Enforced { hard_process_limit, ..Enforced::default() },
            confined: self.confinement != Confinement::None,
            view: (self.confinement == Confinement::Namespaces)
                .then(|| View::enter(&self.home))
                .transpose()?,
            home: self.home.clone(),
            entry: Entry { cores: affinity::take(self.seat), ..Entry::default() },
            trampoline: Trampoline::new(
                self.confinement == Confinement::None
                    || self.landlock_version >= rules::WITH_SIGNALS,
            )?,
            tree: Tree::default(),
            scratch_bytes: 0,
            preloaded_bytes: 0,
        };
        if jail.confined {
            self.confine(&mut jail, keeper)?;
        }
        Ok(jail)
    }

    fn confine(&self, jail: &mut Jail, keeper: &Channel) -> Result<()> {
        let namespaces = jail.view.is_some();
        jail.entry.drop_capabilities = !self.left_root;
        jail.entry.group_password = random() | 1;
        // Nothing may read the password from the server's memory.
        process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        rustix::thread::set_no_new_privs(true)?;
        let filtered = seccomp::install(&seccomp::Situation {
            namespaces,
            landlock_version: self.landlock_version,
            group_password: jail.entry.group_password,
        });
        if let Ok(Some(listener)) = &filtered {
            keeper.send(&(), &[listener.as_fd()])?;
        }
        jail.enforced = Enforced {
            namespaces,
            landlock: self.landlock_version > 0,
            seccomp: filtered.is_ok(),
            signals: namespaces || self.left_root || self.landlock_version >= rules::WITH_SIGNALS,
            ..jail.enforced
        };
        Ok(())
    }
}

pub struct Jail {
    enforced: Enforced,
    confined: bool,
    home: PathBuf,
    view: Option<View>,
    entry: Entry,
    trampoline: Trampoline,
    tree: Tree,
    scratch_bytes: u64,
    preloaded_bytes: u64,
}

impl Jail {
    pub fn enforced(&self) -> Enforced {
        self.enforced
    }

    pub fn allow(&mut self, access: &Access) -> Result<(Layout, Option<OwnedFd>)> {
        let (layout, file_system) = match &self.view {
            Some(view) => {
                let (layout, file_system) = view.build(&Grants::of(access), access.scratch)?;
                self.entry.root = Some(c_path(&view.root)?);
                (layout, Some(file_system))
            }
            None => (scratch::lay_out(&self.home)?, None),
        };
        self.entry.work = c_path(layout.work.as_ref())?;
        self.entry.ruleset =
            self.enforced.landlock.then(|| self.ruleset(access, &layout)).transpose()?;
        self.scratch_bytes = access.scratch;
        if self.confined {
            let tasks = match self.enforced.hard_process_limit {
                true => MAX_TASKS + LAUNCHER_TASKS,
                false => tasks_on_machine() + BACKSTOP_TASKS,
            };
            let bounds = [
                (Resource::Nproc, tasks),
                (Resource::Nofile, MOST_OPEN_FILES),
                (Resource::Fsize, access.scratch),
            ];
            self.entry.limits =
                bounds.map(|(resource, value)| limits::capped(resource, value)).into();
        }
        Ok((layout, file_system))
    }

    fn ruleset(&self, access: &Access, layout: &Layout) -> Result<OwnedFd> {
        match &self.view {
            Some(view) => rules::ruleset(
                std::slice::from_ref(&view.root),
                &DEVICES.map(|device| view.inside(device)),
                &view::WRITABLE.map(|(_, place)| view.inside(place)),
            ),
            None => {
                // Other launchers' homes hold answers, and the user may allow a folder above them.
                let mut access = access.clone();
                access.hide.extend(
                    grants::children(self.home.parent().unwrap_or(&self.home)).filter(|path| {
                        path.file_name().is_some_and(|name| {
                            name.as_bytes().starts_with(scratch::HOME_PREFIX.as_bytes())
                        })
                    }),
                );
                // Runtimes read `/proc/self`. Landlock keeps other processes' memory, files and
                // environments closed.
                let mut readable = rules::readable(&Grants::of(&access));
                readable.push("/proc".into());
                let writable = [&layout.work, &layout.temporary].map(PathBuf::from);
                rules::ruleset(&readable, &DEVICES.map(PathBuf::from), &writable)
            }
        }
    }

    pub fn spawn(
        &mut self,
        job: &Job,
        env: &[&CStr],
        streams: &[OwnedFd; 3],
    ) -> Result<Result<Pid, i32>> {
        self.preloaded_bytes = if job.preloaded { self.file_bytes(&[]).unwrap_or(0) } else { 0 };
        spawn::spawn(
            &mut self.trampoline,
            &self.entry,
            &limits::for_run(&job.bounds),
            &job.argv,
            env,
            streams,
        )
    }

    pub fn sample(&mut self, _leader: Pid, known_peak: u64) -> Result<Sample> {
        let mut processes = self.tree.descendants()?;
        processes.retain(|process| Pid::from_raw(process.pid) != self.trampoline.spawner());
        let file_bytes = self.file_bytes(&processes).filter(|&bytes| bytes <= self.scratch_bytes);
        let written = file_bytes.unwrap_or(0).saturating_sub(self.preloaded_bytes);
        let tasks: u64 = processes.iter().map(|process| process.threads).sum();
        let too_many_tasks =
            self.confined && !self.enforced.hard_process_limit && tasks > MAX_TASKS;
        Ok(Sample {
            memory: footprint::memory(&processes, known_peak.saturating_sub(written)) + written,
            runnable: processes.iter().any(Status::is_runnable),
            excess: too_many_tasks
                .then_some(Stop::Processes)
                .or(file_bytes.is_none().then_some(Stop::Files)),
            processes: (processes.iter())
                .map(|process| Process {
                    identity: (process.pid, process.started),
                    cpu: process.cpu,
                    children_cpu: process.children_cpu,
                })
                .collect(),
        })
    }

    /// What a confined program's files hold. It counts as memory, since it often is.
    fn file_bytes(&self, processes: &[Status]) -> Option<u64> {
        match &self.view {
            Some(view) => Some(footprint::used_on(&view.scratch).min(self.scratch_bytes)),
            None if self.confined => footprint::used_below(&self.home, processes),
            None => Some(0),
        }
    }

    /// A signal fails only where its target has ended already.
    pub fn kill_all(&mut self, leader: Pid) {
        self.trampoline.end_spawner();
        if self.view.is_some() && process::getpid().is_init() {
            // SAFETY: `kill` takes only numbers. From the first process of a PID namespace, -1
            // means every other process in that namespace.
            unsafe { libc::kill(-1, libc::SIGKILL) };
            return;
        }
        let _ = process::kill_process_group(leader, Signal::KILL);
        for descendant in self.tree.descendants().unwrap_or_default() {
            let _ =
                Pid::from_raw(descendant.pid).map(|pid| process::kill_process(pid, Signal::KILL));
        }
    }
}

fn c_path(path: &Path) -> Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn random() -> u32 {
    RandomState::new().hash_one(std::process::id()) as u32
}

fn tasks_on_machine() -> u64 {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' ']).nth(4).and_then(|tasks| tasks.parse().ok()).unwrap_or(0)
}
