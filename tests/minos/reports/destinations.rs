use std::process::Stdio;

use super::{big_result, minos, mixed};
use crate::support::{Folder, Ran};

#[test]
fn a_bad_destination_fails_before_anything_runs() {
    let folder = Folder::new();
    folder.case("1", "", "").write("run.sh", format!(": > {}", folder.path("ran").display()));
    for (reports, said) in [
        ("json=absent/r.json", "absent/r.json"),
        ("html=cases", "cases"),
        ("html=new/", "names a folder"),
        ("csv=run.sh/x", "run.sh/x"),
        ("json=", "give a path"),
        ("yaml", "json, junit, html"),
        ("json --report csv", "standard output"),
        ("json=r --report csv=cases/../r", "two reports"),
    ] {
        minos(&folder, &format!("judge run.sh --sandbox off --report {reports}"))
            .exits(2)
            .says(said);
        assert!(!folder.path("ran").exists(), "{reports}");
    }
    minos(&folder, "judge run.sh --sandbox off").exits(0);
    assert!(folder.path("ran").exists());
}

#[test]
fn a_run_that_cannot_start_leaves_an_earlier_report_whole() {
    let folder = mixed();
    folder.write("r.json", "earlier");
    minos(&folder, "judge absent.c --report json=r.json").exits(2);
    assert_eq!(folder.read("r.json"), "earlier");
    assert_eq!(std::fs::read_dir(folder.root()).unwrap().count(), 3);
}

#[test]
fn a_report_can_go_to_a_stream() {
    let ran = minos(
        &mixed(),
        "judge run.sh --report json=- --report csv=/dev/stderr --report html=/dev/null",
    );
    assert_eq!(ran.exits(1).json()["kind"], "judgement");
    assert!(ran.stderr.contains("id,group,verdict"), "{ran:?}");
}

#[test]
fn a_reader_that_leaves_early_changes_nothing() {
    let folder = Folder::new();
    big_result(&folder, 2000);
    for format in ["json", "junit", "html", "csv"] {
        let mut command = folder.command(&["report", "big.json", "--report", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        Ran::from(child.wait_with_output().unwrap()).exits(1).never_says("error");
    }
}

#[test]
fn a_report_never_replaces_what_the_run_is_made_of() {
    let folder = mixed();
    folder.write("judge.toml", "format = 1").write("tool/main.sh", "echo ok");
    folder.write("cases/a/2.toml", "files = ['data']").write("cases/a/data/x", "copied");
    std::os::unix::fs::symlink("run.sh", folder.path("link")).unwrap();
    let files = "run.sh link judge.toml cases/a/1.ans cases/a/2.in cases/a/2.toml cases/a/data/x";
    folder.write("a.c", "#include \"own.h\"").write("own.h", "int main(void) {}");
    let others = [("tool/main.sh", "tool"), ("run.sh", "-- sh run.sh"), ("own.h", "a.c")];
    for (file, program) in files.split(' ').map(|file| (file, "run.sh")).chain(others) {
        let before = folder.read(file);
        minos(&folder, &format!("judge --filter a/1 --report csv={file} {program}"))
            .exits(2)
            .says("would replace");
        assert_eq!(folder.read(file), before);
    }
    folder.write("gen.sh", "echo 1").write("class/a.sh", "echo ok").write("roster.csv", "id\na\n");
    for (file, command) in [
        ("run.sh", "stress run.sh"),
        ("gen.sh", "stress run.sh --generator gen.sh"),
        ("judge.toml", "verify"),
        ("run.sh", "verify --reference run.sh"),
        ("cases/a/1.ans", "grade class --out out"),
        ("class/a.sh", "grade class --out out"),
        ("roster.csv", "grade class --out out --roster roster.csv"),
    ] {
        let before = folder.read(file);
        minos(&folder, &format!("{command} --report json={file}")).exits(2).says("--report ");
        assert_eq!(folder.read(file), before);
    }
    for _ in 0..2 {
        minos(&folder, "judge tool --report csv=cases/r.csv").exits(0);
    }
}

#[test]
fn a_run_that_cannot_be_made_leaves_no_earlier_pass_standing() {
    let folder = Folder::new();
    folder.case("1", "", "").write("a.sh", "true").write("notes.json", "mine");
    let judge = "judge a.sh --report json=r.json --report junit=r.xml";
    for (broken, text) in [("cases/2.in", ""), ("judge.toml", "format =")] {
        minos(&folder, judge).exits(0);
        minos(&folder, "report r.json --report html=r.json").exits(2).says("would replace");
        minos(folder.write(broken, text), judge).exits(2);
        minos(&folder, "report r.json").exits(2).says(broken);
        assert!(folder.read("r.xml").contains("errors=\"1\""));
        let mut in_actions = folder.command(&["judge", "a.sh", "--report", "json=notes.json"]);
        in_actions.env("GITHUB_ACTIONS", "true");
        Ran::of(in_actions).exits(2).says("\n::error title=minos could not do its job::");
        assert_eq!(folder.read("notes.json"), "mine");
        std::fs::remove_file(folder.path(broken)).unwrap();
    }
}
