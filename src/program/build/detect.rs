//! Decides what a path holds and how it is to be built, without running anything. A program may
//! bring a `run` script, or a `build` script that makes one, as in Kattis packages.

use std::cell::RefCell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::compilation::Project;
use super::driver::Fitter;
use crate::base::files::{self, shown};
use crate::base::text::paths::{
    extension_of, file_of, folder_of, has_extension, stem_of, unversioned,
};
use crate::base::text::pattern::regex;
use crate::program::executable::{self, Kind};
use crate::program::languages::{Family, Language, Languages};
use crate::program::source::outline::{self, Candidates, EntryPoint, Outline, best};
use crate::program::source::reader::{self, Home, Reach, Reader};
use crate::program::source::spec::{Build, Role};
use crate::program::source::tree::{
    self, File, Tree, Unusable, is_intermediate, listed, unwrapped,
};
use crate::program::source::{forbid, java, kotlin, notebook};
use crate::program::toolchain;

pub enum Detected {
    /// An executable that runs where it is.
    Executable(PathBuf),
    Project(Box<Project>),
}

pub struct Detector<'a> {
    pub languages: &'a Languages,
    pub build: &'a Build,
    pub role: Role,
    pub reach: &'a Reach,
    /// Gets the candidates for the entry point, also where the one that is taken proves unusable.
    pub candidates: &'a RefCell<Candidates>,
}

impl<'a> Detector<'a> {
    /// An `Unusable` error is the submitter's fault, and any other is not.
    pub fn detect(&self, path: &Path, reader: &mut Reader) -> Result<Detected> {
        let named =
            |name| self.languages.named(name).ok_or_else(|| anyhow!(self.languages.unknown(name)));
        let only = self.build.language.as_deref().map(named).transpose()?;
        let mut project = if let Some(files) = &self.build.files {
            let tree = reader.tree(files)?;
            reader.folders.extend(self.build.origin.folders.iter().cloned());
            self.of_tree(tree, only, None, reader)?
        } else if path.is_dir() {
            let tree = reader.folder(path, self.role, &self.reach.hide)?;
            self.of_tree(tree, only, Some(fs::canonicalize(path)?), reader)?
        } else {
            let metadata = fs::metadata(path)
                .with_context(|| format!("cannot read the program {}", shown(path)))?;
            ensure!(
                metadata.is_file(),
                "the program {} is not a regular file or a folder",
                shown(path)
            );
            files::open(path)?;
            let kind = executable::kind(&executable::head(path));
            if kind == Kind::Native
                && metadata.permissions().mode() & 0o555 == 0o555
                && !self.needs_source()
            {
                return Ok(Detected::Executable(fs::canonicalize(path)?));
            }
            self.of_file(path, &kind, only, reader)?
        };
        self.check_rules(&project)?;
        self.note_choice(&mut project.entry_point);
        // Only a build by commands can tell an empty folder from none.
        if project.language.traits.family == Family::Shell {
            tree::add_folders(&mut project.tree, &reader.folders);
        }
        if self.build.debug {
            project.language.for_debugging();
        }
        project.language.add_flags(&self.build.flags);
        project.warnings = std::mem::take(&mut reader.warnings);
        project.doubt = self.doubt_about(&project, &reader.doubts);
        Ok(Detected::Project(Box::new(project)))
    }

    /// The first of `doubts` that is about a file which the program may use.
    fn doubt_about(&self, project: &Project, doubts: &[(String, String)]) -> Option<String> {
        let (_, first) = doubts.first()?;
        if project.language.traits.family == Family::Shell {
            return Some(first.clone());
        }
        let outline = Outline::new(&project.tree, self.languages);
        let others = outline.programs();
        let sources = project.sources.iter().map(String::as_str);
        let used =
            outline.needed_by(sources.filter(|it| *it == project.entry() || !others.contains(it)));
        // A file that has been renamed is among neither.
        let is_unused = |name: &str| {
            project.tree.keys().any(|path| file_of(path) == name)
                && used.iter().all(|path| file_of(path) != name)
        };
        doubts.iter().find(|(name, _)| !is_unused(name)).map(|(_, doubt)| doubt.clone())
    }

