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

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints the peak resident memory of a command's own process, as last seen before it ended.
pub fn weigh(name: &str, command: Command) {
    let mut child = entrant(name, command).command.spawn().unwrap();
    let mut peak_kib = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kib = line
            .and_then(|line| line.trim_end_matches("kB").trim().parse().ok())
            .unwrap_or(peak_kib);
        sleep(Duration::from_micros(500));
    }
    println!("  {name:<34}{:>10.1} MiB at its peak", peak_kib / 1024.0);
}
