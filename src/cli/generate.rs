//! `minos generate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::value_parser;

use super::flags::{ProblemFlags, RunFlags};
use super::terminal::{self, Progress, unless_closed};
use super::{Exit, Terminal};
use crate::base::files::shown;
use crate::base::units::count;
use crate::base::{rng, text};
use crate::judge::Judge;
use crate::problem::{Action, Member, Problems, Replacements};
use crate::setter::generate::{self, Batch, Difference, Lock, Options, Summary};

const EXAMPLES: &str = "\
Examples:
  minos generate                      Build the cases that judge.toml plans
  minos generate --check              Exit 1 unless they are up to date
  minos generate --out practice --count 5 --mazes 20 --kind loops
  minos generate --out - --steps 40 | minos solve --draw";

/// How many failures are shown in full, and how many differences are listed without `--verbose`.
const SHOWN_FAILURES: usize = 3;
const SHOWN_DIFFERENCES: usize = 40;

/// Make the cases that judge.toml plans, and their answers
///
/// Only what changed is made again. A file that a person wrote or edited is never replaced or
/// removed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// Change nothing; name what differs, and exit 1 if anything does
    #[arg(long)]
    check: bool,
    /// Replace the cases that another version of minos drew from the input format
    #[arg(long, conflicts_with_all = ["check", "out"])]
    renew: bool,
    /// The same seed gives the same bytes [default: from judge.toml, else drawn and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    mazes: MazeFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Mazes without a judge.toml")]
#[group(skip)]
struct MazeFlags {
    /// Write maze cases to this folder; `-` prints the mazes
    #[arg(long, value_name = "DIR", conflicts_with_all = ["problem", "cases"])]
    out: Option<PathBuf>,
    /// How many cases [default: 10, or 1 with `--out -`]
    #[arg(long, value_name = "N", requires = "out", value_parser = value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// How many mazes in each case [default: 1]
    #[arg(long, value_name = "M", requires = "out", value_parser = value_parser!(u32).range(1..=100_000_000))]
    mazes: Option<u32>,
    /// mixed, perfect, loops, scatter, winding, empty, open-border, wide, unsolvable or sealed, or
    /// several with commas [default: mixed]
    #[arg(long, value_name = "K", requires = "out")]
    kind: Option<String>,
    /// The answer, or a range of answers with both ends included
    #[arg(long, value_name = "N|A..B", requires = "out")]
    steps: Option<String>,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    match &args.mazes.out {
        Some(out) if out == Path::new("-") => print_mazes(&args, terminal),
        Some(out) => {
            ensure!(!args.check || args.seed.is_some(), "give `--check` the `--seed` of the cases");
            let (batch, seed) = (args.mazes.batch(10)?, seed(&args, terminal));
            let summary =
                with_progress(&args, terminal, |options| batch.write(out, seed, options))?;
            tell(&summary, out, args.check, terminal)
        }
        None => follow_plans(&args, terminal),
    }
}

fn with_progress(
    args: &Args,
    terminal: &Terminal,
    work: impl FnOnce(&Options) -> Result<Summary>,
) -> Result<Summary> {
    let progress = Progress::new(terminal, "cases", 0);
    let on_case = &|total| progress.step_of(total);
    work(&Options { check: args.check, reuses_checks: false, jobs: args.run.jobs(), on_case })
}

impl MazeFlags {
    fn batch(&self, default_count: u32) -> Result<Batch> {
        let keys = [("kind", &self.kind), ("steps", &self.steps)];
        let given =
            keys.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?.into())));
        let (count, mazes) = (self.count.unwrap_or(default_count), self.mazes.unwrap_or(1));
        Batch::new(count as usize, mazes as usize, given.collect())
    }
}

fn seed(args: &Args, terminal: &Terminal) -> u64 {
    args.seed.unwrap_or_else(|| {
        let seed = rng::fresh_seed();
        terminal.note(&format!("drew the seed {seed}; `--seed {seed}` gives the same mazes again"));
        seed
    })
}

fn print_mazes(args: &Args, terminal: &Terminal) -> Result<Exit> {
    ensure!(!args.check, "`--check` compares files; give `--out` a folder");
    let batch = args.mazes.batch(1)?;
    let mut stdout = io::stdout().lock();
    let printed =
        batch.stream(seed(args, terminal), args.run.jobs(), |mazes| Ok(stdout.write_all(mazes)?));
    if let Err(error) = printed {
        unless_closed(Err(error.downcast::<io::Error>()?))?;
    }
    Ok(Exit::Passed)
}