    /// Says in `entry` which candidate it is, and which others there were.
    fn note_choice(&self, entry: &mut EntryPoint) {
        let found = self.candidates.borrow();
        if found.all().len() < 2 {
            return;
        }
        let chosen = self.build.candidate.as_deref().unwrap_or(found.first());
        if notebook::script_name(chosen) == entry.file {
            chosen.clone_into(&mut entry.file);
        }
        let others = found.programs.iter().filter(|it| **it != entry.file && *it != chosen);
        entry.passed_over = others.cloned().collect();
        entry.candidate = Some(chosen.to_owned());
    }

    fn needs_source(&self) -> bool {
        let asked = &self.build.assignment;
        let has_rules = !asked.languages.is_empty() || !asked.forbid.is_empty();
        !asked.is_reference && (has_rules || asked.needs_no_main())
    }

    /// Holds a whole program to `languages` and `forbid`.
    fn check_rules(&self, project: &Project) -> Result<()> {
        let (asked, Project { language, tree, .. }) = (&self.build.assignment, project);
        if !self.needs_source()
            || asked.is_library
            || asked.has_commands()
            || !project.given.is_empty()
        {
            return Ok(());
        } else if project.is_scripted() {
            bail!(asked.refusal("started by a `run` script", self.languages));
        } else if language.name.is_empty() {
            bail!(asked.refusal("an executable", self.languages));
        } else if !asked.allows(language, self.languages) {
            bail!(asked.refusal(&format!("in {}", language.traits.title), self.languages));
        }
        let outline = Outline::new(tree, self.languages);
        let mut used = outline.needed_by(project.sources.iter().map(String::as_str));
        // A driver with no `main` has added its files, which may have moved since.
        let drivers = self.fitter().drivers(&mut Reader::new(self.languages))?;
        used.retain(|name| drivers.values().all(|given| tree.get(*name) != Some(given)));
        Ok(forbid::check(&asked.forbid, tree, used)?)
    }

