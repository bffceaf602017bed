//! Runs a problem's generators, validators and reference, and words their failures.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::{Digest, Origin, fill_in};
use crate::base::interrupt;
use crate::judge::{Data, Judge, TOOL_LIMITS, Trial};
use crate::problem::{Case, Generator};
use crate::program::{Role, Source};
use crate::result::Verdict;

/// How many of the last lines of standard error a failure shows.
const STDERR_LINES: usize = 12;

/// Why a setter's program did not do its part.
pub struct Fault {
    pub message: String,
    /// Whether it used up its time, as it probably would again.
    pub is_slow: bool,
}

/// The outer `Err` means that the program could not be run at all.
pub type Attempt<T = ()> = Result<Result<T, Fault>>;

pub struct Tools<'a> {
    pub judge: &'a Judge<'a>,
}

impl Tools<'_> {
    pub fn generate(&self, origin: &Origin, input: &mut dyn Write) -> Attempt {
        let (source, args) = match origin.generator {
            Generator::Builtin(generator, _) => {
                return generator.generate(origin.seed, input).map(Ok);
            }
            Generator::Format { series, group } => {
                let (judge, problem) = (self.judge, self.judge.problem);
                let own = problem.groups.iter().find(|it| it.name == *group);
                let settings = own.map_or(&problem.settings, |group| &group.settings);
                let objection = |input: &[u8]| {
                    interrupt::check()?;
                    judge.ask_validators(Data::Bytes(input), settings, &[group])
                };
                return match series.case(origin.seed, origin.index - 1, &objection)? {
                    Ok(made) => Ok(Ok(input.write_all(&made)?)),
                    Err(why) => Ok(Err(Fault::new(why))),
                };
            }
            Generator::Program { source, args } => {
                (source, fill_in(args, origin.seed, origin.index))
            }
        };
        let outcome = self.judge.run_tool(&*self.judge.tool(source)?, &args, None, input)?;
        if outcome.succeeded() {
            return Ok(Ok(()));
        }
        let what = format!("the generator {}", outcome.describe(&TOOL_LIMITS));
        let message = explain(&what, Some(origin), &String::from_utf8_lossy(&outcome.stderr_tail));
        Ok(Err(Fault { message, is_slow: outcome.wall >= TOOL_LIMITS.time }))
    }

    pub fn validate(&self, case: &Case, input: &Path, origin: Option<&Origin>) -> Attempt {
        let groups = self.judge.problem.groups_with(case);
        let Some(reason) = self.judge.validate(Data::File(input), &case.settings, &groups)? else {
            return Ok(Ok(()));
        };
        Ok(Err(Fault::new(explain(&format!("the input is invalid: {reason}"), origin, ""))))
    }

    /// The reference may take as much as any tool, so that a tight limit cannot cost an answer.
    pub fn answer(
        &self,
        case: &Case,
        input: &Path,
        origin: Option<&Origin>,
        answer: &mut dyn Write,
    ) -> Attempt {
        let Some(reference) = &self.judge.problem.reference else {
            let cure = "name one in judge.toml, like reference = \"solution.cpp\"";
            return Ok(Err(Fault::new(format!(
                "there is no reference to make the answer; {cure}"
            ))));
        };
        let destination = Some(case.input.as_path());
        let trial = Trial { input: Data::File(input), destination, ..Trial::from(case) };
        let time = case.settings.limits.time.max(TOOL_LIMITS.time);
        self.answer_by(reference, trial, time, origin, answer)
    }

    /// What `reference` prints within `time`, or what a testlib interactor writes for it.
    pub fn answer_by(
        &self,
        reference: &Source,
        trial: Trial,
        time: Duration,
        origin: Option<&Origin>,
        answer: &mut dyn Write,
    ) -> Attempt {
        let result = self.judge.answer(reference, trial, time, answer)?;
        if result.verdict == Verdict::Ac {
            return Ok(Ok(()));
        }
        let what = format!(
            "the reference {} got {}: {}",
            reference.name(),
            result.verdict,
            result.message
        );
        let message =
            explain(&what, origin, result.detail.as_ref().map_or("", |detail| &detail.stderr));
        Ok(Err(Fault { message, is_slow: result.verdict == Verdict::Tle }))
    }

    /// Changes whenever what these programs do may have, with no need to build them.
    pub fn fingerprint<'s>(&self, sources: impl IntoIterator<Item = &'s Source>) -> Result<Digest> {
        let Judge { problem, builder, .. } = self.judge;
        let mut parts = vec![env!("CARGO_PKG_VERSION").to_owned()];
        for source in sources {
            parts.push(builder.fingerprint_as(source, Role::Tool)?);
            // In `python3 gen.py`, what the script imports counts too.
            if let Source::Command(words) = source {
                let is_script =
                    |word: &&OsString| problem.languages.of_file(word.as_ref()).is_some();
                let scripts = words.iter().filter(is_script).map(Source::path);
                parts
                    .extend(scripts.flat_map(|script| builder.fingerprint_as(&script, Role::Tool)));
            }
        }
        Ok(Digest::of(parts))
    }
}

impl Fault {
    pub fn new(message: String) -> Self {
        Self { message, is_slow: false }
    }
}

/// Adds what it takes to make the same input again, and the end of standard error.
fn explain(what: &str, origin: Option<&Origin>, stderr: &str) -> String {
    let mut message = what.trim_end().to_owned();
    if let Some(origin) = origin {
        message += &format!("\n  command: {}\n  seed: {}", origin.describe(), origin.seed);
    }
    let lines: Vec<_> = stderr.trim_end().lines().collect();
    if !lines.is_empty() {
        message += "\n  standard error:";
        let last = &lines[lines.len().saturating_sub(STDERR_LINES)..];
        message.extend(
            last.iter().map(|line| format!("\n    {}", crate::base::text::shorten(line, 200))),
        );
    }
    message
}
