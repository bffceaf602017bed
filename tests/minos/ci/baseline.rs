use serde_json::{Value, json};

use super::{judge, minos, pairs, scripted};
use crate::support::Folder;

const PASS: &str = "echo ok";
const FAIL: &str = "echo no";

fn with_baseline(cases: &[(&str, &str)]) -> Folder {
    let folder = scripted(cases);
    judge(&folder, "--report json=base.json");
    folder
}

fn changes(folder: &Folder, flags: &str, exit: i32) -> Vec<String> {
    let result =
        judge(folder, &format!("--baseline base.json --report json {flags}")).exits(exit).json();
    pairs(&result["baseline"]["changes"], "id", "kind")
}

/// A baseline with set figures, so that the test does not depend on how busy the machine was.
fn quick_baseline(folder: &Folder, id: &str) {
    let case = json!({"id": id, "verdict": "AC", "cpu_ms": 1, "wall_ms": 1, "memory_kib": 2000});
    folder
        .write("base.json", json!({"schema": 1, "kind": "judgement", "cases": [case]}).to_string());
}

#[test]
fn known_failures_fixes_and_new_passes_do_not_block() {
    let folder = with_baseline(&[("fixed", FAIL), ("gone", PASS), ("known", FAIL), ("same", PASS)]);
    folder.case("fixed", PASS, "ok\n").case("added", PASS, "ok\n").case("known", "exit 1", "ok\n");
    for file in ["cases/gone.in", "cases/gone.ans"] {
        std::fs::remove_file(folder.path(file)).unwrap();
    }
    let expected = ["fixed=fixed", "added=new", "known=still_failing", "gone=removed"];
    assert_eq!(changes(&folder, "", 0), expected);
    assert_eq!(changes(&folder, "--filter known", 0), ["known=still_failing"]);
    judge(&folder, "--baseline base.json").exits(0).says("no regression").says("WA → RE");
    judge(&folder, "--baseline base.json --report junit")
        .says("known failure")
        .never_says("<failure");
    judge(&folder, "--baseline base.json --report github").never_says("::error");
}

#[test]
fn a_case_that_newly_fails_or_is_new_and_fails_blocks() {
    let folder = with_baseline(&[("a", PASS)]);
    folder.case("b", FAIL, "ok\n");
    assert_eq!(changes(&folder, "", 1), ["b=newly_failing"]);
    folder.case("a", FAIL, "ok\n").case("b", PASS, "ok\n");
    assert_eq!(changes(&folder, "", 1), ["a=newly_failing", "b=new"]);
}

#[test]
fn a_known_failure_does_not_end_a_run_that_fails_fast() {
    let folder = with_baseline(&[("1", FAIL), ("2", PASS), ("3", PASS)]);
    assert_eq!(changes(&folder, "--fail-fast", 0), ["1=still_failing"]);
    folder.case("3", FAIL, "ok\n");
    assert_eq!(changes(&folder, "--fail-fast", 1), ["3=newly_failing", "1=still_failing"]);
}

#[test]
fn a_regression_is_explained_after_any_number_of_known_failures() {
    let folder = scripted(&[("last", PASS)]);
    for number in 0..120 {
        folder.case(&number.to_string(), FAIL, "ok\n");
    }
    judge(&folder, "--report json=base.json").exits(1);
    judge(folder.case("last", "echo broken", "ok\n"), "--baseline base.json")
        .says("got 1 │ broken");
}

#[test]
fn what_never_ran_excuses_nothing() {
    let folder = scripted(&[("1", FAIL), ("2", FAIL)]);
    judge(&folder, "--fail-fast -j 1 --report json=base.json").exits(1);
    assert_eq!(changes(&folder, "", 1), ["2=newly_failing", "1=still_failing"]);

    folder.write("broken.c", "int main(");
    minos(&folder, "judge broken.c --report json=base.json").exits(1);
    minos(&folder, "judge broken.c --baseline base.json").exits(1).never_says("no regression");
    assert_eq!(changes(&folder, "", 1), ["1=newly_failing", "2=newly_failing"]);
}

