//! What is judged, what is not judged again, and what withholds a grade.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{RIGHT, TWO_THIRDS, WRONG, column, grade, grades, problem, student, verdicts};
use crate::support::{Folder, MINOS, Ran};

#[test]
fn three_equal_groups_give_exactly_full_points_and_two_give_two_thirds() {
    let folder = problem();
    folder.write("class/all.sh", RIGHT).write("class/two.sh", TWO_THIRDS);
    grade(&folder, &[]).exits(0);
    let rows = grades(&folder);
    assert_eq!([&rows["all"]["score"], &rows["two"]["score"]], ["100", "66.67"]);

    let group = |name| format!("[[group]]\nname = \"{name}\"\npoints = 5\n");
    folder.write("judge.toml", format!("format = 1\n{}", ["a", "b", "c"].map(group).concat()));
    grade(&folder, &[]).exits(0);
    let row = &grades(&folder)["two"];
    assert_eq!(
        ["a", "b", "c", "score", "max_score"].map(|column| &row[column]),
        ["5", "5", "0", "10", "15"]
    );
}

#[test]
fn a_second_run_judges_only_what_changed() {
    let folder = problem();
    folder.write("class/s1.sh", RIGHT).write("class/s2.sh", WRONG).write("class/s3.sh", "if");
    grade(&folder, &[]).exits(0).never_says("unchanged");
    let first = folder.read("out/results.json");
    grade(&folder, &[]).says("judged 0 students; 3 unchanged");
    assert_eq!(folder.read("out/results.json"), first);

    folder.write("class/s2.sh", RIGHT);
    grade(&folder, &[]).says("judged 1 student; 2 unchanged");
    assert_eq!(verdicts(&folder), "s1=AC s2=AC s3=CE");
    grade(&folder, &["--force"]).exits(0).never_says("unchanged");
    folder.case("a/1", "1\n", "3\n");
    grade(&folder, &[]).exits(0).never_says("unchanged");
    assert_eq!(verdicts(&folder), "s1=WA s2=WA s3=CE");
    folder.write("judge.toml", folder.read("judge.toml") + "[language.shell]\nflags = \"-e\"\n");
    grade(&folder, &[]).exits(0).never_says("unchanged");
    grade(&folder, &["--time-limit", "3s"]).exits(0).never_says("unchanged");
}

#[test]
fn an_interrupted_run_resumes() {
    for signal in [Signal::INT, Signal::KILL] {
        let folder = problem();
        let signs = Folder::new();
        let started = signs.path("second");
        let second = format!("touch '{}'; sleep 0.5; {RIGHT}", started.display());
        folder.write("class/s1.sh", RIGHT).write("class/s2.sh", second);
        let mut command =
            folder.command(&["grade", "class", "--out", "out", "-j", "1", "--sandbox", "off"]);
        let mut minos = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !started.exists() {
            assert_eq!(minos.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(5));
        }
        kill_process(Pid::from_child(&minos), signal).unwrap();
        minos.wait().unwrap();
        grade(&folder, &["--sandbox", "off"]).exits(0).says("unchanged since the last run");
        assert_eq!(verdicts(&folder), "s1=AC s2=AC");
        let mut all = walkdir::WalkDir::new(folder.path("out")).into_iter().flatten();
        assert!(!all.any(|entry| entry.file_name().to_string_lossy().starts_with(".minos-tmp")));
    }
}

#[test]
fn two_runs_at_once_share_a_folder() {
    let folder = problem();
    folder.write("class/s1.sh", RIGHT).write("class/s2.sh", WRONG);
    let runs: Vec<Ran> = thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| grade(&folder, &[]))).map(|run| run.join().unwrap()).into()
    });
    runs.iter().for_each(|run| _ = run.exits(0).never_says("kept as"));
    assert_eq!(verdicts(&folder), "s1=AC s2=WA");
}

