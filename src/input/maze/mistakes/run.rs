//! What a program printed, set beside the mazes that it was given.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::input::maze::Maze;
use crate::input::maze::generate::{LONGEST, SHORTEST};
use crate::result::Verdict;

/// One line of output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Got {
    Number(i64),
    Blank,
    /// A hash, since only its sameness matters.
    Words(u64),
}

impl Got {
    pub fn of(steps: Option<u32>) -> Self {
        Self::Number(steps.map_or(-1, i64::from))
    }

    fn read(line: &str) -> Self {
        match line.parse::<i64>() {
            Ok(number) if number.to_string() == line => Self::Number(number),
            _ if line.is_empty() => Self::Blank,
            _ => {
                let mut hasher = DefaultHasher::new();
                line.hash(&mut hasher);
                Self::Words(hasher.finish())
            }
        }
    }

    /// Whether it could be the answer to some maze with a way through.
    pub fn is_length(self) -> bool {
        matches!(self, Self::Number(steps) if (SHORTEST.into()..=LONGEST.into()).contains(&steps))
    }
}

/// A maze, its answer, and what the program made of it.
#[derive(Clone, Copy)]
pub struct Reply {
    pub maze: Maze,
    pub steps: Option<u32>,
    pub got: Got,
    /// Whether the maze came first in its input.
    pub first: bool,
}

impl Reply {
    pub fn is_right(&self) -> bool {
        self.got == Got::of(self.steps)
    }

    /// Whether it is wrong, and not merely another word for no way through.
    pub fn is_wrong_length(&self) -> bool {
        !self.is_right() && (self.steps.is_some() || self.got.is_length())
    }

    /// How many steps too many, where both are numbers of steps.
    pub fn excess(&self) -> Option<i64> {
        let Got::Number(got) = self.got else { return None };
        Some(got.saturating_sub(self.steps?.into()))
    }
}

/// One run of a program on one input.
pub struct Run {
    pub(super) mazes: Vec<(Maze, Option<u32>)>,
    /// `None` where the program did not finish.
    pub(super) lines: Option<Vec<Got>>,
}

impl Run {
    /// `output` matters only for `WA`. `cut` says that it is only the start.
    pub fn new(mazes: &[Maze], verdict: Verdict, output: &[u8], cut: bool) -> Self {
        let mut mazes: Vec<_> = mazes.iter().map(|maze| (*maze, maze.steps())).collect();
        let lines = match verdict {
            Verdict::Ac => Some(mazes.iter().map(|&(_, steps)| Got::of(steps)).collect()),
            Verdict::Wa => {
                let text = String::from_utf8_lossy(output);
                let mut lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
                if cut {
                    lines.pop();
                    mazes.truncate(lines.len());
                }
                Some(lines.into_iter().map(Got::read).collect())
            }
            _ => None,
        };
        Self { mazes, lines }
    }

    /// `None` unless there is one line for each maze.
    pub(super) fn replies(&self) -> Option<impl Iterator<Item = Reply> + Clone> {
        let lines = self.lines.as_ref().filter(|lines| lines.len() == self.mazes.len())?;
        let pairs = self.mazes.iter().zip(lines).enumerate();
        Some(pairs.map(|(at, (&(maze, steps), &got))| Reply { maze, steps, got, first: at == 0 }))
    }

    pub(super) fn unsolvable(&self) -> usize {
        self.mazes.iter().filter(|(_, steps)| steps.is_none()).count()
    }
}
