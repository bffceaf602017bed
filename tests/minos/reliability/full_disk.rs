//! A disk that fills up early, late, or not quite.

use std::fs;
use std::process::Command;

use super::jobs::{BLESS, COURSEWORK, GENERATE, GRADE, Job};
use super::wrapped;
use crate::support::{Folder, Ran, skip};

const UNSHARE: [&str; 4] = ["unshare", "--user", "--map-root-user", "--mount"];

/// Runs a command with the folder `$1` on a disk that has `$2` pages free, and keeps what it left.
const ON_SMALL_DISK: &str = r#"
set -e
place=$1 free=$(($2 * $(getconf PAGESIZE)))
shift 2
mkdir disk
mount -t tmpfs -o size=16m small disk
cp -a "$place" disk/place
head -c $free /dev/zero > disk/room
cat /dev/zero > disk/filler 2> /dev/null || rm disk/room
rm -r "$place"
mkdir "$place"
mount --bind disk/place "$place"
"$@" && status=0 || status=$?
umount "$place"
cp -a disk/place/. "$place"
exit $status
"#;

fn can_mount() -> bool {
    let folder = Folder::new();
    let mut mount = Command::new("mount");
    mount.args(["-t", "tmpfs", "small", "."]).current_dir(folder.root());
    wrapped(&UNSHARE, &mount).output().is_ok_and(|output| output.status.success())
        || skip("a file system of the test's own cannot be mounted here")
}

fn on_small_disk(folder: &Folder, place: &str, pages: u32, command: &Command) -> Ran {
    fs::create_dir_all(folder.path(place)).unwrap();
    let pages = pages.to_string();
    let script = ["sh", "-c", ON_SMALL_DISK, "sh", place, &pages];
    Ran::of(wrapped(&[&UNSHARE[..], &script].concat(), command))
}

/// With ever more room in `place`, the job fails cleanly until it succeeds.
fn survives(job: &Job, place: &str) {
    let course = job.course();
    for pages in [0, 1, 2, 4, 8, 16, 32, 64, 1024] {
        let folder = job.folder();
        let ran = on_small_disk(&folder, place, pages, &job.command(&folder));
        if ran.code == Some(0) {
            assert_ne!(pages, 0, "the job wrote nothing in {place}");
            return course.assert_finished(&folder.path("out"));
        }
        ran.exits(2).says("free some space");
        if place == "out" {
            course.assert_whole(&folder.path("out"));
        }
        Ran::of(job.command(&folder)).exits(0);
        course.assert_finished(&folder.path("out"));
    }
    panic!("the job fails even with room");
}

#[test]
fn the_case_folder() {
    if can_mount() {
        survives(&GENERATE, "out");
        survives(&BLESS, "out");
    }
}

#[test]
fn the_folder_of_grades() {
    if can_mount() {
        survives(&GRADE, "out");
    }
}

#[test]
fn the_cache() {
    if can_mount() {
        survives(&BLESS, "cache");
        survives(&GRADE, "cache");
    }
}

#[test]
fn the_cache_under_tests_and_drivers() {
    if can_mount() {
        survives(&COURSEWORK, "cache");
    }
}
