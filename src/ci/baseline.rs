//! Judges a program against an earlier result, so that only what got worse counts.
//!
//! Noise only ever adds, so a case that seems slower or larger runs again alone and is cleared by
//! its best figures. CPU time hardly depends on load. Wall time does, so it counts only as far as
//! the program was seen asleep, or it exceeds what waiting for a core explains.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::against;
use super::stored::Stored;
use crate::base::text::natural_order;
use crate::base::units::{KIB, format_millis, format_number, format_size, millis};
use crate::base::{interrupt, parallel};
use crate::judge::Judge;
use crate::problem::Case;
use crate::program::{Built, Program};
use crate::result::{
    Against, CaseResult, Change, ChangeKind, Clock, Comparison, Points, Run, SET_KIND, Verdict,
};

const EXPLAINED: usize = 10;

pub struct Baseline {
    file: String,
    cases: HashMap<String, Earlier>,
    removed: Vec<Change>,
}

#[derive(Deserialize)]
struct Saved {
    cases: Vec<Earlier>,
}

#[derive(Deserialize)]
struct Earlier {
    id: String,
    verdict: Verdict,
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    points: Option<Points>,
    xfail: Option<String>,
}

impl Earlier {
    /// Whether the program itself failed the case. One that never ran excuses nothing, and nor does
    /// one that its `xfail` key excused.
    fn failed(&self) -> bool {
        self.verdict.is_failure()
            && self.xfail.is_none()
            && !matches!(self.verdict, Verdict::Ce | Verdict::Je)
    }

    fn usage(&self) -> Usage {
        Usage { cpu_ms: self.cpu_ms, wall_ms: self.wall_ms, memory_kib: self.memory_kib }
    }
}

/// The baseline of each problem in a saved result.
pub struct Baselines {
    file: String,
    by_name: HashMap<String, Baseline>,
}

impl Baselines {
    pub fn read(path: &Path, for_set: bool) -> Result<Self> {
        let stored = Stored::read(path)?;
        let file = stored.name.clone();
        let wanted = if for_set { "a set of problems" } else { "one problem" };
        ensure!(
            (stored.kind == SET_KIND) == for_set,
            "{file} holds a {} result; give the result of {wanted}",
            stored.kind
        );
        let members = stored.members()?.1.into_iter();
        let by_name = members.map(|(name, stored)| Ok((name, Baseline::read(stored)?)));
        Ok(Self { by_name: by_name.collect::<Result<_>>()?, file })
    }

    /// A problem that is new to the set has an empty baseline, which excuses nothing.
    pub fn take(&mut self, name: &str) -> Baseline {
        let empty =
            || Baseline { file: self.file.clone(), cases: HashMap::new(), removed: Vec::new() };
        self.by_name.remove(name).unwrap_or_else(empty)
    }
}

impl Baseline {
    fn read(stored: Stored) -> Result<Self> {
        let Saved { cases: saved } = stored.fields::<Run, _>()?;
        let file = stored.name;
        ensure!(!saved.is_empty(), "{file} has no cases; give the result of a whole run");
        let mut cases = HashMap::with_capacity(saved.len());
        for mut case in saved {
            let id = std::mem::take(&mut case.id);
            ensure!(!cases.contains_key(&id), "{file} has the case {id} twice; save it again");
            cases.insert(id, case);
        }
        Ok(Self { file, cases, removed: Vec::new() })
    }

    /// A warning, where the baseline says nothing about the cases or excuses them all.
    pub fn weakness(&self, cases: &[Case]) -> Option<String> {
        let earlier = || cases.iter().filter_map(|case| self.cases.get(&case.id));
        let what = match earlier().filter(|earlier| earlier.failed()).count() {
            0 if earlier().all(|it| it.verdict != Verdict::Ac && it.xfail.is_none()) => {
                "none of these cases ran"
            }
            failed if failed == cases.len() => "every one of these cases failed",
            _ => return None,
        };
        Some(format!("{what} in {}; check that it is the right baseline", self.file))
    }

    /// Whether a result is a failure that the baseline does not excuse.
    pub fn is_new_failure(&self, case: &CaseResult) -> bool {
        let is_known = self.cases.get(&case.id).is_some_and(Earlier::failed);
        case.verdict == Verdict::Je || (case.fails() && !is_known)
    }

