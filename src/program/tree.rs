//! The files of one program, read into memory and cleaned.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::executable::{self, Kind};
use super::language::has_extension;
use super::toolchain::is_executable;
use super::{Languages, Role, clean, paths};
use crate::base::files::{self, shown};
use crate::base::text;
use crate::base::units::{MIB, format_size};

const MOST_FILES: usize = 5000;
const MOST_BYTES: u64 = 256 * MIB;
const LARGEST_SOURCE: u64 = 16 * MIB;
const DEEPEST: usize = 32;
/// Made by tools rather than written, and often huge.
const GENERATED_FOLDERS: [&str; 5] =
    ["__pycache__", "venv", "target", "CMakeFiles", "site-packages"];

/// Why these files are not a program. It is the submitter's fault, and becomes a compile error.
#[derive(Debug)]
pub struct Unusable(pub String);

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unusable {}

#[derive(Clone, Debug)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

impl File {
    pub fn source(text: impl Into<String>) -> Self {
        Self { bytes: text.into().into_bytes(), executable: true }
    }

    /// Empty for a file that is not text.
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.bytes).unwrap_or_default()
    }
}

/// Files by their path below the program's folder.
pub type Tree = BTreeMap<String, File>;

/// Reads the files of one program, within the limits.
pub struct Reader<'a> {
    languages: &'a Languages,
    /// Every file so far.
    pub read: Vec<PathBuf>,
    bytes: u64,
}

impl<'a> Reader<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        Self { languages, read: Vec::new(), bytes: 0 }
    }

    /// Source is cleaned; anything else is kept byte for byte.
    pub fn file(&mut self, path: &Path, known_source: bool) -> Result<File> {
        let size =
            fs::metadata(path).with_context(|| format!("cannot read {}", shown(path)))?.len();
        self.read.push(path.to_owned());
        self.bytes += size;
        let is_source = known_source || self.languages.is_source(path);
        if self.read.len() > MOST_FILES
            || self.bytes > MOST_BYTES
            || (is_source && size > LARGEST_SOURCE)
        {
            return Err(Unusable(format!(
                "the program is too large: the limits are {MOST_FILES} files, {} in all, and {} for one source file",
                format_size(MOST_BYTES),
                format_size(LARGEST_SOURCE)
            ))
            .into());
        }
        let bytes = files::read(path, MOST_BYTES)?;
        Ok(match executable::kind(&bytes) {
            // A script may carry a binary payload after its last command.
            Kind::Script(_) if bytes.starts_with(b"#!/") && bytes.contains(&0) => {
                File { bytes, executable: true }
            }
            Kind::Script(_) => File::source(clean::source(&bytes)),
            Kind::Other if is_source => File::source(clean::source(&bytes)),
            kind => File { executable: kind == Kind::Native || is_executable(path), bytes },
        })
    }

    /// A submission gets nothing that lies outside `folder` or that `hide` names.
    pub fn folder(&mut self, folder: &Path, role: Role, hide: &[PathBuf]) -> Result<Tree> {
        let root =
            fs::canonicalize(folder).with_context(|| format!("cannot read {}", shown(folder)))?;
        let hide = hide.iter().filter(|_| role == Role::Submission).flat_map(fs::canonicalize);
        let hidden: Vec<PathBuf> = hide.filter(|path| path.starts_with(&root)).collect();
        // A program in the problem's own folder may lie among the cases.
        let among_cases = hidden.contains(&root);
        let allowed = |real: &Path| {
            role == Role::Tool
                || real.strip_prefix(&root).is_ok_and(|below| {
                    let is_source = self.languages.is_source(below);
                    // A solution that the problem lists is hidden from others, not from itself.
                    let hides = |path: &PathBuf| {
                        *path != root && real.starts_with(path) && !(is_source && real == path)
                    };
                    (is_source || !(among_cases && looks_like_case(below)))
                        && !hidden.iter().any(hides)
                })
        };
        let wanted = |item: &DirEntry| {
            item.depth() == 0
                || (!is_clutter(item)
                    && fs::canonicalize(item.path()).is_ok_and(|real| allowed(&real)))
        };
        let walk = WalkDir::new(&root).follow_links(true).max_depth(DEEPEST).sort_by_file_name();
        let mut found = Vec::new();
        for item in walk.into_iter().filter_entry(wanted).take(4 * MOST_FILES) {
            match item {
                Ok(item) if item.file_type().is_file() => found.push(item.into_path()),
                Err(error)
                    if error
                        .io_error()
                        .is_some_and(|e| e.kind() == io::ErrorKind::PermissionDenied) =>
                {
                    return Err(error)
                        .with_context(|| format!("cannot read all of {}", shown(folder)));
                }
                // Folders, and links that lead nowhere or in a circle.
                _ => {}
            }
        }
        let read = |path: &PathBuf| {
            Ok((path.strip_prefix(&root)?.to_string_lossy().into_owned(), self.file(path, false)?))
        };
        found.iter().map(read).collect()
    }
}

pub fn is_clutter(item: &DirEntry) -> bool {
    let name = item.file_name().to_string_lossy();
    let generated = GENERATED_FOLDERS.contains(&&*name) || name.starts_with("cmake-build-");
    text::is_junk(item.file_name())
        || text::is_part_of_venv(&name) && item.path().with_file_name(text::VENV_MARK).is_file()
        || name.starts_with('.')
        || (generated && item.file_type().is_dir())
}

/// Whether a path has the shape of an input or an answer in any layout of cases.
pub fn looks_like_case(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let starts =
        |part: &str| ["input", "output", "expected"].iter().any(|word| part.starts_with(word));
    has_extension(path, &["in", "ans", "out", "expected", "a"])
        || name.split('/').any(|part| starts(part) || part == "in" || part == "out")
}

/// Writes the files into `folder`, with the permissions of `mode` whatever the umask.
pub fn write(tree: &Tree, folder: &Path, mode: u32) -> io::Result<()> {
    for (name, file) in tree {
        create_folders(folder, Path::new(paths::folder_of(name)), mode)?;
        let path = folder.join(name);
        fs::write(&path, &file.bytes)?;
        let mode = if file.executable { mode } else { mode & 0o666 };
        fs::set_permissions(path, Permissions::from_mode(mode))?;
    }
    Ok(())
}

pub fn create_folders(root: &Path, below: &Path, mode: u32) -> io::Result<()> {
    let mut folder = root.to_owned();
    for part in below {
        folder.push(part);
        if !folder.is_dir() {
            fs::create_dir(&folder)?;
            fs::set_permissions(&folder, Permissions::from_mode(mode))?;
        }
    }
    Ok(())
}
