//! `minos grade`.

mod gradebook;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::flags::{ProblemFlags, RunFlags, show_warnings};
use super::prepare::Request;
use super::report_flags::{ReportFlags, protect_inputs};
use super::terminal::Progress;
use super::{Exit, Terminal};
use crate::base::files::{Guard, shown};
use crate::base::units::count;
use crate::class::folder::{KeptFlags, Scope};
use crate::class::intake::{Claims, Layout, Submissions};
use crate::class::{self, Archive, Graded, Options, Task};
use crate::problem::{self, Filter, Problems, Replacements};
use crate::result::Shard;
use crate::result::class::Class;
use crate::result::rubric::Rubric;
use crate::runner::{Runner, SandboxMode};
use crate::setter::stress;
use gradebook::Gradebook;

pub use gradebook::{RosterFlags, present, update};

const NEVER_CHANGED: &str = "which minos never changes";
const EXAMPLES: &str = "\
Examples:
  minos grade submissions.zip --out results
  minos grade submissions.zip --out results --roster gradebook.csv --starter handout.c
  minos grade submissions.zip --out results --adjust by-hand.csv
  minos grade repositories --out part-1 --shard 1/4
  minos report part-*/results.json --out results

Exit codes:
  0 every student has a grade, or waits only to be marked; 2 some grade is withheld, or minos could not start";

/// Grade a class from a folder or archive
///
/// SUBMISSIONS has a file or folder for each student, or is a bulk download from Canvas, Moodle,
/// Blackboard or Brightspace. An interrupted run resumes, and a second run judges only what changed.
/// In a set of problems, each is an exercise with its own column.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// A folder, zip or .tar.gz; it is never changed
    submissions: PathBuf,
    /// The folder for grades.csv, index.html, feedback/ and results.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How the students are told apart; `plain` has a file or folder for each, `sections` has folders of those, and under `top` even a lone folder is a student [default: as in the last run in DIR, or by its names]
    #[arg(long)]
    layout: Option<Layout>,
    /// The file to start at, of several: a name, or a glob such as 'ex01.*' [default: as in the last run in DIR]
    #[arg(long, value_name = "FILE")]
    entry: Option<String>,
    #[command(flatten)]
    roster: RosterFlags,
    /// Code that was handed out, and so is no sign of copying; repeatable
    #[arg(long, value_name = "PATH")]
    starter: Vec<PathBuf>,
    /// Earlier years' submissions, which are compared for similar code and not graded; repeatable
    #[arg(long, value_name = "PATH")]
    archive: Vec<PathBuf>,
    /// Judge everyone again, also where nothing changed
    #[arg(long)]
    force: bool,
    /// Do not search for the causes of failures
    #[arg(long)]
    no_explain: bool,
    /// Search each failing program for a small change after which it passes; students see its line
    #[arg(long)]
    find_fix: bool,
    /// Grade only part K of N of the students; `minos report` merges the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Leave out [late] and [[rubric]], as the Gradescope autograder needs, which has no times or marks
    #[arg(long, hide = true)]
    no_deadline: bool,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    running: RunFlags,
}

