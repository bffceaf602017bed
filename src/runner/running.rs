//! A program in mid-run, whose standard output is read as a stream.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags};

use super::channel::wait_for;
use super::handle::{Launcher, lost};
use super::outcome::Ends;
use super::request::{Job, Request};
use super::streams::Streams;
use super::{Input, Outcome, Stop, os};
use crate::base::interrupt;

/// The longest that Ctrl-C goes unnoticed.
pub const PATIENCE: Duration = Duration::from_millis(100);
/// What a pipe holds unless it is enlarged.
pub const PIPE_BYTES: usize = 64 << 10;

pub struct Running<'a> {
    launcher: &'a Launcher,
    unfit: &'a mut bool,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    stderr_ends: Ends,
    printed: u64,
    output_limit: u64,
    outcome: Option<Outcome>,
}

/// Which of a run's descriptors have something to say.
#[derive(Clone, Copy, Default)]
pub(super) struct Ready {
    launcher: PollFlagsSeen,
    stdout: PollFlagsSeen,
    stderr: PollFlagsSeen,
}

/// `None` where the descriptor was not polled.
type PollFlagsSeen = Option<PollFlags>;

impl<'a> Running<'a> {
    pub(super) fn start(
        launcher: &'a mut Launcher,
        unfit: &'a mut bool,
        job: Job,
        input: Input,
    ) -> Result<Self> {
        let streams = launcher.spare_streams.take().map_or_else(Streams::new, Ok);
        let Streams { blank_input, stdout: (stdout, their_stdout), stderr: (stderr, their_stderr) } =
            streams.context("cannot make a pipe; lower --jobs")?;
        let input = input.open(blank_input).context("cannot pass on the input")?;
        let output_limit = job.bounds.output;
        *unfit = true;
        let streams = [input.as_fd(), their_stdout.as_fd(), their_stderr.as_fd()];
        launcher.channel.send(&Request::Run(job), &streams).map_err(lost)?;
        launcher.spare_streams = Streams::new().ok();
        Ok(Self {
            launcher,
            unfit,
            stdout: Some(stdout),
            stderr: Some(stderr),
            stderr_ends: Ends::default(),
            printed: 0,
            output_limit,
            outcome: None,
        })
    }

    /// Waits for the end, discarding any output that was not read.
    pub fn finish(mut self) -> Result<Outcome> {
        let mut discarded = Vec::new();
        while !self.is_over() {
            if self.stdout.is_some() {
                discarded.resize(PIPE_BYTES, 0);
            }
            self.step(&mut discarded)?;
        }
        let mut outcome = self.outcome.take().context("the sandbox failed: it gave no outcome")?;
        *self.unfit = false;
        if self.printed > self.output_limit {
            outcome.stopped = Some(Stop::Output);
        }
        (outcome.stderr_head, outcome.stderr_tail) = (self.stderr_ends.head, self.stderr_ends.tail);
        Ok(outcome)
    }

    pub(super) fn stop(&self) -> Result<()> {
        self.launcher.channel.send(&Request::Stop, &[]).map_err(lost)
    }

    /// How the program ended, once it and all its children have.
    pub(super) fn ended(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    pub(super) fn is_over(&self) -> bool {
        self.outcome.is_some() && self.stdout.is_none() && self.stderr.is_none()
    }

    fn step(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut fds = Vec::with_capacity(3);
        self.watch(true, &mut fds);
        wait_for(&mut fds, Some(self.patience(true)))?;
        let ready = self.ready(true, &mut fds.iter());
        self.advance(ready, buffer)
    }

    /// After the end, what is in the pipes is all there is, even if some outsider holds them open.
    pub(super) fn patience(&self, with_stdout: bool) -> Duration {
        let draining = self.stderr.is_some() || (with_stdout && self.stdout.is_some());
        if self.outcome.is_some() && draining { Duration::ZERO } else { PATIENCE }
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
        let ended = self.outcome.is_some();
        if has_data(&mut self.stderr, ready.stderr, ended) {
            let mut chunk = [0; PIPE_BYTES / 4];
            let length = read_pipe(&mut self.stderr, &mut chunk)?;
            self.stderr_ends.push(&chunk[..length]);
        }
        let length = match has_data(&mut self.stdout, ready.stdout, ended) {
            true => self.read_stdout(buffer)?,
            false => 0,
        };
        if ready.launcher.is_some_and(|events| !events.is_empty()) {
            self.outcome = Some(self.launcher.reply()?.0);
        }
        Ok(length)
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
fn has_data(pipe: &mut Option<PipeReader>, seen: PollFlagsSeen, ended: bool) -> bool {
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
