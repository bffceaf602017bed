//! What a clean build and the tests cost, against the first release.

use crate::bench::{Bench, ROOT};
use crate::race::cost;

const RELEASE: &str = "a1a0512";

/// Takes half an hour on two cores, so it runs only when it is named.
pub fn build(bench: &Bench) {
    for (folder, commit) in [("before", RELEASE), ("now", "HEAD")] {
        let mut unpack = bench.shell(&format!(
            r#"mkdir {folder} && git -C "$ROOT" archive {commit} | tar -x -C {folder} &&
            cd {folder} && cargo fetch -q --locked"#
        ));
        assert!(unpack.env("ROOT", ROOT).status().unwrap().success(), "{commit} is not in git");
    }
    for command in ["cargo build --release", "cargo test"] {
        let [before, now] = ["before", "now"].map(|folder| {
            let mut clean = bench.shell(&format!("cd {folder} && {command}"));
            clean.env_remove("CARGO_TARGET_DIR").env_remove("MINOS_CACHE_DIR");
            cost(clean).seconds
        });
        println!("\n`{command}` from nothing, once each");
        println!(
            "  {RELEASE:<34}{before:>10.0} s\n  {:<34}{now:>10.0} s{:>8.2}",
            "now",
            now / before
        );
    }
}
