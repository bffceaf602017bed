use serde_json::Value;

use super::{column, figures};
use crate::support::{Folder, MINOS};

const VERSIONS: [&str; 2] = ["legacy", "2025-09"];

fn problem(keys: &str, ids: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("judge.toml", format!("format = 1\nreference = 'echo.sh'\n{keys}"))
        .write("echo.sh", "cat\n");
    for (id, number) in ids.split(' ').zip(1..) {
        folder.case(id, format!("{number}\nx\n"), format!("{number}\nx\n"));
    }
    folder
}

fn judge(folder: &Folder, problem: &str, script: &str) -> Value {
    folder.minos(&["judge", "-p", problem, "--report", "json", "--", "sh", "-c", script]).json()
}

/// Exports in each version, and compares what each script gets there with what it gets here.
fn round_trip(folder: &Folder, scripts: &[&str]) -> Vec<Value> {
    let own: Vec<Value> = scripts.iter().map(|script| judge(folder, ".", script)).collect();
    for (version, out) in [("legacy", "old"), ("legacy", "old.zip"), ("2025-09", "new")] {
        folder.minos(&["export", "kattis", "--format", version, "--out", out]).exits(0);
        for (script, own) in scripts.iter().zip(&own) {
            let back = judge(folder, out, script);
            assert_eq!(
                (&back["verdict"], figures(&back)),
                (&own["verdict"], figures(own)),
                "{out}: {script}"
            );
            assert_eq!(back["cases"][0]["time_limit_ms"], own["cases"][0]["time_limit_ms"]);
        }
    }
    own
}

#[test]
fn groups_points_and_requirements_survive() {
    let groups = "limits.time = '1.5s'\ngroup = [
        { name = 'z small', points = 10 },
        { name = 'mid', points = 30, scoring = 'each', requires = ['z small'] },
        { name = 'big', points = 50, requires = ['z small', 'sample'] },
    ]";
    let folder = problem(groups, "sample/1 mid/2 mid/10 big/x/1 loose");
    folder.case("z small/é", "6\r\nx\r\n", "6\r\nx\r\n");
    let own = round_trip(&folder, &["cat", "tr 1 0", "tr 2 0", "tr 4 0", "tr 5 0", "tr 6 0"]);
    let scores: Vec<f64> = own.iter().map(|result| figures(result)[0]).collect();
    assert_eq!(scores, [90.0, 40.0, 75.0, 40.0, 90.0, 0.0]);
}

#[test]
fn what_a_package_cannot_hold_stops_the_export() {
    let export = ["export", "kattis", "--out", "old"];
    let keys = "language.python.time_factor = 3\ngroup = [{ name = 'b', limits.time = '5s' }]";
    let folder = problem(keys, "a/1 b/1");
    folder.minos(&export).exits(2).says("a/1 and b/1 differ in their limits");
    let with_limit = [&export[..], &["--time-limit", "5s"]].concat();
    folder.minos(&with_limit).exits(2).says("the `time_factor` of [language.python]");
    let folder = problem("language.python.flags = ['-O']", "a/1 b/1");
    folder.minos(&export).exits(0).says("cannot hold [language.python]");
    let keys = "submission.languages = ['shell']\nlanguage.python.time_factor = 3";
    problem(keys, "a/1").minos(&[&export[..], &["--format", "2025-09"]].concat()).exits(0);
    problem("submission.forbid = ['sort']", "a/1")
        .minos(&export)
        .exits(2)
        .says("cannot hold `forbid`");
    let folder = problem("submission.languages = ['shell', 'python']", "a/1");
    folder.minos(&export).exits(2).says("--format 2025-09");
    folder.minos(&[&export[..], &["--format", "2025-09"]].concat()).exits(0);
    folder
        .write("a.c", "int main(void) {}")
        .minos(&["judge", "-p", "old", "a.c"])
        .exits(1)
        .says("CE");
    folder.minos(&["judge", "-p", "old", "echo.sh"]).exits(0);
}

