//! `-- COMMAND…`.

use super::{PYTHON, SHELL, gets, is_confined, judge, judging, sum, write_script};
use crate::support::{Ran, have};

#[test]
fn relative_paths_mean_what_they_mean_to_the_caller() {
    let folder = sum();
    folder
        .write("my dir/a.py", PYTHON)
        .write("a.awk", "{ print $1 + $2 }")
        .write("tool/__main__.py", PYTHON);
    write_script(&folder, "add", &format!("#!/usr/bin/env bash\n{SHELL}"));
    write_script(&folder, "via", "#!/bin/sh\nexec awk -f \"${1#--script=}\"\n");
    let commands: [&[&str]; 8] = [
        &["python3", "my dir/a.py"],
        &["python3", "-m", "tool"],
        &["python3", "-c", "exec(open('my dir/a.py').read())"],
        &["./add"],
        &["./via", "--script=a.awk"],
        &["env", "A=1", "./add"],
        &["sh", "-c", "cat|python3 'my dir/a.py' >a.awk;cat <./copy 2>/dev/null || cat a*.awk"],
        &["bash", "-ec", "python3 my\\ dir/a.py | cat"],
    ];
    for command in commands {
        gets("AC", &judge(&folder, &[&["--"], command].concat()));
    }
    assert_eq!(folder.read("a.awk"), "{ print $1 + $2 }");
}

#[test]
fn a_path_may_lead_upward() {
    let folder = sum();
    folder.write("up here/a.py", PYTHON).write("below/empty", "");
    for command in
        [&["python3", "../up here/a.py"][..], &["sh", "-c", "python3 \"../up here/a.py\""]]
    {
        let mut minos = judging(&folder, &[&["--cases", "../cases", "--"], command].concat());
        minos.current_dir(folder.path("below"));
        gets("AC", &Ran::of(minos));
    }
}

#[test]
fn words_that_only_look_like_paths_are_passed_as_typed() {
    let folder = sum();
    folder.case("1", "\n", ". / cases a=b:c\n");
    gets("AC", &judge(&folder, &["--", "echo", ".", "/", "cases", "a=b:c"]));
}

#[test]
fn compiled_java_classes_are_found() {
    if have("javac") {
        let folder = sum();
        folder.write("A.java", "class B { int n = 42345; } class A { public static void main(String[] a) { System.out.println(new B().n); } }");
        let mut javac = std::process::Command::new("javac");
        assert!(javac.arg("A.java").current_dir(folder.root()).status().unwrap().success());
        gets("AC", &judge(&folder, &["--", "java", "A"]));
        gets("AC", &judge(&folder, &["--", "java", "-cp", ".", "A"]));
    }
}

#[test]
fn naming_an_answer_does_not_make_it_readable() {
    let folder = sum();
    for command in
        [&["--", "cat", "cases/1.ans"][..], &["--", "sh", "-c", "cat cases/*.ans; : cases"]]
    {
        let ran = judge(&folder, command);
        if is_confined(&ran) {
            ran.exits(1);
        }
    }
}

#[test]
fn a_command_that_cannot_start_is_an_error_with_a_cure() {
    let folder = sum();
    folder.write("plain", SHELL);
    judge(&folder, &["--", "plain"]).exits(2).says("./plain");
    judge(&folder, &["--", "./plain"]).exits(2).says("without `--`");
    judge(&folder, &["--", "cat plain"]).exits(2).says("no shell");
}

#[test]
fn an_empty_command_is_not_the_reference() {
    let folder = super::sum();
    folder.write("judge.toml", "format = 1\nreference = 'a.sh'").write("a.sh", super::SHELL);
    folder.minos(&["judge"]).exits(0);
    folder.minos(&["judge", "--"]).exits(2).says("no command after `--`");
}

#[test]
fn a_program_sees_its_name_as_it_was_typed() {
    let folder = sum();
    write_script(&folder, "bin/script", "#!/bin/sh\necho \"$0\"\n");
    folder.write("a.c", "int main(int count, char **words) { puts(words[0]); return 0; }");
    let mut gcc = std::process::Command::new("gcc");
    gcc.args(["-include", "stdio.h", "-o", "tool", "a.c"]).current_dir(folder.root());
    assert!(gcc.status().unwrap().success());
    for name in ["bin/script", "./tool", "bin/../tool"] {
        gets("AC", &judge(folder.case("1", "\n", name), &["--", name]));
    }
}

#[test]
fn a_script_still_finds_the_files_beside_it() {
    let folder = sum();
    write_script(&folder, "bin/script", "#!/bin/sh\ncat \"$(dirname \"$0\")/data\"\n");
    gets(
        "AC",
        &judge(folder.write("bin/data", "42345"), &["--allow-read", "bin", "--", "bin/script"]),
    );
}
