//! Drafts the files of one case, running only the programs whose result is not known.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::folder::Folder;
use super::ledger::{Draft, Pair, PlannedFile, Stored};
use super::memo::Memo;
use super::plan::gets_answer;
use super::tools::{Attempt, Fault};
use super::{Digest, Failure, Origin, Tools};
use crate::compare::{Mode, Rules};
use crate::judge::Judge;
use crate::problem::{Case, Checker, Generator, Problem, Settings};
use crate::program::Source;

pub enum Made {
    Whole { pair: Pair, input: Option<Digest> },
    Failed { failure: Failure, is_slow: bool },
}

pub struct Maker<'a> {
    tools: Tools<'a>,
    folder: &'a Folder,
    memo: &'a Memo,
    /// Whether to validate only the inputs that would be written.
    trusts_stored: bool,
    generators: HashMap<&'a Source, Digest>,
    validators: Digest,
    reference: Digest,
}

/// The input that a case will have.
struct Input<'a> {
    path: &'a Path,
    digest: Option<Digest>,
    /// `None` where the contents are a person's.
    origin: Option<&'a Origin<'a>>,
    is_new: bool,
}

impl<'a> Maker<'a> {
    pub fn new(judge: &'a Judge, folder: &'a Folder, memo: &'a Memo, check: bool) -> Result<Self> {
        let (tools, problem) = (Tools { judge }, judge.problem);
        let mut generators = HashMap::new();
        for recipe in problem.groups.iter().flat_map(|group| &group.generate) {
            if let Generator::Program { source, .. } = &recipe.generator
                && !generators.contains_key(source)
            {
                generators.insert(source, tools.fingerprint([source])?);
            }
        }
        let args = &problem.settings.validator_args.for_all;
        let format = problem.roles.format.as_ref().map(|declared| &declared.source);
        let validators = Digest::of((tools.fingerprint(&problem.validators)?, args, format));
        let interactor = problem.settings.interactor.iter().map(|interactor| &interactor.source);
        let reference = tools.fingerprint(problem.reference.iter().chain(interactor))?;
        Ok(Self { tools, folder, memo, trusts_stored: check, generators, validators, reference })
    }

    pub fn make(&self, case: &Case, origin: Option<&Origin>) -> Result<Made> {
        let failed = |Fault { message, is_slow }, on_stored_input| {
            let failure = Failure { case: case.id.clone(), message, on_stored_input };
            Ok(Made::Failed { failure, is_slow })
        };
        let stored = self.inspect(case, &case.input)?;
        let entry = match origin.map(|origin| self.input(origin, &stored)).transpose()?.transpose()
        {
            Ok(draft) => draft.map(|draft| stored.against(draft)),
            Err(fault) => return failed(fault, false),
        };
        let input = match &entry {
            Some(PlannedFile { draft: Draft { digest, file: Some(file) }, .. }) => {
                Input { path: file, digest: Some(*digest), origin, is_new: true }
            }
            kept => {
                let origin = origin
                    .filter(|_| kept.as_ref().is_some_and(|entry| entry.difference.is_none()));
                Input { path: &case.input, digest: stored.digest, origin, is_new: false }
            }
        };
        if let Err(fault) = self.validate(case, &input)? {
            return failed(fault, !input.is_new);
        }
        let (digest, is_generated) = (input.digest, input.origin.is_some());
        match self.answer(case, &input)? {
            Err(fault) => failed(fault, !input.is_new),
            Ok(answer) => {
                let pair = Pair { input: entry, answer };
                // An input that a person has edited still gets its answer.
                let pair = if is_generated { pair.without_mismatch() } else { pair };
                Ok(Made::Whole { pair, input: digest })
            }
        }
    }

    fn inspect(&self, case: &Case, path: &Path) -> Result<Stored> {
        let is_exact =
            matches!(case.settings.checker, Checker::Compare(Rules { mode: Mode::Exact, .. }));
        self.folder.inspect(path, is_exact)
    }

