use std::os::unix::fs::symlink;

use super::{ids, judge, with_cases};
use crate::support::Folder;

fn with_files(names: &str) -> Folder {
    let folder = Folder::new();
    for name in names.split_whitespace() {
        folder.write(&format!("cases/{name}"), "1\n");
    }
    folder
}

#[test]
fn every_layout_is_read_at_any_depth() {
    let layouts = [
        ("x.in x.ans", "x"),
        ("x.in x.out", "x"),
        ("x.y.in x.y.expected", "x.y"),
        ("X.IN X.OUT", "X"),
        ("x.in.txt x.out.txt", "x"),
        ("x/input.txt x/expected.txt", "x"),
        ("x/input.txt x/expected_output.txt", "x"),
        ("x/Input.txt x/Output.txt", "x"),
        ("input01.txt output01.txt", "input01"),
        ("input/input01.txt output/output01.txt", "input01"),
        ("in/x.txt out/x.txt", "x"),
        ("in/x.in out/x.out", "x"),
        ("in/x.in out/x.in", "x"),
        ("in/t.1 out/t.1", "t.1"),
        ("in/g/x out/g/x", "g/x"),
        ("01 01.a", "01"),
        ("output/x.in output/x.ans", "output/x"),
        ("input/x.in input/x.ans", "input/x"),
    ];
    for (files, id) in layouts {
        for above in ["", "a/b c/"] {
            let folder = Folder::new();
            for name in files.split(' ') {
                folder.write(&format!("cases/{above}{name}"), "1\n");
            }
            let result = judge(&folder, &[]).exits(0).never_says("left out").json();
            assert_eq!(ids(&result), [format!("{above}{id}")], "{files}");
        }
    }
}

#[test]
fn cases_run_in_natural_order_and_belong_to_their_first_folder() {
    let result = judge(&with_cases("g10/1 g2/x/10 g2/x/2 9"), &[]).exits(0).json();
    assert_eq!(ids(&result), ["9", "g2/x/2", "g2/x/10", "g10/1"]);
    assert_eq!([&result["cases"][0]["group"], &result["cases"][1]["group"]], ["", "g2"]);
}

#[test]
fn junk_and_notes_are_passed_over_in_silence() {
    let folder = with_files(
        "1.in 1.ans 1.in~ ._1.in .hidden/2.in __MACOSX/3.in README.md gen.py a.out 1.png",
    );
    symlink("nowhere", folder.path("cases/.#1.in")).unwrap();
    assert_eq!(ids(&judge(&folder, &[]).exits(0).never_says("left out").json()), ["1"]);
}

#[test]
fn nothing_passes_for_want_of_a_file() {
    let faults = [
        ("2.in", "no answer for cases/2.in"),
        ("02", "cases/02.a"),
        ("x/input.txt", "cases/x/expected.txt"),
        ("in/x.txt", "cases/out/x.txt"),
        ("input/input07.txt", "cases/output/output07.txt"),
        ("2.ans", "no input for the answer in cases/2.ans"),
        ("2.txt 2.out", "no input for the answer in cases/2.out"),
        ("in/x.txt out/x.txt out/y.txt", "cases/out/y.txt"),
        ("1.out", "cases/1.ans and cases/1.out"),
        ("x/input.txt x/expected.txt x/output.txt", "cases/x/expected.txt and cases/x/output.txt"),
        ("1/input.txt 1/expected.txt", "2 inputs"),
    ];
    for (files, message) in faults {
        judge(&with_files(&format!("1.in 1.ans {files}")), &[]).exits(2).says(message);
    }
    judge(&Folder::new(), &[]).exits(2).says("no cases");
}

#[test]
fn a_blessed_answer_is_found_again_inside_the_case_folder() {
    for (files, cases, answer) in [
        ("x/Input.txt", "cases", "x/Expected.txt"),
        ("x/input.txt x/expected", "cases", "x/expected.txt"),
        ("in/x/input.txt in/y/input.txt out/y/output.txt", "cases", "out/x/output.txt"),
        ("in/1.in in/2.in output/2.out", "cases", "out/1.out"),
        ("input/input1.txt", "cases/input", "input/output1.txt"),
    ] {
        let folder = with_files(files);
        judge(&folder, &["--cases", cases, "--bless"]).exits(0);
        assert_eq!(folder.read(&format!("cases/{answer}")), "1\n");
        judge(&folder, &["--cases", cases]).exits(0);
    }
}

