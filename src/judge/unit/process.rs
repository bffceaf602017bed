//! Runs one process of a runner, and decides what its end means for the tests that have no result.
//! The commands of an `autograding.json` run here too, and what they are to print never enters the
//! sandbox.

use std::io::Read;
use std::time::Duration;

use anyhow::{Result, bail};

use super::pass::{Ending, Pass};
use super::readers::{Orders, Reader, Said, harness, native, xml};
use crate::base::rng;
use crate::base::text::pattern::regex;
use crate::base::text::shorten;
use crate::judge::Judge;
use crate::problem::Settings;
use crate::program::unit::{Comparison, Selects, Staged, Step, Test, Tests, files_read};
use crate::result::Verdict;
use crate::runner::{Bounds, Cell, Exit, Input, Outcome, Request, Stop};

/// A process may take this long beyond one test's limit, to start the framework and import the solution.
pub const START: Duration = Duration::from_secs(4);

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub staged: &'a Staged,
    pub tests: &'a Tests,
    pub settings: &'a Settings,
    /// The CPU time of one test, and what the process may use beyond it.
    pub limit: Duration,
    pub spare: Duration,
}

impl Judge<'_> {
    /// Runs the `wanted` tests, or with none all, until they or the process end. Unless the runner
    /// can be asked for fewer of them, at least one then has a result.
    pub(super) fn launch(&self, launch: &Launch, wanted: &[&Test]) -> Result<Pass> {
        let Launch { staged, tests, settings, limit, spare } = *launch;
        if !tests.steps.is_empty() {
            return self.run_steps(launch);
        }
        if let Some(file) =
            staged.suspect.as_ref().filter(|_| wanted.iter().any(|it| !it.has_wildcard))
        {
            bail!(
                "{file} has a comparison that is always true, or replaces an assertion; read it, \
                 and give the score by hand"
            );
        }
        // A native program cannot be told to time each test. Its tests share one limit, and are
        // divided among more processes until that is enough or one is alone.
        let is_native = tests.framework().is_native;
        let spare = if is_native && !wanted.is_empty() { Duration::ZERO } else { spare };
        let (selects, reader) =
            (tests.framework().selects, reader_named(&tests.framework().reader)?);
        let mut access = self.secrets.access(&staged.program.read);
        access.scratch += staged.size().next_multiple_of(16 << 20);
        let key = format!("{:x}", rng::fresh_seed());
        let (targets, given) = (&staged.targets, &staged.given);
        let orders = Orders { tests, targets, given, wanted, key: &key, limit };
        let runs_all = match selects {
            Selects::None => true,
            Selects::One => wanted.len() != 1 || tests.listed.len() == 1,
            Selects::Some => wanted.is_empty() || wanted.len() == tests.listed.len(),
        };
        let selectors = if runs_all { Vec::new() } else { reader.arguments(&orders) };
        let mut command = staged.command(settings.limits.memory, &key, selectors);
        command.args.extend(settings.invocation.args.iter().filter(|_| is_native).map(Into::into));
        command.env.extend(settings.invocation.env.iter().map(|(key, it)| (key.into(), it.into())));
        // Such a variable could have Python run some of the submission as it starts.
        command
            .warm_args
            .take_if(|_| settings.invocation.env.keys().any(|it| it.starts_with("PYTHON")));
        let wall = limit * 2 + Duration::from_secs(1) + spare;
        let bounds = Bounds { cpu: limit + spare, wall, ..Bounds::from(&settings.limits) };
        let mut cell = self.runner.cell(Request { command, bounds, access: access.into() })?;
        staged.write(cell.preload())?;
        cell.link(&self.secrets.links)?;
        let (outcome, stdout) = run(&mut cell, &reader.input(&orders))?;

        let folder = format!("{}/", cell.inner_dir().display());
        let stdout = String::from_utf8_lossy(&stdout).replace(&folder, "");
        let mut pass = Pass::new(outcome.memory, cell.was_alone(), outcome.succeeded());
        if wanted.is_empty() {
            pass.files_read = files_read(staged.own.iter().chain(&staged.given), cell.dir());
        }
        let report = staged.report.as_ref().map(|report| report.replace("{key}", &key));
        let files = report.map(|it| xml::files(&cell, it.as_ref())).unwrap_or_default();
        reader.read(&Said { orders: &orders, stdout: &stdout, files: &files }, &mut pass)?;
        if wanted.is_empty() && staged.suspect.is_some() {
            pass.allow_wildcards();
        }
        let mut death = death(&outcome, &bounds, limit);
        death.trace = death.trace.replace(&folder, "");
        if let Some(report) = &staged.report {
            death.printed = stdout.replace(&key, "");
            if outcome.stopped.is_none() && !has_crashed(&outcome) {
                death.message = format!("the tests wrote no {}", report.replace("{key}", ""));
            }
        }
        settle(&mut pass, &orders, &outcome, death, runs_all);
        pass.stderr = outcome.stderr_whole;
        Ok(pass)
    }
}

/// Runs the cell's command on `input`, and returns how it ended and its standard output.
fn run(cell: &mut Cell, input: &str) -> Result<(Outcome, Vec<u8>)> {
    let (mut input, mut stdout) = (input.as_bytes(), Vec::new());
    let mut running = cell.start(Input::CopyOf(&mut input))?;
    running.read_to_end(&mut stdout)?;
    let outcome = running.finish()?;
    if matches!(outcome.exit, Exit::NotStarted(_)) {
        bail!("the tests {}", outcome.describe_within(&cell.bounds));
    }
    Ok((outcome, stdout))
}

