//! Finds cases by a glob over their inputs and their answers by a pattern, and the answers that no
//! case uses, since each is a test that has stopped running.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::slice::from_ref;

use anyhow::{Result, ensure};

use super::case_keys::CaseFile;
use super::resolve::Found;
use super::walk::{self, File, PathGlob};
use crate::base::files::shown;
use crate::base::text::paths::has_extension;
use crate::base::text::{natural_order, some_of};
use crate::compare::Extract;
use crate::problem::placeholders::PLACEHOLDERS;
use crate::problem::{Case, Names, Suite};

/// With no pattern, an answer is the input's name with the first of these extensions that exists.
pub(super) const ANSWER_EXTENSIONS: [&str; 3] = ["ans", "out", "expected"];
const COMPANION_EXTENSIONS: [&str; 3] = ["err", "toml", "outputs"];

#[derive(Clone, Debug)]
pub struct GlobCases {
    pub inputs: PathGlob,
    /// A path with placeholders, relative to the same folder as the glob.
    pub answer: Option<String>,
    /// Each of its matches in an input is a case.
    pub split: Option<Extract>,
    /// Where the glob is written.
    pub place: String,
    /// Where the answers' pattern is written, or else the glob.
    pub answer_place: String,
}

pub fn check_answer_pattern(pattern: &str) -> Result<String, String> {
    let rest = PLACEHOLDERS.iter().fold(pattern.to_owned(), |rest, known| rest.replace(known, ""));
    if rest == pattern || rest.contains(['{', '}']) {
        Err("an answer's path holds {input}, {stem}, {dir}, {name} or {id}, and no other braces, \
             like \"{stem}.out\""
            .to_owned())
    } else if pattern == "{input}" {
        Err("this is the input itself; add to it, like \"{input}.out\"".to_owned())
    } else {
        Ok(pattern.to_owned())
    }
}

impl GlobCases {
    /// In order of id. With `inline`, the answers are in the inputs.
    pub fn find(&self, inline: bool) -> Result<Vec<Found>> {
        let (glob, place, folder) = (&self.inputs, &self.place, self.inputs.folder());
        let files = glob.files()?;
        let files = Vec::from_iter(files.into_iter().filter(|it| !it.path.ends_with("judge.toml")));
        // A file like `t.err` is an input, and no part of the case `t`, if it has its own answer.
        let is_answered = |File { name, path }: &&File| {
            let own = || self.answer_path(path, name, &folder);
            has_extension(path, &COMPANION_EXTENSIONS)
                && own().is_file()
                && own() != self.answer_path(&path.with_extension("other"), &id_of(name), &folder)
        };
        let answered = files.iter().filter(is_answered).map(|it| &it.name).collect::<HashSet<_>>();
        // An input keeps its extension where its id would otherwise be another's too.
        let mut shared = HashSet::new();
        let mut inputs = loop {
            let mut inputs = Vec::from_iter(files.iter().map(|file| {
                let id = Some(id_of(&file.name)).filter(|id| !shared.contains(id));
                let id = id.unwrap_or_else(|| file.name.clone());
                let answer = (!inline).then(|| self.answer_path(&file.path, &id, &folder));
                (id, file, answer)
            }));
            drop_companions(&mut inputs, &answered, &folder);
            let (mut seen, before) = (HashSet::new(), shared.len());
            shared.extend(inputs.iter().map(|it| &it.0).filter(|id| !seen.insert(*id)).cloned());
            if shared.len() == before {
                break inputs;
            }
        };
        ensure!(
            !inputs.is_empty(),
            "{place}: `{}` matches no file in {}; `*` stays within a folder, and `**` spans any",
            glob.text,
            shown(&glob.base)
        );
        inputs.sort_by(|a, b| natural_order(&a.0, &b.0).then(a.1.name.cmp(&b.1.name)));
        inputs.into_iter().map(|(id, input, answer)| found(id, input, answer, &folder)).collect()
    }

