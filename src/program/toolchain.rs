//! Finds compilers and interpreters, and the files that each needs to read: enough to run, and
//! nothing private. It sees through the shims of version managers, which are slow and need the
//! user's home.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::executable::{self, is_executable};
use crate::base::digest::{Digest, Hasher};
use crate::base::files::entries;
use crate::base::sync::Memo;
use crate::base::text::paths::{self, unversioned};
use crate::base::units::{GIB, Limits, MIB};
use crate::runner::{Access, Command, Request, Runner, SandboxMode};

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// These stand in for a compiler, and need a cache of their own that the sandbox would deny.
const COMPILER_CACHES: [&str; 2] = ["ccache", "sccache"];

/// A real executable, not a version manager's stand-in.
#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    /// What it needs beyond the system's folders, and those of them that hold its packages.
    pub read: Vec<PathBuf>,
    /// Changes when it is upgraded, or a header is installed for it.
    pub stamp: Digest,
    /// The file that `path` leads to.
    real: PathBuf,
}

impl Tool {
    /// Only a name such as `x86_64-linux-gnu-gcc-12` is sure, since a plain `gcc` may be Clang or a script.
    pub fn is_gcc(&self) -> bool {
        let is_native = self.real.to_string_lossy().contains("-linux-");
        is_native && ["-gcc", "-g++"].iter().any(|name| family_of(&self.real).ends_with(name))
    }
}

/// Looks each name up once.
pub struct Tools {
    /// No folder that holds one of these is granted whole.
    private: Vec<PathBuf>,
    found: Memo<String, Result<Tool, String>>,
}

impl Tools {
    pub fn new(private: Vec<PathBuf>) -> Self {
        Self { private, found: Memo::default() }
    }

    /// Finds a name on the caller's `PATH`, or takes a path as it is.
    pub fn find(&self, name: &str) -> Result<Tool, String> {
        self.found.get(name.to_owned(), || self.search(name))
    }

    /// Prefers the `name` that was installed with `other`, as a JDK's `java` with its `javac`.
    pub fn find_beside(&self, name: &str, other: &Tool) -> Result<Tool, String> {
        let sibling = other.real.with_file_name(name);
        let is_other = !name.contains('/') && !other.path.ends_with(name);
        if is_other && is_executable(&sibling) && !in_system_path(&sibling) {
            Ok(self.at(sibling))
        } else {
            self.find(name)
        }
    }

    pub fn at(&self, path: PathBuf) -> Tool {
        let path = without_dots(&path).unwrap_or(path);
        let (real, mut hasher) = (fs::canonicalize(&path).unwrap_or_default(), Hasher::default());
        hasher.value(&real).stamp(&path);
        for folder in header_folders(&path) {
            hasher.stamp(&folder);
        }
        let mut read = needed_by(&path, &self.private);
        read.extend(system_packages(&path, &real));
        Tool { read, path, real, stamp: hasher.digest() }
    }

    /// The user's own programs on the `PATH` that are `named`, and those that come before a system
    /// program of their name, which would otherwise run in their place. Granting them all would mean
    /// asking each shim for its toolchain, which takes a quarter of a second.
    pub fn own_programs(&self, named: &BTreeSet<&str>) -> Vec<Tool> {
        let (folders, mut tools) = (caller_path(true), Vec::new());
        for (place, folder) in folders.iter().enumerate().filter(|(_, it)| !is_system(it)) {
            for path in entries(folder) {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let is_named = named.contains(&*name);
                let is_first =
                    || !folders[..place].iter().any(|other| is_executable(&other.join(&*name)));
                if (is_named || in_system(&name).is_some()) && is_executable(&path) && is_first() {
                    let resolved = is_named.then(|| self.find(&path.to_string_lossy()).ok());
                    tools.push(resolved.flatten().unwrap_or_else(|| self.at(path)));
                }
            }
        }
        tools
    }

    fn search(&self, name: &str) -> Result<Tool, String> {
        // A relative entry would let a program's own folder supply the compiler.
        let folders = env::join_paths(caller_path(false)).ok();
        let here = env::current_dir().unwrap_or_default();
        let mut broken = None;
        for path in which::which_in_all(name, folders, here).into_iter().flatten() {
            let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
            if COMPILER_CACHES.iter().any(|cache| real.ends_with(cache) && !path.ends_with(cache)) {
                continue;
            }
            match resolve_shim(&path, &real) {
                Ok(path) => return Ok(self.at(path)),
                Err(why) => broken = broken.or(Some(why)),
            }
        }
        Err(broken.unwrap_or_else(|| format!("`{name}` is not installed, or not on the PATH")))
    }
}

