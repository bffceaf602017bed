//! Reading with a size limit and writing atomically, with errors that name the file.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::units::format_size;

/// Starts the name of every temporary file and folder that minos puts beside a user's files.
pub const TEMPORARY_PREFIX: &str = ".minos-tmp-";

/// A path as the user would type it: relative where it lies below the current folder.
pub fn shown(path: &Path) -> String {
    let relative = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    match relative {
        Some(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
        _ => relative.unwrap_or(path).display().to_string(),
    }
}

pub fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot read {}", shown(path)))
}

/// Reads a whole file, refusing one larger than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {}", shown(path)))?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{} is larger than the limit of {}; check that it is the right file",
        shown(path),
        format_size(limit)
    );
    Ok(bytes)
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", shown(path)))
}

/// Replaces a file whole or not at all.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes.as_ref())?;
    file.commit()
}

/// A file that takes its name only on [`commit`](Self::commit), and vanishes if dropped before.
pub struct AtomicFile {
    temporary: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl AtomicFile {
    /// The folder of `path` must exist.
    pub fn create(path: &Path) -> Result<Self> {
        // Write through a link rather than replace it, and keep an existing file's mode.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&path).ok();
        ensure!(
            existing.as_ref().is_none_or(fs::Metadata::is_file),
            "cannot write {}: it is not a regular file; give a file's name",
            shown(&path)
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let temporary = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .permissions(existing.map_or(Permissions::from_mode(0o666), |file| file.permissions()))
            .tempfile_in(folder.unwrap_or(Path::new(".")))
            .map_err(|error| cannot_write(&path, error))?;
        Ok(Self { temporary: BufWriter::new(temporary), path })
    }

    pub fn commit(self) -> Result<()> {
        let fail = |error| cannot_write(&self.path, error);
        let temporary = self.temporary.into_inner().map_err(|error| fail(error.into_error()))?;
        temporary.persist(&self.path).map_err(|error| fail(error.error))?;
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.write(bytes).map_err(|error| cannot_write(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.flush().map_err(|error| cannot_write(&self.path, error))
    }
}

/// Names the user's file in place of the temporary one.
fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist; create it first".to_owned(),
        io::ErrorKind::StorageFull => "the disk is full; free some space".to_owned(),
        kind => kind.to_string(),
    };
    io::Error::new(error.kind(), format!("cannot write {}: {cause}", shown(path)))
}
