//! The sandbox as the server uses it: for one program, and then for each run.

use std::ffi::{CStr, CString, OsStr};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::{self, Pid, Resource, Signal};

use super::broker::recorder::Order;
use super::cores::Pinned;
use super::footprint::{Growth, Segments};
use super::grants::{self, DEVICES, Grants};
use super::overlay::Overlay;
use super::rules::Network;
use super::spawn::{self, ChildSetup};
use super::trampoline::Trampoline;
use super::tree::{self, Status, Tree};
use super::view::{self, View};
use super::warm::{Temporary, Warm};
use super::{activity, footprint, rules, seccomp};
use crate::base::store::Input;
use crate::runner::channel::Channel;
use crate::runner::outcome::{MAX_TASKS, Stop};
use crate::runner::protection::Enforced;
use crate::runner::protocol::{Job, Layout, ProjectView};
use crate::runner::request::Access;
use crate::runner::sample::{Activity, Process, Sample};
use crate::runner::{limits, scratch};

/// The supervisor and the server count against the process limit too. A spawner or a warm
/// interpreter takes one of the program's.
const LAUNCHER_TASKS: u64 = 2;
/// Where the limit counts all of a user's tasks, it only stops a burst between two samples.
const BACKSTOP_TASKS: u64 = 4096;
const MAX_OPEN_FILES: u64 = 1024;

pub struct Jail {
    pub(super) enforced: Enforced,
    pub(super) confined: bool,
    pub(super) view: Option<View>,
    pub(super) child_setup: ChildSetup,
    /// The process that makes calls for the program, and so may keep it waiting.
    pub(super) broker: Option<Pid>,
    pub(super) lacks_output_rules: bool,
    /// The broker ends when this closes.
    pub(super) supervisor: Option<Channel>,
    pub(super) records: bool,
    pub warm: Warm,
    /// What the first program gets of the system. It is looked up anew for later ones.
    system: Option<Grants>,
    grants: Grants,
    overlay: Option<Overlay>,
    /// It is there while programs work in a copy of the project.
    growth: Option<Growth>,
    home: PathBuf,
    trampoline: Trampoline,
    tree: Tree,
    segments: Segments,
    scratch_bytes: u64,
    preloaded_bytes: u64,
    /// The inode of the standard input of a run in a dialogue.
    input_pipe: Option<u64>,
}

impl Jail {
    /// It confines nothing yet.
    pub(super) fn new(home: PathBuf, view: Option<View>, trampoline: Trampoline) -> Self {
        Self {
            enforced: Enforced::default(),
            confined: false,
            view,
            child_setup: ChildSetup::default(),
            broker: None,
            lacks_output_rules: false,
            supervisor: None,
            records: false,
            warm: Warm::default(),
            system: None,
            grants: Grants::default(),
            overlay: None,
            growth: None,
            home,
            trampoline,
            tree: Tree::default(),
            segments: Segments::default(),
            scratch_bytes: 0,
            preloaded_bytes: 0,
            input_pipe: None,
        }
    }

    pub fn enforced(&self) -> Enforced {
        self.enforced
    }

    pub fn can_record(&self) -> bool {
        self.records
    }

    /// Does what needs no program yet, while minos finds the first one.
    pub fn get_ready(&mut self) -> Result<()> {
        if let Some(view) = &mut self.view {
            view.begin_tree(
                self.system.insert(Grants::of_system()).clone().with(&Access::default()),
            );
        }
        // No program starts before the supervisor has done its part.
        self.supervisor.as_ref().map(Channel::receive::<()>).transpose()?;
        // SAFETY: from here on, the server starts processes only through the trampoline.
        Ok(unsafe { self.trampoline.withhold_memory() }?)
    }

    pub fn move_to(&mut self, core: usize) {
        // Without the former cores to give back, a program would be held on this one too.
        if self.child_setup.cores.is_some() && Pinned::to(core, None).is_some() {
            self.trampoline.end_spawner();
        }
    }

    fn recorder(&self) -> Option<&Channel> {
        self.supervisor.as_ref().filter(|_| self.records)
    }

    fn order(&self, order: &Order) -> io::Result<()> {
        self.recorder().map_or(Ok(()), |recorder| recorder.send(order, &[]))
    }

    /// What the run that has just ended looked up, if that is wanted and all of it was recorded.
    pub fn seen(&self, job: &Job) -> Result<Option<Vec<Input>>> {
        if job.is_watched {
            self.report(job)
        } else {
            Ok(self.order(&Order::Forget).map(|()| None)?)
        }
    }

    fn report(&self, job: &Job) -> Result<Option<Vec<Input>>> {
        let Some(recorder) = self.recorder() else { return Ok(None) };
        recorder.send(&Order::Report, &[])?;
        let Some(mut seen): Option<Vec<Input>> = recorder.receive()?.0 else { return Ok(None) };
        seen.extend_from_slice(&self.warm.seen_at_start);
        seen.push(Input::Examined(OsStr::from_bytes(job.program.as_bytes()).into()));
        // The rest are the run's own files, or were out of its sight.
        seen.retain(|input| self.grants.may_show(input.path()));
        Ok(Some(seen))
    }

