//! What a checker or interactor hands from one pass of a case to the next.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::base::files;
use crate::base::units::GIB;

const NEXT_INPUT: &str = "nextpass.in";

/// The program gets only `input`. The referee finds its own `notes` in its feedback folder again.
#[derive(Clone, Debug)]
pub struct NextPass {
    pub input: Vec<u8>,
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
        for entry in fs::read_dir(feedback)? {
            let entry = entry?;
            if entry.file_name() != NEXT_INPUT && is_plain(&entry.path()) {
                notes.push((entry.file_name(), files::read(&entry.path(), GIB)?));
            }
        }
        Ok(Some(Self { input: files::read(&feedback.join(NEXT_INPUT), 2 * GIB)?, notes }))
    }
}
