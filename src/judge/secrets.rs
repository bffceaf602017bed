//! Decides what a submission, a known solution or the reference may read.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use walkdir::WalkDir;

use crate::base::files::{outermost, real};
use crate::base::store;
use crate::base::sync::Memo;
use crate::base::text::paths;
use crate::base::units::MIB;
use crate::problem::{Case, Problem, Withheld};
use crate::program::Program;
use crate::runner::{Access, Mirror, Project};

/// What a submission may keep in files.
const SCRATCH: u64 = 64 * MIB;
/// Running minos from one of these, or from above it, must not hide it.
const NEEDED: [&str; 6] =
    ["/usr/bin", "/usr/lib", "/usr/include", "/usr/share", "/usr/local/bin", "/usr/local/lib"];

/// All paths are real ones. Hiding matters where they lie below something readable.
#[derive(Default)]
pub struct Secrets {
    /// Hidden, unless the user allows them or a folder above them.
    private: Vec<PathBuf>,
    /// Hidden even within an allowed folder.
    secret: Vec<PathBuf>,
    /// Hidden too, but for the build of the program itself.
    cache: PathBuf,
    allowed: Vec<PathBuf>,
    /// Inputs and answers, which nothing makes readable.
    case_files: Vec<PathBuf>,
    real_case_files: OnceLock<Vec<PathBuf>>,
    pub root: PathBuf,
    also_hidden: Vec<PathBuf>,
    /// What the project's views lack, for a visible and for a hidden case.
    out_of_view: Memo<bool, Arc<BTreeSet<PathBuf>>>,
    in_view: Memo<(Vec<PathBuf>, bool), Arc<Access>>,
    /// The files of the setter's programs, which the reference may import.
    programs: Vec<PathBuf>,
    by_program: Memo<Vec<PathBuf>, Arc<Access>>,
    /// Each allowed path by its name from the problem's folder and from the caller's.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Those of these two folders that are allowed as a whole.
    pub mirrored: Vec<PathBuf>,
    withheld: OnceLock<Withheld>,
    /// The files that the reference opens only on hidden cases, if that is known.
    pub hidden_files: Option<BTreeSet<PathBuf>>,
}

impl Secrets {
    pub fn of(problem: &Problem, also_hide: &[PathBuf]) -> Self {
        // A fault in the case folder is reported by whoever needs the cases; it stays hidden.
        let cases = problem.cases().unwrap_or_default();
        let repositories: Vec<&Path> =
            problem.root.ancestors().filter(|folder| folder.join(".git").exists()).collect();
        let mut private = vec![problem.root.clone(), std::env::temp_dir()];
        private.extend(std::env::home_dir());
        private.extend(repositories.iter().map(PathBuf::from));
        let mut secret = problem.secret_paths();
        secret.extend(repositories.iter().map(|folder| folder.join(".git")));
        secret.extend(also_hide.iter().cloned());
        let is_needed =
            |path: &PathBuf| NEEDED.iter().any(|needed| Path::new(needed).starts_with(path));
        let files = cases.iter().flat_map(Case::data_files).map(Path::to_owned);
        let mut secrets = Self {
            private: private
                .iter()
                .map(|path| real(path))
                .filter(|path| !is_needed(path))
                .collect(),
            secret: secret.iter().map(|path| real(path)).collect(),
            cache: store::cache_dir().to_owned(),
            allowed: problem.allow_read.clone(),
            case_files: files.collect(),
            root: real(&problem.root),
            also_hidden: also_hide.iter().map(|path| real(path)).collect(),
            programs: problem
                .own_programs()
                .flat_map(|source| problem.files_of(source))
                .map(|path| real(&path))
                .collect(),
            ..Self::default()
        };
        for path in secrets.access(&[]).read {
            for start in [problem.root.clone()].into_iter().chain(std::env::current_dir()) {
                if real(&start).starts_with(real(&path)) {
                    secrets.mirrored.push(real(&start));
                } else if let Ok(name) = paths::normal(&path).strip_prefix(paths::normal(&start)) {
                    secrets.links.push((name.to_owned(), real(&path)));
                }
            }
        }
        secrets.links.sort();
        secrets.links.dedup();
        secrets.mirrored.dedup();
        secrets
    }

    /// The cases, the setter's programs, the unit tests and the problem's settings.
    pub fn secret(&self) -> &[PathBuf] {
        &self.secret
    }

    pub fn withheld(&self, problem: &Problem) -> &Withheld {
        self.withheld.get_or_init(|| Withheld::of(problem))
    }

    /// A program that sees whole folders of the problem is recorded, so that it finds their files
    /// by relative names, and depends only on those that it looks up.
    pub fn access_of(&self, program: &Program) -> Arc<Access> {
        self.by_program.get(program.read.clone(), || {
            let (mut own, mut folders) = (program.read.clone(), self.mirrored.clone());
            if let Some(home) = &program.home {
                let is_near =
                    |path: &&PathBuf| path.starts_with(&self.root) || path.starts_with(home);
                own.extend(self.programs.iter().filter(is_near).chain([&self.root]).cloned());
                folders.splice(0..0, [home.clone(), self.root.clone()]);
                folders.dedup();
            }
            let is_recorded = !folders.is_empty();
            let mirror = Mirror { folders, is_for_solution: true };
            Arc::new(Access { is_recorded, mirror, ..self.access(&own) })
        })
    }

