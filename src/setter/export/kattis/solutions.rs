//! The known solutions, each in the folder of its score or its expected verdict.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use super::includes::PYTHON_SOLUTION;
use super::layout::{Folder, plain_name};
use super::{Draft, Version};
use crate::base::sync::lock;
use crate::judge::retry::CONCLUSIVE_SLACK;
use crate::judge::stop::StopRule;
use crate::judge::{Records, Schedule};
use crate::problem::{Case, Expectation, ExpectedScore, Scoring, Solution};
use crate::program::{Built, Role, Source};
use crate::result::{CaseResult, Judgement, Points, Verdict};
use crate::setter::export::parts;

/// The format's failing verdicts, each with its folder.
const FAILURES: [(&str, &str); 3] =
    [("WA", "wrong_answer"), ("TLE", "time_limit_exceeded"), ("RTE", "run_time_error")];

impl Draft<'_> {
    pub(super) fn solutions(&mut self, folders: &[Folder]) -> Result<()> {
        let (problem, judge) = (self.problem, self.judge);
        let mut rules = Map::new();
        for solution in &problem.solutions {
            if matches!(solution.source, Source::Command(_)) {
                continue;
            }
            let mut folder = self.folder_for(solution, folders);
            let is_open =
                states_only_scores(solution) || folder.is_none() && need_only_fail(solution);
            if is_open || self.scored && folder != Some("accepted") {
                match judge.build(&solution.source) {
                    Ok(built) => {
                        let judgement = self.judgement(&built)?;
                        if is_open {
                            folder = folder_of(judgement.verdict);
                        }
                        if states_only_scores(solution) && judgement.verdict == Verdict::Ac {
                            folder = Some("accepted");
                        } else if self.scored {
                            folder = self.folder_by_score(&judgement, folders, folder);
                        }
                    }
                    Err(error) => self.warn(format!(
                        "{} is filed by its verdict, since its score cannot be found here: {error:#}",
                        solution.name
                    )),
                }
            }
            let Some(folder) = folder else {
                let expected: Vec<String> =
                    solution.expectations.iter().map(Expectation::describe).collect();
                self.warn(format!(
                    "{} is left out: no folder of this format stands for {}{}",
                    solution.name,
                    expected.join(", "),
                    if self.scored { " with its score" } else { "" }
                ));
                continue;
            };
            let Some(name) = self.file_program(&solution.source, folder)? else { continue };
            if folder != "accepted" {
                // minos asks only about a run's first failure, so others may follow it.
                rules.insert(folder.to_owned(), json!({ "permitted": ["AC", "WA", "TLE", "RTE"] }));
                rules.extend(own_rules(solution, folder, folders).map(|own| (name, own)));
            }
        }
        match &problem.reference {
            Some(reference)
                if problem.solutions.iter().any(|solution| solution.source == *reference) => {}
            Some(reference) => drop(self.file_program(reference, "accepted")?),
            None => {}
        }
        if !self.out.has("submissions/accepted") {
            match &problem.roles.solver {
                Some(solver) => {
                    self.out.put("submissions/accepted/builtin.cpp", solver.as_cpp().as_bytes())?
                }
                None => self.warn(
                    "a package must have an accepted solution; set `reference` in judge.toml",
                ),
            }
        }
        if self.version == Version::Stable && !rules.is_empty() {
            self.out.put_yaml("submissions/submissions.yaml", &Value::Object(rules))?;
        }
        Ok(())
    }

    /// Judges a wrong solution as `verify` does, so that the runs which that has made are not repeated.
    fn judgement(&self, built: &Built) -> Result<Judgement> {
        let records = Records::new(self.judge);
        let schedule = Schedule {
            stop: Some(Box::new(Settled { draft: self, failed: Mutex::default() })),
            step: Some(Box::new(|program, case, _| {
                Ok(records.overrun(program, &case.into(), CONCLUSIVE_SLACK, true)?.result)
            })),
            ..Schedule::default()
        };
        self.judge.run(built, self.cases, schedule)
    }

    /// A legacy grader accepts every run that passes a group, whatever else it fails.
    fn folder_by_score(
        &self,
        judgement: &Judgement,
        folders: &[Folder],
        by_verdict: Option<&'static str>,
    ) -> Option<&'static str> {
        let results: HashMap<&str, &CaseResult> =
            judgement.cases.iter().map(|result| (result.id.as_str(), result)).collect();
        let scores = |(_, case): &(String, &Case)| {
            results.get(case.id.as_str()).is_some_and(|result| {
                result.verdict == Verdict::Ac
                    || matches!(result.points, Some(Points::Share(share)) if share > 0.0)
            })
        };
        let secret = || folders.iter().filter(|folder| folder.path != "sample");
        let legacy = self.version == Version::Legacy;
        let passes_free_group =
            secret().any(|folder| folder.points == 0.0 && folder.cases.iter().all(scores));
        let has_points =
            judgement.score > Some(0.0) && secret().any(|folder| folder.cases.iter().any(scores));
        if judgement.score >= Some(judgement.max_score) {
            by_verdict.filter(|_| !legacy)
        } else if has_points || (legacy && passes_free_group) {
            Some("partially_accepted")
        } else {
            by_verdict
        }
    }

    fn folder_for(&self, solution: &Solution, folders: &[Folder]) -> Option<&'static str> {
        let wishes = &solution.expectations;
        let must_pass = |name: &str| {
            wishes.iter().any(|wish| wish.scope.name() == name && wish.permitted.len() == 1)
        };
        if solution.is_right() || folders.iter().all(|folder| must_pass(folder.name)) {
            return Some("accepted");
        }
        let failures: BTreeSet<Verdict> = wishes
            .iter()
            .flat_map(|wish| &wish.permitted)
            .copied()
            .filter(|verdict| verdict.is_failure())
            .collect();
        let must_fail = wishes.iter().any(|wish| !wish.required.is_empty());
        let stable = self.version == Version::Stable;
        // The format has no verdict for too much output, which is one failure among others here.
        let failures = failures
            .iter()
            .copied()
            .filter(|it| *it != Verdict::Ole || failures.len() == 1)
            .collect();
        match codes(&failures)?.as_slice() {
            [_] if must_fail => folder_of(*failures.first()?),
            _ if stable && must_fail => Some("rejected"),
            _ => stable.then_some("mixed"),
        }
    }

    /// Returns its path below `submissions/`, unless the package cannot hold it.
    fn file_program(&mut self, source: &Source, folder: &str) -> Result<Option<String>> {
        let Source::Path { path, .. } = source else { return Ok(None) };
        let is_reference =
            matches!(&self.problem.reference, Some(Source::Path { path: own, .. }) if own == path);
        let role = if is_reference { Role::Tool } else { Role::Submission };
        if self.drivers.is_empty() && !self.has_named_files() {
            return self.file_solution(source, role, path, folder).map(Some);
        }
        let fitted = self.judge.builder.fitted(source, role).and_then(|(language, files)| {
            ensure!(
                self.can_hold(&language),
                "a package gives named files only to C, C++ and Python"
            );
            Ok((language.replace("pypy", "python"), files))
        });
        let (language, mut files) = match fitted {
            Ok(fitted) => fitted,
            Err(why) => {
                self.warn(format!("{} is left out: {why:#}", source.name()));
                return Ok(None);
            }
        };
        let driver = self.drivers.iter().find(|driver| driver.language == language);
        files.retain(|name, _| driver.is_none_or(|driver| !driver.files.contains_key(name)));
        if language == "python" && driver.is_none() && self.has_named_files() {
            let is_entry =
                |name: &&String| path.ends_with(name) || name.trim_matches('_').starts_with("main");
            let entry = files.keys().find(is_entry).cloned().and_then(|name| files.remove(&name));
            files.extend(entry.map(|entry| (PYTHON_SOLUTION.to_owned(), entry)));
        }
        let name = self.free_folder(path, folder);
        self.put_tree(&format!("submissions/{name}"), &files)?;
        Ok(Some(name))
    }

    /// A path below `submissions/` for a solution of several files.
    fn free_folder(&self, path: &Path, folder: &str) -> String {
        let stem = plain_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        let mut names = (1..).map(|number| format!("{folder}/{stem}-{number}"));
        names.find(|name| !self.out.path("submissions").join(name).exists()).unwrap_or(stem)
    }

    fn file_solution(
        &self,
        source: &Source,
        role: Role,
        path: &Path,
        folder: &str,
    ) -> Result<String> {
        let own = plain_name(&path.file_name().unwrap_or_default().to_string_lossy());
        let helpers = parts::files_beside(self.judge, source, role, self.cases)?;
        let name = format!("{folder}/{own}");
        if helpers.is_empty() && !self.out.path("submissions").join(&name).exists() {
            self.out.copy(path, &format!("submissions/{name}"), false)?;
            return Ok(name);
        }
        let name = self.free_folder(path, folder);
        // Java needs the file's own name, and other systems start a script by a fixed one.
        let file = match self.problem.languages.of_file(path) {
            _ if path.is_dir() => String::new(),
            Some("python" | "pypy") if self.version == Version::Stable => "/__main__.py".to_owned(),
            Some("python" | "pypy" | "javascript" | "rust") => {
                format!("/main.{}", path.extension().unwrap_or_default().display())
            }
            _ => format!("/{own}"),
        };
        self.out.copy(path, &format!("submissions/{name}{file}"), false)?;
        for (file, helper) in helpers {
            self.out.copy(&file, &format!("submissions/{name}/{helper}"), false)?;
        }
        Ok(name)
    }
}

