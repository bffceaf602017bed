//! Suggests a looser checker, and only one under which no plainly wrong program passes a case.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;

use crate::base::files;
use crate::base::text::Cleaned;
use crate::base::units::{KIB, MIB};
use crate::compare::{self, Extract, Mode, Rules};
use crate::problem::Case;
use crate::result::{Judgement, Verdict};

/// Of each input and answer, so much is tried. It is less than the judge keeps of an output.
pub const LONGEST_TEXT: usize = 16 * KIB as usize;
/// With more cases, or more bytes to search under `contains`, nothing is suggested.
const MOST_CASES: usize = 1000;
const MOST_SEARCHED: usize = 256 * MIB as usize;
const TOLERANCES: [f64; 3] = [1e-9, 1e-6, 1e-4];

/// A built-in checker that might take the place of a problem's own.
#[derive(Clone)]
pub struct Looser {
    pub rules: Rules,
    pub extract: Option<Extract>,
}

impl Looser {
    /// The part of a text that is compared.
    fn part(&self, text: &[u8]) -> Vec<u8> {
        self.extract.as_ref().map_or_else(|| text.to_vec(), |extract| extract.matches(text))
    }

    pub fn accepts(&self, answer: &[u8], output: &[u8]) -> bool {
        accepts(&self.rules, &self.part(answer), &self.part(output))
    }
}

fn accepts(rules: &Rules, answer: &[u8], output: &[u8]) -> bool {
    matches!(compare::accepts(rules, answer, output), Ok(true))
}

/// The start of a case's input and answer, and the rules that compare them.
pub struct Sample {
    pub rules: Rules,
    input: Vec<u8>,
    pub answer: Vec<u8>,
}

/// By id, the cases whose whole output is compared with an answer as text.
pub struct Samples<'a>(pub BTreeMap<&'a str, Sample>);

impl<'a> Samples<'a> {
    /// Holds none where the cases are too many to try.
    pub fn of(cases: &'a [Case]) -> Self {
        let sample = |case: &'a Case| {
            let rules = plain_rules(case)?;
            let answer = start(case.answer.as_ref()?, case.settings.has_verbatim_answer())?;
            let input = start(case.input(), case.settings.has_verbatim_input()).unwrap_or_default();
            Some((case.id.as_str(), Sample { rules, input, answer }))
        };
        let cases = if cases.len() <= MOST_CASES { cases } else { &[] };
        Self(cases.iter().filter_map(sample).collect())
    }

    /// Whether `looser` rejects each plainly wrong output that a case's own checker rejects: none at
    /// all, the input, another case's answer, and the answer with wrong numbers.
    pub fn are_safe_under(&self, looser: &Looser) -> bool {
        let answers = BTreeSet::from_iter(self.0.values().map(|sample| &sample.answer[..]));
        let all = Vec::from_iter(answers.iter().copied()).join(&b'\n');
        if looser.rules.mode == Mode::Contains && all.len() * self.0.len() > MOST_SEARCHED {
            return false;
        }
        // Where the answers are a few, such as yes and no, a program may print them all.
        let few = (answers.len() * 2 <= self.0.len() && answers.len() > 1).then_some(&all[..]);
        let others = answers.iter().copied().chain(few).chain([&b""[..]]);
        let others = Vec::from_iter(others.map(|text| (text, looser.part(text))));
        self.0.values().all(|Sample { rules, input, answer }| {
            let wanted = looser.part(answer);
            // A search that is refused proves nothing, so it counts as a pass.
            let slips = |output: &[u8], part: &[u8]| {
                compare::accepts(&looser.rules, &wanted, part).unwrap_or(true)
                    && !accepts(rules, answer, output)
            };
            let mut own = wrong_numbers(answer, &looser.rules).into_iter().chain([input.clone()]);
            !own.any(|output| slips(&output, &looser.part(&output)))
                && !others.iter().any(|(output, part)| slips(output, part))
        })
    }
}

fn plain_rules(case: &Case) -> Option<Rules> {
    case.settings.plain_rules().filter(|_| case.more_answers.is_empty())
}

fn start(path: &Path, is_verbatim: bool) -> Option<Vec<u8>> {
    let (file, mut start) = (files::open(path).ok()?, Vec::new());
    let file: Box<dyn Read> =
        if is_verbatim { Box::new(file) } else { Box::new(Cleaned::new(file)) };
    file.take(LONGEST_TEXT as u64).read_to_end(&mut start).ok().map(|_| start)
}

