//! The search in one file. It tries single edits, the cheapest first. If none is a fix, it goes on from
//! the one that brought the outputs nearest to their answers, and at last drops the edits that a fix
//! does not need.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use anyhow::Result;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::edits::{self, Miss};
use super::outline::{Edit, Form, Outline};
use super::screen::{Batch, PROBED, Run, Screen, Test, WRONG};
use super::{borrow, pack};
use crate::base::digest::Digest;
use crate::program::{Built, Program};

/// A fix has at most so many edits.
const MOST_EDITS: usize = 5;
/// Several unusual edits can fit a few cases by chance. So those of a fix together cost at most this
/// much for each, and once more.
const AVERAGE_COST: usize = 30;
/// The edits of one text are tried in these thousandths of the budget. Only the first text gets all.
const PORTIONS: [usize; 4] = [25, 45, 70, 110];
/// So many statements are probed. Any others count as run.
const MOST_PROBES: usize = 200;
/// So many passing tests are probed and tried first.
const FIRST_TESTS: usize = 3;
/// After the test in focus, and again after the first tests, so many candidates go on.
const KEPT: [usize; 2] = [80, 16];
/// So many edits outside functions are tried on a text in C or C++, since each needs its own build.
const MOST_ALONE: usize = 6;
/// The count is what ends a search. This ends that of a program whose runs are very slow.
const MOST_CPU: Duration = Duration::from_secs(60);

/// Judges a candidate in earnest. If it fails, this may give the test on which it does.
pub type Confirm<'a, 't> = &'a dyn Fn(&Program) -> Result<Result<(), Option<Test<'t>>>>;

pub struct Search<'a, 't> {
    pub screen: Screen<'t>,
    pub donors: &'a [Outline<'a>],
    pub confirm: Confirm<'a, 't>,
    pub budget: usize,
    /// The lines that the diagnosis names are tried first.
    pub suspects: Vec<&'a str>,
    pub on_progress: &'a dyn Fn(usize),
}

/// A text from which the search may go on. The least is the most promising.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    /// This is the sum of the tests' distances, with a little added for each edit.
    distance: usize,
    cost: usize,
    edits: usize,
    /// So many of its failing tests have been in focus already.
    focused: usize,
    text: String,
}

/// A candidate that does better on the test in focus.
struct Hopeful {
    number: usize,
    distance: usize,
}

impl Search<'_, '_> {
    pub fn is_out_of_time(&self) -> bool {
        self.screen.cpu >= MOST_CPU
    }

    fn is_over(&self) -> bool {
        (self.on_progress)(self.screen.spent.min(self.budget));
        self.screen.spent >= self.budget || self.is_out_of_time()
    }

    /// Returns the text of the file with the fix made.
    pub fn run(&mut self, original: &str) -> Result<Option<String>> {
        let start = State { distance: 0, cost: 0, edits: 0, focused: 0, text: original.into() };
        let (mut open, mut seen) = (BTreeSet::from([start]), HashSet::new());
        while let Some(state) = open.pop_first().filter(|_| !self.is_over()) {
            if let Some(fixed) = self.expand(&state, &mut open, &mut seen)? {
                return self.reduced(original, fixed).map(Some);
            }
        }
        Ok(None)
    }

    /// Tries the edits of one text. Those that help without being a fix go into `open`.
    fn expand(
        &mut self,
        state: &State,
        open: &mut BTreeSet<State>,
        seen: &mut HashSet<Digest>,
    ) -> Result<Option<String>> {
        let outline = &Outline::new(self.screen.file, &state.text);
        let Some(Survey { runs, focus, surcharges }) = self.survey(outline, state)? else {
            return Ok(None);
        };
        let mut distances = Vec::from_iter(runs.iter().map(|run| run.distance));
        let total: usize = distances.iter().sum();
        open.insert(State { distance: total + WRONG, focused: state.focused + 1, ..state.clone() });
        let edits = self.edits(outline, &runs[focus], focus, &surcharges);
        let most = if state.edits == 0 { usize::MAX } else { (state.edits + 2) * AVERAGE_COST };
        let edits = edits.into_iter().take_while(|edit| state.cost + edit.cost <= most);
        let mut edits = edits.filter(|edit| {
            let text = edit.applied_to(&state.text);
            text != state.text && seen.insert(Digest::of((text, focus)))
        });
        let is_first = state.edits + state.focused == 0;
        for portion in &PORTIONS[..PORTIONS.len() - usize::from(!is_first)] {
            let count = (self.budget * portion / 1000 / self.screen.weight()).max(1);
            let edits = Vec::from_iter(edits.by_ref().take(count));
            if edits.is_empty() || self.is_over() {
                break;
            }
            let batch = self.screen.prepare(outline, &edits)?;
            let mut hopefuls = self.hopefuls(&batch, focus, &distances)?;
            while let Some(best) = hopefuls.first().filter(|it| it.distance == 0 && !self.is_over())
            {
                let (number, known) = (best.number, self.screen.tests.len());
                let text = edits[number].applied_to(&state.text);
                if self.is_fix(text.clone())? {
                    return Ok(Some(text));
                } else if known == self.screen.tests.len() {
                    hopefuls.remove(0);
                    continue;
                }
                // The test that refuted one candidate may refute the others too, and more cheaply.
                distances.push(2 * WRONG);
                let numbers = Vec::from_iter(hopefuls.iter().map(|it| it.number));
                for (hopeful, runs) in
                    hopefuls.iter_mut().zip(self.screen.run(&batch, &numbers, &[known])?)
                {
                    hopeful.distance +=
                        runs[0].distance.max(WRONG * usize::from(hopeful.number == number));
                }
                hopefuls.sort_by_key(|it| (it.distance, it.number));
            }
            let total: usize = distances.iter().sum();
            hopefuls.retain(|it| it.distance < total && state.edits + 1 < MOST_EDITS);
            for Hopeful { number, distance } in hopefuls.iter().take(3) {
                let (cost, text) =
                    (state.cost + edits[*number].cost, edits[*number].applied_to(&state.text));
                let distance = distance + cost * self.screen.tests.len() / 2;
                open.insert(State { distance, cost, edits: state.edits + 1, focused: 0, text });
            }
            // One edit that is a fix is worth the whole search, but a later step need only be good.
            if !is_first && hopefuls.first().is_some_and(|it| it.distance + WRONG <= total) {
                break;
            }
        }
        Ok(None)
    }

