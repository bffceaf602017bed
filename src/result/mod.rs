//! The one result model that every report renders and that `--report json` stores, alone or for
//! each problem of a set.

mod case;
pub mod class;
mod judgement;
pub mod rubric;
mod run;
pub mod stress;
pub mod verification;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use case::{
    CaseResult, Cause, Detail, DiffLine, Evidence, FAILURES_EXPLAINED, Figure, OUTPUT_KEPT, Points,
    Said, Side, Speaker, Verdict,
};
pub use class::clusters;
pub use judgement::{
    FailingInput, Fix, GroupResult, Judgement, Mistake, SandboxLevel, SandboxStatus,
};
pub use run::{
    Against, Blessed, Change, ChangeKind, Clock, Comparison, Context, Part, Repeats, Run, Shard,
    Varying,
};

/// Raised only if a field is ever renamed or removed.
pub const SCHEMA: u32 = 1;

/// A result that is stored as a JSON document of its own.
pub trait Kind: Serialize {
    /// The document's `kind`.
    const NAME: &'static str;
}

/// A result with `schema` and `kind` before its own fields.
#[derive(Serialize)]
pub struct Document<'a, T> {
    schema: u32,
    kind: &'static str,
    #[serde(flatten)]
    body: &'a T,
}

impl<'a, T: Kind> Document<'a, T> {
    pub fn new(body: &'a T) -> Self {
        Self { schema: SCHEMA, kind: T::NAME, body }
    }
}

/// The results of several problems.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "SetOf{T}"))]
pub struct Set<T> {
    pub name: String,
    /// Only in a shard of `verify`, which holds just its own problems.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<SetShard>,
    pub problems: Vec<Member<T>>,
}

/// Which of a set's problems a shard has, and what it takes to merge it with the others.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SetShard {
    #[serde(flatten)]
    pub shard: Shard,
    /// The names of the problems of all shards together.
    pub problems: Vec<String>,
    /// Digests that the shards of one run share, by what each is a digest of.
    pub identity: BTreeMap<String, String>,
}

/// The usual document of one problem, with its name in the set.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "MemberOf{T}"))]
pub struct Member<T> {
    /// The path of its folder below the set's.
    pub name: String,
    schema: u32,
    kind: &'static str,
    #[serde(flatten)]
    pub result: T,
}

pub const SET_KIND: &str = "set";

impl<T: Kind> Kind for Set<T> {
    const NAME: &'static str = SET_KIND;
}

impl<T: Kind> Set<T> {
    /// A lone problem is a set whose one member has no name.
    pub fn new(name: String, results: impl IntoIterator<Item = (String, T)>) -> Self {
        let member = |(name, result)| Member { name, schema: SCHEMA, kind: T::NAME, result };
        Self { name, shard: None, problems: results.into_iter().map(member).collect() }
    }

    pub fn lone(&self) -> Option<&T> {
        self.problems.first().filter(|first| first.name.is_empty()).map(|only| &only.result)
    }

    pub fn results(&self) -> impl Iterator<Item = &T> {
        self.problems.iter().map(|member| &member.result)
    }
}