/// The folders of the caller's `PATH`, each as an absolute path.
fn caller_path(with_relative: bool) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| SYSTEM_PATH.join(":").into());
    let folders = env::split_paths(&path).filter(|folder| with_relative || folder.is_absolute());
    let absolute = |folder: PathBuf| match folder.is_absolute() {
        true => without_dots(&folder),
        false => fs::canonicalize(Path::new(".").join(folder)).ok(),
    };
    folders.filter_map(absolute).collect()
}

/// Resolves `path` up to its last `..`, since a tool and its grants go by the folders above it.
/// Later links stay, as a virtual environment needs.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let Some(dots) = path.ancestors().find(|above| above.ends_with("..")) else {
        return Some(path.components().collect());
    };
    Some(fs::canonicalize(dots).ok()?.join(path.strip_prefix(dots).ok()?).components().collect())
}

/// Finds a command's first word on the caller's `PATH` as a shell would, relative entries and all.
pub fn on_relative_path(name: &str) -> Option<PathBuf> {
    let found = which::which_in(name, env::join_paths(caller_path(true)).ok(), "/").ok()?;
    (!caller_path(false).iter().any(|folder| found.parent() == Some(folder))).then_some(found)
}

/// Finds a name among the system's own programs.
pub fn in_system(name: &str) -> Option<PathBuf> {
    which::which_in(name, Some(SYSTEM_PATH.join(":")), "/").ok()
}

fn in_system_path(path: &Path) -> bool {
    SYSTEM_PATH.iter().any(|folder| path.parent() == Some(Path::new(folder)))
}

/// All that `tools` need to read.
pub fn read(tools: &[Tool]) -> Vec<PathBuf> {
    let mut read: Vec<_> = tools.iter().flat_map(|tool| tool.read.iter().cloned()).collect();
    read.sort();
    read.dedup();
    read
}

/// A `PATH` on which `tools` are found by name, unless the system's own will do. It keeps the
/// caller's order, after the folders of any tools that a shim has led to.
pub fn path_variable(tools: &[Tool]) -> Option<(OsString, OsString)> {
    let elsewhere = tools.iter().filter(|tool| !in_system_path(&tool.path));
    let own: Vec<&Path> = elsewhere.filter_map(|tool| tool.path.parent()).collect();
    own.first()?;
    let callers = caller_path(true);
    let mut folders: Vec<&Path> = own.clone();
    folders.retain(|folder| !callers.iter().any(|known| known == folder));
    folders.dedup();
    let is_wanted = |folder: &&Path| own.contains(folder) || is_system(folder);
    folders.extend(callers.iter().map(PathBuf::as_path).filter(is_wanted));
    folders.extend(SYSTEM_PATH.map(Path::new));
    Some(("PATH".into(), env::join_paths(folders).ok()?))
}

const SYSTEM: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];
/// Any of these shows that the folder above `bin` holds one installation and nothing else.
const INSTALLATION_MARKS: [&str; 9] = [
    "pyvenv.cfg",
    "conda-meta",
    "lib/rustlib",
    "lib/modules",
    "lib/rt.jar",
    "lib/gcc",
    "lib/clang",
    "pkg/tool",
    "include/node",
];
/// Version managers keep each installation one or two folders below one of these.
const INSTALLATION_PARENTS: [&str; 4] = ["versions", "installs", "toolchains", "candidates"];
const MOST_LINKS: usize = 16;

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}

/// Whether `folder` is a home folder or above one.
pub fn holds_home(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    let homes = ["/home", "/Users"].map(Path::new);
    home.is_some_and(|home| home.starts_with(folder))
        || Path::new("/root").starts_with(folder)
        || homes.iter().any(|&homes| folder == homes || folder.parent() == Some(homes))
}

/// What `executable` needs. No folder that holds one of `private` is given whole.
pub fn needed_by(executable: &Path, private: &[PathBuf]) -> Vec<PathBuf> {
    let mut read = Vec::new();
    for name in names_of(executable).iter().filter(|name| !is_system(name)) {
        if !read.iter().any(|folder| name.starts_with(folder)) && !name.starts_with("/etc") {
            read.extend(around(name, private));
        }
    }
    read
}

