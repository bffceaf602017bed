//! Names contents by their hash.

use std::fmt;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::files;
use crate::base::text::Cleaned;

/// The first 128 bits of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(u128);

impl Digest {
    pub fn of_file(path: &Path) -> Result<Self> {
        Self::of_reader(files::open(path)?, path)
    }

    /// The same for a file and for its copy as Windows or git's `autocrlf` saves it.
    pub fn of_cleaned_file(path: &Path) -> Result<Self> {
        Self::of_reader(Cleaned::new(files::open(path)?), path)
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::from(blake3::Hasher::new().update(bytes))
    }

    /// Differs for lists that differ only in where they are split.
    pub fn of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
        }
        Self::from(&mut hasher)
    }

    pub fn parse(hex: &str) -> Option<Self> {
        u128::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 32).map(Self)
    }

    fn of_reader(mut reader: impl Read, path: &Path) -> Result<Self> {
        let mut hasher = blake3::Hasher::new();
        io::copy(&mut reader, &mut hasher)
            .with_context(|| format!("cannot read {}", files::shown(path)))?;
        Ok(Self::from(&mut hasher))
    }
}

impl From<&mut blake3::Hasher> for Digest {
    fn from(hasher: &mut blake3::Hasher) -> Self {
        let mut bytes = [0; 16];
        hasher.finalize_xof().fill(&mut bytes);
        Self(u128::from_be_bytes(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
