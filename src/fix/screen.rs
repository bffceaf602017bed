//! Runs many candidates on a few tests, quickly and in the sandbox, and says how far each is from right.
//!
//! Where it can, it builds the program with a driver, and one run of that does many jobs. A job is
//! the line `CODE INPUT MILLISECONDS BYTES`, then so many bytes of code and of input, where -1 means
//! the same as before. The last two numbers limit the CPU time and the output. The code is the edited
//! file, or for C and C++ the two numbers that choose a candidate in the `pack`. A reply is the line
//! `STATUS MILLISECONDS BYTES`, and the output. No answer enters the sandbox, and a reply proves nothing:
//! it only chooses the candidates that are then built and judged as any program is.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::outline::{Edit, Outline};
use super::pack::{self, CANDIDATE};
use crate::base::digest::Digest;
use crate::base::parallel;
use crate::base::units::{GIB, KIB, Limits, MIB};
use crate::judge::{Data, Judge, Trial};
use crate::problem::{Case, Settings};
use crate::program::{Built, Editable, Program};
use crate::result::{CaseResult, Verdict};

/// A driver gives this status to a run that reached a probe.
pub const PROBED: i32 = 97;
/// This is the distance of a wrong output that is all but right. One that is wholly wrong has twice
/// as much, and a run that does not end well has more.
pub const WRONG: usize = 1000;
/// So many bytes on from the first difference are compared.
const MOST_COMPARED: usize = 120;
/// A candidate that is built by itself counts as this many runs under a driver in C.
const BUILD: usize = 50;
/// A pack is compiled at most so many times, each time without the candidates that had errors.
const MOST_PASSES: usize = 6;
const LARGEST_PACK: usize = MIB as usize;
const DRIVER_TIME: Duration = Duration::from_secs(30);

/// A case, or an input that a candidate was found to fail.
pub struct Test<'a> {
    pub case: Option<&'a Case>,
    pub settings: Arc<Settings>,
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    /// A candidate gets this much CPU time under a driver.
    pub limit_ms: u64,
}

impl Test<'_> {
    fn trial(&self) -> Trial<'_> {
        let made = || {
            Trial::new(&self.settings, Data::Bytes(&self.input), Some(Data::Bytes(&self.answer)))
        };
        self.case.map_or_else(made, Trial::from)
    }

    /// Whether a driver can do for a candidate all that the case asks.
    pub fn is_plain(&self) -> bool {
        self.case.is_none_or(Case::checks_output) && self.settings.is_one_plain_run()
    }
}

#[derive(Clone)]
pub struct Run {
    /// This is 0 for a pass, and otherwise at least [`WRONG`].
    pub distance: usize,
    pub status: i32,
    pub cpu_ms: u64,
    pub output: Vec<u8>,
}

impl Run {
    fn lost() -> Self {
        Self { distance: 3 * WRONG, status: -1, cpu_ms: 0, output: Vec::new() }
    }
}

/// How a language's candidates are run many at a time.
pub struct Driver {
    file: &'static str,
    source: &'static str,
    /// This statement ends a run with the status [`PROBED`].
    pub probe: &'static str,
    /// A candidate's run counts as this many in C.
    pub weight: usize,
    /// No run gets less CPU time than this.
    pub least_ms: u64,
}

impl Driver {
    pub fn of(language: &str) -> Option<Self> {
        let c = include_str!("screen.c");
        let (file, source, probe, weight, least_ms) = match language {
            "c" => ("minos-screen.c", c, "minos_probe();", 1, 3),
            "cpp" => ("minos-screen.cpp", c, "minos_probe();", 1, 3),
            "python" | "pypy" => {
                ("minos-screen.py", include_str!("screen.py"), "__import__('os')._exit(97)", 2, 20)
            }
            "java" => {
                let probe = "if (true) throw new InternalError();";
                ("MinosScreen.java", include_str!("MinosScreen.java"), probe, 6, 200)
            }
            _ => return None,
        };
        Some(Self { file, source, probe, weight, least_ms })
    }
}

pub struct Screen<'a> {
    pub judge: &'a Judge<'a>,
    pub program: &'a Editable,
    pub file: &'a str,
    /// With no driver, each candidate is built and judged by itself.
    pub driver: Option<Driver>,
    pub tests: Vec<Test<'a>>,
    pub jobs: usize,
    /// This is what has been run so far, counted in runs under a driver in C.
    pub spent: usize,
    pub cpu: Duration,
    /// Most candidates print what another has printed, so each output of a test is checked once.
    pub distances: HashMap<(usize, Digest), usize>,
}

/// Some edits of one text, ready to run.
pub struct Batch<'a> {
    text: &'a str,
    pub edits: &'a [Edit],
    driven: Option<Program>,
    /// By the number of each candidate that the driver can run, this has the code of its jobs.
    codes: BTreeMap<usize, Vec<u8>>,
    /// These candidates are built by themselves, and any others do not compile.
    alone: Vec<usize>,
}

