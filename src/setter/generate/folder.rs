//! A case folder while it is being brought up to date.

use std::collections::HashSet;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempDir};

use super::Difference;
use super::ledger::{Draft, Pair, PlannedFile, Stored};
use super::manifest::Manifest;
use crate::base::digest::Hasher;
use crate::base::files::{self, TEMPORARY_PREFIX, shown};
use crate::base::interrupt;

/// Holds the folder against other runs of `generate` until dropped.
pub struct Folder {
    root: PathBuf,
    manifest_path: PathBuf,
    manifest: Manifest,
    check: bool,
    drafts: TempDir,
    _lock: Option<File>,
}

impl Folder {
    /// With `check`, nothing in or about the folder is changed.
    pub fn open(root: &Path, manifest_name: &str, check: bool) -> Result<Self> {
        if !check {
            files::create_folder(root)?;
        }
        let lock = lock(root, check)?;
        let prefix = format!("{TEMPORARY_PREFIX}drafts-");
        if lock.is_some() && !check {
            remove_leftovers(root, &prefix);
        }
        let place = if check { std::env::temp_dir() } else { root.to_owned() };
        let drafts = (tempfile::Builder::new().prefix(&prefix).tempdir_in(&place))
            .map_err(|error| cannot_write_in(&place, error))?;
        let manifest_path = root.join(manifest_name);
        let manifest = Manifest::read(&manifest_path)?;
        Ok(Self { root: root.to_owned(), manifest_path, manifest, check, drafts, _lock: lock })
    }

    /// The seed that an earlier run drew.
    pub fn seed(&self) -> Option<u64> {
        self.manifest.seed
    }

    pub fn has_record_of(&self, path: &Path) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|name| self.manifest.files.contains_key(name))
    }

    pub fn inspect(&self, path: &Path, bytes_matter: bool) -> Result<Stored> {
        Stored::inspect(&self.root, path, &self.manifest, bytes_matter)
    }

    pub fn start_draft(&self) -> Result<Drafting<'_>> {
        let file = (tempfile::Builder::new().permissions(Permissions::from_mode(0o666)))
            .tempfile_in(&self.drafts)
            .map_err(|error| self.cannot_write(error))?;
        Ok(Drafting { folder: self, file: BufWriter::new(file), hasher: Hasher::default() })
    }

    /// Moves the drafts into place, and removes the files of minos's own that are not `wanted`.
    /// Returns every difference that there was.
    pub fn finish(
        self,
        pairs: Vec<Pair>,
        wanted: &HashSet<PathBuf>,
        drawn_seed: Option<u64>,
    ) -> Result<Vec<(PathBuf, Difference)>> {
        let stale = self.stale(wanted)?;
        let differences = (pairs.iter().flat_map(Pair::entries))
            .filter_map(|entry| Some((entry.path.clone(), entry.difference?)))
            .chain(stale.iter().map(|path| (path.clone(), Difference::Stale)))
            .collect();
        if self.check {
            return Ok(differences);
        }
        interrupt::check()?;
        let (during, after) = self.manifests(&pairs, wanted, drawn_seed);
        // Both versions of a file are on record while either may be there, should minos be killed.
        if during != self.manifest {
            during.write(&self.manifest_path)?;
        }
        stale.iter().rev().try_for_each(|path| self.remove_stale(path))?;
        pairs.into_iter().try_for_each(install)?;
        if after != during {
            after.write(&self.manifest_path)?;
        }
        Ok(differences)
    }

    fn manifests(
        &self,
        pairs: &[Pair],
        wanted: &HashSet<PathBuf>,
        seed: Option<u64>,
    ) -> (Manifest, Manifest) {
        let mut during = Manifest { seed, ..self.manifest.clone() };
        let mut after = during.clone();
        after.files.retain(|name, _| wanted.contains(&self.root.join(name)));
        for entry in pairs.iter().flat_map(Pair::entries) {
            let is_own = !entry.difference.is_some_and(Difference::is_kept);
            if let (true, Ok(name)) = (is_own, entry.path.strip_prefix(&self.root)) {
                during.add(name, entry.draft.digest);
                after.files.insert(name.to_owned(), vec![entry.draft.digest]);
            }
        }
        (during, after)
    }

    /// Leaves out a file whose partner a person has made their own.
    fn stale(&self, wanted: &HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
        let mut stale = Vec::new();
        for path in self.manifest.files.keys().map(|name| self.root.join(name)) {
            if wanted.contains(&path)
                || self.is_behind_link(&path)
                || !self.inspect(&path, false)?.is_own()
            {
                continue;
            }
            let is_input = path.extension().is_some_and(|extension| extension == "in");
            let partner = path.with_extension(if is_input { "ans" } else { "in" });
            if !self.inspect(&partner, false)?.is_hand_written() {
                stale.push(path);
            }
        }
        Ok(stale)
    }

    /// A manifest may come from anyone, and must not cost a file outside its folder.
    fn is_behind_link(&self, path: &Path) -> bool {
        path.ancestors().take_while(|&above| above != self.root).any(Path::is_symlink)
    }

    fn remove_stale(&self, path: &Path) -> Result<()> {
        remove(path)?;
        // Only an empty folder can be removed, which ends the climb.
        let mut above = path.ancestors().skip(1).take_while(|&folder| folder != self.root);
        let _ = above.try_for_each(fs::remove_dir);
        Ok(())
    }

    fn cannot_write(&self, error: io::Error) -> io::Error {
        cannot_write_in(self.drafts.path().parent().unwrap_or(&self.root), error)
    }
}

