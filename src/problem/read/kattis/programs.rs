//! Finds the validators and the included code, and fills in the `constants` of `problem.yaml` that
//! a program names as `{{name}}`.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::metadata::{Metadata, Version};
use super::reader::{Constants, Keys, Reader, name_of};
use crate::base::files;
use crate::base::units::MIB;
use crate::problem::read::folder::is_document;
use crate::problem::read::walk::files_below;
use crate::problem::{Protocol, Referee};
use crate::program::{Languages, Source, executable};

/// Files that lie among programs without being any.
const SUPPORT_EXTENSIONS: &str =
    "h hh hpp txt yaml json log in ans out o class pyc disabled template";

impl Reader {
    /// The programs in a folder, each a file or a folder.
    pub(super) fn programs_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut programs = Vec::new();
        for path in self.entries(folder)? {
            let is_support =
                SUPPORT_EXTENSIONS.split(' ').any(|known| path.extension() == Some(known.as_ref()));
            let is_program = match path.is_dir() {
                true => !is_support && !self.entries(&path)?.is_empty(),
                false => {
                    path.is_file()
                        && !is_support
                        && !is_document(&name_of(&path))
                        && !executable::is_compiled(&executable::head(&path))
                }
            };
            if is_program {
                programs.push(path);
            } else {
                self.warn(format!("{} is not a program, and is left out", self.shown(&path)));
            }
        }
        Ok(programs)
    }

    /// Those in any of these folders of the package.
    pub(super) fn validators(&mut self, folders: &[&str]) -> Result<Vec<Source>> {
        let mut validators = Vec::new();
        for folder in folders {
            for path in self.programs_in(&self.root.join(folder))? {
                let inside = self.entries(&path)?;
                let has_own_start =
                    inside.iter().any(|file| file.ends_with("run") || file.ends_with("build"));
                let mut files = inside.iter().chain([&path]).filter(|_| !has_own_start);
                match files.find_map(|file| Some((file, why_not_run(file)?))) {
                    Some((script, why)) => {
                        self.cannot_check(format!("{} is not run: {why}", self.shown(script)))
                    }
                    None => validators.push(Source::path(self.prepared(&path)?)),
                }
            }
        }
        Ok(validators)
    }

    /// The output validators. With none, the default validator applies.
    pub(super) fn referees(&mut self, metadata: &Metadata) -> Result<Vec<Referee>> {
        let mut paths = self.programs_in(&self.root.join("output_validators"))?;
        let single = self.root.join("output_validator");
        let mut inside = self.entries(&single)?;
        inside.retain(|path| !is_document(&name_of(path)));
        match inside.as_slice() {
            [] => {}
            // The draft put the program one folder further down.
            [folder] if folder.is_dir() => paths = inside,
            _ => paths = vec![single],
        }
        let needed =
            ["custom", "interactive", "score", "multi-pass"].iter().any(|it| metadata.is(it));
        let place = self.shown(&self.root.join("problem.yaml"));
        ensure!(
            !needed || !paths.is_empty(),
            "{place} asks for an output validator, but the package has none; add it to output_validator or output_validators"
        );
        ensure!(
            !(metadata.is("interactive") || metadata.is("multi-pass")) || paths.len() == 1,
            "{place}: an interactive or multi-pass problem has one output validator, not {}; keep one",
            paths.len()
        );
        if metadata.version == Version::Legacy && !needed && !paths.is_empty() {
            self.warn(format!(
                "{} is not used, since problem.yaml does not say `validation: custom`",
                self.shown(&paths[0])
            ));
            paths.clear();
        }
        if self.root.join("static_validator").exists() {
            self.cannot_check(
                "static_validator is not run: minos does not support static validators".to_owned(),
            );
        }
        let referee = |path: &PathBuf| {
            Ok(Referee {
                source: Source::path(self.prepared(path)?),
                protocol: Protocol::Kattis,
                args: Vec::new(),
                passes: metadata.passes,
            })
        };
        paths.iter().map(referee).collect()
    }

    pub(super) fn included(&mut self, languages: &Languages) -> Result<BTreeMap<String, PathBuf>> {
        let mut included = BTreeMap::new();
        for folder in
            self.entries(&self.root.join("include"))?.into_iter().filter(|path| path.is_dir())
        {
            let code = name_of(&folder);
            let folder = self.prepared(&folder)?;
            let language = languages.canonical_name(&code).unwrap_or(&code);
            // The package's `python3` is either implementation.
            let names = if language == "python" { &[language, "pypy"][..] } else { &[language] };
            for &name in names {
                // In order of name, `cpp` comes before its variant `cppgmp`.
                included.entry(name.to_owned()).or_insert_with(|| folder.clone());
            }
        }
        Ok(included)
    }
}

