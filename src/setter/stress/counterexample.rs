//! A run of a program on a made input: whether and how it fails, and how it is saved as a case.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::base::digest::Digest;
use crate::base::text::pattern::regex;
use crate::base::units::format_number;
use crate::base::{files, interrupt};
use crate::judge::make::MoreAnswers;
use crate::judge::mistake::Seen;
use crate::judge::{Data, Judge, Trial};
use crate::problem::{Action, Channel, Checker, Problem, Settings};
use crate::program::Program;
use crate::result::{CaseResult, Detail, Points, Verdict};

/// The group to which `--save` adds a case.
pub const SAVED_GROUP: &str = "stress";
/// Scores that differ by less than this share come from rounding.
const SCORE_NOISE: f64 = 1e-6;
/// An error is gross if the output is still wrong under this many times the tolerance.
const GROSS: f64 = 10.0;

regex! {
    /// Matches the name of an error in a runtime's report. Python and Java exit with status 1
    /// whatever was raised, and a sanitizer whatever it found, so the status alone does not tell
    /// crashes apart.
    ERROR_NAME = r"\b[A-Z]\w*(Error|Exception)\b|Sanitizer: [a-zA-Z-]+|instance of '[\w:]+'|panicked at \S+"
}

/// An input with its right answers.
#[derive(Clone)]
pub struct Sample {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub more_answers: MoreAnswers,
    pub settings: Arc<Settings>,
    /// The group whose generator made the input.
    pub group: Option<String>,
    /// The file that the input comes from, under whose name the program gets it.
    pub file: Option<PathBuf>,
}

impl Sample {
    pub(super) fn trial(&self) -> Trial<'_> {
        let (input, answer) = (Data::Bytes(&self.input), Data::Bytes(&self.answer));
        Trial {
            destination: self.file.as_deref(),
            ..Trial::new(&self.settings, input, Some(answer))
        }
    }

    /// Writes the case to the folder of `group`, and returns the path of its input. The name comes
    /// from the input, so saving twice makes one case. A file that holds anything else is left alone.
    pub fn save(&self, problem: &Problem, group: &str) -> Result<PathBuf> {
        let folder = home(problem)?.join(group);
        let mut endings = vec![("ans".to_owned(), &self.answer)];
        for (channel, bytes) in &self.more_answers {
            match channel {
                Channel::Stderr if bytes.is_empty() => {}
                Channel::Stderr => endings.push(("err".to_owned(), bytes)),
                Channel::File(name) => endings.push((format!("outputs/{}", name.display()), bytes)),
            }
        }
        // The input goes last, so that an interruption leaves no input without its answers.
        endings.push(("in".to_owned(), &self.input));
        let hash = Digest::of_bytes(&self.input).to_string();
        let mut name = hash[..8].to_owned();
        for copy in 2.. {
            let is_free = |(ending, bytes): &(String, &Vec<u8>)| {
                let path = folder.join(format!("{name}.{ending}"));
                path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|held| held == **bytes)
            };
            if endings.iter().all(is_free) {
                break;
            }
            name = format!("{}-{copy}", &hash[..8]);
        }
        for (ending, bytes) in endings {
            let path = folder.join(format!("{name}.{ending}"));
            files::create_folder(path.parent().unwrap_or(&folder))?;
            files::write(&path, bytes)?;
        }
        Ok(folder.join(format!("{name}.in")))
    }

    /// The group to save the case in. That is `usual`, unless the case would be run or checked
    /// otherwise there than in the group whose generator made it, which could fail a right program.
    pub fn group_to_save_in<'a>(&'a self, problem: &Problem, usual: &'a str) -> &'a str {
        let stated = problem.groups.iter().find(|group| group.name == usual);
        let there = stated.map_or(&problem.settings, |group| &group.settings);
        let is_alike =
            **there == Settings { hidden: there.hidden, ..Settings::clone(&self.settings) };
        self.group.as_deref().filter(|_| !is_alike).unwrap_or(usual)
    }
}

/// What a smaller input must have in common with a failure to be an example of the same fault.
#[derive(Clone, PartialEq)]
struct Symptom {
    verdict: Verdict,
    status: Option<i32>,
    /// The signal and the error of a crash, or what was wrong if it was not the main output.
    what: String,
}

/// A run on a sample. The search and the shrinkers keep only those that fail.
#[derive(Clone)]
pub struct Counterexample {
    pub sample: Sample,
    /// The start of the main output.
    pub output: Vec<u8>,
    pub result: CaseResult,
    symptom: Symptom,
    /// Whether an output is wrong by far more than the tolerance.
    is_gross: bool,
    /// Whether shrinking ran to its end.
    pub(super) is_minimal: bool,
    /// The sample before it was shrunk, where nothing vouches for the shrunk input.
    pub(super) generated: Option<Sample>,
}

