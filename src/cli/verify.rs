//! `minos verify`, which checks the chosen problems one after another.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow, ensure};

use super::flags::{ProblemFlags, RunFlags};
use super::prepare::Request;
use super::report_flags::{ReportFlags, protect_inputs};
use super::terminal::Progress;
use super::{Exit, Terminal};
use crate::base::digest::Digest;
use crate::base::sync::lock;
use crate::base::text::inert;
use crate::base::units::count;
use crate::base::{interrupt, rng};
use crate::ci::identity;
use crate::input::format::Declared;
use crate::judge::Judge;
use crate::problem::{
    Excerpt, Filter, Generator, Member, Replacements, Spec, Unread, parse_command,
};
use crate::report;
use crate::result::verification::{Severity, Verification};
use crate::result::{Set, Shard};
use crate::runner::Runner;
use crate::setter::stress::{self, Overrides};
use crate::setter::{mutate, verify};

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
    /// Check only every Nth problem of a set, from the Kth, for `minos report` to merge
    #[arg(long, value_name = "K/N", conflicts_with_all = ["include", "exclude", "save"])]
    shard: Option<Shard>,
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
#[derive(Hash, clap::Args)]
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
    pub fn format(&self) -> Result<Option<Arc<Declared>>> {
        let Some(text) = &self.input_format else { return Ok(None) };
        let declared = Declared::parse(text).map_err(|error| {
            let (line, column) = error.place(text);
            let source = inert(text.lines().nth(line - 1).unwrap_or_default());
            let place = format!("--input-format, line {line}, column {column}");
            anyhow!("{place}: {}\n  {source}\n  {:>column$}", error.message, "^")
        })?;
        Ok(Some(declared.into()))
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
    let reference = args.programs.parse()?.reference;
    let runner = args.run.runner()?;
    let (mut spec, unread) = args.problem.read_each()?;
    let problems = spec.problems();
    problems.warnings.iter().for_each(|warning| terminal.warn(warning));
    for Member { problem, .. } in &problems.members {
        protect_inputs(&args.report.guard(), problem, &reference)?;
        if args.save {
            stress::home(problem)?;
        }
    }
    let mut names: Vec<String> = problems.members.iter().map(|it| it.name.clone()).collect();
    unread.iter().for_each(|it| names.insert(it.position, it.name.clone()));
    let flags = Digest::of((&args.mutate, args.seed, &args.programs));
    let shard = args.shard.map(|shard| identity::of_set(shard, &spec, &names, flags));
    let name = problems.name.clone();
    spec.replace(Replacements {
        reference,
        format: args.programs.format()?,
        ..Replacements::default()
    });
    let mut results = check_all(&args, (spec, unread), &names, terminal, &runner)?;

    let is_filtered = results.len() < names.len() && shard.is_none();
    let all = count(names.len(), "problem");
    if is_filtered {
        terminal.warn(&format!("the filter leaves only {} of the {all} to check", results.len()));
        results.values_mut().for_each(|result| result.checked_in_part = true);
    } else if let Some(part) = &shard {
        terminal.note(&format!("shard {} has {} of the {all}", part.shard, results.len()));
    }
    let reused = results.values().map(|result| result.reused).sum();
    if reused > 0 {
        let runs = count(reused, "run");
        terminal.note(&format!("reused {runs} for which nothing changed; --force makes all again"));
    }
    let results = names.into_iter().filter_map(|name| results.remove_entry(&name));
    present(&Set { shard, ..Set::new(name, results) }, &args.report, terminal)
}

/// Writes the reports, and gives the exit code.
pub fn present(
    set: &Set<Verification>,
    reports: &ReportFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let text = || match set.lone() {
        Some(one) => report::verification::render(one, terminal.quiet, terminal.verbose),
        None => report::set::verifications(set, terminal.quiet, terminal.verbose),
    };
    match set.lone().filter(|_| set.shard.is_none()) {
        Some(one) => reports.emit(terminal, one, text)?,
        None => reports.emit(terminal, set, text)?,
    }
    let exit = |verification: &Verification| match verification.count(Severity::Error) {
        _ if verification.is_incomplete => Exit::Broken,
        0 => Exit::Passed,
        _ => Exit::Failed,
    };
    Ok(set.results().map(exit).fold(Exit::Passed, Exit::max))
}

