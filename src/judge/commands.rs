//! Keeps a broken command of the problem's from being charged to the programs.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Judge;
use crate::program::{Built, Role};
use crate::result::{Judgement, Verdict};

impl Judge<'_> {
    /// Fails if no program in some language ran to its end, and the problem's `compile` or `run`
    /// command for that language is why.
    pub fn check_commands<'j>(&self, all: impl IntoIterator<Item = &'j Judgement>) -> Result<()> {
        let mut by_language: BTreeMap<&str, Vec<&Judgement>> = BTreeMap::new();
        for judgement in all {
            if judgement.verdict == Verdict::Ce && self.problem.assignment.driver.is_some() {
                // On no cases, this only builds the reference under the driver.
                self.check_reference(&[])?;
            }
            if let Some(language) = &judgement.language {
                by_language.entry(language).or_default().push(judgement);
            }
        }
        for (language, judgements) in by_language {
            let Some(failures) =
                judgements.iter().map(|it| failure(it)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let checked = self.builder.check_commands(language, &failures);
            let is_ce = judgements.iter().all(|judgement| judgement.verdict == Verdict::Ce);
            if checked.is_err() && !(is_ce && self.reference_builds(language)) {
                return checked;
            }
        }
        Ok(())
    }

    fn reference_builds(&self, language: &str) -> bool {
        let built = self.problem.reference.as_ref().map(|it| self.builder.build(it, Role::Tool));
        matches!(built, Some(Ok(Built::Ready(program))) if program.language.as_deref() == Some(language))
    }
}

/// What was said of a program that did not compile, or that crashed on every case.
fn failure(judgement: &Judgement) -> Option<String> {
    let ran: Vec<_> = judgement.cases.iter().filter(|case| case.verdict != Verdict::Skip).collect();
    if ran.iter().any(|case| case.verdict != Verdict::Re) {
        return None;
    }
    let mut said: Vec<&str> =
        judgement.reason.iter().chain(&judgement.compiler_output).map(String::as_str).collect();
    if let Some(case) = ran.iter().find(|case| case.detail.is_some()).or(ran.first()) {
        said.push(&case.message);
        said.extend(case.detail.iter().map(|detail| detail.stderr.as_str()));
    }
    Some(said.join("\n"))
}
