//! What a folder or an archive holds, listed in one way and read on demand.

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::names;
use crate::base::archive::{self, Archive, DEEPEST_PATH, Entry, Kind, Tar};
use crate::base::files::{self, shown};
use crate::base::sync::lock;
use crate::base::units::GIB;
use crate::base::{interrupt, text};
use crate::program::Languages;
use crate::result::class::System;

/// A whole class has at most this many files and folders.
const MOST_ENTRIES: usize = 1_000_000;

/// The most that an archive may hold, with its junk.
#[derive(Clone, Copy)]
pub struct Room {
    pub entries: usize,
    /// This limits a tar file, which is unpacked whole.
    pub bytes: u64,
}

pub const CLASS_ROOM: Room = Room { entries: MOST_ENTRIES, bytes: 16 * GIB };

/// Folders that tools fill with what nobody wrote.
const TOOL_FOLDERS: [&str; 5] = ["node_modules", "venv", "site-packages", "target", "CMakeFiles"];

#[derive(Clone, Debug)]
pub struct Item {
    /// An escape has only the folders that it starts in. Any other path is never empty.
    pub path: Vec<String>,
    pub kind: Kind,
    pub size: u64,
    /// The name as written, if it is absolute or has `..` in it.
    pub escape: Option<String>,
    place: usize,
}

pub struct Listing {
    /// Junk is left out. A folder that holds only junk is listed empty.
    pub items: Vec<Item>,
    store: Store,
}

trait Seekable: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Seekable for T {}

enum Store {
    Folder(Vec<PathBuf>),
    Zip(Mutex<Archive<Box<dyn Seekable>>>),
    Tar(Mutex<Tar>),
}

impl Listing {
    /// Lists a folder or an archive, leaving out the canonical paths in `except`. Follows no link in it.
    pub fn open(path: &Path, except: &[PathBuf]) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", shown(path));
        let real = fs::canonicalize(path).with_context(cannot_read)?;
        if real.is_dir() {
            fs::read_dir(&real).with_context(cannot_read)?;
            return Self::of_folder(&real, except);
        }
        ensure!(real.is_file(), "{} is not a folder or a zip file", shown(path));
        Self::of_archive(Box::new(BufReader::new(files::open(path)?)), CLASS_ROOM)
            .with_context(cannot_read)
    }

    pub fn of_bytes(archive: Vec<u8>, room: Room) -> Result<Self> {
        Self::of_archive(Box::new(Cursor::new(archive)), room)
    }

    /// Its first bytes say what it is, since students rename archives.
    fn of_archive(mut reader: Box<dyn Seekable>, room: Room) -> Result<Self> {
        let items = |entries: &[Entry]| {
            let item = |(place, it): (usize, &Entry)| Item::new(&it.name, it.kind, it.size, place);
            entries.iter().enumerate().filter_map(item).collect()
        };
        if archive::is_tar(reader.fill_buf()?) {
            let tar = Tar::read(reader, room.entries, room.bytes)?;
            return Ok(Self { items: items(&tar.entries), store: Store::Tar(Mutex::new(tar)) });
        }
        let zip = Archive::new(reader, room.entries)?;
        Ok(Self { items: items(&zip.entries), store: Store::Zip(Mutex::new(zip)) })
    }

    fn of_folder(root: &Path, except: &[PathBuf]) -> Result<Self> {
        let walk = walkdir::WalkDir::new(root)
            .min_depth(1)
            .max_depth(2 * DEEPEST_PATH)
            .sort_by_file_name();
        let wanted = |entry: &walkdir::DirEntry| {
            let is_tool_folder = entry.depth() > 1 && entry.file_type().is_dir();
            !is_junk(&entry.file_name().to_string_lossy(), is_tool_folder)
                && !except.iter().any(|path| path == entry.path())
        };
        let (mut paths, mut facts) = (Vec::new(), Vec::new());
        for entry in walk.into_iter().filter_entry(wanted) {
            interrupt::check()?;
            ensure!(
                paths.len() < MOST_ENTRIES,
                "{} holds more than the limit of {MOST_ENTRIES} files; check that it is the right folder",
                shown(root)
            );
            // What cannot be listed counts as a file, whose reading fails for that student alone.
            let unreadable = (Kind::File { executable: false }, 0);
            match entry {
                Ok(entry) => {
                    facts
                        .push(fs::symlink_metadata(entry.path()).map_or(unreadable, kind_and_size));
                    paths.push(entry.into_path());
                }
                Err(error) => {
                    facts.push(unreadable);
                    paths.push(error.path().with_context(|| error.to_string())?.join("…"));
                }
            }
        }
        let below = paths.iter().map(|path| path.strip_prefix(root).unwrap_or(path));
        let names: Vec<&[u8]> = below.map(|path| path.as_os_str().as_bytes()).collect();
        let items = (archive::decoded_names(&names).into_iter().zip(facts).enumerate())
            .filter_map(|(place, (name, (kind, size)))| Item::new(&name, kind, size, place));
        let items = items.collect();
        Ok(Self { items, store: Store::Folder(paths) })
    }

    /// A file's bytes, or where a link points. Check the item's size first.
    pub fn read(&self, item: &Item) -> Result<Vec<u8>> {
        match &self.store {
            Store::Folder(paths) if item.kind == Kind::Link => {
                Ok(fs::read_link(&paths[item.place])?.as_os_str().as_bytes().to_vec())
            }
            Store::Folder(paths) => files::read(&paths[item.place], item.size),
            Store::Tar(tar) => lock(tar).bytes(item.place),
            Store::Zip(archive) => {
                let mut bytes = Vec::new();
                lock(archive).copy(item.place, &mut bytes)?;
                Ok(bytes)
            }
        }
    }
}

