//! Times commands against each other, taking turns so that a drift in speed hits them alike.

use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

pub struct Entrant {
    pub name: String,
    pub command: Command,
}

pub fn entrant(name: &str, mut command: Command) -> Entrant {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    Entrant { name: name.to_owned(), command }
}

/// Prints each entrant's median time, and the median of its ratios to the first entrant's.
pub fn race(title: &str, rounds: usize, mut entrants: Vec<Entrant>) {
    let mut round = || entrants.iter_mut().map(seconds).collect::<Vec<f64>>();
    let _warm_up = round();
    let times: Vec<Vec<f64>> = (0..rounds).map(|_| round()).collect();
    println!("\n{title} (median of {rounds})");
    for (index, entrant) in entrants.iter().enumerate() {
        let time = median(times.iter().map(|round| round[index]));
        let ratio = median(times.iter().map(|round| round[index] / round[0]));
        let ratio =
            if ratio < 0.2 { format!("1/{:.0}", 1.0 / ratio) } else { format!("{ratio:.2}") };
        println!("  {:<34}{:>10.1} ms{ratio:>8}", entrant.name, time * 1000.0);
    }
}

fn seconds(entrant: &mut Entrant) -> f64 {
    let started = Instant::now();
    let status = entrant.command.status().unwrap();
    assert!(status.success(), "{} failed: {:?}", entrant.name, entrant.command);
    started.elapsed().as_secs_f64()
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub struct Cost {
    pub seconds: f64,
    /// The resident memory of the command's own process, as last seen before it ended.
    pub peak_mib: f64,
}

pub fn cost(command: Command) -> Cost {
    cost_of(command, 0)
}

/// The command must end with the status `exit`.
pub fn cost_of(command: Command, exit: i32) -> Cost {
    let started = Instant::now();
    let mut command = entrant("", command).command;
    let mut child = command.spawn().unwrap();
    let mut peak_kib = 0.0;
    loop {
        if let Some(status) = child.try_wait().unwrap() {
            assert_eq!(status.code(), Some(exit), "{command:?}");
            return Cost { seconds: started.elapsed().as_secs_f64(), peak_mib: peak_kib / 1024.0 };
        }
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kib = line
            .and_then(|line| line.trim_end_matches("kB").trim().parse().ok())
            .unwrap_or(peak_kib);
        // Looking less often as time passes leaves the cores to a long run.
        sleep(
            (started.elapsed() / 200).clamp(Duration::from_micros(500), Duration::from_millis(20)),
        );
    }
}

pub fn weigh(name: &str, command: Command) {
    println!("  {name:<34}{:>10.1} MiB at its peak", cost(command).peak_mib);
}
