//! Keeps what was given in `minos mark`, in `marks/` within a folder of results.
//!
//! The items are in one file, and each student has another. So a change costs the same in a class of
//! any size, and two people's marks for different students merge in git. `docs/marking.md` states
//! the format, which every later release must read.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::folder::STATE;
use crate::base::digest::Digest;
use crate::base::files::{self, TemporaryFolder, shown};
use crate::base::text;
use crate::base::units::{MIB, format_size};
use crate::result::rubric::{Item, MOST_POINTS, Markbook, Marking, Rubric};

const FORMAT: i64 = 1;
const LARGEST_FILE: u64 = 4 * MIB;
const LONGEST_STEM: usize = 50;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Items {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    items: Vec<Item>,
}

/// The marks of one folder of results.
pub struct MarksFolder {
    root: PathBuf,
    lock: PathBuf,
}

/// The right to change the marks, which one process has at a time. A regrade holds it only for a
/// moment, so marking goes on while students are judged.
pub struct Writer<'a> {
    folder: &'a MarksFolder,
    _lock: File,
}

impl MarksFolder {
    pub fn of(results: &Path) -> Self {
        Self { root: results.join("marks"), lock: results.join(STATE).join("marks-lock") }
    }

    /// Whether anything was ever saved here.
    pub fn exists(&self) -> bool {
        self.items_file().exists() || self.students_folder().exists()
    }

    /// The stored items, brought up to date with those that `rubrics` state.
    pub fn items(&self, rubrics: &[Rubric]) -> Result<Vec<Item>> {
        Ok(with_stated(self.stored_items()?.unwrap_or_default(), rubrics))
    }

    /// A student who has no file has the default.
    pub fn student(&self, id: &str) -> Result<Marking> {
        Ok(read_student(&self.student_file(id))?.map(|(_, marking)| marking).unwrap_or_default())
    }

    /// Marks are a person's work, so a file that cannot be understood is an error.
    pub fn read(&self, rubrics: &[Rubric]) -> Result<Markbook> {
        let (folder, mut students) = (self.students_folder(), BTreeMap::new());
        let entries = folder.exists().then(|| fs::read_dir(&folder)).transpose();
        let entries = entries.with_context(|| format!("cannot read {}", shown(&folder)))?;
        for entry in entries.into_iter().flatten() {
            let entry = entry?;
            if !text::is_junk(&entry.file_name()) {
                students.extend(read_student(&entry.path())?);
            }
        }
        // An item is written before any student has it, so the items are read last.
        let items = self.items(rubrics)?;
        for (id, marking) in &students {
            check_items(marking, &items).with_context(|| unusable(&self.student_file(id)))?;
        }
        Ok(Markbook { items, students })
    }

    /// Returns the marks that count. Where the folder has none, it first takes those of `saved`, a
    /// result's own copy.
    pub fn open(&self, rubrics: &[Rubric], saved: &Markbook) -> Result<Markbook> {
        if self.exists() {
            // This waits for a change that is being saved, and notes what `judge.toml` states.
            self.writer()?.save_items(&self.items(rubrics)?)?;
        } else if !saved.students.is_empty() {
            let students = Vec::from_iter(saved.students.iter().map(|(id, it)| (id.as_str(), it)));
            let writer = self.writer()?;
            writer.save_items(&with_stated(saved.items.clone(), rubrics))?;
            writer.save_students(&students)?;
        }
        self.read(rubrics)
    }

    pub fn writer(&self) -> Result<Writer<'_>> {
        let lock = File::create(&self.lock).map_err(|error| unwritten(&self.lock, &error))?;
        // A file system with no locks, as some clusters have, is not held.
        let _ = lock.lock();
        Ok(Writer { folder: self, _lock: lock })
    }

    fn stored_items(&self) -> Result<Option<Vec<Item>>> {
        read_file(&self.items_file(), parse_items)
    }

    fn items_file(&self) -> PathBuf {
        self.root.join("rubric.toml")
    }

    fn students_folder(&self) -> PathBuf {
        self.root.join("students")
    }

    fn student_file(&self, id: &str) -> PathBuf {
        self.students_folder().join(file_name(id))
    }
}

impl Writer<'_> {
    pub fn save_items(&self, items: &[Item]) -> Result<()> {
        if self.folder.stored_items()?.as_deref() == Some(items) {
            return Ok(());
        }
        let body = toml::to_string(&Items { items: items.to_vec() })?;
        let text = format!("format = {FORMAT}\n\n{body}");
        self.replace(&self.folder.root, &[(self.folder.items_file(), Some(text))])
    }

    pub fn save_students(&self, students: &[(&str, &Marking)]) -> Result<()> {
        let file = |&(id, marking): &(&str, &Marking)| {
            let text = (*marking != Marking::default()).then(|| student_text(id, marking));
            Ok((self.folder.student_file(id), text.transpose()?))
        };
        let files: Vec<_> = students.iter().map(file).collect::<Result<_>>()?;
        self.replace(&self.folder.students_folder(), &files)
    }

    /// Gives each file in `folder` its text, or removes it. All are on the disk before the first
    /// takes its name, so a full disk changes none of them.
    fn replace(&self, folder: &Path, files: &[(PathBuf, Option<String>)]) -> Result<()> {
        let root = &self.folder.root;
        let is_new = !folder.exists();
        let staging = fs::create_dir_all(folder).and_then(|()| TemporaryFolder::within(root));
        let staging = staging.map_err(|error| unwritten(folder, &error))?;
        let staged = |path: &Path| staging.path().join(path.file_name().unwrap_or_default());
        for (path, text) in files.iter().filter_map(|(path, text)| Some((path, text.as_ref()?))) {
            ensure!(
                text.len() as u64 <= LARGEST_FILE,
                "{} would pass the limit of {}; shorten what it holds",
                shown(path),
                format_size(LARGEST_FILE)
            );
            let write = |mut file: File| file.write_all(text.as_bytes()).and(file.sync_all());
            File::create(staged(path)).and_then(write).map_err(|error| unwritten(path, &error))?;
        }
        for (path, text) in files.iter().filter(|(path, text)| text.is_some() || path.exists()) {
            let done =
                if text.is_some() { fs::rename(staged(path), path) } else { fs::remove_file(path) };
            done.map_err(|error| unwritten(path, &error))?;
        }
        // A new name outlasts a power cut only once its folder is on the disk too.
        for folder in folder.ancestors().take(if is_new { 2 } else { 1 }) {
            match File::open(folder).and_then(|folder| folder.sync_all()) {
                // Some network file systems cannot do this for a folder.
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                synced => synced.map_err(|error| unwritten(folder, &error))?,
            }
        }
        Ok(())
    }
}

