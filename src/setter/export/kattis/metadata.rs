//! `problem.yaml`: the kind of problem, its limits and its credits.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::{Dialect, Draft, Version};
use crate::base::text;
use crate::base::units::{Limits, MIB};
use crate::problem::Credits;

/// The licences of the format. Each but the first two needs an owner of the rights.
const LICENSES: [&str; 7] =
    ["unknown", "public domain", "cc0", "cc by", "cc by-sa", "educational", "permission"];

impl Draft<'_> {
    /// `name` is a title, or a table of them by language.
    pub(super) fn metadata(&mut self, name: Value) -> Result<()> {
        let Limits { time, memory, output } = self.cases[0].settings.limits;
        let mut keys = json!({
            "name": name,
            "uuid": uuid(&self.problem.name),
            "limits": { "memory": memory.div_ceil(MIB), "output": output.div_ceil(MIB) },
        });
        self.credits(&mut keys)?;
        let (seconds, settings) = (time.as_secs_f64(), &self.problem.settings);
        let mut kinds = vec![if self.scored { "scoring" } else { "pass-fail" }];
        if let passes @ 2.. = settings.passes() {
            keys["limits"]["validation_passes"] = json!(passes);
        }
        if self.version == Version::Legacy {
            // DOMjudge's `validation` can say only one of interactive and multi-pass.
            kinds.extend(
                (settings.passes() > 1 && settings.interactor.is_some()).then_some("multi-pass"),
            );
            keys["type"] = json!(kinds.join(" "));
            keys["validation"] = json!(self.legacy_validation());
            // DOMjudge has long read these here, and not in a group's settings.
            if let flags @ [_, ..] = &self.comparison_flags()[..] {
                keys["validator_flags"] = json!(flags.join(" "));
            }
            // The margin that `minos verify` asks for, so that a derived limit is about ours.
            keys["limits"]["time_multiplier"] = json!(2);
            if self.scored {
                keys["grading"] = json!({ "show_test_data_groups": true });
            }
            self.out.put("domjudge-problem.ini", format!("timelimit='{seconds}'\n").as_bytes())?;
        } else {
            kinds.extend(settings.interactor.as_ref().map(|_| "interactive"));
            kinds.extend((settings.passes() > 1).then_some("multi-pass"));
            if self.has_named_files() {
                keys["allow_file_writing"] = json!(true);
            }
            if let languages @ [_, ..] = &self.problem.assignment.languages[..] {
                keys["languages"] =
                    json!(Vec::from_iter(languages.iter().map(|it| super::language_code(it))));
            }
            keys["problem_format_version"] = json!("2025-09");
            // Pass-fail is the default, and DOMjudge takes a string but no list.
            if !self.scored && kinds.len() > 1 {
                kinds.remove(0);
            }
            keys["type"] = if kinds.len() == 1 { json!(kinds[0]) } else { json!(kinds) };
            keys["limits"]["time_limit"] = json!(seconds);
            if seconds.fract() != 0.0 {
                keys["limits"]["time_resolution"] = json!(seconds);
            }
        }
        self.out.put_yaml("problem.yaml", &keys)
    }

    fn credits(&self, keys: &mut Value) -> Result<()> {
        let Credits { authors, source, license } = &self.problem.about.credits;
        match self.version {
            _ if authors.is_empty() => {}
            Version::Legacy => keys["author"] = json!(authors.join(", ")),
            Version::Stable => keys["credits"] = json!({ "authors": authors }),
        }
        if let Some(source) = source {
            keys["source"] = json!(source);
        }
        let Some(license) = license else { return Ok(()) };
        // These versions are the ones that the format means.
        let words = text::words(license.trim_end_matches("4.0").trim_end_matches("1.0"));
        let known = LICENSES.iter().position(|known| text::words(known) == words);
        keys["license"] = json!(known.map_or(license.as_str(), |index| LICENSES[index]));
        if matches!(self.dialect, Dialect::Kattis(_)) {
            let Some(index) = known else {
                bail!(
                    "a package cannot hold the license `{license}`; choose from {}",
                    LICENSES.join(", ")
                );
            };
            ensure!(
                index < 2 || !authors.is_empty() || source.is_some(),
                "a package with the license `{license}` must say who owns it; set `author` or `source`"
            );
        }
        Ok(())
    }
}

/// It comes from the name, so that a system knows a later export for the same problem. Version 8 is for
/// identifiers made in one's own way.
fn uuid(name: &str) -> String {
    let hex = blake3::hash(name.as_bytes()).to_hex();
    format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
}
