//! The kinds of time-out.

use super::{assert_cause, c, failure, problem};
use crate::support::{Folder, have};

#[track_caller]
fn check(folder: &Folder, name: &str, source: &str, words: &str) {
    let case = failure(folder, name, source, &["--time-limit", "300ms", "--jobs", "1"]);
    assert_eq!(case["verdict"], "TLE");
    assert_cause(&case, name, source, words);
}

#[test]
fn a_loop_at_the_end_of_input_is_told_from_slow_work() {
    let folder = problem();
    check(&folder, "a.c", &c("while (n != 0) scanf(\"%d\", &n); // HERE"), "end of its input");
    check(&folder, "a.c", &c("for (volatile unsigned i = 0; n; i++) {} // HERE"), "too slow");
    if have("python3") {
        check(
            &folder,
            "a.py",
            "import sys\nwhile sys.stdin.readline() != 'end': pass # HERE\n",
            "end of its input",
        );
        check(&folder, "a.py", "n = int(input())\nwhile n: n += 1 # HERE\n", "too slow");
        check(&folder, "a.py", "import time\ntime.sleep(60) # HERE\n", "sleeping");
    }
}

#[test]
fn other_runtimes_say_where_they_were() {
    let samples = [
        (
            "javac",
            "A.java",
            "class A {\n  static volatile int n;\n  public static void main(String[] args) {\n    while (true) n++; // HERE\n  }\n}\n",
        ),
        ("node", "a.js", "let n = 0;\nfunction f() { for (;;) n++; } // HERE\nf();\n"),
    ];
    for (_, name, source) in samples.into_iter().filter(|sample| have(sample.0)) {
        let case = failure(&problem(), name, source, &["--time-limit", "1500ms", "--jobs", "1"]);
        assert_cause(&case, name, source, "too slow");
    }
}

#[test]
fn an_unflushed_answer_is_told_from_a_wait_for_input() {
    let folder = problem();
    folder.write(
        "judge.toml",
        "format = 1\n[interactor]\nprogram = \"ask.sh\"\nprotocol = \"kattis\"\n",
    );
    folder.write("ask.sh", "echo 3; read answer; [ \"$answer\" = 6 ] && exit 42; exit 43\n");
    check(&folder, "a.c", &c("printf(\"%d\\n\", 2 * n);\n scanf(\"%d\", &n);"), "never flushed");
    check(
        &folder,
        "a.c",
        &c("scanf(\"%d\", &n); // HERE\n printf(\"%d\\n\", 2 * n);"),
        "waiting for input",
    );
}