    /// Compares each case, running those that seem slower or larger again. `results` holds one
    /// for each of `cases`, and gets the better figures.
    pub fn compare(
        self,
        judge: &Judge,
        built: &Built,
        cases: &[Case],
        results: &mut [CaseResult],
    ) -> Result<Comparison> {
        let mut changes = match built {
            Built::Ready(program) => {
                self.explain_new_failures(judge, program, cases, results)?;
                self.changes(judge, program, cases, results)?
            }
            Built::Failed(_) => Vec::new(),
        };
        changes.extend(self.removed);
        changes.sort_by_key(|change| change.kind);
        Ok(Comparison { file: self.file, changes })
    }

    /// Compares the total time of the cases that pass here and in the baseline, if there are any.
    pub fn time(
        &self,
        (judge, program): (&Judge, &Program),
        cases: &[Case],
        results: &[CaseResult],
        limit: f64,
    ) -> Result<Option<Against>> {
        let timed = Vec::from_iter(cases.iter().zip(results).filter_map(|(case, now)| {
            let earlier = self.cases.get(&case.id)?;
            ([earlier.verdict, now.verdict] == [Verdict::Ac; 2])
                .then(|| (case, earlier.usage(), now))
        }));
        if timed.is_empty() {
            return Ok(None);
        }
        let jobs = judge.runner.jobs();
        let round =
            || parallel::map(jobs, &timed, |_, it| against::timed_run(judge, program, it.0));
        let by_cpu = against::against_saved(
            (&self.file, Clock::Cpu, timed.iter().map(|(_, before, _)| before.cpu_ms).sum()),
            timed.iter().map(|(.., now)| now.cpu_ms).collect(),
            limit,
            &mut || Ok(round()?.iter().map(|run| run.cpu_ms).collect()),
        )?;
        if by_cpu.too_slow {
            return Ok(Some(by_cpu));
        }
        let mut load = Load::default();
        let by_wall = against::against_saved(
            (&self.file, Clock::Wall, timed.iter().map(|(_, before, _)| before.wall_ms).sum()),
            timed.iter().map(|(.., now)| now.wall_ms).collect(),
            limit,
            &mut || {
                let runs = round()?;
                load = load.worst(Load::measure());
                Ok(runs.iter().zip(&timed).map(|(run, it)| load.unhindered(it.1, run)).collect())
            },
        )?;
        Ok(Some(if by_wall.too_slow { by_wall } else { by_cpu }))
    }

    /// Only a run's first failures come with details, and those may all be known ones.
    fn explain_new_failures(
        &self,
        judge: &Judge,
        program: &Program,
        cases: &[Case],
        results: &mut [CaseResult],
    ) -> Result<()> {
        let new = cases.iter().zip(results).filter(|(_, now)| self.is_new_failure(now));
        for (case, now) in new.take(EXPLAINED).filter(|(_, now)| now.detail.is_none()) {
            let again = judge.run_again(program, case)?;
            if again.verdict == now.verdict {
                *now = again;
            }
        }
        Ok(())
    }

    fn changes(
        &self,
        judge: &Judge,
        program: &Program,
        cases: &[Case],
        results: &mut [CaseResult],
    ) -> Result<Vec<Change>> {
        let mut watchdog = Watchdog::new(judge, program);
        let mut changes = Vec::new();
        for (case, now) in cases.iter().zip(results) {
            let earlier = self.cases.get(&case.id);
            let mut found = Vec::from_iter(verdict_change(earlier, now));
            if let Some(earlier) = earlier.filter(|e| [e.verdict, now.verdict] == [Verdict::Ac; 2])
            {
                found.extend(score_change(earlier, now));
                found.extend(watchdog.confirm(case, earlier.usage(), now)?);
            }
            let change = |(kind, message)| Change { id: case.id.clone(), kind, message };
            changes.extend(found.into_iter().map(change));
        }
        Ok(changes)
    }

    /// Notes the baseline's cases that are not among `all` the cases of the problem.
    pub fn note_removed(&mut self, all: &[Case]) {
        let present: HashSet<_> = all.iter().map(|case| &case.id).collect();
        let gone = self.cases.iter().filter(|(id, _)| !present.contains(id));
        self.removed = gone
            .map(|(id, earlier)| Change {
                id: id.clone(),
                kind: ChangeKind::Removed,
                message: format!("was {}", earlier.verdict),
            })
            .collect();
        self.removed.sort_by(|a, b| natural_order(&a.id, &b.id));
    }
}

