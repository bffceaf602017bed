//! Text as people save it, and anyone's text made safe and plain to show.

mod encoding;
pub mod paths;
pub mod pattern;

use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;

pub use encoding::{
    Cleaned, Decoded, Encoding, NUL_HINT, cleaned, decode, decode_as, is_binary, legacy_lines,
    read, with_lf,
};
pub use paths::{
    VENV_MARK, all_of, is_junk, is_part_of_venv, natural_order, shell_line, shell_word, some_of,
    words,
};

/// One line that can neither steer a terminal nor be a command to a CI runner.
pub fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    push_escaped(&mut line, text, steers);
    defuse(line)
}

/// Like [`inert`], but keeps line breaks and tabs.
pub fn inert_block(text: &str) -> String {
    let inert_line = |raw: &str| {
        let mut line = String::with_capacity(raw.len());
        push_escaped(&mut line, raw, |c| c != '\t' && steers(c));
        defuse(line)
    };
    text.replace("\r\n", "\n").split('\n').map(inert_line).collect::<Vec<_>>().join("\n")
}

/// `text` as the content of an element or a double-quoted attribute, in HTML or XML.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Like [`inert`], and also shows what the eye would miss: odd and trailing spaces, characters
/// of no width, and bytes that are not UTF-8.
pub fn visible(bytes: &[u8]) -> String {
    let trailing = bytes.iter().rev().take_while(|&&byte| byte == b' ').count();
    let mut line = String::with_capacity(bytes.len());
    for chunk in bytes[..bytes.len() - trailing].utf8_chunks() {
        push_escaped(&mut line, chunk.valid(), |c| steers(c) || hides(c));
        line.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    line.extend(std::iter::repeat_n('·', trailing));
    defuse(line)
}

/// At most `max_chars` characters, the last being `…` if any were cut.
pub fn shorten(text: &str, max_chars: usize) -> String {
    if text.chars().nth(max_chars).is_none() {
        return text.to_owned();
    }
    text.chars().take(max_chars.saturating_sub(1)).chain(['…']).collect()
}

/// Controls, line separators, changes of writing direction, and what XML forbids.
fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn hides(c: char) -> bool {
    (c != ' ' && c.is_whitespace()) || (c.width() == Some(0) && !is_combining_mark(c))
}

fn push_escaped(line: &mut String, text: &str, needs_escape: impl Fn(char) -> bool) {
    for c in text.chars() {
        match u8::try_from(c) {
            _ if !needs_escape(c) => line.push(c),
            Ok(byte) if byte.is_ascii() => line.extend(byte.escape_ascii().map(char::from)),
            _ => line.extend(c.escape_unicode()),
        }
    }
}

/// CI runners obey a line that starts with `::`, and `##[`, `##vso[` or the like anywhere.
fn defuse(mut line: String) -> String {
    if line.trim_start().starts_with("::") {
        line = line.replacen(':', "\\x3a", 1);
    }
    if !line.contains("##") {
        return line;
    }
    let defuse_piece = |piece: &str| match piece.strip_suffix('[') {
        Some(before) if before.trim_end_matches(char::is_alphabetic).ends_with("##") => {
            format!("{before}\\x5b")
        }
        _ => piece.to_owned(),
    };
    line.split_inclusive('[').map(defuse_piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_steers_a_terminal_or_a_runner() {
        assert_eq!(inert("a\x1b[2J\n\u{202e}\u{9b}é"), r"a\x1b[2J\n\u{202e}\u{9b}é");
        assert_eq!(inert("  ::error::x"), r"  \x3a:error::x");
        assert_eq!(inert("x ##[error] ##vso[a] #.##"), r"x ##\x5berror] ##vso\x5ba] #.##");
        assert_eq!(inert_block("std::a\r\n::b\t\rc\n"), "std::a\n\\x3a:b\t\\rc\n");
    }

    #[test]
    fn what_the_eye_would_miss_is_shown() {
        assert_eq!(visible(b"a b\t\xff\xc2\xa0\xe2\x80\x8b  "), r"a b\t\xff\u{a0}\u{200b}··");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!([shorten("éééé", 4), shorten("ééééé", 4)], ["éééé", "ééé…"]);
    }
}