    /// Runs a text on every test, and finds which statements the test in focus reaches. There is nothing
    /// to go on with if no failing test is left to focus on.
    fn survey(&mut self, outline: &Outline, state: &State) -> Result<Option<Survey>> {
        let probe = self.screen.driver.as_ref().map(|driver| driver.probe);
        let probes = (0..outline.statements.len()).filter_map(|index| {
            let is_wanted = outline.statements[index].form != Form::Declaration;
            Some((index, outline.add(index, probe.filter(|_| is_wanted)?, false, 0)?))
        });
        let (probed, mut edits): (Vec<_>, Vec<_>) = probes.take(MOST_PROBES).unzip();
        edits.push(Edit::new(0..0, "", 0));
        let batch = self.screen.prepare(outline, &edits)?;
        let all = Vec::from_iter(0..self.screen.tests.len());
        let runs = self.screen.run(&batch, &[probed.len()], &all)?.remove(0);
        let (passing, failing): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|&&it| runs[it].distance == 0);
        let is_unusable = failing.is_empty() || runs.iter().all(|run| run.status < 0);
        if is_unusable && state.edits == 0 && self.screen.driver.take().is_some() {
            // The program does not behave under the driver as it does by itself.
            self.budget += std::mem::take(&mut self.screen.spent);
            return self.survey(outline, state);
        }
        let Some(&focus) = failing.get(state.focused) else { return Ok(None) };
        self.set_limits(&runs);
        let tests = [&[focus], &passing[..passing.len().min(FIRST_TESTS)]].concat();
        let reached = self.screen.run(&batch, &Vec::from_iter(0..probed.len()), &tests)?;
        let mut surcharges = vec![Some(0); outline.statements.len()];
        for (index, runs) in probed.into_iter().zip(reached) {
            // A statement that passing tests run too is less likely to be the fault.
            let is_reached = runs[0].status == PROBED || runs[0].status < 0;
            let passes = runs[1..].iter().filter(|run| run.status == PROBED).count();
            surcharges[index] = is_reached.then_some(2 * passes);
        }
        for (index, statement) in outline.statements.iter().enumerate() {
            let is_dead = statement.parent.is_some_and(|parent| surcharges[parent].is_none());
            surcharges[index] = surcharges[index].filter(|_| !is_dead);
        }
        Ok(Some(Survey { runs, focus, surcharges }))
    }

    /// Many candidates loop for ever, so each gets little more time than the program itself needs.
    fn set_limits(&mut self, runs: &[Run]) {
        let Some(driver) = &self.screen.driver else { return };
        let ended = runs.iter().filter(|run| run.status == 0);
        let longest = ended.map(|run| run.cpu_ms).max().unwrap_or(0);
        for (test, run) in self.screen.tests.iter_mut().zip(runs) {
            let needed = if run.status == 0 { run.cpu_ms } else { longest };
            test.limit_ms = driver.least_ms + 4 * needed + test.input.len() as u64 / 1000;
        }
    }

    /// All the edits that could change the run of the test in focus, the cheapest first.
    fn edits(
        &self,
        outline: &Outline,
        run: &Run,
        focus: usize,
        surcharges: &[Option<usize>],
    ) -> Vec<Edit> {
        let miss = Miss { output: &run.output, answer: &self.screen.tests[focus].answer };
        let mut all = edits::all(outline, self.screen.file, &miss);
        all.extend(borrow::all(outline, self.donors, &|index| surcharges[index].is_some()));
        let Outline { code, owners, .. } = outline;
        all.retain_mut(|edit| {
            // An edit counts for the statements at both its ends, since it may move one of them.
            let first = code.tokens.partition_point(|token| token.range.end < edit.range.start);
            let last = code.tokens.partition_point(|token| token.range.start <= edit.range.end);
            let ends =
                [first, first + 1, last.saturating_sub(1)].into_iter().filter(|&at| at < last);
            let own = ends.filter_map(|at| owners[at].map_or(Some(0), |index| surcharges[index]));
            let line_start = code.text[..edit.range.start].rfind('\n').map_or(0, |at| at + 1);
            let line = code.text[line_start..].lines().next().unwrap_or_default();
            let is_suspect = self.suspects.is_empty() || self.suspects.contains(&line.trim());
            own.max()
                .map(|surcharge| edit.cost += surcharge + 4 * usize::from(!is_suspect))
                .is_some()
        });
        all.sort_by_key(|edit| (edit.cost, edit.range.start));
        if self.screen.driver.is_some() && self.screen.program.is_c() {
            let mut alone = 0..MOST_ALONE;

            all.retain(|edit| pack::site_of(outline, edit).is_some() || alone.next().is_some());
        }
        all
    }

    /// The candidates that do better on the test in focus, with the best over all tests first.
    /// `distances` are those of the text as it is.
    fn hopefuls(
        &mut self,
        batch: &Batch,
        focus: usize,
        distances: &[usize],
    ) -> Result<Vec<Hopeful>> {
        let mut others = Vec::from_iter((0..distances.len()).filter(|&test| test != focus));
        // A passing test and a failing one take turns, so that the first few rule out most candidates.
        let rank = |test: usize| {
            distances[..test].iter().filter(|it| (**it == 0) == (distances[test] == 0)).count()
        };
        others.sort_by_key(|&test| rank(test));
        let (first, rest) = others.split_at(others.len().min(FIRST_TESTS));
        let mut hopefuls =
            Vec::from_iter((0..batch.edits.len()).map(|number| Hopeful { number, distance: 0 }));
        let kept = KEPT.map(|most| (most * 4 / (3 + self.screen.weight())).max(3));
        for (tests, most) in [(&[focus][..], kept[0]), (first, kept[1]), (rest, usize::MAX)] {
            let numbers = Vec::from_iter(hopefuls.iter().map(|it| it.number));
            let mut runs = self.screen.run(batch, &numbers, tests)?.into_iter();
            hopefuls.retain_mut(|hopeful| {
                hopeful.distance +=
                    runs.next().iter().flatten().map(|run| run.distance).sum::<usize>();
                tests != [focus] || hopeful.distance < distances[focus]
            });
            hopefuls.sort_by_key(|it| (it.distance, it.number));
            // Those that have passed every test so far get more room.
            let flawless = hopefuls.iter().filter(|it| it.distance == 0).count();
            hopefuls.truncate(flawless.clamp(most, most.saturating_mul(3)));
        }
        Ok(hopefuls)
    }

    /// Builds and judges a text as any program is. A test that it fails joins those of the screen.
    fn is_fix(&mut self, text: String) -> Result<bool> {
        let Built::Ready(program) = self.screen.build(text)? else { return Ok(false) };
        let Err(failed) = (self.confirm)(&program)? else { return Ok(true) };
        // Fresh inputs are costly, and nothing else would end a long run of such candidates soon.
        self.screen.spent += self.budget / 100;
        let tests = &mut self.screen.tests;
        let is_new = |new: &Test| {
            new.case.is_none()
                || tests.iter().all(|it| it.case.map(|it| &it.id) != new.case.map(|it| &it.id))
        };
        let can_run = |new: &Test| self.screen.driver.is_none() || new.is_plain();
        let new = failed.filter(|new| is_new(new) && can_run(new));
        tests.extend(new);
        Ok(false)
    }

    /// Undoes each changed line that the fix does not need.
    fn reduced(&mut self, original: &str, mut fixed: String) -> Result<String> {
        let old = Vec::from_iter(original.split_inclusive('\n'));
        let mut needed = 0;
        loop {
            let new = Vec::from_iter(fixed.split_inclusive('\n'));
            let changes = changed_lines(&old, &new);
            let Some(change) =
                changes.get(needed).filter(|_| changes.len() > 1 && needed < 2 * MOST_EDITS)
            else {
                return Ok(fixed);
            };
            let (before, after) =
                (&new[..change.new_range().start], &new[change.new_range().end..]);
            let without = [before, &old[change.old_range()], after].concat().concat();
            match self.is_fix(without.clone())? {
                true => fixed = without,
                false => needed += 1,
            }
        }
    }
}

/// What is known of a text before its edits are tried.
struct Survey {
    /// This has the text's run on each test.
    runs: Vec<Run>,
    /// The edits are first tried on this failing test.
    focus: usize,
    /// For each statement this has what is added to the cost of its edits, if that test reaches it.
    surcharges: Vec<Option<usize>>,
}

/// The differences between two lists of lines. Lines that change one for one are each a difference.
pub fn changed_lines(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut changes = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, before, after) = change.as_tag_tuple();
        if tag == DiffTag::Replace && before.len() == after.len() {
            let one = |(old_index, new_index)| DiffOp::Replace {
                old_index,
                old_len: 1,
                new_index,
                new_len: 1,
            };
            changes.extend(before.zip(after).map(one));
        } else if tag != DiffTag::Equal {
            changes.push(change);
        }
    }
    changes
}
