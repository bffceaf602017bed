//! The `--report` flag, and sending a result to each place that it names.
//!
//! An earlier run's reports must not speak for this one. Each is replaced before anything else is
//! done, even before the command line is checked, so that a mistyped flag, a signal or a full disk
//! cannot leave an old pass in place.

use std::env;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::ValueEnum;

use super::Terminal;
use super::terminal::unless_closed;
use crate::base::digest::{Digest, Hasher};
use crate::base::files::{self, AtomicFile, Guard};
use crate::base::units::MIB;
use crate::problem::Problem;
use crate::program::{Role, Source};
use crate::report::{self, Format, Report, github};
use crate::result::{Context, Judgement, Run};

/// GitHub drops a step's whole summary above this size.
const LARGEST_SUMMARY: u64 = MIB;

#[derive(clap::Args)]
#[group(skip)]
pub struct ReportFlags {
    /// Write a report: json, junit, html, markdown, github, csv or gradescope. Repeatable. With no
    /// PATH it alone goes to standard output
    #[arg(long = "report", value_name = "FORMAT[=PATH]", value_parser = Target::parse)]
    targets: Vec<Target>,
}

#[derive(Clone)]
pub struct Target {
    format: Format,
    /// `None` is standard output.
    pub path: Option<PathBuf>,
}

impl Target {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, path) = text.split_once('=').unwrap_or((text, "-"));
        let format = Format::from_str(name, true).map_err(|_| {
            let all = Vec::from_iter(Format::value_variants().iter().map(Format::to_string));
            format!("write FORMAT or FORMAT=PATH, with one of {}", all.join(", "))
        })?;
        match path {
            "" => Err("give a path after `=`, or leave `=` out for standard output".to_owned()),
            "-" | "/dev/stdout" => Ok(Self { format, path: None }),
            // No shell expands a tilde in the middle of a word.
            _ => match (path.strip_prefix("~/"), env::home_dir()) {
                (Some(below), Some(home)) => Ok(Self { format, path: Some(home.join(below)) }),
                _ => Ok(Self { format, path: Some(path.into()) }),
            },
        }
    }

    fn goes_to(&self, file: &Path) -> bool {
        Guard::new("--report", &self.path).protect(file, "").is_err()
    }

    pub fn send<T: Report>(&self, result: &T) -> Result<()> {
        let render = |out: &mut dyn Write| {
            result.write(self.format, out)?;
            anyhow::Ok(out.flush()?)
        };
        match &self.path {
            None => render(&mut BufWriter::new(UntilClosed)),
            Some(path) if is_stream(path) => {
                let cannot_write = || format!("cannot write {}", path.display());
                let stream = File::options().append(true).open(path).with_context(cannot_write)?;
                render(&mut BufWriter::new(stream)).with_context(cannot_write)
            }
            Some(path) => {
                let mut file = AtomicFile::create(path)?;
                render(&mut file)?;
                file.commit()
            }
        }
    }
}

impl ReportFlags {
    /// Fails on a format that `T` lacks or a path that cannot be written. Call it before the work.
    pub fn check<T: Report>(&self) -> Result<()> {
        let mut places = Vec::new();
        for Target { format, path } in &self.targets {
            let is_known = T::HAS_ALL_FORMATS || *format == Format::Json;
            ensure!(is_known, "a {} result has no {format} report; choose from json", T::NAME);
            let place = match path {
                Some(path) if is_stream(path) => continue,
                Some(path) => Some(probe(path)?),
                None => None,
            };
            ensure!(
                !places.contains(&place),
                "two reports would go to {}; give each its own, as in --report {format}=PATH",
                path.as_deref().map_or("standard output".to_owned(), files::shown)
            );
            places.push(place);
        }
        Ok(())
    }

    /// The real paths of the files that reports go to.
    pub fn files(&self) -> Vec<PathBuf> {
        self.targets.iter().filter_map(|target| probe(target.path.as_ref()?).ok()).collect()
    }

    pub fn guard(&self) -> Guard {
        Guard::new("--report", self.files())
    }

