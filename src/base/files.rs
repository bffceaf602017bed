//! Reading with a size limit and writing atomically, with errors that name the file, and the guard
//! that keeps what a command writes from replacing what it reads.

use std::collections::{BTreeSet, btree_set};
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::{NamedTempFile, TempDir};

use crate::base::units::format_size;
use crate::base::{interrupt, sync};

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
    let (file, mut bytes) = (open(path)?, Vec::new());
    let unreadable = || format!("cannot read {}", shown(path));
    let about = file.metadata().with_context(unreadable)?;
    let size = if about.is_file() { about.len() } else { 0 };
    // The null device ends at once, and one like /dev/zero never does.
    let is_device = about.file_type().is_char_device() && !file.is_terminal();
    if size <= limit {
        let most = if is_device { 1 } else { limit + 1 };
        file.take(most).read_to_end(&mut bytes).with_context(unreadable)?;
    }
    ensure!(!is_device || bytes.is_empty(), "{} is a device; give a file", shown(path));
    ensure!(
        size.max(bytes.len() as u64) <= limit,
        "{} is larger than the limit of {}; check that it is the right file",
        shown(path),
        format_size(limit)
    );
    Ok(bytes)
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", shown(path)))
}

/// Locks `file`, and calls `on_wait` if another run has it. A file system with no locks, as some
/// clusters have, is not held.
pub fn wait_for_lock(file: &File, is_shared: bool, on_wait: impl FnOnce()) -> Result<()> {
    let attempt = || if is_shared { file.try_lock_shared() } else { file.try_lock() };
    let mut on_wait = Some(on_wait);
    while let Err(TryLockError::WouldBlock) = attempt() {
        on_wait.take().into_iter().for_each(|on_wait| on_wait());
        interrupt::check()?;
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

/// Replaces a file whole or not at all.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes.as_ref())?;
    file.commit()
}

fn is_older_than(entry: &fs::DirEntry, limit: Duration) -> bool {
    let age = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
    age.is_some_and(|age| age > limit)
}

/// Writes as [`write`] does, but the new bytes are on the disk before they replace the old, so that a power cut
/// leaves one or the other.
pub fn write_synced(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes.as_ref())?;
    file.sync()?;
    file.commit()
}

