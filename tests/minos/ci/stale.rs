//! However a run ends, no report that was asked for still shows an older pass.

use std::process::{Command, Stdio};

use super::{judge, minos, scripted};
use crate::support::Folder;

const FORMATS: [&str; 7] = ["json", "junit", "html", "markdown", "github", "csv", "gradescope"];

fn reports() -> String {
    FORMATS.map(|format| format!("--report {format}=r.{format}")).join(" ")
}

#[track_caller]
fn assert_all_say(folder: &Folder, words: &str) {
    for format in FORMATS {
        let report = folder.read(&format!("r.{format}"));
        // Students read the Gradescope report, so it has no score and gives no details.
        let words = if format == "gradescope" { "could not do its job" } else { words };
        assert!(report.contains(words) && !report.contains("accepted"), "{format}: {report}");
    }
}

#[test]
fn an_error_takes_the_place_of_every_earlier_report() {
    let folder = scripted(&[("a", "echo ok"), ("b", "echo ok")]);
    judge(&folder, "--shard 1/2 --report json=1.json").exits(0);
    for (command, said) in [
        ("judge run.sh --time-limit abc", "is not a time"),
        ("judge run.sh --no-such-flag", "unexpected argument"),
        ("judge absent.sh", "absent.sh"),
        ("report 1.json", "missing shard 2/2"),
        ("grade absent --out out", "absent"),
    ] {
        judge(&folder, &reports()).exits(0);
        minos(&folder, &format!("{command} {}", reports())).exits(2);
        assert_all_say(&folder, said);
    }
}

#[test]
fn a_signal_leaves_no_earlier_pass() {
    for signal in ["-TERM", "-KILL"] {
        let folder = scripted(&[("a", "echo ok")]);
        judge(&folder, &reports()).exits(0);
        let started = folder.path("started");
        folder.case("a", format!(": > {}; sleep 20", started.display()), "ok\n");
        let arguments = format!("judge run.sh --sandbox off --time-limit 20s {}", reports());
        let mut command = folder.command(&Vec::from_iter(arguments.split(' ')));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !started.exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        child.wait().unwrap();
        assert_all_say(&folder, "did not finish");
    }
}

#[test]
fn a_filtered_run_renews_only_its_own_cases_in_the_baseline() {
    let folder = scripted(&[("a", "echo no"), ("b", "echo no"), ("c", "echo ok")]);
    judge(&folder, "--report json=b.json").exits(1);
    judge(folder.case("a", "echo ok", "ok\n"), "--filter a --baseline b.json --report json=b.json")
        .exits(0);
    let saved: serde_json::Value = serde_json::from_str(&folder.read("b.json")).unwrap();
    assert_eq!(super::pairs(&saved["cases"], "id", "verdict"), ["a=AC", "b=WA", "c=AC"]);
    judge(&folder, "--baseline b.json").exits(0);
}

#[test]
fn fail_fast_gives_one_exit_status_with_any_number_of_jobs() {
    let folder = scripted(&[("a", "sleep 0.5; echo no"), ("b", "echo break")]);
    folder.write("judge.toml", "format = 1\nchecker.program = 'check.sh'");
    folder.write("check.sh", "case $(cat) in ok) exit 42;; no) exit 43;; esac");
    let passed = scripted(&[("a", "echo ok"), ("b", "echo ok")]);
    folder.write("b.json", &judge(&passed, "--report json").stdout);
    for flags in ["-j1", "-j2", "-j1 --baseline b.json", "-j2 --baseline b.json"] {
        judge(&folder, &format!("--fail-fast {flags}")).exits(1).says("1 not run");
    }
}

#[test]
fn a_case_with_no_input_is_annotated_on_its_settings() {
    let folder = scripted(&[]);
    folder.write("cases/a.toml", "args = ['x']").write("cases/a.ans", "ok\n");
    judge(&folder, "--report github").exits(1).says("file=cases/a.toml,");
}
