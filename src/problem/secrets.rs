//! The files that would give the answers away.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Case, Checker, Generator, Problem, Settings};
use crate::program::Source;

impl Problem {
    /// The real paths of all that a submission must not read. It lists each folder of cases once,
    /// and looks closer only at links.
    pub fn secret_paths(&self, cases: &[Case]) -> Vec<PathBuf> {
        let mut named: BTreeSet<PathBuf> =
            self.own_programs().flat_map(|source| self.files_of(source)).collect();
        named.extend([self.cases_dir.clone(), self.root.join(".git")]);
        named.extend(self.config_file.clone());
        if let Some(package) = &self.package {
            let inside =
                ["submissions", "generators", "solution", "output_validator", "output_validators"];
            named.extend(inside.map(|name| self.root.join(name)));
            named.extend(Some(package.origin.clone()).filter(|origin| origin.is_file()));
            named.insert(self.root.join("data"));
            named.extend(package.scratch.iter().map(|scratch| scratch.path().to_owned()));
        }
        let data = cases.iter().flat_map(|case| case.answer.iter().chain([&case.input]));
        let folders: HashSet<&OsStr> =
            data.filter_map(|file| Some(file.parent()?.as_os_str())).collect();
        for folder in
            folders.into_iter().map(Path::new).filter(|folder| folder.starts_with(&self.cases_dir))
        {
            named.extend(links_in(folder).filter(|link| link.is_file()));
            named.insert(folder.to_owned());
        }
        let real: BTreeSet<PathBuf> =
            named.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut outermost: Vec<PathBuf> = Vec::new();
        for path in real.into_iter().filter(|path| path.is_dir() || path.is_file()) {
            if outermost.last().is_none_or(|last| !path.starts_with(last)) {
                outermost.push(path);
            }
        }
        outermost
    }

    /// The reference, validators, known solutions, checkers, interactors and generators.
    pub fn own_programs(&self) -> impl Iterator<Item = &Source> {
        let recipes = self.groups.iter().flat_map(|group| &group.generate);
        let generators = recipes.filter_map(|recipe| match &recipe.generator {
            Generator::Program { source, .. } => Some(source),
            Generator::Builtin(_) => None,
        });
        (self.reference.iter())
            .chain(&self.validators)
            .chain(self.solutions.iter().map(|solution| &solution.source))
            .chain(self.referees())
            .chain(generators)
    }

    /// The checkers and interactors, of the problem and of each group.
    pub fn referees(&self) -> impl Iterator<Item = &Source> {
        let settings = self.groups.iter().map(|group| &group.settings).chain([&self.settings]);
        settings.flat_map(|settings| referees_of(settings))
    }

    /// Of a command, only the problem's own files: its interpreter is no secret.
    fn files_of(&self, source: &Source) -> Vec<PathBuf> {
        match source {
            Source::Path { path, .. } => vec![path.clone()],
            Source::Command(words) => {
                let paths = words.iter().skip(1).map(PathBuf::from);
                paths.filter(|path| path.starts_with(&self.root) && path.is_file()).collect()
            }
        }
    }
}

pub fn referees_of(settings: &Settings) -> impl Iterator<Item = &Source> {
    let checkers = match &settings.checker {
        Checker::Programs(programs) => programs.as_slice(),
        Checker::Compare(_) => &[],
    };
    checkers.iter().chain(&settings.interactor).map(|referee| &referee.source)
}

fn links_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        .map(|entry| entry.path())
}
