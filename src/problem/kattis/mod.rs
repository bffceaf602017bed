//! Reads a Kattis problem package, legacy, 2023-07-draft or 2025-09, into the problem model.

mod constants;
mod data;
mod metadata;
mod programs;
mod scoring;
mod submissions;
mod validation;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::discover::walk::is_ignored;
use super::{Package, Problem};
use crate::base::archive;
use crate::base::files::shown;
use crate::base::units::GIB;
use constants::Constants;

const MOST_ZIP_ENTRIES: usize = 500_000;
const MOST_ZIP_BYTES: u64 = 16 * GIB;
const MOST_WARNINGS: usize = 50;

/// What the steps of reading one package share.
struct Reader {
    root: PathBuf,
    /// The package as the user knows it.
    origin: PathBuf,
    constants: Constants,
    scratch: Option<TempDir>,
    warnings: Vec<String>,
}

pub fn read_folder(root: &Path) -> Result<Problem> {
    Reader::new(root, root).read()
}

pub fn read_zip(zip: &Path) -> Result<Problem> {
    let mut reader = Reader::new(zip, zip);
    let unpacked = reader.scratch_folder()?;
    archive::extract(zip, &unpacked, MOST_ZIP_ENTRIES, MOST_ZIP_BYTES)?;
    let inner =
        entries(&unpacked)?.into_iter().filter(|folder| folder.join("problem.yaml").is_file());
    reader.root = match inner.collect::<Vec<_>>().as_slice() {
        _ if unpacked.join("problem.yaml").is_file() => unpacked,
        [folder] => folder.clone(),
        [] if is_package(&unpacked) => unpacked,
        [] => bail!(
            "{} is not a Kattis package: it has no problem.yaml at its top, or in its top folder",
            shown(zip)
        ),
        _ => bail!("{} holds several problems; unpack it and name one", shown(zip)),
    };
    reader.read()
}

/// Old packages may have no `problem.yaml`, since all its keys are optional.
pub fn is_package(folder: &Path) -> bool {
    folder.join("problem.yaml").is_file() || folder.join("data/secret").is_dir()
}

impl Reader {
    fn new(root: &Path, origin: &Path) -> Self {
        Self {
            root: root.to_owned(),
            origin: origin.to_owned(),
            constants: Constants::default(),
            scratch: None,
            warnings: Vec::new(),
        }
    }

    fn read(mut self) -> Result<Problem> {
        let mut problem = Problem::bare(self.root.clone());
        let metadata = self.metadata()?;
        let referees = self.referees(&metadata)?;
        let data = self.data(&metadata, &referees)?;
        let parts = self.parts(&metadata, &data, !referees.is_empty())?;
        let included = self.included(&problem.languages)?;
        let (solutions, in_time) =
            self.submissions(&metadata, &parts, &included, &problem.languages)?;
        let short_name = self.origin.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        problem.name = metadata.name.unwrap_or(short_name);
        problem.config_file = Some(self.root.join("problem.yaml")).filter(|file| file.is_file());
        problem.cases_dir = self.root.join("data");
        problem.statement = self.statement();
        problem.validators = self.input_validators()?;
        problem.settings = Arc::clone(&data.settings);
        problem.solutions = solutions;
        problem.verbatim = true;
        problem.warnings = self.warnings;
        problem.package = Some(Package {
            origin: self.origin,
            cases: data.cases,
            parts,
            included,
            input_args: data.input_args,
            timing: super::Timing { in_time, ..metadata.timing },
            scratch: self.scratch,
        });
        Ok(problem)
    }

    fn statement(&self) -> Option<PathBuf> {
        let names = [
            "problem.en.md",
            "problem.en.tex",
            "problem.md",
            "problem.tex",
            "problem.en.pdf",
            "problem.pdf",
        ];
        let folders = ["statement", "problem_statement"].map(|folder| self.root.join(folder));
        folders
            .iter()
            .flat_map(|folder| names.map(|name| folder.join(name)))
            .find(|file| file.is_file())
    }

    /// A path in the package, named by way of the zip if it came from one.
    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .map_or_else(|_| shown(path), |below| shown(&self.origin.join(below)))
    }

    fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(warning),
            MOST_WARNINGS => {
                self.warnings.push("further warnings about the package are left out".to_owned())
            }
            _ => {}
        }
    }

    /// A new, empty folder that lasts as long as the problem.
    fn scratch_folder(&mut self) -> Result<PathBuf> {
        let failed = || {
            format!(
                "cannot make a folder in {}; set TMPDIR to another",
                shown(&std::env::temp_dir())
            )
        };
        let scratch = match &mut self.scratch {
            Some(scratch) => scratch,
            none => none.insert(
                tempfile::Builder::new().prefix("minos-package-").tempdir().with_context(failed)?,
            ),
        };
        TempDir::new_in(scratch.path())
            .and_then(|folder| folder.keep().canonicalize())
            .with_context(failed)
    }
}

/// What a folder holds, in order of name. Anything but a folder holds nothing.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let listed = listed.with_context(|| format!("cannot read {}", shown(folder)))?;
    let wanted = listed.iter().filter(|entry| !is_ignored(&entry.file_name()));
    let mut paths: Vec<PathBuf> = wanted.map(std::fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
