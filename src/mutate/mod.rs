//! Measures a problem's data by how many slightly wrong solutions it catches.

mod changes;
mod cover;
mod holes;
mod subject;

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail};

use crate::judge::Judge;
use crate::problem::{self, Case, Problem};
use crate::program::Source;
use crate::result::mutation::Mutation;
use crate::verdict::Verdict;
use crate::{files, parallel};
use holes::Hunt;
use subject::{Fate, Subject};

pub struct Options {
    /// Right solutions to change. With none, the first that the problem has as source.
    pub programs: Vec<Source>,
    /// In place of the problem's own generators.
    pub generator: Option<(Source, Vec<String>)>,
    pub seed: u64,
    /// Whether to add the fewest cases that close the holes.
    pub save: bool,
}

/// `on_progress` gets the steps done and the steps known of so far.
pub fn run(
    judge: &Judge,
    cases: &[Case],
    options: &Options,
    on_progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Mutation> {
    problem::require_answers(cases)?;
    let programs = if options.programs.is_empty() {
        vec![first_right(judge)?]
    } else {
        options.programs.clone()
    };
    let prepare = |source| {
        Subject::new(judge, source, cases, options.seed)
            .with_context(|| format!("cannot mutate {}", source.name()))
    };
    let subjects: Vec<Subject> = programs.iter().map(prepare).collect::<Result<_>>()?;
    let mutants: Vec<_> = subjects.iter().flat_map(Subject::mutants).collect();
    let (done, steps) = (AtomicUsize::new(0), AtomicUsize::new(mutants.len()));
    let advance =
        || on_progress(done.fetch_add(1, Ordering::Relaxed) + 1, steps.load(Ordering::Relaxed));

    let jobs = judge.runner.jobs();
    let fates = parallel::map(jobs, &mutants, |_, mutant| {
        let fate = mutant.judge(judge)?;
        steps.fetch_add(usize::from(matches!(fate, Fate::Survived(_))), Ordering::Relaxed);
        advance();
        Ok(fate)
    })?;
    let survived = mutants.iter().zip(&fates).filter_map(|(mutant, fate)| match fate {
        Fate::Survived(program) => Some((mutant, &**program)),
        _ => None,
    });
    let survivors: Vec<_> = survived.collect();

    let mut notes: Vec<String> = subjects.iter().filter_map(Subject::note).collect();
    let hunt = Hunt::new(judge, options, &programs[0]);
    let found = parallel::map(jobs, &survivors, |_, (mutant, program)| {
        let hole = hunt
            .as_ref()
            .ok()
            .map(|hunt| hunt.hole_of(program, &mutant.subject.program))
            .transpose()?;
        advance();
        Ok(hole.flatten())
    })?;
    let holes: Vec<_> = found.iter().flatten().collect();
    let mut saved = Vec::new();
    match &hunt {
        Ok(hunt) => {
            notes.extend(hunt.notes(&holes));
            saved = if options.save { hunt.save(&holes)? } else { saved };
        }
        Err(why) if !survivors.is_empty() => {
            notes.push(format!("no search was made for failing inputs: {why:#}"))
        }
        Err(_) => {}
    }
    let caught = fates.iter().filter(|fate| matches!(fate, Fate::Caught)).count();
    let described = survivors
        .iter()
        .zip(&found)
        .map(|((mutant, _), hole)| mutant.survivor(hole.as_ref().map(holes::Hole::proof)));
    Ok(Mutation {
        total: caught + survivors.len(),
        caught,
        holes: holes.len(),
        undecided: survivors.len() - holes.len(),
        programs: programs.iter().map(Source::name).collect(),
        survivors: described.collect(),
        saved: saved.iter().map(|path| files::shown(path)).collect(),
        notes,
    })
}

fn first_right(judge: &Judge) -> Result<Source> {
    let has_source = |source: &&Source| {
        judge.builder.editable(source).is_ok() && judge.builder.can_build(source).is_ok()
    };
    match right_solutions(judge.problem).find(has_source) {
        Some(source) => Ok(source.clone()),
        None => bail!(
            "there is no right solution with source code to mutate; name one after --mutate, \
             or add a [[solution]] with expect = \"AC\" to judge.toml"
        ),
    }
}

fn right_solutions(problem: &Problem) -> impl Iterator<Item = &Source> {
    let is_right = |solution: &&problem::Solution| {
        let must_pass = |expected: &problem::Expectation| {
            expected.scope.name().is_empty() && expected.permitted.iter().eq([&Verdict::Ac])
        };
        solution.expectations.iter().any(must_pass)
    };
    problem
        .reference
        .iter()
        .chain(problem.solutions.iter().filter(is_right).map(|solution| &solution.source))
}
