//! Runs unit tests. Those of a group share a process until one of them ends it.
//!
//! `survey` runs the reference to learn how a group's tests run, and `listing` makes cases of them.
//! `process` starts a runner, and one of the `readers` puts what that says into a `Pass`.

mod listing;
pub mod pass;
pub mod process;
pub mod readers;
mod survey;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use crate::base::interrupt;
use crate::base::sync::lock;
use crate::base::text::shorten;
use crate::base::units::{KIB, millis};
use crate::judge::memcheck::{self, Fault};
use crate::judge::retry::Timeout;
use crate::judge::{Judge, Output, Trial};
use crate::problem::{Case, UnitTest};
use crate::program::Program;
use crate::program::unit::{Selects, Stage, Test};
use crate::result::{CaseResult, Detail, Evidence, Points, Verdict};
use pass::Ending;
use process::{Launch, START};

const LONGEST_PRINTED: usize = 4000;

/// The unit tests among the cases of one program's run.
pub struct Batches<'a> {
    all: Vec<Mutex<Batch<'a>>>,
    by_id: HashMap<&'a str, usize>,
}

/// Tests that can share a process. A hidden test never shares one with a visible test.
#[derive(Default)]
struct Batch<'a> {
    all: Vec<(&'a Case, &'a UnitTest)>,
    /// Those that have not ended in this round. To ask for a test again starts another round.
    waiting: Vec<(&'a Case, &'a UnitTest)>,
    /// This holds, by id, the result of each round with what the test printed.
    done: HashMap<&'a str, VecDeque<(CaseResult, String)>>,
    stage: Option<Stage>,
    /// The most tests to give the next process, after one that could not say which test had ended it.
    width: Option<usize>,
    /// What `memcheck` found in one run of all the tests, once that has been made.
    together: Option<Result<Option<Fault>, String>>,
}

impl<'a> Batches<'a> {
    pub fn of(cases: &'a [Case]) -> Self {
        let (mut all, mut by_id) = (Vec::<Vec<(&Case, &UnitTest)>>::new(), HashMap::new());
        for case in cases.iter().filter(|case| case.settings.skip.is_none()) {
            let Some(test) = case.unit_test() else { continue };
            let fits = |batch: &Vec<(&Case, &UnitTest)>| {
                Arc::ptr_eq(&batch[0].1.tests, &test.tests) && batch[0].0.settings == case.settings
            };
            let index = all.iter().position(fits).unwrap_or(all.len());
            all.resize(all.len().max(index + 1), Vec::new());
            all[index].push((case, test));
            by_id.insert(case.id.as_str(), index);
        }
        let batch = |all| Mutex::new(Batch { all, ..Batch::default() });
        Self { all: all.into_iter().map(batch).collect(), by_id }
    }

    /// The scheduler asks only this of the frameworks: the result of one test, and what it printed.
    pub fn observe(
        &self,
        judge: &Judge,
        program: &Program,
        case: &Case,
        test: &UnitTest,
        keep: bool,
    ) -> Result<(CaseResult, Output)> {
        let batch = &self.all[*self.by_id.get(case.id.as_str()).context("the test is skipped")?];
        let mut batch = lock(batch);
        let mut output = Output::new(keep);
        loop {
            let done = batch.done.get_mut(case.id.as_str()).and_then(VecDeque::pop_front);
            if let Some((mut result, printed)) = done {
                if result.verdict == Verdict::Ac && judge.checks_memory(program, &case.settings) {
                    batch.check_memory(judge, program, case, test, &mut result);
                    interrupt::check()?;
                }
                let doubt = || program.doubt().map(str::to_owned).or(test.tests.doubt.clone());
                crate::judge::observe::withhold(&mut result, &Trial::from(case), doubt);
                output.keep(printed.as_bytes())?;
                return Ok((result, output));
            }
            if let Err(error) = batch.advance(judge, program) {
                let why = format!("{error:#}");
                let result = Trial::from(case).unmeasured(program.time_factor, Verdict::Je, why);
                return interrupt::check().map(|()| (result, output));
            }
        }
    }
}

