//! Runs a compiler in the sandbox, and puts what it made into the cache.
//!
//! Work that a compiler would repeat in every build is done once, as a head start: a precompiled
//! `<bits/stdc++.h>`, or an archive of the classes that `javac` loads. Each is made from minos's
//! own source, so no submission has a part in another's build. Where a build with one fails, the
//! plain compiler has the last word.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::compilation::{Compilation, OUTPUT_FOLDER, Project};
use crate::base::digest::Digest;
use crate::base::store::{self, Folder, Store};
use crate::base::text::paths::{self, has_extension};
use crate::base::text::pattern::regex;
use crate::base::text::{self};
use crate::base::units::{GIB, KIB, Limits, MIB, format_size};
use crate::base::{interrupt, sync};
use crate::program::executable::is_executable;
use crate::program::languages::{self, HeadStartKind as Kind};
use crate::program::runnable;
use crate::program::source::lexer::{self, Syntax};
use crate::program::source::reader::Reach;
use crate::program::source::tree::{self, File};
use crate::program::toolchain::{self, Tool};
use crate::runner::{Access, Cell, Command, Exit, Outcome, Request, Runner, Stop};

const MEMORY: u64 = 2 * GIB;
const SCRATCH: u64 = 512 * MIB;
const MOST_FILES_MADE: usize = 20_000;
pub const WARNINGS_FILE: &str = ".compiler-warnings";

pub struct Compiler<'a> {
    pub runner: &'a Runner,
    pub compilation: &'a Compilation,
    pub reach: &'a Reach,
    /// The compiler's own cache, as its sample left it.
    pub shared: Option<&'a Folder>,
    /// With a head start, only the first dialect is tried.
    pub head_start: Option<&'a HeadStart>,
}