    /// The JSON reports that go to `file`, and all the others.
    pub fn split_off_json(&self, file: Option<&Path>) -> (Self, Self) {
        let (there, others) = self.targets.iter().cloned().partition(|target| {
            target.format == Format::Json && file.is_some_and(|file| target.goes_to(file))
        });
        (Self { targets: there }, Self { targets: others })
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// Writes every report, and prints nothing else.
    pub fn write<T: Report>(&self, result: &T) -> Result<()> {
        self.targets.iter().map(|target| target.send(result)).fold(Ok(()), Result::and)
    }

    /// Whether a report has standard output to itself.
    pub fn takes_stdout(&self) -> bool {
        self.targets.iter().any(|target| target.path.is_none())
    }

    /// Writes every report, and prints `styled` unless one of them has standard output. One that
    /// fails does not cost the others.
    pub fn emit<T: Report>(
        &self,
        terminal: &Terminal,
        result: &T,
        styled: impl FnOnce() -> String,
    ) -> Result<()> {
        let printed = if self.takes_stdout() { Ok(()) } else { terminal.print(&styled()) };
        printed.and(self.write(result)).and(self.tell_github(terminal, result))
    }

    fn tell_github<T: Report>(&self, terminal: &Terminal, result: &T) -> Result<()> {
        let asked = self.targets.iter().any(|target| target.format == Format::Github);
        if !T::HAS_ALL_FORMATS || !(asked || github::is_here()) {
            return Ok(());
        }
        if !asked && self.takes_stdout() {
            // The runner reads commands from both streams.
            result.write(Format::Github, &mut io::stderr().lock())?;
        } else if !asked {
            Target { format: Format::Github, path: None }.send(result)?;
        }
        let summary = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
        // The summary is an extra, which must not turn the result into another.
        if let Some(Err(error)) = summary.map(|path| append_summary(result, Path::new(&path))) {
            terminal.warn(&format!("no step summary was written: {error:#}"));
        }
        Ok(())
    }
}

/// A pipe, device or open descriptor, which is written in place.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path == Path::new("/dev/stderr")
        || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// Proves that a file can be written, and returns the one name that all its spellings share.
fn probe(path: &Path) -> Result<PathBuf> {
    let name = path.file_name().filter(|_| !path.to_string_lossy().ends_with('/'));
    let name = name.with_context(|| {
        format!("cannot write {}: it names a folder; give a file's name", path.display())
    })?;
    drop(AtomicFile::create(path)?);
    let in_real_folder = |_| fs::canonicalize(path.with_file_name(".")).map(|real| real.join(name));
    Ok(fs::canonicalize(path).or_else(in_real_folder)?)
}

fn append_summary<T: Report>(result: &T, path: &Path) -> Result<()> {
    let mut markdown = b"\n".to_vec();
    result.write(Format::Markdown, &mut markdown)?;
    let cannot_write = || format!("cannot write {}", path.display());
    let mut file =
        File::options().append(true).create(true).open(path).with_context(cannot_write)?;
    ensure!(
        file.metadata()?.len() + markdown.len() as u64 <= LARGEST_SUMMARY,
        "it would pass GitHub's limit of 1 MiB a step; split the step"
    );
    file.write_all(&markdown).with_context(cannot_write)
}

/// Standard output, which swallows what is written once its reader has gone.
struct UntilClosed;

impl Write for UntilClosed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write_all(bytes)).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush()).map_err(io::Error::other)
    }
}

const UNFINISHED: &str = "minos started, and did not finish; run it again";
/// Enough of a file to tell whether minos wrote it.
const HEAD: u64 = 16 << 10;

/// The reports that were replaced, each with the stamp of what took its place.
pub struct StaleReports(Vec<(Target, Digest)>);

impl StaleReports {
    /// Replaces each earlier report that the command line asks for again. One that another
    /// argument names is an input, such as the baseline, and stays.
    pub fn replace() -> Self {
        let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let mut words = words.take_while(|word| word != "--");
        let (mut targets, mut others) = (Vec::new(), Vec::<PathBuf>::new());
        while let Some(word) = words.next() {
            match word.split_once('=').filter(|(flag, _)| flag.starts_with("--")) {
                None if word == "--report" => targets.extend(words.next()),
                Some(("--report", target)) => targets.push(target.to_owned()),
                Some((_, value)) => others.push(value.into()),
                None => others.push(word.into()),
            }
        }
        let is_stale = |path: &Path| {
            let guard = Guard::new("--report", [path]);
            let is_input = |other: &PathBuf| other.is_file() && guard.protect(other, "").is_err();
            holds_report(path) && !others.iter().any(is_input)
        };
        let targets = targets.iter().flat_map(|target| Target::parse(target));
        let stale = targets.filter(|target| target.path.as_deref().is_some_and(is_stale));
        Self(stale.map(|target| (target.clone(), replace(&target, UNFINISHED))).collect())
    }

    /// Puts `error` in each report that this run has not written since.
    pub fn explain(&self, error: &str) {
        for (target, _) in self.0.iter().filter(|(target, left)| stamp(target) == *left) {
            replace(target, error);
        }
    }
}

fn holds_report(path: &Path) -> bool {
    let mut head = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_ok()
        && report::is_own(&String::from_utf8_lossy(&head))
}

fn replace(target: &Target, reason: &str) -> Digest {
    let run = Run { context: Context::default(), judgement: Judgement::impossible(reason.into()) };
    if let (Err(_), Some(path)) = (target.send(&run), &target.path) {
        // Emptying a file needs no room on the disk, and no right to write in its folder.
        let _ = fs::write(path, "").or_else(|_| fs::remove_file(path));
    }
    stamp(target)
}

fn stamp(target: &Target) -> Digest {
    Hasher::default().stamp(target.path.as_deref().unwrap_or(Path::new(""))).digest()
}

/// Fails where an output of `guard` is in one of the `judged` programs or a part of the problem.
pub fn protect_inputs<'a>(
    guard: &Guard,
    problem: &'a Problem,
    judged: impl IntoIterator<Item = &'a Source>,
) -> Result<()> {
    let existing = guard.only(|path| path.exists());
    if existing.is_empty() {
        return Ok(());
    }
    // In a program's folder only source counts, since an earlier report may lie there.
    let sources = existing.only(|path| problem.languages.of_file(path).is_some());
    let judged = judged.into_iter().map(|source| (source, Role::Submission));
    for (source, role) in judged.chain(problem.own_programs().map(|tool| (tool, Role::Tool))) {
        let what = format!("a file of {}", source.name());
        for path in source.origins(&problem.languages, role) {
            if path.is_dir() { &sources } else { &existing }.protect(&path, &what)?;
        }
    }
    let statements = problem.about.statements.iter().map(|statement| &statement.path);
    for file in problem.config_file.iter().chain(&problem.set_file).chain(statements) {
        existing.protect(file, "a file of the problem")?;
    }
    // A fault in the case folder is reported by whoever needs the cases.
    for case in problem.cases().unwrap_or_default() {
        let what = format!("a file of the case {}", case.id);
        case.files().try_for_each(|file| existing.protect(file, &what))?;
    }
    Ok(())
}
