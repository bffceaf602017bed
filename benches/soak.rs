//! Runs a mix of right, wrong, crashing, sleeping and greedy programs many times in the sandbox,
//! with every core kept busy. Fails on any wrong verdict, or anything left behind.
//!
//! `cargo bench --bench soak [-- RUNS]`

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/judge/wrong/greedy.c");
const LIMITS: [&str; 6] =
    ["--time-limit", "100ms", "--memory-limit", "16MiB", "--output-limit", "1MiB"];
/// The name that lingering children take.
const LINGERER: &str = "(m424242)";

/// Each input of the program, its verdict, and how many of every 1,000 runs it makes.
const MIX: [(&str, &str, usize); 13] = [
    ("nothing", "AC", 500),
    ("linger 424242", "AC", 60),
    ("sleep 5", "AC", 30),
    ("heap 8", "AC", 20),
    ("spin 50", "AC", 2),
    ("wrong", "WA", 194),
    ("segv", "RE", 50),
    ("abort", "RE", 50),
    ("exit 3", "RE", 50),
    ("heap 64", "MLE", 20),
    ("flood 64", "OLE", 22),
    ("spin 60000", "TLE", 1),
    ("sleep 60000", "TLE", 1),
];

fn main() {
    let runs = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(100_000);
    let scratch = tempfile::tempdir().unwrap();
    let (folder, temporary) = (scratch.path(), scratch.path().join("temporary"));
    let expected = write_cases(&folder.join("cases"), runs);
    fs::create_dir(&temporary).unwrap();
    let mounts = || fs::read_to_string("/proc/self/mounts").unwrap();
    let (mounts_before, started) = (mounts(), Instant::now());

    let most_descriptors = with_cores_busy(|| judge(folder, &temporary));

    let result: Value =
        serde_json::from_slice(&fs::read(folder.join("result.json")).unwrap()).unwrap();
    let cases = result["cases"].as_array().unwrap();
    let wrong: Vec<_> = cases
        .iter()
        .zip(&expected)
        .filter(|(case, verdict)| case["verdict"] != **verdict)
        .collect();
    let mut counts = BTreeMap::new();
    expected.iter().for_each(|verdict| *counts.entry(verdict).or_insert(0) += 1);
    let survivors = processes().filter(|process| read(process, "stat").contains(LINGERER)).count();
    let files_left = fs::read_dir(&temporary).unwrap().count();
    println!("{} runs in {:.0} s: {counts:?}", cases.len(), started.elapsed().as_secs_f64());
    println!("wrong verdicts: {}", wrong.len());
    println!("left behind: {survivors} processes, {files_left} temporary files");
    println!("most descriptors in minos or a launcher: {most_descriptors}");
    assert!(cases.len() == runs && wrong.is_empty(), "{:#?}", wrong.first());
    assert!(survivors == 0 && files_left == 0 && mounts() == mounts_before);
    assert!(most_descriptors < 16 + 32 * cores());
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

fn write_cases(folder: &Path, runs: usize) -> Vec<&'static str> {
    let deck: Vec<_> =
        MIX.iter().flat_map(|&(input, verdict, count)| vec![(input, verdict); count]).collect();
    fs::create_dir(folder).unwrap();
    let write = |run: usize| {
        // A step that shares no factor with the deck's size deals every card, well mixed.
        let (input, verdict) = deck[run * 337 % deck.len()];
        fs::write(folder.join(format!("{run}.in")), input).unwrap();
        fs::write(
            folder.join(format!("{run}.ans")),
            if verdict == "WA" { "other\n" } else { "done\n" },
        )
        .unwrap();
        verdict
    };
    (0..runs).map(write).collect()
}

fn with_cores_busy<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..cores() {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let result = scope.spawn(work).join();
        done.store(true, Ordering::Relaxed);
        result.unwrap()
    })
}

/// Returns the most descriptors that minos or one of its launchers was seen to hold.
fn judge(folder: &Path, temporary: &Path) -> usize {
    let mut command = Command::new(env!("CARGO_BIN_EXE_minos"));
    command
        .args(["judge", PROGRAM, "--sandbox", "strict", "--report", "json=result.json"])
        .args(LIMITS);
    command
        .current_dir(folder)
        .env("TMPDIR", temporary)
        .env("MINOS_CACHE_DIR", folder.join("cache"));
    let mut minos = command.stdout(Stdio::null()).spawn().unwrap();
    let is_minos = |process: &PathBuf| {
        fs::read_link(process.join("exe")).is_ok_and(|exe| exe == command.get_program())
    };
    let mut most = 0;
    while minos.try_wait().unwrap().is_none() {
        let counts = processes()
            .filter(is_minos)
            .filter_map(|process| fs::read_dir(process.join("fd")).ok());
        most = counts.map(Iterator::count).fold(most, usize::max);
        thread::sleep(Duration::from_secs(1));
    }
    assert_eq!(processes().filter(is_minos).count(), 0, "a launcher survived");
    most
}

fn processes() -> impl Iterator<Item = PathBuf> {
    fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path())
}

fn read(process: &Path, name: &str) -> String {
    fs::read_to_string(process.join(name)).unwrap_or_default()
}
