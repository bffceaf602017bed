//! `minos verify`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, ensure};

use super::problem_flags::{ProblemFlags, list_tests};
use super::progress::Progress;
use super::report_flags::ReportFlags;
use super::run_flags::RunFlags;
use super::{Exit, Terminal};
use crate::base::text::inert;
use crate::base::units::count;
use crate::base::{interrupt, rng};
use crate::ci::inputs;
use crate::input::format::Declared;
use crate::input::roles::Roles;
use crate::judge::{Judge, Records, time_limit, unmade};
use crate::problem::{
    Excerpt, Filter, Generator, Member, Problem, Problems, Unread, parse_command,
};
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
  minos verify -p contest             Check every problem that problems.yaml lists
  minos verify --filter large         Check only some cases, or some solutions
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
    #[arg(long, value_name = "PROGRAM", num_args = 0.., conflicts_with_all = ["include", "exclude"])]
    mutate: Option<Vec<PathBuf>>,
    /// Add the fewest cases that close the holes that --mutate finds
    #[arg(long, requires = "mutate")]
    save: bool,
    /// The seed of the search that --mutate makes [default: from judge.toml, else drawn]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Run everything again, also where nothing changed
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    filter: Filter,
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
    /// What an input is, such as 'n in 1..100; a[n] in 0..1e9' [default: from judge.toml]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<String>,
}

