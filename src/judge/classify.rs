//! Turns how a run ended into a verdict.
//!
//! Runtimes and sanitizers exit with an ordinary status after a crash, and a shell turns a signal
//! into one. Only standard error, or the status itself, tells such a crash from a status that the
//! program chose.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use crate::base::files;
use crate::base::text::pattern::regex;
use crate::base::units::GIB;
use crate::compare::Mismatch;
use crate::problem::Status;
use crate::program::Program;
use crate::result::{DiffLine, Points, Verdict};
use crate::runner::{Bounds, Exit, Outcome, Stop};

/// How a run must end.
#[derive(Clone, Copy)]
pub struct Ending {
    pub status: Status,
    /// Whether an answer says what standard error holds, so that it may hold a traceback.
    pub has_error_answer: bool,
}

/// A verdict with its reasons.
#[derive(Clone, Debug, Default)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
    pub unified: String,
    pub points: Option<Points>,
    pub next_pass: Option<NextPass>,
    pub team_message: Option<String>,
    pub found_messages: Option<Vec<String>>,
    /// Why a failure may be the fault of how the case's files were decoded.
    pub doubt: Option<String>,
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), ..Self::default() }
    }

    pub fn accepted() -> Self {
        Self::new(Verdict::Ac, "")
    }

    pub fn of_comparison(mismatch: Option<Mismatch>) -> Self {
        mismatch.map_or_else(Self::accepted, |Mismatch { message, diff, unified }| Self {
            diff,
            unified,
            ..Self::new(Verdict::Wa, message)
        })
    }

    pub fn noting_right_output(mut self, is_right: bool) -> Self {
        if is_right && self.verdict == Verdict::Re {
            self.message += ", though its output was right";
        }
        self
    }
}

/// The verdict of a run that did not end well. `None` leaves the verdict to its output.
pub fn failure(
    program: &Program,
    outcome: &Outcome,
    bounds: &Bounds,
    ending: Ending,
) -> Option<Ruling> {
    let Some(verdict) = verdict(outcome, ending.status) else {
        return Some(Ruling::new(Verdict::Re, disguised_crash(outcome, ending)?));
    };
    let diagnosis = program.diagnose(outcome);
    let mut ruling = Ruling::new(verdict, outcome.describe_within(bounds));
    if verdict == Verdict::Re && diagnosis.out_of_memory {
        let starved = Outcome { stopped: Some(Stop::Memory), ..outcome.clone() };
        ruling = Ruling::new(Verdict::Mle, starved.describe_within(bounds));
    } else if ending.status != Status::Is(0)
        && outcome.stopped.is_none()
        && ending.status != Status::Any
    {
        ruling.message += &format!("; expected {}", ending.status);
    }
    ruling.hint = diagnosis.hint;
    Some(ruling)
}

/// Why a run with an accepted status was a crash all the same, if it was.
fn disguised_crash(outcome: &Outcome, ending: Ending) -> Option<String> {
    let Exit::Code(code) = outcome.exit else { return None };
    let ends = [&outcome.stderr_head, &outcome.stderr_tail].map(|end| String::from_utf8_lossy(end));
    // Some sanitizers let the program go on, so a report may stand anywhere.
    let whole = String::from_utf8_lossy(&outcome.stderr_whole);
    if ends.iter().chain([&whole]).any(|text| sanitizer_report(text).is_some()) {
        return Some(format!("exited with status {code} after a sanitizer reported an error"));
    }
    if code != 0 && !ending.has_error_answer && ends.iter().any(|it| reports_uncaught_error(it)) {
        return Some("it has the expected status, but from an uncaught error".to_owned());
    }
    let meaning = from_shell(code).filter(|_| !matches!(ending.status, Status::Is(_)))?;
    Some(format!("exited with status {code}, by which a shell reports {meaning}"))
}

fn verdict(outcome: &Outcome, status: Status) -> Option<Verdict> {
    Some(match (outcome.stopped, outcome.exit) {
        (Some(Stop::Cpu | Stop::Wall), _) => Verdict::Tle,
        (Some(Stop::Memory), _) => Verdict::Mle,
        (Some(Stop::Output), _) => Verdict::Ole,
        (Some(Stop::Processes | Stop::Files), _) => Verdict::Re,
        (Some(Stop::Asked), _) => Verdict::Je,
        (None, Exit::Code(code)) if status.accepts(code) => return None,
        (None, Exit::NotStarted(libc::ENOEXEC)) => Verdict::Re,
        // A missing interpreter or a lack of resources is the machine's fault.
        (None, Exit::NotStarted(_)) => Verdict::Je,
        (None, Exit::Code(_) | Exit::Signal(_)) => Verdict::Re,
    })
}

regex! {
    /// The first line of a sanitizer's report.
    SANITIZER = [
        r"==\d+== ?(ERROR|WARNING): \w+Sanitizer",
        r"^(WARNING|SUMMARY): \w+Sanitizer",
        r"\.(c|cc|cpp|cxx|h|hh|hpp|tcc):\d+:\d+: runtime error: ",
    ].join("|")
}

regex! {
    /// A line with which a runtime reports an uncaught error, or that it could not start the program.
    UNCAUGHT = "(?m)".to_owned() + &[
        r"^Traceback \(most recent call last\)",
        r#"^  File ".*", line \d+\r?\n(.*\n){0,3}(Syntax|Indentation|Tab)Error: "#,
        r"^\S*(python|pypy)[\d.]*: (can't open file|No module named)",
        r#"^Exception in thread ""#,
        r"^Error: Could not find or load main class",
        r"^Node\.js v",
        r"^goroutine \d+ \[",
        r"^thread '.*'( \(\d+\))? panicked at",
        r"^Unhandled [Ee]xception[:.]",
        r"^Runtime error \d+ at \$|^An unhandled exception occurred at \$",
        r"^\S+\.rb:\d+:in .*\(\w*(Error|Exception)\)$",
        r"^CallStack \(from HasCallStack\):",
        r": error while loading shared libraries: "].join("|")
}

