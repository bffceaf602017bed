//! Kattis problem packages, read and written through the real binary.

mod contests;
mod export;
mod generators;
mod passes;
mod reading;
mod records;
mod scoring;
mod solutions;

use crate::support::{Folder, Ran};
use serde_json::Value;

const STABLE: &str = "problem_format_version: 2025-09\n";

/// A package whose cases `cat` passes, or fails where the id ends in `!`.
fn package(metadata: &str, ids: &str) -> Folder {
    let folder = Folder::new();
    folder.write("problem.yaml", metadata);
    for id in ids.split_whitespace() {
        case(
            &folder,
            id.trim_end_matches('!'),
            "1\n",
            if id.ends_with('!') { "2\n" } else { "1\n" },
        );
    }
    folder
}

fn case(folder: &Folder, id: &str, input: &str, answer: &str) {
    folder.write(&format!("data/{id}.in"), input).write(&format!("data/{id}.ans"), answer);
}

fn judge_cat(folder: &Folder, flags: &[&str]) -> Ran {
    folder.minos(&[&["judge", "--report", "json"], flags, &["--", "cat"]].concat())
}

/// One field of every case.
fn column<'a>(result: &'a Value, field: &str) -> Vec<&'a str> {
    result["cases"].as_array().unwrap().iter().map(|case| case[field].as_str().unwrap()).collect()
}

fn figures(result: &Value) -> [f64; 2] {
    ["score", "max_score"].map(|field| result[field].as_f64().unwrap())
}
