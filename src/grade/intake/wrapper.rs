//! Steps into a folder or zip that holds the whole class, but not into that of its only student.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::listing::{Item, Listing, MOST_ENTRIES};
use super::{is_header, is_source, names};
use crate::archive::Kind;
use crate::program::Languages;
use crate::text;
use crate::units::{GIB, MIB};

/// A class's zip inside a folder or another zip is read into memory.
const LARGEST_WRAPPED_ZIP: u64 = GIB;
const MOST_WRAPPERS: usize = 8;
/// A folder with more files and folders of source code than this is a class, not a program.
const MOST_PARTS: usize = 20;
/// What only a program's folder holds, by stem.
const PROGRAM_PARTS: [&str; 5] = ["main", "src", "makefile", "cargo", "cmakelists"];

/// Leaves the students at the top of the listing, and returns warnings.
pub fn unwrap(listing: &mut Listing, languages: &Languages) -> Result<Vec<String>> {
    let mut warnings = drop_strays(&mut listing.items);
    for _ in 0..MOST_WRAPPERS {
        warnings.extend(drop_papers_beside_class(listing, languages));
        let Some(only) = only_name(&listing.items) else { break };
        if names::parse(only).is_some() {
            break;
        }
        let is_named_so = only.to_lowercase().contains("submissions");
        let zip = match open_only_zip(listing) {
            Err(error) if is_named_so => return Err(error),
            zip => zip.unwrap_or(None),
        };
        let items = zip.as_ref().map_or_else(|| below(&listing.items), |zip| zip.items.clone());
        if items.is_empty()
            || !(is_named_so || is_class(&items, zip.as_ref().unwrap_or(listing), languages))
        {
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
    escapes
        .map(|name| {
            format!("ignored {}, which points outside the submissions", text::shorten(&name, 100))
        })
        .collect()
}

/// Removes a teacher's notes from beside the one folder that holds a class, and returns warnings.
fn drop_papers_beside_class(listing: &mut Listing, languages: &Languages) -> Vec<String> {
    let is_paper = |item: &Item| {
        item.path.len() == 1
            && item.kind == Kind::File { executable: false }
            && !may_be_program(item, languages)
    };
    let (papers, rest): (Vec<Item>, Vec<Item>) = listing.items.iter().cloned().partition(is_paper);
    let is_one_folder = only_name(&rest).is_some_and(|only| names::parse(only).is_none());
    if papers.is_empty() || !is_one_folder || !is_class(&below(&rest), listing, languages) {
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

fn open_only_zip(listing: &Listing) -> Result<Option<Listing>> {
    let [zip @ Item { kind: Kind::File { .. }, .. }] = listing.items.as_slice() else {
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

/// Tells the inside of a class's folder from the inside of a program's.
fn is_class(items: &[Item], listing: &Listing, languages: &Languages) -> bool {
    if let Some(only) = only_name(items) {
        return names::parse(only).is_some() || is_class(&below(items), listing, languages);
    }
    let programs = items.iter().filter(|item| may_be_program(item, languages));
    let programs: BTreeSet<&String> = programs.filter_map(|item| item.path.first()).collect();
    let is_part =
        |top: &String| is_header(top) || PROGRAM_PARTS.contains(&stem(top).to_lowercase().as_str());
    if programs.len() > MOST_PARTS {
        return true;
    } else if items.iter().filter_map(|item| item.path.first()).any(is_part) {
        return false;
    }
    let sources: Vec<&Item> = items
        .iter()
        .filter(|item| item.path.len() == 1 && is_source(item.name(), languages))
        .collect();
    programs.iter().any(|top| names::parse(top).is_some())
        || programs.len() > 1 && !use_each_other(&sources, listing)
}

fn stem(file_name: &str) -> &str {
    file_name.split('.').next().unwrap_or(file_name)
}

fn use_each_other(sources: &[&Item], listing: &Listing) -> bool {
    let uses_another = |item: &&Item| {
        let code = text::decode(&listing.read(item).unwrap_or_default()).replace('\r', "");
        let others = sources.iter().filter(|other| {
            other.path != item.path
                && names::extension(other.name()) == names::extension(item.name())
        });
        others.map(|other| stem(other.name())).any(|name| {
            let uses = [
                format!("import {name}\n"),
                format!("from {name} import"),
                format!("mod {name};"),
                format!("./{name}"),
                format!("new {name}("),
            ];
            uses.iter().any(|used| code.contains(used))
        })
    };
    sources.iter().filter(|item| item.size <= MIB).any(uses_another)
}
