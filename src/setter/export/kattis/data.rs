//! The folder `data`: the files of each case, and each group's points, how it earns them, and the
//! output validator's arguments.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::symlink;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::layout::{Folder, plain_name};
use super::{Draft, Version};
use crate::base::files::create_folder;
use crate::base::reachable;
use crate::base::units::format_number;
use crate::problem::{Case, CheckerScores, Invocation};
use crate::setter::export::parts::files_below;
use crate::setter::export::staging::{answer_of, input_of};

impl Draft<'_> {
    /// A legacy group holds the cases that it requires in folders. Its own cases get a folder too where
    /// they are averaged, and for DOMjudge, which does not count a case that lies beside a folder.
    pub(super) fn nest_own_cases(&self, folders: &mut [Folder]) {
        for folder in folders {
            let is_nested = self.scored
                && self.version == Version::Legacy
                && !folder.requires.is_empty()
                && (folder.is_proportional || self.is_for_domjudge());
            folder.cases_path = format!("{}{}", folder.path, if is_nested { "/own" } else { "" });
        }
    }

    /// Whether each case needs a folder to itself. DOMjudge scores the cases in one folder as all or
    /// nothing, and where some of them have a score file it passes over the others, even if they fail.
    fn scores_cases_apart(&self, folder: &Folder) -> bool {
        self.is_for_domjudge()
            && folder.points > 0.0
            && (folder.is_proportional || self.partial_points)
    }

    /// DOMjudge gives an interactor no arguments, so each case's are the first line of its answer.
    pub(super) fn has_arguments_in_answers(&self) -> bool {
        self.is_for_domjudge() && self.partial_points && self.problem.settings.interactor.is_some()
    }

    /// The path of one of the folder's own cases below `data/`, without an extension.
    fn base_of(&self, folder: &Folder, name: &str) -> String {
        base_in(&folder.cases_path, name, self.scores_cases_apart(folder))
    }

    pub(super) fn cases(&mut self, folders: &[Folder]) -> Result<()> {
        ensure!(
            folders.iter().any(|folder| folder.path != "sample"),
            "a package needs cases besides the sample; add a group of them"
        );
        let mut written: HashMap<&str, String> = HashMap::new();
        for folder in folders {
            for (name, case) in &folder.cases {
                let base = self.base_of(folder, name);
                match written.get(case.id.as_str()) {
                    Some(first) => self.link_case(first, &base)?,
                    None => self.case(case, &format!("data/{base}"))?,
                }
                written.entry(&case.id).or_insert(base);
            }
        }
        if folders.iter().all(|folder| folder.path != "sample") {
            self.warn("the package has no sample; put its cases in a group called `sample` that is not hidden and has no points");
        }
        Ok(())
    }

    /// Both are paths below `data/`, without an extension.
    fn link_case(&self, target: &str, link: &str) -> Result<()> {
        let (data, up) = (self.out.path("data"), "../".repeat(link.matches('/').count()));
        create_folder(data.join(link).parent().unwrap_or(&data))?;
        let ends = ["in", "ans", "yaml", "files"].into_iter();
        ends.filter(|end| data.join(format!("{target}.{end}")).exists()).try_for_each(|end| {
            symlink(format!("{up}{target}.{end}"), data.join(format!("{link}.{end}")))
                .with_context(|| format!("cannot link data/{link}.{end}"))
        })
    }

    fn case(&self, case: &Case, base: &str) -> Result<()> {
        let (id, Invocation { args, files, .. }) = (&case.id, &case.settings.invocation);
        self.out.put(&format!("{base}.in"), input_of(case)?)?;
        self.out.put(&format!("{base}.ans"), answer_of(case)?)?;
        if !args.is_empty() {
            self.out.put_yaml(&format!("{base}.yaml"), &json!({ "args": args }))?;
        }
        files.iter().try_for_each(|(from, name)| {
            let name = name.display().to_string();
            for (_, below) in files_below(from)? {
                let path = format!("{name}/{below}");
                ensure!(
                    path.split('/').all(|part| plain_name(part) == part),
                    "the case {id} has the file {}, which a package would ignore; use only letters, digits, `_`, `.` and `-` in its name, and neither of the last two first",
                    path.trim_end_matches('/')
                );
            }
            self.out.copy(from, &format!("{base}.files/{name}"), true)
        })
    }
}

/// Without this flag a legacy group in which one member fails is rejected, and its score ignored.
const KEEP_SCORE: &str = "accept_if_any_accepted";