impl Screen<'_> {
    /// What one candidate's run usually counts for.
    pub fn weight(&self) -> usize {
        self.driver.as_ref().map_or(BUILD, |driver| driver.weight)
    }

    pub fn build(&mut self, text: String) -> Result<Built> {
        self.spent += BUILD;
        self.judge.builder.build_edited(self.program, Some((self.file, text)))
    }

    pub fn prepare<'b>(&mut self, outline: &Outline<'b>, edits: &'b [Edit]) -> Result<Batch<'b>> {
        let text = outline.code.text;
        let mut batch =
            Batch { text, edits, driven: None, codes: BTreeMap::new(), alone: Vec::new() };
        let Some(Driver { file, source, .. }) = self.driver else {
            batch.alone.extend(0..edits.len());
            return Ok(batch);
        };
        let build = |packed: Option<String>| {
            self.judge.builder.build_driven(
                self.program,
                (self.file, packed),
                (file, source),
                CANDIDATE,
            )
        };
        if !self.program.is_c() {
            if let Built::Ready(program) = build(None)? {
                batch.driven = Some(program);
                batch.codes.extend(
                    edits.iter().map(|edit| edit.applied_to(text).into_bytes()).enumerate(),
                );
            }
            return Ok(batch);
        }
        let (mut placed, mut size) = (Vec::new(), 0);
        for (number, edit) in edits.iter().enumerate() {
            match pack::site_of(outline, edit) {
                _ if edit.range.is_empty() && edit.text.is_empty() => {
                    batch.codes.insert(number, b"0 0;".into());
                }
                Some(site) if size + site.len() <= LARGEST_PACK => {
                    size += site.len();
                    placed.push((number, site, edit));
                }
                Some(_) => {}
                None => batch.alone.push(number),
            }
        }
        for pass in 0..MOST_PASSES {
            let (packed, sites) = pack::pack(text, &placed);
            let before = placed.len();
            match build(Some(packed))? {
                Built::Ready(program) => {
                    let code = |(number, site)| (number, format!("{site} {number};").into_bytes());
                    batch.codes.extend(sites.into_iter().map(code));
                    batch.driven = Some(program);
                }
                Built::Failed(failure) => {
                    let broken = failure.output.lines().filter_map(|it| it.strip_prefix(CANDIDATE));
                    let broken = Vec::from_iter(broken.flat_map(str::parse::<usize>));
                    // gcc reports an unknown name once in a function, so a later pass drops whole sites.
                    let spoiled = broken.iter().filter_map(|it| sites.get(it)).filter(|_| pass > 1);
                    let spoiled = Vec::from_iter(spoiled);
                    placed
                        .retain(|(it, ..)| !broken.contains(it) && !spoiled.contains(&&sites[it]));
                }
            }
            if placed.len() == before {
                break;
            }
        }
        Ok(batch)
    }

    /// Runs each of these candidates on each of these tests, and returns their runs in that order.
    pub fn run(
        &mut self,
        batch: &Batch,
        candidates: &[usize],
        tests: &[usize],
    ) -> Result<Vec<Vec<Run>>> {
        let mut runs = BTreeMap::new();
        let driven = candidates.iter().filter_map(|it| Some((*it, &batch.codes.get(it)?[..])));
        let driven = Vec::from_iter(driven);
        if let Some(program) =
            batch.driven.as_ref().filter(|_| !driven.is_empty() && !tests.is_empty())
        {
            let shares = Vec::from_iter(driven.chunks(driven.len().div_ceil(self.jobs).max(32)));
            let replies = parallel::map(self.jobs, &shares, |_, share| {
                let jobs =
                    share.iter().flat_map(|(_, code)| tests.iter().map(|&test| (*code, test)));
                self.drive(program, &Vec::from_iter(jobs))
            })?;
            self.cpu += replies.iter().map(|(_, cpu)| *cpu).sum();
            let mut replies = replies.into_iter().flat_map(|(runs, _)| runs);
            for (number, _) in driven {
                let own =
                    tests.iter().zip(&mut replies).map(|(&test, run)| self.measured(test, run));
                runs.insert(number, own.collect::<Result<_>>()?);
            }
            let size = |&test: &usize| 1 + self.tests[test].input.len() / (32 * KIB as usize);
            self.spent += runs.len() * (self.weight() + tests.iter().map(size).sum::<usize>() - 1);
        }
        let alone = Vec::from_iter(candidates.iter().filter(|it| batch.alone.contains(it)));
        let judged = parallel::map(self.jobs, &alone, |_, &&number| {
            self.judge_alone(batch.edits[number].applied_to(batch.text), tests)
        })?;
        for (&number, own) in alone.into_iter().zip(judged) {
            self.spent += BUILD + 2 * own.len();
            self.cpu += own.iter().map(|run| Duration::from_millis(run.cpu_ms)).sum();
            runs.insert(number, own);
        }
        let own = |number| runs.remove(number).unwrap_or_else(|| vec![Run::lost(); tests.len()]);
        Ok(candidates.iter().map(own).collect())
    }

    fn judge_alone(&self, text: String, tests: &[usize]) -> Result<Vec<Run>> {
        let built = self.judge.builder.build_edited(self.program, Some((self.file, text)))?;
        let run = |&test: &usize| {
            let (Built::Ready(program), test) = (&built, &self.tests[test]) else {
                return Ok(Run::lost());
            };
            let CaseResult { verdict, cpu_ms, detail, .. } = match test.case {
                Some(case) => self.judge.run_again(program, case)?,
                None => self.judge.trial(program, &test.trial(), None)?,
            };
            let output = detail.map(|detail| detail.output).unwrap_or_default();
            let status = i32::from(!matches!(verdict, Verdict::Ac | Verdict::Wa));
            let distance =
                if verdict == Verdict::Ac { 0 } else { distance(status, &output, &test.answer) };
            Ok(Run { distance, status, cpu_ms: cpu_ms as u64, output })
        };
        tests.iter().map(run).collect()
    }

    /// Gives a driver's reply its distance.
    fn measured(&mut self, test: usize, run: Run) -> Result<Run> {
        let key = (test, Digest::of((run.status, &run.output)));
        if !self.distances.contains_key(&key) {
            let test = &self.tests[test];
            let passes =
                run.status == 0 && self.judge.check(&test.trial(), &run.output)?.0 == Verdict::Ac;
            self.distances.insert(
                key,
                if passes { 0 } else { distance(run.status, &run.output, &test.answer) },
            );
        }
        Ok(Run { distance: self.distances[&key], ..run })
    }

    /// Returns a run for each job, and the CPU time of all. A candidate may end the driver, which then
    /// starts again with the next job.
    fn drive(&self, program: &Program, jobs: &[(&[u8], usize)]) -> Result<(Vec<Run>, Duration)> {
        let (mut runs, mut cpu) = (Vec::new(), Duration::ZERO);
        let mut settings = Settings::clone(&self.tests[jobs[0].1].settings);
        let memory = settings.limits.memory.saturating_add(GIB / 2);
        settings.limits = Limits { time: DRIVER_TIME, memory, output: GIB };
        while runs.len() < jobs.len() && cpu < DRIVER_TIME {
            let (input, mut output) = (self.written(&jobs[runs.len()..])?, Vec::new());
            let trial = Trial::new(&settings, Data::Bytes(&input), None);
            let result = self.judge.trial(program, &trial, Some(&mut output))?;
            // Even a driver that does nothing counts for something, so that this loop ends soon.
            cpu += Duration::from_millis(
                (result.cpu_ms as u64).max(100 * u64::from(output.is_empty())),
            );
            runs.extend(replies(&output));
            runs.extend((result.verdict != Verdict::Ac || output.is_empty()).then(Run::lost));
        }
        runs.resize(jobs.len(), Run::lost());
        Ok((runs, cpu))
    }

    fn written(&self, jobs: &[(&[u8], usize)]) -> Result<Vec<u8>> {
        let (mut text, mut last) = (Vec::new(), None);
        for &(code, index) in jobs {
            let Test { input, answer, limit_ms, .. } = &self.tests[index];
            let (last_code, last_index) = last.replace((code, index)).unzip();
            let parts = [(code, last_code == Some(code)), (input, last_index == Some(index))];
            let parts = parts.map(|(bytes, is_same)| (!is_same).then_some(bytes));
            let [code, input] = parts.map(|part| part.map_or(-1, |bytes| bytes.len() as isize));
            writeln!(text, "{code} {input} {limit_ms} {}", 2 * answer.len() + 2 * KIB as usize)?;
            text.extend(parts.into_iter().flatten().flatten());
        }
        Ok(text)
    }
}

