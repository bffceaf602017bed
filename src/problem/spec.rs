//! What the readers found, with what is still missing from it because only a run can supply it.
//!
//! `cli/prepare.rs` supplies that, and gives the problems on which a command then works unchanged.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::case::{Case, UnitTest};
use super::model::{Member, Problem, Problems};
use super::select::{Filter, select_in};
use super::settings::Settings;
use crate::input::format::Declared;
use crate::input::roles::Roles;
use crate::program::Source;

pub struct Spec {
    problems: Problems,
    /// The key is the name of a member.
    missing: HashMap<String, Missing>,
}

/// The cases that a reader could not find on disk, and how they join the others once they exist.
pub enum Missing {
    /// A run of the reference must list the unit tests.
    Tests(Box<AddTests>),
    Data(Unmade),
    List(Listing),
}

/// The program of `cases.list`.
pub struct Listing {
    pub source: Source,
    pub args: Vec<String>,
    /// Where it is written.
    pub place: String,
    pub add: Box<AddListed>,
}

/// Makes a case of each line that the program printed.
type AddListed = dyn FnOnce(&mut Problem, Vec<u8>) + Send + Sync;

/// Makes a case of each unit test, with the id that is given.
type AddTests = dyn FnOnce(&mut Problem, Vec<(String, UnitTest)>) + Send + Sync;
/// Reads the cases again, with those in this folder among them.
type Reread = dyn FnOnce(&mut Problem, &Path) -> Result<()> + Send + Sync;

/// The cases that a package describes, and that its generators must make.
pub struct Unmade {
    /// The file that describes them, as the user knows it.
    pub place: String,
    pub files: UnmadeFiles,
    pub reread: Box<Reread>,
}

/// What one command's own flags put in place of what each problem states.
#[derive(Default)]
pub struct Replacements {
    pub entry: Option<String>,
    pub seed: Option<u64>,
    pub reference: Option<Source>,
    /// It also replaces the bounds of the groups.
    pub format: Option<Arc<Declared>>,
}

impl Spec {
    pub(super) fn new(name: String, warnings: Vec<String>) -> Self {
        Self { problems: Problems { name, members: Vec::new(), warnings }, missing: HashMap::new() }
    }

    pub(super) fn add(&mut self, name: String, (problem, missing): (Problem, Option<Missing>)) {
        self.missing.extend(missing.map(|missing| (name.clone(), missing)));
        self.problems.members.push(Member { name, problem });
    }

    /// The problems with the cases that they have so far.
    pub fn problems(&self) -> &Problems {
        &self.problems
    }

    /// A command that runs no case may use the problems as they are.
    pub fn into_problems(self) -> Problems {
        self.problems
    }

    pub fn unmade(&self, member: &Member) -> Option<&UnmadeFiles> {
        match self.missing.get(&member.name)? {
            Missing::Data(unmade) => Some(&unmade.files),
            Missing::Tests(_) | Missing::List(_) => None,
        }
    }

    pub fn lacks_tests(&self) -> bool {
        self.missing.values().any(|missing| !matches!(missing, Missing::Data(_)))
    }

