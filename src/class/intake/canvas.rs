//! Canvas's names are only words and numbers, so a whole download must fit them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::listing::{Item, Listing};
use super::names::{self, Label};
use crate::base::text;
use crate::program::{Languages, Outline};
use crate::result::class::System;

const MOST_READINGS: usize = 8;
/// Of a download's only student. With more, they are a class whose files have a common prefix.
const MOST_PROGRAMS: usize = 3;
/// What a teacher's own file names start with, and a student's name does not.
const COURSEWORK: &str = "assign assignment cs ex exam exercise homework hw lab prob problem \
    proj project ps pset quiz sheet task week";

/// A file at the top of the download, and how its name is read.
type Upload<'a> = (&'a Item, Label);

/// Corrects the Canvas labels, or removes them if this is no Canvas download. Returns warnings.
/// `is_stated` says that the teacher named the layout.
pub fn settle(
    labels: &mut [Option<Label>],
    tops: &BTreeMap<String, Vec<Item>>,
    listing: &Listing,
    languages: &Languages,
    is_stated: bool,
) -> Vec<String> {
    let (mut places, mut uploads) = (Vec::new(), Vec::new());
    for (place, (label, items)) in labels.iter_mut().zip(tops.values()).enumerate() {
        let label = label.take_if(|label| label.system == System::Canvas);
        // A Canvas download is flat.
        if let Some(label) = label.filter(|_| items.iter().all(Item::is_loose)) {
            places.push(place);
            uploads.push((&items[0], label));
        }
    }
    if uploads.is_empty() || !is_stated && uploads.len() * 2 < labels.len() {
        return Vec::new();
    }
    let mut warnings = Vec::from_iter(choose_ids(&mut uploads));
    match if is_stated { Ok(None) } else { check(&uploads, listing, languages) } {
        Ok(doubt) => warnings.extend(doubt),
        Err(reason) => {
            return vec![format!(
                "names such as {} look like Canvas's, but {reason}; took each file for one student \
                 (--layout says which it is)",
                uploads[0].0.name()
            )];
        }
    }
    for (place, (_, label)) in places.into_iter().zip(uploads) {
        labels[place] = Some(label);
    }
    warnings
}

/// Says why this is no Canvas download, or else what doubt remains.
fn check(
    uploads: &[Upload],
    listing: &Listing,
    languages: &Languages,
) -> Result<Option<String>, String> {
    let (mut names, mut files, mut repeats) = (HashMap::new(), HashSet::new(), 0);
    for (_, Label { id, name, sequence, .. }) in uploads {
        if *names.entry(id).or_insert(name) != name {
            return Err(format!("the id {id} has two names"));
        }
        let owner = if name.is_empty() { id } else { name };
        repeats += usize::from(*sequence > 0 && !files.insert((owner, sequence)));
    }
    let name = &uploads[0].1.name;
    // A stray copy in a large download proves nothing.
    if repeats * 10 > uploads.len() {
        return Err("the file ids repeat".to_owned());
    } else if name.is_empty() || names.values().any(|other| *other != name) {
        return Ok(None);
    } else if is_coursework(name) && names.len() < uploads.len() {
        return Err(format!("`{name}` is no student's name"));
    }
    let mut by_id: HashMap<&str, Vec<(String, &Item)>> = HashMap::new();
    for (item, Label { id, original, .. }) in uploads {
        let original = names::without_copy_number(original).map_or(original.clone(), |it| it.0);
        by_id.entry(id).or_default().push((original, item));
    }
    let programs = |files: Vec<(String, &Item)>| {
        let zips = files.iter().filter(|(name, _)| names::is_archive(name)).count();
        Outline::new(&listing.sources(files, languages), languages).programs().len() + zips
    };
    match by_id.into_values().map(programs).max().unwrap_or(0) {
        0 | 1 => Ok(None),
        many if many > MOST_PROGRAMS => {
            Err(format!("`{name}` would be one student with {many} programs"))
        }
        few => Ok(Some(format!(
            "took this for a Canvas download in which `{name}` sent {few} programs; \
             if they are different students', say --layout plain"
        ))),
    }
}

/// Whether what stands in the place of a student's name is a course's or an assignment's.
pub fn is_coursework(name: &str) -> bool {
    let words = name.split(|c: char| !c.is_alphabetic());
    words.map(str::to_lowercase).any(|word| COURSEWORK.split(' ').any(|known| known == word))
}

/// Where a name has more than two numbers in a row, the id is the first that has three digits, or
/// as many as the shortest id that is certain. Returns a warning.
fn choose_ids(uploads: &mut [Upload]) -> Option<String> {
    let all: Vec<Vec<Label>> =
        uploads.iter().map(|(item, label)| readings(item.name(), label)).collect();
    let certain = all.iter().filter(|readings| readings.len() == 1).flatten();
    let owners: HashMap<&str, &str> = certain.map(|label| (&*label.id, &*label.name)).collect();
    let digits = owners.keys().map(|id| id.len()).fold(3, usize::min);
    let mut chosen = Vec::new();
    for ((item, label), readings) in uploads.iter_mut().zip(&all) {
        let owner = |reading: &Label| owners.get(&*reading.id).copied();
        let known = readings.iter().find(|reading| owner(reading) == Some(&reading.name));
        // A student's own file name must not claim another's id.
        let free = readings.iter().find(|it| owner(it).is_none() && it.id.len() >= digits);
        label.clone_from(known.or(free).unwrap_or(&readings[0]));
        if known.is_none() && (owners.is_empty() || *label != readings[0]) {
            chosen.push(format!("{} for {}", label.id, item.name()));
        }
    }
    (!chosen.is_empty()).then(|| {
        let chosen = text::some_of(&chosen);
        format!("some names hold several numbers that could be the Canvas id; took {chosen}")
    })
}

/// The readings of the first row of numbers that holds two ids, which have no leading zero. Never
/// empty.
fn readings(file_name: &str, first: &Label) -> Vec<Label> {
    let mut found = Vec::new();
    let mut next = Some(first.clone()).filter(|label| !label.name.is_empty());
    for _ in 0..MOST_READINGS {
        let Some(label) = next.take() else { break };
        if label.late {
            found.push(label);
            break;
        }
        let (before, rest) = file_name.split_at(label.name.len() + 1 + label.id.len());
        if !label.id.starts_with('0') && !rest.starts_with("_0") {
            found.push(label);
        }
        next = names::parse_as(rest, System::Canvas)
            .filter(|later| later.name.is_empty() || found.is_empty())
            .map(|later| Label { name: format!("{before}{}", later.name), ..later });
    }
    if found.is_empty() { vec![first.clone()] } else { found }
}
