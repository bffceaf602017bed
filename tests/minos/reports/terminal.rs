use std::process::Command;

use super::{minos, mixed, on_mazes};
use crate::support::{Folder, MINOS, Ran, repository};

/// The text with each time and size replaced, and runs of spaces made one.
fn without_figures(text: &str) -> String {
    let figure = regex::Regex::new(r"[\d.]+ (ms|s|[KMG]iB)\b").unwrap();
    let sandbox = regex::Regex::new("(?m)sandbox .*$").unwrap();
    let text = sandbox.replace(&figure.replace_all(text, "#"), "sandbox #").into_owned();
    text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ") + "\n").collect()
}

#[test]
fn a_run_reads_as_cases_groups_failures_and_summary() {
    let folder = Folder::new();
    folder.write(
        "judge.toml",
        "format = 1\nname = 'Echo'\ngroup = [{name = 'a', points = 40}, {name = 'b', points = 60}]",
    );
    folder.case("a/1", "x\n", "x\n").case("b/1", "one\ntwo\tthree\n", "one\ntwo three\n");
    let ran = minos(&folder, "judge -- cat");
    let expected = "\
cat on Echo

AC a/1 # #
WA b/1 # #

group passed points slowest memory
AC a 1/1 40/40 # #
WA b 0/1 0/60 # #

WA b/1: MESSAGE
1 │ one
expected 2 │ two three
got 2 │ two\\tthree
│ ^
";
    let text = without_figures(&ran.exits(1).stdout);
    let message = minos(&folder, "judge --report json -- cat").json()["cases"][1]["message"].take();
    assert!(text.starts_with(&expected.replace("MESSAGE", message.as_str().unwrap())), "{text}");
    let end = "rerun: minos judge --filter b/1 -- cat

WA wrong answer: score 40/100, 1 of 2 cases passed
";
    assert!(text.contains(end) && text.ends_with("sandbox #\n"), "{text}");
    assert!(
        text.contains("\nslowest # of # (") && text.contains("\npeak memory # of # ("),
        "{text}"
    );
}

#[test]
fn each_shipped_case_has_its_time_and_memory() {
    let folder = Folder::new();
    folder.copy(&repository("solutions/bfs.c"), "bfs.c");
    let text = without_figures(&on_mazes(&folder, "bfs.c --report json=r.json").exits(0).stdout);
    let result: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    for case in result["cases"].as_array().unwrap() {
        assert!(text.contains(&format!("AC {} # #", case["id"].as_str().unwrap())), "{text}");
    }
}

#[test]
fn failing_every_maze_fits_two_screens_and_draws_one() {
    let folder = Folder::new();
    let ran = on_mazes(folder.write("zero.sh", "echo 0"), "zero.sh");
    ran.exits(1).says(": maze 1: expected ").says(" # # # # # # # # * #\n");
    assert!(ran.stdout.lines().count() <= 80, "{}", ran.stdout);
}

#[test]
fn hundreds_of_cases_stay_compact_unless_asked() {
    let folder = Folder::new();
    for number in 0..300 {
        folder.case(&format!("g{}/{number}", number % 100), "a\n", "b\n");
    }
    let lines =
        |flags: &str| minos(&folder, &format!("judge {flags} -- cat")).stdout.lines().count();
    assert!(lines("") < 60 && lines("-v") > 400);
    assert_eq!(lines("-q"), 1);
}

#[test]
fn the_rerun_command_runs_just_that_case_with_the_same_settings() {
    let folder = Folder::new();
    folder.write("my cases/-it's $x.in", "a \n").write("my cases/-it's $x.ans", "a\n");
    folder.write("my cases/other.in", "a\n").write("my cases/other.ans", "a\n");
    let flags = ["judge", "--cases", "my cases", "--checker=exact", "-j1", "--fail-fast"];
    let ran =
        folder.minos(&[&flags[..], &["--report", "csv=r.csv", "--", "sed", "s/ z//"]].concat());
    let rerun =
        ran.stdout.lines().find_map(|line| line.trim().strip_prefix("rerun: minos")).unwrap();
    assert!(!rerun.contains("csv") && !rerun.contains("fail-fast"), "{rerun}");
    let mut shell = Command::new("sh");
    shell.current_dir(folder.root()).args(["-c", &format!("\"$0\" {rerun}"), MINOS]);
    shell.env_remove("GITHUB_ACTIONS").env("MINOS_CACHE_DIR", folder.path("cache"));
    Ran::of(shell).exits(1).says("0 of 1 case passed");
}

#[test]
fn colour_comes_only_when_asked_for_in_a_pipe() {
    let folder = mixed();
    let plain = minos(&folder, "judge run.sh -v").stdout;
    assert!(!plain.contains(['\x1b', '\0']) && !plain.contains("##["), "{plain}");
    assert!(plain.lines().all(|line| !line.trim_start().starts_with("::")), "{plain}");
    minos(&folder, "judge run.sh --color always").says("\x1b[31m").never_says("\x1b[2J");
}

#[test]
fn a_compile_error_shows_the_compiler_and_no_table() {
    let folder = mixed();
    folder.write("broken.c", "int main(void) { return missing; }");
    minos(&folder, "judge broken.c")
        .exits(1)
        .says("missing")
        .says("CE compile error")
        .never_says("a/1");
}

#[test]
fn the_language_can_be_named_and_a_program_must_be() {
    let folder = Folder::new();
    folder.case("1", "", "2\n").write("program.txt", "print(1 + 1)");
    minos(&folder, "judge program.txt --language python").exits(0);
    minos(&folder, "judge").exits(2).says("no program to judge");
    minos(&folder, "judge program.txt -- cat").exits(2);
}
