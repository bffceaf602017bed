//! Finds where a program of several files starts, and which files are compiled with it.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use regex_lite::Regex;

use super::language::{Family, Language, has_extension};
use super::paths::{file_of, folder_of, stem_of};
use super::tree::{File, Tree, Unusable};
use super::{Languages, Role, clean, companions, helpers};
use crate::program::lexer::{self, Kind, Syntax};

const USUAL_NAMES: [&[&str]; 2] =
    [&["main", "__main__"], &["solution", "sol", "solve", "index", "app"]];
const MOST_LISTED: usize = 10;

type Found<'t, 'l> = (&'t str, &'l Language);

/// The entry point among the files of `only`, or of any language. `None` where there is no source.
/// The files in `laid_over` are the problem's, and yield to the program's own unless named `main`.
pub fn find<'t, 'a>(
    tree: &'t Tree,
    languages: &'a Languages,
    only: Option<&'a Language>,
    laid_over: &[String],
) -> Result<Option<Found<'t, 'a>>, Unusable> {
    let language_of = |name: &str| match only {
        Some(language) => Some(language).filter(|language| language.owns(Path::new(name))),
        None => languages.by_extension(Path::new(name)),
    };
    let mut found: Vec<Found> =
        tree.keys().filter_map(|name| Some((name.as_str(), language_of(name)?))).collect();
    if found.len() <= 1 {
        return Ok(found.pop());
    }
    let all: Vec<_> = found.iter().map(|&(name, _)| (name, tree[name].text())).collect();
    prefer(&mut found, |&(name, _)| !tree[name].text().trim().is_empty());
    prefer(&mut found, |&(name, language)| {
        language.traits.family != Family::Shell || stem_of(name) == "main"
    });
    let mut patterns = Patterns::default();
    prefer(&mut found, |&(name, language)| patterns.may_start(tree, name, language));
    prefer(&mut found, |&(name, language)| !patterns.serves_build(name, language));
    let used = used_by_others(tree, &found);
    prefer(&mut found, |&(name, _)| !used.contains(name));
    if found.iter().all(|&(name, language)| !patterns.may_start(tree, name, language)) {
        // The compiler says best that there is no `main`.
        return Ok(found.first().copied());
    }
    // The problem's own `main` may leave the reading to the program.
    if laid_over.is_empty() {
        let mut names = found.iter().map(|&(name, _)| name).collect();
        helpers::drop_helpers(&mut names, &all);
        let names = BTreeSet::from_iter(names);
        found.retain(|(name, _)| names.contains(name));
    }
    for names in USUAL_NAMES {
        let is_usual = |stem: &str| names.contains(&&*stem.to_lowercase());
        prefer(&mut found, |&(name, _)| is_usual(stem_of(name)));
        // A file that is sent again becomes `Main-1` or `Main (1)`.
        let is_mark = |c: char| c.is_ascii_digit() || "- ()".contains(c);
        prefer(&mut found, |&(name, _)| is_usual(stem_of(name).trim_end_matches(is_mark)));
        prefer(&mut found, |&(name, _)| laid_over.iter().all(|other| other != name));
    }
    if found.iter().all(|(_, language)| language.traits.guard.is_some()) {
        prefer(&mut found, |&(name, language)| {
            patterns.matches(language.traits.guard.as_deref(), tree[name].text())
        });
    }
    let is_copy = |one: &str, other: &str| {
        folder_of(one) == folder_of(other) && tree[one].bytes == tree[other].bytes
    };
    if found.windows(2).all(|pair| is_copy(pair[0].0, pair[1].0)) {
        return Ok(found.into_iter().min_by_key(|(name, _)| name.len()));
    }
    Err(ambiguous(found.iter().map(|&(name, _)| name)))
}

/// The entry point among source files that are held in memory, each with its path.
pub fn entry_among(sources: &[(&str, &str)], languages: &Languages) -> Option<String> {
    let file = |text: &str| File::source(clean::source(text.as_bytes()));
    let tree = sources.iter().map(|&(path, text)| (path.to_owned(), file(text))).collect();
    find(&tree, languages, None, &[]).ok()?.map(|(name, _)| name.to_owned())
}

/// Keeps those that `better` accepts, unless that would leave none.
pub fn prefer<T>(found: &mut Vec<T>, better: impl FnMut(&T) -> bool) {
    let accepted: Vec<bool> = found.iter().map(better).collect();
    if accepted.contains(&true) {
        let mut accepted = accepted.into_iter();
        found.retain(|_| accepted.next() == Some(true));
    }
}

fn ambiguous<'a>(names: impl Iterator<Item = &'a str>) -> Unusable {
    Unusable(format!(
        "the entry point could be any of {}; keep one of them, or name it `main`",
        listed(names)
    ))
}

pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let list = names.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

/// The scripts that another one imports.
fn used_by_others<'a>(tree: &Tree, found: &[Found<'a, '_>]) -> BTreeSet<&'a str> {
    let scripts = || found.iter().filter(|(_, language)| language.traits.main.is_none());
    let mut imported = BTreeSet::new();
    for &(name, _) in scripts() {
        let lines = tree[name].text().lines().filter(|line| companions::is_import(line));
        // In `from a import b`, `b` is more often a function than a file.
        let modules = lines.map(|line| match line.split_once(" import ") {
            Some((module, _)) if !module.ends_with('.') => module,
            _ => line,
        });
        let words = modules
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
        imported.extend(words.filter(|&word| word != stem_of(name)));
    }
    scripts().map(|&(name, _)| name).filter(|name| imported.contains(stem_of(name))).collect()
}

/// `entry` and the files to compile with it: not other programs, tests, or what is `#include`d.
pub fn sources(tree: &Tree, entry: &str, language: &Language) -> Vec<String> {
    let mut patterns = Patterns::default();
    let included =
        tree.values().flat_map(|file| companions::included(file.text(), Role::Submission));
    let included: BTreeSet<String> = included.map(|name| file_of(&name).to_owned()).collect();
    let belongs = |name: &&String| {
        let path = Path::new(name);
        *name != entry
            && (language.owns(path) || has_extension(path, &language.traits.links_with))
            && !included.contains(file_of(name))
            && (language.traits.family != Family::Go || folder_of(name) == folder_of(entry))
            && !patterns.serves_build(name, language)
            && !(language.traits.main.is_some() && patterns.may_start(tree, name, language))
    };
    [entry.to_owned()].into_iter().chain(tree.keys().filter(belongs).cloned()).collect()
}

/// The table's patterns, each compiled once.
#[derive(Default)]
struct Patterns<'a>(HashMap<&'a str, Regex>);

impl<'a> Patterns<'a> {
    fn matches(&mut self, pattern: Option<&'a str>, text: &str) -> bool {
        pattern.is_some_and(|pattern| {
            let compile = || Regex::new(pattern).expect("the table's patterns are valid");
            self.0.entry(pattern).or_insert_with(compile).is_match(text)
        })
    }

    fn serves_build(&mut self, name: &str, language: &'a Language) -> bool {
        helpers::is_test(name) || self.matches(language.traits.not_entry.as_deref(), name)
    }

    fn may_start(&mut self, tree: &Tree, name: &str, language: &'a Language) -> bool {
        let Some(main) = &language.traits.main else { return true };
        let text = tree[name].text();
        if !text.contains("main") {
            return false;
        }
        let tokens = lexer::tokens(text, Syntax::of_file(name));
        let code = tokens.iter().filter(|token| token.kind != Kind::Quoted);
        let code: Vec<&str> = code.map(|token| &text[token.range.clone()]).collect();
        self.matches(Some(main), &code.join(" "))
    }
}
