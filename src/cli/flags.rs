//! The flags that most commands share: those that choose a problem and override its settings, and
//! those that say how programs are run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::Terminal;
use crate::base::files::shown;
use crate::base::parallel;
use crate::base::text::Encoding;
use crate::base::units::{parse_size, parse_time};
use crate::compare::Mode;
use crate::problem::{self, CaseSource, Comparison, Layer, Overrides, Problems, Spec, Unread};
use crate::runner::{Runner, SandboxMode};

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Problem")]
pub struct ProblemFlags {
    /// A judge.toml, its folder, a Kattis or Polygon package, a CMS task, or a set [default: the nearest, from here upward]
    #[arg(short, long, value_name = "PATH")]
    pub problem: Option<PathBuf>,
    /// The case folder, or a glob over the inputs; works with no judge.toml [default: cases]
    #[arg(long, value_name = "DIR|GLOB")]
    pub cases: Option<PathBuf>,
    /// With a glob, the path of each input's answer, like '{stem}.out'
    #[arg(long, value_name = "PATTERN", requires = "cases")]
    pub answer: Option<String>,
    /// The CPU time that a run may take, like 1.5s [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub time_limit: Option<Duration>,
    /// The memory that a run may use [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory_limit: Option<u64>,
    /// How much a run may print [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub output_limit: Option<u64>,
    /// The input arrives as this file in the working folder [default: standard input]
    #[arg(long, value_name = "NAME")]
    pub input_file: Option<String>,
    /// This file in the working folder is judged [default: standard output]
    #[arg(long, value_name = "NAME")]
    pub output_file: Option<String>,
    /// How output is compared with the answer [default: lines]
    #[arg(long, value_name = "KIND")]
    pub checker: Option<Mode>,
    /// The absolute or relative error allowed in numbers, like 1e-6; implies tokens
    #[arg(long, value_name = "ERROR", value_parser = parse_tolerance)]
    pub tolerance: Option<f64>,
    /// Take upper and lower case as the same
    #[arg(long)]
    pub ignore_case: bool,
    /// The encoding of text that is not UTF-8 and has no byte order mark, like gbk [default: guessed]
    #[arg(long, value_name = "NAME", value_parser = encoding_unless_empty)]
    pub encoding: Option<EncodingOrEmpty>,
    /// One more path that the program may read; repeatable
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
}

/// An empty value takes back the encoding that a folder of results keeps.
type EncodingOrEmpty = Option<Encoding>;

fn encoding_unless_empty(label: &str) -> Result<EncodingOrEmpty, String> {
    (!label.is_empty()).then(|| label.parse()).transpose()
}

impl ProblemFlags {
    /// Reads one problem with the flags laid over it, and prints its warnings.
    pub fn read_one(&self, terminal: &Terminal) -> Result<Spec> {
        let spec = problem::load_one(self.problem.as_deref(), &self.overrides(None)?)?;
        show_warnings(spec.problems(), terminal);
        Ok(spec)
    }

    /// The problem, or all those of a set. `program` is the one to be judged, beside which samples
    /// may lie.
    pub fn read_all(&self, program: Option<&Path>) -> Result<Spec> {
        problem::load_all(self.problem.as_deref(), &self.overrides(program)?)
    }

    /// As [`read_all`](Self::read_all), with those of a set's problems that cannot be read.
    pub fn read_each(&self) -> Result<(Spec, Vec<Unread>)> {
        problem::load_each(self.problem.as_deref(), &self.overrides(None)?)
    }

    fn overrides(&self, program: Option<&Path>) -> Result<Overrides> {
        let readable = |path: &PathBuf| {
            path.metadata()
                .with_context(|| format!("--allow-read: cannot read {}", shown(path)))?;
            Ok(std::path::absolute(path)?)
        };
        let cases = |cases| CaseSource::from_flags(cases, self.answer.as_deref());
        let file = |flag: &str, name: &Option<String>| {
            let file = name.as_deref().map(problem::named_file).transpose();
            file.map_err(|cure| anyhow!("{flag}: {cure}"))
        };
        Ok(Overrides {
            cases: self.cases.as_deref().map(cases).transpose()?,
            settings: Layer {
                time: self.time_limit,
                memory: self.memory_limit,
                output: self.output_limit,
                input_file: file("--input-file", &self.input_file)?,
                output_file: file("--output-file", &self.output_file)?,
                comparison: Comparison {
                    kind: self.checker,
                    tolerance: self.tolerance,
                    ignore_case: self.ignore_case.then_some(true),
                },
                ..Layer::default()
            },
            encoding: self.encoding.flatten(),
            allow_read: self.allow_read.iter().map(readable).collect::<Result<_>>()?,
            program: program.map(std::path::absolute).transpose()?,
        })
    }
}

/// Prints what reading the set and each of its problems gave warning of.
pub fn show_warnings(problems: &Problems, terminal: &Terminal) {
    problems.warnings.iter().for_each(|warning| terminal.warn(warning));
    for member in &problems.members {
        member.problem.warnings.iter().for_each(|warning| terminal.warn(&member.about(warning)));
    }
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    problem::check_tolerance(text.trim().parse().unwrap_or(f64::NAN))
}

const MOST_JOBS: i64 = 1024;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// How many programs run at once [default: the cores available]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    /// How programs are confined
    #[arg(long, value_name = "MODE", default_value = "auto")]
    pub sandbox: SandboxMode,
}

impl RunFlags {
    pub fn jobs(&self) -> usize {
        self.stated_jobs().unwrap_or_else(parallel::cores)
    }

    pub fn stated_jobs(&self) -> Option<usize> {
        self.jobs.map(usize::from)
    }

    pub fn runner(&self) -> Result<Runner> {
        Runner::new(self.stated_jobs(), self.sandbox)
    }
}
