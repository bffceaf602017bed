//! Describes a shard, so that a merge can tell whether it belongs with the others.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::against;
use super::identity::{self, Identity};
use crate::base::digest::Digest;
use crate::judge::score::Scheme;
use crate::problem::{Case, Content, Problem, Spec, UnmadeFiles};
use crate::program::{Role, Source};
use crate::result::{Part, SetShard, Shard};

/// Describes a shard of `verify`. `names` are those of all problems, with the ones that could not be read, and
/// `flags` is a digest of what the command line adds.
pub fn of_set(shard: Shard, spec: &Spec, names: &[String], flags: Digest) -> SetShard {
    let mut identity = identity::named([
        ("version of minos", Digest::of(env!("CARGO_PKG_VERSION"))),
        ("list of problems", Digest::of(names)),
        ("flag", flags),
    ]);
    for member in &spec.problems().members {
        // What cannot be read is reported by the shard that has it.
        let digest = Digest::of(identity_of(&member.problem, spec.unmade(member)).ok());
        let name = if member.is_in_set() { &member.name } else { "the problem" };
        identity.insert(format!("version of {name}"), digest.to_string());
    }
    SetShard { shard, problems: names.to_vec(), identity }
}

fn identity_of(problem: &Problem, unmade: Option<&UnmadeFiles>) -> Result<(Identity, Vec<Digest>)> {
    let unmade = unmade.iter().flat_map(|files| &files.cases);
    let generators = unmade.clone().flat_map(|case| &case.generator);
    let programs = (problem.own_programs().chain(&problem.tool_tests.answer_validators))
        .chain(generators.clone().map(|(source, _)| source));
    let mut seen = HashSet::new();
    let mut digests = (programs.filter(|source| seen.insert(*source)))
        .map(|source| identity::of_program(source, &problem.languages, Role::Tool))
        .collect::<Result<Vec<_>>>()?;
    digests.extend(generators.map(|(_, args)| Digest::of(args)));
    for (_, content) in unmade.flat_map(|case| &case.given) {
        digests.push(match content {
            Content::Text(text) => Digest::of(text),
            Content::CopyOf(path) => Digest::of_file(path)?,
        });
    }
    for known in &problem.solutions {
        let expected = known.expectations.iter().map(|it| it.describe());
        digests.push(Digest::of((&known.name, Vec::from_iter(expected))));
    }
    for file in problem.config_file.iter().chain(&problem.set_file) {
        digests.push(Digest::of_file(file)?);
    }
    Ok((identity::of_problem(problem, problem.cases()?)?, digests))
}
