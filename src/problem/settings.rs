//! How a case is run and checked, and the layers of which that is made: the problem's, a group's,
//! the case's and the flags'.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::placeholders::PathPattern;
use crate::base::digest::{Digest, Hasher};
use crate::base::units::Limits;
use crate::compare::{Extract, Mode, Rewrite, Rules};
use crate::program::{CommandLine, Source};

/// The word in a validator's arguments that stands for the name of the case's group.
pub const GROUP_PLACEHOLDER: &str = "{group}";

/// The arguments of a CMS manager: the pipes from which it reads and to which it writes.
pub const MANAGER_PIPES: [&str; 2] = ["from-program", "to-program"];
/// The same for a program that talks to a manager through named pipes.
pub const STUB_PIPES: [&str; 2] = ["/dev/fd/3", "/dev/fd/4"];

/// The settings of a case, after the problem, its group, its own file and the flags have all had
/// their say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub limits: Limits,
    pub invocation: Invocation,
    pub patterns: PathPatterns,
    pub expected: Expected,
    pub checker: Checker,
    pub interactor: Option<Referee>,
    /// The score with which a checker or interactor means full points, if it is not 1.
    pub max_score: Option<f64>,
    pub rewrite: Rewrite,
    /// Only its matches are compared.
    pub extract: Option<Extract>,
    /// Its captures from the input are the answer.
    pub answer_lines: Option<Extract>,
    pub validator_args: Arc<ValidatorArgs>,
    pub verbatim: Verbatim,
    /// Students see verdicts only.
    pub hidden: bool,
    /// Why the case is not run.
    pub skip: Option<String>,
    /// Why the case is expected to fail.
    pub xfail: Option<String>,
    /// Whether a leak or a memory error fails the case.
    pub memcheck: bool,
    /// What a student who fails the case is told.
    pub hint: Option<String>,
}

impl Settings {
    /// It holds no path, so it is the same in any copy of the problem. The contents of the copied
    /// files and of the referees' programs are for the caller to add.
    pub fn digest(&self) -> Digest {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            limits,
            invocation: Invocation { command, args, env, files, input_file, workdir, stdin },
            patterns,
            expected,
            checker,
            interactor,
            max_score,
            rewrite,
            extract,
            answer_lines,
            validator_args,
            verbatim,
            hidden,
            skip,
            xfail,
            memcheck,
            hint,
        } = self;
        let mut hasher = Hasher::default();
        let ValidatorArgs { for_all, by_name, last, by_group } = &**validator_args;
        hasher.value((limits, args, env, input_file, expected, (for_all, by_name, last), verbatim));
        hasher.value((max_score.map(f64::to_bits), extract, answer_lines, hidden, skip, xfail));
        hasher.value((Vec::from_iter(files.iter().map(|(_, name)| name)), interactor.is_some()));
        let written = [&patterns.workdir, &patterns.stdin].map(|it| it.as_ref().map(|it| &it.text));
        hasher.value((written, workdir.is_some(), stdin.is_some(), rewrite));
        hasher.value(command.as_ref().map(|command| &command.words));
        hasher.value((memcheck, hint));
        by_group.iter().for_each(|validator| _ = hasher.value(validator));
        if let Checker::Compare(rules) = checker {
            hasher.value(serde_json::to_string(rules).ok());
        }
        for Referee { source: _, protocol, args, passes } in self.referees() {
            hasher.value((protocol, args, passes));
        }
        hasher.digest()
    }

    /// The checker programs and the interactor.
    pub fn referees(&self) -> impl Iterator<Item = &Referee> {
        self.checker.programs().iter().chain(&self.interactor)
    }

    /// How many runs of the program one case may take.
    pub fn passes(&self) -> usize {
        self.referees().map(|referee| referee.passes).max().unwrap_or(1)
    }

    /// The built-in comparison, unless a checker program takes its place.
    pub fn mode(&self) -> Option<Mode> {
        match &self.checker {
            Checker::Compare(rules) => Some(rules.mode),
            Checker::Programs(_) => None,
        }
    }

    /// The rules by which the whole output is compared with the answer as text, if it is.
    pub fn plain_rules(&self) -> Option<Rules> {
        let Checker::Compare(rules) = self.checker else { return None };
        let is_whole = self.extract.is_none() && self.interactor.is_none();
        (is_whole && matches!(rules.mode, Mode::Lines | Mode::Exact | Mode::Tokens))
            .then_some(rules)
    }

    /// Whether the program gets only standard input, and only its standard output is checked.
    pub fn is_plain(&self) -> bool {
        self.invocation == Invocation::default() && self.expected == Expected::default()
    }

    /// Whether a case is [plain](Self::is_plain), and checks the output of one run as it is printed.
    pub fn is_one_plain_run(&self) -> bool {
        self.is_plain()
            && self.interactor.is_none()
            && self.passes() == 1
            && self.rewrite.is_empty()
    }

    pub fn has_verbatim_input(&self) -> bool {
        self.verbatim == Verbatim::Input || self.has_verbatim_answer()
    }

    pub fn has_verbatim_answer(&self) -> bool {
        self.verbatim == Verbatim::All || self.mode() == Some(Mode::Exact)
    }

    /// How standard error or another file is compared: as the main output is, where that suits any
    /// text, and otherwise by `lines`. No text at all must match an answer that `is_absent`.
    pub fn rules_for(&self, channel: &Channel, is_absent: bool) -> Rules {
        let Checker::Compare(rules) = self.checker else { return Rules::default() };
        match rules.mode {
            Mode::Json if matches!(channel, Channel::File(name) if name.extension() == Some("json".as_ref())) => {
                rules
            }
            Mode::Json | Mode::Any => Rules::default(),
            Mode::Contains if is_absent => Rules::default(),
            _ => rules,
        }
    }

    /// Whether the case cannot be judged without a file that holds its answer.
    pub fn needs_answer_file(&self) -> bool {
        self.interactor.is_none() && self.answer_lines.is_none() && self.mode() != Some(Mode::Any)
    }
}