/// The folders into which headers are installed for a C compiler. A folder's time changes whenever
/// an installer adds, replaces or removes an entry, which serves where builds cannot be recorded.
fn header_folders(executable: &Path) -> Vec<PathBuf> {
    if !["gcc", "g++", "cc", "c++", "clang", "clang++"].contains(&family_of(executable)) {
        return Vec::new();
    }
    let own = prefixes(executable).map(|prefix| prefix.join("include"));
    own.chain(entries("/usr/local/include")).collect()
}

/// The system's folders into which pip installs. Any program may read them, and naming them lets
/// the store notice a change there.
fn system_packages(executable: &Path, real: &Path) -> Vec<PathBuf> {
    let is_python = ["python", "pypy"].contains(&family_of(executable));
    let real = Some(real).filter(|real| is_python && is_system(real));
    let libraries = real.iter().flat_map(|real| prefixes(real)).map(|prefix| prefix.join("lib"));
    let versions = libraries.flat_map(entries).filter(|folder| family_of(folder).starts_with("py"));
    let packages = versions
        .flat_map(|folder| ["site-packages", "dist-packages"].map(|name| folder.join(name)));
    packages.filter(|folder| folder.is_dir()).collect()
}

/// `gcc` for `/usr/bin/gcc-12`.
fn family_of(path: &Path) -> &str {
    paths::unversioned(path.file_name().and_then(|name| name.to_str()).unwrap_or_default())
        .trim_end_matches('-')
}

fn prefixes(executable: &Path) -> impl Iterator<Item = &Path> {
    prefix_of(executable).into_iter().chain([Path::new("/usr/local")])
}

/// The path, each link on the way to the real file, and a virtual environment's base.
fn names_of(executable: &Path) -> Vec<PathBuf> {
    let follow =
        |link: &PathBuf| Some(paths::normal(&link.parent()?.join(fs::read_link(link).ok()?)));
    let mut names: Vec<_> =
        std::iter::successors(Some(executable.to_owned()), follow).take(MOST_LINKS).collect();
    names.extend(fs::canonicalize(executable));
    if let Some(prefix) = prefix_of(executable).filter(|prefix| !is_system(prefix))
        && let Ok(settings) = fs::read_to_string(prefix.join("pyvenv.cfg"))
        && let Some(base) = settings.lines().find_map(|line| line.strip_prefix("home = "))
    {
        names.extend(fs::canonicalize(Path::new(base.trim()).join("python3")));
    }
    names.dedup();
    names
}

fn prefix_of(executable: &Path) -> Option<&Path> {
    executable.parent().filter(|folder| folder.ends_with("bin"))?.parent()
}

fn around(executable: &Path, private: &[PathBuf]) -> Vec<PathBuf> {
    // Packages of these two managers load libraries from one another.
    if executable.starts_with("/nix/store") {
        return vec!["/nix/store".into()];
    }
    if let Some(cellar) = executable.ancestors().find(|folder| folder.ends_with("Cellar")) {
        return ["Cellar", "opt", "lib"].map(|name| cellar.with_file_name(name)).into();
    }
    let mut read = vec![executable.to_owned()];
    let Some(prefix) = prefix_of(executable) else { return read };
    let real = fs::canonicalize(prefix).unwrap_or_else(|_| prefix.to_owned());
    let shared = holds_home(&real)
        || real.ends_with(".local")
        || private.iter().any(|path| path.starts_with(&real))
        || std::env::current_dir().is_ok_and(|here| here.starts_with(&real));
    if !shared && is_installation(&real) {
        return vec![prefix.to_owned()];
    }
    read.extend(Some(prefix.join("pyvenv.cfg")).filter(|settings| settings.exists()));
    read.extend(libraries(prefix, executable));
    read
}

fn is_installation(prefix: &Path) -> bool {
    let is_parent = |folder: &Path| INSTALLATION_PARENTS.iter().any(|name| folder.ends_with(name));
    INSTALLATION_MARKS.iter().any(|mark| prefix.join(mark).exists())
        || prefix.ancestors().skip(1).take(2).any(is_parent)
        || prefix.parent() == Some(Path::new("/opt"))
}

