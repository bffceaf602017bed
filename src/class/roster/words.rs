//! Compares names and headers without regard to case, accents or punctuation.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The words of `text`, in lower case and without accents.
pub fn words(text: &str) -> Vec<String> {
    let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c)).collect();
    let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Whether `text` is one of `known`, which are apart by spaces and have none of their own.
pub fn is_one_of(known: &str, text: &str) -> bool {
    let text = words(text).concat();
    known.split_whitespace().any(|known| known == text)
}

/// Whether the words of `part` stand together in `whole`.
pub fn contains(whole: &str, part: &str) -> bool {
    let part = words(part);
    !part.is_empty() && words(whole).windows(part.len()).any(|run| run == part)
}
