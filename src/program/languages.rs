//! The language table: each built-in language's commands, with a problem's `[language.NAME]`
//! stanzas and added flags laid over them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::Deserialize;

use crate::base::digest::Digest;
use crate::base::text::Encoding;
use crate::base::text::paths::{file_of, has_extension};
use crate::base::text::pattern::Pattern;
use crate::base::units::parse_time;

static BUILT_IN: LazyLock<Arc<Vec<Language>>> = LazyLock::new(|| {
    let stanzas: BTreeMap<String, toml::Table> =
        toml::from_str(include_str!("languages.toml")).expect("the language table is TOML");
    let read = |(name, mut stanza): (String, toml::Table)| {
        let mut language = Language::new(&name);
        let traits = stanza.remove("traits").expect("a built-in language has traits");
        language.apply(stanza.try_into().expect("a valid stanza")).expect("a valid language");
        language.traits = traits.try_into().expect("valid traits");
        language.has_own_commands = false;
        language
    };
    Arc::new(stanzas.into_iter().map(read).collect())
});

/// How source is read and built: the language table, and the encoding.
#[derive(Clone, Debug, Hash)]
pub struct Languages {
    all: Arc<Vec<Language>>,
    prefers_pypy: bool,
    /// The problem's `encoding`, of its sources and of its other text alike.
    pub encoding: Option<Encoding>,
}

impl Default for Languages {
    fn default() -> Self {
        Self { all: Arc::clone(&BUILT_IN), prefers_pypy: false, encoding: None }
    }
}

impl Languages {
    /// Changes or adds the language `name`. An error starts with the key in backticks.
    pub fn configure(&mut self, name: &str, config: LanguageConfig) -> Result<(), String> {
        let known = self.named(name).cloned();
        if known.is_none() && config.run.is_none() && config.extensions.is_none() {
            let unknown = self.unknown(name);
            return Err(format!("{unknown}. A new language needs `extensions` and `run`"));
        }
        let claims_extensions = config.extensions.is_some();
        let mut language = known.unwrap_or_else(|| Language::new(name));
        language.apply(config)?;
        let all = Arc::make_mut(&mut self.all);
        let place = all.iter().position(|other| other.name == language.name);
        all.retain(|other| other.name != language.name);
        // The first language with an extension gets its files.
        all.insert(place.filter(|_| !claims_extensions).unwrap_or(0), language);
        Ok(())
    }

    /// The same table for a contest's package, whose Python runs on PyPy where it can.
    pub fn preferring_pypy(self) -> Self {
        Self { prefers_pypy: true, ..self }
    }

    /// The same table for a CMS task, whose programs look for `EVAL` and not for `ONLINE_JUDGE`.
    pub fn defining_eval(mut self) -> Self {
        let flags = Arc::make_mut(&mut self.all).iter_mut().flat_map(|it| &mut it.flags);
        flags.for_each(|flag| *flag = flag.replace("ONLINE_JUDGE", "EVAL"));
        self
    }

    /// A problem that has changed `python` means that.
    pub(in crate::program) fn prefers_pypy(&self) -> bool {
        self.prefers_pypy && !self.changed().contains(&"python")
    }

    /// Whether the compiler of the language `name` is on the `PATH`, or else how to get it.
    pub fn find_compiler(&self, name: &str) -> Result<(), String> {
        let language = self.named(name).ok_or_else(|| self.unknown(name))?;
        match language.compile.first() {
            Some(tool) if which::which(tool).is_err() => {
                Err(language.traits.install.clone().unwrap_or(format!("install {tool}")))
            }
            _ => Ok(()),
        }
    }

    /// The name of the language that a file's extension stands for.
    pub fn of_file(&self, path: &Path) -> Option<&str> {
        self.by_extension(path).map(|language| language.name.as_str())
    }

    /// The table's name for a language that may be called otherwise, such as `c++` or `python3`.
    pub fn canonical_name(&self, name: &str) -> Option<&str> {
        self.named(name).map(|language| language.name.as_str())
    }

