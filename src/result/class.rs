//! The result of grading a class.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Judgement, Kind, Shard};

/// The folder of the students' pages, within the folder of results.
pub const FEEDBACK: &str = "feedback";

/// The result of grading a class. It is for the teacher, and holds hidden cases too.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Class {
    /// The problem's name.
    #[serde(default)]
    pub problem: String,
    /// Digests that the shards of one run share, by what each is a digest of.
    #[serde(default)]
    pub identity: BTreeMap<String, String>,
    pub shard: Option<Shard>,
    /// Everyone who sent something, in order of id.
    #[serde(deserialize_with = "completed")]
    pub students: Vec<Student>,
    /// Highest first. A shard has the pairs of the whole class.
    pub similar: Vec<Similar>,
    /// How the submissions fit the roster, where one was given.
    pub roster: Option<Attendance>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Student {
    #[serde(flatten)]
    pub who: Person,
    /// Whether the system marked it late. It changes no grade.
    #[serde(default)]
    pub late: bool,
    /// The name of the student's page in `feedback/`.
    #[serde(default)]
    pub feedback: String,
    /// What the student should know about how the submission was treated.
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub judgement: Judgement,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Person {
    /// The system's id where there is one, else the name of the file or folder.
    pub id: String,
    pub name: String,
    /// Whose download this came from, and so whose id `id` is.
    pub system: Option<System>,
}

/// A learning management system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum System {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
}

/// Two students whose programs share code.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Similar {
    pub a: String,
    pub b: String,
    /// From 0 to 1: the share of the smaller program that the other also has.
    pub similarity: f64,
    /// The shared code of `a` and of `b`, for the highest pairs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpts: Option<[Vec<Excerpt>; 2]>,
}

/// The shared lines of one file, with a few around them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub file: String,
    pub lines: Vec<ExcerptLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExcerptLine {
    pub number: usize,
    pub text: String,
    pub shared: bool,
}

/// Where the roster and the submissions differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Attendance {
    /// Those on the roster who sent nothing.
    pub absent: Vec<Person>,
    /// Submissions whose grade is not in the roster.
    pub unmatched: Vec<Unmatched>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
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
