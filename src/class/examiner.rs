//! Judges one student, or finds that the last result still stands.

use std::path::Path;

use anyhow::{Context, Result};

use super::intake::{Contents, Trouble};
use super::patience::Patience;
use super::saved::Saved;
use crate::base::files::{TEMPORARY_PREFIX, shown};
use crate::base::{interrupt, text};
use crate::judge::mistake;
use crate::judge::{Judge, Plan};
use crate::problem::Case;
use crate::program::Source;
use crate::result::Judgement;
use crate::result::Verdict;

const LONGEST_PROGRAM_NAME: usize = 120;

pub struct Examiner<'a> {
    pub judge: &'a Judge<'a>,
    pub cases: &'a [Case],
    pub patience: Patience,
    pub saved: Saved,
    /// Stands for all that a result depends on, but for the submission and its compiler.
    pub conditions: String,
    /// Where a submission is laid out while it is judged.
    pub scratch: &'a Path,
}

pub struct Examined {
    pub judgement: Judgement,
    pub reused: bool,
}

impl Examiner<'_> {
    pub fn examine(&self, id: &str, contents: &Result<Contents, Trouble>) -> Result<Examined> {
        let judgement = match contents {
            Ok(contents) => return self.examine_files(id, contents),
            Err(Trouble::Refused(reason)) => self.not_run(Verdict::Ce, reason)?,
            Err(Trouble::Unreadable(reason)) => self.not_run(Verdict::Je, reason)?,
        };
        Ok(Examined { judgement, reused: false })
    }

    fn examine_files(&self, id: &str, contents: &Contents) -> Result<Examined> {
        let folder = (tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(self.scratch))
            .with_context(|| format!("cannot write in {}", shown(self.scratch)))?;
        let program = folder.path().join("submission");
        if let Err(error) = contents.write(&program) {
            return Ok(Examined {
                judgement: self.not_run(Verdict::Je, &format!("{error:#}"))?,
                reused: false,
            });
        }
        let names: Vec<&str> = contents.files.keys().map(String::as_str).collect();
        let path = if let [only] = names[..] { program.join(only) } else { program };
        let source = self.judge.problem.submission(path, None);

        // What stops a fingerprint stops the build too, which says why.
        let fingerprint = self.judge.builder.fingerprint(&source).ok();
        let key = fingerprint
            .map(|program| format!("{} {} {program}", self.conditions, contents.digest()));
        if let Some(judgement) = key.as_ref().and_then(|key| self.saved.get(id, key)) {
            return Ok(Examined { judgement, reused: true });
        }
        let mut judgement = self.run(&source)?;
        judgement.program = text::shorten(&names.join(", "), LONGEST_PROGRAM_NAME);
        // A program that the interruption stopped has no verdict worth keeping.
        interrupt::check()?;
        if let Some(key) = key {
            self.saved.put(id, &key, &judgement)?;
        }
        Ok(Examined { judgement, reused: false })
    }

    fn run(&self, source: &Source) -> Result<Judgement> {
        let built = match self.judge.build(source) {
            Ok(built) => built,
            Err(error) => return self.not_run(Verdict::Je, &format!("{error:#}")),
        };
        let watch = self.patience.watch();
        let plan = Plan {
            jobs: Some(1),
            first: self.patience.probes.clone(),
            skip: Some(&|case| watch.skips(case)),
            ..Plan::default()
        };
        let mut judgement =
            self.judge.run(&built, self.cases, &plan, &|result| watch.record(result))?;
        match mistake::name(self.judge, self.cases, &judgement) {
            Ok(mistake) => judgement.mistake = mistake,
            Err(error) => judgement.warnings.push(format!("cannot name mistakes: {error:#}")),
        }
        // The outputs served only to name the mistake, and a class's would fill the memory.
        judgement
            .cases
            .iter_mut()
            .flat_map(|case| &mut case.detail)
            .for_each(|detail| detail.output = Vec::new());
        Ok(judgement)
    }

    fn not_run(&self, verdict: Verdict, reason: &str) -> Result<Judgement> {
        self.judge.not_run("", self.cases, verdict, reason)
    }
}