#[test]
fn a_file_of_no_known_layout_is_named() {
    let folder = with_files("1.in 1.ans 2.input 2.output 3.toml");
    judge(&folder, &[]).exits(0).says("cases/2.input, cases/2.output and cases/3.toml");
}

#[test]
fn links_are_followed_but_not_in_circles_or_to_nothing() {
    let folder = with_cases("a/1");
    folder.write("elsewhere/1.in", "1\n").write("elsewhere/1.ans", "1\n");
    symlink("../elsewhere", folder.path("cases/b")).unwrap();
    assert_eq!(ids(&judge(&folder, &[]).exits(0).json()), ["a/1", "b/1"]);
    symlink("gone", folder.path("cases/2.in")).unwrap();
    judge(&folder, &[]).exits(2).says("cases/2.in is a link to nothing");

    let folder = with_cases("a/1");
    symlink("..", folder.path("cases/a/up")).unwrap();
    judge(&folder, &[]).exits(2).says("remove the link");
}

#[test]
fn a_settings_file_gives_arguments_environment_status_and_files() {
    let folder = Folder::new();
    let settings =
        "args = ['a b', 3]\nenv = { WHO = 'me' }\nexit = 4\nfiles = ['data', 'input.txt']";
    folder
        .write("cases/1.toml", settings)
        .write("cases/1.ans", "a b|3|me\nfixture\nnot a case\n")
        .write("cases/data/x.in", "fixture\n")
        .write("cases/input.txt", "not a case\n")
        .write("tool.sh", "echo \"$1|$2|$WHO\"; cat - data/x.in input.txt; exit 4\n");
    let result = folder.minos(&["judge", "tool.sh", "--report", "json"]).exits(0).json();
    assert_eq!(ids(&result), ["1"]);

    for (keys, cure) in
        [("arg = []", "`args`?"), ("exit = 256", "0 to 255"), ("files = ['gone']", "gone")]
    {
        judge(folder.write("cases/1.toml", keys), &[]).exits(2).says("1.toml, line 1").says(cure);
    }
}

#[test]
fn a_case_may_be_named_like_a_note() {
    for (files, id) in [
        ("in/b.md out/b.md", "b"),
        ("in/b.md out/b.html", "b"),
        ("in/b.dot out/b.svg", "b"),
        ("in/license1.txt out/license1.txt", "license1"),
        ("input/input1.tex output/output1.tex", "input1"),
        ("readme.in readme.ans", "readme"),
        ("in/readme.in out/readme.out", "readme"),
        ("in/b.txt in/b.png out/b.txt out/b.md in/README.md out/plot.svg", "b"),
        ("in/b.md out/b.md in/README.md", "b"),
    ] {
        let folder = with_files(&format!("1.in 1.ans {files}"));
        assert_eq!(ids(&judge(&folder, &[]).exits(0).json()), ["1", id], "{files}");
    }
    judge(&with_files("in/a.md out/a.html in/b.md"), &[]).exits(2).says("for cases/in/b.md");
}

#[test]
fn a_settings_file_alone_is_a_case_that_lacks_its_answer() {
    for (others, settings, answer) in
        [("1.in 1.ans", "g/x.toml", "g/x.ans"), ("in/1.txt out/1.txt", "in/x.toml", "out/x.out")]
    {
        let folder = with_files(others);
        folder.write(&format!("cases/{settings}"), "args = ['c.toml']\nfiles = ['c.toml']");
        let copied = format!("cases/{}", settings.replace("x.", "c."));
        folder.write(&copied, "env = 1\n").write("cases/Cargo.toml", "[package]");
        judge(&folder, &[]).exits(2).says("no answer for the case").says(answer);
        judge(&folder, &["--bless"]).exits(0);
        assert_eq!(folder.read(&format!("cases/{answer}")), "env = 1\n");
        assert_eq!(ids(&judge(&folder, &[]).exits(0).json()).len(), 2);
    }
    judge(with_cases("1").write("cases/2.toml", "exit = 256"), &[]).exits(2).says("0 to 255");
}
