//! The files that come along with a single source file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::language::{Family, Language, has_extension};
use super::tree::{File, Reader, Tree, looks_like_case};
use super::{Role, paths};

/// `main`, saved as `name`, with what it names; and its path in that tree. A submission brings
/// only headers from its own folder or below, since others' programs may lie beside it.
pub fn gather(
    reader: &mut Reader,
    (path, name, main): (&Path, &str, File),
    language: &Language,
    role: Role,
) -> Result<(Tree, String)> {
    let home = fs::canonicalize(path)?.with_file_name("");
    let entry = home.join(name);
    let mut found = BTreeMap::from([(entry.clone(), main)]);
    let mut unread = vec![entry.clone()];
    while let Some(from) = unread.pop() {
        let text = found[&from].text();
        let folders = [from.with_file_name(""), home.clone()];
        let mut named = included(text, role);
        let is_code = from == entry || language.owns(&from);
        if role == Role::Tool && is_code {
            named.extend(mentioned(text, language, &folders));
        }
        for name in named {
            let Some(path) = folders
                .iter()
                .map(|folder| paths::normal(&folder.join(&name)))
                .find(|path| path.is_file())
            else {
                continue;
            };
            let is_own_header = |real: PathBuf| {
                real.starts_with(&home) && has_extension(&real, &language.traits.headers)
            };
            let allowed = role == Role::Tool || fs::canonicalize(&path).is_ok_and(is_own_header);
            if allowed && !found.contains_key(&path) {
                found.insert(path.clone(), reader.file(&path, false)?);
                unread.push(path);
            }
        }
    }
    let holds_all = |folder: &&Path| found.keys().all(|path| path.starts_with(folder));
    let root = home.ancestors().find(holds_all).unwrap_or(&home);
    let below =
        |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
    Ok((found.into_iter().map(|(path, file)| (below(&path), file)).collect(), below(&entry)))
}

/// The relative paths in `#include` lines. Angle brackets count for a tool, as in `<testlib.h>`.
pub fn included(text: &str, role: Role) -> BTreeSet<String> {
    let named = |line: &str| {
        let rest =
            line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        let rest =
            rest.strip_prefix('"').or(rest.strip_prefix('<').filter(|_| role == Role::Tool))?;
        Some(rest.split(['"', '>']).next()?.replace('\\', "/"))
            .filter(|name| !name.starts_with('/'))
    };
    text.lines().filter_map(named).collect()
}

/// On Windows `#include "inc\add.h"` finds `inc/Add.h`, so a file of that name is added to lead there.
pub fn excuse_windows_names(tree: &mut Tree) {
    let by_lower_case: BTreeMap<String, &String> =
        tree.keys().map(|name| (name.to_lowercase(), name)).collect();
    let mut added = Tree::new();
    for (name, file) in tree.iter() {
        for wanted in included(file.text(), Role::Submission) {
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

/// The runs of characters that could be a file's or a module's name.
pub fn words(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_-+./".contains(c));
    words.filter(|word| (1..256).contains(&word.len())).collect()
}

/// The files that a word of `text` could stand for, as data or as a module.
fn mentioned(text: &str, language: &Language, folders: &[PathBuf]) -> BTreeSet<String> {
    let listed = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let stems: BTreeSet<String> =
        listed.map(|item| first_part(&item.file_name().to_string_lossy()).to_owned()).collect();
    let is_near = |word: &&str| word.starts_with("../") || stems.contains(first_part(word));
    let near =
        |text| words(text).into_iter().filter(is_near).map(|word| word.trim_start_matches('/'));
    let is_file = |word: &&str| word.contains('.') && !looks_like_case(Path::new(word));
    let mut named: BTreeSet<String> = near(text).filter(is_file).map(str::to_owned).collect();
    // Java uses the classes beside it without importing them.
    let imports =
        text.lines().filter(|line| language.traits.family == Family::Java || is_import(line));
    for word in imports.flat_map(near) {
        // `a.b.c` may be the module `a/b/c`, or something in `a/b` or in `a`.
        let module = if word.contains('/') {
            word.to_owned()
        } else {
            word.trim_matches('.').replace('.', "/")
        };
        for module in
            Path::new(&module).ancestors().filter_map(Path::to_str).filter(|name| !name.is_empty())
        {
            for extension in &language.extensions {
                named.extend(
                    ["", "/__init__", "/mod", "/index"]
                        .map(|inner| format!("{module}{inner}.{extension}")),
                );
            }
        }
    }
    named
}

fn first_part(word: &str) -> &str {
    word.split(['.', '/']).find(|part| !part.is_empty()).unwrap_or_default()
}
