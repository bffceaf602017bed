//! Decides what a path holds and how it is to be built, without running anything.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::executable::{self, Kind};
use super::language::{Family, Language};
use super::paths::{extension_of, file_of, folder_of, stem_of, unversioned};
use super::tree::{File, Reader, Tree, Unusable};
use super::{Languages, Role, clean, companions, entry, java, toolchain, unwrapped};
use crate::base::files::{self, shown};

pub enum Plan {
    /// An executable that runs where it is.
    InPlace(PathBuf),
    Build(Box<Recipe>),
}

/// Files, and the commands that make a program of them.
#[derive(Clone)]
pub struct Recipe {
    /// Nameless for executables and for scripts that bring their own commands.
    pub language: Language,
    pub tree: Tree,
    /// The entry point comes first.
    pub sources: Vec<String>,
    /// The Java class to start.
    pub class: Option<String>,
}

impl Recipe {
    pub fn entry(&self) -> &str {
        &self.sources[0]
    }

    /// A program of one file.
    pub fn of_text(language: &Language, text: &str) -> Self {
        let name = format!("main.{}", language.extensions[0]);
        let tree = Tree::from([(name.clone(), File::source(text))]);
        Self::arranged(language, tree, vec![name])
    }

    fn arranged(language: &Language, mut tree: Tree, mut sources: Vec<String>) -> Self {
        let mut class = None;
        match language.traits.family {
            Family::Java => class = java::arrange(&mut tree, &mut sources),
            Family::C => {
                companions::excuse_windows_names(&mut tree);
                if let Some(wrapped) = clean::with_int_main(tree[&sources[0]].text()) {
                    tree.insert(sources[0].clone(), File::source(wrapped));
                }
            }
            _ => {}
        }
        Self { language: language.clone(), tree, sources, class }
    }

    fn nameless(tree: Tree, entry: &str, compile: &[&str], run: Vec<String>) -> Self {
        let mut language = Language::new("");
        language.compile = compile.iter().map(|&word| word.to_owned()).collect();
        language.run = run;
        language.compile_time *= 3;
        language.traits.family = Family::Shell;
        Self { language, tree, sources: vec![entry.to_owned()], class: None }
    }
}

/// What the user said about a path, and what the problem adds.
pub struct Request<'a> {
    pub languages: &'a Languages,
    pub language: Option<&'a str>,
    pub entry: Option<&'a str>,
    pub overlays: &'a BTreeMap<String, PathBuf>,
    pub role: Role,
    pub hide: &'a [PathBuf],
}

impl<'a> Request<'a> {
    /// An [`Unusable`] error is the submitter's fault, and any other is not.
    pub fn plan(&self, path: &Path, reader: &mut Reader) -> Result<Plan> {
        let named =
            |name| self.languages.named(name).ok_or_else(|| anyhow!(self.languages.unknown(name)));
        let language = self.language.map(named).transpose()?;
        let metadata = fs::metadata(path)
            .with_context(|| format!("cannot read the program {}", shown(path)))?;
        if metadata.is_dir() {
            let tree = unwrapped(reader.folder(path, self.role, self.hide)?, |file| &file.bytes);
            return Ok(Plan::Build(Box::new(self.of_tree(tree, language, reader)?)));
        }
        ensure!(
            metadata.is_file(),
            "the program {} is not a regular file or a folder",
            shown(path)
        );
        files::open(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = executable::kind(&executable::head(path));
        if kind == Kind::Native && metadata.permissions().mode() & 0o555 == 0o555 {
            return Ok(Plan::InPlace(fs::canonicalize(path)?));
        }
        let recipe = match language.or_else(|| self.detect(&name, &kind)) {
            Some(language) if matches!(kind, Kind::Script(_) | Kind::Other) => {
                self.of_source(path, &name, language, reader)?
            }
            _ => self.of_executable(
                Tree::from([(name.to_string(), reader.file(path, false)?)]),
                &name,
            )?,
        };
        Ok(Plan::Build(Box::new(recipe)))
    }

    fn detect(&self, name: &str, kind: &Kind) -> Option<&'a Language> {
        let by_extension = self.languages.by_extension(Path::new(name));
        let Kind::Script(words) = kind else { return by_extension };
        // A submission is given its chance under Python 3. A setter's tool must not be misread.
        if self.role == Role::Tool && words.iter().any(|word| word.contains("python2")) {
            return None;
        }
        let by_line = executable::interpreter(words)
            .and_then(|(interpreter, _)| self.languages.named(unversioned(file_of(interpreter))));
        // The line can ask for PyPy, but does not undo a problem's choice of it for every `.py`.
        let yields =
            |language: &Language| !language.traits.on_request && language.owns(Path::new(name));
        by_line.filter(|language| !yields(language)).or(by_extension)
    }

