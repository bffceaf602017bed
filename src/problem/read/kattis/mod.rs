//! Reads a Kattis problem package, legacy, 2023-07-draft or 2025-09, into the problem model.

mod data;
mod generators;
mod metadata;
mod programs;
mod reader;
mod scoring;
mod submissions;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use super::cases;
use super::cases::Overrides;
use super::resolve::Resolver;
use super::scratch;
use crate::base::files::shown;
use crate::base::text;
use crate::problem::{
    Action, CheckerScores, Missing, Part, Policy, Problem, Statement, Suite, Timing, Unmade,
    UnmadeFiles,
};
use crate::program::Languages;
pub use generators::FILE as GENERATORS;
use metadata::Version;
use reader::{Reader, entries};

/// What the specification gives as the typical `validation_time`.
const VALIDATION_TIME: Duration = Duration::from_secs(60);
const PRIVATE_FOLDERS: [&str; 5] =
    ["submissions", "generators", "solution", "output_validator", "output_validators"];

pub fn read_folder(
    root: &Path,
    languages: Languages,
    overrides: &Overrides,
) -> Result<(Problem, Option<Missing>)> {
    Reader::new(root, root).read(languages, overrides)
}

pub fn read_zip(
    zip: &Path,
    languages: Languages,
    overrides: &Overrides,
) -> Result<(Problem, Option<Missing>)> {
    let mut reader = Reader::new(zip, zip);
    let unpacked = scratch::unpack(&mut reader.scratch, zip)?;
    let inner =
        entries(&unpacked)?.into_iter().filter(|folder| folder.join("problem.yaml").is_file());
    reader.root = match inner.collect::<Vec<_>>().as_slice() {
        _ if unpacked.join("problem.yaml").is_file() => unpacked,
        [folder] => folder.clone(),
        [] if is_package(&unpacked) => unpacked,
        [] => bail!(
            "{} is not a Kattis package: it has no problem.yaml at its top, or in its top folder",
            shown(zip)
        ),
        _ => bail!("{} holds several problems; unpack it and name one", shown(zip)),
    };
    reader.read(languages, overrides)
}

/// Old packages may have no `problem.yaml`, since all its keys are optional.
pub fn is_package(folder: &Path) -> bool {
    folder.join("problem.yaml").is_file() || folder.join("data/secret").is_dir()
}

impl Reader {
    fn read(
        mut self,
        languages: Languages,
        overrides: &Overrides,
    ) -> Result<(Problem, Option<Missing>)> {
        self.check_links(&languages, &overrides.allow_read)?;
        let mut problem = Problem::new(self.root.clone());
        (problem.languages, problem.origin) = (languages.preferring_pypy(), self.origin.clone());
        let Some(files) = self.fill(&mut problem, overrides)? else { return Ok((problem, None)) };
        let (place, overrides) = (self.shown(&self.root.join(generators::FILE)), overrides.clone());
        let reread = move |problem: &mut Problem, made: &Path| {
            (self.made, self.scratch) = (Some(made.to_owned()), problem.scratch.take());
            self.fill(problem, &overrides).map(drop)
        };
        Ok((problem, Some(Missing::Data(Unmade { place, files, reread: Box::new(reread) }))))
    }

