//! Finds which of a program's source files can start it, which use which, and so which are compiled
//! with an entry point.
//!
//! Nothing here guesses which of several entry points is meant. The judge tries them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use globset::GlobBuilder;

use super::lexer::{self, Syntax};
use super::naming::{included, is_import, pascal_units, words};
use super::reader;
use super::tree::{Tree, Unusable};
use crate::base::reachable;
use crate::base::text::paths::{file_of, folder_of, has_extension, stem_of};
use crate::base::text::pattern::{Pattern, regex};
use crate::base::text::{natural_order, some_of};
use crate::program::languages::{Family, Language, Languages};

const TYPE_WORDS: [&str; 5] = ["class", "interface", "enum", "record", "object"];

regex!(TEST = r"(?i)(^|/)(tests?[/_.]|setup\.py$|conftest\.py$)|[_.]tests?\.");
regex!(BUILDS = r"\s(gcc|g \+\+|clang|c?make|javac|cargo|rustc)\s");

/// The source files of a tree, by path.
pub struct Outline<'a> {
    pub(in crate::program) units: BTreeMap<&'a str, Unit<'a>>,
}

pub(in crate::program) struct Unit<'a> {
    pub bytes: &'a [u8],
    /// A header has no language.
    pub language: Option<&'a Language>,
    /// The file has a `main` function, or is a script that does something.
    pub can_start: bool,
    /// The file serves the tests or the build.
    pub is_auxiliary: bool,
    /// The file has a guard such as Python's `__main__`, which says that it is meant to be run.
    pub has_guard: bool,
    /// Another file that is no test imports or includes it.
    pub is_imported: bool,
    uses: BTreeSet<&'a str>,
    /// Those of `uses` that it imports, includes, or names as a class.
    imports: BTreeSet<&'a str>,
}

/// A name by which one file can refer to another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    File(String),
    Module(String),
    /// A function, variable or class.
    Symbol(String),
}

impl<'a> Outline<'a> {
    /// The files may be as they were saved, in any encoding.
    pub fn new(tree: &'a Tree, languages: &'a Languages) -> Self {
        let mut units = BTreeMap::new();
        let mut providers: HashMap<Name, Vec<&str>> = HashMap::new();
        let mut wants = Vec::new();
        for (path, file) in tree.iter().filter(|(path, _)| languages.is_source(path)) {
            let text = reader::decode_source(&file.bytes, languages.encoding).text;
            let code = lexer::spaced(&text, Syntax::of_file(path));
            let unit = Unit::new(path, &file.bytes, &code, languages);
            let (provided, wanted) = names(path, &text, &code, unit.language);
            provided.into_iter().for_each(|name| providers.entry(name).or_default().push(path));
            wants.push((path.as_str(), wanted));
            units.insert(path.as_str(), unit);
        }
        let mut outline = Self { units };
        for (path, wanted) in wants {
            for name in &wanted {
                // Exercises in folders of their own often use the same names.
                let nearness = |other: &str| {
                    let folders = folder_of(other).split_terminator('/').zip(path.split('/'));
                    folders.take_while(|(a, b)| a == b).count()
                };
                let others = providers.get(name).into_iter().flatten().copied();
                let can_provide = |other: &&str| outline.can_provide(other, name);
                for other in best(others.filter(can_provide).collect(), nearness) {
                    outline.connect(path, other, name);
                }
            }
        }
        outline
    }

    /// A file with a `main` cannot be linked into another program, except in Java.
    fn can_provide(&self, path: &str, name: &Name) -> bool {
        let unit = &self.units[path];
        !matches!(name, Name::Symbol(_)) || !unit.can_start || unit.family() == Some(Family::Java)
    }

    /// Notes that `path` refers to `other` by `name`.
    fn connect(&mut self, path: &'a str, other: &'a str, name: &Name) {
        let (user, used) = (&self.units[path], &self.units[other]);
        let is_other_family = used.language.is_some() && user.family() != used.family();
        let is_shell = user.family() == Some(Family::Shell);
        let is_import = !matches!(name, Name::Symbol(_)) && !user.is_auxiliary;
        // A header stands for the files that implement it.
        let implements = used.language.is_none() && user.language.is_some() && !user.can_start;
        if is_other_family {
            self.units.entry(path).and_modify(|user| user.is_auxiliary |= is_shell);
        } else if path != other {
            let is_by_name = !matches!(name, Name::Symbol(word) if word != stem_of(other));
            self.units.entry(path).and_modify(|user| {
                user.uses.insert(other);
                user.imports.extend(is_by_name.then_some(other));
            });
            self.units.entry(other).and_modify(|used| {
                used.is_imported |= is_import;
                used.uses.extend(implements.then_some(path));
                used.imports.extend(implements.then_some(path));
            });
        }
    }

