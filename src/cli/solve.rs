//! `minos solve`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::terminal::unless_closed;
use super::{Exit, Terminal};
use crate::files;
use crate::maze::read::Reader;
use crate::maze::{self, Maze};
use crate::report::explain;
use crate::text::Cleaned;

const EXAMPLES: &str = "\
Examples:
  minos solve mazes.txt                      Print one answer for each maze
  minos solve --draw mazes.txt               Show each maze with a shortest route
  minos generate --out - --steps 40 | minos solve";

const CHUNK: usize = 64 * 1024;
const MOST_WARNINGS: usize = 5;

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
        if solver.solve_file(path)? == Audience::Gone {
            break;
        }
    }
    Ok(Exit::Passed)
}

#[derive(PartialEq, Eq)]
enum Audience {
    Reading,
    Gone,
}

struct Solver<'a> {
    terminal: &'a Terminal,
    draw: bool,
    /// In the current file.
    solved: usize,
    warnings: usize,
    /// Output waits here, since a missing row shows only at the end and shifts all after it.
    held: Vec<u8>,
}

impl Solver<'_> {
    fn solve_file(&mut self, path: &Path) -> Result<Audience> {
        if path != Path::new("-") {
            return self.solve(Cleaned::new(files::open(path)?), &files::shown(path), CHUNK);
        }
        let stdin = io::stdin().lock();
        if stdin.is_terminal() {
            self.terminal.note("reading mazes from the keyboard; end with Ctrl-D");
            return self.solve(stdin, "standard input", 0);
        }
        self.solve(Cleaned::new(stdin), "standard input", CHUNK)
    }

    fn solve(&mut self, mut source: impl Read, name: &str, most_held: usize) -> Result<Audience> {
        let (mut reader, mut chunk, mut mazes) = (Reader::default(), vec![0; CHUNK], Vec::new());
        self.solved = 0;
        loop {
            let length = source.read(&mut chunk).with_context(|| format!("cannot read {name}"))?;
            if length == 0 {
                reader.finish().with_context(|| name.to_owned())?;
                if self.solved == 0 {
                    self.terminal.warn(&format!("{name} holds no maze"));
                }
                return self.release();
            }
            reader.feed(&chunk[..length], &mut mazes).with_context(|| name.to_owned())?;
            mazes.drain(..).for_each(|maze| self.answer(&maze, name));
            if self.held.len() > most_held && self.release()? == Audience::Gone {
                return Ok(Audience::Gone);
            }
        }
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
            maze::push_answer(&mut self.held, steps);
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

    fn release(&mut self) -> Result<Audience> {
        let written = if self.draw {
            anstream::stdout().write_all(&self.held)
        } else {
            io::stdout().write_all(&self.held)
        };
        self.held.clear();
        let audience = if written.is_ok() { Audience::Reading } else { Audience::Gone };
        unless_closed(written).map(|()| audience)
    }
}
