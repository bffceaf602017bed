//! Colour, verbosity, the standard streams, the progress bar and the exit code.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Display")]
pub struct Terminal {
    /// When to use colour; NO_COLOR is honoured
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: ColorChoice,
    /// Print only the result
    #[arg(short, long, global = true, conflicts_with = "verbose", display_order = 901)]
    pub quiet: bool,
    /// Print more detail
    #[arg(short, long, global = true, display_order = 902)]
    pub verbose: bool,
}

impl Terminal {
    pub fn apply_color(&self) {
        match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
    }

    /// Writes styled text to standard output, without the styles where colour is off.
    pub fn print(&self, styled: &str) -> Result<()> {
        let mut stdout = anstream::stdout().lock();
        unless_closed(stdout.write_all(styled.as_bytes()).and_then(|()| stdout.flush()))
    }

    /// Writes a plain-text warning to standard error.
    pub fn warn(&self, message: &str) {
        labelled("warning", AnsiColor::Yellow, message);
    }

    /// Writes a plain-text remark to standard error, unless quiet.
    pub fn note(&self, message: &str) {
        if !self.quiet {
            labelled("note", AnsiColor::Cyan, message);
        }
    }
}

/// Passes on the result of writing to standard output. A reader that has gone, as `head` does,
/// is no error: the exit code stays that of the result.
pub fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

pub fn error(message: &str) {
    labelled("error", AnsiColor::Red, message);
}

/// A message may quote a user's text, so nothing in it can steer the terminal or start a line
/// that a CI runner obeys.
fn labelled(label: &str, color: AnsiColor, message: &str) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    let message = crate::base::text::inert_block(message);
    // With standard error closed there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}

/// How a command ended, short of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Passed = 0,
    /// The thing under test failed.
    Failed = 1,
    /// minos could not do its job, and has said why.
    Broken = 2,
}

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

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Advances by one, for work whose `total` is known only once it has begun.
    pub fn step_of(&self, total: usize) {
        self.bar.set_length(total as u64);
        self.advance(1);
    }

    /// Sets the plain text after the count.
    pub fn set_message(&self, message: &str) {
        self.bar.set_message(crate::base::text::inert_block(message));
    }
}