impl Compiler<'_> {
    /// The key of what it makes. What was built with more in sight must not stand in for a confined
    /// build, so the key has the compiler's access too.
    pub fn key(&self, product: &str) -> Digest {
        Digest::of((
            product,
            self.compilation.digest(),
            self.runner.digest(),
            self.access().digest(),
            &self.reach.links,
        ))
    }

    fn access(&self) -> Access {
        let mut read = [&self.reach.read[..], &self.compilation.read].concat();
        // With no sandbox nothing is recorded, and a toolchain is too large to look through for each
        // build. The stamps of its tools then stand for it.
        if self.runner.protects_files() {
            read.extend(toolchain::read(&self.compilation.tools));
        }
        read.extend(self.shared.map(|shared| shared.files.clone()));
        read.extend(self.head_start.map(|start| start.entry.files.clone()));
        let Project { in_sight, language, .. } = &self.compilation.project;
        read.extend_from_slice(in_sight);
        // One of the setter's programs may use the source of another.
        let is_seen =
            |path: &PathBuf| in_sight.contains(path) || !in_sight.is_empty() && language.owns(path);
        let hide = self.reach.hide.iter().filter(|path| !is_seen(path)).cloned().collect();
        Access { read, hide, scratch: SCRATCH, is_recorded: true, ..Access::default() }
    }

    /// Compiles, and stores the working folder.
    pub fn build(&self) -> Result<Result<Folder, Refusal>> {
        self.build_keeping("")
    }

    /// Compiles, and stores only the folder `kept`.
    pub fn build_keeping(&self, kept: &str) -> Result<Result<Folder, Refusal>> {
        let mut cell = self.prepare()?;
        if let Some(refusal) =
            self.compile_in_any_dialect(&mut cell)?.or_else(|| self.check_result(cell.dir()))
        {
            return Ok(Err(refusal));
        }
        self.runner.store.publish(|folder| Ok(copy_out(&cell.dir().join(kept), folder)?)).map(Ok)
    }

    fn limits(&self) -> Limits {
        Limits { time: self.compilation.project.language.compile_time, memory: MEMORY, output: MIB }
    }

    /// The cell gets each command in turn.
    fn prepare(&self) -> Result<Cell<'_>> {
        let (command, bounds) = (Command::default(), (&self.limits()).into());
        let mut cell =
            self.runner.cell(Request { command, bounds, access: self.access().into() })?;
        // The compiler may run as another user.
        tree::write(&self.compilation.project.tree, cell.preload(), 0o777)
            .and_then(|()| tree::create_folders(cell.dir(), Path::new(OUTPUT_FOLDER), 0o777))
            .and_then(|()| self.shared.map_or(Ok(()), |shared| mirror(&shared.files, cell.dir())))
            .context("cannot copy the sources to compile them")?;
        cell.link(&self.reach.links)?;
        Ok(cell)
    }

    /// Where every dialect fails, the one that got furthest has the messages worth reading.
    fn compile_in_any_dialect(&self, cell: &mut Cell) -> Result<Option<Refusal>> {
        let project = &self.compilation.project;
        let first = project.language.traits.dialect.as_ref();
        let first = first.filter(|dialect| project.code().any(|code| dialect.when.is_match(&code)));
        let Some(mut best) = self.compile(cell, first.map(|dialect| &*dialect.flag))? else {
            return Ok(None);
        };
        let mut printed = best.output.clone();
        for retry in project.language.traits.retry.iter().filter(|_| self.head_start.is_none()) {
            if best.is_certain && retry.when.is_match(&printed) {
                let Some(refusal) = self.compile(cell, Some(&retry.flag))? else { return Ok(None) };
                printed += &refusal.output;
                let errors = |refusal: &Refusal| refusal.output.matches("error").count();
                if !refusal.is_certain
                    || (errors(&refusal) < errors(&best) && !refusal.output.contains(&retry.flag))
                {
                    best = refusal;
                }
            }
        }
        Ok(Some(best))
    }

    fn compile(&self, cell: &mut Cell, dialect: Option<&str>) -> Result<Option<Refusal>> {
        let words = &self.compilation.project.language.compile;
        let mut command = self.command(cell, words, dialect);
        if let Some((path, names)) = self.compilation.project.rust_library() {
            let output = format!("{OUTPUT_FOLDER}/libown.rlib");
            let library = ["rustc", "--edition=2021", "{flags}", "--crate-type=lib", "-o", &output];
            let mut library = self.command(cell, &library.map(String::from), dialect);
            library.args.push(Path::new(".").join(path).into());
            if let Some(refusal) = self.run(cell, library)? {
                return Ok(Some(refusal));
            }
            command
                .args
                .extend(names.iter().map(|name| format!("--extern={name}={output}").into()));
        }
        self.run(cell, command)
    }

    fn run(&self, cell: &mut Cell, command: Command) -> Result<Option<Refusal>> {
        let language = &self.compilation.project.language;
        cell.command = command;
        let ((outcome, stdout), limits) = (cell.capture()?, self.limits());
        interrupt::check()?;
        if outcome.succeeded() {
            // A new file, so that no link which the build left is followed.
            if language.traits.keeps_warnings
                && let Ok(mut file) = fs::File::create_new(cell.dir().join(WARNINGS_FILE))
            {
                file.write_all(printed(&stdout, &outcome, cell.inner_dir()).as_bytes())?;
            }
            return Ok(None);
        }
        if matches!(outcome.exit, Exit::NotStarted(_)) && self.compilation.compiler.is_some() {
            bail!("the compiler {} {}", cell.command.program.display(), outcome.describe(&limits));
        }
        let output = printed(&stdout, &outcome, cell.inner_dir());
        Ok(Some(Refusal::of(&self.compilation.project, &outcome, &limits, output)))
    }

    fn command(&self, cell: &Cell, words: &[String], dialect: Option<&str>) -> Command {
        let project = &self.compilation.project;
        let language = &project.language;
        let mut flags = language.flags.clone();
        if let Some(dialect) = dialect {
            flags.retain(|flag| !overrides(dialect, flag));
            flags.push(dialect.to_owned());
        }
        // GCC otherwise resolves each folder above each header, which doubles what is recorded.
        if self.compilation.compiler.as_ref().is_some_and(Tool::is_gcc) {
            flags.push("-fno-canonical-system-headers".to_owned());
        }
        let mut words = words.to_vec();
        words.retain(|word| !flags.iter().any(|flag| overrides(flag, word)));

        // After the system's folders, so that a `queue.h` of one's own shadows nothing.
        let headers = project
            .tree
            .keys()
            .filter(|name| has_extension(Path::new(name), &language.traits.headers));
        let folders: BTreeSet<&str> =
            headers.map(|name| paths::folder_of(name)).chain([""]).collect();
        let mut values = self.compilation.values(Path::new("."), &flags);
        let own = folders.iter().map(|folder| Path::new(".").join(folder));
        let allowed = self.reach.read.iter().filter(|path| path.is_dir()).cloned();
        let includes =
            own.chain(allowed).map(|path| format!("-idirafter{}", path.display()).into());
        values.push(("includes", includes.collect()));
        if let Some(file) = &project.syntax_checked {
            values.retain(|(name, _)| *name != "entry");
            values.push(("entry", vec![OsString::from(format!("./{file}"))]));
        }

        let mut env: Vec<(OsString, OsString)> = language
            .traits
            .compile_env
            .iter()
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        env.extend(toolchain::path_variable(&self.compilation.tools));
        if let Some(variable) = &language.traits.shared_cache {
            env.push((variable.into(), cell.inner_dir().join(SHARED_CACHE).into()));
        }
        let mut args = languages::fill(&words, &values).into_iter();
        let first = args.next().unwrap_or_default();
        let program = self
            .compilation
            .compiler
            .as_ref()
            .map_or(first.into(), |compiler| compiler.path.clone());
        let args = self.head_start.map(|start| start.arg.clone()).into_iter().chain(args);
        Command { program, args: args.collect(), env, is_build: true, ..Command::default() }
    }

    fn check_result(&self, folder: &Path) -> Option<Refusal> {
        let refuse = |reason: String| {
            Some(Refusal { reason, output: String::new(), is_certain: true, may_be_load: false })
        };
        let made: Vec<_> =
            WalkDir::new(folder).into_iter().take(MOST_FILES_MADE + 1).flatten().collect();
        // Files count by their length, since one with holes takes no room until it is copied.
        let size = made
            .iter()
            .flat_map(|item| item.metadata())
            .fold(0u64, |size, file| size.saturating_add(file.len()));
        if made.len() > MOST_FILES_MADE || size > SCRATCH {
            return refuse(format!(
                "the build made more than {MOST_FILES_MADE} files or {}",
                format_size(SCRATCH)
            ));
        }
        let missing = self.compilation.missing_result(folder)?;
        refuse(missing)
    }
}

