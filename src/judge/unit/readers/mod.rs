//! The readers of what runners say. A row of `program/unit/runners.toml` names its own.

pub mod harness;
pub mod native;
pub mod xml;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::pass::Pass;
use crate::program::unit::{Test, Tests};

/// What one process is asked to do.
pub struct Orders<'a> {
    pub tests: &'a Tests,
    /// Where the runner is to look for tests.
    pub targets: &'a [String],
    /// The teacher's files.
    pub given: &'a [String],
    /// The tests to run. There are none in the run that lists them.
    pub wanted: &'a [&'a Test],
    /// This is random for each process.
    pub key: &'a str,
    /// The CPU time of one test.
    pub limit: Duration,
}

/// The name of a file, and its text or why that cannot be read.
pub type ReportFile = (PathBuf, Result<String, String>);

/// What the process has left.
pub struct Said<'a> {
    pub orders: &'a Orders<'a>,
    /// Its standard output, in which paths start from the working folder.
    pub stdout: &'a str,
    /// The files of its report, where the runner writes one.
    pub files: &'a [ReportFile],
}

pub trait Reader {
    /// The standard input of the process.
    fn input(&self, _: &Orders) -> String {
        String::new()
    }

    /// The words that `{test}` stands for. This is not asked where all the tests are to be run.
    fn arguments(&self, orders: &Orders) -> Vec<String> {
        orders.wanted.iter().map(|test| test.selector.clone()).collect()
    }

    /// Puts into `pass` what the runner has said. What follows from the process's own end, such as a
    /// crash or a limit, is the caller's affair.
    fn read(&self, said: &Said, pass: &mut Pass) -> Result<()>;
}
