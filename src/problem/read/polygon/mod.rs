//! Reads a Polygon package, standard or full, into the problem model.

mod descriptor;
mod programs;
mod testset;
mod windows;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use roxmltree::Node;

use super::cases::Overrides;
use super::resolve::Resolver;
use super::scratch;
use crate::base::files::shown;
use crate::base::units::{GIB, Limits, MIB};
use crate::base::{archive, text};
use crate::compare::{Mode, Rules};
use crate::problem::about::statement_languages;
use crate::problem::{
    Action, Checker, GROUP_PLACEHOLDER, Missing, Policy, Problem, Settings, Statement,
    UNKNOWN_LANGUAGE, Unmade, ValidatorArgs,
};
use crate::program::Languages;
use descriptor::{Descriptor, all, attribute, first};
use testset::CheckerPoints;

pub use descriptor::FILE;

const LARGEST_DESCRIPTOR: u64 = 16 * MIB;
const DAY_IN_MS: u64 = 24 * 60 * 60 * 1000;
const REFEREE_TIME: Duration = Duration::from_secs(60);
const FOLDERS: [&str; 4] = ["files", "solutions", "tests", "statements"];

/// Other tools have files called `problem.xml` too, so one of a package's folders must be there.
pub fn is_package(folder: &Path) -> bool {
    folder.join(FILE).is_file()
        && !folder.join("cases").is_dir()
        && FOLDERS.iter().any(|name| folder.join(name).is_dir())
}

/// Whether a zip holds a `problem.xml` at its top or in its top folder, and no Kattis package.
pub fn is_zipped_package(zip: &Path) -> bool {
    let Ok(archive) = archive::Archive::open(zip, scratch::MOST_ZIP_ENTRIES) else { return false };
    let has = |file: &str| {
        let mut paths = archive.entries.iter().filter_map(|entry| archive::enclosed(&entry.name));
        paths.any(|parts| parts.len() <= 2 && parts.last() == Some(&file))
    };
    has(FILE) && !has("problem.yaml")
}

/// `origin` is the package's folder or zip.
pub fn read(
    origin: &Path,
    languages: Languages,
    overrides: &Overrides,
) -> Result<(Problem, Option<Missing>)> {
    let mut scratch = None;
    let root = match origin.is_dir() {
        true => origin.canonicalize()?,
        false => top_of(scratch::unpack(&mut scratch, origin)?, origin)?,
    };
    let xml = text::read(&root.join(FILE), LARGEST_DESCRIPTOR)?;
    let document = descriptor::parse(&xml, &shown(&origin.join(FILE)))?;
    let allowed: Vec<PathBuf> =
        overrides.allow_read.iter().flat_map(|it| it.canonicalize()).collect();
    let (top, portable) = (document.root_element(), &Default::default());
    let package = Descriptor { root: &root, origin, allowed: &allowed, top, portable };
    let mut problem = Problem::new(root.clone());
    (problem.origin, problem.languages) = (origin.to_owned(), languages.preferring_pypy());
    problem.scratch = scratch;
    let unmade = package.fill(&mut problem, overrides)?;
    Ok((problem, unmade.map(Missing::Data)))
}

/// The folder of the one package that `zip` held.
fn top_of(unpacked: PathBuf, zip: &Path) -> Result<PathBuf> {
    if unpacked.join(FILE).exists() {
        return Ok(unpacked);
    }
    match &crate::base::files::entries(&unpacked)
        .filter(|folder| folder.join(FILE).exists())
        .collect::<Vec<_>>()[..]
    {
        [only] => Ok(only.clone()),
        _ => bail!("{} holds several problems; unpack it and name one", shown(zip)),
    }
}