/// Whether `flag` sets the same `-option=` as `other`.
fn overrides(flag: &str, other: &str) -> bool {
    let option =
        other.split_once('=').map(|(option, _)| option).filter(|option| option.starts_with('-'));
    option.is_some() && flag.split('=').next() == option
}

const LONGEST_OUTPUT: usize = 16 * KIB as usize;
/// What compilers say when the machine failed them.
const MACHINE_FAULTS: [&str; 7] = [
    "No space left on device",
    "no space left on device",
    "Disk quota exceeded",
    "esource temporarily unavailable",
    "annot allocate memory",
    "Killed signal terminated",
    "insufficient memory for the Java",
];

/// Why there is no program.
pub struct Refusal {
    pub reason: String,
    pub output: String,
    /// Whether the same sources would be refused on any day, under any load.
    pub is_certain: bool,
    /// Whether other work on the machine may be the cause.
    pub may_be_load: bool,
}

impl Refusal {
    pub fn of(project: &Project, outcome: &Outcome, limits: &Limits, output: String) -> Self {
        let is_orderly = outcome.stopped.is_none() && matches!(outcome.exit, Exit::Code(_));
        let mut reason = match is_orderly {
            true => format!("it does not compile{}", first_error(&output)),
            false => format!("the compiler was stopped: {}", outcome.describe(limits)),
        };
        if project.tree.get(project.entry()).is_some_and(|file| file.bytes.contains(&0)) {
            reason = format!("{} {}", project.entry_point.file, text::NUL_HINT);
        } else if let Some(hint) = runnable::compiler_hint(&output) {
            reason = format!("{hint} ({reason})");
        }
        let is_certain = (is_orderly
            || matches!(outcome.stopped, Some(Stop::Memory | Stop::Output)))
            && !MACHINE_FAULTS.iter().any(|fault| output.contains(fault));
        let may_be_load =
            !is_certain && !matches!(outcome.stopped, Some(Stop::Cpu | Stop::Wall | Stop::Files));
        Self { reason, output, is_certain, may_be_load }
    }
}

pub fn printed(stdout: &[u8], outcome: &Outcome, folder: &Path) -> String {
    let both = [stdout, &outcome.stderr_head].concat();
    let mut text = String::from_utf8_lossy(&both).replace(&format!("{}/", folder.display()), "");
    if text.len() > LONGEST_OUTPUT {
        text.truncate((0..=LONGEST_OUTPUT).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0));
        text += "\n… (cut short)\n";
    }
    text
}

