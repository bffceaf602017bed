//! `generators/generators.yaml` of BAPCtools, for the cases that `data/` lacks, under the names
//! that BAPCtools gives them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha512};

use super::data::{is_judged, tests_tools};
use super::metadata::Metadata;
use super::reader::{Keys, Reader, name_of};
use crate::base::{files, text};
use crate::problem::{Content, MADE_EXTENSIONS, Problem, UnmadeCase, UnmadeFiles};
use crate::program::Source;

pub const FILE: &str = "generators/generators.yaml";

/// Turns listed cases into the programs and files that make them.
struct Planner<'a> {
    reader: &'a mut Reader,
    problem: &'a Problem,
    /// Generators that consist of several files.
    bundles: Keys,
    programs: HashMap<String, Source>,
    /// In an interactive or multi-pass problem, no solution's output is an answer.
    has_empty_answers: bool,
}

impl Reader {
    /// What is missing from each folder of `data/` that holds fewer cases than are listed for it.
    /// Names alone would not do, since BAPCtools has changed how it numbers cases. `held` are the
    /// files of `data/`.
    pub(super) fn unmade(
        &mut self,
        problem: &Problem,
        metadata: &Metadata,
        held: &HashMap<String, PathBuf>,
    ) -> Result<Option<UnmadeFiles>> {
        let keys = self.yaml(&self.root.join(FILE))?;
        let Manifest { cases, mut links, groups } = Manifest::read(&keys)?;
        let mut lacking: HashMap<&str, isize> = HashMap::new();
        let listed = cases.iter().map(|case| &case.id).chain(links.iter().map(|(id, _)| id));
        listed.for_each(|id| *lacking.entry(top(id)).or_default() += 1);
        for name in held.keys().filter(|name| name.ends_with(".ans") || name.ends_with(".in")) {
            // A case that solutions are judged on is whole only with its answer.
            if name.ends_with(".ans") == is_judged(top(name)) {
                *lacking.entry(top(name)).or_default() -= 1;
            }
        }
        let short: HashSet<String> =
            lacking.into_iter().filter(|&(_, lack)| lack > 0).map(|(it, _)| it.into()).collect();
        let holds = |id: &str, extension: &str| held.get(&format!("{id}.{extension}"));
        let is_wanted = |id: &str| {
            let needs_answer = is_judged(top(id));
            short.contains(top(id))
                && (holds(id, "in").is_none() || needs_answer && holds(id, "ans").is_none())
        };
        links.retain(|(id, _)| is_wanted(id));
        let targets: HashSet<&String> = links.iter().map(|(_, target)| target).collect();
        let mut planner = Planner {
            bundles: keys.table("generators")?,
            has_empty_answers: metadata.is("interactive") || metadata.is("multi-pass"),
            programs: HashMap::new(),
            reader: self,
            problem,
        };
        let mut made = Vec::new();
        for case in cases.iter().filter(|case| is_wanted(&case.id) || targets.contains(&case.id)) {
            let copies = MADE_EXTENSIONS.iter().filter_map(|&extension| {
                Some((extension.to_owned(), Content::CopyOf(holds(&case.id, extension)?.clone())))
            });
            let planned = planner.case(case, holds(&case.id, "in").map(|_| copies.collect()));
            made.push(planned.with_context(|| format!("{}, the case {}", keys.place(), case.id))?);
        }
        let is_empty = made.is_empty() && links.is_empty();
        let others = groups.into_iter().map(|(name, keys)| (name, keys.to_string())).collect();
        Ok((!is_empty).then_some(UnmadeFiles { cases: made, links, others, ..Default::default() }))
    }
}