/// What a tolerance must not let through: the answer with 0 for every number, and with its largest
/// whole number off by one.
fn wrong_numbers(answer: &[u8], rules: &Rules) -> Vec<Vec<u8>> {
    if !rules.has_tolerance() {
        return Vec::new();
    }
    let answer = String::from_utf8_lossy(answer);
    let changed = |change: &dyn Fn(&str) -> Option<String>| {
        let word = |word: &str| change(word).unwrap_or_else(|| word.to_owned());
        Vec::from_iter(answer.split_whitespace().map(word)).join(" ").into_bytes()
    };
    let is_whole = |word: &&str| word.trim_start_matches('-').bytes().all(|it| it.is_ascii_digit());
    let largest = answer.split_whitespace().filter(is_whole).max_by_key(|word| word.len());
    let off_by_one = |word: &str| {
        let (start, last) = word.split_at_checked(word.len() - 1)?;
        Some(format!("{start}{}", last.parse::<u8>().ok()? ^ 1)).filter(|_| Some(word) == largest)
    };
    let zero =
        |word: &str| word.parse::<f64>().ok().filter(|it| *it != 0.0).map(|_| "0".to_owned());
    let unchanged = changed(&|_| None);
    [changed(&zero), changed(&off_by_one)].into_iter().filter(|it| *it != unchanged).collect()
}

/// Names the flag under which a wrong answer would pass, where its line ends or its last decimals
/// are all that is wrong. `cases` are all of the problem's, since a flag holds for them all.
pub fn suggest_flags(cases: &[Case], judgement: &mut Judgement) {
    let is_wrong = judgement.failures().any(|case| case.verdict == Verdict::Wa);
    if !is_wrong || cases.iter().any(|case| case.checks_output() && plain_rules(case).is_none()) {
        return;
    }
    let samples = std::cell::LazyCell::new(|| Samples::of(cases));
    let mut safety: Vec<(Rules, bool)> = Vec::new();
    for result in judgement.cases.iter_mut().filter(|it| it.verdict == Verdict::Wa) {
        // Only a near miss has a hint, and the others are not worth reading every case for.
        let Some(detail) = result.detail.as_mut().filter(|it| it.hint.is_some()) else { continue };
        let Some(sample) = samples.0.get(result.id.as_str()) else { continue };
        let [answer, output] = common_lines(&sample.answer, &detail.output);
        let Some((rules, advice)) = flag_that_accepts(&sample.rules, answer, output) else {
            continue;
        };
        if !safety.iter().any(|(known, _)| *known == rules) {
            safety.push((rules, samples.are_safe_under(&Looser { rules, extract: None })));
        }
        detail.advice = safety.contains(&(rules, true)).then_some(advice).or(detail.advice.take());
    }
}

/// Both texts whole, or of a long answer as many whole lines as were read.
fn common_lines<'t>(answer: &'t [u8], output: &'t [u8]) -> [&'t [u8]; 2] {
    if answer.len() < LONGEST_TEXT {
        return [answer, output];
    }
    let lines = memchr::memchr_iter(b'\n', answer).count();
    [answer, output].map(|text| {
        let kept = text.split_inclusive(|&byte| byte == b'\n').take(lines);
        &text[..kept.map(<[u8]>::len).sum()]
    })
}

fn flag_that_accepts(own: &Rules, answer: &[u8], output: &[u8]) -> Option<(Rules, String)> {
    if own.has_tolerance() || accepts(own, answer, output) {
        return None;
    }
    let lines = Rules { mode: Mode::Lines, ..*own };
    if own.mode == Mode::Exact && accepts(&lines, answer, output) {
        return Some((
            lines,
            "`--checker lines` ignores line ends and the spaces before them".into(),
        ));
    }
    let tokens = Rules { mode: Mode::Tokens, ..*own };
    let with = |it| Rules { absolute_tolerance: Some(it), relative_tolerance: Some(it), ..tokens };
    let tolerance = TOLERANCES.into_iter().find(|&it| accepts(&with(it), answer, output))?;
    let has_decimals = answer.contains(&b'.') || output.contains(&b'.');
    let advice =
        format!("if the problem allows so small an error, add `--tolerance {tolerance:e}`");
    (has_decimals && !accepts(&tokens, answer, output)).then(|| (with(tolerance), advice))
}
