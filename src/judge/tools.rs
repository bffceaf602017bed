//! The setter's own programs (generators, validators, checkers and interactors), and the files that
//! they use, which are found by running them.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};

use super::classify::{self, Ending};
use super::output::kept_stderr;
use super::{Data, Judge, Output, Records, Trial, workspace};
use crate::base::units::{GIB, Limits};
use crate::base::{parallel, store};
use crate::problem::{self, Case, Checker, Listing, Referee, Settings, Status};
use crate::program::{Program, Role, Source};
use crate::result::Verdict;
use crate::runner::{Access, Bounds, Cell, Input, Mirror, Outcome, Request};

pub const TOOL_LIMITS: Limits =
    Limits { time: Duration::from_secs(60), memory: 2 * GIB, output: 2 * GIB };
/// Room for an input, an answer and an output of the largest size.
const SCRATCH: u64 = 8 * GIB;
const LARGEST_LIST: u64 = GIB / 4;
/// What minos itself puts into a tool's working folder, or expects there.
const RESERVED: [&str; 4] = ["case.in", "case.ans", "feedback", "output"];

impl<'a> Judge<'a> {
    /// Builds a setter's program once. The caller must hold no cell.
    pub fn tool(&self, source: &Source) -> Result<Arc<Program>> {
        let build = || self.builder.build(source, Role::Tool)?.ready(&source.name());
        let built = self
            .tools
            .get(source.clone(), || build().map(Arc::new).map_err(|it| format!("{it:#}")));
        built.map_err(|why| Error::msg(why.trim_end().to_owned()))
    }

    /// A cell in which a relative path leads to the `copied` files, else to the tool's own, and else to
    /// the problem's.
    pub(super) fn tool_cell(
        &self,
        tool: &Program,
        bounds: Bounds,
        copied: &[(PathBuf, PathBuf)],
    ) -> Result<Cell<'a>> {
        let mut folders = Vec::from_iter(tool.home.iter().chain([&self.problem.root]).cloned());
        folders.dedup();
        let access = Arc::new(Access {
            read: [&tool.read[..], &self.problem.allow_read, &folders].concat(),
            hide: Vec::new(),
            scratch: SCRATCH,
            is_recorded: true,
            mirror: Mirror { folders: folders.clone(), is_for_solution: false },
            project: None,
        });
        let command = tool.command(bounds.memory);
        let mut cell = self.runner.cell(Request { command, bounds, access })?;
        for (source, name) in copied {
            workspace::copy_all(&mut cell, &problem::walk(source, name, |_| true)?)?;
        }
        let mirrored = if cell.is_recorded() { Vec::new() } else { workspace::entries(&folders) };
        let links = tool.links.iter().chain(&mirrored).chain(&self.secrets.links);
        cell.link(links.filter(|(name, _)| !RESERVED.iter().any(|it| name.starts_with(it))))?;
        Ok(cell)
    }

    /// What the program of `cases.list` prints. A run that fails may have left cases out.
    pub fn list_cases(&self, Listing { source, args, place, .. }: &Listing) -> Result<Vec<u8>> {
        let tool = self.tool(source).with_context(|| place.clone())?;
        let bounds = Bounds { output: LARGEST_LIST, ..(&TOOL_LIMITS).into() };
        let mut cell = self.tool_cell(&tool, bounds, &[])?;
        cell.command.args.extend(args.iter().map(Into::into));
        let (outcome, printed) = cell.capture()?;
        let ending = Ending { status: Status::default(), has_error_answer: false };
        if let Some(failure) = classify::failure(&tool, &outcome, &bounds, ending) {
            let stderr = tool.without_cache_paths(&kept_stderr(&outcome));
            bail!("{place}: the program of `cases.list` failed: {}\n{stderr}", failure.message);
        }
        Ok(printed)
    }

    /// Runs a tool where relative paths lead to the files of its case, and then to the problem's.
    pub fn run_tool(
        &self,
        tool: &Program,
        args: &[String],
        case: Option<(Data, &Settings)>,
        output: &mut dyn Write,
    ) -> Result<Outcome> {
        Ok(self.run_tool_in_cell(tool, args, case, output)?.0)
    }

    /// Does what [`run_tool`](Self::run_tool) does, and keeps the cell with the files that it wrote.
    pub(super) fn run_tool_in_cell(
        &self,
        tool: &Program,
        args: &[String],
        case: Option<(Data, &Settings)>,
        output: &mut dyn Write,
    ) -> Result<(Outcome, Cell<'a>)> {
        let (input, settings) = case.unwrap_or((Data::Bytes(&[]), &self.problem.settings));
        let mut input = self.input_opener(&Trial::new(settings, input, None)).input(input)?;
        let copied = if case.is_some() { settings.invocation.files.as_slice() } else { &[] };
        let mut cell = self.tool_cell(tool, (&TOOL_LIMITS).into(), copied)?;
        cell.command.args.extend(args.iter().map(Into::into));
        let mut running = cell.start(Input::CopyOf(&mut input))?;
        io::copy(&mut running, output)?;
        Ok((running.finish()?, cell))
    }
}

