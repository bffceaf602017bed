//! Works out which files are whose.

use std::collections::{BTreeMap, HashMap};

use super::listing::{Item, Listing};
use super::names::{self, Label};
use super::{Submission, canvas, is_source};
use crate::base::archive::Kind;
use crate::base::text;
use crate::base::units::KIB;
use crate::program::Languages;
use crate::result::class::{Person, System};

const LARGEST_NOTES: u64 = 256 * KIB;

/// Takes the listing's items and deals them out, in order of id.
pub fn students(
    listing: &mut Listing,
    languages: &Languages,
    warnings: &mut Vec<String>,
) -> Vec<Submission> {
    let mut tops: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    for item in std::mem::take(&mut listing.items) {
        tops.entry(item.path[0].clone()).or_default().push(item);
    }
    let mut labels = names::parse_all(tops.keys().map(String::as_str));
    warnings.extend(canvas::settle(&mut labels, &tops, listing, languages));
    let attempts = name_blackboard_authors(&mut labels, &tops, listing);

    let mut by_id: HashMap<String, Submission> = HashMap::new();
    for ((top, items), label) in tops.into_iter().zip(labels) {
        let who = match &label {
            Some(Label { id, name, system, .. }) => {
                let name = if name.is_empty() { id } else { name };
                Person { id: id.clone(), name: name.clone(), system: Some(*system) }
            }
            None => plain_person(&top, &items, languages),
        };
        let empty =
            Submission { who: who.clone(), late: false, items: Vec::new(), notes: Vec::new() };
        let submission = by_id.entry(who.id.clone()).or_insert(empty);
        let times = attempts.get(&who.id).map_or(&[][..], Vec::as_slice);
        match label {
            Some(label)
                if label.system == System::Blackboard && times.last() != Some(&label.sequence) =>
            {
                submission.notes = vec![format!("graded the last of {} attempts", times.len())];
            }
            label => submission.add(items, label),
        }
    }
    let mut all: Vec<Submission> = by_id.into_values().collect();
    all.sort_by(|one, other| text::natural_order(&one.who.id, &other.who.id));
    all
}

impl Submission {
    fn add(&mut self, items: Vec<Item>, label: Option<Label>) {
        self.late |= label.as_ref().is_some_and(|label| label.late);
        for mut item in items {
            let is_folder = item.path.len() > 1 || item.kind == Kind::Folder;
            if item.kind == Kind::Link && !is_folder {
                item.escape = Some(format!("the link {}", item.name()));
            }
            match &label {
                _ if is_folder => drop(item.path.remove(0)),
                Some(label) => item.path[0].clone_from(&label.original),
                None => {}
            }
            // A system's prefix hides junk from the listing.
            if item.escape.is_some()
                || !(item.name().is_empty() || super::listing::is_junk(item.name(), false))
            {
                self.items.push((item, label.as_ref().map_or(0, |label| label.sequence)));
            }
        }
    }
}

/// Cuts the assignment from each Blackboard id. Returns the times of each id's attempts, in order.
fn name_blackboard_authors(
    labels: &mut [Option<Label>],
    tops: &BTreeMap<String, Vec<Item>>,
    listing: &Listing,
) -> HashMap<String, Vec<u64>> {
    let mut authors: BTreeMap<String, Option<(String, String)>> = BTreeMap::new();
    for (label, items) in labels.iter().zip(tops.values()) {
        let Some(label) = label.as_ref().filter(|label| label.system == System::Blackboard) else {
            continue;
        };
        let author = authors.entry(label.id.clone()).or_default();
        if label.original.is_empty() && items[0].size <= LARGEST_NOTES {
            let notes = text::decode(&listing.read(&items[0]).unwrap_or_default());
            let stated = names::blackboard_author(&notes)
                .filter(|(_, user)| label.id.ends_with(&format!("_{user}")));
            *author =
                stated.map(|(name, user)| (name.to_owned(), user.to_owned())).or(author.take());
        }
    }
    // Both parts may hold underscores, so only the notes or a shared prefix can tell where to cut.
    let stated = authors.iter().find_map(|(both, author)| both.strip_suffix(&author.as_ref()?.1));
    let shared =
        names::common_prefix(&authors.keys().map(String::as_str).collect::<Vec<_>>(), &['_']);
    let assignment = stated.unwrap_or(shared);
    let mut attempts: HashMap<String, Vec<u64>> = HashMap::new();
    for label in labels.iter_mut().flatten().filter(|label| label.system == System::Blackboard) {
        let user = label.id.strip_prefix(assignment).filter(|_| !assignment.is_empty());
        let user = user.or(label.id.rsplit('_').next()).unwrap_or(&label.id).to_owned();
        (label.name, label.id) = authors[&label.id].clone().unwrap_or((String::new(), user));
        let times = attempts.entry(label.id.clone()).or_default();
        if let Err(at) = times.binary_search(&label.sequence) {
            times.insert(at, label.sequence);
        }
    }
    attempts
}

/// A folder's name, or a file's without its extension.
fn plain_person(top: &str, items: &[Item], languages: &Languages) -> Person {
    let stem = match items {
        [Item { kind: Kind::Folder, .. }, ..] => top,
        [item, ..] if item.path.len() > 1 => top,
        // The dot in an executable `first.last` starts no extension.
        [Item { kind: Kind::File { executable: true }, .. }]
            if !has_known_extension(top, languages) =>
        {
            top
        }
        _ => {
            let stem = top.rsplit_once('.').map_or(top, |(stem, _)| stem);
            let is_double = stem.ends_with(".tar")
                || names::extension(top) == "txt" && is_source(stem, languages);
            stem.rsplit_once('.').filter(|_| is_double).map_or(stem, |(stem, _)| stem)
        }
    };
    Person { id: stem.to_owned(), name: stem.to_owned(), system: None }
}

fn has_known_extension(file_name: &str, languages: &Languages) -> bool {
    is_source(file_name, languages)
        || super::unpack::is_set_aside(file_name)
        || ["zip", "txt", "exe", "out"].contains(&names::extension(file_name).as_str())
}
