//! A project, which is files arranged as their language wants them, and the tools that this machine
//! has to build it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

use crate::base::digest::{Digest, Hasher};
use crate::base::store::{self, Folder};
use crate::base::text;
use crate::base::text::paths::{extension_of, folder_of, looks_like_case, stem_of};
use crate::base::text::pattern::regex;
use crate::program::executable::{self, Kind};
use crate::program::languages::{Family, Language, Languages, Values};
use crate::program::runnable::{Code, Launch, Program};
use crate::program::source::lexer::{self, Syntax};
use crate::program::source::naming::{self, Renamed, included, words};
use crate::program::source::outline::EntryPoint;
use crate::program::source::spec::Build;
use crate::program::source::tree::{File, Tree};
use crate::program::source::{java, kotlin, own_main, reader};
use crate::program::toolchain::{self, Tool, Tools};

/// `{program}` lies in this folder, apart from the sources so that no name can clash.
pub const OUTPUT_FOLDER: &str = ".build";

pub struct Compilation {
    pub project: Project,
    /// There is no compiler where the command starts with one of the program's own files.
    pub compiler: Option<Tool>,
    interpreter: Option<Tool>,
    /// These are the compiler, the interpreter, and whatever they may start.
    pub tools: Vec<Tool>,
    /// The problem's folders and files that the compiler's flags name.
    pub read: Vec<PathBuf>,
}

impl Compilation {
    /// `root` is the problem's folder.
    pub fn new(
        mut project: Project,
        tools: &Tools,
        languages: &Languages,
        root: &Path,
    ) -> Result<Self> {
        let mut read = Vec::new();
        if project.language.traits.family == Family::C {
            for words in [&mut project.language.flags, &mut project.language.compile] {
                read.extend(add_search_paths(words, root));
            }
        }
        let language = &project.language;
        let missing = |why: String| {
            let cure = language.traits.install.as_deref().unwrap_or("install it");
            anyhow!("{} programs cannot be judged: {why}; {cure}", language.traits.title)
        };
        let is_own = |word: &str| {
            let is_relative = word.contains('/') && !word.starts_with('/');
            word.starts_with('{')
                || word == "./build"
                || (language.traits.runs_in_place && is_relative)
        };
        let tool_of = |command: &[String]| command.first().filter(|word| !is_own(word)).cloned();
        let compiler = tool_of(&language.compile)
            .map(|name| tools.find(&name))
            .transpose()
            .map_err(missing)?;
        let find_interpreter = |name: String| match &compiler {
            Some(compiler) => tools.find_beside(&name, compiler),
            None => tools.find(&name),
        };
        let interpreter =
            tool_of(&language.run).map(find_interpreter).transpose().map_err(missing)?;
        let mut all: Vec<Tool> = interpreter.iter().chain(&compiler).cloned().collect();
        for name in &language.traits.needs {
            all.push(tools.find(name).map_err(missing)?);
        }
        let named = shell_words(&project);
        if !named.is_empty() {
            all.extend(
                named.intersection(&languages.tool_names()).flat_map(|name| tools.find(name)),
            );
            // A stranger's script gets only those of the user's programs that replace the system's.
            all.extend(tools.own_programs(&BTreeSet::new()));
        }
        Ok(Self { project, compiler, interpreter, tools: all, read })
    }

    /// Covers all that decides what the build makes.
    pub fn digest(&self) -> Digest {
        let Project { language, tree, sources, class, syntax_checked, .. } = &self.project;
        let mut hasher = Hasher::default();
        hasher.value((env!("CARGO_PKG_VERSION"), &language.compile, &language.flags));
        hasher.value((&language.traits, language.uses("class"), sources, class, tree));
        // A build fails if it does not make what `run` starts.
        hasher.value((syntax_checked, language.run.first()));
        hasher.value(self.tools.iter().map(|tool| tool.stamp).collect::<Vec<_>>());
        // With no sandbox, a compiler reads these wherever they are.
        let includes = tree.values().flat_map(|file| included(file.text(), true));
        let words = language.compile.iter().skip(1).chain(&language.flags).cloned();
        for path in includes.chain(words).filter(|path| path.starts_with('/')) {
            hasher.stamp(Path::new(&path));
        }
        hasher.digest()
    }

    /// Covers how the program is run too.
    pub fn fingerprint(&self) -> Digest {
        Digest::of((
            self.digest(),
            &self.project.language,
            &self.project.entry_point,
            &self.project.doubt,
            self.project.place.as_deref().map(|it| store::below_unpacked(it).unwrap_or(it.into())),
        ))
    }

