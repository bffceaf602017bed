//! A program in mid-run, whose standard output is read as a stream.

use std::fs::File;
use std::io;
use std::io::{BufRead, BufWriter, PipeReader, Read, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags};

use super::channel::{stay_awake_for, wait_for};
use super::os;
use super::outcome::{Exit, HeadAndTail, Outcome, Overloaded, Stop};
use super::pool::{Launcher, Streams, lost};
use super::protocol::{Event, Job, Message};
use super::request::ErrorStream;
use super::sample::Activity;
use crate::base::store::Store;
use crate::base::{interrupt, store};

/// The longest that Ctrl-C goes unnoticed.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// What a pipe holds unless it is enlarged.
pub const PIPE_BYTES: usize = 64 << 10;
/// The bytes that are kept of each end of a standard error that is not checked.
const STDERR_END: usize = 1 << 20;

/// The status with which a shell says that a program is not installed.
const NOT_FOUND: i32 = 127;

/// Tells the store what each run of a cell has seen.
pub(super) struct Witness<'a> {
    pub store: &'a Store,
    /// All that a run may see. It is absent where no work is watched.
    pub stated: Option<Arc<[store::Input]>>,
}

impl Witness<'_> {
    fn report(&self, outcome: &Outcome, recorded: Option<Vec<store::Input>>) {
        let Some(stated) = &self.stated else { return };
        match outcome.exit {
            Exit::NotStarted(_) | Exit::Code(NOT_FOUND) => store::distrust(),
            _ => self.store.report(recorded.unwrap_or_else(|| stated.to_vec())),
        }
    }
}

pub struct Running<'a> {
    witness: &'a Witness<'a>,
    recorded: Option<Vec<store::Input>>,
    launcher: &'a Launcher,
    must_discard: &'a mut bool,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    stderr_kept: HeadAndTail,
    stderr_whole: Vec<u8>,
    /// The bytes that were taken from the middle of `stderr_whole`, unless all of it is kept.
    stderr_dropped: Option<usize>,
    printed: u64,
    output_limit: u64,
    outcome: Option<Outcome>,
    starved: bool,
    is_eager: bool,
    /// The answer to the latest probe.
    activity: Option<Activity>,
}

/// Which of a run's descriptors are ready.
#[derive(Clone, Copy, Default)]
pub(super) struct Ready {
    launcher: Polled,
    stdout: Polled,
    stderr: Polled,
}

impl Ready {
    pub fn has_output(self) -> bool {
        [self.stdout, self.stderr].into_iter().flatten().any(|events| !events.is_empty())
    }
}

/// `None` where the descriptor was not polled.
type Polled = Option<PollFlags>;

impl<'a> Running<'a> {
    pub(super) fn start(
        launcher: &'a mut Launcher,
        must_discard: &'a mut bool,
        witness: &'a Witness<'a>,
        job: Job,
        input: Input,
        error_stream: ErrorStream,
    ) -> Result<Self> {
        let streams = launcher.next_streams.take().map_or_else(Streams::new, Ok);
        let Streams { blank_input, stdout: (stdout, their_stdout), stderr: (stderr, their_stderr) } =
            streams.context("cannot make a pipe; lower --jobs")?;
        let input = input.open(blank_input).context("cannot pass on the input")?;
        let output_limit = job.bounds.output;
        *must_discard = true;
        let is_merged = error_stream == ErrorStream::Merged;
        let their_stderr = if is_merged { &their_stdout } else { &their_stderr };
        let streams = [input.as_fd(), their_stdout.as_fd(), their_stderr.as_fd()];
        launcher.channel.send(&Message::Run(job), &streams).map_err(lost)?;
        launcher.next_streams = Streams::new().ok();
        Ok(Self {
            witness,
            recorded: None,
            is_eager: launcher.is_eager,
            launcher,
            must_discard,
            stdout: Some(stdout),
            stderr: (!is_merged).then_some(stderr),
            stderr_whole: Vec::new(),
            stderr_dropped: (error_stream != ErrorStream::Kept).then_some(0),
            stderr_kept: HeadAndTail::default(),
            printed: 0,
            output_limit,
            outcome: None,
            starved: false,
            activity: None,
        })
    }

