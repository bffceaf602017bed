//! Cases with no file of their own: the matches of `cases.split`, and what `cases.list` prints.
//!
//! Their texts are written to a temporary folder, so that the judge sees only files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use super::case_keys::CaseFile;
use super::directives::{self, Captured, Directives, LARGEST, lines_in};
use super::resolve::Found;
use super::scratch;
use crate::base::files::{self, shown};
use crate::base::interrupt;
use crate::base::text::{self, cleaned, natural_order, paths};
use crate::compare::Extract;
use crate::problem::split::{IGNORE, Origin, SplitFile, Stray};

const MOST_CASES: usize = 200_000;
/// An id is a path of at most this many names, as in a case folder.
const DEEPEST_ID: usize = 64;
const OWN_GROUPS: [&str; 4] = ["input", "answer", "name", IGNORE];

pub fn check_split(pattern: &str) -> Result<Extract, String> {
    let regex = Extract::new(pattern)?;
    let names = Vec::from_iter(regex.regex().capture_names().flatten());
    for name in names.iter().filter(|name| !OWN_GROUPS.contains(name)) {
        directives::check_key(name).map_err(|why| {
            format!(
                "a group is named `input`, `answer`, `name` or `ignore`, or after a case key: {why}"
            )
        })?;
    }
    let cure = "name the groups that capture a case, as in (?<input>.*) and (?<answer>.*)";
    if names.iter().all(|name| *name == IGNORE) { Err(cure.to_owned()) } else { Ok(regex) }
}

pub fn has_answer_group(split: &Extract) -> bool {
    split.has_group("answer")
}

/// Fails where the file seems to hold a case that is no match. Returns a warning where that cannot
/// be told.
fn check_nothing_is_lost(file: &SplitFile, path: &Path) -> Result<Option<String>> {
    let Some((at, stray)) = file.stray() else { return Ok(None) };
    let place = format!("{}, line {}", shown(path), 1 + lines_in(&file.text[..at]));
    let cure = "add a branch that matches the text between cases, like |(?<ignore>^#.*)";
    match stray {
        Stray::Unknown => Ok(Some(format!(
            "{place}: `cases.split` passes over this text, so a mistyped case would be lost; {cure}"
        ))),
        Stray::Unmatched => bail!(
            "{place}: `cases.split` matches this text neither as a case nor with its `ignore` \
             group; mend the case, or widen that group"
        ),
        Stray::Between(first) => bail!(
            "{place}: this looks like part of a case, as those with `{}` do, but `cases.split` does \
             not match it; mend the case or, if it is none, {cure}",
            first.shown()
        ),
        Stray::Within(first) => bail!(
            "{place}: this `{}` lies inside the case before it, which may lack one of its lines; \
             mend that case or, if it is right, {cure}",
            first.shown()
        ),
    }
}

/// Collects cases, with the files that are written for them.
pub struct Pieces<'a> {
    folder: PathBuf,
    directives: &'a Directives,
    found: Vec<Found>,
    ids: HashSet<String>,
}

/// A line that `cases.list` prints.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Listed {
    id: serde_json::Value,
    input: Option<PathBuf>,
    input_text: Option<String>,
    answer: Option<PathBuf>,
    answer_text: Option<String>,
    file: Option<PathBuf>,
    line: Option<usize>,
    #[serde(flatten)]
    keys: serde_json::Map<String, serde_json::Value>,
}

impl<'a> Pieces<'a> {
    pub fn new(scratch: &mut Option<TempDir>, directives: &'a Directives) -> Result<Self> {
        let folder = scratch::new_folder(scratch)?;
        Ok(Self { folder, directives, found: Vec::new(), ids: HashSet::new() })
    }

