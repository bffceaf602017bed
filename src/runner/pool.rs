//! minos's side of each launcher process, and the pool of those that are not in use.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Error, Result, anyhow};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitOptions, waitpid};
use serde::de::DeserializeOwned;

use super::channel::Channel;
use super::protection::Enforced;
use super::protocol::{Confinement, Layout, Message, ProjectView, Reply, Setup};
use super::replica::Replica;
use super::request::{Access, Project};
use super::{os, scratch};
use crate::base::sync::lock;

/// A search takes turns with a generator, a validator, a reference and a checker.
const MOST_SPARED: usize = 3;

/// The least recently used comes first.
pub struct Pool(Mutex<Vec<Launcher>>);

impl Pool {
    pub fn new(first: Launcher) -> Self {
        Self(Mutex::new(vec![first]))
    }

    /// Prefers a launcher that is set up for `access`, and of those one on `core`. Otherwise it leaves
    /// a few in the pool, so that a program and the tools around it do not keep undoing each other's set-up.
    pub fn take(
        &self,
        access: &Access,
        is_recorder: bool,
        core: Option<usize>,
    ) -> Option<Launcher> {
        let mut idle = lock(&self.0);
        let of_kind = || (0..idle.len()).filter(|&index| idle[index].is_recorder == is_recorder);
        let suits = |&index: &usize| idle[index].suits(access);
        let suited = (of_kind().filter(|&index| idle[index].core == core).rfind(suits))
            .or_else(|| of_kind().rfind(suits));
        let index =
            suited.or_else(|| of_kind().next().filter(|_| of_kind().count() > MOST_SPARED))?;
        Some(idle.remove(index))
    }

    pub fn put(&self, launcher: Launcher) {
        lock(&self.0).push(launcher);
    }

    pub fn close(&self) {
        lock(&self.0).iter().for_each(|launcher| launcher.channel.close());
    }
}

impl Drop for Pool {
    /// Lets the launchers exit in parallel, before each is waited for.
    fn drop(&mut self) {
        self.close();
    }
}

pub struct Launcher {
    pub channel: Channel,
    pub enforced: Enforced,
    pub confinement: Confinement,
    /// Whether it was started for programs that are recorded, and whether it can record them.
    pub is_recorder: bool,
    pub can_record: bool,
    /// Whether it and minos [stay awake](super::channel::stay_awake_for) for each other.
    pub is_eager: bool,
    process: Pid,
    core: Option<usize>,
    home: PathBuf,
    access: Option<Access>,
    pub workspace: Workspace,
    replica: Option<Replica>,
    pub next_streams: Option<Streams>,
}

/// Where a launcher's programs write.
#[derive(Default)]
pub struct Workspace {
    /// The working folder, or the top of the project's view, as minos reaches it.
    pub outer: PathBuf,
    /// The same folder as a program sees it.
    pub inner: PathBuf,
    project: ProjectView,
    folders: Vec<scratch::Folder>,
    /// This keeps `outer` valid.
    file_system: Option<OwnedFd>,
}

impl Workspace {
    /// How many entries the writable folders have at their top.
    pub fn entries(&self) -> io::Result<usize> {
        self.folders.iter().map(scratch::Folder::entries).sum()
    }
}

impl Launcher {
    /// Returns at once. [`ready`](Self::ready) must come next.
    pub fn start(
        confinement: Confinement,
        core: Option<usize>,
        is_recorder: bool,
        start: fn(Channel, Confinement) -> io::Result<Pid>,
    ) -> Result<Self> {
        let temporary = std::env::temp_dir();
        let home = std::fs::canonicalize(&temporary)
            .and_then(|temporary| {
                tempfile::Builder::new().prefix(scratch::HOME_PREFIX).tempdir_in(temporary)
            })
            .with_context(|| {
                let shown = temporary.display();
                format!("cannot make a working folder in {shown}; set TMPDIR to a writable folder")
            })?;
        let (channel, theirs) = Channel::pair()?;
        let process = start(theirs, confinement).context("cannot start a launcher process")?;
        core.into_iter().for_each(|core| os::move_to(core, process));
        // The launcher reads its cores only once it has this, and so never while it is being moved.
        // If it has gone already, `ready` says so.
        let _ =
            channel.send(&Setup { confinement, home: home.path().into(), core, is_recorder }, &[]);
        Ok(Self {
            channel,
            enforced: Enforced::default(),
            confinement,
            is_recorder,
            can_record: false,
            is_eager: false,
            process,
            core,
            home: home.keep(),
            access: None,
            workspace: Workspace::default(),
            replica: None,
            next_streams: None,
        })
    }

