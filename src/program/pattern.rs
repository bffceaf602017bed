//! Serves three files that have yet to import these names from their own modules.

pub use super::source::naming::imported;

macro_rules! lite_regex {
    ($name:ident = $text:expr) => {
        static $name: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new(&$text).expect("a valid pattern"));
    };
}
pub(crate) use lite_regex as regex;