/// Skips the cases that cannot change the folder in which a solution is filed.
struct Settled<'a> {
    draft: &'a Draft<'a>,
    /// The groups in which a case has earned nothing.
    failed: Mutex<HashSet<String>>,
}

impl StopRule for Settled<'_> {
    fn skips(&self, _: usize, case: &Case) -> bool {
        let (failed, groups) = (lock(&self.failed), &self.draft.problem.groups);
        let is_lost = |name: &str| {
            let mut own = groups.iter().filter(|group| group.name == name);
            failed.contains(name) && own.any(|it| it.points.is_some() && it.scoring == Scoring::All)
        };
        if self.draft.scored { case.groups().all(is_lost) } else { !failed.is_empty() }
    }

    fn record(&self, _: usize, result: &CaseResult) {
        if result.fails() && (result.points.is_none() || !self.draft.scored) {
            lock(&self.failed).extend(result.groups().map(str::to_owned));
        }
    }

    fn is_sequential(&self) -> bool {
        true
    }
}

fn states_only_scores(solution: &Solution) -> bool {
    solution.expectations.iter().all(|wish| wish.permitted.is_empty() && wish.required.is_empty())
}

fn need_only_fail(solution: &Solution) -> bool {
    let is_any =
        |wish: &Expectation| codes(&wish.required).is_none_or(|it| it.len() == FAILURES.len());
    solution.expectations.iter().any(|wish| wish.required.len() >= FAILURES.len() && is_any(wish))
}

