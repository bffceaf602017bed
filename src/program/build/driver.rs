//! Builds a solution that is no whole program: a driver calls it, only unit tests use it, or the
//! problem's own commands build it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::compilation::Project;
use crate::base::files::shown;
use crate::base::text::paths::{extension_of, file_of, folder_of, has_extension};
use crate::program::executable;
use crate::program::languages::{Family, Language, Languages};
use crate::program::source::lexer::Syntax;
use crate::program::source::naming::{self, included};
use crate::program::source::outline::{self, EntryPoint, Outline};
use crate::program::source::reader::Reader;
use crate::program::source::spec::{Assignment, Role};
use crate::program::source::tree::{File, Tree, Unusable, is_intermediate, listed};
use crate::program::source::{forbid, java, own_main};

/// The libraries that a build makes.
const LIBRARIES: [&str; 4] = ["a", "so", "dylib", "rlib"];

pub struct Fitter<'a> {
    pub languages: &'a Languages,
    pub assignment: &'a Assignment,
    /// This setting names the files to take, where there are several exercises.
    pub entry: Option<&'a str>,
}

impl<'a> Fitter<'a> {
    /// `None` leaves `tree` to the entry rule: the driver has no `main`, or is not for the reference.
    pub fn project(
        &self,
        tree: &mut Tree,
        only: Option<&'a Language>,
        reader: &mut Reader,
    ) -> Result<Option<Project>> {
        let assignment = self.assignment;
        let drivers = self.drivers(reader)?;
        let mut own = self.own_files(tree)?;
        let language = match self.language(tree, &own, &drivers, only) {
            Ok(language) => language,
            Err(_) if assignment.is_reference && !assignment.is_library => return Ok(None),
            Err(refusal) => bail!(refusal),
        };
        if !assignment.is_reference {
            let outline = Outline::new(tree, self.languages);
            let used = outline.needed_by(own.iter().map(String::as_str));
            forbid::check(&assignment.forbid, tree, used)?;
        }
        let driver = self.driver_for(&drivers, language);
        let is_stale = |name: &str, file: &File| {
            let is_program = assignment.run.first().is_some_and(|run| {
                run.trim_start_matches("./") == name && extension_of(name).is_empty()
            });
            executable::is_compiled(&file.bytes)
                || is_intermediate(name, file)
                || has_extension(Path::new(name), &LIBRARIES)
                || (is_program && !assignment.build.is_empty())
        };
        tree.retain(|name, file| !is_stale(name, file));
        own.retain(|name| tree.contains_key(name));
        let sent = own.clone();
        self.name_files(tree, &mut own, &driver);

        let start =
            language.map(|language| self.start_of(&driver, language)).transpose()?.flatten();
        let with_main = match (language, &start) {
            (Some(language), Some(start)) => {
                self.give_way(tree, &mut own, &driver, start, language)
            }
            _ => BTreeSet::new(),
        };
        let renamed = naming::renamed(&sent, &own);
        own.retain(|name| tree.contains_key(name) && !driver.contains_key(name));
        naming::lay_over(tree, &driver);
        let project = match (language, start) {
            _ if assignment.has_commands() => Some(self.by_commands(tree.clone(), own, language)),
            _ if assignment.is_library => Some(self.library(tree.clone(), own, language)),
            (Some(language), Some(start)) => {
                own.retain(|name| tree.contains_key(name));
                Some(self.driven(tree.clone(), &own, &with_main, &driver, start, language))
            }
            _ => None,
        };
        let given = driver.into_keys().collect();
        Ok(project.map(|project| Project { given, renamed, ..project }))
    }

    pub fn drivers(&self, reader: &mut Reader) -> Result<Tree> {
        let Some(path) = &self.assignment.driver else { return Ok(Tree::new()) };
        let read = match path.file_name().filter(|_| !path.is_dir()) {
            Some(name) => (reader.file(path, false))
                .map(|file| Tree::from([(name.to_string_lossy().into_owned(), file)])),
            None => reader.folder(path, Role::Tool, &[]),
        };
        // No fault of the driver's may pass for the submission's.
        read.map_err(|error| anyhow!("{error:#}")).context("cannot read the driver")
    }