#[test]
fn each_comparison_gives_the_same_verdicts() {
    let scripts = ["sed 's/$/ /'; echo", "xargs", "tr x X", "sed 's/1/1.001/'"];
    let checkers = [
        ("", "AC WA WA WA"),
        ("checker.ignore_case = true", "AC WA AC WA"),
        ("checker.kind = 'exact'", "WA WA WA WA"),
        ("checker.tolerance = 0.01", "AC AC WA AC"),
    ];
    for (keys, verdicts) in checkers {
        let own = round_trip(&problem(keys, "1"), &scripts);
        let own: Vec<&str> = own.iter().map(|result| result["verdict"].as_str().unwrap()).collect();
        assert_eq!(own.join(" "), verdicts);
    }
}

#[test]
fn a_testlib_checker_and_its_header_get_an_adapter() {
    let checker = r#"#include "lib/codes.h"
        #include <stdio.h>
        int main(int argc, char **argv) {
            int got = 0, want = 0;
            fscanf(fopen(argv[2], "r"), "%d", &got);
            fscanf(fopen(argv[3], "r"), "%d", &want);
            if (got == 9) return fputs("points 0.5", stderr), POINTS;
            return got == want ? 0 : 1;
        }"#;
    let folder = problem(
        "checker = { program = 'check.c', protocol = 'testlib' }\ngroup = [{ name = 'a', points = 40, scoring = 'each' }]",
        "sample/1 a/1 a/2",
    );
    folder.write("check.c", checker).write("lib/codes.h", "#define POINTS 7\n");
    round_trip(&folder, &["head -n 1", "tr 2 0"]);
    for problem in [".", "old", "new"] {
        assert_eq!(figures(&judge(&folder, problem, "tr 2 9")), [30.0, 40.0], "{problem}");
    }
}

#[test]
fn an_interactor_is_exported_with_the_data_that_it_opens_in_mid_dialogue() {
    let folder = Folder::new();
    folder.write(
        "judge.toml",
        "format = 1\nreference = 'sol.sh'\n[interactor]\nprogram = 'ask.sh'\n",
    );
    folder.write(
        "ask.sh",
        "echo 1\nread reply || exit 43\ngrep -qx $reply table.csv && exit 42\nexit 43\n",
    );
    folder
        .write("table.csv", "2\n")
        .write("sol.sh", "read n; echo $((n + 1))\n")
        .case("1", "1\n", "2\n");
    folder.minos(&["export", "students", "--out", "handout"]).exits(0);
    folder.minos(&["judge", "sol.sh", "-p", "handout"]).exits(0);
}

#[test]
fn the_templates_with_a_checker_or_interactor_work_after_export() {
    for template in ["checker", "interactive"] {
        let folder = Folder::new();
        folder.minos(&["init", ".", "--template", template]).exits(0);
        folder.minos(&["generate"]).exits(0);
        folder.minos(&["export", "kattis", "--format", "2025-09", "--out", "package"]).exits(0);
        let solution = folder
            .path("package/submissions/accepted")
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let result = folder
            .minos(&["judge", "-p", "package", "--report", "json", solution.to_str().unwrap()])
            .exits(0)
            .json();
        assert!(column(&result, "id").iter().any(|id| id.starts_with("secret/")), "{template}");
    }
}

#[test]
fn solutions_are_filed_by_their_expected_verdict() {
    let solutions = "validator = 'valid.sh'\nsolution = [
        { path = 'a/zero.sh', expect = 'WA' },
        { path = 'b/zero.sh', expect = { sample = 'AC', big = 'WA' } },
        { path = 'crash.sh', expect = 'RE' },
        { path = 'either.sh', expect = ['WA', 'RE'] },
    ]";
    let folder = problem(solutions, "sample/1 big/1");
    folder
        .write("a/zero.sh", "echo 0")
        .write("b/zero.sh", "tr 2 0")
        .write("crash.sh", "exit 1")
        .write("either.sh", "true");
    folder.write("valid.sh", "grep -q '^x$'");
    for version in VERSIONS {
        let exported = folder.minos(&["export", "kattis", "--format", version, "--out", version]);
        assert_eq!(exported.exits(0).stderr.contains("either.sh is left out"), version == "legacy");
        for file in [
            "accepted/echo.sh",
            "wrong_answer/zero.sh",
            "wrong_answer/zero-1/zero.sh",
            "run_time_error/crash.sh",
        ] {
            assert!(folder.path(&format!("{version}/submissions/{file}")).is_file(), "{file}");
        }
        folder.minos(&["verify", "-p", version]).exits(0);
    }
    assert!(folder.path("2025-09/submissions/rejected/either.sh").is_file());
}

