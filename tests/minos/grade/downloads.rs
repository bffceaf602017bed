//! The rules that say whose a file is, and the flag that overrides them.

use super::{RIGHT, WRONG, grade, grades, problem, verdicts};
use crate::support::Folder;

fn class(files: &[(&str, &str)]) -> Folder {
    let folder = problem();
    files.iter().for_each(|(name, text)| _ = folder.write(&format!("class/{name}"), text));
    folder
}

#[test]
fn brightspace_counts_the_last_attempt_and_finds_the_row_by_name() {
    let folder = class(&[
        ("201-9 - Ann Lee - Sep 20, 2024 935 AM/old.sh", WRONG),
        ("201-9 - Ann Lee - Sep 20, 2024 105 PM/new.sh", RIGHT),
        ("202-9 - bo Bo Ek - Sep 21, 2024 1035 PM - a.sh", WRONG),
        ("index.html", ""),
    ]);
    let header =
        "OrgDefinedId,Username,Last Name,First Name,Double Points Grade <Numeric MaxPoints:10>";
    folder.write("list.csv", format!("{header}\n#202,#ann,Lee,Ann,\n#201,#bo,Ek,Bo,\n"));
    grade(&folder, &["--roster", "list.csv"]).exits(0);
    assert_eq!(verdicts(&folder), "201=AC 202=WA");
    assert!(folder.read("out/list.csv").ends_with("Ann,10\n#201,#bo,Ek,Bo,0\n"));
}

#[test]
fn the_layout_can_be_stated() {
    let folder = class(&[("a_1_11_x.sh", RIGHT), ("b_2_12_x.sh", WRONG)]);
    grade(&folder, &["--layout", "plain"]).exits(0);
    assert_eq!(verdicts(&folder), "a_1_11_x=AC b_2_12_x=WA");
    grade(&folder, &["--layout", "moodle"]).exits(2).says("this download has `a_1_11_x.sh`");
    let folder = class(&[("lab_1_11_x.sh", WRONG), ("lab_1_12_x-1.sh", RIGHT)]);
    grade(&folder, &["--layout", "canvas"]).exits(0);
    assert_eq!(verdicts(&folder), "1=AC");
}

#[test]
fn sections_are_graded_by_student_and_exercises_are_no_students() {
    let folder = class(&[
        ("am/ann/a.sh", RIGHT),
        ("am/bo/a.sh", WRONG),
        ("pm/bo/a.sh", RIGHT),
        ("pm/cy/a.sh", RIGHT),
        ("pm/di/essay.pdf", ""),
        ("pm/ed/a.sh", RIGHT),
    ]);
    grade(&folder, &[]).exits(2).says("am and pm may be students").says("--layout sections");
    grade(&folder, &["--layout", "sections"]).exits(0);
    assert_eq!(verdicts(&folder), "am-bo=WA ann=AC cy=AC di=CE ed=AC pm-bo=AC");
    grade(&folder, &["--layout", "plain"]).exits(0);
    assert_eq!(grades(&folder).len(), 2);

    let folder = class(&[("Section A/s1/a.sh", RIGHT), ("Section B/s2/a.sh", WRONG)]);
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "s1=AC s2=WA");

    let names = ["s1/ex1/main.sh", "s1/ex2/b.sh", "s2/ex1/main.sh", "s2/ex2/b.sh"];
    let folder = class(&names.map(|name| (name, RIGHT)));
    grade(&folder, &[]).exits(0).says("s1: of several programs, graded ex1/main.sh");
    assert_eq!(verdicts(&folder), "s1=AC s2=AC");
}

#[test]
fn the_order_of_canvas_uploads_of_several_exercises_changes_no_grade() {
    let other = "read n; echo $((n * n))\n";
    let folder = class(&[
        ("a_1_11_double.sh", RIGHT),
        ("a_1_12_square.sh", other),
        ("b_2_13_square.sh", other),
        ("b_2_14_double.sh", RIGHT),
    ]);
    grade(&folder, &[]).exits(0).says("graded double.sh and not square.sh").says("--entry");
    assert_eq!(verdicts(&folder), "1=AC 2=AC");
    grade(&folder, &["--entry", "double.*"]).exits(0);
    assert_eq!(verdicts(&folder), "1=AC 2=AC");
}

#[test]
fn names_with_a_dot_and_no_extension_are_not_merged() {
    let script = format!("#!/bin/sh\n{RIGHT}");
    let folder =
        class(&[("a.b", &script), ("a.c2", &script), ("x.y", "?"), ("x.z", "?"), ("s.scala", "?")]);
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "a.b=AC a.c2=AC s=CE x.y=CE x.z=CE");
}

#[test]
fn sections_of_loose_files_are_graded_by_student_or_the_cure_is_named() {
    let names = ["Section 1/al.sh", "Section 1/bo.sh", "Section 2/bo.sh", "Section 2/cy/a.sh"];
    let folder = class(&names.map(|name| (name, RIGHT)));
    grade(&folder, &[]).exits(0).says("for sections");
    assert_eq!(verdicts(&folder), "Section 1-bo=AC Section 2-bo=AC al=AC cy=AC");

    let names = ["am/a", "am/b", "am/c", "am/d", "pm/e", "pm/f", "pm/g", "pm/h"];
    let names = names.map(|name| format!("{name}.sh"));
    let folder = class(&names.each_ref().map(|name| (name.as_str(), RIGHT)));
    grade(&folder, &[]).exits(2).says("--layout sections");
    grade(&folder, &["--layout", "sections"]).exits(0);
    assert_eq!(grades(&folder).len(), 8);

    let folder = class(&["sec-1-al/sum.sh", "sec-2-bo/sum.sh"].map(|name| (name, RIGHT)));
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "sec-1-al=AC sec-2-bo=AC");

    let folder = class(&["am/a.sh", "am/b.sh", "pm/c.sh", "pm/d.sh"].map(|name| (name, RIGHT)));
    grade(&folder, &[]).exits(2).says("--layout plain");
    grade(&folder, &["--layout", "plain"]).exits(0);
    assert_eq!(verdicts(&folder), "am=AC pm=AC");
}

#[test]
fn a_time_in_another_language_tells_attempts_apart() {
    let folder = class(&[
        ("201-9 - Ann Lee - 20 août 2024 2135/a.sh", RIGHT),
        ("201-9 - Ann Lee - 31 juil. 2024 2200/a.sh", "echo 0\n"),
    ]);
    grade(&folder, &[]).exits(0).never_says("warning");
    assert_eq!(verdicts(&folder), "201=AC");
}

#[test]
fn attempts_whose_times_cannot_be_read_withhold_the_grade() {
    let folder = class(&[
        ("201-9 - Ann Lee - 20 Xyz 2024 2135/a.sh", RIGHT),
        ("201-9 - Ann Lee - 31 Zyx 2024 2200/a.sh", "echo 0\n"),
    ]);
    grade(&folder, &[]).exits(2).says("so the last attempt is not known");
    assert_eq!(verdicts(&folder), "201=JE");
}
