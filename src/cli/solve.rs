//! `minos solve`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};

use anyhow::{Context, Result};

use super::terminal::unless_closed;
use super::{Exit, Terminal};
use crate::base::text::Cleaned;
use crate::base::{files, parallel};
use crate::input::maze::Maze;
use crate::input::maze::grid::push_answer;
use crate::input::maze::read::Reader;
use crate::report::explain;

const EXAMPLES: &str = "\
Examples:
  minos solve mazes.txt                      Print one answer for each maze
  minos solve --draw mazes.txt               Show each maze with a shortest route
  minos generate --out - --steps 40 | minos solve";

const CHUNK: usize = 64 * 1024;
const BATCHES_QUEUED: usize = 4;
const MOST_WARNINGS: usize = 5;
const STREAMED: Pace = Pace { batch: 8192, most_held: CHUNK };
const TYPED: Pace = Pace { batch: 1, most_held: 0 };

/// How many mazes wait to be solved, and how many bytes to be printed.
#[derive(Clone, Copy)]
struct Pace {
    batch: usize,
    most_held: usize,
}

/// Print the fewest steps through each maze, or -1 where there is no way through
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Args {
    /// Files of mazes; `-` or none reads standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show each maze with a shortest route
    #[arg(long)]
    draw: bool,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut solver = Solver { terminal, draw: args.draw, solved: 0, warnings: 0, held: Vec::new() };
    let paths = if args.files.is_empty() { vec![PathBuf::from("-")] } else { args.files };
    for path in &paths {
        if solver.solve_file(path)?.is_break() {
            break;
        }
    }
    Ok(Exit::Passed)
}

/// Ends early once nobody takes the mazes.
fn read(
    source: &mut dyn BufRead,
    pace: Pace,
    batches: &SyncSender<Vec<Maze>>,
    name: &str,
) -> Result<()> {
    let (mut reader, mut chunk, mut mazes) = (Reader::default(), vec![0; CHUNK], Vec::new());
    loop {
        let unreadable = || format!("cannot read {name}");
        let held = source.fill_buf().with_context(unreadable)?.len();
        if held == 0 {
            reader.finish().with_context(|| name.to_owned())?;
            let _ = batches.send(mazes);
            return Ok(());
        }
        // A large piece is not copied. Small ones, such as the lines of a file with CRLF, are joined.
        let is_large = held >= CHUNK / 2;
        let piece = match is_large {
            true => source.fill_buf(),
            false => source.read(&mut chunk).map(|length| &chunk[..length]),
        };
        reader
            .feed(piece.with_context(unreadable)?, &mut mazes)
            .with_context(|| name.to_owned())?;
        source.consume(if is_large { held } else { 0 });
        if mazes.len() >= pace.batch {
            let room = Vec::with_capacity(mazes.capacity());
            if batches.send(std::mem::replace(&mut mazes, room)).is_err() {
                return Ok(());
            }
        }
    }
}

struct Solver<'a> {
    terminal: &'a Terminal,
    draw: bool,
    /// How many mazes of the current file are solved.
    solved: usize,
    warnings: usize,
    /// Output waits here, since a missing row shows only at the end and shifts all after it.
    held: Vec<u8>,
}

impl Solver<'_> {
    fn solve_file(&mut self, path: &Path) -> Result<ControlFlow<()>> {
        if path != Path::new("-") {
            return self.solve(
                &mut Cleaned::new(files::open(path)?),
                &files::shown(path),
                STREAMED,
            );
        }
        let mut stdin = io::stdin().lock();
        if stdin.is_terminal() {
            self.terminal.note("reading mazes from the keyboard; end with Ctrl-D");
            return self.solve(&mut stdin, "standard input", TYPED);
        }
        self.solve(&mut Cleaned::new(stdin), "standard input", STREAMED)
    }

    /// Reading and searching take about as long as each other, so each gets a thread.
    fn solve(
        &mut self,
        source: &mut dyn BufRead,
        name: &str,
        pace: Pace,
    ) -> Result<ControlFlow<()>> {
        let (sender, batches) = mpsc::sync_channel::<Vec<Maze>>(BATCHES_QUEUED);
        self.solved = 0;
        let answer_all = || {
            for batch in batches {
                batch.iter().for_each(|maze| self.answer(maze, name));
                if self.held.len() > pace.most_held && self.release()?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        let read_all = move || read(source, pace, &sender, name);
        let ((), flow) = parallel::join(read_all, answer_all)?;
        if flow.is_break() {
            return Ok(flow);
        }
        if self.solved == 0 {
            self.terminal.warn(&format!("{name} holds no maze"));
        }
        self.release()
    }

    fn answer(&mut self, maze: &Maze, name: &str) {
        self.solved += 1;
        let steps = maze.steps();
        if steps.is_none()
            && let Some(door) = maze.walled_door()
        {
            self.warn(&format!("{name}: the {door} of maze {} is a wall", self.solved));
        }
        if self.draw {
            self.held.extend(explain::figure(&maze.figure(self.solved)).as_bytes());
            self.held.push(b'\n');
        } else {
            push_answer(&mut self.held, steps);
        }
    }

    fn warn(&mut self, message: &str) {
        self.warnings += 1;
        if self.warnings <= MOST_WARNINGS {
            self.terminal.warn(message);
        } else if self.warnings == MOST_WARNINGS + 1 {
            self.terminal.warn("more mazes have a walled entry or exit; each gets the answer -1");
        }
    }

    /// Prints what is held, and breaks off if nobody reads it any more.
    fn release(&mut self) -> Result<ControlFlow<()>> {
        let written = if self.draw {
            anstream::stdout().write_all(&self.held)
        } else {
            io::stdout().write_all(&self.held)
        };
        self.held.clear();
        let flow = if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        unless_closed(written).map(|()| flow)
    }
}
