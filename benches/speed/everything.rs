//! One table of every command and key, each on a small input and on one ten times as large.
//!
//! `everything.toml` has the rows. `ROWS=split,export cargo bench --bench speed -- everything` runs
//! only those whose names hold one of the words.

use std::{env, fs};

use serde::Deserialize;

use crate::bench::Bench;
use crate::race::{Cost, cost_of, median};

/// A row's two commands take turns for this many rounds, or until they have used this much time.
const MOST_ROUNDS: usize = 5;
const ENOUGH_SECONDS: f64 = 0.5;

#[derive(Deserialize)]
struct Table {
    /// Every script starts with these functions.
    functions: String,
    row: Vec<Row>,
}

/// The scripts run in a folder of their own, with the size in `$N`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    name: String,
    /// The small size and its unit. A command that has no size runs only once.
    size: Option<(usize, String)>,
    #[serde(default)]
    setup: String,
    /// The arguments of minos, and the status that it must end with.
    minos: String,
    #[serde(default)]
    exit: i32,
    /// What the floor is, and its script.
    floor: (String, String),
}

pub fn everything(bench: &Bench) {
    let Table { functions, row: rows } = toml::from_str(include_str!("everything.toml")).unwrap();
    let chosen = env::var("ROWS").unwrap_or_default();
    println!("\n| Job | Small input | Against | Small | Ten times as large | Growth | Peak MiB |");
    println!("|---|---|---|---|---|---|---|");
    for row in rows.iter().filter(|row| chosen.split(',').any(|word| row.name.contains(word))) {
        let (name, against) = (&row.name, &row.floor.0);
        let shown =
            |(job, ratio): &(Cost, f64)| format!("{ratio:.2} ({:.0} ms)", job.seconds * 1e3);
        let Some((size, unit)) = &row.size else {
            let only = measure(bench, &functions, row, 1);
            println!("| {name} | | {against} | {} | | | {:.0} |", shown(&only), only.0.peak_mib);
            continue;
        };
        let [small, large] = [*size, size * 10].map(|size| measure(bench, &functions, row, size));
        println!(
            "| {name} | {size} {unit} | {against} | {} | {} | {:.1} | {:.0} to {:.0} |",
            shown(&small),
            shown(&large),
            large.0.seconds / small.0.seconds,
            small.0.peak_mib,
            large.0.peak_mib
        );
    }
}

/// Returns the median cost of the job, and the median of its ratios to the floor.
fn measure(bench: &Bench, functions: &str, row: &Row, size: usize) -> (Cost, f64) {
    let folder = bench.path("row");
    fs::create_dir(&folder).unwrap();
    let script = |script: &str| {
        let mut command = bench.shell(&format!("{functions}\n{script}"));
        command.current_dir(&folder).env("N", size.to_string());
        command
    };
    let prepared = script(&format!("set -e\n{}", row.setup)).output().unwrap();
    assert!(prepared.status.success(), "{}: {prepared:?}", row.name);
    let (mut rounds, mut spent) = (Vec::new(), 0.0);
    while rounds.len() < MOST_ROUNDS && spent < ENOUGH_SECONDS {
        let [job, floor] =
            [(&format!("exec \"$MINOS\" {}", row.minos), row.exit), (&row.floor.1, 0)].map(
                |(text, exit)| {
                    _ = fs::remove_dir_all(folder.join("out"));
                    fs::create_dir(folder.join("out")).unwrap();
                    cost_of(script(text), exit)
                },
            );
        spent += job.seconds + floor.seconds;
        rounds.push([job.seconds, job.peak_mib, job.seconds / floor.seconds]);
    }
    fs::remove_dir_all(folder).unwrap();
    let [seconds, peak_mib, ratio] = [0, 1, 2].map(|at| median(rounds.iter().map(|it| it[at])));
    (Cost { seconds, peak_mib }, ratio)
}