/// The runs that a driver has reported in full.
pub fn replies(mut output: &[u8]) -> impl Iterator<Item = Run> {
    std::iter::from_fn(move || {
        let (head, rest) = output.split_at(memchr::memchr(b'\n', output)? + 1);
        let numbers =
            str::from_utf8(head).ok()?.split_whitespace().map(|it| it.parse::<u32>().ok());
        let [status, cpu_ms, length] = numbers.collect::<Option<Vec<_>>>()?[..] else {
            return None;
        };
        let own;
        (own, output) = rest.split_at_checked(length as usize)?;
        Some(Run {
            status: status as i32,
            cpu_ms: cpu_ms.into(),
            output: own.into(),
            ..Run::lost()
        })
    })
}

/// How far a failing run is from its answer. It shrinks as more of the output is right.
fn distance(status: i32, output: &[u8], answer: &[u8]) -> usize {
    let start = output.iter().zip(answer).take_while(|(a, b)| a == b).count();
    let (given, wanted) = (&output[start..], &answer[start..]);
    let end = given.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count();
    let (given, wanted) = (&given[..given.len() - end], &wanted[..wanted.len() - end]);
    let [first, second] = [given, wanted].map(|it| it[..it.len().min(MOST_COMPARED)].to_vec());
    let rest = (given.len() - first.len()).max(wanted.len() - second.len());
    let edits = strsim::generic_levenshtein(&first, &second) + rest;
    WRONG + WRONG * edits / (edits + answer.len() / 2 + 1) + if status == 0 { 0 } else { WRONG / 2 }
}
