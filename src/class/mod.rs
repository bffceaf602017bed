//! Grades a class, and joins the shards of one into the result of a single run.

pub mod folder;
pub mod intake;
pub mod markbook;
pub mod marks;
pub mod roster;
pub mod sent;
mod similarity;
mod student;
pub mod time;
pub mod warnings;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::digest::Digest;
use crate::base::parallel;
use crate::base::text::natural_order;
use crate::ci::identity::{self, Identity};
use crate::ci::stored::in_order;
use crate::judge::Judge;
use crate::result::Shard;
use crate::result::class::{Class, Student};
use crate::runner::Runner;
use folder::{OutFolder, Scope};
use intake::{Submission, Submissions};
use markbook::MarksFolder;
use similarity::Handout;
use student::{FindFailingInput, Grader, Judged};

pub use similarity::Archive;
pub use student::Task;

const LONGEST_PAGE_NAME: usize = 50;

pub struct Options<'a> {
    pub scope: &'a Scope,
    /// Whether flags chose only some of the cases.
    pub partial: bool,
    pub shard: Option<Shard>,
    /// Whether to judge again what has not changed.
    pub force: bool,
    /// Whether to search for the causes of failures.
    pub explain: bool,
    /// If this is set, each failing program is searched for a fix. It hears how many searches there
    /// are, each time that one is done.
    pub on_fix_search: Option<&'a (dyn Fn(usize) + Sync)>,
    pub find_failing_input: FindFailingInput,
    pub starter: &'a [PathBuf],
    pub archives: &'a [Archive<'a>],
    /// What programs must not read, besides their own problem's secrets.
    pub hidden: &'a [PathBuf],
}

pub struct Graded {
    pub class: Class,
    /// The students whose last result still stood.
    pub reused: usize,
}

/// Grades a lone problem, or those of a set. `on_student` hears how many students there are to
/// grade, each time that one is done.
pub fn grade(
    runner: &Runner,
    tasks: &[Task],
    submissions: &Submissions,
    out: &OutFolder,
    options: &Options,
    on_student: &(dyn Fn(usize) + Sync),
) -> Result<Graded> {
    let handout = Handout::read(options.starter, tasks, submissions.languages)?;
    let judges = tasks.iter().map(|task| Judge::new(&task.member.problem, runner, options.hidden));
    let judges: Vec<Judge> = judges.collect::<Result<_>>()?;
    let grading = out.grading(options.force)?;
    let graders = judges.iter().zip(tasks).map(|(judge, task)| {
        Grader::new(judge, task, grading, options.explain, options.find_failing_input)
            .map_err(|error| task.member.blame(error))
    });
    let graders: Vec<Grader> = graders.collect::<Result<_>>()?;

    let pages = page_names(&submissions.all);
    let is_ours = |position| options.shard.is_none_or(|shard| shard.holds(position));
    let ours =
        submissions.all.iter().zip(pages).enumerate().filter(|&(position, _)| is_ours(position));
    let ours: Vec<(&Submission, String)> = ours.map(|(_, student)| student).collect();
    judges.iter().for_each(|judge| judge.builder.expect(ours.len()));
    let rubrics = &options.scope.rubrics;
    let is_marked = !rubrics.is_empty() || MarksFolder::of(&out.root).exists();
    let copies = is_marked.then_some(out.root.as_path());
    let judge_all = || {
        parallel::map(runner.jobs(), &ours, |_, (submission, _)| {
            let judged = Judged::of(&graders, submissions, submission, copies)?;
            on_student(ours.len());
            Ok(judged)
        })
    };
    let problem = &tasks[0].member.problem;
    let root = problem.set_file.as_deref().and_then(Path::parent).unwrap_or(&problem.root);
    let (judged, read) = match options.shard {
        Some(_) => runner.store.files_read(root, judge_all),
        None => (judge_all(), BTreeSet::new()),
    };
    let mut judged = judged?;
    for (place, (judge, task)) in judges.iter().zip(tasks).enumerate() {
        let judgements = judged.iter().map(|judged| &judged.outcomes[place].judgement);
        judge.check_commands(judgements).map_err(|error| task.member.blame(error))?;
    }
    let (similar, digest) =
        similarity::compare(submissions, options.archives, tasks, &handout, runner.jobs())?;
    // This comes last of all that runs, so that an interruption costs no grade.
    if let Some(on_search) = options.on_fix_search {
        let problems = Vec::from_iter(judges.iter().zip(&graders));
        let students = Vec::from_iter(ours.iter().map(|(submission, _)| *submission));
        student::find(&problems, submissions, &students, &mut judged, on_search)?;
    }
    let reused = judged.iter().filter(|judged| judged.is_reused()).count();
    let student = |(judged, (submission, page)): (Judged, (&Submission, String))| {
        judged.into_student(tasks, submission, page)
    };
    let students: Vec<Student> = judged.into_iter().zip(ours).map(student).collect();

    let mut identity: Identity = graders.iter().flat_map(Grader::identity).collect();
    identity.insert("set of submissions or starter code".to_owned(), digest.to_string());
    identity.extend(identity::of_files(root, &read)?);
    if !rubrics.is_empty() {
        let digest = Digest::of(serde_json::to_string(rubrics)?);
        identity.insert("[[rubric]]".to_owned(), digest.to_string());
    }
    let warnings = students.iter().flat_map(|student| &student.judgement.warnings);
    let warnings: BTreeSet<String> = warnings.chain(&submissions.warnings).cloned().collect();
    let class = Class {
        problem: options.scope.problem.clone(),
        identity,
        shard: options.shard,
        partial: options.partial,
        cases_from: options.scope.cases_from.clone(),
        students,
        similar,
        deadlines: options.scope.deadlines.clone(),
        rubrics: rubrics.clone(),
        warnings: warnings.into_iter().collect(),
        ..Class::default()
    };
    Ok(Graded { class, reused })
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

/// Each result comes with the name of its file.
pub fn merge(results: Vec<(String, Class)>) -> Result<Class> {
    const WHOLE: Shard = Shard { index: 1, count: 1 };
    let shards = in_order(results, |class| Some((class.shard.unwrap_or(WHOLE), &class.identity)))?;
    let mut classes = shards.into_iter().map(|(_, class)| class);
    let mut merged = classes.next().context("there is no result to merge")?;
    for class in classes {
        merged.students.extend(class.students);
        merged.warnings.extend(class.warnings);
        merged.adjustments.extend(class.adjustments);
        merged.roster = merged.roster.or(class.roster);
    }
    merged.shard = None;
    merged.identity.retain(|name, _| !name.starts_with(identity::FILE));
    merged.students.sort_by(|one, other| natural_order(&one.who.id, &other.who.id));
    merged.find_clusters();
    merged.warnings.sort();
    merged.warnings.dedup();
    warnings::warn_of_wording(&mut merged);
    warnings::warn_of_common_error(&mut merged);
    Ok(merged)
}