#[test]
fn the_maze_stands_alone() {
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\nbuiltin = 'maze'\nseed = 1\n[[group]]\nname = 'a'\ngenerate = [{ kind = 'open-border', mazes = 200 }, { kind = 'unsolvable', mazes = 200 }]");
    folder.minos(&["generate"]).exits(0);
    folder.minos(&["export", "kattis", "--out", "package"]).exits(0);
    folder.minos(&["verify", "-p", "package"]).exits(0).says("builtin.cpp");
    let input = "package/data/secret/a/01.in";
    folder.write(input, folder.read(input) + "\n");
    folder.minos(&["verify", "-p", "package"]).exits(1).says("a row is ten of");
}

#[test]
fn a_markdown_statement_becomes_latex_in_which_text_stays_text() {
    let folder = problem("name = 'A & B'", "1");
    folder.write(
        "statement.md",
        "# A & B\n\n## Input\n\n`#` is 5% of \\\\input{x}, $n \\le 9$.\n\n```\n#_\n```\n",
    );
    folder.minos(&["export", "kattis", "--out", "package"]).exits(0);
    let latex = "\\problemname{A \\& B}\n\n\\section*{Input}\n\n\\texttt{\\#} is 5\\% of \\textbackslash{}input\\{x\\}, $n \\le 9$.\n\n\\begin{verbatim}\n#_\n\\end{verbatim}\n\n";
    assert_eq!(folder.read("package/problem_statement/problem.en.tex"), latex);
}

#[test]
fn a_refused_export_changes_nothing() {
    let folder = problem("", "1");
    folder
        .write("taken/mine.txt", "mine")
        .minos(&["export", "kattis", "--out", "taken"])
        .exits(2)
        .says("exists already");
    folder
        .write("cases/1.toml", "args = ['x']")
        .minos(&["export", "kattis", "--out", "out/package"])
        .exits(2)
        .says("--format 2025-09");
    assert_eq!(folder.path("out").read_dir().unwrap().count(), 0);
    assert_eq!(folder.read("taken/mine.txt"), "mine");
}

#[test]
fn a_solution_goes_with_its_helpers_and_a_package_takes_new_cases() {
    if !crate::support::have("python3") {
        return;
    }
    let folder = problem("solution = [{ path = 'a.c' }]", "sample/1 a/1");
    folder.write("judge.toml", folder.read("judge.toml").replace("echo.sh", "echo.py"));
    folder.write("echo.py", "import lib\nlib.echo()").write("gen.sh", "echo $1");
    folder.write("lib.py", "def echo(): print(open(0).read(), end='')");
    folder.write("a.c", "#include \"a.h\"");
    folder.write("a.h", "int main(void) { for (int c; (c = getchar()) >= 0;) putchar(c); }");
    for version in VERSIONS {
        folder.minos(&["export", "kattis", "--format", version, "--out", version]).exits(0);
        let found = folder.minos(&["verify", "-p", version, "--report", "json"]).json();
        assert_eq!([0, 1].map(|at| &found["solutions"][at]["verdict"]), ["AC", "AC"]);
        let stress = ["stress", "gen.sh", "--generator", "gen.sh {seed}", "--save", "-p", version];
        folder
            .minos(&[&stress[..], &["--reference", "echo.sh"]].concat())
            .exits(1)
            .says("data/secret/stress/");
        folder.minos(&["judge", "echo.sh", "-p", version]).exits(0).says("3 of 3 cases");
    }
}

