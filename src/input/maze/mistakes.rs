//! Names what a program probably does wrong, from its answers alone.
//!
//! Silence is better than a wrong guess. The detectors stand in order of how much they predict,
//! and the first that fits decides; if it fits two mistakes, none is named.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::generate::{LONGEST, SHORTEST};
use super::grid::{Cells, Maze, Wrap};
use crate::base::units::count;
use crate::result::{Mistake, Verdict};

const NO_WAY: &str = "prints something else for no way through";
const DIES: &str = "crashes or hangs where there is no way through";
const STOPS: &str = "stops after";
const STATE: &str = "keeps state between mazes";
const WRAPS: &str = "wraps round an edge";

pub fn name(runs: &[Run]) -> Option<Mistake> {
    let mut replies: Vec<_> = runs.iter().filter_map(Run::replies).flatten().collect();
    // Most models fail on the first wrong answer.
    replies.sort_by_key(Reply::is_right);
    let complete = runs.iter().all(|run| run.replies().is_some());
    match fitting(&replies)[..] {
        [] => {}
        [name] => {
            let all = if complete { "all " } else { "" };
            return mistake(name, format!("matches on {all}{}", count(replies.len(), "maze")));
        }
        _ => return None,
    }
    stops_early(runs)
        .or_else(|| skips_no_way(runs))
        .or_else(|| repeats_an_answer(runs))
        .or_else(|| other_no_way(runs, &replies))
        .or_else(|| enters_twice(&replies))
        .or_else(|| not_shortest(&replies))
        .or_else(|| wraps_somehow(&replies))
        .or_else(|| right_only_at_first(runs))
        .or_else(|| dies_on_no_way(runs))
}

/// A wrong word for no way through does not hide another mistake, so a program may have two.
pub fn shows(run: &Run, mistake: &Mistake) -> bool {
    let Some(lines) = &run.lines else { return mistake.name == DIES };
    if mistake.name == NO_WAY {
        run.unsolvable() > 0
    } else if mistake.name.starts_with(STOPS) {
        run.mazes.get(lines.len()).is_some_and(|(_, steps)| steps.is_some())
    } else {
        run.replies().is_some_and(|mut replies| replies.any(|reply| reply.is_wrong_length()))
    }
}

fn mistake(name: &str, evidence: String) -> Option<Mistake> {
    Some(Mistake { name: name.to_owned(), evidence })
}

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
    mazes: Vec<(Maze, Option<u32>)>,
    /// There are no lines where the program did not finish.
    lines: Option<Vec<Got>>,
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

    /// Gives `None` unless there is one line for each maze.
    fn replies(&self) -> Option<impl Iterator<Item = Reply> + Clone> {
        let lines = self.lines.as_ref().filter(|lines| lines.len() == self.mazes.len())?;
        let pairs = self.mazes.iter().zip(lines).enumerate();
        Some(pairs.map(|(at, (&(maze, steps), &got))| Reply { maze, steps, got, first: at == 0 }))
    }

    fn unsolvable(&self) -> usize {
        self.mazes.iter().filter(|(_, steps)| steps.is_none()).count()
    }
}

/// Fewer answers than this that tell a model from the right rules could be chance.
const FEWEST_TELLING: usize = 3;
const DIAGONAL: &str = "moves diagonally";

type Step = fn(Cells) -> Cells;
const DIAGONALS: [(Step, Step); 4] = [
    (Cells::up, Cells::left),
    (Cells::up, Cells::right),
    (Cells::down, Cells::left),
    (Cells::down, Cells::right),
];

type Predict = dyn Fn(&Maze) -> Option<u32>;

struct Model {
    name: &'static str,
    predict: Box<Predict>,
}

fn model(name: &'static str, predict: impl Fn(&Maze) -> Option<u32> + 'static) -> Model {
    Model { name, predict: Box::new(predict) }
}

/// The names of the mistakes that predict every reply.
fn fitting(replies: &[Reply]) -> Vec<&'static str> {
    let models = counting().into_iter().chain(directions()).chain(corners());
    let mut names = Vec::new();
    for model in models.chain(wraps()).chain(borders()) {
        if !names.contains(&model.name) && model.fits(replies) {
            names.push(model.name);
        }
    }
    names
}

