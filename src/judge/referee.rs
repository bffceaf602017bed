//! Runs checkers and interactors.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::classify::{NextPass, Ruling};
use super::output::{Output, kept_stderr};
use super::protocol::{Reply, TESTLIB_FAILURES, cms, kattis, one_line, testlib};
use super::{Data, Judge, TOOL_LIMITS, Trial};
use crate::problem::{Protocol, Referee, Settings};
use crate::program::Program;
use crate::result::Verdict;
use crate::runner::{Bounds, Cell, Exit, Input, Outcome};

/// The file in a testlib or CMS referee's working folder that holds, or is to hold, the output.
pub const OUTPUT_FILE: &str = "output";
/// How many bytes of a checker's standard output are read for a verdict.
pub const STDOUT_READ: u64 = 4096;

/// A checker or interactor that is ready to run.
pub struct BuiltReferee {
    pub program: Arc<Program>,
    pub protocol: Protocol,
    /// `checker` or `interactor`.
    pub role: &'static str,
    pub bounds: Bounds,
    args: Vec<String>,
    passes: usize,
    /// The points with which a testlib or CMS referee means full points.
    full_points: f64,
    /// What the known solutions expect in `judgemessage.txt`.
    expected_messages: Vec<String>,
}

impl<'a> Judge<'a> {
    pub(super) fn build_referee(
        &self,
        referee: &Referee,
        settings: &Settings,
        role: &'static str,
    ) -> Result<BuiltReferee> {
        let time = self.problem.policy.referee_time;
        let bounds = Bounds { cpu: time, wall: time, ..Bounds::from(&TOOL_LIMITS) };
        let expectations = self.problem.solutions.iter().flat_map(|known| &known.expectations);
        Ok(BuiltReferee {
            expected_messages: expectations.filter_map(|it| it.message.clone()).collect(),
            program: self.tool(&referee.source)?,
            protocol: referee.protocol,
            role,
            bounds,
            args: referee.args.clone(),
            passes: referee.passes,
            full_points: settings.max_score.unwrap_or(1.0),
        })
    }

    pub(super) fn checkers(&self, trial: &Trial) -> Result<Vec<BuiltReferee>> {
        let programs = trial.settings.checker.programs().iter();
        programs.map(|it| self.build_referee(it, trial.settings, "checker")).collect()
    }

    /// A cell for a referee, with the case's files in it.
    pub(super) fn stage_referee(&self, referee: &BuiltReferee, trial: &Trial) -> Result<Cell<'a>> {
        let mut cell = self.tool_cell(&referee.program, referee.bounds, &[])?;
        let opener = self.opener(trial);
        self.input_opener(trial).save(trial.input, &cell.preload().join("case.in"))?;
        opener.save(trial.answer.unwrap_or(Data::Bytes(b"")), &cell.preload().join("case.ans"))?;
        let names = match referee.protocol {
            Protocol::Kattis => {
                let feedback = cell.preload().join("feedback");
                fs::create_dir(&feedback)?;
                for (name, note) in trial.notes {
                    match name.as_encoded_bytes().ends_with(b"/") {
                        true => fs::create_dir(feedback.join(name))?,
                        false => fs::write(feedback.join(name), note)?,
                    }
                }
                ["case.in", "case.ans", "feedback/"]
            }
            Protocol::Testlib => ["case.in", OUTPUT_FILE, "case.ans"],
            Protocol::Cms if referee.role == "interactor" => {
                cell.command.args.extend(referee.args.iter().map(Into::into));
                return Ok(cell);
            }
            Protocol::Cms => ["case.in", "case.ans", OUTPUT_FILE],
        };
        let paths = names.map(|name| cell.inner_dir().join(name).into());
        cell.command.args.extend(paths.into_iter().chain(referee.args.iter().map(Into::into)));
        Ok(cell)
    }

    /// Asks each checker in turn. All must accept.
    pub(super) fn run_checkers(
        &self,
        checkers: &[BuiltReferee],
        trial: &Trial,
        output: &mut Output,
    ) -> Result<Ruling> {
        let whole = output.whole.as_mut().context("the output was not kept for the checker")?;
        let mut agreed = Ruling::accepted();
        for checker in checkers {
            let mut cell = self.stage_referee(checker, trial)?;
            whole.rewind()?;
            if checker.protocol != Protocol::Kattis {
                // This leaves nothing for its standard input.
                io::copy(whole, &mut File::create_new(cell.preload().join(OUTPUT_FILE))?)?;
            }
            let input = Input::CopyOf(&mut BufReader::new(&mut *whole));
            let (mut running, mut stdout) = (cell.start(input)?, Vec::new());
            running.by_ref().take(STDOUT_READ).read_to_end(&mut stdout)?;
            let outcome = running.finish()?;
            let ruling = checker.ruling(&outcome, &String::from_utf8_lossy(&stdout), cell.dir());
            if ruling.verdict != Verdict::Ac {
                return Ok(ruling);
            }
            agreed = Ruling { points: ruling.points.or(agreed.points), ..ruling };
        }
        Ok(agreed)
    }
}