    /// Waits until its sandbox is set up.
    pub fn ready(mut self) -> Result<Self> {
        (self.enforced, self.can_record) = self.reply()?.0;
        Ok(self)
    }

    pub fn move_to(&mut self, core: Option<usize>) -> Result<()> {
        let Some(new) = core.filter(|_| core != self.core) else { return Ok(()) };
        self.core = core;
        self.channel.send(&Message::Move { core: new }, &[]).map_err(lost)
    }

    /// Whether `access` needs no set-up to be undone.
    pub fn suits(&self, access: &Access) -> bool {
        self.access.as_ref().is_none_or(|own| match self.confinement {
            Confinement::None => own.project == access.project,
            _ => own == access,
        })
    }

    /// Allows `access`, with nothing left of earlier runs.
    pub fn prepare(&mut self, access: &Access) -> Result<()> {
        for folder in &mut self.workspace.folders {
            folder.empty().context("the sandbox failed: cannot empty its working folder")?;
        }
        if self.access.is_none() || !self.suits(access) {
            self.workspace = self.allow(access)?;
            self.access = Some(access.clone());
        }
        access.project.as_ref().map_or(Ok(()), |project| self.renew(project))
    }

    /// Makes the view of the project fresh, and has the workspace stand for it.
    fn renew(&mut self, project: &Arc<Project>) -> Result<()> {
        let (workspace, copy) = (self.workspace.project, self.home.join(scratch::PROJECT));
        if workspace != ProjectView::Overlay {
            self.replica = Some(
                match self.replica.take().filter(|it| it.project == *project) {
                    Some(mut replica) => replica.restore().map(|()| replica),
                    None => Replica::new(
                        Arc::clone(project),
                        copy.clone(),
                        self.enforced.protects_files(),
                    ),
                }
                .context("the sandbox failed: cannot make a copy of the project")?,
            );
        }
        if workspace == ProjectView::Copy {
            (self.workspace.outer, self.workspace.inner) = (copy.clone(), copy);
            return Ok(());
        }
        self.workspace.file_system = None;
        self.channel.send(&Message::Renew, &[]).map_err(lost)?;
        let view = self.reply::<()>()?.1.pop().context("the sandbox failed: it gave no view")?;
        (self.workspace.outer, self.workspace.inner) = (os::path_of(&view), project.root.clone());
        self.workspace.file_system = Some(view);
        Ok(())
    }

    fn allow(&self, access: &Access) -> Result<Workspace> {
        self.channel.send(&Message::Allow(access.clone()), &[]).map_err(lost)?;
        let (layout, mut fds): (Layout, _) = self.reply()?;
        let file_system = fds.pop();
        let root = file_system.as_ref().map_or_else(|| self.home.clone(), os::path_of);
        let folders = (layout.writable.into_iter())
            .map(|(name, kept)| scratch::Folder::open(&root.join(name), kept))
            .collect::<Result<_, _>>()
            .context("the sandbox failed: cannot open its working folder")?;
        Ok(Workspace {
            outer: root.join(scratch::WORK),
            inner: layout.work.into(),
            folders,
            project: layout.project,
            file_system,
        })
    }

    pub fn reply<T: DeserializeOwned>(&self) -> Result<(T, Vec<OwnedFd>)> {
        let (reply, fds): (Reply<T>, _) = self.channel.receive().map_err(lost)?;
        Ok((reply.map_err(Error::msg).map_err(|why| why.context("the sandbox failed"))?, fds))
    }
}

pub fn lost(error: std::io::Error) -> anyhow::Error {
    anyhow!("the sandbox failed: its launcher process was lost ({error})")
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.channel.close();
        // The home is often empty, and is then removed while the launcher takes down its namespaces.
        let _ = std::fs::remove_dir(&self.home);
        // The launcher ends its programs and removes the rest, unless it was killed.
        let ended = retry_on_intr(|| waitpid(Some(self.process), WaitOptions::empty()));
        if !matches!(ended, Ok(Some((_, status))) if status.exit_status() == Some(0)) {
            scratch::remove(&self.home);
        }
    }
}

/// The standard streams of a run, which are made while the run before it is busy.
pub struct Streams {
    pub blank_input: File,
    pub stdout: (PipeReader, PipeWriter),
    pub stderr: (PipeReader, PipeWriter),
}

impl Streams {
    pub fn new() -> io::Result<Self> {
        Ok(Self { blank_input: os::anonymous_file()?, stdout: io::pipe()?, stderr: io::pipe()? })
    }
}
