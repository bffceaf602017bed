//! Each student's last result, so that a run resumes and a second run judges only what changed.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::files;
use crate::result::Judgement;

#[derive(Serialize, Deserialize)]
struct Record<J> {
    key: String,
    judgement: J,
}

/// One file a student.
pub struct Saved {
    pub folder: PathBuf,
}

impl Saved {
    /// `key` stands for all that the result depends on. A damaged record counts as none.
    pub fn get(&self, id: &str, key: &str) -> Option<Judgement> {
        let record: Record<Judgement> =
            serde_json::from_slice(&fs::read(self.path(id)).ok()?).ok()?;
        (record.key == key).then_some(record.judgement)
    }

    /// A judge error is not kept, so that it is tried again.
    pub fn put(&self, id: &str, key: &str, judgement: &Judgement) -> Result<()> {
        if judgement.score.is_none() {
            return Ok(());
        }
        files::write(
            &self.path(id),
            serde_json::to_vec(&Record { key: key.to_owned(), judgement })?,
        )
    }

    pub fn forget(&self, id: &str) -> Result<()> {
        let path = self.path(id);
        if path.exists() {
            fs::remove_file(&path)
                .with_context(|| format!("cannot remove {}", files::shown(&path)))?;
        }
        Ok(())
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{}.json", &blake3::hash(id.as_bytes()).to_hex()[..32]))
    }
}
