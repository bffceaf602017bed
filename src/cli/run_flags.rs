//! The flags that say how programs are run.

use std::num::NonZero;

use anyhow::Result;

use crate::runner::{Runner, SandboxMode};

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
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.jobs.map_or_else(cores, usize::from)
    }

    pub fn runner(&self) -> Result<Runner> {
        Runner::new(self.jobs(), self.sandbox)
    }
}
