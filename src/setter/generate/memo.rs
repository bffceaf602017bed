//! Remembers what each run of a setter's program gave, so that only what changed is redone.
//!
//! A key holds the program's fingerprint, which names this machine's compiler. So the memo lives
//! in the build cache and not with the cases, and losing it costs only time.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Digest;
use crate::base::files;
use crate::program;

pub struct Memo {
    path: PathBuf,
    earlier: BTreeMap<Digest, Digest>,
    current: Mutex<BTreeMap<Digest, Digest>>,
}

impl Memo {
    /// A memo that knows nothing yet.
    pub fn blank(cases_dir: &Path) -> Self {
        let name = Digest::of_bytes(cases_dir.as_os_str().as_encoded_bytes());
        let path = program::cache_dir().join("generate").join(name.to_string());
        Self { path, earlier: BTreeMap::new(), current: Mutex::default() }
    }

    pub fn load(cases_dir: &Path) -> Self {
        let blank = Self::blank(cases_dir);
        let entry = |line: &str| {
            let (key, result) = line.split_once(' ')?;
            Digest::parse(key).zip(Digest::parse(result))
        };
        let text = fs::read_to_string(&blank.path).unwrap_or_default();
        Self { earlier: text.lines().filter_map(entry).collect(), ..blank }
    }

    pub fn recall(&self, key: Digest) -> Option<Digest> {
        self.earlier.get(&key).copied()
    }

    pub fn note(&self, key: Digest, result: Digest) {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).insert(key, result);
    }

    /// Keeps what was noted in this run, where the cache can be written.
    pub fn save(self) {
        let current = self.current.into_inner().unwrap_or_else(PoisonError::into_inner);
        let text: String =
            current.iter().map(|(key, result)| format!("{key} {result}\n")).collect();
        files::write_in_cache(&self.path, text);
    }

    pub fn forget(self) {
        let _ = fs::remove_file(self.path);
    }
}
