//! The problem's own programs, and the files that would give the answers away.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::case::Case;
use super::model::Problem;
use super::settings::{Settings, Verbatim};
use crate::base::files::{outermost, shown};
use crate::program::Source;

impl Problem {
    /// The real paths of all that a submission must not read. It lists each folder of cases once,
    /// and looks closer only at links.
    pub fn secret_paths(&self) -> Vec<PathBuf> {
        let mut named: BTreeSet<PathBuf> =
            self.own_programs().flat_map(|source| self.files_of(source)).collect();
        named.insert(self.root.join(".git"));
        let tests = self.groups.iter().flat_map(|group| &group.tests);
        named.extend(tests.flat_map(|tests| tests.named_paths().cloned()));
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
        outermost(real.into_iter().filter(|path| path.is_dir() || path.is_file()))
    }

    /// The reference, validators, known solutions, checkers, interactors and generators.
    pub fn own_programs(&self) -> impl Iterator<Item = &Source> {
        let recipes = self.groups.iter().flat_map(|group| &group.generate);
        let generators = recipes.filter_map(|recipe| recipe.generator.source());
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
    pub fn files_of(&self, source: &Source) -> Vec<PathBuf> {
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

/// Keeps the problem's secrets out of what `files` copies. All paths are real ones.
#[derive(Default)]
pub struct Withheld {
    answers: HashSet<PathBuf>,
    /// The reference and the known solutions, each a file or a folder.
    solutions: Vec<PathBuf>,
    /// The inputs, settings and tests of the hidden cases alone, which no visible case gets.
    hidden: HashSet<PathBuf>,
    /// What is copied only where `files` names that very file.
    unasked: HashSet<PathBuf>,
}

impl Withheld {
    pub fn of(problem: &Problem) -> Self {
        let (mut all, mut visible) = (Self::default(), HashSet::new());
        for case in problem.cases().unwrap_or_default() {
            let answers = case.data_files().filter(|file| *file != case.input());
            all.answers.extend(answers.flat_map(Path::canonicalize));
            let (input, settings) = (case.input().canonicalize().ok(), &case.settings_file);
            let settings = settings.as_ref().and_then(|file| file.canonicalize().ok());
            // The tests of a suite, which a glob finds, may import each other.
            let is_suite = case.settings.verbatim == Verbatim::Input;
            all.unasked.extend(input.iter().filter(|_| !is_suite).chain(&settings).cloned());
            let own = if case.settings.hidden { &mut all.hidden } else { &mut visible };
            own.extend(input.into_iter().chain(settings));
        }
        for (group, tests) in problem.groups.iter().flat_map(|it| Some((it, it.tests.as_ref()?))) {
            let own = if group.settings.hidden { &mut all.hidden } else { &mut visible };
            own.extend(tests.named_paths().flat_map(|it| it.canonicalize()));
        }
        all.hidden.retain(|path| !visible.contains(path));
        let programs = problem.own_programs().flat_map(|source| problem.files_of(source));
        let settings = problem.config_file.iter().chain(&problem.set_file).cloned();
        all.unasked.extend(programs.chain(settings).flat_map(|path| path.canonicalize()));
        let root = problem.root.canonicalize().unwrap_or_default();
        for source in problem.reference.iter().chain(problem.solutions.iter().map(|it| &it.source))
        {
            if let Source::Path { path, .. } = source {
                all.solutions.extend(path.canonicalize().ok().filter(|it| !root.starts_with(it)));
            }
        }
        all
    }

    /// Every file and folder that `files` gives a case, with its name in the working folder. A
    /// folder goes without the secrets in it, and to name an answer or a solution is an error.
    pub fn copies(
        &self,
        problem: &Problem,
        settings: &Settings,
    ) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut all = Vec::new();
        for (source, name) in &settings.invocation.files {
            let top = source.canonicalize().unwrap_or_default();
            // The teacher may take data or a Makefile from the reference's folder, but not its code.
            let is_solution = |real: &Path| {
                let is_data = |it: &Path| {
                    top != it && top.starts_with(it) && problem.languages.of_file(real).is_none()
                };
                self.solutions.iter().any(|it| real.starts_with(it) && !is_data(it))
            };
            let is_secret = |real: &Path| self.answers.contains(real) || is_solution(real);
            let is_named = !settings.patterns.matched.contains(source);
            ensure!(
                !is_named || !is_secret(&top),
                "`files` names {}, which is an answer or a solution, and no program may read one; \
                 remove it from `files`, or name a copy of it",
                shown(source)
            );
            let is_given = |item: &DirEntry| {
                let real = item.path().canonicalize().unwrap_or_default();
                let is_unasked = self.unasked.contains(&real) || real.ends_with(".git");
                !(is_secret(&real)
                    || (item.depth() > 0 || !is_named) && is_unasked
                    || !settings.hidden && self.hidden.contains(&real))
            };
            all.extend(walk(source, name, is_given)?);
        }
        Ok(all)
    }
}

/// What lies at and below `source` and is `wanted`, each with its path below `name`.
pub fn walk(
    source: &Path,
    name: &Path,
    wanted: impl FnMut(&DirEntry) -> bool,
) -> Result<Vec<(PathBuf, PathBuf)>> {
    let items = WalkDir::new(source).follow_links(true).sort_by_file_name().into_iter();
    let named = |item: Result<DirEntry, walkdir::Error>| {
        let path = item.with_context(|| format!("cannot read {}", shown(source)))?.into_path();
        let name = name.join(path.strip_prefix(source)?).components().collect();
        Ok((path, name))
    };
    items.filter_entry(wanted).map(named).collect()
}
