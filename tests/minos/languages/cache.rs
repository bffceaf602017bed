//! The build cache.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::{C, SHELL, gets, judging, sum, write_script};
use crate::support::{Folder, Ran};

/// A problem whose compiler notes each call in `log`, with a cache of its own.
fn counting() -> Folder {
    let folder = sum();
    let log = folder.path("log");
    write_script(
        &folder,
        "bin/gcc",
        &format!("#!/bin/sh\necho >>'{}'\nPATH=${{PATH#*:}} exec gcc \"$@\"\n", log.display()),
    );
    folder.write("log", "");
    folder
}

fn cached(folder: &Folder, args: &[&str]) -> Command {
    let mut command = judging(folder, args);
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("MINOS_CACHE_DIR", folder.path("cache")).env("PATH", path);
    command
}

fn compilations(folder: &Folder, verdict: &str, name: &str) -> usize {
    folder.write("log", "");
    // The search for a cause makes a build of its own.
    gets(verdict, &Ran::of(cached(folder, &[name, "--sandbox", "off", "--no-explain"])));
    folder.read("log").len()
}

fn entries(folder: &Folder) -> Vec<PathBuf> {
    let all = fs::read_dir(folder.path("cache/builds")).unwrap().map(|item| item.unwrap().path());
    all.filter(|path| path.is_dir()).collect()
}

#[test]
fn only_a_change_of_content_or_compiler_builds_again() {
    let folder = counting();
    assert_eq!(compilations(folder.write("a.c", C), "AC", "a.c"), 1);
    assert_eq!(compilations(folder.write("elsewhere/a.c", C), "AC", "elsewhere/a.c"), 0);
    assert_eq!(compilations(folder.write("a.c", C.replace('+', "-")), "WA", "a.c"), 1);
    folder.write("bin/gcc", folder.read("bin/gcc") + "# upgraded\n");
    assert_eq!(compilations(&folder, "WA", "a.c"), 1);
}

#[test]
fn a_compile_error_is_remembered_unless_the_machine_may_have_caused_it() {
    let folder = counting();
    folder.write("a.c", "oops(").write("b.c", "#error Cannot allocate memory");
    assert_ne!(compilations(&folder, "CE", "a.c"), 0);
    assert_eq!(compilations(&folder, "CE", "a.c"), 0);
    for _ in 0..2 {
        assert_ne!(compilations(&folder, "CE", "b.c"), 0);
    }
}

#[test]
fn a_damaged_entry_is_built_again() {
    let folder = counting();
    compilations(folder.write("a.c", C), "AC", "a.c");
    for damaged in ["files/.build/a", "manifest"] {
        fs::write(entries(&folder)[0].join(damaged), "").unwrap();
        assert_eq!(compilations(&folder, "AC", "a.c"), 1);
        assert_eq!(compilations(&folder, "AC", "a.c"), 0);
    }
}

#[test]
fn runs_at_once_share_a_cache_too_small_for_them() {
    let folder = sum();
    for case in 2..20 {
        folder.case(&case.to_string(), "1 1\n", "2\n");
    }
    let start = |number: usize| {
        let name = format!("{}.sh", number % 4);
        let mut command = cached(&folder, &[&name, "-j", "1"]);
        command
            .env("MINOS_CACHE_SIZE", "64KiB")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for number in 0..4 {
        folder.write(&format!("{number}.sh"), SHELL);
    }
    let runs: Vec<_> = (0..8).map(start).collect();
    for run in runs {
        gets("AC", &run.wait_with_output().unwrap().into());
    }
    gets("AC", &start(0).wait_with_output().unwrap().into());
    let mut last = cached(folder.write("last.sh", SHELL), &["last.sh"]);
    last.env("MINOS_CACHE_SIZE", "64KiB");
    gets("AC", &Ran::of(last));
    assert_eq!(entries(&folder).len(), 1);
}

#[test]
fn no_home_or_an_unusable_one_will_do() {
    let folder = sum();
    folder.write("a.c", C).write("file", "").write("tmp/keep", "");
    for home in [None, Some("/proc"), Some("file")] {
        let mut minos = judging(&folder, &["a.c"]);
        minos.env_remove("MINOS_CACHE_DIR").env_remove("XDG_CACHE_HOME").env_remove("HOME");
        minos.env("TMPDIR", folder.path("tmp")).envs(home.map(|home| ("HOME", home)));
        gets("AC", &Ran::of(minos));
    }
}