fn first_error(output: &str) -> String {
    let messages =
        || output.lines().filter(|line| !line.starts_with([' ', '#']) && line.contains(": "));
    let is_error = |line: &&str| {
        ["rror", "undefined", "multiple definition"].iter().any(|word| line.contains(word))
    };
    // Mono's summary comes on standard output, and so before its errors.
    let messages = || messages().filter(|line| !line.starts_with("Compilation failed"));
    let line = messages().find(is_error).or(messages().next());
    line.map(|line| format!(": {}", text::shorten(line.trim_start_matches("./"), 160)))
        .unwrap_or_default()
}

pub const SHARED_CACHE: &str = ".shared-cache";

/// Gives the compiler a cache that it can add to, whose files are links to the shared ones.
pub fn mirror(shared: &Path, working: &Path) -> io::Result<()> {
    for item in WalkDir::new(shared) {
        let item = item?;
        let below = Path::new(SHARED_CACHE)
            .join(item.path().strip_prefix(shared).map_err(io::Error::other)?);
        if item.file_type().is_dir() {
            tree::create_folders(working, &below, 0o777)?;
        } else if item.depth() > 1 {
            symlink(item.path(), working.join(below))?;
        }
    }
    Ok(())
}

/// Copies what a build left. A link is never followed, and is kept only if it leads downward.
pub fn copy_out(from: &Path, to: &Path) -> io::Result<()> {
    let is_scratch = |item: &walkdir::DirEntry| {
        item.depth() == 1
            && [SHARED_CACHE, ".cache", ".config"].iter().any(|name| item.file_name() == *name)
    };
    for item in WalkDir::new(from).min_depth(1).into_iter().filter_entry(|item| !is_scratch(item)) {
        let item = item?;
        let below = item.path().strip_prefix(from).map_err(io::Error::other)?;
        let target = to.join(below);
        if item.file_type().is_dir() {
            tree::create_folders(to, below, 0o755)?;
        } else if item.file_type().is_file() {
            io::copy(&mut fs::File::open(item.path())?, &mut fs::File::create(&target)?)?;
            let runs = is_executable(item.path()) || below == Path::new("run");
            fs::set_permissions(target, Permissions::from_mode(if runs { 0o755 } else { 0o644 }))?;
        } else if let Some(link) =
            fs::read_link(item.path()).ok().filter(|link| paths::stays_inside(link))
        {
            symlink(link, target)?;
        }
    }
    Ok(())
}

/// Making one costs about as much as this many builds gain from it.
const PAYS_OFF_AT: usize = 4;
const HEADER: &str = "bits/stdc++.h";
/// Only GCC is known to look for a precompiled header on its search path, and to check that it fits.
const HEADER_SOURCE: &str = "#if defined __clang__ || !defined __GNUC__
#error
#endif
#include <bits/stdc++.h>
";
const ARCHIVE: &str = "javac.jsa";