    fn fitter(&self) -> Fitter<'a> {
        let Self { languages, build, .. } = *self;
        Fitter { languages, assignment: &build.assignment, entry: build.entry.as_deref() }
    }

    fn of_file(
        &self,
        path: &Path,
        kind: &Kind,
        only: Option<&'a Language>,
        reader: &mut Reader,
    ) -> Result<Project> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let language = only.or_else(|| self.language_of(&name, kind));
        let language = language.filter(|_| matches!(kind, Kind::Script(_) | Kind::Other));
        let mut tree = Tree::from([(name.clone(), reader.file(path, language.is_some())?)]);
        if notebook::is_notebook(&name)
            || (language.is_none() && self.build.assignment.has_commands())
        {
            return self.of_tree(tree, only, None, reader);
        }
        let Some(language) = language else { return self.of_executable(tree, &name) };
        let entry = rename_for_compiler(&mut tree, name.clone(), language, reader);
        let folder = &fs::canonicalize(path)?.with_file_name("");
        let home = Home { folder, is_file: true, role: self.role, reach: self.reach };
        let (tree, prefix) = reader::with_included(tree, &home, language, reader)?;
        if self.build.assignment.needs_no_main()
            || self.overlay_for(language).is_some()
            || java::is_java(&entry) && self.names_class(&tree)
        {
            return self.of_tree(tree, Some(language), None, reader);
        }
        let entry_point = EntryPoint::only(&name);
        Ok(Project { entry_point, ..Project::new(language, tree, vec![prefix + &entry]) })
    }

    fn names_class(&self, tree: &Tree) -> bool {
        self.build.entry.as_ref().is_some_and(|class| java::declaring(tree, class).is_some())
    }

    /// `folder` is where the files lie, unless they came from memory.
    fn of_tree(
        &self,
        tree: Tree,
        mut only: Option<&'a Language>,
        mut folder: Option<PathBuf>,
        reader: &mut Reader,
    ) -> Result<Project> {
        let first = |tree: &Tree| tree.keys().next().cloned().unwrap_or_default();
        let wrapped = first(&tree);
        let mut tree = unwrapped(tree, |file| &file.bytes);
        let wrapper = &wrapped[..wrapped.len() - first(&tree).len()];
        folder.iter_mut().for_each(|folder| folder.push(wrapper));

        reader.folders = tree::unwrapped_folders(&reader.folders, wrapper);

        let Build { entry, candidate, .. } = self.build;
        let prefers_notebooks = candidate.iter().chain(entry).any(|it| notebook::is_notebook(it));
        let mut notebooks = notebook::convert(&mut tree, prefers_notebooks)?;
        let names_one =
            entry.as_ref().is_some_and(|it| has_extension(it.as_ref(), &["py", "ipynb"]));
        if names_one || self.role == Role::Tool {
            notebooks.clear();
        }
        // To take one notebook is to take them all, so a library has two candidates at most.
        if let Some(notebook) = notebooks.first() {
            let programs = vec![notebook::script_name(notebook), notebook.clone()];
            self.candidates.replace(Candidates { programs, ..Candidates::default() });
        }
        if self.build.assignment.needs_no_main()
            && let Some(project) = self.fitter().project(&mut tree, only, reader)?
        {
            return Ok(project);
        }

        let mut laid_over = Vec::new();
        if !self.build.overlays.is_empty()
            && let Some(language) = only.or_else(|| self.main_language(&tree))
            && let Some(overlay) = self.overlay_for(language)
        {
            let overlay = reader.folder(overlay, Role::Tool, &[])?;
            laid_over.extend(overlay.keys().cloned());
            tree.extend(overlay);
            only = Some(language);
        }
        let class = self.build.entry.as_ref().and_then(|class| {
            java::declaring(&tree, class).or_else(|| kotlin::declaring(&tree, class))
        });
        let found = match &class {
            Some((file, _)) => Ok(Candidates::only(file)),
            None => self.find_candidates(&tree, wrapper, only, &laid_over),
        };
        let class = class.map(|(_, class)| class);
        let may_be_scripted = has_scripts(&tree)
            && (self.role == Role::Tool
                || entry.as_ref().map_or(self.build.language.is_none(), |entry| entry == "run"));
        let mut found = match found {
            Ok(found) if may_be_scripted && self.role != Role::Tool && entry.is_none() => {
                with_run_script(found, &tree, self.languages)
            }
            _ if may_be_scripted => Candidates::only("run"),
            found => found?,
        };
        found.prefer_later(&self.build.origin.uploads);
        found.has_favourite &=
            !notebooks.iter().any(|it| notebook::script_name(it) == found.first());
        found.programs.extend(notebooks);
        // The notebook of a module changes that module, and not where the program starts.
        let name = candidate.as_deref().map(notebook::script_name);
        let name = name.filter(|name| found.all().contains(&name.as_str()));
        let name = name.unwrap_or_else(|| found.first().to_owned());
        self.candidates.replace(found);
        if may_be_scripted && name == "run" {
            return Ok(scripted_project(tree, reader));
        }

        let entry_point = EntryPoint::only(&name);
        let kind = executable::kind(&tree[&name].bytes);
        let language = only.or(self.language_of(&name, &kind));
        let Some(language) = language.filter(|_| matches!(kind, Kind::Script(_) | Kind::Other))
        else {
            return self.of_executable(tree, &name);
        };
        let name = rename_for_compiler(&mut tree, name, language, reader);
        let mut sources = match tree.len() {
            1 => vec![name],
            _ => Outline::new(&tree, self.languages).sources(&name, language),
        };
        if let Some(folder) = folder.as_deref().filter(|_| language.traits.family == Family::C) {
            let home = Home { folder, is_file: false, role: self.role, reach: self.reach };
            let prefix;
            (tree, prefix) = reader::with_included(tree, &home, language, reader)?;
            sources.iter_mut().for_each(|source| source.insert_str(0, &prefix));
        }
        let project = Project::new(language, tree, sources);
        Ok(Project { class: class.or(project.class), entry_point, ..project })
    }

    fn overlay_for(&self, language: &Language) -> Option<&PathBuf> {
        let overlays = &self.build.overlays;
        let is_own = |name: &str| self.languages.canonical_name(name) == Some(&language.name);
        let own = overlays.iter().find(|(name, _)| is_own(name));
        own.map(|(_, folder)| folder).or(overlays.get("default"))
    }
}

