//! What `minos verify` says of the known solutions and the time limit.

use super::{assert_findings, doubling};
use crate::support::{Folder, have};

const SMALL_ONLY: &str = "read n; echo $((n * 2 % 100))";

fn with_solution(name: &str, code: &str, expect: &str) -> Folder {
    let folder = doubling(&format!("[[solution]]\npath = '{name}'\nexpect = {expect}\n"));
    folder.write(name, code);
    folder
}

#[test]
fn a_solution_must_get_its_verdict_on_the_whole_or_by_group() {
    for expect in ["'WA'", "['WA', 'RE']", "{ small = 'AC', large = 'WA' }"] {
        assert_findings(&with_solution("a.sh", SMALL_ONLY, expect), &[]);
    }
    for (expect, finding) in [
        ("'AC'", "a.sh: expected AC, but got WA on large/1: line 1, column 1: expected 200, got 0"),
        ("'RE'", "a.sh: expected RE, but got WA"),
        ("{ small = 'WA' }", "a.sh: expected WA on small, but it passed every case"),
        ("{ smal = 'AC' }", "no case has that name"),
    ] {
        assert_findings(&with_solution("a.sh", SMALL_ONLY, expect), &[("error", finding)]);
    }
}

#[test]
fn the_grid_points_out_a_solution_that_one_case_catches() {
    let folder = with_solution("a.sh", "read n; echo $((n * 2 % 300))", "'WA'");
    let verification =
        assert_findings(&folder, &[("warning", "only one case, large/2, catches a.sh")]);
    assert_eq!(verification["solutions"][1]["only_caught_by"], "large/2");
    let ran = folder.minos(&["verify"]);
    let lines: Vec<_> = ran
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        lines[2..5],
        ["solution score large small", "right.sh 100 AC AC", "a.sh 75 WA 1 AC ← only large/2"]
    );
}

#[test]
fn a_solution_that_is_missing_or_does_not_compile_is_an_error() {
    assert_findings(
        &doubling("[[solution]]\npath = 'gone.c'\n"),
        &[("error", "gone.c cannot be run")],
    );
    if have("gcc") {
        assert_findings(
            &with_solution("a.c", "int main( {", "'WA'"),
            &[("error", "does not compile")],
        );
        assert_findings(&with_solution("a.c", "int main( {", "'CE'"), &[]);
    }
}

#[test]
fn a_missing_compiler_is_not_a_pass() {
    let folder = with_solution("a.zz", "", "'AC'");
    let language = "[language.zz]\nextensions = ['zz']\nrun = 'no-such-interpreter {entry}'\n";
    folder.write("judge.toml", folder.read("judge.toml") + language);
    folder.minos(&["verify"]).exits(2).says("a.zz cannot be run");
}

/// Uses a set amount of CPU time on the large cases, however busy the machine is.
fn burning(milliseconds: u32) -> String {
    format!(
        "#include <stdio.h>\n#include <time.h>\nint main(void) {{ int n; scanf(\"%d\", &n);\n\
         while (n >= 100 && clock() < {milliseconds} * (CLOCKS_PER_SEC / 1000)) {{}}\n\
         printf(\"%d\\n\", 2 * n); }}"
    )
}

fn timed(right_ms: u32, slow_ms: u32) -> Folder {
    let folder = doubling(
        "[limits]\ntime = '0.4s'\n[[solution]]\npath = 'fast.c'\n[[solution]]\npath = 'slow.c'\nexpect = 'TLE'\n",
    );
    folder.write("fast.c", burning(right_ms)).write("slow.c", burning(slow_ms));
    folder
}

#[test]
fn the_gap_round_the_time_limit_is_measured_and_drawn() {
    if have("gcc") {
        let ran = timed(100, 100_000).minos(&["verify"]);
        ran.exits(0).says("slowest right").says("fast.c on large/").says("0 warnings");
        ran.says("fastest too slow  over 1.2 s  ███").says("suggested: 700 ms");
    }
}

