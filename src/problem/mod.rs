//! What is to be judged, read from a `judge.toml`, a bare case folder or a Kattis package.

mod command;
mod config;
mod discover;
mod expectation;
mod kattis;
mod load;
mod model;
mod package;
mod part;
mod secrets;
mod select;

pub use command::parse_command;
#[cfg(test)]
pub use config::config_schema;
pub use config::{CheckerKind, Comparison, check_tolerance};
pub use expectation::{Expectation, ExpectedScore, Scope};
pub use load::load;
pub use model::*;
pub use package::{Package, Timing};
pub use part::{Acceptance, Aggregate, CheckerScores, Part};
pub use secrets::referees_of;
pub use select::{Survey, require_answers, select};

/// The folders that hold a case, from the deepest up: `a/b`, `a` and the empty root for `a/b/c`.
pub fn folders_of(id: &str) -> impl Iterator<Item = &str> {
    id.rmatch_indices('/').map(|(slash, _)| &id[..slash]).chain([""])
}

/// The one of `names` that `word` is most likely a slip for.
fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let holds = word.contains(&name) || (word.len() > 2 && name.contains(&word));
        let spelling = strsim::normalized_damerau_levenshtein(&word, &name);
        if holds { spelling.max(0.6) } else { spelling }
    };
    let scored = names.into_iter().map(|name| (likeness(name), name));
    let best = scored.min_by(|a, b| b.0.total_cmp(&a.0));
    best.filter(|&(likeness, _)| likeness >= 0.5).map(|(_, name)| name)
}
