//! A program is charged for its own time only, and for all of that.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use super::processes::{eventually, named, tag};
use super::{MODES, figure, greedy};
use crate::support::{Folder, Ran, have};

/// The wall time limit is then 1.4 s.
const LIMITS: &str = "format = 1\n[limits]\ntime = '0.2s'\n";
/// A paused run has a time limit of 1 s, so that the test has all of its 3 s in which to find it.
const PAST_THE_WALL_LIMIT: Duration = Duration::from_millis(3500);
const ANSWERS: &str = "read n; echo $((n * 2))";
const ASKS: &str = r#"echo 21; read got; [ "$got" = 42 ] && exit 42; exit 43"#;

fn plain(answer: &str) -> Folder {
    let folder = Folder::new();
    folder.write("judge.toml", LIMITS).case("1", "", answer);
    folder
}

fn interactive(interactor: &str) -> Folder {
    let folder = plain("");
    folder.write("judge.toml", format!("{LIMITS}[interactor]\nprogram = 'interact.sh'\n"));
    folder.write("interact.sh", interactor);
    folder
}

#[track_caller]
fn assert_verdict(ran: &Ran, verdict: &str) -> Value {
    let case = ran.json()["cases"][0].clone();
    assert_eq!(case["verdict"], verdict, "{case}");
    case
}

fn judge(folder: &Folder, script: &str) -> Ran {
    folder.minos(&["judge", "--report", "json", "--", "sh", "-c", script])
}

/// Stops minos's process group, as Ctrl-Z does, from just before `script` starts until its wall
/// time limit has passed. The script starts once the test has ended a process that
/// waits before it. `number` must differ between tests.
fn judge_with_pause(folder: &Folder, mode: &str, number: u64, script: &str) -> Ran {
    let sleeper = format!("m{}", tag(number));
    let script = format!("ln -s /bin/sh {sleeper}; ./{sleeper} -c 'sleep 60; :'; {script}");
    let mut command = folder.command(&[
        "judge",
        "--sandbox",
        mode,
        "--time-limit",
        "1s",
        "--report",
        "json",
        "--",
        "sh",
        "-c",
        &script,
    ]);
    let minos = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
    let minos = minos.spawn().unwrap();
    eventually(|| !named(tag(number)).is_empty());
    kill_process_group(Pid::from_child(&minos), Signal::STOP).unwrap();
    named(tag(number)).into_iter().for_each(|waiting| _ = kill_process(waiting, Signal::KILL));
    sleep(PAST_THE_WALL_LIMIT);
    kill_process_group(Pid::from_child(&minos), Signal::CONT).unwrap();
    minos.wait_with_output().unwrap().into()
}

fn numbers(count: usize) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}

#[test]
fn waiting_for_a_stopped_minos_to_read_is_not_the_programs_time() {
    for mode in MODES {
        assert_verdict(&judge_with_pause(&plain(&numbers(300_000)), mode, 10, "seq 300000"), "AC");
    }
}

#[test]
fn nor_is_waiting_for_it_to_read_standard_error_from_a_child() {
    let script = "seq 300000 >&2 & wait; echo done";
    assert_verdict(&judge_with_pause(&plain("done\n"), "auto", 11, script), "AC");
}

#[test]
fn nor_is_waiting_for_it_to_relay() {
    let script = "echo 42; read thanks";
    let folder = interactive("read got; echo thanks; exit $got");
    assert_verdict(&judge_with_pause(&folder, "auto", 12, script), "AC");
}

#[test]
fn a_sleep_counts_while_minos_is_stopped_and_after_much_output() {
    assert_verdict(&judge_with_pause(&plain("done\n"), "auto", 13, "sleep 5; echo done"), "TLE");
    assert_verdict(&judge(&plain(&numbers(300_000)), "seq 300000; sleep 60"), "TLE");
}

#[test]
fn waiting_for_an_interactor_that_computes_is_not_the_programs_time() {
    let folder = interactive(&format!("timeout 2 sh -c 'while :; do :; done'; {ASKS}"));
    assert_verdict(&judge(&folder, ANSWERS), "AC");
}

#[test]
fn nor_is_waiting_for_one_that_sleeps() {
    for nap in ["sleep 2", "x=$(sleep 2)"] {
        assert_verdict(&judge(&interactive(&format!("{nap}; {ASKS}")), ANSWERS), "AC");
    }
}

#[test]
fn an_event_loop_waits_for_the_program_only_if_it_watches_its_input() {
    if !have("python3") {
        return;
    }
    let in_loop = |code: &str| {
        let folder = interactive(&format!("python3 -c 'import select; {code}'; {ASKS}"));
        judge(&folder, ANSWERS)
    };
    assert_verdict(&in_loop("select.epoll().poll(2)"), "AC");
    assert_verdict(&in_loop("it = select.epoll(); it.register(0); it.poll(60)"), "TLE");
}

#[test]
fn a_deadlock_or_a_sleep_in_a_dialogue_is_the_programs() {
    let listener = "echo 21; cat >/dev/null; exit 43";
    let naps = "while :; do echo 1; sleep 0.1; done";
    for script in ["read n; read more", "sleep 60", "exec >&-; sleep 60", naps] {
        let case = assert_verdict(&judge(&interactive(listener), script), "TLE");
        assert!(figure(&case, "wall_ms") < 10_000.0, "{case}");
    }
    assert_verdict(&judge(&interactive("exit 42"), "sleep 60"), "TLE");
}

#[test]
fn either_side_may_close_its_output_and_wait_for_an_answer() {
    let closes =
        interactive(r#"echo 1; echo 2; exec >&-; read n; [ "$n" = 2 ] && exit 42; exit 43"#);
    assert_verdict(&judge(&closes, "wc -l"), "AC");
    assert_verdict(&judge(&closes, "wc -c"), "WA");
    assert_verdict(&judge(&closes, "cat >/dev/null; exit 3"), "RE");
    assert_verdict(&judge(&closes, "cat >/dev/null; sleep 60"), "TLE");
    let counts = interactive("wc -l; exit 42");
    assert_verdict(&judge(&counts, "echo a; exec >&-; read n; [ $n = 1 ]"), "AC");
}

/// Gives minos a seventh of one core, beside a single busy loop, so that other tests are hardly slowed.
#[test]
fn a_starved_interactor_fails_nobody_and_a_sleeper_still_fails() {
    if !(have("gcc") && have("taskset")) {
        return;
    }
    let folder = greedy(&["echo 1 1000", "echo 3000", "sleep 60000"]);
    folder.write("judge.toml", format!("{LIMITS}[interactor]\nprogram = 'interactor.c'\n"));
    folder.write("interactor.c", include_str!("interactor.c"));
    // Builds both programs while there is no load.
    folder.minos(&["judge", "greedy.c", "--filter", "1"]).exits(0);
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..).find(|&core| allowed.is_set(core)).unwrap().to_string();
    let script = r#"timeout 20 sh -c 'while :; do :; done' & nice -n 8 "$@"; kill $!"#;
    let minos = folder.command(&[]);
    let mut command = Command::new("taskset");
    command.args(["-c", &core, "sh", "-c", script, "sh"]).arg(minos.get_program());
    command.args(["judge", "greedy.c", "--report", "json"]).current_dir(folder.root());
    command.envs(minos.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let result = Ran::of(command).json();
    assert_eq!(
        [0, 1, 2].map(|id| &result["cases"][id]["verdict"]),
        ["AC", "AC", "TLE"],
        "{result}"
    );
}
