//! `judge.toml`, case folders, filters and scores, through the real binary.

mod config;
mod layouts;
mod scores;
mod selection;

use crate::support::{Folder, Ran};
use serde_json::Value;

/// Judges `cat`, which passes the cases whose answer is their input.
fn judge(folder: &Folder, flags: &[&str]) -> Ran {
    folder.minos(&[&["judge", "--report", "json"], flags, &["--", "cat"]].concat())
}

fn ids(result: &Value) -> Vec<&str> {
    result["cases"].as_array().unwrap().iter().map(|case| case["id"].as_str().unwrap()).collect()
}

/// A folder of cases that `cat` passes, or fails where the id ends in `!`.
fn with_cases(ids: &str) -> Folder {
    let folder = Folder::new();
    for id in ids.split_whitespace() {
        folder.case(id.trim_end_matches('!'), "1\n", if id.ends_with('!') { "2\n" } else { "1\n" });
    }
    folder
}

fn configure(folder: &Folder, keys: &str) {
    folder.write("judge.toml", format!("format = 1\n{keys}\n"));
}
