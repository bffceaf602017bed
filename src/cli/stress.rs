//! `minos stress`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::flags::{ProblemFlags, RunFlags};
use super::report_flags::{ReportFlags, protect_inputs};
use super::terminal::Progress;
use super::verify::OverrideFlags;
use super::{Exit, Terminal};
use crate::base::files::{self, Guard};
use crate::base::units::{count, parse_time};
use crate::base::{interrupt, rng};
use crate::cli::prepare::Request;
use crate::judge::Judge;
use crate::problem::Replacements;
use crate::program::{Program, Source};
use crate::report;
use crate::result::Verdict;
use crate::result::stress::Stress;
use crate::runner::Runner;
use crate::setter::stress::{self, Budget, SAVED_GROUP, Search, Stresser};

const EXAMPLES: &str = "\
Examples:
  minos stress solution.c                    Search for ten seconds
  minos stress solution.c --time 1m --save   Search for longer, and keep what fails as a case
  minos stress fast.cpp --reference brute.py --generator 'gen.py 60 {seed}'
  minos stress fast.cpp --reference brute.py --input-format 'n in 1..100; a[n] in 0..1e9'
  minos stress --input crash.c --out small.c -- ./cc {input}
  minos stress --seed 7 -- python3 solution.py";

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const LEAST_SHRINK_TIME: Duration = Duration::from_secs(60);

