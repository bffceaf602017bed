//! Finds the files that `#include` and import lines name, and gives a submission's files the names
//! by which a driver, a test or a Makefile asks for them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::tree::{File, Tree};
use crate::base::text::paths::{self, extension_of, file_of, folder_of};
use crate::base::text::pattern::regex;
use crate::program::languages::Languages;

/// Python's own modules.
const PYTHON_MODULES: &str = include_str!("python_modules.txt");
/// The libraries that tests often import.
const TEST_LIBRARIES: [&str; 5] = ["hypothesis", "numpy", "pandas", "pytest", "scipy"];
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

regex! {
    PYTHON_IMPORT =
        r#"(?m)^\s*from\s+\.*([\w.]+)\s+import|^\s*import\s+([^#;\n]+)|import_module\(["']([\w.]+)"#
}
regex!(SCRIPT_IMPORT = r#"(?:require\(|import\(|from\s|import\s)\s*["'](\.\.?/[^"']+)"#);
regex!(RUST_IMPORT = r#"\bmod\s+(\w+)\s*;|include!\("([^"]+)"#);
regex!(SHELL_IMPORT = r"(?m)^\s*(?:source|\.)\s.*?([\w.-]+\.sh)\b");

pub fn is_standard_python(module: &str) -> bool {
    PYTHON_MODULES.split_whitespace().any(|known| known == module)
}

/// Maps a file's new name to its old one.
pub type Renamed = BTreeMap<String, String>;

/// The two lists have the same files in the same order.
pub fn renamed(before: &[String], now: &[String]) -> Renamed {
    now.iter().cloned().zip(before.iter().cloned()).filter(|(now, before)| now != before).collect()
}

pub fn is_makefile(name: &str) -> bool {
    MAKEFILES.contains(&name)
}

/// The paths of the files that the source file `name` imports or includes.
pub fn imported(name: &str, text: &str) -> Vec<String> {
    let named = |pattern: &regex::Regex| -> Vec<String> {
        let first = |found: regex::Captures| {
            found.iter().skip(1).flatten().next().map(|name| name.as_str().to_owned())
        };
        pattern.captures_iter(text).filter_map(first).collect()
    };
    let beside = |path: String, extension: &str| {
        let path = paths::normal(Path::new(&format!("{}{path}", folder_of(name))));
        let path = if path.extension().is_some() { path } else { path.with_extension(extension) };
        paths::stays_inside(&path).then(|| path.to_string_lossy().into_owned())
    };
    let (named, extension) = match extension_of(name) {
        "py" => {
            let lists = named(&PYTHON_IMPORT);
            let modules = lists.iter().flat_map(|list| list.split(','));
            let modules = modules.filter_map(|module| module.split_whitespace().next());
            return modules.map(|module| module.replace('.', "/") + ".py").collect();
        }
        "js" | "mjs" | "cjs" => (named(&SCRIPT_IMPORT), "js"),
        "rs" => (named(&RUST_IMPORT), "rs"),
        "sh" | "bash" => (named(&SHELL_IMPORT), "sh"),
        _ => (included(text, false).into_iter().collect(), "h"),
    };
    named.into_iter().filter_map(|path| beside(path, extension)).collect()
}

/// The files that `given` imports and does not hold. `known` has the reference's paths, one of
/// which may hide a module of Python's own.
pub fn wanted_by(given: &Tree, known: &[String]) -> BTreeSet<String> {
    let is_installed = |path: &str| {
        let top = path.split(['/', '.']).next().unwrap_or_default();
        path.ends_with(".py") && (is_standard_python(top) || TEST_LIBRARIES.contains(&top))
    };
    let all = given.iter().flat_map(|(name, file)| imported(name, file.text()));
    all.filter(|path| !is_installed(path) || holds_name(known, path))
        .filter(|path| paths::stays_inside(Path::new(path)))
        .filter(|path| !holds_name(given.keys(), path) && !is_package(given, path))
        .collect()
}

/// The source files that commands and Makefiles name and `given` does not hold, or else `known`.
pub fn wanted_by_commands(
    commands: &str,
    given: &Tree,
    known: &[String],
    languages: &Languages,
) -> BTreeSet<String> {
    let makefiles = given.iter().filter(|(name, _)| is_makefile(name));
    let texts = makefiles.map(|(_, file)| file.text()).chain([commands]);
    let is_wanted = |path: &&str| {
        languages.of_file(Path::new(path)).is_some()
            && paths::stays_inside(Path::new(path))
            && !holds_name(given.keys(), path)
    };
    let named = texts.flat_map(words).map(|word| word.trim_start_matches("./"));
    let mut wanted: BTreeSet<&str> = named.filter(is_wanted).collect();
    if wanted.is_empty() {
        wanted.extend(known.iter().map(String::as_str).filter(is_wanted));
    }
    wanted.into_iter().map(Into::into).collect()
}

fn holds_name<'a>(names: impl IntoIterator<Item = &'a String>, path: &str) -> bool {
    names.into_iter().any(|name| file_of(name) == file_of(path))
}

fn is_package(tree: &Tree, module: &str) -> bool {
    let folder = format!("{}/", module.strip_suffix(".py").unwrap_or(module));
    tree.keys().any(|name| name.starts_with(&folder))
}

/// Moves a wanted file that lies in another folder to its place, along with its neighbours. If one
/// is then still missing, and `own` has only one file of its kind, that file takes its name.
/// `own` follows the changes.
pub fn fit(tree: &mut Tree, own: &mut [String], wanted: &BTreeSet<String>, known: &[String]) {
    let mut missing = Vec::new();
    for path in wanted {
        // A folder named after the module in it is an exercise's, unless the reference has it too.
        let folder = format!("{}/", path.strip_suffix(".py").unwrap_or(path));
        let is_exercise = tree.contains_key(&format!("{folder}{}", file_of(path)))
            && !known.iter().any(|name| name.starts_with(&folder));
        if tree.contains_key(path) || is_package(tree, path) && !is_exercise {
            continue;
        }
        let namesakes =
            tree.keys().filter(|name| file_of(name).eq_ignore_ascii_case(file_of(path)));
        // A file that is wanted where it lies must stay there.
        let namesakes = namesakes.filter(|name| !wanted.contains(*name));
        let package = path.strip_suffix(".py").map(|package| format!("{package}/"));
        match (namesakes.min_by_key(|name| name.len()).cloned(), package) {
            // The compiler is told of every folder with headers.
            (Some(_), _) if kind(path) == "h" => {}
            (Some(found), _) => {
                move_all(tree, own, folder_of(&found), folder_of(path));
                rename(tree, own, &format!("{}{}", folder_of(path), file_of(&found)), path);
            }
            // The package was taken for a wrapper folder.
            (None, Some(package)) if known.contains(&format!("{package}__init__.py")) => {
                move_all(tree, own, "", &package);
            }
            (None, _) => missing.push(path),
        }
    }
    if missing.iter().any(|path| holds_name(known, path)) {
        missing.retain(|path| holds_name(known, path));
    }
    for path in &missing {
        let is_alike = |other: &str| kind(other) == kind(path);
        let alike: Vec<String> = own.iter().filter(|name| is_alike(name)).cloned().collect();
        let is_only_gap = missing.iter().filter(|other| is_alike(other)).count() == 1;
        if let ([only], true) = (&alike[..], is_only_gap)
            && !wanted.contains(only)
        {
            rename(tree, own, only, path);
        }
    }
}

/// Files of one kind can stand for each other.
fn kind(path: &str) -> String {
    match &*extension_of(path).to_lowercase() {
        "hpp" | "hh" | "hxx" => "h",
        "cc" | "cxx" => "cpp",
        "mjs" | "cjs" => "js",
        other => other,
    }
    .to_owned()
}

fn move_all(tree: &mut Tree, own: &mut [String], from: &str, to: &str) {
    let moved: Vec<String> = tree.keys().filter(|name| name.starts_with(from)).cloned().collect();
    for name in moved {
        rename(tree, own, &name, &format!("{to}{}", &name[from.len()..]));
    }
}

/// Does nothing where the new name is taken.
pub fn rename(tree: &mut Tree, own: &mut [String], from: &str, to: &str) {
    if !tree.contains_key(to)
        && let Some(file) = tree.remove(from)
    {
        tree.insert(to.to_owned(), file);
        own.iter_mut().filter(|name| *name == from).for_each(|name| to.clone_into(name));
    }
}

/// Lays `given` over `tree`, and removes what would be found before one of its files.
pub fn lay_over(tree: &mut Tree, given: &Tree) {
    let has_makefile = given.keys().any(|name| is_makefile(name));
    let shadows = |name: &str, theirs: &str| {
        let is_below = |path: &str, folder: &str| {
            path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
        };
        is_below(name, theirs.strip_suffix(".py").unwrap_or(theirs))
            || is_below(name, theirs)
            || is_below(theirs, name)
    };
    tree.retain(|name, _| {
        !(has_makefile && is_makefile(name) || given.keys().any(|theirs| shadows(name, theirs)))
    });
    tree.extend(given.clone());
}

/// The paths in `#include` lines. Those in angle brackets count only if `angled`.
pub fn included(text: &str, angled: bool) -> BTreeSet<String> {
    let named = |line: &str| {
        let rest =
            line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        let rest = rest.strip_prefix('"').or(rest.strip_prefix('<').filter(|_| angled))?;
        Some(rest.split(['"', '>']).next()?.replace('\\', "/"))
    };
    text.lines().filter_map(named).collect()
}

/// On Windows `#include "inc\add.h"` finds `inc/Add.h`, so a file of that name is added to lead there.
pub fn add_windows_spellings(tree: &mut Tree) {
    let by_lower_case: BTreeMap<String, &String> =
        tree.keys().map(|name| (name.to_lowercase(), name)).collect();
    let mut added = Tree::new();
    for (name, file) in tree.iter() {
        for wanted in included(file.text(), false) {
            let beside = |wanted: &str| {
                let path = paths::normal(Path::new(&format!("{}{wanted}", paths::folder_of(name))));
                path.to_string_lossy().into_owned()
            };
            let Some(real) = by_lower_case.get(&beside(&wanted).to_lowercase()) else { continue };
            let spellings = [wanted.replace('/', "\\"), wanted];
            let written = spellings.iter().filter(|spelling| file.text().contains(*spelling));
            for path in
                written.map(|spelling| beside(spelling)).filter(|path| !tree.contains_key(path))
            {
                let up = "../".repeat(path.matches('/').count());
                added.insert(path, File::source(format!("#include \"{up}{real}\"\n")));
            }
        }
    }
    tree.extend(added);
}

/// Whether a line brings in a module, in any of the usual languages.
pub fn is_import(line: &str) -> bool {
    let starts = ["import ", "from ", "} from ", "source ", ". ", "mod ", "pub mod "];
    starts.iter().any(|start| line.trim_start().starts_with(start))
        || ["require", "import(", "; import ", "import_module"]
            .iter()
            .any(|call| line.contains(call))
}

/// The names in the `uses` clauses of Pascal's `lexer::spaced` code.
pub fn pascal_units(code: &str) -> impl Iterator<Item = &str> {
    let clauses = code.split(';').flat_map(|statement| {
        statement.split_whitespace().skip_while(|word| !word.eq_ignore_ascii_case("uses")).skip(1)
    });
    clauses.filter(|word| *word != ",")
}

/// The runs of characters that could be a file's or a module's name.
pub fn words(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_-+./".contains(c));
    words.filter(|word| (1..256).contains(&word.len())).collect()
}
