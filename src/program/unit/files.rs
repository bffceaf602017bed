//! Reads the teacher's files, and tells which of them a run has read.
//!
//! A run gets real copies, which it may change or build in. Each copy starts with an old access
//! time, so the file system itself notes a read, at any level of the sandbox.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::{self, FileTimes};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::Tests;
use super::framework::glob_set;
use crate::base::text::is_junk;
use crate::base::text::paths::{self, file_of};
use crate::base::units::MIB;
use crate::program::executable;
use crate::program::languages::Languages;
use crate::program::source::reader::{Reader, is_clutter};
use crate::program::source::tree::{self, File, Tree, is_intermediate};

/// Running the tests by hand changes these, and would seem to change the tests.
const DERIVED: [&str; 2] = ["__pycache__", ".pytest_cache"];
/// A folder that holds one of these is another problem, a handout or a graded class.
const FOREIGN: [&str; 2] = ["judge.toml", "grades.csv"];
/// The reference's run is offered no more than this, beside the files that the group names.
const MOST_FILES: usize = 4000;
const MOST_BYTES: u64 = 128 * MIB;
/// The times of every copy, in seconds. They are equal, so that `make` rebuilds nothing for them,
/// and later than 1980, which a zip or a jar needs.
const WRITTEN: u64 = 1_500_000_000;

/// The files at or below `path`, without clutter.
pub fn files_in(path: &Path) -> Vec<PathBuf> {
    walk(path, is_clutter)
}

fn walk(path: &Path, is_left_out: impl Fn(&DirEntry) -> bool) -> Vec<PathBuf> {
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|item| item.depth() == 0 || !is_left_out(item));
    walk.flatten().filter(|item| item.file_type().is_file()).map(|item| item.into_path()).collect()
}

/// Fills a working folder, whose programs may run as another user.
pub(super) fn write(files: &Tree, folder: &Path) -> io::Result<()> {
    tree::write(files, folder, 0o777)?;
    let time = UNIX_EPOCH + Duration::from_secs(WRITTEN);
    let times = FileTimes::new().set_accessed(time).set_modified(time);
    files.keys().try_for_each(|name| fs::File::open(folder.join(name))?.set_times(times))
}

/// Those of the files in a working folder that have been read and not changed. A file system that
/// keeps no access times gives none.
pub fn files_read<'a>(names: impl Iterator<Item = &'a String>, folder: &Path) -> BTreeSet<String> {
    let is_read = |about: fs::Metadata| {
        about.is_file() && about.atime() as u64 != WRITTEN && about.mtime() as u64 == WRITTEN
    };
    names.filter(|name| folder.join(name).symlink_metadata().is_ok_and(is_read)).cloned().collect()
}

impl Tests {
    /// Reads files and empty folders, each with its name in the working folder.
    pub fn add(&mut self, copies: &[(PathBuf, PathBuf)], languages: &Languages) -> Result<()> {
        let mut reader = Reader::new(languages);
        let is_derived = |name: &Path| name.iter().any(|part| DERIVED.iter().any(|it| part == *it));
        for (path, name) in copies.iter().filter(|(_, name)| !is_derived(name)) {
            let name = name.display().to_string();
            if path.is_file() {
                self.files.insert(name.clone(), reader.file(path, false)?);
                self.origins.insert(name, path.clone());
            } else if path.read_dir().is_ok_and(|mut items| items.next().is_none()) {
                self.files.insert(format!("{name}/"), File::source(""));
            }
        }
        self.doubt = self.doubt.take().or(reader.doubts.into_iter().next().map(|(_, doubt)| doubt));
        Ok(())
    }

    /// Adds what the group's `files` gives.
    pub fn add_stated(&mut self, copies: &[(PathBuf, PathBuf)], all: &Languages) -> Result<()> {
        self.stated.extend(copies.iter().map(|(_, name)| name.display().to_string()));
        self.add(copies, all)
    }

    /// Adds the files that the `tests` key names.
    pub fn add_named(&mut self, named: &[PathBuf], root: &Path, all: &Languages) -> Result<()> {
        self.roots = named.iter().map(|path| name_of(path, root)).collect();
        let names = self.roots.iter().map(PathBuf::from);
        self.add(&Vec::from_iter(named.iter().cloned().zip(names)), all)
    }

    /// The same tests with only the `kept` files, besides those that the group states. Those that
    /// are not there yet come from `offer`.
    pub fn with_only(
        &self,
        kept: &BTreeSet<String>,
        offer: &Offer,
        languages: &Languages,
    ) -> Result<Self> {
        let mut tests = self.clone();
        let is_kept = |name: &String| kept.contains(name) || self.stated.contains(name);
        tests.files.retain(|name, _| is_kept(name) || name.ends_with('/'));
        tests.origins.retain(|name, _| is_kept(name));
        let more = offer.files.iter().filter(|(name, _)| kept.contains(*name));
        let more = Vec::from_iter(more.map(|(name, path)| (path.clone(), name.into())));
        tests.add(&more, languages)?;
        // What the teacher has built by hand may be the reference's code.
        let is_built = |name: &String, file: &File| {
            !self.stated.contains(name)
                && (executable::is_compiled(&file.bytes) || is_intermediate(name, file))
        };
        tests.files.retain(|name, file| !is_built(name, file));
        tests.roots.retain(|name| tests.files.contains_key(name));
        Ok(tests)
    }
}