impl Model {
    /// Where the model finds no way, the program may print any one thing in place of -1.
    fn fits(&self, replies: &[Reply]) -> bool {
        let (mut no_way, mut telling, mut rules_out_state) = (None, 0, false);
        for reply in replies {
            let predicted = (self.predict)(&reply.maze);
            let fits = match predicted {
                Some(_) => reply.got == Got::of(predicted),
                None => !reply.got.is_length() && *no_way.get_or_insert(reply.got) == reply.got,
            };
            if !fits {
                return false;
            }
            telling += usize::from(predicted != reply.steps);
            // A program that forgets to clear its marks also finds a way only at first.
            rules_out_state |= if reply.first { !reply.is_right() } else { predicted.is_some() };
        }
        let tells_always = telling == replies.len() && telling > 1 && no_way.is_none();
        rules_out_state && (telling >= FEWEST_TELLING || tells_always)
    }
}

fn counting() -> [Model; 2] {
    [
        model("counts cells instead of steps", |maze| Some(maze.steps()? + 1)),
        model("counts one step too few", |maze| Some(maze.steps()? - 1)),
    ]
}

/// Every table of moves that has down and right in it, but the right one.
fn directions() -> impl Iterator<Item = Model> {
    (0..64_usize).filter_map(|bits| {
        let (up, left, diagonals) = (bits & 1 != 0, bits & 2 != 0, bits >> 2);
        let name = match (diagonals, up, left) {
            (1.., ..) => DIAGONAL,
            (_, false, false) => "never goes up or left",
            (_, false, true) => "never goes up",
            (_, true, false) => "never goes left",
            (_, true, true) => return None,
        };
        let step = move |from: Cells| {
            let only_if = |allowed, to| if allowed { to } else { Cells::NONE };
            let straight = from.down() | from.right();
            let straight = straight | only_if(up, from.up()) | only_if(left, from.left());
            DIAGONALS.iter().enumerate().fold(straight, |to, (bit, (first, second))| {
                to | only_if(diagonals >> bit & 1 == 1, second(first(from)))
            })
        };
        Some(model(name, move |maze| maze.steps_by(step)))
    })
}

/// Diagonal steps that need one or both of the cells beside them open.
fn corners() -> [Model; 2] {
    [std::ops::BitOr::bitor, std::ops::BitAnd::bitand as fn(Cells, Cells) -> Cells].map(|join| {
        model(DIAGONAL, move |maze| {
            maze.steps_by(|from| {
                DIAGONALS.iter().fold(from.around(), |to, (first, second)| {
                    to | join(second(first(from) & maze.open), first(second(from) & maze.open))
                })
            })
        })
    })
}

fn wraps() -> impl Iterator<Item = Model> {
    Wrap::all().map(|wrap| model(WRAPS, move |maze| wrap.steps(maze)))
}

/// Bounds that are off by one on some sides. A search of the inner cells alone may also take the
/// cells next to the doors to be open.
fn borders() -> impl Iterator<Item = Model> {
    let bounded = (1..16_usize).map(|bits| {
        let [top, left, bottom, right] = [0, 1, 2, 3].map(|side| bits >> side & 1);
        (Cells::rectangle((top, left), (9 - bottom, 9 - right)), Cells::NONE)
    });
    let (start, end) = (Cells::ENTRY.down(), Cells::EXIT.up());
    let inner = [start, end, start | end].map(|assumed| (Cells::INNER, assumed));
    bounded.chain(inner).map(|(area, assumed)| {
        model("stays off the border", move |maze| {
            Maze { open: (maze.open & area) | assumed | Cells::DOORS }.steps()
        })
    })
}

/// A pattern says less than a model, so it needs more examples.
const FEWEST_EXAMPLES: usize = 5;
/// How unlikely it must be that every first maze is right by luck.
const LUCK: f64 = 1e-4;

fn wrong(replies: &[Reply]) -> Vec<&Reply> {
    replies.iter().filter(|reply| !reply.is_right()).collect()
}

fn wrong_lengths(replies: &[Reply]) -> Vec<&Reply> {
    replies.iter().filter(|reply| reply.is_wrong_length()).collect()
}

fn finished(runs: &[Run]) -> impl Iterator<Item = (&Run, &Vec<Got>)> {
    runs.iter().filter_map(|run| Some((run, run.lines.as_ref()?)))
}

