//! The settings that one place states: the problem, a group, a case's file or the flags.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::placeholders::PathPattern;
use super::settings::{Checker, Referee, Settings, Status, Stderr};
use crate::compare::{Extract, Mode, Rules};
use crate::program::CommandLine;

/// `None` leaves a setting as the layers below have it. An inner `None` clears it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    pub output: Option<u64>,
    pub command: Option<CommandLine>,
    pub args: Option<Vec<String>>,
    /// Each variable replaces only the one of its name.
    pub env: BTreeMap<String, String>,
    pub files: Option<Vec<(PathBuf, PathBuf)>>,
    pub own_files: Option<Vec<PathPattern>>,
    pub matched_files: Option<BTreeSet<PathBuf>>,
    pub workdir: Option<Option<PathPattern>>,
    pub stdin: Option<Option<PathPattern>>,
    pub input_file: Option<Option<PathBuf>>,
    pub status: Option<Status>,
    pub stderr: Option<Stderr>,
    pub output_file: Option<Option<PathBuf>>,
    pub outputs: Option<Vec<PathBuf>>,
    pub comparison: Comparison,
    pub checker: Option<Referee>,
    pub max_score: Option<f64>,
    pub replace: Option<Vec<(Extract, String)>>,
    pub sort: Option<bool>,
    pub extract: Option<Option<Extract>>,
    pub skip: Option<Option<String>>,
    pub xfail: Option<Option<String>>,
    pub memcheck: Option<bool>,
    pub hint: Option<Option<String>>,
}

impl Layer {
    /// `settings`, with what this layer states laid over them.
    pub fn over(&self, settings: &Settings) -> Result<Settings, &'static str> {
        fn set<T: Clone>(slot: &mut T, value: &Option<T>) {
            if let Some(value) = value {
                slot.clone_from(value);
            }
        }
        let mut new = settings.clone();
        set(&mut new.limits.time, &self.time);
        set(&mut new.limits.memory, &self.memory);
        set(&mut new.limits.output, &self.output);
        set(&mut new.invocation.args, &self.args);
        new.invocation.env.extend(self.env.clone());
        set(&mut new.invocation.files, &self.files);
        set(&mut new.patterns.files, &self.own_files);
        set(&mut new.patterns.workdir, &self.workdir);
        set(&mut new.patterns.stdin, &self.stdin);
        set(&mut new.invocation.input_file, &self.input_file);
        set(&mut new.expected.status, &self.status);
        set(&mut new.expected.stderr, &self.stderr);
        set(&mut new.expected.output_file, &self.output_file);
        set(&mut new.expected.outputs, &self.outputs);
        set(&mut new.patterns.matched, &self.matched_files);
        new.invocation.command = self.command.clone().or(new.invocation.command);
        set(&mut new.rewrite.replace, &self.replace);
        set(&mut new.rewrite.sort, &self.sort);
        set(&mut new.extract, &self.extract);
        set(&mut new.skip, &self.skip);
        set(&mut new.xfail, &self.xfail);
        set(&mut new.memcheck, &self.memcheck);
        set(&mut new.hint, &self.hint);
        new.max_score = self.max_score.or(new.max_score);
        if let Some(checker) = &self.checker {
            (new.checker, new.extract) = (Checker::Programs(vec![checker.clone()]), None);
        } else if self.comparison != Comparison::default() {
            new.checker = Checker::Compare(self.comparison.over(&new.checker)?);
        }
        if new.extract.is_some() && new.mode().is_none() {
            return Err("a checker program sees the whole output; remove `extract`, or add `kind`");
        }
        Ok(new)
    }

    /// A tolerance of 1 or more is also a relative one, so it accepts 0 for any number.
    pub fn warning(&self) -> Option<String> {
        let tolerance = self.comparison.tolerance.filter(|&tolerance| tolerance >= 1.0)?;
        Some(format!(
            "the tolerance {tolerance} is also relative to the answer, so almost any number \
             passes; did you mean one like 1e-6?"
        ))
    }
}

