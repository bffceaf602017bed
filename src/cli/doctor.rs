//! `minos doctor`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::flags::{ProblemFlags, RunFlags, show_warnings};
use super::{Exit, Terminal};
use crate::program::Builder;
use crate::program::unit::Framework;
use crate::report;
use crate::result::SandboxLevel;
use crate::runner::{Runner, SandboxMode};
use crate::setter::statement::{find_pandoc, find_typst};

const EXAMPLES: &str = "\
Examples:
  minos doctor                     What works here, and the cure for what does not
  minos doctor --sandbox strict    Exit 2 unless the sandbox is full
  minos doctor -p problems/sum     With the languages that this problem changes or adds";

/// Say which compilers and protections this machine has, and how to get the rest
///
/// Each language is tried for real: a minimal program is built and run in the sandbox.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// A judge.toml, its folder, a Kattis or Polygon package, or a set [default: the nearest, from here upward]
    #[arg(short, long, value_name = "PATH")]
    problem: Option<PathBuf>,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let flags = ProblemFlags { problem: args.problem, ..ProblemFlags::default() };
    let problems = flags.read_all(None)?.into_problems();
    show_warnings(&problems, terminal);
    // Each problem of a set has the set's languages.
    let problem = &problems.members.first().context("the set has no problems")?.problem;
    // Even where `strict` is not met, the point is to say why.
    let is_strict = args.run.sandbox == SandboxMode::Strict;
    let runner = Runner::new(
        args.run.stated_jobs(),
        if is_strict { SandboxMode::Auto } else { args.run.sandbox },
    )?;
    let builder = Builder::new(&runner, &problem.languages, problem.allow_read.clone(), Vec::new())
        .with_root(&problem.root);
    let toolchains = builder.survey()?;
    let mut sanitizers = builder.sanitizers();
    sanitizers
        .retain(|(name, _)| toolchains.iter().any(|it| it.language == *name && it.state.is_ok()));
    let sandbox = runner.sandbox();
    terminal.print(&report::doctor::render(
        &sandbox,
        &runner.protections(),
        &toolchains,
        &sanitizers,
        &Vec::from_iter(Framework::all().map(|it| (it.name.clone(), it.state().err()))),
        &[("typst".to_owned(), find_typst().err()), ("pandoc".to_owned(), find_pandoc().err())],
        crate::base::store::cache_dir(),
    ))?;
    Ok(if is_strict && sandbox.level != SandboxLevel::Full { Exit::Broken } else { Exit::Passed })
}
