//! The list of the files that minos wrote in a case folder.
//!
//! It goes by contents alone and is the same on every machine, so it can be committed with the
//! cases and stays true in any checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use super::Digest;
use crate::base::units::GIB;
use crate::base::{files, text};

const HEADER: &str = "# The files that `minos generate` wrote here. Keep this with the cases.\n";

#[derive(Clone, Default, PartialEq)]
pub struct Manifest {
    /// The seed, where minos had to draw one.
    pub seed: Option<u64>,
    /// By path below the case folder. A file has two digests while it is being replaced.
    pub files: BTreeMap<PathBuf, Vec<Digest>>,
}

impl Manifest {
    /// Skips any line that it cannot use, such as a merge's markers: at worst minos then takes
    /// one of its own files for a person's.
    pub fn read(path: &Path) -> Result<Self> {
        let mut manifest = Self::default();
        if !path.exists() {
            return Ok(manifest);
        }
        for (key, value) in text::read(path, GIB)?.lines().filter_map(|line| line.split_once(' ')) {
            let name = Path::new(value);
            let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
            match Digest::parse(key) {
                Some(digest) if stays_inside && !value.is_empty() => manifest.add(name, digest),
                _ if key == "seed" => manifest.seed = value.parse().ok(),
                _ => {}
            }
        }
        Ok(manifest)
    }

    pub fn add(&mut self, name: &Path, digest: Digest) {
        let digests = self.files.entry(name.to_owned()).or_default();
        if !digests.contains(&digest) {
            digests.push(digest);
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        if self.files.is_empty() {
            return fs::remove_file(path)
                .or_else(|error| if path.exists() { Err(error) } else { Ok(()) })
                .with_context(|| format!("cannot remove {}", files::shown(path)));
        }
        let mut text = HEADER.to_owned();
        text.extend(self.seed.map(|seed| format!("seed {seed}\n")));
        for (name, digests) in &self.files {
            if let Some(name) = name.to_str().filter(|name| !name.contains('\n')) {
                text.extend(digests.iter().map(|digest| format!("{digest} {name}\n")));
            }
        }
        files::write(path, text)
    }
}
