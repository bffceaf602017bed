//! What one process that runs unit tests has found, and how each test ended.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::base::text::shorten;
use crate::base::units::format_time;
use crate::program::unit::Test;
use crate::result::Verdict;

const LONGEST_MESSAGE: usize = 300;
/// Each failure of a file or class takes a look at all tests, and a submission could forge any number.
/// Past this many, one counts against the test that ended just before it.
const MOST_HOLDERS: usize = 1000;
const LONGEST_TRACE: usize = 4000;

#[derive(Clone, Default)]
pub struct Ending {
    pub verdict: Verdict,
    pub message: String,
    pub trace: String,
    pub printed: String,
    pub cpu: Duration,
    pub was_skipped: bool,
    /// Whether the test passed with a value that equals everything.
    pub met_wildcard: bool,
    /// What a test that failed has earned of its points, from 0 to 1.
    pub share: Option<f64>,
}

impl Ending {
    pub fn new(verdict: Verdict, message: &str) -> Self {
        let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
        Self { verdict, message: shorten(&line, LONGEST_MESSAGE), ..Self::default() }
    }

    pub fn failure(verdict: Verdict, message: &str, trace: &str) -> Self {
        let message = if message.trim().is_empty() { "the test failed" } else { message };
        Self { trace: shorten(trace.trim(), LONGEST_TRACE), ..Self::new(verdict, message) }
    }

    /// The same ending, after as many seconds as a report says.
    pub fn timed(self, seconds: &str) -> Self {
        let cpu = Duration::try_from_secs_f64(seconds.parse().unwrap_or(0.0));
        Self { cpu: cpu.unwrap_or_default(), ..self }
    }

    pub fn skipped() -> Self {
        Self {
            was_skipped: true,
            ..Self::new(Verdict::Wa, "the test was skipped, which is no pass")
        }
    }

    pub fn too_slow(limit: Duration) -> Self {
        let message = format!("ran past the limit of {} of CPU time", format_time(limit));
        Self { cpu: limit, ..Self::new(Verdict::Tle, &message) }
    }

    pub fn is_pass(&self) -> bool {
        self.verdict == Verdict::Ac
    }

    /// Whether the test crashed or passed a limit, and so did not run to its end.
    pub fn was_stopped(&self) -> bool {
        !matches!(self.verdict, Verdict::Ac | Verdict::Wa)
    }

    pub fn is_failure(&self) -> bool {
        !self.is_pass() && !self.was_skipped
    }
}

/// What one process did. A reader calls `find` and `end`, and sets the next three fields.
#[derive(Default)]
pub struct Pass {
    /// The test, or whatever holds some, that had begun and not ended when the process did.
    pub open: Option<String>,
    /// Whether the runner came to its own end, so that a test with no result is one that it lacks.
    pub is_complete: bool,
    /// Why the runner cannot be used for these tests at all.
    pub refusal: Option<Refusal>,
    /// Whether a later runner in the table would run these very tests, and sooner.
    pub has_lighter_runner: bool,
    /// Why the report cannot be read.
    pub damage: Option<String>,
    /// The ending of all other tests, unless another process could still run them.
    pub rest: Option<Ending>,
    pub memory: u64,
    pub was_alone: bool,
    pub exited_cleanly: bool,
    /// The start and the end of standard error.
    pub stderr: Vec<u8>,
    /// The files in the working folder that were read, if this run lists the tests.
    pub files_read: BTreeSet<String>,
    found: Vec<Test>,
    /// Where each name is in `found`.
    found_at: HashMap<String, usize>,
    /// Each has the name of a test, or of a file or class for all its tests that had not ended.
    endings: Vec<(String, Ending)>,
    /// Where each name is in `endings`.
    places: HashMap<String, Vec<usize>>,
    holders_failed: usize,
}

pub enum Refusal {
    /// The runner is not installed, and this is the cure.
    Missing(String),
    /// The runner would pass over some of the tests.
    Unfit(String),
}

/// Whether `holder` names a file, a class or anything else that the test is in.
fn holds(holder: &str, test: &str) -> bool {
    test.strip_prefix(holder).is_some_and(|rest| holder.is_empty() || rest.starts_with(['/', ':']))
}

impl Pass {
    pub fn new(memory: u64, was_alone: bool, exited_cleanly: bool) -> Self {
        Self { memory, was_alone, exited_cleanly, ..Self::default() }
    }

    /// Notes that there is such a test. Only the first of one name counts.
    pub fn find(&mut self, test: Test) {
        if !self.found_at.contains_key(&test.name) {
            self.found_at.insert(test.name.clone(), self.found.len());
            self.found.push(test);
        }
    }

