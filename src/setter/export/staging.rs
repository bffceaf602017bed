//! Writes an export whole or not at all, and goes through the problems of a set.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::parts::files_below;
use crate::base::archive::{self, Writer};
use crate::base::files::{self, TemporaryFolder, shown};
use crate::base::interrupt;
use crate::base::text::Cleaned;
use crate::base::text::paths::has_extension;
use crate::problem::{Case, Member, Problem, Problems};

pub fn is_zip(out: &Path) -> bool {
    has_extension(out, &["zip", "kpp"])
}

/// Has `fill` write into a temporary folder, which then becomes `out`: a zip if [`is_zip`], and
/// otherwise a folder.
pub fn write_whole<T>(out: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let out = std::path::absolute(out)?;
    let staging = TemporaryFolder::beside(&out)?;
    let value = fill(staging.path())?;
    if is_zip(&out) {
        let mut zip = Writer::create(&out)?;
        zip.add_path("", staging.path())?;
        // No later run comes to remove this folder once the zip exists.
        drop(staging);
        zip.finish()?;
    } else {
        let renamed = fs::rename(staging.path(), &out);
        ensure!(
            !renamed.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::DirectoryNotEmpty),
            "{} exists already, since something else wrote it during this run",
            shown(&out)
        );
        renamed.with_context(|| format!("cannot write {}", shown(&out)))?;
    }
    Ok(value)
}

/// A folder of an export that is being written. Every name is a path below it.
pub struct Staging(PathBuf);

impl Staging {
    pub fn new(root: &Path) -> Self {
        Self(root.to_owned())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn put_yaml(&self, name: &str, keys: &impl Serialize) -> Result<()> {
        self.put(name, serde_saphyr::to_string(keys)?.as_bytes())
    }

    pub fn put(&self, name: &str, content: impl Read) -> Result<()> {
        self.create(name, content, false)
    }

    pub fn create(&self, name: &str, mut content: impl Read, executable: bool) -> Result<()> {
        interrupt::check()?;
        let path = self.path(name);
        files::create_folder(path.parent().unwrap_or(&path))?;
        io::copy(&mut content, &mut archive::create(&path, executable)?)
            .with_context(|| format!("cannot write the export's {name}"))?;
        Ok(())
    }

    /// Copies a file or a folder, each file as [`open`] gives it.
    pub fn copy(&self, from: &Path, name: &str, verbatim: bool) -> Result<()> {
        for (path, below) in files_below(from)? {
            let executable = path.metadata()?.permissions().mode() & 0o100 != 0;
            let name = format!("{name}/{below}");
            self.create(name.trim_matches('/'), open(&path, verbatim)?, executable)?;
        }
        Ok(())
    }
}

/// Unless `verbatim`, text that was saved on Windows comes out clean.
pub fn open(path: &Path, verbatim: bool) -> Result<Box<dyn Read>> {
    let file = files::open(path)?;
    Ok(if verbatim { Box::new(file) } else { Box::new(Cleaned::new(file)) })
}

/// Other systems pass files on byte for byte, so they get the input as minos would have passed it on.
pub fn input_of(case: &Case) -> Result<Box<dyn Read>> {
    open(case.input(), case.settings.has_verbatim_input())
}

/// The same for the answer, which is empty if the case has none.
pub fn answer_of(case: &Case) -> Result<Box<dyn Read>> {
    let verbatim = case.settings.has_verbatim_answer();
    case.answer.as_ref().map_or(Ok(Box::new(io::empty())), |path| open(path, verbatim))
}

/// Calls `write` with each problem and its place in the set, and returns all the warnings that it
/// adds. In a set, each warning and error names its problem.
pub fn for_each<'a>(
    problems: &'a Problems,
    mut write: impl FnMut(usize, &'a Problem, &mut Vec<String>) -> Result<()>,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for (place, member) in problems.members.iter().enumerate() {
        let mut own = Vec::new();
        write(place, &member.problem, &mut own).map_err(|error| member.blame(error))?;
        warnings.extend(own.iter().map(|warning| member.about(warning)));
    }
    Ok(warnings)
}

/// A name for each problem: that of its folder, or its whole path in the set where folders are named
/// alike. `spell` leaves only what the other system takes in a name.
pub fn short_names(problems: &Problems, spell: impl Fn(&str) -> String) -> Result<Vec<String>> {
    let own = |Member { problem, .. }: &Member| {
        let origin = &problem.origin;
        let name = if origin.is_file() { origin.file_stem() } else { origin.file_name() };
        spell(&name.unwrap_or_default().to_string_lossy())
    };
    let folders = Vec::from_iter(problems.members.iter().map(own));
    let mut names: Vec<String> = Vec::new();
    for (member, folder) in problems.members.iter().zip(&folders) {
        let is_shared = folders.iter().filter(|other| *other == folder).count() > 1;
        let name = if is_shared { spell(&member.name.replace('/', "-")) } else { folder.clone() };
        ensure!(
            name.contains(|letter: char| letter.is_ascii_alphanumeric()) && !names.contains(&name),
            "{} has no name of its own in the letters a to z and digits; rename it",
            shown(&member.problem.origin)
        );
        names.push(name);
    }
    Ok(names)
}
