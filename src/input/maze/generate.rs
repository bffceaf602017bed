//! Makes mazes whose answers are known, as the keys `kind`, `mazes` and `steps` of a `generate`
//! entry ask.
//!
//! Walls scattered at random nearly always leave a route of 16 steps. So a maze starts as a bare
//! route of the wanted length, and walls are then opened only where that makes it no shorter.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use anyhow::{Context, Error, Result};
use toml::{Table, Value};

use super::grid::{self, Cells, Maze, Wrap};
use super::routes::{LONGEST_WALLED, open_route, walled_route};
use crate::base::interrupt;
use crate::base::rng::Rng;
use crate::input::roles;

pub const SHORTEST: u32 = 16;
/// The longest answer of all.
pub const LONGEST: u32 = 60;

/// Far more than any kind needs, so that no request can loop.
const ATTEMPTS: usize = 100_000;

/// Deals every card once before any comes again, so that even a few draws are evenly spread.
struct Deck<T> {
    cards: Vec<T>,
    left: usize,
}

impl<T> Deck<T> {
    fn new(cards: Vec<T>) -> Self {
        Self { cards, left: 0 }
    }

    fn deal(&mut self, rng: &mut Rng) -> Option<&mut T> {
        if self.left == 0 {
            rng.shuffle(&mut self.cards);
            self.left = self.cards.len();
        }
        self.left = self.left.checked_sub(1)?;
        self.cards.get_mut(self.left)
    }
}

/// An endless supply of mazes, with equal shares of its kinds and of their answers.
pub struct Generator {
    rng: Rng,
    kinds: Deck<(Kind, Deck<u32>)>,
}

impl Generator {
    /// The error says why a kind cannot have such `steps`.
    pub fn new(
        kinds: &[Kind],
        steps: Option<&RangeInclusive<u32>>,
        seed: u64,
    ) -> Result<Self, String> {
        let with_lengths = |&kind: &Kind| Ok((kind, Deck::new(kind.lengths(steps)?)));
        let kinds = kinds.iter().map(with_lengths).collect::<Result<_, String>>()?;
        Ok(Self { rng: Rng::new(seed), kinds: Deck::new(kinds) })
    }

    pub fn take(&mut self, mazes: usize) -> Result<Vec<Maze>> {
        (0..mazes).map(|_| self.maze()).collect()
    }

    fn maze(&mut self) -> Result<Maze> {
        let rng = &mut self.rng;
        let (kind, lengths) = self.kinds.deal(rng).context("no kind of maze was asked for")?;
        let steps = *lengths.deal(rng).context("no answer was asked for")?;
        (0..ATTEMPTS)
            .find_map(|_| attempt(*kind, steps, rng))
            .with_context(|| format!("found no {} maze of {steps} steps", kind.name()))
    }
}

