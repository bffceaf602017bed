//! minos killed, short of disk space, beside itself, and given more than it accepts.
//!
//! The soak puts the same jobs through the same trials, and the slower runners too.

#[allow(dead_code, reason = "only a benchmark runs the teacher's own commands")]
mod assignments;
mod jobs;
mod oversized;
mod trials;

use crate::support::Ran;
use jobs::JOBS;
use trials::wrapped;

fn survives(names: &[&str], rounds: u32) {
    for name in names {
        trials::all(&JOBS.iter().find(|(own, _)| own == name).unwrap().1, rounds);
    }
}

#[test]
fn generate() {
    survives(&["generate"], 8);
}

#[test]
fn bless() {
    survives(&["bless"], 8);
}

#[test]
fn grade() {
    survives(&["grade"], 8);
}

#[test]
fn coursework() {
    survives(&["coursework"], 8);
}

#[test]
fn split_cases_in_a_workdir() {
    survives(&["workdir"], 3);
}

#[test]
fn warm_starts() {
    survives(&["warm"], 2);
}

#[test]
fn marks() {
    survives(&["marks"], 3);
}

#[test]
fn exports() {
    survives(&["kattis", "domjudge", "cms", "students", "statement"], 1);
}

#[test]
fn a_runner() {
    let unittest = assignments::ASSIGNMENTS.iter().find(|it| it.name == "unittest").unwrap();
    jobs::with_runner(unittest, |job| trials::all(job, 1));
}

/// Chance seldom hits a write, but a limit on the size of files kills in the middle of one.
#[test]
fn the_next_run_removes_a_file_that_was_cut_short() {
    let limit = ["sh", "-c", "ulimit -c 0; ulimit -S -f 4; exec \"$@\"", "sh"];
    let names = ["generate", "bless", "grade", "marks", "statement"];
    for (_, job) in JOBS.iter().filter(|(name, _)| names.contains(name)) {
        let (course, folder) = (job.course(), job.folder());
        let ran = Ran::of(wrapped(&limit, &job.command(&folder)));
        assert_eq!(ran.code, None, "{ran:?}");
        course.assert_whole(&folder);
        job.finish(&folder);
        course.assert_finished(&folder);
    }
}
