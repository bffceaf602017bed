//! The result of grading a class: each student's result, what turns it into a grade, and the groups
//! of students who fail in the same way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::RangeInclusive;

use jiff::tz::TimeZone;
use serde::{Deserialize, Deserializer, Serialize};

use super::rubric::{Comment, Markbook, Rubric, RubricMark};
use super::{GroupResult, Judgement, Kind, Shard, Verdict};
use crate::base::text::natural_order;
use crate::base::text::pattern::regex;
use crate::base::units::count;

/// The folder of the students' pages, within the folder of results.
pub const FEEDBACK: &str = "feedback";
/// This stands before each of the teacher's comments.
pub const FROM_TEACHER: &str = "From your teacher";
/// This starts the reason of an exercise for which a student has no file.
pub const NOT_SENT: &str = "not sent: ";
/// This ends the reason of a submission that lies in an archive which minos does not open.
pub const ARCHIVE_CURE: &str =
    "To grade it, put a zip of its files in its place, or give a `score` with --adjust";

/// The result of grading a class. It is for the teacher, and holds hidden cases too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Class {
    /// The name of the problem or the set.
    #[serde(default)]
    pub problem: String,
    /// Digests that the shards of one run share, by what each is a digest of.
    #[serde(default)]
    pub identity: BTreeMap<String, String>,
    pub shard: Option<Shard>,
    /// Whether flags chose only some of the problem's cases, so that these are no real grades.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The value of `--cases`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases_from: Option<String>,
    /// Everyone who sent something, in order of id.
    #[serde(deserialize_with = "completed")]
    pub students: Vec<Student>,
    /// Those who fail in the same way, the largest group first.
    #[serde(default)]
    pub clusters: Vec<Cluster>,
    /// In the order in which to review them. A shard has the pairs of the whole class.
    pub similar: Vec<Similar>,
    /// The grades that differ from those of the last run in the same folder.
    #[serde(default)]
    pub changes: Vec<Change>,
    /// How the submissions fit the roster, where one was given.
    pub roster: Option<Attendance>,
    /// By the problem's name in its set, which is empty for a lone problem.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub deadlines: BTreeMap<String, Deadline>,
    /// By the id of a student, or of someone on the roster who sent nothing.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub adjustments: BTreeMap<String, Adjustment>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubrics: Vec<Rubric>,
    /// A copy of the marks and comments that the folder of results keeps in `marks/`.
    #[serde(default, skip_serializing_if = "Markbook::is_empty")]
    pub markbook: Markbook,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Student {
    #[serde(flatten)]
    pub who: Person,
    /// Whether the system marked it late.
    #[serde(default)]
    pub late: bool,
    /// When it was sent, where the download or the roster says, with an offset if it states one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    /// The student's own due time or extension, where the roster has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    /// A digest of the files that were graded, which changes when the student sends new code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// Canvas's id of the last file sent, by which it takes feedback back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upload: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marks>,
    /// In a set, each problem's result. `score` is then the total, `groups` has one for each
    /// problem, and the ids in `cases` start with their problem's name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Exercise>,
    /// By the problem's name in its set, the looser checkers that would accept all that failed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub would_pass: BTreeMap<String, Vec<String>>,
    /// The start of the source code, for the student's page.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<SourceFile>,
    /// The name of the student's page in `feedback/`.
    #[serde(default)]
    pub feedback: String,
    /// What the student should know about how the submission was treated.
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub judgement: Judgement,
}

/// A student's result in one problem of a set, before any late penalty.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Exercise {
    pub name: String,
    pub verdict: Verdict,
    /// Null after a judge error.
    pub score: Option<f64>,
    pub max_score: f64,
    pub language: Option<String>,
    pub entry: Option<String>,
    /// Why nothing ran, in plain words.
    pub reason: Option<String>,
    pub groups: Vec<GroupResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Box<super::Fix>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Person {
    /// The system's id where there is one, else the name of the file or folder.
    pub id: String,
    pub name: String,
    /// Whose download this came from, and so whose id `id` is.
    pub system: Option<System>,
}

/// A learning management system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum System {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
}

