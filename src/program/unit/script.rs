//! Runs a runner's building commands under a compiler's limits, and keeps what they leave.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::files::{self, files_read};
use crate::base::digest::Digest;
use crate::base::interrupt;
use crate::base::store::{self, Folder};
use crate::base::units::{GIB, Limits, MIB};
use crate::program::build::builder::Builder;
use crate::program::build::compilation::Project;
use crate::program::build::compiler::{Refusal, copy_out, printed};
use crate::program::executable::is_executable;
use crate::program::runnable::BuildFailure;
use crate::program::source::tree::{File, Tree};
use crate::runner::{Access, Command, Exit, Request};

const LIMITS: Limits = Limits { time: Duration::from_secs(60), memory: 2 * GIB, output: 16 * MIB };
/// A build that all submissions share may compile a framework or a project's dependencies.
const SHARED_TIME: Duration = Duration::from_secs(600);
const SCRATCH: u64 = GIB;
/// This file in a build's folder names the files that the build has read, in JSON.
const READ_LIST: &str = ".minos-read";
pub(super) const SHELL: &str = "/bin/sh";

/// What every command of a runner gets.
#[derive(Hash)]
pub(super) struct Shell {
    pub env: BTreeMap<OsString, OsString>,
    pub read: Vec<PathBuf>,
    /// This changes when one of the tools does.
    pub stamp: Digest,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Whether it runs once for all submissions.
    pub is_shared: bool,
    /// Whether it may read anything on the machine. Otherwise it reads the folders that the tests' run
    /// does, on which the result depends anyway, so that recording it would only cost time.
    pub is_recorded: bool,
}

impl Builder<'_> {
    /// Runs `script` among `files`, unless the cache has the result.
    pub(super) fn run_script(
        &self,
        script: &OsString,
        files: &Tree,
        shell: &Shell,
        step: Step,
    ) -> Result<Result<Folder, BuildFailure>> {
        let access = Access {
            read: [&self.reach.read[..], &shell.read].concat(),
            hide: self.reach.hide.clone(),
            scratch: SCRATCH,
            is_recorded: step.is_recorded,
            ..Access::default()
        };
        let key =
            Digest::of(("test build", script, files, shell, self.runner.digest(), access.digest()));
        let command = Command {
            program: SHELL.into(),
            args: vec!["-c".into(), script.clone()],
            env: shell.env.clone().into_iter().collect(),
            is_build: true,
            ..Command::default()
        };
        let time = if step.is_shared { SHARED_TIME } else { LIMITS.time };
        let limits = Limits { time, ..LIMITS };
        let build = || -> Result<Result<Folder, Refusal>> {
            let mut cell = self.runner.cell(Request {
                command: command.clone(),
                bounds: (&limits).into(),
                access: access.clone().into(),
            })?;
            files::write(files, cell.preload()).context("cannot copy the tests to build them")?;
            cell.link(&self.reach.links)?;
            let (outcome, stdout) = cell.capture()?;
            interrupt::check()?;
            if !outcome.succeeded() {
                let output = printed(&stdout, &outcome, cell.inner_dir());
                let project = Project::nameless(Tree::new(), "", &[], Vec::new());
                let mut refusal = Refusal::of(&project, &outcome, &limits, output);
                refusal.is_certain &= outcome.exit != Exit::Code(127);
                return Ok(Err(refusal));
            }
            let read = serde_json::to_vec(&files_read(files.keys(), cell.dir()))?;
            let fill = |folder: &Path| {
                anyhow::ensure!(size_of(cell.dir()) <= SCRATCH, "the build made too much");
                copy_out(cell.dir(), folder)?;
                // The build may have left a link of this name.
                let _ = fs::remove_file(folder.join(READ_LIST));
                Ok(fs::write(folder.join(READ_LIST), &read)?)
            };
            self.runner.store.publish(fill).map(Ok)
        };
        let built = self.runner.store.folder(key, || {
            let mut built = build()?;
            if built.as_ref().is_err_and(|refusal| refusal.may_be_load) {
                built = self.runner.alone(build)?;
            }
            Ok(built.map_err(|Refusal { reason, output, is_certain, .. }| {
                if !is_certain {
                    store::distrust();
                }
                (reason, output)
            }))
        })?;
        Ok(built.map_err(|(reason, output)| BuildFailure { reason, output, ..Default::default() }))
    }
}

/// Files count by their length, since one with holes takes no room until it is copied.
fn size_of(folder: &Path) -> u64 {
    let files = WalkDir::new(folder).into_iter().flatten().flat_map(|item| item.metadata());
    files.fold(0, |size, file| size.saturating_add(file.len()))
}

/// The files that a build has read.
pub(super) fn read_by(build: &Folder) -> Result<BTreeSet<String>> {
    Ok(serde_json::from_slice(&fs::read(build.files.join(READ_LIST))?)?)
}

/// All that a build has left. Its links lead only downward, and become copies.
pub(super) fn left_by(build: &Folder) -> Result<Tree> {
    let (mut tree, mut size) = (Tree::new(), 0);
    for item in WalkDir::new(&build.files).min_depth(1).into_iter().flatten() {
        let (path, name) = (item.path(), item.path().strip_prefix(&build.files)?.to_string_lossy());
        if item.file_type().is_dir() {
            tree.insert(format!("{name}/"), File::source(""));
        } else if path.is_file() && name != READ_LIST {
            let bytes = fs::read(path)?;
            size += bytes.len() as u64;
            anyhow::ensure!(size <= SCRATCH, "the build made too much");
            tree.insert(name.into_owned(), File { bytes, executable: is_executable(path) });
        }
    }
    Ok(tree)
}

/// Puts the shell's arguments in the place of each `{test}`, so that no test's name becomes code.
pub(super) fn with_arguments(command: &str) -> String {
    let (mut script, mut quote, mut is_escaped) = (String::new(), None, false);
    for (number, part) in command.split("{test}").enumerate() {
        script += match quote {
            _ if number == 0 => "",
            Some('\'') => "'\"$*\"'",
            Some(_) => "$*",
            None => "\"$@\"",
        };
        script += part;
        for letter in part.chars() {
            match (letter, quote) {
                _ if is_escaped => is_escaped = false,
                ('\\', None | Some('"')) => is_escaped = true,
                ('"' | '\'', None) => quote = Some(letter),
                _ if quote == Some(letter) => quote = None,
                _ => {}
            }
        }
    }
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tests_name_stays_one_word_within_any_quotes() {
        let script = with_arguments(r#"t {test} "a {test}" \" '{test}'"#);
        assert_eq!(script, r#"t "$@" "a $*" \" ''"$*"''"#);
    }
}
