//! Lets a setter's program see the folder that it lies in.
//!
//! A script runs where it lies. A compiled program is first built from its own text, so that most
//! builds depend on no folder, and if that fails, with its folder in sight. Nothing here decides
//! which files it needs: its runs are recorded.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::builder::Builder;
use super::compilation::Project;
use crate::base::digest::Digest;
use crate::base::store::{Folder, Input, ORIGINAL};
use crate::base::text::paths::file_of;
use crate::program::languages::Family;
use crate::program::runnable::Program;
use crate::program::source::reader::{Reader, is_clutter};
use crate::program::source::tree::{self, File, Tree};

/// How many files are looked at to find source that needs cleaning.
const MOST_NEIGHBOURS: usize = 2000;
const PYTHON_START_UP: &str = include_str!("sitecustomize.py");

/// The folder from which a program's source is read.
struct SourceFolder {
    /// The real folder, or its place in `copy`.
    path: PathBuf,
    entry: PathBuf,
    /// Where some source needs cleaning, this holds that cleaned, among links to all other files.
    copy: Option<Arc<Folder>>,
}

impl Project {
    fn is_interpreted(&self) -> bool {
        self.language.run.iter().skip(1).any(|word| word.contains("{entry}"))
    }

    /// Its one source file, if it is a setter's program that is no folder.
    fn lone_file(&self) -> Option<&Path> {
        self.place.as_deref().filter(|place| place.is_file())
    }

    /// Interpreters other than shells read a byte order mark and CRLF themselves.
    fn reads_alike(&self, saved: &[u8], cleaned: &File) -> bool {
        let is_tolerant = self.is_interpreted() && self.language.traits.family != Family::Shell;
        let plain = |text: &str| text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        saved == cleaned.bytes
            || is_tolerant && str::from_utf8(saved).is_ok_and(|text| plain(text) == cleaned.text())
    }
}

