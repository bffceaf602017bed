//! What the tests share: a scratch folder to run the real binary in, and checks on its output.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const MINOS: &str = env!("CARGO_BIN_EXE_minos");

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether `tool` is installed. If not, says that the test skipped, or with `CI=true` fails it.
pub fn have(tool: &str) -> bool {
    which::which(tool).is_ok() || skip(&format!("{tool} is not installed"))
}

/// Says that a test skipped and returns false, or with `CI=true` fails it.
pub fn skip(reason: &str) -> bool {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{reason}");
    // Straight to the stream, since the test harness hides what `eprintln!` prints.
    let line = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
    false
}

/// An empty folder that is removed afterwards.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(tempfile::Builder::new().prefix("minos-test-").tempdir().unwrap())
    }
}

impl Folder {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Writes `cases/ID.in` and `cases/ID.ans`.
    pub fn case(&self, id: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.write(&format!("cases/{id}.in"), input).write(&format!("cases/{id}.ans"), answer)
    }

    /// Copies a file or folder to `name`.
    pub fn copy(&self, from: &Path, name: &str) -> &Self {
        for entry in walkdir::WalkDir::new(from) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                let below = entry.path().strip_prefix(from).unwrap();
                let target: PathBuf = self.path(name).join(below).components().collect();
                fs::create_dir_all(target.parent().unwrap()).unwrap();
                fs::copy(entry.path(), target).unwrap();
            }
        }
        self
    }

    /// The command for `minos ARGS` in this folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = minos_in(self.root());
        command.args(args);
        command
    }

    /// Runs `minos ARGS` in this folder.
    pub fn minos(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(args))
    }
}

/// The minos command in `folder`, with a build cache that the tests share and no sign of CI.
pub fn minos_in(folder: &Path) -> Command {
    let mut command = Command::new(MINOS);
    command
        .current_dir(folder)
        .env("MINOS_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    for name in ["GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "NO_COLOR", "CLICOLOR_FORCE", "CI"] {
        command.env_remove(name);
    }
    command
}

/// A finished run of minos.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: Command) -> Self {
        Self::with_stdin(command, "")
    }

    pub fn with_stdin(command: Command, stdin: impl Into<Vec<u8>>) -> Self {
        assert_cmd::Command::from_std(command).write_stdin(stdin).output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.holds(text), "no {text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.holds(text), "{text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in\n{}\n{}", self.stdout, self.stderr))
    }

    /// Both streams, without what differs between runs and machines.
    pub fn snapshot(&self) -> String {
        let text = format!("{}{}", self.stdout, self.stderr);
        let varying = [
            (r" +[\d.]+ (ms|s|KiB|MiB)\b", " FIGURE"),
            (r"(?m)^( +(slowest|peak memory)) .*$", "$1"),
            (r" +slowest +memory", " slowest memory"),
            (r"sandbox:? +(full|none|partial.*)", "sandbox LEVEL"),
            (r"minos-test-\w+", "FOLDER"),
        ];
        varying.iter().fold(text, |text, (pattern, with)| {
            regex::Regex::new(pattern).unwrap().replace_all(&text, *with).into_owned()
        })
    }

    fn holds(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).expect("standard output is UTF-8"),
            stderr: String::from_utf8(output.stderr).expect("standard error is UTF-8"),
        }
    }
}