impl BuiltReferee {
    /// Whether the program may still be right, going by the exit status alone.
    pub fn may_accept(&self, outcome: &Outcome) -> bool {
        let Exit::Code(code) = outcome.exit else { return false };
        match self.protocol {
            Protocol::Kattis => code == 42,
            Protocol::Testlib => !TESTLIB_FAILURES.contains(&code),
            Protocol::Cms => code == 0,
        }
    }

    fn with_next_pass(&self, ruling: Ruling, feedback: &Path) -> Result<Ruling, String> {
        if self.passes == 1 {
            return Ok(ruling);
        }
        match NextPass::read(feedback)
            .map_err(|error| format!("left a file that is of no use: {error:#}"))?
        {
            Some(_) if ruling.verdict != Verdict::Ac => {
                Err("rejected the output, and yet wrote nextpass.in".to_owned())
            }
            next_pass => Ok(Ruling { next_pass, ..ruling }),
        }
    }

    fn decide(&self, reply: &Reply, folder: &Path) -> Result<Ruling, String> {
        let feedback = folder.join("feedback");
        let decided = match self.protocol {
            Protocol::Kattis => {
                kattis(reply.code, &feedback, reply.stderr, &self.expected_messages)
                    .and_then(|ruling| self.with_next_pass(ruling, &feedback))
            }
            Protocol::Testlib => testlib(reply, self.full_points),
            Protocol::Cms => cms(reply, self.full_points),
        };
        decided.map_err(|fault| match reply.apparent_protocol() {
            Some(other) if other != self.protocol => {
                format!("{fault}; it seems to need `protocol = \"{}\"`", other.name())
            }
            _ => fault,
        })
    }

    /// What the referee decided. `folder` is its working folder.
    pub fn ruling(&self, outcome: &Outcome, stdout: &str, folder: &Path) -> Ruling {
        let stderr = kept_stderr(outcome);
        let decided = match (outcome.stopped, outcome.exit) {
            (None, Exit::Code(code)) => {
                self.decide(&Reply { code, stdout, stderr: &stderr }, folder)
            }
            _ => Err(outcome.describe_within(&self.bounds)),
        };
        match decided {
            Ok(ruling) if ruling.verdict == Verdict::Wa && ruling.message.is_empty() => {
                Ruling { message: format!("the {} rejected the output", self.role), ..ruling }
            }
            Ok(ruling) => ruling,
            Err(fault) => {
                let mut message = format!("the {} {} {fault}", self.role, self.program.name);
                if let Some(line) = stderr.lines().rfind(|line| !line.trim().is_empty()) {
                    message += &format!(": {}", one_line(line));
                }
                Ruling { team_message: Some(String::new()), ..Ruling::new(Verdict::Je, message) }
            }
        }
    }
}