    pub fn replace(&mut self, Replacements { entry, seed, reference, format }: Replacements) {
        for Member { problem, .. } in &mut self.problems.members {
            problem.entry = entry.clone().or(problem.entry.take());
            problem.seed = seed.or(problem.seed);
            let reference = reference.clone().map(|source| problem.as_reference(source));
            problem.reference = reference.or(problem.reference.take());
            if format.is_some() {
                problem.roles = Roles { format: format.clone(), ..Roles::default() };
            }
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.problems.members.retain(|member| is_kept(&member.name));
        self.missing.retain(|name, _| is_kept(name));
    }

    /// Gives `supply` each problem with what it still lacks, and drops those for which that is false.
    pub fn supply(
        &mut self,
        mut supply: impl FnMut(&mut Member, Option<Missing>) -> Result<bool>,
    ) -> Result<()> {
        for mut member in std::mem::take(&mut self.problems.members) {
            let missing = self.missing.remove(&member.name);
            if supply(&mut member, missing)? {
                self.problems.members.push(member);
            }
        }
        Ok(())
    }

    /// Has only the cases made that `filter` chooses. A filter that fails is left for [`select_in`]
    /// to report once all cases are known.
    pub fn make_filtered(&mut self, filter: &Filter) {
        if !filter.is_empty() {
            let ids = |cases: Vec<Case>| cases.into_iter().map(|case| case.id).collect();
            self.make_only(|problems| {
                let chosen = select_in(problems, filter, |_| ()).unwrap_or_default();
                chosen.into_iter().map(|cases| Some(ids(cases))).collect()
            });
        }
    }

    /// Spares a command the making of cases that it will not run. `choose` sees every case's id, and
    /// gives the wanted ones of each problem, or `None` for all.
    pub fn make_only(&mut self, choose: impl FnOnce(&Problems) -> Vec<Option<HashSet<String>>>) {
        if self.lacks_tests() {
            return;
        }
        for Member { name, problem } in &mut self.problems.members {
            if let Some(Missing::Data(unmade)) = self.missing.get(name) {
                list_unmade(problem, &unmade.files);
            }
        }
        for (Member { name, problem }, chosen) in
            self.problems.members.iter().zip(choose(&self.problems))
        {
            // A time limit that is still to be derived needs every case.
            let needs_all = problem.policy.timing.as_ref().is_some_and(|timing| timing.pending);
            if let Some(chosen) = chosen.filter(|_| !needs_all)
                && let Some(Missing::Data(unmade)) = self.missing.remove(name)
            {
                self.missing.insert(name.clone(), Missing::Data(unmade.only(problem, &chosen)));
            }
        }
    }
}

/// Adds the cases of a Kattis package that have no files yet, so that a filter can choose among them.
/// The package is read again once they are made.
fn list_unmade(problem: &mut Problem, files: &UnmadeFiles) {
    let suite = &mut problem.suite;
    let listed: HashSet<_> = suite.cases.iter().map(|case| case.id.clone()).collect();
    let links = files.links.iter().map(|(id, _)| id);
    let ids = files.cases.iter().map(|case| &case.id).chain(links);
    let is_judged = |id: &str| id.starts_with("sample/") || id.starts_with("secret/");
    for id in ids.filter(|id| is_judged(id) && !listed.contains(*id)) {
        let group = id.rsplit_once('/').unwrap_or_default().0.to_owned();
        suite.cases.push(Case::new(id.clone(), group, None, Arc::clone(&problem.settings)));
    }
}

impl Unmade {
    /// Runs no program for a case that is not `chosen`, and has that case skipped.
    fn only(self, problem: &Problem, chosen: &HashSet<String>) -> Self {
        let Self { place, mut files, reread } = self;
        let ids = problem.cases().unwrap_or_default().iter().map(|case| &case.id);
        let left_out: HashSet<String> = ids.filter(|id| !chosen.contains(*id)).cloned().collect();
        // The files of a Polygon test are named by its number, without its group.
        let numbers: HashSet<_> = left_out.iter().filter_map(|id| id.rsplit('/').next()).collect();
        let is_left_out = |id: &String| left_out.contains(id) || numbers.contains(id.as_str());
        files.unchosen =
            files.cases.iter().map(|case| case.id.clone()).filter(is_left_out).collect();
        for (_, target) in files.links.iter().filter(|(id, _)| !left_out.contains(id)) {
            files.unchosen.remove(target);
        }
        let reread = move |problem: &mut Problem, made: &Path| {
            reread(problem, made)?;
            for case in problem.suite.cases.iter_mut().filter(|case| left_out.contains(&case.id)) {
                Arc::make_mut(&mut case.settings).skip = Some("it was not chosen".to_owned());
            }
            Ok(())
        };
        Self { place, files, reread: Box::new(reread) }
    }
}

/// Every name is a path below the folder that is to be filled.
#[derive(Default)]
pub struct UnmadeFiles {
    pub cases: Vec<UnmadeCase>,
    /// Each id with the id of the case whose files it shares.
    pub links: Vec<(String, String)>,
    /// Files that belong to no case, with their text.
    pub others: Vec<(String, String)>,
    /// The ids of the cases that the command will not run.
    pub unchosen: HashSet<String>,
}

impl UnmadeFiles {
    /// Gives each unchosen case empty files in place of those that a program would make. The package
    /// then has all its cases and groups, whichever are chosen.
    pub fn blank_unchosen(&mut self) {
        for case in self.cases.iter_mut().filter(|case| self.unchosen.contains(&case.id)) {
            (case.generator, case.written, case.solution) = (None, None, None);
            let empty = ["in", "ans"].map(|it| (it.to_owned(), Content::Text(String::new())));
            case.given.splice(..0, empty);
        }
    }
}

pub struct UnmadeCase {
    pub id: String,
    /// The generator has its arguments for each try. It prints the input, or writes `testcase.EXTENSION`.
    pub generator: Option<(Source, Vec<Vec<String>>)>,
    /// The generator's file that is the input, where one run writes those of many cases. A number
    /// may be written with zeros before it.
    pub written: Option<String>,
    /// These files, by extension, replace the generator's, and a later one replaces an earlier.
    pub given: Vec<(String, Content)>,
    /// What makes the answer if there is none yet.
    pub solution: Option<Source>,
    /// The solution runs with these settings, or else with the problem's.
    pub judged_by: Option<Arc<Settings>>,
}

pub enum Content {
    Text(String),
    CopyOf(PathBuf),
}

/// The extensions of the files that a made case may have.
pub const MADE_EXTENSIONS: [&str; 4] = ["in", "ans", "out", "yaml"];

impl Unmade {
    /// What is missing from the cases that stand at `places` among the problem's, if anything is.
    pub fn of_cases(place: String, files: UnmadeFiles, places: Vec<usize>) -> Option<Self> {
        let lacking =
            Vec::from_iter(files.cases.iter().map(|it| (it.id.clone(), it.generator.is_some())));
        let reread = move |problem: &mut Problem, made: &Path| {
            for (at, (id, is_generated)) in places.into_iter().zip(lacking) {
                problem.suite.cases[at].take_made(&made.join(id), is_generated);
            }
            Ok(())
        };
        (!files.cases.is_empty()).then(|| Self { place, files, reread: Box::new(reread) })
    }
}