/// Scattered walls cannot hold a longer route without looking like any other maze.
const LONGEST_USUAL_SCATTER: u32 = 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mixed,
    Perfect,
    Loops,
    Scatter,
    Winding,
    Empty,
    OpenBorder,
    Wide,
    Unsolvable,
    Sealed,
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::Mixed,
        Self::Perfect,
        Self::Loops,
        Self::Scatter,
        Self::Winding,
        Self::Empty,
        Self::OpenBorder,
        Self::Wide,
        Self::Unsolvable,
        Self::Sealed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mixed => "mixed",
            Self::Perfect => "perfect",
            Self::Loops => "loops",
            Self::Scatter => "scatter",
            Self::Winding => "winding",
            Self::Empty => "empty",
            Self::OpenBorder => "open-border",
            Self::Wide => "wide",
            Self::Unsolvable => "unsolvable",
            Self::Sealed => "sealed",
        }
    }

    /// For a kind with no way through, these are the lengths of the route that gets cut.
    fn possible_lengths(self) -> Vec<u32> {
        let (least, most) = match self {
            Self::Wide => return wide_lengths(),
            Self::Empty => (SHORTEST, SHORTEST),
            // A step up and a step left each cost one more step back.
            Self::Winding => (SHORTEST + 4, LONGEST_WALLED),
            Self::OpenBorder => (SHORTEST, LONGEST),
            _ => (SHORTEST, LONGEST_WALLED),
        };
        (least..=most).step_by(2).collect()
    }

    /// The lengths to draw on, or why there is none within `wanted`.
    pub(super) fn lengths(self, wanted: Option<&RangeInclusive<u32>>) -> Result<Vec<u32>, String> {
        let mut lengths = self.possible_lengths();
        match (self, wanted) {
            (Self::Unsolvable | Self::Sealed, Some(_)) => {
                let name = self.name();
                return Err(format!(
                    "`{name}` mazes have no route to measure; leave the steps out"
                ));
            }
            (Self::Scatter, None) => lengths.retain(|&steps| steps <= LONGEST_USUAL_SCATTER),
            (_, None) => {}
            (_, Some(wanted)) => {
                lengths.retain(|steps| wanted.contains(steps));
                if lengths.is_empty() {
                    return Err(self.refusal(*wanted.start(), *wanted.end()));
                }
            }
        }
        Ok(lengths)
    }

    fn refusal(self, least: u32, most: u32) -> String {
        let reason = if most < SHORTEST {
            "the entry and the exit are 16 steps apart"
        } else if least > LONGEST {
            "no route in a grid of 10 by 10 is longer than 60 steps"
        } else if least == most && least % 2 == 1 {
            "every route takes an even number of steps"
        } else if matches!(self, Self::Empty | Self::Wide) {
            "these mazes have almost no walls to walk round"
        } else if least > LONGEST_WALLED {
            "no route within a walled border is longer than 40 steps (`open-border` goes up to 60)"
        } else {
            "a route that goes up and left takes at least 20 steps"
        };
        let choices = match self.possible_lengths()[..] {
            [least, _, _, .., most] => format!("an even number from {least} to {most}"),
            ref few => few.iter().map(u32::to_string).collect::<Vec<_>>().join(" or "),
        };
        format!("{reason}; for `{}` mazes choose {choices}", self.name())
    }
}

/// From this length on there is rarely room for a second route of its own.
const CRAMPED: u32 = 36;

/// A maze of the kind, or `None` where this attempt missed what the kind promises.
fn attempt(kind: Kind, steps: u32, rng: &mut Rng) -> Option<Maze> {
    let walled = |rng: &mut Rng| Site::new(walled_route(steps, rng), Cells::INNER, steps);
    match kind {
        Kind::Mixed => Some(walled(rng).branch_out(rng).open_walls(rng.below(8), rng).maze),
        Kind::Perfect => Some(walled(rng).branch_out(rng).maze),
        Kind::Loops => {
            let site = walled(rng).branch_out(rng).open_walls(3 + rng.below(12), rng);
            site.has_longer_route().then_some(site.maze)
        }
        Kind::Scatter => Some(walled(rng).scatter(rng).maze),
        Kind::Winding => Some(walled(rng).furnish(rng)).filter(|maze| {
            maze.steps_by(Cells::around_but_up).is_none()
                && maze.steps_by(Cells::around_but_left).is_none()
        }),
        Kind::Empty => Some(Maze::ROOM),
        Kind::OpenBorder => open_border(steps, rng),
        Kind::Wide => wide(steps, rng),
        Kind::Sealed => cut(walled(rng).furnish(rng), rng),
        Kind::Unsolvable => match rng.below(4) {
            0 => cut(walled(rng).furnish(rng), rng),
            1 => cut(walled(rng).furnish(rng), rng)
                .filter(|maze| maze.steps_by(Cells::around_or_diagonal).is_some()),
            _ => {
                let wrap = Wrap::COMMON[rng.below(Wrap::COMMON.len())];
                cut(open_border(steps, rng)?, rng).filter(|maze| wrap.steps(maze).is_some())
            }
        },
    }
}

fn open_border(steps: u32, rng: &mut Rng) -> Option<Maze> {
    let site = Site::new(open_route(steps, rng)?, Cells::ALL, steps);
    Some(site.furnish(rng)).filter(|maze| !maze.is_framed())
}

/// Walls up every route at about one distance. Opening the last such wall would solve the maze.
fn cut(mut maze: Maze, rng: &mut Rng) -> Option<Maze> {
    let distance = 1 + rng.below(maze.steps()? as usize - 1);
    while let Some(route) = maze.route_cells() {
        maze.open = maze.open - route[distance];
    }
    Some(maze)
}