#[test]
fn a_solution_with_half_the_points_is_partially_accepted_and_scores() {
    let keys = "validator = 'valid.sh'
        group = [{ name = 'a', points = 50 }, { name = 'b', points = 50, scoring = 'each' }]
        solution = [{ path = 'half.sh', expect = 'WA' }, { path = 'none.sh', expect = 'WA' }]";
    let folder = problem(keys, "sample/1 a/1 b/1 b/2");
    folder.write("half.sh", "tr 2 0").write("none.sh", "tr 234 0").write("valid.sh", "grep -q x");
    for version in VERSIONS {
        folder.minos(&["export", "kattis", "--format", version, "--out", version]).exits(0);
        for file in ["partially_accepted/half.sh", "wrong_answer/none.sh"] {
            assert!(folder.path(&format!("{version}/submissions/{file}")).is_file(), "{file}");
        }
        folder.minos(&["verify", "-p", version]).exits(0);
        for (script, score) in [("tr 2 0", 50.0), ("tr 123 0", 25.0)] {
            let result = judge(&folder, version, script);
            assert_eq!(figures(&result), [score, 100.0]);
            assert_eq!(result["warnings"], serde_json::json!([]));
        }
    }
}

/// What testlib.h prints and how it exits for each call, with the score that it means.
const TESTLIB_ENDINGS: [(&str, u8, Option<f64>); 13] = [
    ("ok fine", 0, Some(100.0)),
    ("partially correct (0) nothing", 0, Some(0.0)),
    ("partially correct (1) a little", 1, Some(1.0)),
    ("partially correct (3) a little", 3, Some(3.0)),
    ("partially correct (7) 0.9 points ", 7, Some(7.0)),
    ("partially correct (50) half", 50, Some(50.0)),
    ("partially correct (50) half, under TESTSYS", 100, Some(50.0)),
    ("points 0.25 of 3 points ", 7, Some(25.0)),
    ("points points_info=0.5 half", 7, Some(50.0)),
    ("points points_info=a1 no number", 7, None),
    ("wrong answer found partially correct (100) ", 1, Some(0.0)),
    ("wrong answer found partially correct (1) ", 1, Some(0.0)),
    ("FAIL no answer", 3, None),
];

#[test]
fn debug_output_changes_no_testlib_verdict_here_or_in_a_package_with_no_points() {
    let folder = problem("checker = { program = 'check.sh', protocol = 'testlib' }", "1");
    // The input is a script that ends as testlib would.
    folder.write("check.sh", "# quitp\nsh \"$1\" >&2");
    let debug_output = ["", "echo ok so far", "printf n=3", "seq 20000"];
    let mut expected = vec![];
    for (message, status, score) in TESTLIB_ENDINGS {
        for debug in debug_output {
            expected.push(score);
            let script = format!("{debug}\necho '{message}'; exit {status}\n");
            folder.case(&expected.len().to_string(), script, "");
        }
    }
    let scores = |problem| {
        let result = judge(&folder, problem, "true");
        let score = |case: &Value| {
            // A legacy package's case earns its share of 100 points.
            let share = case["points"]["share"].as_f64().map(|share| (share * 100.0).round());
            let whole = if case["verdict"] == "AC" { 100.0 } else { 0.0 };
            let score = share.or(case["points"]["score"].as_f64()).unwrap_or(whole);
            (case["verdict"] != "JE").then_some(score)
        };
        result["cases"].as_array().unwrap().iter().map(score).collect::<Vec<_>>()
    };
    assert_eq!(scores("."), expected);
    for version in VERSIONS {
        let exported = folder.minos(&["export", "kattis", "--format", version, "--out", version]);
        exported.exits(0).says("share 100 points");
        assert_eq!(scores(version), expected, "{version}");
    }
}

