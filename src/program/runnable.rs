//! A program that is ready to run or why it did not build, and the usual causes behind a compiler's
//! or a runtime's messages.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::bail;
use serde::{Deserialize, Serialize};

use super::executable;
use super::languages::{self, Values};
use super::source::lexer::{self, Syntax};
use super::source::outline::EntryPoint;
use super::source::spec::{Role, Source};
use crate::base::store::Folder;
use crate::base::text;
use crate::base::text::pattern::{Pattern, regex};
use crate::base::units::{GIB, KIB, MIB};
use crate::runner::{Command, Exit, Outcome, Probe};

/// What a JVM or Node takes besides its heap.
const RUNTIME_OVERHEAD: u64 = 48 * MIB;
/// A program with a smaller peak never got as far as loading its libraries.
const LEAST_WHEN_STARTED: u64 = 256 * KIB;
const SMALLEST_HEAP: u64 = 16 * MIB;
/// The JVM refuses a larger stack.
const LARGEST_STACK: u64 = GIB;

#[derive(Clone, Debug)]
pub enum Built {
    Ready(Program),
    Failed(BuildFailure),
}

impl Built {
    /// The program, where one that does not build is an error. `name` is what that calls it.
    pub fn ready(self, name: &str) -> anyhow::Result<Program> {
        match self {
            Self::Ready(program) => Ok(program),
            Self::Failed(it) => {
                bail!("cannot build {name}: {}\n{}", it.reason, it.output.trim_end())
            }
        }
    }
    /// There is no entry point for an executable, a command, or files that are no program.
    pub fn entry(&self) -> Option<&EntryPoint> {
        match self {
            Self::Ready(program) => program.code.as_ref().map(|code| &code.entry),
            Self::Failed(failure) => failure.entry.as_ref(),
        }
    }

    /// What the user should know of how the source was read.
    pub fn warnings(&self) -> Vec<String> {
        let choice = self.entry().filter(|entry| !entry.passed_over.is_empty()).map(|entry| {
            let others = text::some_of(&entry.passed_over);
            format!(
                "of several programs, graded {} and not {others}; --entry chooses another",
                entry.file
            )
        });
        let encodings = match self {
            Self::Ready(Program { code: Some(code), .. }) => &code.warnings[..],
            _ => &[],
        };
        choice.into_iter().chain(encodings.iter().cloned()).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub name: String,
    pub language: Option<String>,
    pub time_factor: f64,
    /// Changes with the content, the flags and the compiler.
    pub fingerprint: String,
    /// It must read its toolchain, its build, and the files that a command names.
    pub read: Vec<PathBuf>,
    /// Links to make in the working folder: a relative name, and its target.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// The folder of a setter's program, which it sees.
    pub home: Option<PathBuf>,
    /// The folders in the cache that it needs besides its build. Holding one keeps it there.
    pub(in crate::program) held: Vec<Arc<Folder>>,
    /// What it was built from, for building it again with other flags.
    pub(in crate::program) origin: Option<Arc<(Source, Role)>>,
    pub(in crate::program) launch: Box<Launch>,
    /// An executable or a command has no code.
    pub(in crate::program) code: Option<Arc<Code>>,
}

/// What a program was built from.
#[derive(Debug)]
pub(in crate::program) struct Code {
    /// The build stays in the cache while this is held.
    pub build: Folder,
    pub entry: EntryPoint,
    pub sources: Vec<String>,
    /// These folders were empty before the build.
    pub folders: BTreeSet<String>,
    pub warnings: Vec<String>,
    pub doubt: Option<String>,
    pub habits: OnceLock<InputHabits>,
}

/// A command that still lacks the memory limit.
#[derive(Clone, Debug, Default)]
pub(in crate::program) struct Launch {
    /// If this is `None`, the first of `words` is the executable.
    pub executable: Option<PathBuf>,
    /// What the program finds in `argv[0]`, where that is not its path.
    pub arg0: Option<OsString>,
    pub words: Vec<String>,
    pub values: Values,
    pub env: BTreeMap<String, String>,
    pub path: Option<(OsString, OsString)>,
    pub probe: Option<Probe>,
    pub starts_warm: bool,
}

impl Launch {
    /// A command with no placeholders of its own.
    pub fn literal(executable: PathBuf, args: Vec<OsString>) -> Self {
        let (words, values) = (vec!["{args}".to_owned()], vec![("args", args)]);
        Self { executable: Some(executable), words, values, ..Self::default() }
    }
}

impl Program {
    /// Runtimes size their heap and stack by `memory_limit`, in bytes.
    pub fn command(&self, memory_limit: u64) -> Command {
        let launch = &self.launch;
        let heap =
            memory_limit.saturating_sub(RUNTIME_OVERHEAD).max(memory_limit / 2).max(SMALLEST_HEAP);
        let stack = launch.probe.map_or(memory_limit, |probe| probe.stack);
        let sizes = [
            ("memory_mib", memory_limit.div_ceil(MIB)),
            ("heap_mib", heap / MIB),
            // A little under the real stack, so that a runtime notices the overflow itself.
            ("stack_kib", stack.clamp(MIB, LARGEST_STACK) / KIB * 9 / 10),
        ];
        let mut values = launch.values.clone();
        values.extend(sizes.map(|(name, size)| (name, vec![size.to_string().into()])));
        let mut args = languages::fill(&launch.words, &values).into_iter();
        let program =
            launch.executable.clone().unwrap_or_else(|| args.next().unwrap_or_default().into());
        let own = launch
            .env
            .iter()
            .map(|(name, value)| (name.into(), languages::fill_word(value, &values)));
        Command {
            program,
            warm_args: launch.starts_warm.then_some(args.len()),
            args: args.collect(),
            env: launch.path.clone().into_iter().chain(own).collect(),
            arg0: launch.arg0.clone(),
            probe: launch.probe,
            ..Command::default()
        }
    }

