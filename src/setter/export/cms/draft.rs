//! What the steps of writing one task share.

use crate::judge::Judge;
use crate::problem::{Case, Settings};
use crate::setter::export::staging::Staging;

/// A task while it is written.
pub struct Draft<'a> {
    pub judge: &'a Judge<'a>,
    pub cases: &'a [Case],
    /// All cases are run and checked as these settings say.
    pub settings: &'a Settings,
    pub folder: Staging,
    pub warnings: &'a mut Vec<String>,
}

/// CMS takes only letters, digits, `_` and `-` in the name of a task or contest.
pub fn plain_name(name: &str) -> String {
    let words =
        name.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}