    /// The placeholders of both commands, for a build in `folder`.
    pub fn values(&self, folder: &Path, flags: &[String]) -> Values {
        let project = &self.project;
        // Compilers repeat a path in their messages, so it is bare unless it looks like a flag.
        let path = |name: &str| match folder == Path::new(".") && !name.starts_with(['-', '@', '+'])
        {
            true => OsString::from(name),
            false => folder.join(name).into(),
        };
        // A C++ compiler takes a C file for C++, which is right unless the program says otherwise.
        let links_as_c = |name: &str| {
            project.language.traits.links_with.iter().any(|known| known == extension_of(name))
                && project.tree.values().any(|file| file.text().contains("extern \"C\""))
        };
        let source = |name: &String| match links_as_c(name) {
            true => vec!["-xc".into(), path(name), "-xnone".into()],
            false => vec![path(name)],
        };
        vec![
            ("flags", flags.iter().map(OsString::from).collect()),
            ("sources", project.sources.iter().flat_map(source).collect()),
            ("entry", vec![path(project.entry())]),
            ("program", vec![folder.join(self.program_name()).into()]),
            ("dir", vec![folder.into()]),
            ("class", vec![project.class.as_deref().unwrap_or(stem_of(project.entry())).into()]),
        ]
    }

    fn program_name(&self) -> String {
        format!("{OUTPUT_FOLDER}/{}", stem_of(self.project.entry()))
    }

    /// What a build that succeeded in `folder` should have made and did not.
    pub fn missing_result(&self, folder: &Path) -> Option<String> {
        let language = &self.project.language;
        let made = |name: &str| folder.join(name).symlink_metadata().is_ok();
        let no_main = match language.traits.family {
            Family::Java => Some("no class has a method `public static void main(String[] args)`"),
            Family::Kotlin => Some("there is no `fun main`"),
            _ => None,
        };
        if let Some(reason) =
            no_main.filter(|_| language.uses("class") && self.project.class.is_none())
        {
            return Some(reason.to_owned());
        }
        let program = folder.join(self.program_name());
        let runs = program.symlink_metadata().is_ok_and(|file| file.is_file())
            && executable::is_executable(&program);
        match language.run[0].as_str() {
            "{program}" if !runs && language.traits.family == Family::Go => {
                Some("there is no `package main` with a `func main`".to_owned())
            }
            "{program}" if !runs => Some("the compiler made no executable".to_owned()),
            "{entry}" if !made(self.project.entry()) => {
                Some(format!("the build made no `{}`", self.project.entry()))
            }
            run if language.traits.runs_in_place && run.starts_with("./") && !made(run) => {
                Some(format!("the build made no `{run}`"))
            }
            _ => None,
        }
    }

    pub fn program(&self, name: String, build: Folder) -> Program {
        let language = &self.project.language;
        let values = self.values(&build.files, &language.flags);
        let mut words = language.run.clone();
        let mut executable = self.interpreter.as_ref().map(|tool| tool.path.clone());
        if executable.is_some() {
            words.remove(0);
        } else if words == ["{entry}"]
            && executable::kind(&executable::head(&build.files.join(self.project.entry())))
                == Kind::Other
        {
            // A shell would run a script that has no `#!` line in the same way.
            executable = Some("/bin/sh".into());
        }
        let mut env = language.env.clone();
        if let Some(variable) = &language.traits.module_path
            && self.project.entry().contains('/')
        {
            env.entry(variable.clone()).or_insert_with(|| "{dir}".to_owned());
        }
        let mut read = toolchain::read(&self.tools);
        read.push(build.files.clone());
        Program {
            name,
            language: Some(language.name.clone()).filter(|name| !name.is_empty()),
            time_factor: language.time_factor,
            fingerprint: self.fingerprint().to_string(),
            read,
            links: self.links(&build.files),
            launch: Box::new(Launch {
                executable,
                starts_warm: language.starts_warm(&env),
                words,
                values,
                env,
                path: toolchain::path_variable(&self.tools),
                ..Launch::default()
            }),
            code: Some(Arc::new(Code {
                build,
                entry: self.project.entry_point.clone(),
                sources: self.project.sources.clone(),
                folders: self.project.tree.keys().filter(|it| it.ends_with('/')).cloned().collect(),
                warnings: self.project.warnings.clone(),
                doubt: self.project.doubt.clone(),
                habits: OnceLock::new(),
            })),
            ..Program::default()
        }
    }