#[test]
fn more_work_more_waiting_and_more_memory_are_regressions() {
    let folder = Folder::new();
    folder.write(
        "work.c",
        r#"#include <stdio.h>
           #include <time.h>
           #include <unistd.h>
           volatile char table[64 << 20];
           int main(void) {
               int what = getchar();
               while (what == 'c' && clock() < CLOCKS_PER_SEC / 20) {}
               if (what == 'w') usleep(100000);
               for (int i = 0; what == 'm' && i < 24 << 20; i += 4096) table[i] = 1;
           }"#,
    );
    quick_baseline(&folder, "a");
    for (input, said) in
        [("c", "CPU time 1.0 ms → "), ("w", "wall time 1.0 ms → "), ("m", "memory 2 MiB → ")]
    {
        folder.case("a", input, "");
        let flags = "--baseline base.json --report junit=junit.xml --report github=github.txt \
            --report markdown=r.md --report html=r.html";
        minos(&folder, &format!("judge work.c {flags}")).exits(1).says(said);
        assert!(folder.read("junit.xml").contains("<failure"));
        assert!(folder.read("r.md").starts_with("## ❌ Regression"));
        assert!(folder.read("r.html").contains("<title>Regression"));
        assert!(folder.read("github.txt").starts_with("::error file=cases/a.in"));
    }
}

#[test]
fn a_slowdown_that_does_not_recur_is_no_regression() {
    let folder = Folder::new();
    let once = folder.path("once");
    let script = format!("[ -e {0} ] || {{ : > {0}; sleep 0.5; }}; echo ok", once.display());
    folder.write("run.sh", script).case("a", "", "ok\n");
    let case = json!({"id": "a", "verdict": "AC", "cpu_ms": 99, "wall_ms": 99, "memory_kib": 9999});
    folder
        .write("base.json", json!({"schema": 1, "kind": "judgement", "cases": [case]}).to_string());
    assert_eq!(changes(&folder, "--sandbox off", 0), [""; 0]);
    assert!(once.exists());
}

#[test]
fn fewer_points_from_a_checker_are_a_regression() {
    let folder = scripted(&[("a", "echo 9")]);
    folder.write("judge.toml", "format = 1\n[checker]\nprogram = 'check.sh'\nmax_score = 10\n");
    folder.write("check.sh", "cat > \"$3/score.txt\"; exit 42\n");
    judge(&folder, "--report json=base.json");
    folder.case("a", "echo 4", "ok\n");
    assert_eq!(changes(&folder, "", 1), ["a=lower_score"]);
    folder.write("check.sh", "exit 1\n");
    judge(&folder, "--baseline base.json").exits(2).never_says("no regression");
}

#[test]
fn a_baseline_saved_on_windows_is_read() {
    let folder = with_baseline(&[("a", FAIL)]);
    let text = format!("\u{feff}{}", folder.read("base.json").replace('\n', "\r\n"));
    folder.write("base.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(changes(&folder, "", 0), ["a=still_failing"]);
}

#[test]
fn a_bad_baseline_is_a_broken_set_up() {
    let folder = with_baseline(&[("a", PASS)]);
    let good: Value = serde_json::from_str(&folder.read("base.json")).unwrap();
    let with = |key: &str, value: Value| {
        let mut changed = good.clone();
        changed[key] = value;
        changed.to_string()
    };
    for (text, said) in [
        (String::new(), "is empty"),
        (good.to_string()[..60].to_owned(), "line 1 column"),
        (with("schema", json!(2)), "schema 2"),
        (with("kind", json!("stress")), "a stress result"),
        (with("cases", json!([])), "no cases"),
        (with("cases", json!([good["cases"][0], good["cases"][0]])), "twice"),
    ] {
        folder.write("base.json", text);
        judge(&folder, "--baseline base.json").exits(2).says("base.json").says(said);
    }
    judge(&folder, "--baseline absent.json").exits(2).says("absent.json");
}

#[test]
fn a_failing_run_never_becomes_the_baseline() {
    let folder = with_baseline(&[("a", "echo ok")]);
    let before = folder.read("base.json");
    judge(&folder, "--baseline base.json --report junit=base.json").exits(2).says("the baseline");
    folder.case("b", "echo no", "ok\n");
    for _ in 0..2 {
        judge(&folder, "--baseline base.json --report json=./base.json").exits(1).says("is kept");
    }
    judge(&folder, "--baseline base.json --report json=base.json --filter none").exits(2);
    assert_eq!(folder.read("base.json"), before);
    folder.case("b", "echo ok", "ok\n");
    judge(&folder, "--baseline base.json --report json=base.json").exits(0);
    assert!(folder.read("base.json").contains(r#""b""#));
}

#[test]
fn a_baseline_that_excuses_everything_is_named() {
    let folder = with_baseline(&[("a", "echo no")]);
    judge(&folder, "--baseline base.json").exits(0).says("every one of these cases failed");
}