    /// Waits for the end, discarding any output that was not read. The error is [`Overloaded`]
    /// if the machine did not let the program get there.
    pub fn finish(mut self) -> Result<Outcome> {
        let mut discarded = Vec::new();
        while !self.is_over() {
            if self.stdout.is_some() {
                discarded.resize(PIPE_BYTES, 0);
            }
            self.step(&mut discarded)?;
        }
        let mut outcome = self.outcome.take().context("the sandbox failed: it gave no outcome")?;
        *self.must_discard = false;
        ensure!(!self.starved, Overloaded { cpu: outcome.cpu, wall: outcome.wall });
        self.witness.report(&outcome, self.recorded.take());
        if self.printed > self.output_limit {
            outcome.stopped = Some(Stop::Output);
        }
        self.shorten_stderr(0);
        if let Some(dropped @ 1..) = self.stderr_dropped {
            let note = format!("\n[… {dropped} bytes are left out]\n");
            self.stderr_whole.splice(STDERR_END..STDERR_END, note.bytes());
        }
        (outcome.stderr_head, outcome.stderr_tail) = (self.stderr_kept.head, self.stderr_kept.tail);
        outcome.stderr_whole = self.stderr_whole;
        Ok(outcome)
    }

    pub(super) fn stop(&self) -> Result<()> {
        self.launcher.channel.send(&Message::Stop, &[]).map_err(lost)
    }

    /// Adds `charge` to its idle time, and asks what it is doing.
    pub(super) fn probe(&mut self, charge: Duration) -> Result<()> {
        self.activity = None;
        match self.outcome {
            Some(_) => Ok(()),
            None => self.launcher.channel.send(&Message::Probe { charge }, &[]).map_err(lost),
        }
    }

    /// The answer to the latest probe. A program that has ended gives none.
    pub(super) fn activity(&self) -> Option<Activity> {
        self.activity
    }

    pub(super) fn has_closed_stdout(&self) -> bool {
        self.stdout.is_none()
    }

