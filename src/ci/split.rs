//! Describes a shard, so that a merge can tell whether it belongs with the others.

use std::path::Path;

use anyhow::Result;

use super::identity::{self, digest};
use crate::judge::score::Scheme;
use crate::problem::{Case, Problem};
use crate::program::{Role, Source};
use crate::result::{Part, Shard};

/// What the shards of one run share.
pub struct Whole<'a> {
    pub problem: &'a Problem,
    pub source: &'a Source,
    pub cases: &'a [Case],
    pub baseline: Option<&'a Path>,
    pub fail_fast: bool,
    pub repeat: Option<usize>,
}

impl Whole<'_> {
    pub fn part(&self, shard: Shard) -> Result<Part> {
        let scheme = serde_json::to_value(Scheme::of(self.problem, self.cases)?)?;
        let mut identity = identity::of_problem(self.problem, self.cases)?;
        identity.extend([
            digest("program", |d| {
                d.source(self.source, &self.problem.languages, Role::Submission)
            })?,
            digest("--baseline", |d| self.baseline.map_or(Ok(()), |path| d.contents(path)))?,
            digest("--fail-fast or --repeat", |d| d.value((self.fail_fast, self.repeat)))?,
        ]);
        Ok(Part { shard, total: self.cases.len(), fail_fast: self.fail_fast, identity, scheme })
    }
}
