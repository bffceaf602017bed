//! Puts a solution and its tests together, with the command that runs them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::files::{self, files_in, is_common};
use super::framework::glob_set;
use super::plan::Plan;
use super::script::{self, SHELL, Shell, Step};
use super::{Answer, Framework, Naming, Tests, jest, junit, native, python};
use crate::base::digest::Digest;
use crate::base::text::paths::{extension_of, file_of, folder_of, stem_of};
use crate::base::text::shell_word;
use crate::base::units::GIB;
use crate::program::build::builder::Builder;
use crate::program::build::compilation::Project;
use crate::program::executable::is_executable;
use crate::program::languages::{self, Values};
use crate::program::runnable::{BuildFailure, Built, Launch, Program};
use crate::program::source::naming::{self, Renamed, words};
use crate::program::source::outline::Outline;
use crate::program::source::spec::{CommandLine, Role, Source};
use crate::program::source::tree::{self, File, Tree};
use crate::program::source::{notebook, own_main};
use crate::program::toolchain;
use crate::runner::Command;

/// The reference is tried under at most this many of the names that the tests import.
const MOST_NAMES: usize = 6;
/// A build leaves this file where it has found a comparison that is always true.
const ALWAYS_EQUAL: &str = ".build/always-equal";

/// The tests cannot be compiled with every solution.
pub type Stage = Result<Staged, BuildFailure>;

#[derive(Clone)]
pub struct Staged {
    pub program: Program,
    pub targets: Vec<String>,
    pub report: Option<String>,
    /// The solution's files, by the names that they have been given.
    pub own: Vec<String>,
    /// The teacher's files.
    pub given: Vec<String>,
    /// Those of both that the builds have read.
    pub read: BTreeSet<String>,
    /// The part of the solution that seems to equal everything, or to replace an assertion.
    pub suspect: Option<String>,
    files: Tree,
    renamed: Renamed,
}

impl Staged {
    /// `selectors` stand for `{test}`.
    pub fn command(&self, memory: u64, key: &str, selectors: Vec<String>) -> Command {
        let mut program = self.program.clone();
        program.launch.values.push(("key", vec![key.into()]));
        let mut command = program.command(memory);
        command.args.extend(selectors.into_iter().map(Into::into));
        command
    }

    /// A trace without the lines that name a test's file, and with the solution's files called as
    /// they were built.
    pub fn own_lines(&self, trace: &str) -> String {
        let given = Vec::from_iter(self.given.iter().map(|name| file_of(name)));
        let is_own =
            |line: &&str| !given.iter().any(|name| !name.is_empty() && line.contains(name));
        let as_built = |line: &str| {
            let known = self.renamed.iter().find(|(now, _)| line.contains(now.as_str()));
            known.map_or(line.to_owned(), |(now, before)| line.replacen(now, before, 1))
        };
        trace.split_inclusive('\n').filter(is_own).map(as_built).collect()
    }

    /// The same tests, with `program` in place of their command.
    pub fn run_by(&self, program: Program) -> Self {
        Self { program, ..self.clone() }
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        files::write(&self.files, folder)
    }

    pub fn size(&self) -> u64 {
        self.files.values().map(|file| file.bytes.len() as u64).sum()
    }
}