fn folder_of(failure: Verdict) -> Option<&'static str> {
    let code = codes(&[failure].into())?[0];
    FAILURES.iter().find(|(own, _)| *own == code).map(|&(_, folder)| folder)
}

/// What the solution's folder does not already say.
fn own_rules(solution: &Solution, folder: &str, folders: &[Folder]) -> Option<Value> {
    let mut rules = json!({});
    for wish in &solution.expectations {
        let mut verdicts =
            if wish.required.is_empty() { &wish.permitted } else { &wish.required }.clone();
        verdicts.remove(&Verdict::Ole);
        let (key, value) = match wish.score {
            Some(ExpectedScore::Between(least, most)) => ("score", json!([least, most])),
            _ if wish.required.is_empty() => ("permitted", json!(codes(&verdicts)?)),
            _ => ("required", json!(codes(&verdicts)?)),
        };
        let group = Vec::from_iter(folders.iter().filter(|it| it.name == wish.scope.name()));
        if !wish.scope.name().is_empty() {
            if let [only] = group[..] {
                rules[&only.path][key] = value;
            }
        } else if key == "score" || !FAILURES.iter().any(|&(_, known)| known == folder) {
            rules[key] = value;
        }
    }
    (rules != json!({})).then_some(rules)
}

/// `None` if the format lacks one of the verdicts.
fn codes(verdicts: &BTreeSet<Verdict>) -> Option<Vec<&'static str>> {
    let code = |verdict: &Verdict| match verdict {
        Verdict::Ac | Verdict::Wa | Verdict::Tle => Some(verdict.code()),
        Verdict::Re | Verdict::Mle => Some("RTE"),
        _ => None,
    };
    Some(verdicts.iter().map(code).collect::<Option<BTreeSet<_>>>()?.into_iter().collect())
}