    /// The files in the folder of the language's name, or else those in no language's folder.
    fn driver_for(&self, drivers: &Tree, language: Option<&Language>) -> Tree {
        let split = |(name, file): (&String, &File)| {
            let parts = name.split_once('/');
            let owner =
                parts.and_then(|(folder, rest)| Some((self.languages.named(folder)?, rest)));
            match (owner, language) {
                (None, _) => Some((false, name.clone(), file.clone())),
                (Some((owner, rest)), Some(language)) if owner.is_like(language) => {
                    Some((true, rest.to_owned(), file.clone()))
                }
                _ => None,
            }
        };
        let files: Vec<_> = drivers.iter().filter_map(split).collect();
        let has_folder = files.iter().any(|&(is_own, ..)| is_own);
        let files = files.into_iter().filter(|&(is_own, ..)| is_own == has_folder);
        files.map(|(_, name, file)| (name, file)).collect()
    }

    /// The source files that are to be graded, without the student's own tests.
    fn own_files(&self, tree: &Tree) -> Result<Vec<String>, Unusable> {
        let outline = Outline::new(tree, self.languages);
        let mut own: Vec<&str> = outline.units.keys().copied().collect();
        if let Some(wanted) = self.entry.filter(|_| tree.len() > 1) {
            let matches = outline::entry_matcher(wanted);
            own.retain(|name| matches(name));
            if own.is_empty() {
                let names = listed(tree);
                return Err(Unusable(format!("the entry point {wanted} is not among: {names}")));
            }
            own = outline.needed_by(own).into_iter().collect();
        }
        let is_test = |name: &&str| {
            outline.units[name].is_auxiliary
                || java::is_java(name) && java::uses_junit(&tree[*name])
        };
        if !own.iter().all(is_test) {
            own.retain(|name| !is_test(name));
        }
        Ok(own.into_iter().map(Into::into).collect())
    }

    /// Returns the first of the submission's languages that the problem takes.
    fn language(
        &self,
        tree: &Tree,
        own: &[String],
        drivers: &Tree,
        only: Option<&'a Language>,
    ) -> Result<Option<&'a Language>, Unusable> {
        let Self { languages, assignment, .. } = *self;
        let has_driver = |language: &Language| {
            !drivers.keys().any(|name| languages.is_source(name))
                || self.driver_for(drivers, Some(language)).keys().any(|it| language.includes(it))
        };
        let mut found: Vec<&Language> = match only {
            Some(only) => vec![only],
            None => own.iter().filter_map(|name| languages.by_extension(Path::new(name))).collect(),
        };
        // A C++ program may have parts in C, and any program a shell script beside it.
        found.sort_by_cached_key(|it| {
            (it.traits.family == Family::Shell, it.traits.links_with.is_empty())
        });
        if found.is_empty() {
            found.extend(languages.iter().filter(|it| own.iter().any(|name| it.includes(name))));
            let has_source = |language: &Language| {
                self.driver_for(drivers, Some(language)).keys().any(|it| language.owns(it))
            };
            found.sort_by_cached_key(|language| !has_source(language));
        }
        let is_allowed = |language: &&Language| assignment.allows(language, languages);
        let taken = found.iter().copied().filter(is_allowed).find(|it| has_driver(it));
        match (taken, found.first()) {
            (Some(language), _) => Ok(Some(language)),
            (None, Some(first)) if is_allowed(first) => Err(Unusable(format!(
                "this problem has no driver for {}; send a solution in one of its languages",
                first.traits.title
            ))),
            (None, Some(first)) => {
                Err(assignment.refusal(&format!("in {}", first.traits.title), languages))
            }
            // The problem's commands may be for a language that minos does not know.
            (None, None)
                if assignment.languages.is_empty() && !tree.is_empty() && {
                    assignment.has_commands() || assignment.driver.is_none()
                } =>
            {
                Ok(None)
            }
            (None, None) => Err(Unusable(format!(
                "there is no source file in the problem's language among: {}",
                listed(tree)
            ))),
        }
    }

    fn name_files(&self, tree: &mut Tree, own: &mut [String], driver: &Tree) {
        let Assignment { build, run, names, .. } = self.assignment;
        let mut wanted = naming::wanted_by(driver, names);
        // Pascal finds a unit by the name of its file, and a driver's `uses` also lists the system's.
        let is_pascal = |name: &&String| extension_of(name) == "pas";
        if driver.keys().any(|name| is_pascal(&name)) {
            wanted.extend(names.iter().filter(is_pascal).cloned());
        }
        let has_makefile = |tree: &Tree| tree.keys().any(|name| naming::is_makefile(name));
        if self.assignment.has_commands() && (has_makefile(driver) || !has_makefile(tree)) {
            let commands = [&build[..], run].concat().join(" ");
            wanted.extend(naming::wanted_by_commands(&commands, driver, names, self.languages));
        }
        // A student's copy of the driver is no solution, unless it is all that there is.
        let mut others: Vec<String> = own.to_vec();
        others.retain(|name| !driver.contains_key(name));
        if others.is_empty() || others.len() == own.len() {
            return naming::fit(tree, own, &wanted, names);
        }
        naming::fit(tree, &mut others, &wanted, names);
        let places = own.iter_mut().filter(|name| !driver.contains_key(*name));
        places.zip(others).for_each(|(name, new)| *name = new);
    }

    /// The driver's entry point, if it has one.
    fn start_of(&self, driver: &Tree, language: &Language) -> Result<Option<String>> {
        let outline = Outline::new(driver, self.languages);
        let found = outline.candidates(&|name| language.owns(name), &[]);
        let Some(found) = found else { return Ok(None) };
        if !found.has_favourite {
            let path = self.assignment.driver.as_deref().map(shown).unwrap_or_default();
            bail!("the driver {path} has several programs, so {}", found.ambiguity());
        }
        Ok(outline.units[found.first()].can_start.then(|| found.first().to_owned()))
    }
}

