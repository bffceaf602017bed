//! Waits until the program, the cases or the configuration change.
//!
//! It compares file stamps by name instead of asking the system for events. So a file that an
//! editor replaces by renaming, or a folder that is made anew, is still seen, and it works on
//! container and network mounts, which send no events.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use crate::base::{interrupt, text};
use crate::problem::Problem;
use crate::program::{Role, Source, code_in};

const TICK: Duration = Duration::from_millis(100);
/// Rests this many times as long as a look took, which bounds the share of a core that it uses.
const REST: u32 = 10;

pub struct Watch<'a> {
    problem: &'a Problem,
    source: &'a Source,
    /// What minos itself writes, which must not set off another run.
    reports: &'a [PathBuf],
    seen: u64,
}

impl<'a> Watch<'a> {
    /// Changes count from now, so start it before a run and none is missed during one.
    pub fn start(problem: &'a Problem, source: &'a Source, reports: &'a [PathBuf]) -> Self {
        let mut watch = Self { problem, source, reports, seen: 0 };
        watch.seen = watch.look();
        watch
    }

    /// Returns once something has changed and then stayed still, as after the last step of a save.
    pub fn wait(self) -> Result<()> {
        let mut last = self.seen;
        loop {
            let started = Instant::now();
            let now = self.look();
            if now == last && now != self.seen {
                return Ok(());
            }
            last = now;
            let until = Instant::now() + (started.elapsed() * REST).max(TICK);
            while Instant::now() < until {
                interrupt::check()?;
                thread::sleep(TICK);
            }
        }
    }

    fn look(&self) -> u64 {
        let mut stamps = Stamps { hasher: DefaultHasher::new(), reports: self.reports };
        let languages = &self.problem.languages;
        let referees: BTreeSet<PathBuf> = (self.problem.referees())
            .flat_map(|referee| referee.origins(languages, Role::Tool))
            .collect();
        let program = self.source.origins(languages, Role::Submission);
        let allowed = code_in(&self.problem.allow_read, languages);
        program.iter().chain(&referees).chain(&allowed).for_each(|path| stamps.tree(path));
        self.problem.config_file.iter().for_each(|file| stamps.file(file));
        // A new one may be nearer than the one in use.
        let here = std::env::current_dir().unwrap_or_default();
        for folder in here.ancestors().chain([self.problem.root.as_path()]) {
            stamps.file(&folder.join("judge.toml"));
        }
        stamps.cases(self.problem);
        stamps.hasher.finish()
    }
}

struct Stamps<'a> {
    hasher: DefaultHasher,
    reports: &'a [PathBuf],
}

impl Stamps<'_> {
    fn file(&mut self, path: &Path) {
        let stamp =
            path.metadata().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        (path, stamp.ok()).hash(&mut self.hasher);
    }

    fn tree(&mut self, root: &Path) {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let reports = self.reports;
        let counts = |entry: &DirEntry| {
            entry.depth() == 0
                || !text::is_junk(entry.file_name()) && !reports.iter().any(|r| r == entry.path())
        };
        let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(counts);
        for entry in entries.flatten().filter(|entry| !entry.file_type().is_dir()) {
            self.file(entry.path());
        }
    }

    /// Only the files that are cases, since logs and reports may lie among them.
    fn cases(&mut self, problem: &Problem) {
        // A package's cases were listed when it was read, so a new one shows only as a file.
        if problem.package.is_some() {
            return self.tree(&problem.cases_dir);
        }
        let survey = match problem.survey() {
            Ok(survey) => survey,
            Err(error) => return format!("{error:#}").hash(&mut self.hasher),
        };
        survey.faults.hash(&mut self.hasher);
        for case in survey.cases {
            case.answer.iter().chain([&case.input]).for_each(|file| self.file(file));
            if let Some(invocation) = case.invocation {
                format!("{invocation:?}").hash(&mut self.hasher);
                invocation.files.iter().for_each(|(from, _)| self.tree(from));
            }
        }
    }
}
