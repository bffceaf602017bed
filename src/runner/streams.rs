//! The standard streams of a run.

use std::fs::File;
use std::io::{self, BufRead, BufWriter, PipeReader, PipeWriter, Seek, Write};
use std::os::fd::OwnedFd;

use super::os;

/// A program's standard input.
pub enum Input<'a> {
    /// A copy that the program can seek in, map and reopen, but neither change nor trace to its
    /// source.
    CopyOf(&'a mut dyn BufRead),
    /// The other side of a dialogue.
    Pipe(PipeReader),
}

/// Each run's are made while the run before it is busy.
pub struct Streams {
    pub blank_input: File,
    pub stdout: (PipeReader, PipeWriter),
    pub stderr: (PipeReader, PipeWriter),
}

impl Streams {
    pub fn new() -> io::Result<Self> {
        Ok(Self { blank_input: os::anonymous_file()?, stdout: io::pipe()?, stderr: io::pipe()? })
    }
}

impl Input<'_> {
    pub(super) fn open(self, blank: File) -> io::Result<OwnedFd> {
        let source = match self {
            Self::CopyOf(source) => source,
            Self::Pipe(pipe) => return Ok(pipe.into()),
        };
        // A source may come in small pieces, such as the lines of a file with CRLF.
        let mut writer = BufWriter::new(&blank);
        while let chunk @ [_, ..] = source.fill_buf()? {
            let length = chunk.len();
            writer.write_all(chunk)?;
            source.consume(length);
        }
        writer.rewind()?;
        drop(writer);
        os::seal(&blank)?;
        Ok(blank.into())
    }
}