    /// The same program, to be asked where it is when its time is up.
    pub fn probed<'e>(
        &self,
        probe: Probe,
        env: impl Iterator<Item = &'e (&'e str, &'e str)>,
    ) -> Self {
        let mut program = self.clone();
        // How it fares says nothing about the program that is judged.
        program.fingerprint += " probed";
        program.launch.probe = Some(probe);
        program.launch.env.extend(env.map(|&(name, value)| (name.to_owned(), value.to_owned())));
        program
    }

    /// Why a failure may be the fault of how the source was decoded, and not of its author.
    pub fn doubt(&self) -> Option<&str> {
        self.code.as_ref()?.doubt.as_deref()
    }

    /// Shortens the paths in a traceback to the program's own file names.
    pub fn without_cache_paths(&self, stderr: &str) -> String {
        let stored =
            self.code.iter().map(|code| &code.build).chain(self.held.iter().map(|it| &**it));
        let folders = stored.map(|folder| &folder.files).chain(&self.home);
        folders.fold(stderr.to_owned(), |text, it| text.replace(&format!("{}/", it.display()), ""))
    }

    /// Why a run that failed may never have seen its input. `is_given` tells the files that the case
    /// puts into the working folder or expects there.
    pub fn input_hint(
        &self,
        stderr: &str,
        is_given: impl Fn(&str) -> bool,
    ) -> Option<&'static str> {
        let code = self.code.as_ref()?;
        let habits = code.habits.get_or_init(|| {
            let spaced = |name: &String| {
                let text = std::fs::read_to_string(code.build.files.join(name)).unwrap_or_default();
                lexer::spaced(&text, Syntax::of_file(name))
            };
            InputHabits::of(&code.sources.iter().map(spaced).collect::<String>())
        });
        let is_own =
            |name: &str| self.links.iter().any(|(link, _)| Path::new(name).starts_with(link));
        habits.hint(stderr, |name| is_given(name) || is_own(name))
    }

    pub fn diagnose(&self, outcome: &Outcome) -> Diagnosis {
        if outcome.succeeded() {
            return Diagnosis::default();
        }
        // The kernel kills a program whose static arrays it cannot map, before its first line.
        if outcome.exit == Exit::Signal(libc::SIGSEGV)
            && outcome.memory < LEAST_WHEN_STARTED
            && executable::static_size(&self.command(0).program) > GIB
        {
            return Diagnosis { out_of_memory: true, hint: None };
        }
        // Runtimes name the fault either first or last.
        let head = &outcome.stderr_head[..outcome.stderr_head.len().min(2 * KIB as usize)];
        diagnose_stderr(&String::from_utf8_lossy(&[head, b"\n", &outcome.stderr_tail].concat()))
    }
}

const OPENS_FILE: &str =
    "it opens a file; read standard input and write to standard output instead";
const TWO_SCANNERS: &str =
    "it makes several Scanners on System.in, and the first takes input from the others; use one";

const UNCAUGHT_ERRORS: [&str; 4] = ["Traceback", "Exception in", "Node.js v", "panicked at"];
const MISSING_FILE: [&str; 4] = ["No such file", "no such file", "FileNotFound", "NoSuchFile"];

