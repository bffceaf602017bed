//! Interactive problems, in both protocols.

use serde_json::{Value, json};

use super::{assert_findings, judge};
use crate::support::{Folder, have};

const PROTOCOLS: [&str; 2] = ["kattis", "testlib"];
const RIGHT: &str = "read n; echo $((n * 2)); read thanks";

/// Says the input's number, and wants twice that back.
fn asking(protocol: &str) -> Folder {
    let (accept, reject) = match protocol {
        "kattis" => ("exit 42", r#"echo 'not twice' > "$3/judgemessage.txt"; exit 43"#),
        _ => ("exit 0", "echo 'not twice' >&2; exit 1"),
    };
    let script = format!(
        "n=$(cat \"$1\"); echo $n; read got\nif [ \"$got\" = $((n * 2)) ]; then echo thanks; {accept}; fi\n{reject}\n"
    );
    with_interactor(protocol, &script)
}

fn with_interactor(protocol: &str, script: &str) -> Folder {
    let folder = Folder::new();
    let config = format!(
        "format = 1\n[limits]\ntime = '0.5s'\noutput = '1MiB'\n[interactor]\nprogram = 'interact.sh'\nprotocol = '{protocol}'\n"
    );
    folder.write("judge.toml", config).write("interact.sh", script).write("cases/1.in", "21\n");
    folder
}

fn repeated(folder: Folder) -> Folder {
    for case in 2..=20 {
        folder.write(&format!("cases/{case}.in"), "21\n");
    }
    folder
}

#[track_caller]
fn assert_all(judgement: &Value, verdict: &str) {
    for case in judgement["cases"].as_array().unwrap() {
        assert_eq!(case["verdict"], verdict, "{case}");
    }
}

#[test]
fn a_failed_case_shows_the_message_and_the_transcript() {
    for folder in PROTOCOLS.map(asking) {
        assert_all(&judge(&folder, RIGHT), "AC");
        let case = &judge(&folder, "read n; echo 41")["cases"][0];
        assert_eq!([&case["verdict"], &case["message"]], ["WA", "not twice"]);
        let said = json!([{ "by": "interactor", "text": "21" }, { "by": "program", "text": "41" }]);
        assert_eq!(case["detail"]["transcript"], said);
        folder.minos(&["judge", "program.sh"]).says("41");
    }
}

#[test]
fn a_crash_on_end_of_file_after_a_rejection_is_a_wrong_answer_every_time() {
    for folder in PROTOCOLS.map(asking).map(repeated) {
        assert_all(&judge(&folder, "read n; echo 0; read thanks || kill -SEGV $$"), "WA");
    }
}

#[test]
fn a_program_that_exits_at_once_is_a_wrong_answer_every_time() {
    for folder in PROTOCOLS.map(asking).map(repeated) {
        assert_all(&judge(&folder, "true"), "WA");
    }
}

#[test]
fn a_program_that_crashes_first_or_after_it_was_accepted_is_a_runtime_error() {
    for folder in PROTOCOLS.map(asking).map(repeated) {
        assert_all(&judge(&folder, "read n; exit 3"), "RE");
        assert_all(&judge(&folder, &format!("{RIGHT}; exit 3")), "RE");
    }
}

#[track_caller]
fn assert_explained(case: &Value, verdicts: &[&str], hint: &str) {
    assert!(verdicts.contains(&case["verdict"].as_str().unwrap()), "{case}");
    assert!(case["detail"]["hint"].as_str().unwrap_or_default().contains(hint), "{case}");
    assert!((1..200).contains(&case["detail"]["transcript"].as_array().unwrap().len()));
}

#[test]
fn a_program_that_never_flushes_is_told_so() {
    if have("gcc") {
        let folder = asking("kattis");
        folder.write("slow.c", "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); scanf(\"%d\", &n); }");
        let judgement = folder.minos(&["judge", "slow.c", "--report", "json"]).exits(1).json();
        assert_explained(&judgement["cases"][0], &["TLE"], "flush");
    }
}

#[test]
fn a_program_that_never_reads_or_floods_gets_a_verdict_and_a_hint() {
    let echoing = with_interactor("kattis", "cat; exit 43");
    assert_explained(&judge(&echoing, "yes 1")["cases"][0], &["TLE", "OLE"], "read");
    let talking = with_interactor("kattis", "yes 1 | head -n 1000000; read got; exit 43");
    assert_explained(&judge(&talking, "sleep 100")["cases"][0], &["TLE"], "read");
    let listening = with_interactor("kattis", "cat > /dev/null; exit 43");
    assert_explained(&judge(&listening, "yes 1")["cases"][0], &["OLE"], "kept writing");
}

#[test]
fn an_interactor_that_crashes_is_a_judge_error() {
    for protocol in PROTOCOLS {
        let folder = repeated(with_interactor(protocol, "kill -SEGV $$"));
        assert_all(&judge(&folder, "read n || exit 1"), "JE");
    }
}

#[test]
fn an_interactor_that_hangs_is_a_judge_error() {
    let folder = with_interactor("kattis", "echo 21; read got; sleep 100");
    assert_all(&judge(&folder, RIGHT), "JE");
}

#[test]
fn an_interactor_can_give_a_partial_score() {
    let kattis = with_interactor("kattis", r#"echo 0.5 > "$3/score.txt"; exit 42"#);
    let testlib = with_interactor("testlib", "echo 'points 0.5' >&2; exit 7");
    for folder in [kattis, testlib] {
        assert_eq!(judge(&folder, "true")["score"], 50.0);
    }
}

#[test]
fn a_testlib_checker_reads_what_its_interactor_wrote() {
    let folder = with_interactor("testlib", r#"read got; echo "$got" > "$2""#);
    let checker = "[checker]\nprogram = 'check.sh'\nprotocol = 'testlib'\n";
    folder
        .write("judge.toml", folder.read("judge.toml") + checker)
        .write("check.sh", r#"cmp -s "$1" "$2""#);
    assert_all(&judge(&folder, "echo 21"), "AC");
    assert_all(&judge(&folder, "echo 22"), "WA");
}

#[test]
fn verify_finds_an_interactor_that_accepts_anything() {
    let bare = [("warning", "no validator"), ("warning", "no reference")];
    assert_findings(&asking("kattis"), &bare);
    let lax = [
        ("error", "interactor accepts empty"),
        ("error", "accepts garbage"),
        ("error", "accepts binary"),
    ];
    assert_findings(
        &with_interactor("kattis", "cat > /dev/null; exit 42"),
        &[&bare[..], &lax].concat(),
    );
}

#[test]
fn the_answer_for_a_testlib_checker_is_what_the_interactor_wrote_for_the_reference() {
    let folder = with_interactor("testlib", r#"read got; echo "heard $got" > "$2""#);
    let checker = "[checker]\nprogram = 'check.sh'\nprotocol = 'testlib'\n";
    folder.write(
        "judge.toml",
        format!("reference = 'right.sh'\n{}{checker}", folder.read("judge.toml")),
    );
    folder.write("check.sh", r#"cmp -s "$2" "$3""#).write("right.sh", "echo 21");
    folder.minos(&["generate"]).exits(0);
    assert_eq!(folder.read("cases/1.ans"), "heard 21\n");
    folder.write("gen.sh", "echo 21").write("wrong.sh", "echo 22");
    let stress = |program| {
        folder.minos(&["stress", program, "--generator", "gen.sh {seed}", "--tries", "2"])
    };
    stress("right.sh").exits(0).says("ignores its seed");
    stress("wrong.sh").exits(1);
    assert_all(&judge(&folder, "echo 21"), "AC");
}
