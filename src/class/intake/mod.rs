//! Takes in a class's submissions: finds the students, and gives each one's files on demand.

mod claims;
mod contents;
mod layout;
mod listing;
pub mod names;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::base::files::{self, shown};
use crate::program::{File, Languages, Tree};
use crate::result::class::System;
use contents::Documents;
use layout::Folders;
use listing::Listing;

pub use claims::{Claims, not_sent};
pub use contents::{Contents, IntakeError};
pub use layout::{Layout, Submission};

const MOST_STUDENTS: usize = 50_000;

/// The submissions of a class. They are only ever read.
pub struct Submissions<'a> {
    /// The students are in order of id.
    pub all: Vec<Submission>,
    pub warnings: Vec<String>,
    listing: Listing,
    pub claims: Claims,
    pub languages: &'a Languages,
}

impl<'a> Submissions<'a> {
    /// `except` has canonical paths in a folder that are nobody's submission.
    pub fn open(
        path: &Path,
        layout: Option<Layout>,
        except: &[PathBuf],
        claims: Claims,
        languages: &'a Languages,
    ) -> Result<Self> {
        let mut listing = Listing::open(path, except)?;
        let folders = Folders { layout, claims: &claims, languages, warnings: Vec::new() };
        let mut warnings = folders.step_in(&mut listing)?;
        let all = layout::students(&mut listing, layout, &claims, languages, &mut warnings)?;
        ensure!(
            !all.is_empty(),
            "{} holds no submissions; give a folder or archive with a file or folder for each student",
            shown(path)
        );
        ensure!(
            all.len() <= MOST_STUDENTS,
            "{} holds more than the limit of {MOST_STUDENTS} students; grade it in parts",
            shown(path)
        );
        Ok(Self { all, warnings, listing, claims, languages })
    }

    pub fn documents(&self, submission: &Submission) -> Documents {
        let mut documents = Documents::default();
        submission.items.iter().for_each(|(item, _)| documents.add(&self.listing, item, &[]));
        documents
    }

    pub fn contents(&self, submission: &Submission) -> Result<Contents, IntakeError> {
        if let Some(doubt) = &submission.doubt {
            return Err(IntakeError::Unreadable(doubt.clone()));
        }
        let is_canvas = submission.who.system == Some(System::Canvas);
        let mut unpacked =
            contents::unpack(&self.listing, &submission.items, &self.claims, self.languages)?;
        unpacked.require_opened(self.languages)?;
        unpacked.notes.extend_from_slice(&submission.notes);
        contents::tidy(&mut unpacked, is_canvas, &self.claims, self.languages)?;
        Ok(unpacked.into())
    }
}

/// Reads a file, folder or archive as one program, such as the starter code.
pub fn read_program(path: &Path, languages: &Languages) -> Result<Tree> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if path.is_file() && !names::is_archive(&name) {
        let bytes = files::read(path, contents::MOST_BYTES)?;
        return Ok([(name, File { bytes, executable: false })].into());
    }
    let listing = Listing::open(path, &[])?;
    let items: Vec<_> = listing.items.iter().map(|item| (item.clone(), 0)).collect();
    match contents::unpack(&listing, &items, &Claims::of(&[]), languages) {
        Ok(unpacked) => Ok(Contents::<Tree>::from(unpacked).files),
        Err(IntakeError::Refused(why) | IntakeError::Unreadable(why)) => {
            bail!("cannot use {}: {why}", shown(path))
        }
    }
}
