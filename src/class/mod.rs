//! Grades a class.

pub mod common_error;
pub mod folder;
mod grader;
pub mod intake;
mod merge;
pub mod roster;
mod saved;
mod similarity;
mod timeouts;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::Result;

use crate::base::digest::Digest;
use crate::base::parallel;
use crate::ci::identity::{self, Identity};
use crate::judge::Judge;
use crate::judge::score::Scheme;
use crate::problem::Case;
use crate::program::Role;
use crate::result::Shard;
use crate::result::class::{Class, Student};
use folder::OutFolder;
use grader::{Grader, Outcome};
use intake::{Contents, Submission, Submissions};
pub use merge::merge;
use saved::Saved;
use similarity::Handout;

const LONGEST_PAGE_NAME: usize = 50;

pub struct Options<'a> {
    pub shard: Option<Shard>,
    /// Whether to judge again what has not changed.
    pub force: bool,
    pub starter: &'a [PathBuf],
}

pub struct Graded {
    pub class: Class,
    /// The students whose last result still stood.
    pub reused: usize,
}

/// `on_student` hears how many students there are to grade, each time that one is done.
pub fn grade(
    judge: &Judge,
    cases: &[Case],
    submissions: &Submissions,
    out: &OutFolder,
    options: &Options,
    on_student: &(dyn Fn(usize) + Sync),
) -> Result<Graded> {
    let (problem, jobs) = (judge.problem, judge.runner.jobs());
    let handout = Handout::read(options.starter, &problem.languages)?;
    let scheme = Scheme::of(problem);
    let mut identity = identity::of_problem(problem, cases)?;
    let grader = Grader {
        judge,
        cases,
        scheme,
        saved: Saved { folder: out.state() },
        conditions: conditions(judge, cases, &identity),
    };

    let pages = page_names(&submissions.all);
    let is_ours = |position| options.shard.is_none_or(|shard| shard.holds(position));
    let ours =
        submissions.all.iter().zip(pages).enumerate().filter(|&(position, _)| is_ours(position));
    let ours: Vec<(&Submission, String)> = ours.map(|(_, student)| student).collect();
    // All at once, so that a forced run which is interrupted resumes as one.
    for (submission, _) in ours.iter().filter(|_| options.force) {
        grader.saved.forget(&submission.who.id)?;
    }
    let graded = parallel::map(jobs, &ours, |_, (submission, page)| {
        let (files, mut notes, choices) = match submissions.contents(submission) {
            Ok(Contents { files, notes, choices, .. }) => (Ok(files), notes, choices),
            Err(trouble) => (Err(trouble), Vec::new(), Vec::new()),
        };
        let Outcome { mut judgement, reused } = grader.grade(&submission.who, files)?;
        let named = |choice| format!("{}: {choice}", submission.who.label());
        judgement.warnings.extend(choices.iter().map(named));
        notes.extend(timeouts::note(&judgement.cases));
        on_student(ours.len());
        let (who, late) = (submission.who.clone(), submission.late);
        Ok((Student { who, late, feedback: page.clone(), notes, judgement }, reused))
    })?;
    let reused = graded.iter().filter(|(_, reused)| *reused).count();
    let students: Vec<Student> = graded.into_iter().map(|(student, _)| student).collect();
    judge.check_commands(students.iter().map(|student| &student.judgement))?;
    identity.extend(problem.entry.clone().map(|entry| ("--entry".to_owned(), entry)));

    let (similar, digest) = similarity::compare(submissions, &handout, &problem.languages, jobs)?;
    identity.insert("set of submissions or starter code".to_owned(), digest.to_string());
    let warnings = students.iter().flat_map(|student| &student.judgement.warnings);
    let warnings: BTreeSet<String> = warnings.chain(&submissions.warnings).cloned().collect();
    let class = Class {
        problem: problem.name.clone(),
        identity,
        shard: options.shard,
        students,
        similar,
        roster: None,
        warnings: warnings.into_iter().collect(),
    };
    Ok(Graded { class, reused })
}

/// A digest of all that a result depends on, but for the submission and its compiler.
fn conditions(judge: &Judge, cases: &[Case], identity: &Identity) -> Digest {
    let (problem, builder) = (judge.problem, &judge.builder);
    let referees: HashSet<_> =
        cases.iter().flat_map(|case| case.settings.referees()).map(|it| &it.source).collect();
    // Unlike the identity, these cover a checker's compiler.
    let referees: BTreeSet<_> = referees
        .into_iter()
        .map(|source| builder.fingerprint_as(source, Role::Tool).ok())
        .collect();
    let wrong = problem.solutions.iter().filter(|solution| solution.mistake.is_some());
    let mistakes: Vec<_> = wrong
        .map(|solution| (&solution.mistake, builder.fingerprint(&solution.source).ok()))
        .collect();
    let all =
        (identity, referees, mistakes, judge.runner.sandbox().to_string(), &problem.allow_read);
    Digest::of(all)
}

/// Each student's id as a file name that is safe and distinct on every system.
fn page_names(submissions: &[Submission]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |submission: &Submission| {
        let id = &submission.who.id;
        let safe = |c: char| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '_' };
        let mut stem: String = id.chars().map(safe).take(LONGEST_PAGE_NAME).collect();
        if stem.starts_with('.') || !taken.insert(stem.to_lowercase()) {
            stem = format!(
                "{}-{}",
                stem.trim_start_matches('.'),
                &blake3::hash(id.as_bytes()).to_hex()[..8]
            );
        }
        stem + ".html"
    };
    submissions.iter().map(name).collect()
}