/// Right answers, but never more than so many.
fn stops_early(runs: &[Run]) -> Option<Mistake> {
    let most = finished(runs).map(|(_, lines)| lines.len()).max().filter(|&most| most > 0)?;
    let fits = finished(runs).all(|(run, lines)| {
        let agrees = |(&(_, steps), &got): (&(Maze, Option<u32>), &Got)| {
            got == Got::of(steps) || (steps.is_none() && !got.is_length())
        };
        run.mazes.iter().zip(lines).all(agrees)
            && (lines.len() == run.mazes.len().min(most)
                || matches!(run.mazes.get(lines.len()), Some((_, None))))
    });
    let is_longer = |run: &Run| run.mazes.iter().skip(most).any(|(_, steps)| steps.is_some());
    let longer: Vec<_> = finished(runs).filter(|(run, _)| is_longer(run)).collect();
    // Stopping at the first maze with no way through is another mistake.
    let stops_anyway =
        longer.iter().any(|(run, lines)| lines.len() == most && run.mazes[most].1.is_some());
    let name = match most {
        1 => format!("{STOPS} the first maze"),
        _ => format!("{STOPS} {most} mazes"),
    };
    let evidence =
        format!("its answers are right but end there, in {}", count(longer.len(), "input"));
    (fits && stops_anyway).then(|| mistake(&name, evidence))?
}

fn skips_no_way(runs: &[Run]) -> Option<Mistake> {
    let fits = finished(runs).all(|(run, lines)| {
        let solvable = run.mazes.iter().filter(|(_, steps)| steps.is_some());
        let printed = lines.iter().copied().filter(|&got| got != Got::Blank);
        solvable.map(|&(_, steps)| Got::of(steps)).eq(printed)
    });
    let skipped: usize = finished(runs).map(|(run, _)| run.unsolvable()).sum();
    let solved = finished(runs).any(|(run, _)| run.unsolvable() < run.mazes.len());
    let evidence = format!("prints nothing for {}, and is right on the rest", all_mazes(skipped));
    (fits && solved && skipped > 0).then(|| mistake(NO_WAY, evidence))?
}

/// Every wrong answer is the one before it: a result or a minimum that is never reset.
fn repeats_an_answer(runs: &[Run]) -> Option<Mistake> {
    let mut repeated = Vec::new();
    for replies in runs.iter().filter_map(Run::replies) {
        let mut before = None;
        for reply in replies {
            let is_best_so_far = reply.steps.is_none() || reply.excess() < Some(0);
            if reply.got.is_length() && !reply.is_right() {
                (before == Some(reply.got) && is_best_so_far).then(|| repeated.push(reply.got))?;
            } else if !reply.is_right()
                && (reply.steps.is_some() || before.is_some_and(Got::is_length))
            {
                return None;
            }
            before = Some(reply.got);
        }
    }
    let varies = repeated.windows(2).any(|pair| pair[0] != pair[1]);
    let evidence = format!("repeats the previous answer on {}", count(repeated.len(), "maze"));
    (varies && repeated.len() >= FEWEST_EXAMPLES).then(|| mistake(STATE, evidence))?
}

/// Wrong exactly where there is no way through.
fn other_no_way(runs: &[Run], replies: &[Reply]) -> Option<Mistake> {
    let fits = finished(runs).all(|(run, _)| run.replies().is_some())
        && replies.iter().all(|reply| reply.is_right() == reply.steps.is_some());
    let wrong = wrong(replies);
    // A few answers that look like lengths may be left over, or come from an illegal step.
    let enough = wrong.iter().all(|reply| !reply.got.is_length())
        || (wrong.len() >= FEWEST_EXAMPLES && wrong.iter().any(|reply| !reply.got.is_length()));
    let evidence = format!("wrong on {}, and right on the rest", all_mazes(wrong.len()));
    (fits && enough && (1..replies.len()).contains(&wrong.len()))
        .then(|| mistake(NO_WAY, evidence))?
}

fn all_mazes(unsolvable: usize) -> String {
    match unsolvable {
        1 => "the one such maze".to_owned(),
        _ => format!("all {unsolvable} such mazes"),
    }
}

fn looks_entered_twice(reply: &Reply) -> bool {
    reply.excess() == Some(2) && (Cells::ENTRY.around() & reply.maze.open).len() > 1
}