    /// Ends a test, or all those in a file or class that have not ended. Where all have, its failure
    /// is one of teardown, and the last of them answers for it.
    pub fn end(&mut self, mut name: String, ending: Ending) {
        if ending.is_failure() && !self.found_at.contains_key(&name) {
            self.holders_failed += 1;
            let is_flood = self.holders_failed > MOST_HOLDERS;
            let mut inside = self.found.iter().filter(|test| holds(&name, &test.name));
            if is_flood || inside.all(|test| self.places.contains_key(&test.name)) {
                let mut ended =
                    self.endings.iter().rev().take(if is_flood { 1 } else { usize::MAX });
                let last = ended.find(|(test, it)| holds(&name, test) && !it.was_skipped);
                name = last.map_or(name, |(test, _)| test.clone());
            }
        }
        self.places.entry(name.clone()).or_default().push(self.endings.len());
        self.endings.push((name, ending));
    }

    /// Notes that any test may have met a value that equals everything.
    pub fn allow_wildcards(&mut self) {
        self.endings.iter_mut().for_each(|(_, ending)| ending.met_wildcard = true);
    }

    pub fn found(&self) -> &[Test] {
        &self.found
    }

    pub fn has_found(&self, name: &str) -> bool {
        self.found_at.contains_key(name)
    }

    pub fn endings(&self) -> &[(String, Ending)] {
        &self.endings
    }

    /// The first ending that is the test's own, or a failure of something that holds it. A pass gives way
    /// to any later failure of the test's own.
    pub fn ending_of(&self, test: &str) -> Option<&Ending> {
        let places = |name: &str| self.places.get(name).into_iter().flatten().copied();
        let ending = |at: usize| &self.endings[at].1;
        let holders = test.match_indices(['/', ':']).map(|(at, _)| &test[..at]).chain([""]);
        let failures = holders.flat_map(places).filter(|&at| !ending(at).is_pass());
        let first = places(test).chain(failures).min().map(ending);
        let later = || places(test).map(ending).find(|it| it.is_failure());
        first
            .map(|it| if it.is_failure() { it } else { later().unwrap_or(it) })
            .or(self.rest.as_ref())
    }

    /// The ending of a listed test, which for its last run covers any more that the submission caused.
    pub fn result_of(&self, test: &Test) -> Option<&Ending> {
        let own = self.ending_of(&test.name)?;
        if own.is_pass() && test.is_last_run {
            let next = |name: &String| Test::next_run(name).filter(|it| self.has_found(it));
            for extra in std::iter::successors(next(&test.name), next) {
                let ending = self.ending_of(&extra)?;
                if ending.is_failure() {
                    return Some(ending);
                }
            }
        }
        Some(own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_ends_by_itself_or_by_an_earlier_failure_of_what_holds_it() {
        let mut pass = Pass::default();
        for name in ["a.py::T::first", "a.py::T::late", "a.py::Two::first"] {
            pass.find(Test { name: name.to_owned(), ..Test::default() });
        }
        for (name, verdict) in [
            ("a.py", Verdict::Ac),
            ("a.py::T::first", Verdict::Ac),
            ("a.py::T", Verdict::Re),
            ("a.py::T::late", Verdict::Wa),
        ] {
            pass.end(name.to_owned(), Ending::new(verdict, ""));
        }
        let verdict = |pass: &Pass, test| pass.ending_of(test).map(|ending| ending.verdict);
        assert_eq!(verdict(&pass, "a.py::T::first"), Some(Verdict::Ac));
        assert_eq!(verdict(&pass, "a.py::T::late"), Some(Verdict::Re));
        assert_eq!(verdict(&pass, "a.py::Two::first"), None);
        pass.end(String::new(), Ending::new(Verdict::Ce, ""));
        assert_eq!(verdict(&pass, "a.py::Two::first"), Some(Verdict::Ce));
    }

    #[test]
    fn the_last_test_answers_for_a_teardown_and_the_last_run_for_any_more() {
        let test =
            |name: &str| Test { name: name.to_owned(), is_last_run: true, ..Test::default() };
        let mut pass = Pass::default();
        for name in ["A/x#1", "A/y#1", "B/z#1", "B/z#2"] {
            pass.find(test(name));
        }
        for name in ["A/x#1", "A/y#1", "B/z#1"] {
            pass.end(name.to_owned(), Ending::new(Verdict::Ac, ""));
        }
        pass.end("A".to_owned(), Ending::new(Verdict::Re, ""));
        let verdict = |pass: &Pass, name| pass.result_of(&test(name)).map(|it| it.verdict);
        assert_eq!(verdict(&pass, "A/x#1"), Some(Verdict::Ac));
        assert_eq!(verdict(&pass, "A/y#1"), Some(Verdict::Re));
        assert_eq!(verdict(&pass, "B/z#1"), None);
        pass.end("B/z#2".to_owned(), Ending::new(Verdict::Wa, ""));
        assert_eq!(verdict(&pass, "B/z#1"), Some(Verdict::Wa));
    }
}
