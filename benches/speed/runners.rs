//! Grading a class from a cold cache with one job, against the teacher's own command on each student.
//!
//! `STUDENTS=2 RUNNERS=go,jest cargo bench --bench speed -- runners` sets the size of the class,
//! which is 30, and chooses runners. Jest must be on the `PATH`, and Maven uses Debian's packages.
//!
//! Debian's Surefire idles for ten seconds after each JVM that it starts. So the pom has it run the tests
//! in Maven's own JVM, which is quicker than any Maven is by default.

use std::{env, fs};

use crate::assignments::{ASSIGNMENTS, Assignment, TESTS, write};
use crate::bench::Bench;
use crate::race::cost;

/// Catch2's own command takes seconds, and the same for each student, so it is timed on only this many.
const CATCH2_SAMPLE: usize = 2;

pub fn runners(bench: &Bench) {
    let size: usize = env::var("STUDENTS").map_or(30, |size| size.parse().unwrap());
    let chosen = env::var("RUNNERS").unwrap_or_default();
    println!("\n{size} students, {TESTS} tests, one job, a cold cache");
    println!("  {:<12}{:>14}{:>14}{:>8}", "", "own command", "minos grade", "ratio");
    let is_chosen =
        |it: &&Assignment| chosen.is_empty() || chosen.split(',').any(|name| name == it.name);
    for assignment in ASSIGNMENTS.iter().filter(is_chosen) {
        let Assignment { name, own_command, .. } = assignment;
        write(&bench.path(&format!("runners/{name}")), assignment, size);
        let sample = if *name == "catch2" { size.min(CATCH2_SAMPLE) } else { size };
        let own = cost(bench.shell(&format!(
            "python=$(python3 -c 'import sys; print(sys.executable)')
             for folder in $(ls -d runners/{name}/own/* | head -n {sample}); do (cd $folder; {own_command}) || exit; done"
        )));
        let grade = cost(bench.shell(&format!(
            r#"cd runners/{name}; MINOS_CACHE_DIR=$PWD/cache "$MINOS" grade class -p problem --out out -j1"#
        )));
        let grades =
            fs::read_to_string(bench.path(&format!("runners/{name}/out/grades.csv"))).unwrap();
        assert_eq!(
            grades.lines().filter(|row| row.contains(",100,100,")).count(),
            size,
            "{grades}"
        );
        let (own, grade) = (own.seconds * size as f64 / sample as f64, grade.seconds);
        println!("  {name:<12}{own:>12.2} s{grade:>12.2} s{:>8.2}", grade / own);
    }
}
