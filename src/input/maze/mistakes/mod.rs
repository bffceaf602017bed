//! Names what a program probably does wrong, from its answers alone.
//!
//! Silence is better than a wrong guess. The detectors stand in order of how much they predict,
//! and the first that fits decides; if it fits two mistakes, none is named.

mod models;
mod patterns;
mod run;

use crate::base::order::Order;
use crate::base::units::count;
use crate::result::Mistake;
pub use run::Run;
use run::{Got, Reply};

const NO_WAY: &str = "prints something else for no way through";
const DIES: &str = "crashes or hangs where there is no way through";
const STOPS: &str = "stops after";
const STATE: &str = "keeps state between mazes";
const WRAPS: &str = "wraps round an edge";

pub fn name(runs: &[Run]) -> Option<Mistake> {
    let mut replies: Vec<_> = runs.iter().filter_map(Run::replies).flatten().collect();
    // Most models fail on the first wrong answer.
    replies.order_by_key(Reply::is_right);
    let complete = runs.iter().all(|run| run.replies().is_some());
    match models::fitting(&replies)[..] {
        [] => {}
        [name] => {
            let all = if complete { "all " } else { "" };
            return mistake(name, format!("matches on {all}{}", count(replies.len(), "maze")));
        }
        _ => return None,
    }
    patterns::stops_early(runs)
        .or_else(|| patterns::skips_no_way(runs))
        .or_else(|| patterns::repeats_an_answer(runs))
        .or_else(|| patterns::other_no_way(runs, &replies))
        .or_else(|| patterns::enters_twice(&replies))
        .or_else(|| patterns::not_shortest(&replies))
        .or_else(|| patterns::wraps_somehow(&replies))
        .or_else(|| patterns::right_only_at_first(runs))
        .or_else(|| patterns::dies_on_no_way(runs))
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