/// Of a prefix that holds other things too, returns the shared libraries and what is named after
/// the tool.
fn libraries(prefix: &Path, executable: &Path) -> Vec<PathBuf> {
    let name = executable.file_name().unwrap_or_default().to_string_lossy();
    let stem = match name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c)) {
        "g++" | "cc" | "c++" => "gcc",
        "rustc" => "rustlib",
        "" => &name,
        stem => stem,
    };
    let belongs = |item: &fs::DirEntry| {
        let name = item.file_name().to_string_lossy().into_owned();
        name.starts_with(stem)
            || (name.starts_with("lib") && name.contains(".so"))
            || (stem == "gcc" && name == "c++")
    };
    let folders = ["lib", "lib64", "libexec", "include"].map(|folder| prefix.join(folder));
    let items = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    items.filter(belongs).map(|item| item.path()).collect()
}

const LIMITS: Limits = Limits { time: Duration::from_secs(30), memory: 4 * GIB, output: MIB };
const RUSTUP_PROXIES: [&str; 3] = ["rustc", "cargo", "rustdoc"];

/// The executable that `path`, whose links lead to `real`, would end up running.
fn resolve_shim(path: &Path, real: &Path) -> Result<PathBuf, String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let manager = manager(path, real, &name);
    let stands_in =
        manager.is_some() || real.ends_with("snap") || executable::head(real).starts_with(b"#!");
    let answer = match (unversioned(&name), manager) {
        _ if !stands_in => return Ok(path.to_owned()),
        // Loading `site` may take most of the start, and does not change the answer.
        ("python" | "pypy", _) => {
            ask(path, &["-E", "-S", "-c", "import sys; print(sys.executable)"], None)
        }
        ("node" | "nodejs", _) => ask(path, &["-p", "process.execPath"], None),
        ("rustc", _) => ask(path, &["--print", "sysroot"], Some("bin/rustc")),
        ("go", _) => ask(path, &["env", "GOROOT"], Some("bin/go")),
        (_, Some(manager)) => ask(&manager, &["which", &name], None),
        (_, None) => return Ok(path.to_owned()),
    };
    answer.map_err(|why| format!("{} does not work: {why:#}", path.display()))
}

/// The version manager that `path` belongs to. Each of them answers `which NAME`.
fn manager(path: &Path, real: &Path, name: &str) -> Option<PathBuf> {
    let rustup = path.with_file_name("rustup");
    // A proxy is a link to rustup, of either kind, or a copy of it.
    let size = |path: &Path| fs::metadata(path).ok().map(|file| file.len());
    if RUSTUP_PROXIES.contains(&name) && size(&rustup) == size(real) {
        return Some(rustup);
    }
    if real.ends_with("volta-shim") {
        return Some(real.with_file_name("volta"));
    }
    let root = path.parent().filter(|folder| folder.ends_with("shims"))?.parent()?;
    let manager = root.file_name()?.to_str()?.trim_start_matches('.');
    which::which(root.join("bin").join(manager)).or_else(|_| which::which(manager)).ok()
}

/// Runs a command that prints the executable's path, or the folder that it lies `below`. It runs
/// with no sandbox and in the user's folder, since it is the user's own and needs their settings.
fn ask(program: &Path, args: &[&str], below: Option<&str>) -> Result<PathBuf> {
    // A rust-toolchain.toml in a stranger's folder can name any program as the compiler.
    let is_rust = ["rustc", "rustup"].iter().any(|name| program.ends_with(name));
    let folder = if is_rust { "/".into() } else { env::current_dir()? };
    let start = ["-c".into(), r#"cd "$0" && exec "$@""#.into(), folder.into(), program.into()];
    let env = [("RUSTUP_AUTO_INSTALL", "0"), ("GOTOOLCHAIN", "local")];
    let command = Command {
        program: "/bin/sh".into(),
        args: start.into_iter().chain(args.iter().map(OsString::from)).collect(),
        env: env.map(|(name, value)| (name.into(), value.into())).into(),
        ..Command::default()
    };
    let runner = Runner::new(Some(1), SandboxMode::Off)?;
    let access = Access { scratch: MIB, ..Access::default() };
    let (outcome, printed) = runner
        .cell(Request { command, bounds: (&LIMITS).into(), access: access.into() })?
        .capture()?;
    let first_line = |bytes| String::from_utf8_lossy(bytes).lines().next().map(str::to_owned);
    let mut answer = PathBuf::from(first_line(&printed).unwrap_or_default());
    answer.extend(below);
    ensure!(
        answer.is_absolute() && is_executable(&answer),
        first_line(&outcome.stderr_head).unwrap_or_else(|| outcome.describe(&LIMITS))
    );
    Ok(answer)
}
