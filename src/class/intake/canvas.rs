//! Canvas's names are only words and numbers, so they are read in the light of the whole download.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::listing::{Item, Listing};
use super::names::{self, Label};
use super::parts::Parts;
use crate::base::text;
use crate::program::Languages;
use crate::result::class::System;

const MOST_SPLITS: usize = 8;
/// One student is not believed to have sent more programs, each under a new name.
const MOST_RIVALS: usize = 3;
/// What a teacher's own file names start with, and a student's name does not.
const COURSEWORK: &str = "assign assignment cs ex exam exercise homework hw lab prob problem \
    proj project ps pset quiz sheet task week";

/// A file at the top of the download, and how its name is read.
type Upload<'a> = (&'a Item, Label);

/// Corrects the Canvas labels, or removes them if this is no Canvas download. Returns warnings.
pub fn settle(
    labels: &mut [Option<Label>],
    tops: &BTreeMap<String, Vec<Item>>,
    listing: &Listing,
    languages: &Languages,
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
    if uploads.is_empty() || uploads.len() * 2 < labels.len() {
        return Vec::new();
    }
    let mut warnings = choose_splits(&mut uploads);
    match check(&uploads, listing, languages) {
        Ok(doubt) => warnings.extend(doubt),
        Err(reason) => {
            return vec![format!(
                "names such as {} look like Canvas's, but {reason}; took each file for one student",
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
    let mut by_id: BTreeMap<&str, Vec<&Upload>> = BTreeMap::new();
    for upload in uploads {
        by_id.entry(&upload.1.id).or_default().push(upload);
    }
    let has_two_names = |own: &[&Upload]| own.iter().any(|upload| upload.1.name != own[0].1.name);
    if let Some((id, _)) = by_id.iter().find(|(_, own)| has_two_names(own)) {
        return Err(format!("the id {id} has two names"));
    }
    let mut seen = HashSet::new();
    let files = uploads.iter().map(|(_, label)| label).filter(|label| label.sequence > 0);
    let repeats = files
        .filter(|label| {
            !seen.insert((
                if label.name.is_empty() { &label.id } else { &label.name },
                label.sequence,
            ))
        })
        .count();
    // A stray copy in a large download proves nothing.
    if repeats * 10 > uploads.len() {
        return Err("the file ids repeat".to_owned());
    }
    let name = &uploads[0].1.name;
    if name.is_empty() || uploads.iter().any(|(_, label)| label.name != *name) {
        return Ok(None);
    }
    let rivals = by_id.values().map(|own| rivals(own, listing, languages)).max().unwrap_or(0);
    if is_coursework(name) && by_id.len() < uploads.len() {
        return Err(format!("`{name}` is no student's name"));
    }
    match rivals {
        0 | 1 => Ok(None),
        _ if rivals > MOST_RIVALS => {
            Err(format!("`{name}` would be one student with {rivals} programs"))
        }
        _ => Ok(Some(format!(
            "took this for a Canvas download in which `{name}` sent {rivals} programs; \
             if they are different students', give each a folder"
        ))),
    }
}

/// Whether what stands in the place of a student's name is a course's or an assignment's.
pub fn is_coursework(name: &str) -> bool {
    let words = name.split(|c: char| !c.is_alphabetic());
    words.map(str::to_lowercase).any(|word| COURSEWORK.split(' ').any(|known| known == word))
}

/// How many separate programs these are, counting copies of one name once.
fn rivals(uploads: &[&Upload], listing: &Listing, languages: &Languages) -> usize {
    let original =
        |name: &String| names::without_copy_number(name).map_or(name.clone(), |(name, _)| name);
    let files: BTreeMap<String, &Item> =
        uploads.iter().map(|(item, label)| (original(&label.original), *item)).collect();
    if files.len() < 2 {
        return files.len();
    }
    let code: Vec<Vec<u8>> = files.values().map(|item| listing.peek(item)).collect();
    let parts =
        Parts::new(files.keys().map(String::as_str).zip(code.iter().map(Vec::as_slice)), languages);
    parts.entries.len() + files.keys().filter(|name| names::extension(name) == "zip").count()
}

/// Where a name has more than two numbers in a row, finds the two that are ids. Returns warnings.
fn choose_splits(uploads: &mut [Upload]) -> Vec<String> {
    let all: Vec<Vec<Label>> =
        uploads.iter().map(|(item, label)| splits(item.name(), label)).collect();
    let plain: Vec<&Label> = all.iter().filter(|splits| splits.len() == 1).flatten().collect();
    let owners: HashMap<&str, &str> =
        plain.iter().map(|label| (&*label.id, &*label.name)).collect();
    let mut files: Vec<&Label> = plain.into_iter().filter(|label| label.sequence > 0).collect();
    files.sort_by_key(|label| label.sequence);
    let typical = files.get(files.len() / 2).copied();

    let mut guesses = Vec::new();
    for ((item, label), splits) in uploads.iter_mut().zip(&all) {
        let owner = |split: &Label| owners.get(&*split.id).copied();
        if let Some(known) = splits.iter().find(|split| owner(split) == Some(&split.name)) {
            label.clone_from(known);
            continue;
        }
        // A student's own file name must not claim another's id.
        let free = splits.iter().filter(|split| owner(split).is_none());
        let best =
            free.min_by(|one, other| oddness(one, typical).total_cmp(&oddness(other, typical)));
        label.clone_from(best.unwrap_or(&splits[0]));
        if splits.len() > 1 && (typical.is_none() || *label != splits[0]) {
            guesses.push(format!("{} for {}", label.id, item.name()));
        }
    }
    let warning = format!(
        "some names hold several numbers that could be the Canvas id; took {}",
        text::some_of(&guesses)
    );
    if guesses.is_empty() { Vec::new() } else { vec![warning] }
}

/// The readings of the first row of numbers that holds two ids, which have no leading zero. Never
/// empty.
fn splits(file_name: &str, first: &Label) -> Vec<Label> {
    let mut found = Vec::new();
    let mut next = Some(first.clone()).filter(|label| !label.name.is_empty());
    for _ in 0..MOST_SPLITS {
        let Some(label) = next.take() else { break };
        if label.late {
            found.push(label);
            break;
        }
        let (before, rest) = file_name.split_at(label.name.len() + 1 + label.id.len());
        if !label.id.starts_with('0') && !rest.starts_with("_0") {
            found.push(label);
        }
        next = names::parse_among(rest, |system| system == System::Canvas)
            .filter(|later| later.name.is_empty() || found.is_empty())
            .map(|later| Label { name: format!("{before}{}", later.name), ..later });
    }
    if found.is_empty() { vec![first.clone()] } else { found }
}

/// How unlike the rest of the download a reading is. File ids say most, since those of one
/// assignment were given out at about the same time.
fn oddness(split: &Label, typical: Option<&Label>) -> f64 {
    let Some(typical) = typical else {
        let is_likely = split.id.len() > 2 && split.sequence.to_string().len() >= split.id.len();
        return if is_likely { 0.0 } else { 1.0 };
    };
    let ratio =
        if split.sequence == 0 { 1.0 } else { split.sequence as f64 / typical.sequence as f64 };
    4.0 * ratio.ln().abs() + split.id.len().abs_diff(typical.id.len()) as f64
}
