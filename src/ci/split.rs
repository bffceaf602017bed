//! Describes a shard, so that a merge can tell whether it belongs with the others.

use std::path::Path;

use anyhow::Result;

use super::identity;
use crate::base::digest::Digest;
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
        let scheme = serde_json::to_value(Scheme::of(self.problem))?;
        let mut identity = identity::of_problem(self.problem, self.cases)?;
        identity.extend(identity::named([
            (
                "program",
                identity::of_program(self.source, &self.problem.languages, Role::Submission)?,
            ),
            ("--baseline", Digest::of(self.baseline.map(Digest::of_file).transpose()?)),
            ("--fail-fast or --repeat", Digest::of((self.fail_fast, self.repeat))),
        ]));
        Ok(Part { shard, total: self.cases.len(), fail_fast: self.fail_fast, identity, scheme })
    }
}
