//! `minos generate`.

use anyhow::{Result, bail};

use super::{Exit, Terminal};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Terminal) -> Result<Exit> {
    bail!("`minos generate` is not built yet")
}
