//! A program that waits in its sandbox, and forks a run for each input. That spares the loading of
//! its libraries or the start of its interpreter, which is most of a run on a small input.
//!
//! To the sandbox it is one long run, so it is confined as any program is. But the program itself
//! reports on its forks, so no verdict may rest on what it says.
//!
//! `forker.c` or `forker.py` is the other side, and its standard error is a socket. It first sends
//! [`GREETING`]. A request is a length and the input. A reply is the wait status, microseconds, peak
//! KiB and the lengths of standard output and error, and then those two. Each number has 64 bits.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::pool::Launcher;
use super::protocol::{Job, Message};
use super::running::POLL_INTERVAL;
use super::turns::Turns;
use crate::base::interrupt;
use crate::base::units::{KIB, Limits};

const GREETING: [u8; 6] = *b"forker";
/// A program that has not greeted by then is given up. One that is linked statically never will.
const PATIENCE: Duration = Duration::from_secs(5);
/// The time of all its runs together is no concern, since each has its own limit.
const LIFETIME: Duration = Duration::from_secs(24 * 3600);

pub struct Forker<'a> {
    socket: UnixStream,
    turns: &'a Turns,
    /// The program ends when this is dropped.
    launcher: Launcher,
    /// How many entries its writable folders had before the first run.
    entries: usize,
}

impl<'a> Forker<'a> {
    /// The source of the library that a compiled program must preload.
    pub const LIBRARY: &'static str = include_str!("forker.c");
    /// What Python must run in place of a script.
    pub const SCRIPT: &'static str = include_str!("forker.py");
    /// The library reads no more.
    pub const LARGEST_INPUT: usize = 1 << 16;

    pub(super) fn start(launcher: Launcher, mut job: Job, turns: &'a Turns) -> Option<Self> {
        (job.bounds.cpu, job.bounds.wall) = (LIFETIME, LIFETIME);
        let entries = launcher.workspace.entries().ok()?;
        let (socket, theirs) = UnixStream::pair().ok()?;
        let null = File::options().read(true).write(true).open("/dev/null").ok()?;
        let streams = [null.as_fd(), null.as_fd(), theirs.as_fd()];
        launcher.channel.send(&Message::Run(job), &streams).ok()?;
        drop(theirs);
        socket.set_read_timeout(Some(POLL_INTERVAL)).ok()?;
        socket.set_write_timeout(Some(PATIENCE)).ok()?;
        let (forker, mut said) = (Self { socket, turns, launcher, entries }, [0; GREETING.len()]);
        forker.receive(&mut said, Instant::now() + PATIENCE)?;
        (said == GREETING).then_some(forker)
    }

    /// Gives the standard output and error of a run that exits with 0 within half the limits on time and
    /// memory, and leaves no file for the next to find. After any other, the forker must not be used again.
    pub fn run(&self, input: &[u8], limits: &Limits) -> Option<[Vec<u8>; 2]> {
        let (_turn, deadline) = (self.turns.shared(), Instant::now() + limits.time);
        let request = [&(input.len() as u64).to_ne_bytes(), input].concat();
        (&self.socket).write_all(&request).ok()?;
        let mut figures = [[0; 8]; 5];
        self.receive(figures.as_flattened_mut(), deadline)?;
        let [status, microseconds, kib, lengths @ ..] = figures.map(u64::from_ne_bytes);
        let is_light = Duration::from_micros(microseconds) <= limits.time / 2
            && kib <= limits.memory / 2 / KIB;
        (status == 0 && is_light && lengths.iter().all(|&it| it <= limits.output)).then_some(())?;
        let mut printed = lengths.map(|length| vec![0; length as usize]);
        printed.iter_mut().try_for_each(|bytes| self.receive(bytes, deadline))?;
        (self.launcher.workspace.entries().ok()? == self.entries).then_some(printed)
    }

    fn receive(&self, mut bytes: &mut [u8], deadline: Instant) -> Option<()> {
        while !bytes.is_empty() {
            (Instant::now() < deadline && !interrupt::requested()).then_some(())?;
            match (&self.socket).read(bytes) {
                Ok(length @ 1..) => bytes = &mut bytes[length..],
                Err(it) if matches!(it.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                _ => return None,
            }
        }
        Some(())
    }
}
