//! Steps into a folder or zip that holds the whole class, but not into that of its only student.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::listing::{Item, Listing, MOST_ENTRIES};
use super::names::stem;
use super::parts::Parts;
use super::{canvas, is_header, is_source, names, unpack};
use crate::base::archive::Kind;
use crate::base::text;
use crate::base::units::GIB;
use crate::program::Languages;
use crate::result::class::System;

/// A class's zip inside a folder or another zip is read into memory.
const LARGEST_WRAPPED_ZIP: u64 = GIB;
const MOST_WRAPPERS: usize = 8;
/// A folder with more files and folders of source code than this is a class, not a program.
const MOST_PARTS: usize = 20;
/// What only a program's folder holds, by stem.
const PROGRAM_PARTS: [&str; 9] =
    ["main", "src", "lib", "include", "test", "tests", "makefile", "cargo", "cmakelists"];
/// What a student calls the papers beside a program, by stem.
const PAPERS: [&str; 7] = ["readme", "report", "notes", "writeup", "input", "output", "license"];
/// What a teacher calls the documents beside a class, by stem.
const RECORDS: [&str; 5] = ["grades", "gradebook", "marks", "roster", "rubric"];

/// What a folder is taken to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Class,
    /// Several programs, but also signs of a single one.
    LikelyClass,
    /// At most one program, and files that have nothing to do with it.
    PerhapsClass,
    /// Several files that seem to be one program.
    LikelyStudent,
    Student,
}

impl Reading {
    fn warning(self, folder: &str) -> Option<String> {
        match self {
            Self::Class | Self::Student => None,
            Self::LikelyClass | Self::PerhapsClass => Some(format!(
                "took {folder} for a class, with a student for each file or folder in it; \
                 if it is one student's program, use `minos judge`"
            )),
            Self::LikelyStudent => Some(format!(
                "took {folder} for one student's program; \
                 if it is a class, give the folder that holds the students' files"
            )),
        }
    }
}

/// Leaves the students at the top of the listing, and returns warnings.
pub fn unwrap(listing: &mut Listing, languages: &Languages) -> Result<Vec<String>> {
    let mut warnings = drop_strays(&mut listing.items);
    for _ in 0..MOST_WRAPPERS {
        warnings.extend(drop_papers_beside_class(listing, languages));
        let Some(only) = only_name(&listing.items) else { break };
        let is_the_courses = names::parse(only).is_some_and(|label| {
            label.system == System::Canvas && canvas::is_coursework(&label.name)
        });
        if is_labelled(&listing.items[0]) && !is_the_courses {
            break;
        }
        let is_named_so = only.to_lowercase().contains("submissions");
        let zip = match open_only_zip(&listing.items, listing) {
            Err(error) if is_named_so => return Err(error),
            zip => zip.unwrap_or(None),
        };
        let items = zip.as_ref().map_or_else(|| below(&listing.items), |zip| zip.items.clone());
        let reading = match is_named_so && !items.is_empty() {
            true => Reading::Class,
            false => read(&items, zip.as_ref().unwrap_or(listing), languages),
        };
        // A guess about a folder further in is told once, when that folder is reached.
        let is_student = matches!(reading, Reading::Student | Reading::LikelyStudent);
        if is_student || only_name(&items).is_none() {
            warnings.extend(reading.warning(only));
        }
        if is_student {
            break;
        }
        if let Some(zip) = zip {
            *listing = zip;
        }
        listing.items = items;
        warnings.extend(drop_strays(&mut listing.items));
    }
    Ok(warnings)
}

/// Removes what is nobody's, and returns warnings.
fn drop_strays(items: &mut Vec<Item>) -> Vec<String> {
    let is_readme =
        |name: &str| ["readme", "readme.md", "readme.txt"].contains(&name.to_lowercase().as_str());
    let is_stray =
        |item: &mut Item| item.path.is_empty() || item.path.len() == 1 && is_readme(item.name());
    let escapes = items.extract_if(.., is_stray).filter_map(|item| item.escape);
    let mut warnings: Vec<String> = escapes
        .map(|name| {
            format!("ignored {}, which points outside the submissions", text::shorten(&name, 100))
        })
        .collect();
    let is_the_teachers = |item: &mut Item| {
        let name = item.name().to_lowercase();
        let is_document = unpack::is_set_aside(&name) || names::extension(&name) == "csv";
        item.is_loose()
            && (["makefile", "cmakelists.txt"].contains(&name.as_str())
                || is_document && RECORDS.contains(&stem(&name)))
    };
    warnings.extend(
        items
            .extract_if(.., is_the_teachers)
            .map(|item| format!("ignored {}, which is no student's", item.name())),
    );
    warnings
}