    /// Sets all that the package says. Returns the cases that are still to be made.
    fn fill(
        &mut self,
        problem: &mut Problem,
        overrides: &Overrides,
    ) -> Result<Option<UnmadeFiles>> {
        let known_warnings = if self.made.is_some() { self.warnings.len() } else { 0 };
        let languages = problem.languages.clone();
        let metadata = self.metadata()?;
        self.strict_names = metadata.version == Version::Stable;
        let referees = self.referees(&metadata)?;
        let files = self.data_files()?;
        let mut data =
            |wanted| self.data(&files, wanted, &metadata, &referees, &overrides.settings);
        let (data, tests) = (data(data::is_judged)?, data(data::tests_tools)?);
        let parts = self.parts(&metadata, &data, !referees.is_empty())?;
        problem.tool_tests = self.tool_tests(&metadata, &files, &data.cases, tests.cases)?;
        let cases: Vec<_> = data.cases.into_iter().map(|found| found.case).collect();
        let has_secret = cases.iter().any(|case| case.id.starts_with("secret/"));
        problem.overlays = self.included(&languages)?;
        let in_time;
        (problem.solutions, in_time) =
            self.submissions(&metadata, &parts, &problem.overlays, &languages)?;
        let unmade = match self.made.is_none().then(|| self.unmade(problem, &metadata, &files)) {
            // A package that has its data does not depend on that file.
            Some(Err(error)) if has_secret => {
                self.cannot_check(format!("only the cases in data/ are used: {error:#}"));
                None
            }
            unmade => unmade.transpose()?.flatten(),
        };
        let short_name = self.origin.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        problem.name = metadata.name.unwrap_or(short_name);
        problem.about.statements = self.statements(&metadata.names, &problem.name);
        problem.about.credits = metadata.credits.or(problem.about.credits.clone());
        let constants = self.constants.0.iter();
        problem.about.constants =
            constants.map(|(name, value)| (text::decode(name), value.clone())).collect();
        problem.assignment.languages = metadata.languages;
        problem.config_file = Some(self.root.join("problem.yaml")).filter(|file| file.is_file());
        problem.cases_dir = self.root.join("data");
        problem.validators = self.validators(&["input_validators", "input_format_validators"])?;
        let pending = metadata.timing.pending && overrides.settings.time.is_none();
        problem.policy =
            self.policy(Timing { pending, derived: pending, in_time, ..metadata.timing }, &parts);
        problem.policy.referee_time = metadata.validation_time.max(VALIDATION_TIME);
        let mut resolver = Resolver::new(data.settings, &overrides.settings)?;
        problem.settings = resolver.resolved();

        let gap =
            "the package has no cases in data/secret, so only its samples are judged; add some";
        let gaps = Vec::from_iter((!has_secret && !cases.is_empty()).then(|| gap.to_owned()));
        problem.suite = Suite { cases, gaps, ..Suite::default() };
        problem.scoring = parts;
        if let Some(other) = overrides.cases.as_ref().filter(|it| !it.is_folder(&problem.cases_dir))
        {
            if let Some(timing) = &mut problem.policy.timing {
                timing.cases = Some(problem.suite.cases.clone());
            }
            cases::read_other(problem, other, &mut resolver);
            problem.scoring.clear();
        }
        if problem.scoring.is_empty() {
            problem.scoring = vec![Part::share_of_cases(CheckerScores::Ignored)];
        }
        problem.warnings.extend_from_slice(&self.warnings[known_warnings..]);
        problem.unchecked = std::mem::take(&mut self.unchecked);
        problem.scratch = self.scratch.take();
        Ok(unmade)
    }

    fn policy(&self, timing: Timing, parts: &[Part]) -> Policy {
        let mut policy = Policy {
            zero_is_valid: false,
            answers_are_outputs: false,
            verdicts_imply_scores: false,
            owns_folder: true,
            is_package: true,
            new_groups: "secret".into(),
            private: PRIVATE_FOLDERS.map(|name| self.root.join(name)).into(),
            timing: Some(timing),
            ..Policy::of_package()
        };
        let why = "a Kattis package brings its data ready made; check it with `minos verify`";
        policy.refuse(Action::Generate, why);
        policy.refuse(Action::CheckPlan, why);
        let name = shown(&self.origin);
        policy.refuse(Action::Export, format!("{name} is a Kattis package already; copy it"));
        if self.origin.is_file() {
            policy.private.push(self.origin.clone());
            policy.refuse(Action::Bless, "cannot bless the answers in a zip; unpack it first");
            policy.refuse(Action::Save, "--save cannot add cases to a zip; unpack it first");
        }
        if self.made.is_some() {
            let why =
                "some of the package's cases are made from generators.yaml; change them there";
            [Action::Bless, Action::Save].into_iter().for_each(|it| policy.refuse(it, why));
        }
        if !parts.is_empty() {
            let why = "--save cannot tell which group of a scored package a case belongs in; leave \
                       it out, and add the input by hand";
            policy.refuse(Action::Save, why);
        }
        policy
    }

    /// DOMjudge keeps a PDF at the top of the package.
    fn statements(&self, names: &BTreeMap<String, String>, name: &str) -> Vec<Statement> {
        let mut all = Vec::new();
        for folder in ["statement", "problem_statement"] {
            all.extend(Statement::find(&self.root.join(folder), "problem", &["md", "tex", "pdf"]));
        }
        all.extend(Statement::find(&self.root, "problem", &["pdf"]));
        for statement in &mut all {
            statement.title =
                Some(names.get(&statement.language).map_or(name, String::as_str).to_owned());
        }
        all
    }
}