#[test]
fn a_judge_error_withholds_that_grade_alone_and_is_tried_again() {
    let folder = problem();
    let language =
        "[language.odd]\nextensions = [\"odd\"]\nrun = \"no-such-interpreter {entry}\"\n";
    folder
        .write("judge.toml", folder.read("judge.toml") + language)
        .write("roster.csv", "id,grade\ns1,\ns2,\n");
    folder.write("class/s1.sh", RIGHT).write("class/s2.odd", "");
    grade(&folder, &["--roster", "roster.csv"]).exits(2).says("no-such-interpreter");
    let rows = grades(&folder);
    assert_eq!(
        [&rows["s1"]["score"], &rows["s2"]["verdict"], &rows["s2"]["score"]],
        ["100", "JE", ""]
    );
    assert_eq!(folder.read("out/roster.csv"), "id,grade\ns1,100\ns2,\n");
    grade(&folder, &[]).exits(2).says("judged 1 student; 1 unchanged");
    grade(&folder, &["-q"]).exits(2).says("mean 100").says("1 grade withheld");

    folder
        .write("judge.toml", "format = 1\n[checker]\nprogram = \"check.sh\"\n")
        .write("check.sh", "exit 9");
    grade(&folder, &[]).exits(2);
    let row = &grades(&folder)["s1"];
    assert!(row["score"].is_empty() && row["reason"].contains("judge error"), "{row:?}");
}

#[test]
fn a_program_reads_no_answer_no_classmate_and_no_result() {
    let folder = problem();
    let root = folder.root().display();
    folder.write("class/honest.sh", RIGHT);
    grade(&folder, &[]).exits(0);
    for (id, path) in [
        ("answer", "cases/a/1.ans"),
        ("classmate", "class/honest.sh"),
        ("result", "out/grades.csv"),
    ] {
        folder.write(
            &format!("class/{id}.sh"),
            format!("cat {root}/{path} >/dev/null || exit 1; {RIGHT}"),
        );
    }
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "answer=RE classmate=RE honest=AC result=RE");
    grade(&folder, &["--sandbox", "off"]).exits(0);
    assert_eq!(verdicts(&folder), "answer=AC classmate=AC honest=AC result=AC");
}

#[test]
fn an_executable_is_graded_as_it_is() {
    let folder = problem();
    folder.write(
        "double.c",
        "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }",
    );
    folder.write("class/script", format!("#!/bin/sh\n{RIGHT}"));
    compile(&folder, "double.c", "class/first.last");
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "first.last=AC script=AC");
    grade(&folder, &[]).says("2 unchanged");
}

#[test]
#[cfg(target_os = "linux")]
fn it_refuses_where_the_answers_cannot_be_protected() {
    let folder = problem();
    folder.write("class/s1.sh", RIGHT).write("old_kernel.c", include_str!("old_kernel.c"));
    compile(&folder, "old_kernel.c", "old_kernel");
    let grade = |flags: &[&str]| {
        let mut command = Command::new(folder.path("old_kernel"));
        command.args([MINOS, "grade", "class", "--out", "out"]).args(flags);
        command.current_dir(folder.root()).env("MINOS_CACHE_DIR", folder.path("cache"));
        Ran::of(command)
    };
    grade(&[]).exits(2).says("--sandbox off");
    assert!(!folder.path("out").exists());
    grade(&["--sandbox", "off"]).exits(0).says("sandbox: none");
}

fn compile(folder: &Folder, source: &str, executable: &str) {
    let mut gcc = Command::new("gcc");
    assert!(
        gcc.args([source, "-o", executable]).current_dir(folder.root()).status().unwrap().success()
    );
}

fn with_verdict(folder: &Folder, id: &str, verdict: &str) -> usize {
    student(folder, id)["cases"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|case| case["verdict"] == verdict)
        .count()
}

#[test]
fn endless_loops_are_cut_short_without_costing_points() {
    let folder = Folder::new();
    for number in 1..=10 {
        folder.case(&format!("all/{number}"), format!("{number}\n"), format!("{}\n", 2 * number));
    }
    let spin = "while :; do :; done";
    folder.write("class/slow.sh", format!("read n; [ $n != 5 ] && {spin}; echo $((n * 2))"));
    grade(&folder, &["--time-limit", "0.1s"]).exits(0);
    assert_eq!(verdicts(&folder), "slow=TLE");
    assert_eq!(grades(&folder)["slow"]["score"], "10");
    folder.minos(&["judge", "class/slow.sh", "--time-limit", "0.1s"]).says("10/100");

    folder.write("class/endless.sh", spin);
    folder.write("judge.toml", "format = 1\n[[group]]\nname = \"all\"\npoints = 10\n");
    grade(&folder, &["--time-limit", "0.1s"]).exits(0);
    assert_eq!(
        [with_verdict(&folder, "endless", "TLE"), with_verdict(&folder, "slow", "TLE")],
        [1, 1]
    );
    assert!(folder.read("out/feedback/endless.html").contains("cases not run"));
}