    /// The languages that a problem has changed or added.
    pub fn changed(&self) -> Vec<&str> {
        let built_in: Vec<Digest> = BUILT_IN.iter().map(Digest::of).collect();
        let changed = self.iter().filter(|language| !built_in.contains(&Digest::of(language)));
        changed.map(|language| language.name.as_str()).collect()
    }

    /// The factor by which the language `name` multiplies the time limit.
    pub fn time_factor(&self, name: &str) -> f64 {
        self.named(name).map_or(1.0, |language| language.time_factor)
    }

    /// Each language's name, with the programs on the `PATH` that build and run it.
    pub fn commands(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().flat_map(|language| {
            let first = [&language.compile, &language.run].map(|words| words.first());
            let tools = first.into_iter().flatten().filter(|tool| !tool.contains(['{', '/']));
            tools.map(|tool| (language.name.as_str(), tool.as_str()))
        })
    }

    /// What the compilers and interpreters are called.
    pub(in crate::program) fn tool_names(&self) -> BTreeSet<&str> {
        let commands = self.iter().flat_map(|language| [&language.compile, &language.run]);
        let tools = commands.filter_map(|words| words.first()).map(|tool| file_of(tool));
        tools.chain(["python", "cc", "c++"]).collect()
    }

    pub(in crate::program) fn iter(&self) -> impl Iterator<Item = &Language> {
        self.all.iter()
    }

    pub(in crate::program) fn named(&self, name: &str) -> Option<&Language> {
        let is = |known: &String| known.eq_ignore_ascii_case(name);
        self.iter()
            .find(|language| is(&language.name))
            .or_else(|| self.iter().find(|language| language.traits.aliases.iter().any(is)))
    }

    /// `.C` is C++ and `.c` is C, so letter case is ignored only where nothing matches exactly.
    pub(in crate::program) fn by_extension(&self, path: &Path) -> Option<&Language> {
        let extension = path.extension()?;
        let detected = || self.iter().filter(|language| !language.traits.on_request);
        detected()
            .find(|language| language.extensions.iter().any(|known| extension == known.as_str()))
            .or_else(|| detected().find(|language| language.owns(path)))
    }

    /// Whether `path` is a source file or a header in any language.
    pub fn is_source(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        self.iter().any(|language| language.includes(path))
    }

    /// The usual extension of each language, for a message.
    pub(in crate::program) fn extensions(&self) -> String {
        let detected = self.iter().filter(|language| !language.traits.on_request);
        detected
            .map(|language| format!(".{}", language.extensions[0]))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Says that there is no language `name`, and which there are.
    pub fn unknown(&self, name: &str) -> String {
        let names: Vec<_> = self.iter().map(|language| language.name.as_str()).collect();
        format!("`{name}` is not a known language; choose from {}", names.join(", "))
    }
}

const COMPILE_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default)]
pub struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    pub compile: Vec<String>,
    pub flags: Vec<String>,
    pub run: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub time_factor: f64,
    pub compile_time: Duration,
    pub traits: Traits,
    /// Whether the problem has set `compile`, `flags` or `run`.
    pub has_own_commands: bool,
}

impl Hash for Language {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.extensions, &self.compile, &self.flags, &self.run).hash(state);
        (&self.env, self.time_factor.to_bits(), self.compile_time, &self.traits).hash(state);
    }
}

