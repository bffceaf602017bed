//! Turns samples of a running process tree into its usage, and says when it has passed a bound.
//!
//! Every estimate errs low, so that a program is never stopped for what it did not use.

use std::collections::HashMap;
use std::time::Duration;

use crate::runner::{Bounds, Stop};

/// However starved of CPU, a run ends at this multiple of its wall time limit.
const STARVED_WALL_FACTOR: u32 = 5;
/// A longer gap between samples means that the machine stalled, not that the program waited.
const LONGEST_GAP: Duration = Duration::from_millis(250);

pub struct Process {
    /// Its id and start time, since ids are reused.
    pub identity: (i32, u64),
    pub cpu: Duration,
    /// The CPU time of the children that it has waited for.
    pub children_cpu: Duration,
}

#[derive(Default)]
pub struct Sample {
    pub processes: Vec<Process>,
    pub memory: u64,
    /// Whether a thread is running or waiting for a core.
    pub runnable: bool,
    /// A bound of the sandbox that the program has passed.
    pub excess: Option<Stop>,
}

#[derive(Default)]
pub struct Meter {
    pub cpu: Duration,
    pub peak_memory: u64,
    pub idle: Duration,
    sampled_at: Duration,
    last_memory: u64,
    /// Remembers processes that have gone, since the time of a child that nobody waits for is
    /// counted nowhere else.
    own_cpu: HashMap<(i32, u64), Duration>,
    own_cpu_total: Duration,
}

impl Meter {
    /// `reaped` is the CPU time of the processes that the launcher has waited for.
    pub fn record(&mut self, sample: &Sample, wall: Duration, reaped: Duration) {
        for process in &sample.processes {
            let before = self.own_cpu.insert(process.identity, process.cpu).unwrap_or_default();
            self.own_cpu_total += process.cpu.saturating_sub(before);
            self.cpu = self.cpu.max(reaped + process.cpu + process.children_cpu);
        }
        self.cpu = self.cpu.max(self.own_cpu_total);
        if !sample.runnable {
            self.idle += (wall - self.sampled_at).min(LONGEST_GAP);
        }
        self.sampled_at = wall;
        // Several processes are not read at one instant, so their sum must be seen twice.
        let settled = match sample.processes.len() {
            0 | 1 => sample.memory,
            _ => sample.memory.min(self.last_memory),
        };
        self.peak_memory = self.peak_memory.max(settled);
        self.last_memory = sample.memory;
    }

    pub fn passed(&self, bounds: &Bounds, wall: Duration) -> Option<Stop> {
        let unhindered_wall = wall.min(self.idle + self.cpu);
        if self.peak_memory > bounds.memory {
            Some(Stop::Memory)
        } else if self.cpu > bounds.cpu {
            Some(Stop::Cpu)
        } else if unhindered_wall > bounds.wall || wall > bounds.wall * STARVED_WALL_FACTOR {
            Some(Stop::Wall)
        } else {
            None
        }
    }
}
