//! minos's own regular expressions. Each is compiled at its first use, since most runs need none.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use regex::Regex;
use serde::Deserialize;

pub fn compiled(pattern: &str) -> Regex {
    ascii(pattern).expect("minos's own patterns are valid")
}

/// Compiles a pattern in which `\d`, `\s`, `\w` and `\b` know only ASCII. Their
/// Unicode meanings take milliseconds to compile, and accept digits that no number parser does.
pub fn ascii(pattern: &str) -> Result<Regex, regex::Error> {
    let (mut ascii, mut chars) = (String::new(), pattern.chars());
    while let Some(next) = chars.next() {
        let escaped = if next == '\\' { chars.next() } else { None };
        let not = if escaped.is_some_and(char::is_uppercase) { "^" } else { "" };
        match escaped {
            Some('d' | 'D') => ascii += &format!("[{not}0-9]"),
            Some('s' | 'S') => ascii += &format!("[{not}[:space:]]"),
            Some('w' | 'W') => ascii += &format!("[{not}[:word:]]"),
            Some(edge @ ('b' | 'B')) => ascii += &format!(r"(?-u:\{edge})"),
            _ => ascii.extend([next].into_iter().chain(escaped)),
        }
    }
    Regex::new(&ascii)
}

/// Declares a `static` regular expression.
macro_rules! own_regex {
    ($(#[$doc:meta])* $name:ident = $text:expr) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<::regex::Regex> =
            std::sync::LazyLock::new(|| $crate::base::text::pattern::compiled(&$text));
    };
}
pub(crate) use own_regex as regex;

/// A regular expression in one of the built-in tables.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern(Arc<(String, OnceLock<Regex>)>);

impl Pattern {
    pub fn regex(&self) -> &Regex {
        self.0.1.get_or_init(|| compiled(&self.0.0))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self(Arc::new((text, OnceLock::new())))
    }
}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.0.hash(state);
    }
}