regex!(
    OPENS = r"open(_s)? \(|fstream|File(Reader|InputStream)? (\(|::)|[rR]eadFile|read_(text|to_string)|Files \. |os \. Open"
);
regex!(DATA_FILE = r#"(?i)["']([a-z]:[\\/][^"' ]+|[^"' ]+\.(txt|in|inp|dat|csv))["']"#);
regex! {
    /// Code that opens a file only on its author's machine.
    CONDITIONAL = r"(?s)\n# if.*?\n# endif|[eE]xists(Sync)? \(.*|isfile \(.*|if \( fopen.*|ONLINE_JUDGE.*"
}
regex!(READS_STDIN = r"\b(scanf|getchar|cin|stdin|Stdin|input \(|System \. in)");
regex! {
    USES_FILE_INSTEAD = r#"freopen \([^;]*std(in|out)|fopen(_s)? \([^;]*"r|stdin =|ifstream|fstream cin|setIn|cin \. rdbuf"#
}
regex!(SCANNER = r"Scanner \( System \. in \)");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    out_of_memory: Vec<String>,
    compile: Vec<Hint>,
    run: Vec<Hint>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hint {
    when: Pattern,
    /// Fixed text, so that it can give away nothing of a hidden case.
    say: String,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("hints.toml")).expect("the hints are valid"));

/// What a failed run's standard error gives away.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// The runtime gave up for want of memory, before the limit stopped it.
    pub out_of_memory: bool,
    pub hint: Option<String>,
}

fn first_match(hints: &[Hint], text: &str) -> Option<String> {
    hints.iter().find(|hint| hint.when.is_match(text)).map(|hint| hint.say.clone())
}

pub fn compiler_hint(output: &str) -> Option<String> {
    first_match(&TABLE.compile, output)
}

fn diagnose_stderr(stderr: &str) -> Diagnosis {
    if stderr.trim().is_empty() {
        return Diagnosis::default();
    }
    let out_of_memory = TABLE.out_of_memory.iter().any(|sign| stderr.contains(sign));
    Diagnosis { out_of_memory, hint: first_match(&TABLE.run, stderr) }
}

/// How a program takes its input, as far as its source shows. Programs seldom say that they could
/// not open a file, so their output does not show it.
#[derive(Clone, Debug, Default)]
pub struct InputHabits {
    /// The data files that it names, if it opens any.
    files: Vec<String>,
    /// Whether it reads standard input, and uses no file in place of a standard stream.
    reads_stdin: bool,
    has_several_scanners: bool,
}

impl InputHabits {
    /// `code` is `lexer::spaced`.
    pub fn of(code: &str) -> Self {
        let code = CONDITIONAL.replace_all(code, "");
        let named = DATA_FILE.captures_iter(&code).map(|found| found[1].to_owned());
        Self {
            files: if OPENS.is_match(&code) { named.collect() } else { Vec::new() },
            reads_stdin: READS_STDIN.is_match(&code) && !USES_FILE_INSTEAD.is_match(&code),
            has_several_scanners: SCANNER.find_iter(&code).count() > 1,
        }
    }

    /// `is_given` tells the files that the run was given or was meant to write.
    pub fn hint(&self, stderr: &str, is_given: impl Fn(&str) -> bool) -> Option<&'static str> {
        let has_raised = UNCAUGHT_ERRORS.iter().any(|sign| stderr.contains(sign));
        let is_reported = MISSING_FILE.iter().any(|sign| stderr.contains(sign));
        let is_cause = |name: &String| {
            let is_there = is_given(name.trim_start_matches("./"))
                || (name.starts_with('/') && Path::new(name).exists());
            !is_there && (is_reported || !(has_raised || self.reads_stdin))
        };
        if self.files.iter().any(is_cause) {
            return Some(OPENS_FILE);
        }
        let runs_dry = !has_raised || stderr.contains("NoSuchElementException");
        (self.has_several_scanners && runs_dry).then_some(TWO_SCANNERS)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildFailure {
    pub language: Option<String>,
    /// The reason is one line, with any hint.
    pub reason: String,
    /// What the compiler printed.
    pub output: String,
    #[serde(skip)]
    pub entry: Option<EntryPoint>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_is_valid_and_none_fits_an_ordinary_error() {
        assert_eq!(compiler_hint("a.c:1:1: error: expected ';' before '}' token"), None);
        assert_eq!(diagnose_stderr("ZeroDivisionError: division by zero").hint, None);
    }
}
