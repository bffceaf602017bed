//! What one run of a program is given and what is expected of it. Inputs and answers are read as
//! the clean files that they were meant to be.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::classify::Ending;
use crate::base::files;
use crate::base::sync::lock;
use crate::base::text::{self, Cleaned, Encoding, NUL_HINT};
use crate::base::units::{GIB, KIB, Limits, format_size, millis};
use crate::compare::{Extract, Mode};
use crate::problem::{Case, Channel, Names, Settings, Stderr, placeholders_in};
use crate::result::{CaseResult, Verdict};
use crate::runner::{Bounds, Command};

#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    File(&'a Path),
    /// These bytes are always passed on as they are.
    Bytes(&'a [u8]),
    /// What a regular expression captures from the lines of a file.
    Captures(&'a Path, &'a Extract),
}

impl Data<'_> {
    /// The most bytes that it holds as it is stored.
    pub(super) fn size(self) -> u64 {
        match self {
            Self::File(path) | Self::Captures(path, _) => path.metadata().map_or(0, |it| it.len()),
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }

    pub(super) fn unreadable(self) -> String {
        match self {
            Self::File(path) | Self::Captures(path, _) => {
                format!("cannot read {}", files::shown(path))
            }
            Self::Bytes(_) => "cannot pass on the data".to_owned(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub id: &'a str,
    pub group: &'a str,
    pub also_in: &'a [String],
    pub settings: &'a Settings,
    pub input: Data<'a>,
    /// The path that the input goes by, if its file is a draft or a temporary one under another name.
    pub destination: Option<&'a Path>,
    /// Without an answer, any output is accepted.
    pub answer: Option<Data<'a>>,
    /// Without these answers, standard error and other files may hold anything.
    pub more_answers: &'a [(Channel, PathBuf)],
    /// The files that a referee left in its feedback folder in the pass before.
    pub notes: &'a [(OsString, Vec<u8>)],
    /// The trial's files that are legacy text are turned from this encoding into UTF-8.
    pub decodes: Option<Encoding>,
}

impl<'a> Trial<'a> {
    pub fn new(settings: &'a Settings, input: Data<'a>, answer: Option<Data<'a>>) -> Self {
        Self {
            id: "",
            group: "",
            also_in: &[],
            settings,
            input,
            destination: None,
            answer,
            more_answers: &[],
            notes: &[],
            decodes: None,
        }
    }

    /// The same run, with any output accepted.
    pub fn unchecked(self) -> Self {
        Self { answer: None, more_answers: &[], ..self }
    }

    /// Fills in the placeholders of a command. `input` is the input's path as the program sees it.
    pub(super) fn fill_in(&self, command: &mut Command, input: &Path) {
        let names = Names::new(input, self.id);
        let is_shell = |word: &OsStr| {
            let name = Path::new(word).file_name().unwrap_or_default();
            ["sh", "bash", "dash", "zsh"].iter().any(|shell| name == *shell)
        };
        let (mut in_shell, mut is_script) = (is_shell(command.program.as_os_str()), false);
        for arg in &mut command.args {
            let Some(word) = arg.to_str() else { continue };
            let filled =
                if is_script { names.fill_script(word) } else { names.fill_argument(word) };
            is_script = in_shell && word.starts_with('-') && word.ends_with('c');
            in_shell |= is_shell(arg);
            *arg = filled.into();
        }
        for (name, value) in &mut command.env {
            if let Some(stated) = name.to_str().and_then(|it| self.settings.invocation.env.get(it))
            {
                *value = names.fill(stated).into();
            }
        }
    }

    pub(super) fn ending(&self) -> Ending {
        let expected = &self.settings.expected;
        let has_error_answer = match expected.stderr {
            Stderr::Ignore => false,
            Stderr::Check => !self.more_answers.is_empty(),
            Stderr::Merge => {
                let compares_all =
                    !matches!(self.settings.mode(), None | Some(Mode::Any | Mode::Contains));
                self.answer.is_some() && compares_all && self.settings.extract.is_none()
            }
        };
        Ending { status: expected.status, has_error_answer }
    }

    pub(super) fn bounds(&self, time_factor: f64) -> Bounds {
        let limits = self.settings.limits;
        Bounds::from(&Limits { time: limits.time.mul_f64(time_factor), ..limits })
    }

    /// A result with no run behind it.
    pub(super) fn unmeasured(
        &self,
        time_factor: f64,
        verdict: Verdict,
        message: String,
    ) -> CaseResult {
        CaseResult {
            id: self.id.to_owned(),
            group: self.group.to_owned(),
            also_in: self.also_in.to_vec(),
            verdict,
            message,
            time_limit_ms: millis(self.bounds(time_factor).cpu),
            memory_limit_kib: self.settings.limits.memory / KIB,
            hidden: self.settings.hidden,
            ..CaseResult::default()
        }
    }
}

/// Whether a command names the input's file, so that the input is not also standard input.
pub(super) fn names_input(command: &Command) -> bool {
    let has = |word: &OsString, wanted: &[&str]| {
        word.to_str().is_some_and(|word| placeholders_in(word).any(|it| wanted.contains(&it)))
    };
    command.args.iter().any(|arg| has(arg, &["{input}", "{name}", "{stem}"]))
        || command.env.iter().any(|(_, value)| has(value, &["{input}"]))
}

impl<'a> From<&'a Case> for Trial<'a> {
    fn from(case: &'a Case) -> Self {
        let answer = match &case.settings.answer_lines {
            Some(lines) => Some(Data::Captures(case.input(), lines)),
            None => case.answer.as_deref().map(Data::File),
        };
        Self {
            id: &case.id,
            group: &case.group,
            also_in: &case.also_in,
            destination: case.input_name(),
            more_answers: &case.more_answers,
            ..Self::new(&case.settings, Data::File(case.input()), answer)
        }
    }
}

/// An input is held in memory while its program runs.
const LARGEST_INPUT: u64 = 2 * GIB;

/// What was noticed about files as they were read.
#[derive(Default)]
pub struct Repairs {
    /// The files that were mended, with how.
    mended: Mutex<BTreeMap<PathBuf, String>>,
    with_nul: Mutex<BTreeSet<PathBuf>>,
    /// Whether mending is routine, and not worth a warning.
    is_expected: bool,
}

impl Repairs {
    pub fn new(is_expected: bool) -> Self {
        Self { is_expected, ..Self::default() }
    }

    /// Binary data is ordinary, so NUL is mentioned only as a possible cause of a failure.
    pub fn warnings(&self, any_failed: bool) -> impl Iterator<Item = String> + use<> {
        let with_nul = lock(&self.with_nul);
        let nul = with_nul.first().filter(|_| any_failed).map(|first| {
            format!(
                "{} was taken for binary data: it {NUL_HINT} if it is text",
                files::shown(first)
            )
        });
        self.mended_warning().into_iter().chain(nul)
    }

    fn mended_warning(&self) -> Option<String> {
        let repairs = lock(&self.mended);
        let (first, how) = repairs.first_key_value().filter(|_| !self.is_expected)?;
        let first = files::shown(first);
        let which = match repairs.len() - 1 {
            0 => "it was".to_owned(),
            more => format!("it and {more} more were"),
        };
        Some(format!("{first} has {how}; {which} read as plain text with LF line ends"))
    }
}

/// Notes its repairs when it is dropped.
struct Mended<'a> {
    reader: Cleaned<File>,
    path: &'a Path,
    repairs: &'a Repairs,
}

impl Read for Mended<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl BufRead for Mended<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.reader.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.reader.consume(amount);
    }
}

