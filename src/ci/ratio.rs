//! Estimates how many times as long one program takes as another, with an interval.
//!
//! The ratio is that of the total times, by CPU time or, for a program that waits longer, by wall
//! time. Its error comes from how each case's runs vary from round to round, so cases that differ
//! from each other do not widen the interval.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::result::{Against, CaseResult, Clock};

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