    fn of_source(
        &self,
        path: &Path,
        name: &str,
        language: &Language,
        reader: &mut Reader,
    ) -> Result<Recipe> {
        let extension = &language.extensions[0];
        let name = match language.traits.family {
            // Go reads meaning into names such as `a_test.go` and `_a.go`.
            Family::Go => format!("main.{extension}"),
            _ if language.extensions.iter().any(|known| known == extension_of(name)) => {
                name.to_owned()
            }
            _ => format!("{}.{extension}", stem_of(name)),
        };
        let main = reader.file(path, true)?;
        let (tree, entry) = companions::gather(reader, (path, &name, main), language, self.role)?;
        if self.overlay_for(language).is_some() || self.entry.is_some() {
            return self.of_tree(tree, Some(language), reader);
        }
        Ok(Recipe::arranged(language, tree, vec![entry]))
    }

    fn overlay_for(&self, language: &Language) -> Option<&PathBuf> {
        let is_own = |name: &str| self.languages.canonical_name(name) == Some(&language.name);
        let own = self.overlays.iter().find(|(name, _)| is_own(name));
        own.map(|(_, folder)| folder).or(self.overlays.get("default"))
    }

    fn of_tree(
        &self,
        mut tree: Tree,
        mut only: Option<&'a Language>,
        reader: &mut Reader,
    ) -> Result<Recipe> {
        let by_extension = |name: &String| self.languages.by_extension(Path::new(name));
        let mut laid_over = Vec::new();
        if !self.overlays.is_empty()
            && let Some(language) = only.or_else(|| {
                let found = entry::find(&tree, self.languages, None, &[]).ok().flatten();
                found.map(|(_, language)| language).or_else(|| tree.keys().find_map(by_extension))
            })
            && let Some(folder) = self.overlay_for(language)
        {
            let overlay = reader.folder(folder, Role::Tool, &[])?;
            laid_over.extend(overlay.keys().cloned());
            tree.extend(overlay);
            only = Some(language);
        }
        if has_scripts(&tree) && (self.language.is_none() || self.role == Role::Tool) {
            return Ok(of_scripts(tree));
        }
        let (named, class) = self.named_entry(&tree)?;
        let found = match named {
            None => entry::find(&tree, self.languages, only, &laid_over)?
                .map(|(name, _)| name.to_owned()),
            named => named,
        };
        let Some(name) = found.or_else(|| self.unmarked_source(&tree, only)) else {
            let runnable =
                |(_, file): &(&String, &File)| executable::kind(&file.bytes) != Kind::Other;
            let mut names: Vec<_> =
                tree.iter().filter(runnable).map(|(name, _)| name.clone()).collect();
            entry::prefer(&mut names, |name| {
                !matches!(executable::kind(&tree[name].bytes), Kind::Unusable(_))
            });
            let [name] = &names[..] else { bail!(no_source(&tree, only)) };
            return self.of_executable(tree, name);
        };
        let kind = executable::kind(&tree[&name].bytes);
        if matches!(kind, Kind::Native | Kind::Unusable(_)) {
            return self.of_executable(tree, &name);
        }
        let Some(language) = only.or(self.detect(&name, &kind)) else {
            return self.of_executable(tree, &name);
        };
        let name = with_known_extension(&mut tree, name, language);
        let sources = entry::sources(&tree, &name, language);
        let recipe = Recipe::arranged(language, tree, sources);
        Ok(Recipe { class: class.or(recipe.class), ..recipe })
    }

