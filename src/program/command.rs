//! `-- COMMAND…`: runs as typed in a fresh folder, so what it names must be found and brought.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::languages::Languages;
use super::runnable::{Launch, Program};
use super::source::naming;
use super::toolchain::{self, Tool, Tools};
use crate::base::digest::Digest;
use crate::base::text::pattern::regex;
use crate::base::text::{self, paths};
use crate::base::units::MIB;
use crate::program::executable::{self, Kind, is_executable};
use crate::program::source::spec::CommandLine;
use crate::program::source::tree::Unusable;

/// After these, `.` is a folder. Elsewhere it is as likely a pattern or a `jq` filter.
const TAKE_A_FOLDER: [&str; 7] =
    ["-cp", "-classpath", "--class-path", "-I", "python", "python3", "node"];
regex! {
    /// A word of shell or other code, with its quotes. `shlex` does not say where a word lies.
    SHELL_WORD = r#"(?s)(\\.|'[^']*'?|"(\\.|[^"\\])*"?|[^\s;&|<>()`,'"\\])+"#
}

/// What the words of a command turned out to name.
struct Named<'a> {
    finder: &'a Tools,
    /// Where relative paths start.
    folder: &'a Path,
    tools: Vec<Tool>,
    read: BTreeSet<PathBuf>,
    /// Those of `read` that a word names.
    own: BTreeSet<PathBuf>,
    links: BTreeMap<PathBuf, PathBuf>,
}

pub fn program(name: String, words: &CommandLine, finder: &Tools) -> Result<Program> {
    let (first, args) = words.split_first().context("the command after `--` is empty")?;
    let tool = find_executable(first, &words.folder, finder)?;
    let is_path = first.as_encoded_bytes().contains(&b'/');
    let mut named = Named::new(finder, &words.folder);
    let args: Vec<OsString> =
        args.iter().zip(words.iter()).map(|(arg, before)| named.argument(arg, before)).collect();
    let mut launch = Launch::literal(tool.path.clone(), args);
    match executable::kind(&executable::head(&tool.path)) {
        Kind::Unusable(what) => bail!(Unusable(format!("{} is {what}", first.display()))),
        Kind::Script(line) => {
            let interpreter = executable::interpreter(&line);
            named.tools.extend(interpreter.and_then(|(name, _)| finder.find(name).ok()));
            // A script's `$0` is the path that started it, which a link can make the typed one.
            if is_path && paths::stays_inside(Path::new(first)) {
                named.links.insert(paths::normal(Path::new(first)), tool.path.clone());
                launch.executable = Some(first.into());
            }
        }
        // An interpreter or compiler finds its installation by its path in `argv[0]`.
        _ if tool.read.iter().any(|path| path.is_dir()) => {}
        Kind::Native | Kind::Other => launch.arg0 = Some(first.clone()),
    }

    // Whatever it starts by name must be the program that the caller's shell would start.
    let scripts = Vec::from_iter(named.own.iter().chain([&tool.path]).map(|it| script_text(it)));
    named
        .tools
        .extend(finder.own_programs(&scripts.iter().flat_map(|it| naming::words(it)).collect()));
    named.tools.insert(0, tool);
    launch.path = toolchain::path_variable(&named.tools[usize::from(is_path)..]);

    let stamps = Vec::from_iter(named.tools.iter().map(|tool| tool.stamp));
    let fingerprint = Digest::of((words, stamps, &named.read, &named.links)).to_string();
    let is_covered =
        |name: &Path| name.ancestors().skip(1).any(|folder| named.links.contains_key(folder));
    let links = named.links.iter().filter(|(name, _)| !is_covered(name));
    Ok(Program {
        name,
        time_factor: 1.0,
        fingerprint,
        read: toolchain::read(&named.tools).into_iter().chain(named.read.iter().cloned()).collect(),
        links: links.map(|(name, target)| (name.clone(), target.clone())).collect(),
        launch: Box::new(launch),
        ..Program::default()
    })
}

/// Empty for a file that neither starts with `#!` nor may be a shell script without it.
fn script_text(path: &Path) -> String {
    let head = if path.is_file() { executable::head(path) } else { return String::new() };
    let is_shell = path.extension().is_none_or(|it| it == "sh" || it == "bash");
    let is_script = head.starts_with(b"#!") || is_shell && !head.contains(&0);
    is_script.then(|| text::read(path, MIB).ok()).flatten().unwrap_or_default()
}

/// What a command names, but for the system's programs and the languages' own.
pub fn own_paths(words: &CommandLine, languages: &Languages) -> Vec<PathBuf> {
    let finder = Tools::new(Vec::new());
    let mut named = Named::new(&finder, &words.folder);
    for (arg, before) in words.iter().skip(1).zip(words.iter()) {
        named.argument(arg, before);
    }
    let executable =
        words.first().and_then(|first| find_executable(first, &words.folder, &finder).ok());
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

fn find_executable(word: &OsStr, folder: &Path, finder: &Tools) -> Result<Tool> {
    let (path, name) = (&folder.join(word), word.to_string_lossy());
    if !name.contains('/') {
        if let Some(path) = toolchain::on_relative_path(&name) {
            return Ok(finder.at(path));
        }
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
        file.is_file() && is_executable(path),
        "cannot run {name}: it is not an executable file; name it without `--` to have it built"
    );
    // Its own name stays, since a virtual environment or a multi-call binary goes by it.
    let folder = fs::canonicalize(path.with_file_name("."))?;
    let path = folder.join(path.file_name().unwrap_or_default());
    Ok(path.to_str().and_then(|path| finder.find(path).ok()).unwrap_or_else(|| finder.at(path)))
}

impl<'a> Named<'a> {
    fn new(finder: &'a Tools, folder: &'a Path) -> Self {
        let (read, own) = Default::default();
        Self { finder, folder, tools: Vec::new(), read, own, links: BTreeMap::new() }
    }

    /// Notes what `arg` names, and returns it as it must be passed.
    fn argument(&mut self, arg: &OsStr, before: &OsStr) -> OsString {
        let before = before.to_string_lossy();
        let Some(word) = arg.to_str() else {
            return self.path(Path::new(arg)).map_or(arg.to_owned(), PathBuf::into_os_string);
        };
        let is_code = before == "-e"
            || (before.starts_with('-') && !before.starts_with("--") && before.ends_with('c'));
        if is_code && !self.folder.join(word).exists() {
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
        if self.folder.join(word).exists() {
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
        } else if self.folder.join(format!("{module}.class")).is_file() {
            let folder = Path::new(".").join(paths::folder_of(&module));
            let items = fs::read_dir(self.folder.join(&folder))
                .into_iter()
                .flatten()
                .flatten()
                .map(|item| folder.join(item.file_name()));
            for class in
                items.filter(|path| path.extension().is_some_and(|extension| extension == "class"))
            {
                self.path(&class);
            }
        } else if word.starts_with(char::is_alphabetic) {
            let own = toolchain::on_relative_path(word).map(|path| self.finder.at(path));
            self.tools.extend(own.or_else(|| self.finder.find(word).ok()));
        }
    }

    /// Notes what the words inside a string of shell or other code name.
    fn code(&mut self, code: &str) -> String {
        let (mut rewritten, mut copied) = (String::new(), 0);
        let mut before = String::new();
        for span in SHELL_WORD.find_iter(code).map(|word| word.range()) {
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
        let real = fs::canonicalize(self.folder.join(path)).ok()?;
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
        if is_executable(&real) {
            let tool = self.finder.at(std::path::absolute(self.folder.join(path))
                .map_or(real.clone(), |path| paths::normal(&path)));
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
