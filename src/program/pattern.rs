//! Serves three files that have yet to import these names from their own modules.

use crate::base::text::pattern::compiled;

pub use super::source::naming::imported;

macro_rules! lite_regex {
    ($name:ident = $text:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::compiled(&$text));
    };
}
pub(crate) use lite_regex as regex;