impl Drop for Mended<'_> {
    fn drop(&mut self) {
        if let Some(how) = self.reader.repairs() {
            lock(&self.repairs.mended).insert(self.path.to_owned(), how);
        } else if self.reader.has_nul() {
            lock(&self.repairs.with_nul).insert(self.path.to_owned());
        }
    }
}

/// Opens data by one trial's rules.
#[derive(Clone, Copy)]
pub struct Opener<'a> {
    /// `None` leaves bytes alone.
    pub repairs: Option<&'a Repairs>,
    pub decodes: Option<Encoding>,
}

impl<'a> Opener<'a> {
    pub const VERBATIM: Self = Self { repairs: None, decodes: None };

    pub fn open(self, data: Data<'a>) -> Result<Box<dyn BufRead + 'a>> {
        match data {
            Data::Bytes(bytes) => Ok(Box::new(bytes)),
            Data::File(path) => self.read(files::open(path)?, path),
            Data::Captures(path, lines) => {
                let text = self.head(Data::File(path), LARGEST_INPUT)?;
                Ok(Box::new(io::Cursor::new(lines.captures(&text))))
            }
        }
    }

    /// As [`open`](Self::open), for a program's standard input.
    pub fn input(self, data: Data<'a>) -> Result<Box<dyn BufRead + 'a>> {
        let Data::File(path) = data else { return self.open(data) };
        let file = files::open(path)?;
        ensure!(
            file.metadata()?.len() <= LARGEST_INPUT,
            "{} is larger than the limit of {} for one input; split the case",
            files::shown(path),
            format_size(LARGEST_INPUT)
        );
        self.read(file, path)
    }

    fn read(self, file: File, path: &'a Path) -> Result<Box<dyn BufRead + 'a>> {
        let bytes: Box<dyn BufRead> = match self.repairs {
            None => Box::new(BufReader::new(file)),
            Some(repairs) => Box::new(Mended { reader: Cleaned::new(file), path, repairs }),
        };
        Ok(match self.decodes {
            Some(encoding) if !legacy_lines(path)?.is_empty() => {
                Box::new(BufReader::new(encoding.reader(bytes)))
            }
            _ => bytes,
        })
    }

    /// At most the first `length` bytes.
    pub fn head(self, data: Data<'a>, length: u64) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.open(data)?.take(length).read_to_end(&mut head).with_context(|| data.unreadable())?;
        Ok(head)
    }

    pub fn save(self, data: Data<'a>, path: &Path) -> Result<()> {
        let mut source = self.open(data)?;
        File::create_new(path)
            .and_then(|mut file| io::copy(&mut source, &mut file))
            .context("cannot put a case's file in the working folder")?;
        Ok(())
    }
}

pub fn legacy_lines(path: &Path) -> Result<Vec<u8>> {
    Ok(text::legacy_lines(BufReader::new(files::open(path)?))?)
}
