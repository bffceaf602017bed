//! Checks that the data is what the plan gives, and that the generators follow their seeds.

use std::collections::HashSet;

use anyhow::Result;

use super::{Findings, Subject};
use crate::files::shown;
use crate::generate::{self, Difference, Digest, Options, Origin, Tools};
use crate::problem::Generator;
use crate::result::verification::Severity;
use crate::{parallel, rng};

/// How often a generator is run with one seed, and with other seeds.
const REPEATS: u64 = 3;

pub fn check(subject: &Subject, extra: Option<&Generator>, findings: &mut Findings) -> Result<()> {
    let problem = subject.judge.problem;
    let planned = generate::origins(problem, problem.seed.unwrap_or(0))?;
    let has_own_data =
        problem.config_file.is_some() && problem.package.is_none() && !problem.foreign_cases;
    let has_plan = has_own_data && (!planned.is_empty() || problem.cases_dir.exists());
    let origins: Vec<_> = (planned.into_iter().map(|(_, origin)| origin))
        .chain(extra.map(|generator| Origin { generator, seed: 1, index: 1 }))
        .filter(|origin| origin.index == 1 && matches!(origin.generator, Generator::Program { .. }))
        .collect();
    let faults = parallel::map(subject.jobs(), &origins, |_, origin| try_seeds(subject, origin))?;
    faults.into_iter().flatten().for_each(|(severity, message)| findings.add(severity, message));
    if has_plan { compare_with_plan(subject, findings) } else { Ok(()) }
}

fn try_seeds(subject: &Subject, origin: &Origin) -> Result<Option<(Severity, String)>> {
    let tools = Tools { judge: subject.judge };
    // How many different inputs the seeds give, unless the generator fails.
    let variety = |seed_of: &dyn Fn(u64) -> u64| -> Result<Option<usize>> {
        let mut digests = HashSet::new();
        for repeat in 0..REPEATS {
            let mut hasher = blake3::Hasher::new();
            if tools.generate(&Origin { seed: seed_of(repeat), ..*origin }, &mut hasher)?.is_err() {
                return Ok(None);
            }
            digests.insert(Digest::from(&mut hasher));
        }
        Ok(Some(digests.len()))
    };
    let command = origin.describe();
    if variety(&|_| origin.seed)?.is_some_and(|inputs| inputs > 1) {
        let cure = "take all randomness from {seed}";
        let message = format!(
            "the generator is not deterministic: `{command}` gives another input each time; {cure}"
        );
        return Ok(Some((Severity::Error, message)));
    }
    let takes_seed = command != Origin { seed: origin.seed + 1, ..*origin }.describe();
    let other_seed = |repeat| rng::derive(origin.seed, "other", repeat) >> 33;
    let ignores_seed = takes_seed && variety(&other_seed)? == Some(1);
    let message = format!(
        "the generator ignores its seed: `{command}` gives the same input with other seeds"
    );
    Ok(ignores_seed.then_some((Severity::Warning, message)))
}

fn compare_with_plan(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let on_case = |total| (subject.progress)("generating", total);
    let options = Options { check: true, jobs: subject.jobs(), on_case: &on_case };
    let summary = generate::update(subject.judge, &options)?;
    // What goes wrong with a stored input has been found by validating and judging it.
    let failures = summary.failures.iter().filter(|failure| !failure.on_stored_input);
    let failures = failures
        .map(|failure| format!("{} cannot be generated: {}", failure.case, failure.message));
    findings.add_all(Severity::Error, "cases that cannot be generated", failures);

    let (kept, stale): (Vec<_>, Vec<_>) =
        summary.differences.iter().partition(|(_, how)| how.is_kept());
    if !stale.is_empty() {
        let files: Vec<_> =
            stale.iter().map(|(path, how)| format!("{} {}", shown(path), how.in_words())).collect();
        findings.error(format!(
            "the data is not current; run `minos generate`: {}",
            crate::text::some_of(&files)
        ));
    }
    let kept = kept.iter().map(|(path, how)| {
        format!("{} {}; {}", shown(path), how.in_words(), Difference::CURE_FOR_KEPT)
    });
    findings.add_all(Severity::Error, "files that differ from the plan", kept);
    Ok(())
}
