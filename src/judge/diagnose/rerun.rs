//! Runs a failed case again, and draws a conclusion from the two runs. Where the second was when it
//! was interrupted tells the kinds of time-out apart. Nothing of that run is scored or measured.

use std::cell::OnceCell;
use std::time::Duration;

use super::compiler::{self, Report, Signs, Stack, Warnings};
use super::finding::{Finding, RECURSION, UNSET};
use super::traceback;
use crate::base::text::pattern::regex;
use crate::base::units::{Limits, MIB, millis};
use crate::judge::attempt::Attempt;
use crate::judge::{Judge, Trial};
use crate::problem::Stderr;
use crate::program::{Assignment, Builder, Place, Program, Source, SourceMap};
use crate::result::{CaseResult, Detail, Said, Speaker, Verdict};
use crate::runner::{Probe, Reading, Stop};

/// In this time a program can start and get to where it waits or floods.
const GLIMPSE: Duration = Duration::from_millis(400);
/// What the sanitizers take besides a multiple of the program's own memory.
const SANITIZER_MEMORY: u64 = 256 * MIB;
/// A flood must not end the run before it is asked where it is.
const MOST_OUTPUT: u64 = 1024 * MIB;

/// By language: the signal at which the runtime prints its stack, and the variables for that.
fn stack_dump(language: &str) -> Option<(i32, &'static [(&'static str, &'static str)])> {
    const JAVA: &str = "-XX:+UnlockDiagnosticVMOptions -XX:+DisplayVMOutputToStderr";
    Some(match language {
        "c" | "cpp" | "go" => (libc::SIGABRT, &[]),
        "python" | "pypy" => (libc::SIGABRT, &[("PYTHONFAULTHANDLER", "1")]),
        "java" => (libc::SIGQUIT, &[("JAVA_TOOL_OPTIONS", JAVA)]),
        "javascript" => (libc::SIGINT, &[("NODE_OPTIONS", "--trace-sigint")]),
        "rust" => (libc::SIGKILL, &[]),
        _ => return None,
    })
}

pub struct Rerunner<'a> {
    pub judge: &'a Judge<'a>,
    pub source: &'a Source,
    pub program: &'a Program,
    pub source_map: &'a SourceMap,
    /// This is built when it is first needed.
    pub checked: OnceCell<Option<(Program, Warnings<'a>)>>,
}

/// A second run, and what it cost.
pub struct Rerun<'a> {
    pub finding: Option<Finding<'a>>,
    pub cpu: Duration,
}

impl<'a> Rerunner<'a> {
    fn is_c(&self) -> bool {
        matches!(self.program.language.as_deref(), Some("c" | "cpp"))
    }

    /// These runtimes may fill the memory with their stack before they notice a recursion.
    fn may_have_recursed(&self, result: &CaseResult) -> bool {
        let has_stack =
            matches!(self.program.language.as_deref(), Some("java" | "javascript" | "rust"));
        has_stack && result.verdict == Verdict::Mle
    }