/// Two students whose programs share code.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Similar {
    pub a: String,
    pub b: String,
    /// In a set, the problem whose programs these are.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub problem: String,
    /// From 0 to 1: the share of the smaller program that the other also has.
    pub similarity: f64,
    /// The number of exercises in which these two share unusual code, if that is several.
    #[serde(default)]
    pub recurs: usize,
    /// Whether much of the class has the code that they share.
    #[serde(default)]
    pub usual: bool,
    /// Whether `b` is from `--archive`. Its id then starts with the archive's name and a slash.
    #[serde(default)]
    pub archived: bool,
    /// For the first pairs, each passage of `a` with its match in `b`. No line is in two.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<[Passage; 2]>,
    /// For the first pairs, the shared code of `a` and of `b`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpts: Option<[Vec<Excerpt>; 2]>,
}

/// Lines of one file, counted from 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Passage {
    pub file: String,
    pub first: usize,
    pub last: usize,
}

/// The shared lines of one file, with a few around them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpt {
    pub file: String,
    pub lines: Vec<ExcerptLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExcerptLine {
    pub number: usize,
    pub text: String,
    pub shared: bool,
    /// The index of the line's passage in the pair's `passages`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passage: Option<usize>,
}

/// A grade that a later run changed. A score is null where there was no grade, or is none.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Change {
    pub id: String,
    pub before: Option<f64>,
    pub after: Option<f64>,
}

/// Where the roster and the submissions differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Attendance {
    /// Those on the roster who sent nothing.
    pub absent: Vec<Person>,
    /// Submissions whose grade is not in the roster.
    pub unmatched: Vec<Unmatched>,
    /// Those who sent nothing themselves, and whose team sent several submissions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<Undecided>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Undecided {
    #[serde(flatten)]
    pub who: Person,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Unmatched {
    pub id: String,
    pub reason: String,
}

/// Gives each student the page and the groups that a saved result may lack.
fn completed<'de, D: Deserializer<'de>>(saved: D) -> Result<Vec<Student>, D::Error> {
    let mut students = Vec::<Student>::deserialize(saved)?;
    for (student, number) in students.iter_mut().zip(1..) {
        student.judgement.fill_groups();
        student.mark_not_sent();
        if student.feedback.is_empty() {
            student.feedback = format!("student-{number}.html");
        }
    }
    Ok(students)
}

impl Kind for Class {
    const NAME: &'static str = "class";
}

impl Class {
    pub fn find_clusters(&mut self) {
        self.clusters =
            super::clusters(self.students.iter().map(|it| (&*it.who.id, &it.judgement)));
    }

    pub fn max_score(&self) -> f64 {
        self.students.iter().map(|student| student.judgement.max_score).fold(0.0, f64::max)
    }

    pub fn people(&self) -> Vec<Person> {
        self.students.iter().map(|student| student.who.clone()).collect()
    }

    /// The grade by hand of someone without a submission. Points alone are added to 0, unless that
    /// person's team sent something. With only some of the rubrics marked, there is no grade yet.
    pub fn grade_without_submission(&self, who: &Person) -> Option<f64> {
        let by_hand = self.adjustments.get(&who.id)?;
        let has_team = self.roster.iter().flat_map(|it| &it.undecided).any(|it| it.who == *who);
        let marks = self.rubrics.iter().filter_map(|it| by_hand.rubrics.get(&it.name));
        let marks = Vec::from_iter(marks);
        let is_given = match marks.len() {
            0 => by_hand.points.is_some(),
            marked => marked == self.rubrics.len(),
        };
        let marks = marks.into_iter().fold(0.0, |sum, mark| sum + mark);
        by_hand.applied_to((is_given && !has_team).then_some(marks))
    }

    /// Those on the whole submission come first, and the others in the order of the code.
    pub fn comments(&self, who: &Person) -> Vec<&Comment> {
        let marking = self.markbook.students.get(&who.id);
        let mut comments = Vec::from_iter(marking.into_iter().flat_map(|it| &it.comments));
        comments.sort_by_key(|comment| (&comment.file, comment.lines));
        comments
    }

