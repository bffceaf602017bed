//! The keys of `judge.toml` as written. Their comments are the descriptions in its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::CheckerKind;
use crate::problem::{Protocol, Scoring};
use crate::program::LanguageConfig;

/// A problem for minos. Paths are relative to this file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "judge.toml")]
pub struct Config {
    /// The version of this format.
    #[schemars(with = "u32", range(min = 1, max = 1))]
    pub format: Option<Spanned<i64>>,
    /// The title. By default, the folder's name.
    pub name: Option<String>,
    /// The statement. By default `statement.md`, if there is one.
    pub statement: Option<String>,
    /// A built-in problem, which brings a reference, a generator, a validator and explanations.
    #[schemars(with = "Option<String>")]
    pub builtin: Option<Spanned<String>>,
    /// The same seed generates the same cases.
    pub seed: Option<u64>,
    /// The solution that makes the answers.
    #[schemars(with = "Option<String>")]
    pub reference: Option<Spanned<String>>,
    /// A program that reads an input, and exits with 0 or 42 if it is valid.
    #[schemars(with = "Option<String>")]
    pub validator: Option<Spanned<String>>,
    /// More files and folders that a submission may read.
    #[serde(default)]
    pub allow_read: Vec<String>,
    #[serde(default)]
    pub limits: LimitKeys,
    #[serde(default)]
    pub checker: CheckerKeys,
    pub interactor: Option<InteractorKeys>,
    #[serde(default)]
    pub group: Vec<GroupKeys>,
    #[serde(default)]
    pub solution: Vec<SolutionKeys>,
    /// Changes to the language table, by language name.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, LanguageConfig>")]
    pub language: BTreeMap<Spanned<String>, LanguageConfig>,
}

/// What one run of a submission may use.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of time, memory and output")]
pub struct LimitKeys {
    /// CPU time of the whole process tree, such as "1.5s". A number is seconds.
    #[serde(default)]
    #[schemars(schema_with = "time_schema")]
    pub time: Option<Spanned<Value>>,
    /// Resident memory, such as "256MiB".
    #[schemars(with = "Option<String>")]
    pub memory: Option<Spanned<Value>>,
    /// Standard output, such as "64MiB".
    #[schemars(with = "Option<String>")]
    pub output: Option<Spanned<Value>>,
}

/// How an output is checked: by comparing it with the answer, or by a program.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a [checker] table, with a key such as `kind` or `program`"
)]
pub struct CheckerKeys {
    pub kind: Option<CheckerKind>,
    /// The absolute or relative error allowed in numbers. Implies `tokens`.
    #[schemars(with = "Option<f64>", range(min = 0))]
    pub tolerance: Option<Spanned<f64>>,
    /// Whether upper and lower case are the same.
    pub ignore_case: Option<bool>,
    /// A checker of your own, with any arguments.
    #[schemars(with = "Option<String>")]
    pub program: Option<Spanned<String>>,
    #[schemars(with = "Option<Protocol>")]
    pub protocol: Option<Spanned<Protocol>>,
    /// The score with which the checker or interactor means full marks for a case. By default 1.
    #[schemars(with = "Option<f64>")]
    pub max_score: Option<Spanned<f64>>,
}

/// The program that a submission talks to.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an [interactor] table with a `program`")]
pub struct InteractorKeys {
    /// The interactor, with any arguments.
    #[schemars(with = "String")]
    pub program: Spanned<String>,
    pub protocol: Option<Protocol>,
}

/// The cases in one folder directly below the case folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[group]] table")]
pub struct GroupKeys {
    /// The folder's name.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// What the group is worth.
    #[schemars(with = "Option<f64>", range(min = 0))]
    pub points: Option<Spanned<f64>>,
    pub scoring: Option<Scoring>,
    /// Whether students see verdicts only.
    #[serde(default)]
    pub hidden: bool,
    /// Groups that must pass for this one to score.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub requires: Vec<Spanned<String>>,
    /// Limits in place of the problem's.
    #[serde(default)]
    pub limits: LimitKeys,
    /// How to make the cases.
    #[serde(default)]
    #[schemars(schema_with = "recipes_schema")]
    pub generate: Vec<Spanned<RecipeKeys>>,
}

pub type RecipeKeys = BTreeMap<String, Spanned<Value>>;

/// A known solution, which `minos verify` runs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[solution]] table")]
pub struct SolutionKeys {
    /// A source file, a folder or an executable.
    pub path: String,
    /// Its verdict, a list of possible verdicts, or a table of either by group. By default "AC".
    #[serde(default)]
    #[schemars(schema_with = "expect_schema")]
    pub expect: Option<Spanned<Value>>,
    /// What it does wrong, in words for a student who does the same.
    pub mistake: Option<String>,
}

fn time_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": ["string", "number"] })
}

fn recipes_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({
        "type": "array",
        "items": {
            "type": "object",
            "description": "Without `run`, the other keys go to the built-in generator.",
            "properties": {
                "count": { "type": "integer", "minimum": 1, "description": "How many cases. By default 1." },
                "run": { "type": "string", "description": "A generator and its arguments, with {seed} and {index}." }
            }
        }
    })
}

fn expect_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let verdict = serde_json::json!({ "enum": super::solutions::EXPECTABLE });
    let list = serde_json::json!({ "type": "array", "items": verdict, "minItems": 1 });
    let by_group = serde_json::json!({ "type": "object", "additionalProperties": { "anyOf": [verdict, list] } });
    schemars::json_schema!({ "anyOf": [verdict, list, by_group] })
}