impl Fitter<'_> {
    /// Takes from the student's files whatever would stand in the driver's way, and returns those
    /// that had a `main`.
    fn give_way(
        &self,
        tree: &mut Tree,
        own: &mut [String],
        driver: &Tree,
        start: &str,
        language: &Language,
    ) -> BTreeSet<String> {
        let is_code = |name: &&String| language.owns(name);
        if own.iter().filter(is_code).all(|name| driver.contains_key(name))
            && tree.get(start).is_some_and(|file| *file != driver[start])
        {
            naming::rename(
                tree,
                own,
                start,
                &format!("{}own_{}", folder_of(start), file_of(start)),
            );
        }
        if language.traits.family == Family::Java {
            java::give_way(tree, driver, start);
            return BTreeSet::new();
        }
        let mut with_main = BTreeSet::new();
        let sources = tree.iter_mut().filter(|(name, _)| self.languages.is_source(name));
        for (number, (name, file)) in sources.enumerate() {
            let text = match language.traits.family {
                Family::C | Family::Go => {
                    let new_name = format!("own_main_{number}");
                    own_main::renamed(file.text(), Syntax::of_file(name), &new_name)
                }
                Family::CSharp => own_main::without_main_method(file.text()),
                _ => own_main::without_call(file.text()).into_owned(),
            };
            if text != file.text() {
                with_main.insert(name.clone());
                *file = File::source(text);
            }
            if language.traits.family == Family::Go && folder_of(name) == folder_of(start) {
                *file = File::source(own_main::in_package_main(file.text()));
            }
        }
        with_main
    }

    fn driven(
        &self,
        tree: Tree,
        own: &[String],
        with_main: &BTreeSet<String>,
        driver: &Tree,
        start: String,
        language: &Language,
    ) -> Project {
        let outline = Outline::new(&tree, self.languages);
        let needed = outline.needed_by([start.as_str()]);
        let is_code = |name: &&String| {
            language.owns(name) || has_extension(name.as_ref(), &language.traits.links_with)
        };
        // Beside the solution, a file with a `main` is the student's own way of trying it.
        let has_part = own.iter().filter(is_code).any(|name| !with_main.contains(name));
        let is_used =
            |name: &&String| !has_part || !with_main.contains(*name) || needed.contains(&***name);
        let theirs: Vec<&String> = own.iter().filter(is_code).filter(is_used).collect();
        let parts = driver.keys().filter(is_code).filter(|name| !outline.units[&***name].can_start);
        let mut sources: Vec<&String> =
            [&start].into_iter().chain(parts).chain(theirs.iter().copied()).collect();
        let includes: BTreeSet<String> =
            sources.iter().flat_map(|name| included(tree[*name].text(), false)).collect();
        sources.retain(|name| {
            **name == start || includes.iter().all(|path| file_of(path) != file_of(name))
        });

        // A script's syntax check is of use on the student's file, and not on the driver.
        let is_script = language.run.iter().any(|word| word == "{entry}");
        let syntax_checked = match theirs[..] {
            [only] if is_script && !language.traits.has_own_compiler => Some(only.clone()),
            _ => None,
        };
        let sources = sources.into_iter().cloned().collect();
        let mut language = language.clone();
        // `source ./NAME.sh` looks in the working folder.
        language.traits.runs_in_place |= language.traits.family == Family::Shell;
        Project { syntax_checked, ..Project::new(&language, tree, sources) }
    }

    fn by_commands(&self, tree: Tree, own: Vec<String>, language: Option<&Language>) -> Project {
        let mut project = as_it_is(tree, own, language);
        project.language.compile.clone_from(&self.assignment.build);
        if !self.assignment.run.is_empty() {
            project.language.run.clone_from(&self.assignment.run);
        }
        project.language.traits.runs_in_place = true;
        project
    }

    /// Java is compiled for JUnit, and a lone script has its syntax checked.
    fn library(
        &self,
        mut tree: Tree,
        mut own: Vec<String>,
        language: Option<&Language>,
    ) -> Project {
        let Some(language) = language else { return as_it_is(tree, own, None) };
        own.retain(|name| language.owns(name));
        let is_script = language.run.iter().any(|word| word == "{entry}");
        if language.traits.family == Family::Java && self.assignment.has_junit && !own.is_empty() {
            tree.retain(|name, file| own.contains(name) || !java::uses_junit(file));
            let project = Project::new(language, tree, own);
            return Project { class: Some(String::new()), ..project };
        } else if is_script && own.len() == 1 {
            return Project::new(language, tree, own);
        }
        let mut project = as_it_is(tree, own, Some(language));
        // A script's result then follows the version of the interpreter.
        project.language.run = if is_script { language.run.clone() } else { project.language.run };
        project
    }
}