#[test]
fn a_changed_data_file_is_judged_again() {
    let folder = problem();
    let factor = folder.path("data/factor");
    let program = format!("read n; echo $((n * $(cat {})))", factor.display());
    folder.write("class/s1.sh", program).write("data/factor", "2");
    grade(&folder, &["--allow-read", "data"]).exits(0);
    assert_eq!(verdicts(&folder), "s1=AC");
    grade(folder.write("data/factor", "30"), &["--allow-read", "data"]).exits(0);
    assert_eq!(verdicts(&folder), "s1=WA");
}

#[test]
fn a_compile_error_that_most_get_is_said_first() {
    let folder = problem();
    for (id, exercises) in [("s1", 2), ("s2", 3), ("s3", 1)] {
        for number in 1..=exercises {
            folder.write(&format!("class/{id}/ex{number}.sh"), format!("{RIGHT}# {number}"));
        }
    }
    let ran = grade(&folder, &["--entry", "ex3.sh"]);
    let first = ran.exits(0).stderr.lines().next().unwrap();
    assert!(
        first.contains("2 of 3 students get the same CE") && first.contains("--entry"),
        "{first}"
    );
    folder.write("class/s4/ex3.sh", RIGHT);
    grade(&folder, &["--entry", "ex3.sh"]).exits(0).never_says("the same CE");
}

#[test]
fn a_timeout_skips_no_case_that_still_counts() {
    let folder = Folder::new();
    let groups = "[[group]]\nname = \"a\"\npoints = 3\n[[group]]\nname = \"b\"\npoints = 4\ncases = [\"a/2\"]\n";
    folder.write("judge.toml", format!("format = 1\n{groups}"));
    folder.case("a/1", "1\n", "2\n").case("a/2", "2\n", "4\n");
    folder.write("class/s1.sh", "read n; while [ $n = 1 ]; do :; done; echo 4");
    grade(&folder, &["--time-limit", "0.1s"]).exits(0);
    assert_eq!(grades(&folder)["s1"]["score"], "4");
    folder.write("cases/a/1.toml", "xfail = \"slow\"\n");
    grade(&folder, &["--time-limit", "0.1s"]).exits(0);
    assert_eq!(grades(&folder)["s1"]["score"], "7");
}

#[test]
fn the_teachers_broken_command_leaves_the_last_grades() {
    let folder = problem();
    folder.write("class/s1.sh", RIGHT).write("class/s2.sh", TWO_THIRDS);
    grade(&folder, &[]).exits(0);
    let (config, before) = (folder.read("judge.toml"), folder.read("out/grades.csv"));
    for command in
        ["compile = \"sh --no-such-flag {entry}\"", "run = \"sh --no-such-flag {entry}\""]
    {
        folder.write("judge.toml", format!("{config}[language.shell]\n{command}\n"));
        grade(&folder, &[]).exits(2).says("language.shell");
        assert_eq!(folder.read("out/grades.csv"), before, "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_has_every_core_wherever_its_launcher_has_been_moved() {
    let own = std::fs::read_to_string("/proc/thread-self/status").unwrap();
    let cores = own.lines().find(|line| line.starts_with("Cpus_allowed:")).unwrap();
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\n");
    for case in ["1", "2", "3", "4"] {
        folder.case(case, case, format!("{cores}\n"));
    }
    for student in 0..24 {
        let script = format!("grep Cpus_allowed: /proc/self/status # {student}\n");
        folder.write(&format!("class/s{student}.sh"), script);
    }
    grade(&folder, &["--jobs", "3"]).exits(0);
    assert_eq!(column(&folder, "score").matches("=100").count(), 24);
}
