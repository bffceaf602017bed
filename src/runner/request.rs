//! The one description of a run: its command, its environment, its limits and what it may see.

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::store::Input;
use crate::base::units::Limits;

/// The system's folders are too large to look through, so these stand for them: the folders of its
/// programs, and the files that its linker and its package manager rewrite on every change.
const SYSTEM_RECORDS: [&str; 7] = [
    "/usr/bin",
    "/usr/local/bin",
    "/etc/ld.so.cache",
    "/var/lib/dpkg/status",
    "/var/lib/rpm/rpmdb.sqlite",
    "/var/lib/pacman/local",
    "/lib/apk/db/installed",
];

/// What a confined program's user is called.
pub const USER_NAME: &str = "minos";

/// A run, whether of a submission, a compiler, a setter's tool or a test framework.
pub struct Request {
    pub command: Command,
    pub bounds: Bounds,
    pub access: Arc<Access>,
}

/// What a confined program may see. System folders are always readable, the deepest rule wins,
/// and `hide` wins a tie.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    #[serde(with = "any_paths")]
    pub read: Vec<PathBuf>,
    #[serde(with = "any_paths")]
    pub hide: Vec<PathBuf>,
    /// The bytes of files that it may keep in its working folder.
    pub scratch: u64,
    /// Whether the paths that it looks up are recorded, which costs each a few microseconds. The
    /// store otherwise takes it to have read every file in `read`.
    pub is_recorded: bool,
    pub mirror: Mirror,
    /// With this, the program works in a view of the project and not in an empty folder.
    pub project: Option<Arc<Project>>,
}

/// A folder that a program may read and change, in a view that is thrown away after its run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Project {
    #[serde(with = "any_path")]
    pub root: PathBuf,
    /// The real paths below the root that the view lacks. None lies below another.
    #[serde(with = "any_paths")]
    pub hide: Vec<PathBuf>,
    /// No view is kept from one `Project` to the next, since the files may have changed between them.
    serial: u64,
}

impl Project {
    pub fn new(root: PathBuf, hide: Vec<PathBuf>) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { root, hide, serial: MADE.fetch_add(1, Ordering::Relaxed) }
    }
}

impl PartialEq for Project {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for Project {}

impl Hash for Project {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

/// Readable folders whose entries a program also finds in its working folder, if it is recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mirror {
    /// The first that has a name supplies it.
    #[serde(with = "any_paths")]
    pub folders: Vec<PathBuf>,
    /// A solution finds an entry only by its name, and never one that is named like a case, which
    /// it might read in place of its input.
    pub is_for_solution: bool,
}

impl Access {
    /// Changes with what the program may see, and not with secrets that lie outside all of that.
    pub fn digest(&self) -> Digest {
        let real: Vec<_> = self.read.iter().flat_map(|path| path.canonicalize()).collect();
        let matters = |path: &&PathBuf| {
            path.starts_with("/usr") || real.iter().any(|folder| path.starts_with(folder))
        };
        Digest::of((&self.read, Vec::from_iter(self.hide.iter().filter(matters))))
    }

    /// All that a program which is not recorded may have seen.
    pub(super) fn as_inputs(&self) -> Vec<Input> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let system =
            SYSTEM_RECORDS.map(PathBuf::from).into_iter().chain(std::env::split_paths(&path));
        let system =
            system.filter(|path| path.is_absolute()).map(|path| Input::Opened(path.into()));
        let project = self.project.iter().map(|it| Input::tree(&it.root, &it.hide));
        let read = self.read.iter().map(|path| Input::tree(path, &self.hide));
        read.chain(project).chain(system).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// Absolute, or relative to the working folder.
    pub program: PathBuf,
    /// The name that the program is told it was started by, where that is not `program`.
    pub arg0: Option<OsString>,
    pub args: Vec<OsString>,
    /// Laid over the minimal environment, or with no sandbox over the caller's.
    pub env: Vec<(OsString, OsString)>,
    pub stderr: ErrorStream,
    pub probe: Option<Probe>,
    /// Nobody reads what a build used, so it is sampled only often enough to hold it to its bounds.
    pub is_build: bool,
    /// For CPython, if its start runs nothing of the program: how many of `args` lead up to and
    /// include the script. Its runs may then be forked from an interpreter that has started.
    pub warm_args: Option<usize>,
}

/// For a run that is there to show why a program fails.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Probe {
    /// Sent when its time is up, for it to print its stack before it is stopped.
    pub signal: i32,
    /// The bytes of its stack, which otherwise go by the bound on memory.
    pub stack: u64,
}

/// What becomes of a program's standard error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ErrorStream {
    /// Its start and its end are kept, and it may be of any length.
    #[default]
    Ends,
    /// It is the same stream as standard output.
    Merged,
    /// All of it is kept too, and it counts against the output limit with standard output.
    Kept,
}

/// Where a run is stopped.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bounds {
    pub cpu: Duration,
    /// Time spent waiting for the machine, for minos or for an interactor does not count.
    pub wall: Duration,
    pub memory: u64,
    pub output: u64,
}

impl From<&Limits> for Bounds {
    fn from(limits: &Limits) -> Self {
        let wall = limits.time * 2 + Duration::from_secs(1);
        Self { cpu: limits.time, wall, memory: limits.memory, output: limits.output }
    }
}

/// serde refuses a path that is not UTF-8, but takes any `OsString`.
mod any_paths {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use serde::Deserialize;

    pub fn serialize<S: serde::Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        from: D,
    ) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::<OsString>::deserialize(from)?.into_iter().map(PathBuf::from).collect())
    }
}

mod any_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Serialize};

    pub fn serialize<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(from).map(PathBuf::from)
    }
}