/// A file keeps its path below the problem's folder. One from elsewhere keeps its name.
fn name_of(path: &Path, root: &Path) -> String {
    let below = path.strip_prefix(root).ok().filter(|below| paths::stays_inside(below));
    below.map_or(path.file_name().unwrap_or_default(), Path::as_os_str).to_string_lossy().into()
}

/// The files that the reference's run of a group sees, beside those that the group names.
#[derive(Default)]
pub struct Offer {
    /// The key is the file's path in the working folder.
    pub files: BTreeMap<String, PathBuf>,
    /// The entries of the problem's folder that were too large to be offered.
    pub too_large: Vec<String>,
    /// Those that were taken for other solutions.
    pub other_solutions: BTreeSet<String>,
}

impl Offer {
    /// `withheld` has real paths, and `reference` is where the reference lies.
    pub fn new(
        tests: &Tests,
        root: &Path,
        reference: &Path,
        withheld: &HashSet<PathBuf>,
        languages: &Languages,
    ) -> Self {
        let is_left_out = |item: &DirEntry| {
            let (path, name) = (item.path(), item.file_name());
            let is_foreign = || FOREIGN.iter().any(|mark| path.join(mark).exists());
            let is_useless = match item.file_type().is_dir() {
                true => is_clutter(item) || name == "node_modules" || is_foreign(),
                false => is_junk(name) && !name.as_encoded_bytes().starts_with(b"."),
            };
            is_useless || path.canonicalize().is_ok_and(|real| withheld.contains(&real))
        };
        let mut all = walk(root, is_left_out);
        let outside = tests.named_paths().filter(|path| !root.join(name_of(path, root)).exists());
        for folder in BTreeSet::from_iter(outside.filter_map(|path| path.parent())) {
            all.extend(walk(folder, |item| item.file_type().is_dir() || is_left_out(item)));
        }
        let mut files: BTreeMap<_, _> =
            all.into_iter().map(|it| (name_of(&it, root), it)).collect();
        let build_files = glob_set(tests.frameworks.iter().flat_map(|it| &it.build_files));
        for path in files_in(reference) {
            let name = name_of(&path, reference);
            if build_files.is_match(&name) {
                files.entry(name).or_insert(path);
            }
        }
        files.retain(|name, _| !tests.files.contains_key(name));
        let mut offer = Self { files, ..Self::default() };
        let has_reference = root.canonicalize().is_ok_and(|root| root != reference);
        offer.drop_other_solutions(
            tests,
            has_reference.then(|| name_of(reference, root)),
            languages,
        );
        offer.fit_limits();
        offer
    }

    /// A folder with a namesake of one of the reference's sources or of a test holds a starter or a
    /// submission, unless the tests or the reference are in it too.
    fn drop_other_solutions(
        &mut self,
        tests: &Tests,
        reference: Option<String>,
        languages: &Languages,
    ) {
        let own = tests.naming.known.iter().chain(&tests.roots).map(|name| file_of(name));
        // With no reference a submission gets all that is offered, so any other crate counts.
        let tells = |name: &str| !is_common(name) || reference.is_none() && name == "lib.rs";
        let own: HashSet<&str> =
            own.filter(|name| languages.is_source(name) && tells(name)).collect();
        let places = tests.files.keys().chain(&tests.naming.known).map(String::as_str);
        let homes: HashSet<&str> = places.chain(reference.as_deref()).map(top_of).collect();
        let is_copy = |name: &&String| name.contains('/') && own.contains(file_of(name));
        // A starter may lie where a solution belongs, among code that the teacher provides.
        let is_in_place = |name: &&String| {
            name.starts_with("src/") || name.starts_with("lib/") || name.starts_with("include/")
        };
        let copies = self.files.keys().filter(is_copy).filter(|name| !is_in_place(name));
        let others = copies.map(|name| top_of(name)).filter(|top| !homes.contains(top));
        self.other_solutions = others.map(String::from).collect();
        self.files.retain(|name, _| !self.other_solutions.contains(top_of(name)));
    }

    /// Drops the largest entries of the problem's folder until the rest is within the limits.
    fn fit_limits(&mut self) {
        let mut loads: HashMap<String, u64> = HashMap::new();
        for (name, path) in &self.files {
            let size = path.metadata().map_or(0, |about| about.len());
            *loads.entry(top_of(name).to_owned()).or_default() +=
                size.max(MOST_BYTES / MOST_FILES as u64);
        }
        let mut loads = Vec::from_iter(loads.into_iter().map(|(top, load)| (load, top)));
        loads.sort();
        let mut total = 0;
        for (load, top) in loads {
            total += load;
            if total > MOST_BYTES {
                self.too_large.push(top);
            }
        }
        self.files.retain(|name, _| !self.too_large.iter().any(|top| top == top_of(name)));
    }
}

/// Whether many folders of one project have a file of this name.
pub(super) fn is_common(name: &str) -> bool {
    ["__init__.py", "conftest.py", "mod.rs", "lib.rs", "index.js"].contains(&file_of(name))
}

fn top_of(name: &str) -> &str {
    name.split('/').next().unwrap_or_default()
}
