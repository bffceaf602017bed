//! The command line: one file a subcommand, and one for each set of shared flags.

mod completions;
mod doctor;
mod export;
mod flags;
mod generate;
mod grade;
mod init;
mod judge;
mod mark;
mod prepare;
mod report;
mod report_flags;
mod solve;
mod stress;
mod terminal;
mod verify;

use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::base::interrupt;
use crate::report::github;
use crate::runner;
use report_flags::StaleReports;
use terminal::{Exit, Terminal};

const EXAMPLES: &str = "\
Examples:
  minos judge solution.c                       Judge it on cases/NAME.in and cases/NAME.ans
  minos stress fast.cpp --reference brute.py --input-format 'n in 1..9; a[n] in 0..99'
  minos init twins --template format           Start a contest problem
  minos init lab --template class              Start an assignment
  minos grade submissions.zip --out results    Grade a class
  minos judge --cases tests -- ./tool --flag   Test a command-line tool

Exit codes:
  0 passed, 1 the thing under test failed, 2 minos could not do its job, 130 interrupted";

/// Makes test data with known answers, runs any program on it safely, and says what went wrong.
#[derive(Parser)]
#[command(name = "minos", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    terminal: Terminal,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Init(init::Args),
    Judge(judge::Args),
    Stress(stress::Args),
    Generate(generate::Args),
    Verify(verify::Args),
    Grade(grade::Args),
    Mark(mark::Args),
    Export(export::Args),
    Report(report::Args),
    Solve(solve::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

pub fn run() -> ExitCode {
    // Only the chosen command is built, but the help lists what every one is for.
    let as_whole = |error: clap::Error| match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            whole_command().try_get_matches().err().unwrap_or(error)
        }
        _ => error,
    };
    let parsed = match Cli::try_parse().map_err(as_whole) {
        Err(help) if !help.use_stderr() => help.exit(),
        parsed => parsed,
    };
    let stale = StaleReports::replace();
    let Cli { command, terminal } = parsed.unwrap_or_else(|error| {
        stale.explain(error.to_string().lines().next().unwrap_or_default());
        error.exit()
    });
    terminal.apply_color();
    panic::set_hook(Box::new(|panic| {
        terminal::error(&format!("internal fault, please report it: {panic}"));
    }));
    // Ctrl-C is the usual end of `mark`.
    let is_served = matches!(command, Command::Mark(_));
    let ended = panic::catch_unwind(panic::AssertUnwindSafe(|| dispatch(command, &terminal)));
    if interrupt::requested() && !is_served {
        terminal::error("interrupted");
        return ExitCode::from(interrupt::EXIT_CODE);
    }
    let exit = match ended {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            let mut message = format!("{error:#}");
            // Any write may meet a full disk, and the cure is the same for all.
            if message.ends_with(&io::Error::from_raw_os_error(libc::ENOSPC).to_string())
                && !message.contains("free some space")
            {
                message += "; free some space";
            }
            terminal::error(&message);
            stale.explain(&message);
            if github::is_here() {
                let _ = io::stderr().write_all(github::broken(&message).as_bytes());
            }
            Exit::Broken
        }
        Err(_) => Exit::Broken,
    };
    ExitCode::from(exit as u8)
}

/// Gives each command its summary, which it otherwise gets only once it is chosen.
fn whole_command() -> clap::Command {
    let mut built = Cli::command();
    built.build();
    Cli::command().mut_subcommands(|command| {
        let about = built.find_subcommand(command.get_name()).and_then(clap::Command::get_about);
        command.about(about.cloned().unwrap_or_default())
    })
}

fn dispatch(command: Command, terminal: &Terminal) -> Result<Exit> {
    // `solve` may be blocked reading the keyboard, and has nothing to clean up.
    if !matches!(command, Command::Solve(_)) {
        runner::listen_for_interrupts()?;
    }
    match command {
        Command::Judge(args) => judge::run(args, terminal),
        Command::Solve(args) => solve::run(args, terminal),
        Command::Generate(args) => generate::run(args, terminal),
        Command::Stress(args) => stress::run(args, terminal),
        Command::Verify(args) => verify::run(args, terminal),
        Command::Grade(args) => grade::run(args, terminal),
        Command::Mark(args) => mark::run(args, terminal),
        Command::Report(args) => report::run(args, terminal),
        Command::Init(args) => init::run(args, terminal),
        Command::Export(args) => export::run(args, terminal),
        Command::Doctor(args) => doctor::run(args, terminal),
        Command::Completions(args) => completions::run(args, whole_command(), terminal),
    }
}
