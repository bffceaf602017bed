//! Turns the bytes of a file into text, whole or as a stream, so that a file which was saved on
//! another system reads as the clean file would.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read, Take};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::memchr;
use serde::{Deserialize, Serialize};

use crate::base::files;

/// What to say after the name of a file that should be text, and holds NUL.
pub const NUL_HINT: &str =
    "holds NUL bytes, as UTF-16 with no byte order mark does; save it as UTF-8";
/// The cure for a file whose encoding had to be guessed.
const CURE: &str =
    "save it as UTF-8, or name its encoding with `encoding` in judge.toml or with --encoding";
const CHUNK: u64 = 64 << 10;

/// The encoding of text that is not UTF-8 and has no byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = String;

    /// Takes the labels of the WHATWG Encoding Standard, also as Python and Windows spell them.
    fn from_str(label: &str) -> Result<Self, String> {
        let dashed = label.to_ascii_lowercase().replace('_', "-");
        let joined = dashed.replace('-', "");
        let of_code_page = match joined.as_str() {
            "cp932" => "shift_jis",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            other => other,
        };
        let spellings = [dashed.as_str(), of_code_page];
        match spellings.iter().find_map(|it| encoding_rs::Encoding::for_label(it.as_bytes())) {
            Some(known) if known.is_ascii_compatible() => Ok(Self(known)),
            _ => Err(format!(
                "`{label}` is not an encoding that can be named here; write one such as \
                 windows-1252, windows-1251, gbk, big5, shift_jis, euc-kr or utf-8 \
                 (UTF-16 is known by its byte order mark)"
            )),
        }
    }
}

impl Encoding {
    pub const UTF_8: Self = Self(UTF_8);

    /// Streams text in this encoding as UTF-8.
    pub fn reader<R: Read>(self, source: R) -> impl Read + use<R> {
        DecodeReaderBytesBuilder::new().encoding(Some(self.0)).build(source)
    }
}

impl From<Encoding> for &'static encoding_rs::Encoding {
    fn from(Encoding(encoding): Encoding) -> Self {
        encoding
    }
}

impl From<Encoding> for String {
    fn from(Encoding(encoding): Encoding) -> Self {
        encoding.name().to_owned()
    }
}

impl TryFrom<String> for Encoding {
    type Error = String;

    fn try_from(label: String) -> Result<Self, String> {
        label.parse()
    }
}

/// Text, and how it was read.
pub struct Decoded {
    /// It has no byte order mark, of which some tools add two. Line ends are left alone.
    pub text: String,
    pub encoding: Encoding,
    /// Whether only the detector speaks for the encoding.
    pub is_guess: bool,
    /// Whether some bytes mean nothing in the encoding, and were replaced.
    pub is_malformed: bool,
}

impl Decoded {
    /// Why the text may not be what the author of the file `name` wrote, and the cure.
    pub fn doubt(&self, name: &str) -> Option<String> {
        let encoding = self.encoding.0.name();
        if self.is_guess {
            return Some(format!("{name} is not UTF-8 and was read as {encoding}; {CURE}"));
        }
        self.is_malformed.then(|| format!("{name} is not valid {encoding}; {CURE}"))
    }
}

/// Reads `bytes` by their byte order mark, else as UTF-8 if they are valid, else in the `stated`
/// encoding, else in the one that the detector chooses.
pub fn decode_as(bytes: &[u8], stated: Option<Encoding>) -> Decoded {
    let marked = encoding_rs::Encoding::for_bom(bytes).map(|(marked, _)| marked);
    let known = marked.or(str::from_utf8(bytes).ok().map(|_| UTF_8)).or(stated.map(Into::into));
    let encoding = known.unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    });
    let (text, _, is_malformed) = encoding.decode(bytes);
    Decoded {
        text: text.trim_start_matches('\u{feff}').to_owned(),
        encoding: Encoding(encoding),
        is_guess: known.is_none(),
        is_malformed,
    }
}

/// As [`decode_as`], for text that decides no verdict.
pub fn decode(bytes: &[u8]) -> String {
    decode_as(bytes, None).text
}

/// Reads a text file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<String> {
    let text = decode(&files::read(path, limit)?);
    ensure!(!text.contains('\0'), "{} {NUL_HINT}", files::shown(path));
    Ok(text)
}

