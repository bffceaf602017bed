//! Steps into a folder or zip that holds the whole class, but not into that of its only student.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::canvas;
use super::claims::Claims;
use super::listing::{CLASS_ROOM, Item, Listing};
use super::names::{self, is_program_part, stem};
use crate::base::archive::Kind;
use crate::base::text;
use crate::base::units::GIB;
use crate::program::{Languages, Outline};
use crate::result::class::System;

/// A class's zip inside a folder or another zip is read into memory.
const LARGEST_WRAPPED_ZIP: u64 = GIB;
const MOST_WRAPPERS: usize = 8;
/// A folder with more files and folders of source code than this is a class, not a program.
const MOST_PARTS: usize = 20;
/// What a student calls the papers beside a program, by stem.
const PAPERS: [&str; 7] = ["readme", "report", "notes", "writeup", "input", "output", "license"];
/// What a teacher calls the documents beside a class, by stem.
const RECORDS: [&str; 5] = ["grades", "gradebook", "marks", "roster", "rubric"];

/// What the inside of a lone folder shows.
struct Signs {
    several_programs: bool,
    /// A file uses another, or has a name such as `main` or `Makefile`.
    one_project: bool,
    /// Files of different names, other than a program's papers.
    several_names: bool,
}

impl Signs {
    fn is_class(&self) -> bool {
        self.several_programs || self.several_names && !self.one_project
    }

    fn is_plainly_class(&self) -> bool {
        self.several_programs && !self.one_project
    }
}

