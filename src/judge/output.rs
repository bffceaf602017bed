//! What is kept of a program's output.

use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::problem::Channel;
use crate::runner::Outcome;

/// How much of an output stays in memory.
const HEAD: usize = 1 << 20;

pub struct Output {
    /// The start of the main output: standard output, or the file that is judged in its place.
    pub head: Vec<u8>,
    pub whole: Option<SpooledTempFile>,
    pub length: usize,
    /// What else the case checks, as far as the program wrote it.
    pub more: Vec<(Channel, Vec<u8>)>,
}

impl Output {
    pub fn new(keep_whole: bool) -> Self {
        let whole = keep_whole.then(|| SpooledTempFile::new(HEAD));
        Self { head: Vec::new(), whole, length: 0, more: Vec::new() }
    }

    /// A reader of `source` that keeps what passes through it.
    pub fn tap<R: Read>(&mut self, source: R) -> Tap<'_, R> {
        Tap { source, kept: self }
    }

    pub fn keep(&mut self, bytes: &[u8]) -> io::Result<()> {
        let room = HEAD - self.head.len();
        self.head.extend_from_slice(&bytes[..bytes.len().min(room)]);
        self.length += bytes.len();
        self.whole.as_mut().map_or(Ok(()), |whole| whole.write_all(bytes))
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