#[test]
fn a_thin_margin_on_either_side_is_a_warning() {
    if have("gcc") {
        let verification =
            assert_findings(&timed(230, 450), &[("warning", "is tight"), ("warning", "is loose")]);
        assert!(verification["timing"][0]["suggested_ms"].is_null());
    }
}

#[test]
fn a_right_solution_that_is_too_slow_is_not_cured_by_harder_cases() {
    if have("gcc") {
        for (right_ms, cure) in
            [(700, "raise the limit to at least"), (100_000, "make fast.c faster")]
        {
            timed(right_ms, 100_000).minos(&["verify"]).exits(1).says(cure).never_says("harder");
        }
    }
}

#[test]
fn a_kattis_package_is_verified_too() {
    let folder = Folder::new();
    folder.write(
        "problem.yaml",
        "problem_format_version: 2025-09\nname: Twice\nlimits:\n  time_limit: 2\n",
    );
    for (name, input, answer) in
        [("sample/1", "1\n", "2\n"), ("secret/1", "100\n", "200\n"), ("secret/2", "200\n", "400\n")]
    {
        folder.write(&format!("data/{name}.in"), input).write(&format!("data/{name}.ans"), answer);
    }
    folder.write("submissions/accepted/right.sh", "read n; echo $((n * 2))");
    folder
        .write("submissions/wrong_answer/small.sh", SMALL_ONLY)
        .write("submissions/accepted/other.ml", "let () = ()");
    folder.minos(&["verify"]).exits(0).says("other.ml cannot be run").says("WA 2");
    folder.write("submissions/accepted/small.sh", SMALL_ONLY);
    folder.minos(&["verify"]).exits(1).says("accepted/small.sh: expected AC");
}

#[test]
fn mutants_show_a_hole_in_the_data_and_saving_closes_it() {
    if !have("python3") {
        return;
    }
    let folder = Folder::new();
    folder
        .write("right.py", "print(abs(int(input())) > 5)\n")
        .write("gen.sh", "echo $(($1 % 4 + 4))");
    folder.case("1", "1\n", "False\n").case("2", "9\n", "True\n");
    let mutate =
        ["verify", "--mutate", "--seed=1", "--reference=right.py", "--generator=gen.sh {seed}"];
    let verify = |more: &[&str]| folder.minos(&[&mutate, more].concat());
    let mutants = &verify(&["--save", "--report", "json"]).exits(1).json()["mutants"];
    assert!(
        mutants["holes"].as_u64() > Some(0) && mutants["caught"].as_u64() > Some(0),
        "{mutants}"
    );
    verify(&[]).exits(0).says("Mutants");
}

#[test]
fn a_score_that_belies_the_verdict_is_pointed_out() {
    let folder = with_solution("a.sh", SMALL_ONLY, "'WA'\n[[group]]\nname = 'small'\npoints = 5");
    folder.minos(&["verify"]).exits(0).says("a.sh gets WA, yet earns full points");
    let folder = doubling("[checker]\nprogram = 'check.sh'");
    folder.write("check.sh", r#"cmp -s - "$2" || exit 43; echo 0.5 > "$3/score.txt"; exit 42"#);
    assert_findings(&folder, &[("warning", "right.sh is right, yet scores only 50 of 100")]);
}

#[test]
fn cases_that_need_no_answer_file_are_judged_too() {
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\nreference = 'fails.sh'\nchecker.kind = 'any'");
    folder.write("cases/1.in", "1\n").write("fails.sh", "exit 3");
    folder.minos(&["verify"]).exits(1).says("the reference gets RE on 1");
}

#[test]
fn the_reference_is_named_from_the_problems_folder_as_other_solutions_are() {
    let folder = crate::support::Folder::new();
    folder.write("p/judge.toml", "format = 1\nreference = 'right.sh'").write("p/right.sh", "cat");
    folder.write("p/cases/1.in", "1\n").write("p/cases/1.ans", "1\n");
    let result = folder.minos(&["verify", "-p", "p", "--report", "json"]).json();
    assert_eq!(result["solutions"][0]["name"], "right.sh");
}