/// Leaves the students at the top of the listing, and returns warnings.
pub fn unwrap(
    listing: &mut Listing,
    claims: &Claims,
    languages: &Languages,
) -> Result<Vec<String>> {
    let mut warnings = drop_strays(&mut listing.items);
    for _ in 0..MOST_WRAPPERS {
        warnings.extend(drop_papers_beside_class(listing, languages));
        let Some(only) = only_name(&listing.items) else { break };
        let is_the_courses = names::parse(only).is_some_and(|label| {
            label.system == System::Canvas && canvas::is_coursework(&label.name)
        });
        if listing.items[0].is_labelled() && !is_the_courses {
            break;
        }
        let is_named_so = only.to_lowercase().contains("submissions");
        let zip = match open_only_zip(&listing.items, listing) {
            Err(error) if is_named_so => return Err(error),
            zip => zip.unwrap_or(None),
        };
        let items = zip.as_ref().map_or_else(|| below(&listing.items), |zip| zip.items.clone());
        let is_exercise =
            |item: &Item| item.path.first().is_some_and(|top| claims.is_exercise(top));
        if items.iter().any(is_exercise) {
            break;
        }
        let Some(signs) = signs(&items, zip.as_ref().unwrap_or(listing), languages) else { break };
        if !is_named_so && !signs.is_class() {
            warnings.push(format!(
                "took {only} for one student's program; \
                 if it is a class, give the folder that holds the students' files"
            ));
            break;
        }
        // A choice about a folder further in is told once, when that folder is reached.
        if !is_named_so && !signs.is_plainly_class() && only_name(&items).is_none() {
            warnings.push(format!(
                "took {only} for a class, with a student for each file or folder in it; \
                 if it is one student's program, use `minos judge`"
            ));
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
pub fn drop_strays(items: &mut Vec<Item>) -> Vec<String> {
    // Brightspace adds `index.html`.
    const NOTES: [&str; 4] = ["readme", "readme.md", "readme.txt", "index.html"];
    let is_stray = |item: &mut Item| {
        item.path.is_empty()
            || item.path.len() == 1 && NOTES.contains(&item.name().to_lowercase().as_str())
    };
    let escapes = items.extract_if(.., is_stray).filter_map(|item| item.escape);
    let mut warnings: Vec<String> = escapes
        .map(|name| {
            format!("ignored {}, which points outside the submissions", text::shorten(&name, 100))
        })
        .collect();
    let is_the_teachers = |item: &mut Item| {
        let name = item.name().to_lowercase();
        let is_document = names::is_set_aside(&name) || names::extension(&name) == "csv";
        item.is_loose()
            && (["makefile", "cmakelists.txt"].contains(&name.as_str())
                || is_document && RECORDS.contains(&stem(&name)))
    };
    let ignored = |item: Item| format!("ignored {}, which is no student's", item.name());
    warnings.extend(items.extract_if(.., is_the_teachers).map(ignored));
    warnings
}

/// Removes a teacher's notes from beside the one folder or zip that holds a class, and returns warnings.
fn drop_papers_beside_class(listing: &mut Listing, languages: &Languages) -> Vec<String> {
    let is_paper = |item: &Item| {
        item.path.len() == 1
            && item.kind == Kind::File { executable: false }
            && !item.may_be_program(languages)
    };
    let (papers, rest): (Vec<Item>, Vec<Item>) = listing.items.iter().cloned().partition(is_paper);
    let is_class = || match open_only_zip(&rest, listing) {
        Ok(Some(zip)) => signs(&zip.items, &zip, languages).is_some_and(|it| it.is_plainly_class()),
        _ => signs(&below(&rest), listing, languages).is_some_and(|it| it.several_programs),
    };
    if papers.is_empty() || only_name(&rest).is_none() || rest[0].is_labelled() || !is_class() {
        return Vec::new();
    }
    listing.items = rest;
    let ignored =
        |it: &Item| format!("ignored {}, which lies beside the class's folder", it.name());
    papers.iter().map(ignored).collect()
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
    let is_zip = zip.path.len() == 1 && names::is_archive(zip.name());
    let open = || Listing::of_bytes(listing.read(zip)?, CLASS_ROOM);
    let opened = (is_zip && zip.size <= LARGEST_WRAPPED_ZIP).then(open).transpose();
    opened.with_context(|| format!("cannot read {}", zip.name()))
}

/// The items as seen from inside their top folder.
pub fn below(items: &[Item]) -> Vec<Item> {
    let inside = items.iter().filter(|item| item.path.len() > 1 || item.escape.is_some());
    let step_in = |mut item: Item| {
        item.path.drain(..item.path.len().min(1));
        item
    };
    inside.cloned().map(step_in).collect()
}

/// Of the innermost folder that holds all the items. `None` where that is a lone file, or empty.
fn signs(items: &[Item], listing: &Listing, languages: &Languages) -> Option<Signs> {
    let is_lone = only_name(items).is_some();
    if !items.first()?.is_labelled() && is_lone {
        return signs(&below(items), listing, languages);
    }
    let programs = || items.iter().filter(|item| item.may_be_program(languages));
    let tops: BTreeSet<&str> =
        programs().filter_map(|item| item.path.first()).map(|it| &**it).collect();
    if tops.len() > MOST_PARTS || is_lone || programs().any(Item::is_labelled) {
        return Some(Signs { several_programs: true, one_project: false, several_names: true });
    }
    let loose =
        programs().filter(|item| item.is_loose()).map(|item| (item.name().to_owned(), item));
    let sources = listing.sources(loose, languages);
    let outline = Outline::new(&sources, languages);
    // A folder or a zip counts as a program of its own.
    let packed = tops.into_iter().filter(|top| !sources.contains_key(*top));
    let programs = outline.programs().into_iter().chain(packed);
    let all_tops = || items.iter().filter_map(|item| item.path.first());
    let is_header =
        |top: &str| sources.contains_key(top) && languages.of_file(Path::new(top)).is_none();
    let stems = all_tops().map(|top| stem(top).to_lowercase());
    let stems: BTreeSet<String> = stems.filter(|stem| !PAPERS.contains(&stem.as_str())).collect();
    Some(Signs {
        several_programs: programs.filter(|top| !is_program_part(top)).count() > 1,
        one_project: all_tops().any(|top| is_program_part(top) || is_header(top))
            || sources.keys().any(|path| outline.needed_by([path.as_str()]).len() > 1),
        several_names: stems.len() > 1,
    })
}
