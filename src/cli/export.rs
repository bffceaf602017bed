//! `minos export`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::flags::{ProblemFlags, RunFlags, show_warnings};
use super::{Exit, Terminal};
use crate::base::files::{self, shown};
use crate::base::text::{self, paths::has_extension};
use crate::cli::prepare::Request;
use crate::judge::Judge;
use crate::problem::{Action, Case, Problems};
use crate::runner::Runner;
use crate::setter::export::{cms, domjudge, gradescope, kattis, require_planned, students};
use crate::setter::statement::{self, Medium};

const EXAMPLES: &str = "\
Examples:
  minos export statement --out maze.pdf               The statement, or a set's booklet
  minos export statement --out maze.html --lang sv
  minos export domjudge --out upload
  minos export cms --out task
  minos export kattis --out maze                      A folder in the legacy format
  minos export kattis --out maze.zip --format 2025-09
  minos export gradescope --out autograder.zip
  minos export students --out handout.zip";

/// Write the problem or set for another system, for contestants or for students
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// What to write
    system: System,
    /// The file, folder or zip to make; it must not exist yet
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The version of the Kattis package format [default: legacy]
    #[arg(long, value_name = "VERSION")]
    format: Option<kattis::Version>,
    /// The language of the statement, like sv for statement.sv.md [default: that of statement.md]
    #[arg(long, value_name = "LANG")]
    lang: Option<String>,
    #[command(flatten)]
    problem: ProblemFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum System {
    /// The statement, or a set's booklet: one page if PATH ends in .html, and a PDF if in .pdf
    Statement,
    /// A folder with a zip for each problem, and problems.yaml
    Domjudge,
    /// A task, or a contest of tasks, in CMS's italy_yaml layout
    Cms,
    /// A problem package, or one for each problem of a set: a folder, or a zip if PATH ends in .zip or .kpp
    Kattis,
    /// An autograder zip
    Gradescope,
    /// The statement and the visible cases, ready for `minos judge`: a folder, or a zip
    Students,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    ensure!(
        args.format.is_none() || matches!(args.system, System::Kattis),
        "--format is for `minos export kattis`; drop it"
    );
    ensure!(
        args.lang.is_none()
            || !matches!(args.system, System::Kattis | System::Gradescope | System::Students),
        "this export holds the statement in every language; drop --lang"
    );
    let (runner, language) = (RunFlags::default().runner()?, args.lang.as_deref());
    let warnings = match args.system {
        System::Statement => write_statement(&args, terminal, &runner)?,
        System::Domjudge => {
            domjudge::write(&prepared(&args, terminal, &runner)?, &runner, language, &args.out)?
        }
        System::Cms => {
            cms::write(&prepared(&args, terminal, &runner)?, &runner, language, &args.out)?
        }
        System::Kattis => {
            let version = args.format.unwrap_or_default();
            kattis::write(&prepared(&args, terminal, &runner)?, &runner, version, &args.out)?
        }
        System::Gradescope => {
            gradescope::write(&as_on_disk(&args, terminal, &runner)?, &runner, &args.out)?
        }
        System::Students => {
            students::write(&as_on_disk(&args, terminal, &runner)?, &runner, &args.out)?
        }
    };
    warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.print(&format!("Wrote {}\n", text::inert(&shown(&args.out))))?;
    Ok(Exit::Passed)
}

fn write_statement(args: &Args, terminal: &Terminal, runner: &Runner) -> Result<Vec<String>> {
    let medium = match &args.out {
        out if has_extension(out, &["html", "htm"]) => Medium::Html,
        out if has_extension(out, &["pdf"]) => Medium::Pdf,
        _ => bail!("a statement is one file; give --out a name that ends in .html or .pdf"),
    };
    let (problems, language) = (prepared(args, terminal, runner)?, args.lang.as_deref());
    for member in &problems.members {
        let is_sample =
            |it: &Case| it.group.starts_with("sample") || member.problem.samples.contains(&it.id);
        require_planned(&member.problem, is_sample).map_err(|error| member.blame(error))?;
    }
    let rendered = match problems.is_set() {
        true => statement::render_booklet(&problems, runner, language, medium)?,
        false => {
            let judge = Judge::new(&problems.members[0].problem, runner, &[])?;
            statement::render(&judge, "", language, medium)?
        }
    };
    files::write(&args.out, rendered.bytes)?;
    Ok(rendered.warnings)
}

/// The problem or set with the flags laid over it, and with all its cases and limits.
fn prepared(args: &Args, terminal: &Terminal, runner: &Runner) -> Result<Problems> {
    let spec = args.problem.read_all(None)?;
    show_warnings(spec.problems(), terminal);
    if let ([only], System::Kattis) = (&spec.problems().members[..], args.system)
        && !only.is_in_set()
    {
        only.problem.policy.allow(Action::Export)?;
    }
    make_room(&args.out)?;
    Request { needs_tests: false, ..Request::new(runner, terminal) }.prepare(spec)
}

/// The problem or set for an export that copies its files, which no flag can change.
fn as_on_disk(args: &Args, terminal: &Terminal, runner: &Runner) -> Result<Problems> {
    let spec = args.problem.read_all(None)?;
    let problems = if spec.lacks_tests() {
        Request { needs_data: false, ..Request::new(runner, terminal) }.prepare(spec)?
    } else {
        spec.into_problems()
    };
    show_warnings(&problems, terminal);
    // A file with many cases would bring the hidden ones too, and a list may read any file.
    let mut cases = problems.members.iter().flat_map(|it| it.problem.cases().unwrap_or_default());
    ensure!(
        cases.all(|case| case.origin.is_none()),
        "cases from `cases.split` or `cases.list` cannot be exported; give each its own files"
    );
    let takes_cases = matches!(args.system, System::Gradescope)
        && problems.members[0].problem.config_file.is_none();
    let on_disk = ProblemFlags {
        problem: args.problem.problem.clone(),
        cases: args.problem.cases.clone().filter(|_| takes_cases),
        ..ProblemFlags::default()
    };
    ensure!(
        args.problem == on_disk,
        "this export holds the problem as it is on disk; put these settings in judge.toml, and give only --problem"
    );
    make_room(&args.out)?;
    Ok(problems)
}

/// What is there already may have been edited by hand. An empty folder is no loss.
fn make_room(out: &Path) -> Result<()> {
    let is_empty = out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        is_empty || out.symlink_metadata().is_err(),
        "{} exists already; remove it, or choose another --out",
        shown(out)
    );
    out.parent().map_or(Ok(()), files::create_folder)
}
