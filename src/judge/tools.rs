//! The setter's own programs: generators, validators, checkers and interactors.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail};

use super::classify::{self, Ending};
use super::output::kept_stderr;
use super::{Data, Judge, Trial, workspace};
use crate::base::units::{GIB, Limits};
use crate::problem::{self, Listing, Settings, Status};
use crate::program::{Built, Program, Role, Source};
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