#[test]
fn a_required_group_keeps_its_partial_points() {
    let keys = "checker = { program = 'check.sh', protocol = 'testlib' }
        group = [{ name = 'a', points = 40 }, { name = 'b', points = 60, requires = ['a'] }]";
    let folder = problem(keys, "a/1 b/1");
    folder.write("check.sh", "cmp -s \"$2\" \"$3\" && exit; echo 'points 0.5' >&2; exit 7");
    for version in VERSIONS {
        folder.minos(&["export", "kattis", "--format", version, "--out", version]).exits(0);
    }
    for problem in [".", "legacy", "2025-09"] {
        let scores =
            ["cat", "tr 1 0", "tr 2 0"].map(|script| figures(&judge(&folder, problem, script))[0]);
        assert_eq!(scores, [100.0, 20.0, 70.0], "{problem}");
    }
}

#[test]
fn a_validator_holds_no_folder() {
    let folder = problem("validator = 'valid'", "1");
    folder.write("valid/run", "#!/bin/sh\nsh \"$(dirname \"$0\")/my lib/x.sh\"");
    folder.write("valid/my lib/x.sh", "grep -q x").write("valid/my_lib/x.sh", "false");
    folder.minos(&["export", "kattis", "--out", "package"]).exits(0);
    let files = folder.path("package/input_validators/validator1").read_dir().unwrap();
    assert!(files.flatten().all(|file| file.path().is_file()));
    folder.minos(&["verify", "-p", "package"]).exits(0);
}

#[test]
fn a_killed_export_finishes_when_run_again() {
    for out in ["out/package", "out/package.zip"] {
        let folder = problem("", "1");
        folder.case("2", "1\n".repeat(100_000), "1\n");
        let export = ["export", "kattis", "--out", out];
        // A limit on the size of files kills it in the middle of a write.
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", "ulimit -c 0; ulimit -S -f 64; exec \"$@\"", "sh", MINOS]);
        assert_eq!(limited.args(export).current_dir(folder.root()).status().unwrap().code(), None);
        assert_eq!(folder.path("out").read_dir().unwrap().count(), 1);
        folder.minos(&export).exits(0);
        assert_eq!(folder.path("out").read_dir().unwrap().count(), 1);
    }
}

const GROUP: &str = "group = [{ name = 'a', points = 40, scoring = 'each' }]";

#[test]
fn a_cms_checker_gets_an_adapter() {
    let keys = format!("checker = {{ program = 'check.sh', protocol = 'cms' }}\n{GROUP}");
    let folder = problem(&keys, "sample/1 a/1 a/2");
    folder.write("check.sh", "if grep -q 9 $3; then echo 0.5; elif grep -qxf $3 $2 && ! grep -q 0 $3; then echo 1; else echo 0; fi");
    let own = round_trip(&folder, &["head -n 1", "tr 2 0"]);
    assert_eq!([figures(&own[0])[0], figures(&own[1])[0]], [40.0, 20.0]);
    for problem in [".", "old", "new"] {
        assert_eq!(figures(&judge(&folder, problem, "tr 2 9")), [30.0, 40.0], "{problem}");
    }
}

#[test]
fn the_adapter_fails_where_it_would_pass_over_a_verdict_or_a_score() {
    let keys = format!("checker = {{ program = 'check.sh', protocol = 'testlib' }}\n{GROUP}");
    let scores = "w=points; echo $w 0.5 >&2; exit 7";
    for script in ["echo 0; echo no >&2", "echo Wrong Answer", scores] {
        let folder = problem(&keys, "a/1");
        folder.write("check.sh", script).minos(&["export", "kattis", "--out", "old"]).exits(0);
        assert_eq!(judge(&folder, "old", "cat")["verdict"], "JE", "{script}");
    }
}

