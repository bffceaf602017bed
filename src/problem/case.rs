//! One test: its input, its answers and its settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::settings::{Channel, Invocation, Settings};
use super::split::Origin;
use crate::base::digest::{Digest, Hasher};
use crate::base::files::shown;
use crate::base::text::is_junk;
use crate::program::unit::{Test, Tests};

#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The path below the case folder without the extension, such as `loops/03`.
    pub id: String,
    pub group: String,
    /// The other groups in which it counts.
    pub also_in: Vec<String>,
    pub kind: CaseKind,
    /// The answer's file, if there is one.
    pub answer: Option<PathBuf>,
    /// Where a missing answer belongs.
    pub new_answer: Option<PathBuf>,
    /// The answers for standard error and for `outputs`. They need not exist.
    pub more_answers: Vec<(Channel, PathBuf)>,
    /// Its `NAME.toml`, or whatever else states settings for it alone.
    pub settings_file: Option<PathBuf>,
    pub settings: Arc<Settings>,
    /// Where it is written, if it comes from `cases.split` or `cases.list`.
    pub origin: Option<Origin>,
    /// The folder of those of its files that minos wrote from a text, and that do not last.
    pub temporary: Option<Arc<Path>>,
}

#[derive(Clone, Debug, Default)]
pub enum CaseKind {
    /// The program runs on this file, and its output is checked.
    Input(PathBuf),
    /// The program runs on an empty input, as a `NAME.toml` with no input file describes.
    #[default]
    NoInput,
    /// A framework calls the program's code, so there is no input to validate and no answer to check.
    Unit(UnitTest),
}

#[derive(Clone, Debug)]
pub struct UnitTest {
    /// The tests of its group.
    pub tests: Arc<Tests>,
    /// Its place in `tests.listed`.
    pub index: usize,
    /// This digest changes with any of the group's test files.
    pub digest: Digest,
}

impl UnitTest {
    pub fn listed(&self) -> &Test {
        &self.tests.listed[self.index]
    }
}

impl Case {
    /// A case with no answer yet.
    pub fn new(id: String, group: String, input: Option<PathBuf>, settings: Arc<Settings>) -> Self {
        let kind = input.map_or(CaseKind::NoInput, CaseKind::Input);
        Self { id, group, kind, settings, ..Self::default() }
    }

    pub fn groups(&self) -> impl Iterator<Item = &str> {
        [&self.group].into_iter().chain(&self.also_in).map(String::as_str)
    }

    /// Whether it is `ID@GROUP`, another case's files under the settings of a further group.
    pub fn is_further_run(&self) -> bool {
        let mark = format!("@{}", self.group);
        self.id.ends_with(&mark) && !self.main_file().to_string_lossy().contains(&mark)
    }

    /// The answer's file, or where it belongs.
    pub fn answer_path(&self) -> PathBuf {
        let known = self.answer.as_ref().or(self.new_answer.as_ref());
        known.cloned().unwrap_or_else(|| self.input().with_extension("ans"))
    }

    /// Takes the files that were made for it at `stem`: any answer, and the input if `is_generated`.
    pub(super) fn take_made(&mut self, stem: &Path, is_generated: bool) {
        if is_generated {
            self.kind = CaseKind::Input(stem.with_extension("in"));
        }
        self.answer =
            Some(stem.with_extension("ans")).filter(|it| it.is_file()).or(self.answer.take());
    }

    pub fn has_input(&self) -> bool {
        matches!(self.kind, CaseKind::Input(_))
    }

    /// The file that a run reads as its input, which is empty where the case has none.
    pub fn input(&self) -> &Path {
        match &self.kind {
            CaseKind::Input(file) => file,
            CaseKind::NoInput | CaseKind::Unit(_) => Path::new("/dev/null"),
        }
    }

    /// The path after which a program's copy of the input is named, where that is not the input's own.
    pub fn input_name(&self) -> Option<&Path> {
        self.origin.as_ref()?.input_name.as_deref()
    }

    pub fn unit_test(&self) -> Option<&UnitTest> {
        match &self.kind {
            CaseKind::Unit(test) => Some(test),
            CaseKind::Input(_) | CaseKind::NoInput => None,
        }
    }

    /// Whether the program is run by itself and judged by what it writes, unlike in a unit test.
    pub fn checks_output(&self) -> bool {
        self.unit_test().is_none()
    }