impl Planner<'_> {
    /// `held` are its files in `data/`, if its input is among them.
    fn case(&mut self, case: &Listed, held: Option<Vec<(String, Content)>>) -> Result<UnmadeCase> {
        let command = case.keys.text("generate")?.filter(|_| held.is_none());
        let generator = command.map(|command| self.invocation(&command, case)).transpose()?;
        let mut given = Vec::new();
        if let Some(base) = case.keys.text("copy")? {
            for extension in MADE_EXTENSIONS {
                let file = self.inside(&format!("generators/{base}.{extension}"), &base)?;
                given.extend(file.is_file().then(|| (extension.into(), Content::CopyOf(file))));
            }
        }
        for extension in MADE_EXTENSIONS {
            let text = match case.keys.get(extension) {
                Some(map @ Value::Object(_)) if extension == "yaml" => Some(map.to_string()),
                _ => case.keys.text(extension)?,
            };
            let ended = |text: String| match text.is_empty() || text.ends_with('\n') {
                true => text,
                false => text + "\n",
            };
            given.extend(text.map(|text| (extension.into(), Content::Text(ended(text)))));
        }
        given.extend(held.into_iter().flatten());
        let has = |wanted: &str| given.iter().any(|(extension, _)| extension == wanted);
        ensure!(
            generator.is_some() || has("in"),
            "it has no input; give it `generate` or `in`, or a `copy` whose .in file exists"
        );
        let needs_answer = is_judged(top(&case.id)) && !has("ans");
        let solution = match &case.solution {
            _ if !needs_answer || self.has_empty_answers => None,
            Some(path) => Some(self.solution(path)?),
            None => {
                let mut right = self.problem.solutions.iter().filter(|known| known.is_right());
                right.next().map(|known| known.source.clone())
            }
        };
        Ok(UnmadeCase {
            id: case.id.clone(),
            generator,
            written: None,
            given,
            solution,
            judged_by: None,
        })
    }

    /// The seeds are those of BAPCtools, so that the inputs are too.
    fn invocation(&mut self, command: &str, case: &Listed) -> Result<(Source, Vec<Vec<String>>)> {
        let filled = self.reader.constants.fill(command.as_bytes());
        let mut command = filled.map_or_else(|| command.to_owned(), |it| text::decode(&it));
        let mut salt = case.salt.clone();
        if let Some(count) = case.count {
            command = command.replace("{count}", &count.to_string());
            salt.extend((count != 1).then(|| format!(":{}", i128::from(count) - 1)));
        }
        let hash = Sha512::digest(salt + command.trim());
        let seed = u32::from_be_bytes([hash[60], hash[61], hash[62], hash[63]]);
        let placeholder = regex::Regex::new(r"\{seed(:[0-9]+)?\}")?;
        // A `#` starts no comment here.
        let words = shlex::split(&command.replace('#', "\0")).unwrap_or_default();
        let Some((name, args)) = words.split_first() else {
            bail!("`generate` must name a program, and close each quote")
        };
        let tries = (0..case.tries).map(|retry| {
            let seed = (seed.wrapping_add(retry) % (1 << 31)).to_string();
            let fill = |arg: &String| {
                placeholder.replace(arg, &seed).replace("{name}", "testcase").replace('\0', "#")
            };
            args.iter().map(fill).collect()
        });
        Ok((self.generator(name)?, tries.collect()))
    }

    fn generator(&mut self, name: &str) -> Result<Source> {
        if let Some(known) = self.programs.get(name) {
            return Ok(known.clone());
        }
        let source = match self.bundles.words(name)? {
            None => {
                let path = self.existing(&format!("generators/{name}"), name)?;
                Source::path(self.reader.prepared(&path)?)
            }
            Some(parts) => {
                let folder = self.reader.scratch_folder()?.join(name_of(name.as_ref()));
                files::create_folder(&folder)?;
                for part in &parts {
                    let path = self.existing(&format!("generators/{part}"), part)?;
                    fs::copy(self.reader.prepared(&path)?, folder.join(name_of(&path)))
                        .with_context(|| format!("cannot copy {}", self.reader.shown(&path)))?;
                }
                let entry = parts.first().map(|first| name_of(first.as_ref()));
                Source::path(folder).with_entry(entry)
            }
        };
        self.programs.insert(name.to_owned(), source.clone());
        Ok(source)
    }

    fn solution(&mut self, path: &str) -> Result<Source> {
        let below = path.trim_start_matches('/');
        let name = below.strip_prefix("submissions/");
        match self.problem.solutions.iter().find(|known| Some(known.name.as_str()) == name) {
            Some(known) => Ok(known.source.clone()),
            None => Ok(self.problem.submission(self.existing(below, below)?, None)),
        }
    }

    fn existing(&self, path: &str, as_written: &str) -> Result<PathBuf> {
        Some(self.inside(path, as_written)?)
            .filter(|path| path.exists())
            .ok_or_else(|| anyhow!("the package has no {path}; add it, or mend the name"))
    }

    /// `path` below the package, with each `..` taken out.
    fn inside(&self, path: &str, as_written: &str) -> Result<PathBuf> {
        let mut below = PathBuf::new();
        let stays = Path::new(path).components().all(|part| match part {
            Component::ParentDir => below.pop(),
            part => {
                below.push(part);
                true
            }
        });
        let path = self.reader.root.join(below);
        // `check_links` has seen the links in the usual folders.
        let is_seen = ["generators", "submissions", "data"]
            .iter()
            .any(|folder| path.starts_with(self.reader.root.join(folder)));
        let is_inside = path.canonicalize().map_or(true, |it| it.starts_with(&self.reader.root));
        ensure!(
            stays && !as_written.starts_with('/') && (is_seen || is_inside),
            "`{as_written}` leaves the package; put the file in generators/, and name it from there"
        );
        Ok(path)
    }
}

