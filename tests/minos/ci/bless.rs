use super::{judge, minos, scripted};
use crate::support::{Folder, repository};

#[test]
fn answers_that_differ_or_are_missing_are_written_and_shown() {
    let folder = scripted(&[("changed", "echo new")]);
    folder.case("same", "echo ok", "ok  \r\n").write("cases/fresh.in", "echo first");
    judge(&folder, "").exits(2);
    judge(&folder, "--bless")
        .exits(0)
        .says("changed cases/changed.ans\n     was 1 │ ok\n     now 1 │ new")
        .says("created cases/fresh.ans")
        .says("blessed 2 answers");
    let answers = ["changed", "fresh", "same"].map(|id| folder.read(&format!("cases/{id}.ans")));
    assert_eq!(answers, ["new\n", "first\n", "ok  \r\n"]);
    judge(&folder, "").exits(0);
    judge(&folder, "--bless").exits(0).says("blessed 0 answers");
}

#[test]
fn a_run_that_did_not_end_well_is_never_blessed() {
    let cases = [
        ("crash", "echo new; kill -SEGV $$"),
        ("flood", "yes"),
        ("late", "seq 20000; exit 1"),
        ("slow", "echo new; while :; do :; done"),
        ("uncaught", "echo 'Traceback (most recent call last):' >&2; exit 1"),
    ];
    let folder = scripted(&cases);
    folder.write("cases/uncaught.toml", "exit = 1");
    folder.write("cases/fresh.in", "echo new; exit 1");
    judge(&folder, "--bless --time-limit 200ms --output-limit 1MiB").exits(1).says("blessed 0");
    for (id, _) in cases {
        assert_eq!(folder.read(&format!("cases/{id}.ans")), "ok\n");
    }
    assert!(!folder.path("cases/fresh.ans").exists());
}

#[test]
fn a_long_output_is_kept_whole_and_its_change_is_found() {
    let folder = scripted(&[("long", "seq 100000")]);
    judge(&folder, "--bless").exits(0);
    assert!(folder.read("cases/long.ans").ends_with("\n100000\n"));
    folder.write("cases/long.in", "seq 100000 | sed s/^77777/x/");
    judge(&folder, "--bless").exits(0).says("was 77777 │ 77777\n     now 77777 │ x\n");
}

#[test]
fn a_new_answer_follows_the_layout() {
    let folder = scripted(&[]);
    folder.write("cases/1.in", "echo 1").write("cases/1.out", "1\n").write("cases/2.in", "echo 2");
    folder.write("other/input/input07.txt", "echo 7");
    judge(&folder, "--bless").exits(0);
    judge(&folder, "--bless --cases other").exits(0);
    assert_eq!(
        [folder.read("cases/2.out"), folder.read("other/output/output07.txt")],
        ["2\n", "7\n"]
    );
}

#[test]
fn output_that_the_checker_would_still_reject_is_not_blessed() {
    let folder = scripted(&[("a", "echo new")]);
    folder.write("judge.toml", "format = 1\n[checker]\nprogram = 'check.sh'\n");
    folder.write("check.sh", "grep -q ok && exit 42; exit 43\n");
    judge(&folder, "--bless").exits(1).says("not blessed");
    assert_eq!(folder.read("cases/a.ans"), "ok\n");
}

#[test]
fn an_answer_that_another_case_shares_is_left_alone() {
    let folder = scripted(&[("a", "echo ok")]);
    folder.write("cases/b.in", "echo new");
    std::os::unix::fs::symlink("a.ans", folder.path("cases/b.ans")).unwrap();
    judge(&folder, "--bless").exits(1).says("is a link");
    assert_eq!(folder.read("cases/a.ans"), "ok\n");
}

#[test]
fn the_example_tool_is_tested_through_its_arguments_variables_files_and_status() {
    let folder = Folder::new();
    folder.copy(&repository("examples/expenses"), ".");
    minos(&folder, "judge expenses.py").exits(0).says("4 of 4");
    folder.write("expenses.py", folder.read("expenses.py").replace("return 3", "return 0"));
    minos(&folder, "judge expenses.py --bless").exits(1).says("RE errors/amount");
}

#[test]
fn output_that_would_be_read_back_as_another_needs_the_exact_checker() {
    for output in [r"\357\273\277z\n", r"\377\376z\000\n\000", r"a\rb\r"] {
        let folder = scripted(&[("a", &format!("printf '{output}'"))]);
        judge(&folder, "--bless").exits(1).says("--checker exact");
        assert_eq!(folder.read("cases/a.ans"), "ok\n");
        judge(&folder, "--bless --checker exact").exits(0);
        judge(&folder, "--checker exact").exits(0);
    }
    let folder = scripted(&[("a", r"printf 'a\r\nb\r\n'")]);
    judge(&folder, "--bless").exits(0);
    judge(&folder, "").exits(0);
}

#[test]
fn a_polygon_pair_is_no_model_for_other_answers() {
    let folder = scripted(&[]);
    folder.write("cases/01", "echo 1").write("cases/01.a", "1\n").write("cases/b.in", "echo 2");
    judge(&folder, "--bless").exits(0).says("created cases/b.ans");
}
