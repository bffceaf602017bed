//! Runs a program side by side with another build of it, whose output stands in for a missing
//! answer, and estimates how many times as long it takes.
//!
//! The ratio is that of the total times, by CPU time or, for a program that waits longer, by wall
//! time. Its error comes from how each case's runs vary from round to round, so cases that differ
//! from each other do not widen the interval.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::RunCase;
use crate::base::sync::lock;
use crate::base::{files, interrupt, parallel};
use crate::compare::{Mode, Rules};
use crate::judge::{Data, Judge, Output, Trial};
use crate::problem::{Case, Channel, Checker, Problem, Settings, Status};
use crate::program::{Program, Source};
use crate::result::{Against, CaseResult, Clock, Verdict};

/// What `--against` names. One word stands for the tool in a judged command, and several are a
/// command of their own.
pub fn source(text: &str, judged: &Source, problem: &Problem) -> Result<Source> {
    let words = words(text)?;
    let word = match &words[..] {
        [] => bail!("--against is empty; name the other program"),
        [word] => Path::new(word),
        _ => return Ok(Source::Command(words.into_iter().map(OsString::from).collect())),
    };
    let is_on_path = matches!(judged, Source::Command(_)) && !text.contains('/');
    ensure!(word.exists() || is_on_path, "--against names {text}, which does not exist");
    let path = if word.exists() { path::absolute(word)? } else { word.to_owned() };
    let Source::Command(command) = judged else { return Ok(problem.submission(path, None)) };
    let find =
        |is_it: &dyn Fn(&Path) -> bool| command.words.iter().position(|own| is_it(Path::new(own)));
    let is_shell = |own: &Path| {
        own.file_name().and_then(OsStr::to_str).is_some_and(|it| ["sh", "bash"].contains(&it))
    };
    let tool =
        find(&|own| own.file_name() == word.file_name() && !own.to_string_lossy().contains(' '))
            .or_else(|| {
                find(&|own| {
                    own.extension() == word.extension() && command.folder.join(own).is_file()
                })
            })
            .or(Some(0).filter(|_| word.extension().is_none() && find(&is_shell) != Some(0)));
    let mut command = command.clone();
    command.words[tool.with_context(|| {
        format!(
            "cannot tell which word of the command {text} takes the place of; give the whole \
             command, as in --against 'old/tool {{input}}'"
        )
    })?] = path.into();
    Ok(Source::Command(command))
}

fn words(text: &str) -> Result<Vec<String>> {
    match Path::new(text).exists() {
        true => Ok(vec![text.to_owned()]),
        false => shlex::split(text).context("--against has a quote that is never closed"),
    }
}

/// The other build.
pub struct Rival<'a> {
    judge: &'a Judge<'a>,
    program: Arc<Program>,
    /// What `--against` says, if the judged program is the problem's `command`.
    replaces: Option<&'a str>,
    /// By case id, the first times of the cases on which both programs did the same.
    pairs: Mutex<HashMap<String, Pair>>,
}

impl<'a> Rival<'a> {
    pub fn new(judge: &'a Judge<'a>, text: &'a str, judged: &Source) -> Result<Self> {
        let source = source(text, judged, judge.problem)?;
        let replaces = Some(text).filter(|_| judge.problem.command.as_ref() == Some(judged));
        let name = format!("{}, which --against names", source.name());
        let program = judge.build(&source)?.ready(&name)?.into();
        Ok(Self { judge, program, replaces, pairs: Mutex::default() })
    }

    /// The other build takes the tool's place in a case's own `command` too.
    fn program_for(&self, case: &Case) -> Result<Arc<Program>> {
        let (Some(text), Some(own)) = (self.replaces, &case.settings.invocation.command) else {
            return Ok(Arc::clone(&self.program));
        };
        ensure!(
            words(text)?.len() == 1,
            "{} has a `command` of its own, so --against must name only the tool's other build",
            case.id
        );
        self.judge.tool(&source(text, &Source::Command(own.clone()), self.judge.problem)?)
    }

    /// Runs the other program, and then this one.
    pub fn step(&self, case: &Case, run: RunCase) -> Result<CaseResult> {
        let (theirs, ours) = match case.missing_answer() {
            Some(_) => self.with_their_answers(case, run)?,
            None => {
                let theirs = self.judge.trial(&*self.program_for(case)?, &case.into(), None)?;
                (Some(theirs).filter(|it| it.verdict == Verdict::Ac), run(&case.into())?.0)
            }
        };
        if let Some(theirs) = theirs.filter(|_| ours.verdict == Verdict::Ac) {
            lock(&self.pairs).insert(case.id.clone(), [&ours, &theirs].map(Times::from));
        }
        Ok(ours)
    }