    /// `wraps` is whether the output is the answer cut to 32 bits. `None` where nothing was run.
    pub fn explain(&self, trial: &Trial, result: &CaseResult, wraps: bool) -> Option<Rerun<'a>> {
        let (detail, is_interactive) =
            (result.detail.as_ref()?, trial.settings.interactor.is_some());
        let is_endless = matches!(result.verdict, Verdict::Tle | Verdict::Ole);
        let has_passes = trial.settings.referees().any(|referee| referee.passes > 1);
        if has_passes || !(is_endless || self.is_c() || self.may_have_recursed(result)) {
            return None;
        }
        let build = || {
            let program = self.judge.builder.checked(self.source, is_interactive)?;
            let warnings = Warnings::read(&program.compiler_warnings(), self.source_map);
            Some((program, warnings))
        };
        let checked = self.is_c().then(|| self.checked.get_or_init(build).as_ref()).flatten();
        let program = checked.map_or(self.program, |(program, _)| program);
        let (attempt, stderr) = self.run(program, trial, result)?;
        let second = SecondRun {
            builder: &self.judge.builder,
            assignment: &self.judge.problem.assignment,
            program,
            source_map: self.source_map,
            warnings: checked.map(|(_, warnings)| warnings),
            attempt: &attempt,
            stderr: &stderr,
            reports: if self.is_c() { compiler::reports(&stderr).collect() } else { Vec::new() },
        };
        let finding = match is_endless {
            true => second.of_endless(trial, result, detail),
            false if !self.is_c() => {
                traceback::find(&stderr, self.source_map).filter(|it| it.words == RECURSION)
            }
            false => second.of_ended(trial, result, detail, wraps),
        };
        Some(Rerun { finding, cpu: attempt.outcome.cpu })
    }

    /// The run, and its standard error.
    fn run(
        &self,
        program: &Program,
        trial: &Trial,
        result: &CaseResult,
    ) -> Option<(Attempt, String)> {
        let (signal, env) = stack_dump(program.language.as_deref()?)?;
        let usual = trial.bounds(program.time_factor);
        let time = match result.verdict {
            Verdict::Tle if !is_idle(result) => (usual.cpu / 2).max(GLIMPSE),
            Verdict::Tle | Verdict::Ole => GLIMPSE,
            _ => (Duration::from_secs_f64(result.cpu_ms / 100.0)).min(usual.cpu * 2) + 2 * GLIMPSE,
        };
        let memory = match self.is_c() || result.verdict == Verdict::Mle {
            true => usual.memory.saturating_mul(2).saturating_add(SANITIZER_MEMORY),
            false => usual.memory,
        };
        // A stack that takes a quarter of the memory is why that ran out.
        let stack = if self.may_have_recursed(result) { usual.memory / 4 } else { usual.memory };
        let mut settings = trial.settings.clone();
        settings.limits =
            Limits { time: time.div_f64(program.time_factor), memory, output: MOST_OUTPUT };
        // Only the ends of an ignored standard error are kept, so a flood of it takes no memory.
        settings.expected.stderr = Stderr::Ignore;
        let unbuffered = settings.interactor.as_ref().map(|_| &("PYTHONUNBUFFERED", "1"));
        let program = program.probed(Probe { signal, stack }, env.iter().chain(unbuffered));
        let trial = Trial { settings: &settings, ..trial.unchecked() };
        let attempt = self.judge.attempt(&program, &trial, 1.0, false).ok()?;
        let stderr = String::from_utf8_lossy(&attempt.outcome.stderr_whole).into_owned();
        Some((attempt, stderr))
    }
}

pub struct SecondRun<'a, 'r> {
    pub builder: &'r Builder<'r>,
    pub assignment: &'r Assignment,
    pub program: &'r Program,
    pub source_map: &'a SourceMap,
    /// `None` unless `program` is a checked build.
    pub warnings: Option<&'r Warnings<'a>>,
    pub attempt: &'r Attempt,
    pub stderr: &'r str,
    pub reports: Vec<Report<'r>>,
}