impl Counterexample {
    /// Runs `program`. A lower score than the one that `best_points` gives is a wrong answer.
    pub(super) fn of_run(
        judge: &Judge,
        program: &Program,
        sample: Sample,
        best_points: &dyn Fn(&Sample) -> Result<Option<Points>>,
    ) -> Result<Self> {
        let trial = sample.trial();
        let looser = loosened(&sample.settings);
        let (mut result, mut output) = judge.observe(program, &trial, looser.is_some())?;
        let written = std::mem::take(&mut output.more);
        // Ctrl-C may have ended the program, which then did not fail by itself.
        interrupt::check()?;
        let wrong_channel = |trial: &Trial| -> Result<_> {
            for ((channel, answer), (_, bytes)) in sample.more_answers.iter().zip(&written) {
                let ruling = judge.compare_channel(trial, channel, Data::Bytes(answer), bytes)?;
                if ruling.verdict != Verdict::Ac {
                    return Ok(Some((channel, ruling)));
                }
            }
            Ok(None)
        };
        let mut what =
            if result.verdict == Verdict::Re { crash_of(&result) } else { String::new() };
        if result.verdict == Verdict::Ac
            && let Some((channel, ruling)) = wrong_channel(&trial)?
        {
            (result.verdict, result.message, what) =
                (Verdict::Wa, ruling.message, channel.to_string());
            result.detail = Some(Box::new(Detail { diff: ruling.diff, ..Detail::default() }));
        } else if result.verdict == Verdict::Ac
            && result.points.is_some_and(|points| points != Points::Share(1.0))
            && let Some((got, best)) =
                lower_score(judge.problem, result.points, best_points(&sample)?)
        {
            let [got, best] = [got, best].map(|score| format_number(score, 6));
            (result.verdict, what) = (Verdict::Wa, "the score".to_owned());
            result.message = format!("scores {got}, where the reference scores {best}");
        }
        let is_gross = match looser.filter(|_| result.verdict == Verdict::Wa) {
            Some(settings) => {
                let (loose, mut whole) = (Trial { settings: &settings, ..trial }, Vec::new());
                output.copy_to(0, &mut whole)?;
                judge.check(&loose, &whole)?.0 != Verdict::Ac || wrong_channel(&loose)?.is_some()
            }
            None => false,
        };
        let status = result.detail.as_ref().and_then(|detail| detail.evidence.status);
        let symptom = Symptom { verdict: result.verdict, status, what };
        let output = output.head;
        Ok(Self { sample, output, result, symptom, is_gross, is_minimal: false, generated: None })
    }

    /// Whether this run fails in the same way as `original`.
    pub(super) fn fails_like(&self, original: &Self) -> bool {
        self.symptom == original.symptom && (self.is_gross || !original.is_gross)
    }

    /// The sample to save as a case. An invalid input would fail right programs.
    pub fn case(&self) -> &Sample {
        self.generated.as_ref().unwrap_or(&self.sample)
    }

    pub fn may_be_invalid(&self) -> bool {
        self.generated.is_some()
    }

    /// What the user should know before trusting the counterexample.
    pub fn caveats(&self, is_saved: bool) -> Vec<String> {
        let cut_short = match interrupt::requested() {
            true => "shrinking was interrupted, so a smaller input may fail too",
            false => "shrinking ran out of time, so a smaller input may fail too",
        };
        let caveats = [
            (!self.is_minimal, cut_short),
            (self.may_be_invalid(), "there is no validator, so the shrunk input may not be valid"),
            (self.may_be_invalid() && is_saved, "so --save keeps the input as it was generated"),
        ];
        caveats.iter().filter(|(applies, _)| *applies).map(|(_, it)| (*it).to_owned()).collect()
    }

    pub(super) fn seen(&self) -> Seen<'_> {
        Seen { trial: self.sample.trial(), result: &self.result }
    }
}

/// The first clause of the message, which names the signal or the status, and the last error that
/// standard error names.
fn crash_of(result: &CaseResult) -> String {
    let ending = result.message.split([',', ';']).next().unwrap_or_default();
    let stderr = result.detail.as_ref().map_or("", |detail| &detail.evidence.stderr);
    format!("{ending} {}", ERROR_NAME.find_iter(stderr).last().map_or("", |name| name.as_str()))
}

/// The settings with [`GROSS`] times their tolerance, if they have one.
fn loosened(settings: &Settings) -> Option<Settings> {
    let Checker::Compare(mut rules) = settings.checker else { return None };
    rules.absolute_tolerance.or(rules.relative_tolerance)?;
    rules.absolute_tolerance = rules.absolute_tolerance.map(|tolerance| tolerance * GROSS);
    rules.relative_tolerance = rules.relative_tolerance.map(|tolerance| tolerance * GROSS);
    Some(Settings { checker: Checker::Compare(rules), ..settings.clone() })
}

/// Gives both scores if `got` is lower than `best`. `None` stands for full points.
pub fn lower_score(
    problem: &Problem,
    got: Option<Points>,
    best: Option<Points>,
) -> Option<(f64, f64)> {
    let full = problem.settings.max_score.unwrap_or(1.0);
    let [got, best] = [got, best].map(|points| match points {
        None => full,
        Some(Points::Share(share)) => share * full,
        Some(Points::Score(score)) => score,
    });
    (got < best - best.abs() * SCORE_NOISE).then_some((got, best))
}

/// The folder below which a new case is found and counted.
pub fn home(problem: &Problem) -> Result<PathBuf> {
    problem.policy.allow(Action::Save)?;
    Ok(problem.cases_dir.join(&problem.policy.new_groups).components().collect())
}

/// What to do so that the cases saved in the group `name` count for the score, if they do not.
pub fn lack_of_points(problem: &Problem, name: &str) -> Option<String> {
    let mut scored = problem.groups.iter().filter(|group| group.points > Some(0.0)).peekable();
    (scored.peek().is_some() && scored.all(|group| group.name != name)).then(|| {
        format!(
            "the group `{name}` has no points; give it some, or move its cases to a group that has"
        )
    })
}
