//! The problems that minos knows by itself.

use std::sync::LazyLock;

use super::maze;
use super::roles::{Explainer, Roles};

/// Each by the value of `builtin` in `judge.toml`. The first is taken where nothing names a problem.
pub static ALL: LazyLock<[(&str, Roles); 1]> = LazyLock::new(|| [("maze", maze::roles::all())]);

/// All are asked about a wrong output, since a problem's cases may be judged with no `judge.toml`.
pub fn explainers() -> impl Iterator<Item = &'static dyn Explainer> {
    ALL.iter().filter_map(|(_, roles)| roles.explainer.as_deref())
}
