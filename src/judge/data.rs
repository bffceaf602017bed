//! Inputs and answers, read as the clean files that they were meant to be.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::trial::Data;
use crate::base::files;
use crate::base::sync::lock;
use crate::base::text::{self, Cleaned, Encoding, NUL_HINT};
use crate::base::units::{GIB, format_size};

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
