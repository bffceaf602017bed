//! Runs a program on many small inputs by forking it, for a search. An output that comes
//! from here only spares a usual run, and never fails a program.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock};

use anyhow::Result;

use super::classify::sanitizer_report;
use super::{Data, Judge, Trial};
use crate::base::sync::lock;
use crate::base::units::Limits;
use crate::compare::Mode;
use crate::problem::Settings;
use crate::program::Program;
use crate::result::{Points, Verdict};
use crate::runner::Forker;

/// So many inputs get a usual run first. A fault that they show then costs no set-up, even one that
/// depends on what a fresh start leaves in memory.
const USUAL_RUNS: usize = 16;

pub struct Forks<'a> {
    judge: &'a Judge<'a>,
    program: Program,
    forking: OnceLock<Option<Program>>,
    asked: AtomicUsize,
    is_stopped: AtomicBool,
    /// Each has the memory limit that it was started with.
    idle: Mutex<Vec<(u64, Forker<'a>)>>,
}

impl<'a> Forks<'a> {
    pub fn new(judge: &'a Judge<'a>, program: &Program) -> Self {
        let (forking, asked, is_stopped, idle) = Default::default();
        Self { judge, program: program.clone(), forking, asked, is_stopped, idle }
    }

    /// What the program prints. Where there is nothing, the caller makes a usual run. The first fork
    /// that does not end well is also the last.
    pub fn output(&self, settings: &Settings, limits: &Limits, input: &[u8]) -> Option<Vec<u8>> {
        let suits = input.len() <= Forker::LARGEST_INPUT
            && settings.is_one_plain_run()
            && settings.mode() != Some(Mode::Pattern)
            && !self.judge.checks_memory(&self.program, settings)
            && !self.is_stopped.load(Relaxed);
        if !suits || self.asked.fetch_add(1, Relaxed) < USUAL_RUNS {
            return None;
        }
        let limits = Limits { time: limits.time.mul_f64(self.program.time_factor), ..*limits };
        let output = self.take(settings, &limits).and_then(|forker| {
            let [output, errors] = forker.run(input, &limits)?;
            // Some sanitizers let the program go on.
            sanitizer_report(&String::from_utf8_lossy(&errors)).is_none().then_some(())?;
            lock(&self.idle).push((limits.memory, forker));
            Some(output)
        });
        self.is_stopped.fetch_or(output.is_none(), Relaxed);
        output
    }

    /// Whether a fork earns full points. Once one has not, usual runs take over, so that they also
    /// meet a fault that shows only at times.
    pub fn passes(&self, settings: &Settings, input: &[u8], answer: &[u8]) -> Result<bool> {
        let Some(output) = self.output(settings, &settings.limits, input) else { return Ok(false) };
        let trial = Trial::new(settings, Data::Bytes(input), Some(Data::Bytes(answer)));
        let ruling = self.judge.rule_on(&trial, &output)?;
        let passes = ruling.verdict == Verdict::Ac
            && ruling.points.is_none_or(|it| it == Points::Share(1.0));
        self.is_stopped.fetch_or(!passes, Relaxed);
        Ok(passes)
    }

    /// Forks no more, and returns whether any output may have come from a fork.
    pub fn stop(&self) -> bool {
        self.is_stopped.store(true, Relaxed);
        self.forking.get().is_some_and(Option::is_some)
    }

    fn take(&self, settings: &Settings, limits: &Limits) -> Option<Forker<'a>> {
        let mut idle = lock(&self.idle);
        if let Some(at) = idle.iter().rposition(|(memory, _)| *memory == limits.memory) {
            return Some(idle.remove(at).1);
        }
        drop(idle);
        let program = self.forking.get_or_init(|| self.judge.builder.forking(&self.program));
        let settings = Settings { limits: *limits, ..settings.clone() };
        let trial = Trial::new(&settings, Data::Bytes(b""), None);
        self.judge.stage(program.as_ref()?, &trial, limits.into()).ok()?.into_forker()
    }
}