    /// The other program's result is given only if it came to an end by itself.
    fn with_their_answers(
        &self,
        case: &Case,
        run: RunCase,
    ) -> Result<(Option<CaseResult>, CaseResult)> {
        let (trial, mut settings) =
            (Trial::from(case).unchecked(), Settings::clone(&case.settings));
        // Only a run that fails tells its status.
        let stated = std::mem::take(&mut settings.expected.status);
        let (theirs, mut output) = self.judge.observe(
            &*self.program_for(case)?,
            &Trial { settings: &settings, ..trial },
            true,
        )?;
        let code = match (theirs.verdict, &theirs.detail) {
            (Verdict::Ac, _) => Some(0),
            (Verdict::Re, Some(detail)) => detail.evidence.status.and_then(|it| it.try_into().ok()),
            _ => None,
        };
        let Some(code): Option<u8> = code else {
            let (mut ours, name) = (run(&trial)?.0, &self.program.name);
            if ours.verdict == Verdict::Ac || theirs.verdict == Verdict::Je {
                ours.verdict =
                    if theirs.verdict == Verdict::Je { Verdict::Je } else { Verdict::Wa };
                ours.message =
                    format!("{name} gives no answer, but {}: {}", theirs.verdict, theirs.message);
            }
            return Ok((None, ours));
        };
        let is_open = stated == Status::default() || stated.accepts(code.into());
        settings.expected.status = if is_open { Status::Is(code) } else { stated };
        let mut main = Vec::new();
        output.copy_to(0, &mut main)?;
        let is_text = |mode| {
            matches!(mode, Mode::Pattern | Mode::Contains) || mode == Mode::Json && code != 0
        };
        if case.answer.is_none() && settings.mode().is_some_and(is_text) {
            settings.checker = Checker::Compare(Rules::default());
        }
        let folder = tempfile::tempdir()?;
        let more_answers = &more_answers(case, &output, folder.path())?;
        let answer = Trial::from(case).answer.or(Some(Data::Bytes(&main)));
        let ours = run(&Trial { settings: &settings, answer, more_answers, ..trial })?.0;
        Ok((Some(theirs), ours))
    }

    /// Times both programs on the cases where they agreed. It is `None` if there is no such case.
    pub fn time(
        self,
        program: &Program,
        cases: &[Case],
        limit: Option<f64>,
    ) -> Result<Option<Against>> {
        let mut first = std::mem::take(&mut *lock(&self.pairs));
        let timed = cases.iter().filter_map(|case| Some((case, first.remove(&case.id)?)));
        let (cases, first): (Vec<_>, Vec<_>) = timed.unzip();
        let round = |number: usize| {
            parallel::map(self.judge.runner.jobs(), &cases, |index, case| {
                let (mut pair, other) = (Pair::default(), self.program_for(case)?);
                // Whichever runs second finds warmer caches, so they take turns.
                for side in [number + index, number + index + 1].map(|turn| turn % 2) {
                    pair[side] = (&timed_run(self.judge, [program, &other][side], case)?).into();
                }
                Ok(pair)
            })
        };
        (!cases.is_empty()).then(|| paired(&self.program.name, first, limit, &round)).transpose()
    }
}

/// The case's own further answers, with the other program's files for those that it lacks.
fn more_answers(case: &Case, theirs: &Output, folder: &Path) -> Result<Vec<(Channel, PathBuf)>> {
    let mut all = case.more_answers.clone();
    for (index, ((_, path), (_, bytes))) in all.iter_mut().zip(&theirs.more).enumerate() {
        if !path.exists() {
            *path = folder.join(index.to_string());
            files::write(path, bytes)?;
        }
    }
    Ok(all)
}

/// Runs a case that has been judged once more, for its times alone.
pub(super) fn timed_run(judge: &Judge, program: &Program, case: &Case) -> Result<CaseResult> {
    interrupt::check()?;
    let result = match case.checks_output() {
        true => judge.trial(program, &Trial::from(case).unchecked(), None)?,
        false => judge.run_again(program, case)?,
    };
    ensure!(result.verdict != Verdict::Je, "cannot time {}: {}", case.id, result.message);
    Ok(result)
}

/// The times of this program and of the other, in runs that follow each other.
pub type Pair = [Times; 2];

#[derive(Clone, Copy, Default)]
pub struct Times {
    cpu: f64,
    wall: f64,
}

