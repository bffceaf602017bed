//! Copies of the students' files in the folder of results, which is all that `minos mark` is given.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::folder::STATE;
use super::intake::{Submission, Submissions};
use super::markbook::file_stem;
use crate::base::archive::{self, Archive};
use crate::base::{files, text};
use crate::program::{Tree, decode_source};
use crate::result::class::Student;

const LONGEST_NAME: usize = 1024;
const MOST_ENTRIES: usize = 10_000;

fn folder(results: &Path) -> PathBuf {
    results.join(STATE).join("sent")
}

/// The name holds the digest of the code, so a regrade leaves the files that the last result shows.
fn path(results: &Path, id: &str, code: &str) -> PathBuf {
    folder(results).join(format!("{}.{}.zip", file_stem(id), file_stem(code)))
}

/// Keeps `program`, whose digest is `code`, with the documents that came with it. Text is kept as
/// UTF-8.
pub fn keep(
    results: &Path,
    submissions: &Submissions,
    submission: &Submission,
    program: &Tree,
    code: &str,
) -> Result<()> {
    let documents = submissions.documents(submission).files.into_iter();
    let mut all: BTreeMap<String, Vec<u8>> = documents
        // Nothing has checked a document's name, and a zip refuses a very long one.
        .map(|(name, bytes)| (text::shorten(&name, LONGEST_NAME), bytes))
        .map(|(name, bytes)| match bytes {
            Some(bytes) => (name, bytes),
            None => (name + " (too large or damaged to keep)", Vec::new()),
        })
        .collect();
    for (name, file) in program {
        let decoded = decode_source(&file.bytes, submissions.languages.encoding).text;
        let is_text = !text::is_binary(decoded.as_bytes());
        all.insert(name.clone(), if is_text { decoded.into() } else { file.bytes.clone() });
    }
    let zip = archive::in_memory(all.into_iter().map(Ok))?;
    let path = path(results, &submission.who.id, code);
    if fs::read(&path).is_ok_and(|kept| kept == zip) {
        return Ok(());
    }
    files::create_folder(&folder(results))?;
    files::write(&path, zip)
}

/// Removes the copies of any code but that of `students`.
pub fn prune(results: &Path, students: &[Student]) {
    let own = |student: &Student| Some(path(results, &student.who.id, student.code.as_ref()?));
    let needed: HashSet<PathBuf> = students.iter().filter_map(own).collect();
    for path in crate::base::files::entries(folder(results)).filter(|path| !needed.contains(path)) {
        let _ = fs::remove_file(path);
    }
}

/// One student's files.
pub enum Sent {
    Kept(Archive<BufReader<File>>),
    /// A folder without copies still has the source that the student's page shows.
    Shown(Vec<(String, String)>),
}

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub size: u64,
}

impl Sent {
    pub fn open(results: &Path, student: &Student) -> Self {
        let path = student.code.as_ref().map(|code| path(results, &student.who.id, code));
        match path.and_then(|path| Archive::open(&path, MOST_ENTRIES).ok()) {
            Some(archive) => Self::Kept(archive),
            None => Self::Shown(
                student.source.iter().map(|it| (it.name.clone(), it.text.clone())).collect(),
            ),
        }
    }

    pub fn list(&self) -> Vec<Listed> {
        let listed = |name: &String, size| Listed { name: name.clone(), size };
        match self {
            Self::Kept(zip) => zip.entries.iter().map(|it| listed(&it.name, it.size)).collect(),
            Self::Shown(all) => all.iter().map(|it| listed(&it.0, it.1.len() as u64)).collect(),
        }
    }

    /// `name` is looked up in the list, and never used as a path.
    pub fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.list().iter().position(|file| file.name == name) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        match self {
            Self::Kept(zip) => zip.copy(index, &mut bytes)?,
            Self::Shown(all) => bytes.extend(all[index].1.bytes()),
        }
        Ok(Some(bytes))
    }
}
