//! Time, memory and output.

use super::{assert_message, figure, greedy, judged};
use crate::support::{Folder, have};

const HALF_SECOND: &[&str] = &["--time-limit", "0.5s"];
const SMALL: &[&str] = &["--memory-limit", "64MiB"];

#[test]
fn a_small_program_has_its_own_small_figures() {
    for case in judged("nothing", &[], "AC") {
        assert!((300.0..2500.0).contains(&figure(&case, "memory_kib")), "{case}");
        assert!(figure(&case, "cpu_ms") > 0.0 && figure(&case, "wall_ms") > 0.0, "{case}");
    }
}

#[test]
fn a_sleeper_runs_out_of_wall_time_and_both_times_are_shown() {
    let cases = judged("sleep 60000", &["--time-limit", "100ms"], "TLE");
    assert_message(&cases, "of wall time");
    assert_message(&cases, "of CPU time");
}

#[test]
fn sleeping_is_not_cpu_time() {
    judged("sleep 700", HALF_SECOND, "AC");
}

#[test]
fn a_limit_under_a_second_works() {
    judged("spin 100", HALF_SECOND, "AC");
    judged("spin 550", HALF_SECOND, "TLE");
    for case in judged("spin 60000", &["--time-limit", "200ms"], "TLE") {
        assert!(figure(&case, "cpu_ms") < 3000.0, "{case}");
    }
}

#[test]
fn the_time_of_threads_and_children_adds_up() {
    for spread in ["threads 200", "children 200", "unwaited 300"] {
        judged(spread, HALF_SECOND, "TLE");
    }
    for case in judged("children 100", &[], "AC") {
        assert!(figure(&case, "cpu_ms") >= 400.0, "{case}");
    }
}

#[test]
fn a_time_out_beside_other_cases_is_run_again_alone() {
    let folder = Folder::new();
    folder.case("1", "1\n", "").case("2", "2\n", "");
    // Case 1 spins only the first time, and only once case 2 is under way.
    let script = r#"read id; cd "$MARKS"
        if [ $id = 2 ]; then : >second; until [ -e first ]; do sleep 0.02; done; exit; fi
        [ -e first ] && exit
        until [ -e second ]; do sleep 0.02; done
        : >first; while :; do :; done"#;
    let mut command = folder.command(&[
        "judge",
        "-j2",
        "--sandbox",
        "off",
        "--time-limit",
        "0.5s",
        "--",
        "sh",
        "-c",
        script,
    ]);
    command.env("MARKS", folder.root());
    crate::support::Ran::of(command).exits(0);
    assert!(folder.path("first").exists());
}

#[test]
fn memory_past_the_limit_is_stopped_and_is_not_a_crash() {
    for kind in ["heap 500", "static 500", "headless 500", "recurse 500"] {
        for case in judged(kind, SMALL, "MLE") {
            assert!(figure(&case, "memory_kib") > 65536.0, "{case}");
        }
    }
    judged("heap 66", SMALL, "MLE");
    judged("heap 56", SMALL, "AC");
}

#[test]
fn the_memory_of_children_adds_up_but_what_they_share_counts_once() {
    judged("hoarders 30", SMALL, "MLE");
    judged("sharers 45", SMALL, "AC");
}

#[test]
fn the_stack_may_grow_to_the_memory_limit() {
    judged("recurse 180", &[], "AC");
}

#[test]
fn a_sanitizer_build_starts_under_the_default_limit() {
    if !have("gcc") {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "", "7\n").write("seven.c", "#include <stdio.h>\nint main(){puts(\"7\");}");
    let mut compile = std::process::Command::new("gcc");
    compile
        .args(["-fsanitize=address,undefined", "seven.c", "-o", "seven"])
        .current_dir(folder.root());
    assert!(compile.status().unwrap().success());
    folder.minos(&["judge", "seven"]).exits(0);
}

#[test]
fn a_streamed_input_is_not_the_programs_memory() {
    for case in judged(&format!("drain 0\n{}", "x".repeat(40 << 20)), &[], "AC") {
        assert!(figure(&case, "memory_kib") < 4000.0, "{case}");
    }
}

#[test]
fn endless_output_is_cut_off() {
    assert_message(&judged("flood 1000000", &["--output-limit", "1MiB"], "OLE"), "1 MiB");
}

#[test]
fn much_on_standard_error_is_no_fault() {
    judged("stderr 100", &[], "AC");
}

#[test]
fn a_crash_is_named_in_plain_words_with_its_last_words() {
    let cases = judged("segv", &[], "RE");
    assert_message(&cases, "segmentation fault (SIGSEGV)");
    assert!(cases.iter().all(|case| case["detail"]["stderr"] == "last words\n"));
    assert_message(&judged("abort", &[], "RE"), "SIGABRT");
    assert_message(&judged("exit 3", &[], "RE"), "status 3");
}

#[test]
fn the_first_failure_decides_whatever_the_jobs() {
    if !have("gcc") {
        return;
    }
    let folder = greedy(&["nothing", "spin 100", "exit 1", "flood 1", "nothing"]);
    for jobs in ["-j1", "-j5"] {
        let result = folder
            .minos(&["judge", "greedy.c", jobs, "--fail-fast", "--report", "json"])
            .exits(1)
            .json();
        let verdicts: Vec<_> =
            result["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
        assert_eq!(verdicts, ["AC", "AC", "RE", "SKIP", "SKIP"]);
        assert_eq!(result["verdict"], "RE");
    }
}

#[test]
fn an_input_in_the_working_folder_is_not_the_programs_memory() {
    let folder = Folder::new();
    folder.case("1", "x".repeat(20 << 20), "");
    let command = ["sh", "-c", "test -s {input} && sleep 0.2"];
    folder.minos(&[&["judge", "--memory-limit", "16MiB", "--"], &command[..]].concat()).exits(0);
}
