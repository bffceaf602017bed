//! Each student's last result, so that a run resumes and a second run judges only what changed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::files;
use crate::result::Judgement;

#[derive(Serialize, Deserialize)]
pub struct Kept {
    /// Stands for all that the result depends on.
    pub key: String,
    pub judgement: Judgement,
    #[serde(default)]
    pub would_pass: Vec<String>,
}

/// One file for each student of one problem.
pub struct Saved {
    pub folder: PathBuf,
    /// Its name in its set.
    pub problem: String,
}

impl Saved {
    /// A damaged record counts as none.
    pub fn get(&self, id: &str, key: &str) -> Option<Kept> {
        let kept: Kept = serde_json::from_slice(&fs::read(self.path(id)).ok()?).ok()?;
        (kept.key == key).then_some(kept)
    }

    /// A judge error is not kept, so that it is tried again.
    pub fn put(&self, id: &str, kept: &Kept) -> Result<()> {
        if kept.judgement.score.is_none() {
            return Ok(());
        }
        files::write(&self.path(id), serde_json::to_vec(kept)?)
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
        let name = Path::new(&self.problem).join(id);
        self.folder.join(format!(
            "{}.json",
            &blake3::hash(name.as_os_str().as_encoded_bytes()).to_hex()[..32]
        ))
    }
}
