//! Files, arranged as their language wants them, and the commands that make a program of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::store::Folder;
use crate::base::text;
use crate::base::text::paths::folder_of;
use crate::base::text::pattern::regex;
use crate::program::languages::{Family, Language, Languages};
use crate::program::source::lexer::{self, Syntax};
use crate::program::source::naming::{self, Renamed};
use crate::program::source::outline::EntryPoint;
use crate::program::source::spec::Build;
use crate::program::source::tree::{File, Tree};
use crate::program::source::{java, kotlin, own_main, reader};
use crate::program::toolchain::Tools;

regex!(USED_CRATE = r"\s(?:use|extern crate) (\w+) ");
regex!(HASKELL_MODULE = r"^\smodule ((\w+ \. )*\w+)\s");
const NOT_OWN_CRATES: [&str; 6] = ["std", "core", "alloc", "crate", "self", "super"];

#[derive(Clone, Default)]
pub struct Project {
    /// The language has no name for an executable, or for scripts that bring their own commands.
    pub language: Language,
    pub tree: Tree,
    /// The entry point comes first.
    pub sources: Vec<String>,
    /// The class or module to start.
    pub class: Option<String>,
    /// The entry point by the name that its author gave it.
    pub entry_point: EntryPoint,
    pub warnings: Vec<String>,
    /// Why a failure may be the fault of how the source was decoded.
    pub doubt: Option<String>,
    /// The files that are the driver's.
    pub given: Vec<String>,
    /// The files that took the names by which the driver asks for them.
    pub renamed: Renamed,
    /// What `{entry}` stands for in `compile`, where that is not the entry point.
    pub syntax_checked: Option<String>,
    /// This language takes over where `language` refuses the source.
    pub fallback: Option<Box<Language>>,
    /// The real path of a setter's program that sees its own folder.
    pub place: Option<PathBuf>,
    /// The folders that its compiler may read besides.
    pub in_sight: Vec<PathBuf>,
    /// One of those that lies in the cache, and must stay there meanwhile.
    pub held: Option<Arc<Folder>>,
}

impl Project {
    pub fn entry(&self) -> &str {
        &self.sources[0]
    }

    pub fn new(language: &Language, mut tree: Tree, mut sources: Vec<String>) -> Self {
        let entry_point = EntryPoint::only(&sources[0]);
        let mut class = None;
        match language.traits.family {
            Family::Java => class = java::arrange(&mut tree, &mut sources),
            Family::Kotlin => {
                kotlin::add_readers(&mut tree, &mut sources);
                class = kotlin::main_class(&sources[0], tree[&sources[0]].text());
            }
            Family::Haskell => {
                let code = lexer::spaced(tree[&sources[0]].text(), Syntax::Haskell);
                let module = HASKELL_MODULE.captures(&code).map(|found| found[1].replace(' ', ""));
                class = Some(module.unwrap_or_else(|| "Main".to_owned()));
            }
            Family::C => {
                naming::add_windows_spellings(&mut tree);
                if let Some(wrapped) = own_main::with_int_main(tree[&sources[0]].text()) {
                    tree.insert(sources[0].clone(), File::source(wrapped));
                }
            }
            _ => {}
        }
        Self { language: language.clone(), tree, sources, class, entry_point, ..Self::default() }
    }

    /// A program of one file.
    pub fn of_text(language: &Language, text: &str) -> Self {
        let name = format!("main.{}", language.extensions[0]);
        Self::new(language, Tree::from([(name.clone(), File::source(text))]), vec![name])
    }

    pub fn nameless(tree: Tree, entry: &str, compile: &[&str], run: Vec<String>) -> Self {
        let mut language = Language::new("");
        language.compile = compile.iter().map(|&word| word.to_owned()).collect();
        language.run = run;
        language.compile_time *= 3;
        language.traits.family = Family::Shell;
        Self::new(&language, tree, vec![entry.to_owned()])
    }

    pub fn is_scripted(&self) -> bool {
        self.language.name.is_empty() && self.entry() == "run"
    }

    /// The `lexer::spaced` code of each source file.
    pub fn code(&self) -> impl Iterator<Item = String> {
        let sources = self.sources.iter().filter_map(|name| self.tree.get_key_value(name));
        sources.map(|(name, file)| lexer::spaced(file.text(), Syntax::of_file(name)))
    }

    /// The `lib.rs` that a Rust program uses as a crate, and the names by which it may do so.
    pub fn rust_library(&self) -> Option<(String, BTreeSet<String>)> {
        let folder = folder_of(self.entry());
        let folder = folder.strip_suffix("bin/").unwrap_or(folder);
        let path = format!("{folder}lib.rs");
        if self.language.traits.family != Family::Rust
            || self.language.traits.has_own_compiler
            || !self.tree.contains_key(&path)
        {
            return None;
        }
        let code = self.code().next().filter(|code| !code.contains("mod lib ;"))?;
        let manifest = format!("{}Cargo.toml", folder.strip_suffix("src/").unwrap_or(folder));
        let declared = self.tree.get(&manifest).and_then(|file| {
            let manifest: toml::Table =
                reader::clean_text(&text::decode(&file.bytes)).parse().ok()?;
            let name = |table: &str| manifest.get(table)?.get("name")?.as_str();
            Some(name("lib").or(name("package"))?.replace('-', "_"))
        });
        let used = USED_CRATE.captures_iter(&code).map(|found| found[1].to_owned());
        let mut names = declared.map_or_else(|| used.collect(), |name| BTreeSet::from([name]));
        names.retain(|name| {
            let is_used = self.code().any(|code| {
                [" ::", " ;", " as "].iter().any(|after| code.contains(&format!("{name}{after}")))
            });
            is_used && !NOT_OWN_CRATES.contains(&&**name) && !code.contains(&format!("mod {name} "))
        });
        (!names.is_empty()).then_some((path, names))
    }
}

/// The package format's name for Python 3, in either implementation.
const EITHER: &str = "python3";

/// Moves `project` to PyPy, unless CPython was asked for, PyPy is missing, or the program imports
/// a library that is neither Python's nor its own.
pub fn prefer_pypy(project: &mut Project, build: &Build, languages: &Languages, tools: &Tools) {
    if project.language.name == "python"
        && languages.prefers_pypy()
        && build.language.as_deref().is_none_or(|name| name == EITHER)
        && !imports_library(project)
        && let Some(pypy) = languages.named("pypy")
        && tools.find(&pypy.run[0]).is_ok()
    {
        let mut pypy = pypy.clone();
        pypy.add_flags(&build.flags);
        project.fallback = Some(Box::new(std::mem::replace(&mut project.language, pypy)));
    }
}

fn imports_library(Project { language, tree, .. }: &Project) -> bool {
    let is_own =
        |module: &str| tree.keys().any(|name| name.split(['/', '.']).any(|it| it == module));
    let sources = tree.iter().filter(|(name, _)| language.owns(name));
    sources.flat_map(|(_, file)| naming::imported("main.py", file.text())).any(|path| {
        let top = path.split(['/', '.']).next().unwrap_or_default();
        let is_name = top.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name
            && !top.is_empty()
            && !top.starts_with('_')
            && !naming::is_standard_python(top)
            && !is_own(top)
    })
}
