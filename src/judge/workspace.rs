//! Puts what a run needs into its working folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::{Judge, Trial};
use crate::base::files;
use crate::program::Program;
use crate::runner::{Access, Cell, Command};

impl<'a> Judge<'a> {
    /// A cell for a submission, with the case's files in it, and the command to run there.
    pub(super) fn stage(&self, program: &Program, trial: &Trial) -> Result<(Cell<'a>, Command)> {
        let access = self.secrets.access_of(program);
        let mut command = program.command(trial.settings.limits.memory);
        let mut copies = Vec::new();
        if let Some(invocation) = trial.invocation {
            command.args.extend(invocation.args.iter().map(Into::into));
            command
                .env
                .extend(invocation.env.iter().map(|(name, value)| (name.into(), value.into())));
            copies = list(&invocation.files)?;
        }
        let cell = match copies.is_empty() {
            true => self.runner.cell(&access)?,
            false => {
                let scratch = access.scratch + room_for(&copies);
                self.runner.cell(&Access { scratch, ..Access::clone(&access) })?
            }
        };
        for (source, name) in &copies {
            copy(source, &cell.dir().join(name))
                .with_context(|| format!("cannot copy {}", files::shown(source)))?;
        }
        link(&cell, &program.links)?;
        Ok((cell, command))
    }
}

/// Makes each name lead to its target, unless the name or a link above it is there already.
pub fn link(cell: &Cell, links: &[(PathBuf, PathBuf)]) -> Result<()> {
    for (name, target) in links {
        let place = cell.dir().join(name);
        let mut above = name.ancestors().filter(|above| !above.as_os_str().is_empty());
        if place.exists() || above.any(|above| cell.dir().join(above).is_symlink()) {
            continue;
        }
        fs::create_dir_all(place.parent().unwrap_or(&place))
            .and_then(|()| std::os::unix::fs::symlink(target, &place))
            .with_context(|| format!("cannot link {} into the working folder", name.display()))?;
    }
    Ok(())
}

/// Every file and folder to copy, with its name in the working folder.
fn list(named: &[(PathBuf, PathBuf)]) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut all = Vec::new();
    for (source, name) in named {
        for entry in WalkDir::new(source).follow_links(true) {
            let path =
                entry.with_context(|| format!("cannot read {}", files::shown(source)))?.into_path();
            let name = name.join(path.strip_prefix(source)?).components().collect();
            all.push((path, name));
        }
    }
    Ok(all)
}

/// Rounded up generously, so that cases with similar files share one set-up of the sandbox.
fn room_for(copies: &[(PathBuf, PathBuf)]) -> u64 {
    const STEP: u64 = 16 << 20;
    const PAGE: u64 = 4 << 10;
    let sizes =
        copies.iter().map(|(source, _)| source.metadata().map_or(0, |file| file.len()) + PAGE);
    sizes.sum::<u64>().next_multiple_of(STEP)
}

fn copy(source: &Path, place: &Path) -> std::io::Result<()> {
    if source.is_dir() {
        return fs::create_dir_all(place);
    }
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    fs::copy(source, place).map(drop)
}
