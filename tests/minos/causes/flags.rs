//! `--debug`, `--flags` and `--no-explain`, and a machine without sanitizers.

use std::os::unix::fs::PermissionsExt;

use super::{c, failure, problem};
use crate::support::{Folder, Ran};

const DIVIDES: &str = "printf(\"%d\\n\", 7 / (n - 3));";

fn builds(folder: &Folder, args: &[&str]) -> usize {
    let mut command = folder.command(args);
    command.env("MINOS_CACHE_DIR", folder.path("cache")).output().unwrap();
    let builds = folder.path("cache/builds").read_dir().unwrap().flatten();
    builds.filter(|build| build.path().join("files").is_dir()).count()
}

#[test]
fn only_a_failure_that_is_to_be_explained_is_built_again() {
    let folder = problem();
    folder.write("right.c", c("printf(\"%d\\n\", 2 * n);")).write("a.c", c(DIVIDES));
    assert_eq!(builds(&folder, &["judge", "right.c"]), 1);
    assert_eq!(builds(&folder, &["judge", "a.c", "--no-explain"]), 2);
    let explained = builds(&folder, &["judge", "a.c"]);
    assert!(explained > 2);
    assert_eq!(builds(&folder, &["judge", "a.c"]), explained);
}

#[test]
fn explaining_changes_no_verdict() {
    let folder = problem();
    let [with, without] = [&[][..], &["--no-explain"]]
        .map(|flags| failure(&folder, "a.c", &c("printf(\"%d\\n\", n * 1000000000);"), flags));
    assert!(with["cause"].is_object() && without["cause"].is_null());
    assert_eq!([&with["verdict"], &with["message"]], [&without["verdict"], &without["message"]]);
    // A fault that does no harm is never looked for.
    folder.write("a.c", c("volatile int big = n * 1000000000;\n puts(\"6\");"));
    folder.minos(&["judge", "a.c"]).exits(0).never_says("cause");
}

#[test]
fn debug_builds_with_checks_and_shows_standard_error() {
    let folder = problem();
    folder.write(
        "a.c",
        c("int unused;\n#ifdef LOCAL\nfprintf(stderr, \"n is %d\\n\", n);\n#endif\nputs(\"6\");"),
    );
    folder.minos(&["judge", "a.c"]).exits(0).never_says("n is 3");
    folder.minos(&["judge", "a.c", "--debug"]).exits(0).says("n is 3").says("unused variable");
    folder.write("a.c", c("char *volatile p = malloc(n);\n p[n] = 0;\n puts(\"6\");"));
    folder.minos(&["judge", "a.c"]).exits(0);
    folder.minos(&["judge", "a.c", "--debug"]).exits(1).says("out of bounds").says("at a.c:7");
}

#[test]
fn flags_reach_the_compiler() {
    let folder = problem();
    folder.write("a.c", c("puts(ANSWER);"));
    folder.minos(&["judge", "a.c", "--flags", "-O0 '-DANSWER=\"6\"'"]).exits(0);
    folder.minos(&["judge", "a.c", "--flags", "'-O0"]).exits(2).says("never closed");
    folder.write(
        "judge.toml",
        "format = 1\n[language.c]\ncompile = \"gcc -o {program} {sources}\"\n",
    );
    folder.minos(&["judge", "a.c", "--flags", "'-DANSWER=\"6\"'"]).exits(0);
}

#[test]
fn without_sanitizers_the_verdict_stands_and_the_doctor_says_why() {
    let folder = problem();
    let gcc = which::which("gcc").unwrap();
    let refuses =
        "case \"$*\" in *-fsanitize*) echo 'ld: error: cannot find -lasan' >&2; exit 1;; esac";
    folder.write("bin/oldcc", format!("#!/bin/sh\n{refuses}\nexec {} \"$@\"\n", gcc.display()));
    std::fs::set_permissions(folder.path("bin/oldcc"), PermissionsExt::from_mode(0o755)).unwrap();
    let compile =
        format!("{} -o {{program}} {{sources}} {{flags}}", folder.path("bin/oldcc").display());
    folder.write("judge.toml", format!("format = 1\n[language.c]\ncompile = {compile:?}\n"));
    let case = failure(&folder, "a.c", &c("volatile int *volatile p = 0; *p = n;"), &[]);
    assert!(case["verdict"] == "RE" && case["cause"].is_null(), "{case}");
    Ran::of(folder.command(&["doctor"])).exits(0).says("Sanitizers:").says("cannot find -lasan");
}
