//! `minos init`.

mod template;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use super::run_flags::RunFlags;
use super::{Exit, Terminal};
use crate::base::files::{self, shown};
use crate::base::units::count;
use crate::base::{interrupt, text};
use crate::judge::Judge;
use crate::problem;
use crate::report::table::Table;
use crate::setter::generate::{self, Options};
use template::{File, Template};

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

/// Start a problem that generates, verifies and judges as it stands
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
    let options = Options { check: false, jobs: run.jobs(), on_case: &|_| () };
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
