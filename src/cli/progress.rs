//! A progress bar on standard error, shown only in a terminal and only once a job proves long.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Terminal;

const SHOWN_AFTER: Duration = Duration::from_millis(300);

/// Cleared from the screen when dropped.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
    wanted: bool,
}

impl Progress {
    /// `label` says what is being counted, such as `cases`.
    pub fn new(terminal: &Terminal, label: &str, total: usize) -> Self {
        let style =
            ProgressStyle::with_template("{bar:28} {pos}/{len} {prefix}, {eta} left {wide_msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden())
            .with_style(style)
            .with_prefix(label.to_owned());
        let wanted = !terminal.quiet && !ProgressDrawTarget::stderr().is_hidden();
        Self { bar, started: Instant::now(), wanted }
    }

    pub fn advance(&self, steps: usize) {
        if self.wanted {
            if self.bar.is_hidden() && self.started.elapsed() > SHOWN_AFTER {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.bar.inc(steps as u64);
        }
    }

    pub fn set_total(&self, total: usize) {
        self.bar.set_length(total as u64);
    }

    /// Sets the plain text after the count.
    pub fn set_message(&self, message: &str) {
        self.bar.set_message(crate::base::text::inert_block(message));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
