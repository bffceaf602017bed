//! The files that a piece of work depended on, and how to tell that one has changed.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::disk::cache_dir;
use crate::base::digest::{Digest, Hasher};
use crate::base::sync::{Memo, lock};

/// What depends on a folder with more entries than this is never reused.
const MOST_IN_A_TREE: usize = 500_000;
const ABSENT: &str = "absent";
const MOST_THREADS: usize = 8;
const FOLDERS_FOR_A_THREAD: usize = 32;
/// These change all the time, and hold only what follows from the files beside them.
const DERIVED: [&str; 2] = [".git", "__pycache__"];

/// A link of this name in a stored folder leads to the folder that it is a copy of. What a run looks
/// up in the copy counts as looked up there.
pub const ORIGINAL: &str = ".minos-original";
/// The start of the name of the temporary folder into whose subfolders a package is unpacked. Every
/// key covers what its files were made from, so they never count as changed.
pub const UNPACKED: &str = "minos-package-";

/// Something that a run has seen. serde refuses a path that is not UTF-8, but takes an `OsString`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Input {
    /// A file, or only whether a folder or nothing is there.
    Examined(OsString),
    /// A file, or the names in a folder.
    Opened(OsString),
    /// A file, or all that is below a folder but for the hidden paths.
    Tree { top: OsString, hidden: Vec<OsString> },
}

impl Input {
    pub fn tree(top: &Path, hidden: &[PathBuf]) -> Self {
        let real = top.canonicalize().unwrap_or_else(|_| top.to_owned());
        let hidden = hidden.iter().filter(|path| path.starts_with(&real));
        Self::Tree { top: top.into(), hidden: hidden.map(Into::into).collect() }
    }

    pub fn path(&self) -> &Path {
        let (Self::Examined(path) | Self::Opened(path) | Self::Tree { top: path, .. }) = self;
        path.as_ref()
    }

    /// The same lookup in the folder that a copy below `top` stands for, if it is in such a copy.
    pub(super) fn in_original(&self, top: &Path) -> Option<Self> {
        let mut steps = self.path().ancestors().take_while(|step| step.starts_with(top));
        let (copy, original) =
            steps.find_map(|step| Some((step, fs::read_link(step.join(ORIGINAL)).ok()?)))?;
        let rest = self.path().strip_prefix(copy).ok()?;
        let real = PathBuf::from_iter(original.components().chain(rest.components()));
        Some(Self::Opened(real.into()))
    }
}

/// What is left of a path in an [`UNPACKED`] folder without the names that change with each command.
pub fn below_unpacked(path: &Path) -> Option<PathBuf> {
    let is_top = |name: &&OsStr| name.as_encoded_bytes().starts_with(UNPACKED.as_bytes());
    let mut names = path.iter();
    names.find(is_top)?;
    Some(names.skip(1).collect())
}

/// What one run saw. Most runs of a program see the same, so each list is stored and checked once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Dependency {
    /// The digest of a list of [`Input`]s, and the key under which that list is stored.
    pub list: Digest,
    pub state: Digest,
}

/// What all the runs of a piece of work saw.
#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Inputs {
    pub(super) dependencies: BTreeSet<Dependency>,
    /// Whether the same files might give another result next time.
    pub(super) is_doubtful: bool,
}

impl Inputs {
    pub(super) fn of(dependency: Dependency) -> Self {
        Self { dependencies: [dependency].into(), is_doubtful: false }
    }

    /// Those of the work that is watched on this thread.
    pub(super) fn so_far() -> Self {
        Watcher::current().0.map(|inputs| lock(&inputs).clone()).unwrap_or_default()
    }

    /// Adds them to those of the work that is watched on this thread.
    pub fn report(&self) {
        if let Some(inputs) = Watcher::current().0 {
            let mut inputs = lock(&inputs);
            inputs.dependencies.extend(&self.dependencies);
            inputs.is_doubtful |= self.is_doubtful;
        }
    }
}

/// Collects the inputs of a piece of work, on whichever threads that is done.
#[derive(Clone, Default)]
pub struct Watcher(Option<Arc<Mutex<Inputs>>>);