/// Removes a teacher's notes from beside the one folder or zip that holds a class, and returns warnings.
fn drop_papers_beside_class(listing: &mut Listing, languages: &Languages) -> Vec<String> {
    let is_paper = |item: &Item| {
        item.path.len() == 1
            && item.kind == Kind::File { executable: false }
            && !may_be_program(item, languages)
    };
    let (papers, rest): (Vec<Item>, Vec<Item>) = listing.items.iter().cloned().partition(is_paper);
    let is_one_folder = only_name(&rest).is_some() && !is_labelled(&rest[0]);
    let is_class = || match open_only_zip(&rest, listing) {
        Ok(Some(zip)) => read(&zip.items, &zip, languages) == Reading::Class,
        _ => {
            matches!(read(&below(&rest), listing, languages), Reading::Class | Reading::LikelyClass)
        }
    };
    if papers.is_empty() || !is_one_folder || !is_class() {
        return Vec::new();
    }
    listing.items = rest;
    papers
        .iter()
        .map(|paper| format!("ignored {}, which lies beside the class's folder", paper.name()))
        .collect()
}

fn may_be_program(item: &Item, languages: &Languages) -> bool {
    is_source(item.name(), languages) || names::extension(item.name()) == "zip"
}

/// The one name at the top, if there is just one.
fn only_name(items: &[Item]) -> Option<&str> {
    let first = items.first()?.path.first()?;
    items.iter().all(|item| item.path.first() == Some(first)).then_some(first)
}

fn open_only_zip(items: &[Item], listing: &Listing) -> Result<Option<Listing>> {
    let [zip @ Item { kind: Kind::File { .. }, .. }] = items else {
        return Ok(None);
    };
    let is_zip = zip.path.len() == 1 && names::extension(zip.name()) == "zip";
    let open = || Listing::of_bytes(listing.read(zip)?, MOST_ENTRIES);
    let opened = (is_zip && zip.size <= LARGEST_WRAPPED_ZIP).then(open).transpose();
    opened.with_context(|| format!("cannot read {}", zip.name()))
}

/// The items as seen from inside their top folder.
fn below(items: &[Item]) -> Vec<Item> {
    let inside = items.iter().filter(|item| item.path.len() > 1 || item.escape.is_some());
    let step_in = |mut item: Item| {
        item.path.drain(..item.path.len().min(1));
        item
    };
    inside.cloned().map(step_in).collect()
}

/// Whether a system named the file or folder at the top of its path. Canvas names only files.
fn is_labelled(item: &Item) -> bool {
    let label = item.path.first().and_then(|top| names::parse(top));
    label.is_some_and(|label| label.system != System::Canvas || item.is_loose())
}

/// Tells the inside of a class's folder from the inside of a program's.
fn read(items: &[Item], listing: &Listing, languages: &Languages) -> Reading {
    if items.is_empty() {
        return Reading::Student;
    } else if only_name(items).is_some() && !is_labelled(&items[0]) {
        return read(&below(items), listing, languages);
    }
    let programs = || items.iter().filter(|item| may_be_program(item, languages));
    let tops: BTreeSet<&String> = programs().filter_map(|item| item.path.first()).collect();
    if tops.len() > MOST_PARTS || only_name(items).is_some() || programs().any(is_labelled) {
        return Reading::Class;
    }
    let is_part =
        |top: &str| is_header(top) || PROGRAM_PARTS.contains(&stem(top).to_lowercase().as_str());
    let sources: Vec<&Item> =
        programs().filter(|item| item.is_loose() && is_source(item.name(), languages)).collect();
    let code: Vec<Vec<u8>> = sources.iter().map(|item| listing.peek(item)).collect();
    let files = sources.iter().map(|item| item.name()).zip(code.iter().map(Vec::as_slice));
    let parts = Parts::new(files, languages);
    // A folder or a zip counts as a program of its own.
    let packed = tops
        .iter()
        .map(|top| top.as_str())
        .filter(|top| sources.iter().all(|item| item.name() != *top));
    let entries = parts.entries.iter().map(|&at| sources[at].name()).chain(packed);
    let are_several = entries.filter(|top| !is_part(top)).count() > 1;

    let all_tops = || items.iter().filter_map(|item| item.path.first());
    let seems_one = parts.any_uses_another() || all_tops().any(|top| is_part(top));
    let authors: BTreeSet<String> = all_tops()
        .map(|top| stem(top).to_lowercase())
        .filter(|stem| !PAPERS.contains(&stem.as_str()))
        .collect();
    match (are_several, seems_one) {
        (true, false) => Reading::Class,
        (true, true) => Reading::LikelyClass,
        (false, false) if authors.len() > 1 => Reading::PerhapsClass,
        (false, _) => Reading::LikelyStudent,
    }
}