    /// The files that can start a program, without tests, build scripts and what another imports.
    pub fn programs(&self) -> Vec<&'a str> {
        let is_program = |path: &&str| {
            let unit = &self.units[path];
            let is_marked_main = unit.has_guard && is_main(path);
            unit.can_start && !unit.is_auxiliary && (!unit.is_imported || is_marked_main)
        };
        self.units.keys().copied().filter(is_program).collect()
    }

    /// Whether `path` is imported or included by one of the `users`.
    pub fn is_imported_by(&self, users: &BTreeSet<&str>, path: &str) -> bool {
        users.iter().filter_map(|user| self.units.get(user)).any(|it| it.imports.contains(path))
    }

    /// The files in `start`, and all that they use at any remove.
    pub fn needed_by(&self, start: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        reachable(start, |path| self.units.get(path).into_iter().flat_map(|it| &it.uses).copied())
    }
}

impl<'a> Unit<'a> {
    fn new(path: &str, bytes: &'a [u8], code: &str, languages: &'a Languages) -> Self {
        let language = languages.by_extension(Path::new(path));
        let traits = language.map(|language| &language.traits);
        let fits = |pattern: Option<&Pattern>, text| pattern.map(|pattern| pattern.is_match(text));
        let is_shell = traits.is_some_and(|traits| traits.family == Family::Shell);
        Self {
            bytes,
            language,
            can_start: !code.trim().is_empty()
                && traits.is_some_and(|traits| fits(traits.main.as_ref(), code) != Some(false)),
            is_auxiliary: TEST.is_match(path)
                || (is_shell && BUILDS.is_match(code))
                || traits.and_then(|traits| fits(traits.not_entry.as_ref(), path)) == Some(true),
            has_guard: traits.and_then(|traits| fits(traits.guard.as_ref(), code)) == Some(true),
            is_imported: false,
            uses: BTreeSet::new(),
            imports: BTreeSet::new(),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    pub fn family(&self) -> Option<Family> {
        self.language.map(|language| language.traits.family)
    }
}

/// The names by which others can refer to a file, and those by which it refers to others.
fn names(
    path: &str,
    text: &str,
    code: &str,
    language: Option<&Language>,
) -> (Vec<Name>, Vec<Name>) {
    let mut provided = vec![Name::File(file_of(path).to_lowercase())];
    let file = |path: &str| Name::File(file_of(path).to_lowercase());
    let mut wanted: Vec<Name> = included(text, false).iter().map(|path| file(path)).collect();
    match language.map_or(Family::C, |language| language.traits.family) {
        Family::C | Family::Java | Family::Go | Family::Kotlin | Family::CSharp => {
            let own = defined(code);
            let others: HashSet<&str> =
                code.split_whitespace().filter(|word| !own.contains(word)).collect();
            wanted.extend(others.into_iter().map(|word| Name::Symbol(word.to_owned())));
            let own = own.into_iter().filter(|_| language.is_some());
            provided.extend(own.map(|word| Name::Symbol(word.to_owned())));
        }
        Family::Shell => {
            let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            wanted.extend(lines.flat_map(words).map(file));
        }
        Family::Pascal => {
            wanted.extend(pascal_units(code).map(|unit| Name::Module(unit.to_lowercase())));
            provided.push(Name::Module(stem_of(path).to_lowercase()));
        }
        Family::Plain | Family::Rust | Family::Haskell => {
            // In `from a import b`, `b` is more often a function than a file.
            let modules = text.lines().filter(|line| is_import(line)).map(|line| {
                match line.split_once(" import ") {
                    Some((module, _)) if module.contains("from ") && !module.ends_with('.') => {
                        module
                    }
                    _ => line,
                }
            });
            let words = modules
                .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
            wanted.extend(words.map(|word| Name::Module(word.to_owned())));
            provided.push(Name::Module(stem_of(path).to_owned()));
        }
    }
    (provided, wanted)
}

/// The functions, classes and initialised variables at the top level of code with braces.
fn defined(code: &str) -> HashSet<&str> {
    let (mut names, mut depth, mut pending) = (HashSet::new(), 0usize, None);
    for (before, word) in code.split_whitespace().zip(code.split_whitespace().skip(1)) {
        match word {
            "}" => depth = depth.saturating_sub(1),
            "{" | "=" => {
                names.extend(pending.take().or((word == "=" && depth == 0).then_some(before)));
                depth += usize::from(word == "{");
            }
            _ if depth > 0 => {}
            ";" => pending = None,
            "(" | "[" => pending = pending.or(Some(before)),
            _ if TYPE_WORDS.contains(&before) => pending = Some(word),
            _ => {}
        }
    }
    names
}

/// Whether a file is named `main`, also with the number that it gets when it is sent again, as in
/// `Main (1).java`.
pub(in crate::program) fn is_main(path: &str) -> bool {
    let stem = stem_of(path).trim_end_matches(|c: char| c.is_ascii_digit() || "- ()".contains(c));
    ["main", "__main__"].iter().any(|main| main.eq_ignore_ascii_case(stem))
}

/// Keeps those of `all` that have the highest rank.
pub(in crate::program) fn best<T: Copy, R: Ord>(all: Vec<T>, rank: impl Fn(T) -> R) -> Vec<T> {
    let ranks: Vec<R> = all.iter().map(|&one| rank(one)).collect();
    let highest = ranks.iter().max();
    all.into_iter()
        .zip(&ranks)
        .filter(|&(_, rank)| Some(rank) == highest)
        .map(|(one, _)| one)
        .collect()
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EntryPoint {
    /// Its path among the program's files.
    pub file: String,
    /// The candidate that led to it, where there were several.
    pub candidate: Option<String>,
    /// The other programs among the files.
    pub passed_over: Vec<String>,
}

impl EntryPoint {
    pub(in crate::program) fn only(file: &str) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }
}

/// The files at which a program may start. Of two that do equally well, the earlier is taken.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    pub(in crate::program) programs: Vec<String>,
    /// These can start too, but one of the programs uses them, so no warning names them.
    pub(in crate::program) parts: Vec<String>,
    /// Whether the first stands out by its name, so that it can be taken where none can be tried.
    pub has_favourite: bool,
}

impl Candidates {
    pub const MOST_TRIED: usize = 16;