impl<'a> SecondRun<'a, '_> {
    /// Explains a wrong answer or a crash. `wraps` is whether the output is the answer cut to 32 bits.
    fn of_ended(
        &self,
        trial: &Trial,
        result: &CaseResult,
        first: &Detail,
        wraps: bool,
    ) -> Option<Finding<'a>> {
        let output = &self.attempt.output.head;
        let is_comparable = !self.was_stopped() && trial.settings.expected.stderr != Stderr::Merge;
        let differs = is_comparable
            && match result.verdict {
                Verdict::Wa if first.is_output_cut() => !output.starts_with(&first.output),
                Verdict::Wa => *output != first.output,
                _ => self.attempt.outcome.succeeded(),
            };
        let overflow = || self.overflow(result.verdict).filter(|_| result.verdict == Verdict::Wa);
        let fault = self.fatal(result.verdict).or_else(overflow);
        // A program that chose its exit status fails by that, whatever the compiler warns of.
        if fault.is_some() || result.verdict == Verdict::Re && first.evidence.status.is_some() {
            return fault;
        }
        let shows_unset = differs && compiler::shows_unset_value(&String::from_utf8_lossy(output));
        self.warnings?
            .explaining(Signs { differs, wraps })
            .or_else(|| shows_unset.then(|| Finding::new(UNSET)))
    }

    /// Explains a time-out or a flood of output.
    fn of_endless(
        &self,
        trial: &Trial,
        result: &CaseResult,
        first: &Detail,
    ) -> Option<Finding<'a>> {
        if let Some(fault) = self.fatal(result.verdict) {
            return Some(fault);
        } else if is_idle(result) {
            return Some(self.waiting(trial, first));
        } else if !self.was_stopped() {
            let differs = millis(self.attempt.outcome.cpu) * 2.0 < result.time_limit_ms;
            return self.warnings?.explaining(Signs { differs, wraps: false });
        }
        let floods = result.verdict == Verdict::Ole;
        let busy = self.sample().busy(trial.input.size(), self.warnings.is_some(), floods);
        let overflow =
            (busy.words != LOOPS_AT_END).then(|| self.overflow(result.verdict)).flatten();
        overflow.filter(|it| it.place.as_ref().is_some_and(is_loop)).or(Some(busy))
    }

    /// Where the second run was unbuffered, it shows whether a flush is all that was missing.
    fn waiting(&self, trial: &Trial, first: &Detail) -> Finding<'a> {
        if trial.settings.interactor.is_none() {
            return self.sample().idle(None);
        }
        let said = |lines: &[Said]| -> Vec<String> {
            let own = lines.iter().filter(|line| line.by == Speaker::Program);
            own.map(|line| line.text.clone()).collect()
        };
        let is_python = matches!(self.program.language.as_deref(), Some("python" | "pypy"));
        let has_own_build = !self.assignment.build.is_empty();
        let is_unbuffered = is_python || self.warnings.is_some() && !has_own_build;
        if is_unbuffered && said(&self.attempt.transcript) != said(&first.transcript) {
            return Finding::new(UNFLUSHED);
        }
        self.sample().idle(Some(if is_unbuffered { WAITS_FOR_INPUT } else { EITHER_WAITS }))
    }

    fn was_stopped(&self) -> bool {
        matches!(self.attempt.outcome.stopped, Some(Stop::Cpu | Stop::Wall))
    }

    fn sample(&self) -> Sample<'a> {
        let Some(reading) = self.attempt.outcome.reading else { return Sample::default() };
        let stack = match self.reports.iter().find(|report| report.is_abort()) {
            Some(report) => self.stack(report).own,
            None if self.warnings.is_some() => Vec::new(),
            None => self.stderr.lines().filter_map(|line| self.source_map.place_in(line)).collect(),
        };
        Sample { stack, reading }
    }

    /// The fault that ended the run. The abort that asks for a stack is none.
    fn fatal(&self, verdict: Verdict) -> Option<Finding<'a>> {
        let is_asked = |report: &Report| self.was_stopped() && report.is_abort();
        self.fault(self.reports.iter().find(|it| !it.is_overflow() && !is_asked(it))?, verdict)
    }

    fn overflow(&self, verdict: Verdict) -> Option<Finding<'a>> {
        self.fault(self.reports.iter().find(|report| report.is_overflow())?, verdict)
    }

    fn fault(&self, report: &Report, verdict: Verdict) -> Option<Finding<'a>> {
        let fault = report.finding(self.stack(report), verdict)?;
        self.warnings.and_then(|warnings| warnings.behind(&fault)).or(Some(fault))
    }

    fn stack(&self, report: &Report) -> Stack<'a> {
        report.stack(self.builder, self.program, self.source_map)
    }
}

const UNFLUSHED: &str = "its answer is never flushed, so the interactor cannot see it; flush standard output after each line";
const WAITS_FOR_INPUT: &str = "it is waiting for input that never comes";
const EITHER_WAITS: &str = "it is waiting for input while the interactor waits too; flush standard output after each line, and read only what is sent";
const SLEEPS: &str = "it is sleeping or waiting for something that never comes, and does no work";
const LOOPS_AT_END: &str = "it loops at the end of its input: it keeps reading when there is nothing more that it can read";
const PRINTS_ON: &str = "it keeps printing, in a loop that may never end";
const SLOW: &str = "it is too slow, or in a loop that never ends";

/// No runtime makes this many reads to start.
const MANY_READS: u64 = 10_000;

regex! {
    READS = r"\b(scanf|getchar(_unlocked)?|gets|input|[rR]ead_?[lL]ine)\s*\(|\bcin\b|\bstdin\b|\.(next|hasNext)\w*\(|\bF?[sS]can(ln|f)?\("
}
regex!(LOOP = r"\b(while|for|do|loop)\b");

