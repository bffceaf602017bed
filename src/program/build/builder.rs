//! Builds programs through the cache, and never blames a submission for the machine's faults.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, bail};

use super::compilation::{self, Compilation, OUTPUT_FOLDER, Project};
use super::compiler::{self, Compiler, HeadStart, HeadStarts, Refusal, SHARED_CACHE};
use super::detect::{Detected, Detector};
use crate::base::digest::Hasher;
use crate::base::store::{self, Folder};
use crate::base::sync;
use crate::base::units::{Limits, MIB};
use crate::program::command;
use crate::program::languages::{Choice, Language, Languages};
use crate::program::runnable::{BuildFailure, Built, Launch, Program};
use crate::program::source::notebook;
use crate::program::source::outline::Candidates;
use crate::program::source::reader::{Reach, Reader};
use crate::program::source::spec::{Origin, Role, Source};
use crate::program::source::tree::{self, Tree, Unusable};
use crate::program::toolchain::{self, Tools};
use crate::runner::{Access, Command, Outcome, Request, Runner};

const SAMPLE_TIME: Duration = Duration::from_secs(120);

pub struct Builder<'a> {
    pub(in crate::program) runner: &'a Runner,
    pub(in crate::program) languages: Languages,
    pub(in crate::program) reach: Reach,
    /// Where the relative paths in the problem's flags start.
    pub(super) root: PathBuf,
    pub(super) tools: Tools,
    /// This holds the own cache of each language's compiler that has one.
    primed: Mutex<HashMap<String, Arc<Folder>>>,
    /// The languages whose sample has compiled in this run.
    proven: Mutex<Vec<String>>,
    head_starts: HeadStarts,
    /// This holds the checks that were found to work for each language.
    pub(in crate::program) checks: Mutex<HashMap<String, Choice>>,
}

/// All that can be known of a program without running anything.
enum Prepared {
    Done(Built),
    ToBuild(Box<Compilation>),
}

impl Prepared {
    fn fingerprint(self) -> String {
        match self {
            Self::Done(Built::Ready(program)) => program.fingerprint,
            Self::Done(Built::Failed(failure)) => failure.reason,
            Self::ToBuild(compilation) => compilation.fingerprint().to_string(),
        }
    }
}

impl<'a> Builder<'a> {
    /// Compilers may read `read` besides their own files, and never `hide`.
    pub fn new(
        runner: &'a Runner,
        languages: &Languages,
        read: Vec<PathBuf>,
        hide: Vec<PathBuf>,
    ) -> Self {
        Self {
            runner,
            languages: languages.clone(),
            root: ".".into(),
            tools: Tools::new(hide.clone()),
            reach: Reach::new(read, hide, !runner.protects_files()),
            primed: Mutex::default(),
            proven: Mutex::default(),
            head_starts: HeadStarts::default(),
            checks: Mutex::default(),
        }
    }

    /// Relative paths in the languages' flags start at `root`, and not in the current folder.
    pub fn with_root(self, root: &Path) -> Self {
        Self { root: root.to_owned(), ..self }
    }

    /// Compilers find each of these paths by its relative name.
    pub fn with_links(mut self, links: &[(PathBuf, PathBuf)]) -> Self {
        self.reach.links = links.to_vec();
        self
    }

    /// Says that about this many programs will be built, so that a head start is made at once.
    pub fn expect(&self, builds: usize) {
        self.head_starts.expect(builds);
    }

    /// A missing file or compiler is an error, as is a failure that a guessed encoding may have
    /// caused. Call it while holding no cell.
    pub fn build(&self, source: &Source, role: Role) -> Result<Built> {
        match self.build_first(source, role) {
            // Nothing can tell which of a setter's programs is the right one.
            (_, found) if role == Role::Tool && found.all().len() > 1 && !found.has_favourite => {
                Ok(unusable(found.ambiguity()))
            }
            (built, _) => built,
        }
    }

