//! Each group's settings: its points, how it earns them, and the output validator's arguments.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::fs::symlink;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::layout::Folder;
use super::{Draft, Version};
use crate::base::files;
use crate::base::units::format_number;

/// Without this flag a legacy group in which one member fails is rejected, and its score ignored.
const KEEP_SCORE: &str = "accept_if_any_accepted";

type ByName<'a> = HashMap<&'a str, &'a Folder<'a>>;

impl Draft<'_> {
    pub(super) fn groups(&mut self, folders: &[Folder]) -> Result<()> {
        let by_name: ByName = folders.iter().map(|folder| (folder.name, folder)).collect();
        let total: f64 = folders.iter().map(|folder| folder.points).sum();
        let flags = self.comparison_flags();
        if !self.scored && folders.iter().any(|folder| !folder.requires.is_empty()) {
            self.warn("`requires` is left out, since no group has points");
        }
        match self.version {
            Version::Legacy if self.scored => {
                let whole = legacy_keys("sum ignore_sample", total, None, &flags);
                self.put_yaml("data/testdata.yaml", &whole)?;
                let secret = legacy_keys(&format!("sum {KEEP_SCORE}"), total, None, &flags);
                self.put_yaml("data/secret/testdata.yaml", &secret)?;
                folders.iter().try_for_each(|folder| self.legacy_group(folder, &by_name))
            }
            Version::Legacy if flags.is_empty() => Ok(()),
            Version::Legacy => self.put_yaml(
                "data/testdata.yaml",
                &json!({ "output_validator_flags": flags.join(" ") }),
            ),
            Version::Stable if self.scored => {
                self.stable_settings(
                    "secret",
                    json!({ "max_score": total as u64, "score_aggregation": "sum" }),
                    &flags,
                )?;
                folders.iter().try_for_each(|folder| self.stable_group(folder, &by_name))
            }
            Version::Stable => {
                let tops: BTreeSet<&str> =
                    folders.iter().filter_map(|folder| folder.path.split('/').next()).collect();
                tops.into_iter().try_for_each(|top| self.stable_settings(top, json!({}), &flags))
            }
        }
    }

    /// The legacy format has no dependencies, so a group also holds the cases that it requires.
    fn legacy_group(&self, folder: &Folder, by_name: &ByName) -> Result<()> {
        let points = folder.points;
        let put = |path: &str, aggregate: &str, whole: bool| {
            let mut flags = self.comparison_flags();
            if self.is_refereed() {
                flags = vec!["score.txt".to_owned(), format_number(points, 9)];
                flags.extend((whole || points == 0.0).then(|| "whole".to_owned()));
            }
            self.put_yaml(
                &format!("data/{path}/testdata.yaml"),
                &legacy_keys(aggregate, points, Some(points), &flags),
            )
        };
        let average = format!("avg {KEEP_SCORE}");
        put(&folder.cases_path, if folder.is_proportional { &average } else { "min" }, false)?;
        if folder.cases_path != folder.path {
            put(&folder.path, "min", false)?;
        }
        for required in all_required(folder, by_name) {
            let path = format!("{}/requires-{}", folder.path, required.path.replace('/', "-"));
            put(&path, "min", true)?;
            self.link_cases(required, &path)?;
        }
        Ok(())
    }

    fn link_cases(&self, folder: &Folder, path: &str) -> Result<()> {
        let into = self.root.join("data").join(path);
        files::create_folder(&into)?;
        let up = "../".repeat(path.split('/').count());
        let own = self.root.join("data").join(&folder.cases_path);
        let files = |(name, _): &(String, _)| {
            ["in", "ans", "yaml", "files"].map(|end| format!("{name}.{end}"))
        };
        for file in folder.cases.iter().flat_map(files).filter(|file| own.join(file).exists()) {
            symlink(format!("{up}{}/{file}", folder.cases_path), into.join(&file))
                .with_context(|| format!("cannot link data/{path}/{file}"))?;
        }
        Ok(())
    }

    fn stable_group(&self, folder: &Folder, by_name: &ByName) -> Result<()> {
        let (name, points) = (folder.name, folder.points);
        let mut args = self.comparison_flags();
        if folder.path == "sample" {
            return self.stable_settings("sample", json!({}), &args);
        }
        ensure!(
            points.fract() == 0.0,
            "the group `{name}` has {points} points, but 2025-09 has only whole ones; round them, or use --format legacy"
        );
        let may_be_partial = self.is_refereed() && points > 0.0;
        let is_required = by_name.values().any(|other| other.requires.iter().any(|it| it == name));
        let aggregation = match folder.is_proportional {
            true => "sum",
            false if may_be_partial && (!is_required || self.partial_points) => "min",
            false => "pass-fail",
        };
        if is_required && aggregation != "pass-fail" {
            let path = self.path_to_require(folder);
            self.link_cases(folder, &path)?;
            self.stable_settings(&path, json!({ "max_score": 0 }), &args)?;
        }
        if may_be_partial && aggregation != "pass-fail" {
            args = vec!["score_multiplier.txt".to_owned(), "1".to_owned()];
        }
        let mut keys = json!({ "max_score": points as u64, "score_aggregation": aggregation });
        let required: Vec<String> = folder
            .requires
            .iter()
            .filter_map(|name| Some(self.path_to_require(by_name.get(name.as_str())?)))
            .collect();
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
            self.put_yaml(&format!("data/{path}/test_group.yaml"), &keys)
        }
    }
}

fn legacy_keys(aggregate: &str, most: f64, case_worth: Option<f64>, flags: &[String]) -> Value {
    let mut keys = json!({
        "on_reject": if aggregate == "min" { "break" } else { "continue" },
        "grader_flags": format!("first_error {aggregate}"),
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

/// Directly or through others. A group with no points has nothing to withhold.
fn all_required<'a>(folder: &'a Folder, by_name: &ByName<'a>) -> Vec<&'a Folder<'a>> {
    let mut names: BTreeSet<&str> = BTreeSet::new();
    let mut waiting: Vec<&String> =
        folder.requires.iter().filter(|_| folder.points > 0.0).collect();
    while let Some(name) = waiting.pop() {
        if names.insert(name) {
            waiting.extend(
                by_name.get(name.as_str()).into_iter().flat_map(|required| required.requires),
            );
        }
    }
    names.into_iter().filter_map(|name| by_name.get(name).copied()).collect()
}