impl Judge<'_> {
    /// The real paths of the files that a checker, interactor, validator or reference looks at on
    /// these cases. It is `None` where the program fails, or where runs are not recorded.
    pub fn files_used(&self, tool: &Source, cases: &[Case]) -> Result<Option<BTreeSet<PathBuf>>> {
        let cases = Vec::from_iter(cases.iter().filter(|it| it.settings.skip.is_none()).cloned());
        if self.is_known_to_use_no_data(tool, &cases) {
            return Ok(Some(BTreeSet::new()));
        }
        let observe = || {
            let (ran, inputs) = store::watch(|| {
                let program = self.tool(tool)?;
                parallel::map(self.runner.jobs(), &cases, |_, case| {
                    self.try_on(tool, &program, case)
                })
            });
            crate::base::interrupt::check()?;
            let seen = ran.ok().and_then(|_| self.runner.store.paths_seen(&inputs));
            let files = seen.map(|seen| seen.into_iter().filter(|path| path.is_file()));
            Ok(files.map(|files| files.flat_map(|file| file.canonicalize()).collect()))
        };
        let key =
            self.key(("files used", &self.problem.root)).with_tools([tool]).with_cases(&cases);
        let mut used: Option<BTreeSet<PathBuf>> = key.remember(observe, Option::is_some)?.value;
        // The reference has run with the interactor, and a validator with the other validators.
        let interactors = cases.iter().flat_map(|it| &it.settings.interactor).map(|it| &it.source);
        let others: HashSet<&Source> = match self.problem.reference.as_ref() == Some(tool) {
            true => interactors.collect(),
            false if self.problem.validators.contains(tool) => {
                self.problem.validators.iter().collect()
            }
            false => HashSet::new(),
        };
        for other in others.into_iter().filter(|other| *other != tool) {
            let mut files = other.included(&self.problem.languages, Role::Tool);
            files.extend(self.problem.files_of(other).iter().flat_map(|path| path.canonicalize()));
            let is_own = |file: &PathBuf| !files.iter().any(|other| file.starts_with(other));
            used.iter_mut().for_each(|used| used.retain(is_own));
        }
        Ok(used)
    }

    /// Whether the stored runs of `verify` show that the reference and the referees, of which `tool` is
    /// one, use nothing in the problem but their own code and the cases. No run is then needed.
    fn is_known_to_use_no_data(&self, tool: &Source, cases: &[Case]) -> bool {
        let problem = self.problem;
        let programs = Vec::from_iter(problem.reference.iter().chain(problem.referees()));
        // The use of a copied file is not recorded.
        let is_plain =
            |case: &Case| case.checks_output() && case.settings.invocation.files.is_empty();
        if !programs.contains(&tool)
            || problem.validators.contains(tool)
            || !cases.iter().all(is_plain)
        {
            return false;
        }
        let Some(Ok(reference)) = problem.reference.as_ref().map(|it| self.tool(it)) else {
            return false;
        };
        let (has_passed, inputs) =
            store::watch(|| Records::new(self).recall_passes(&reference, cases));
        let seen = self.runner.store.paths_seen(&inputs).filter(|_| has_passed);
        let (Some(seen), Ok(root)) = (seen, problem.root.canonicalize()) else { return false };
        let data = cases.iter().flat_map(Case::data_files).map(PathBuf::from);
        let own = programs.iter().flat_map(|it| problem.files_of(it)).chain(data);
        let mut own = HashSet::<_>::from_iter(own.flat_map(|path| path.canonicalize()));
        own.extend(programs.iter().flat_map(|it| it.included(&problem.languages, Role::Tool)));
        let mut files =
            seen.iter().filter(|path| path.is_file()).flat_map(|path| path.canonicalize());
        files.all(|file| !file.starts_with(&root) || file.ancestors().any(|it| own.contains(it)))
    }

    /// The real paths of what `files` gives to visible cases, and the reference opens only on hidden
    /// ones. It is `None` where that cannot be seen.
    pub(super) fn find_hidden_files(&self) -> Result<Option<BTreeSet<PathBuf>>> {
        let cases = self.problem.cases().unwrap_or_default().iter();
        let cases =
            cases.filter(|it| it.checks_output() && !it.settings.invocation.files.is_empty());
        let (hidden, visible): (Vec<Case>, Vec<Case>) =
            cases.cloned().partition(|case| case.settings.hidden);
        // A package gives each case its own files, or all cases the same on purpose.
        if hidden.is_empty() || visible.is_empty() || self.problem.policy.owns_folder {
            return Ok(Some(BTreeSet::new()));
        }
        let Some(reference) = &self.problem.reference else { return Ok(None) };
        let Some(needed) = self.files_used(reference, &visible)? else { return Ok(None) };
        Ok(self.files_used(reference, &hidden)?.map(|used| &used - &needed))
    }

    /// Runs a program on one case in each role that it has there.
    fn try_on(&self, tool: &Source, program: &Program, case: &Case) -> Result<()> {
        let (trial, settings) = (Trial::from(case), &*case.settings);
        if !case.checks_output() {
            return Ok(());
        }
        if self.problem.validators.contains(tool) {
            Records::new(self).validate(trial.input, case, false)?;
        }
        let is_own = |referee: &&Referee| referee.source == *tool;
        if let Some(interactor) = settings.interactor.as_ref().filter(is_own) {
            let interactor = self.build_referee(interactor, settings, "interactor")?;
            self.stage_referee(&interactor, &trial)?.capture()?;
        } else if let Some(checker) = settings.referees().find(is_own) {
            let checker = [self.build_referee(checker, settings, "checker")?];
            // A checker may need other files to reject an output than to accept one.
            for printed in trial.answer.into_iter().chain([Data::Bytes(b"")]) {
                let mut output = Output::new(true);
                io::copy(&mut output.tap(self.opener(&trial).open(printed)?), &mut io::sink())?;
                self.run_checkers(&checker, &trial, &mut output)?;
            }
        }
        if self.problem.reference.as_ref() == Some(tool) {
            self.try_reference(program.clone(), trial)?;
        }
        Ok(())
    }

    /// The case's `files` are linked, since the use of a copy is not recorded.
    fn try_reference(&self, mut program: Program, trial: Trial) -> Result<()> {
        let mut files = self.copies(trial.settings)?;
        files.retain(|(source, _)| source.is_file());
        program.read.extend(trial.settings.invocation.files.iter().map(|it| it.0.clone()));
        program.links.splice(0..0, files.into_iter().map(|(source, name)| (name, source)));
        let mut settings =
            Settings { limits: TOOL_LIMITS, checker: Checker::default(), ..trial.settings.clone() };
        settings.invocation.files.clear();
        let result =
            self.trial(&program, &Trial { settings: &settings, ..trial.unchecked() }, None)?;
        ensure!(result.verdict == Verdict::Ac, result.message);
        Ok(())
    }
}
