//! A module imports only from the layers before its own, as `docs/architecture.md` lists them.

use std::collections::HashMap;
use std::fs;

use regex_lite::Regex;

use crate::support::repository;

/// Each module's place in the table, read from the page so that the two cannot drift apart.
fn layers() -> HashMap<String, usize> {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let (row, name) =
        (Regex::new(r"(?m)^\| (\d+) \|([^|]+)\|").unwrap(), Regex::new(r"`(\w+)`").unwrap());
    let mut layers = HashMap::new();
    for row in row.captures_iter(&page) {
        layers.extend(
            name.captures_iter(&row[2])
                .map(|name| (name[1].to_owned(), row[1].parse::<usize>().unwrap())),
        );
    }
    layers
}

/// The modules named after `crate::`, alone or in braces.
fn imports(source: &str) -> Vec<String> {
    let (path, first) =
        (Regex::new(r"\bcrate::(\w+|\{[^;]*\})").unwrap(), Regex::new(r"[{,]\s*(\w+)").unwrap());
    let named = path.captures_iter(source).flat_map(|path| {
        let listed = first.captures_iter(&path[1]).map(|name| name[1].to_owned());
        listed.chain([path[1].to_owned()]).collect::<Vec<_>>()
    });
    named.collect()
}

#[test]
fn imports_follow_the_layers() {
    let (layers, root) = (layers(), repository("src"));
    let mut faults = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let below = path.strip_prefix(&root).unwrap().with_extension("");
        let module = below.iter().next().unwrap_or_default().to_str().unwrap();
        if path.extension().is_none_or(|extension| extension != "rs")
            || ["lib", "main"].contains(&module)
        {
            continue;
        }
        let own = layers.get(module).unwrap_or_else(|| panic!("{module} has no layer"));
        for import in imports(&fs::read_to_string(&path).unwrap()) {
            if import != module && layers.get(&import).is_some_and(|layer| layer >= own) {
                faults.push(format!("{} imports {import}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn both_forms_of_import_are_seen() {
    let found = imports("use crate::judge::Plan;\nuse crate::{files,\n text};");
    assert!(["judge", "files", "text"].iter().all(|name| found.contains(&name.to_string())));
}
