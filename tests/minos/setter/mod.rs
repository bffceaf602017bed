//! A setter's work: `minos init`, checkers, interactors and `minos verify`.

mod checkers;
mod graders;
mod init;
mod interactors;
mod subtasks;
mod verify_data;
mod verify_solutions;

use crate::support::Folder;
use serde_json::Value;

/// A sound problem, whose answer is twice the input. `more` is added to its judge.toml.
fn doubling(more: &str) -> Folder {
    let folder = Folder::new();
    let config = "format = 1\nseed = 1\nreference = 'right.sh'\nvalidator = 'validate.sh'\n";
    folder.write("judge.toml", format!("{config}{more}"));
    folder.write("right.sh", "read n; echo $((n * 2))\n");
    folder.write("validate.sh", "cat > in; [ $(wc -l < in) = 1 ] && grep -qxE '[0-9]{1,10}' in\n");
    folder.case("small/1", "1\n", "2\n").case("small/2", "2\n", "4\n");
    folder.case("large/1", "100\n", "200\n").case("large/2", "200\n", "400\n");
    folder
}

/// The judgement of a shell script.
fn judge(folder: &Folder, script: &str) -> Value {
    let ran =
        folder.write("program.sh", script).minos(&["judge", "program.sh", "--report", "json"]);
    let judgement = ran.json();
    ran.exits(match judgement["verdict"].as_str() {
        Some("AC") => 0,
        Some("JE") => 2,
        _ => 1,
    });
    judgement
}

/// Asserts that `minos verify` finds just these, each given as its severity and a part of it.
#[track_caller]
fn assert_findings(folder: &Folder, expected: &[(&str, &str)]) -> Value {
    let ran = folder.minos(&["verify", "--report", "json"]);
    let verification = ran.json();
    let findings = verification["findings"].as_array().unwrap();
    for (severity, part) in expected {
        let is_it = |found: &Value| {
            found["severity"] == *severity && found["message"].as_str().unwrap().contains(part)
        };
        assert!(findings.iter().any(is_it), "no {severity} with {part:?} in {findings:#?}");
    }
    assert_eq!(findings.len(), expected.len(), "{findings:#?}");
    ran.exits(expected.iter().any(|(severity, _)| *severity == "error").into());
    verification
}