    /// `folder` is that of the glob.
    pub fn answer_path(&self, input: &Path, id: &str, folder: &Path) -> PathBuf {
        let Some(pattern) = &self.answer else {
            let paths = ANSWER_EXTENSIONS.map(|extension| folder.join(format!("{id}.{extension}")));
            let existing = paths.iter().find(|path| *path != input && path.is_file());
            return existing.unwrap_or(&paths[0]).clone();
        };
        self.fill(pattern, input.strip_prefix(folder).unwrap_or(input), id, folder)
    }

    /// The path that `pattern` gives for the input that has this `name` below `folder`.
    pub(super) fn fill(&self, pattern: &str, name: &Path, id: &str, folder: &Path) -> PathBuf {
        let path = Names::new(&self.inputs.start.join(name), id).fill(pattern);
        let path: PathBuf = Path::new(&path).components().collect();
        match path.strip_prefix(&self.inputs.start) {
            Ok(below) => folder.join(below),
            Err(_) => self.inputs.base.join(path),
        }
    }
}

pub(super) fn id_of(name: &str) -> String {
    Path::new(name).with_extension("").to_string_lossy().into_owned()
}

/// A wide glob also matches the answers and settings of the inputs that it matches.
fn drop_companions(
    inputs: &mut Vec<(String, &File, Option<PathBuf>)>,
    answered: &HashSet<&String>,
    folder: &Path,
) {
    let mut companions = HashSet::new();
    for (id, input, answer) in inputs.iter() {
        let beside = COMPANION_EXTENSIONS.map(|end| folder.join(format!("{id}.{end}")));
        // Of two inputs with one id, the one that is the other's answer has no companions.
        if answer.as_ref() != Some(&input.path) && !beside.contains(&input.path) {
            companions.extend(beside.into_iter().chain(answer.clone()));
        }
    }
    inputs.retain(|(_, input, _)| {
        answered.contains(&input.name)
            || !input.path.ancestors().any(|path| companions.contains(path))
    });
}

fn found(id: String, input: &File, answer: Option<PathBuf>, folder: &Path) -> Result<Found> {
    ensure!(
        answer.as_ref() != Some(&input.path),
        "{} would be its own answer; narrow the glob to the inputs",
        shown(&input.path)
    );
    let settings = Some(folder.join(format!("{id}.toml"))).filter(|file| {
        let is_taken = *file == input.path || answer.as_ref() == Some(file);
        !is_taken && !file.ends_with("judge.toml") && file.is_file()
    });
    let mut found = Found {
        input: Some(input.path.clone()),
        layers: Vec::from_iter(settings.as_deref().map(CaseFile::read).transpose()?),
        settings_file: settings,
        ..Found::new(id)
    };
    answer.into_iter().for_each(|answer| found.set_answer(answer));
    Ok(found)
}