#[test]
fn the_metadata_is_in_the_words_that_domjudge_knows() {
    let metadata = |keys: &str, version: &str| {
        let folder = problem(keys, "sample/1 a/1 a/2");
        folder.write("talk.sh", "cat $1; read n; [ $n = $(head -n 1 $1) ] && exit 42; exit 43");
        folder.write("check.sh", "cmp -s - $2 && exit 42; exit 43");
        round_trip(&folder, &["head -n 2", "head -n 2 | tr 2 0"]);
        folder.read(&format!("{version}/problem.yaml"))
    };
    let (talks, checks) = ("interactor.program = 'talk.sh'", "checker.program = 'check.sh'");
    for (keys, version, line) in [
        (format!("{talks}\n{GROUP}"), "old", "validation: custom interactive"),
        (format!("{checks}\n{GROUP}"), "old", "validation: custom"),
        (format!("{checks}\nchecker.max_score = 5\n{GROUP}"), "old", "validation: custom score"),
        (talks.to_owned(), "new", "type: interactive"),
        (
            format!("checker.tolerance = 0.5\n{GROUP}"),
            "old",
            "validator_flags: case_sensitive float_tolerance 5e-1",
        ),
    ] {
        let metadata = metadata(&keys, version);
        assert!(metadata.lines().any(|it| it == line), "{line} in {metadata}");
    }
}

#[test]
fn a_hidden_group_with_no_case_stops_every_export_and_whole_run() {
    let folder = problem("group = [{ name = 'secret', hidden = true }]", "open/1 secrets/1");
    for system in ["students", "gradescope", "kattis"] {
        let ran = folder.minos(&["export", system, "--out", "out.zip"]);
        ran.exits(2).says("the hidden group `secret` has no cases");
        assert!(!folder.path("out.zip").exists());
    }
    folder.minos(&["judge"]).exits(2).says("hidden group");
    folder.write("class/s1.sh", "cat").minos(&["grade", "class", "--out", "graded"]).exits(2);
    folder.minos(&["generate"]).exits(0);
    folder.minos(&["judge", "--filter", "open"]).exits(0);
    folder.minos(&["judge", "--cases", "cases/open"]).exits(0);
}

#[test]
fn a_handout_names_no_hidden_case_and_can_be_judged() {
    let groups = "group = [{ name = 'open', cases = ['secret/zebra', 'loose'] },
        { name = 'secret', hidden = true }]";
    let folder = problem(groups, "open/1 loose secret/zebra");
    folder.minos(&["export", "students", "--out", "handout"]).exits(0);
    assert!(!folder.read("handout/judge.toml").contains("zebra"));
    assert_eq!(column(&judge(&folder, "handout", "cat"), "verdict"), ["AC", "AC"]);
}

#[test]
fn what_a_killed_export_left_is_removed_by_the_next() {
    let folder = problem("", "a/1");
    let left = || {
        let names = folder.root().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().starts_with(".minos-tmp-")).count()
    };
    // Copying the statement waits for a writer that never comes, so the export is half done.
    folder.write("judge.toml", folder.read("judge.toml") + "statement = 'stuck.pdf'\n");
    let pipe = folder.path("stuck.pdf");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut export = folder.command(&["export", "kattis", "--out", "first"]).spawn().unwrap();
    while left() == 0 && export.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    export.kill().unwrap();
    export.wait().unwrap();
    assert_eq!(left(), 1);
    std::fs::remove_file(pipe).unwrap();
    folder.write("stuck.pdf", "%PDF").minos(&["export", "students", "--out", "next.zip"]).exits(0);
    assert_eq!(left(), 0);
}

#[test]
fn a_problems_own_groups_do_not_show_what_its_set_hides() {
    let folder = Folder::new();
    let hides = "group = [{ name = 'secret', hidden = true, cases = ['*big'] }]";
    folder.write("judge.toml", format!("format = 1\nproblems = ['a']\n{hides}"));
    for id in ["open/1", "open/big", "secret/1"] {
        folder.write(&format!("a/cases/{id}.in"), id).write(&format!("a/cases/{id}.ans"), id);
    }
    let export = |groups: &str| {
        folder.write("a/judge.toml", format!("format = 1\ngroup = [{groups}]"));
        folder.minos(&["export", "students", "--out", "handout"])
    };
    export("{ name = 'open' }").exits(2).says("would show open/big");
    export("{ name = 'secret', points = 5 }").exits(2).says("`hidden = true`");
    export("{ name = 'secret', hidden = false }").exits(0);
}