/// A project that only stores the files. `own` has the submission's sources, if any are known.
fn as_it_is(tree: Tree, own: Vec<String>, language: Option<&Language>) -> Project {
    let first = own.iter().find(|name| language.is_some_and(|it| it.owns(name)));
    let first = first.or(own.first()).or(tree.keys().next()).cloned().unwrap_or_default();
    let mut project = Project::nameless(tree, &first, &[], vec!["true".to_owned()]);
    project.entry_point = EntryPoint::only(&first);
    project.sources.extend(own.into_iter().filter(|name| *name != first));
    if let Some(language) = language {
        project.language.name.clone_from(&language.name);
        project.language.extensions.clone_from(&language.extensions);
        project.language.time_factor = language.time_factor;
        project.language.traits.title.clone_from(&language.traits.title);
    }
    project
}

/// The part of a driver that is for one language.
pub struct Driver {
    pub language: String,
    pub files: Tree,
    /// The driver starts at this file, if it has an entry point.
    pub start: Option<String>,
    /// The files that it imports from a solution.
    pub wanted: BTreeSet<String>,
}

impl Assignment {
    pub fn drivers(&self, languages: &Languages) -> Result<Vec<Driver>> {
        let fitter = Fitter { languages, assignment: self, entry: None };
        let (all, mut drivers) = (fitter.drivers(&mut Reader::new(languages))?, Vec::new());
        let taken =
            languages.iter().filter(|it| !it.traits.on_request && self.allows(it, languages));
        for language in taken {
            let files = fitter.driver_for(&all, Some(language));
            let has_source = files.keys().any(|name| languages.is_source(name));
            let is_own = |name: &String| match has_source {
                true => language.owns(name),
                false => has_extension(Path::new(name), &language.traits.headers),
            };
            if files.keys().any(is_own) {
                drivers.push(Driver {
                    language: language.name.clone(),
                    start: fitter.start_of(&files, language)?,
                    wanted: naming::wanted_by(&files, &self.names),
                    files,
                });
            }
        }
        Ok(drivers)
    }
}