pub fn run(mut args: Args, terminal: &Terminal) -> Result<Exit> {
    let flags = resume_flags(&mut args, terminal)?;
    let runner = args.running.runner()?;
    require_protection(&runner, args.running.sandbox)?;
    if args.force {
        runner.store.force();
    }
    runner.store.ignore(args.reports.files().into_iter().chain([args.out.clone()]));
    let problems = ready(&args, terminal, &runner)?;
    let tasks = tasks(&problems, &args.filter, terminal)?;
    let first = &tasks[0].member.problem;
    let name = if problems.is_set() { &problems.name } else { &first.name };
    let own_files = args.starter.iter().chain(&args.archive).chain(args.roster.files());
    let own_files: Vec<PathBuf> = own_files.flat_map(fs::canonicalize).collect();
    let mut submissions = Submissions::open(
        &args.submissions,
        args.layout,
        &own_files,
        Claims::of(&problems.members),
        &first.languages,
    )?;
    let source = fs::canonicalize(&args.submissions)?;
    Guard::new("--out", [&args.out]).protect(&source, NEVER_CHANGED)?;
    let archives = archives(&args, &problems, &source)?;
    for (flag, paths) in [("--starter", &args.starter), ("--archive", &args.archive)] {
        submissions.warnings.extend(paths.iter().filter_map(|path| left_out(flag, path, &source)));
    }
    let filtered = |pattern| format!("the grades count only the cases that match `{pattern}`");
    submissions.warnings.extend(args.filter.include.iter().map(filtered));
    let excluded = |pattern| format!("the grades leave out the cases that match `{pattern}`");
    submissions.warnings.extend(args.filter.exclude.iter().map(excluded));

    let partial = is_partial(&args, &problems, &tasks);
    let scope = scope(&args, name, &tasks, &submissions, partial);
    args.roster.encoding = first.languages.encoding;
    let gradebook = Gradebook::open(&args.out, &args.roster, &scope, terminal)?;
    args.reports.check::<Class>()?;
    let reports = args.reports.guard();
    problems.members.iter().try_for_each(|it| protect_inputs(&reports, &it.problem, []))?;
    for kept in own_files.iter().chain([&source]) {
        reports.protect(kept, NEVER_CHANGED)?;
    }
    flags.keep(&gradebook.folder)?;
    let mut hidden = vec![source, gradebook.folder.root.clone()];
    hidden.extend(args.roster.files().chain(&args.archive).flat_map(fs::canonicalize));
    for member in problems.members.iter().filter(|_| problems.is_set()) {
        hidden.extend(member.problem.secret_paths());
    }

    let progress = Progress::new(terminal, "students", scope.students.len());
    let searches = Progress::new(terminal, "searches for a fix", 0);
    let on_search = |total| {
        progress.clear();
        searches.step_of(total);
    };
    let options = Options {
        scope: &scope,
        partial,
        shard: args.shard,
        force: args.force,
        explain: !args.no_explain,
        on_fix_search: args.find_fix.then_some(&on_search),
        find_failing_input: stress::failing_input,
        starter: &args.starter,
        archives: &archives,
        hidden: &hidden,
    };
    let Graded { class, reused } =
        class::grade(&runner, &tasks, &submissions, &gradebook.folder, &options, &|total| {
            progress.step_of(total)
        })?;
    drop((progress, searches));
    if reused > 0 {
        let judged = count(class.students.len() - reused, "student");
        terminal.note(&format!(
            "judged {judged}; {reused} unchanged since the last run (--force judges all)"
        ));
    }
    gradebook.publish(class, false, &args.reports, terminal)
}

/// Fills in the flags that the last run in the folder had and this one lacks, and returns all that
/// are then in force. An empty value, or `--layout auto`, takes a flag back.
fn resume_flags(args: &mut Args, terminal: &Terminal) -> Result<KeptFlags> {
    let kept = KeptFlags::read(&args.out)?;
    let resumed = [
        ("--entry", args.entry.is_none() && kept.entry.is_some()),
        ("--layout", args.layout.is_none() && kept.layout.is_some()),
        ("--encoding", args.problem.encoding.is_none() && kept.encoding.is_some()),
    ];
    for (flag, _) in resumed.iter().filter(|(_, is_resumed)| *is_resumed) {
        terminal.note(&format!("kept the last run's {flag} (another value replaces it)"));
    }
    args.entry = args.entry.take().or(kept.entry).filter(|entry| !entry.is_empty());
    args.layout = args.layout.or(kept.layout).filter(|layout| *layout != Layout::Auto);
    let encoding = *args.problem.encoding.get_or_insert(kept.encoding);
    Ok(KeptFlags { entry: args.entry.clone(), layout: args.layout, encoding })
}

fn scope(
    args: &Args,
    name: &str,
    tasks: &[Task],
    submissions: &Submissions,
    partial: bool,
) -> Scope {
    let deadline =
        |task: &Task| Some((task.member.name.clone(), task.member.problem.late.clone()?));
    let cases =
        tasks.iter().flat_map(|it| it.cases.iter().map(|case| it.member.qualified(&case.id)));
    Scope {
        problem: name.to_owned(),
        students: submissions.all.iter().map(|submission| submission.who.clone()).collect(),
        deadlines: tasks.iter().filter_map(deadline).filter(|_| !args.no_deadline).collect(),
        rubrics: if args.no_deadline { Vec::new() } else { rubrics(tasks) },
        is_whole: !partial && args.shard.is_none(),
        cases_from: args.problem.cases.as_deref().map(shown),
        cases: cases.collect(),
    }
}