/// Compilers go by the extension, so `A.CPP` and a file without one get the usual one. Go also
/// reads meaning into names such as `a_test.go` and `_a.go`.
fn rename_for_compiler(
    tree: &mut Tree,
    name: String,
    language: &Language,
    reader: &mut Reader,
) -> String {
    let stem = match language.traits.family {
        Family::Go if tree.len() == 1 => "main",
        _ if language.extensions.iter().any(|known| known == extension_of(&name)) => return name,
        _ => stem_of(&name),
    };
    let known = format!("{}{stem}.{}", folder_of(&name), language.extensions[0]);
    let file = tree.remove(&name).map(|file| reader.source(known.as_ref(), &file.bytes));
    tree.extend(file.map(|file| (known.clone(), file)));
    known
}

/// Extensions of source code in languages that are not built in.
const OTHER_LANGUAGES: [&str; 15] = [
    "ml", "scala", "swift", "php", "pl", "ts", "lua", "jl", "r", "d", "zig", "nim", "dart", "f90",
    "lisp",
];

impl<'a> Detector<'a> {
    /// `wrapper` is the folders that have been removed from the start of each path.
    fn find_candidates(
        &self,
        tree: &Tree,
        wrapper: &str,
        only: Option<&Language>,
        laid_over: &[String],
    ) -> Result<Candidates> {
        let wanted = self.build.entry.as_deref().map(outline::entry_matcher);
        let is_wanted = |name: &str| {
            wanted.as_ref().is_none_or(|is| is(name) || is(&format!("{wrapper}{name}")))
        };
        let names: Vec<&String> = tree.keys().filter(|name| is_wanted(name)).collect();
        if let (Some(wanted), true) = (&self.build.entry, names.is_empty()) {
            bail!(Unusable(format!(
                "the entry point {wanted} is not among the program's files: {}",
                listed(tree)
            )));
        }
        let is_named = wanted.is_some() && only.is_some();
        if let ([name], true) = (&names[..], tree.len() == 1) {
            let is_source = self.languages.is_source(name);
            if is_source || only.is_some() || self.build.files.is_some() {
                return Ok(Candidates::only(name));
            }
        }
        let is_candidate =
            |name: &str| is_wanted(name) && only.is_none_or(|language| language.owns(name));
        if let Some(found) = Outline::new(tree, self.languages).candidates(&is_candidate, laid_over)
        {
            return Ok(found);
        }
        // With no source file, the one script with a `#!` line starts, or else the one executable.
        let runnable = best(names, |name| match executable::kind(&tree[name].bytes) {
            Kind::Other => 0,
            Kind::Unusable(_) => 1,
            kind => 2 + u8::from(self.language_of(name, &kind).is_some()),
        });
        match runnable[..] {
            [name] if is_named || executable::kind(&tree[name].bytes) != Kind::Other => {
                Ok(Candidates::only(name))
            }
            _ => Err(self.no_source(tree, only)),
        }
    }

