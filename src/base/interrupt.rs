//! Ctrl-C as an error, so that work stops at a safe place and temporary files are removed.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};

pub const EXIT_CODE: u8 = 130;
/// Signals that come within this time are one request. `timeout` signals its child and then the
/// child's process group, and the second signal must not cost what the first would have saved.
const ONE_REQUEST: Duration = Duration::from_millis(200);
const NEVER: u64 = u64::MAX;

/// The milliseconds after minos began to listen at which the first signal came.
static REQUESTED_AT: AtomicU64 = AtomicU64::new(NEVER);

/// Turns the first termination signal into a request to stop. A later one exits at once. This runs in
/// a signal handler, so it may take no lock.
pub fn on_signal(since_start: Duration) {
    let now = since_start.as_millis() as u64;
    let first = REQUESTED_AT.fetch_min(now, Ordering::Relaxed);
    if Duration::from_millis(now.saturating_sub(first)) > ONE_REQUEST {
        signal_hook::low_level::exit(EXIT_CODE.into());
    }
}

pub fn requested() -> bool {
    REQUESTED_AT.load(Ordering::Relaxed) != NEVER
}

/// Fails once a stop has been requested. Long loops call this.
pub fn check() -> Result<()> {
    ensure!(!requested(), "interrupted");
    Ok(())
}