/// Where a run was when its time ran out.
#[derive(Default)]
pub struct Sample<'a> {
    /// The program's own frames, the innermost first.
    pub stack: Vec<Place<'a>>,
    pub reading: Reading,
}

impl<'a> Sample<'a> {
    fn place(&self) -> Option<Place<'a>> {
        // Go gives the first line of its file to code that has none.
        self.stack.first().copied().filter(|place| !place.code().starts_with("package "))
    }

    /// Explains a run that used its CPU time or flooded its output. C's library remembers the end of the
    /// input and asks the system no more, so for `is_c` the loop's source must show the reads.
    pub fn busy(&self, input_size: u64, is_c: bool, floods: bool) -> Finding<'a> {
        let reads_on = self.reading.calls > input_size + MANY_READS
            || is_c && self.stack.iter().take(2).any(is_in_reading_loop);
        let words = match () {
            () if self.reading.is_at_end && reads_on => LOOPS_AT_END,
            () if floods => PRINTS_ON,
            () => SLOW,
        };
        let place = self.place();
        let seen = if place.is_some() && words == SLOW {
            "; it was at this line when it was stopped"
        } else {
            ""
        };
        Finding::new(format!("{words}{seen}")).at(place)
    }

    /// Explains a run that used little CPU time. `otherwise` is said unless its line shows a sleep.
    pub fn idle(&self, otherwise: Option<&'static str>) -> Finding<'a> {
        let code = self.place().map_or("", |place| place.code());
        let words = match otherwise {
            _ if code.to_lowercase().contains("sleep") => SLEEPS,
            None if READS.is_match(code) => WAITS_FOR_INPUT,
            otherwise => otherwise.unwrap_or(SLEEPS),
        };
        Finding::new(words).at(self.place())
    }
}

/// Whether a run that timed out spent most of its time waiting.
fn is_idle(result: &CaseResult) -> bool {
    result.verdict == Verdict::Tle
        && result.cpu_ms < result.time_limit_ms
        && result.cpu_ms * 4.0 < result.wall_ms
}

fn is_loop(place: &Place) -> bool {
    LOOP.is_match(place.code())
}

/// Whether the innermost loop around the place reads, has no counter, and holds no other loop.
/// Blocks are known by their indentation.
fn is_in_reading_loop(place: &Place) -> bool {
    let lines: Vec<&str> = place.text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut depth = usize::MAX;
    let header = lines[..place.line].iter().rposition(|line| {
        let encloses = !["", "{"].contains(&line.trim()) && indent(line) < depth;
        depth = if encloses { indent(line) } else { depth };
        encloses && LOOP.is_match(line)
    });
    let Some(header) = header else { return false };
    let is_inside =
        |line: &&&str| ["", "{"].contains(&line.trim()) || indent(line) > indent(lines[header]);
    let end = header + lines[header + 1..].iter().take_while(is_inside).count();
    let whole = lines[header..=end].join("\n");
    let Some(start) = LOOP.find(&whole).map(|found| found.start()) else { return false };
    let (code, condition) = (&whole[start..], &lines[header][start..]);
    let is_counted =
        !READS.is_match(condition) && ["--", "++"].iter().any(|it| condition.contains(it));
    let loops = LOOP.find_iter(code).count()
        - usize::from(code.starts_with("do") && code.contains("while"));
    READS.is_match(code) && loops == 1 && !is_counted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loop_that_reads_on_every_turn_counts() {
        let reads = |line, text| is_in_reading_loop(&Place { file: "a.c", line, text });
        assert!(reads(1, "while (getchar() != 10) n++;"));
        assert!(reads(4, "while (x)\n{\n  scanf(\"%d\", &x);\n  sum += x;\n}"));
        assert!(!reads(4, "while (x) {\n  scanf(\"%d\", &x);\n  for (;;)\n    sum += x;\n}"));
        assert!(!reads(3, "while (t--) {\n  cin >> n;\n  cout << slow(n);\n}"));
        assert!(!reads(1, "scanf(\"%d\", &n); while (n) sum++;"));
    }
}
