//! `minos doctor`.

use anyhow::{Result, bail};

use super::{Exit, Terminal};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Terminal) -> Result<Exit> {
    bail!("`minos doctor` is not built yet")
}
