//! Guesses the encoding of text that is not Unicode.
//!
//! The detector needs a sentence or so, and source code often has one word. With so little to go
//! on, the two commonest encodings are tried first.

use std::collections::HashSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GBK, WINDOWS_1252};

/// With this many different bytes outside ASCII, the detector tells Chinese from Korean.
const ENOUGH_KINDS: usize = 12;
/// With this many accents, of more than two kinds, it tells Western text from Polish or Turkish.
const ENOUGH_ACCENTS: usize = 8;

pub fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let detected = detector.guess(None, Utf8Detection::Deny);
    let high = || bytes.iter().filter(|byte| !byte.is_ascii());
    let kinds = high().collect::<HashSet<_>>().len();
    let is_gbk = || GBK.decode_without_bom_handling_and_without_replacement(bytes).is_some();

    if (kinds < ENOUGH_KINDS || detected.is_single_byte())
        && is_mostly_common_chinese(bytes)
        && !runs(bytes).all(|run| run.is_in_latin_word())
        && is_gbk()
    {
        GBK
    } else if kinds < ENOUGH_KINDS && runs(bytes).any(|run| run.would_join_lines()) {
        if detected.is_single_byte() && is_gbk() { GBK } else { detected }
    } else if (kinds <= 2 || high().count() < ENOUGH_ACCENTS)
        && runs(bytes).all(|run| run.is_western())
    {
        WINDOWS_1252
    } else {
        detected
    }
}

/// Whether most pairs would be punctuation or everyday characters: level 1 of GB 2312.
fn is_mostly_common_chinese(bytes: &[u8]) -> bool {
    let (mut bytes, mut balance) = (bytes.iter(), 0_i64);
    while let Some(lead) = bytes.find(|byte| !byte.is_ascii()) {
        let common = matches!((lead, bytes.next()), (0xa1 | 0xa3 | 0xb0..=0xd7, Some(0xa1..)));
        balance += if common { 1 } else { -1 };
    }
    balance > 0
}

/// A stretch of bytes outside ASCII, with all that is around it.
struct Run<'a> {
    before: &'a [u8],
    high: &'a [u8],
    after: &'a [u8],
}

fn runs(bytes: &[u8]) -> impl Iterator<Item = Run<'_>> {
    let mut end = 0;
    bytes.chunk_by(|a, b| a.is_ascii() == b.is_ascii()).filter_map(move |chunk| {
        let start = end;
        end += chunk.len();
        let run = Run { before: &bytes[..start], high: chunk, after: &bytes[end..] };
        (!chunk[0].is_ascii()).then_some(run)
    })
}

impl Run<'_> {
    /// The letter of `\n` or `%d` is no part of a word.
    fn follows_letter(&self) -> bool {
        self.before.last().is_some_and(u8::is_ascii_alphabetic)
            && !matches!(self.before, [.., b'\\' | b'%', _])
    }

    fn precedes_letter(&self) -> bool {
        self.after.first().is_some_and(u8::is_ascii_alphabetic)
    }

    /// As in `AÇÃO`.
    fn is_in_latin_word(&self) -> bool {
        self.high.len() <= 2
            && self.high.iter().all(|&byte| byte >= 0xc0 && byte != 0xd7 && byte != 0xf7)
            && (self.follows_letter() || self.precedes_letter())
    }

    /// Leaves out the bytes that start kana in Shift JIS, and a sign inside a word, as `ł` would be.
    fn is_western(&self) -> bool {
        match self.high {
            [0x80 | 0x85 | 0x91..=0x97 | 0x99 | 0x9c | 0xa0 | 0xb4 | 0xc0..] => true,
            [0xa1..=0xbf] => !(self.follows_letter() && self.precedes_letter()),
            _ => self.is_in_latin_word(),
        }
    }

    /// A backslash here is the second half of a character, rather than a line continuation.
    fn would_join_lines(&self) -> bool {
        matches!(self.after, [b'\\', b'\r' | b'\n', ..]) && !self.follows_letter()
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251};

    use super::*;

    #[test]
    fn one_word_is_enough_for_the_commonest_encodings_and_a_sentence_for_others() {
        let samples = [
            (GBK, "无解|你好|迷宫|答案|是|否|%d是|第i个|斐波那契|错误！|無法到達終點，請重新輸入"),
            (WINDOWS_1252, "£5|naïve|café\\n|25°C|AÇÃO|Größe|5 €|½|¿qué?|it’s|à|año|µs"),
            (WINDOWS_1251, "Привет|Введите число"),
            (WINDOWS_1250, "Najkrótsza ścieżka przez labirynt została już znaleziona, dziękuję"),
            (SHIFT_JIS, "テスト|こんにちは"),
            (EUC_KR, "미로의 최단 경로를 찾습니다"),
        ];
        for (encoding, texts) in samples {
            for text in texts.split('|') {
                let source = format!("print(\"{text}\")\n");
                let bytes = encoding.encode(&source).0;
                assert_eq!(guess(&bytes).decode(&bytes).0, source);
            }
        }
    }
}