    pub fn allow(&mut self, access: &Access) -> Result<(Layout, Option<OwnedFd>)> {
        if self.confined {
            self.grants = self.system.take().unwrap_or_else(Grants::of_system).with(access);
        }
        self.warm.reset();
        (self.overlay, self.growth) = (None, None);
        let (layout, file_system) = match &mut self.view {
            Some(view) => {
                let (mut layout, file_system) = view.build(&self.grants, access)?;
                self.child_setup.root = Some(c_path(&view.root)?);
                if let Some(project) = &access.project {
                    let overlay = self.overlay.insert(Overlay::mount(view, project, &self.grants)?);
                    if overlay.is_copy() {
                        layout.project = ProjectView::MountedCopy;
                        self.growth = Some(Growth::of(overlay.place.clone()));
                    }
                }
                self.confine_to_tree()?;
                (layout, Some(file_system))
            }
            None => {
                let layout = scratch::lay_out(&self.home)?;
                let copy = access.project.as_ref().map(|_| self.home.join(scratch::PROJECT));
                self.growth = copy.clone().filter(|_| self.confined).map(Growth::of);
                let ruleset = || self.ruleset_without_tree(access, &layout, copy);
                self.child_setup.ruleset = self.enforced.landlock.then(ruleset).transpose()?;
                (layout, None)
            }
        };
        self.scratch_bytes = access.scratch;
        let inner = PathBuf::from(&layout.temporary);
        let outer = self.view.as_ref().map_or(inner.clone(), |view| view.inside(&inner));
        self.warm.temporary = access.project.is_none().then_some(Temporary { outer, inner });
        self.order(&Order::Prepare { work: layout.work.clone(), mirror: access.mirror.clone() })?;
        if self.confined {
            let tasks = match self.enforced.hard_process_limit {
                true => MAX_TASKS + LAUNCHER_TASKS,
                false => tasks_on_machine() + BACKSTOP_TASKS,
            };
            let bounds = [
                (Resource::Nproc, tasks),
                (Resource::Nofile, MAX_OPEN_FILES),
                (Resource::Fsize, access.scratch),
            ];
            self.child_setup.limits =
                bounds.map(|(resource, value)| limits::capped(resource, value)).into();
        }
        Ok((layout, file_system))
    }

    /// Discards what the last run wrote in the project's view, and opens that.
    pub fn renew(&mut self) -> Result<Option<OwnedFd>> {
        // A Landlock rule holds for one mount's folder, and not for the next one in its place.
        if self.overlay.as_mut().map(Overlay::renew).transpose()? == Some(true) {
            self.confine_to_tree()?;
        }
        self.overlay.as_ref().map(Overlay::open).transpose()
    }

    fn confine_to_tree(&mut self) -> Result<()> {
        let Some(view) = self.view.as_ref().filter(|_| self.enforced.landlock) else {
            return Ok(());
        };
        let mut writable = view::WRITABLE.map(|(_, place)| view.inside(place)).to_vec();
        writable.extend(self.overlay.iter().map(|overlay| overlay.place.clone()));
        self.child_setup.ruleset = Some(rules::ruleset(
            std::slice::from_ref(&view.root),
            &Vec::from_iter(DEVICES.iter().chain(&view::TERMINALS).map(|it| view.inside(it))),
            &writable,
            Network::Own,
        )?);
        Ok(())
    }

