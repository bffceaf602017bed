//! Tells which of a student's files are for which problem of a set.

use super::names::stem;
use crate::base::text::paths::file_of;
use crate::problem::Member;
use crate::program::{Outline, Tree, entry_matcher};
use crate::result::class::NOT_SENT;

/// There is one claim for each problem.
pub struct Claims(Vec<Claim>);

type Matcher = Box<dyn Fn(&str) -> bool + Sync>;

struct Claim {
    is_entry: Option<Matcher>,
    /// The last part of the problem's name.
    name: String,
}

impl Claim {
    /// With no `entry`, a problem has the file or folder that is named as it is.
    fn holds(&self, path: &str) -> bool {
        match &self.is_entry {
            Some(is_entry) => is_entry(path),
            None => self.is_folder_of(path) || self.is_named(stem(file_of(path))),
        }
    }

    fn is_folder_of(&self, path: &str) -> bool {
        path.rsplit('/').skip(1).any(|folder| self.is_named(folder))
    }

    fn is_named(&self, name: &str) -> bool {
        !name.is_empty() && name.eq_ignore_ascii_case(&self.name)
    }
}

impl Claims {
    pub fn of(members: &[Member]) -> Self {
        let claim = |member: &Member| Claim {
            is_entry: member.problem.entry.as_deref().map(|it| Box::new(entry_matcher(it)) as _),
            name: file_of(&member.name).to_owned(),
        };
        Self(members.iter().map(claim).collect())
    }

    /// Whether some problem asks for a file of this name.
    pub fn holds(&self, path: &str) -> bool {
        self.0.iter().any(|claim| claim.holds(path))
    }

    /// Whether a folder of this name tells which problem its files are for.
    pub fn is_folder(&self, name: &str) -> bool {
        self.0.iter().any(|claim| claim.is_named(name))
    }

    /// Whether it is the file or folder of some problems of a set and not of all, as no student's name is.
    pub fn is_exercise(&self, path: &str) -> bool {
        let holds = |claim: &Claim| claim.holds(path) || claim.is_named(path);
        self.0.iter().any(holds) && !self.0.iter().all(holds)
    }

    /// A student's files without those of the other problems, unless this one's import them. So a
    /// broken or changed exercise has no bearing on another. `None` where nothing is left.
    pub fn files_for(&self, member: &Member, files: &Tree) -> Option<Tree> {
        if member.name.is_empty() {
            return Some(files.clone());
        }
        let own = Self::of(std::slice::from_ref(member));
        // Every problem may have the same entry, each in a folder of its name.
        let is_elsewhere = |path: &str| {
            self.0.iter().any(|claim| claim.is_folder_of(path)) && !own.0[0].is_folder_of(path)
        };
        let paths = || files.keys().map(String::as_str);
        let is_shared_entry = |path: &str| self.0.iter().filter(|it| it.holds(path)).count() > 1;
        let is_own = |path: &str| own.holds(path) && !(is_elsewhere(path) && is_shared_entry(path));
        let (mine, others): (Vec<&str>, Vec<&str>) = paths()
            .filter(|path| self.holds(path) || is_elsewhere(path))
            .partition(|path| is_own(path));
        let mut kept = files.clone();
        if others.is_empty() {
            return Some(kept);
        }
        let outline = Outline::new(files, &member.problem.languages);
        if mine.is_empty() {
            // With no `entry`, a program of any other name may be for this problem.
            let theirs = outline.needed_by(others.iter().copied());
            let is_source = |path: &str| member.problem.languages.is_source(path);
            let is_spare =
                |it: &str| is_source(it) && !others.contains(&it) && !theirs.contains(it);
            if member.problem.entry.is_some() || !paths().any(is_spare) {
                return None;
            }
        }
        let needed = outline.needed_by(mine.iter().copied());
        // A function of the same name in another exercise is no sign of use.
        others
            .into_iter()
            .filter(|path| !outline.is_imported_by(&needed, path))
            .for_each(|path| _ = kept.remove(path));
        Some(kept)
    }
}

/// Why a problem for which a student has no file scores nothing.
pub fn not_sent(member: &Member) -> String {
    match &member.problem.entry {
        Some(entry) => format!("{NOT_SENT}there is no file {entry}"),
        None => format!("{NOT_SENT}there is no file or folder called {}", file_of(&member.name)),
    }
}
