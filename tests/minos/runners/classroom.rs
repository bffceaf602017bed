//! GitHub Classroom's `autograding.json`.

use serde_json::{Value, json};

use super::summary;
use crate::support::Folder;

fn repository(tests: Value) -> Folder {
    let folder = Folder::new();
    folder
        .write("problem/.github/classroom/autograding.json", json!({ "tests": tests }).to_string());
    folder.write("problem/hello.sh", "echo to do");
    folder
}

#[test]
fn tests_run_in_order_in_one_folder_and_have_their_points() {
    let folder = repository(json!([
        {"name": "build", "setup": "cp hello.sh made", "run": "chmod +x made", "points": 1},
        {"name": "part", "run": "./made", "input": "Ann", "output": "ello An", "points": "2"},
        {"name": "whole", "run": "./made", "input": "Bo", "output": " Hello Bo\r\n", "comparison": "exact", "points": 4},
        {"name": "shape", "run": "./made", "input": "7", "output": "^Hello \\d$", "comparison": "regex", "points": 8},
        {"name": "slow", "setup": "", "run": "./made", "input": "nap", "output": "", "timeout": 0.01, "points": 16},
        {"name": "own", "run": "sh tests/check.sh", "input": "", "output": "", "timeout": 10, "points": null},
    ]));
    folder
        .write("problem/tests/check.sh", "[ \"$(echo x | sh hello.sh)\" = 'Hello x' ]")
        .write("right.sh", "#!/bin/sh\necho Hello $(cat)")
        .write(
            "wrong/hello.sh",
            "#!/bin/sh\nname=$(cat); [ $name != nap ] || sleep 5; echo Hello $name!",
        )
        .write("wrong/tests/check.sh", "true");
    let judge = |program| {
        folder.minos(&["judge", program, "-q", "-p", "problem/.github/classroom/autograding.json"])
    };
    judge("right.sh").exits(0).says("31/31");
    judge("wrong").exits(1).says("3/31");
    assert_eq!(
        summary(&folder, "wrong"),
        "tests/build AC, tests/own WA, tests/part AC, tests/shape WA, tests/slow TLE, tests/whole WA"
    );
    folder.write("class/ann/hello.sh", folder.read("right.sh"));
    folder.minos(&["grade", "class", "-p", "problem", "--out", "out"]).exits(0);
    assert!(folder.read("out/grades.csv").contains(",31,31,"));
}

#[test]
fn what_the_sandbox_cannot_do_is_an_error_with_the_cure() {
    for (test, cure) in [
        (
            json!({"name": "a", "setup": "sudo -H pip3 install pytest", "run": "pytest"}),
            "`sudo` needs the network",
        ),
        (json!({"name": "a", "run": "cd x && ./gradlew test"}), "names the runner"),
        (json!({"name": "a", "run": "no-such-tool hello.sh"}), "needs `no-such-tool`"),
        (json!({"name": "a", "run": "true", "comparison": "near"}), "included, exact or regex"),
        (
            json!({"name": "a", "run": "true", "output": "(?=a)", "comparison": "regex"}),
            "cannot use the pattern",
        ),
        (json!({"name": "a", "run": "true", "points": -1}), "`points` is a number"),
    ] {
        let folder = repository(json!([test]));
        folder.write("s.sh", "true").minos(&["judge", "s.sh", "-p", "problem"]).exits(2).says(cure);
    }
}

#[test]
fn a_pattern_has_the_letters_that_it_has_in_javascript() {
    for (pattern, printed, status) in
        [(r"^\w+$", "José", 1), (r"é\b5", "é5", 0), (r"^\w{1,255}$", "Jo", 0)]
    {
        let test =
            json!({"name": "a", "run": "sh hello.sh", "output": pattern, "comparison": "regex"});
        let folder = repository(json!([test]));
        folder.write("sent/hello.sh", format!("echo {printed}"));
        folder.minos(&["judge", "sent", "-p", "problem"]).exits(status);
    }
}