/// A maze under construction, whose answer never changes.
struct Site {
    maze: Maze,
    route: Cells,
    /// The cells that may be opened.
    area: Cells,
    steps: u32,
}

impl Site {
    fn new(route: Cells, area: Cells, steps: u32) -> Self {
        Self { maze: Maze { open: route }, route, area, steps }
    }

    fn walls(&self) -> Cells {
        self.area - self.maze.open
    }

    /// Anything from a tree to a maze with few walls left.
    fn furnish(self, rng: &mut Rng) -> Maze {
        match rng.below(3) {
            0 => self.scatter(rng).maze,
            _ => self.branch_out(rng).open_walls(rng.below(12), rng).maze,
        }
    }

    /// Grows dead ends until no more fit. Cells of one colour never touch, so any number of
    /// them can open at once without closing a loop.
    fn branch_out(mut self, rng: &mut Rng) -> Self {
        loop {
            let lucky = Cells::ALL.random_half(rng);
            let mut tips = Cells::NONE;
            for colour in [Cells::EVEN, Cells::ODD] {
                let candidates = touched_once(self.maze.open) & self.walls() & colour;
                self.maze.open |= candidates & lucky;
                tips |= candidates;
            }
            if tips.is_empty() {
                return self;
            }
        }
    }

    /// Tries so many walls at random, and opens those that make no short cut.
    fn open_walls(mut self, tries: usize, rng: &mut Rng) -> Self {
        let mut untried = self.walls();
        for _ in 0..tries {
            let wall = untried.random_cell(rng);
            untried = untried - wall;
            let opened = Maze { open: self.maze.open | wall };
            if opened.steps() == Some(self.steps) {
                self.maze = opened;
            }
        }
        self
    }

    fn scatter(self, rng: &mut Rng) -> Self {
        let walls = self.walls().len();
        self.open_walls(walls - rng.below(walls / 2), rng)
    }

    /// Whether a second route is known to exist, longer than the shortest.
    fn has_longer_route(&self) -> bool {
        let (route, off_route) = (self.route, self.maze.open - self.route);
        let detour = |cell| Maze { open: self.maze.open - cell }.steps() > Some(self.steps);
        // Two cells in a row that both lie beside the route's are a detour of two steps.
        let bulges = |along: fn(Cells) -> Cells, beside: Cells| {
            (beside & off_route).meets(along(beside & off_route))
        };
        let has_bulge = || {
            [route.up(), route.down()].into_iter().any(|beside| bulges(Cells::left, beside))
                || [route.left(), route.right()].into_iter().any(|beside| bulges(Cells::up, beside))
        };
        route.each().any(detour) || (self.steps >= CRAMPED && has_bulge())
    }
}

/// The cells with exactly one neighbour in `open`.
fn touched_once(open: Cells) -> Cells {
    let [up, down, left, right] = [open.up(), open.down(), open.left(), open.right()];
    (up ^ down ^ left ^ right) - (up & down) - (left & right)
}

/// Grids that strain a search. The last two were found by simulated annealing.
const WIDE_GRIDS: [Cells; 3] = [
    Cells::ALL,
    // Twenty cells lie at one distance from the entry.
    Cells::drawn(
        ".....##.## .##.##.... #.#.#...#. ..#..##... ...#....#. \
         .#....##.. ...##..... .#...#.#.. .........# #.........",
    ),
    // A search that marks cells only as they leave the queue makes four million visits.
    Cells::drawn(
        ".......... #......... .####..... .....#.... .#....#... \
         ..#....#.. ...#....#. ....#..... .....####. .........#",
    ),
];

fn wide_lengths() -> Vec<u32> {
    let mut lengths: Vec<_> = WIDE_GRIDS.iter().filter_map(|&open| Maze { open }.steps()).collect();
    lengths.dedup();
    lengths
}

fn wide(steps: u32, rng: &mut Rng) -> Option<Maze> {
    let grid = WIDE_GRIDS[rng.below(WIDE_GRIDS.len())];
    let mut open = [grid, grid.turned()][rng.below(2)];
    for _ in 0..rng.below(3) {
        open = open ^ (Cells::ALL - Cells::DOORS).random_cell(rng);
    }
    Some(Maze { open }).filter(|maze| maze.steps() == Some(steps))
}

