//! Runs the commands of an `autograding.json`. What they are to print never enters the sandbox.

use anyhow::Result;

use super::pass::{Ending, Pass};
use super::process::{self, Launch, death};
use crate::base::text::pattern::regex;
use crate::base::text::shorten;
use crate::judge::Judge;
use crate::program::unit::{Comparison, Step};
use crate::result::Verdict;
use crate::runner::{Bounds, Cell, Exit, Request};

regex!(
    NOT_FOUND =
        r"(?m)(?:^|: )([\w+-]+[\w.+-]*): (?:command )?not found$|: No module named (pytest)$"
);

impl Judge<'_> {
    /// Runs every step, also where few are wanted, since a later one may need what an earlier one left.
    pub(super) fn run_steps(
        &self,
        Launch { staged, tests, settings, .. }: &Launch,
    ) -> Result<Pass> {
        let mut access = self.secrets.access(&staged.program.read);
        access.scratch += staged.size().next_multiple_of(16 << 20) + (256 << 20);
        let command = staged.command(settings.limits.memory, "", Vec::new());
        let bounds = Bounds::from(&settings.limits);
        let mut cell = self.runner.cell(Request { command, bounds, access: access.into() })?;
        staged.write(cell.preload())?;
        let mut pass = Pass::new(0, false, true);
        for (step, test) in tests.steps.iter().zip(&tests.listed) {
            let ending = run(step, &mut cell, &mut pass.memory)?;
            pass.find(test.clone());
            pass.end(test.name.clone(), ending);
        }
        (pass.was_alone, pass.is_complete) = (cell.was_alone(), true);
        Ok(pass)
    }
}

fn run(step: &Step, cell: &mut Cell, memory: &mut u64) -> Result<Ending> {
    let (mut left, mut passed) = (step.time, Ending::new(Verdict::Ac, ""));
    for (script, input, is_setup) in [(&step.setup, "", true), (&step.run, &*step.input, false)] {
        if script.is_empty() {
            continue;
        }
        cell.command.args = vec!["-c".into(), script.into()];
        cell.bounds = Bounds { cpu: left, wall: left, ..cell.bounds };
        let (outcome, printed) = process::run(cell, input)?;
        let failed = death(&outcome, &cell.bounds, step.time);
        (left, *memory) = (left.saturating_sub(outcome.cpu), outcome.memory.max(*memory));
        (passed.cpu, passed.printed) = (step.time - left, String::from_utf8_lossy(&printed).into());
        if outcome.succeeded() {
            continue;
        }
        let absent = NOT_FOUND.captures(&failed.trace);
        let absent = absent.and_then(|found| found.get(1).or(found.get(2))).map(|it| it.as_str());
        let is_named =
            |name: &&str| script.split([' ', ';', '&', '|', '(', '\n']).any(|it| it == *name);
        let how = outcome.describe_within(&cell.bounds);
        let (verdict, message) = match (absent.filter(is_named), outcome.stopped, outcome.exit) {
            (Some(name), ..) => {
                (Verdict::Je, format!("the test needs `{name}`; install it on this machine"))
            }
            (None, Some(_), _) => (failed.verdict, failed.message.clone()),
            (None, None, _) if is_setup => (Verdict::Ce, format!("its setup {how}")),
            (None, None, Exit::Code(1)) => (Verdict::Wa, format!("its command {how}")),
            (None, None, _) => (Verdict::Re, format!("its command {how}")),
        };
        return Ok(Ending { verdict, message, trace: failed.trace, ..passed });
    }
    if step.accepts(&passed.printed) {
        return Ok(passed);
    }
    let relation = match step.comparison {
        Comparison::Included => "does not include",
        Comparison::Exact => "is not",
        Comparison::Regex => "does not match",
    };
    let message = format!("the output {relation} {:?}", shorten(step.output.trim(), 200));
    Ok(Ending { verdict: Verdict::Wa, message, ..passed })
}