impl<'a> Descriptor<'a> {
    fn fill(&self, problem: &mut Problem, overrides: &Overrides) -> Result<Option<Unmade>> {
        let (judging, testset) = (self.element(self.top, "judging")?, self.main_testset()?);
        self.refuse_what_is_lacking(judging)?;
        self.describe(problem)?;
        let mut tests = self.tests(testset)?;
        let is_percent = attribute(judging, "treat-points-from-checker-as-percent") == "true";
        let max_score = Some(if is_percent { 100.0 } else { 0.0 });
        let stated = Settings { max_score, ..self.settings(judging, testset)? };
        let mut resolver = Resolver::new(stated, &overrides.settings)?;
        problem.settings = resolver.resolved();
        problem.groups = self.groups(testset, &mut tests, &problem.settings)?;
        for node in self.validator_nodes() {
            match self.program(node)? {
                source if windows::uses_format(&source) => problem.cannot_check(
                    self.about(node, format!("the validator is not run: {}", windows::FORMAT)),
                ),
                source => problem.validators.push(source),
            }
        }

        let mut graded = Vec::new();
        if !self.solution_resources("compile").is_empty() {
            let driver = scratch::new_folder(&mut problem.scratch)?;
            graded = self.write_driver(&driver, &problem.languages)?;
            problem.assignment.driver = Some(driver);
        }
        self.read_solutions(problem, attribute(testset, "name"), &graded)?;

        let has_points = testset::have_points(&tests, &problem.groups);
        let gives_points = problem.referees().any(|it| windows::text_of(it).contains("quitp("));
        let meaning = match is_percent {
            true => CheckerPoints::Percent,
            false if gives_points && !has_points => CheckerPoints::Unbounded,
            false => CheckerPoints::Absolute,
        };
        problem.scoring = testset::scoring(&tests, &problem.groups, meaning);
        if !has_points {
            problem.groups.iter_mut().for_each(|it| (it.points, it.requires) = (None, Vec::new()));
        }
        let mut unmade = self.read_cases(problem, &tests, meaning)?;
        problem.reseeded = self.reseeded(&tests);
        self.read_tool_tests(problem);
        self.unjudged_testsets(testset, &tests)
            .into_iter()
            .for_each(|gap| problem.cannot_check(gap));
        problem.cases_dir = tests[0].input.parent().unwrap_or(self.root).to_owned();
        problem.policy = self.package_policy(meaning);
        if let Some(other) = overrides.cases.as_ref().filter(|it| !it.is_folder(&problem.cases_dir))
        {
            if gives_points && meaning == CheckerPoints::Absolute {
                bail!(self.fault(
                    judging,
                    "the checker gives points out of what each test is worth, which is not known \
                     of other cases; leave out --cases, or add them to the package"
                ));
            }
            (unmade, problem.samples) = (None, Vec::new());
            problem.groups.iter_mut().for_each(|group| group.points = None);
            super::cases::read_other(problem, other, &mut resolver);
            if meaning == CheckerPoints::Unbounded {
                problem.scoring = testset::scoring(&[], &problem.groups, meaning);
            }
        }
        Ok(unmade)
    }

    fn refuse_what_is_lacking(&self, judging: Node<'a, 'a>) -> Result<()> {
        let tags = all(self.top, "tags/tag");
        let twice = tags.into_iter().find(|tag| attribute(*tag, "value") == "run-twice");
        let is_repeated = !["", "1"].contains(&attribute(judging, "run-count"));
        if let Some(node) = is_repeated.then_some(judging).or(twice) {
            bail!(self.about(
                node,
                "minos cannot judge Polygon's run-twice problems (`run-count`); set it as a \
                 multi-pass problem, with `passes` in a judge.toml"
            ));
        }
        if let Some(node) = first(self.top, "assets/scorer") {
            let cure = "remove it to score by the tests' own points";
            bail!(self.about(node, format!("minos cannot run a <scorer>; {cure}")));
        }
        Ok(())
    }