    /// Each comment after its place.
    pub fn comment_lines<'a>(&'a self, who: &Person) -> impl Iterator<Item = String> + use<'a> {
        self.comments(who).into_iter().map(|comment| match comment.place() {
            Some(place) => format!("{place}: {}", comment.text),
            None => comment.text.clone(),
        })
    }

    /// Whether the student's code has changed since it was marked.
    pub fn needs_another_look(&self, student: &Student) -> bool {
        let id = &student.who.id;
        let on_page = self.markbook.students.get(id).and_then(|marking| marking.code.as_ref());
        let adjusted = self.adjustments.get(id).filter(|by_hand| !by_hand.rubrics.is_empty());
        let marked = on_page.or(adjusted.and_then(|by_hand| by_hand.code.as_ref()));
        marked.zip(student.code.as_ref()).is_some_and(|(marked, present)| marked != present)
    }

    /// Everyone's grade by id, with those who sent nothing.
    fn grades(&self) -> BTreeMap<&String, Option<f64>> {
        let absent = self.roster.iter().flat_map(Attendance::without_submission);
        let absent = absent.map(|who| (&who.id, self.grade_without_submission(who)));
        absent.chain(self.students.iter().map(|it| (&it.who.id, it.judgement.score))).collect()
    }

    /// Lists the grades that differ from those of the `earlier` run, if both runs are whole.
    pub fn note_changes(&mut self, earlier: &Self) {
        let (old, new) = (earlier.grades(), self.grades());
        let ids = new.keys().chain(old.keys().filter(|id| !new.contains_key(*id)));
        let change = |&id: &&String| {
            let [before, after] = [&old, &new].map(|grades| grades.get(id).copied().flatten());
            let is_same = before.zip(after).map_or(before == after, |(a, b)| (a - b).abs() < 1e-6);
            (!is_same).then(|| Change { id: id.clone(), before, after })
        };
        let are_whole = self.is_whole() && earlier.is_whole();
        let mut changes = Vec::from_iter(ids.filter(|_| are_whole).filter_map(change));
        changes.sort_by(|one, other| natural_order(&one.id, &other.id));
        self.changes = changes;
    }

    /// Whether these are everyone's grades on all the cases.
    pub fn is_whole(&self) -> bool {
        // A result without digests of code has no `partial` either, and says it in a warning.
        let says_filtered = self.students.iter().all(|student| student.code.is_none())
            && self.warnings.iter().any(|it| it.contains(" the cases that match `"));
        self.shard.is_none() && !self.partial && !says_filtered
    }
}

impl Student {
    /// The fix of each problem that has one.
    pub fn fixes(&self) -> impl Iterator<Item = &super::Fix> {
        let lone = self.judgement.fix.as_deref().filter(|_| self.problems.is_empty());
        lone.into_iter().chain(self.problems.iter().filter_map(|it| it.fix.as_deref()))
    }

    /// Gives `NS` to the exercises that a saved result has as `CE` although they were not sent.
    fn mark_not_sent(&mut self) {
        for (exercise, group) in self.problems.iter_mut().zip(&mut self.judgement.groups) {
            if exercise.reason.as_ref().is_some_and(|reason| reason.starts_with(NOT_SENT)) {
                (exercise.verdict, group.verdict) = (Verdict::Ns, Verdict::Ns);
            }
        }
        if !self.problems.is_empty() {
            self.judgement.verdict = Verdict::of_run(self.problems.iter().map(|it| it.verdict));
        }
    }

    /// Why there is no grade although the program was judged.
    pub fn doubt(&self) -> Option<&str> {
        self.marks.as_ref()?.withheld.as_deref()
    }

    pub fn rubric_marks(&self) -> &[RubricMark] {
        self.marks.as_ref().map_or(&[], |marks| &marks.rubrics)
    }

    /// Whether the grade lacks nothing but a rubric's mark.
    pub fn awaits_marks(&self) -> bool {
        let is_judged = |marks: &Marks| marks.earned.is_some() && marks.withheld.is_none();
        self.judgement.score.is_none() && self.marks.as_ref().is_some_and(is_judged)
    }

    /// Whether there is no grade, and marking will not give one.
    pub fn is_withheld(&self) -> bool {
        self.judgement.score.is_none() && !self.awaits_marks()
    }

    /// What the program earned and could have earned, before all that a person or a deadline adds.
    pub fn earned(&self) -> (Option<f64>, f64) {
        let by_hand: f64 = self.rubric_marks().iter().map(|mark| mark.max_score).sum();
        let earned = self.marks.as_ref().map_or(self.judgement.score, |marks| marks.earned);
        (earned, self.judgement.max_score - by_hand)
    }
}

impl Attendance {
    /// Everyone on the roster who has no submission.
    pub fn without_submission(&self) -> impl Iterator<Item = &Person> + Clone {
        self.absent.iter().chain(self.undecided.iter().map(|member| &member.who))
    }
}

impl Person {
    /// The name, with the id where that says more.
    pub fn label(&self) -> String {
        match (self.name.as_str(), self.id.as_str()) {
            ("", only) | (only, "") => only.to_owned(),
            (name, id) if name == id => id.to_owned(),
            (name, id) => format!("{name} ({id})"),
        }
    }
}

/// A time in any other year is taken for a slip.
pub const YEARS: RangeInclusive<i16> = 1970..=2200;

