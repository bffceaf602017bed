//! A second run in a folder loses nothing, and a partial run replaces nothing.

use std::fs;

use super::{RIGHT, TWO_THIRDS, WRONG, column, grade, grades, problem};
use crate::support::Folder;

const ROSTER: &str =
    "id,nick,pair,submitted,Lab\n1,s1,a,2026-03-03 09:00,\n2,s2,b,2026-03-01 09:00,\n3,s3,a,,\n";
const FLAGS: [&str; 8] =
    ["--roster", "list.csv", "--column", "Lab", "--id-column", "nick", "--team-column", "pair"];

/// A class that was graded with a deadline and a roster that needs all three flags.
fn graded() -> Folder {
    let folder = problem();
    let late = "[late]\ndue = 2026-03-01\nper_day = \"10%\"\n";
    folder.write("judge.toml", folder.read("judge.toml") + late).write("list.csv", ROSTER);
    folder.write("class/s1.sh", RIGHT).write("class/s2.sh", TWO_THIRDS);
    grade(&folder, &FLAGS).exits(0);
    assert!(folder.read("out/list.csv").ends_with("09:00,66.67\n3,s3,a,,80\n"));
    folder
}

fn files(folder: &Folder) -> [String; 2] {
    ["out/grades.csv", "out/list.csv"].map(|name| folder.read(name))
}

#[test]
fn the_roster_and_its_flags_are_kept() {
    let folder = graded();
    let before = files(&folder);
    grade(&folder, &["--roster", "list.csv"]).exits(0);
    assert_eq!(files(&folder), before);
    fs::remove_file(folder.path("list.csv")).unwrap();
    grade(&folder, &["--force"]).exits(0).says("kept the last run's roster");
    assert_eq!(files(&folder), before);
    folder.minos(&["report", "out/results.json", "--out", "out"]).exits(0);
    assert_eq!(files(&folder), before);
    folder.write("hand.csv", "id,points\ns1,5\n");
    grade(&folder, &["--adjust", "hand.csv", "--team-column", ""]).exits(0);
    assert!(
        folder.read("out/list.csv").ends_with(",85\n2,s2,b,2026-03-01 09:00,66.67\n3,s3,a,,\n")
    );
}

#[test]
fn another_roster_loses_neither_the_penalties_nor_the_filled_one() {
    let folder = graded();
    let before = folder.read("out/list.csv");
    grade(folder.write("book.csv", "id\ns1\n"), &["--roster", "book.csv"])
        .exits(0)
        .says("list.kept-1.csv");
    assert_eq!(folder.read("out/book.csv"), "id,Double\ns1,80\n");
    assert_eq!(folder.read("out/list.kept-1.csv"), before);
}

#[test]
fn a_new_attempt_in_a_download_does_not_get_the_time_of_the_old_one() {
    let folder = graded();
    fs::remove_dir_all(folder.path("class")).unwrap();
    fs::remove_dir_all(folder.path("out")).unwrap();
    folder.write("list.csv", "name,submitted\nAl,2026-03-01 09:00\n");
    grade(folder.write("class/Al_7_assignsubmission_file/a.sh", WRONG), &["--roster", "list.csv"])
        .exits(0);
    folder.write("class/Al_7_assignsubmission_file/a.sh", RIGHT);
    for _ in 0..2 {
        grade(&folder, &[]).exits(2).says("when this code was sent");
    }
    folder.write("list.csv", "name,submitted\nAl,2026-03-02 09:00\n");
    grade(&folder, &["--roster", "list.csv"]).exits(0);
    assert_eq!(column(&folder, "score"), "7=90");
}

#[test]
fn new_code_in_a_plain_folder_needs_the_roster_again() {
    let folder = graded();
    folder.write("class/s2.sh", RIGHT);
    for _ in 0..2 {
        grade(&folder, &[]).exits(2).says("when this code was sent");
        assert_eq!(column(&folder, "score"), "s1=80 s2=");
    }
    grade(&folder, &["--roster", "list.csv"]).exits(0);
    assert_eq!(column(&folder, "score"), "s1=80 s2=100");
}

#[test]
fn the_flags_that_say_how_to_read_the_class_are_kept() {
    let folder = problem();
    for (id, [good, bad]) in [("al", ["a", "b"]), ("bo", ["c", "d"])] {
        folder.write(&format!("class/{id}/{good}.sh"), RIGHT);
        folder.write(&format!("class/{id}/{bad}.sh"), b"echo 0 # \xd6\xd0\n");
    }
    let stated = ["--layout", "plain", "--entry", "b.sh", "--encoding", "gbk"];
    grade(&folder, &stated).exits(0).never_says("kept the last");
    let again = grade(&folder, &[]);
    again.exits(0).says("kept the last run's --entry").says("kept the last run's --encoding");
    assert_eq!(column(&folder, "score"), "al=0 bo=0");
    assert!(folder.read("out/feedback/al.html").contains('中'));
    for flags in [&["--entry", ""][..], &[]] {
        grade(&folder, flags).exits(0);
        assert_eq!(column(&folder, "score"), "al=100 bo=100");
    }
    grade(&folder, &["--encoding", ""]).exits(0);
    grade(&folder, &[]).exits(0).never_says("kept the last run's --encoding");
    grade(&folder, &["--layout", "auto"]).exits(2).says("--layout sections");
}

