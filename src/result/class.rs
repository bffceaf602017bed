//! The result of grading a class.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::marks::{Adjustment, Deadline, Marks};
use super::{Cluster, GroupResult, Judgement, Kind, Shard, Verdict};

/// The folder of the students' pages, within the folder of results.
pub const FEEDBACK: &str = "feedback";

/// The result of grading a class. It is for the teacher, and holds hidden cases too.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Class {
    /// The name of the problem or the set.
    #[serde(default)]
    pub problem: String,
    /// Digests that the shards of one run share, by what each is a digest of.
    #[serde(default)]
    pub identity: BTreeMap<String, String>,
    pub shard: Option<Shard>,
    /// Everyone who sent something, in order of id.
    #[serde(deserialize_with = "completed")]
    pub students: Vec<Student>,
    /// Those who fail in the same way, the largest group first.
    #[serde(default)]
    pub clusters: Vec<Cluster>,
    /// Highest first. A shard has the pairs of the whole class.
    pub similar: Vec<Similar>,
    /// How the submissions fit the roster, where one was given.
    pub roster: Option<Attendance>,
    /// By the problem's name in its set, which is empty for a lone problem.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub deadlines: BTreeMap<String, Deadline>,
    /// By the id of a student, or of someone on the roster who sent nothing.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub adjustments: BTreeMap<String, Adjustment>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Student {
    #[serde(flatten)]
    pub who: Person,
    /// Whether the system marked it late. The mark itself changes no grade.
    #[serde(default)]
    pub late: bool,
    /// When it was sent, where the download or the roster says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The shared code of `a` and of `b`, for the highest pairs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpts: Option<[Vec<Excerpt>; 2]>,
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
}

/// Where the roster and the submissions differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Attendance {
    /// Those on the roster who sent nothing.
    pub absent: Vec<Person>,
    /// Submissions whose grade is not in the roster.
    pub unmatched: Vec<Unmatched>,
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

    /// Whether some student's grade is withheld.
    pub fn has_judge_error(&self) -> bool {
        self.students.iter().any(|student| student.judgement.score.is_none())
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