/// Blames the end of the process on the tests that it can be blamed on.
fn settle(pass: &mut Pass, orders: &Orders, outcome: &Outcome, death: Ending, ran_all: bool) {
    let Orders { tests, wanted, .. } = *orders;
    let (selects, is_stopped) = (tests.framework().selects, outcome.stopped.is_some());
    let has_result = wanted.iter().any(|test| pass.result_of(test).is_some());
    pass.is_complete &= !is_stopped;
    if let Some(open) = pass.open.take() {
        // The tests before it have used some of what the process was allowed.
        let is_last_chance = selects == Selects::None || pass.ending_of(&open).is_some();
        if !(is_stopped && has_result) || is_last_chance {
            pass.end(open, death.clone());
        }
    } else if pass.is_complete && ran_all && tests.exits_cleanly && !outcome.succeeded() {
        // The teacher's own command fails, as when a leak is found once every test has passed.
        let last = wanted.last().filter(|_| !pass.endings().iter().any(|it| it.1.is_failure()));
        if let Some(last) = last.filter(|_| wanted.iter().all(|it| pass.result_of(it).is_some())) {
            let message = "the command failed, though its report has no failure";
            pass.end(last.name.clone(), Ending { message: message.to_owned(), ..death.clone() });
        }
    }
    let has_result = wanted.iter().any(|test| pass.result_of(test).is_some());
    let goes_on = match selects {
        Selects::None => false,
        // A test that a whole report lacks may have been lost with one that crashed.
        Selects::One => wanted.len() > 1,
        Selects::Some => !pass.is_complete && (has_result || wanted.len() > 1),
    };
    if goes_on {
        return;
    }
    let is_alone = !ran_all || tests.listed.len() <= 1;
    let withheld =
        |why: String| Ending { trace: death.trace.clone(), ..Ending::new(Verdict::Je, &why) };
    pass.rest = Some(match &pass.damage {
        _ if is_stopped && !is_alone => withheld(format!(
            "the command {}, and it is not known in which test; put {{test}} in `run`, where it \
             takes the name of one test to run alone",
            death.message
        )),
        Some(damage) if !(is_alone && (is_stopped || has_crashed(outcome))) => {
            withheld(format!("{damage}; mend the command, or give the grade by hand"))
        }
        _ if pass.is_complete => Ending { message: "the test did not run".to_owned(), ..death },
        _ => death,
    });
}

/// A shell reports a child that a signal ended with a status above 128.
fn has_crashed(outcome: &Outcome) -> bool {
    matches!(outcome.exit, Exit::Signal(_) | Exit::Code(129..=192))
}

/// The result of the test during which the process ended.
fn death(outcome: &Outcome, bounds: &Bounds, limit: Duration) -> Ending {
    let how = outcome.describe_within(bounds);
    let ending = match (outcome.stopped, outcome.exit) {
        (Some(Stop::Cpu), _) | (None, Exit::Signal(libc::SIGPROF)) => Ending::too_slow(limit),
        (Some(Stop::Wall), _) => Ending::new(Verdict::Tle, &how),
        (Some(Stop::Memory), _) => Ending::new(Verdict::Mle, &how),
        (Some(Stop::Output), _) => Ending::new(Verdict::Ole, &how),
        _ => Ending::new(Verdict::Re, &format!("{how} before the test ended")),
    };
    Ending { trace: String::from_utf8_lossy(&outcome.stderr_tail).into_owned(), ..ending }
}

pub fn reader_named(name: &str) -> Result<&'static dyn Reader> {
    Ok(match name {
        "harness" => &harness::Harness,
        "xml" => &xml::JunitXml,
        "cargo" => &native::CARGO,
        "go" => &native::GO,
        "gtest" => &native::GTEST,
        "catch2" => &native::CATCH2,
        _ => bail!("there is no reader of test results called {name}"),
    })
}

regex!(
    NOT_FOUND =
        r"(?m)(?:^|: )([\w+-]+[\w.+-]*): (?:command )?not found$|: No module named (pytest)$"
);

impl Judge<'_> {
    /// Runs every step, also where few are wanted, since a later one may need what an earlier one left.
    fn run_steps(&self, Launch { staged, tests, settings, .. }: &Launch) -> Result<Pass> {
        let mut access = self.secrets.access(&staged.program.read);
        access.scratch += staged.size().next_multiple_of(16 << 20) + (256 << 20);
        let command = staged.command(settings.limits.memory, "", Vec::new());
        let bounds = Bounds::from(&settings.limits);
        let mut cell = self.runner.cell(Request { command, bounds, access: access.into() })?;
        staged.write(cell.preload())?;
        let mut pass = Pass::new(0, false, true);
        for (step, test) in tests.steps.iter().zip(&tests.listed) {
            let ending = run_step(step, &mut cell, &mut pass.memory)?;
            pass.find(test.clone());
            pass.end(test.name.clone(), ending);
        }
        (pass.was_alone, pass.is_complete) = (cell.was_alone(), true);
        Ok(pass)
    }
}

fn run_step(step: &Step, cell: &mut Cell, memory: &mut u64) -> Result<Ending> {
    let (mut left, mut passed) = (step.time, Ending::new(Verdict::Ac, ""));
    for (script, input, is_setup) in [(&step.setup, "", true), (&step.run, &*step.input, false)] {
        if script.is_empty() {
            continue;
        }
        cell.command.args = vec!["-c".into(), script.into()];
        cell.bounds = Bounds { cpu: left, wall: left, ..cell.bounds };
        let (outcome, printed) = run(cell, input)?;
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
