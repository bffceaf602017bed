//! The folder that the benchmarks work in, and the programs built in it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        for source in ["solutions/bfs.c", "benches/speed/bare.c", "benches/speed/lines.c"] {
            let name = source.rsplit('/').next().unwrap();
            fs::copy(format!("{ROOT}/{source}"), bench.path(name)).unwrap();
            bench.run(&format!("gcc -O2 {name} -o {}", name.trim_end_matches(".c")));
        }
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A command whose words are separated by spaces. `minos` is the one being measured.
    pub fn command(&self, words: &str) -> Command {
        let mut words = words.split(' ');
        let program = match words.next().unwrap() {
            "minos" => env!("CARGO_BIN_EXE_minos").into(),
            local if local.starts_with("./") => self.path(local),
            other => PathBuf::from(other),
        };
        let mut command = Command::new(program);
        command.args(words).current_dir(self.0.path()).env("MINOS_CACHE_DIR", self.path("cache"));
        // Cargo's long library path would slow every launch outside the sandbox.
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command("bash -c");
        command.arg(script).env("MINOS", env!("CARGO_BIN_EXE_minos"));
        command
    }

    pub fn run(&self, script: &str) {
        assert!(self.shell(script).stdout(Stdio::null()).status().unwrap().success(), "{script}");
    }

    /// The bare loop over the cases in `folder`.
    pub fn bare(&self, folder: &str) -> Command {
        let files = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        let mut command = self.command("./bare ./bfs");
        command
            .args(files.filter(|path| path.extension().is_some_and(|extension| extension == "in")));
        command
    }
}