/// What only the built-in table can say about a language.
#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Traits {
    pub title: String,
    /// Other names, as `--language`, a `#!` line or a problem package may give them.
    pub aliases: Vec<String>,
    /// How to get the toolchain.
    pub install: Option<String>,
    pub family: Family,
    /// The language is never chosen by its extension alone.
    pub on_request: bool,
    /// Matches the `lexer::spaced` code of a file that can start a program. By default any can.
    pub main: Option<Pattern>,
    /// Matches a script that is meant to be run rather than imported.
    pub guard: Option<Pattern>,
    /// Matches the paths of files that serve the build or the tests.
    pub not_entry: Option<Pattern>,
    /// The variable that lets an entry point in a subfolder import from the top, as editors do.
    pub module_path: Option<String>,
    /// Extensions of the files that an `#include` may bring along.
    pub headers: Vec<String>,
    /// Extensions of other languages' files that this compiler takes too.
    pub links_with: Vec<String>,
    /// The words that make the compiler look in `{folder}` for other source files. Without them, it
    /// is taken to look beside the file that it is given.
    pub search: Vec<String>,
    /// Programs that the compiler starts.
    pub needs: Vec<String>,
    /// What makes the compiler print its version, where that is not `--version`.
    pub version_flag: Option<String>,
    pub compile_env: BTreeMap<String, String>,
    /// The variable that names the compiler's own cache, which the sample fills once for all.
    pub shared_cache: Option<String>,
    pub head_start: Option<HeadStartKind>,
    /// Whether its runs can be forked from an interpreter that has started.
    pub starts_warm: bool,
    /// A dialect to start with, where `when` matches the `lexer::spaced` code of a source file.
    pub dialect: Option<Dialect>,
    /// Other dialects to try after a compile error, where `when` matches what has been printed.
    pub retry: Vec<Dialect>,
    /// A program that prints `ok`, which tells a broken toolchain from a broken submission.
    pub sample: Option<String>,
    /// Whether the problem has set `compile`, which may need files that the sample lacks.
    #[serde(skip)]
    pub has_own_compiler: bool,
    /// Whether `run` is the problem's own, and finds the built files in its working folder.
    #[serde(skip)]
    pub runs_in_place: bool,
    /// Whether what the compiler prints is kept with a build that succeeds.
    #[serde(skip)]
    pub keeps_warnings: bool,
}

/// Languages whose files need arranging in a way of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    #[default]
    Plain,
    C,
    Rust,
    Java,
    Go,
    Kotlin,
    CSharp,
    Pascal,
    Haskell,
    Shell,
}

/// What can be prepared once for many builds.
#[derive(Clone, Copy, Debug, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HeadStartKind {
    Header,
    Classes,
}

#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    pub when: Pattern,
    /// Replaces any flag that is the same up to its `=`.
    pub flag: String,
}

impl Language {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            time_factor: 1.0,
            compile_time: COMPILE_TIME,
            traits: Traits { title: name.to_owned(), ..Traits::default() },
            ..Self::default()
        }
    }

    /// Lays `config` over the present values. An error starts with the key in backticks.
    pub fn apply(&mut self, config: LanguageConfig) -> Result<(), String> {
        self.has_own_commands |=
            config.compile.is_some() || config.flags.is_some() || config.run.is_some();
        if config.compile.is_some() || config.flags.is_some() {
            self.traits.dialect = None;
            self.traits.retry.clear();
        }
        if let Some(extensions) = config.extensions {
            let bare = |extension: &String| extension.trim_start_matches(['*', '.']).to_owned();
            self.extensions = extensions.iter().map(bare).collect();
            self.traits.on_request = false;
        }
        if let Some(compile) = config.compile {
            self.compile = compile.split("compile")?;
            self.traits.has_own_compiler = true;
            self.traits.shared_cache = None;
            self.traits.needs.clear();
        }
        if let Some(flags) = config.flags {
            self.flags = flags.split("flags")?;
        }
        if let Some(run) = config.run {
            self.run = run.split("run")?;
        }
        if let Some(time) = config.compile_time {
            self.compile_time =
                parse_time(&time).map_err(|why| format!("`compile_time`: {why}"))?;
        }
        self.env.extend(config.env.unwrap_or_default());
        self.time_factor = config.time_factor.unwrap_or(self.time_factor);
        self.check()
    }

    fn check(&self) -> Result<(), String> {
        if !(0.01..=100.0).contains(&self.time_factor) {
            return Err("`time_factor` must be from 0.01 to 100".to_owned());
        }
        if self.run.is_empty() {
            return Err("`run` is missing; write it like run = \"perl {entry}\"".to_owned());
        }
        if self.extensions.is_empty() {
            return Err("`extensions` is missing; write it like extensions = [\"pl\"]".to_owned());
        }
        check("compile", &self.compile)?;
        check("run", &self.run)
    }

    /// Whether `compile` or `run` has the placeholder `{name}`.
    pub fn uses(&self, name: &str) -> bool {
        let placeholder = format!("{{{name}}}");
        self.compile.iter().chain(&self.run).any(|word| word.contains(&placeholder))
    }

    /// Whether its runs can start warm under `env`. Another command, a flag or a variable of Python's
    /// could have the interpreter run some of the program as it starts.
    pub fn starts_warm(&self, env: &BTreeMap<String, String>) -> bool {
        let is_as_built_in = |own: &Self| {
            let is_usual =
                |name: &String| own.env.contains_key(name) || !name.starts_with("PYTHON");
            own.traits.starts_warm && own.run == self.run && env.keys().all(is_usual)
        };
        let has_fixed_hashes =
            env.get("PYTHONHASHSEED").is_some_and(|it| it.parse::<u32>().is_ok());
        self.flags.is_empty() && has_fixed_hashes && BUILT_IN.iter().any(is_as_built_in)
    }

    /// Whether the two are one language, as Python and PyPy are.
    pub fn is_like(&self, other: &Self) -> bool {
        self.extensions.first() == other.extensions.first()
    }

    /// Whether `path` has one of this language's extensions.
    pub fn owns(&self, path: impl AsRef<Path>) -> bool {
        has_extension(path.as_ref(), &self.extensions)
    }

    /// Whether `path` is one of this language's sources or headers.
    pub fn includes(&self, path: impl AsRef<Path>) -> bool {
        self.owns(&path) || has_extension(path.as_ref(), &self.traits.headers)
    }
}

