//! Lists the cases that the groups of `judge.toml` ask for.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::MOST_CASES;
use crate::base::{rng, text};
use crate::problem::{Case, Checker, Generator, Problem, Protocol, Recipe};

/// Where one generated input comes from.
#[derive(Clone)]
pub struct Origin<'a> {
    pub generator: &'a Generator,
    pub seed: u64,
    /// Its number among the cases of its entry, or of its group's from the format, from 1.
    pub index: usize,
}

impl Origin<'_> {
    /// The command, or the built-in generator's keys.
    pub fn describe(&self) -> String {
        match self.generator {
            Generator::Builtin(_, keys) => {
                let keys: Vec<_> =
                    keys.iter().map(|(key, value)| format!("{key} = {value}")).collect();
                format!("{{ {} }}", keys.join(", "))
            }
            Generator::Format { .. } => format!("case {} from the input format", self.index),
            Generator::Program { source, args } => {
                let args = fill_in(args, self.seed, self.index);
                let words = std::iter::once(source.name()).chain(args);
                words.map(|word| text::shell_word(&word)).collect::<Vec<_>>().join(" ")
            }
        }
    }
}

/// Puts the values of `{seed}` and `{index}` into a generator's arguments.
pub fn fill_in(args: &[String], seed: u64, index: usize) -> Vec<String> {
    let (seed, index) = (seed.to_string(), index.to_string());
    args.iter().map(|arg| arg.replace("{seed}", &seed).replace("{index}", &index)).collect()
}

/// Every planned case, in the order of the plan. A case's seed depends only on its group's name
/// and its place there, so that a change to one group or entry leaves the others' data alone.
pub fn origins(problem: &Problem, seed: u64) -> Result<Vec<(Case, Origin<'_>)>> {
    let mut planned = Vec::with_capacity(planned_count(problem)?);
    for group in &problem.groups {
        let total = group.generate.iter().map(|recipe| recipe.count).sum();
        let origins = group.generate.iter().enumerate().flat_map(|(entry, recipe)| {
            let entry_seed = rng::derive(seed, &group.name, entry as u64);
            let (generator, earlier) = (&recipe.generator, group.generate[..entry].iter());
            let before: usize = earlier.filter(|it| is_from_format(it)).map(|it| it.count).sum();
            (1..=recipe.count).map(move |index| match is_from_format(recipe) {
                true => Origin {
                    generator,
                    seed: rng::derive(seed, &group.name, u64::MAX) >> 33,
                    index: before + index,
                },
                // 31 bits, which `atoi`, `Integer.parseInt` and NumPy all take.
                false => Origin {
                    generator,
                    seed: rng::derive(entry_seed, "case", index as u64) >> 33,
                    index,
                },
            })
        });
        planned.extend(origins.enumerate().map(|(position, origin)| {
            let id = format!("{}/{}", group.name, case_name(position, total));
            let input = problem.cases_dir.join(format!("{id}.in"));
            let case = Case::new(id, group.name.clone(), Some(input), Arc::clone(&group.settings));
            (case, origin)
        }));
    }
    Ok(planned)
}

pub fn is_from_format(recipe: &Recipe) -> bool {
    matches!(recipe.generator, Generator::Format { .. })
}

/// Fails where the plan is too large to list.
pub fn planned_count(problem: &Problem) -> Result<usize> {
    let recipes = problem.groups.iter().flat_map(|group| &group.generate);
    let count = recipes.map(|recipe| recipe.count).sum();
    ensure!(count <= MOST_CASES, "the plan has more than {MOST_CASES} cases; lower `count`");
    Ok(count)
}

/// `01` for position 0, with enough digits that any tool sorts the cases right.
pub fn case_name(position: usize, total: usize) -> String {
    format!("{:0width$}", position + 1, width = total.to_string().len().max(2))
}

/// A case that needs no answer gets none. Of interactive cases, only those do whose checker reads what a testlib interactor wrote.
pub fn gets_answer(problem: &Problem, case: &Case) -> bool {
    case.settings.needs_answer_file()
        || case.settings.interactor.as_ref().is_some_and(|interactor| {
            interactor.protocol == Protocol::Testlib
                && matches!(case.settings.checker, Checker::Programs(_))
                && problem.reference.is_some()
        })
}
