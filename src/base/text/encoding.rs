//! Works out how a file was encoded.

use std::path::Path;

use anyhow::Result;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::legacy;
use crate::base::files;

pub(super) const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// How much of a file's start decides what kind of file it is.
pub(super) const HEAD: usize = 8192;

/// Reads a text file of at most `limit` bytes, however it was encoded.
pub fn read(path: &Path, limit: u64) -> Result<String> {
    Ok(decode(&files::read(path, limit)?))
}

/// Decodes UTF-16 or UTF-8, and failing those the likeliest legacy encoding. Drops byte order
/// marks and leaves line ends alone.
pub fn decode(bytes: &[u8]) -> String {
    let encoding = utf16(&bytes[..bytes.len().min(HEAD)]).unwrap_or_else(|| {
        if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { legacy::guess(bytes) }
    });
    // A byte order mark overrides the guess. Some tools add a second one.
    encoding.decode(bytes).0.trim_start_matches('\u{feff}').to_owned()
}

/// The byte order, if `head` starts a UTF-16 text.
pub(super) fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    if !head.len().is_multiple_of(2) || (!head.contains(&0) && Encoding::for_bom(head).is_none()) {
        return None;
    }
    let is_text = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = head.as_chunks().0.iter().copied().map(unit).collect();
        let ascii = units.iter().filter(|&&unit| unit < 0x80).count();
        // With no mark, only lines of mostly ASCII tell text from an array of numbers.
        let unmarked = ascii * 2 > units.len()
            && (units.len() >= 8 || units.iter().any(|&unit| unit == 0x0a || unit == 0x0d));
        (units.first() == Some(&0xfeff) || unmarked)
            && !units.iter().any(|&unit| u8::try_from(unit).is_ok_and(is_binary_control))
    };
    if is_text(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else {
        is_text(u16::from_be_bytes).then_some(UTF_16BE)
    }
}

/// Whether `head` starts something other than text in an encoding that extends ASCII.
pub(super) fn is_binary(head: &[u8]) -> bool {
    head.iter().copied().any(is_binary_control)
}

/// Leaves out the controls that text does hold: bell to carriage return, Ctrl-Z and escape.
fn is_binary_control(byte: u8) -> bool {
    matches!(byte, 0..=6 | 0x0e..=0x19 | 0x1c..=0x1f)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let text = "// Le résumé a été créé à Genève\r\nint x;\r\n";
        let marked = format!("\u{feff}{text}");
        for text_as_saved in [text, &marked] {
            let units = || text_as_saved.encode_utf16();
            assert_eq!(decode(text_as_saved.as_bytes()), text);
            assert_eq!(decode(&units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), text);
            assert_eq!(decode(&units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), text);
        }
        assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(text).0), text);
        let chinese = "// 用广度优先搜索求出迷宫的最短路径\n";
        assert_eq!(decode(&encoding_rs::GBK.encode(chinese).0), chinese);
    }
}
