//! What a program printed, for its own sake: saved for `--keep-output`, or shown for an input that
//! has no answer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::RunCase;
use crate::base::files::{self, AtomicFile, Guard, shown};
use crate::judge::{Output, Trial};
use crate::problem::{Case, Channel, Problem};
use crate::result::{CaseResult, Judgement, Verdict};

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

/// Nothing was checked, so the case is a judge error unless the run itself failed.
pub fn show_output(case: &Case, run: RunCase) -> Result<CaseResult> {
    let (mut result, output) = run(&Trial::from(case).unchecked())?;
    if result.verdict != Verdict::Ac {
        return Ok(result);
    }
    result.message = format!("no answer for {}, so nothing was checked", shown(case.main_file()));
    result.verdict = Verdict::Je;
    result.detail.get_or_insert_default().printed = Some(output.shown());
    Ok(result)
}

/// A failure of the program is the verdict of the run, though other inputs have no answer.
pub fn put_failures_first(judgement: &mut Judgement, cases: &[Case]) {
    if judgement.verdict != Verdict::Je || judgement.reason.is_some() {
        return;
    }
    let unanswered = cases.iter().filter(|case| case.missing_answer().is_some());
    let unanswered: HashSet<_> = unanswered.map(|case| &case.id).collect();
    let real =
        judgement.failures().filter(|it| it.verdict != Verdict::Je || !unanswered.contains(&it.id));
    let verdict = Verdict::of_run(real.map(|case| case.verdict));
    if verdict.is_failure() {
        judgement.verdict = verdict;
    }
}
