//! Mistakes whose answers depend on the program's details, and which show in where it is wrong.

use super::{DIES, Got, NO_WAY, Reply, Run, STATE, STOPS, WRAPS, mistake};
use crate::base::units::count;
use crate::input::maze::Maze;
use crate::input::maze::cells::Cells;
use crate::input::maze::moves::Wrap;
use crate::result::Mistake;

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
pub fn stops_early(runs: &[Run]) -> Option<Mistake> {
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

pub fn skips_no_way(runs: &[Run]) -> Option<Mistake> {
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
pub fn repeats_an_answer(runs: &[Run]) -> Option<Mistake> {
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
pub fn other_no_way(runs: &[Run], replies: &[Reply]) -> Option<Mistake> {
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

pub fn enters_twice(replies: &[Reply]) -> Option<Mistake> {
    let wrong = wrong_lengths(replies);
    let fits = wrong.len() >= FEWEST_EXAMPLES && wrong.iter().copied().all(looks_entered_twice);
    let evidence = format!(
        "2 too high on {}, each with more than one way out of the entry",
        count(wrong.len(), "maze")
    );
    fits.then(|| mistake("enters the start twice", evidence))?
}

pub fn not_shortest(replies: &[Reply]) -> Option<Mistake> {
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
pub fn wraps_somehow(replies: &[Reply]) -> Option<Mistake> {
    let wrong = wrong_lengths(replies);
    if wrong.len() < 2 * FEWEST_EXAMPLES || wrong.iter().any(|reply| reply.maze.is_framed()) {
        return None;
    }
    let is_wrapped = |reply: &&&Reply| {
        let steps_by = |wrap: Wrap| reply.maze.steps_by(|from| wrap.step(from));
        Wrap::COMMON.into_iter().any(|wrap| reply.got == Got::of(steps_by(wrap)))
    };
    let wrapped = wrong.iter().filter(is_wrapped).count();
    let evidence = format!("matches on {wrapped} of its {} wrong answers", wrong.len());
    (wrapped * 4 >= wrong.len() * 3).then(|| mistake(WRAPS, evidence))?
}

/// Mazes come in no order, so only what one leaves behind can make the first the easy one.
pub fn right_only_at_first(runs: &[Run]) -> Option<Mistake> {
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

pub fn dies_on_no_way(runs: &[Run]) -> Option<Mistake> {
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
