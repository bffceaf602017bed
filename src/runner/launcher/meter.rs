//! Turns samples of a running process tree into its usage, and says when it has passed a bound.
//!
//! Every estimate errs low, so that a program is never stopped for what it did not use.

use std::collections::HashMap;
use std::time::Duration;

use crate::runner::outcome::Stop;
use crate::runner::request::Bounds;
use crate::runner::sample::{Activity, MAX_SAMPLE_GAP, Sample};

/// A run is given up once the machine has kept it waiting for this multiple of its wall time limit.
const STARVED_WALL_FACTOR: u32 = 30;

#[derive(Default)]
pub struct Meter {
    pub cpu: Duration,
    pub peak_memory: u64,
    pub idle: Duration,
    /// The time in which it ran or wanted to.
    working: Duration,
    sampled_at: Duration,
    last_memory: u64,
    /// Remembers processes that have gone, since the time of a child that nobody waits for is
    /// counted nowhere else.
    own_cpu: HashMap<(i32, u64), Duration>,
    own_cpu_total: Duration,
}

impl Meter {
    /// `reaped` is the CPU time of the processes that the launcher has waited for. `excused`
    /// means that a wait seen in this sample may be another's doing.
    pub fn record(&mut self, sample: &Sample, wall: Duration, reaped: Duration, excused: bool) {
        for process in &sample.processes {
            let before = self.own_cpu.insert(process.identity, process.cpu).unwrap_or_default();
            self.own_cpu_total += process.cpu.saturating_sub(before);
            self.cpu = self.cpu.max(reaped + process.cpu + process.children_cpu);
        }
        self.cpu = self.cpu.max(self.own_cpu_total);
        let gap = (wall - self.sampled_at).min(MAX_SAMPLE_GAP);
        if sample.activity == Activity::Working {
            self.working += gap;
        } else if !excused {
            self.idle += gap;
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
        let own_wall = wall.min(self.idle + self.cpu);
        if self.peak_memory > bounds.memory {
            Some(Stop::Memory)
        } else if self.cpu > bounds.cpu {
            Some(Stop::Cpu)
        } else if own_wall > bounds.wall {
            Some(Stop::Wall)
        } else {
            None
        }
    }

    pub fn is_starved(&self, bounds: &Bounds) -> bool {
        self.working.saturating_sub(self.cpu) > bounds.wall.saturating_mul(STARVED_WALL_FACTOR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);
    const BOUNDS: Bounds = Bounds { cpu: SECOND, wall: SECOND, memory: 1, output: 1 };

    /// Whether the run has passed a bound, and whether it is starved, after `count` like samples.
    fn after(count: u32, gap: Duration, activity: Activity, excused: bool) -> (Option<Stop>, bool) {
        let (mut meter, sample) = (Meter::default(), Sample { activity, ..Sample::default() });
        (1..=count).for_each(|index| meter.record(&sample, gap * index, Duration::ZERO, excused));
        (meter.passed(&BOUNDS, gap * count), meter.is_starved(&BOUNDS))
    }

    #[test]
    fn only_a_programs_own_waits_run_out_its_wall_time() {
        assert_eq!(after(11, SECOND / 10, Activity::Blocked, false), (Some(Stop::Wall), false));
        assert_eq!(after(10_000, SECOND / 10, Activity::Blocked, true), (None, false));
    }

    #[test]
    fn a_program_that_gets_no_core_is_starved_and_never_too_slow() {
        assert_eq!(after(200, SECOND / 10, Activity::Working, false), (None, false));
        assert_eq!(after(400, SECOND / 10, Activity::Working, false), (None, true));
    }

    #[test]
    fn a_pause_of_the_whole_machine_counts_for_little() {
        for activity in [Activity::Working, Activity::Blocked] {
            assert_eq!(after(2, SECOND * 3600, activity, false), (None, false));
        }
    }
}