/// The first lines of `source` that are not UTF-8, from which its encoding can be told. They are
/// empty for UTF-8, for text with a byte order mark and for binary data.
pub fn legacy_lines(mut source: impl BufRead) -> io::Result<Vec<u8>> {
    let mut lines = Vec::new();
    if encoding_rs::Encoding::for_bom(source.fill_buf()?).is_some() {
        return Ok(lines);
    }
    loop {
        let is_end = source.by_ref().take(CHUNK).read_to_end(&mut lines)? == 0;
        source.by_ref().take(CHUNK).read_until(b'\n', &mut lines)?;
        match str::from_utf8(&lines) {
            _ if lines.is_empty() || is_binary(&lines) => return Ok(Vec::new()),
            Ok(_) => lines.clear(),
            // A very long line was cut in the middle of a character.
            Err(cut) if cut.error_len().is_none() && !is_end => {
                lines.drain(..cut.valid_up_to());
            }
            Err(_) => return Ok(lines),
        }
    }
}

/// How much of a file's start decides whether it is text.
const HEAD: u64 = 8192;

type Decoder<R> = DecodeReaderBytes<Chain<Cursor<Vec<u8>>, Take<R>>, Vec<u8>>;

/// A reader that obeys and drops a byte order mark, and turns line ends into LF.
/// Binary data, which has a control character in its head, passes untouched.
pub struct Cleaned<R> {
    source: BufReader<Decoder<R>>,
    /// The encoding that the byte order mark names.
    marked: Option<&'static encoding_rs::Encoding>,
    is_binary: bool,
    has_nul: bool,
    /// Whether a lone CR ends a line, which it does only in a file with no LF.
    cr_ends_lines: bool,
    had_crlf: bool,
    /// How many of the source's buffered bytes are known to need no change.
    unchanged: usize,
    /// CRs that were taken from the source, and had no LF after them.
    lone_crs: usize,
}

impl<R: Read> Cleaned<R> {
    pub fn new(mut source: R) -> Self {
        let mut head = Vec::with_capacity(512);
        // A source that fails here keeps what it gave, and fails again when it is read.
        let read = source.by_ref().take(HEAD).read_to_end(&mut head);
        // Most files end within the head, and are not asked for more.
        let rest = source.take(if read.is_ok_and(|n| (n as u64) < HEAD) { 0 } else { u64::MAX });
        let text = UTF_8.decode(&head).0;
        let is_binary = is_binary(text.as_bytes());
        let has_nul = is_binary && memchr::memchr_iter(0, &head).count() * 4 >= head.len();
        let cr_ends_lines = !is_binary && !text.contains('\n') && text.trim_end().contains('\r');
        let marked =
            encoding_rs::Encoding::for_bom(&head).filter(|_| !is_binary).map(|(marked, _)| marked);
        let decoder = DecodeReaderBytesBuilder::new()
            .bom_sniffing(!is_binary)
            .strip_bom(!is_binary)
            .build(Cursor::new(head).chain(rest));
        Self {
            source: BufReader::with_capacity(CHUNK as usize, decoder),
            marked,
            is_binary,
            has_nul,
            cr_ends_lines,
            had_crlf: false,
            unchanged: 0,
            lone_crs: 0,
        }
    }

    /// Whether the file was left alone and is full of NUL, as UTF-16 with no byte order mark does.
    pub fn has_nul(&self) -> bool {
        self.has_nul
    }

    /// What was mended in the part read so far, such as `CRLF line ends`.
    pub fn repairs(&self) -> Option<String> {
        let repairs = [
            (self.marked.is_some_and(|marked| marked != UTF_8), "UTF-16 encoding"),
            (self.marked == Some(UTF_8), "a byte order mark"),
            (self.had_crlf, "CRLF line ends"),
            (self.cr_ends_lines, "CR line ends"),
        ];
        let made: Vec<_> =
            repairs.iter().filter(|(made, _)| *made).map(|(_, what)| *what).collect();
        (!made.is_empty()).then(|| made.join(" and "))
    }

    /// Takes a run of CRs, since converting a file twice gives CR CR LF, and finds the next one.
    fn advance(&mut self) -> io::Result<()> {
        while !self.is_binary && self.source.fill_buf()?.first() == Some(&b'\r') {
            self.source.consume(1);
            self.lone_crs += 1;
        }
        let rest = self.source.fill_buf()?;
        if self.lone_crs > 0 && rest.first() == Some(&b'\n') {
            (self.lone_crs, self.had_crlf) = (0, true);
        }
        self.unchanged = memchr(b'\r', rest).filter(|_| !self.is_binary).unwrap_or(rest.len());
        Ok(())
    }
}

/// Whether `bytes` hold a control other than those of text: bell to carriage return, Ctrl-Z and
/// escape.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().any(|byte| matches!(byte, 0..=6 | 0x0e..=0x19 | 0x1c..=0x1f))
}