/// What keeps a validator in one of the format's own two languages from running.
fn why_not_run(script: &Path) -> Option<String> {
    match script.extension()?.to_str()? {
        "viva" => Some("minos does not support .viva validators".to_owned()),
        "ctd" if script.metadata().is_ok_and(|file| file.len() == 0) => {
            Some("it is empty".to_owned())
        }
        "ctd" => Languages::default().find_compiler("checktestdata").err(),
        _ => None,
    }
}

/// A larger file is data, not source code.
const LARGEST_SOURCE: u64 = 16 * MIB;

impl Constants {
    pub fn read(keys: &Keys) -> Result<Self> {
        let mut values = HashMap::new();
        let mut define = |name: String, value: Option<String>| {
            values.extend(value.map(|value| (name.into_bytes(), value)))
        };
        for name in keys.names() {
            let value = match keys.table(name) {
                Ok(variants) => {
                    for variant in variants.names() {
                        define(format!("{name}.{variant}"), variants.text(variant)?);
                    }
                    variants.text("value")?
                }
                Err(_) => keys.text(name)?,
            };
            define(format!("{name}.value"), value.clone());
            define(name.to_owned(), value);
        }
        Ok(Self(values))
    }
}

impl Reader {
    /// The program itself, or a copy with the values of its constants and the contents of its links,
    /// and without ignored files.
    pub(super) fn prepared(&mut self, program: &Path) -> Result<PathBuf> {
        // A build follows no link out of a program's folder, and in a package one may lead out.
        let has_links = program.starts_with(self.root.join("submissions"))
            && WalkDir::new(program)
                .min_depth(1)
                .into_iter()
                .flatten()
                .any(|it| it.path_is_symlink());
        if (self.constants.0.is_empty() && !self.strict_names && !has_links) || !program.exists() {
            return Ok(program.to_owned());
        }
        let mut paths: Vec<PathBuf> = match program.is_dir() {
            true => files_below(program)?.into_iter().map(|file| file.path).collect(),
            false => vec![program.to_owned()],
        };
        let ignored = paths.extract_if(.., |path| !self.keeps(path)).count();
        let mut filled = Vec::new();
        for path in &paths {
            let is_source = path.metadata().is_ok_and(|file| file.len() <= LARGEST_SOURCE);
            filled.push(if is_source && !self.constants.0.is_empty() {
                self.constants.fill(&files::read(path, LARGEST_SOURCE)?)
            } else {
                None
            });
        }
        if ignored == 0 && !has_links && filled.iter().all(Option::is_none) {
            return Ok(program.to_owned());
        }
        let copy = self.scratch_folder()?.join(name_of(program));
        for (path, filled) in paths.iter().zip(filled) {
            let target: PathBuf = copy.join(path.strip_prefix(program)?).components().collect();
            files::create_folder(target.parent().unwrap_or(&copy))?;
            fs::copy(path, &target).with_context(|| format!("cannot copy {}", self.shown(path)))?;
            filled.map_or(Ok(()), |filled| files::write(&target, filled))?;
        }
        Ok(copy)
    }
}
