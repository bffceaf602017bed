//! Reads a tar file that nobody has checked, with or without gzip, as a zip is read.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use flate2::bufread::MultiGzDecoder;
use tar::EntryType;
use tempfile::SpooledTempFile;

use super::archive::{self, Entry, Kind};
use super::interrupt;
use super::units::{MIB, format_size};

/// More than this is unpacked into a temporary file.
const IN_MEMORY: u64 = 128 * MIB;
const DAMAGED: &str = "it is not a tar file, or is damaged or cut short";

/// A tar file can be read only from its start, so its files are unpacked once and kept.
pub struct Tar {
    pub entries: Vec<Entry>,
    /// Where each entry's bytes are in `store`.
    starts: Vec<u64>,
    store: SpooledTempFile,
}

fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(b"\x1f\x8b")
}

/// Whether a file that starts so is for [`Tar::read`].
pub fn is_tar(head: &[u8]) -> bool {
    is_gzip(head) || head.get(257..262) == Some(b"ustar")
}

impl Tar {
    /// `most_bytes` bounds the whole archive, unpacked.
    pub fn read(mut file: impl BufRead, most_entries: usize, most_bytes: u64) -> Result<Self> {
        let plain: Box<dyn Read + '_> = match is_gzip(file.fill_buf()?) {
            true => Box::new(MultiGzDecoder::new(file)),
            false => Box::new(file),
        };
        let too_large =
            || format!("it unpacks to more than the limit of {}", format_size(most_bytes));
        let mut archive = tar::Archive::new(plain.take(most_bytes));
        let read = Self::unpack(&mut archive, most_entries, most_bytes, &too_large);
        let mut rest = archive.into_inner();
        // gzip's checksum is at its end.
        let read = read.and_then(|tar| {
            io::copy(&mut rest, &mut io::sink()).context(DAMAGED)?;
            Ok(tar)
        });
        ensure!(rest.limit() > 0, too_large());
        read
    }

    fn unpack(
        archive: &mut tar::Archive<impl Read>,
        most_entries: usize,
        most_bytes: u64,
        too_large: &dyn Fn() -> String,
    ) -> Result<Self> {
        let mut store = SpooledTempFile::new(IN_MEMORY as usize);
        let (mut names, mut facts) = (Vec::new(), Vec::new());
        let mut earlier = HashMap::new();
        for (number, entry) in archive.entries().context(DAMAGED)?.enumerate() {
            interrupt::check()?;
            ensure!(number < most_entries, "it holds more than the limit of {most_entries} files");
            // The library's message may quote the bytes that it took for a name.
            let mut entry = entry.ok().context(DAMAGED)?;
            let start = store.stream_position()?;
            ensure!(start.saturating_add(entry.size()) <= most_bytes, too_large());
            let target = entry.link_name_bytes().unwrap_or_default().into_owned();
            let fact = match entry.header().entry_type() {
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    let executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
                    let size = io::copy(&mut entry, &mut store).map_err(blame)?;
                    ensure!(size == entry.size(), DAMAGED);
                    (Kind::File { executable }, start, size)
                }
                EntryType::Link if earlier.contains_key(&target) => earlier[&target],
                EntryType::Link | EntryType::Symlink => {
                    (Kind::Link, start, io::copy(&mut &target[..], &mut store)?)
                }
                EntryType::XGlobalHeader => continue,
                // A pipe or a device counts as an empty folder.
                _ => (Kind::Folder, start, 0),
            };
            earlier.insert(entry.path_bytes().into_owned(), fact);
            names.push(entry.path_bytes().into_owned());
            facts.push(fact);
        }
        let names: Vec<&[u8]> = names.iter().map(Vec::as_slice).collect();
        let entry = |(name, &(kind, _, size))| Entry { name, kind, size };
        let entries = archive::decoded_names(&names).into_iter().zip(&facts).map(entry).collect();
        Ok(Self { entries, starts: facts.iter().map(|fact| fact.1).collect(), store })
    }

    /// A file's bytes, or where a link points. Check the entry's `size` first.
    pub fn bytes(&mut self, index: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.entries[index].size.try_into()?];
        self.store.seek(SeekFrom::Start(self.starts[index]))?;
        self.store.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// An error of the system, such as a full disk, is no fault of the archive.
fn blame(error: io::Error) -> anyhow::Error {
    let what = if error.raw_os_error().is_some() { "it cannot be unpacked" } else { DAMAGED };
    anyhow::Error::new(error).context(what)
}
