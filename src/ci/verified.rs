//! Deals the problems of a set to the shards of `verify`, and puts their results together again.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::identity::{self, Identity};
use crate::base::digest::Digest;
use crate::problem::{Content, Problem, Problems};
use crate::program::Role;
use crate::result::verification::Verification;
use crate::result::{Deal, Set, Shard};

/// Describes a shard. `names` are those of all problems, with the ones that could not be read, and
/// `flags` is a digest of what the command line adds.
pub fn deal(shard: Shard, problems: &Problems, names: &[String], flags: Digest) -> Deal {
    let mut identity = identity::named([
        ("version of minos", Digest::of(env!("CARGO_PKG_VERSION"))),
        ("list of problems", Digest::of(names)),
        ("flag", flags),
    ]);
    for member in &problems.members {
        // What cannot be read is reported by the shard that has it.
        let digest = Digest::of(identity_of(&member.problem).ok());
        let name = if member.name.is_empty() { "the problem" } else { &member.name };
        identity.insert(format!("version of {name}"), digest.to_string());
    }
    Deal { shard, problems: names.to_vec(), identity }
}

fn identity_of(problem: &Problem) -> Result<(Identity, Vec<Digest>)> {
    let unmade = problem.unmade.iter().flat_map(|unmade| &unmade.files.cases);
    let generators = unmade.clone().flat_map(|case| &case.generator);
    let programs = (problem.own_programs().chain(&problem.tool_tests.answer_validators))
        .chain(generators.clone().map(|(source, _)| source));
    let mut seen = std::collections::HashSet::new();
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

/// The result that the shards, each with the name of its file, would have been as one. A result
/// that is no shard is returned as it is, where it is alone.
pub fn merge(mut files: Vec<(String, Set<Verification>)>) -> Result<Set<Verification>> {
    if let [(_, Set { shard: None, .. })] = files.as_slice() {
        return Ok(files.remove(0).1);
    }
    let mut deals = Vec::new();
    for (file, set) in &files {
        let deal = set.shard.as_ref().with_context(|| {
            format!("{file} is a whole run and not a shard; give it alone, or give only shards")
        })?;
        deals.push((file.as_str(), deal, set));
    }
    let &(_, first, first_set) = deals.first().context("give at least one result")?;
    let shards = deals.iter().map(|&(file, deal, _)| (file, &deal.identity, deal.shard));
    identity::require_one_run(&Vec::from_iter(shards))?;
    let mut results = HashMap::new();
    for &(file, deal, set) in &deals {
        let due = first.problems.iter().enumerate().filter(|&(at, _)| deal.shard.holds(at));
        ensure!(
            due.map(|(_, name)| name).eq(set.problems.iter().map(|member| &member.name))
                && !first.problems.is_empty(),
            "{file} is damaged: it does not hold the problems of its shard; run that shard again"
        );
        results.extend(set.problems.iter().map(|member| (&member.name, &member.result)));
    }
    let whole = first.problems.iter().map(|name| (name.clone(), results[name].clone()));
    Ok(Set::new(first_set.name.clone(), whole))
}
