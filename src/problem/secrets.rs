//! The problem's own programs, and the files that would give the answers away.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::case::Case;
use super::model::{Generator, Problem};
use crate::program::Source;

impl Problem {
    /// The real paths of all that a submission must not read. It lists each folder of cases once,
    /// and looks closer only at links.
    pub fn secret_paths(&self) -> Vec<PathBuf> {
        let mut named: BTreeSet<PathBuf> =
            self.own_programs().flat_map(|source| self.files_of(source)).collect();
        named.insert(self.root.join(".git"));
        let tests = self.groups.iter().flat_map(|group| &group.tests);
        named.extend(tests.flat_map(|tests| tests.paths.iter().take(tests.roots.len()).cloned()));
        named.extend(self.config_file.iter().chain(&self.policy.private).cloned());
        named.extend(self.scratch.iter().map(|scratch| scratch.path().to_owned()));
        // Cases may lie beside the program, whose folder is then hidden only file by file.
        let is_shared = |folder: &Path| self.root.starts_with(folder);
        named.extend(Some(self.cases_dir.clone()).filter(|folder| !is_shared(folder)));
        let mut folders = HashSet::new();
        for file in self.cases().into_iter().flatten().flat_map(Case::data_files) {
            let folder = file.parent().unwrap_or(file);
            if !folders.contains(folder.as_os_str()) {
                if is_shared(folder) {
                    named.insert(file.to_owned());
                } else {
                    folders.insert(folder.as_os_str());
                    named.extend(links_in(folder).filter(|link| link.is_file()));
                    named.insert(folder.to_owned());
                }
            }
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
            Generator::Builtin(..) | Generator::Format { .. } => None,
        });
        (self.reference.iter())
            .chain(&self.validators)
            .chain(self.solutions.iter().map(|solution| &solution.source))
            .chain(self.referees())
            .chain(generators)
    }

    /// The checkers and interactors of the problem, its groups and its cases, each once.
    pub fn referees(&self) -> impl Iterator<Item = &Source> {
        let groups = self.groups.iter().map(|group| &group.settings);
        let cases = self.cases().into_iter().flatten().map(|case| &case.settings);
        let referees = [&self.settings].into_iter().chain(groups).chain(cases);
        let mut seen = HashSet::new();
        (referees.flat_map(|settings| settings.referees()).map(|referee| &referee.source))
            .filter(move |source| seen.insert(*source))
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

fn links_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        .map(|entry| entry.path())
}
