//! Writes a contest for DOMjudge: a zip for each problem, and the `problems.yaml` that lists them.
//!
//! A zip is a legacy Kattis package in the [`Dialect`] that DOMjudge's importer reads, with a
//! statement that is rendered already.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::kattis::{self, Dialect};
use super::staging::{Staging, for_each, is_zip, short_names, write_whole};
use crate::base::archive::Writer;
use crate::base::files::TemporaryFolder;
use crate::base::text;
use crate::judge::Judge;
use crate::problem::{Action, Problems};
use crate::runner::Runner;
use crate::setter::statement::{self, Medium};

/// One problem of the contest, as the list and its own zip name it.
struct Entry<'a> {
    judge: Judge<'a>,
    id: String,
    label: String,
    is_in_set: bool,
    is_scoring: bool,
}

/// `language` is that of the statements that teams see first. An `out` that ends in `.zip` is the zip
/// of a lone problem. Returns warnings.
pub fn write(
    problems: &Problems,
    runner: &Runner,
    language: Option<&str>,
    out: &Path,
) -> Result<Vec<String>> {
    ensure!(
        !is_zip(out) || !problems.is_set(),
        "DOMjudge takes a zip for each problem, so give --out a folder for this set"
    );
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let ids = short_names(problems, |name| name.replace(|letter| !is_plain(letter), "_"))?;
    let (labels, mut entries) = (statement::labels(problems), Vec::new());
    for_each(problems, |place, problem, _| {
        if !problem.policy.is_package {
            problem.policy.allow(Action::Export)?;
        }
        let judge = Judge::new(problem, runner, &[])?;
        let (id, label) = (ids[place].clone(), labels[place].clone());
        let is_in_set = problems.members[place].is_in_set();
        entries.push(Entry {
            is_scoring: kattis::is_scoring(&judge)?,
            judge,
            id,
            label,
            is_in_set,
        });
        Ok(())
    })?;
    // DOMjudge takes no contest with problems of both kinds.
    let is_scoring = entries.iter().any(|entry| entry.is_scoring);
    let mut warnings = Vec::from_iter(is_scoring.then(|| {
        "there are points, so this needs DOMjudge 10 or later, and a contest whose scoreboard type is `score`".to_owned()
    }));
    let write_each = |zip: &dyn Fn(&Entry) -> PathBuf| {
        for_each(problems, |place, _, warnings| {
            let entry = &entries[place];
            entry.write(is_scoring, language, &zip(entry)).map(|own| *warnings = own)
        })
    };
    let out = std::path::absolute(out)?;
    warnings.extend(match is_zip(&out) {
        true => write_each(&|_| out.clone())?,
        false => write_whole(&out, |folder| {
            let list = entries.iter().map(|entry| entry.listed(language));
            Staging::new(folder).put_yaml("problems.yaml", &list.collect::<Result<Vec<_>>>()?)?;
            write_each(&|entry| folder.join(format!("{}.zip", entry.id)))
        })?,
    });
    Ok(warnings)
}

impl Entry<'_> {
    fn name(&self, language: Option<&str>) -> Result<String> {
        statement::title(self.judge.problem, language)
    }

    fn seconds(&self) -> f64 {
        let problem = self.judge.problem;
        let first = problem.cases().unwrap_or_default().first();
        first.map_or(&problem.settings, |case| &case.settings).limits.time.as_secs_f64()
    }

    fn listed(&self, language: Option<&str>) -> Result<Value> {
        let mut keys =
            kattis::list_entry(self.judge.problem, &self.id, &self.label, &self.name(language)?);
        keys["time_limit"] = json!(self.seconds());
        Ok(keys)
    }

    fn write(&self, is_scoring: bool, language: Option<&str>, zip: &Path) -> Result<Vec<String>> {
        let staging = TemporaryFolder::beside(zip)?;
        let (root, name) = (staging.path(), self.name(language)?);
        let mut warnings =
            kattis::fill(&self.judge, Dialect::Domjudge { is_scoring, name: &name }, root)?;
        // With these, the zip is right also where it is uploaded without the list.
        let color = self.judge.problem.about.color.clone().map(|color| ("color", color));
        let keys = [("timelimit", self.seconds().to_string()), ("externalid", self.id.clone())];
        let label = self.is_in_set.then(|| ("short-name", self.label.clone()));
        let line = |(key, value): (&str, String)| {
            format!("{key}='{}'\n", text::inert(&value).replace('\'', ""))
        };
        fs::write(
            root.join("domjudge-problem.ini"),
            keys.into_iter().chain(label).chain(color).map(line).collect::<String>(),
        )?;
        self.statements(language, root, &mut warnings)?;

        let mut writer = Writer::create(zip)?;
        // The importer finds a solution of several files only by its folder's own entry.
        let solutions = walkdir::WalkDir::new(root.join("submissions")).min_depth(2).max_depth(2);
        for entry in
            solutions.sort_by_file_name().into_iter().flatten().filter(|it| it.file_type().is_dir())
        {
            writer.add_folder(&entry.path().strip_prefix(root)?.to_string_lossy())?;
        }
        writer.add_path("", root)?;
        writer.finish()?;
        Ok(warnings)
    }

    /// DOMjudge shows one statement, so the translations are attachments.
    fn statements(
        &self,
        language: Option<&str>,
        root: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let all = statement::languages(self.judge.problem);
        let Some(main) = language.or(all.first().copied()) else {
            warnings.push("the problem has no statement; write statement.md".to_owned());
            return Ok(());
        };
        let others = all.into_iter().filter(|other| !other.eq_ignore_ascii_case(main));
        let others = others.map(|other| (other, format!("attachments/statement.{other}")));
        for (language, stem) in [(main, "problem".to_owned())].into_iter().chain(others) {
            let has_pdf = statement::is_ready_made(self.judge.problem, language);
            let (medium, extension) = match statement::find_typst() {
                Err(cure) if !has_pdf => {
                    warnings.extend(
                        (language == main).then(|| format!("the statement is HTML, since {cure}")),
                    );
                    (Medium::Html, "html")
                }
                _ => (Medium::Pdf, "pdf"),
            };
            let label = if self.is_in_set { &self.label[..] } else { "" };
            let rendered = statement::render(&self.judge, label, Some(language), medium)?;
            warnings.extend(rendered.warnings);
            Staging::new(root).put(&format!("{stem}.{extension}"), &rendered.bytes[..])?;
        }
        Ok(())
    }
}
