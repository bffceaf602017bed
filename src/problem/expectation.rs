//! What a known solution should get, and whether it did.

use std::collections::BTreeSet;
use std::fmt;

use globset::{GlobBuilder, GlobMatcher};

use super::names::folders_of;
use crate::base::units::format_number;
use crate::result::{CaseResult, Judgement, Verdict};

/// Scores are rounded for showing, so one within this of a bound meets it.
const SCORE_SLACK: f64 = 0.005;

/// A set of cases: those whose id, or a folder above them, has a name or matches a pattern.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    name: String,
    pattern: Option<GlobMatcher>,
}

impl Scope {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), pattern: None }
    }

    /// `*` stays within one folder, and `{a,b}` gives alternatives.
    pub fn pattern(text: &str) -> Result<Self, globset::Error> {
        let name = text.trim_end_matches('/');
        let glob = GlobBuilder::new(name).literal_separator(true).empty_alternates(true).build()?;
        Ok(Self { name: name.to_owned(), pattern: Some(glob.compile_matcher()) })
    }

    /// The name is empty for the whole problem.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn covers(&self, id: &str) -> bool {
        folders_of(id).chain([id]).any(|path| self.is(path))
    }

    fn is(&self, path: &str) -> bool {
        path == self.name || self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(path))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub scope: Scope,
    /// Every case that ran must get one of these. An empty set permits anything.
    pub permitted: BTreeSet<Verdict>,
    /// Some case must get one of these. An empty set asks for nothing.
    pub required: BTreeSet<Verdict>,
    /// Whether any verdict is permitted after a first failure that is.
    pub first_failure_decides: bool,
    pub score: Option<ExpectedScore>,
    /// Some case's message must hold this.
    pub message: Option<String>,
    /// Whether these runs have no say in the time limit.
    pub untimed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExpectedScore {
    /// The range includes both ends.
    Between(f64, f64),
    /// The score is less than full points.
    Partial,
}

impl Expectation {
    /// Expects that the cases in `scope`, taken as a run, get one of `verdicts`.
    pub fn of_run(scope: Scope, verdicts: &[Verdict]) -> Self {
        let listed = verdicts.iter().copied();
        let may_pass = verdicts.contains(&Verdict::Ac);
        Self {
            scope,
            permitted: listed.clone().chain([Verdict::Ac]).collect(),
            required: listed.filter(|_| !may_pass).collect(),
            first_failure_decides: true,
            ..Self::default()
        }
    }

    /// Whether the case is in scope, by its id or by any of its groups.
    pub fn covers(&self, case: &CaseResult) -> bool {
        self.scope.covers(&case.id) || case.groups().any(|group| self.scope.is(group))
    }

    /// Whether it asks for nothing.
    pub(super) fn is_empty(&self) -> bool {
        self.permitted.is_empty()
            && self.required.is_empty()
            && self.score.is_none()
            && self.message.is_none()
    }

    pub(super) fn demands_all_accepted(&self) -> bool {
        self.scope.name.is_empty() && self.permitted.iter().eq([&Verdict::Ac])
    }

    /// Gives words such as `WA`, or `TLE or RE on large`.
    pub fn describe(&self) -> String {
        let verdicts = if self.required.is_empty() { &self.permitted } else { &self.required };
        let mut wishes: Vec<String> = self.score.iter().map(ToString::to_string).collect();
        if !verdicts.is_empty() {
            wishes.insert(0, either(verdicts));
        }
        wishes.extend(self.message.iter().map(|message| format!("the message {message:?}")));
        let place = if self.scope.name.is_empty() { "" } else { " on " };
        format!("{}{place}{}", wishes.join(" and "), self.scope.name)
    }

