//! A position in a stream, with a bounded window of the bytes around it.

use std::io::{self, Read};

use super::place::{Place, Position};

/// How far a cursor can always look back, and so the longest token that counts as a number.
pub const REACH: usize = 4096;

/// How much of what follows a difference is read to explain it.
const SAMPLE: usize = 32 * 1024;

/// The buffer starts small, since most answers are, and grows while reads fill it.
const SMALLEST_BUFFER: usize = 256;
const LARGEST_BUFFER: usize = 128 * 1024;

pub struct Cursor<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    at: usize,
    filled: usize,
    ended: bool,
    /// How many bytes came before the buffer, and where they led.
    dropped: u64,
    origin: Position,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        let buffer = vec![0; SMALLEST_BUFFER];
        Self { source, buffer, at: 0, filled: 0, ended: false, dropped: 0, origin: Position::START }
    }

    /// The bytes from here on: at least `wanted` of them, unless the stream ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> io::Result<&[u8]> {
        while self.filled - self.at < wanted && !self.ended {
            self.read_more()?;
        }
        Ok(&self.buffer[self.at..self.filled])
    }

    pub fn behind(&self) -> &[u8] {
        &self.buffer[..self.at]
    }

    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead(1)?.first().copied())
    }

    pub fn advance(&mut self, length: usize) {
        self.at += length;
    }

    /// Returns the first byte that is not skipped.
    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.ahead(1)?;
            let length = ahead.iter().take_while(|&&byte| skip(byte)).count();
            let next = ahead.get(length).copied();
            self.at += length;
            if next.is_some() || length == 0 {
                return Ok(next);
            }
        }
    }

    pub fn offset(&self) -> u64 {
        self.dropped + self.at as u64
    }

    /// Goes back to an earlier offset, or as near as the window allows.
    pub fn return_to(&mut self, offset: u64) {
        self.at = offset.saturating_sub(self.dropped) as usize;
    }

    pub fn place(&mut self) -> io::Result<Place> {
        self.ahead(SAMPLE)?;
        // Cut by size alone, so that what is shown does not depend on how the reads fell.
        let (start, end) = (self.at.saturating_sub(REACH), self.filled.min(self.at + SAMPLE));
        let origin = self.origin.after(&self.buffer[..start]);
        let is_complete = self.filled - self.at < SAMPLE;
        Ok(Place::new(self.buffer[start..end].to_vec(), self.at - start, origin, is_complete))
    }

    /// The rest of the stream, from the start of the line that is `lines` above this one, or from
    /// as far back as the cursor reaches.
    pub fn back_by_lines(mut self, lines: u64) -> impl Read + 'a {
        let reach = self.at.saturating_sub(REACH);
        let end = memchr::memrchr_iter(b'\n', &self.buffer[reach..self.at]).nth(lines as usize);
        self.buffer.truncate(self.filled);
        self.buffer.drain(..end.map_or(reach, |end| reach + end + 1));
        io::Cursor::new(self.buffer).chain(self.source.take(if self.ended { 0 } else { u64::MAX }))
    }

    fn read_more(&mut self) -> io::Result<()> {
        if self.filled == self.buffer.len() {
            self.make_room();
        }
        match self.source.read(&mut self.buffer[self.filled..]) {
            Ok(0) => self.ended = true,
            Ok(length) => self.filled += length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn make_room(&mut self) {
        if self.buffer.len() < LARGEST_BUFFER {
            self.buffer.resize(self.buffer.len() * 8, 0);
            return;
        }
        let old = self.at.saturating_sub(2 * REACH);
        self.origin = self.origin.after(&self.buffer[..old]);
        self.buffer.copy_within(old..self.filled, 0);
        self.dropped += old as u64;
        self.at -= old;
        self.filled -= old;
    }
}