    pub(in crate::program) fn only(file: &str) -> Self {
        Self { programs: vec![file.to_owned()], parts: Vec::new(), has_favourite: true }
    }

    pub(in crate::program) fn first(&self) -> &str {
        &self.programs[0]
    }

    pub fn all(&self) -> Vec<&str> {
        self.programs.iter().chain(&self.parts).map(String::as_str).collect()
    }

    /// Puts a later upload before an earlier one, since it may be a new attempt.
    pub(in crate::program) fn prefer_later(&mut self, uploads: &BTreeMap<String, u64>) {
        let favourite = self.first().to_owned();
        self.programs.sort_by_key(|file| Reverse(uploads.get(file)));
        self.has_favourite &= self.first() == favourite;
    }

    /// Says that none of them can be chosen.
    pub fn ambiguity(&self) -> Unusable {
        Unusable(format!(
            "the entry point could be any of {}; name it `main`, or choose with --entry",
            some_of(&self.programs)
        ))
    }
}

impl<'a> Outline<'a> {
    /// The candidates among the files that are wanted, or `None` where none of those is source.
    /// The files in `laid_over` are the problem's. Their `main` wins, and the rest of them yield.
    pub(in crate::program) fn candidates(
        &self,
        is_wanted: &dyn Fn(&str) -> bool,
        laid_over: &[String],
    ) -> Option<Candidates> {
        let sources = self.units.iter().filter(|(_, unit)| unit.language.is_some());
        let sources: Vec<&str> =
            sources.map(|(&path, _)| path).filter(|it| is_wanted(it)).collect();
        let programs = self.programs();
        // Where there is no program, the compiler says best what the nearest thing to one lacks.
        let nearest = best(sources.clone(), |path| {
            let unit = &self.units[path];
            (
                programs.binary_search(&path).is_ok(),
                !unit.is_blank(),
                !unit.is_auxiliary,
                unit.can_start,
            )
        });
        let mut found = best(nearest, |path| {
            let is_given = laid_over.iter().any(|given| given == path);
            (is_given && is_main(path), !is_given)
        });
        let standing = |path: &str| {
            let is_shell = self.units[path].family() == Some(Family::Shell);
            (!is_main(path), is_shell, is_main(path).then(|| path.matches('/').count()))
        };
        let order = |path: &str| (standing(path), path.matches('/').count(), path.len());
        found.sort_by(|a, b| order(a).cmp(&order(b)).then_with(|| natural_order(a, b)));
        let mut seen = HashSet::new();
        found.retain(|path| seen.insert((folder_of(path), self.units[path].bytes)));

        let &first = found.first()?;
        let start = &self.units[first];
        // A problem's `run` that names its own Java class starts none of these.
        let is_moot = start.family() == Some(Family::Java)
            && start.language.is_some_and(|it| !it.uses("class"));
        if !start.can_start || is_moot {
            return Some(Candidates::only(first));
        }
        // A scratch file that imports the solution must not hide it.
        let is_part = |path: &&str| {
            let unit = &self.units[path];
            unit.can_start
                && unit.is_imported
                && !unit.is_auxiliary
                && (unit.has_guard || is_main(path))
                && laid_over.is_empty()
                && !found.contains(path)
        };
        Some(Candidates {
            has_favourite: found.get(1).is_none_or(|second| standing(first) < standing(second)),
            parts: sources.into_iter().filter(is_part).map(Into::into).collect(),
            programs: found.into_iter().map(Into::into).collect(),
        })
    }