    /// Builds the first candidate for the entry point, unless `source` names one, and returns them all.
    pub fn build_first(&self, source: &Source, role: Role) -> (Result<Built>, Candidates) {
        let (prepared, candidates) = self.prepare(source, role);
        let built = prepared.and_then(|prepared| match prepared {
            Prepared::Done(built) => Ok(built),
            Prepared::ToBuild(compilation) => {
                let doubt = compilation.project.doubt.clone();
                match (self.finish(*compilation, source.name())?, doubt) {
                    (Built::Failed(failure), Some(doubt)) => {
                        bail!("{doubt}. As it was read, {}", failure.reason)
                    }
                    (Built::Ready(program), _) => {
                        let origin = Some(Arc::new((source.clone(), role)));
                        Ok(Built::Ready(Program { origin, ..program }))
                    }
                    (built, _) => Ok(built),
                }
            }
        });
        (built, candidates)
    }

    /// Changes with a submission's content, flags and compiler. Nothing is built.
    pub fn fingerprint(&self, source: &Source) -> Result<String> {
        self.fingerprint_as(source, Role::Submission)
    }

    /// The same for either role: a tool's covers the files that it includes.
    pub fn fingerprint_as(&self, source: &Source, role: Role) -> Result<String> {
        let (first, candidates) = self.prepare(source, role);
        // Any candidate may be the one that is judged, or may win once its compiler is installed.
        let other = |name| self.prepare(&source.with_candidate(Some(name)), role).0;
        let others = candidates.all().into_iter().skip(1).take(Candidates::MOST_TRIED).map(other);
        let others = others.map(|it| it.map(Prepared::fingerprint).unwrap_or_default());
        Ok([first?.fingerprint()].into_iter().chain(others).collect())
    }

    /// The files that a build of this submission would start from.
    pub fn read_folder(&self, folder: &Path) -> Result<(Tree, Origin)> {
        let mut reader = Reader::new(&self.languages);
        let files = reader.folder_as_saved(folder, &self.reach.hide)?;
        Ok((files, Origin { folders: reader.folders, ..Origin::default() }))
    }

    /// Why a setter's program cannot be tried here: its language is unknown or not installed.
    pub fn can_build(&self, source: &Source) -> Result<(), String> {
        match self.prepare(source, Role::Tool).0.map_err(|error| format!("{error:#}"))? {
            Prepared::Done(Built::Failed(failure)) => Err(failure.reason),
            _ => Ok(()),
        }
    }

    fn prepare(&self, source: &Source, role: Role) -> (Result<Prepared>, Candidates) {
        let found = RefCell::default();
        let prepared = match source {
            Source::Command(words) => command::program(source.name(), words, &self.tools)
                .map(|program| Prepared::Done(Built::Ready(program))),
            Source::Path { path, .. } => {
                self.detect_among(source, role, &found).and_then(|detected| match detected {
                    Detected::Executable(real) => {
                        let home = real.parent().filter(|_| role == Role::Tool).map(PathBuf::from);
                        let mut program = self.in_place(source.name(), real, path);
                        program.home = home.filter(|home| !toolchain::is_system(home));
                        program.read.extend(program.home.clone());
                        Ok(Prepared::Done(Built::Ready(program)))
                    }
                    Detected::Project(project) => {
                        Ok(Prepared::ToBuild(Box::new(self.compilation(*project)?)))
                    }
                })
            }
        };
        let prepared = prepared.or_else(|error| Ok(Prepared::Done(unusable(error.downcast()?))));
        (prepared, found.into_inner())
    }

    pub(in crate::program) fn detect(&self, source: &Source, role: Role) -> Result<Detected> {
        self.detect_among(source, role, &RefCell::default())
    }

    fn detect_among(
        &self,
        source: &Source,
        role: Role,
        candidates: &RefCell<Candidates>,
    ) -> Result<Detected> {
        let Source::Path { path, build } = source else {
            bail!("`{}` is a command, and has no source files", source.name());
        };
        let mut detected =
            Detector { languages: &self.languages, build, role, reach: &self.reach, candidates }
                .detect(path, &mut Reader::new(&self.languages))?;
        if let Detected::Project(project) = &mut detected {
            compilation::prefer_pypy(project, build, &self.languages, &self.tools);
            // Tests that pass with the reference must not lean on files that only it sees.
            let is_whole = !build.assignment.needs_no_main() && build.overlays.is_empty();
            if role == Role::Tool && is_whole && build.files.is_none() {
                project.place = path.canonicalize().ok();
            }
        }
        Ok(detected)
    }