impl GlobCases {
    /// Reports the answers whose input, or whose match of `cases.split`, is gone. An answer beside a
    /// file that the glob leaves out may be another suite's, so it is only a warning.
    pub fn report_orphans(&self, suite: &mut Suite) -> Result<()> {
        let folder = self.inputs.folder();
        let cases = || suite.cases.iter().filter(|case| case.checks_output());
        let ids: HashSet<&str> = cases().map(|case| case.id.as_str()).collect();
        let used: HashSet<&Path> = cases().flat_map(Case::files).collect();
        let extensions: HashSet<_> =
            cases().filter_map(|case| case.main_file().extension()).collect();
        let usual = ANSWER_EXTENSIONS.map(|extension| format!("{{stem}}.{extension}"));
        let names: BTreeSet<_> = cases().filter_map(|case| case.main_file().file_name()).collect();
        let mut orphans = Vec::new();
        for (pattern, file, key) in
            self.answers(self.answer.as_ref().map_or(&usual[..], from_ref))?
        {
            let is_output = |path: &Path| path.extension().is_some_and(|it| it == "outputs");
            let is_used = |path: &Path| used.contains(path) || is_output(path);
            // A compiler leaves `a.out` behind.
            if file.ancestors().any(is_used) || file.ends_with("a.out") {
                continue;
            }
            let inputs_of = |id: &str| {
                let longer = extensions.iter().map(|it| format!("{id}.{}", it.display()));
                Vec::from_iter(longer.chain([id.to_owned()]))
            };
            // The key is then FILE/NAME, and the name may hold slashes too.
            if self.split.is_some() && (self.answer.is_none() || pattern.contains("{id}")) {
                let holders = key.match_indices('/').flat_map(|(end, _)| inputs_of(&key[..end]));
                let gives = |name: &String| {
                    self.inputs.matches(name.as_ref())
                        && (self.answer.is_none()
                            || self.fill(pattern, name.as_ref(), &key, &folder) == file)
                };
                if !ids.contains(key.as_str()) && holders.into_iter().any(|name| gives(&name)) {
                    orphans.push((file, key));
                }
                continue;
            }
            let mut inputs = inputs_of(&key);
            // The key is then a folder, whose input is named as the answer or as the other inputs are.
            if pattern.contains("{dir}") {
                let stem = file.file_stem().unwrap_or_default().display();
                let own = extensions.iter().map(|it| format!("{stem}.{}", it.display()));
                let whole = [file.file_name(), file.file_stem(), names.first().copied()];
                let whole = whole.into_iter().flatten().map(|it| it.display().to_string());
                inputs.extend(own.chain(whole).map(|name| format!("{key}/{name}")));
            }
            let gives =
                |name: &String, id: &str| self.fill(pattern, name.as_ref(), id, &folder) == file;
            let id =
                inputs.iter().filter(|name| self.inputs.matches(name.as_ref())).find_map(|name| {
                    let is_gone = || gives(name, name) && !folder.join(name).exists();
                    Some(id_of(name))
                        .filter(|id| gives(name, id))
                        .or_else(|| is_gone().then(|| name.clone()))
                });
            orphans.extend(
                id.filter(|id| self.answer.is_some() || !ids.contains(id.as_str()))
                    .map(|id| (file, id)),
            );
        }
        if orphans.is_empty() {
            return Ok(());
        }
        let answers: HashSet<&PathBuf> = orphans.iter().map(|(file, _)| file).collect();
        let may_be_input = |below: &Path| {
            let mut companions = COMPANION_EXTENSIONS.iter().chain(&ANSWER_EXTENSIONS);
            !companions.any(|it| below.extension() == Some(it.as_ref()))
                && !answers.contains(&folder.join(below))
                && !used.contains(&*folder.join(below))
        };
        let others = walk::find(&folder, self.inputs.depth(), may_be_input).unwrap_or_default();
        let others: HashSet<String> = others.iter().map(|file| id_of(&file.name)).collect();
        let (left_out, gone): (Vec<_>, Vec<_>) =
            orphans.iter().partition(|it| others.contains(&it.1));
        let list = |orphans: Vec<&(PathBuf, String)>| listed(orphans.iter().map(|it| it.0.clone()));
        let input = if self.split.is_some() { "case" } else { "input" };
        suite.faults.extend(list(gone).map(|answers| {
            format!("no {input} for the answer in {answers}; add the {input}, or remove the answer")
        }));
        suite.warnings.extend(list(left_out).map(|answers| {
            let glob = &self.inputs.text;
            format!("no case uses the answer in {answers}, since `{glob}` leaves out its input")
        }));
        Ok(())
    }