fn unwritten(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow!("cannot write {}: {}", shown(path), files::why_unwritten(error))
}

fn unusable(path: &Path) -> String {
    format!("cannot use the marks in {}", shown(path))
}

/// A name for a student's files that is safe and distinct on every system, and depends on the id
/// alone.
pub fn file_stem(id: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let stem: String = id.to_ascii_lowercase().chars().map(safe).take(LONGEST_STEM).collect();
    if stem == id {
        return stem;
    }
    format!("{stem}.{}", &Digest::of_bytes(id.as_bytes()).to_string()[..12])
}

fn file_name(id: &str) -> String {
    file_stem(id) + ".toml"
}

/// Adds the items that are new in `judge.toml`. Of a change of points there and one on the page,
/// the later holds.
fn with_stated(mut items: Vec<Item>, rubrics: &[Rubric]) -> Vec<Item> {
    for (rubric, stated) in rubrics.iter().flat_map(|it| it.items.iter().map(move |one| (it, one)))
    {
        let (text, points) = (&stated.text, stated.points);
        let found = items.iter_mut().filter(|item| item.is(rubric, stated));
        match found.min_by_key(|item| item.key != *text) {
            Some(item) if item.declared == Some(points) => {}
            Some(item) => {
                (item.points, item.declared, item.removed) = (points, Some(points), false)
            }
            None => items.push(Item {
                rubric: rubric.name.clone(),
                key: text.clone(),
                text: text.clone(),
                points,
                declared: Some(points),
                removed: false,
            }),
        }
    }
    items
}

fn read_file<T>(path: &Path, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    match text::read(path, LARGEST_FILE) {
        Ok(text) => parse(&text).map(Some).with_context(|| unusable(path)),
        Err(_) if !path.try_exists()? => Ok(None),
        Err(error) => Err(error),
    }
}

fn read_student(path: &Path) -> Result<Option<(String, Marking)>> {
    let student = read_file(path, parse_student)?;
    if let Some((id, _)) = &student {
        ensure!(
            path.ends_with(file_name(id)),
            "{} holds marks for `{id}`, which belong in {}; move them there, and remove this file",
            shown(path),
            file_name(id)
        );
    }
    Ok(student)
}

/// Returns the file's keys, less `format`.
fn parse_table(text: &str) -> Result<toml::Table> {
    let mut table: toml::Table = toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        anyhow!("line {line}: {}; mend it, or finish the merge that left it", error.message())
    })?;
    let format = table.remove("format").and_then(|format| format.as_integer());
    let format = format.context("the key `format` is missing; begin the file with `format = 1`")?;
    ensure!(format == FORMAT, "this minos reads only `format = 1`; use a newer minos");
    Ok(table)
}

fn typed<T: DeserializeOwned>(table: toml::Table) -> Result<T> {
    table.try_into().map_err(|error: toml::de::Error| anyhow!("{}; mend it", error.message()))
}

fn parse_items(text: &str) -> Result<Vec<Item>> {
    let Items { items } = typed(parse_table(text)?)?;
    let mut keys = HashSet::new();
    for item in &items {
        check_points(item.points)?;
        ensure!(keys.insert((&item.rubric, &item.key)), "`{}` is there twice; keep one", item.key);
    }
    Ok(items)
}

fn parse_student(text: &str) -> Result<(String, Marking)> {
    let mut table = parse_table(text)?;
    let id = table.remove("id").and_then(|id| Some(id.as_str()?.to_owned()));
    let id = id.context("the key `id` is missing; give the student's id, in quotes")?;
    let marking: Marking = typed(table)?;
    marking.rubrics.values().filter_map(|choice| choice.points).try_for_each(check_points)?;
    Ok((id, marking))
}

fn student_text(id: &str, marking: &Marking) -> Result<String> {
    Ok(format!("format = {FORMAT}\nid = {}\n{}", toml::Value::from(id), toml::to_string(marking)?))
}

pub fn check_points(points: f64) -> Result<()> {
    ensure!(points.abs() <= MOST_POINTS, "points must lie within {MOST_POINTS} of 0");
    Ok(())
}

/// Fails if `marking` names an item that does not exist, whose points could only be guessed.
pub fn check_items(marking: &Marking, items: &[Item]) -> Result<()> {
    for (rubric, choice) in &marking.rubrics {
        for key in &choice.items {
            ensure!(
                items.iter().any(|item| item.rubric == *rubric && item.key == *key),
                "the rubric `{rubric}` has no item `{key}`; use a `key` from rubric.toml"
            );
        }
    }
    Ok(())
}
