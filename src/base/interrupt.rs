//! Ctrl-C as an error, so that work stops at a safe place and temporary files are removed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub const EXIT_CODE: u8 = 130;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Turns the first termination signal into a request to stop. A second one exits at once.
pub fn listen() -> Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let flag = || Arc::clone(&REQUESTED);
        signal_hook::flag::register_conditional_shutdown(signal, EXIT_CODE.into(), flag())?;
        signal_hook::flag::register(signal, flag())?;
    }
    Ok(())
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Fails once a stop has been requested. Long loops call this.
pub fn check() -> Result<()> {
    ensure!(!requested(), "interrupted");
    Ok(())
}
