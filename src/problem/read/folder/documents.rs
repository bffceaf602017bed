//! Tells documents from cases in a pair of folders such as `in/` and `out/`, where a case may have
//! any name: a converter is tested with `in/a.md` and `out/a.html`.

use std::collections::HashSet;

use super::layout::{self, Layout, Named, Role};

const EXTENSIONS: &str = "md rst tex pdf png jpg jpeg svg gif desc hint interaction";
const TITLES: [&str; 4] = ["readme", "license", "licence", "makefile"];

/// Whether a file's name says that it is for people or for another tool.
pub fn is_document(name: &str) -> bool {
    let extension = layout::extension(name);
    EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known)) || has_title(name)
}

fn has_title(name: &str) -> bool {
    TITLES.iter().any(|title| layout::after(layout::last(name), title).is_some())
}

/// The documents in such folders that are part of no case. One is part of a case if no plain file
/// beside it has its name, and it or another with its extension has a partner in the other folder.
pub fn in_sides<'a>(
    layout: &Layout,
    names: impl Iterator<Item = &'a str> + Clone,
) -> HashSet<&'a str> {
    let looks_like_one = |name: &str| is_document(name) && !layout::names_its_role(name);
    if !names.clone().any(looks_like_one) {
        return HashSet::new();
    }
    // Whether a file is an input, and the name of its case.
    let slot = |named: Named| {
        (named.role == Role::Input, layout::input_key(&named.key).unwrap_or(named.key))
    };
    let (documents, plain): (Vec<_>, Vec<_>) = (names.map(|name| (name, layout.name(name))))
        .filter(|(_, named)| named.side.is_some() && named.role != Role::Settings)
        .map(|(name, named)| (name, slot(named)))
        .partition(|(name, _)| looks_like_one(name));
    let taken: HashSet<_> = plain.iter().map(|(_, slot)| slot).collect();
    let filled: HashSet<_> = documents.iter().chain(&plain).map(|(_, slot)| slot).collect();
    let has_partner =
        |(is_input, case): &(bool, String)| filled.contains(&(!is_input, case.clone()));
    let kinds: HashSet<_> = (documents.iter())
        .filter(|(name, slot)| !taken.contains(slot) && has_partner(slot) && !has_title(name))
        .map(|(name, slot)| (slot.0, layout::extension(name)))
        .collect();
    let is_part_of_case = |name: &str, slot: &(bool, String)| {
        let is_like_others = !has_title(name) && kinds.contains(&(slot.0, layout::extension(name)));
        !taken.contains(slot) && (has_partner(slot) || is_like_others)
    };
    let left_out = documents.iter().filter(|(name, slot)| !is_part_of_case(name, slot));
    left_out.map(|&(name, _)| name).collect()
}
