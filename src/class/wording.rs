//! Notices when many students fail only in the text around the right values, such as a prompt.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::base::text::{self, some_of};
use crate::base::units::KIB;
use crate::compare::{self, Extract, Mode, Rules};
use crate::problem::{Case, Checker, Expected};
use crate::result::class::Class;
use crate::result::{CaseResult, Judgement, Verdict};

/// Less than the judge keeps of an output, so that a cut is always known.
const LONGEST_TEXT: u64 = 16 * KIB;
const MOST_CASES: usize = 1000;
/// So many students are worth a warning in any class, and so is a tenth of a class.
const MANY: usize = 10;

/// The checkers that are tried, strictest first: `kind`, and `extract`.
const LOOSER: [(&str, Mode, Option<&str>); 5] = [
    ("tokens", Mode::Tokens, None),
    ("contains", Mode::Contains, None),
    // What follows the last prompt.
    ("tokens", Mode::Tokens, Some(r"[^>:?\n]+\s*\z")),
    // The last number, and what follows it.
    ("tokens", Mode::Tokens, Some(r"-?\d+(\.\d+)?\D*\z")),
    ("tokens", Mode::Tokens, Some(r"-?\d+(\.\d+)?")),
];

/// The answers of one problem, and the looser checkers that still check all that varies in them.
pub struct Wording<'a> {
    answers: HashMap<&'a str, (Rules, Vec<u8>)>,
    looser: Vec<Looser>,
}

struct Looser {
    /// As they are written in `judge.toml`.
    keys: String,
    mode: Mode,
    ignore_case: bool,
    extract: Option<Extract>,
}

impl Looser {
    fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for (kind, mode, pattern) in LOOSER {
            let extract = pattern.and_then(|pattern| Extract::new(pattern).ok());
            let pattern = pattern.map(|it| format!(", extract = '{it}'")).unwrap_or_default();
            for (ignore_case, case) in [(false, ""), (true, ", ignore_case = true")] {
                let keys = format!("{{ kind = \"{kind}\"{pattern}{case} }}");
                all.push(Self { keys, mode, ignore_case, extract: extract.clone() });
            }
        }
        all
    }
}

impl<'a> Wording<'a> {
    pub fn of(cases: &'a [Case]) -> Self {
        let answer = |case: &'a Case| {
            let settings = &case.settings;
            let Checker::Compare(rules) = settings.checker else { return None };
            let is_plain = matches!(rules.mode, Mode::Lines | Mode::Exact | Mode::Tokens)
                && settings.extract.is_none()
                && settings.interactor.is_none()
                && settings.expected == Expected::default();
            let answer = text::read(case.answer.as_ref().filter(|_| is_plain)?, LONGEST_TEXT);
            Some((case.id.as_str(), (rules, answer.ok()?.into_bytes())))
        };
        let answers: HashMap<_, _> = cases.iter().take(MOST_CASES).filter_map(answer).collect();
        let texts: Vec<&[u8]> = answers.values().map(|(_, answer)| &answer[..]).collect();
        let mut looser = Looser::all();
        looser.retain(|it| it.extract.as_ref().is_none_or(|it| drops_only_wording(it, &texts)));
        Self { answers, looser }
    }

    /// The checkers that would accept most of this program's outputs, which now fail. Wording is
    /// wrong in nearly every case, whatever else is, while a stray value is wrong in a few.
    pub fn accepting(&self, judgement: &Judgement) -> Vec<String> {
        // Only the first failures keep their output, and those speak for the rest.
        let kept = Vec::from_iter(judgement.failures().filter(|case| case.detail.is_some()));
        let accepts = |looser: &&Looser| {
            let accepted = kept.iter().filter(|case| self.accepts(looser, case)).count();
            accepted * 2 > kept.len() + judgement.passed()
        };
        self.looser.iter().filter(accepts).map(|looser| looser.keys.clone()).collect()
    }

    fn accepts(&self, looser: &Looser, case: &CaseResult) -> bool {
        let (Some((rules, answer)), Some(detail)) = (self.answers.get(&*case.id), &case.detail)
        else {
            return false;
        };
        let ignore_case = rules.ignore_case || looser.ignore_case;
        let rules = Rules { mode: looser.mode, ignore_case, space_sensitive: false, ..*rules };
        let [answer, output] = [answer, &detail.output].map(|text| match &looser.extract {
            Some(extract) => extract.matches(text),
            None => text.clone(),
        });
        // Every output contains an empty answer.
        !answer.trim_ascii().is_empty()
            && case.verdict == Verdict::Wa
            && detail.output.len() as u64 <= LONGEST_TEXT
            && matches!(compare::compare(&rules, &answer[..], &output[..]), Ok(None))
    }
}

/// Whether what `extract` leaves out is the same words in every answer, and so tells nothing.
fn drops_only_wording(extract: &Extract, answers: &[&[u8]]) -> bool {
    let dropped = |answer: &&[u8]| -> BTreeSet<String> {
        let rest = String::from_utf8_lossy(&extract.without_matches(answer)).into_owned();
        rest.split_whitespace().map(str::to_owned).collect()
    };
    answers.iter().map(dropped).collect::<BTreeSet<_>>().len() == 1
}

/// Names, for each problem, the strictest checker that helps nearly as many as any.
/// A shard is too few to tell by.
pub fn warn(class: &mut Class) {
    let mut accepted: BTreeMap<&str, HashMap<&str, Vec<String>>> = BTreeMap::new();
    for student in class.students.iter().filter(|_| class.shard.is_none()) {
        for (problem, checkers) in &student.would_pass {
            let found = accepted.entry(problem).or_default();
            checkers.iter().for_each(|it| found.entry(it).or_default().push(student.who.label()));
        }
    }
    let (total, mut warnings) = (class.students.len(), Vec::new());
    for (problem, found) in accepted {
        let most = found.values().map(Vec::len).max().unwrap_or(0);
        let mut all = Looser::all().into_iter().filter_map(|it| found.get_key_value(&*it.keys));
        let best = all.find(|(_, who)| who.len() * 10 >= most * 9);
        let is_many = |number: usize| number >= MANY || number > 1 && number * MANY >= total;
        let Some((checker, students)) = best.filter(|(_, who)| is_many(who.len())) else {
            continue;
        };
        let problem = if problem.is_empty() { String::new() } else { format!(" {problem}") };
        warnings.push(format!(
            "{} of {total} students fail{problem} only in the text around the right values, in most \
             cases ({}); to accept those, grade again with this at the top of judge.toml, in place of any \
             other checker: checker = {checker}",
            students.len(),
            some_of(students)
        ));
    }
    class.warnings.retain(|other| !warnings.contains(other));
    class.warnings.splice(..0, warnings);
}
