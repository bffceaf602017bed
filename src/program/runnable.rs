//! A program that is ready to run.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::cache::Entry;
use super::template::{self, Values};
use super::{executable, hints};
use crate::base::units::{GIB, KIB, MIB};
use crate::runner::{Command, Exit, Outcome};

/// What a JVM or Node takes besides its heap.
const RUNTIME_OVERHEAD: u64 = 48 * MIB;
/// A program with a smaller peak never got as far as loading its libraries.
const LEAST_WHEN_STARTED: u64 = 256 * KIB;
const SMALLEST_HEAP: u64 = 16 * MIB;
/// The JVM refuses a larger stack.
const LARGEST_STACK: u64 = GIB;

#[derive(Clone, Debug)]
pub struct Program {
    pub name: String,
    pub language: Option<String>,
    pub time_factor: f64,
    /// Changes with the content, the flags and the compiler.
    pub fingerprint: String,
    /// Its toolchain, its build, and the files that a command names.
    pub read: Vec<PathBuf>,
    /// Links to make in the working folder: a relative name, and its target.
    pub links: Vec<(PathBuf, PathBuf)>,
    pub(super) launch: Box<Launch>,
    /// Holding it keeps it in the cache.
    pub(super) build: Option<Arc<Entry>>,
}

/// A command that still lacks the memory limit.
#[derive(Clone, Debug, Default)]
pub(super) struct Launch {
    /// `None` where it is the first of `words`.
    pub executable: Option<PathBuf>,
    pub words: Vec<String>,
    pub values: Values,
    pub env: BTreeMap<String, String>,
    pub path: Option<(OsString, OsString)>,
}

impl Launch {
    /// A command with no placeholders of its own.
    pub fn literal(executable: PathBuf, args: Vec<OsString>) -> Self {
        let (words, values) = (vec!["{args}".to_owned()], vec![("args", args)]);
        Self { executable: Some(executable), words, values, ..Self::default() }
    }
}

/// What a failed run's standard error gives away.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// The runtime gave up for want of memory, before the limit stopped it.
    pub out_of_memory: bool,
    pub hint: Option<String>,
}

impl Program {
    /// Runtimes size their heap and stack by `memory_limit`, in bytes.
    pub fn command(&self, memory_limit: u64) -> Command {
        let launch = &self.launch;
        let heap =
            memory_limit.saturating_sub(RUNTIME_OVERHEAD).max(memory_limit / 2).max(SMALLEST_HEAP);
        let sizes = [
            ("memory_mib", memory_limit.div_ceil(MIB)),
            ("heap_mib", heap / MIB),
            // A little under the real stack, so that a runtime notices the overflow itself.
            ("stack_kib", memory_limit.clamp(MIB, LARGEST_STACK) / KIB * 9 / 10),
        ];
        let mut values = launch.values.clone();
        values.extend(sizes.map(|(name, size)| (name, vec![size.to_string().into()])));
        let mut args = template::fill(&launch.words, &values).into_iter();
        let program =
            launch.executable.clone().unwrap_or_else(|| args.next().unwrap_or_default().into());
        let own = launch
            .env
            .iter()
            .map(|(name, value)| (name.into(), template::fill_word(value, &values)));
        Command {
            program,
            args: args.collect(),
            env: launch.path.clone().into_iter().chain(own).collect(),
        }
    }

    /// Shortens the paths in a traceback to the program's own file names.
    pub fn without_cache_paths(&self, stderr: &str) -> String {
        match &self.build {
            Some(build) => stderr.replace(&format!("{}/", build.files.display()), ""),
            None => stderr.to_owned(),
        }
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
        hints::for_run(&String::from_utf8_lossy(&[head, b"\n", &outcome.stderr_tail].concat()))
    }
}