impl Builder<'_> {
    /// The same project with its folder in sight, where that may mend what the compiler `printed`.
    pub(super) fn with_folder(&self, project: &Project, printed: &str) -> Result<Option<Project>> {
        let traits = &project.language.traits;
        // What a C file includes by name has been followed already.
        let is_moot = project.is_interpreted()
            || !project.in_sight.is_empty()
            || traits.family == Family::C && !printed.contains("No such file");
        let Some(file) = project.lone_file().filter(|_| !is_moot) else { return Ok(None) };
        let source = self.source_folder(project, file)?;
        let mut project = project.clone();
        let words = &mut project.language.compile;
        if traits.search.is_empty() || traits.has_own_compiler {
            let entry = source.entry.to_string_lossy();
            for word in words {
                *word = word.replace("{entry}", &entry).replace("{sources}", &entry);
            }
        } else {
            // Java looks for a class below the folder that holds its package.
            let depth = project.sources[0].matches('/').count();
            let above = source.path.ancestors().nth(depth);
            let folder = above.filter(|_| traits.family == Family::Java).unwrap_or(&source.path);
            let folder = folder.to_string_lossy();
            words.extend(traits.search.iter().map(|word| word.replace("{folder}", &folder)));
        }
        project.in_sight = vec![self.top_of(file), file.with_file_name("")];
        project.in_sight.extend(source.copy.iter().map(|copy| copy.files.clone()));
        project.held = source.copy;
        Ok(Some(project))
    }

    /// Gives a built program its folder, and has a script run from there.
    pub(super) fn at_home(&self, mut program: Program, project: &Project) -> Result<Program> {
        let Some(place) = &project.place else { return Ok(program) };
        let home = project.lone_file().and_then(Path::parent).unwrap_or(place);
        program.read.extend([place.clone(), home.to_owned()]);
        program.home = Some(home.to_owned());
        let Some(file) = project.lone_file().filter(|_| project.is_interpreted()) else {
            return Ok(program);
        };
        let SourceFolder { path, entry, copy } = self.source_folder(project, file)?;
        for (name, words) in &mut program.launch.values {
            match *name {
                "entry" | "sources" => *words = vec![entry.clone().into()],
                "dir" => *words = vec![path.clone().into()],
                _ => {}
            }
        }
        program.links.clear();
        program.held.extend(copy);
        let variable = project.language.traits.module_path.as_ref();
        // With no sandbox, the caller's own value of the variable must stand.
        if let Some(variable) = variable.filter(|_| self.runner.protects_files()) {
            let files = Tree::from([("sitecustomize.py".into(), File::source(PYTHON_START_UP))]);
            let fill = |folder: &Path| Ok(tree::write(&files, folder, 0o755)?);
            let folder = Arc::new(self.runner.store.filled(Digest::of(&files), fill)?);
            let own = folder.files.display().to_string();
            let paths = program.launch.env.entry(variable.clone());
            paths.and_modify(|paths| *paths = format!("{own}:{paths}")).or_insert(own);
            program.held.push(folder);
        }
        program.read.extend(program.held.iter().map(|folder| folder.files.clone()));
        Ok(program)
    }

    /// The problem's folder, or the file's own if it lies elsewhere.
    fn top_of(&self, file: &Path) -> PathBuf {
        let root = self.root.canonicalize().ok().filter(|root| file.starts_with(root));
        root.unwrap_or_else(|| file.with_file_name(""))
    }

    fn source_folder(&self, project: &Project, file: &Path) -> Result<SourceFolder> {
        let (home, top) = (file.parent().unwrap_or(file), self.top_of(file));
        let own = &project.tree[project.entry()];
        let is_as_saved = project.reads_alike(&fs::read(file)?, own);
        // Where the program was saved on Windows, all of the problem probably was.
        let (start, depth) = if is_as_saved { (home, 1) } else { (&*top, 4) };
        let mut cleaned = self.cleaned_source(project, start, depth);
        if is_as_saved && cleaned.is_empty() {
            return Ok(SourceFolder { path: home.into(), entry: file.into(), copy: None });
        }
        let entry = home.join(file_of(project.entry()));
        cleaned.push((entry.clone(), own.clone()));
        let below = |path: &Path| path.strip_prefix(&top).unwrap_or(path).to_owned();
        let name = |path: &Path| below(path).to_string_lossy().into_owned();
        let files = Tree::from_iter(cleaned.into_iter().map(|(path, file)| (name(&path), file)));
        let copy = self.runner.store.filled(Digest::of((&top, &files)), |copy| {
            tree::write(&files, copy, 0o755)?;
            let seen = link_the_rest(&top, copy)?;
            symlink(&top, copy.join(ORIGINAL))?;
            self.runner.store.report(seen.into_iter().map(|path| Input::Opened(path.into())));
            Ok(())
        })?;
        let (path, entry) = (copy.files.join(below(home)), copy.files.join(below(&entry)));
        Ok(SourceFolder { path, entry, copy: Some(Arc::new(copy)) })
    }

    /// The files in the project's language that cannot be read as they were saved. One that the
    /// project does not hold is left alone where a wrong guess at its encoding would matter.
    fn cleaned_source(&self, project: &Project, top: &Path, depth: usize) -> Vec<(PathBuf, File)> {
        let is_wanted = |item: &DirEntry| {
            let is_secret = || self.reach.hide.iter().any(|path| path == item.path());
            item.depth() == 0 || !(is_clutter(item) || item.file_type().is_dir() && is_secret())
        };
        let clean = |path: PathBuf| {
            let mut reader = Reader::new(&self.languages);
            let file = reader.file(&path, true).ok()?;
            let is_needed = !project.reads_alike(&fs::read(&path).ok()?, &file);
            let is_sure = reader.doubts.is_empty() || project.tree.values().any(|it| *it == file);
            (is_needed && is_sure).then_some((path, file))
        };
        let walk = WalkDir::new(top).max_depth(depth).into_iter().filter_entry(is_wanted);
        let paths = walk.take(MOST_NEIGHBOURS).flatten().map(DirEntry::into_path);
        paths
            .filter(|path| project.language.owns(path) && path.is_file())
            .filter_map(clean)
            .collect()
    }
}

/// Links into each folder of `copy` what its original has besides, and returns those originals.
fn link_the_rest(original: &Path, copy: &Path) -> Result<Vec<PathBuf>> {
    let mut listed = vec![original.to_owned()];
    for item in fs::read_dir(original)? {
        let item = item?;
        let place = copy.join(item.file_name());
        if place.is_dir() {
            listed.extend(link_the_rest(&item.path(), &place)?);
        } else if !place.exists() {
            symlink(item.path(), place)?;
        }
    }
    Ok(listed)
}
