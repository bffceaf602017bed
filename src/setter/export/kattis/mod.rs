//! Writes a problem as a Kattis problem package, which needs nothing of minos to run. One that is a
//! package already is copied, so that it loses nothing that minos does not read.

mod data;
mod includes;
mod layout;
mod metadata;
mod solutions;
mod statement;
mod validators;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::adapter;
use super::checks::{self, System};
use super::parts::files_below;
use super::staging::{Staging, for_each, short_names, write_whole};
use crate::base::files::shown;
use crate::base::text;
use crate::judge::Judge;
use crate::problem::{Action, Case, Problem, Problems};
use crate::program::Driver;
use crate::runner::Runner;
use crate::setter::statement::{labels, refuse_links, sample_cases};

pub use layout::Version;
#[cfg(fuzzing)]
pub use statement::to_latex;

/// The system that a package is written for.
#[derive(Clone, Copy)]
pub enum Dialect<'a> {
    Kattis(Version),
    /// DOMjudge reads the legacy version in its own way, and no source of a statement. With `is_scoring`,
    /// the package is a scoring problem even if no group has points.
    Domjudge {
        is_scoring: bool,
        name: &'a str,
    },
}

/// A package being written to a temporary folder.
struct Draft<'a> {
    problem: &'a Problem,
    judge: &'a Judge<'a>,
    cases: &'a [Case],
    dialect: Dialect<'a>,
    version: Version,
    out: Staging,
    /// Whether the package is a scoring problem.
    scored: bool,
    /// Whether a checker may give a case a part of its points.
    partial_points: bool,
    drivers: Vec<Driver>,
    /// `input_file` and `output_file`, each empty for the standard stream.
    named_files: [String; 2],
    warnings: Vec<String>,
}

/// Writes the package of a problem, or for a set a package for each problem and their list. Returns
/// warnings.
pub fn write(
    problems: &Problems,
    runner: &Runner,
    version: Version,
    out: &Path,
) -> Result<Vec<String>> {
    let write_one = |problem: &Problem, folder: &Path| {
        if problem.policy.is_package && problems.is_set() {
            return copy_package(problem, &Staging::new(folder)).map(|()| Vec::new());
        }
        problem.policy.allow(Action::Export)?;
        fill(&Judge::new(problem, runner, &[])?, Dialect::Kattis(version), folder)
    };
    if !problems.is_set() {
        return write_whole(out, |folder| write_one(&problems.members[0].problem, folder));
    }
    let spell = |name: &str| text::words(name).concat().replace(|it: char| !it.is_ascii(), "");
    let (ids, labels, mut list) = (short_names(problems, spell)?, labels(problems), Vec::new());
    write_whole(out, |folder| {
        let warnings = for_each(problems, |place, problem, warnings| {
            let mut keys = list_entry(problem, &ids[place], &labels[place], &problem.name);
            // A copied package may have had its time limit from the contest's own list.
            if problem.policy.timing.as_ref().is_some_and(|timing| !timing.derived) {
                keys["time_limit"] = json!(problem.settings.limits.time.as_secs_f64());
            }
            list.push(keys);
            write_one(problem, &folder.join(&ids[place])).map(|own| *warnings = own)
        })?;
        Staging::new(folder).put_yaml("problems.yaml", &list).map(|()| warnings)
    })
}

/// A problem's entry in a contest's `problems.yaml`.
pub(super) fn list_entry(problem: &Problem, id: &str, label: &str, name: &str) -> Value {
    let mut keys = json!({ "id": id, "label": label, "name": name });
    if let Some(color) = &problem.about.color {
        keys[if color.starts_with('#') { "rgb" } else { "color" }] = json!(color);
    }
    keys
}

/// Writes the package of the judge's problem into `folder`, and returns warnings.
pub(super) fn fill(judge: &Judge, dialect: Dialect, folder: &Path) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let cases = checks::cases(judge.problem, &mut warnings)?;
    let system = match dialect {
        Dialect::Kattis(Version::Legacy) => System::Legacy,
        Dialect::Kattis(Version::Stable) => System::Stable,
        Dialect::Domjudge { .. } => System::Domjudge,
    };
    system.admit(judge.problem, &cases, &mut warnings)?;
    let mut draft =
        Draft { out: Staging::new(folder), warnings, ..Draft::new(judge, &cases, dialect)? };
    draft.fill()?;
    Ok(draft.warnings)
}

