//! What is kept of a program's output.

use std::io::{self, Read, Seek, Write};

use anyhow::Result;
use tempfile::SpooledTempFile;

use super::classify;
use crate::base::digest::{Digest, Hasher};
use crate::problem::{Case, Channel};
use crate::runner::Outcome;

/// How much of an output stays in memory.
const HEAD: usize = 1 << 20;
/// How much of the start and the end of an output a failure shows.
const OUTPUT_SHOWN: (usize, usize) = (2 << 10, 4 << 10);
/// The same for standard error, whose start has a stack where the program crashed.
const STDERR_SHOWN: (usize, usize) = (8 << 10, 4 << 10);
/// How far from the end of standard error a traceback is looked for.
const LONGEST_TRACEBACK: usize = 256 << 10;
/// A report of a crash with more lines than this is shown from a few lines before its start.
const LONG_REPORT: usize = 10;
const LINES_BEFORE_A_REPORT: usize = 5;

#[derive(Default)]
pub struct Output {
    /// The start of the main output: standard output, or the file that is judged in its place.
    pub head: Vec<u8>,
    /// The end of what follows `head`.
    tail: Vec<u8>,
    pub whole: Option<SpooledTempFile>,
    pub length: usize,
    /// What else the case checks, as far as the program wrote it.
    pub more: Vec<(Channel, Vec<u8>)>,
    /// What a failure shows of standard output, where a file is judged in its place.
    pub printed: Option<String>,
    /// Where the whole output is kept, this is the start of a dialogue. Each line begins with `<` if the
    /// interactor wrote it, and with `>` if the program did.
    pub interaction: Vec<u8>,
}

impl Output {
    /// A digest of all that is checked in `case`.
    pub fn digest_for(&mut self, case: &Case) -> Result<Digest> {
        let mut hasher = Hasher::default();
        self.copy_to(0, &mut hasher)?;
        Ok(hasher.value(&self.more[..case.more_answers.len().min(self.more.len())]).digest())
    }
    pub fn new(keep_whole: bool) -> Self {
        Self { whole: keep_whole.then(|| SpooledTempFile::new(HEAD)), ..Self::default() }
    }

    /// A reader of `source` that keeps what passes through it.
    pub fn tap<R: Read>(&mut self, source: R) -> Tap<'_, R> {
        Tap { source, kept: self }
    }

    pub fn keep(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (start, rest) = bytes.split_at(bytes.len().min(HEAD - self.head.len()));
        self.head.extend_from_slice(start);
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(OUTPUT_SHOWN.1)..]);
        self.tail.drain(..self.tail.len().saturating_sub(OUTPUT_SHOWN.1));
        self.length += bytes.len();
        self.whole.as_mut().map_or(Ok(()), |whole| whole.write_all(bytes))
    }

    /// The main output, or the start and the end of a long one.
    pub fn shown(&self) -> String {
        ends(&[&self.head[..], &self.tail].concat(), OUTPUT_SHOWN)
    }

    /// Writes the main output from `start` on, if it was kept whole.
    pub fn copy_to(&mut self, start: usize, target: &mut dyn Write) -> io::Result<()> {
        let Some(whole) = &mut self.whole else { return Ok(()) };
        whole.seek(io::SeekFrom::Start(start as u64))?;
        io::copy(whole, target).map(drop)
    }
}

pub struct Tap<'a, R> {
    source: R,
    kept: &'a mut Output,
}

impl<R: Read> Read for Tap<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.kept.keep(&buffer[..length])?;
        Ok(length)
    }
}

/// All that was kept of standard error: its start, and its end where that is not in the start.
pub fn kept_stderr(outcome: &Outcome) -> String {
    let (head, tail) = (&outcome.stderr_head[..], &outcome.stderr_tail[..]);
    let kept = if head.ends_with(tail) { head.to_vec() } else { [head, tail].join(&b'\n') };
    String::from_utf8_lossy(&kept).into_owned()
}

/// Standard error as a failure shows it. A long report of a crash gives its reason first, so what
/// the program wrote long before it makes way.
pub fn shown_stderr(stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let (text, report) = match classify::sanitizer_report(&stderr) {
        Some(report) => {
            // The map of memory that ends a report is long, and says nothing of the source.
            let start = stderr.len() - report.len();
            let length = report.find("\nShadow bytes around").map_or(report.len(), |end| end + 1);
            (&stderr[..start + length], Some(start))
        }
        None if stderr.lines().nth(LONG_REPORT).is_some() => {
            let far = stderr.len().saturating_sub(LONGEST_TRACEBACK);
            let far = (far..).find(|&at| stderr.is_char_boundary(at)).unwrap_or(0);
            (&*stderr, classify::uncaught_error_start(&stderr[far..]).map(|start| far + start))
        }
        None => (&*stderr, None),
    };
    let from = (report.filter(|&start| text[start..].lines().nth(LONG_REPORT).is_some()))
        .map(|start| {
            let near = start.saturating_sub(STDERR_SHOWN.0 / 8);
            let mut line_ends = memchr::memrchr_iter(b'\n', &text.as_bytes()[near..start]);
            line_ends.nth(LINES_BEFORE_A_REPORT).map_or(near, |end| near + end + 1)
        })
        .unwrap_or(0);
    let note = if from > 0 { LEFT_OUT } else { "" };
    note.to_owned() + &ends(&text.as_bytes()[from..], STDERR_SHOWN)
}

const LEFT_OUT: &str = "[… text is left out here; --keep-output DIR saves it]\n";

/// At most so many bytes of the start and of the end, in whole lines where these are short.
fn ends(text: &[u8], (first, last): (usize, usize)) -> String {
    if text.len() <= first + last {
        return String::from_utf8_lossy(text).into_owned();
    }
    let (start, end) = (&text[..first], &text[text.len() - last..]);
    let start =
        &start[..memchr::memrchr(b'\n', start).filter(|&at| at > first / 2).unwrap_or(first)];
    let end = &end[memchr::memchr(b'\n', end).filter(|&at| at < last / 2).map_or(0, |at| at + 1)..];
    format!("{}\n{LEFT_OUT}{}", String::from_utf8_lossy(start), String::from_utf8_lossy(end))
}
