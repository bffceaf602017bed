//! The Kattis and testlib protocols of checkers and interactors.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::attempt::Output;
use super::classify::{self, Ruling};
use super::{Data, Judge, TOOL_LIMITS, Trial};
use crate::base::text;
use crate::problem::{Checker, Protocol, Referee};
use crate::program::Program;
use crate::result::Points;
use crate::result::Verdict;
use crate::runner::{Bounds, Cell, Command, Exit, Input, Outcome};

/// How long a referee may compute, or wait when nothing is left to wait for.
const PATIENCE: Duration = Duration::from_secs(10);
/// What the Kattis specification gives as the typical `validation_time`.
const PACKAGE_PATIENCE: Duration = Duration::from_secs(60);
/// The file in a testlib referee's working folder that holds, or is to hold, the output.
pub const OUTPUT_FILE: &str = "output";

const LONGEST_MESSAGE: usize = 1000;
const FEEDBACK_READ: u64 = 16 << 10;

/// A referee that has been built.
pub struct Seated {
    pub program: Arc<Program>,
    pub protocol: Protocol,
    /// `checker` or `interactor`.
    pub role: &'static str,
    pub bounds: Bounds,
    /// The points with which a testlib referee means full marks.
    full_marks: f64,
}

impl<'a> Judge<'a> {
    pub(super) fn seat(&self, referee: &Referee, role: &'static str) -> Result<Seated> {
        let patience = if self.problem.package.is_some() { PACKAGE_PATIENCE } else { PATIENCE };
        let bounds = Bounds { cpu: patience, wall: patience, ..Bounds::from(&TOOL_LIMITS) };
        let full_marks = self.problem.checker_max_score.unwrap_or(1.0);
        Ok(Seated {
            program: self.tool(&referee.source)?,
            protocol: referee.protocol,
            role,
            bounds,
            full_marks,
        })
    }

    pub(super) fn checkers(&self, trial: &Trial) -> Result<Vec<Seated>> {
        match &trial.settings.checker {
            Checker::Programs(programs) => {
                programs.iter().map(|one| self.seat(one, "checker")).collect()
            }
            Checker::Compare(_) => Ok(Vec::new()),
        }
    }

    /// A cell with the case's files in it, and the referee's command.
    pub(super) fn brief(&self, referee: &Seated, trial: &Trial) -> Result<(Cell<'a>, Command)> {
        let cell = self.tool_cell(&referee.program)?;
        let opener = self.opener(trial);
        opener.save(trial.input, &cell.dir().join("case.in"))?;
        opener.save(trial.answer.unwrap_or(Data::Bytes(b"")), &cell.dir().join("case.ans"))?;
        let names = match referee.protocol {
            Protocol::Kattis => {
                fs::create_dir(cell.dir().join("feedback"))?;
                ["case.in", "case.ans", "feedback/"]
            }
            Protocol::Testlib => ["case.in", OUTPUT_FILE, "case.ans"],
        };
        let mut command = referee.program.command(referee.bounds.memory);
        command.args.extend(names.map(|name| cell.inner_dir().join(name).into()));
        command.args.extend(trial.settings.referee_args.iter().map(Into::into));
        Ok((cell, command))
    }

    /// Asks each checker in turn. All must accept.
    pub(super) fn consult(
        &self,
        checkers: &[Seated],
        trial: &Trial,
        output: &mut Output,
    ) -> Result<Ruling> {
        let whole = output.whole.as_mut().context("the output was not kept for the checker")?;
        let mut agreed = Ruling::accepted();
        for checker in checkers {
            let (mut cell, command) = self.brief(checker, trial)?;
            whole.rewind()?;
            if checker.protocol == Protocol::Testlib {
                // This leaves nothing for its standard input.
                io::copy(whole, &mut File::create_new(cell.dir().join(OUTPUT_FILE))?)?;
            }
            let input = Input::CopyOf(&mut BufReader::new(&mut *whole));
            let outcome = cell.start(&command, checker.bounds, input)?.finish()?;
            let ruling = checker.ruling(&outcome, cell.dir());
            if ruling.verdict != Verdict::Ac {
                return Ok(ruling);
            }
            agreed = Ruling { points: ruling.points.or(agreed.points), ..ruling };
        }
        Ok(agreed)
    }
}

impl Seated {
    /// Whether the program may still be right, going by the exit status alone.
    pub fn may_accept(&self, outcome: &Outcome) -> bool {
        matches!(
            (self.protocol, outcome.exit),
            (Protocol::Kattis, Exit::Code(42)) | (Protocol::Testlib, Exit::Code(0 | 7))
        )
    }

