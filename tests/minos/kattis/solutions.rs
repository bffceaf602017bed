use super::{STABLE, case, judge_cat, package};
use crate::support::Folder;

/// Uses 0.3 s of CPU time, however busy the machine is.
const SLOW: &str = "import time\nwhile time.process_time() < 0.3: pass\nprint(input())\n";

fn time_limit(folder: &Folder, flags: &[&str]) -> f64 {
    judge_cat(folder, flags).exits(0).json()["cases"][0]["time_limit_ms"].as_f64().unwrap()
}

#[test]
fn the_time_limit_is_derived_unless_it_is_stated() {
    let folder = package("limits: { time_multiplier: 40, time_resolution: 10 }", "secret/1");
    folder.write("submissions/accepted/slow.py", SLOW).write("submissions/accepted/x.unknown", "?");
    let derived = time_limit(&folder, &[]);
    assert!(derived >= 20_000.0 && derived % 10_000.0 == 0.0, "{derived}");
    assert_eq!(time_limit(&folder, &[]), derived);
    assert_eq!(time_limit(&folder, &["--time-limit", "3s"]), 3000.0);
    assert_eq!(time_limit(folder.write(".timelimit", "4\n"), &[]), 4000.0);
    assert_eq!(
        time_limit(
            folder.write("problem.yaml", format!("{STABLE}limits: {{ time_limit: 2.5 }}")),
            &[]
        ),
        2500.0
    );
}

#[test]
fn a_solution_can_be_kept_out_of_the_time_limit() {
    let folder = package(
        &format!("{STABLE}limits: {{ time_multipliers: {{ ac_to_time_limit: 10 }} }}"),
        "secret/1",
    );
    folder
        .write("submissions/accepted/slow.py", SLOW)
        .write("submissions/accepted/quick.sh", "cat");
    assert!(time_limit(&folder, &[]) >= 3000.0);
    folder.write(
        "submissions/submissions.yaml",
        "accepted: { use_for_time_limit: false }\naccepted/quick.*: { use_for_time_limit: lower }",
    );
    judge_cat(&folder, &[]).says("of accepted/quick.sh");
}

fn with_solutions(metadata: &str) -> Folder {
    let folder = package(&format!("{metadata}limits: {{ time_limit: 5 }}"), "");
    for (id, number) in [("sample/1", "1\n"), ("secret/easy", "2\n"), ("secret/hard", "3\n")] {
        case(&folder, id, number, number);
    }
    folder
        .write("input_validators/v.sh", "grep -qx '[0-9]' && exit 42; exit 43\n")
        .write("submissions/accepted/echo.sh", "cat")
        .write("submissions/accepted/Echo.zig", "?")
        .write("submissions/run_time_error/crash.sh", "exit 1")
        .write("submissions/wrong_answer/small.sh", "tr 3 0");
    folder
}

#[test]
fn verify_holds_each_solution_to_its_folder() {
    let folder = with_solutions("");
    folder.minos(&["verify"]).exits(0).says("Echo.zig");
    folder.write("submissions/wrong_answer/right.sh", "cat");
    folder.minos(&["verify"]).exits(1).says("wrong_answer/right.sh").says("passed every case");
}

#[test]
fn only_a_legacy_solution_may_fail_otherwise_after_its_first_failure() {
    for (version, code) in [("", 0), (STABLE, 1)] {
        let folder = with_solutions(version);
        folder.write("submissions/wrong_answer/both.sh", "read -r n; echo 1; [ $n != 3 ]");
        folder.minos(&["verify"]).exits(code);
    }
}

#[test]
fn submissions_yaml_adds_expectations() {
    let rules = [
        (
            "'*/{small,other}.sh': { secret/*sy: { permitted: [AC] }, secret/hard: { required: [WA] } }",
            0,
        ),
        ("wrong_answer/*: { secret: { permitted: [AC] } }", 1),
        ("wrong_answer/*: { secret/gone: { permitted: [AC] } }", 1),
        ("wrong_answer/*: { required: [TLE] }", 1),
        ("wrong_answer/*: { score: [60, 70] }", 0),
        ("wrong_answer/*: { score: 100 }", 1),
        ("wrong_answer/*: { message: never said }", 1),
    ];
    let folder = with_solutions(STABLE);
    for (rule, code) in rules {
        folder.write("submissions/submissions.yaml", rule).minos(&["verify"]).exits(code);
    }
}