/// The rubrics of each problem, and then those of their set. A lone problem's own rubric replaces
/// its set's of the same name.
fn rubrics(tasks: &[Task]) -> Vec<Rubric> {
    let mut all: Vec<Rubric> = Vec::new();
    for member in tasks.iter().map(|task| task.member) {
        all.extend(member.problem.rubrics.iter().map(|rubric| Rubric {
            name: member.qualified(&rubric.name),
            problem: member.name.clone(),
            ..rubric.clone()
        }));
    }
    let mut shared = tasks[0].member.problem.set_rubrics.clone();
    shared.retain(|rubric| all.iter().all(|own| own.name != rubric.name));
    [all, shared].concat()
}

/// Whether a filter leaves out some case, or `--cases` names only some of the problem's own.
fn is_partial(args: &Args, problems: &Problems, tasks: &[Task]) -> bool {
    let all = |problems: &Problems| {
        problem::select_in(problems, &Filter::default(), |_| ()).unwrap_or_default().concat()
    };
    let chosen = || tasks.iter().flat_map(|task| &task.cases);
    let is_part_of_own = || {
        let flags = ProblemFlags { cases: None, answer: None, ..args.problem.clone() };
        let Ok(own) = flags.read_all(None) else { return false };
        let input = |case: &problem::Case| fs::canonicalize(case.input()).ok();
        let inputs: HashSet<_> = all(own.problems()).iter().map(input).collect();
        let chosen: HashSet<_> = chosen().map(input).collect();
        chosen.is_subset(&inputs) && chosen.len() < inputs.len()
    };
    !args.filter.is_empty() && chosen().count() != all(problems).len()
        || args.problem.cases.is_some() && is_part_of_own()
}

fn ready(args: &Args, terminal: &Terminal, runner: &Runner) -> Result<Problems> {
    let mut spec = args.problem.read_all(None)?;
    ensure!(
        args.entry.is_none() || !spec.problems().is_set(),
        "--entry names one file, and a set has one for each problem; put `entry` under \
         [submission] in each problem's judge.toml"
    );
    show_warnings(spec.problems(), terminal);
    spec.make_filtered(&args.filter);
    spec.replace(Replacements { entry: args.entry.clone(), ..Replacements::default() });
    Request::new(runner, terminal).prepare(spec)
}

/// The problems in which the filter leaves a case. There is at least one.
fn tasks<'a>(
    problems: &'a Problems,
    filter: &Filter,
    terminal: &Terminal,
) -> Result<Vec<Task<'a>>> {
    let chosen = problem::select_in(problems, filter, |warning| terminal.warn(warning))?;
    let chosen = problems.members.iter().zip(chosen).filter(|(_, cases)| !cases.is_empty());
    let task = |(member, cases): (&'a problem::Member, Vec<_>)| {
        problem::require_answers(&cases).map_err(|error| member.blame(error))?;
        Ok(Task { member, cases })
    };
    chosen.map(task).collect()
}

/// Opens each `--archive`. `source` is the real path of this year's submissions.
fn archives<'a>(args: &Args, problems: &'a Problems, source: &Path) -> Result<Vec<Archive<'a>>> {
    let (mut all, mut seen) = (Vec::<Archive>::new(), HashSet::new());
    for path in &args.archive {
        let cannot = || format!("cannot use --archive {}", shown(path));
        let real = fs::canonicalize(path).with_context(cannot)?;
        ensure!(real != source, "{}: it is this class; name an earlier year's", cannot());
        Guard::new("--out", [&args.out]).protect(&real, NEVER_CHANGED)?;
        let (claims, languages) =
            (Claims::of(&problems.members), &problems.members[0].problem.languages);
        let submissions = Submissions::open(path, None, &[source.to_owned()], claims, languages);
        let mut name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if all.iter().any(|other| other.name == name) {
            name = shown(path);
        }
        if seen.insert(real) {
            all.push(Archive { name, submissions: submissions.with_context(cannot)? });
        }
    }
    Ok(all)
}

/// What a flag names among the submissions is nobody's, but it may be a student's named by mistake.
fn left_out(flag: &str, path: &Path, submissions: &Path) -> Option<String> {
    let real = fs::canonicalize(path).ok()?;
    (real != submissions && real.starts_with(submissions)).then(|| {
        format!(
            "{} is not graded, since {flag} names it; if it is a student's, name a copy outside the submissions",
            shown(path)
        )
    })
}

fn require_protection(runner: &Runner, mode: SandboxMode) -> Result<()> {
    ensure!(
        runner.protects_files() || mode == SandboxMode::Off,
        "this machine cannot keep the answers or your files from the students' programs. \
         To mend that, {}. Otherwise `--sandbox off` grades without protection",
        runner.file_isolation_cure()
    );
    Ok(())
}
