use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::scripted;
use crate::support::Folder;

/// A running `minos judge --watch`, which ends with the test.
struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = folder.command(&["judge", "--watch"]);
        command.args(arguments.split(' ')).stdin(Stdio::null());
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Waits for a round that says `text`. A save in two steps may set off a round before it.
    #[track_caller]
    fn says(&self, text: &str) {
        let mut said = String::new();
        while !(said.contains(text) && said.ends_with("Ctrl-C to stop")) {
            let line = self.lines.recv_timeout(Duration::from_secs(60));
            said += &line.unwrap_or_else(|_| panic!("no {text:?} in {said}"));
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn save_by_rename(folder: &Folder, name: &str, text: &str) {
    fs::rename(folder.write("saving", text).path("saving"), folder.path(name)).unwrap();
}

#[test]
fn every_kind_of_change_is_judged_and_errors_are_waited_out() {
    let folder = Folder::new();
    let printing = |word| format!("#include <stdio.h>\nint main(void) {{ puts(\"{word}\"); }}");
    folder.case("1", "", "ok\n").write("a.c", printing("no")).write("judge.toml", "format = 1");
    let mut watching = Watching::start(&folder, "a.c --report json=cases/result.json");
    watching.says("WA wrong answer");
    save_by_rename(&folder, "a.c", "int main(");
    watching.says("CE compile error");
    save_by_rename(&folder, "a.c", &printing("ok"));
    watching.says("1 of 1 case passed");
    folder.case("new/2", "", "OK\n");
    watching.says("1 of 2 cases passed");
    save_by_rename(&folder, "judge.toml", "format = ");
    watching.says("error:");
    save_by_rename(&folder, "judge.toml", "format = 1\n[checker]\nignore_case = true");
    watching.says("2 of 2 cases passed");
    fs::remove_dir_all(folder.path("cases/new")).unwrap();
    watching.says("1 of 1 case passed");

    kill_process(Pid::from_child(&watching.child), Signal::INT).unwrap();
    assert_eq!(watching.child.wait().unwrap().code(), Some(130));
}

#[test]
fn the_last_failures_run_first() {
    let folder = scripted(&[]);
    let log = folder.path("log").display().to_string();
    for (id, answer) in [("1", ""), ("2", ""), ("3", "ok\n")] {
        folder.case(id, format!("printf {id} >> {log}"), answer);
    }
    let watching = Watching::start(&folder, "run.sh -j 1 --sandbox off");
    watching.says("2 of 3");
    save_by_rename(&folder, "cases/3.ans", "");
    watching.says("3 of 3");
    assert_eq!(folder.read("log"), "123312");
}

#[test]
fn a_program_that_was_removed_is_judged_when_it_is_back() {
    let folder = scripted(&[("1", "echo ok")]);
    let watching = Watching::start(&folder, "run.sh");
    watching.says("1 of 1");
    fs::remove_file(folder.path("run.sh")).unwrap();
    watching.says("cannot read run.sh");
    save_by_rename(&folder, "run.sh", "echo no");
    watching.says("0 of 1");
}

#[test]
fn a_new_judge_toml_is_noticed() {
    let folder = scripted(&[("1", "echo OK")]);
    let watching = Watching::start(&folder, "run.sh");
    watching.says("0 of 1");
    save_by_rename(&folder, "judge.toml", "format = 1\n[checker]\nignore_case = true");
    watching.says("1 of 1");
}

#[test]
fn a_header_is_part_of_the_program_wherever_it_lies() {
    let folder = Folder::new();
    let flags = format!("format = 1\nlanguage.c.flags = '-I{}'", folder.path("lib").display());
    folder.case("1", "", "").write("judge.toml", flags);
    folder.write("a.c", "#include \"own.h\"\n#include <far.h>\nint main(void) { return A + B; }");
    folder.write("own.h", "#define A 0").write("lib/far.h", "#define B 0");
    let watching = Watching::start(&folder, "a.c --allow-read lib");
    watching.says("1 of 1");
    save_by_rename(&folder, "own.h", "#define A 1");
    watching.says("exited with status 1");
    save_by_rename(&folder, "lib/far.h", "#define B 10");
    watching.says("exited with status 11");
}

#[test]
fn a_file_that_the_checker_opens_is_watched_whatever_its_source_calls_it() {
    let folder = scripted(&[("1", "echo ok")]);
    folder.write("judge.toml", "format = 1\n[checker]\nprogram = 'check.sh'\n");
    folder.write("check.sh", "d=da\nexit $(cat ${d}ta/status)\n").write("data/status", "43");
    if folder.minos(&["judge", "run.sh", "--report", "json"]).json()["sandbox"]["level"] != "full" {
        return;
    }
    let watching = Watching::start(&folder, "run.sh");
    watching.says("0 of 1");
    save_by_rename(&folder, "data/status", "42");
    watching.says("1 of 1");
}