/// In a set, a problem that has nothing to generate is passed over.
fn follow_plans(args: &Args, terminal: &Terminal) -> Result<Exit> {
    let allows = |member: &Member| member.problem.policy.allow(Action::Generate);
    let has_plan =
        |member: &Member| allows(member).and_then(|()| generate::has_work(&member.problem));
    let problems = args.problem.read_all(None)?.into_problems();
    let planned = problems.members.iter().filter(|member| has_plan(member).is_ok());
    let on_wait = |folder: &Path| {
        terminal.note(&format!("waiting for another run of minos to finish in {}", shown(folder)));
    };
    let lock = Lock::on(planned.map(|it| it.problem.cases_dir.as_path()), args.check, &on_wait)?;
    // Another run may have changed the cases until the lock was taken, so they are read again.
    let mut spec = args.problem.read_all(None)?;
    spec.replace(Replacements { seed: args.seed, ..Replacements::default() });
    let Problems { members, warnings, .. } = spec.into_problems();
    warnings.iter().for_each(|warning| terminal.warn(warning));
    if !problems.is_set() || members.iter().all(|member| allows(member).is_err()) {
        members.iter().try_for_each(has_plan)?;
    }
    let renews = args.renew || args.seed.is_some() && !args.check;
    let (runner, mut exit) = (args.run.runner()?, Exit::Passed);
    for member in &members {
        let problem = &member.problem;
        problem.warnings.iter().for_each(|warning| terminal.warn(&member.about(warning)));
        if let Err(why) = has_plan(member) {
            terminal.note(&member.about(&why.to_string()));
            continue;
        }
        let plans_none = problem.groups.iter().all(|group| group.generate.is_empty());
        if plans_none && problem.roles.format.is_some() {
            terminal.note(&member.about(
                "to draw cases from the input format, give a [[group]] the key \
                 `generate = [{ count = 10 }]`",
            ));
        }
        let update = |options: &Options| {
            generate::update_locked(&Judge::new(problem, &runner, &[])?, options, &lock, renews)
        };
        let summary = with_progress(args, terminal, update).map_err(|error| member.blame(error))?;
        if let Some(seed) = summary.drawn_seed.filter(|_| !args.check) {
            let note =
                format!("drew the seed {seed}; to keep it, add `seed = {seed}` to judge.toml");
            terminal.note(&member.about(&note));
        }
        exit = exit.max(tell(&summary, &problem.cases_dir, args.check, terminal)?);
    }
    Ok(exit)
}

fn tell(summary: &Summary, folder: &Path, check: bool, terminal: &Terminal) -> Result<Exit> {
    summary.warnings.iter().for_each(|warning| terminal.warn(warning));
    tell_failures(summary);
    let mut text = String::new();
    let most = if terminal.verbose { usize::MAX } else { SHOWN_DIFFERENCES };
    let (kept, made): (Vec<_>, Vec<_>) =
        summary.differences.iter().partition(|(_, how)| how.is_kept());
    let listed: Vec<_> = if check { summary.differences.iter().collect() } else { kept };
    for (path, how) in listed.iter().take(most) {
        let line = format!("{} {}", shown(path), how.in_words());
        match (check, how.is_kept()) {
            (true, false) => text += &format!("{}\n", text::inert(&line)),
            (true, true) => {
                text += &format!("{}; {}\n", text::inert(&line), Difference::CURE_FOR_KEPT)
            }
            (false, _) => {
                terminal.warn(&format!("{line}, so it is kept; {}", Difference::CURE_FOR_KEPT))
            }
        }
    }
    if listed.len() > most {
        text += &format!("… and {} more; `--verbose` names them\n", listed.len() - most);
    }
    match summary.upgrade_step() {
        Some(step) if check => text += &format!("{step}\n"),
        step => step.iter().for_each(|step| terminal.warn(step)),
    }
    let is_planned = summary.differences.is_empty() && summary.superseded == 0;
    let removed = made.iter().filter(|(_, how)| *how == Difference::Stale).count();
    let state = match (check, count(made.len() - removed, "file")) {
        _ if is_planned && summary.failures.is_empty() => "up to date".to_owned(),
        (true, _) if made.is_empty() => "not as planned".to_owned(),
        (true, _) => "not as planned; generate them again".to_owned(),
        (false, written) if removed == 0 => format!("{written} written"),
        (false, written) => format!("{written} written, {removed} removed"),
    };
    text +=
        &format!("{} in {}: {state}\n", count(summary.cases, "case"), text::inert(&shown(folder)));
    terminal.print(&text)?;
    if !summary.failures.is_empty() {
        return Ok(Exit::Broken);
    }
    Ok(if check && !is_planned { Exit::Failed } else { Exit::Passed })
}

fn tell_failures(summary: &Summary) {
    for failure in summary.failures.iter().take(SHOWN_FAILURES) {
        terminal::error(&format!("{}: {}", failure.case, failure.message));
    }
    let others: Vec<_> =
        summary.failures.iter().skip(SHOWN_FAILURES).map(|failure| &failure.case).collect();
    if !others.is_empty() {
        terminal::error(&format!("{} failed too", text::some_of(&others)));
    }
    if summary.skipped > 0 {
        terminal::error(&format!("{} not tried after that", count(summary.skipped, "case")));
    }
}