#[test]
fn input_validators_get_their_arguments_and_must_exit_with_42() {
    let folder = with_solutions("");
    folder.write(
        "input_validators/most.sh",
        "read -r n; [ \"$n\" -le \"${1-9}\" ] && exit 42; exit 0\n",
    );
    folder.minos(&["verify"]).exits(0);
    for flags in ["2", "{ name: most, flags: '2' }", "{ most.sh: [2] }"] {
        folder.write("data/secret/testdata.yaml", format!("input_validator_flags: {flags}"));
        folder.minos(&["verify"]).exits(1).says("secret/hard");
    }
}

#[test]
fn an_input_validator_finds_the_files_of_its_case() {
    let folder = package(&format!("{STABLE}limits: {{ time_limit: 5 }}"), "secret/1");
    folder.write("data/secret/1.files/data/n.txt", "1\n").write("submissions/accepted/a.sh", "cat");
    folder.write("input_validators/v.sh", "cmp -s - data/n.txt && exit 42; exit 43");
    folder.minos(&["verify"]).exits(0);
}

#[test]
fn a_message_is_sought_in_all_of_the_judges_message_and_nowhere_else() {
    let folder = with_solutions(STABLE);
    let validator = "cmp -s - \"$2\" && exit 42; echo team > \"$3/teammessage.txt\"
        { seq 20000; echo 'two  spaces'; } > \"$3/judgemessage.txt\"; exit 43";
    folder.write("output_validator/check.sh", validator);
    for (message, code) in [("two  spaces", 0), ("two spaces", 1), ("team", 1)] {
        let rule = format!("wrong_answer: {{ message: '{message}' }}");
        folder.write("submissions/submissions.yaml", rule).minos(&["verify"]).exits(code);
    }
}

#[test]
fn spaces_within_braces_do_not_count() {
    let folder = with_solutions(STABLE);
    for (verdict, code) in [("WA", 0), ("TLE", 1)] {
        let cases = format!("'secret/{{ x, ha }}{{ rd }}': {{ required: [{verdict}] }}");
        folder
            .write("submissions/submissions.yaml", format!("'*/{{ x, small }}.sh': {{ {cases} }}"));
        folder.minos(&["verify"]).exits(code).never_says("unknown key");
    }
}

#[test]
fn names_that_2025_ignores_are_ignored() {
    let folder = with_solutions(STABLE);
    for id in ["secret/-old", "secret/a copy", "secret/-drafts/1"] {
        case(&folder, id, "1\n", "2\n");
    }
    folder.write("submissions/accepted/-old.sh", "false").write("input_validators/-v.sh", "false");
    folder
        .write("submissions/accepted/two/a.sh", "cat")
        .write("submissions/accepted/two/-a.sh", "");
    folder.write("data/secret/easy.files/a/-x", "").write("data/secret/easy.files/a/y", "");
    folder.write("submissions/accepted/files.sh", "[ ! -e a/-x ] && cat");
    folder.minos(&["verify"]).exits(0).says("3 cases").says("secret/-old.in").says("-old.sh");
}

#[test]
fn students_see_only_the_teams_message() {
    let folder =
        package(&format!("{STABLE}limits: {{ time_limit: 5 }}"), "sample/1 sample/2 secret/1");
    folder.write("data/sample/2.in", "quiet\n").write("class/ada.sh", "cat");
    let validator = "echo for-judges | tee \"$3/judgemessage.txt\" >&2
        grep -q quiet \"$1\" || echo for-teams > \"$3/teammessage.txt\"; exit 43";
    folder.write("output_validator/check.sh", validator);
    folder.minos(&["judge", "class/ada.sh"]).exits(1).says("for-judges");
    folder.minos(&["grade", "class", "--out", "graded"]).exits(0);
    let pages = walkdir::WalkDir::new(folder.path("graded/feedback")).into_iter().flatten();
    let pages: String =
        pages.filter_map(|page| std::fs::read_to_string(page.path()).ok()).collect();
    assert!(pages.contains("for-teams") && !pages.contains("for-judges"), "{pages}");
    let gradescope = folder.minos(&["judge", "class/ada.sh", "--report", "gradescope"]);
    assert!(gradescope.stdout.contains("for-teams") && !gradescope.stdout.contains("for-judges"));
}

#[test]
fn verify_names_one_time_limit() {
    let folder = package("limits: { time_multiplier: 4 }", "secret/1");
    folder.write("submissions/accepted/slow.py", SLOW);
    let timing = &folder.minos(&["verify", "--report", "json"]).exits(0).json()["timing"][0];
    assert_eq!(timing["suggested_ms"], timing["limit_ms"]);
}
