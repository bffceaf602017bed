//! The build cache: one folder a build, named by a hash of all that went into it.
//!
//! An entry appears by one rename, so it is whole or absent. Whoever uses one holds a shared lock
//! on its manifest, and eviction needs the exclusive lock.

use std::env;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use rustix::fs::Access;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::failure::BuildFailure;
use crate::base::digest::Digest;
use crate::base::files::shown;
use crate::base::units::{GIB, KIB, parse_size};

const MANIFEST: &str = "manifest";
const STAGING_PREFIX: &str = "staging-";
/// A staging folder this old was left by a run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(10 * 60);
/// Sizes are counted in whole blocks, which also bounds the number of entries.
const BLOCK: u64 = 64 * KIB;

/// The user's cache folder or, where that cannot be written, one in the temporary folder.
pub fn cache_dir() -> PathBuf {
    static CHOSEN: LazyLock<PathBuf> = LazyLock::new(|| {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches = set("XDG_CACHE_HOME")
            .or_else(|| Some(set("HOME").filter(|home| home.is_dir())?.join(".cache")));
        let wanted = set("MINOS_CACHE_DIR").or(caches.map(|caches| caches.join("minos")));
        let found = wanted.and_then(|folder| usable(&folder)).or_else(temporary);
        found.unwrap_or_else(|| "/nonexistent/minos".into())
    });
    CHOSEN.clone()
}

fn temporary() -> Option<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = env::temp_dir().join(format!("minos-cache-{user}"));
    let real = usable(&folder)?;
    // Anyone can make a folder of that name, and fill it with programs of their own.
    let made = fs::symlink_metadata(folder).ok()?;
    (made.is_dir() && made.uid() == user && made.mode() & 0o022 == 0).then_some(real)
}

fn usable(folder: &Path) -> Option<PathBuf> {
    for folder in [folder, &folder.join("builds")] {
        // Others may pass through, as a sandbox's throw-away user must, but may not look around.
        if !folder.is_dir() {
            DirBuilder::new().recursive(true).mode(0o711).create(folder).ok()?;
            fs::set_permissions(folder, Permissions::from_mode(0o711)).ok()?;
        }
        rustix::fs::access(folder, Access::WRITE_OK).ok()?;
    }
    fs::canonicalize(folder).ok()
}

fn builds() -> PathBuf {
    cache_dir().join("builds")
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    blocks: u64,
    /// Each file with its size, to notice one that a cleaner or a power cut has damaged.
    files: Vec<(std::ffi::OsString, u64)>,
    failure: Option<BuildFailure>,
}

impl Manifest {
    fn read(mut file: &File) -> Option<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        postcard::from_bytes(&bytes).ok()
    }

    fn describes(&self, folder: &Path) -> bool {
        let size = |name| fs::symlink_metadata(folder.join(name)).ok().map(|file| file.len());
        self.files.iter().all(|(name, expected)| size(name) == Some(*expected))
    }
}

/// A finished build, which is not evicted while this lives.
#[derive(Debug)]
pub struct Cached {
    pub files: PathBuf,
    pub failure: Option<BuildFailure>,
    _lock: File,
}

pub fn find(key: Digest) -> Option<Cached> {
    let folder = builds().join(key.to_string());
    let lock = File::open(folder.join(MANIFEST)).ok()?;
    // Some network file systems have no locks. Nothing is evicted there either.
    let _ = lock.lock_shared();
    if fs::metadata(folder.join(MANIFEST)).ok()?.ino() != lock.metadata().ok()?.ino() {
        return None;
    }
    let files = folder.join("files");
    let manifest = Manifest::read(&lock).filter(|manifest| manifest.describes(&files))?;
    let _ = lock.set_modified(SystemTime::now());
    Some(Cached { files, failure: manifest.failure, _lock: lock })
}

