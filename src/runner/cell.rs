//! A sandbox taken from the pool, with a fresh working folder.

use std::ffi::{CString, OsStr};
use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::forker::Forker;
use super::outcome::Outcome;
use super::pool::Launcher;
use super::pool::Pool;
use super::protocol::Job;
use super::request::{Bounds, Command, Request};
use super::running::{Input, Running, Witness};
use super::turns::Turn;

pub struct Cell<'a> {
    /// What runs next. It may still be changed, as to name a file in the working folder.
    pub command: Command,
    pub bounds: Bounds,
    /// The path of the working folder from the top of the project's view, if there is one.
    folder: PathBuf,
    outer: PathBuf,
    inner: PathBuf,
    pool: &'a Pool,
    /// Present until the cell is dropped.
    launcher: Option<Launcher>,
    /// Whether the working folder may hold files that the next program did not write.
    preloaded: bool,
    /// A launcher that is in mid-run or has failed is not used again.
    must_discard: bool,
    turn: Turn<'a>,
    witness: Witness<'a>,
}

impl<'a> Cell<'a> {
    pub(super) fn new(
        Request { command, bounds, .. }: Request,
        pool: &'a Pool,
        launcher: Launcher,
        turn: Turn<'a>,
        witness: Witness<'a>,
    ) -> Self {
        Self {
            command,
            bounds,
            folder: PathBuf::new(),
            outer: launcher.workspace.outer.clone(),
            inner: launcher.workspace.inner.clone(),
            pool,
            launcher: Some(launcher),
            preloaded: false,
            must_discard: false,
            turn,
            witness,
        }
    }

    fn launcher(&self) -> &Launcher {
        self.launcher.as_ref().expect("a cell has its launcher until it is dropped")
    }

    /// Makes a folder of the project's view the working folder. The path must hold no link.
    pub fn enter(&mut self, folder: &Path) {
        for path in [&mut self.folder, &mut self.outer, &mut self.inner] {
            path.extend(folder);
        }
    }

    /// The working folder as minos reaches it, for reading. Links that a program left there must
    /// not be followed.
    pub fn dir(&self) -> &Path {
        &self.outer
    }

    /// Declares that minos puts files in the working folder, and returns it. What is there when a
    /// program starts then does not count as its memory.
    pub fn preload(&mut self) -> &Path {
        self.preloaded = true;
        self.dir()
    }

    /// Whether a name in the working folder is a link or lies behind one. minos would follow it
    /// to the user's own files, and not to what the program sees.
    pub fn is_behind_link(&self, name: &Path) -> bool {
        let (top, path) = (&self.launcher().workspace.outer, self.folder.join(name));
        let mut steps = path.ancestors().filter(|step| !step.as_os_str().is_empty());
        steps.any(|step| top.join(step).is_symlink())
    }

    /// Makes each name lead to its target, unless the name or a link above it is there already.
    pub fn link<'l>(
        &mut self,
        links: impl IntoIterator<Item = &'l (PathBuf, PathBuf)>,
    ) -> Result<()> {
        for (name, target) in links {
            let place = self.dir().join(name);
            let is_below_file = || name.ancestors().any(|above| self.dir().join(above).is_file());
            if place.exists() || self.is_behind_link(name) || is_below_file() {
                continue;
            }
            self.preloaded = true;
            fs::create_dir_all(place.parent().unwrap_or(&place))
                .and_then(|()| std::os::unix::fs::symlink(target, &place))
                .with_context(|| {
                    format!("cannot link {} into the working folder", name.display())
                })?;
        }
        Ok(())
    }

    /// Whether its runs are recorded, and so find the entries of a mirrored folder.
    pub fn is_recorded(&self) -> bool {
        self.launcher().can_record
    }

    /// Whether no other thread has run a program since this cell was taken.
    pub fn was_alone(&self) -> bool {
        self.turn.was_alone()
    }

    /// The working folder as the program sees it.
    pub fn inner_dir(&self) -> &Path {
        &self.inner
    }

    /// The top of the project's view as the program sees it.
    pub fn inner_top(&self) -> &Path {
        &self.launcher().workspace.inner
    }

    pub fn start(&mut self, input: Input) -> Result<Running<'_>> {
        let job = self.job(matches!(input, Input::Pipe(_)))?;
        // What this run leaves is not the next one's.
        self.preloaded = true;
        let Self { launcher: Some(launcher), must_discard, witness, command, .. } = self else {
            anyhow::bail!("the sandbox failed: it has no launcher");
        };
        Running::start(launcher, must_discard, witness, job, input, command.stderr)
    }

    /// Runs the command to its end with no input, and returns its standard output too.
    pub fn capture(&mut self) -> Result<(Outcome, Vec<u8>)> {
        let mut running = self.start(Input::CopyOf(&mut io::empty()))?;
        let mut stdout = Vec::new();
        running.read_to_end(&mut stdout)?;
        Ok((running.finish()?, stdout))
    }

    /// Starts a command that is to serve as a forker. There is none if it does not greet.
    pub fn into_forker(mut self) -> Option<Forker<'a>> {
        let job = self.job(true).ok()?;
        Forker::start(self.launcher.take()?, job, self.turn.turns())
    }

    fn job(&self, in_dialogue: bool) -> Result<Job> {
        let (command, bounds) = (&self.command, self.bounds);
        let text = |parts: &[&OsStr]| {
            let bytes = parts.iter().map(|part| part.as_bytes()).collect::<Vec<_>>().concat();
            CString::new(bytes).context("an argument or variable holds a NUL character; remove it")
        };
        let args = command.args.iter().map(|arg| arg.as_os_str());
        let arg0 = command.arg0.as_deref().unwrap_or(command.program.as_os_str());
        let argv = [arg0].into_iter().chain(args).map(|arg| text(&[arg]));
        let env = command.env.iter().map(|(name, value)| text(&[name, "=".as_ref(), value]));
        Ok(Job {
            program: text(&[command.program.as_os_str()])?,
            argv: argv.collect::<Result<_>>()?,
            folder: text(&[self.inner_dir().as_os_str()])?,
            env: env.collect::<Result<_>>()?,
            bounds,
            preloaded: self.preloaded,
            in_dialogue,
            is_watched: self.witness.stated.is_some(),
            probe: command.probe,
            is_build: command.is_build,
            is_eager: self.launcher().is_eager,
            warm_args: command.warm_args,
        })
    }
}

impl Drop for Cell<'_> {
    fn drop(&mut self) {
        if let Some(launcher) = self.launcher.take().filter(|_| !self.must_discard) {
            self.pool.put(launcher);
        }
    }
}