fn enters_twice(replies: &[Reply]) -> Option<Mistake> {
    let wrong = wrong_lengths(replies);
    let fits = wrong.len() >= FEWEST_EXAMPLES && wrong.iter().copied().all(looks_entered_twice);
    let evidence = format!(
        "2 too high on {}, each with more than one way out of the entry",
        count(wrong.len(), "maze")
    );
    fits.then(|| mistake("enters the start twice", evidence))?
}

fn not_shortest(replies: &[Reply]) -> Option<Mistake> {
    let wrong = wrong_lengths(replies);
    let is_longer_route = |reply: &&Reply| {
        let spare = reply.maze.open.len() as i64 - 1 - reply.steps.map_or(0, i64::from);
        reply.excess().is_some_and(|excess| excess % 2 == 0 && (1..=spare).contains(&excess))
            && !has_one_route(&reply.maze)
    };
    if wrong.len() < FEWEST_EXAMPLES
        || !wrong.iter().all(is_longer_route)
        || wrong.iter().copied().all(looks_entered_twice)
    {
        return None;
    }
    let simple = replies.iter().filter(|reply| has_one_route(&reply.maze)).count();
    let evidence = format!(
        "too high on {} with several routes, right on {simple} with one",
        count(wrong.len(), "maze")
    );
    (simple >= FEWEST_EXAMPLES).then(|| mistake("finds a route, but not the shortest", evidence))?
}

/// A second route would leave the shortest at one cell and join it at another.
fn has_one_route(maze: &Maze) -> bool {
    let Some(route) = maze.route_cells() else { return false };
    let route: Cells = route.into_iter().collect();
    let aside = maze.open - route;
    (route.around() & aside).each().all(|cell| (cell.flood(aside).around() & route).len() == 1)
}

/// With negative indices the result depends on the order of the search, so no model is exact.
fn wraps_somehow(replies: &[Reply]) -> Option<Mistake> {
    let wrong = wrong_lengths(replies);
    if wrong.len() < 2 * FEWEST_EXAMPLES || wrong.iter().any(|reply| reply.maze.is_framed()) {
        return None;
    }
    let is_wrapped = |reply: &&&Reply| {
        Wrap::COMMON.into_iter().any(|wrap| reply.got == Got::of(wrap.steps(&reply.maze)))
    };
    let wrapped = wrong.iter().filter(is_wrapped).count();
    let evidence = format!("matches on {wrapped} of its {} wrong answers", wrong.len());
    (wrapped * 4 >= wrong.len() * 3).then(|| mistake(WRAPS, evidence))?
}

/// Mazes come in no order, so only what one leaves behind can make the first the easy one.
fn right_only_at_first(runs: &[Run]) -> Option<Mistake> {
    let (mut luck, mut inputs) = (1.0, 0);
    for (run, _) in finished(runs) {
        let replies: Vec<_> = run.replies()?.collect();
        let wrong = wrong_lengths(&replies);
        if wrong.iter().any(|reply| reply.first || !matches!(reply.got, Got::Number(_))) {
            return None;
        }
        // A fault late in a long input is a buffer that ran out.
        let early = &replies[..replies.len().min(20)];
        if early.first().is_some_and(|first| first.steps.is_some()) {
            let solvable = early.iter().filter(|reply| reply.steps.is_some());
            let right = solvable.clone().filter(|reply| reply.is_right()).count();
            luck *= right as f64 / solvable.count() as f64;
        }
        inputs += 1;
    }
    let evidence = format!(
        "right on the first maze of all {inputs} inputs, and often wrong after it; the state may be its place in the input"
    );
    (luck < LUCK).then(|| mistake(STATE, evidence))?
}

fn dies_on_no_way(runs: &[Run]) -> Option<Mistake> {
    let fits = runs.iter().all(|run| match run.replies() {
        Some(mut replies) => replies.all(|reply| reply.is_right() && reply.steps.is_some()),
        None => run.lines.is_none() && run.unsolvable() > 0,
    });
    let passed = finished(runs).count();
    let failed = runs.len() - passed;
    let evidence =
        format!("fails on all {failed} inputs with such a maze, and passes the other {passed}");
    (fits && failed.min(passed) >= 3).then(|| mistake(DIES, evidence))?
}