/// When work was due, and what it costs to be late.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Deadline {
    /// Such as 2026-03-01T23:59:00, with an offset if one was stated.
    pub due: String,
    /// The share of what was earned that each day begun takes, from 0 to 1.
    pub per_day: f64,
    /// The IANA name of the zone of all times that state none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// The seconds that are added to every due time.
    #[serde(default)]
    pub grace: u32,
}

/// A teacher's row in the file of `--adjust`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Adjustment {
    /// Added last.
    pub points: Option<f64>,
    /// Replaces what was earned and any late penalty.
    pub score: Option<f64>,
    /// Days added to the due time.
    pub extension: Option<f64>,
    /// Shown to the student.
    pub comment: Option<String>,
    /// Marks by the name of their rubric. They replace those of `minos mark`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rubrics: BTreeMap<String, f64>,
    /// The student's `code` when `score` or `rubrics` was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

/// How a student's `score` came about, where it was late or adjusted, or there is a rubric.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Marks {
    /// What the program earned. Null after a judge error.
    pub earned: Option<f64>,
    /// Days begun since the due time and any extension.
    pub days_late: u32,
    /// The points that lateness took.
    pub penalty: f64,
    /// What the grade depends on that is not known, with the cure. The `score` is then null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
    /// These count towards `score` and `max_score`. While one is unmarked, the `score` is null.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubrics: Vec<RubricMark>,
}

impl fmt::Display for Deadline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.due, self.per_day)?;
        self.zone.iter().try_for_each(|zone| write!(f, " {zone}"))?;
        if self.grace > 0 { write!(f, " +{}s", self.grace) } else { Ok(()) }
    }
}

impl Deadline {
    pub fn time_zone(&self) -> Option<TimeZone> {
        TimeZone::get(self.zone.as_ref()?).ok()
    }
}

impl Adjustment {
    /// The grade that `score` becomes. It is never below 0.
    pub fn applied_to(&self, score: Option<f64>) -> Option<f64> {
        Some((self.score.or(score)? + self.points.unwrap_or(0.0)).max(0.0))
    }
}

regex! {
    /// The names and numbers in a compiler's message, which differ between those who make one error.
    NAMES = r"[‘'`]\w[^’'`]*[’'`]|\b\d+\b"
}

/// Students who fail in the same way.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cluster {
    /// What they have in common, in plain words.
    pub what: String,
    /// Their ids, in order.
    pub students: Vec<String>,
}

/// The largest first. Each failing judgement is in one, which may have no other.
pub fn clusters<'a>(all: impl IntoIterator<Item = (&'a str, &'a Judgement)>) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    let mut places = HashMap::new();
    for (id, judgement) in all {
        let Some((what, results)) = way_of_failing(judgement) else { continue };
        let place = *places.entry((what.clone(), results)).or_insert(clusters.len());
        if place == clusters.len() {
            clusters.push(Cluster { what, students: Vec::new() });
        }
        clusters[place].students.push(id.to_owned());
    }
    clusters.sort_by_key(|cluster| Reverse(cluster.students.len()));
    clusters
}

type Results<'a> = Vec<(&'a str, Verdict, &'a str)>;

/// The words for it and, where no cause is known, the results that must agree as well.
fn way_of_failing(judgement: &Judgement) -> Option<(String, Results<'_>)> {
    if matches!(judgement.verdict, Verdict::Ac | Verdict::Je | Verdict::Skip) {
        return None;
    }
    let mistake = judgement.mistake.as_ref().map(|mistake| mistake.name.as_str());
    let cause = judgement.main_cause().map(|cause| cause.kind());
    let fix = judgement.fix.as_ref().map(|fix| format!("the fix is to {}", fix.change));
    if let Some(what) = mistake.or(fix.as_deref()).or(cause).or(judgement.reason.as_deref()) {
        let is_quoted = judgement.verdict == Verdict::Ce && cause.is_some();
        let what = if is_quoted { NAMES.replace_all(what, "…") } else { what.into() };
        return Some((what.into_owned(), Vec::new()));
    }
    let first = judgement.failures().next()?;
    // The message of a wrong answer quotes it, and that of a limit has figures that vary.
    let results: Results = (judgement.failures())
        .map(|case| {
            (&*case.id, case.verdict, if case.verdict == Verdict::Wa { &*case.message } else { "" })
        })
        .collect();
    let cases = count(results.len(), "case");
    Some((format!("{} on {cases}, starting with {}", first.verdict.in_words(), first.id), results))
}
