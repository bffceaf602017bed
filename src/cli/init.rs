//! `minos init`, and the problems that it starts from, which are built into the binary.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use super::flags::RunFlags;
use super::{Exit, Terminal};
use crate::base::files::{self, shown};
use crate::base::units::count;
use crate::base::{interrupt, text};
use crate::judge::Judge;
use crate::problem;
use crate::report::style::Table;
use crate::setter::generate::{self, Options};

const EXAMPLES: &str = "\
Examples:
  minos init maze                     The maze, in a new folder
  minos init --template basic         A problem of your own, in this folder
  minos init --template suite         Tests for a command-line tool
  minos init --template class         An assignment to grade
  minos init guess --template interactive";

const GRADING: &str = "
To grade the two submissions:
  minos grade submissions --out results --roster roster.csv --adjust adjust.csv
";

/// Start a problem, an assignment or a test suite from a template
///
/// Writes a template's files and generates its cases. Never overwrites a file.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// The problem's folder, which is created if need be
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The problem to start from
    #[arg(long, value_name = "NAME", default_value = "maze")]
    template: Template,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let (folder, files) = (&args.folder, args.template.files());
    let missing = missing(folder, &files)?;
    // The template's reference must not answer inputs that were there before it.
    let is_resumed = missing.is_empty() && folder.join("cases").join(generate::MANIFEST).exists();
    let had_cases = !is_resumed && has_other_cases(folder, &files);
    for (name, contents) in missing {
        let path = folder.join(name);
        files::create_folder(path.parent().unwrap_or(folder))?;
        files::write(&path, contents)?;
    }
    let mut made = count(files.len(), "file");
    let is_suite = args.template == Template::Suite;
    match (!had_cases && !is_suite).then(|| generate_cases(folder, &args.run)) {
        None if is_suite => {}
        Some(Ok(cases)) => made += &format!(", and {} are ready", count(cases, "case")),
        Some(Err(error)) => {
            interrupt::check()?;
            terminal
                .warn(&format!("the cases are still to be made by `minos generate`: {error:#}"));
        }
        None => {
            terminal.warn("there were cases here already; `minos generate` adds the template's")
        }
    }
    terminal
        .print(&format!("Started a problem in {}: wrote {made}.\n", text::inert(&shown(folder))))?;
    if !terminal.quiet {
        terminal.print(&next_steps(folder, &files, args.template))?;
    }
    Ok(Exit::Passed)
}

/// Fails, before anything is written, if a file is in the way. One that an interrupted run has
/// written is not.
fn missing<'a>(folder: &Path, files: &'a [File]) -> Result<Vec<&'a File>> {
    let (present, missing): (Vec<_>, Vec<_>) =
        files.iter().partition(|(name, _)| folder.join(name).symlink_metadata().is_ok());
    let is_in_the_way = |(name, contents): &&File| {
        let stored = files::read(&folder.join(name), contents.len() as u64);
        !stored.is_ok_and(|stored| stored == contents.as_bytes())
    };
    let in_the_way = present.into_iter().rev().filter(is_in_the_way);
    let in_the_way: Vec<_> = in_the_way.map(|(name, _)| shown(&folder.join(name))).collect();
    ensure!(
        in_the_way.is_empty(),
        "init never overwrites, and would have to replace the existing {}; name a new folder, as in `minos init NAME`",
        text::some_of(&in_the_way)
    );
    Ok(missing)
}

fn has_other_cases(folder: &Path, files: &[File]) -> bool {
    let walk = WalkDir::new(folder.join("cases")).into_iter();
    walk.filter_entry(|entry| !text::is_junk(entry.file_name())).flatten().any(|entry| {
        !entry.file_type().is_dir()
            && files.iter().all(|(name, _)| folder.join(name) != entry.path())
    })
}

fn generate_cases(folder: &Path, run: &RunFlags) -> Result<usize> {
    let (problem, runner) = (problem::load(Some(folder), &Default::default())?, run.runner()?);
    let options =
        Options { check: false, reuses_checks: false, jobs: run.jobs(), on_case: &|_| () };
    let summary = generate::update(&Judge::new(&problem, &runner, &[])?, &options)?;
    if let Some(failure) = summary.failures.first() {
        bail!("{}: {}", failure.case, failure.message);
    }
    Ok(summary.cases)
}

fn next_steps(folder: &Path, files: &[File], template: Template) -> String {
    let mut steps = Table::new("");
    if folder != Path::new(".") {
        steps.row([format!("  cd {}", text::inert(&text::shell_word(&shown(folder))))]);
    }
    if let Some((wrong, _)) = files.iter().find(|(name, _)| name.starts_with("solutions/wrong/")) {
        steps.row([format!("  minos judge {wrong}"), "see a program fail".to_owned()]);
    }
    if template == Template::Class {
        steps.row(["  minos export students --out handout", "what students get"]);
    }
    if template == Template::Suite {
        steps.row(["  minos judge", "run the tests"]);
        steps.row(["  minos judge --bless", "accept what the tool now prints"]);
    } else {
        steps.row(["  minos generate", "after a change to judge.toml or a generator"]);
        steps.row(["  minos verify", "check that the problem is ready"]);
    }
    let grading = if template == Template::Class { GRADING } else { "" };
    format!("\nNext:\n{steps}{grading}")
}