/// Whether a solution's score says more than how many cases it passes.
pub(super) fn is_scoring(judge: &Judge) -> Result<bool> {
    let draft = Draft::new(judge, judge.problem.cases()?, Dialect::Kattis(Version::Legacy))?;
    Ok(draft.scored || draft.partial_points)
}

/// The name of a language in a package.
fn language_code(language: &str) -> &str {
    match language {
        "python" | "pypy" => "python3",
        "shell" => "bash",
        _ => language,
    }
}

impl<'a> Draft<'a> {
    fn new(judge: &'a Judge<'a>, cases: &'a [Case], dialect: Dialect<'a>) -> Result<Self> {
        let problem = judge.problem;
        let has_points = |case: &Case| {
            let mut worthy = problem.groups.iter().filter(|group| group.points > Some(0.0));
            worthy.any(|group| case.groups().any(|own| own == group.name))
                || problem.scoring.iter().any(|part| part.worths.get(&case.id) > Some(&0.0))
        };
        let mut draft = Self {
            problem,
            judge,
            cases,
            dialect,
            version: if let Dialect::Kattis(version) = dialect { version } else { Version::Legacy },
            out: Staging::new(Path::new("")),
            scored: cases.iter().any(has_points),
            partial_points: false,
            drivers: Vec::new(),
            named_files: Default::default(),
            warnings: Vec::new(),
        };
        draft.partial_points = !problem.policy.is_package
            && adapter::gives_partial_points(judge, &problem.settings, cases)?;
        Ok(draft)
    }

    fn is_for_domjudge(&self) -> bool {
        matches!(self.dialect, Dialect::Domjudge { .. })
    }

    fn fill(&mut self) -> Result<()> {
        let cases = self.cases;
        for sample in sample_cases(self.problem) {
            refuse_links(self.problem, sample)?;
        }
        let mut folders = layout::arrange(self.problem, cases, self.version, self.scored);
        let must_score = matches!(self.dialect, Dialect::Domjudge { is_scoring: true, .. });
        if !self.scored && (self.partial_points || must_score) {
            let why = if self.partial_points {
                "the checker gives partial points"
            } else {
                "other problems have points"
            };
            self.warn(format!(
                "{why}, so the package is a scoring problem in which the cases share 100 points"
            ));
            self.scored = true;
            folders = layout::with_shared_points(folders, cases);
        }
        self.nest_own_cases(&mut folders);
        self.includes()?;
        self.cases(&folders)?;
        self.groups(&folders)?;
        self.output_validator()?;
        self.solutions(&folders)?;
        if !self.problem.policy.is_package {
            self.input_validators()?;
        } else if self.problem.root.join("attachments").is_dir() {
            copy_folder(self.problem, "attachments", &self.out)?;
        }
        let name = match self.dialect {
            Dialect::Domjudge { name, .. } => json!(name),
            Dialect::Kattis(_) => {
                self.interactions(&folders)?;
                self.statements()?
            }
        };
        self.metadata(name)
    }

    fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }
}

/// Copies the whole package, with the cases that its generators have made.
fn copy_package(problem: &Problem, out: &Staging) -> Result<()> {
    copy_folder(problem, "", out)?;
    for case in problem.cases()? {
        let files = [("in", Some(case.input())), ("ans", case.answer.as_deref())];
        for (end, file) in files.into_iter().filter_map(|(end, file)| Some((end, file?))) {
            let copy = format!("data/{}.{end}", case.id);
            if !out.has(&copy) {
                out.copy(file, &copy, true)?;
            }
        }
    }
    Ok(())
}

/// Copies one folder of the package to the same place in the export. As in reading, only source code
/// may come through a link from outside.
fn copy_folder(problem: &Problem, name: &str, out: &Staging) -> Result<()> {
    let within = Vec::from_iter(
        problem.allow_read.iter().chain([&problem.root]).flat_map(|it| it.canonicalize()),
    );
    for (file, below) in files_below(&problem.root.join(name))? {
        let real = file.canonicalize()?;
        ensure!(
            within.iter().any(|folder| real.starts_with(folder))
                || name.is_empty() && problem.languages.is_source(&real),
            "{} is a link to {}, which is outside the package; put a copy in its place",
            shown(&file),
            shown(&real)
        );
        out.copy(&file, &format!("{name}/{below}"), true)?;
    }
    Ok(())
}
