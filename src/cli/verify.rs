//! `minos verify`.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, ensure};

use super::problem_flags::{ProblemFlags, list_tests, settle_time_limit};
use super::progress::Progress;
use super::report_flags::ReportFlags;
use super::run_flags::RunFlags;
use super::{Exit, Terminal};
use crate::base::rng;
use crate::ci::inputs;
use crate::judge::Judge;
use crate::problem::{Generator, Member, Problem, parse_command};
use crate::report;
use crate::result::Set;
use crate::result::verification::{Severity, Verification};
use crate::runner::Runner;
use crate::setter::stress::Overrides;
use crate::setter::{mutate, stress, verify};

const EXAMPLES: &str = "\
Examples:
  minos verify                        Check the problem in this folder
  minos verify -p contest/a.zip       Check a Kattis package
  minos verify --mutate --save        Find what the cases miss, and add cases that catch it
  minos verify --report json=verify.json";

/// Check that a problem is ready: its data, validator, checker, known solutions and time limit
///
/// Shows all findings at once. Errors give exit 1; warnings do not.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// Also judge small changes to these right solutions, and search for inputs that the data
    /// lacks [default: the reference]
    #[arg(long, value_name = "PROGRAM", num_args = 0..)]
    mutate: Option<Vec<PathBuf>>,
    /// Add the fewest cases that close the holes that --mutate finds
    #[arg(long, requires = "mutate")]
    save: bool,
    /// The seed of the search that --mutate makes [default: from judge.toml, else drawn]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    programs: OverrideFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    run: RunFlags,
}

/// The flags that stand in for the problem's own programs.
#[derive(clap::Args)]
#[group(skip)]
pub struct OverrideFlags {
    /// A program that prints one input, such as 'gen.py 60 {seed}' [default: from judge.toml]
    #[arg(long, value_name = "'PROGRAM ARGS'")]
    pub generator: Option<String>,
    /// The program whose output is right [default: from judge.toml]
    #[arg(long, value_name = "PROGRAM")]
    reference: Option<String>,
}

impl OverrideFlags {
    pub fn parse(&self) -> Result<Overrides> {
        let here = std::env::current_dir()?;
        let parse = |flag: &str, text: &Option<String>| {
            let parsed = text.as_ref().map(|text| parse_command(text, &here));
            parsed.transpose().map_err(|reason| anyhow!("{flag}: {reason}"))
        };
        let reference = parse("--reference", &self.reference)?;
        ensure!(
            reference.as_ref().is_none_or(|(_, args)| args.is_empty()),
            "--reference takes a program with no arguments"
        );
        let generator = parse("--generator", &self.generator)?;
        Ok(Overrides { generator, reference: reference.map(|(source, _)| source) })
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    args.report.check::<Verification>()?;
    let runner = args.run.runner()?;
    let problems = args.problem.read_all(None)?;
    problems.warnings.iter().for_each(|warning| terminal.warn(warning));
    for Member { problem, .. } in &problems.members {
        inputs::protect(&args.report.guard(), problem, [])?;
        if args.save {
            stress::home(problem)?;
        }
    }
    let mut results = Vec::new();
    for mut member in problems.members {
        let result = check(&args, &mut member.problem, terminal, &runner);
        results.push((member.name.clone(), result.map_err(|error| member.blame(error))?));
    }
    let (set, quiet, verbose) =
        (Set::new(problems.name, results), terminal.quiet, terminal.verbose);
    match set.lone() {
        Some(one) => {
            args.report.emit(terminal, one, || report::verification::render(one, quiet, verbose))?
        }
        None => {
            args.report.emit(terminal, &set, || report::set::verifications(&set, quiet, verbose))?
        }
    }
    let exit = |verification: &Verification| match verification.count(Severity::Error) {
        _ if verification.is_incomplete => Exit::Broken,
        0 => Exit::Passed,
        _ => Exit::Failed,
    };
    Ok(set.results().map(exit).fold(Exit::Passed, Exit::max))
}

/// The problem's warnings are among the findings.
fn check(
    args: &Args,
    problem: &mut Problem,
    terminal: &Terminal,
    runner: &Runner,
) -> Result<Verification> {
    settle_time_limit(problem, terminal, runner)?;
    let overrides = args.programs.parse()?;
    let mutated: Option<Vec<_>> = (args.mutate.as_ref())
        .map(|paths| paths.iter().map(|path| problem.submission(path, None)).collect());
    let programs = overrides.programs().chain(mutated.iter().flatten());
    inputs::protect(&args.report.guard(), problem, programs)?;
    let Overrides { generator, reference } = overrides;
    let reference = reference.map(|source| problem.as_reference(source));
    problem.reference = reference.or(problem.reference.take());
    list_tests(problem, runner, None)?;
    let mutate = mutated.map(|programs| mutate::Options {
        programs,
        generator: generator.clone(),
        seed: args.seed.or(problem.seed).unwrap_or_else(|| {
            let seed = rng::fresh_seed();
            terminal.note(&format!("drew the seed {seed}; `--seed {seed}` repeats this search"));
            seed
        }),
        save: args.save,
    });
    let generator = generator.map(|(source, args)| Generator::Program { source, args });
    let options = verify::Options { generator, mutate };
    let judge = Judge::new(problem, runner, &[])?;
    let steps = Steps { terminal, current: Mutex::new(None) };
    verify::verify(&judge, &options, &|step, total| steps.advance(step, total))
}

/// One progress bar after another.
struct Steps<'a> {
    terminal: &'a Terminal,
    current: Mutex<Option<(String, Progress)>>,
}

impl Steps<'_> {
    fn advance(&self, step: &str, total: usize) {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        current.take_if(|(name, _)| name != step);
        let (_, bar) = current.get_or_insert_with(|| {
            let bar = Progress::new(self.terminal, "done", total);
            bar.set_message(step);
            (step.to_owned(), bar)
        });
        bar.set_total(total);
        bar.advance(1);
    }
}
