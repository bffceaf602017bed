//! The known solutions, each in the folder of its score or its expected verdict.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::layout::{Folder, plain_name};
use super::{Draft, Version};
use crate::judge::{Judge, Plan};
use crate::problem::{Case, Expectation, Solution};
use crate::program::{Role, Source};
use crate::result::{CaseResult, Judgement, Points, Verdict};

/// The format's failing verdicts, each with its folder.
const FAILURES: [(&str, &str); 3] =
    [("WA", "wrong_answer"), ("TLE", "time_limit_exceeded"), ("RTE", "run_time_error")];

impl Draft<'_> {
    pub(super) fn solutions(&mut self, folders: &[Folder], cases: &[Case]) -> Result<()> {
        let problem = self.problem;
        let judge = Judge::new(problem, self.runner, &[])?;
        let mut rules = Map::new();
        for solution in &problem.solutions {
            let Source::Path { path, .. } = &solution.source else { continue };
            let mut folder = self.folder_for(solution, folders);
            if self.scored && folder != Some("accepted") {
                match judge.build(&solution.source) {
                    Ok(built) => {
                        let judgement = judge.run(&built, cases, &Plan::default(), &|_| ())?;
                        folder = self.folder_by_score(&judgement, folders, folder);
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
            let name = self.file_solution(path, folder)?;
            if folder != "accepted" {
                // minos asks only about a run's first failure, so others may follow it.
                rules.insert(folder.to_owned(), json!({ "permitted": ["AC", "WA", "TLE", "RTE"] }));
                rules.extend(own_rules(solution, folder, folders).map(|own| (name, own)));
            }
        }
        match &problem.reference {
            Some(reference)
                if problem.solutions.iter().any(|solution| solution.source == *reference) => {}
            Some(Source::Path { path, .. }) => drop(self.file_solution(path, "accepted")?),
            _ => {}
        }
        if !self.root.join("submissions/accepted").exists() {
            match &problem.roles.solver {
                Some(solver) => {
                    self.put("submissions/accepted/builtin.cpp", solver.as_cpp().as_bytes())?
                }
                None => self.warn(
                    "a package must have an accepted solution; set `reference` in judge.toml",
                ),
            }
        }
        if self.version == Version::Stable && !rules.is_empty() {
            self.put_yaml("submissions/submissions.yaml", &Value::Object(rules))?;
        }
        Ok(())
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
        match codes(&failures)?.as_slice() {
            [only] if must_fail => {
                FAILURES.iter().find(|(code, _)| code == only).map(|&(_, folder)| folder)
            }
            _ if stable && must_fail => Some("rejected"),
            _ => stable.then_some("mixed"),
        }
    }

    /// Returns its path below `submissions/`.
    fn file_solution(&self, path: &Path, folder: &str) -> Result<String> {
        let own = plain_name(&path.file_name().unwrap_or_default().to_string_lossy());
        let stem = |name: &str| {
            Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
        };
        let is_free = |name: &String| !self.root.join("submissions").join(name).exists();
        let is_reference =
            matches!(&self.problem.reference, Some(Source::Path { path: own, .. }) if own == path);
        let helpers =
            self.helpers(path, if is_reference { Role::Tool } else { Role::Submission })?;
        let name = format!("{folder}/{own}");
        if helpers.is_empty() && is_free(&name) {
            self.copy(path, &format!("submissions/{name}"), false)?;
            return Ok(name);
        }
        let name = (1..)
            .map(|number| format!("{folder}/{}-{number}", stem(&own)))
            .find(is_free)
            .unwrap_or(name);
        // Java needs the file's own name, and other systems start a script by a fixed one.
        let file = match self.problem.languages.of_file(path) {
            _ if path.is_dir() => String::new(),
            Some("python" | "pypy") if self.version == Version::Stable => "/__main__.py".to_owned(),
            Some("python" | "pypy" | "javascript" | "rust") => {
                format!("/main.{}", path.extension().unwrap_or_default().display())
            }
            _ => format!("/{own}"),
        };
        self.copy(path, &format!("submissions/{name}{file}"), false)?;
        for (file, helper) in helpers {
            self.copy(&file, &format!("submissions/{name}/{helper}"), false)?;
        }
        Ok(name)
    }
}

/// What the solution's folder does not already say.
fn own_rules(solution: &Solution, folder: &str, folders: &[Folder]) -> Option<Value> {
    let mut rules = Map::new();
    for wish in &solution.expectations {
        let rule = match wish.required.is_empty() {
            true => ("permitted".to_owned(), json!(codes(&wish.permitted)?)),
            false => ("required".to_owned(), json!(codes(&wish.required)?)),
        };
        if !wish.scope.name().is_empty() {
            let group = folders.iter().find(|folder| folder.name == wish.scope.name());
            rules
                .extend(group.map(|group| {
                    (group.path.clone(), Value::Object([rule].into_iter().collect()))
                }));
        } else if !FAILURES.iter().any(|&(_, known)| known == folder) {
            rules.extend([rule]);
        }
    }
    (!rules.is_empty()).then_some(Value::Object(rules))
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
