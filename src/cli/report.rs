//! `minos report`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::grade::RosterFlags;
use super::report_flags::ReportFlags;
use super::{Exit, Terminal, judge, verify};
use crate::base::interrupt;
use crate::ci::stored::{self, Stored};
use crate::class;
use crate::result::class::Class;
use crate::result::verification::Verification;
use crate::result::{Kind, Run, SET_KIND};

const EXAMPLES: &str = "\
Examples:
  minos report result.json                              Show a saved result again
  minos report result.json --report html=report.html    Turn it into another format
  minos report shard-*.json --report junit=junit.xml    Merge shards, and exit as one run would
  minos report part-*/results.json --out results        Merge the shards of a class";

/// Show a saved result in any format, or merge the results of shards
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// One result that `--report json` wrote, or every shard of one run
    #[arg(value_name = "RESULT.json", required = true)]
    results: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
    /// For a class: the folder for grades.csv, index.html and feedback/
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    roster: RosterFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let guard = args.reports.guard();
    args.results.iter().try_for_each(|result| guard.protect(result, "a result to be read"))?;
    let first = Stored::read(&args.results[0])?;
    ensure!(
        args.out.is_none() || first.kind == Class::NAME,
        "--out is for a class; write this result with --report FORMAT=PATH"
    );
    match first.kind.as_str() {
        _ if first.is_verification() => {
            args.reports.check::<Verification>()?;
            let set = stored::verifications(args.read_all(first, Stored::verifications)?)?;
            verify::present(&set, &args.reports, terminal)
        }
        Run::NAME | SET_KIND => {
            args.reports.check::<Run>()?;
            let run = stored::runs(args.read_all(first, Stored::runs)?)?;
            judge::present(&run, &args.reports, terminal)
        }
        Class::NAME => {
            let class =
                class::merge(args.read_all(first, |stored| stored.fields::<Class, Class>())?)?;
            super::grade::present(class, args.out.as_deref(), &args.roster, &args.reports, terminal)
        }
        kind => bail!(
            "{} holds a {kind} result; give one of `minos judge`, `minos verify` or `minos grade`",
            first.name
        ),
    }
}

impl Args {
    /// Each result with the name of its file. A file is read once, since it may be a pipe.
    fn read_all<T>(
        &self,
        first: Stored,
        parse: fn(Stored) -> Result<T>,
    ) -> Result<Vec<(String, T)>> {
        let others = self.results[1..].iter().map(|path| Stored::read(path));
        let named = |stored: Result<Stored>| {
            interrupt::check()?;
            let stored = stored?;
            Ok((stored.name.clone(), parse(stored)?))
        };
        [Ok(first)].into_iter().chain(others).map(named).collect()
    }
}
