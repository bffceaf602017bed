//! A recipe together with the tools that this machine has for it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::cache::Entry;
use super::digest::Digest;
use super::executable::{self, Kind};
use super::language::Family;
use super::paths::{extension_of, folder_of, stem_of};
use super::plan::Recipe;
use super::runnable::{Launch, Program};
use super::template::Values;
use super::toolchain::{self, Tool, Tools};
use super::tree::looks_like_case;
use super::{Languages, companions};

/// Where `{program}` is, apart from the sources so that no name can clash.
pub const OUTPUT_FOLDER: &str = ".build";

pub struct Job {
    pub recipe: Recipe,
    /// `None` where the command starts with one of the program's own files.
    pub compiler: Option<Tool>,
    interpreter: Option<Tool>,
    /// Those two, and whatever they may start.
    pub tools: Vec<Tool>,
}

impl Job {
    pub fn new(recipe: Recipe, tools: &Tools, languages: &Languages) -> Result<Self> {
        let language = &recipe.language;
        let missing = |why: String| {
            let cure = language.traits.install.as_deref().unwrap_or("install it");
            anyhow!("{} programs cannot be judged: {why}; {cure}", language.traits.title)
        };
        let tool_of = |command: &[String]| {
            command.first().filter(|word| !word.starts_with('{') && *word != "./build").cloned()
        };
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
        all.extend(started_by_shell(&recipe, languages).iter().flat_map(|name| tools.find(name)));
        Ok(Self { recipe, compiler, interpreter, tools: all })
    }

    /// Covers all that decides what the build makes.
    pub fn digest(&self) -> Digest {
        let Recipe { language, tree, sources, class } = &self.recipe;
        let mut digest = Digest::default();
        digest.value((
            env!("CARGO_PKG_VERSION"),
            &language.compile,
            &language.flags,
            &language.traits,
        ));
        digest.value((
            sources,
            class,
            self.tools.iter().map(|tool| &tool.stamp).collect::<Vec<_>>(),
        ));
        for (name, file) in tree {
            digest.value((name, file.executable)).bytes(&file.bytes);
        }
        digest
    }

    /// Covers how the program is run too.
    pub fn fingerprint(&self) -> String {
        let language = &self.recipe.language;
        self.digest()
            .value((&language.run, &language.env, language.time_factor, language.compile_time))
            .finish()
    }

    /// The placeholders of both commands, for a build in `folder`.
    pub fn values(&self, folder: &Path, flags: &[String]) -> Values {
        let recipe = &self.recipe;
        // Compilers repeat a path in their messages, so it is bare unless it looks like a flag.
        let path = |name: &str| match folder == Path::new(".") && !name.starts_with(['-', '@', '+'])
        {
            true => OsString::from(name),
            false => folder.join(name).into(),
        };
        // A C++ compiler takes a C file for C++, which is right unless the program says otherwise.
        let links_as_c = |name: &str| {
            recipe.language.traits.links_with.iter().any(|known| known == extension_of(name))
                && recipe.tree.values().any(|file| file.text().contains("extern \"C\""))
        };
        let source = |name: &String| match links_as_c(name) {
            true => vec!["-xc".into(), path(name), "-xnone".into()],
            false => vec![path(name)],
        };
        vec![
            ("flags", flags.iter().map(OsString::from).collect()),
            ("sources", recipe.sources.iter().flat_map(source).collect()),
            ("entry", vec![path(recipe.entry())]),
            ("program", vec![folder.join(self.program_name()).into()]),
            ("dir", vec![folder.into()]),
            ("class", vec![recipe.class.as_deref().unwrap_or(stem_of(recipe.entry())).into()]),
        ]
    }

    fn program_name(&self) -> String {
        format!("{OUTPUT_FOLDER}/{}", stem_of(self.recipe.entry()))
    }