impl Builder<'_> {
    /// With `lists`, the solution is the one whose run lists the tests, and no starter among the
    /// teacher's files takes the place of one of its own. Call it while holding no cell.
    pub fn stage(&self, program: &Program, tests: &Tests, lists: bool) -> Result<Stage> {
        let (mut plan, renamed) = self.plan(program, tests, lists)?;
        let given = plan.given.keys().cloned().collect();
        match plan.framework.arrange.as_deref() {
            None => {}
            Some("python") => python::arrange(self, &mut plan)?,
            Some("junit") => junit::arrange(self, &mut plan)?,
            Some("jest") => jest::arrange(&mut plan)?,
            Some("cargo") => native::cargo(&mut plan)?,
            Some("go") => native::go(&mut plan)?,
            Some("cpp") => native::cpp(self, &mut plan)?,
            Some(other) => bail!("there is no way to arrange tests for {other}"),
        }
        self.carry_out(plan, given, renamed)
    }

    /// What Maven or Gradle makes of `tests` with the solution that lists them, if they have a build
    /// file of either.
    pub fn consult(
        &self,
        program: &Program,
        tests: &Tests,
        is_reference: bool,
    ) -> Result<Option<Answer>> {
        match tests.framework().arrange.as_deref() {
            Some("junit") => junit::consult(self, self.plan(program, tests, true)?.0, is_reference),
            _ => Ok(None),
        }
    }

    fn plan<'p>(
        &self,
        program: &'p Program,
        tests: &'p Tests,
        lists: bool,
    ) -> Result<(Plan<'p>, Renamed)> {
        let (solution, renamed) = self.files_of(program, tests)?;
        let mut given = tests.files.clone();
        if lists {
            let own = solution.keys().chain(renamed.values()).filter(|name| !is_common(name));
            let own = own.filter(|name| self.languages.is_source(name));
            let own: HashSet<&str> = own.map(|name| file_of(name)).collect();
            given.retain(|name, _| {
                let is_starter = solution.contains_key(name) || own.contains(file_of(name));
                !is_starter || tests.stated.contains(name) || tests.roots.contains(name)
            });
        }
        let plan = Plan {
            tests,
            lists,
            program,
            framework: tests.framework().clone(),
            solution,
            given,
            shared_files: Tree::new(),
            targets: tests.targets.clone(),
            arguments: Vec::new(),
            starts_warm: false,
        };
        Ok((plan, renamed))
    }

    fn carry_out(&self, plan: Plan, given: Vec<String>, renamed: Renamed) -> Result<Stage> {
        let ((mut shell, mut values), mut suspect) = (self.shell(&plan)?, plan.suspect());
        let Plan { framework, solution: mut files, given: laid, .. } = plan;
        let own = files.keys().filter(|name| !laid.contains_key(*name)).cloned().collect();
        naming::lay_over(&mut files, &laid);
        let (mut read, mut held) = (BTreeSet::new(), Vec::new());
        let fill_env = |shell: &mut Shell, values: &Values| {
            let fill = |(name, value): (&String, &String)| {
                (OsString::from(name), languages::fill_word(value, values))
            };
            shell.env.extend(framework.env.iter().map(fill));
        };
        fill_env(&mut shell, &values);
        if let Some(shared) = &framework.shared {
            let script = languages::fill_word(shared, &quoted(&values));
            // Go's compiler reads no header or library of the system's.
            let step = Step { is_shared: true, is_recorded: framework.name != "go" };
            let built = self.run_script(&script, &plan.shared_files, &shell, step)?;
            let folder = built.map_err(|BuildFailure { reason, output, .. }| {
                let cure = framework.install.as_deref().unwrap_or_default();
                anyhow!("{} cannot be set up, as {reason}\n{output}\n{cure}", framework.name)
            })?;
            read = script::read_by(&folder)?;
            values.push(("shared", vec![folder.files.clone().into()]));
            shell.read.push(folder.files.clone());
            fill_env(&mut shell, &values);
            held.push(Arc::new(folder));
        }
        let (plain, values) = (values.clone(), quoted(&values));
        if let Some(build) = &framework.build {
            let step = Step { is_shared: false, is_recorded: framework.has_own_build };
            match self.run_script(&languages::fill_word(build, &values), &files, &shell, step)? {
                Err(failure) => return Ok(Err(failure)),
                Ok(folder) => {
                    read.extend(script::read_by(&folder)?);
                    files = script::left_by(&folder)?;
                    if files.contains_key(ALWAYS_EQUAL) {
                        suspect.get_or_insert_with(|| "the solution".to_owned());
                    }
                }
            }
        }
        if let Some(report) = framework.report.as_deref().map(Path::new) {
            // The teacher's own run may have left a report, and a folder of them may hold tests too.
            let is_report = |name: &String| {
                let is_xml = extension_of(name).eq_ignore_ascii_case("xml");
                Path::new(name) == report && !name.ends_with('/')
                    || (is_xml && Path::new(name).parent() == Some(report))
            };
            files.retain(|name, _| !is_report(name));
        }
        let run = format!("{} {}", framework.run.trim_end(), framework.arguments);
        let words = ["-c", &script::with_arguments(&run), "sh"].map(String::from).to_vec();
        let text = |text: OsString| text.to_string_lossy().into_owned();
        let env = shell.env.into_iter().map(|(name, value)| (text(name), text(value))).collect();
        let launch = match plan.arguments.is_empty() {
            true => Launch { executable: Some(SHELL.into()), words, values, ..Launch::default() },
            false => {
                let words = [vec!["{tool}".to_owned()], plan.arguments].concat();
                Launch { words, values: plain, starts_warm: plan.starts_warm, ..Launch::default() }
            }
        };
        let program = Program {
            read: shell.read,
            links: Vec::new(),
            home: None,
            held,
            launch: Box::new(Launch { env, ..launch }),
            ..plan.program.clone()
        };
        let (targets, report) = (plan.targets, framework.report);
        Ok(Ok(Staged { program, targets, report, own, given, read, suspect, files, renamed }))
    }

    /// Finds the runner's tools. Also returns the placeholders of its commands.
    pub(super) fn shell(
        &self,
        Plan { framework, given, program, .. }: &Plan,
    ) -> Result<(Shell, Values)> {
        let mut project = Project::nameless(Tree::new(), "", &[], Vec::new());
        let traits = &mut project.language.traits;
        (traits.title, traits.needs) = (framework.name.clone(), framework.tools.clone());
        traits.install.clone_from(&framework.install);
        let tools = self.compilation(project)?.tools;
        let home = std::env::home_dir().unwrap_or_default();
        let at_home = |path: &String| home.join(path.strip_prefix("~/").unwrap_or(path));
        let mut read = toolchain::read(&tools);
        read.extend(framework.read.iter().map(at_home).filter(|path| path.exists()));
        let mut stamp = Digest::of(Vec::from_iter(tools.iter().map(|tool| tool.stamp)));
        let mut path = toolchain::path_variable(&tools);
        if (framework.has_own_build || framework.has_own_run)
            && let Built::Ready(own) =
                self.build(&self.naming_tools(framework, given), Role::Tool)?
        {
            read.extend(own.read.iter().chain(&program.read).cloned());
            // The solution's build is in the working folder, and must not be in a shared build's sight.
            read.retain(|path| program.code.as_ref().is_none_or(|it| *path != it.build.files));
            (stamp, path) = (Digest::of((stamp, own.fingerprint)), own.launch.path.or(path));
        }
        let tool = tools.first().map_or(PathBuf::new(), |tool| tool.path.clone());
        let values = vec![("tool", vec![tool.into()]), ("home", vec![home.into()])];
        Ok((Shell { env: BTreeMap::from_iter(path), read, stamp }, values))
    }

    /// A command that names the tools in the problem's own commands and in the tests' scripts.
    fn naming_tools(&self, framework: &Framework, given: &Tree) -> Source {
        let commands = commands_of(framework);
        let scripts = given.iter().filter(|(name, file)| {
            naming::is_makefile(name) || name.ends_with(".sh") || file.bytes.starts_with(b"#!")
        });
        let named: BTreeSet<&str> = scripts.flat_map(|(_, file)| words(file.text())).collect();
        let known = self.languages.tool_names();
        let tools = named.into_iter().filter(|name| known.contains(name) || *name == "pytest");
        let tools = tools.chain(framework.tools.iter().map(String::as_str));
        let words = ["sh", "-c", &commands, "sh"].into_iter().chain(tools).map(OsString::from);
        // No word is to be taken for a file of the caller's.
        Source::Command(CommandLine { words: words.collect(), folder: "/dev/null".into() })
    }

    /// What the solution's build left, under the names that the tests use.
    fn files_of(&self, solution: &Program, tests: &Tests) -> Result<(Tree, Renamed)> {
        let code = (solution.code.as_ref())
            .context("unit tests need a program's source files; name a file or a folder")?;
        let (folder, Naming { known, wanted }) = (&code.build.files, &tests.naming);
        let mut tree = Tree::new();
        for path in files_in(folder) {
            let name = path.strip_prefix(folder)?.to_string_lossy().into_owned();
            let bytes = crate::base::files::read(&path, GIB)?;
            tree.insert(name, File { bytes, executable: is_executable(&path) });
        }
        // A reference of one file brings what it includes from the problem's other folders. Those
        // files are provided to every submission, and are no part of the solution.
        if let ([_], [entry, ..]) = (&known[..], &code.sources[..]) {
            tree.retain(|name, file| {
                name.starts_with(folder_of(entry)) || tests.files.get(name) != Some(file)
            });
        }
        let framework = tests.framework();
        let never = glob_set(framework.never.iter().chain(&framework.build_files));
        let is_copy = |name: &str| {
            tests.reserved.iter().any(|test| test == file_of(name))
                && !known.iter().any(|own| file_of(own) == file_of(name))
        };
        let is_kept = |name: &str| !never.is_match(name) && !is_copy(name);
        // A package that has been taken for a wrapper folder gets its folder back below.
        tree.retain(|name, _| is_kept(name) || name == "__init__.py");
        for (_, file) in tree.iter_mut().filter(|(name, _)| extension_of(name) == "py") {
            *file = File::source(own_main::guarded(file.text()));
        }

        let outline = Outline::new(&tree, &self.languages);
        let mut own: Vec<String> = outline.units.keys().map(|&name| name.to_owned()).collect();
        own.retain(|name| !notebook::is_notebook(name));
        if own.len() > 1 {
            own.retain(|name| code.sources.contains(name));
        }
        let mut wanted = wanted.clone();
        let scripts = Vec::from_iter(known.iter().map(|name| notebook::script_name(name)));
        let sources = self.sources_among(&scripts).filter(|name| is_kept(name));
        if wanted.is_empty() && !sources.clone().any(|name| tree.contains_key(name)) {
            wanted.extend(sources.cloned());
        }
        let before = own.clone();
        naming::fit(&mut tree, &mut own, &wanted, known);
        for (before, now) in before.iter().zip(&own).filter(|(name, _)| name.ends_with(".py")) {
            let (from, to) = (notebook::notebook_name(before), notebook::notebook_name(now));
            naming::rename(&mut tree, &mut [], &from, &to);
        }
        // What has moved to the top from a folder may be one that is never used there.
        tree.retain(|name, _| is_kept(name));
        tree::add_folders(&mut tree, &code.folders);
        Ok((tree, naming::renamed(&before, &own)))
    }

    fn sources_among<'n>(&self, names: &'n [String]) -> impl Iterator<Item = &'n String> + Clone {
        let is_source = |name: &&String| self.languages.is_source(name);
        let has_more = names.iter().filter(is_source).count() > 1;
        let names = names.iter().filter(is_source);
        Vec::from_iter(names.filter(|name| !(has_more && name.ends_with("__init__.py"))))
            .into_iter()
    }

    /// The names to try for the reference's files, the likeliest first. `in_place` has their paths in
    /// the problem's folder.
    pub fn namings(&self, tests: &Tests, in_place: Vec<String>) -> Vec<Naming> {
        let (known, framework) = (&tests.naming.known, tests.framework());
        let mut named = tests.files.clone();
        named.retain(|name, _| tests.roots.contains(name) || tests.stated.contains(name));
        let imported = imports(&named, framework, known, self);
        let mut absent = imported.clone();
        absent.retain(|name| !tests.files.contains_key(name));
        // A solution may belong in the folder of the build file that is nearest to the tests.
        let build_files = glob_set(&framework.build_files);
        let tops = tests.files.keys().filter(|it| build_files.is_match(it)).map(|it| folder_of(it));
        let top = tops.filter(|top| tests.roots.iter().any(|it| it.starts_with(top))).max();
        let top = top.unwrap_or_default();
        let below = |names: &[String]| Vec::from_iter(names.iter().map(|it| format!("{top}{it}")));
        let as_they_are = [known.clone(), in_place, below(known), below(&framework.sources)];
        let as_they_are = as_they_are.into_iter().filter(|names| !names.is_empty());
        let mut all =
            Vec::from_iter(as_they_are.map(|known| Naming { known, ..Naming::default() }));
        let is_mentioned = |name: &String| {
            named.values().any(|file| words(file.text()).contains(stem_of(name)))
                || named.values().any(|file| file.text().contains(file_of(name)))
        };
        let place = if self.sources_among(known).any(is_mentioned) { all.len() } else { 0 };
        // Beside the tests, a starter cannot be told from a helper but by trying.
        let each =
            Vec::from_iter(imported.iter().take(MOST_NAMES).map(|name| [name.clone()].into()));
        let renamed =
            [absent, imported].into_iter().chain(each).filter(|wanted| !wanted.is_empty());
        all.splice(place..place, renamed.map(|wanted| Naming { known: known.clone(), wanted }));
        if all.is_empty() { vec![Naming::default()] } else { all }
    }

    /// The solution's files as `stage` would name them.
    pub fn names_for(&self, solution: &Program, tests: &Tests) -> Result<Vec<String>> {
        Ok(self.files_of(solution, tests)?.0.into_keys().collect())
    }

    /// What a submission's files are fitted to, where the reference passes with the names `own`.
    pub fn naming_after(&self, tests: &Tests, own: Vec<String>) -> Naming {
        let imported = imports(&tests.files, tests.framework(), &own, self);
        let is_imported = |name: &&String| {
            imported.iter().any(|path| {
                let package = format!("{}/", path.strip_suffix(".py").unwrap_or(path));
                Path::new(name).ends_with(path) || **name == format!("{package}__init__.py")
            })
        };
        Naming { wanted: own.iter().filter(is_imported).cloned().collect(), known: own }
    }
}

/// The files that `given` or the problem's commands ask for by name, and that `given` lacks.
fn imports(given: &Tree, row: &Framework, known: &[String], builder: &Builder) -> BTreeSet<String> {
    let mut wanted = naming::wanted_by(given, known);
    if row.has_own_build || row.has_own_run {
        let mut more =
            naming::wanted_by_commands(&commands_of(row), given, &[], &builder.languages);
        more.retain(|name| wanted.iter().all(|it| extension_of(it) != extension_of(name)));
        wanted.extend(more);
    }
    wanted
}

/// The commands that the problem has stated.
fn commands_of(framework: &Framework) -> String {
    let build = framework.build.as_deref().filter(|_| framework.has_own_build);
    let run = framework.has_own_run.then_some(&*framework.run);
    Vec::from_iter(build.into_iter().chain(run)).join("\n")
}

fn quoted(values: &Values) -> Values {
    let quote = |word: &OsString| OsString::from(shell_word(&word.to_string_lossy()).to_string());
    values.iter().map(|(name, words)| (*name, words.iter().map(quote).collect())).collect()
}
