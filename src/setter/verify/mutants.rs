//! Turns the holes that mutants show in the data into findings.

use super::{Findings, Subject};
use crate::base::units::count;
use crate::result::mutation::Mutation;
use crate::setter::mutate::{self, Options};
use crate::setter::stress;

pub fn check(subject: &Subject, options: &Options, findings: &mut Findings) -> Option<Mutation> {
    let on_progress = |_, total| (subject.progress)("judging mutants", total);
    let mutation = match mutate::run(subject.judge, subject.cases, options, &on_progress) {
        Ok(mutation) => mutation,
        Err(error) => {
            // After other errors, this is most likely their doing.
            findings.is_incomplete |= !findings.has_errors();
            findings.error(format!("no mutants were judged: {error:#}"));
            return None;
        }
    };
    if mutation.holes > 0 {
        let cure = match mutation.saved.len() {
            0 => "`--save` adds cases that close them".to_owned(),
            saved => format!("added {} to close them; verify again", count(saved, "case")),
        };
        let holes = count(mutation.holes, "hole");
        findings
            .error(format!("the data has {holes}, where a wrong mutant passes every case; {cure}"));
    }
    if !mutation.saved.is_empty() {
        let lack = stress::lack_of_points(subject.judge.problem, mutate::SAVED_GROUP);
        lack.into_iter().for_each(|warning| findings.warning(warning));
    }
    Some(mutation)
}