    /// Makes a case of each match in `files`. `answer_of` gives the path of an answer by its file
    /// and id, where no group captures one.
    pub fn split(
        mut self,
        files: Vec<Found>,
        regex: &Extract,
        answer_of: impl Fn(&Path, &str) -> Option<PathBuf>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Found>> {
        let mut warning = None;
        for whole in files {
            let Some(path) = &whole.input else { continue };
            let file = Arc::new(SplitFile::new(files::read(path, LARGEST)?, regex, MOST_CASES + 1));
            ensure!(
                !file.parts.is_empty(),
                "{}: `cases.split` matches nothing in this file; mend one of the two, or narrow \
                 `cases.input`",
                shown(path)
            );
            self.expect(file.parts.len()).with_context(|| shown(path))?;
            let (mut line, mut counted) = (1, 0);
            for (index, part) in file.parts.iter().enumerate() {
                let matched = &file.text[part.whole.clone()];
                line += lines_in(&file.text[counted..part.whole.start]);
                counted = part.whole.start;
                let text = |name| part.group(name).map(|range| &file.text[range]);
                let keys = part.groups.iter().filter(|(key, _)| !OWN_GROUPS.contains(&&**key));
                let keys = Vec::from_iter(keys.map(|(key, at)| Captured {
                    key,
                    text: &file.text[at.clone()],
                    line: line + lines_in(&file.text[counted..at.start]),
                }));
                // What an answer says is no directive, or else blessing could change the settings.
                let mut searched = matched.to_vec();
                for at in
                    part.group("answer").into_iter().flatten().filter(|&at| file.text[at] != b'\n')
                {
                    searched[at - counted] = b' ';
                }
                let own = self.directives.in_text(path, &searched, line)?;
                let layers = (whole.layers.iter().cloned())
                    .chain(own)
                    .chain(self.directives.settings(path, &keys)?);
                let name = text("name").map(text::decode).filter(|name| !name.trim().is_empty());
                let name = name.map_or_else(|| (index + 1).to_string(), |it| it.trim().to_owned());
                let blank = matched.len() - matched.trim_ascii_start().len();
                let (line, id) =
                    (line + lines_in(&matched[..blank]), format!("{}/{name}", whole.id));
                let mut case = Found {
                    input: Some(self.write("in", text("input").unwrap_or_default())?),
                    answer: text("answer").map(|it| self.write("ans", it)).transpose()?,
                    settings_file: whole.settings_file.clone(),
                    layers: layers.collect(),
                    origin: Some(Origin {
                        file: path.clone(),
                        line,
                        part: Some((Arc::clone(&file), index)),
                        input_name: Some(self.input_name(path)),
                    }),
                    ..Found::new(id)
                };
                if let Some(answer) = answer_of(path, &case.id) {
                    case.set_answer(answer);
                }
                self.add(case).with_context(|| format!("{}, line {line}", shown(path)))?;
            }
            warning = warning.or(check_nothing_is_lost(&file, path)?);
        }
        warnings.extend(warning);
        Ok(self.found)
    }

    /// Reads a case from each line of `printed`. `source` says what printed it.
    pub fn list(mut self, printed: &[u8], source: &str, root: &Path) -> Result<Vec<Found>> {
        let printed = cleaned(printed);
        let lines = (1..).zip(printed.split(|&byte| byte == b'\n'));
        let lines = lines.filter(|(_, text)| !text.trim_ascii().is_empty());
        self.expect(lines.clone().count()).with_context(|| source.to_owned())?;
        for (line, text) in lines {
            let place = format!("{source}, line {line}");
            let (mut case, keys) = self.listed(text, root).with_context(|| place.clone())?;
            if !keys.is_empty() {
                let config_file = &self.directives.config_file;
                case.layers.push(CaseFile::of_table(&keys, config_file, place.clone())?);
            }
            self.add(case).context(place)?;
        }
        ensure!(!self.found.is_empty(), "{source} is empty; print a JSON object for each case");
        self.found.sort_by(|a, b| natural_order(&a.id, &b.id));
        Ok(self.found)
    }

    fn listed(&self, json: &[u8], root: &Path) -> Result<(Found, toml::Table)> {
        let Listed { id, input, input_text, answer, answer_text, file, line, mut keys } =
            serde_json::from_slice(json).map_err(|error| {
                let why = error.to_string().replace("line 1 column", "column");
                anyhow!("{why}; each line is one JSON object with an `id`")
            })?;
        let mut case = Found::new(match id {
            serde_json::Value::String(id) => id,
            serde_json::Value::Number(id) => id.to_string(),
            _ => bail!("an `id` is a string"),
        });
        let path = |path: PathBuf| paths::normal(&root.join(path));
        let existing = |name: PathBuf| {
            let path = path(name);
            ensure!(
                path.is_file(),
                "{} is no file; paths start from the folder of judge.toml",
                shown(&path)
            );
            Ok(path)
        };
        let file = file.map(existing).transpose()?;
        let mut input_name = None;
        match (input.map(existing).transpose()?, input_text) {
            (Some(_), Some(_)) => bail!("give `input` or `input_text`, and not both"),
            (Some(input), None) => {
                case.layers.extend(self.directives.in_file(&input)?);
                case.input = Some(input);
            }
            (None, text) => {
                let (name, text) =
                    (file.as_deref().unwrap_or("input".as_ref()), text.unwrap_or_default());
                case.layers.extend(self.directives.in_text(
                    name,
                    text.as_bytes(),
                    line.unwrap_or(1),
                )?);
                case.input = Some(self.write("in", text.as_bytes())?);
                input_name = Some(self.input_name(name));
            }
        }
        match (answer, answer_text) {
            (Some(_), Some(_)) => bail!("give `answer` or `answer_text`, and not both"),
            (Some(answer), None) => case.set_answer(path(answer)),
            (None, text) => {
                case.answer = text.map(|it| self.write("ans", it.as_bytes())).transpose()?
            }
        }
        let own = case.input.clone().filter(|input| !input.starts_with(&self.folder));
        let file = file.or(own).unwrap_or_else(|| self.directives.config_file.clone());
        case.origin = Some(Origin { file, line: line.unwrap_or(1).max(1), part: None, input_name });
        keys.retain(|_, value| !value.is_null());
        Ok((case, toml::Table::try_from(keys).context("a case key holds a value that TOML lacks")?))
    }

    /// The input is named as the file that holds it, so that no output depends on its place there.
    fn input_name(&self, holder: &Path) -> PathBuf {
        self.folder.join(holder.file_name().unwrap_or_default())
    }

    /// Writes a file of the next case. All share one folder, since a folder costs more than a file.
    fn write(&self, extension: &str, text: &[u8]) -> Result<PathBuf> {
        let path = self.folder.join(format!("{}.{extension}", self.found.len()));
        fs::write(&path, text).with_context(|| format!("cannot write {}", shown(&path)))?;
        Ok(path)
    }

    /// Refuses too many cases before any of their files is written.
    fn expect(&self, more: usize) -> Result<()> {
        ensure!(
            self.found.len() + more <= MOST_CASES,
            "there are more than {MOST_CASES} cases; divide the suite"
        );
        Ok(())
    }

    fn add(&mut self, mut case: Found) -> Result<()> {
        interrupt::check()?;
        let id = &case.id;
        ensure!(
            id.split('/').nth(DEEPEST_ID).is_none(),
            "this id has more than {DEEPEST_ID} names between slashes; shorten it"
        );
        // An id names files, as under --keep-output.
        let is_name = |part: &str| !["", ".", ".."].contains(&part) && part.len() <= 240;
        ensure!(
            id.split('/').all(is_name) && !id.contains(char::is_control),
            "{:?} cannot be an id, which is like a relative path with no `..`",
            text::shorten(id, 300)
        );
        ensure!(self.ids.insert(id.clone()), "an earlier case has the id {id}; rename one");
        case.temporary = Some(self.folder.as_path().into());
        self.found.push(case);
        Ok(())
    }
}