    fn main_language(&self, tree: &Tree) -> Option<&'a Language> {
        let found = Outline::new(tree, self.languages).candidates(&|_| true, &[]);
        let mut names = found.iter().flat_map(|found| &found.programs).chain(tree.keys());
        names.find_map(|name| self.languages.by_extension(Path::new(name)))
    }

    fn language_of(&self, name: &str, kind: &Kind) -> Option<&'a Language> {
        let by_extension = self.languages.by_extension(Path::new(name));
        let Kind::Script(words) = kind else { return by_extension };
        // A submission is given its chance under Python 3. A setter's tool must not be misread.
        if self.role == Role::Tool && words.iter().any(|word| word.contains("python2")) {
            return None;
        }
        let by_line = executable::interpreter(words)
            .and_then(|(interpreter, _)| self.languages.named(unversioned(file_of(interpreter))));
        // The line can ask for PyPy, but does not undo a problem's choice of it for every `.py`.
        let yields = |language: &Language| !language.traits.on_request && language.owns(name);
        by_line.filter(|language| !yields(language)).or(by_extension)
    }

    fn of_executable(&self, tree: Tree, name: &str) -> Result<Project> {
        let run = match executable::kind(&tree[name].bytes) {
            Kind::Native => vec!["{entry}".to_owned()],
            Kind::Script(words) => {
                let (interpreter, args) = executable::interpreter(&words).unwrap_or(("sh", &[]));
                // A stranger's `#!` line may not choose among the user's own programs.
                let path = toolchain::in_system(file_of(interpreter)).ok_or_else(|| {
                    Unusable(format!(
                        "{name} is a script for `{interpreter}`, which is not among the system's programs; \
                         add its language to judge.toml"
                    ))
                })?;
                [&[path.display().to_string()], args, &["{entry}".to_owned()]].concat()
            }
            Kind::Unusable(what) => bail!(Unusable(format!("{name} is {what}"))),
            Kind::Other => return Err(self.unknown_language(name)),
        };
        Ok(Project::nameless(tree, name, &[], run))
    }

    /// It is an error of use where the user names the program. A student who sends one gets CE.
    fn unknown_language(&self, name: &str) -> anyhow::Error {
        let reason = format!(
            "the language of {name} is unknown; give the file one of the extensions {}, \
             or add its language to judge.toml (`minos judge` also takes --language)",
            self.languages.extensions()
        );
        if self.build.files.is_some() { anyhow!(Unusable(reason)) } else { anyhow!(reason) }
    }

    fn no_source(&self, tree: &Tree, only: Option<&Language>) -> anyhow::Error {
        let foreign = tree.keys().find(|name| has_extension(Path::new(name), &OTHER_LANGUAGES));
        let names = listed(tree);
        anyhow!(Unusable(match (only, foreign) {
            _ if tree.is_empty() => "the folder holds no files".to_owned(),
            (Some(only), _) =>
                format!("there is no {} source file among {names}", only.traits.title),
            (None, Some(name)) => return self.unknown_language(name),
            (None, None) => format!("there is no source file in a known language among {names}"),
        }))
    }
}

regex! {
    /// A line with `< file`, a here-document, or `echo` or `cat FILE` before a pipe.
    FEEDS_INPUT = r#"(?m)^[^#\n]*(\s<\s*[\w./"']|<<|\b(echo|printf|cat +[\w./"']).*[^|]\|[^|])"#
}

fn script_text<'a>(tree: &'a Tree, name: &str) -> &'a str {
    tree.get(name).map_or("", File::text)
}

fn has_scripts(tree: &Tree) -> bool {
    let build = script_text(tree, "build");
    !script_text(tree, "run").is_empty()
        || (!build.is_empty() && (build.contains("run") || tree.contains_key("run")))
}

/// Adds `run` to the candidates that the source files are. It comes last if it looks like its
/// author's own shortcut: it feeds the program an input, or nothing builds a source that must be
/// compiled. Otherwise it comes first, and with a `build` script alone.
fn with_run_script(mut sources: Candidates, tree: &Tree, languages: &Languages) -> Candidates {
    let (run, has_build) = (script_text(tree, "run"), tree.contains_key("build"));
    let mut all = Candidates::only("run");
    let Some(language) = languages.by_extension(sources.first().as_ref()) else { return all };
    let is_compiled = !language.run.iter().any(|word| word.contains("{entry}"));
    if FEEDS_INPUT.is_match(run) || (is_compiled && !has_build) {
        sources.programs.push("run".to_owned());
        return sources;
    } else if !has_build {
        let (used, unused): (Vec<_>, Vec<_>) =
            sources.programs.into_iter().partition(|file| run.contains(stem_of(file)));
        all.programs.extend(unused);
        all.parts = used;
    }
    all
}

fn scripted_project(mut tree: Tree, reader: &mut Reader) -> Project {
    let has_build = tree.contains_key("build");
    tree.retain(|name, file| !(has_build && is_intermediate(name, file)));
    for name in ["build", "run"] {
        let file = tree.get_mut(name).filter(|file| executable::kind(&file.bytes) == Kind::Other);
        if let Some(file) = file {
            *file = File::source(format!(
                "#!/bin/sh\n{}",
                reader.source(name.as_ref(), &file.bytes).text()
            ));
        }
    }
    let compile: &[&str] = if has_build { &["./build"] } else { &[] };
    Project::nameless(tree, "run", compile, vec!["{entry}".to_owned()])
}
