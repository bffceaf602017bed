//! How unit tests ended.

use std::time::Duration;

use crate::base::text::shorten;
use crate::result::Verdict;

const LONGEST_MESSAGE: usize = 300;

#[derive(Clone)]
pub struct Ending {
    pub verdict: Verdict,
    pub message: String,
    pub trace: String,
    pub printed: String,
    pub cpu: Duration,
    pub was_skipped: bool,
}

impl Ending {
    pub fn new(verdict: Verdict, message: &str) -> Self {
        let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
        let (message, (trace, printed, cpu)) =
            (shorten(&line, LONGEST_MESSAGE), Default::default());
        Self { verdict, message, trace, printed, cpu, was_skipped: false }
    }

    pub fn skipped() -> Self {
        Self {
            was_skipped: true,
            ..Self::new(Verdict::Wa, "the test was skipped, which is no pass")
        }
    }
}

/// What one process did.
#[derive(Default)]
pub struct Pass {
    /// Each test's name, and a label whose parts `::` separates.
    pub found: Vec<(String, String)>,
    /// By the name of a test, or of a file or class for all its tests that had not ended.
    pub endings: Vec<(String, Ending)>,
    /// For all other tests, unless another process could still run them.
    pub rest: Option<Ending>,
    pub memory: u64,
    pub was_alone: bool,
}

impl Pass {
    pub fn ending_of(&self, test: &str) -> Option<&Ending> {
        let covers = |(name, ending): &&(String, Ending)| {
            let below = test.strip_prefix(name.as_str()).filter(|_| ending.verdict != Verdict::Ac);
            test == name || below.is_some_and(|it| name.is_empty() || it.starts_with(['/', ':']))
        };
        self.endings.iter().find(covers).map(|(_, ending)| ending).or(self.rest.as_ref())
    }
}
