//! Streams a file that was saved on another system as the clean file would be.

use std::io::{self, BufRead, Read};

use encoding_rs::Decoder;
use memchr::memchr;

use super::encoding::{self, HEAD, UTF8_BOM};

const CHUNK: usize = 64 * 1024;

/// A reader that drops a byte order mark, turns UTF-16 into UTF-8 and line ends into LF.
/// Binary data passes untouched.
pub struct Cleaned<R> {
    source: R,
    /// `None` until the head has been read.
    form: Option<Form>,
    /// Decoded, but with its line ends still to be mended.
    pending: Vec<u8>,
    ready: Vec<u8>,
    consumed: usize,
    ended: bool,
    /// Whether a lone CR ends a line, which it does only in a file with no LF.
    cr_ends_lines: bool,
    had_bom: bool,
    had_crlf: bool,
}

enum Form {
    Binary,
    Text,
    Utf16(Decoder),
}

impl<R: Read> Cleaned<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            form: None,
            pending: Vec::new(),
            ready: Vec::new(),
            consumed: 0,
            ended: false,
            cr_ends_lines: false,
            had_bom: false,
            had_crlf: false,
        }
    }

    /// What was mended in the part read so far, such as `CRLF line ends`.
    pub fn repairs(&self) -> Option<String> {
        let repairs = [
            (matches!(self.form, Some(Form::Utf16(_))), "UTF-16 encoding"),
            (self.had_bom, "a byte order mark"),
            (self.had_crlf, "CRLF line ends"),
            (self.cr_ends_lines, "CR line ends"),
        ];
        let made: Vec<_> =
            repairs.iter().filter(|(made, _)| *made).map(|(_, what)| *what).collect();
        (!made.is_empty()).then(|| made.join(" and "))
    }

    fn refill(&mut self) -> io::Result<()> {
        let is_head = self.form.is_none();
        let wanted = if is_head { HEAD } else { CHUNK };
        let mut raw = Vec::with_capacity(if is_head { 512 } else { CHUNK });
        self.ended = self.source.by_ref().take(wanted as u64).read_to_end(&mut raw)? < wanted;
        if is_head {
            self.recognise(&mut raw);
        }
        match &mut self.form {
            Some(Form::Utf16(decoder)) => {
                // One unit becomes at most three bytes, and the decoder may hold two units back.
                let mut text = String::with_capacity(raw.len() * 2 + 16);
                let _ = decoder.decode_to_string(&raw, &mut text, self.ended);
                self.pending.extend_from_slice(text.as_bytes());
            }
            Some(Form::Text) => self.pending.append(&mut raw),
            _ => {
                self.ready = raw;
                return Ok(());
            }
        }
        if is_head {
            self.cr_ends_lines =
                !self.pending.contains(&b'\n') && self.pending.trim_ascii_end().contains(&b'\r');
        }
        self.mend_line_ends();
        Ok(())
    }

    fn recognise(&mut self, head: &mut Vec<u8>) {
        self.form = Some(if let Some(utf16) = encoding::utf16(head) {
            Form::Utf16(utf16.new_decoder_with_bom_removal())
        } else if encoding::is_binary(head) {
            Form::Binary
        } else {
            while head.starts_with(UTF8_BOM) {
                head.drain(..UTF8_BOM.len());
                self.had_bom = true;
            }
            Form::Text
        });
    }

    /// Moves `pending` to `ready`, but for a last CR whose LF may be still to come.
    fn mend_line_ends(&mut self) {
        let mut rest = self.pending.as_slice();
        while let Some(at) = memchr(b'\r', rest) {
            self.ready.extend_from_slice(&rest[..at]);
            rest = &rest[at..];
            match rest {
                // Converting a file twice gives CR CR LF.
                [_, b'\n', ..] | [_, b'\r', b'\n', ..] => self.had_crlf = true,
                [_] | [_, b'\r'] if !self.ended => {
                    self.pending = rest.to_vec();
                    return;
                }
                _ => self.ready.push(if self.cr_ends_lines { b'\n' } else { b'\r' }),
            }
            rest = &rest[1..];
        }
        self.ready.extend_from_slice(rest);
        self.pending.clear();
    }

    /// Reads plain text straight into `buffer`, up to its first CR.
    fn read_directly(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.ended = length == 0;
        let clean = memchr(b'\r', &buffer[..length]).unwrap_or(length);
        self.pending.extend_from_slice(&buffer[clean..length]);
        Ok(clean)
    }
}

impl<R: Read> BufRead for Cleaned<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.ready.len() && !self.ended {
            self.ready.clear();
            self.consumed = 0;
            self.refill()?;
        }
        Ok(&self.ready[self.consumed..])
    }

    fn consume(&mut self, amount: usize) {
        self.consumed = (self.consumed + amount).min(self.ready.len());
    }
}

impl<R: Read> Read for Cleaned<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let drained = self.consumed == self.ready.len() && self.pending.is_empty();
        if drained && !self.ended && buffer.len() >= HEAD && matches!(self.form, Some(Form::Text)) {
            let length = self.read_directly(buffer)?;
            if length > 0 {
                return Ok(length);
            }
        }
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert_eq!(clean(b"7\0\n\0"), (b"7\n".to_vec(), Some("UTF-16 encoding".to_owned())));
    }

    #[test]
    fn binary_data_and_a_cr_within_a_line_are_untouched() {
        for bytes in [&b"\x89PNG\r\n\x1a\n\0\0\0\r"[..], b"\xff\xfe\x01\0\r\n", b"A\0", b"1\r2\n"] {
            assert_eq!(clean(bytes), (bytes.to_vec(), None));
        }
    }
}
