//! Which files the plan may touch, and what `--check` says of them.

use std::fs;

use super::{contents, generated, maze_plan, names};
use crate::support::Folder;

#[test]
fn a_group_is_the_same_with_any_jobs_and_beside_any_other() {
    let (alone, joined) = (generated(&[("b", 3)]), Folder::new());
    joined
        .write("judge.toml", maze_plan(&[("a", 2), ("b", 3)]))
        .minos(&["generate", "-j1"])
        .exits(0);
    assert_eq!(contents(&alone, "cases/b"), contents(&joined, "cases/b"));
    assert_ne!(joined.read("cases/a/01.in"), joined.read("cases/b/01.in"));
    joined.minos(&["judge"]).exits(0);
}

#[test]
fn check_names_each_difference_and_changes_nothing() {
    let folder = generated(&[("a", 3), ("b", 1)]);
    folder.minos(&["generate", "--check"]).exits(0).says("up to date");
    fs::remove_file(folder.path("cases/a/01.ans")).unwrap();
    folder.write("cases/a/02.ans", "1\n").write("judge.toml", maze_plan(&[("a", 3)]));
    let before = contents(&folder, "");
    (folder.minos(&["generate", "--check"]).exits(1))
        .says("cases/a/01.ans is missing")
        .says("cases/a/02.ans was edited")
        .says("cases/b/01.in is stale")
        .never_says("a/03");
    folder.minos(&["generate", "--check", "--seed", "8"]).exits(1).says("a/03.in is out of date");
    assert_eq!(contents(&folder, ""), before);
}

#[test]
fn check_creates_no_folder() {
    let folder = Folder::new();
    folder.write("judge.toml", maze_plan(&[("a", 1)])).minos(&["generate", "--check"]).exits(1);
    assert!(!folder.path("cases").exists());
}

#[test]
fn stale_files_go_with_their_folder_unless_a_person_had_a_hand_in_the_case() {
    let folder = generated(&[("a", 4), ("b", 1)]);
    let other = folder.read("cases/b/01.in");
    folder
        .write("cases/a/02.in", &other)
        .write("cases/a/03.ans", "1\n")
        .write("cases/a/notes.md", "mine");
    folder.write("judge.toml", maze_plan(&[("a", 1)])).minos(&["generate"]).exits(0);
    let kept = ["01.ans", "01.in", "02.ans", "02.in", "03.ans", "03.in", "notes.md"];
    assert_eq!(names(&folder, "cases/a"), kept);
    assert!(!folder.path("cases/b").exists());
    folder.minos(&["judge", "--filter", "a/02"]).exits(0);
    folder.minos(&["generate", "--check"]).exits(0);
}

#[test]
fn an_edited_file_keeps_a_partner_that_fits_it() {
    let folder = generated(&[("a", 3)]);
    let before = contents(&folder, "cases/a");
    folder.write("cases/a/01.in", &before["03.in"]).write("cases/a/02.ans", "1\n");
    folder
        .minos(&["generate", "--seed", "8"])
        .exits(0)
        .says("01.in was edited")
        .says("02.ans was edited");
    let after = contents(&folder, "cases/a");
    assert_eq!([&after["01.in"], &after["01.ans"]], [&before["03.in"], &before["03.ans"]]);
    assert_eq!([&after["02.in"], &after["02.ans"]], [&before["02.in"], "1\n"]);
    assert_ne!(after["03.in"], before["03.in"]);
}

#[test]
fn a_persons_file_in_a_planned_place_is_kept() {
    let (folder, maze) = (Folder::new(), generated(&[("b", 1)]).read("cases/b/01.in"));
    folder.write("judge.toml", maze_plan(&[("a", 1)])).write("cases/a/01.in", &maze);
    folder.minos(&["generate"]).exits(0).says("minos did not write it");
    folder.write("judge.toml", maze_plan(&[])).minos(&["generate"]).exits(0);
    assert_eq!(folder.read("cases/a/01.in"), maze);
}

#[test]
fn a_checkout_with_new_times_and_line_ends_is_still_its_own() {
    let (original, checkout) = (generated(&[("a", 2)]), Folder::new());
    for (name, text) in contents(&original, "") {
        checkout.write(&name, text);
    }
    checkout.minos(&["generate", "--check"]).exits(0);
    for (name, text) in contents(&original, "") {
        checkout.write(&name, text.replace('\n', "\r\n"));
    }
    checkout.write("judge.toml", maze_plan(&[("a", 1)])).minos(&["generate"]).exits(0);
    assert_eq!(contents(&checkout, "cases"), contents(&generated(&[("a", 1)]), "cases"));
}

#[test]
fn a_lost_manifest_is_rebuilt() {
    let folder = generated(&[("a", 2)]);
    let before = contents(&folder, "cases");
    fs::remove_file(folder.path("cases/.minos-generated")).unwrap();
    folder.minos(&["generate", "--check"]).exits(0);
    folder.minos(&["generate"]).exits(0);
    assert_eq!(contents(&folder, "cases"), before);
}

#[test]
fn a_manifest_cannot_reach_outside_its_folder() {
    let folder = generated(&[("a", 1)]);
    folder.write("outside.in", folder.read("cases/a/01.in"));
    std::os::unix::fs::symlink(folder.root(), folder.path("cases/.link")).unwrap();
    let manifest = folder.read("cases/.minos-generated");
    for path in ["../outside.in", ".link/outside.in"] {
        folder.write("cases/.minos-generated", manifest.replace("a/01.in", path));
        folder.minos(&["generate"]).exits(0);
        assert!(folder.path("outside.in").exists());
    }
}

#[test]
fn a_seed_that_had_to_be_drawn_is_remembered() {
    let folder = Folder::new();
    folder.write("judge.toml", maze_plan(&[("a", 1)]).replace("seed = 7", ""));
    folder.minos(&["generate"]).exits(0).says("drew the seed");
    folder.minos(&["generate", "--check"]).exits(0);
}