/// The signals that a program's own fault raises.
const FAULTS: [i32; 6] =
    [libc::SIGILL, libc::SIGTRAP, libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGSEGV];

/// Standard error from the first line of a sanitizer's report.
pub fn sanitizer_report(stderr: &str) -> Option<&str> {
    // Most lines have neither word, and need no regular expression to be built or run.
    let may_start = |line: &str| line.contains("Sanitizer") || line.contains(": runtime error: ");
    if !may_start(stderr) {
        return None;
    }
    let starts = |line: &str| may_start(line) && SANITIZER.is_match(line);
    let before = stderr.split_inclusive('\n').take_while(|line| !starts(line));
    Some(&stderr[before.map(str::len).sum()..]).filter(|report| !report.is_empty())
}

pub fn reports_uncaught_error(stderr: &str) -> bool {
    !stderr.is_empty() && UNCAUGHT.is_match(stderr)
}

/// The index at which a runtime's report of an uncaught error starts.
pub fn uncaught_error_start(stderr: &str) -> Option<usize> {
    UNCAUGHT.find(stderr).map(|found| found.start())
}

/// What a shell means by `status`, if that is a crash or a command that it could not run.
pub fn from_shell(status: i32) -> Option<&'static str> {
    match status {
        126 | 127 => Some("a command that it could not run"),
        _ => FAULTS.contains(&(status - 128)).then_some("a crash"),
    }
}

const NEXT_INPUT: &str = "nextpass.in";

/// The program gets only `input`. The referee finds its own `notes` in its feedback folder again.
#[derive(Clone, Debug)]
pub struct NextPass {
    pub input: Vec<u8>,
    /// The name of a folder ends in `/`, and comes before what it holds.
    pub notes: Vec<(OsString, Vec<u8>)>,
}

impl NextPass {
    /// `None` unless the referee asks for another pass.
    pub fn read(feedback: &Path) -> Result<Option<Self>> {
        let is_plain = |path: &Path| path.symlink_metadata().is_ok_and(|file| file.is_file());
        if !is_plain(&feedback.join(NEXT_INPUT)) {
            return Ok(None);
        }
        let mut notes = Vec::new();
        for entry in WalkDir::new(feedback).follow_root_links(false).min_depth(1) {
            let entry = entry?;
            let mut name = entry.path().strip_prefix(feedback)?.as_os_str().to_owned();
            if entry.file_type().is_dir() {
                name.push("/");
                notes.push((name, Vec::new()));
            } else if name != NEXT_INPUT && entry.file_type().is_file() {
                notes.push((name, files::read(entry.path(), GIB)?));
            }
        }
        Ok(Some(Self { input: files::read(&feedback.join(NEXT_INPUT), 2 * GIB)?, notes }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ended(exit: Exit, stopped: Option<Stop>, stderr: &str) -> Outcome {
        Outcome { stopped, stderr_head: stderr.into(), ..Outcome::unmeasured(exit) }
    }

    #[test]
    fn a_limit_outranks_the_status_and_the_machines_fault_is_a_judge_error() {
        for (exit, stopped, status, expected) in [
            (Exit::Code(0), None, Status::Is(0), None),
            (Exit::Code(3), None, Status::Nonzero, None),
            (Exit::Code(0), None, Status::Nonzero, Some(Verdict::Re)),
            (Exit::Signal(libc::SIGSEGV), None, Status::Any, Some(Verdict::Re)),
            (Exit::Code(0), Some(Stop::Cpu), Status::Any, Some(Verdict::Tle)),
            (Exit::Signal(libc::SIGKILL), Some(Stop::Memory), Status::Is(0), Some(Verdict::Mle)),
            (Exit::NotStarted(libc::ENOMEM), None, Status::Any, Some(Verdict::Je)),
        ] {
            assert_eq!(
                verdict(&ended(exit, stopped, ""), status),
                expected,
                "{exit:?} {stopped:?}"
            );
        }
    }

    #[test]
    fn an_answer_may_hold_a_traceback_but_never_a_sanitizers_report() {
        let crashed = |code, stderr, status, has_error_answer| {
            let ending = Ending { status, has_error_answer };
            disguised_crash(&ended(Exit::Code(code), None, stderr), ending).is_some()
        };
        let (traceback, report) =
            ("Traceback (most recent call last):", "==1==ERROR: LeakSanitizer");
        assert!(crashed(1, traceback, Status::Is(1), false));
        assert!(!crashed(1, traceback, Status::Is(1), true));
        assert!(!crashed(0, traceback, Status::Is(0), false));
        assert!(crashed(0, report, Status::Any, true));
        assert!(crashed(139, "", Status::Nonzero, true));
        assert!(!crashed(139, "", Status::Is(139), false));
    }

    #[test]
    fn a_tools_own_error_message_is_no_crash() {
        for stderr in ["a.lox:3:5: runtime error: nil", "SyntaxError: x\n", "error: no such file"] {
            assert!(sanitizer_report(stderr).is_none() && !reports_uncaught_error(stderr));
        }
        let report = "a.c:3:5: runtime error: signed integer overflow\n";
        assert_eq!(sanitizer_report(&format!("debug\n{report}")), Some(report));
        let python = "  File \"a.py\", line 1\n    x = (\n        ^\nSyntaxError: never closed\n";
        assert!(reports_uncaught_error(python));
        assert!(reports_uncaught_error("\nthread 'main' (7) panicked at a.rs:1:1:\n"));
    }
}
