//! The results of the problems of a set.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Kind, SCHEMA};

/// The results of several problems.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "SetOf{T}")]
pub struct Set<T> {
    pub name: String,
    pub problems: Vec<Member<T>>,
}

/// The usual document of one problem, with its name in the set.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "MemberOf{T}")]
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
        Self { name, problems: results.into_iter().map(member).collect() }
    }

    pub fn lone(&self) -> Option<&T> {
        self.problems.first().filter(|first| first.name.is_empty()).map(|only| &only.result)
    }

    pub fn results(&self) -> impl Iterator<Item = &T> {
        self.problems.iter().map(|member| &member.result)
    }
}
