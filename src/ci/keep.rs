//! Saves what each case printed, for `--keep-output`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::files::{self, AtomicFile, shown};
use crate::base::guard::Guard;
use crate::judge::Output;
use crate::problem::{Case, Channel, Problem};

pub struct KeptOutputs {
    pub folder: PathBuf,
}

impl KeptOutputs {
    /// Fails where a kept output could replace an answer, or be taken for one.
    pub fn new(folder: &Path, problem: &Problem) -> Result<Self> {
        let cases = problem.cases()?;
        let guard = Guard::new("--keep-output", [folder]);
        if !problem.root.starts_with(&problem.cases_dir) {
            guard.protect(&problem.cases_dir, "the case folder")?;
        }
        files::create_folder(folder)?;
        let folder = folder.canonicalize()?;
        let inside = cases.iter().flat_map(Case::files).find(|file| file.starts_with(&folder));
        ensure!(
            inside.is_none(),
            "--keep-output would write beside {}, a file of a case; give it a folder of its own",
            inside.map(shown).unwrap_or_default()
        );
        Ok(Self { folder })
    }

    /// Writes `ID.out`, `ID.err` if there was any, and the files in `ID.outputs`.
    pub fn save(&self, id: &str, output: &mut Output) -> Result<()> {
        let place = |extension: &str| self.folder.join(format!("{id}.{extension}"));
        let make_folder = |path: &Path| path.parent().map_or(Ok(()), files::create_folder);
        make_folder(&place("out"))?;
        let mut file = AtomicFile::create(&place("out"))?;
        output.copy_to(0, &mut file)?;
        file.commit()?;
        for (channel, bytes) in &output.more {
            let path = match channel {
                // An earlier run's must not be taken for this one's.
                Channel::Stderr if bytes.is_empty() && !place("err").exists() => continue,
                Channel::Stderr => place("err"),
                Channel::File(name) => place("outputs").join(name),
            };
            make_folder(&path)?;
            files::write(&path, bytes)?;
        }
        Ok(())
    }
}
