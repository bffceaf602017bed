//! Runs one program on many cases, and gives each a verdict.
//!
//! A wrong program is an `Ok` value. `Err` means that minos could not do its job.

pub mod advice;
mod attempt;
mod build;
mod classify;
mod detail;
pub mod diagnose;
mod forks;
mod interact;
mod keys;
pub mod make;
mod memcheck;
mod observe;
mod output;
pub mod protocol;
mod records;
mod referee;
pub mod retry;
mod schedule;
pub mod score;
mod secrets;
pub mod stop;
pub mod time_limit;
mod tools;
mod trial;
mod unit;
pub mod unmade;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::base::digest::Digest;
use crate::base::sync::Memo;
use crate::problem::Problem;
use crate::program::{Builder, Program, Source};
use crate::result::Verdict;
use crate::runner::{Access, Runner};

pub use diagnose::mistake;
pub use forks::Forks;
pub use keys::Key;
pub use output::Output;
pub use records::{Recorded, Records};
pub use schedule::{Observe, Schedule};
pub use tools::TOOL_LIMITS;
pub use trial::{Data, Trial};
#[cfg(fuzzing)]
pub use {
    memcheck::Fault,
    unit::{pass::Pass, process::reader_named, readers},
};

/// A verdict, with a hash of the words of the output where it is a wrong one.
type Behaviour = (Verdict, Option<Digest>);

pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub runner: &'a Runner,
    pub builder: Builder<'a>,
    secrets: secrets::Secrets,
    /// The build of each tool, or why there is none.
    tools: Memo<Source, Result<Arc<Program>, String>>,
    digests: Digests,
    /// With this, a class of any size runs each known solution once on each case.
    behaviours: Memo<Digest, Result<Behaviour, String>>,
    repairs: trial::Repairs,
    retries: retry::Retries<'a>,
}

/// The parts of keys that are digested once. `None` stands for what cannot be read, on which the run will fail too.
#[derive(Default)]
struct Digests {
    common: std::sync::OnceLock<Digest>,
    tools: Memo<Source, Option<String>>,
    /// By path and whether it is cleaned: the digest of a file, and its stamp from before that.
    files: Memo<(PathBuf, bool), (Option<Digest>, Digest)>,
}

impl<'a> Judge<'a> {
    /// `also_hide` is kept from programs as the problem's own secrets are.
    pub fn new(problem: &'a Problem, runner: &'a Runner, also_hide: &[PathBuf]) -> Result<Self> {
        let secrets = secrets::Secrets::of(problem, also_hide);
        let Access { read, hide, .. } = secrets.access(&[]);
        let mut judge = Self {
            problem,
            runner,
            builder: Builder::new(runner, &problem.languages, read, hide)
                .with_root(&problem.root)
                .with_links(&secrets.links),
            secrets,
            tools: Memo::default(),
            digests: Digests::default(),
            behaviours: Default::default(),
            repairs: trial::Repairs::new(problem.policy.has_windows_data),
            retries: retry::Retries::new(runner),
        };
        judge.secrets.hidden_files = judge.find_hidden_files()?;
        Ok(judge)
    }
}