    /// Why a run on all cases falls short of this, if it does.
    pub fn unmet(&self, judgement: &Judgement) -> Option<String> {
        let counts = |case: &&CaseResult| self.covers(case) && case.xfail.is_none();
        let cases: Vec<_> = judgement.cases.iter().filter(counts).collect();
        let shortfall = if judgement.verdict == Verdict::Ce {
            (!self.permitted.contains(&Verdict::Ce)).then(|| "it does not compile".to_owned())
        } else if cases.is_empty() {
            Some("no case has that name".to_owned())
        } else {
            self.wrong_verdict(&cases)
                .or_else(|| self.wrong_score(judgement))
                .or_else(|| self.missing_message(&cases))
        };
        shortfall.map(|shortfall| format!("expected {}, but {shortfall}", self.describe()))
    }

    /// Why a run on only some cases falls short of this, whatever the others would get.
    pub fn unmet_in_part(&self, judgement: &Judgement) -> Option<String> {
        let is_broken = |case: &CaseResult| self.covers(case) && case.verdict == Verdict::Je;
        // Another case may be the first to fail.
        let is_open = self.first_failure_decides
            && self.permitted.iter().any(|&verdict| verdict != Verdict::Ac)
            && !judgement.cases.iter().any(is_broken)
            || !judgement.cases.iter().any(|case| self.covers(case));
        let lenient =
            Self { required: BTreeSet::new(), score: None, message: None, ..self.clone() };
        lenient.unmet(judgement).filter(|_| !is_open || judgement.verdict == Verdict::Ce)
    }

    fn wrong_verdict(&self, cases: &[&CaseResult]) -> Option<String> {
        let got = |case: &&CaseResult| format!("got {} on {}", case.verdict, case.id);
        if let Some(broken) = cases.iter().find(|case| case.verdict == Verdict::Je) {
            return Some(got(broken));
        }
        let mut ran = cases.iter().filter(|case| case.verdict != Verdict::Skip);
        let first_failure = cases.iter().find(|case| case.verdict.is_failure());
        let forbidden = |case: &&&CaseResult| {
            !self.permitted.is_empty() && !self.permitted.contains(&case.verdict)
        };
        let offender = match self.first_failure_decides {
            true => first_failure.filter(forbidden),
            false => ran.clone().find(forbidden),
        };
        if offender.is_some()
            || self.required.is_empty()
            || ran.any(|case| self.required.contains(&case.verdict))
        {
            return offender.map(got);
        }
        Some(first_failure.map_or_else(|| "it passed every case".to_owned(), got))
    }

    fn wrong_score(&self, judgement: &Judgement) -> Option<String> {
        let expected = self.score?;
        let groups = judgement.groups.iter().filter(|group| self.scope.is(&group.name));
        let mut scores: Vec<_> =
            groups.filter_map(|group| group.score.zip(group.max_score)).collect();
        // The score of a package's `secret` folder is the score of the run.
        if self.scope.name.is_empty() || self.scope.name == "secret" && scores.is_empty() {
            scores =
                judgement.score.map(|score| (score, judgement.max_score)).into_iter().collect();
        }
        if scores.is_empty() {
            return Some("no group of that name has a score".to_owned());
        }
        let (score, _) = scores.into_iter().find(|&(score, most)| match expected {
            ExpectedScore::Between(low, high) => {
                !(low - SCORE_SLACK..=high + SCORE_SLACK).contains(&score)
            }
            ExpectedScore::Partial => score >= most,
        })?;
        Some(format!("it scored {}", format_number(score, 6)))
    }

    fn missing_message(&self, cases: &[&CaseResult]) -> Option<String> {
        let wanted = self.message.as_deref()?;
        let said = cases.iter().any(|case| match &case.found_messages {
            Some(found) => found.iter().any(|found| found == wanted),
            None => case.message.contains(wanted),
        });
        (!said).then(|| "the checker never said so".to_owned())
    }
}

fn either(verdicts: &BTreeSet<Verdict>) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}

impl fmt::Display for ExpectedScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Between(low, high) if low == high => write!(f, "a score of {low}"),
            Self::Between(low, high) => write!(f, "a score from {low} to {high}"),
            Self::Partial => f.write_str("less than full points"),
        }
    }
}
