//! Starts, confines and measures programs. It gives outcomes, never verdicts.
//!
//! minos starts no program itself. It keeps a pool of launchers: single-threaded copies of
//! itself, each of which pays for the costly parts of the sandbox once. A [`Cell`] is a
//! launcher taken from that pool.

#![allow(unsafe_code)]

mod cell;
mod channel;
mod dialogue;
mod forker;
mod launcher;
mod limits;
mod outcome;
mod pool;
mod protection;
mod protocol;
mod replica;
mod request;
mod running;
mod sample;
mod scratch;
mod seats;
mod turns;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "macos.rs")]
mod os;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

pub use cell::Cell;
pub use dialogue::{Dialogue, converse};
pub use forker::Forker;
pub use launcher::serve_if_launcher;
pub use outcome::{Exit, Outcome, Overloaded, Reading, Stop};
pub use protection::Protection;
pub use request::{Access, Bounds, Command, ErrorStream, Mirror, Probe, Project, Request};
pub use running::Input;

use crate::base::digest::Digest;
use crate::base::store::{self, Store};
use crate::base::sync::Memo;
use crate::base::{interrupt, parallel};
use crate::result::{SandboxLevel, SandboxStatus};
use pool::Launcher;
use pool::Pool;
use protection::Enforced;
use protocol::Confinement;
use running::Witness;
use turns::Turns;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SandboxMode {
    /// The strongest that works here
    #[default]
    Auto,
    /// Refuse anything less than the full sandbox
    Strict,
    /// Limits only; for programs that you trust
    Off,
}

pub struct Runner {
    /// Hears what each run has seen.
    pub store: Store,
    jobs: usize,
    /// Whether each job can have one core for minos and another for its launcher.
    has_spare_cores: bool,
    /// Each thread has its launchers on one of these, of which there is at most one for each job.
    cores: Vec<usize>,
    confinement: Confinement,
    enforced: Enforced,
    /// Why namespaces could not be set up, where they were tried.
    namespaces_error: Option<String>,
    pool: Pool,
    stated_inputs: Memo<Arc<Access>, Arc<[store::Input]>>,
    turns: Turns,
}

impl Runner {
    /// By default there is a job for each core.
    pub fn new(jobs: Option<usize>, mode: SandboxMode) -> Result<Self> {
        Self::new_during(jobs, mode, || Ok(())).map(|(runner, ())| runner)
    }

    /// Finds the strongest sandbox that works by setting it up, and keeps that launcher. `work` is
    /// done meanwhile.
    pub fn new_during<T>(
        jobs: Option<usize>,
        mode: SandboxMode,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<(Self, T)> {
        let mut cores = os::cores();
        let core = cores.first().copied();
        let start = |confinement| Launcher::start(confinement, core, false, launcher::fork);
        let is_off = mode == SandboxMode::Off;
        let strongest = start(if is_off { Confinement::None } else { Confinement::Namespaces })?;
        let usable = parallel::cores();
        let jobs = jobs.unwrap_or(usable);
        raise_descriptor_limit(jobs);
        cores.truncate(jobs);
        let done = work()?;
        // Every run needs the cache, which costs nothing to find while the launcher is awaited.
        store::cache_dir();
        // The launcher goes on working after its reply, which would draw this thread to its core.
        let (first, namespaces_error) = match os::on_this_core(|| strongest.ready()) {
            Err(error) if !is_off => {
                let why = error.root_cause().to_string();
                (start(Confinement::Filters)?.ready()?, Some(why))
            }
            first => (first?, None),
        };
        let runner = Self {
            jobs,
            has_spare_cores: 2 * jobs <= usable,
            cores,
            confinement: first.confinement,
            enforced: first.enforced,
            namespaces_error,
            pool: Pool::new(first),
            store: Store::default(),
            stated_inputs: Memo::default(),
            turns: Turns::default(),
        };
        let status = runner.sandbox();
        ensure!(
            mode != SandboxMode::Strict || status.level == SandboxLevel::Full,
            "--sandbox strict needs the full sandbox, and this machine lacks: {}; \
             `minos doctor` gives the cure for each",
            status.missing.join(", ")
        );
        Ok((runner, done))
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    pub fn sandbox(&self) -> SandboxStatus {
        self.enforced.status()
    }

    /// Changes with what every run gets, whatever it asks for.
    pub fn digest(&self) -> Digest {
        let mut inherited = Vec::from_iter(std::env::vars_os());
        // A shell changes these two from one command to the next.
        inherited.retain(|(name, _)| {
            self.confinement == Confinement::None && name != "_" && name != "OLDPWD"
        });
        inherited.sort();
        Digest::of((self.confinement, self.sandbox().to_string(), inherited))
    }

    pub fn protections(&self) -> Vec<Protection> {
        self.enforced.protections(self.namespaces_error.as_deref())
    }

    /// Whether answers and the user's files are out of a program's reach.
    pub fn protects_files(&self) -> bool {
        self.enforced.protects_files()
    }

    /// How to get the protection that [`protects_files`](Self::protects_files) asks about.
    pub fn file_isolation_cure(&self) -> String {
        self.enforced.file_isolation_cure(self.namespaces_error.as_deref())
    }

    /// Runs `work` while no other thread runs a program. The caller must hold no [`Cell`].
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.turns.exclusive();
        work()
    }

    /// A fresh working folder for the run, in a sandbox that allows what it may see.
    pub fn cell(&self, request: Request) -> Result<Cell<'_>> {
        let access = &request.access;
        let turn = self.turns.shared();
        let is_recorder = access.is_recorded && self.confinement != Confinement::None;
        let core = self.cores.iter().copied().cycle().nth(seats::of_this_thread());
        let mut launcher = match self.pool.take(access, is_recorder, core) {
            Some(launcher) => launcher,
            None => self.start_another(is_recorder, core)?,
        };
        launcher.move_to(core)?;
        launcher.prepare(access)?;
        launcher.is_eager = self.has_spare_cores;
        let stated = || self.stated_inputs.get(access.clone(), || access.as_inputs().into());
        let witness = Witness { store: &self.store, stated: store::is_watching().then(stated) };
        Ok(Cell::new(request, &self.pool, launcher, turn, witness))
    }

    /// Tells the idle launchers to end, and does not wait for that. No program may run after this.
    pub fn dismiss(&self) {
        self.pool.close();
    }

    fn start_another(&self, is_recorder: bool, core: Option<usize>) -> Result<Launcher> {
        let launcher =
            Launcher::start(self.confinement, core, is_recorder, launcher::execute)?.ready()?;
        ensure!(launcher.enforced == self.enforced, "the sandbox failed: its protections changed");
        Ok(launcher)
    }
}

/// Has Ctrl-C and the other termination signals reach [`interrupt`].
pub fn listen_for_interrupts() -> Result<()> {
    let started = Instant::now();
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let on_signal = move || interrupt::on_signal(started.elapsed());
        // SAFETY: the action reads the clock and one atomic number, and may exit without cleaning up.
        unsafe { signal_hook::low_level::register(signal, on_signal) }?;
    }
    Ok(())
}

/// The usual soft limit of 1,024 is too low for many jobs. If it cannot be raised, the run that
/// meets it says so.
fn raise_descriptor_limit(jobs: usize) {
    // An interactive case takes two launchers.
    const DESCRIPTORS_EACH: u64 = 64;
    let limit = getrlimit(Resource::Nofile);
    let wanted = (jobs as u64 * DESCRIPTORS_EACH).min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}