impl From<&CaseResult> for Times {
    /// The wall time leaves out what is known to be a wait for a core.
    fn from(run: &CaseResult) -> Self {
        let own = run.slept_ms.map_or(f64::INFINITY, |slept| run.cpu_ms + slept + UNSEEN_SLEEP_MS);
        Self { cpu: run.cpu_ms, wall: run.wall_ms.min(own) }
    }
}

/// A run is sampled this often, so it may have slept for this long unseen.
const UNSEEN_SLEEP_MS: f64 = 10.0;
/// The interval is worked out only after these rounds. Each look errs at most once in 1,000 times
/// on either side, so all together raise fewer than one false alarm in 100.
const LOOKS: [usize; 6] = [3, 6, 12, 24, 48, 96];
/// The 99.9% quantile of Student's t, by its degrees of freedom.
const QUANTILES: [(f64, f64); 9] = [
    (2.0, 22.33),
    (3.0, 10.22),
    (4.0, 7.18),
    (5.0, 5.90),
    (7.0, 4.79),
    (10.0, 4.15),
    (15.0, 3.74),
    (30.0, 3.39),
    (60.0, 3.24),
];
/// Repeating does not average out what stays the same between runs, such as where code lies in memory.
const BIAS: f64 = 1.02;
/// An interval is never stated as wider than this factor on each side.
const WIDEST: f64 = 1000.0;
/// An open gate gets at least this many rounds, and more until this time has passed.
const GATE: (usize, Duration) = (12, Duration::from_secs(60));
/// With no gate, it gets at most this many rounds, and no more once this time has passed.
const REPORT: (usize, Duration) = (12, Duration::from_secs(2));
/// A program is slower than a saved time only if it still is after this many rounds.
const SAVED_ROUNDS: usize = 12;

/// Plays rounds until the interval lies on one side of `limit`, or a bound is reached. Each round
/// has a pair for each case.
pub fn paired(
    other: &str,
    first: Vec<Pair>,
    limit: Option<f64>,
    round: &dyn Fn(usize) -> Result<Vec<Pair>>,
) -> Result<Against> {
    let (started, mut rounds) = (Instant::now(), vec![first]);
    let (mut cpu, mut wall) = ([1.0; 3], [1.0; 3]);
    for look in LOOKS {
        while rounds.len() < look {
            rounds.push(round(rounds.len())?);
        }
        (cpu, wall) = (estimate(&rounds, |it| it.cpu), estimate(&rounds, |it| it.wall));
        let ([_, low, high], [wall_ratio, wall_low, wall_high]) = (cpu, wall);
        let (time, is_late) = (started.elapsed(), look >= GATE.0);
        let is_done = match limit {
            Some(limit) => {
                // Load makes the interval of the wall time wide, so a good ratio is enough there.
                let is_within =
                    high <= limit && if is_late { wall_ratio } else { wall_high } <= limit;
                low.max(wall_low) > limit || is_within || is_late && time > GATE.1
            }
            None => look >= REPORT.0 || time > REPORT.1,
        };
        if is_done {
            break;
        }
    }
    let runs = (rounds[0].len(), rounds.len());
    let by_cpu = compared(other, Clock::Cpu, cpu, runs, limit);
    let by_wall = compared(other, Clock::Wall, wall, runs, limit);
    let waits = by_wall.low > by_cpu.high.max(1.0) || by_wall.too_slow && !by_cpu.too_slow;
    Ok(if waits { by_wall } else { by_cpu })
}

/// The ratio, and the two ends of its interval. It needs three rounds.
fn estimate(rounds: &[Vec<Pair>], clock: fn(Times) -> f64) -> [f64; 3] {
    let total =
        |side: usize| rounds.iter().flatten().map(|pair| clock(pair[side])).sum::<f64>().max(1e-3);
    let (ratio, count) = (total(0) / total(1), rounds.len() as f64);
    let variances = Vec::from_iter((0..rounds[0].len()).map(|case| {
        let pairs = || rounds.iter().map(move |round| round[case].map(clock));
        let excess = || pairs().map(|[ours, theirs]| ours - ratio * theirs);
        let mean = excess().sum::<f64>() / count;
        excess().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0)
    }));
    let variance: f64 = variances.iter().sum();
    // This is the approximation of Welch and Satterthwaite.
    let freedom =
        (count - 1.0) * variance.powi(2) / variances.iter().map(|it| it * it).sum::<f64>();
    let quantile =
        QUANTILES.iter().rfind(|(least, _)| freedom >= *least).unwrap_or(&QUANTILES[0]).1;
    let error = (variance * count).sqrt() / total(0);
    let factor = ((quantile * error).exp() * BIAS).min(WIDEST);
    [ratio, ratio / factor, ratio * factor]
}