/// Changes a built-in language or adds one. A key that is left out keeps its built-in value.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LanguageConfig {
    /// File name extensions, without the dot.
    pub extensions: Option<Vec<String>>,
    /// The command that compiles or checks the sources, run with no shell. Empty for none.
    pub compile: Option<Words>,
    /// What `{flags}` stands for in `compile` and `run`.
    pub flags: Option<Words>,
    /// The command that runs the program, with no shell.
    pub run: Option<Words>,
    /// More environment variables for the program.
    pub env: Option<BTreeMap<String, String>>,
    /// Multiplies the time limit.
    pub time_factor: Option<f64>,
    /// The CPU time that compiling may take, such as `20s`.
    pub compile_time: Option<String>,
}

/// A list of words, or one string that is split as a shell would split it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Words {
    Line(String),
    List(Vec<String>),
}

impl Words {
    /// `key` names the words in an error.
    pub(in crate::program) fn split(self, key: &str) -> Result<Vec<String>, String> {
        match self {
            Self::List(words) => Ok(words),
            Self::Line(line) => shlex::split(&line)
                .ok_or_else(|| format!("`{key}` has a quote that is never closed")),
        }
    }
}

const DEBUG_C: &str = "-g -Og -fno-omit-frame-pointer -fsanitize=address,undefined \
    -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -Wall -Wextra -DLOCAL";
/// A trap needs no sanitizer's runtime.
const BOUNDS: &str = "-fsanitize=bounds -fsanitize-undefined-trap-on-error -D_GLIBCXX_ASSERTIONS";
const DEBUG_RUST: &str = "-C debug-assertions=on -C overflow-checks=on --cfg LOCAL";

/// These silence warnings, drop line numbers, or cannot go with a sanitizer.
const IN_THE_WAY: [&str; 4] = ["-w", "-s", "-static", "-Werror"];
/// The leak checker needs `ptrace`, and a leak fails no case.
const ASAN_OPTIONS: &str =
    "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1";

/// The checks that were found to work on this machine, for one language.
#[derive(Clone, Default)]
pub struct Choice {
    /// There are no flags where not even the warnings can be had.
    pub flags: Option<&'static [&'static str]>,
    pub why_no_sanitizers: Option<String>,
}

impl Language {
    /// A C or C++ `compile` line of the problem's gets them even if it has no `{flags}`.
    pub fn add_flags(&mut self, flags: &[String]) {
        let is_compiler =
            |word: &String| ["cc", "++", "clang"].iter().any(|name| word.contains(name));
        if !flags.is_empty()
            && self.traits.family == Family::C
            && !self.uses("flags")
            && self.compile.first().is_some_and(is_compiler)
        {
            self.flags.clear();
            self.compile.push("{flags}".to_owned());
        }
        self.flags.extend_from_slice(flags);
    }