const DEFAULT_MAZES: usize = 20;
const MAZES_PER_WRITE: usize = 1024;
const MOST_MAZES: usize = 100_000_000;

#[derive(Debug)]
pub struct Recipe {
    kinds: Vec<Kind>,
    mazes: usize,
    steps: Option<RangeInclusive<u32>>,
}

impl Recipe {
    /// The error starts with the key in backticks.
    pub fn read(options: &Table) -> Result<Self, String> {
        let mut recipe = Self { kinds: vec![Kind::Mixed], mazes: DEFAULT_MAZES, steps: None };
        for (key, value) in options {
            let read = match key.as_str() {
                "kind" => kinds(value).map(|kinds| recipe.kinds = kinds),
                "mazes" => mazes(value).map(|mazes| recipe.mazes = mazes),
                "steps" => steps(value).map(|steps| recipe.steps = Some(steps)),
                _ => Err(unknown("key", key, &["kind", "count", "mazes", "steps"])),
            };
            read.map_err(|reason| format!("`{key}` {reason}"))?;
        }
        recipe.generator(0).map(|_| recipe)
    }

    /// Writes one case, in constant memory.
    pub fn write(&self, seed: u64, input: &mut dyn Write, answer: &mut dyn Write) -> Result<()> {
        let mut generator = self.generator(seed).map_err(Error::msg)?;
        for done in (0..self.mazes).step_by(MAZES_PER_WRITE) {
            interrupt::check()?;
            let mazes = generator.take(MAZES_PER_WRITE.min(self.mazes - done))?;
            input.write_all(&grid::input(&mazes))?;
            answer.write_all(&grid::answers(&mazes))?;
        }
        Ok(())
    }

    fn generator(&self, seed: u64) -> Result<Generator, String> {
        Generator::new(&self.kinds, self.steps.as_ref(), seed)
            .map_err(|reason| format!("`steps` is impossible: {reason}"))
    }
}

impl roles::Generator for Recipe {
    fn generate(&self, seed: u64, input: &mut dyn Write) -> Result<()> {
        self.write(seed, input, &mut io::sink())
    }
}

fn kinds(value: &Value) -> Result<Vec<Kind>, String> {
    let names = value.as_str().ok_or("must be a string, such as \"loops\" or \"loops,sealed\"")?;
    let find = |name: &str| {
        Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            format!("\"{name}\" {}", unknown("kind", name, &Kind::ALL.map(Kind::name)))
        })
    };
    names.split(',').map(str::trim).map(find).collect()
}

fn mazes(value: &Value) -> Result<usize, String> {
    value
        .as_integer()
        .and_then(|mazes| usize::try_from(mazes).ok())
        .filter(|mazes| (1..=MOST_MAZES).contains(mazes))
        .ok_or_else(|| format!("must be a whole number from 1 to {MOST_MAZES}"))
}

fn steps(value: &Value) -> Result<RangeInclusive<u32>, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (least, most) = text.split_once("..").unwrap_or((&text, &text));
    match [least, most].map(|number| number.trim().parse::<u32>()) {
        [Ok(least), Ok(most)] if least <= most => Ok(least..=most),
        [Ok(least), Ok(most)] => Err(format!("runs backwards; write it as \"{most}..{least}\"")),
        _ => Err("must be a number such as 24 or a range such as \"20..30\"".to_owned()),
    }
}

fn unknown(noun: &str, name: &str, known: &[&str]) -> String {
    let nearest = known.iter().find(|other| strsim::damerau_levenshtein(name, other) <= 2);
    let guess = nearest.map(|other| format!("did you mean `{other}`? ")).unwrap_or_default();
    format!("is not a {noun} of the maze generator; {guess}the {noun}s are {}", known.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_request_succeeds_long_before_the_attempts_run_out() {
        let mut rng = Rng::new(1);
        for kind in Kind::ALL {
            let widest = Some(&(0..=LONGEST)).filter(|_| kind == Kind::Scatter);
            for steps in kind.lengths(widest).unwrap() {
                let attempts = (0..ATTEMPTS / 100).map(|_| attempt(kind, steps, &mut rng));
                assert!(attempts.flatten().nth(9).is_some(), "{kind:?} of {steps} steps");
            }
        }
    }
}
