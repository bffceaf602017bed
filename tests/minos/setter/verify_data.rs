//! What `minos verify` says of the data, the generators, the validator and the checker.

use super::checkers::with_checker;
use super::{assert_findings, doubling};
use crate::support::{Folder, have};

fn generating(script: &str) -> Folder {
    let folder = doubling("[[group]]\nname = 'random'\ngenerate = [{ run = 'gen.sh {seed}' }]\n");
    folder.write("gen.sh", script).minos(&["generate"]).exits(0);
    folder
}

#[test]
fn a_sound_problem_is_ready() {
    let verification = assert_findings(&generating("echo $1"), &[]);
    assert_eq!(verification["kind"], "verification");
    assert_eq!(verification["schema"], 1);
}

#[test]
fn all_faults_of_the_data_are_found_at_once() {
    let folder = doubling("");
    folder
        .case("small/3", "3 \n", "6\n")
        .case("small/4", "2\r\n", "4\n")
        .case("small/5", "5\n", "11\n");
    folder.write("cases/small/6.in", "6\n").write("cases/small/7.ans", "14\n");
    assert_findings(
        &folder,
        &[
            ("error", "small/3.in is invalid"),
            ("error", "small/2 and small/4 are duplicates"),
            ("error", "the reference gets WA on small/5"),
            ("error", "no answer for cases/small/6.in"),
            ("error", "no input for the answer in cases/small/7.ans"),
            ("error", "small/6.ans is missing"),
            ("warning", "CRLF"),
        ],
    );
    folder.minos(&["verify"]).exits(1).says("Not ready: 6 errors, 1 warning");
}

#[test]
fn no_cases_is_never_a_pass() {
    Folder::new().minos(&["verify"]).exits(2).says("no cases");
}

#[test]
fn a_maze_input_must_be_strictly_valid() {
    let folder = Folder::new();
    let maze = folder.minos(&["generate", "--out", "-", "--steps", "16"]).stdout;
    folder.write("judge.toml", "format = 1\nbuiltin = 'maze'\n").case("1", &maze, "16\n");
    assert_findings(&folder, &[]);
    folder.case("2", maze + "\n", "16\n");
    assert_findings(&folder, &[("error", "2.in is invalid")]);
}

#[test]
fn data_that_is_not_current_is_an_error() {
    let folder = generating("echo $1");
    folder.write("gen.sh", "echo $(($1 / 2))");
    assert_findings(&folder, &[("error", "random/01.in is out of date")]);
    folder.write("gen.sh", "echo broken >&2; exit 1");
    assert_findings(&folder, &[("error", "random/01 cannot be generated")]);
}

#[test]
fn a_generator_must_be_deterministic_and_should_use_its_seed() {
    let random = generating("od -An -N4 -tu4 /dev/urandom | tr -d ' '");
    assert_findings(&random, &[("error", "not deterministic"), ("error", "not current")]);
    let by_the_clock = generating("date +%s");
    assert_findings(&by_the_clock, &[("error", "not deterministic"), ("error", "not current")]);
    assert_findings(&generating("echo 4"), &[("warning", "ignores its seed")]);
}

#[test]
fn a_validator_must_reject_damaged_inputs() {
    let folder = doubling("");
    folder.write("validate.sh", "exit 0");
    assert_findings(&folder, &[("error", "the validator accepts every damaged input")]);
    folder.write("validate.sh", "head -n 1 | grep -qxE '[0-9]{1,9}' && exit 42; exit 43");
    assert_findings(&folder, &[("warning", "junk after the end, blank lines at the end")]);
}

#[test]
fn a_checker_must_reject_empty_and_garbage_output() {
    let lax = with_checker(
        "kattis",
        r#"got=$(cat); [ -z "$got" ] && exit 42; [ "$got" = "$(cat "$2")" ] && exit 42; exit 43"#,
    );
    assert_findings(&lax, &[("error", "the checker accepts empty output")]);
    let frail = with_checker(
        "kattis",
        r#"got=$(cat); [ -z "$got" ] && exit 43; [ "$got" = "$(cat "$2")" ] && exit 42; exit 1"#,
    );
    assert_findings(&frail, &[("error", "fails on garbage"), ("error", "fails on binary")]);
}

#[test]
fn a_wrong_answer_is_found_even_where_the_checker_never_reads_it() {
    let folder =
        with_checker("kattis", r#"[ "$(cat)" = $(($(cat "$1") * 2)) ] && exit 42; exit 43"#);
    folder.write("cases/small/2.ans", "5\n");
    assert_findings(&folder, &[("error", "rejects the stored answer of small/2")]);
}

#[test]
fn a_tool_that_does_not_build_is_one_finding_among_the_others() {
    if have("gcc") {
        let folder = doubling("");
        folder.write("judge.toml", folder.read("judge.toml").replace("validate.sh", "validate.c"));
        folder.write("validate.c", "int main( {").write("cases/small/1.ans", "3\n");
        assert_findings(
            &folder,
            &[("error", "validate.c does not build"), ("error", "WA on small/1")],
        );
    }
}

#[test]
fn bare_cases_can_be_held_against_a_reference_from_the_command_line() {
    let folder = Folder::new();
    folder.case("1", "1\n", "2\n").write("right.sh", "echo 2").write("wrong.sh", "echo 3");
    folder.minos(&["verify", "--reference", "right.sh"]).exits(0);
    folder.minos(&["verify", "--reference", "wrong.sh"]).exits(1).says("expected 2, got 3");
}

#[test]
fn a_misspelt_placeholder_is_refused() {
    let folder = doubling("[[group]]\nname = 'a'\ngenerate = [{ run = 'right.sh {x} {sead}' }]");
    folder.minos(&["generate"]).exits(2).says("`{sead}` is no placeholder; write {seed}");
}