    /// The program's own files that it may open by a relative name. One that finds an `input.txt`
    /// often reads that in place of its input, so what is named like a case is not among them.
    fn links(&self, build: &Path) -> Vec<(PathBuf, PathBuf)> {
        let Project { language, tree, .. } = &self.project;
        let is_safe = |name: &str| !looks_like_case(Path::new(name));
        let link = |folder: &Path, name: &str| (PathBuf::from(name), folder.join(name));
        if language.traits.runs_in_place || self.project.is_scripted() {
            let is_wanted = |name: &String| match self.project.is_scripted() {
                true => name != OUTPUT_FOLDER,
                false => is_safe(name) || language.run.iter().any(|word| word.contains(name)),
            };
            let items = std::fs::read_dir(build).into_iter().flatten().flatten();
            let names = items.flat_map(|item| item.file_name().into_string()).filter(is_wanted);
            return names.map(|name| link(build, &name)).collect();
        }
        // A shell looks for the scripts that it sources in the working folder.
        let is_data = |path: &&str| match language.traits.family {
            Family::Shell => tree.len() > 1,
            _ => {
                !self.project.sources.iter().any(|source| source == path)
                    && !language.includes(path)
            }
        };
        let beside = folder_of(self.project.entry());
        let files = tree.keys().map(String::as_str).filter(|path| !path.ends_with('/'));
        let names =
            files.filter(is_data).filter_map(|it| it.strip_prefix(beside)?.split('/').next());
        let names = BTreeSet::from_iter(names.filter(|name| is_safe(name)));
        names.into_iter().map(|name| link(&build.join(beside), name)).collect()
    }
}

/// A compiler runs in the program's own folder, so each relative `-I`, `-L` or `-isystem` folder that
/// the problem has is given a second time, by its full path. Returns the folders to be read.
fn add_search_paths(words: &mut Vec<String>, root: &Path) -> Vec<PathBuf> {
    let mut added = Vec::new();
    for (word, next) in words.iter().zip(words.iter().skip(1).chain([&String::new()])) {
        for option in ["-I", "-L", "-isystem", "-iquote"] {
            let Some(path) = word.strip_prefix(option) else { continue };
            let real = root.join(if path.is_empty() { next } else { path }).canonicalize();
            added.extend(real.ok().filter(|real| real.is_dir()).map(|real| (option, real)));
        }
    }
    words.extend(added.iter().map(|(option, real)| format!("{option}{}", real.display())));
    // The problem's folder, and those above it, hold more than a library.
    let root = root.canonicalize().unwrap_or_default();
    added.into_iter().map(|(_, real)| real).filter(|real| !root.starts_with(real)).collect()
}

/// The words of the project's shell scripts and `sh -c` commands. They choose which toolchains it is
/// granted, since finding them all takes ten times as long as a short script does.
fn shell_words(project: &Project) -> BTreeSet<&str> {
    let language = &project.language;
    let commands = [&language.compile, &language.run]
        .into_iter()
        .filter(|words| words.iter().any(|word| word == "-c"));
    let scripts = project.tree.iter().filter(|(name, file)| {
        language.traits.family == Family::Shell
            && (*name == project.entry()
                || file.bytes.starts_with(b"#!")
                || naming::is_makefile(name)
                || language.owns(name))
    });
    let scripts = scripts.map(|(_, file)| file.text());
    commands.flatten().map(String::as_str).chain(scripts).flat_map(words).collect()
}

regex!(USED_CRATE = r"\s(?:use|extern crate) (\w+) ");
regex!(HASKELL_MODULE = r"^\smodule ((\w+ \. )*\w+)\s");
const NOT_OWN_CRATES: [&str; 6] = ["std", "core", "alloc", "crate", "self", "super"];

#[derive(Clone, Default)]
pub struct Project {
    /// The language has no name for an executable, or for scripts that bring their own commands.
    pub language: Language,
    pub tree: Tree,
    /// The entry point comes first.
    pub sources: Vec<String>,
    /// The class or module to start.
    pub class: Option<String>,
    /// The entry point by the name that its author gave it.
    pub entry_point: EntryPoint,
    pub warnings: Vec<String>,
    /// Why a failure may be the fault of how the source was decoded.
    pub doubt: Option<String>,
    /// The files that are the driver's.
    pub given: Vec<String>,
    /// The files that took the names by which the driver asks for them.
    pub renamed: Renamed,
    /// What `{entry}` stands for in `compile`, where that is not the entry point.
    pub syntax_checked: Option<String>,
    /// This language takes over where `language` refuses the source.
    pub fallback: Option<Box<Language>>,
    /// The real path of a setter's program that sees its own folder.
    pub place: Option<PathBuf>,
    /// The folders that its compiler may read besides.
    pub in_sight: Vec<PathBuf>,
    /// One of those that lies in the cache, and must stay there meanwhile.
    pub held: Option<Arc<Folder>>,
}

impl Project {
    pub fn entry(&self) -> &str {
        &self.sources[0]
    }

