//! `-- COMMAND…`: runs as typed in a fresh folder, so what it names must be found and brought.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::digest::Digest;
use super::executable::{self, Kind};
use super::runnable::{Launch, Program};
use super::toolchain::{self, Tool, Tools};
use super::tree::Unusable;
use super::{Languages, paths};
use crate::base::text;

/// After these, `.` is a folder. Elsewhere it is as likely a pattern or a `jq` filter.
const TAKE_A_FOLDER: [&str; 7] =
    ["-cp", "-classpath", "--class-path", "-I", "python", "python3", "node"];
const SHELL_SYNTAX: &str = ";&|<>()`,";

/// What the words of a command turned out to name.
struct Named<'a> {
    finder: &'a Tools,
    tools: Vec<Tool>,
    read: BTreeSet<PathBuf>,
    /// Those of `read` that a word names.
    own: BTreeSet<PathBuf>,
    links: BTreeMap<PathBuf, PathBuf>,
}

pub fn program(name: String, words: &[OsString], finder: &Tools) -> Result<Program> {
    let (first, args) = words.split_first().context("the command after `--` is empty")?;
    let executable = find_executable(first, finder)?;
    let mut named = Named::new(finder);
    named.tools.push(executable.clone());
    match executable::kind(&executable::head(&executable.path)) {
        Kind::Unusable(what) => bail!(Unusable(format!("{} is {what}", first.display()))),
        Kind::Script(line) => named
            .tools
            .extend(executable::interpreter(&line).and_then(|(name, _)| finder.find(name).ok())),
        Kind::Native | Kind::Other => {}
    }
    let args: Vec<OsString> =
        args.iter().zip(words).map(|(arg, before)| named.argument(arg, before)).collect();

    let mut digest = Digest::default();
    digest.value((words, named.tools.iter().map(|tool| &tool.stamp).collect::<Vec<_>>()));
    for path in &named.read {
        digest.content(path);
    }
    let by_name = &named.tools[usize::from(first.as_encoded_bytes().contains(&b'/'))..];
    let is_covered =
        |name: &Path| name.ancestors().skip(1).any(|folder| named.links.contains_key(folder));
    let links = named.links.iter().filter(|(name, _)| !is_covered(name));
    Ok(Program {
        name,
        language: None,
        time_factor: 1.0,
        fingerprint: digest.finish(),
        read: toolchain::read(&named.tools).into_iter().chain(named.read.iter().cloned()).collect(),
        links: links.map(|(name, target)| (name.clone(), target.clone())).collect(),
        launch: Box::new(Launch {
            path: toolchain::path_variable(by_name),
            ..Launch::literal(executable.path, args)
        }),
        build: None,
    })
}

/// What a command names, but for the system's programs and the languages' own.
pub fn own_paths(words: &[OsString], languages: &Languages) -> Vec<PathBuf> {
    let finder = Tools::new(Vec::new());
    let mut named = Named::new(&finder);
    for (arg, before) in words.iter().skip(1).zip(words) {
        named.argument(arg, before);
    }
    let executable = words.first().and_then(|first| find_executable(first, &finder).ok());
    let tools = executable.into_iter().chain(named.tools).map(|tool| tool.path);
    let known = languages.tool_names();
    let is_toolchain = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.parent().is_some_and(|folder| ["/usr/bin", "/bin"].map(Path::new).contains(&folder))
            || path.is_file()
                && (known.contains(&*name) || known.contains(paths::unversioned(&name)))
    };
    tools.chain(named.own).filter(|path| !is_toolchain(path)).collect()
}

fn find_executable(word: &OsStr, finder: &Tools) -> Result<Tool> {
    let (path, name) = (Path::new(word), word.to_string_lossy());
    if !name.contains('/') {
        let cure = match () {
            () if path.exists() => format!("; write ./{name} for the file here"),
            () if name.contains(' ') => {
                "; there is no shell, so give each word apart or use sh -c".to_owned()
            }
            () => String::new(),
        };
        return finder.find(&name).map_err(|why| anyhow!("cannot run the command: {why}{cure}"));
    }
    let file = fs::metadata(path).with_context(|| format!("cannot run {name}"))?;
    ensure!(
        file.is_file() && toolchain::is_executable(path),
        "cannot run {name}: it is not an executable file; name it without `--` to have it built"
    );
    // Its own name stays, since a virtual environment or a multi-call binary goes by it.
    let folder = fs::canonicalize(path.with_file_name("."))?;
    let path = folder.join(path.file_name().unwrap_or_default());
    Ok(path.to_str().and_then(|path| finder.find(path).ok()).unwrap_or_else(|| finder.at(path)))
}

impl<'a> Named<'a> {
    fn new(finder: &'a Tools) -> Self {
        let (read, own) = Default::default();
        Self { finder, tools: Vec::new(), read, own, links: BTreeMap::new() }
    }