#[test]
fn a_score_by_hand_is_for_the_code_that_it_was_given_to() {
    let folder = problem();
    folder.write("class/s1.sh", WRONG).write("class/s2.sh", WRONG);
    folder.write("list.csv", "id,email\ns1,\ns2,\n33,s3@example.org\n");
    folder.write("hand.csv", "id,score,points\ns1,40,\ns2,,5\n33,0,\n");
    grade(&folder, &["--roster", "list.csv", "--adjust", "hand.csv"]).exits(0);
    ["s1", "s2", "s3"]
        .iter()
        .for_each(|id| _ = folder.write(&format!("class/{id}.sh"), TWO_THIRDS));
    // The same command line, run on a new download, does not give the score again.
    for flags in [&["--adjust", "hand.csv"][..], &[]] {
        grade(&folder, flags).exits(2).says("the grade of s1").says("give it again");
        assert_eq!(column(&folder, "score"), "s1= s2=71.67 s3=");
    }
    assert!(folder.read("out/list.csv").contains("s1,,\n"));
    grade(folder.write("hand.csv", "id,score\ns1,40\n"), &["--adjust", "hand.csv"]).exits(0);
    grade(folder.case("a/2", "3\n", "6\n"), &[]).exits(0);
    assert_eq!(column(&folder, "score"), "s1=40 s2=75 s3=75");
}

#[test]
fn a_partial_run_replaces_no_grades_and_fills_no_roster() {
    let folder = graded();
    let before = files(&folder);
    for (number, part) in
        [["--filter", "a"], ["--exclude", "c"], ["--cases", "cases/c"], ["--shard", "1/2"]]
            .iter()
            .enumerate()
    {
        grade(&folder, part).exits(2).says("another --out");
        let out = format!("part{number}");
        folder.minos(&[&["grade", "class", "--out", &out], &part[..], &FLAGS].concat()).exits(0);
        assert!(!folder.path(&format!("{out}/list.csv")).exists(), "{part:?}");
        folder.minos(&["report", &format!("{out}/results.json"), "--out", "out"]).exits(2);
        assert_eq!(files(&folder), before, "{part:?}");
    }
    folder.write("other/c/9.in", "1\n").write("other/c/9.ans", "2\n");
    grade(&folder, &["--cases", "other"]).exits(2).says("--cases differs");
    fs::remove_file(folder.path("out/results.json")).unwrap();
    grade(&folder, &["--filter", "a"]).exits(2).says("another --out");
    folder.minos(&["grade", "class", "--out", "part0"]).exits(0);
    assert_eq!(folder.read("part0/list.csv"), before[1]);
}

#[test]
fn students_who_are_left_out_keep_their_last_grades() {
    let folder = problem();
    (1..=4).for_each(|id| _ = folder.write(&format!("class/s{id}.sh"), RIGHT));
    grade(&folder, &[]).exits(0);
    folder.write("again/s2.sh", WRONG);
    folder.minos(&["grade", "again", "--out", "out"]).exits(2).says("lacks most of the students");
    let before = folder.read("out/grades.csv");
    fs::remove_file(folder.path("class/s4.sh")).unwrap();
    grade(&folder, &[]).exits(0).says("this run lacks s4");
    assert_eq!((grades(&folder).len(), folder.read("out/grades.kept-1.csv")), (3, before));
}

#[test]
fn shards_without_times_are_settled_when_they_are_merged() {
    let folder = graded();
    for (shard, out) in [("1/2", "one"), ("2/2", "two")] {
        folder.minos(&["grade", "class", "--out", out, "--shard", shard]).exits(0);
    }
    let merge = ["report", "one/results.json", "two/results.json", "--out", "merged"];
    folder.minos(&merge).exits(2).says("withheld");
    folder.minos(&[&merge[..], &FLAGS].concat()).exits(0);
    assert_eq!(folder.read("merged/list.csv"), folder.read("out/list.csv"));
}

#[test]
fn a_regrade_lists_the_grades_that_it_changed() {
    let folder = problem();
    folder.write("class/s1.sh", RIGHT).write("class/s2.sh", super::WRONG);
    let changes = || super::results(&folder)["changes"].take();
    grade(&folder, &[]).exits(0).never_says("Grades that changed");
    assert_eq!(changes(), serde_json::json!([]));
    folder.write("class/s2.sh", RIGHT).write("class/s10.sh", super::WRONG);
    grade(&folder, &[]).says("Grades that changed\n  s2: 0 → 100\n  s10: no grade → 0\n");
    let expected = serde_json::json!([
        { "id": "s2", "before": 0.0, "after": 100.0 },
        { "id": "s10", "before": null, "after": 0.0 },
    ]);
    assert_eq!(changes(), expected);
    assert!(folder.read("out/index.html").contains("<td>s2</td><td class=\"num\">0</td>"));
    grade(&folder, &[]).never_says("Grades that changed");
}