/// What a program is given besides its input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// It runs in place of the problem's `command`, and never of a program that the user names.
    pub command: Option<CommandLine>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Files or folders to copy: first the source, then its relative path in the working folder.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// The input arrives as this file in the working folder, and standard input is empty.
    pub input_file: Option<PathBuf>,
    /// The program runs in this folder, in a throw-away view of the project. It is a real path.
    pub workdir: Option<PathBuf>,
    /// This file is standard input, however the input itself arrives.
    pub stdin: Option<PathBuf>,
}

/// The paths of an [`Invocation`] as they are written, before they are filled in for one case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PathPatterns {
    pub workdir: Option<PathPattern>,
    pub stdin: Option<PathPattern>,
    /// Only the entries of `files` that hold a placeholder.
    pub files: Vec<PathPattern>,
    /// The sources in `files` that only a glob gave.
    pub matched: BTreeSet<PathBuf>,
}

/// What is checked of a run, and where its answer is looked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expected {
    pub status: Status,
    pub stderr: Stderr,
    /// The file in the working folder that is judged in place of standard output.
    pub output_file: Option<PathBuf>,
    /// More files in the working folder to compare.
    pub outputs: Vec<PathBuf>,
}

/// Something that a program writes besides its main output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    Stderr,
    /// By its path in the working folder.
    File(PathBuf),
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stderr => f.write_str("standard error"),
            Self::File(name) => name.display().fmt(f),
        }
    }
}

/// The exit statuses that a case accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Is(u8),
    Nonzero,
    Any,
}

impl Default for Status {
    fn default() -> Self {
        Self::Is(0)
    }
}

impl Status {
    pub fn accepts(self, code: i32) -> bool {
        match self {
            Self::Is(expected) => code == i32::from(expected),
            Self::Nonzero => code != 0,
            Self::Any => true,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(code) => write!(f, "status {code}"),
            Self::Nonzero => f.write_str("a status other than 0"),
            Self::Any => f.write_str("any status"),
        }
    }
}

/// What becomes of standard error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Stderr {
    /// It is shown with a failure, and not checked.
    #[default]
    Ignore,
    /// It is compared with `NAME.err`, or must be empty if there is none.
    Check,
    /// It is part of standard output.
    Merge,
}

/// Which of a case's files are passed on byte for byte. The others are read as clean text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Verbatim {
    #[default]
    None,
    Input,
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Checker {
    Compare(Rules),
    /// Programs that must all accept.
    Programs(Vec<Referee>),
}

impl Checker {
    pub fn programs(&self) -> &[Referee] {
        if let Self::Programs(programs) = self { programs } else { &[] }
    }
}

impl Default for Checker {
    fn default() -> Self {
        Self::Compare(Rules::default())
    }
}

/// A checker or interactor program.
#[derive(Clone, Debug, PartialEq)]
pub struct Referee {
    pub source: Source,
    pub protocol: Protocol,
    /// They follow those of its protocol.
    pub args: Vec<String>,
    /// How many runs of the program it may ask for in one case.
    pub passes: usize,
}

/// How a checker or interactor is called, and how it gives its verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Exit 42 accepts and 43 rejects.
    #[default]
    Kattis,
    /// Exit 0 accepts, 1 and 2 reject, and 7 gives points.
    Testlib,
    /// For a checker, or a CMS task's manager. It exits with 0, and prints a share from 0 to 1.
    Cms,
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kattis => "kattis",
            Self::Testlib => "testlib",
            Self::Cms => "cms",
        }
    }
}

/// The arguments of the input validators.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ValidatorArgs {
    pub for_all: Vec<String>,
    /// In place of `for_all`, by the name of a validator's file with or without its extension.
    pub by_name: BTreeMap<String, Vec<String>>,
    /// They follow the others, for every validator.
    pub last: Vec<String>,
    /// If there are any, a group has at most one validator, given here by its place among the
    /// problem's and with its arguments. The empty name stands for all other groups.
    pub by_group: BTreeMap<String, (Option<usize>, Vec<String>)>,
}

impl ValidatorArgs {
    pub fn name_the_group(&self) -> bool {
        !self.by_group.is_empty() || self.for_all.iter().any(|arg| arg.contains(GROUP_PLACEHOLDER))
    }

    /// The arguments of the problem's validator at `place`, unless it is not for this group.
    pub fn in_group(&self, place: usize, validator: &Source, group: &str) -> Option<Vec<String>> {
        let Some((own, args)) = self.by_group.get(group).or(self.by_group.get("")) else {
            return Some(self.of(validator, group));
        };
        let args = args.iter().map(|arg| arg.replace(GROUP_PLACEHOLDER, group));
        (*own == Some(place)).then(|| args.collect())
    }

    pub fn of(&self, validator: &Source, group: &str) -> Vec<String> {
        let own = match validator {
            Source::Path { path, .. } => [path.file_name(), path.file_stem()]
                .into_iter()
                .find_map(|name| self.by_name.get(name?.to_str()?)),
            _ => None,
        };
        let args = own.unwrap_or(&self.for_all).iter().chain(&self.last);
        args.map(|arg| arg.replace(GROUP_PLACEHOLDER, group)).collect()
    }
}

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