impl OverrideFlags {
    /// Puts `--input-format` in place of the problem's format and its groups' bounds.
    pub fn declare_format(&self, problem: &mut Problem) -> Result<()> {
        let Some(text) = &self.input_format else { return Ok(()) };
        let declared = Declared::parse(text).map_err(|error| {
            let (line, column) = error.place(text);
            let source = inert(text.lines().nth(line - 1).unwrap_or_default());
            let place = format!("--input-format, line {line}, column {column}");
            anyhow!("{place}: {}\n  {source}\n  {:>column$}", error.message, "^")
        })?;
        problem.roles = Roles { format: Some(declared.into()), ..Roles::default() };
        Ok(())
    }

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
    args.programs.parse()?;
    let runner = args.run.runner()?;
    let (Problems { name, mut members, warnings }, unread) = args.problem.read_each()?;
    warnings.iter().for_each(|warning| terminal.warn(warning));
    for Member { problem, .. } in &members {
        inputs::protect(&args.report.guard(), problem, [])?;
        if args.save {
            stress::home(problem)?;
        }
    }
    let mut names: Vec<String> = members.iter().map(|member| member.name.clone()).collect();
    unread.iter().for_each(|it| names.insert(it.position, it.name.clone()));
    // One broken problem of a set does not keep the others from being checked.
    let broken = |name: &str, error: anyhow::Error| {
        interrupt::check()?;
        ensure!(!name.is_empty(), error);
        Ok(Verification::impossible(name.to_owned(), runner.sandbox(), format!("{error:#}")))
    };
    let mut results = HashMap::new();
    for Unread { name, error, .. } in unread {
        if args.filter.reaches(&name, &names) {
            results.insert(name.clone(), broken(&name, error)?);
        }
    }
    members.retain(|member| args.filter.reaches(&member.name, &names));
    let mut ready = Vec::new();
    for mut member in members {
        match complete(&args, &mut member.problem, terminal, &runner) {
            Ok(()) => ready.push(member),
            Err(error) => _ = results.insert(member.name.clone(), broken(&member.name, error)?),
        }
    }
    let parts = args.filter.excerpts(&ready, &names)?;
    let chosen: Vec<_> =
        ready.into_iter().zip(parts).filter_map(|(it, part)| Some((it, part?))).collect();
    ensure!(
        !chosen.is_empty() || !results.is_empty(),
        "--exclude leaves no case to check; narrow it"
    );
    let ahead: Vec<_> = chosen.iter().map(|(member, part)| (&member.problem, part)).collect();
    let steps = Steps { terminal, problem: "", current: Mutex::new(None) };
    verify::build_ahead(&ahead, &runner, &|step, total| steps.advance(step, total))?;
    drop(steps);
    for (mut member, part) in chosen {
        let result = check(&args, &mut member, part, terminal, &runner);
        results.insert(member.name.clone(), result.or_else(|error| broken(&member.name, error))?);
    }
    if results.len() < names.len() {
        let all = count(names.len(), "problem");
        terminal.warn(&format!("the filter leaves only {} of the {all} to check", results.len()));
    }
    let reused = results.values().map(|result| result.reused).sum();
    if reused > 0 {
        let runs = count(reused, "run");
        terminal.note(&format!("reused {runs} for which nothing changed; --force makes all again"));
    }
    let is_whole = results.len() == names.len();
    let results = names.into_iter().filter_map(|name| {
        let result = results.remove(&name)?;
        Some((
            name,
            Verification { checked_in_part: result.checked_in_part || !is_whole, ..result },
        ))
    });
    let (set, quiet, verbose) = (Set::new(name, results), terminal.quiet, terminal.verbose);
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

/// Gives the problem all its cases.
fn complete(
    args: &Args,
    problem: &mut Problem,
    terminal: &Terminal,
    runner: &Runner,
) -> Result<()> {
    args.programs.declare_format(problem)?;
    unmade::make(problem, runner, &|note| terminal.note(note))?;
    let reference = args.programs.parse()?.reference.map(|source| problem.as_reference(source));
    inputs::protect(&args.report.guard(), problem, &reference)?;
    problem.reference = reference.or(problem.reference.take());
    list_tests(problem, runner, None)
}

/// The problem's warnings are among the findings.
fn check(
    args: &Args,
    member: &mut Member,
    part: Excerpt,
    terminal: &Terminal,
    runner: &Runner,
) -> Result<Verification> {
    if args.force {
        Records::discard(&member.problem);
    }
    let (has_records, outputs) = (Records::exist(&member.problem), args.report.files());
    let warnings = RefCell::new(Vec::new());
    let warn = |warning: &str| warnings.borrow_mut().push(warning.to_owned());
    let origin = time_limit::settle(&mut member.problem, runner, &outputs, &warn)?;
    warnings.take().iter().for_each(|warning| terminal.warn(&member.about(warning)));
    origin.inspect(|origin| terminal.note(&member.about(origin)));
    let Member { name, problem } = &*member;
    let overrides = args.programs.parse()?;
    let mutated: Option<Vec<_>> = (args.mutate.as_ref())
        .map(|paths| paths.iter().map(|path| problem.submission(path, None)).collect());
    let programs = overrides.programs().chain(mutated.iter().flatten());
    inputs::protect(&args.report.guard(), problem, programs)?;
    let generator = overrides.generator;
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
    let options = verify::Options { generator, mutate, part, outputs };
    let judge = Judge::new(problem, runner, &[])?;
    let steps = Steps { terminal, problem: name, current: Mutex::new(None) };
    let result = verify::verify(&judge, &options, &|step, total| steps.advance(step, total))?;
    // A first check only shares runs within itself.
    Ok(Verification { reused: if has_records { result.reused } else { 0 }, ..result })
}

/// One progress bar after another.
struct Steps<'a> {
    terminal: &'a Terminal,
    /// Its name in a set.
    problem: &'a str,
    current: Mutex<Option<(String, Progress)>>,
}

impl Steps<'_> {
    fn advance(&self, step: &str, total: usize) {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        current.take_if(|(name, _)| name != step);
        let (_, bar) = current.get_or_insert_with(|| {
            let bar = Progress::new(self.terminal, "done", total);
            bar.set_message(format!("{} {step}", self.problem).trim_start());
            (step.to_owned(), bar)
        });
        bar.set_total(total);
        bar.advance(1);
    }
}
