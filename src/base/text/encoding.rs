//! Turns the bytes of a file into text.

use std::path::Path;

use anyhow::{Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::base::files;

/// What to say after the name of a file that should be text, and holds NUL.
pub const NUL_HINT: &str =
    "holds NUL bytes, as UTF-16 with no byte order mark does; save it as UTF-8";

/// Reads a text file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<String> {
    let text = decode(&files::read(path, limit)?);
    ensure!(!text.contains('\0'), "{} {NUL_HINT}", files::shown(path));
    Ok(text)
}

/// Drops byte order marks, of which some tools add two, and leaves line ends alone.
pub fn decode(bytes: &[u8]) -> String {
    encoding(bytes).decode(bytes).0.trim_start_matches('\u{feff}').to_owned()
}

/// The encoding that a byte order mark names, else UTF-8 if valid, else the detector's choice.
pub fn encoding(bytes: &[u8]) -> &'static Encoding {
    match Encoding::for_bom(bytes) {
        Some((marked, _)) => marked,
        None if str::from_utf8(bytes).is_ok() => UTF_8,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Deny)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let text = "// Le résumé a été créé à Genève\r\nint x;\r\n";
        let marked = format!("\u{feff}{text}");
        let units = || marked.encode_utf16();
        assert_eq!(decode(text.as_bytes()), text);
        assert_eq!(decode(marked.as_bytes()), text);
        assert_eq!(decode(&units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), text);
        assert_eq!(decode(&units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), text);
        assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(text).0), text);
        let chinese = "// 用广度优先搜索求出迷宫的最短路径\n";
        assert_eq!(decode(&encoding_rs::GBK.encode(chinese).0), chinese);
    }
}