/// Compares with a saved total, which cannot be measured again. That is a sum of ordinary runs and
/// not of the best ones, so each case counts with its median CPU time. A wall time may be mostly
/// noise, so there the best one counts.
pub fn against_saved(
    (file, clock, saved): (&str, Clock, f64),
    first: Vec<f64>,
    limit: f64,
    round: &mut dyn FnMut() -> Result<Vec<f64>>,
) -> Result<Against> {
    let (saved, mut by_case) =
        (saved.max(1e-3), Vec::from_iter(first.into_iter().map(|it| vec![it])));
    loop {
        let rounds = by_case[0].len();
        let total = |rank: usize| by_case.iter().map(|times| times[rank]).sum::<f64>() / saved;
        let low = total(if clock == Clock::Cpu { (rounds - 1) / 2 } else { 0 });
        if low <= limit || rounds == SAVED_ROUNDS {
            let mean = (0..rounds).map(total).sum::<f64>() / rounds as f64;
            let (low, high) = (if low <= limit { total(0) / BIAS } else { low }, total(rounds - 1));
            let figures = [mean.max(low), low, high * BIAS];
            return Ok(compared(file, clock, figures, (by_case.len(), rounds), Some(limit)));
        }
        for (times, time) in by_case.iter_mut().zip(round()?) {
            times.insert(times.partition_point(|&other| other < time), time);
        }
    }
}

/// The ratio with its interval, and whether that lies above `max_slowdown`.
fn compared(
    other: &str,
    clock: Clock,
    [ratio, low, high]: [f64; 3],
    (cases, rounds): (usize, usize),
    max_slowdown: Option<f64>,
) -> Against {
    let (program, too_slow) = (other.to_owned(), max_slowdown.is_some_and(|most| low > most));
    Against { program, clock, ratio, low, high, cases, rounds, max_slowdown, too_slow }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::base::rng;

    /// In how many of 1,000 trials a gate at 1.2 fails. A run takes up to 40% longer by chance, and
    /// one in twenty takes three times as long.
    fn failures(work: f64, sleep: f64, cases: usize) -> usize {
        let drawn = Cell::new(0);
        let noisy = |time: f64| {
            let bits = rng::derive(7, "noise", drawn.replace(drawn.get() + 1));
            time * (1.0 + (bits % 400) as f64 / 1000.0)
                * if (bits >> 32).is_multiple_of(20) { 3.0 } else { 1.0 }
        };
        let run = |work: f64, sleep: f64| {
            let cpu = noisy(work);
            Times { cpu, wall: noisy(cpu) + sleep }
        };
        let pair = |size: f64| [run(work * size, sleep * size), run(size, 0.0)];
        let round = |_| Ok(Vec::from_iter((1..=cases).map(|size| pair(size as f64))));
        let fails = |_: &_| paired("old", round(0).unwrap(), Some(1.2), &round).unwrap().too_slow;
        (0..1000).filter(fails).count()
    }

    #[test]
    fn a_gate_catches_more_work_and_spares_the_same() {
        assert!(failures(1.5, 0.0, 10) >= 950);
        assert!(failures(1.0, 1.5, 10) >= 950);
        for cases in [1, 10] {
            assert!(failures(1.0, 0.0, cases) <= 2);
            assert!(failures(1.2, 0.0, cases) <= 10);
        }
    }

    /// Whether two cases are too slow, and after how many rounds. They take 50 each, and then `later`.
    fn with_saved(clock: Clock, saved: f64, later: &[[f64; 2]]) -> (bool, usize) {
        let mut later = later.iter().cycle();
        let mut round = || Ok(later.next().unwrap().to_vec());
        let found = against_saved(("saved", clock, saved), vec![50.0; 2], 1.2, &mut round).unwrap();
        assert!(found.low <= found.ratio && found.ratio <= found.high);
        (found.too_slow, found.rounds)
    }

    #[test]
    fn one_good_wall_time_of_each_case_clears_a_program() {
        let later = [[10.0, 90.0], [90.0, 21.0]];
        assert_eq!(with_saved(Clock::Wall, 30.0, &later), (false, 3));
        assert_eq!(with_saved(Clock::Wall, 20.0, &later), (true, 12));
    }

    #[test]
    fn a_saved_cpu_time_is_compared_with_the_usual_run() {
        assert_eq!(with_saved(Clock::Cpu, 30.0, &[[15.0, 15.0]]), (false, 2));
        let one_good = [[19.0, 19.0], [19.0, 19.0], [15.0, 15.0]];
        assert_eq!(with_saved(Clock::Cpu, 30.0, &one_good), (true, 12));
    }
}
