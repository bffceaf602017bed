//! Finds the students of a class that is nested as `section/student/`.

use std::collections::{BTreeMap, BTreeSet};

use super::listing::Item;
use super::names;
use super::wrapper::{below, drop_strays};
use crate::base::archive::Kind;
use crate::base::text;
use crate::program::Languages;

/// Steps into the folders at the top if they are sections, and returns warnings. They are if they
/// hold a system's download. Folders that hold only folders and zips are if they are called so, or
/// if at least half hold several, under names that mostly occur once: the folders of students
/// share names such as `src` or `ex1`.
pub fn flatten(items: &mut Vec<Item>, languages: &Languages) -> Vec<String> {
    let programs = || items.iter().filter(|item| item.may_be_program(languages));
    if programs().any(|item| item.path.len() < 2 || item.is_labelled()) {
        return Vec::new();
    }
    let mut members: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for item in programs() {
        members.entry(&item.path[0]).or_default().insert(&item.path[1]);
    }
    let mut occurrences: BTreeMap<&str, usize> = BTreeMap::new();
    members.values().flatten().for_each(|name| *occurrences.entry(plain(name)).or_default() += 1);
    let is_packed = |item: &Item| item.path.len() > 2 || names::extension(item.name()) == "zip";
    let has_several = |names: &&BTreeSet<&str>| {
        names.len() > 1 && !names.iter().any(|name| names::is_program_part(name))
    };
    let repeated = |&&number: &&usize| number > 1;
    let are_downloads = members.values().flatten().all(|name| names::parse(name).is_some());
    let have_own_names = members.values().filter(has_several).count() * 2 >= members.len()
        && occurrences.values().filter(repeated).count() * 3 < occurrences.len();
    let are_called_so = members.keys().all(|name| {
        let mut words = name.split(|c: char| !c.is_alphabetic());
        words.any(|word| ["section", "sec"].contains(&word.to_lowercase().as_str()))
    }) && !members.values().flatten().any(|name| names::is_program_part(name));
    if members.len() < 2
        || !(are_downloads || programs().all(is_packed) && (are_called_so || have_own_names))
    {
        return Vec::new();
    }

    let sections: Vec<String> = members.keys().map(|&section| section.to_owned()).collect();
    let namesakes: BTreeSet<String> = (occurrences.iter())
        .filter(|(_, number)| repeated(number) && !are_downloads)
        .map(|(&name, _)| name.to_owned())
        .collect();
    let is_inside =
        |item: &mut Item| item.path.first().is_some_and(|top| sections.binary_search(top).is_ok());
    let mut inside: Vec<Item> = items.extract_if(.., is_inside).collect();
    for item in &mut inside {
        if item.path.get(1).is_some_and(|name| namesakes.contains(plain(name))) {
            item.path[1] = format!("{}-{}", item.path[0], item.path[1]);
        }
    }
    items.retain(|item| item.kind != Kind::Folder || item.escape.is_some());
    items.extend(below(&inside));
    let mut warnings = drop_strays(items);
    warnings.push(format!(
        "took {} for sections, with a student for each folder or zip in them; \
         if they are students, say --layout plain",
        text::some_of(&sections)
    ));
    warnings
}

fn plain(name: &str) -> &str {
    name.strip_suffix(".zip").unwrap_or(name)
}