thread_local! {
    static WATCHER: RefCell<Watcher> = RefCell::default();
}

impl Watcher {
    pub fn current() -> Self {
        WATCHER.with_borrow(Clone::clone)
    }

    /// Watches `work` on this thread.
    pub fn over<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = WATCHER.replace(self.clone());
        let value = work();
        WATCHER.set(outer);
        value
    }
}

/// Does `work`, and returns what its runs saw. Any watched work around it has seen that too.
pub fn watch<T>(work: impl FnOnce() -> T) -> (T, Inputs) {
    let (value, inputs) = Watcher(Some(Arc::default())).over(|| (work(), Inputs::so_far()));
    inputs.report();
    (value, inputs)
}

pub fn is_watching() -> bool {
    WATCHER.with_borrow(|watcher| watcher.0.is_some())
}

/// Keeps the watched work out of the store, since the machine may have decided its result.
pub fn distrust() {
    Inputs { is_doubtful: true, ..Inputs::default() }.report();
}

/// What lies directly in one folder.
struct Listing {
    /// Covers the names, and the stamps of the files.
    digest: Digest,
    entries: usize,
    folders: Vec<PathBuf>,
    /// The real paths of the folders that its links lead to.
    linked: Vec<PathBuf>,
}

/// The state of each input, which is looked at once.
pub(super) struct Snapshot {
    started: SystemTime,
    /// The real path of the system's folder for temporary files.
    temporary: PathBuf,
    ignored: Mutex<HashSet<PathBuf>>,
    states: Memo<Input, Option<Digest>>,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self {
            started: SystemTime::now(),
            temporary: std::env::temp_dir().canonicalize().unwrap_or_default(),
            ignored: Mutex::default(),
            states: Memo::default(),
        }
    }
}

impl Snapshot {
    pub fn ignore(&self, paths: impl IntoIterator<Item = PathBuf>) {
        lock(&self.ignored).extend(paths.into_iter().filter_map(|path| {
            let path = std::path::absolute(path).ok()?;
            // It need not exist yet, and neither need the folders above it.
            let mut there = path.ancestors().filter_map(|it| Some((it, it.canonicalize().ok()?)));
            let (known, real) = there.next()?;
            Some(real.components().chain(path.strip_prefix(known).ok()?.components()).collect())
        }));
    }

    /// `None` where the state of one of them cannot be known.
    pub fn state_of(&self, inputs: &[Input]) -> Option<Digest> {
        let mut hasher = Hasher::default();
        for input in inputs {
            hasher.value(self.state(input)?);
        }
        Some(hasher.digest())
    }

    /// Lets an absent folder stand for all that was looked for below it. That is nearly half of what
    /// a compiler looks up.
    pub fn condensed(&self, inputs: &[Input]) -> Vec<Input> {
        let is_absent = |input: &Input| self.state(input) == Some(Digest::of(ABSENT));
        let highest = |input: &Input| {
            let above = input.path().ancestors().skip(1).map(|it| Input::Examined(it.into()));
            let is_missing = !matches!(input, Input::Tree { .. }) && is_absent(input);
            above.take_while(|folder| is_missing && is_absent(folder)).last()
        };
        let each = inputs.iter().map(|input| highest(input).unwrap_or_else(|| input.clone()));
        BTreeSet::from_iter(each).into_iter().collect()
    }

    fn state(&self, input: &Input) -> Option<Digest> {
        self.states.get(input.clone(), || self.look_at(input))
    }

    fn look_at(&self, input: &Input) -> Option<Digest> {
        if below_unpacked(input.path()).is_some_and(|_| input.path().starts_with(&self.temporary)) {
            return Some(Digest::of("unpacked"));
        }
        let Ok(about) = fs::metadata(input.path()) else { return Some(Digest::of(ABSENT)) };
        if !about.is_dir() {
            return self.stamp(&about).map(Digest::of);
        }
        let real = || input.path().canonicalize().ok();
        match input {
            Input::Examined(_) => Some(Digest::of("folder")),
            Input::Opened(_) => {
                let entries = entries(&real()?, &self.left_out(&[]));
                Some(Digest::of(Vec::from_iter(entries.into_iter().map(|(name, _)| name))))
            }
            Input::Tree { hidden, .. } => self.walk(real()?, &self.left_out(hidden)),
        }
    }