    /// The access of a program that runs in a view of the project, on a visible or a hidden case.
    pub fn access_in_view(
        &self,
        problem: &Problem,
        program: &Program,
        hidden: bool,
    ) -> Arc<Access> {
        self.in_view.get((program.read.clone(), hidden), || {
            let Access { read, hide, scratch, .. } = Access::clone(&self.access_of(program));
            let granted = HashSet::<_>::from_iter(read.iter().map(|path| real(path)));
            let all = self.out_of_view.get(hidden, || self.out_of_view(problem, hidden).into());
            let hidden = outermost(all.iter().filter(|path| !granted.contains(*path)).cloned());
            let project = Some(Arc::new(Project::new(self.root.clone(), hidden)));
            Arc::new(Access { read, hide, scratch, project, ..Access::default() })
        })
    }

    /// A view holds the inputs and their neighbours, so its secrets are hidden file by file.
    fn out_of_view(&self, problem: &Problem, is_hidden: bool) -> BTreeSet<PathBuf> {
        let cases = problem.cases().unwrap_or_default();
        let answers =
            cases.iter().flat_map(|case| case.data_files().chain(case.settings_file.as_deref()));
        let settings = problem.config_file.iter().chain(&problem.set_file).map(PathBuf::as_path);
        let mut all = BTreeSet::from_iter(answers.chain(settings).map(real));
        all.extend(self.programs.iter().cloned());
        let tests = problem.groups.iter().flat_map(|group| &group.tests);
        let tests = tests.flat_map(|tests| tests.named_paths());
        all.extend(tests.chain(&problem.policy.private).map(|path| real(path)));
        all.extend(self.private.iter().chain(&self.also_hidden).cloned());
        all.insert(real(&self.cache));
        // An answer that is blessed while other cases run must not appear to them.
        let unwritten = cases.iter().flat_map(|case| {
            case.new_answer.iter().chain(case.more_answers.iter().map(|(_, path)| path))
        });
        all.extend(unwritten.filter_map(|path| in_real_folder(path)));
        let files = Vec::from_iter(self.case_files.iter().filter_map(|path| in_real_folder(path)));
        let folders = HashSet::<_>::from_iter(files.iter().flat_map(|it| it.ancestors().skip(1)));
        let histories = folders.into_iter().chain([&*self.root]).map(|it| it.join(".git"));
        all.extend(histories.filter(|path| path.exists()));
        let given = |case: &Case| {
            let files = [Some(case.input()), case.settings.invocation.stdin.as_deref()];
            let own = files.into_iter().flatten();
            Vec::from_iter(
                own.flat_map(|file| in_real_folder(file).into_iter().chain([real(file)])),
            )
        };
        let (seen, unseen): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| is_hidden || !case.settings.hidden);
        all.extend(unseen.into_iter().flat_map(given).filter(|file| file.is_file()));
        all.extend(self.hidden_files.iter().flatten().filter(|_| !is_hidden).cloned());
        let inputs = Vec::from_iter(seen.into_iter().flat_map(given));
        let needed = HashSet::<_>::from_iter(inputs.iter().flat_map(|input| input.ancestors()));
        all.retain(|path| !needed.contains(path.as_path()));
        let others = self.other_names_of(&all).into_iter();
        all.extend(others.filter(|path| !needed.contains(path.as_path())));
        all.retain(|path| path.starts_with(&self.root) && *path != self.root);
        all
    }

    /// The hard links to these files in the project. It is searched only if one of them has any.
    fn other_names_of(&self, files: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let identity = |path: &Path| {
            let about = path.symlink_metadata().ok().filter(|it| it.is_file() && it.nlink() > 1)?;
            Some((about.dev(), about.ino()))
        };
        let linked = HashSet::<_>::from_iter(files.iter().filter_map(|path| identity(path)));
        let all = (!linked.is_empty()).then(|| WalkDir::new(&self.root)).into_iter().flatten();
        let all = all.flatten().map(|entry| entry.into_path());
        all.filter(|path| identity(path).is_some_and(|it| linked.contains(&it))).collect()
    }

    /// The access of a program that needs the paths in `own`.
    pub fn access(&self, own: &[PathBuf]) -> Access {
        let mut read: Vec<PathBuf> = own.iter().chain(&self.allowed).cloned().collect();
        read.retain(|path| !self.gives_away_cases(&real(path)));
        let granted: Vec<PathBuf> = read.iter().map(|path| real(path)).collect();
        let allowed: Vec<PathBuf> = self.allowed.iter().map(|path| real(path)).collect();
        let is_allowed = |path: &&PathBuf| allowed.iter().any(|folder| path.starts_with(folder));
        let hide = self
            .private
            .iter()
            .filter(|path| !is_allowed(path))
            .chain(&self.secret)
            .chain([&self.cache]);
        let hide = hide.filter(|path| !granted.contains(path)).cloned().collect();
        Access { read, hide, scratch: SCRATCH, ..Access::default() }
    }

    /// A grant above a secret leaves it hidden. One at or below it would open it, which is right
    /// for a solution that is being judged, and never for a case.
    fn gives_away_cases(&self, grant: &Path) -> bool {
        self.secret.iter().any(|secret| grant.starts_with(secret)) && {
            let resolve = || self.case_files.iter().map(|file| real(file)).collect();
            self.real_case_files.get_or_init(resolve).iter().any(|file| file.starts_with(grant))
        }
    }
}

/// The path with no link in it but its last name, which need not exist.
pub fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
