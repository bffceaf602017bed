//! The files of each case.

use std::io;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::layout::{Folder, plain_name};
use super::{Draft, Version, files_below};
use crate::compare::Mode;
use crate::problem::{Case, Expected, INPUT_PLACEHOLDER, Invocation, Settings, Status};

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
        let settings = &case.settings;
        self.copy(&case.input, &format!("{base}.in"), settings.has_verbatim_input())?;
        match &case.answer {
            Some(answer) => {
                self.copy(answer, &format!("{base}.ans"), settings.has_verbatim_answer())?
            }
            None => self.put(&format!("{base}.ans"), io::empty())?,
        }
        self.invocation(&case.id, settings, base)
    }

    fn invocation(&self, id: &str, settings: &Settings, base: &str) -> Result<()> {
        let Invocation { args, env, files, input_file } = &settings.invocation;
        ensure!(
            env.is_empty() && settings.expected.status == Status::Is(0),
            "the case {id} sets `env` or `exit`, which a package cannot hold; remove the key or the case"
        );
        let unsupported = [
            ("`input_file`", input_file.is_some()),
            ("{input}", args.iter().any(|arg| arg.contains(INPUT_PLACEHOLDER))),
            ("`stderr`, `output_file` or `outputs`", settings.expected != Expected::default()),
            ("`skip` or `xfail`", settings.skip.is_some() || settings.xfail.is_some()),
            (
                "`extract` or `answer_lines`",
                settings.extract.is_some() || settings.answer_lines.is_some(),
            ),
            ("a checker of its own", settings.checker != self.problem.settings.checker),
            (
                "a checker other than `lines`, `exact` and `tokens`",
                !matches!(settings.mode(), None | Some(Mode::Lines | Mode::Exact | Mode::Tokens)),
            ),
        ];
        if let Some((what, _)) = unsupported.iter().find(|(_, is_used)| *is_used) {
            bail!("the case {id} has {what}, which a package cannot hold; remove that or the case");
        }
        ensure!(
            self.version == Version::Stable || (args.is_empty() && files.is_empty()),
            "the case {id} has `args` or `files`, which a legacy package cannot hold; use --format 2025-09"
        );
        ensure!(
            self.version == Version::Stable || settings.passes() == 1,
            "the case {id} has `passes`, which a legacy package cannot hold; use --format 2025-09"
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
