//! Waits until the program, the cases or the configuration change.
//!
//! It compares file stamps by name instead of asking the system for events. So a file that an
//! editor replaces by renaming, or a folder that is made anew, is still seen, and it works on
//! container and network mounts, which send no events.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use crate::base::digest::{Digest, Hasher};
use crate::base::{interrupt, text};
use crate::problem::{Case, Member, Problems, Settings};
use crate::program::{Role, Source, code_in};

const TICK: Duration = Duration::from_millis(100);
/// Rests this many times as long as a look took, which bounds the share of a core that it uses.
const REST: u32 = 10;

pub struct Watch<'a> {
    problems: &'a Problems,
    /// The program of each problem.
    sources: Vec<Source>,
    /// What minos itself writes, which must not set off another run.
    outputs: &'a [PathBuf],
    files: Digest,
    /// Any file in a case folder may be a new case, or only a log.
    candidates: Digest,
    since: SystemTime,
}

impl<'a> Watch<'a> {
    /// Changes count from now, so start it before a run and none is missed during one.
    pub fn start(problems: &'a Problems, sources: Vec<Source>, outputs: &'a [PathBuf]) -> Self {
        let mut watch = Self {
            problems,
            sources,
            outputs,
            files: Digest::of(()),
            candidates: Digest::of(()),
            since: SystemTime::now(),
        };
        (watch.files, watch.candidates) = watch.look();
        watch
    }

    /// Returns once something has changed and then stayed still, as after the last step of a save.
    /// `read` has the files that the last runs looked up. `reload` reads the problems again, to tell
    /// whether a new file makes a new case.
    pub fn wait(
        mut self,
        read: &BTreeSet<PathBuf>,
        reload: &dyn Fn() -> Result<Problems>,
    ) -> Result<()> {
        let mut last = (self.files, self.candidates);
        loop {
            let started = Instant::now();
            let now = self.look();
            let has_changed = |path: &PathBuf| {
                let changed = path
                    .metadata()
                    .ok()
                    .map(|it| Duration::new(it.ctime() as u64, it.ctime_nsec() as u32));
                !self.outputs.contains(path)
                    && changed.is_none_or(|it| UNIX_EPOCH + it > self.since)
            };
            if now == last && (now.0 != self.files || read.iter().any(has_changed)) {
                return Ok(());
            }
            if now == last && now.1 != self.candidates {
                if reload().map_or(true, |again| cases_of(&again) != cases_of(self.problems)) {
                    return Ok(());
                }
                self.candidates = now.1;
            }
            last = now;
            let until = Instant::now() + (started.elapsed() * REST).max(TICK);
            while Instant::now() < until {
                interrupt::check()?;
                thread::sleep(TICK);
            }
        }
    }

    fn look(&self) -> (Digest, Digest) {
        let (mut files, mut candidates) = (Hasher::default(), Hasher::default());
        // A new one may be nearer than the one in use.
        for folder in std::env::current_dir().unwrap_or_default().ancestors() {
            files.stamp(&folder.join("judge.toml"));
        }
        for (Member { problem, .. }, source) in self.problems.members.iter().zip(&self.sources) {
            let languages = &problem.languages;
            let mut programs = source.origins(languages, Role::Submission);
            programs.extend(problem.referees().flat_map(|it| it.origins(languages, Role::Tool)));
            let own =
                problem.cases().into_iter().flatten().map(|it| &it.settings.invocation.command);
            for command in HashSet::<_>::from_iter(own.flatten()) {
                programs
                    .extend(Source::Command(command.clone()).origins(languages, Role::Submission));
            }
            programs.extend(code_in(&problem.allow_read, languages));
            programs
                .extend([&problem.config_file, &problem.set_file].into_iter().flatten().cloned());
            programs.push(problem.root.join("judge.toml"));
            let cases = problem.cases().into_iter().flatten().flat_map(Case::files);
            for path in programs.iter().map(PathBuf::as_path).chain(cases) {
                self.stamp(path, &mut files);
            }
            self.stamp(&problem.cases_dir, &mut candidates);
            let missing = problem.cases().into_iter().flatten().flat_map(|it| &it.new_answer);
            missing.for_each(|answer| _ = candidates.stamp(answer));
        }
        (files.digest(), candidates.digest())
    }

    /// A file, or each file in a folder.
    fn stamp(&self, path: &Path, hasher: &mut Hasher) {
        if !path.is_dir() {
            hasher.stamp(path);
            return;
        }
        let counts = |entry: &DirEntry| {
            entry.depth() == 0
                || !text::is_junk(entry.file_name())
                    && !self.outputs.iter().any(|it| it == entry.path())
        };
        let root = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(counts).flatten().filter(|it| !it.file_type().is_dir()) {
            hasher.value(entry.path()).stamp(entry.path());
        }
    }
}

/// Changes with which cases there are, their files, their settings and any fault among them.
fn cases_of<'a>(problems: &'a Problems) -> Vec<Result<(Digest, Vec<&'a Settings>), String>> {
    let of = |Member { problem, .. }: &'a Member| {
        let suite = problem.suite().map_err(|error| error.to_string())?;
        let files: Vec<_> = suite.cases.iter().flat_map(Case::files).collect();
        Ok((
            Digest::of((files, &suite.faults)),
            suite.cases.iter().map(|case| &*case.settings).collect(),
        ))
    };
    problems.members.iter().map(of).collect()
}
