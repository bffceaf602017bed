//! What is seen of a running process tree at one moment, and of a process at its end.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outcome::Stop;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    /// A thread is running, or the machine keeps it waiting for a core or a disk.
    Working,
    /// No thread works, and one may be waiting on a standard stream.
    #[default]
    Blocked,
    /// Every thread waits for a timer or for another part of the same program. Only in a dialogue
    /// is this told from `Blocked`.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Sleeping,
}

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
    pub activity: Activity,
    /// A bound of the sandbox that the program has passed.
    pub excess: Option<Stop>,
}

/// The usual time between two samples.
pub const TICK: Duration = Duration::from_millis(10);
/// What waiting for a process tells.
pub struct Ended {
    pub status: i32,
    pub cpu: Duration,
    pub peak_memory: u64,
}

/// The most time that one sample stands for. A longer gap means that whoever takes the samples
/// was stopped or starved, and says nothing about the program.
pub const MAX_SAMPLE_GAP: Duration = Duration::from_millis(250);