    fn left_out(&self, hidden: &[OsString]) -> HashSet<PathBuf> {
        let others = hidden.iter().map(PathBuf::from).chain([cache_dir().to_owned()]);
        lock(&self.ignored).iter().cloned().chain(others).collect()
    }

    /// `walkdir` would look each file up by its whole path, which takes twice as long. The folders of
    /// one depth are looked through side by side, since an installation may have thousands.
    fn walk(&self, top: PathBuf, left_out: &HashSet<PathBuf>) -> Option<Digest> {
        let (mut hasher, mut count) = (Hasher::default(), 0);
        let (mut tops, mut level) = (vec![top.clone()], vec![top]);
        while !level.is_empty() {
            let list = |folders: &[PathBuf]| -> Option<Vec<Listing>> {
                folders.iter().map(|folder| self.list(folder, left_out)).collect()
            };
            let share = level.len().div_ceil(MOST_THREADS).max(FOLDERS_FOR_A_THREAD);
            let listings = thread::scope(|scope| {
                let (own, rest) = level.split_at(share.min(level.len()));
                let spawn = |some| thread::Builder::new().spawn_scoped(scope, move || list(some));
                let others = Vec::from_iter(rest.chunks(share).map(spawn));
                let others = others.into_iter().map(|other| other.ok()?.join().ok()?);
                [list(own)].into_iter().chain(others).collect::<Option<Vec<_>>>()
            })?;
            level.clear();
            for Listing { digest, entries, folders, linked } in listings.into_iter().flatten() {
                hasher.value((digest, &linked));
                count += entries;
                level.extend(folders);
                for real in linked {
                    if !tops.iter().any(|top| real.starts_with(top)) {
                        tops.push(real.clone());
                        level.push(real);
                    }
                }
            }
            (count <= MOST_IN_A_TREE).then_some(())?;
        }
        Some(hasher.digest())
    }

    fn list(&self, folder: &Path, left_out: &HashSet<PathBuf>) -> Option<Listing> {
        let (mut stamps, mut folders, mut linked) = (Vec::new(), Vec::new(), Vec::new());
        for (name, entry) in entries(folder, left_out) {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let about = if is_link { fs::metadata(entry.path()) } else { entry.metadata() };
            let mut stamp = None;
            match about {
                Ok(about) if !about.is_dir() => stamp = Some(self.stamp(&about)?),
                Ok(_) if is_link => linked.push(entry.path().canonicalize().ok()?),
                Ok(_) => folders.push(entry.path()),
                Err(_) => {}
            }
            stamps.push((name, stamp));
        }
        Some(Listing { entries: stamps.len(), digest: Digest::of(stamps), folders, linked })
    }

    /// The time of the last change of status is in a stamp, since no program can set that back.
    /// There is none for a file that has changed during this command, as a run may have seen
    /// either version.
    fn stamp(&self, about: &Metadata) -> Option<[i64; 4]> {
        let changed = UNIX_EPOCH + Duration::new(about.ctime() as u64, about.ctime_nsec() as u32);
        let is_unsettled = changed > self.started && changed <= SystemTime::now();
        let stamp = [about.len() as i64, about.mtime(), about.ctime(), about.ctime_nsec()];
        (!is_unsettled).then_some(stamp)
    }
}

/// The entries of a folder in the order of their names. One that cannot be listed has none.
fn entries(folder: &Path, left_out: &HashSet<PathBuf>) -> Vec<(OsString, DirEntry)> {
    let is_here = |path: &&PathBuf| path.parent() == Some(folder);
    let left_out =
        HashSet::<_>::from_iter(left_out.iter().filter(is_here).flat_map(|it| it.file_name()));
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> = all.map(|entry| (entry.file_name(), entry)).collect();
    entries.retain(|(name, _)| {
        !left_out.contains(name.as_os_str())
            && !DERIVED.iter().any(|derived| name == derived)
            && !name.as_encoded_bytes().starts_with(b".minos-")
    });
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    entries
}