/// Makes the entry `key`, whose files `fill` writes into the folder that it is given.
pub fn store(
    key: Digest,
    failure: Option<BuildFailure>,
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<Cached> {
    let bound = bound()?;
    let (entry, blocks) = publish(key, failure, Box::new(fill)).with_context(|| {
        format!(
            "cannot write to the build cache in {}; free some space, or set MINOS_CACHE_DIR",
            shown(&cache_dir())
        )
    })?;
    // A cache that stays too large for now is no reason to fail a build.
    let _ = note_growth(blocks, bound / BLOCK);
    Ok(entry)
}

fn bound() -> Result<u64> {
    match env::var("MINOS_CACHE_SIZE") {
        Ok(size) => parse_size(&size).map_err(|why| anyhow!("MINOS_CACHE_SIZE: {why}")),
        Err(_) => Ok(GIB),
    }
}

/// Whether an entry that is only a convenience would take at most a quarter of the cache, and of
/// the free space.
pub fn has_room(bytes: u64) -> bool {
    let free =
        rustix::fs::statvfs(builds()).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    bytes <= bound().unwrap_or(0).min(free.unwrap_or(0)) / 4
}

/// Boxed, so that `publish` is compiled once.
type Fill<'a> = Box<dyn FnOnce(&Path) -> io::Result<()> + 'a>;

fn publish(key: Digest, failure: Option<BuildFailure>, fill: Fill<'_>) -> Result<(Cached, u64)> {
    let staging = staging()?;
    let folder = staging.path().join("files");
    fs::create_dir(&folder)?;
    fs::set_permissions(&folder, Permissions::from_mode(0o755))?;
    fill(&folder)?;
    let mut files = Vec::new();
    for file in WalkDir::new(&folder) {
        let file = file?;
        if !file.file_type().is_dir() {
            files.push((file.path().strip_prefix(&folder)?.into(), file.metadata()?.len()));
        }
    }
    let bytes: u64 = files.iter().map(|(_, size)| size.next_multiple_of(4 * KIB)).sum();
    let manifest = Manifest { blocks: bytes / BLOCK + 1, files, failure };
    let mut lock = File::create(staging.path().join(MANIFEST))?;
    lock.write_all(&postcard::to_stdvec(&manifest)?)?;
    let lock = File::open(staging.path().join(MANIFEST))?;
    let _ = lock.lock_shared();

    let target = builds().join(key.to_string());
    if fs::rename(staging.path(), &target).is_err() {
        // Either another run was first, or what is there is damaged.
        if let Some(entry) = find(key) {
            return Ok((entry, 0));
        }
        let _ = remove(&target);
        if let Err(error) = fs::rename(staging.path(), &target) {
            return Ok((find(key).ok_or(error)?, 0));
        }
    }
    let _ = staging.keep();
    let entry = Cached { files: target.join("files"), failure: manifest.failure, _lock: lock };
    Ok((entry, manifest.blocks))
}

fn staging() -> io::Result<TempDir> {
    fs::create_dir_all(builds())?;
    let folder = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(builds())?;
    fs::set_permissions(folder.path(), Permissions::from_mode(0o711))?;
    Ok(folder)
}

/// Takes an entry's name away first, so that nobody finds it half removed.
fn remove(entry: &Path) -> io::Result<()> {
    fs::rename(entry, staging()?.path().join("removed"))
}

/// The length of one file counts the blocks added since the last trim, so few builds pay for one.
fn note_growth(blocks: u64, bound: u64) -> io::Result<()> {
    let mut added = File::options().create(true).append(true).open(builds().join("added"))?;
    io::copy(&mut io::repeat(b'.').take(blocks), &mut added)?;
    let slack = bound / 16;
    if added.metadata()?.len() > slack {
        // What is in use stays, and counts as added, so that a later build tries again.
        added.set_len(trim(bound - slack)?)?;
    }
    Ok(())
}

/// Evicts the entries that were used longest ago, until at most `bound` blocks are left. Returns by
/// how many it fell short.
fn trim(bound: u64) -> io::Result<u64> {
    let mut entries = Vec::new();
    for item in fs::read_dir(builds())?.flatten() {
        let name = item.file_name().to_string_lossy().into_owned();
        if name.starts_with(STAGING_PREFIX) {
            let age = item.metadata().ok().and_then(|made| made.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_dir_all(item.path());
            }
        } else if let Ok(file) = File::open(item.path().join(MANIFEST)) {
            // An entry of another version's, or a damaged one, has to be measured.
            let blocks =
                Manifest::read(&file).map_or_else(|| blocks_in(&item.path()), |it| it.blocks);
            entries.push((file.metadata()?.modified()?, blocks, item.path()));
        }
    }
    entries.sort();
    let mut total: u64 = entries.iter().map(|&(_, blocks, _)| blocks).sum();
    for (_, blocks, entry) in entries {
        if total <= bound {
            break;
        }
        if let Ok(lock) = File::options().write(true).open(entry.join(MANIFEST))
            && lock.try_lock().is_ok()
            && remove(&entry).is_ok()
        {
            total -= blocks;
        }
    }
    Ok(total.saturating_sub(bound))
}

fn blocks_in(folder: &Path) -> u64 {
    let files = WalkDir::new(folder).into_iter().flatten().flat_map(|item| item.metadata());
    files.map(|file| file.len()).sum::<u64>() / BLOCK + 1
}