    /// Returns `entry` and the files to compile with it, which leaves out other programs and their
    /// parts, tests, and what is included.
    pub(in crate::program) fn sources(&self, entry: &'a str, language: &Language) -> Vec<String> {
        let family = language.traits.family;
        let is_other = |path: &&str| *path != entry && self.units[path].family() == Some(family);
        let has_other_program = self.programs().iter().any(is_other);
        let needed = self.needed_by([entry]);
        // With the problem's own `run`, any class may be started.
        let takes_all = family == Family::Java && !language.uses("class");
        let belongs = |path: &&str| {
            let unit = &self.units[path];
            let is_part = match family {
                Family::C | Family::Java | Family::Kotlin if has_other_program => {
                    needed.contains(path)
                }
                Family::Go => folder_of(path) == folder_of(entry),
                _ => true,
            };
            let is_included = family == Family::C && unit.is_imported;
            let has_main = unit.can_start && family != Family::Plain && family != Family::Shell;
            *path != entry
                && (language.owns(path)
                    || has_extension(Path::new(path), &language.traits.links_with))
                && !unit.is_auxiliary
                && (takes_all || (is_part && !is_included && !has_main))
        };
        [entry]
            .into_iter()
            .chain(self.units.keys().copied().filter(belongs))
            .map(Into::into)
            .collect()
    }
}

/// Tells whether a path ends in `wanted`, with or without its extension and in any letter case.
/// `wanted` may be a glob.
pub fn entry_matcher(wanted: &str) -> impl Fn(&str) -> bool + use<> {
    let wanted = wanted.trim_start_matches("./").to_lowercase();
    let glob = GlobBuilder::new(&format!("**/{wanted}")).literal_separator(true).build();
    let glob = glob.ok().map(|glob| glob.compile_matcher());
    let is_match = move |path: &str| {
        let bare = format!("{}{}", folder_of(path), stem_of(path));
        // The folders that held everything have been removed from `path`.
        Path::new(&wanted).ends_with(path)
            || file_of(path) == wanted
            || glob.as_ref().is_some_and(|glob| glob.is_match(path) || glob.is_match(&bare))
    };
    // A notebook is built as the script of its name.
    move |path| {
        let path = path.to_lowercase();
        is_match(&path)
            || path.strip_suffix(".py").is_some_and(|it| is_match(&format!("{it}.ipynb")))
    }
}
