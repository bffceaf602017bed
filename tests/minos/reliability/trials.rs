//! What may happen to a job: a kill at any moment, a disk that fills up, and the same job beside it.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::thread::sleep;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::jobs::{Course, Job};
use crate::support::{Folder, Ran, skip};

const UNSHARE: [&str; 4] = ["unshare", "--user", "--map-root-user", "--mount"];

/// Runs a command with the folder `$1` on a disk that has `$2` bytes free, and keeps what it left.
const ON_SMALL_DISK: &str = r#"
set -e
place=$1 free=$2
shift 2
mkdir .disk
mount -t tmpfs small .disk
cp -a "$place" .disk/place
echo > .disk/filler
mount -o remount,size=$(($(df -B1 --output=used .disk | tail -n 1) + free)) .disk
rm -r "$place"
mkdir "$place"
mount --bind .disk/place "$place"
"$@" && status=0 || status=$?
umount "$place"
cp -a .disk/place/. "$place"
exit $status
"#;

/// `command` with `wrapper`'s words before it.
pub fn wrapped(wrapper: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    outer.current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    outer
}

/// Puts the job through everything. There are `rounds` pairs of kills, and as many sizes of each disk.
pub fn all(job: &Job, rounds: u32) {
    let course = job.course();
    kills(job, &course, rounds);
    together(job, &course);
    if can_mount() {
        job.places.iter().for_each(|place| full_disk(job, &course, place, rounds));
    }
}

fn kills(job: &Job, course: &Course, rounds: u32) {
    for seed in 0..rounds {
        let (folder, mut random) = (job.folder(), ChaCha8Rng::seed_from_u64(seed.into()));
        // The second kill meets the run that recovers from the first.
        for _ in 0..2 {
            let mut minos = job.start(&folder);
            sleep(course.time * (random.next_u32() % 1000) / 1000);
            minos.kill().unwrap();
            minos.wait().unwrap();
            course.assert_whole(&folder);
        }
        job.finish(&folder);
        course.assert_finished(&folder);
    }
}

/// Three runs share one cache and one output folder, and leave what one would.
fn together(job: &Job, course: &Course) {
    let folder = job.folder();
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| job.finish(&folder))));
    course.assert_finished(&folder);
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
}

/// With too little room in `place`, the job either fails cleanly or does without what it cannot keep.
fn full_disk(job: &Job, course: &Course, place: &str, rounds: u32) {
    let (needed, rounds) = (course.size_of(place), u64::from(rounds));
    let shares = (0..rounds).map(|round| needed * (2 * round + 1) / (2 * rounds));
    for free in BTreeSet::from_iter(shares.chain([0])) {
        let (folder, room) = (job.folder(), free.to_string());
        fs::create_dir_all(folder.path(place)).unwrap();
        let script = ["sh", "-c", ON_SMALL_DISK, "sh", place, &room];
        let ran = Ran::of(wrapped(&[&UNSHARE[..], &script].concat(), &job.command(&folder)));
        println!("with {free} of {needed} bytes free in {place}: {:?}", ran.code);
        if ran.code == Some(0) {
            assert_ne!(free, 0, "the job wrote nothing in {place}");
        } else {
            ran.exits(2).says("free some space");
            if place == "out" {
                course.assert_whole(&folder);
            }
            job.finish(&folder);
        }
        course.assert_finished(&folder);
    }
}

fn can_mount() -> bool {
    let folder = Folder::new();
    let mut mount = Command::new("mount");
    mount.args(["-t", "tmpfs", "small", "."]).current_dir(folder.root());
    wrapped(&UNSHARE, &mount).output().is_ok_and(|output| output.status.success())
        || skip("a file system of the test's own cannot be mounted here")
}
