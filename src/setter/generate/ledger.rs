//! Tells minos's own files from people's, and what each needs to match the plan.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::manifest::Manifest;
use super::{Difference, Digest};
use crate::base::files;
use crate::base::text::Cleaned;

/// The same for a file and for its copy as Windows or git's `autocrlf` saves it.
pub fn cleaned_digest(path: &Path) -> Result<Digest> {
    Digest::of_reader(Cleaned::new(files::open(path)?))
        .with_context(|| format!("cannot read {}", files::shown(path)))
}

/// The contents that the plan gives a file.
pub struct Draft {
    pub digest: Digest,
    /// `None` where the stored file is known to have these contents.
    pub file: Option<TempPath>,
}

/// A path in the case folder, as it was found.
pub struct Stored {
    pub path: PathBuf,
    pub digest: Option<Digest>,
    /// How it differs from a draft that it does not match.
    otherwise: Difference,
}

impl Stored {
    /// Unless `bytes_matter`, a file is still minos's own after git has changed its line ends.
    pub fn inspect(
        root: &Path,
        path: &Path,
        manifest: &Manifest,
        bytes_matter: bool,
    ) -> Result<Self> {
        let recorded = path.strip_prefix(root).ok().and_then(|name| manifest.files.get(name));
        let digest = path.is_file().then(|| Digest::of_file(path)).transpose()?;
        let otherwise = match (fs::symlink_metadata(path), recorded, digest) {
            (Err(_), ..) => Difference::Missing,
            (_, None, _) => Difference::Foreign,
            (Ok(file), Some(recorded), Some(digest))
                if file.is_file()
                    && (recorded.contains(&digest)
                        || (!bytes_matter && recorded.contains(&cleaned_digest(path)?))) =>
            {
                Difference::Outdated
            }
            _ => Difference::Edited,
        };
        Ok(Self { path: path.to_owned(), digest, otherwise })
    }

    pub fn holds(&self, digest: Digest) -> bool {
        self.digest == Some(digest)
    }

    pub fn is_missing(&self) -> bool {
        self.otherwise == Difference::Missing
    }

    /// Whether minos wrote it, and nobody has changed it since.
    pub fn is_own(&self) -> bool {
        self.otherwise == Difference::Outdated
    }

    pub fn is_hand_written(&self) -> bool {
        self.otherwise.is_kept()
    }

    /// What it takes to give this file the contents of `draft`.
    pub fn against(&self, draft: Draft) -> PlannedFile {
        let difference = (!self.holds(draft.digest)).then_some(self.otherwise);
        let file = draft.file.filter(|_| difference.is_some_and(|found| !found.is_kept()));
        PlannedFile { path: self.path.clone(), difference, draft: Draft { file, ..draft } }
    }
}

/// One file of the plan.
pub struct PlannedFile {
    pub path: PathBuf,
    pub difference: Option<Difference>,
    /// Has a file only where that is to be moved into place.
    pub draft: Draft,
}

/// The files of one case that the plan has a say in.
#[derive(Default)]
pub struct Pair {
    pub input: Option<PlannedFile>,
    pub answer: Option<PlannedFile>,
}

impl Pair {
    /// Leaves a case as it is where a person's file would get a partner that it was not made for.
    pub fn without_mismatch(self) -> Self {
        let is_kept = |entry: &PlannedFile| entry.difference.is_some_and(Difference::is_kept);
        if !self.entries().any(is_kept) {
            return self;
        }
        let unless_new =
            |entry: Option<PlannedFile>| entry.filter(|entry| entry.draft.file.is_none());
        Self { input: unless_new(self.input), answer: unless_new(self.answer) }
    }

    pub fn entries(&self) -> impl Iterator<Item = &PlannedFile> {
        self.input.iter().chain(&self.answer)
    }
}
