//! What a checker or interactor hands from one pass of a case to the next.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use crate::base::files;
use crate::base::units::GIB;

const NEXT_INPUT: &str = "nextpass.in";

/// The program gets only `input`. The referee finds its own `notes` in its feedback folder again.
#[derive(Clone, Debug)]
pub struct NextPass {
    pub input: Vec<u8>,
    /// The name of a folder ends in `/`, and comes before what it holds.
    pub notes: Vec<(OsString, Vec<u8>)>,
}

impl NextPass {
    /// `None` unless the referee asks for another pass.
    pub fn read(feedback: &Path) -> Result<Option<Self>> {
        let is_plain = |path: &Path| path.symlink_metadata().is_ok_and(|file| file.is_file());
        if !is_plain(&feedback.join(NEXT_INPUT)) {
            return Ok(None);
        }
        let mut notes = Vec::new();
        for entry in WalkDir::new(feedback).follow_root_links(false).min_depth(1) {
            let entry = entry?;
            let mut name = entry.path().strip_prefix(feedback)?.as_os_str().to_owned();
            if entry.file_type().is_dir() {
                name.push("/");
                notes.push((name, Vec::new()));
            } else if name != NEXT_INPUT && entry.file_type().is_file() {
                notes.push((name, files::read(entry.path(), GIB)?));
            }
        }
        Ok(Some(Self { input: files::read(&feedback.join(NEXT_INPUT), 2 * GIB)?, notes }))
    }
}
