//! The case key `memcheck`. A case that has passed runs again under Valgrind and, since that sees no
//! array on the stack, with the compiler's sanitizers. Nothing of these runs is measured.

use std::time::Duration;

use anyhow::{Result, bail};

use super::{Judge, Trial};
use crate::base::text::pattern::regex;
use crate::base::text::shorten;
use crate::base::units::{Limits, MIB};
use crate::problem::{Settings, Stderr};
use crate::program::Program;
use crate::result::Verdict;

/// Valgrind makes a program that is not optimised up to this many times slower.
const SLOWDOWN: u32 = 100;
const START: Duration = Duration::from_secs(20);
const OWN_MEMORY: u64 = 512 * MIB;
const LONGEST_REPORT: usize = 4000;
/// The message of every case that fails the check starts with this.
const PREFIX: &str = "memcheck: ";

regex!(
    SANITIZED = r"AddressSanitizer: ([a-z-]*(buffer-|use-after)[a-z-]*)|runtime error: (index .* out of bounds)"
);

/// A leak or a memory error.
#[derive(Clone)]
pub struct Fault {
    pub message: String,
    /// Valgrind's report with its stack, if Valgrind found the fault.
    pub report: String,
}

impl Fault {
    /// Reads the standard error of a run under Valgrind. `failure` says how the run failed, if it did.
    pub fn read(stderr: &[u8], failure: Option<&str>) -> Result<Option<Self>> {
        let stderr = String::from_utf8_lossy(stderr);
        let (before, said) = stderr.rsplit_once(&format!("\n{PREFIX}")).unwrap_or((&stderr, ""));
        let why = match (said.split_once('\n').unwrap_or_default(), failure) {
            (("fault", report), _) => {
                let headline = report.lines().next().unwrap_or_default();
                let headline = headline.split(" in loss record").next().unwrap_or_default();
                let message = format!("{PREFIX}{headline}");
                return Ok(Some(Self { message, report: shorten(report, LONGEST_REPORT) }));
            }
            (("clean", _), None) => return Ok(None),
            (("static", _), _) => "it is linked statically; build it without -static".to_owned(),
            (_, Some(failure)) => {
                let own = before.lines().find(|line| line.starts_with("valgrind: "));
                format!("under Valgrind it fails: {}", own.unwrap_or(failure))
            }
            _ => "no compiled program of its own ran".to_owned(),
        };
        bail!("`memcheck` cannot check this program, since {why}")
    }

    /// Plain words for the fault in a case's `message`, if that is one of Valgrind's.
    pub fn words_for(message: &str) -> Option<&'static str> {
        let signs = [
            ("definitely lost", "it leaks memory: what it allocates here is never freed"),
            ("uninitialised", "it uses a value that was never set"),
            ("Invalid free", "it frees memory twice, or memory that was never allocated"),
            ("Mismatched free", "it frees memory in another way than it was allocated"),
            ("Invalid ", "it uses memory that is freed, or outside what it allocated"),
        ];
        let headline = message.strip_prefix(PREFIX)?;
        signs.into_iter().find(|(sign, _)| headline.contains(sign)).map(|(_, words)| words)
    }
}

/// The settings of a run that is checked.
pub(super) fn relaxed(settings: &Settings) -> Settings {
    let Limits { time, memory, output } = settings.limits;
    let memory = memory.saturating_mul(4).saturating_add(OWN_MEMORY);
    let limits = Limits { time: time * SLOWDOWN + START, memory, output };
    let mut relaxed = Settings { limits, ..settings.clone() };
    relaxed.expected.stderr = Stderr::Ignore;
    relaxed
}

impl Judge<'_> {
    pub(super) fn checks_memory(&self, program: &Program, settings: &Settings) -> bool {
        settings.memcheck && self.builder.manages_memory(program)
    }

    /// Checks a program on a trial that it has passed. `Err` means that it could not be checked.
    pub(super) fn memcheck(&self, program: &Program, trial: &Trial) -> Result<Option<Fault>> {
        let own = self.own_command(program, trial)?;
        let (program, settings) = (own.as_deref().unwrap_or(program), relaxed(trial.settings));
        let trial = Trial { settings: &settings, ..trial.unchecked() };
        // Built for Valgrind, a program that overruns an array on the stack may crash or never end.
        let sanitized = self.sanitizers_fault(program, &trial);
        let is_unseen = |it: &Fault| !it.message.contains("heap-");
        if sanitized.as_ref().is_ok_and(|fault| fault.as_ref().is_some_and(is_unseen)) {
            return sanitized;
        }
        let watched = self.builder.under_valgrind(&self.builder.unoptimised(program))?;
        let run = self.attempt(&watched, &trial, 1.0, false)?;
        let failure = (run.ruling.verdict != Verdict::Ac).then_some(&*run.ruling.message);
        if let Some(fault) = Fault::read(&run.outcome.stderr_whole, failure)? {
            return Ok(Some(Fault { report: watched.without_cache_paths(&fault.report), ..fault }));
        }
        sanitized
    }

    fn sanitizers_fault(&self, program: &Program, trial: &Trial) -> Result<Option<Fault>> {
        let Some(sanitized) = self.builder.sanitized(program)? else { return Ok(None) };
        let run = self.attempt(&sanitized, trial, 1.0, false)?;
        let stderr = String::from_utf8_lossy(&run.outcome.stderr_whole);
        let found = SANITIZED.captures(&stderr).and_then(|it| it.get(1).or(it.get(3)));
        Ok(found
            .map(|it| Fault { message: format!("{PREFIX}{}", it.as_str()), report: String::new() }))
    }
}