/// Search for an input on which a program fails, and shrink it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// An executable, a source file, or a folder that holds one program
    #[arg(required_unless_present_any = ["command", "input"], conflicts_with = "command")]
    program: Option<PathBuf>,
    /// A command to run as typed, in place of PROGRAM
    #[arg(last = true)]
    command: Vec<OsString>,
    /// The program's language, where its name does not tell
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    language: Option<String>,
    /// The file to start at, of several: a name, or a glob such as 'ex01.*'
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    entry: Option<String>,
    /// Shrink this input; PROGRAM is then by default the `command` in judge.toml
    #[arg(long, value_name = "FILE", conflicts_with_all = ["tries", "generator"])]
    input: Option<PathBuf>,
    /// Write the shrunk input to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How long to search [default: 10s, or no limit with --tries]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// Stop after this many inputs; for the built-in problem, this many mazes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    tries: Option<u64>,
    /// The same seed finds the same counterexample [default: from judge.toml, else drawn]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Add the counterexample to the cases, in the group `stress`
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    overrides: OverrideFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    args.report.check::<Stress>()?;
    let (runner, mut spec) = Runner::new_during(args.run.stated_jobs(), args.run.sandbox, || {
        args.problem.read_one(terminal)
    })?;
    spec.replace(Replacements { format: args.overrides.format()?, ..Replacements::default() });
    // A search makes its own inputs.
    spec.make_only(|_| vec![Some(HashSet::new())]);
    let request = Request { needs_tests: false, ..Request::new(&runner, terminal) };
    let problem = request.prepare(spec)?.members.remove(0).problem;
    let overrides = args.overrides.parse()?;
    if args.overrides.generator.as_ref().is_some_and(|command| !command.contains("{seed}")) {
        terminal.warn("--generator has no {seed}, so its inputs may all be alike, and --seed cannot repeat them");
    }
    let source = match &args.program {
        Some(path) => problem
            .submission(std::path::absolute(path)?, args.language.clone())
            .with_entry(args.entry.clone()),
        None if args.command.is_empty() => problem
            .command
            .clone()
            .context("there is no program to run; name one, or set `command` in judge.toml")?,
        None => Source::Command(args.command.iter().cloned().collect()),
    };
    for guard in [args.report.guard(), Guard::new("--out", &args.out)] {
        protect_inputs(&guard, &problem, overrides.programs().chain([&source]))?;
        args.input.iter().try_for_each(|input| guard.protect(input, "the input"))?;
    }
    if args.save {
        stress::home(&problem)?;
    }
    let judge = Judge::new(&problem, &runner, &[])?;
    let built = judge.build(&source)?;
    built.warnings().iter().for_each(|warning| terminal.warn(warning));
    let entry = built.entry().map(|entry| entry.file.clone());
    let program = built.ready(&source.name())?;
    let stresser = match &args.input {
        Some(file) => Stresser::of_file(&judge, &overrides, file),
        None => Stresser::new(&judge, &overrides).map(Stresser::forking),
    }?;
    if problem.config_file.is_none() && problem.roles.sampler.is_none() && stresser.unit() == "maze"
    {
        terminal.note(
            "there is no judge.toml, so the inputs are mazes; for another problem, give \
             --reference and --input-format",
        );
    }
    ensure!(
        !(args.save && stresser.lacks_answers()),
        "--save needs a reference to give the answer; --out FILE writes the input alone"
    );
    let budget = Budget {
        seed: args.seed.or(problem.seed).unwrap_or_else(rng::fresh_seed),
        time: args.time.unwrap_or(if args.tries.is_some() { Duration::MAX } else { DEFAULT_TIME }),
        tries: if args.input.is_some() { Some(1) } else { args.tries },
        jobs: runner.jobs(),
    };
    let Search { tried, found } = search(&stresser, &program, &budget, terminal)?;
    let mut result = Stress {
        found: found.is_some(),
        interrupted: false,
        tried,
        unit: stresser.unit().to_owned(),
        seed: budget.seed,
        program: program.name.clone(),
        input_file: args.input.as_deref().map(files::shown),
        entry,
        sandbox: runner.sandbox(),
        warnings: Vec::new(),
        failure: None,
    };
    let mut saving = Ok(());
    if let Some(found) = found {
        let verdict = found.result.verdict;
        if verdict != Verdict::Wa || terminal.verbose {
            terminal.note(&format!("found {verdict}; shrinking the input"));
        }
        let time = args.time.unwrap_or_default().max(LEAST_SHRINK_TIME);
        let (example, mut failure) = stresser.explain(&program, found, budget.seed, time)?;
        result.warnings = example.caveats(args.save);
        if let Some(out) = &args.out {
            saving = files::write(out, &example.sample.input)
                .map(|()| failure.saved = Some(files::shown(out)));
        }
        if args.save && saving.is_ok() {
            let group = example.case().group_to_save_in(&problem, SAVED_GROUP);
            saving = example
                .case()
                .save(&problem, group)
                .map(|path| failure.saved = Some(files::shown(&path)));
            result.warnings.extend(stress::lack_of_points(&problem, group));
        }
        result.failure = Some(failure);
    } else {
        result.warnings.extend(stresser.caveat());
    }
    result.interrupted = interrupt::requested();
    args.report.emit(terminal, &result, || report::stress::render(&result))?;
    result.warnings.iter().for_each(|warning| terminal.warn(warning));
    saving.map(|()| if result.found { Exit::Failed } else { Exit::Passed })
}

/// The bar shows the share of the budget that is spent.
fn search(
    stresser: &Stresser,
    program: &Program,
    budget: &Budget,
    terminal: &Terminal,
) -> Result<Search> {
    let bar = Progress::new(terminal, "of the search", 100);
    let (started, tried, shown) = (Instant::now(), AtomicU64::new(0), AtomicU64::new(0));
    stresser.search(program, budget, &|size| {
        let tried = tried.fetch_add(size, Ordering::Relaxed) + size;
        let of_tries = budget.tries.map_or(0.0, |tries| tried as f64 / tries as f64);
        let percent =
            (of_tries.max(started.elapsed().div_duration_f64(budget.time)).min(1.0) * 100.0) as u64;
        bar.advance(percent.saturating_sub(shown.fetch_max(percent, Ordering::Relaxed)) as usize);
        bar.set_message(&format!("{} passed", count(tried as usize, stresser.unit())));
    })
}