    /// The files that look like one of `patterns`, with each text for which its first placeholder
    /// may stand.
    fn answers<'p>(&self, patterns: &'p [String]) -> Result<Vec<(&'p str, PathBuf, String)>> {
        let mut answers = Vec::new();
        let marks = |pattern: &'p String| {
            let deep = pattern.contains("{dir}").then_some((pattern, "\0/\0"));
            deep.into_iter().chain([(pattern, "\0")])
        };
        for (pattern, mark) in patterns.iter().flat_map(marks) {
            // No path holds a NUL, so one marks where the placeholders stand.
            let marked = self.fill(pattern, mark.as_ref(), "\0", &self.inputs.folder());
            let marked = marked.to_string_lossy();
            let pieces = Vec::from_iter(marked.split('\0'));
            let [before, next, ..] = pieces[..] else { continue };
            let (root, start) = before.split_at(before.rfind('/').map_or(0, |slash| slash + 1));
            let slashes = marked[before.len()..].matches('/').count();
            let of_id = if self.split.is_some() { usize::MAX } else { self.inputs.depth() };
            let depth = of_id.saturating_mul(pieces.len() - 1).saturating_add(slashes);
            let is_alike =
                |below: &Path| below.to_string_lossy().ends_with(pieces[pieces.len() - 1]);
            for File { name, path } in walk::find(root.as_ref(), depth, is_alike)? {
                let rest = name.strip_prefix(start).unwrap_or_default();
                let ends = (1..=rest.len())
                    .filter(|&end| rest.get(end..).is_some_and(|it| it.starts_with(next)));
                answers.extend(
                    ends.map(|end| (pattern.as_str(), path.clone(), rest[..end].to_owned())),
                );
            }
        }
        Ok(answers)
    }
}

/// Reports the files that lie beside the answers of `cases.list`, end as those do after the case's
/// name, and belong to no case. A list may leave out an input on purpose, and the top of the project
/// holds all kinds of files, so those get only a warning.
pub fn report_unlisted(suite: &mut Suite, root: &Path) -> Result<()> {
    let used: HashSet<&Path> = suite.cases.iter().flat_map(Case::files).collect();
    // By a folder of answers, their endings and the folders of their inputs.
    let mut layouts: HashMap<&Path, (BTreeSet<&str>, BTreeSet<&Path>)> = HashMap::new();
    for case in &suite.cases {
        let input = Some(case.input()).filter(|input| !case.is_temporary(input));
        let name = input.map_or(Path::new(&case.id).file_name(), Path::file_stem);
        if let Some(answer) = case.answer.as_deref().filter(|answer| !case.is_temporary(answer))
            && Some(answer) != input
            && let (Some(folder), Some(own)) = (answer.parent(), answer.file_name())
            && let Some((own, name)) = own.to_str().zip(name.and_then(|name| name.to_str()))
            && let Some(ending) = own.strip_prefix(name)
        {
            let (endings, inputs) = layouts.entry(folder).or_default();
            endings.insert(ending);
            inputs.extend(input.and_then(Path::parent));
        }
    }
    let (mut gone, mut left_out) = (Vec::new(), Vec::new());
    for (folder, (endings, inputs)) in layouts {
        let name_of = |file: &str| {
            let names = endings.iter().filter_map(|ending| file.strip_suffix(ending));
            names.min_by_key(|name| name.len()).map(str::to_owned)
        };
        let is_orphan = |below: &Path| {
            name_of(&below.to_string_lossy()).is_some()
                && !used.contains(&*folder.join(below))
                && below != Path::new("a.out")
        };
        let orphans = walk::find(folder, 1, is_orphan)?;
        if orphans.is_empty() {
            continue;
        }
        let paths: HashSet<&Path> = orphans.iter().map(|file| &*file.path).collect();
        let others = inputs.iter().flat_map(|folder| walk::find(folder, 1, |_| true)).flatten();
        let others = others.filter(|file| !paths.contains(&*file.path));
        let others: HashSet<String> = others.map(|file| id_of(&file.name)).collect();
        for File { name, path } in &orphans {
            let has_input = name_of(name).is_some_and(|name| others.contains(&name));
            if has_input || folder == root { &mut left_out } else { &mut gone }.push(path.clone());
        }
    }
    suite.faults.extend(listed(gone).map(|answers| {
        format!(
            "`cases.list` gives no case for the answer in {answers}; list it, if need be with \
             `skip`, or remove the answer"
        )
    }));
    let left_out = listed(left_out);
    suite.warnings.extend(left_out.map(|it| format!("`cases.list` gives no case that uses {it}")));
    Ok(())
}

fn listed(answers: impl IntoIterator<Item = PathBuf>) -> Option<String> {
    let mut names = Vec::from_iter(answers.into_iter().map(|path| shown(&path)));
    names.sort_by(|a, b| natural_order(a, b));
    names.dedup();
    (!names.is_empty()).then(|| some_of(&names))
}