regex!(STARTS_WITH_HEADER = r#"^\s# include (< bits / stdc \+\+ \. h >|"bits/stdc\+\+\.h")\s"#);
regex! {
    /// Flags that name no file and no folder to search, so that the header is the same for every program.
    PLAIN_FLAG = r"^-([OgmDUlf]|std=|Wl,|W[^,]*$|(w|s|static|pthread|pipe|pedantic|no-pie)$)"
}

pub struct HeadStart {
    pub entry: Folder,
    /// The compiler gets this argument before all others.
    pub arg: OsString,
}

/// The project that makes the head start for `project`, if one is sure to change nothing.
pub fn head_start_project(project: &Project) -> Option<Project> {
    let mut language = project.language.clone();
    let kind = language.traits.head_start.filter(|_| !language.traits.has_own_compiler)?;
    language.traits.retry.clear();
    language.traits.keeps_warnings = false;
    match kind {
        Kind::Header if can_use_header(project) => {
            let output = format!("{OUTPUT_FOLDER}/{HEADER}.gch");
            language.compile.truncate(1);
            let args = ["-c", "-x", "c++-header", "{entry}", "{flags}", "-o", &output];
            language.compile.extend(args.map(String::from));
            language.run = vec!["{entry}".to_owned()];
            let mut maker = Project::of_text(&language, HEADER_SOURCE);
            // The compiler reads this where it cannot use the precompiled one.
            let next =
                File::source(format!("#pragma GCC system_header\n#include_next <{HEADER}>\n"));
            maker.tree.insert(format!("{OUTPUT_FOLDER}/{HEADER}"), next);
            Some(maker)
        }
        Kind::Header => None,
        Kind::Classes => {
            language.flags = vec![format!("-J-XX:ArchiveClassesAtExit={OUTPUT_FOLDER}/{ARCHIVE}")];
            Some(Project::of_text(&language, include_str!("Usual.java")))
        }
    }
}

/// Nothing but comments may come before the header, wherever it is named.
fn can_use_header(Project { language, tree, sources, .. }: &Project) -> bool {
    let mut users = tree.iter().filter(|(_, file)| file.text().contains(HEADER)).peekable();
    users.peek().is_some()
        && users.all(|(name, file)| {
            sources.contains(name)
                && STARTS_WITH_HEADER.is_match(&lexer::spaced(file.text(), Syntax::C))
        })
        && !tree.keys().any(|name| name.contains("bits/"))
        && language.flags.iter().all(|flag| PLAIN_FLAG.is_match(flag))
}

enum State {
    /// This many builds of this run have gone without it.
    Missed(usize),
    /// Another worker is making it, or it cannot be made.
    Unavailable,
    Ready(Arc<HeadStart>),
}

/// Decides when one is worth making, so that a single build never pays for it.
#[derive(Default)]
pub struct HeadStarts {
    states: Mutex<HashMap<Digest, State>>,
    expects_many: AtomicBool,
}

impl HeadStarts {
    pub fn expect(&self, builds: usize) {
        self.expects_many.store(builds > PAYS_OFF_AT, Relaxed);
    }

    /// The head start that `make` stores under `key`. It is made in a run with many builds, or
    /// where an earlier run went without it. Meanwhile, other workers go on without it.
    pub fn get(
        &self,
        store: &Store,
        kind: Kind,
        key: Digest,
        make: &dyn Fn() -> Result<Result<Folder, ()>>,
    ) -> Option<Arc<HeadStart>> {
        let lock = || sync::lock(&self.states);
        let mut states = lock();
        let missed = match states.get(&key) {
            Some(State::Ready(ready)) => return Some(Arc::clone(ready)),
            Some(State::Unavailable) => return None,
            Some(State::Missed(builds)) => *builds,
            None => 0,
        };
        let found = store.find_folder(key);
        let is_due = found.is_some()
            || self.expects_many.load(Relaxed)
            || missed + 1 >= PAYS_OFF_AT
            || (missed == 0 && was_wanted(store, key));
        states.insert(key, if is_due { State::Unavailable } else { State::Missed(missed + 1) });
        drop(states);
        let made = || {
            (is_due && store::has_room(head_start_size(kind)))
                .then(|| store.folder(key, make))?
                .ok()
        };
        let entry = found.or_else(made)?.ok()?;
        let (option, path) = match kind {
            Kind::Header => ("-I", entry.files.clone()),
            Kind::Classes => ("-J-XX:SharedArchiveFile=", entry.files.join(ARCHIVE)),
        };
        let mut arg = OsString::from(option);
        arg.push(path);
        let ready = Arc::new(HeadStart { entry, arg });
        lock().insert(key, State::Ready(Arc::clone(&ready)));
        Some(ready)
    }
}

/// Whether an earlier run left the mark that this one now leaves.
fn was_wanted(store: &Store, key: Digest) -> bool {
    let mark = store.remember(Digest::of((key, "wanted")), || Ok(()), |()| true);
    mark.is_ok_and(|mark| mark.is_reused)
}

/// Returns about how many bytes a head start takes in the cache.
fn head_start_size(kind: Kind) -> u64 {
    match kind {
        Kind::Header => 128 * MIB,
        Kind::Classes => 16 * MIB,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::languages::Languages;

    #[test]
    fn the_header_is_precompiled_only_where_nothing_can_change_it() {
        let is_used = |start: &str, flag: &str| {
            let mut language = Languages::default().named("cpp").unwrap().clone();
            language.flags.push(flag.to_owned());
            head_start_project(&Project::of_text(&language, &format!("{start}\nint main() {{}}")))
                .is_some()
        };
        let include = "#include <bits/stdc++.h>";
        for start in [include, "// me\n/* */ #include<bits/stdc++.h>", "#include \"bits/stdc++.h\""]
        {
            assert!(is_used(start, "-DLOCAL"), "{start}");
        }
        for before in ["#define NDEBUG\n", "#pragma GCC target(\"avx2\")\n", "#if 0\n", "// "] {
            assert!(!is_used(&format!("{before}{include}"), "-O2"), "{before}");
        }
        for flag in ["-I.", "-include", "-Wp,-I.", "@flags", "--sysroot=/", "-stdlib=libc++"] {
            assert!(!is_used(include, flag), "{flag}");
        }
    }
}
