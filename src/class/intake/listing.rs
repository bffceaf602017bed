//! What a folder or a zip holds, listed in one way and read on demand.

use std::fs;
use std::io::{BufReader, Cursor, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::names;
use crate::base::archive::{self, Archive, DEEPEST_PATH, Kind};
use crate::base::files::{self, shown};
use crate::base::units::MIB;
use crate::base::{interrupt, text};
use crate::program::{File, Languages, Tree};
use crate::result::class::System;

/// Files and folders in a whole class.
pub const MOST_ENTRIES: usize = 1_000_000;

/// Larger files are not read to tell what a download is.
const LARGEST_PEEKED: u64 = MIB;

/// Folders that tools fill with what nobody wrote.
const TOOL_FOLDERS: [&str; 5] = ["node_modules", "venv", "site-packages", "target", "CMakeFiles"];

#[derive(Clone, Debug)]
pub struct Item {
    /// Of an escape, only the folders that it starts in. Otherwise never empty.
    pub path: Vec<String>,
    pub kind: Kind,
    pub size: u64,
    /// The name as written, if it is absolute or has `..` in it.
    pub escape: Option<String>,
    place: usize,
}

pub struct Listing {
    /// Without junk. A folder that holds only junk is listed empty.
    pub items: Vec<Item>,
    store: Store,
}

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

enum Store {
    Folder(Vec<PathBuf>),
    Zip(Mutex<Archive<Box<dyn Seekable>>>),
}

impl Listing {
    /// Lists a folder or a zip, leaving out the canonical paths in `except`. Follows no link in it.
    pub fn open(path: &Path, except: &[PathBuf]) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", shown(path));
        let real = fs::canonicalize(path).with_context(cannot_read)?;
        if real.is_dir() {
            fs::read_dir(&real).with_context(cannot_read)?;
            return Self::of_folder(&real, except);
        }
        ensure!(real.is_file(), "{} is not a folder or a zip file", shown(path));
        Self::of_zip(Box::new(BufReader::new(files::open(path)?)), MOST_ENTRIES)
            .with_context(cannot_read)
    }

    pub fn of_bytes(zip: Vec<u8>, most_entries: usize) -> Result<Self> {
        Self::of_zip(Box::new(Cursor::new(zip)), most_entries)
    }

    fn of_zip(reader: Box<dyn Seekable>, most_entries: usize) -> Result<Self> {
        let archive = Archive::new(reader, most_entries)?;
        let entries = archive.entries.iter().enumerate();
        let items = entries
            .filter_map(|(place, entry)| Item::new(&entry.name, entry.kind, entry.size, place));
        Ok(Self { items: items.collect(), store: Store::Zip(Mutex::new(archive)) })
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
        let encoding = archive::encoding_of_names(&names);
        let decode =
            |name| str::from_utf8(name).map_or_else(|_| encoding.decode(name).0, Into::into);
        let items = (names.into_iter().map(decode).zip(facts).enumerate())
            .filter_map(|(place, (name, (kind, size)))| Item::new(&name, kind, size, place));
        let items = items.collect();
        Ok(Self { items, store: Store::Folder(paths) })
    }

    /// A file's bytes, or none if it is large or unreadable.
    pub fn peek(&self, item: &Item) -> Vec<u8> {
        if item.size <= LARGEST_PEEKED { self.read(item).unwrap_or_default() } else { Vec::new() }
    }

    /// The source code among `files`, each under the name given.
    pub fn sources<'a>(
        &self,
        files: impl IntoIterator<Item = (String, &'a Item)>,
        languages: &Languages,
    ) -> Tree {
        let sources = files.into_iter().filter(|(name, _)| names::is_source(name, languages));
        sources
            .map(|(name, item)| (name, File { bytes: self.peek(item), executable: false }))
            .collect()
    }

    /// A file's bytes, or where a link points. Check the item's size first.
    pub fn read(&self, item: &Item) -> Result<Vec<u8>> {
        match &self.store {
            Store::Folder(paths) if item.kind == Kind::Link => {
                Ok(fs::read_link(&paths[item.place])?.as_os_str().as_bytes().to_vec())
            }
            Store::Folder(paths) => files::read(&paths[item.place], item.size),
            Store::Zip(archive) => {
                let mut bytes = Vec::new();
                archive
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .copy(item.place, &mut bytes)?;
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
        names::is_source(self.name(), languages) || names::extension(self.name()) == "zip"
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