    pub(in crate::program) fn compilation(&self, mut project: Project) -> Result<Compilation> {
        if notebook::make_runnable(&mut project.tree) && !self.has_ipython(&project)? {
            let cure = "the notebook was run without its magics, since IPython is not installed; \
                        install it for the python3 on your PATH: pip install ipython";
            project.doubt.get_or_insert(cure.to_owned());
        }
        Compilation::new(project, &self.tools, &self.languages, &self.root)
    }

    fn has_ipython(&self, project: &Project) -> Result<bool> {
        let own = self.languages.named(&project.language.name).filter(|it| it.owns("a.py"));
        let python = own.or(self.languages.named("python")).map(|it| self.tools.find(&it.run[0]));
        let Some(Ok(python)) = python else { return Ok(false) };
        let probe = "import importlib.util as u, sys; sys.exit(not u.find_spec('IPython'))";
        let args = vec!["-c".into(), probe.into()];
        let command = Command { program: python.path, args, ..Command::default() };
        Ok(self.run(command, &python.read)?.0.succeeded())
    }

    fn in_place(&self, name: String, real: PathBuf, given: &Path) -> Program {
        // A system program may be one of many names for one file, and act by its name.
        let path = if toolchain::is_system(given) { given.to_owned() } else { real };
        Program {
            name,
            time_factor: 1.0,
            fingerprint: Hasher::default().value(&path).stamp(&path).digest().to_string(),
            read: self.tools.at(path.clone()).read,
            launch: Box::new(Launch::literal(path, Vec::new())),
            ..Program::default()
        }
    }

    pub(in crate::program) fn finish(
        &self,
        compilation: Compilation,
        name: String,
    ) -> Result<Built> {
        let key = self.compiler(&compilation, None).key("program");
        let built = self.runner.store.folder(key, || {
            Ok(self.compile(&compilation)?.map_err(
                |Refusal { reason, output, is_certain, .. }| {
                    if !is_certain {
                        store::distrust();
                    }
                    (reason, output, is_certain)
                },
            ))
        })?;
        if let Err((_, printed, true)) = &built
            && let Some(project) = self.with_folder(&compilation.project, printed)?
        {
            return self.finish(self.compilation(project)?, name);
        }
        Ok(match (built, &compilation.project.fallback) {
            (Ok(folder), _) => {
                Built::Ready(self.at_home(compilation.program(name, folder), &compilation.project)?)
            }
            (Err((_, _, true)), Some(language)) => {
                let project = Project {
                    language: Language::clone(language),
                    fallback: None,
                    ..compilation.project
                };
                self.finish(self.compilation(project)?, name)?
            }
            (Err((reason, output, _)), _) => {
                let language =
                    Some(compilation.project.language.name).filter(|name| !name.is_empty());
                let entry = Some(compilation.project.entry_point);
                Built::Failed(BuildFailure { language, reason, output, entry })
            }
        })
    }

    fn compile(&self, compilation: &Compilation) -> Result<Result<Folder, Refusal>> {
        let language = &compilation.project.language;
        if language.compile.is_empty() {
            let write = |folder: &Path| Ok(tree::write(&compilation.project.tree, folder, 0o755)?);
            return self.runner.store.publish(write).map(Ok);
        }
        let shared = self.shared_cache(language)?;
        let compiler = self.compiler(compilation, shared.as_deref());
        if let Some(start) = self.head_start(&compilation.project)
            && let Ok(entry) = (Compiler { head_start: Some(&start), ..compiler }).build()?
        {
            return Ok(Ok(entry));
        }
        let mut result = compiler.build()?;
        if result.as_ref().is_err_and(|refusal| refusal.may_be_load) {
            result = self.runner.alone(|| compiler.build())?;
        }
        // A command that names the program's folder cannot build the sample. The plain one has been
        // tried before it.
        if let Err(refusal) = &result
            && compilation.project.in_sight.is_empty()
        {
            self.prove(language, shared.as_deref(), !refusal.is_certain)?;
        }
        Ok(result)
    }

