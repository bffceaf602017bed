//! Sees through the stand-ins of version managers, which are slow and need the user's home.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use super::is_executable;
use crate::base::files;
use crate::program::digest::Digest;
use crate::program::{cache_dir, executable};

const PATIENCE: Duration = Duration::from_secs(60);
/// In case a manager chooses by something that the key does not cover.
const REMEMBERED_FOR: Duration = Duration::from_secs(24 * 60 * 60);
const RUSTUP_PROXIES: [&str; 3] = ["rustc", "cargo", "rustdoc"];
const VARIABLE_PREFIXES: [&str; 8] =
    ["PYENV_", "RUSTUP_", "ASDF_", "MISE_", "VOLTA_", "NODENV_", "RBENV_", "JENV_"];
const VERSION_FILES: [&str; 8] = [
    ".python-version",
    ".node-version",
    ".ruby-version",
    ".java-version",
    ".go-version",
    ".tool-versions",
    "mise.toml",
    ".mise.toml",
];

/// A command that prints where the real executable is.
struct Question {
    program: PathBuf,
    args: Vec<String>,
    /// Leads from what is printed to the executable.
    below: Option<&'static str>,
}

/// The executable that `path`, whose links lead to `real`, would end up running.
pub fn resolve(path: &Path, real: &Path) -> Result<PathBuf, String> {
    let Some(question) = question(path, real) else { return Ok(path.to_owned()) };
    let memo = cache_dir().join("tools").join(key(path));
    if let Some(known) = recall(&memo) {
        return Ok(known);
    }
    let answer =
        ask(&question).map_err(|why| format!("{} does not work: {why}", path.display()))?;
    // Forgetting only costs time.
    let _ = files::create_folder(&cache_dir().join("tools"))
        .and_then(|()| files::write(&memo, answer.as_os_str().as_encoded_bytes()));
    forget_old(&memo);
    Ok(answer)
}

fn question(path: &Path, real: &Path) -> Option<Question> {
    let name = path.file_name()?.to_str()?;
    let manager = manager(path, real, name);
    let own: Option<(&[&str], _)> =
        match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" => Some((&["-E", "-c", "import sys; print(sys.executable)"], None)),
            "node" | "nodejs" => Some((&["-p", "process.execPath"], None)),
            "rustc" => Some((&["--print", "sysroot"], Some("bin/rustc"))),
            "go" => Some((&["env", "GOROOT"], Some("bin/go"))),
            _ => None,
        };
    let Some((args, below)) = own else {
        let args = vec!["which".to_owned(), name.to_owned()];
        return Some(Question { program: manager?, args, below: None });
    };
    let stands_in =
        manager.is_some() || real.ends_with("snap") || executable::head(real).starts_with(b"#!");
    let args = args.iter().map(|&arg| arg.to_owned()).collect();
    stands_in.then(|| Question { program: path.to_owned(), args, below })
}

/// The version manager that `path` belongs to. Each of them answers `which NAME`.
fn manager(path: &Path, real: &Path, name: &str) -> Option<PathBuf> {
    if RUSTUP_PROXIES.contains(&name) {
        let rustup = path.with_file_name("rustup");
        // A proxy is a link to rustup, of either kind, or a copy of it.
        let size = |path: &Path| fs::metadata(path).ok().map(|file| file.len());
        if size(&rustup) == size(real) {
            return Some(rustup);
        }
    }
    if real.ends_with("volta-shim") {
        return Some(real.with_file_name("volta"));
    }
    let root = path.parent().filter(|folder| folder.ends_with("shims"))?.parent()?;
    let manager = root.file_name()?.to_str()?.trim_start_matches('.');
    Some(root.join("bin").join(manager))
        .filter(|path| is_executable(path))
        .or_else(|| which::which(manager).ok())
}

/// Covers what managers choose a version by.
fn key(path: &Path) -> String {
    let mut digest = Digest::default();
    digest.value(path).stamp(path);
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if name == "PATH" || name == "HOME" || VARIABLE_PREFIXES.iter().any(|p| name.starts_with(p))
        {
            digest.value((name, value));
        }
    }
    let home = env::home_dir().unwrap_or_default();
    let here = env::current_dir().unwrap_or_default();
    let local = here
        .ancestors()
        .chain([&*home])
        .flat_map(|folder| VERSION_FILES.map(|name| folder.join(name)));
    let global = [
        path.with_file_name("../version"),
        env::var_os("RUSTUP_HOME")
            .map_or(home.join(".rustup"), PathBuf::from)
            .join("settings.toml"),
        home.join(".config/mise/config.toml"),
        home.join(".volta/tools/user/platform.json"),
    ];
    for file in local.chain(global).filter(|file| file.is_file()) {
        digest.value(&file).content(&file);
    }
    digest.finish()
}

fn is_recent(memo: &Path) -> bool {
    let age = fs::metadata(memo).ok().and_then(|file| file.modified().ok()?.elapsed().ok());
    age.is_some_and(|age| age < REMEMBERED_FOR)
}

fn recall(memo: &Path) -> Option<PathBuf> {
    let known = PathBuf::from(fs::read_to_string(memo).ok()?);
    (is_recent(memo) && is_executable(&known)).then_some(known)
}

fn forget_old(beside: &Path) {
    let memos = beside.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    for memo in memos.map(|memo| memo.path()) {
        let is_memo =
            memo.file_name().map(|name| name.len()) == beside.file_name().map(|name| name.len());
        if is_memo && !is_recent(&memo) {
            let _ = fs::remove_file(memo);
        }
    }
}

/// Runs outside the sandbox, since it is the user's own tool and needs the user's settings.
fn ask(question: &Question) -> Result<PathBuf, String> {
    let mut command = Command::new(&question.program);
    command.args(&question.args).env("RUSTUP_AUTO_INSTALL", "0").env("GOTOOLCHAIN", "local");
    // A rust-toolchain.toml in a stranger's folder can name any program as the compiler.
    if ["rustc", "rustup"].iter().any(|name| question.program.ends_with(name)) {
        command.current_dir("/");
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| error.to_string())?;
    let started = Instant::now();
    while child.try_wait().map_err(|error| error.to_string())?.is_none() {
        if started.elapsed() > PATIENCE || crate::base::interrupt::requested() {
            let _ = child.kill().and_then(|()| child.wait());
            return Err("it gave no answer".to_owned());
        }
        thread::sleep(Duration::from_millis(2));
    }
    let printed = first_line(child.stdout.take());
    let answer =
        question.below.map_or(PathBuf::from(&printed), |below| Path::new(&printed).join(below));
    if answer.is_absolute() && is_executable(&answer) {
        Ok(answer)
    } else {
        Err(first_line(child.stderr.take()))
    }
}

fn first_line(stream: Option<impl Read>) -> String {
    let mut line = String::new();
    if let Some(stream) = stream {
        let _ = std::io::BufRead::read_line(&mut std::io::BufReader::new(stream), &mut line);
    }
    line.trim().to_owned()
}
