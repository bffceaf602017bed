//! The files of each case.

use std::io;

use anyhow::{Result, ensure};
use serde_json::json;

use super::layout::{Folder, plain_name};
use super::{Draft, Version, files_below};
use crate::compare::Mode;
use crate::problem::{Case, Checker, Invocation};

impl Draft<'_> {
    pub(super) fn cases(&mut self, folders: &[Folder]) -> Result<()> {
        ensure!(
            folders.iter().any(|folder| folder.path != "sample"),
            "a package needs cases besides the sample; add a group of them"
        );
        for folder in folders {
            for (name, case) in &folder.cases {
                self.case(case, &format!("data/{}/{name}", folder.cases_path))?;
            }
        }
        if folders.iter().all(|folder| folder.path != "sample") {
            self.warn("the package has no sample; put its cases in a group called `sample` that is not hidden and has no points");
        }
        Ok(())
    }

    fn case(&self, case: &Case, base: &str) -> Result<()> {
        // A package is judged byte for byte, so it gets what minos would have passed on.
        let verbatim =
            matches!(case.settings.checker, Checker::Compare(rules) if rules.mode == Mode::Exact);
        self.copy(&case.input, &format!("{base}.in"), verbatim)?;
        match &case.answer {
            Some(answer) => self.copy(answer, &format!("{base}.ans"), verbatim)?,
            None => self.put(&format!("{base}.ans"), io::empty())?,
        }
        case.invocation
            .as_ref()
            .map_or(Ok(()), |invocation| self.invocation(&case.id, invocation, base))
    }

    fn invocation(&self, id: &str, invocation: &Invocation, base: &str) -> Result<()> {
        let Invocation { args, env, exit, files } = invocation;
        ensure!(
            env.is_empty() && *exit == 0,
            "the case {id} sets `env` or `exit`, which a package cannot hold; remove the key or the case"
        );
        ensure!(
            self.version == Version::Stable || (args.is_empty() && files.is_empty()),
            "the case {id} has `args` or `files`, which a legacy package cannot hold; use --format 2025-09"
        );
        if !args.is_empty() {
            self.put_yaml(&format!("{base}.yaml"), &json!({ "args": args }))?;
        }
        files.iter().try_for_each(|(from, name)| {
            let name = name.display().to_string();
            for (_, below) in files_below(from)? {
                let path = format!("{name}/{below}");
                ensure!(
                    path.split('/').all(|part| plain_name(part) == part),
                    "the case {id} has the file {}, which a package would ignore; use only letters, digits, `_`, `.` and `-` in its name, and neither of the last two first",
                    path.trim_end_matches('/')
                );
            }
            self.copy(from, &format!("{base}.files/{name}"), true)
        })
    }
}
