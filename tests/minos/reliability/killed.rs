//! SIGKILL at any moment.

use std::thread::sleep;
use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::jobs::{BLESS, COURSEWORK, GENERATE, GRADE, Job};
use super::wrapped;
use crate::support::Ran;

const ROUNDS: u64 = 8;

fn survives_kills(job: &Job) {
    let (course, folder) = (job.course(), job.folder());
    let started = Instant::now();
    Ran::of(job.command(&folder)).exits(0);
    let usual = started.elapsed();

    for seed in 0..ROUNDS {
        let (folder, mut random) = (job.folder(), ChaCha8Rng::seed_from_u64(seed));
        // The second kill meets the run that recovers from the first.
        for _ in 0..2 {
            let mut minos = job.start(&folder);
            sleep(usual * (random.next_u32() % 1000) / 1000);
            minos.kill().unwrap();
            minos.wait().unwrap();
            course.assert_whole(&folder.path("out"));
        }
        Ran::of(job.command(&folder)).exits(0);
        course.assert_finished(&folder.path("out"));
    }
}

#[test]
fn generate() {
    survives_kills(&GENERATE);
}

#[test]
fn bless() {
    survives_kills(&BLESS);
}

#[test]
fn grade() {
    survives_kills(&GRADE);
}

#[test]
fn coursework() {
    survives_kills(&COURSEWORK);
}

/// Chance seldom hits a write, but a limit on the size of files kills in the middle of one.
#[test]
fn the_next_run_removes_a_file_that_was_cut_short() {
    let limit = ["sh", "-c", "ulimit -c 0; ulimit -S -f 4; exec \"$@\"", "sh"];
    for job in [GENERATE, BLESS, GRADE] {
        let (course, folder) = (job.course(), job.folder());
        let ran = Ran::of(wrapped(&limit, &job.command(&folder)));
        assert_eq!(ran.code, None, "{ran:?}");
        course.assert_whole(&folder.path("out"));
        Ran::of(job.command(&folder)).exits(0);
        course.assert_finished(&folder.path("out"));
    }
}