/// A path below the problem's folder, and its text.
pub type File = (&'static str, String);

macro_rules! embed {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        vec![$(($name, include_str!(concat!("../../", $folder, $name)).to_owned())),+]
    };
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Template {
    /// The built-in maze, with solutions in C and Python
    #[default]
    Maze,
    /// A generator, a validator and subtasks, in Python
    Basic,
    /// A declared input format, in place of a generator and a validator
    Format,
    /// Many right answers, and a program that checks them
    Checker,
    /// A maze explored blind, by talking to an interactor
    Interactive,
    /// The test suite of a command-line tool
    Suite,
    /// An assignment with hidden cases, a deadline, a roster and two submissions to grade
    Class,
}

impl Template {
    /// The configuration comes last, so that a folder is a problem only once it is whole.
    pub fn files(self) -> Vec<File> {
        match self {
            Self::Maze => with_own_solutions_only(embed!("":
                "statement.md", "cases/sample/01.in", "cases/sample/01.ans",
                "cases/rooms/extremes.in", "cases/open-border/extremes.in", "solutions/bfs.c", "solutions/bfs.py",
                "solutions/wrong/counts_cells.py", "solutions/wrong/diagonal.py",
                "solutions/wrong/empty_queue.py", "solutions/wrong/first_maze_only.c",
                "solutions/wrong/first_route.c", "solutions/wrong/inner_only.c",
                "solutions/wrong/stale_answer.c", "solutions/wrong/zero_is_unvisited.c",
                "judge.toml",
            )),
            Self::Basic => embed!("templates/basic/":
                "statement.md", "gen.py", "validate.py", "cases/sample/01.in",
                "cases/sample/01.ans", "solutions/two_ends.py", "solutions/wrong/below_budget.py",
                "solutions/wrong/every_pair.py", "judge.toml",
            ),
            Self::Format => embed!("templates/format/":
                "statement.md", "cases/sample/01.in", "cases/sample/01.ans",
                "solutions/two_searches.py", "solutions/wrong/from_town_one.py", "judge.toml",
            ),
            Self::Checker => embed!("templates/checker/":
                "statement.md", "gen.py", "validate.py", "check.py", "cases/sample/01.in",
                "cases/sample/01.ans", "cases/sample/02.in", "cases/sample/02.ans",
                "solutions/every_other.py", "solutions/most_left.py",
                "solutions/wrong/alphabetical.py", "judge.toml",
            ),
            Self::Interactive => embed!("templates/interactive/":
                "statement.md", "gen.py", "validate.py", "interact.py", "cases/sample/01.in",
                "solutions/explore.py", "solutions/wrong/hand_on_wall.py", "judge.toml",
            ),
            Self::Class => with_submissions(embed!("templates/class/":
                "statement.md", "gen.py", "validate.py", "roster.csv", "adjust.csv",
                "cases/sample/01.in", "cases/sample/01.ans", "cases/sample/02.in",
                "cases/sample/02.ans", "cases/repeats/01.in", "cases/repeats/01.ans",
                "cases/repeats/02.in", "cases/repeats/02.ans", "solutions/distinct.py",
                "solutions/wrong/keeps_repeats.py", "judge.toml",
            )),
            Self::Suite => embed!("templates/suite/":
                "calc.py", "tests/ok/sums.calc", "tests/ok/sums.out", "tests/errors/word.calc",
                "tests/errors/word.out", "tests/errors/word.err", "judge.toml",
            ),
        }
    }
}

/// Adds a copy of each solution as a student's submission.
fn with_submissions(files: Vec<File>) -> Vec<File> {
    let solutions = files.iter().filter(|(name, _)| name.starts_with("solutions/"));
    let names = ["submissions/s01.py", "submissions/s02.py"].into_iter();
    names.zip(solutions.map(|(_, code)| code.clone())).chain(files.iter().cloned()).collect()
}

/// Drops each `[[solution]]` whose file is not among `files`. The shipped maze has solutions in
/// every language, and a new problem should not need every compiler.
fn with_own_solutions_only(mut files: Vec<File>) -> Vec<File> {
    let paths: Vec<_> = files.iter().map(|(name, _)| format!("path = \"{name}\"")).collect();
    let is_kept = |table: &&str| {
        !table.contains("[[solution]]") || paths.iter().any(|path| table.contains(path))
    };
    if let Some((_, config)) = files.last_mut() {
        *config =
            config.trim_end().split("\n\n").filter(is_kept).collect::<Vec<_>>().join("\n\n") + "\n";
    }
    files
}
