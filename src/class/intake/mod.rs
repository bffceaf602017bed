//! Takes in a class's submissions: finds the students, and gives each one's files on demand.

mod canvas;
mod layout;
mod listing;
pub mod names;
mod parts;
mod rivals;
mod tidy;
mod unpack;
mod wrapper;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::files::shown;
use crate::program::Languages;
use crate::result::class::Person;
use listing::{Item, Listing};
pub use unpack::{Contents, Trouble};

const MOST_STUDENTS: usize = 50_000;

/// The submissions of a class. They are only ever read.
pub struct Submissions<'a> {
    /// In order of id.
    pub all: Vec<Submission>,
    pub warnings: Vec<String>,
    listing: Listing,
    languages: &'a Languages,
}

/// What one student sent, not yet read.
pub struct Submission {
    pub who: Person,
    pub late: bool,
    /// Each with its path within the submission, and with Canvas's file id.
    items: Vec<(Item, u64)>,
    notes: Vec<String>,
}

impl<'a> Submissions<'a> {
    /// `except` has canonical paths in a folder that are nobody's submission.
    pub fn open(path: &Path, except: &[PathBuf], languages: &'a Languages) -> Result<Self> {
        let mut listing = Listing::open(path, except)?;
        let mut warnings = wrapper::unwrap(&mut listing, languages)?;
        let all = layout::students(&mut listing, languages, &mut warnings);
        ensure!(
            !all.is_empty(),
            "{} holds no submissions; give a folder or zip with a file or folder for each student",
            shown(path)
        );
        ensure!(
            all.len() <= MOST_STUDENTS,
            "{} holds more than the limit of {MOST_STUDENTS} students; grade it in parts",
            shown(path)
        );
        Ok(Self { all, warnings, listing, languages })
    }

    pub fn contents(&self, submission: &Submission) -> Result<Contents, Trouble> {
        let mut contents = unpack::read(&self.listing, &submission.items, self.languages)?;
        contents.notes.extend_from_slice(&submission.notes);
        tidy::tidy(&mut contents, submission.who.system, self.languages)?;
        Ok(contents)
    }
}

/// Reads a file, folder or zip as one program, such as the starter code.
pub fn read_program(path: &Path, languages: &Languages) -> Result<Contents> {
    if path.is_file() && names::extension(&path.to_string_lossy()) != "zip" {
        return Contents::of_file(path);
    }
    let listing = Listing::open(path, &[])?;
    let items: Vec<_> = listing.items.iter().map(|item| (item.clone(), 0)).collect();
    unpack::read(&listing, &items, languages)
        .map_err(|trouble| anyhow::anyhow!("cannot use {}: {}", shown(path), trouble.reason()))
}

/// Whether a file is source code or a header, by its name.
fn is_source(file_name: &str, languages: &Languages) -> bool {
    languages.of_file(Path::new(file_name)).is_some() || is_header(file_name)
}

fn is_header(file_name: &str) -> bool {
    ["h", "hh", "hpp", "hxx"].contains(&names::extension(file_name).as_str())
}
