//! Finds compilers and interpreters, and the files that each needs to read.

mod grants;
mod shim;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::digest::Digest;
pub use grants::{holds_home, is_system};

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// These stand in for a compiler, and need a cache of their own that the sandbox would deny.
const COMPILER_CACHES: [&str; 2] = ["ccache", "sccache"];

/// A real executable, not a version manager's stand-in.
#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    /// What it needs beyond the system's folders.
    pub read: Vec<PathBuf>,
    /// Changes when it is upgraded.
    pub stamp: String,
}

/// Looks each name up once.
pub struct Tools {
    /// No folder that holds one of these is granted whole.
    private: Vec<PathBuf>,
    found: Mutex<HashMap<String, Result<Tool, String>>>,
}

impl Tools {
    pub fn new(private: Vec<PathBuf>) -> Self {
        Self { private, found: Mutex::default() }
    }

    /// Finds a name on the caller's `PATH`, or takes a path as it is.
    pub fn find(&self, name: &str) -> Result<Tool, String> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.entry(name.to_owned()).or_insert_with(|| self.search(name)).clone()
    }

    /// Prefers the `name` that was installed with `other`, as a JDK's `java` with its `javac`.
    pub fn find_beside(&self, name: &str, other: &Tool) -> Result<Tool, String> {
        let sibling = fs::canonicalize(&other.path).ok().map(|real| real.with_file_name(name));
        match sibling.filter(|path| !name.contains('/') && is_executable(path)) {
            Some(path) if !other.path.ends_with(name) && !in_system_path(&path) => {
                Ok(self.at(path))
            }
            _ => self.find(name),
        }
    }

    pub fn at(&self, path: PathBuf) -> Tool {
        let stamp = Digest::default().value(fs::canonicalize(&path).ok()).stamp(&path).finish();
        Tool { read: grants::of(&path, &self.private), path, stamp }
    }

    fn search(&self, name: &str) -> Result<Tool, String> {
        let candidates: Vec<PathBuf> = if name.contains('/') {
            std::path::absolute(name).into_iter().collect()
        } else {
            let path = std::env::var_os("PATH").unwrap_or_else(|| SYSTEM_PATH.join(":").into());
            // A relative entry would let a program's own folder supply the compiler.
            let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
            folders.map(|folder| folder.join(name)).collect()
        };
        let mut broken = None;
        for path in candidates.into_iter().filter(|path| is_executable(path)) {
            let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
            if COMPILER_CACHES.iter().any(|cache| real.ends_with(cache) && !path.ends_with(cache)) {
                continue;
            }
            match shim::resolve(&path, &real) {
                Ok(path) => return Ok(self.at(path)),
                Err(why) => broken = broken.or(Some(why)),
            }
        }
        Err(broken.unwrap_or_else(|| format!("`{name}` is not installed, or not on the PATH")))
    }
}

/// Finds a name among the system's own programs.
pub fn in_system(name: &str) -> Option<PathBuf> {
    SYSTEM_PATH.iter().map(|folder| Path::new(folder).join(name)).find(|path| is_executable(path))
}

fn in_system_path(path: &Path) -> bool {
    SYSTEM_PATH.iter().any(|folder| path.parent() == Some(Path::new(folder)))
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// All that `tools` need to read.
pub fn read(tools: &[Tool]) -> Vec<PathBuf> {
    let mut read: Vec<_> = tools.iter().flat_map(|tool| tool.read.iter().cloned()).collect();
    read.sort();
    read.dedup();
    read
}

/// A `PATH` on which `tools` are found by name, unless the system's own will do.
pub fn path_variable(tools: &[Tool]) -> Option<(OsString, OsString)> {
    let elsewhere = tools.iter().filter(|tool| !in_system_path(&tool.path));
    let mut folders: Vec<&Path> = elsewhere.filter_map(|tool| tool.path.parent()).collect();
    folders.dedup();
    folders.first()?;
    folders.extend(SYSTEM_PATH.map(Path::new));
    Some(("PATH".into(), std::env::join_paths(folders).ok()?))
}