    /// How the program ended, once it and all its children have.
    pub(super) fn ended(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    pub(super) fn is_over(&self) -> bool {
        self.outcome.is_some() && self.stdout.is_none() && self.stderr.is_none()
    }

    fn step(&mut self, buffer: &mut [u8]) -> Result<usize> {
        // A small run ends just after its first output.
        if self.printed > 0 && std::mem::take(&mut self.is_eager) && self.outcome.is_none() {
            stay_awake_for(&self.launcher.channel)?;
        }
        let mut fds = Vec::with_capacity(3);
        self.watch(true, &mut fds);
        wait_for(&mut fds, Some(self.poll_timeout(true)))?;
        let ready = self.ready(true, &mut fds.iter());
        self.advance(ready, buffer)
    }

    /// After the end, what is in the pipes is all there is, even if some outsider holds them open.
    pub(super) fn poll_timeout(&self, with_stdout: bool) -> Duration {
        let draining = self.stderr.is_some() || (with_stdout && self.stdout.is_some());
        if self.outcome.is_some() && draining { Duration::ZERO } else { POLL_INTERVAL }
    }

    pub(super) fn watch<'fd>(&'fd self, with_stdout: bool, fds: &mut Vec<PollFd<'fd>>) {
        let launcher = self.outcome.is_none().then(|| self.launcher.channel.as_fd());
        let stdout = self.stdout.as_ref().filter(|_| with_stdout).map(AsFd::as_fd);
        let stderr = self.stderr.as_ref().map(AsFd::as_fd);
        let watched = [launcher, stdout, stderr].into_iter().flatten();
        fds.extend(watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)));
    }

    /// Takes the descriptors that [`watch`](Self::watch) added, in its order.
    pub(super) fn ready(&self, with_stdout: bool, fds: &mut std::slice::Iter<PollFd>) -> Ready {
        let mut next = |watched: bool| watched.then(|| fds.next().map(PollFd::revents)).flatten();
        Ready {
            launcher: next(self.outcome.is_none()),
            stdout: next(with_stdout && self.stdout.is_some()),
            stderr: next(self.stderr.is_some()),
        }
    }

    /// Handles what is ready, and returns how much standard output it put in `buffer`.
    pub(super) fn advance(&mut self, ready: Ready, buffer: &mut [u8]) -> Result<usize> {
        interrupt::check()?;
        if ready.launcher.is_some_and(|events| !events.is_empty()) {
            match self.launcher.reply()?.0 {
                Event::Activity(activity) => self.activity = Some(activity),
                Event::Ended { outcome, starved, seen } => {
                    (self.outcome, self.starved, self.recorded) = (Some(outcome), starved, seen);
                }
            }
        }
        // The pipes are polled after the launcher, so one that was empty then has no more to come.
        let ended = self.outcome.is_some();
        if has_data(&mut self.stderr, ready.stderr, ended) {
            self.read_stderr()?;
        }
        match has_data(&mut self.stdout, ready.stdout, ended) {
            true => self.read_stdout(buffer),
            false => Ok(0),
        }
    }

    fn read_stderr(&mut self) -> Result<()> {
        let mut chunk = [0; PIPE_BYTES / 4];
        let length = read_pipe(&mut self.stderr, &mut chunk)?;
        self.stderr_kept.push(&chunk[..length]);
        self.stderr_whole.extend_from_slice(&chunk[..length]);
        self.shorten_stderr(STDERR_END);
        if self.stderr_dropped.is_none() {
            self.printed += length as u64;
            if self.printed > self.output_limit {
                self.stop()?;
                self.stderr = None;
            }
        }
        Ok(())
    }

    /// Drops what lies between the two ends, once that is more than `slack` bytes.
    fn shorten_stderr(&mut self, slack: usize) {
        let excess = self.stderr_whole.len().saturating_sub(2 * STDERR_END);
        if let Some(dropped) = self.stderr_dropped.as_mut().filter(|_| excess > slack) {
            self.stderr_whole.drain(STDERR_END..STDERR_END + excess);
            *dropped += excess;
        }
    }

    fn read_stdout(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let length = read_pipe(&mut self.stdout, buffer)?;
        let before = self.printed;
        self.printed += length as u64;
        if self.printed > self.output_limit {
            self.stop()?;
            self.stdout = None;
        } else if let Some(pipe) = &self.stdout
            && (before..self.printed).contains(&(PIPE_BYTES as u64))
        {
            os::enlarge_pipe(pipe);
        }
        Ok(length)
    }
}

/// Closes a pipe that has come to its end.
fn has_data(pipe: &mut Option<PipeReader>, seen: Polled, ended: bool) -> bool {
    let Some(events) = seen else { return false };
    let has_data = events.contains(PollFlags::IN);
    if !has_data && (ended || !events.is_empty()) {
        *pipe = None;
    }
    has_data
}

fn read_pipe(pipe: &mut Option<PipeReader>, buffer: &mut [u8]) -> io::Result<usize> {
    let Some(reader) = pipe else { return Ok(0) };
    let length = rustix::io::retry_on_intr(|| rustix::io::read(&*reader, &mut *buffer))?;
    if length == 0 {
        *pipe = None;
    }
    Ok(length)
}

impl Read for Running<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.stdout.is_some() && !buffer.is_empty() {
            match self.step(buffer).map_err(io::Error::other)? {
                0 => {}
                length => return Ok(length),
            }
        }
        Ok(0)
    }
}

/// A program's standard input.
pub enum Input<'a> {
    /// A copy that the program can seek in, map and reopen, but neither change nor trace to its
    /// source.
    CopyOf(&'a mut dyn BufRead),
    /// The other side of a dialogue.
    Pipe(PipeReader),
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
