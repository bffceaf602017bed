//! Turns how a run ended into a verdict.

use crate::program::Program;
use crate::result::Verdict;
use crate::result::{DiffLine, Points};
use crate::runner::{Bounds, Exit, Outcome, Stop};

/// How runtimes begin the report of an uncaught error.
const CRASH_SIGNS: [&str; 4] =
    ["Traceback (most recent call last)", "Exception in thread \"", "Node.js v", "goroutine 1 ["];

/// A verdict with its reasons.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
    pub points: Option<Points>,
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), hint: None, diff: Vec::new(), points: None }
    }

    pub fn accepted() -> Self {
        Self::new(Verdict::Ac, "")
    }
}

/// The verdict of a run that did not end well. `None` leaves the verdict to its output.
pub fn failure(
    program: &Program,
    outcome: &Outcome,
    bounds: &Bounds,
    expected_status: i32,
) -> Option<Ruling> {
    let verdict = verdict(outcome, expected_status)?;
    let diagnosis = program.diagnose(outcome);
    let mut ruling = Ruling::new(verdict, outcome.describe_within(bounds));
    if verdict == Verdict::Re && diagnosis.out_of_memory {
        let starved = Outcome { stopped: Some(Stop::Memory), ..outcome.clone() };
        ruling = Ruling::new(Verdict::Mle, starved.describe_within(bounds));
    } else if expected_status != 0 && outcome.stopped.is_none() {
        ruling.message += &format!("; expected status {expected_status}");
    }
    ruling.hint = diagnosis.hint;
    Some(ruling)
}

/// A runtime exits with 1 or 2 after an uncaught error, so only standard error tells that from a
/// status that the program chose.
pub fn reports_crash(stderr: &str) -> bool {
    stderr.lines().any(|line| CRASH_SIGNS.iter().any(|sign| line.starts_with(sign)))
}

/// Keeps a crash that happens to have the expected status from becoming an answer.
pub fn disguised_crash(outcome: &Outcome) -> Option<Ruling> {
    let mut ends = [&outcome.stderr_head, &outcome.stderr_tail].into_iter();
    let has_crashed = !matches!(outcome.exit, Exit::Code(0))
        && ends.any(|end| reports_crash(&String::from_utf8_lossy(end)));
    has_crashed
        .then(|| Ruling::new(Verdict::Re, "it has the expected status, but from an uncaught error"))
}

fn verdict(outcome: &Outcome, expected_status: i32) -> Option<Verdict> {
    Some(match (outcome.stopped, outcome.exit) {
        (Some(Stop::Cpu | Stop::Wall), _) => Verdict::Tle,
        (Some(Stop::Memory), _) => Verdict::Mle,
        (Some(Stop::Output), _) => Verdict::Ole,
        (Some(Stop::Processes | Stop::Files), _) => Verdict::Re,
        (Some(Stop::Asked), _) => Verdict::Je,
        (None, Exit::Code(code)) if code == expected_status => return None,
        (None, Exit::NotStarted(libc::ENOEXEC)) => Verdict::Re,
        // A missing interpreter or a lack of resources is the machine's fault.
        (None, Exit::NotStarted(_)) => Verdict::Je,
        (None, Exit::Code(_) | Exit::Signal(_)) => Verdict::Re,
    })
}