/// A pipe or a device counts as an empty folder, and so is never opened.
fn kind_and_size(file: fs::Metadata) -> (Kind, u64) {
    if file.is_file() {
        (Kind::File { executable: file.permissions().mode() & 0o100 != 0 }, file.len())
    } else if file.is_symlink() {
        (Kind::Link, file.len())
    } else {
        (Kind::Folder, 0)
    }
}

pub fn is_junk(name: &str, may_be_tool_folder: bool) -> bool {
    // A dot stands in for the first name of someone who has none.
    name.starts_with('.') && !name.contains("_assignsubmission_")
        || text::is_junk(name.as_ref())
        || may_be_tool_folder && (TOOL_FOLDERS.contains(&name) || name.starts_with("cmake-build-"))
}

impl Item {
    fn new(name: &str, mut kind: Kind, size: u64, place: usize) -> Option<Self> {
        // macOS writes an accent apart from its letter, and other systems do not.
        let parts = name.split('/').filter(|part| !matches!(*part, "" | "."));
        let mut path: Vec<String> = parts.map(|part| part.nfc().collect()).collect();
        if archive::enclosed(name).is_none() || path.iter().any(|part| part == "..") {
            let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
            path.truncate(path.iter().take_while(|part| !is_absolute && *part != "..").count());
            return Some(Self {
                path,
                kind: Kind::Folder,
                size,
                escape: Some(name.to_owned()),
                place,
            });
        }
        let folders = path.len() - usize::from(kind != Kind::Folder);
        let junk = (0..path.len()).find(|&at| is_junk(&path[at], (1..folders).contains(&at)));
        if let Some(at) = junk {
            path.truncate(at);
            kind = Kind::Folder;
        }
        (!path.is_empty()).then_some(Self { path, kind, size, escape: None, place })
    }

    /// Whether it is a file or link that lies in no folder.
    pub fn is_loose(&self) -> bool {
        self.path.len() == 1 && self.kind != Kind::Folder
    }

    pub fn may_be_program(&self, languages: &Languages) -> bool {
        languages.is_source(self.name()) || names::is_archive(self.name())
    }

    /// Whether a system named the file or folder at the top of its path. Canvas names only files.
    pub fn is_labelled(&self) -> bool {
        let label = self.path.first().and_then(|top| names::parse(top));
        label.is_some_and(|label| label.system != System::Canvas || self.is_loose())
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}