    /// The file, and for Java the class, that the problem names as the entry point.
    fn named_entry(&self, tree: &Tree) -> Result<(Option<String>, Option<String>)> {
        let Some(wanted) = self.entry else { return Ok((None, None)) };
        if let Some((name, class)) = java::declaring(tree, wanted) {
            return Ok((Some(name.to_owned()), Some(class)));
        }
        let is_wanted = |name: &&String| {
            Path::new(name).ends_with(wanted)
                || Path::new(wanted).ends_with(name)
                || stem_of(name) == wanted
        };
        match tree
            .keys()
            .filter(is_wanted)
            .min_by_key(|name| (!self.languages.is_source(Path::new(name)), name.len()))
        {
            Some(name) => Ok((Some(name.clone()), None)),
            None => bail!(Unusable(format!(
                "the entry point {wanted} is not among the program's files"
            ))),
        }
    }

    /// The one file whose language is told by `--language` or a `#!` line.
    fn unmarked_source(&self, tree: &Tree, only: Option<&Language>) -> Option<String> {
        let mut found = tree.iter().filter(|(name, file)| match only {
            Some(_) => tree.len() == 1,
            None => self.detect(name, &executable::kind(&file.bytes)).is_some(),
        });
        found.next().filter(|_| found.next().is_none()).map(|(name, _)| name.clone())
    }

    fn of_executable(&self, tree: Tree, name: &str) -> Result<Recipe> {
        let run = match executable::kind(&tree[name].bytes) {
            Kind::Native => vec!["{entry}".to_owned()],
            Kind::Script(words) => {
                let (interpreter, args) = executable::interpreter(&words).unwrap_or(("sh", &[]));
                // A stranger's `#!` line may not choose among the user's own programs.
                let path = toolchain::in_system(file_of(interpreter)).ok_or_else(|| {
                    Unusable(format!(
                        "{name} is a script for `{interpreter}`, which is not among the system's programs; \
                         add its language to judge.toml"
                    ))
                })?;
                [&[path.display().to_string()], args, &["{entry}".to_owned()]].concat()
            }
            Kind::Unusable(what) => bail!(Unusable(format!("{name} is {what}"))),
            Kind::Other => bail!(Unusable(format!(
                "the language of {name} is unknown; give the file one of the extensions {} (`minos judge` also takes --language)",
                self.languages.extensions()
            ))),
        };
        Ok(Recipe::nameless(tree, name, &[], run))
    }
}

/// Compilers go by the extension, so `A.CPP` and a file without one get the usual one.
fn with_known_extension(tree: &mut Tree, name: String, language: &Language) -> String {
    if language.extensions.iter().any(|known| known == extension_of(&name)) {
        return name;
    }
    let known = format!("{}{}.{}", folder_of(&name), stem_of(&name), language.extensions[0]);
    let file = tree.remove(&name).map(|file| File::source(clean::source(&file.bytes)));
    tree.extend(file.map(|file| (known.clone(), file)));
    known
}

fn no_source(tree: &Tree, only: Option<&Language>) -> Unusable {
    let wanted = only.map_or("source file in a known language".to_owned(), |only| {
        format!("{} source file", only.traits.title)
    });
    Unusable(match tree.is_empty() {
        true => "the folder holds no files".to_owned(),
        false => {
            format!("there is no {wanted} among {}", entry::listed(tree.keys().map(String::as_str)))
        }
    })
}

/// Whether there is a `run` script, or a `build` script that makes one, as in Kattis packages.
fn has_scripts(tree: &Tree) -> bool {
    let script = |name| tree.get(name).map(File::text).filter(|text| !text.is_empty());
    script("run").is_some()
        || script("build").is_some_and(|text| text.contains("run") || tree.contains_key("run"))
}

fn of_scripts(mut tree: Tree) -> Recipe {
    for name in ["build", "run"] {
        if let Some(file) =
            tree.get_mut(name).filter(|file| executable::kind(&file.bytes) == Kind::Other)
        {
            *file = File::source(format!("#!/bin/sh\n{}", clean::source(&file.bytes)));
        }
    }
    let compile: &[&str] = if tree.contains_key("build") { &["./build"] } else { &[] };
    Recipe::nameless(tree, "run", compile, vec!["{entry}".to_owned()])
}