    /// What the referee decided. `folder` is its working folder.
    pub fn ruling(&self, outcome: &Outcome, folder: &Path) -> Ruling {
        let stderr = String::from_utf8_lossy(&outcome.stderr_head);
        let decided = match (outcome.stopped, outcome.exit, self.protocol) {
            (None, Exit::Code(code), Protocol::Kattis) => {
                kattis(code, &folder.join("feedback"), &stderr)
            }
            (None, Exit::Code(code), Protocol::Testlib) => testlib(code, &stderr, self.full_marks),
            _ => Err(outcome.describe_within(&self.bounds)),
        };
        match decided {
            Ok(ruling) if ruling.verdict == Verdict::Wa && ruling.message.is_empty() => {
                Ruling { message: format!("the {} rejected the output", self.role), ..ruling }
            }
            Ok(ruling) => ruling,
            Err(fault) => {
                let mut message = format!("the {} {} {fault}", self.role, self.program.name);
                let last_words = String::from_utf8_lossy(&outcome.stderr_tail);
                if let Some(line) = last_words.lines().rfind(|line| !line.trim().is_empty()) {
                    message += &format!(": {}", one_line(line));
                }
                Ruling::new(Verdict::Je, message)
            }
        }
    }
}

fn kattis(code: i32, feedback: &Path, stderr: &str) -> Result<Ruling, String> {
    let read = |name| {
        let mut bytes = Vec::new();
        open_plain(&feedback.join(name))?.take(FEEDBACK_READ).read_to_end(&mut bytes).ok()?;
        Some(one_line(&text::decode(&bytes)))
    };
    let mut messages: Vec<String> =
        ["judgemessage.txt", "teammessage.txt"].into_iter().filter_map(read).collect();
    messages.retain(|message| !message.is_empty());
    messages.dedup();
    let message = messages.join("; ");
    let number = |name| {
        let parse = |text: String| {
            score(&text).ok_or_else(|| format!("wrote {text:?} in {name}, which is not a score"))
        };
        read(name).map(parse).transpose()
    };
    match code {
        42 => {
            let points = match (number("score.txt")?, number("score_multiplier.txt")?) {
                (Some(_), Some(_)) => {
                    return Err("wrote both score.txt and score_multiplier.txt".to_owned());
                }
                (score, share) => score.map(Points::Score).or(share.map(Points::Share)),
            };
            Ok(Ruling { points, ..Ruling::new(Verdict::Ac, message) })
        }
        43 if message.is_empty() => Ok(Ruling::new(Verdict::Wa, one_line(stderr))),
        43 => Ok(Ruling::new(Verdict::Wa, message)),
        _ => Err(format!(
            "exited with status {code}, where the Kattis protocol has 42 to accept and 43 to reject"
        )),
    }
}

fn testlib(code: i32, stderr: &str, full_marks: f64) -> Result<Ruling, String> {
    let message = one_line(stderr);
    let has_crashed = !stderr.starts_with("wrong ") && classify::reports_crash(stderr);
    // `_pc(N)` exits with N, or with N + 50 in some builds, so only its message tells.
    let percent =
        stderr.strip_prefix("partially correct (").and_then(|rest| score(rest.split(')').next()?));
    let partial = |share: f64| {
        let verdict = if share >= 1.0 { Verdict::Ac } else { Verdict::Wa };
        Ruling {
            points: Some(Points::Share(share.clamp(0.0, 1.0))),
            ..Ruling::new(verdict, &message)
        }
    };
    match (code, percent) {
        (_, Some(percent)) => Ok(partial(percent / 100.0)),
        (0, _) => {
            Ok(Ruling::new(Verdict::Ac, message.strip_prefix("ok").unwrap_or(&message).trim()))
        }
        (1 | 2, _) if has_crashed => Err("crashed".to_owned()),
        (1 | 2 | 4 | 8, _) => {
            Ok(Ruling::new(Verdict::Wa, message.strip_prefix("wrong answer ").unwrap_or(&message)))
        }
        (3, _) => Err("reported a failure of its own".to_owned()),
        (7, _) => {
            let line = stderr
                .lines()
                .rev()
                .find_map(|line| line.strip_prefix("points "))
                .unwrap_or(stderr);
            let points = line.split_whitespace().next().and_then(score);
            match points {
                Some(points) if (0.0..=full_marks).contains(&points) => {
                    Ok(partial(points / full_marks))
                }
                Some(points) => Err(format!(
                    "gave {points} points, where full marks are {full_marks}; set `max_score` under [checker] to its scale"
                )),
                None => Err("exited with status 7 but gave no points".to_owned()),
            }
        }
        _ => Err(format!("exited with status {code}, which the testlib protocol does not have")),
    }
}

fn score(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|score: &f64| score.is_finite())
}

fn one_line(text: &str) -> String {
    text::shorten(&text.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_MESSAGE)
}

/// Opens a file that a referee wrote, unless it is a link or a pipe.
pub fn open_plain(path: &Path) -> Option<File> {
    fs::symlink_metadata(path)
        .ok()
        .filter(fs::Metadata::is_file)
        .and_then(|_| File::open(path).ok())
}