    /// Notes what `arg` names, and returns it as it must be passed.
    fn argument(&mut self, arg: &OsStr, before: &OsStr) -> OsString {
        let before = before.to_string_lossy();
        let Some(word) = arg.to_str() else {
            return self.path(Path::new(arg)).map_or(arg.to_owned(), PathBuf::into_os_string);
        };
        let is_code = before == "-e"
            || (before.starts_with('-') && !before.starts_with("--") && before.ends_with('c'));
        if is_code && !Path::new(word).exists() {
            self.code(word)
        } else {
            self.word(word, &before)
        }
        .into()
    }

    fn word(&mut self, word: &str, before: &str) -> String {
        if word == "." && !TAKE_A_FOLDER.contains(&paths::file_of(before)) {
            return word.to_owned();
        }
        if Path::new(word).exists() {
            return self
                .path(Path::new(word))
                .map_or(word.to_owned(), |path| path.display().to_string());
        }
        if let Some((option, value)) = word.split_once('=') {
            let value = value
                .split(':')
                .map(|part| self.word(part, if option.ends_with("PATH") { "-cp" } else { option }));
            return format!("{option}={}", value.collect::<Vec<_>>().join(":"));
        }
        if word.contains(':') && TAKE_A_FOLDER.contains(&before) {
            return word
                .split(':')
                .map(|part| self.word(part, before))
                .collect::<Vec<_>>()
                .join(":");
        }
        self.implied(word, before);
        word.to_owned()
    }

    /// Notes what a word that is no path may still stand for: a module, a class or a program.
    fn implied(&mut self, word: &str, before: &str) {
        let module = word.replace('.', "/");
        if word.is_empty() || word.contains('/') {
            return;
        }
        if before == "-m" {
            let package = word.split('.').next().unwrap_or(word);
            self.path(Path::new(package));
            self.path(Path::new(&format!("{package}.py")));
        } else if Path::new(&format!("{module}.class")).is_file() {
            let folder = Path::new(".").join(paths::folder_of(&module));
            let items =
                fs::read_dir(folder).into_iter().flatten().flatten().map(|item| item.path());
            for class in
                items.filter(|path| path.extension().is_some_and(|extension| extension == "class"))
            {
                self.path(&class);
            }
        } else if word.starts_with(char::is_alphabetic) {
            self.tools.extend(self.finder.find(word));
        }
    }

    /// Notes what the words inside a string of shell or other code name.
    fn code(&mut self, code: &str) -> String {
        let (mut rewritten, mut copied) = (String::new(), 0);
        let mut before = String::new();
        for span in shell_words(code) {
            let raw = &code[span.clone()];
            let word = shlex::split(raw)
                .and_then(|mut words| words.pop())
                .unwrap_or_else(|| raw.to_owned());
            let is_output = code[..span.start].trim_end().ends_with('>');
            let passed = if is_output { word.clone() } else { self.word(&word, &before) };
            if passed != word {
                // Quotes of its own keep the path a string in other languages too.
                let quoted = if raw.starts_with(['\'', '"']) {
                    raw.replace(&word, &passed)
                } else {
                    text::shell_word(&passed)
                };
                rewritten += &code[copied..span.start];
                rewritten += &quoted;
                copied = span.end;
            }
            before = word;
        }
        rewritten + &code[copied..]
    }

    /// Grants `path`. Returns what to pass in its place where a link cannot stand for it.
    fn path(&mut self, path: &Path) -> Option<PathBuf> {
        let real = fs::canonicalize(path).ok()?;
        let is_special =
            |path: &Path| ["/dev", "/proc", "/sys"].iter().any(|folder| path.starts_with(folder));
        // `/` is more often a separator than a wish to show everything.
        if is_special(path)
            || is_special(&real)
            || toolchain::holds_home(&real)
            || real == std::env::temp_dir()
        {
            return None;
        }
        self.own.insert(real.clone());
        if toolchain::is_executable(&real) {
            let tool = self
                .finder
                .at(std::path::absolute(path).map_or(real.clone(), |path| paths::normal(&path)));
            self.read.extend(tool.read.into_iter().filter(|path| path.exists()));
        }
        if path.is_absolute() {
            self.read.insert(paths::normal(path));
            return None;
        }
        self.read.insert(real.clone());
        let name = paths::normal(path);
        if paths::stays_inside(path) && !name.as_os_str().is_empty() {
            self.links.insert(name, real);
            return None;
        }
        Some(real)
    }
}

/// Where the words are, with their quotes.
fn shell_words(code: &str) -> Vec<Range<usize>> {
    let (mut words, mut start, mut quote, mut escaped) = (Vec::new(), None, None, false);
    for (at, c) in code.char_indices() {
        let separates =
            !escaped && quote.is_none() && (c.is_whitespace() || SHELL_SYNTAX.contains(c));
        match c {
            _ if escaped => escaped = false,
            '\\' if quote != Some('\'') => escaped = true,
            '\'' | '"' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
        if separates {
            words.extend(start.take().map(|start| start..at));
        } else {
            start = start.or(Some(at));
        }
    }
    words.extend(start.map(|start| start..code.len()));
    words
}
