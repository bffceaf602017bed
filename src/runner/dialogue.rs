//! Runs a program and an interactor against each other.
//!
//! minos relays every byte. That gives a transcript, spares both sides a broken pipe, and fixes
//! the order of events: neither side sees the end of its input until the other has ended.

use std::io::{self, PipeWriter};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;

use super::channel::wait_for;
use super::running::{PIPE_BYTES, Running};
use super::{Bounds, Cell, Command, Input, Outcome, Stop};
use crate::result::Speaker;

pub struct Party<'a, 'runner> {
    pub cell: &'a mut Cell<'runner>,
    pub command: &'a Command,
    pub bounds: Bounds,
}

pub struct Dialogue {
    pub program: Outcome,
    pub interactor: Outcome,
    /// Whether the interactor ended while the program could still be heard.
    pub interactor_ended_first: bool,
}

struct Side<'a> {
    speaker: Speaker,
    running: Running<'a>,
    /// The other side's standard input, and what waits to go into it.
    listener: Option<PipeWriter>,
    unsent: Vec<u8>,
}

/// `accepts` tells from the interactor's outcome whether the program is worth waiting for.
/// Once the program has ended, the interactor has `grace` to do so.
pub fn converse(
    program: Party,
    interactor: Party,
    grace: Duration,
    accepts: impl Fn(&Outcome) -> bool,
    mut hear: impl FnMut(Speaker, &[u8]),
) -> Result<Dialogue> {
    let ((program_input, to_program), (interactor_input, to_interactor)) =
        (io::pipe()?, io::pipe()?);
    let mut sides = [
        Side::start(Speaker::Program, program, program_input, to_interactor)?,
        Side::start(Speaker::Interactor, interactor, interactor_input, to_program)?,
    ];
    let mut buffer = vec![0; PIPE_BYTES];
    let mut interactor_ended_first = None;
    let mut program_ended_at = None;
    let mut cut_short = false;
    while !sides.iter().all(|side| side.running.is_over()) {
        relay(&mut sides, &mut buffer, &mut hear)?;
        let [program, interactor] = &mut sides;
        if program.running.ended().is_some() {
            interactor_ended_first.get_or_insert(false);
            interactor.stop_sending();
            if program_ended_at.get_or_insert_with(Instant::now).elapsed() > grace && !cut_short {
                cut_short = true;
                interactor.running.stop()?;
            }
        }
        if let Some(outcome) = interactor.running.ended() {
            program.stop_sending();
            if interactor_ended_first.is_none() && !accepts(outcome) {
                program.running.stop()?;
            }
            interactor_ended_first.get_or_insert(true);
        }
    }
    let [program, interactor] = sides.map(|side| side.running.finish());
    let mut interactor = interactor?;
    if interactor.stopped == Some(Stop::Asked) {
        interactor.stopped = Some(Stop::Wall);
    }
    let interactor_ended_first = interactor_ended_first == Some(true);
    Ok(Dialogue { program: program?, interactor, interactor_ended_first })
}

fn relay(
    sides: &mut [Side; 2],
    buffer: &mut [u8],
    hear: &mut impl FnMut(Speaker, &[u8]),
) -> Result<()> {
    let mut fds = Vec::with_capacity(8);
    for side in &*sides {
        side.running.watch(side.has_room(), &mut fds);
    }
    let blocked = sides.iter().filter(|side| !side.unsent.is_empty());
    let listeners = blocked.filter_map(|side| side.listener.as_ref());
    fds.extend(listeners.map(|listener| PollFd::new(listener, PollFlags::OUT)));
    wait_for(&mut fds, sides.iter().map(|side| side.running.patience(side.has_room())).min())?;
    let mut polled = fds.iter();
    let ready = sides.each_ref().map(|side| side.running.ready(side.has_room(), &mut polled));
    for (side, ready) in sides.iter_mut().zip(ready) {
        let length = side.running.advance(ready, buffer)?;
        if length > 0 {
            hear(side.speaker, &buffer[..length]);
        }
        side.send(&buffer[..length])?;
    }
    Ok(())
}

impl<'a> Side<'a> {
    fn start(
        speaker: Speaker,
        party: Party<'a, '_>,
        input: io::PipeReader,
        listener: PipeWriter,
    ) -> Result<Self> {
        rustix::io::ioctl_fionbio(&listener, true)?;
        let running = party.cell.start(party.command, party.bounds, Input::Pipe(input))?;
        Ok(Self { speaker, running, listener: Some(listener), unsent: Vec::new() })
    }

    fn has_room(&self) -> bool {
        self.unsent.len() < PIPE_BYTES
    }

    fn stop_sending(&mut self) {
        self.listener = None;
        self.unsent.clear();
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some(listener) = &self.listener else { return Ok(()) };
        self.unsent.extend_from_slice(bytes);
        if !self.unsent.is_empty() {
            match rustix::io::write(listener, &self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(Errno::PIPE) => self.stop_sending(),
                Err(error) => return Err(error.into()),
            }
        }
        if self.unsent.is_empty() && self.running.is_over() {
            self.stop_sending();
        }
        Ok(())
    }
}
