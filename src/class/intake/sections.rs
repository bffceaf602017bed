//! Finds the students of a class that is nested as `section/student/` or `section/student.c`.

use std::collections::{BTreeMap, BTreeSet};

use super::claims::Claims;
use super::listing::{Item, Listing};
use super::names;
use super::wrapper::{below, drop_strays};
use crate::base::archive::Kind;
use crate::base::text;
use crate::program::{Languages, Outline};

/// Of one student. A folder with more loose programs than this, under names of their own, is a section.
const MOST_PROGRAMS: usize = 3;

/// Steps into the folders at the top if they are sections, and returns warnings. They are if they
/// hold a system's download. Folders that hold only folders and zips are if they are called so, or
/// if at least half hold several, under names that mostly occur once: the folders of students
/// share names such as `src` or `ex1`. Loose files count as folders do if each is a program of its
/// own that no problem asks for.
pub fn flatten(listing: &mut Listing, claims: &Claims, languages: &Languages) -> Vec<String> {
    let items = &listing.items;
    let programs = || items.iter().filter(|item| item.may_be_program(languages));
    if programs().any(|item| item.path.len() < 2 || item.is_labelled()) {
        return Vec::new();
    }
    let mut members: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for item in programs() {
        members.entry(&item.path[0]).or_default().insert(&item.path[1]);
    }
    let mut occurrences: BTreeMap<&str, usize> = BTreeMap::new();
    members
        .values()
        .flatten()
        .for_each(|name| *occurrences.entry(id_of(name, languages)).or_default() += 1);
    let is_packed = |item: &Item| item.path.len() > 2 || names::is_archive(item.name());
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
    let is_exercise =
        |name: &&str| claims.is_exercise(name) || claims.is_exercise(id_of(name, languages));
    if members.len() < 2
        || !(are_downloads || are_called_so || have_own_names)
        || members.values().flatten().any(is_exercise)
    {
        return Vec::new();
    }
    let mut loose: BTreeMap<&str, Vec<(String, &Item)>> = BTreeMap::new();
    for item in programs().filter(|item| !are_downloads && !is_packed(item)) {
        loose.entry(&item.path[0]).or_default().push((item.name().to_owned(), item));
    }
    let are_programs = |files: &Vec<(String, &Item)>| {
        let sources = listing.sources(files.iter().cloned(), languages);
        let outline = Outline::new(&sources, languages);
        // A file that does not compile or has no `main` is still a student's.
        !sources.keys().any(|name| claims.holds(name))
            && (are_called_so || outline.programs().len() * 2 > sources.len())
            && sources.keys().all(|name| outline.needed_by([name.as_str()]).len() == 1)
    };
    // Students' own folders may be named after their section, and hold files of one name.
    let mostly_recur = occurrences.values().filter(repeated).count() * 2 >= occurrences.len();
    if !loose.is_empty() && mostly_recur || !loose.values().all(are_programs) {
        return Vec::new();
    }
    // Students who each send a few programs look the same, unless the names say otherwise.
    let are_many = members.values().all(|names| names.len() > MOST_PROGRAMS);
    if !loose.is_empty() && !are_called_so && !are_many {
        let example = members.values().flatten().copied().next().unwrap_or_default();
        return vec![format!(
            "took {} for students with several programs each; if they are sections and {example} \
             is a student's, put `section` in their names, or grade each folder by itself",
            text::some_of(&Vec::from_iter(members.keys()))
        )];
    }

    let sections: Vec<String> = members.keys().map(|&section| section.to_owned()).collect();
    let namesakes: BTreeSet<String> = (occurrences.iter())
        .filter(|(_, number)| repeated(number) && !are_downloads)
        .map(|(&name, _)| name.to_owned())
        .collect();
    let items = &mut listing.items;
    let is_inside =
        |item: &mut Item| item.path.first().is_some_and(|top| sections.binary_search(top).is_ok());
    let mut inside: Vec<Item> = items.extract_if(.., is_inside).collect();
    for item in &mut inside {
        if item.path.get(1).is_some_and(|name| namesakes.contains(id_of(name, languages))) {
            item.path[1] = format!("{}-{}", item.path[0], item.path[1]);
        }
    }
    items.retain(|item| item.kind != Kind::Folder || item.escape.is_some());
    items.extend(below(&inside));
    let mut warnings = drop_strays(items);
    warnings.push(format!(
        "took {} for sections, with a student for each file or folder in them; \
         if they are students, say --layout plain",
        text::some_of(&sections)
    ));
    warnings
}

/// The id that a file or folder gives its student.
fn id_of<'a>(name: &'a str, languages: &Languages) -> &'a str {
    let is_file = names::is_archive(name) || names::is_source(name, languages);
    let stem = name.rsplit_once('.').filter(|_| is_file).map_or(name, |(stem, _)| stem);
    stem.strip_suffix(".tar").unwrap_or(stem)
}