fn cannot_write_in(folder: &Path, error: io::Error) -> io::Error {
    let why = files::why_unwritten(&error);
    io::Error::new(error.kind(), format!("cannot write in {}: {why}", shown(folder)))
}

/// A draft that is being written.
pub struct Drafting<'a> {
    folder: &'a Folder,
    file: BufWriter<NamedTempFile>,
    hasher: Hasher,
}

impl Drafting<'_> {
    pub fn finish(self) -> Result<Draft> {
        let file = (self.file.into_inner())
            .map_err(|error| self.folder.cannot_write(error.into_error()))?;
        Ok(Draft { digest: self.hasher.digest(), file: Some(file.into_temp_path()) })
    }
}

impl Write for Drafting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.file.write(bytes).map_err(|error| self.folder.cannot_write(error))?;
        self.hasher.write_all(&bytes[..length])?;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.folder.cannot_write(error))
    }
}

/// The input goes first and comes back last, so that it never stands beside another's answer.
fn install(Pair { input, answer }: Pair) -> Result<()> {
    let is_new = |entry: &PlannedFile| entry.draft.file.is_some();
    if let Some(input) = &input
        && input.difference == Some(Difference::Outdated)
        && answer.as_ref().is_some_and(is_new)
    {
        remove(&input.path)?;
    }
    for PlannedFile { path, draft, .. } in answer.into_iter().chain(input) {
        if let (Some(file), Some(folder)) = (draft.file, path.parent()) {
            files::create_folder(folder)?;
            // A group's folder may be a link to another file system.
            if let Err(unmoved) = file.persist(&path) {
                let mut copy = files::AtomicFile::create(&path)?;
                io::copy(&mut files::open(&unmoved.path)?, &mut copy)?;
                copy.commit()?;
            }
        }
    }
    Ok(())
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", shown(path)))
}

/// Waits for other runs. `None` where there is no folder, or its file system has no locks.
fn lock(root: &Path, shared: bool) -> Result<Option<File>> {
    let Ok(folder) = File::open(root) else { return Ok(None) };
    loop {
        match if shared { folder.try_lock_shared() } else { folder.try_lock() } {
            Ok(()) => return Ok(Some(folder)),
            Err(TryLockError::Error(_)) => return Ok(None),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(20)),
        }
        interrupt::check()?;
    }
}

/// Clears away the drafts of runs that were killed.
fn remove_leftovers(root: &Path, prefix: &str) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