/// A map with one of these is a case, and any other a folder.
const CASE_KEYS: &str = "copy generate count match in ans out yaml interaction in.statement \
    ans.statement in.download ans.download";
const MOST_CASES: usize = 100_000;
const MOST_TRIES: f64 = 1000.0;

#[derive(Default)]
pub struct Manifest {
    pub cases: Vec<Listed>,
    /// Each included case's id, with that of the original.
    pub links: Vec<(String, String)>,
    /// The path of each group's settings, with what they are.
    pub groups: Vec<(String, Value)>,
}

#[derive(Clone, Default)]
pub struct Listed {
    pub id: String,
    /// Shared by the cases of one `count`, since it may hold a whole input.
    pub keys: Arc<Keys>,
    /// What `{count}` stands for.
    pub count: Option<i64>,
    pub solution: Option<String>,
    pub salt: String,
    pub tries: u32,
}

#[derive(Default)]
struct Walk {
    manifest: Manifest,
    /// The cases of all lists are numbered together.
    numbered: usize,
    width: usize,
    /// What each key stands for in an `include`: the ids of original cases.
    by_key: HashMap<String, Vec<String>>,
}

impl Manifest {
    pub fn read(keys: &Keys) -> Result<Self> {
        let keys = &Arc::new(keys.clone());
        let outermost = Listed { tries: 1, ..Listed::default() };
        // The width of the numbers is known only once they have been counted.
        let mut first = Walk::default();
        first.folder(keys, &outermost)?;
        let mut walk = Walk { width: first.numbered.to_string().len(), ..Walk::default() };
        walk.folder(keys, &outermost)?;
        let mut manifest = walk.manifest;
        manifest.cases.retain(|case| is_used(&case.id));
        manifest.links.retain(|(id, _)| is_used(id));
        Ok(manifest)
    }
}

impl Listed {
    fn inherit(&self, id: String, keys: &Arc<Keys>) -> Result<Self> {
        let tries = keys.positive("retries")?.map(|tries| tries.clamp(1.0, MOST_TRIES) as u32);
        Ok(Self {
            id,
            keys: Arc::clone(keys),
            count: None,
            solution: keys.text("solution")?.or_else(|| self.solution.clone()),
            salt: keys.text("random_salt")?.unwrap_or_else(|| self.salt.clone()),
            tries: tries.unwrap_or(self.tries),
        })
    }
}

impl Walk {
    /// Returns the originals of all cases in the folder.
    fn folder(&mut self, keys: &Arc<Keys>, outer: &Listed) -> Result<Vec<String>> {
        let own = Listed { keys: Arc::default(), ..outer.inherit(outer.id.clone(), keys)? };
        let below = |name: &str| format!("{}/{name}", own.id).trim_start_matches('/').to_owned();
        for name in ["test_group.yaml", "testdata.yaml"] {
            self.manifest.groups.extend(keys.get(name).map(|value| (below(name), value.clone())));
        }
        let mut all = Vec::new();
        for key in keys.words("include")?.unwrap_or_default() {
            let Some(originals) = self.by_key.get(&key) else {
                return Err(keys.fault("include", &format!("nothing before it is called `{key}`")));
            };
            all.extend_from_slice(originals);
        }
        all.sort();
        all.dedup();
        let link = |id: &String| (below(id.rsplit('/').next().unwrap_or(id)), id.clone());
        self.manifest.links.extend(all.iter().map(link));

        let is_numbered = keys.get("data").is_some_and(Value::is_array);
        let entries = entries(keys, own.id.is_empty())?;
        let folders = entries.iter().filter(|(_, value)| is_folder(value)).count();
        let mut folder_number = 0;
        for (key, value) in entries {
            ensure!(
                !key.contains('/') && !key.starts_with('.') && (is_numbered || !key.is_empty()),
                "{}: {key:?} cannot be the name of a case or folder; use letters and digits",
                keys.place()
            );
            let name = |number: usize, width: usize| match key {
                _ if !is_numbered => below(key),
                "" => below(&format!("{number:0width$}")),
                _ => below(&format!("{number:0width$}-{key}")),
            };
            let inner = Arc::new(keys.nested(key, as_map(value)));
            let mut ids = Vec::new();
            if is_folder(value) {
                folder_number += 1;
                let id = name(folder_number, folders.to_string().len());
                ids = self.folder(&inner, &Listed { id, ..own.clone() })?;
            } else {
                for (count, suffix) in counts(&inner)? {
                    self.numbered += usize::from(is_numbered);
                    let id = name(self.numbered, self.width) + &suffix;
                    if !is_only_shown(&inner) {
                        ids.push(id.clone());
                        self.manifest.cases.push(Listed { count, ..own.inherit(id, &inner)? });
                    }
                }
            }
            ensure!(
                self.manifest.cases.len() + self.manifest.links.len() <= MOST_CASES,
                "{} lists more than {MOST_CASES} cases; list fewer",
                keys.place()
            );
            all.extend_from_slice(&ids);
            self.by_key.insert(key.to_owned(), ids);
        }
        Ok(all)
    }
}

