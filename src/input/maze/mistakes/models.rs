//! Mistakes that predict every answer: each is the right search under a wrong rule.

use super::{Got, Reply, WRAPS};
use crate::input::maze::Maze;
use crate::input::maze::cells::Cells;
use crate::input::maze::moves::Wrap;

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
pub fn fitting(replies: &[Reply]) -> Vec<&'static str> {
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
    Wrap::all().map(|wrap| model(WRAPS, move |maze| maze.steps_by(|from| wrap.step(from))))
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