/// The result of each problem that the flags choose, by its name. `names` are those of all.
fn check_all(
    args: &Args,
    (mut spec, unread): (Spec, Vec<Unread>),
    names: &[String],
    terminal: &Terminal,
    runner: &Runner,
) -> Result<HashMap<String, Verification>> {
    if args.force {
        runner.store.force();
    }
    runner.store.ignore(args.report.files());
    let is_wanted = |name: &str| {
        let position = names.iter().position(|known| known == name).unwrap_or_default();
        args.filter.reaches(name, names) && args.shard.is_none_or(|shard| shard.holds(position))
    };
    let results = RefCell::new(HashMap::new());
    // One broken problem of a set does not keep the others from being checked.
    let broken = |name: &str, error: anyhow::Error| {
        interrupt::check()?;
        ensure!(!name.is_empty(), error);
        let result = Verification::impossible(name.into(), runner.sandbox(), format!("{error:#}"));
        results.borrow_mut().insert(name.to_owned(), result);
        Ok(())
    };
    unread
        .into_iter()
        .filter(|it| is_wanted(&it.name))
        .try_for_each(|it| broken(&it.name, it.error))?;
    spec.retain(is_wanted);
    if !args.filter.is_empty() {
        spec.make_only(|problems| {
            let parts = args.filter.excerpts(&problems.members, names).unwrap_or_default();
            parts.into_iter().map(|part| part.map_or(Some(HashSet::new()), |it| it.cases)).collect()
        });
    }
    // A problem's warnings are among its findings.
    let on_error = &|member: &Member, error| broken(&member.name, error);
    let request = Request { on_error, shows_new_warnings: false, ..Request::new(runner, terminal) };
    request.add_cases(&mut spec)?;

    let members = &spec.problems().members;
    let parts = members.iter().zip(args.filter.excerpts(members, names)?);
    let chosen = Vec::from_iter(parts.filter_map(|(member, part)| Some((member, part?))));
    ensure!(
        !chosen.is_empty() || !results.borrow().is_empty() || args.shard.is_some(),
        "--exclude leaves no case to check; narrow it"
    );
    let ahead: Vec<_> = chosen.iter().map(|(member, part)| (&member.problem, part)).collect();
    let steps = Steps { terminal, problem: "", current: Mutex::new(None) };
    verify::build_ahead(&ahead, runner, &|step, total| steps.advance(step, total))?;
    drop(steps);
    let mut parts: HashMap<_, _> =
        chosen.into_iter().map(|(member, part)| (member.name.clone(), part)).collect();
    spec.retain(|name| parts.contains_key(name));

    for member in &request.prepare(spec)?.members {
        let Some(part) = parts.remove(&member.name) else { continue };
        match check(args, member, part, terminal, runner) {
            Ok(result) => _ = results.borrow_mut().insert(member.name.clone(), result),
            Err(error) => broken(&member.name, error)?,
        }
    }
    Ok(results.into_inner())
}

fn check(
    args: &Args,
    Member { name, problem }: &Member,
    part: Excerpt,
    terminal: &Terminal,
    runner: &Runner,
) -> Result<Verification> {
    let overrides = args.programs.parse()?;
    let mutated: Option<Vec<_>> = (args.mutate.as_ref())
        .map(|paths| paths.iter().map(|path| problem.submission(path, None)).collect());
    let programs = overrides.programs().chain(mutated.iter().flatten());
    protect_inputs(&args.report.guard(), problem, programs)?;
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
    let options = verify::Options { generator, mutate, part };
    let judge = Judge::new(problem, runner, &[])?;
    let steps = Steps { terminal, problem: name, current: Mutex::new(None) };
    verify::verify(&judge, &options, &|step, total| steps.advance(step, total))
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
        let mut current = lock(&self.current);
        current.take_if(|(name, _)| name != step);
        let (_, bar) = current.get_or_insert_with(|| {
            let bar = Progress::new(self.terminal, "done", total);
            bar.set_message(format!("{} {step}", self.problem).trim_start());
            (step.to_owned(), bar)
        });
        bar.step_of(total);
    }
}