    /// The file that stands for the case in a message or an annotation.
    pub fn main_file(&self) -> &Path {
        let file = match &self.kind {
            _ if self.origin.is_some() => self.origin.as_ref().map(|origin| &origin.file),
            CaseKind::Input(file) => Some(file),
            CaseKind::NoInput => self.settings_file.as_ref(),
            CaseKind::Unit(test) => {
                let own = test.tests.origins.get(&test.listed().file);
                own.or(test.tests.named_paths().next())
            }
        };
        file.map_or(self.input(), PathBuf::as_path)
    }

    /// Such as `tests/all.txt:12`. A case with a file to itself has no line.
    pub fn place(&self) -> String {
        let line = self.origin.as_ref().map(|origin| format!(":{}", origin.line));
        shown(self.main_file()) + &line.unwrap_or_default()
    }

    pub fn is_temporary(&self, file: &Path) -> bool {
        self.temporary.as_ref().is_some_and(|folder| file.starts_with(folder))
    }

    /// Its input and its answers, which a program must never read.
    pub fn data_files(&self) -> impl Iterator<Item = &Path> {
        let more = self.more_answers.iter().map(|(_, path)| path).filter(|path| path.exists());
        let answers = self.answer.iter().chain(more).map(PathBuf::as_path);
        let holder =
            Some(self.main_file()).filter(|it| self.origin.is_some() && *it != self.input());
        self.has_input().then(|| self.input()).into_iter().chain(answers).chain(holder)
    }

    /// Every lasting file and folder that the case is made of.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let copied = self.settings.invocation.files.iter().map(|(source, _)| source.as_path());
        let tests = self
            .unit_test()
            .into_iter()
            .flat_map(|test| test.tests.origins.values())
            .map(PathBuf::as_path);
        let stdin = self.settings.invocation.stdin.as_deref().filter(|file| file.is_file());
        let own = self.data_files().filter(|file| !self.is_temporary(file));
        own.chain(self.settings_file.as_deref()).chain(copied).chain(stdin).chain(tests)
    }

    /// The digest changes with the id, the groups, the files and the call. It holds no path, so it is
    /// the same in any copy of the problem.
    pub fn digest(&self) -> Result<Digest> {
        let Invocation { command, args, env, files, input_file, .. } = &self.settings.invocation;
        let names: Vec<_> = files.iter().map(|(_, name)| name).collect();
        let mut hasher = Hasher::default();
        let name = self.input_name().unwrap_or(self.input()).file_name();
        hasher.value((&self.id, &self.group, &self.also_in, name));
        hasher.value((args, env, names, input_file, &self.settings.expected));
        command.iter().for_each(|command| _ = hasher.value(&command.words));
        hasher.value(Vec::from_iter(self.settings.referees().map(|referee| &referee.args)));
        if let CaseKind::Unit(test) = &self.kind {
            return Ok(hasher.value((&test.listed().name, test.digest)).digest());
        }
        // What its settings file says is above, and neither a comment there nor another case in its
        // file changes anything.
        let is_own = |&path: &&Path| {
            Some(path) != self.settings_file.as_deref()
                && (self.origin.is_none() || path != self.main_file() || path == self.input())
        };
        let temporary = self.data_files().filter(|file| self.is_temporary(file));
        for path in temporary.chain(self.files().filter(is_own)) {
            hasher.value(path.extension()).tree(path, |entry| !is_junk(entry.file_name()))?;
        }
        Ok(hasher.digest())
    }

    /// The first file that it needs as an answer and lacks. Standard error needs none.
    pub fn missing_answer(&self) -> Option<PathBuf> {
        if self.settings.skip.is_some() || !self.checks_output() {
            return None;
        }
        if self.answer.is_none() && self.settings.needs_answer_file() {
            return Some(self.answer_path());
        }
        let mut files = self.more_answers.iter().filter(|(channel, _)| *channel != Channel::Stderr);
        files.find(|(_, path)| !path.exists()).map(|(_, path)| path.clone())
    }
}

/// The cases that a reader found, and what is wrong among them.
#[derive(Clone, Default)]
pub struct Suite {
    /// The cases are in case order, and may lack their answers.
    pub cases: Vec<Case>,
    /// Signs that cases have been lost. They stop a run that is meant to cover all cases.
    pub faults: Vec<String>,
    /// What does not stop a run, and still keeps the problem from being ready.
    pub gaps: Vec<String>,
    pub warnings: Vec<String>,
    /// Why no case could be read. It is kept until they are needed, since some commands need none.
    pub error: Option<String>,
}

impl Suite {
    pub fn unreadable(why: String) -> Self {
        Self { error: Some(why), ..Self::default() }
    }
}