    pub fn for_debugging(&mut self) {
        match self.traits.family {
            Family::C => self.add_checks(&[DEBUG_C], true),
            Family::Rust => self.add_flags(&words(&[DEBUG_RUST])),
            _ => {}
        }
    }

    /// Makes an index outside an array or a container a crash. Other languages check by themselves.
    pub fn check_bounds(&mut self) {
        if self.traits.family == Family::C {
            self.add_flags(&words(&[BOUNDS]));
        }
    }

    /// Adds checks to C or C++. With `symbolize`, a sanitizer's stacks name lines and not only
    /// addresses.
    pub fn add_checks(&mut self, flags: &[&str], symbolize: bool) {
        for words in [&mut self.flags, &mut self.compile] {
            words.retain(|word| !IN_THE_WAY.contains(&word.as_str()));
        }
        self.add_flags(&words(flags));
        self.traits.keeps_warnings = true;
        let symbolize = format!("symbolize={}", u8::from(symbolize));
        self.env.insert("ASAN_OPTIONS".into(), format!("{ASAN_OPTIONS}:{symbolize}"));
        self.env.insert("UBSAN_OPTIONS".into(), format!("print_stacktrace=1:{symbolize}"));
    }
}

fn words(flags: &[&str]) -> Vec<String> {
    flags.iter().flat_map(|flags| flags.split_whitespace()).map(str::to_owned).collect()
}

const OF_BOTH: [&str; 6] = ["flags", "sources", "entry", "program", "dir", "class"];
const OF_COMPILE: [&str; 1] = ["includes"];
const OF_RUN: [&str; 3] = ["memory_mib", "heap_mib", "stack_kib"];

/// Placeholders by name, each with the words that it stands for.
pub type Values = Vec<(&'static str, Vec<OsString>)>;

/// Splits a word at its first placeholder into what is before, its name, and what is after.
fn split(word: &str, is_name: impl Fn(&str) -> bool) -> Option<(&str, &str, &str)> {
    word.match_indices('{').find_map(|(open, _)| {
        let (name, after) = word[open + 1..].split_once('}')?;
        // `${name}` belongs to a shell that the command starts.
        (is_name(name) && !word[..open].ends_with('$')).then_some((&word[..open], name, after))
    })
}

fn could_be_meant(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
}

/// Any other word in braces stays, as in `awk '{print}'`.
fn split_at_value<'a>(word: &'a str, values: &Values) -> Option<(&'a str, &'a str, &'a str)> {
    split(word, |name| values.iter().any(|(known, _)| *known == name))
}

/// Refuses a placeholder that the command `key` does not have.
pub fn check(key: &str, words: &[String]) -> Result<(), String> {
    let known = [&OF_BOTH[..], if key == "run" { &OF_RUN } else { &OF_COMPILE }].concat();
    for word in words {
        let mut rest = word.as_str();
        while let Some((_, name, after)) = split(rest, could_be_meant) {
            if !known.contains(&name) {
                let known = known.join("}, {");
                return Err(format!("`{key}` has no placeholder {{{name}}}; it has {{{known}}}"));
            }
            rest = after;
        }
    }
    Ok(())
}

/// A word that is one placeholder becomes any number of words. Any other stays one word.
pub fn fill(words: &[String], values: &Values) -> Vec<OsString> {
    let fill_one = |word: &String| match split_at_value(word, values) {
        Some(("", name, "")) => value(name, values).to_vec(),
        _ => vec![fill_word(word, values)],
    };
    words.iter().flat_map(fill_one).collect()
}

pub fn fill_word(mut word: &str, values: &Values) -> OsString {
    let mut filled = OsString::new();
    while let Some((before, name, after)) = split_at_value(word, values) {
        filled.push(before);
        filled.push(value(name, values).join(" ".as_ref()));
        word = after;
    }
    filled.push(word);
    filled
}

fn value<'a>(name: &str, values: &'a Values) -> &'a [OsString] {
    values.iter().find(|(known, _)| *known == name).map_or(&[], |(_, words)| words)
}
