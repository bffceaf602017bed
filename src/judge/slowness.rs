//! Decides which time-outs must be run again with the machine otherwise idle.
//!
//! Other runs can slow a program through shared caches and cores. Running every time-out again
//! alone would make an endless loop cost the whole machine for each case, so a program that has
//! been proved slow is not run again where that could not matter.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use crate::program::Program;
use crate::runner::{Exit, Outcome};

#[derive(Default)]
pub struct Slowness(Mutex<HashMap<String, Record>>);

#[derive(Default)]
struct Record {
    has_finished_in_time: bool,
    /// The groups in which it timed out alone.
    slow_in: HashSet<String>,
}

impl Slowness {
    pub fn note(&self, program: &Program, group: &str, timed_out: bool, was_alone: bool) {
        self.with(program, |record| {
            record.has_finished_in_time |= !timed_out;
            if timed_out && was_alone {
                record.slow_in.insert(group.to_owned());
            }
        });
    }

    pub fn needs_rerun(&self, program: &Program, group: &str, outcome: &Outcome) -> bool {
        // A run that was not killed passed its limit only narrowly.
        let ended_by_itself = outcome.exit != Exit::Signal(libc::SIGKILL);
        ended_by_itself
            || self.with(program, |record| match record.has_finished_in_time {
                true => !record.slow_in.contains(group),
                false => record.slow_in.is_empty(),
            })
    }

    fn with<T>(&self, program: &Program, work: impl FnOnce(&mut Record) -> T) -> T {
        let mut records = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work(records.entry(program.fingerprint.clone()).or_default())
    }
}