    fn ruleset_without_tree(
        &self,
        access: &Access,
        layout: &Layout,
        copy: Option<PathBuf>,
    ) -> Result<OwnedFd> {
        // Other launchers' homes hold answers, and the user may allow a folder above them.
        let mut access = access.clone();
        let is_home = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default();
            name.as_bytes().starts_with(scratch::HOME_PREFIX.as_bytes())
        };
        let homes = grants::children(self.home.parent().unwrap_or(&self.home)).filter(is_home);
        access.hide.extend(homes);
        // Runtimes read `/proc/self`. Landlock keeps other processes' memory, files and
        // environments closed.
        let mut readable = rules::readable(&Grants::of_system().with(&access));
        readable.push("/proc".into());
        let mut writable = [&layout.work, &layout.temporary].map(PathBuf::from).to_vec();
        writable.extend(copy);
        rules::ruleset(&readable, &DEVICES.map(PathBuf::from), &writable, Network::Host)
    }

    /// `child_ended` becomes readable when a child ends.
    pub fn spawn(
        &mut self,
        job: &Job,
        env: &[&CStr],
        streams: &[OwnedFd; 3],
        child_ended: BorrowedFd,
    ) -> Result<Result<Pid, i32>> {
        self.growth.iter_mut().for_each(Growth::reset);
        self.preloaded_bytes = if job.preloaded { self.file_bytes(&[]).unwrap_or(0) } else { 0 };
        let input = job.in_dialogue.then(|| rustix::fs::fstat(&streams[0])).transpose()?;
        self.input_pipe = input.map(|input| input.st_ino);
        if self.lacks_output_rules && is_node(&job.program) {
            self.add_output_rules();
        }
        match self.fork_warm(job, env, streams)? {
            Some(leader) => Ok(Ok(leader)),
            None => {
                // The server must let go of a dialogue's pipes at once.
                let ended = Some(child_ended).filter(|_| !job.in_dialogue);
                spawn::spawn(
                    &mut self.trampoline,
                    &self.child_setup,
                    job,
                    &job.argv,
                    env,
                    streams,
                    ended,
                )
            }
        }
    }

    fn fork_warm(
        &mut self,
        job: &Job,
        env: &[&CStr],
        streams: &[OwnedFd; 3],
    ) -> Result<Option<Pid>> {
        if !self.warm.takes(job) {
            return Ok(None);
        }
        if self.warm.interpreter.is_none() {
            let Self { trampoline, child_setup, warm, .. } = self;
            let ruleset = child_setup.ruleset.as_ref().map(OwnedFd::try_clone).transpose()?;
            warm.start(env, ruleset, |argv, env, fds| {
                spawn::spawn(trampoline, child_setup, job, argv, env, fds, None).ok()?.ok()
            });
            match self.report(job)? {
                None if self.records => self.warm.end(),
                seen => self.warm.seen_at_start = seen.unwrap_or_default(),
            }
        }
        self.order(&Order::Begin)?;
        let leader = self.warm.fork(job, streams);
        if leader.is_none() {
            self.order(&Order::Forget)?;
        }
        Ok(leader)
    }

    /// Whether the interpreter is the only child that is left.
    pub fn is_idle_and_warm(&mut self) -> io::Result<bool> {
        Ok(self.warm.pid().is_some() && self.processes()?.is_empty())
    }

    fn processes(&mut self) -> io::Result<Vec<Status>> {
        let own = [self.trampoline.spawner(), self.warm.pid()];
        let mut processes = self.tree.descendants()?;
        processes.retain(|process| !own.contains(&Pid::from_raw(process.pid)));
        Ok(processes)
    }

    /// For an ordinary user a filter ends the use of `sudo` and other set-user-id programs. So with
    /// no sandbox it is added only for Node, which loses output without it.
    fn add_output_rules(&mut self) {
        self.lacks_output_rules = false;
        // Where there is no seccomp, the program runs as it would in a shell's pipeline.
        let _ = rustix::thread::set_no_new_privs(true);
        let _ = seccomp::install_output_rules();
        self.trampoline.end_spawner();
    }

    pub fn sample(&mut self, _leader: Pid, known_peak: u64) -> Result<Sample> {
        let processes = self.processes()?;
        let helpers = [self.broker, self.warm.pid()];
        let file_bytes = self.file_bytes(&processes).filter(|&bytes| bytes <= self.scratch_bytes);
        let written = file_bytes.unwrap_or(0).saturating_sub(self.preloaded_bytes);
        let tasks: u64 = processes.iter().map(|process| process.threads).sum();
        let too_many_tasks =
            self.confined && !self.enforced.hard_process_limit && tasks > MAX_TASKS;
        let memory =
            footprint::memory(&processes, &mut self.segments, known_peak.saturating_sub(written));
        Ok(Sample {
            memory: memory + written,
            activity: match helpers.into_iter().flatten().any(tree::is_runnable) {
                true => Activity::Working,
                false => activity::of(&processes, self.input_pipe),
            },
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
    fn file_bytes(&mut self, processes: &[Status]) -> Option<u64> {
        let in_copy = self.growth.as_mut().map_or(Some(0), Growth::bytes)?;
        let own = match &self.view {
            Some(view) => {
                let removed = self.growth.as_ref().map_or(0, |it| it.removed(processes));
                footprint::used_on(&view.scratch).min(self.scratch_bytes) + removed
            }
            None if self.confined => footprint::used_below(&self.home, processes)?,
            None => 0,
        };
        Some(own + in_copy)
    }

    /// A signal fails only where its target has ended already.
    pub fn kill_all(&mut self, leader: Pid) {
        self.trampoline.end_spawner();
        self.warm.interpreter.iter_mut().for_each(|it| it.kill());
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

fn is_node(program: &CStr) -> bool {
    matches!(program.to_bytes().rsplit(|&byte| byte == b'/').next(), Some(b"node" | b"nodejs"))
}

fn c_path(path: &Path) -> Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn tasks_on_machine() -> u64 {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' ']).nth(4).and_then(|tasks| tasks.parse().ok()).unwrap_or(0)
}
