//! Judges one student, or finds that the last result still stands.

use anyhow::Result;

use super::intake::Trouble;
use super::saved::Saved;
use super::timeouts::Timeouts;
use crate::base::digest::Digest;
use crate::base::{interrupt, text};
use crate::judge::mistake;
use crate::judge::score::Scheme;
use crate::judge::{Judge, Plan};
use crate::problem::Case;
use crate::program::{Source, Tree};
use crate::result::class::Person;
use crate::result::{Judgement, Verdict};

const LONGEST_PROGRAM_NAME: usize = 120;

pub struct Grader<'a> {
    pub judge: &'a Judge<'a>,
    pub cases: &'a [Case],
    pub scheme: Scheme,
    pub saved: Saved,
    /// Stands for all that a result depends on, but for the submission and its compiler.
    pub conditions: Digest,
}

pub struct Outcome {
    pub judgement: Judgement,
    pub reused: bool,
}

impl Grader<'_> {
    pub fn grade(&self, who: &Person, files: Result<Tree, Trouble>) -> Result<Outcome> {
        let judgement = match files {
            Ok(files) => return self.grade_files(who, files),
            Err(Trouble::Refused(reason)) => self.not_run(Verdict::Ce, &reason)?,
            Err(Trouble::Unreadable(reason)) => self.not_run(Verdict::Je, &reason)?,
        };
        Ok(Outcome { judgement, reused: false })
    }

    fn grade_files(&self, who: &Person, files: Tree) -> Result<Outcome> {
        let names: Vec<&str> = files.keys().map(String::as_str).collect();
        let name = text::shorten(&names.join(", "), LONGEST_PROGRAM_NAME);
        let path = if let [only] = names[..] { only } else { "submission" }.to_owned();
        let digest = Digest::of(&files);
        let source = self.judge.problem.submission(path, None).with_files(files);

        // What stops a fingerprint stops the build too, which says why.
        let fingerprint = self.judge.builder.fingerprint(&source).ok();
        let key = fingerprint.map(|program| format!("{} {digest} {program}", self.conditions));
        if let Some(judgement) = key.as_ref().and_then(|key| self.saved.get(&who.id, key)) {
            return Ok(Outcome { judgement, reused: true });
        }
        let mut judgement = self.run(who, &source)?;
        judgement.program = name;
        // A program that the interruption stopped has no verdict worth keeping.
        interrupt::check()?;
        if let Some(key) = key {
            self.saved.put(&who.id, &key, &judgement)?;
        }
        Ok(Outcome { judgement, reused: false })
    }

    fn run(&self, who: &Person, source: &Source) -> Result<Judgement> {
        let built = match self.judge.build(source) {
            Ok(built) => built,
            Err(error) => return self.not_run(Verdict::Je, &format!("{error:#}")),
        };
        let timeouts = Timeouts::new(&self.scheme);
        let plan =
            Plan { jobs: Some(1), skip: Some(&|case| timeouts.skips(case)), ..Plan::default() };
        let mut judgement =
            self.judge.run(&built, self.cases, &plan, &|result| timeouts.record(result))?;
        // Among a class's warnings, those about this one program need its author's name.
        for warning in built.warnings() {
            judgement.warnings.retain(|other| *other != warning);
            judgement.warnings.push(format!("{}: {warning}", who.label()));
        }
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
