//! Hashes that name cache entries and fingerprint programs.

use std::fmt::Debug;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

use crate::base::units::MIB;

/// A larger file is known by its size and time, since reading it would slow every run.
const LARGEST_READ: u64 = 8 * MIB;
const MOST_FILES: usize = 10_000;

#[derive(Default)]
pub struct Digest(blake3::Hasher);

impl Digest {
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(&bytes.len().to_le_bytes()).update(bytes);
        self
    }

    pub fn value(&mut self, value: impl Debug) -> &mut Self {
        self.bytes(format!("{value:?}").as_bytes())
    }

    /// A file's size and time, or that it is absent.
    pub fn stamp(&mut self, path: &Path) -> &mut Self {
        self.value(
            fs::metadata(path).ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec())),
        )
    }

    /// A file's content, or the stamps of all that a folder holds.
    pub fn content(&mut self, path: &Path) -> &mut Self {
        if path.is_dir() {
            for item in
                WalkDir::new(path).sort_by_file_name().into_iter().take(MOST_FILES).flatten()
            {
                self.value(item.file_name()).stamp(item.path());
            }
            return self;
        }
        let small =
            fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_READ);
        match small.then(|| fs::read(path)) {
            Some(Ok(bytes)) => self.bytes(&bytes),
            _ => self.stamp(path),
        }
    }

    pub fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}
