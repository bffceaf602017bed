//! Checker programs, in both protocols.

use super::{assert_findings, doubling, judge};
use crate::support::{Folder, have};

const RIGHT: &str = "read n; echo $((n * 2))";

pub fn with_checker(protocol: &str, script: &str) -> Folder {
    let folder = doubling(&format!("[checker]\nprogram = 'check.sh'\nprotocol = '{protocol}'\n"));
    folder.write("check.sh", script);
    folder
}

#[test]
fn a_kattis_checker_gets_its_files_and_is_quoted() {
    let folder = with_checker(
        "kattis",
        r#"read got; [ "${got#+}" = "$(cat "$2")" ] && exit 42
           echo "not twice $(cat "$1")" > "$3judgemessage.txt"; exit 43"#,
    );
    assert_eq!(judge(&folder, "read n; echo +$((n * 2))")["verdict"], "AC");
    let wrong = judge(&folder, "echo 7");
    assert_eq!([&wrong["verdict"], &wrong["cases"][0]["message"]], ["WA", "not twice 100"]);
    assert_findings(&folder, &[]);
}

#[test]
fn a_testlib_checker_gets_its_files_and_is_quoted() {
    let folder = with_checker(
        "testlib",
        r#"[ -s "$2" ] || exit 2; cmp -s "$2" "$3" && exit 0; echo "not twice $(cat "$1")" >&2; exit 1"#,
    );
    assert_eq!(judge(&folder, RIGHT)["verdict"], "AC");
    assert_eq!(judge(&folder, "true")["verdict"], "WA");
    let wrong = judge(&folder, "echo 7");
    assert_eq!([&wrong["verdict"], &wrong["cases"][0]["message"]], ["WA", "not twice 100"]);
    assert_findings(&folder, &[]);
}

#[test]
fn partial_scores_count_in_both_protocols() {
    for (protocol, script) in [
        ("kattis", r#"echo 0.25 > "$3/score.txt"; exit 42"#),
        ("kattis", r#"echo 0.25 > "$3/score_multiplier.txt"; exit 42"#),
        ("testlib", "echo 'points 0.25 a quarter' >&2; exit 7"),
    ] {
        assert_eq!(judge(&with_checker(protocol, script), RIGHT)["score"], 25.0, "{script}");
    }
}

#[test]
fn a_checker_that_breaks_its_protocol_is_a_judge_error_with_no_score() {
    for (protocol, script) in [
        ("kattis", "exit 0"),
        ("kattis", "exit 1"),
        ("kattis", "kill -SEGV $$"),
        ("kattis", r#"echo much > "$3/score.txt"; exit 42"#),
        ("testlib", "exit 3"),
        ("testlib", "exit 7"),
        ("testlib", "kill -ABRT $$"),
    ] {
        let judgement = judge(&with_checker(protocol, script), RIGHT);
        assert_eq!(judgement["verdict"], "JE", "{protocol}: {script}");
        assert!(judgement["score"].is_null());
    }
}

#[test]
fn an_uncaught_exception_is_not_taken_for_a_wrong_answer() {
    if have("python3") {
        let folder = doubling("[checker]\nprogram = 'check.py'\nprotocol = 'testlib'\n");
        folder.write("check.py", "print(1 / 0)\n");
        assert_eq!(judge(&folder, RIGHT)["verdict"], "JE");
    }
}

#[test]
fn a_checker_that_hangs_is_a_judge_error() {
    let folder = with_checker("kattis", "sleep 100; exit 42");
    folder.minos(&["judge", "--filter", "small/1"]).exits(2).says("JE").says("check.sh");
}

#[test]
fn a_checker_is_not_held_to_the_programs_limits() {
    let folder = with_checker("kattis", "sleep 3; exit 42");
    folder.minos(&["judge", "--filter", "small/1", "--time-limit", "0.2s"]).exits(0);
}

#[test]
fn a_program_that_crashes_is_not_saved_by_its_checker() {
    assert_eq!(judge(&with_checker("kattis", "exit 42"), "exit 1")["verdict"], "RE");
}