    /// What a build that succeeded in `folder` should have made and did not.
    pub fn missing_result(&self, folder: &Path) -> Option<String> {
        let language = &self.recipe.language;
        let made = |name: &str| folder.join(name).symlink_metadata().is_ok();
        if language.traits.family == Family::Java && self.recipe.class.is_none() {
            return Some(
                "no class has a method `public static void main(String[] args)`".to_owned(),
            );
        }
        let program = folder.join(self.program_name());
        let runs = program.symlink_metadata().is_ok_and(|file| file.is_file())
            && toolchain::is_executable(&program);
        match language.run[0].as_str() {
            "{program}" if !runs && language.traits.family == Family::Go => {
                Some("there is no `package main` with a `func main`".to_owned())
            }
            "{program}" if !runs => Some("the compiler made no executable".to_owned()),
            "{entry}" if !made(self.recipe.entry()) => {
                Some(format!("the build made no `{}`", self.recipe.entry()))
            }
            _ => None,
        }
    }

    pub fn into_program(self, name: String, build: Entry) -> Program {
        let language = &self.recipe.language;
        let values = self.values(&build.files, &language.flags);
        let mut words = language.run.clone();
        let mut executable = self.interpreter.as_ref().map(|tool| tool.path.clone());
        if executable.is_some() {
            words.remove(0);
        } else if words == ["{entry}"]
            && executable::kind(&executable::head(&build.files.join(self.recipe.entry())))
                == Kind::Other
        {
            // As a shell would run a script that has no `#!` line.
            executable = Some("/bin/sh".into());
        }
        let mut env = language.env.clone();
        if let Some(variable) = &language.traits.module_path
            && self.recipe.entry().contains('/')
        {
            env.entry(variable.clone()).or_insert_with(|| "{dir}".to_owned());
        }
        let mut read = toolchain::read(&self.tools);
        read.push(build.files.clone());
        Program {
            name,
            language: Some(language.name.clone()).filter(|name| !name.is_empty()),
            time_factor: language.time_factor,
            fingerprint: self.fingerprint(),
            read,
            links: self.links(&build.files),
            launch: Box::new(Launch {
                executable,
                words,
                values,
                env,
                path: toolchain::path_variable(&self.tools),
            }),
            build: Some(build.into()),
        }
    }

    /// The program's own files that it may open by a relative name.
    fn links(&self, build: &Path) -> Vec<(PathBuf, PathBuf)> {
        let Recipe { language, tree, sources, .. } = &self.recipe;
        let entry = self.recipe.entry();
        if tree.len() == sources.len() && !is_scripted(&self.recipe) {
            return Vec::new();
        }
        let folder = build.join(folder_of(entry));
        let code = tree
            .iter()
            .filter(|(name, _)| sources.contains(name) || language.owns(Path::new(name)));
        let words = code.flat_map(|(_, file)| companions::words(file.text()));
        let named: BTreeSet<&str> =
            words.filter_map(|word| word.trim_start_matches("./").split('/').next()).collect();
        let wanted = |name: &String| {
            // A program that finds an `input.txt` often reads that in place of its input.
            let is_data = named.contains(name.as_str()) && !looks_like_case(Path::new(name));
            name != OUTPUT_FOLDER && (is_scripted(&self.recipe) || is_data)
        };
        let items = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let names = items.flat_map(|item| item.file_name().into_string()).filter(wanted);
        names.map(|name| (PathBuf::from(&name), folder.join(name))).collect()
    }
}

fn is_scripted(recipe: &Recipe) -> bool {
    recipe.language.name.is_empty() && recipe.entry() == "run"
}

/// The known compilers and interpreters that the recipe's shell scripts or commands mention.
fn started_by_shell(recipe: &Recipe, languages: &Languages) -> BTreeSet<String> {
    let language = &recipe.language;
    let commands = [&language.compile, &language.run]
        .into_iter()
        .filter(|words| words.iter().any(|word| word == "-c"));
    let mut texts: Vec<&str> = commands.flatten().map(String::as_str).collect();
    if language.traits.family == Family::Shell {
        let is_script = |name: &String, text: &str| {
            name == recipe.entry() || text.starts_with("#!") || language.owns(Path::new(name))
        };
        texts.extend(
            recipe
                .tree
                .iter()
                .map(|(name, file)| (name, file.text()))
                .filter(|(name, text)| is_script(name, text))
                .map(|(_, text)| text),
        );
    }
    let known = languages.tool_names();
    texts
        .into_iter()
        .flat_map(companions::words)
        .filter(|word| known.contains(word))
        .map(str::to_owned)
        .collect()
}