impl<R: Read> BufRead for Cleaned<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unchanged == 0 && self.lone_crs == 0 {
            self.advance()?;
        }
        Ok(match self.lone_crs {
            0 => &self.source.buffer()[..self.unchanged],
            _ if self.cr_ends_lines => b"\n",
            _ => b"\r",
        })
    }

    fn consume(&mut self, amount: usize) {
        if self.lone_crs > 0 {
            self.lone_crs -= amount;
        } else {
            self.unchanged -= amount;
            self.source.consume(amount);
        }
    }
}

impl<R: Read> Read for Cleaned<R> {
    /// Takes all that is buffered, so that a copy of a CRLF file is not written line by line.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        loop {
            let length = self.fill_buf()?.read(&mut buffer[filled..])?;
            self.consume(length);
            filled += length;
            if length == 0 || self.source.buffer().is_empty() {
                return Ok(filled);
            }
        }
    }
}

/// A text in memory, as [`Cleaned`] reads it.
pub fn cleaned(saved: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    // Reading from memory cannot fail.
    let _ = Cleaned::new(saved).read_to_end(&mut text);
    text
}

/// A text with LF for each line end of Windows or of old Macs.
pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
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

    #[test]
    fn a_stated_encoding_decides_only_what_is_not_utf_8() {
        let western = "latin-1".parse().ok();
        for bytes in [&b"\xa35"[..], "£5".as_bytes(), b"\xff\xfe\xa3\x005\x00"] {
            let decoded = decode_as(bytes, western);
            assert_eq!((decoded.doubt("a"), decoded.text.as_str()), (None, "£5"));
        }
        assert!(decode_as(b"\xa35", None).is_guess);
        assert!(decode_as(b"\xa35", Some(Encoding::UTF_8)).is_malformed);
    }

    #[test]
    fn labels_are_taken_in_their_usual_spellings() {
        for label in ["GBK", "cp936", "cp1252", "latin_1", "euc_kr", "Shift-JIS", "iso8859_15"] {
            assert!(label.parse::<Encoding>().is_ok(), "{label}");
        }
        for label in ["", "ansi", "utf-16", "iso-2022-kr"] {
            assert!(label.parse::<Encoding>().is_err(), "{label}");
        }
    }

    #[test]
    fn legacy_text_is_found_at_any_depth_and_utf_8_is_never_taken_for_it() {
        let long = "語".repeat(100_000);
        assert!(legacy_lines(long.as_bytes()).unwrap().is_empty());
        assert!(legacy_lines(&b"\x89PNG\r\n\x1a\n\0"[..]).unwrap().is_empty());
        for end in [&b"caf\xe9"[..], b"caf\xe9\n"] {
            let text = [b"1 2\n".repeat(100_000), end.to_vec()].concat();
            assert!(legacy_lines(&text[..]).unwrap().contains(&0xe9));
        }
    }

    fn clean(bytes: &[u8]) -> (Vec<u8>, Option<String>) {
        let mut reader = Cleaned::new(bytes);
        let mut cleaned = Vec::new();
        reader.read_to_end(&mut cleaned).unwrap();
        (cleaned, reader.repairs())
    }

    #[test]
    fn a_saved_file_is_the_clean_one_wherever_the_chunks_fall() {
        for shift in 0..9 {
            let text = format!("{}\n{}", "x".repeat(shift), "é𝄞 1\n".repeat(30_000));
            assert_eq!(clean(text.as_bytes()), (text.clone().into_bytes(), None));
            for line_end in ["\r\n", "\r\r\n", "\r"] {
                let saved = format!("\u{feff}{}", text.replace('\n', line_end));
                let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
                assert!(clean(saved.as_bytes()).0 == text.as_bytes());
                assert!(clean(&utf16).0 == text.as_bytes());
            }
        }
    }

    #[test]
    fn repairs_are_named() {
        let repairs = clean(b"\xef\xbb\xbf1\r\n").1;
        assert_eq!(repairs.as_deref(), Some("a byte order mark and CRLF line ends"));
        assert_eq!(
            clean(b"\xff\xfe7\0\n\0"),
            (b"7\n".to_vec(), Some("UTF-16 encoding".to_owned()))
        );
    }

    #[test]
    fn binary_data_and_a_cr_within_a_line_are_untouched() {
        for bytes in
            [&b"\x89PNG\r\n\x1a\n\0\0\0\r"[..], b"\xff\xfe\x01\0\r\n", b"7\0\n\0", b"1\r2\n"]
        {
            assert_eq!(clean(bytes), (bytes.to_vec(), None));
        }
    }
}