/// In the order in which BAPCtools takes them, which decides the numbers.
fn entries(keys: &Keys, is_top: bool) -> Result<Vec<(&str, &Value)>> {
    let maps: Option<Vec<_>> = match keys.get("data") {
        None => Some(Vec::new()),
        Some(Value::Array(items)) => items.iter().map(Value::as_object).collect(),
        Some(other) => other.as_object().map(|map| vec![map]),
    };
    let Some(maps) = maps else {
        return Err(keys.fault("data", "it must be a map of names to cases, or a list of such"));
    };
    let mut entries = Vec::new();
    for map in maps {
        let start = entries.len();
        entries.extend(map.iter().map(|(key, value)| (key.as_str(), value)));
        entries[start..].sort_by_key(|&(key, _)| key);
    }
    if is_top {
        let order = ["sample", "secret", "invalid_output", "invalid_answer", "invalid_input"];
        let place = |key: &str| order.iter().position(|it| *it == key).unwrap_or(order.len());
        entries.sort_by_cached_key(|(key, _)| (!is_used(key), place(key)));
    }
    Ok(entries)
}

/// Whether minos has a use for this path below `data/`. The cases of other folders, such as
/// `fuzz`, are numbered last, and still count towards the width of all numbers.
fn is_used(path: &str) -> bool {
    is_judged(top(path)) || tests_tools(top(path))
}

fn is_folder(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|map| !CASE_KEYS.split_whitespace().any(|it| map.contains_key(it)))
}

/// A sample may be in the statement and nowhere else.
fn is_only_shown(keys: &Keys) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| keys.get(name).is_some());
    has(&["in.statement", "interaction"]) && !has(&["in", "generate", "copy"])
}

/// A string is short for a command, or in older files for an input to copy.
fn as_map(value: &Value) -> Map<String, Value> {
    let long = match value.as_str().map(|text| (text, text.strip_suffix(".in"))) {
        Some((text, Some(base))) if !text.contains(' ') => &json!({ "copy": base }),
        Some((text, _)) => &json!({ "generate": text }),
        None => value,
    };
    long.as_object().cloned().unwrap_or_default()
}

/// Each value of `{count}`, with what it adds to the case's name.
fn counts(keys: &Keys) -> Result<Vec<(Option<i64>, String)>> {
    let range = |text: &str| {
        let (low, high) = text.split_once("..=")?;
        Some((low.parse().ok()?..=high.parse().ok()?).take(MOST_CASES + 1).collect())
    };
    let values: Option<Vec<i64>> = match keys.get("count") {
        None => return Ok(vec![(None, String::new())]),
        Some(Value::Array(items)) => items.iter().map(Value::as_i64).collect(),
        Some(Value::String(text)) => range(text),
        Some(other) => other.as_i64().map(|last| (1..=last).take(MOST_CASES + 1).collect()),
    };
    let values = values.unwrap_or_default();
    let (Some(low), Some(high)) = (values.iter().min(), values.iter().max()) else {
        bail!(keys.fault("count", "it must be a number above 0, a list, or a range like 1..=5"))
    };
    let is_consecutive = high.abs_diff(*low) == values.len() as u64 - 1;
    let width = if is_consecutive { low.to_string().len().max(high.to_string().len()) } else { 0 };
    Ok(values.iter().map(|&value| (Some(value), format!("-{value:0width$}"))).collect())
}

pub fn top(id: &str) -> &str {
    id.split('/').next().unwrap_or_default()
}