    pub fn new(language: &Language, mut tree: Tree, mut sources: Vec<String>) -> Self {
        let entry_point = EntryPoint::only(&sources[0]);
        let mut class = None;
        match language.traits.family {
            Family::Java => class = java::arrange(&mut tree, &mut sources),
            Family::Kotlin => {
                kotlin::add_readers(&mut tree, &mut sources);
                class = kotlin::main_class(&sources[0], tree[&sources[0]].text());
            }
            Family::Haskell => {
                let code = lexer::spaced(tree[&sources[0]].text(), Syntax::Haskell);
                let module = HASKELL_MODULE.captures(&code).map(|found| found[1].replace(' ', ""));
                class = Some(module.unwrap_or_else(|| "Main".to_owned()));
            }
            Family::C => {
                naming::add_windows_spellings(&mut tree);
                if let Some(wrapped) = own_main::with_int_main(tree[&sources[0]].text()) {
                    tree.insert(sources[0].clone(), File::source(wrapped));
                }
            }
            _ => {}
        }
        Self { language: language.clone(), tree, sources, class, entry_point, ..Self::default() }
    }

    /// A program of one file.
    pub fn of_text(language: &Language, text: &str) -> Self {
        let name = format!("main.{}", language.extensions[0]);
        Self::new(language, Tree::from([(name.clone(), File::source(text))]), vec![name])
    }

    pub fn nameless(tree: Tree, entry: &str, compile: &[&str], run: Vec<String>) -> Self {
        let mut language = Language::new("");
        language.compile = compile.iter().map(|&word| word.to_owned()).collect();
        language.run = run;
        language.compile_time *= 3;
        language.traits.family = Family::Shell;
        Self::new(&language, tree, vec![entry.to_owned()])
    }

    pub fn is_scripted(&self) -> bool {
        self.language.name.is_empty() && self.entry() == "run"
    }

    /// The `lexer::spaced` code of each source file.
    pub fn code(&self) -> impl Iterator<Item = String> {
        let sources = self.sources.iter().filter_map(|name| self.tree.get_key_value(name));
        sources.map(|(name, file)| lexer::spaced(file.text(), Syntax::of_file(name)))
    }

    /// The `lib.rs` that a Rust program uses as a crate, and the names by which it may do so.
    pub fn rust_library(&self) -> Option<(String, BTreeSet<String>)> {
        let folder = folder_of(self.entry());
        let folder = folder.strip_suffix("bin/").unwrap_or(folder);
        let path = format!("{folder}lib.rs");
        if self.language.traits.family != Family::Rust
            || self.language.traits.has_own_compiler
            || !self.tree.contains_key(&path)
        {
            return None;
        }
        let code = self.code().next().filter(|code| !code.contains("mod lib ;"))?;
        let manifest = format!("{}Cargo.toml", folder.strip_suffix("src/").unwrap_or(folder));
        let declared = self.tree.get(&manifest).and_then(|file| {
            let manifest: toml::Table =
                reader::clean_text(&text::decode(&file.bytes)).parse().ok()?;
            let name = |table: &str| manifest.get(table)?.get("name")?.as_str();
            Some(name("lib").or(name("package"))?.replace('-', "_"))
        });
        let used = USED_CRATE.captures_iter(&code).map(|found| found[1].to_owned());
        let mut names = declared.map_or_else(|| used.collect(), |name| BTreeSet::from([name]));
        names.retain(|name| {
            let is_used = self.code().any(|code| {
                [" ::", " ;", " as "].iter().any(|after| code.contains(&format!("{name}{after}")))
            });
            is_used && !NOT_OWN_CRATES.contains(&&**name) && !code.contains(&format!("mod {name} "))
        });
        (!names.is_empty()).then_some((path, names))
    }
}

/// The package format's name for Python 3, in either implementation.
const EITHER: &str = "python3";

/// Moves `project` to PyPy, unless CPython was asked for, PyPy is missing, or the program imports
/// a library that is neither Python's nor its own.
pub fn prefer_pypy(project: &mut Project, build: &Build, languages: &Languages, tools: &Tools) {
    if project.language.name == "python"
        && languages.prefers_pypy()
        && build.language.as_deref().is_none_or(|name| name == EITHER)
        && !imports_library(project)
        && let Some(pypy) = languages.named("pypy")
        && tools.find(&pypy.run[0]).is_ok()
    {
        let mut pypy = pypy.clone();
        pypy.add_flags(&build.flags);
        project.fallback = Some(Box::new(std::mem::replace(&mut project.language, pypy)));
    }
}

fn imports_library(Project { language, tree, .. }: &Project) -> bool {
    let is_own =
        |module: &str| tree.keys().any(|name| name.split(['/', '.']).any(|it| it == module));
    let sources = tree.iter().filter(|(name, _)| language.owns(name));
    sources.flat_map(|(_, file)| naming::imported("main.py", file.text())).any(|path| {
        let top = path.split(['/', '.']).next().unwrap_or_default();
        let is_name = top.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name
            && !top.is_empty()
            && !top.starts_with('_')
            && !naming::is_standard_python(top)
            && !is_own(top)
    })
}
