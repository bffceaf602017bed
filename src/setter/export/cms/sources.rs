//! The folder `sol`: the driver as CMS's graders, and the known solutions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::draft::{Draft, plain_name};
use super::subtasks::Scoring;
use crate::base::text::paths::{extension_of, stem_of};
use crate::base::text::pattern::ascii;
use crate::problem::Problem;
use crate::problem::cms::Wish;
use crate::program::{Driver, Role, Source};

/// The languages in which CMS can build a grader with a submission, each with its extension there.
const EXTENSIONS: [(&str, &str); 5] =
    [("c", "c"), ("cpp", "cpp"), ("java", "java"), ("pascal", "pas"), ("python", "py")];
/// A solution with a name like one of these would be taken for something else.
const RESERVED: [&str; 5] = ["grader", "solution", "soluzione", "stub", "template"];

pub struct Graders {
    /// CMS calls a submission's file as the task is called, so a grader that imports it decides that.
    pub task_name: Option<String>,
    /// Each driver comes with its extension and the name of its entry point.
    drivers: Vec<(Driver, &'static str, String)>,
}

impl Graders {
    pub fn of(problem: &Problem) -> Result<Self> {
        let (mut drivers, mut names) = (Vec::new(), BTreeSet::new());
        for driver in problem.assignment.drivers(&problem.languages)? {
            let language = &driver.language;
            let known = EXTENSIONS.iter().find(|(name, _)| name == language);
            let (Some(&(_, extension)), Some(start)) = (known, driver.start.clone()) else {
                bail!(
                    "CMS cannot hold the driver for {language}; a grader has a `main`, and is in C, C++, \
                     Java, Pascal or Python"
                );
            };
            let is_taken = |name: &String| {
                *name == start
                    || !name.contains('/') && (name.ends_with(".h") || name.ends_with("lib.pas"))
            };
            if let Some(other) = driver.files.keys().find(|name| !is_taken(name)) {
                bail!(
                    "a CMS grader is one source file with headers that end in .h, so it cannot have {other}; join or rename that"
                );
            }
            if matches!(extension, "c" | "cpp") {
                if let Some(wanted) = driver.wanted.first() {
                    bail!(
                        "the driver includes the solution's {wanted}, which CMS compiles apart; declare its functions in a header of the driver's"
                    );
                }
            } else {
                let stated =
                    problem.assignment.names.iter().filter(|it| extension_of(it) == extension);
                let wanted =
                    Vec::from_iter(driver.wanted.iter().map(|name| stem_of(name).to_owned()));
                names.extend(
                    stated.filter(|_| wanted.is_empty()).map(|name| stem_of(name).to_owned()),
                );
                names.extend(wanted);
            }
            drivers.push((driver, extension, start));
        }
        ensure!(
            names.len() < 2 && names.iter().all(|name| plain_name(name) == *name),
            "CMS gives a submission's file the task's name, and the drivers need {}; use one plain name",
            Vec::from_iter(names).join(" and ")
        );
        Ok(Self { task_name: names.pop_first(), drivers })
    }
}

impl Draft<'_> {
    pub(super) fn graders(&self, graders: &Graders) -> Result<()> {
        let stem = if self.settings.interactor.is_some() { "stub" } else { "grader" };
        let mut all = BTreeMap::new();
        for (driver, extension, start) in &graders.drivers {
            for (name, file) in &driver.files {
                let mut text = file.text().to_owned();
                if name == start && *extension == "java" {
                    let class = ascii(&format!(r"\b{}\b", regex::escape(stem_of(start))))?;
                    text = class.replace_all(&text, stem).into_owned();
                }
                let name = if name == start { format!("{stem}.{extension}") } else { name.clone() };
                let earlier = all.insert(name.clone(), text.clone());
                ensure!(
                    earlier.is_none_or(|earlier| earlier == text),
                    "CMS has one {name} for all languages, and the drivers have two; make them the same"
                );
            }
        }
        all.iter()
            .try_for_each(|(name, text)| self.folder.put(&format!("sol/{name}"), text.as_bytes()))
    }

    /// CMS imports none of these. They are there to be submitted, and for task-maker and minos.
    /// Returns what is expected of them, by the names of their files.
    pub(super) fn solutions(&mut self, scoring: &Scoring) -> Result<BTreeMap<String, Vec<Wish>>> {
        let (problem, mut expected) = (self.judge.problem, BTreeMap::<_, Vec<_>>::new());
        let known = problem.solutions.iter().map(|solution| &solution.source);
        let known = known.filter(|source| Some(*source) != problem.reference.as_ref());
        let mut taken = BTreeSet::new();
        for source in problem.reference.iter().chain(known) {
            let Source::Path { path, .. } = source else { continue };
            let (is_reference, name) = (Some(source) == problem.reference.as_ref(), source.name());
            let role = if is_reference { Role::Tool } else { Role::Submission };
            let is_graders = |file: &Path| {
                self.folder.path("sol").join(file.file_name().unwrap_or_default()).exists()
            };
            if !path.is_file()
                || !source.included(&problem.languages, role).iter().all(|it| is_graders(it))
            {
                self.warnings
                    .push(format!("{name} is left out, since a CMS submission is one file"));
                continue;
            }
            let mut file = path.file_name().unwrap_or_default().display().to_string();
            if is_reference {
                file = format!("solution.{}", extension_of(&file));
            } else if RESERVED.iter().any(|stem| stem_of(&file) == *stem)
                || file.starts_with("template")
            {
                file.insert(0, '_');
            }
            while !taken.insert(file.clone()) {
                file.insert(0, '_');
            }
            self.folder.copy(path, &format!("sol/{file}"), false)?;
            let own = problem.solutions.iter().filter(|it| !is_reference && it.source == *source);
            for wish in own.flat_map(|solution| &solution.expectations) {
                let wishes = scoring.wishes(wish).with_context(|| {
                    let wish = wish.describe();
                    format!("a CMS task cannot say that {name} is to get {wish}; state its verdicts, or its score on all cases")
                })?;
                expected.entry(file.clone()).or_default().extend(wishes);
            }
        }
        Ok(expected)
    }
}
