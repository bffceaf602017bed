//! What a folder of test data passes down to the folders and cases in it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::metadata::Metadata;
use super::yaml::Keys;
use crate::compare::{Mode, Rules};
use crate::problem::package::InputArgs;
use crate::problem::{Checker, Referee, Settings, check_tolerance};
use crate::program::Source;

#[derive(Clone, Default)]
pub struct Inherited {
    pub settings: Arc<Settings>,
    pub input_args: Arc<InputArgs>,
    /// The submission's arguments.
    pub args: Vec<String>,
}

/// The package's way of checking output, before any folder has its say.
pub struct Validation<'a> {
    pub metadata: &'a Metadata,
    pub referees: &'a [Referee],
}

impl Validation<'_> {
    pub fn outermost(&self) -> Result<Inherited> {
        let mut settings = Settings { limits: self.metadata.limits, ..Settings::default() };
        self.choose(&mut settings, None, Vec::new())
            .map_err(|cure| anyhow!("problem.yaml, `validator_flags`: {cure}"))?;
        Ok(Inherited { settings: Arc::new(settings), ..Inherited::default() })
    }

    /// `outer`, with what the keys of one folder or case change.
    pub fn inherit(&self, outer: &Inherited, keys: &Keys) -> Result<Inherited> {
        let mut inner = outer.clone();
        let present =
            |names: [&'static str; 2]| names.into_iter().find(|key| keys.get(key).is_some());
        if let Some(key) = present(["output_validator_args", "output_validator_flags"]) {
            let (name, args) = self.output_args(keys, key)?;
            self.choose(Arc::make_mut(&mut inner.settings), name.as_deref(), args)
                .map_err(|cure| keys.fault(key, &cure))?;
        }
        if let Some(key) = present(["input_validator_args", "input_validator_flags"]) {
            inner.input_args = Arc::new(match keys.words_by_name(key)? {
                Some(by_name) => InputArgs { for_all: Vec::new(), by_name },
                None => InputArgs {
                    for_all: keys.words(key)?.unwrap_or_default(),
                    by_name: BTreeMap::new(),
                },
            });
        }
        if let Some(full_feedback) = keys.flag("full_feedback")? {
            Arc::make_mut(&mut inner.settings).hidden = !full_feedback;
        }
        inner.args = keys.words("args")?.unwrap_or(inner.args);
        Ok(inner)
    }

    /// A legacy group may name the one validator that applies to it.
    fn output_args(&self, keys: &Keys, key: &str) -> Result<(Option<String>, Vec<String>)> {
        if let Some((name, args)) =
            keys.words_by_name(key)?.and_then(|by_name| by_name.into_iter().next())
        {
            return Ok((Some(name).filter(|_| !self.referees.is_empty()), args));
        }
        let mut words = keys.words(key)?.unwrap_or_default();
        let names_one = |word: &String| {
            self.referees.len() > 1 && self.referees.iter().any(|referee| is_named(referee, word))
        };
        let name = if words.len() == 1 { words.pop_if(|word| names_one(word)) } else { None };
        Ok((name, words))
    }

    fn choose(
        &self,
        settings: &mut Settings,
        name: Option<&str>,
        own_args: Vec<String>,
    ) -> Result<(), String> {
        let args = [self.metadata.validator_flags.clone(), own_args].concat();
        if self.referees.is_empty() {
            settings.checker = Checker::Compare(default_validator(&args)?);
            return Ok(());
        }
        let chosen =
            self.referees.iter().filter(|referee| name.is_none_or(|name| is_named(referee, name)));
        let chosen: Vec<Referee> = chosen.cloned().collect();
        match chosen.first() {
            None => return Err("the package has no output validator of that name".to_owned()),
            Some(only) if self.metadata.is("interactive") => {
                settings.interactor = Some(only.clone())
            }
            Some(_) => settings.checker = Checker::Programs(chosen),
        }
        settings.referee_args = args;
        Ok(())
    }
}

fn is_named(referee: &Referee, name: &str) -> bool {
    let has_name =
        |path: &Path| [path.file_name(), path.file_stem()].contains(&Some(name.as_ref()));
    matches!(&referee.source, Source::Path { path, .. } if has_name(path))
}

fn default_validator(args: &[String]) -> Result<Rules, String> {
    let mut rules = Rules { mode: Mode::Tokens, ignore_case: true, ..Rules::default() };
    let mut args = args.iter().flat_map(|arg| arg.split_whitespace());
    while let Some(flag) = args.next() {
        let mut tolerance = || {
            let number = args.next().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN);
            check_tolerance(number).map(Some).map_err(|cure| format!("after `{flag}`, {cure}"))
        };
        match flag {
            "case_sensitive" => rules.ignore_case = false,
            "space_change_sensitive" => rules.space_sensitive = true,
            "float_absolute_tolerance" => rules.absolute_tolerance = tolerance()?,
            "float_relative_tolerance" => rules.relative_tolerance = tolerance()?,
            "float_tolerance" => {
                rules.absolute_tolerance = tolerance()?;
                rules.relative_tolerance = rules.absolute_tolerance;
            }
            _ => {
                return Err(format!(
                    "the default validator has no flag `{flag}`; it has case_sensitive, space_change_sensitive, float_tolerance, float_absolute_tolerance and float_relative_tolerance"
                ));
            }
        }
    }
    Ok(rules)
}