/// What a layer says of the built-in comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub kind: Option<Mode>,
    pub tolerance: Option<f64>,
    pub ignore_case: Option<bool>,
}

impl Comparison {
    /// A kind that differs from the one below drops that one's tolerance and `ignore_case`.
    fn over(self, below: &Checker) -> Result<Rules, &'static str> {
        let mut rules = match below {
            Checker::Compare(rules) => *rules,
            Checker::Programs(_) if self.kind.is_none() && self.tolerance.is_none() => {
                return Err("a checker program decides whether letter case counts; \
                            choose a kind of checker to replace it");
            }
            Checker::Programs(_) => Rules::default(),
        };
        match self.kind {
            Some(mode) if mode != rules.mode => rules = Rules { mode, ..Rules::default() },
            None if self.tolerance.is_some() && matches!(rules.mode, Mode::Lines | Mode::Exact) => {
                rules.mode = Mode::Tokens;
            }
            _ => {}
        }
        rules.ignore_case = self.ignore_case.unwrap_or(rules.ignore_case);
        if self.tolerance.is_some() {
            if matches!(rules.mode, Mode::Lines | Mode::Exact | Mode::Pattern) {
                return Err("a tolerance works only with the `tokens` checker, `contains` or \
                            `json`; choose one of them, or drop the tolerance");
            }
            (rules.absolute_tolerance, rules.relative_tolerance) = (self.tolerance, self.tolerance);
        }
        Ok(rules)
    }
}

pub fn check_tolerance(tolerance: f64) -> Result<f64, &'static str> {
    let valid = tolerance.is_finite() && tolerance >= 0.0;
    valid.then_some(tolerance).ok_or("a tolerance is a number of 0 or more, like 1e-6")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(layers: &[Layer]) -> Result<Settings, &'static str> {
        layers.iter().try_fold(Settings::default(), |settings, layer| layer.over(&settings))
    }

    fn comparing(kind: Option<Mode>, tolerance: Option<f64>) -> Layer {
        Layer { comparison: Comparison { kind, tolerance, ignore_case: None }, ..Layer::default() }
    }

    fn rules(layers: &[Layer]) -> (Mode, Option<f64>) {
        match resolve(layers).unwrap().checker {
            Checker::Compare(rules) => (rules.mode, rules.absolute_tolerance),
            Checker::Programs(_) => panic!("a checker program"),
        }
    }

    #[test]
    fn the_nearest_layer_wins_key_by_key() {
        let env = |pairs: &[(&str, &str)]| {
            pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
        };
        let problem = Layer {
            time: Some(Duration::from_secs(1)),
            memory: Some(7),
            args: Some(vec!["a".into()]),
            env: env(&[("A", "1"), ("B", "1")]),
            skip: Some(Some("slow".into())),
            ..Layer::default()
        };
        let case = Layer {
            time: Some(Duration::from_secs(3)),
            args: Some(vec!["b".into()]),
            env: env(&[("B", "2")]),
            skip: Some(None),
            ..Layer::default()
        };
        let settings = resolve(&[problem, Layer::default(), case]).unwrap();
        assert_eq!((settings.limits.time.as_secs(), settings.limits.memory), (3, 7));
        assert_eq!(settings.invocation.args, ["b"]);
        assert_eq!(settings.invocation.env, env(&[("A", "1"), ("B", "2")]));
        assert_eq!(settings.skip, None);
    }

    #[test]
    fn a_tolerance_implies_tokens_unless_the_kind_takes_one() {
        let tolerance = || comparing(None, Some(0.1));
        let kind = |kind| comparing(Some(kind), None);
        assert_eq!(rules(&[tolerance()]), (Mode::Tokens, Some(0.1)));
        assert_eq!(rules(&[kind(Mode::Json), tolerance()]), (Mode::Json, Some(0.1)));
        assert_eq!(rules(&[tolerance(), kind(Mode::Tokens)]), (Mode::Tokens, Some(0.1)));
        assert_eq!(rules(&[tolerance(), kind(Mode::Json)]), (Mode::Json, None));
        assert!(resolve(&[kind(Mode::Pattern), tolerance()]).is_err());
    }
}