impl Draft<'_> {
    pub(super) fn groups(&mut self, folders: &[Folder]) -> Result<()> {
        self.scores(folders)?;
        folders.iter().try_for_each(|folder| self.tell_validators(&folder.path, folder.name))
    }

    /// Adds the name of the group to a folder's settings, for input validators that ask for it.
    fn tell_validators(&self, path: &str, group: &str) -> Result<()> {
        let is_asked = self.problem.settings.validator_args.name_the_group();
        if group.is_empty()
            || self.is_for_domjudge() && !self.scored
            || !is_asked && self.problem.roles.format.is_none()
        {
            return Ok(());
        }
        let (file, keys) = match self.version {
            Version::Legacy => ("testdata.yaml", json!({ "input_validator_flags": group })),
            Version::Stable => ("test_group.yaml", json!({ "input_validator_args": [group] })),
        };
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(self.out.path("data").join(path).join(file))?;
        Ok(file.write_all(serde_saphyr::to_string(&keys)?.as_bytes())?)
    }

    fn scores(&mut self, folders: &[Folder]) -> Result<()> {
        let total: f64 = folders.iter().map(|folder| folder.points).sum();
        let flags = self.comparison_flags();
        if !self.scored && folders.iter().any(|folder| !folder.requires.is_empty()) {
            self.warn("`requires` is left out, since no group has points");
        }
        match self.version {
            Version::Legacy if self.scored => {
                let whole = self.legacy_keys("sum ignore_sample", total, None, &[]);
                self.out.put_yaml("data/testdata.yaml", &whole)?;
                let secret = self.legacy_keys(&format!("sum {KEEP_SCORE}"), total, None, &[]);
                self.out.put_yaml("data/secret/testdata.yaml", &secret)?;
                folders.iter().try_for_each(|folder| self.legacy_group(folder, folders))
            }
            Version::Legacy => Ok(()),
            Version::Stable if self.scored => {
                self.stable_settings(
                    "secret",
                    json!({ "max_score": total as u64, "score_aggregation": "sum" }),
                    &flags,
                )?;
                folders.iter().try_for_each(|folder| self.stable_group(folder, folders))
            }
            Version::Stable => {
                let tops: BTreeSet<&str> =
                    folders.iter().filter_map(|folder| folder.path.split('/').next()).collect();
                tops.into_iter().try_for_each(|top| self.stable_settings(top, json!({}), &flags))
            }
        }
    }

    /// The legacy format has no dependencies, so a group also holds the cases that it requires.
    fn legacy_group(&self, folder: &Folder, folders: &[Folder]) -> Result<()> {
        let points = folder.points;
        let put =
            |of: &Folder, path: &str, aggregate: &str, whole: bool, is_apart: bool| -> Result<()> {
                let mut flags = Vec::new();
                if self.partial_points {
                    flags = vec!["score.txt".to_owned(), format_number(points, 9)];
                    let whole = whole || points == 0.0 || self.ignores_partial_points(of);
                    flags.extend(whole.then(|| "whole".to_owned()));
                    flags.extend(self.own_scale(of));
                }
                let keys = |aggregate| self.legacy_keys(aggregate, points, Some(points), &flags);
                self.out.put_yaml(&format!("data/{path}/testdata.yaml"), &keys(aggregate))?;
                for (name, case) in &of.cases {
                    if is_apart {
                        self.out
                            .put_yaml(&format!("data/{path}/{name}/testdata.yaml"), &keys("min"))?;
                    }
                    if self.has_arguments_in_answers() {
                        let answer = format!("data/{}.ans", base_in(path, name, is_apart));
                        let first_line = flags.join(" ") + "\n";
                        fs::remove_file(self.out.path(&answer))?;
                        self.out.put(&answer, first_line.as_bytes().chain(answer_of(case)?))?;
                    }
                }
                Ok(())
            };
        let average = format!("avg {KEEP_SCORE}");
        let aggregate = if folder.is_proportional { &average } else { "min" };
        put(folder, &folder.cases_path, aggregate, false, self.scores_cases_apart(folder))?;
        if folder.cases_path != folder.path {
            let mut keys = self.legacy_keys("min", points, Some(points), &[]);
            // DOMjudge would stop at a part of the points, before a required case has taken them away.
            if self.is_for_domjudge() {
                keys["on_reject"] = json!("continue");
            }
            self.out.put_yaml(&format!("data/{}/testdata.yaml", folder.path), &keys)?;
        }
        for required in all_required(folder, folders) {
            let path = format!("{}/requires-{}", folder.path, required.path.replace('/', "-"));
            let is_apart = self.is_for_domjudge() && self.partial_points;
            self.link_cases(required, &path, is_apart)?;
            put(required, &path, "min", !self.inherits_shares(folder), is_apart)?;
            self.tell_validators(&path, required.name)?;
        }
        Ok(())
    }

    fn legacy_keys(
        &self,
        aggregate: &str,
        most: f64,
        case_worth: Option<f64>,
        flags: &[String],
    ) -> Value {
        // DOMjudge always gives the first error, and warns of the flag that asks for it.
        let verdict = if self.is_for_domjudge() { "" } else { "first_error " };
        let mut keys = json!({
            "on_reject": if aggregate == "min" { "break" } else { "continue" },
            "grader_flags": format!("{verdict}{aggregate}"),
            "range": format!("0 {}", format_number(most, 9)),
        });
        if let Some(worth) = case_worth {
            keys["accept_score"] = json!(worth);
        }
        if !flags.is_empty() {
            keys["output_validator_flags"] = json!(flags.join(" "));
        }
        keys
    }

    /// The adapter's argument for cases whose checker has another scale than the problem's.
    fn own_scale(&self, folder: &Folder) -> Option<String> {
        let scale = folder.cases.first()?.1.settings.max_score?;
        (self.partial_points && Some(scale) != self.problem.settings.max_score)
            .then(|| format!("full_points={scale}"))
    }

    fn inherits_shares(&self, folder: &Folder) -> bool {
        let mut parts = self.problem.scoring.iter().filter(|part| part.inherits_shares);
        !folder.requires.is_empty() && parts.any(|part| part.name == folder.name)
    }

    fn ignores_partial_points(&self, folder: &Folder) -> bool {
        let mut parts = self.problem.scoring.iter().filter(|part| !part.name.is_empty());
        parts.any(|it| it.name == folder.name && it.checker_scores == CheckerScores::Ignored)
    }

    fn link_cases(&self, folder: &Folder, path: &str, is_apart: bool) -> Result<()> {
        folder.cases.iter().try_for_each(|(name, _)| {
            self.link_case(&self.base_of(folder, name), &base_in(path, name, is_apart))
        })
    }

    fn stable_group(&self, folder: &Folder, folders: &[Folder]) -> Result<()> {
        let (name, points) = (folder.name, folder.points);
        let mut args = self.comparison_flags();
        args.extend(self.own_scale(folder));
        if folder.path == "sample" {
            return self.stable_settings("sample", json!({}), &args);
        }
        ensure!(
            points.fract() == 0.0,
            "the group `{name}` has {points} points, but 2025-09 has only whole ones; round them, or use --format legacy"
        );
        ensure!(
            !self.inherits_shares(folder),
            "the group `{name}` takes the percentage of those that it depends on, which 2025-09 cannot say; use --format legacy"
        );
        let may_be_partial =
            self.is_refereed() && points > 0.0 && !self.ignores_partial_points(folder);
        let is_required = folders.iter().any(|other| other.requires.iter().any(|it| it == name));
        let aggregation = match folder.is_proportional {
            true => "sum",
            false if may_be_partial && (!is_required || self.partial_points) => "min",
            false => "pass-fail",
        };
        let path = self.path_to_require(folder);
        if is_required && path != folder.path {
            self.link_cases(folder, &path, false)?;
            self.stable_settings(&path, json!({ "max_score": 0 }), &args)?;
            self.tell_validators(&path, name)?;
        }
        if may_be_partial && aggregation != "pass-fail" {
            args = vec!["score_multiplier.txt".to_owned(), "1".to_owned()];
            args.extend(self.own_scale(folder));
        }
        let mut keys = json!({ "max_score": points as u64, "score_aggregation": aggregation });
        let required = folder.requires.iter().flat_map(|name| called(name, folders));
        let required: Vec<String> = required.map(|it| self.path_to_require(it)).collect();
        if !required.is_empty() {
            keys["require_pass"] = json!(required);
        }
        if !folder.hidden {
            keys["full_feedback"] = json!(true);
        }
        self.stable_settings(&folder.path, keys, &args)
    }

    /// Only a pass-fail group can be required, so any other has a pass-fail copy that sorts after it.
    fn path_to_require(&self, folder: &Folder) -> String {
        let is_partial = folder.is_proportional || (self.partial_points && folder.points > 0.0);
        format!("{}{}", folder.path, if is_partial { "--required" } else { "" })
    }

    fn stable_settings(&self, path: &str, mut keys: Value, args: &[String]) -> Result<()> {
        if !args.is_empty() {
            keys["output_validator_args"] = json!(args);
        }
        if keys == json!({}) {
            Ok(())
        } else {
            self.out.put_yaml(&format!("data/{path}/test_group.yaml"), &keys)
        }
    }
}

fn base_in(folder: &str, name: &str, is_apart: bool) -> String {
    if is_apart { format!("{folder}/{name}/{name}") } else { format!("{folder}/{name}") }
}

/// The groups that `folder` requires, directly or through others. One with no points has nothing to
/// withhold.
fn all_required<'a>(folder: &'a Folder, folders: &'a [Folder<'a>]) -> Vec<&'a Folder<'a>> {
    let next = |name: &'a String| called(name, folders).flat_map(|it| it.requires);
    let names = reachable(folder.requires.iter().filter(|_| folder.points > 0.0), next);
    names.into_iter().flat_map(|name| called(name, folders)).collect()
}

fn called<'a>(group: &'a str, folders: &'a [Folder<'a>]) -> impl Iterator<Item = &'a Folder<'a>> {
    folders.iter().filter(move |folder| folder.name == group)
}