fn verdict_change(earlier: Option<&Earlier>, now: &CaseResult) -> Option<(ChangeKind, String)> {
    let kind = match (now.verdict, earlier) {
        (Verdict::Skip | Verdict::Je, _) => return None,
        _ if !now.counts() => return None,
        (Verdict::Ac, None) => ChangeKind::New,
        (Verdict::Ac, Some(earlier)) if earlier.failed() => ChangeKind::Fixed,
        (Verdict::Ac, Some(_)) => return None,
        (_, Some(earlier)) if earlier.failed() => ChangeKind::StillFailing,
        _ => ChangeKind::NewlyFailing,
    };
    let message = match earlier {
        None if kind == ChangeKind::NewlyFailing => format!("{}, a new case", now.verdict),
        Some(earlier) if earlier.verdict != now.verdict => {
            format!("{} → {}", earlier.verdict, now.verdict)
        }
        _ => now.verdict.to_string(),
    };
    Some((kind, message))
}

fn score_change(earlier: &Earlier, now: &CaseResult) -> Option<(ChangeKind, String)> {
    // A case that passes without a share has earned all that it is worth.
    let whole = Points::Share(1.0);
    let (before, after) = match (earlier.points.unwrap_or(whole), now.points.unwrap_or(whole)) {
        (Points::Score(before), Points::Score(after))
        | (Points::Share(before), Points::Share(after)) => (before, after),
        _ => return None,
    };
    let message = || format!("{} → {}", format_number(before, 6), format_number(after, 6));
    (after < before - 1e-9 * before.abs().max(1.0)).then(|| (ChangeKind::LowerScore, message()))
}

const TIME: Threshold = Threshold { ratio: 2.0, margin: 25.0 };
const MEMORY: Threshold = Threshold { ratio: 1.5, margin: 10.0 * 1024.0 };
const RERUNS: usize = 5;
/// With this many confirmed the gate is shut anyway, so each further suspect runs once more only.
const ENOUGH_CONFIRMED: usize = 20;

struct Threshold {
    ratio: f64,
    /// In milliseconds or KiB.
    margin: f64,
}

impl Threshold {
    fn passed(&self, before: f64, after: f64) -> bool {
        after > before * self.ratio && after > before + self.margin
    }
}

#[derive(Clone, Copy)]
pub struct Usage {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
}

pub struct Watchdog<'a> {
    judge: &'a Judge<'a>,
    program: &'a Program,
    confirmed: usize,
}

impl<'a> Watchdog<'a> {
    pub fn new(judge: &'a Judge<'a>, program: &'a Program) -> Self {
        Self { judge, program, confirmed: 0 }
    }

    /// How a passing case got worse, if it truly did. Nothing else may be running.
    pub fn confirm(
        &mut self,
        case: &Case,
        before: Usage,
        now: &mut CaseResult,
    ) -> Result<Vec<(ChangeKind, String)>> {
        let mut load = Load::default();
        let mut sleeps = Vec::from_iter(now.slept_ms);
        for _ in 0..if self.confirmed < ENOUGH_CONFIRMED { RERUNS } else { 1 } {
            if worsened(before, now, Load::default()).is_empty() {
                break;
            }
            interrupt::check()?;
            let again = self.judge.run_again(self.program, case)?;
            // A run that failed stopped early or late, so its figures prove nothing.
            if again.verdict == Verdict::Ac {
                now.cpu_ms = now.cpu_ms.min(again.cpu_ms);
                now.wall_ms = now.wall_ms.min(again.wall_ms);
                now.memory_kib = now.memory_kib.min(again.memory_kib);
                // Sampling errs both ways, so this is a median.
                sleeps.extend(again.slept_ms);
                sleeps.sort_by(f64::total_cmp);
                now.slept_ms = sleeps.get(sleeps.len() / 2).copied();
            }
            if TIME.passed(before.wall_ms, now.wall_ms) && !TIME.passed(before.cpu_ms, now.cpu_ms) {
                load = load.worst(Load::measure());
            }
        }
        let changes = worsened(before, now, load);
        self.confirmed += usize::from(!changes.is_empty());
        Ok(changes)
    }
}