    fn input(&self, origin: &Origin, stored: &Stored) -> Attempt<Draft> {
        let key = match origin.generator {
            Generator::Builtin(..) | Generator::Format { .. } => None,
            Generator::Program { source, args } => {
                let args = super::fill_in(args, origin.seed, origin.index);
                let digests = named_files(self.tools.judge.problem, &args)?;
                let fingerprints = self.generators.get(source).into_iter().chain(&digests);
                Some(Digest::of(
                    fingerprints
                        .map(Digest::to_string)
                        .chain(args.iter().cloned())
                        .collect::<Vec<_>>(),
                ))
            }
        };
        self.draft(key, stored, |input| self.tools.generate(origin, input))
    }

    fn validate(&self, case: &Case, input: &Input) -> Attempt {
        if !self.tools.judge.has_validator() || (self.trusts_stored && !input.is_new) {
            return Ok(Ok(()));
        }
        let problem = self.tools.judge.problem;
        let groups = problem.groups_with(case);
        let calls = problem.validators.iter().flat_map(|source| {
            groups.iter().map(|group| case.settings.validator_args.of(source, group))
        });
        let files = named_files(problem, &calls.flatten().collect::<Vec<_>>())?;
        let key = key("validate", Digest::of((self.validators, groups, files)), case, input);
        if key.and_then(|key| self.memo.recall(key)).is_none()
            && let Err(fault) = self.tools.validate(case, input.path, input.origin)?
        {
            return Ok(Err(fault));
        }
        key.inspect(|&key| self.memo.note(key, key));
        Ok(Ok(()))
    }

    /// `None` where the answer is none of the plan's business.
    fn answer(&self, case: &Case, input: &Input) -> Attempt<Option<PlannedFile>> {
        if !gets_answer(self.tools.judge.problem, case) || case.settings.skip.is_some() {
            return Ok(Ok(None));
        }
        let stored = self.inspect(case, &case.answer_path())?;
        let is_settled = match self.tools.judge.problem.reference {
            Some(_) => input.origin.is_none() && stored.is_hand_written(),
            None => !input.is_new && !stored.is_missing(),
        };
        if is_settled {
            return Ok(Ok(None));
        }
        let key = key("answer", self.reference, case, input);
        let draft = self.draft(key, &stored, |answer| {
            self.tools.answer(case, input.path, input.origin, answer)
        })?;
        Ok(draft.map(|draft| Some(stored.against(draft))))
    }

    /// Runs `write`, unless it is known to give what is stored.
    fn draft(
        &self,
        key: Option<Digest>,
        stored: &Stored,
        write: impl FnOnce(&mut dyn Write) -> Attempt,
    ) -> Attempt<Draft> {
        let draft = match key.and_then(|key| self.memo.recall(key)) {
            Some(digest) if stored.holds(digest) => Draft { digest, file: None },
            _ => {
                let mut drafting = self.folder.start_draft()?;
                if let Err(fault) = write(&mut drafting)? {
                    return Ok(Err(fault));
                }
                drafting.finish()?
            }
        };
        key.inspect(|&key| self.memo.note(key, draft.digest));
        Ok(Ok(draft))
    }
}

/// The digests of the files that arguments such as `words.txt` or `--from=words.txt` name.
fn named_files(problem: &Problem, args: &[String]) -> Result<Vec<Digest>> {
    let names = args.iter().map(|arg| arg.rsplit_once('=').map_or(&**arg, |(_, value)| value));
    let files = names.map(|name| problem.root.join(name)).filter(|path| path.is_file());
    files.map(|path| Digest::of_file(&path)).collect()
}

/// `None` where the case brings files, which may decide the result.
fn key(step: &str, program: Digest, case: &Case, input: &Input) -> Option<Digest> {
    let Settings { invocation, expected, .. } = &*case.settings;
    let digest = input.digest.filter(|_| invocation.files.is_empty())?;
    Some(Digest::of((step, program, digest, invocation, expected)))
}