/// A file that takes its name only on [`commit`](Self::commit), and vanishes if dropped before.
/// What a killed run leaves is removed by the next that writes in the same folder.
pub struct AtomicFile {
    temporary: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl AtomicFile {
    /// The folder of `path` must exist.
    pub fn create(path: &Path) -> Result<Self> {
        // Write through a link rather than replace it, and keep an existing file's mode.
        let path = real(path);
        let existing = fs::metadata(&path).ok();
        ensure!(
            existing.as_ref().is_none_or(fs::Metadata::is_file),
            "cannot write {}: it is not a regular file; give a file's name",
            shown(&path)
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        remove_abandoned(folder);
        let mode = existing.map_or(Permissions::from_mode(0o666), |file| file.permissions());
        let temporary =
            locked_temporary(folder, mode).map_err(|error| cannot_write(&path, error))?;
        Ok(Self { temporary: BufWriter::new(temporary), path })
    }

    /// Puts what was written on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        let file = self.temporary.get_ref().as_file();
        Ok(file.sync_all().map_err(|error| cannot_write(&self.path, error))?)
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

/// A folder that vanishes when dropped, unless it was renamed. What a killed run leaves is removed
/// by the next that writes in the same place.
pub struct TemporaryFolder {
    folder: TempDir,
    _lock: File,
}

impl TemporaryFolder {
    /// Makes a folder that can be renamed to `path`, which must be absolute.
    pub fn beside(path: &Path) -> io::Result<Self> {
        Self::within(path.parent().unwrap_or(path)).map_err(|error| cannot_write(path, error))
    }

    pub fn within(place: &Path) -> io::Result<Self> {
        remove_abandoned(place);
        let mut builder = tempfile::Builder::new();
        builder.prefix(&*OWN_PREFIX).permissions(Permissions::from_mode(0o777));
        loop {
            let folder = builder.tempdir_in(place)?;
            match File::open(folder.path()) {
                Ok(lock) if lock.lock().is_err() || folder.path().exists() => {
                    return Ok(Self { folder, _lock: lock });
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                // Another run removed it before it was locked.
                _ => {}
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Starts the names of this machine's atomic files. On a shared file system, another machine's
/// locks may not be seen.
static OWN_PREFIX: LazyLock<String> = LazyLock::new(|| {
    let machine = blake3::hash(rustix::system::uname().nodename().to_bytes());
    format!("{TEMPORARY_PREFIX}{}-", &machine.to_hex()[..8])
});

/// The lock tells other runs that the file is not abandoned.
fn locked_temporary(folder: &Path, mode: Permissions) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(&*OWN_PREFIX).permissions(mode);
    loop {
        let temporary = builder.tempfile_in(folder)?;
        // Another run may remove it before it is locked. With no locks, none removes anything.
        if temporary.as_file().lock().is_err() || temporary.path().exists() {
            return Ok(temporary);
        }
    }
}

/// Removes the temporary files and folders that killed runs left in `folder`. A run that is alive
/// holds a lock on its own. Since another machine's locks may not be seen, what that machine wrote
/// is removed only after a day. Each folder is searched once, so that writing many files stays cheap.
fn remove_abandoned(folder: &Path) {
    const DAY: Duration = Duration::from_secs(24 * 60 * 60);
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    // Held throughout, since some network file systems do not lock one thread against another.
    let mut swept = sync::lock(&SWEPT);
    if !swept.insert(real(folder)) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some(rest) = name.strip_prefix(TEMPORARY_PREFIX) else { continue };
        let names_machine = rest.split_once('-').is_some_and(|(machine, _)| machine.len() == 8);
        let is_foreign = names_machine && !name.starts_with(&*OWN_PREFIX);
        if (!is_foreign || is_older_than(&entry, DAY))
            && entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// Names the user's file in place of the temporary one.
fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {}", shown(path), why_unwritten(&error)))
}

/// The cause of a failed write and its cure, without the name of any temporary file.
pub fn why_unwritten(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist; create it first".to_owned(),
        io::ErrorKind::StorageFull => "the disk is full; free some space".to_owned(),
        io::ErrorKind::QuotaExceeded => "your disk quota is used up; free some space".to_owned(),
        kind => kind.to_string(),
    }
}

/// The real path, or the path as it is if it leads nowhere.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Those of the `paths` that lie in no other, which must come in order.
pub fn outermost(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(paths);
    paths.dedup_by(|path, last| path.starts_with(last));
    paths
}

/// The files or folders that one flag has a command write.
pub struct Guard {
    flag: &'static str,
    /// Each by its real path, with its device and inode if it exists.
    outputs: Vec<(PathBuf, Option<(u64, u64)>)>,
}

impl Guard {
    pub fn new(flag: &'static str, outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let known = |path: &Path| (real_path(path), inode(path));
        Self { flag, outputs: outputs.into_iter().map(|path| known(path.as_ref())).collect() }
    }

    /// The guard of those outputs that `keep` accepts.
    pub fn only(&self, keep: impl Fn(&Path) -> bool) -> Self {
        let outputs = self.outputs.iter().filter(|(path, _)| keep(path)).cloned().collect();
        Self { flag: self.flag, outputs }
    }

    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    /// Fails if an output is `input` under any name, or lies in it. `what` says what that is.
    pub fn protect(&self, input: &Path, what: &str) -> Result<()> {
        let Ok(about) = input.metadata() else { return Ok(()) };
        let folder = about.is_dir().then(|| real_path(input));
        for (output, existing) in &self.outputs {
            let is_inside = folder.as_ref().is_some_and(|folder| output.starts_with(folder));
            if is_inside || *existing == Some((about.dev(), about.ino())) {
                let flag = self.flag;
                let harm = match output.is_file() {
                    true => format!("replace {}", shown(output)),
                    false => format!("write in {}", shown(input)),
                };
                bail!("{flag} would {harm}, {what}; give {flag} another path");
            }
        }
        Ok(())
    }
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// Resolves links as far as the path exists.
fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |known: &Path| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?));
    path.ancestors().find_map(real).map_or(path.clone(), |real| real.components().collect())
}

/// What a folder holds, in order of name. One that cannot be read holds nothing.
pub fn entries(folder: impl AsRef<Path>) -> btree_set::IntoIter<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    BTreeSet::from_iter(entries.map(|entry| entry.path())).into_iter()
}
