//! Asks a program that has run out of time where it is.

use std::fs::{self, File};
use std::io::Seek;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::runner::outcome::Reading;

/// The further time in which it may print its stack.
pub const TIME_TO_ANSWER: Duration = Duration::from_secs(1);

/// Notes how far it has read, and then sends the signal. `input` shares the program's offset.
pub fn interrupt(leader: Pid, signal: i32, input: Option<&File>) -> Reading {
    let is_at_end = input.is_some_and(|mut file| {
        let length = file.metadata().map(|about| about.len());
        file.stream_position().is_ok_and(|offset| length.is_ok_and(|length| offset >= length))
    });
    let counts = fs::read_to_string(format!("/proc/{}/io", leader.as_raw_pid()));
    let calls = counts.ok().and_then(|counts| {
        counts.lines().find_map(|line| line.strip_prefix("syscr: "))?.parse().ok()
    });
    if let Some(signal) = Signal::from_named_raw(signal) {
        // It may have ended meanwhile.
        let _ = kill_process(leader, signal);
    }
    Reading { is_at_end, calls: calls.unwrap_or(0) }
}