    /// Runs a short command with no input, where a compiler would run.
    pub(in crate::program) fn run(
        &self,
        command: Command,
        read: &[PathBuf],
    ) -> Result<(Outcome, Vec<u8>)> {
        let access = Access {
            read: [read, &self.reach.read].concat(),
            hide: self.reach.hide.clone(),
            scratch: MIB,
            ..Access::default()
        };
        let bounds = (&Limits::default()).into();
        self.runner.cell(Request { command, bounds, access: access.into() })?.capture()
    }

    fn head_start(&self, project: &Project) -> Option<Arc<HeadStart>> {
        let kind = project.language.traits.head_start?;
        let mut maker = compiler::head_start_project(project)?;
        maker.language.compile_time = SAMPLE_TIME;
        let compilation = self.compilation(maker).ok()?;
        let compiler = self.compiler(&compilation, None);
        let key = compiler.key("head start");
        let make = || match compiler.build_keeping(OUTPUT_FOLDER)? {
            Ok(folder) => Ok(Ok(folder)),
            // This compiler can make none, and need not be asked again.
            Err(Refusal { is_certain: true, .. }) => Ok(Err(())),
            Err(refusal) => bail!(refusal.reason),
        };
        self.head_starts.get(&self.runner.store, kind, key, &make)
    }

    fn compiler<'b>(
        &'b self,
        compilation: &'b Compilation,
        shared: Option<&'b Folder>,
    ) -> Compiler<'b> {
        Compiler { runner: self.runner, compilation, reach: &self.reach, shared, head_start: None }
    }

    /// The language's sample, with ample time to compile in.
    pub(in crate::program) fn sample(&self, language: &Language) -> Result<Option<Compilation>> {
        let Some(text) = &language.traits.sample else { return Ok(None) };
        let mut project = Project::of_text(language, text);
        project.language.compile_time = language.compile_time.max(SAMPLE_TIME);
        self.compilation(project).map(Some)
    }

    /// Fails if the compiler refuses even the sample, in which case no submission is to blame.
    fn prove(&self, language: &Language, shared: Option<&Folder>, afresh: bool) -> Result<()> {
        let proven = || sync::lock(&self.proven);
        let is_proven = proven().contains(&language.name);
        if (afresh || !is_proven)
            && !language.traits.has_own_compiler
            && let Some(sample) = self.sample(language)?
        {
            let compiler = self.compiler(&sample, shared);
            compiler.build()?.map_err(|refusal| broken(language, &refusal))?.discard();
            proven().push(language.name.clone());
        }
        Ok(())
    }

    fn shared_cache(&self, language: &Language) -> Result<Option<Arc<Folder>>> {
        if language.traits.shared_cache.is_none() {
            return Ok(None);
        }
        // The lock is held throughout, so that many workers do not fill the cache at once.
        let mut primed = sync::lock(&self.primed);
        if !primed.contains_key(&language.name)
            && let Some(sample) = self.sample(language)?
        {
            let compiler = self.compiler(&sample, None);
            let key = compiler.key("shared cache");
            let entry = self.runner.store.folder(key, || {
                let built = compiler.build_keeping(SHARED_CACHE)?;
                built.map(Ok::<_, store::Never>).map_err(|refusal| broken(language, &refusal))
            })?;
            primed.extend(entry.map(|entry| (language.name.clone(), Arc::new(entry))));
        }
        Ok(primed.get(&language.name).cloned())
    }
}

fn unusable(Unusable(reason): Unusable) -> Built {
    Built::Failed(BuildFailure { reason, ..BuildFailure::default() })
}

fn broken(language: &Language, refusal: &Refusal) -> anyhow::Error {
    anyhow::anyhow!(
        "{} programs cannot be judged: even a minimal one fails, as {}. Check any [language.{}] in judge.toml, or {}",
        language.traits.title,
        refusal.reason,
        language.name,
        language.traits.install.as_deref().unwrap_or("install the compiler again")
    )
}