fn worsened(before: Usage, now: &CaseResult, load: Load) -> Vec<(ChangeKind, String)> {
    let slower = |clock, before, after| {
        let (before, after) = (format_millis(before), format_millis(after));
        (ChangeKind::Slower, format!("{clock} time {before} → {after}"))
    };
    let mut changes = Vec::new();
    if TIME.passed(before.cpu_ms, now.cpu_ms) {
        changes.push(slower("CPU", before.cpu_ms, now.cpu_ms));
    } else if TIME.passed(before.wall_ms, load.unhindered(before, now)) {
        changes.push(slower("wall", before.wall_ms, now.wall_ms));
    }
    if MEMORY.passed(before.memory_kib as f64, now.memory_kib as f64) {
        let [before, after] =
            [before.memory_kib, now.memory_kib].map(|kib| format_size(kib.saturating_mul(KIB)));
        changes.push((ChangeKind::Larger, format!("memory {before} → {after}")));
    }
    changes
}

/// How long a thread that wants to run is kept waiting on this machine just now.
#[derive(Clone, Copy, Default)]
pub struct Load {
    /// Time spent waiting, for each unit of time spent running.
    stretch: f64,
    longest_wait_ms: f64,
}

impl Load {
    /// Spins for a moment, and takes each jump of the clock for time spent off the core.
    pub fn measure() -> Self {
        const RUNNING: Duration = Duration::from_millis(15);
        const JUMP: Duration = Duration::from_micros(200);
        let [mut ran, mut waited, mut longest] = [Duration::ZERO; 3];
        let mut last = Instant::now();
        while ran < RUNNING && waited < 100 * RUNNING {
            let step = last.elapsed();
            last += step;
            *if step < JUMP { &mut ran } else { &mut waited } += step;
            longest = longest.max(step);
        }
        Self { stretch: millis(waited) / millis(ran).max(1.0), longest_wait_ms: millis(longest) }
    }

    pub fn worst(self, other: Self) -> Self {
        Self {
            stretch: self.stretch.max(other.stretch),
            longest_wait_ms: self.longest_wait_ms.max(other.longest_wait_ms),
        }
    }

    /// The least wall time that a run would have taken with the machine to itself.
    pub fn unhindered(self, before: Usage, now: &CaseResult) -> f64 {
        // A program that kept several cores busy before would do so again.
        let cores = (before.cpu_ms / before.wall_ms).max(1.0);
        let seen = now.wall_ms.min(now.cpu_ms / cores + now.slept_ms.unwrap_or(0.0));
        // This is twice the wait to be expected for so much work, since a sample of the load is rough.
        let explained = 2.0 * (now.cpu_ms * self.stretch + self.longest_wait_ms);
        seen.max(now.wall_ms - explained)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(before: [f64; 3], after: [f64; 3], load: Load) -> Vec<String> {
        let before = Usage { cpu_ms: before[0], wall_ms: before[1], memory_kib: before[2] as u64 };
        let now = serde_json::from_value(serde_json::json!({
            "id": "a", "group": "", "verdict": "AC", "message": "",
            "cpu_ms": after[0], "wall_ms": after[1], "memory_kib": after[2] as u64,
            "time_limit_ms": 2000, "memory_limit_kib": 262144,
        }));
        worsened(before, &now.unwrap(), load).into_iter().map(|(_, message)| message).collect()
    }

    #[test]
    fn both_thresholds_must_be_passed() {
        let idle = Load::default();
        assert!(changes([1.0, 1.0, 1e3], [20.0, 20.0, 9e3], idle).is_empty());
        assert!(changes([500.0, 500.0, 1e5], [900.0, 900.0, 1.4e5], idle).is_empty());
        assert_eq!(
            changes([1.0, 1.0, 1024.0], [50.0, 50.0, 20480.0], idle),
            ["CPU time 1.0 ms → 50 ms", "memory 1 MiB → 20 MiB"]
        );
    }

    #[test]
    fn load_excuses_waiting_for_a_core_but_not_sleeping() {
        let busy = Load { stretch: 3.0, longest_wait_ms: 8.0 };
        assert!(changes([20.0, 21.0, 1e3], [22.0, 130.0, 1e3], busy).is_empty());
        assert!(changes([400.0, 100.0, 1e3], [400.0, 450.0, 1e3], busy).is_empty());
        assert_eq!(changes([1.0, 1.0, 1e3], [1.0, 52.0, 1e3], busy), ["wall time 1.0 ms → 52 ms"]);
    }
}
