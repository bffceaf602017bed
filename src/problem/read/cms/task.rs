//! A task's folder and its keys: those of `task.yaml`, or of the file from which task-maker makes that.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail};
use serde_json::{Map, Value};
use serde_saphyr::DuplicateKeyPolicy;

use crate::base::files::{entries, shown};
use crate::base::text;
use crate::base::units::MIB;
use crate::problem::read::walk::is_ignored;
use crate::program::Languages;

pub const LARGEST_FILE: u64 = 4 * MIB;
pub const CONTEST_FILE: &str = "contest.yaml";
/// The first of these that a task has counts, since task-maker writes the last from the others.
pub const TASK_FILES: [&str; 3] = ["task.toml", "task.yaml.orig", "task.yaml"];

pub struct Keys {
    pub file: PathBuf,
    map: Map<String, Value>,
}

impl Keys {
    pub fn read(file: &Path) -> Result<Self> {
        let text = text::read(file, LARGEST_FILE)?;
        let read = if file.extension().is_some_and(|it| it == "toml") {
            toml::from_str(&text).map_err(|error| error.to_string())
        } else {
            let options = serde_saphyr::options! {
                duplicate_keys: DuplicateKeyPolicy::LastWins,
                strict_booleans: true,
                strict_indentation: false,
                leading_zero_numbers_as_strings: true,
            };
            serde_saphyr::from_str_with_options(&text, options).map_err(|error| error.to_string())
        };
        match read.map_err(|error| anyhow!("cannot read {}: {error}", shown(file)))? {
            Value::Object(map) => Ok(Self { file: file.to_owned(), map }),
            _ => bail!("{} must hold lines like `key: value`", shown(file)),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.map.contains_key(key)
    }

    /// The value of a key or of its Italian name, which stand apart by a space in `names`.
    pub fn get(&self, names: &str) -> Option<&Value> {
        names.split(' ').find_map(|name| self.map.get(name)).filter(|value| !value.is_null())
    }

    pub fn text(&self, names: &str) -> Option<String> {
        self.get(names).map(text_of)
    }

    pub fn is_set(&self, key: &str) -> bool {
        let is_no = |text: String| ["", "0", "false", "no", "off"].contains(&&*text.to_lowercase());
        !self.text(key).is_none_or(is_no)
    }

    /// A number above 0 and up to `most`.
    pub fn number(&self, names: &str, most: f64) -> Result<Option<f64>> {
        let read = |text: String| {
            let number = text.parse().ok().filter(|&it| it > 0.0 && it <= most);
            number
                .ok_or_else(|| self.fault(names, &format!("write a number above 0, up to {most}")))
        };
        self.text(names).map(read).transpose()
    }

    pub fn fault(&self, names: &str, cure: &str) -> Error {
        let key = names.split(' ').find(|name| self.has(name)).unwrap_or(names);
        let value = text::shorten(&self.text(names).unwrap_or_default(), 60);
        anyhow!("{}: `{key}` is {value}; {cure}", shown(&self.file))
    }
}

pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The name of the contest in `folder`, and those of its tasks. Other systems have a `contest.yaml`
/// too, but it lists no tasks.
pub fn contest_in(folder: &Path) -> Option<(Option<String>, Vec<String>)> {
    let keys = Keys::read(&Some(folder.join(CONTEST_FILE)).filter(|file| file.is_file())?).ok()?;
    let tasks = keys.get("tasks problemi")?.as_array()?.iter().map(text_of).collect();
    Some((keys.text("description nome name nome_breve"), tasks))
}

/// The file with the keys of the task in `folder`. An old contest has it beside the folder.
pub fn keys_file(folder: &Path) -> Option<PathBuf> {
    let beside = folder.with_file_name(format!("{}.yaml", folder.file_name()?.display()));
    let beside = folder.with_file_name(CONTEST_FILE).is_file().then_some(beside);
    TASK_FILES.map(|name| folder.join(name)).into_iter().chain(beside).find(|file| file.is_file())
}

pub struct Task {
    pub root: PathBuf,
    pub keys: Keys,
    /// The real paths of the folders into which the task's links may lead.
    reach: Vec<PathBuf>,
}

impl Task {
    pub fn open(root: &Path, allowed: &[PathBuf]) -> Result<Self> {
        let root = root.canonicalize()?;
        let file =
            keys_file(&root).with_context(|| format!("{} has no task.yaml", shown(&root)))?;
        let contest = root.parent().filter(|above| above.join(CONTEST_FILE).is_file());
        let mut reach = Vec::from_iter(allowed.iter().flat_map(|path| path.canonicalize()));
        reach.push(contest.unwrap_or(&root).to_owned());
        Ok(Self { keys: Keys::read(&file)?, root, reach })
    }

    /// Whether task-maker's own file describes the task, so that its defaults hold and not CMS's.
    pub fn is_task_makers(&self) -> bool {
        TASK_FILES[..2].iter().any(|name| self.keys.file.ends_with(name))
    }

    /// What a submission's file is called, without its extension.
    pub fn name(&self) -> String {
        let stated = self.keys.text("name nome_breve").filter(|_| !self.is_task_makers());
        stated.unwrap_or_else(|| self.root.file_name().unwrap_or_default().display().to_string())
    }

    /// The file at a path from the task's folder, if there is one.
    pub fn file(&self, name: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        let path = self.root.join(name);
        if let Some(real) = self.outside(&path) {
            bail!(
                "{} leads out of the task, to {}; copy the file in, or name it with --allow-read",
                shown(&path),
                shown(&real)
            );
        }
        Ok(Some(path).filter(|path| path.is_file()))
    }

    /// The real path of a file that lies outside the task, if `path` is a link to one.
    pub fn outside(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|real| !self.reach.iter().any(|it| real.starts_with(it)))
    }

    /// The files in one of the task's folders of programs, in order. Tasks often share code through
    /// links, so one may lead out of the task to source code or to a program of the system's.
    pub fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        let is_code = |real: PathBuf| {
            Languages::default().is_source(&real)
                || ["/usr/bin", "/bin"].iter().any(|it| real.starts_with(it))
        };
        let files =
            entries(self.root.join(folder)).filter(|it| !it.file_name().is_some_and(is_ignored));
        files.filter(|path| path.is_file() && self.outside(path).is_none_or(is_code)).collect()
    }
}