impl Batch<'_> {
    /// Fails a test that has passed if Valgrind finds a fault in it. The tests first run together, and
    /// each runs alone only if that was not clean and the runner allows it.
    fn check_memory(
        &mut self,
        judge: &Judge,
        program: &Program,
        case: &Case,
        test: &UnitTest,
        passed: &mut CaseResult,
    ) {
        let Some(Ok(staged)) = &self.stage else { return };
        let (tests, settings) = (&*test.tests, &memcheck::relaxed(&case.settings));
        let check = |wanted: &[&Test]| {
            let staged = &staged.run_by(judge.builder.under_valgrind(&staged.program)?);
            let launch =
                Launch { staged, tests, settings, limit: settings.limits.time, spare: START };
            let pass = judge.launch(&launch, wanted)?;
            let is_cut_short = |test: &&&Test| pass.result_of(test).is_none_or(Ending::was_stopped);
            let failure =
                wanted.iter().find(is_cut_short).map(|_| "the tests do not come to an end");
            Fault::read(&pass.stderr, failure)
        };
        let check = |wanted: &[&Test]| check(wanted).map_err(|error| format!("{error:#}"));
        let all = Vec::from_iter(self.all.iter().map(|(_, test)| test.listed()));
        let mut found = self.together.get_or_insert_with(|| check(&all)).clone();
        if !matches!(found, Ok(None)) && all.len() > 1 && tests.framework().selects != Selects::None
        {
            found = check(&[test.listed()]);
        }
        let ending = match found {
            Ok(None) => return,
            Ok(Some(Fault { message, report })) => {
                Ending { trace: report, ..Ending::new(Verdict::Re, &message) }
            }
            Err(why) => Ending::new(Verdict::Je, &why),
        };
        *passed = result(case, program, &ending, 0);
        passed
            .detail
            .iter_mut()
            .for_each(|it| it.evidence.stderr = staged.own_lines(&ending.trace));
    }

    /// Runs one process, which ends at least one test or else narrows the next.
    fn advance(&mut self, judge: &Judge, program: &Program) -> Result<()> {
        if self.waiting.is_empty() {
            (self.waiting, self.width) = (self.all.clone(), None);
        }
        let &(first, UnitTest { tests, .. }) = self.waiting.first().context("no test is left")?;
        let stage = match &mut self.stage {
            Some(stage) => stage,
            empty => empty.insert(judge.builder.stage(program, tests, false)?),
        };
        let staged = match stage {
            Ok(staged) => &*staged,
            Err(failure) => {
                let message = format!("with the tests, {}", failure.reason);
                let ending =
                    Ending { trace: failure.output.clone(), ..Ending::new(Verdict::Ce, &message) };
                for (case, _) in self.waiting.drain(..) {
                    let ended = (result(case, program, &ending, 0), String::new());
                    self.done.entry(&case.id).or_default().push_back(ended);
                }
                return Ok(());
            }
        };
        let settings = &*first.settings;
        let limit = settings.limits.time.mul_f64(program.time_factor);
        let launch = Launch { staged, tests, settings, limit, spare: START };
        let wanted = self.waiting.iter().take(self.width.unwrap_or(usize::MAX));
        let wanted: Vec<&Test> = wanted.map(|(_, test)| test.listed()).collect();
        let run = |wanted: &[&Test]| judge.launch(&launch, wanted);
        let pass = judge.retries.unless_starved(run(&wanted), || run(&wanted))?;
        let is_slow =
            |test: &Test| pass.result_of(test).is_some_and(|it| it.verdict == Verdict::Tle);
        let slow: Vec<&Test> = wanted.iter().copied().filter(|test| is_slow(test)).collect();
        let timeout =
            Timeout { program, group: &first.group, was_alone: pass.was_alone, was_killed: true };
        let again = (!slow.is_empty()).then(|| judge.retries.confirm(&timeout, || run(&slow)));
        let again = again.flatten().transpose()?;
        let (done, before, mut place) = (&mut self.done, self.waiting.len(), 0);
        self.waiting.retain(|&(case, test)| {
            place += 1;
            let test = test.listed();
            let last = again.as_ref().filter(|_| is_slow(test)).unwrap_or(&pass);
            let Some(ending) = last.result_of(test).filter(|_| place <= wanted.len()) else {
                return true;
            };
            judge.retries.note(program, &first.group, ending.verdict, last.was_alone);
            let cheat = Ending::new(Verdict::Wa, "it gave the test a value that equals everything");
            let ending = if ending.met_wildcard && !test.has_wildcard { &cheat } else { ending };
            let mut result = result(case, program, ending, last.memory);
            if let Some(detail) = &mut result.detail {
                let stderr = staged.own_lines(&ending.trace);
                detail.evidence = Evidence { stderr, ..Evidence::default() };
            }
            done.entry(&case.id).or_default().push_back((result, ending.printed.clone()));
            false
        });
        self.width = match tests.framework().selects {
            Selects::One => Some(1),
            _ => (self.waiting.len() == before).then_some(wanted.len().div_ceil(2)),
        };
        Ok(())
    }
}

/// A student sees only fixed words of a test that runs beside hidden ones, since their code can read
/// those and a compiler quotes them.
fn result(case: &Case, program: &Program, ending: &Ending, memory: u64) -> CaseResult {
    let Ending { verdict, message, trace, printed, cpu, .. } = ending;
    let printed = (!printed.is_empty()).then(|| shorten(printed, LONGEST_PRINTED));
    let detail = || Box::new(Detail { stderr: trace.clone(), printed, ..Detail::default() });
    let holds_secrets = case.unit_test().is_some_and(|test| test.tests.holds_secrets);
    let is_beside_secrets = holds_secrets && !case.settings.hidden;
    let is_muted = is_beside_secrets && *verdict != Verdict::Ac;
    // A program can spell out what it has read in its time and memory.
    let (cpu, memory) = if is_beside_secrets { Default::default() } else { (*cpu, memory) };
    let fixed =
        if *verdict == Verdict::Ce { "it does not compile with the tests" } else { "it failed" };
    CaseResult {
        points: ending.share.map(Points::Share),
        team_message: is_muted.then(|| format!("{fixed}; its file holds hidden tests")),
        cpu_ms: millis(cpu),
        wall_ms: millis(cpu),
        memory_kib: memory / KIB,
        detail: (verdict.is_failure() && !is_muted).then(detail),
        ..Trial::from(case).unmeasured(program.time_factor, *verdict, message.clone())
    }
}
