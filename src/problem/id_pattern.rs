//! Globs over the ids of cases.

use std::fmt;

use globset::{Glob, GlobMatcher};

use super::names::folders_of;

/// A glob over ids, in which `*` spans folders. A folder that it matches brings its cases.
#[derive(Clone, Debug)]
pub struct IdPattern(GlobMatcher);

impl IdPattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let glob = Glob::new(text.trim_end_matches('/'));
        let glob = glob.map_err(|error| format!("is not a valid pattern: {}", error.kind()));
        Ok(Self(glob.map_err(|why| format!("{text:?} {why}"))?.compile_matcher()))
    }

    pub fn matches(&self, id: &str) -> bool {
        let folders = folders_of(id).filter(|folder| !folder.is_empty());
        [id].into_iter().chain(folders).any(|path| self.0.is_match(path))
    }
}

impl fmt::Display for IdPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.glob().fmt(f)
    }
}