    /// The name and the statements. The English ones are the main ones, if there are any.
    fn describe(&self, problem: &mut Problem) -> Result<()> {
        let preferred = |nodes: Vec<Node<'a, 'a>>| {
            nodes.into_iter().min_by_key(|node| attribute(*node, "language") != "english")
        };
        let title = preferred(all(self.top, "names/name")).map(|node| attribute(node, "value"));
        let stem = self.origin.file_stem().unwrap_or_default().to_string_lossy();
        let names = [title.unwrap_or_default(), attribute(self.top, "short-name"), &stem];
        problem.name = names.iter().find(|name| !name.is_empty()).unwrap_or(&"problem").to_string();
        problem.config_file = Some(self.root.join(FILE));
        let names = all(self.top, "names/name");
        let mut statements = all(self.top, "statements/statement");
        statements.sort_by_key(|node| attribute(*node, "language") != "english");
        for kind in ["application/x-tex", "application/pdf"] {
            let is_kind =
                |node: &&Node| attribute(**node, "type") == kind && node.has_attribute("path");
            for &node in statements.iter().filter(is_kind) {
                let (path, language) =
                    (self.path(node, attribute(node, "path"))?, attribute(node, "language"));
                let name = names.iter().find(|name| attribute(**name, "language") == language);
                let mut codes = statement_languages().chain([("slovenian", "sl")]);
                let code =
                    codes.find(|(name, _)| *name == language).map_or(UNKNOWN_LANGUAGE, |it| it.1);
                let title = name.map(|name| attribute(*name, "value").to_owned());
                let statement = Statement { language: code.to_owned(), path, title };
                problem.about.statements.extend(Some(statement).filter(|it| it.path.is_file()));
            }
        }
        Ok(())
    }

    fn settings(&self, judging: Node<'a, 'a>, testset: Node<'a, 'a>) -> Result<Settings> {
        let args = ["--testset", attribute(testset, "name"), "--group", GROUP_PLACEHOLDER];
        let mut settings = Settings {
            limits: Limits {
                time: Duration::from_millis(self.number(
                    testset,
                    "time-limit",
                    "milliseconds",
                    DAY_IN_MS,
                )?),
                memory: self.number(testset, "memory-limit", "bytes", 1024 * GIB)?,
                ..Limits::default()
            },
            checker: match self.referee("checker")? {
                Some(checker) => Checker::Programs(vec![checker]),
                None => Checker::Compare(Rules { mode: Mode::Tokens, ..Rules::default() }),
            },
            interactor: self.referee("interactor")?,
            validator_args: Arc::new(ValidatorArgs {
                for_all: args.map(Into::into).into(),
                ..ValidatorArgs::default()
            }),
            ..Settings::default()
        };
        let named = |key: &str, stream: &str| match attribute(judging, key) {
            name if name.is_empty() || name == stream => Ok(None),
            name if name.contains(['/', '\\']) || name.trim_matches('.').is_empty() => Err(self
                .fault(
                    judging,
                    format!("`{key}` leaves the working folder; give a file's name alone"),
                )),
            _ if settings.interactor.is_some() => Err(self.fault(
                judging,
                format!("minos connects an interactor only to the standard streams; empty `{key}`"),
            )),
            name => Ok(Some(PathBuf::from(name))),
        };
        let files = (named("input-file", "stdin")?, named("output-file", "stdout")?);
        (settings.invocation.input_file, settings.expected.output_file) = files;
        settings.invocation.files = self.run_files()?;
        Ok(settings)
    }

    fn package_policy(&self, meaning: CheckerPoints) -> Policy {
        let mut policy = Policy {
            referee_time: REFEREE_TIME,
            verdicts_imply_scores: false,
            owns_folder: true,
            has_windows_data: true,
            private: ["solutions", "tests", "stresses"].map(|name| self.root.join(name)).into(),
            ..Policy::of_package()
        };
        let why = "a Polygon package's missing tests are made in the cache when they are needed; \
            check it with `minos verify`";
        [Action::Generate, Action::CheckPlan].into_iter().for_each(|it| policy.refuse(it, why));
        let why =
            "a Polygon package's tests are those that problem.xml lists; change them in Polygon";
        [Action::Bless, Action::Save].into_iter().for_each(|it| policy.refuse(it, why));
        if meaning == CheckerPoints::Unbounded {
            let why = "the checker gives points, and a Kattis package needs to know the most; give \
                each <test> its `points` in problem.xml";
            policy.refuse(Action::Export, why);
        }
        policy.private.extend(self.origin.is_file().then(|| self.origin.to_owned()));
        policy
    }
}
