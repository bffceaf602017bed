//! What the steps of reading one package share: its place, its constants, its warnings and its YAML
//! files, in which a key that minos does not know is a warning. A link that would make a file from
//! elsewhere a part of the package is refused.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use memchr::memmem;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::base::files::shown;
use crate::base::text::pattern::regex;
use crate::base::units::MIB;
use crate::base::{interrupt, text};
use crate::problem::names::nearest;
use crate::problem::read::scratch;
use crate::problem::read::walk::is_ignored;
use crate::program::Languages;

const MOST_WARNINGS: usize = 50;
/// No constant has a longer name.
const LONGEST_NAME: usize = 256;

#[derive(Default)]
pub struct Reader {
    pub root: PathBuf,
    /// The package as the user knows it.
    pub origin: PathBuf,
    pub constants: Constants,
    /// Whether a name outside the format's alphabet is ignored, as 2025-09 demands.
    pub strict_names: bool,
    /// The folder of the cases that were made from `generators.yaml`.
    pub made: Option<PathBuf>,
    pub scratch: Option<TempDir>,
    pub warnings: Vec<String>,
    pub unchecked: Vec<String>,
}

/// The value of each `{{name}}`.
#[derive(Default)]
pub struct Constants(pub HashMap<Vec<u8>, String>);

impl Constants {
    /// `None` if the text names no constant.
    pub fn fill(&self, text: &[u8]) -> Option<Vec<u8>> {
        let (mut filled, mut copied) = (Vec::new(), 0);
        for open in memchr::memchr_iter(b'{', text) {
            let Some(rest) = text[open..].strip_prefix(b"{{").filter(|_| open >= copied) else {
                continue;
            };
            let name =
                memmem::find(&rest[..rest.len().min(LONGEST_NAME)], b"}}").map(|end| &rest[..end]);
            if let Some((name, value)) = name.and_then(|name| self.0.get_key_value(name)) {
                filled.extend([&text[copied..open], value.as_bytes()].concat());
                copied = open + name.len() + "{{}}".len();
            }
        }
        (copied > 0).then(|| [&filled, &text[copied..]].concat())
    }
}

impl Reader {
    pub fn new(root: &Path, origin: &Path) -> Self {
        Self { root: root.to_owned(), origin: origin.to_owned(), ..Self::default() }
    }

    /// A path in the package, named by way of the zip if it came from one.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .map_or_else(|_| shown(path), |below| shown(&self.origin.join(below)))
    }

    /// Whether a path below the package counts. Warns if it does not.
    pub fn keeps(&mut self, path: &Path) -> bool {
        let is_allowed = |name: &[u8]| {
            !name.starts_with(b"-")
                && name.iter().all(|c| c.is_ascii_alphanumeric() || b"_.-".contains(c))
        };
        let mut names = path.strip_prefix(&self.root).into_iter().flatten();
        let keeps = !self.strict_names || names.all(|name| is_allowed(name.as_encoded_bytes()));
        if !keeps {
            self.warn(format!(
                "{} is ignored: a name may hold only letters, digits, `_`, `.` and `-`, and not start with `-`",
                self.shown(path)
            ));
        }
        keeps
    }

    /// What counts of a folder's entries, in order of name.
    pub fn entries(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(entries(folder)?.into_iter().filter(|path| self.keeps(path)).collect())
    }

    pub fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            _ if self.warnings.contains(&warning) => {}
            ..MOST_WARNINGS => self.warnings.push(warning),
            MOST_WARNINGS => {
                self.warnings.push("further warnings about the package are left out".to_owned())
            }
            _ => {}
        }
    }

    /// Warns of a check that the package asks for and minos cannot make.
    pub fn cannot_check(&mut self, warning: String) {
        self.unchecked.push(warning.clone());
        self.warn(warning);
    }

    /// A new, empty folder that lasts as long as the problem.
    pub fn scratch_folder(&mut self) -> Result<PathBuf> {
        scratch::new_folder(&mut self.scratch)
    }
}

/// What a folder holds, in order of name. Anything but a folder holds nothing.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let listed = listed.with_context(|| format!("cannot read {}", shown(folder)))?;
    let wanted = listed.iter().filter(|entry| !is_ignored(&entry.file_name()));
    let mut paths: Vec<PathBuf> = wanted.map(std::fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What minos reads of a package.
const READ: &str = "problem.yaml domjudge-problem.ini .timelimit submissions.json data statement \
    problem_statement submissions include generators input_validators input_format_validators \
    answer_validators output_validator output_validators";

impl Reader {
    /// The format forbids every link that leaves the package. The problems of a contest often share
    /// a header in that way, so a link to source code is only warned of.
    pub(super) fn check_links(&mut self, languages: &Languages, allowed: &[PathBuf]) -> Result<()> {
        let within: Vec<PathBuf> =
            allowed.iter().chain([&self.root]).flat_map(|path| path.canonicalize()).collect();
        let is_outside = |real: &PathBuf| !within.iter().any(|folder| real.starts_with(folder));
        for top in READ.split_whitespace() {
            let is_data = top == "data";
            let top = self.root.join(top);
            let walk = WalkDir::new(&top).follow_links(true).sort_by_file_name().into_iter();
            let mut walk = walk.filter_entry(|it| it.depth() == 0 || !is_ignored(it.file_name()));
            // A link to nothing, or in a circle, is reported by whoever reads it.
            while let Some(entry) = walk.next() {
                interrupt::check()?;
                let Some(entry) = entry.ok().filter(|it| it.path_is_symlink()) else { continue };
                let Some(real) = entry.path().canonicalize().ok().filter(is_outside) else {
                    continue;
                };
                let (link, target) = (self.shown(entry.path()), shown(&real));
                ensure!(
                    !is_data && is_source_code(&real, languages),
                    "{link} is a link to {target}, which is outside the package; put a copy in its \
                     place, or name the target with --allow-read"
                );
                self.warn(format!(
                    "{link} is a link to {target}, which another system will not have; put a copy in its place"
                ));
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            }
        }
        Ok(())
    }
}

fn is_source_code(real: &Path, languages: &Languages) -> bool {
    let walk = WalkDir::new(real).into_iter();
    walk.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry.file_name())).all(|entry| {
        entry.is_ok_and(|entry| {
            let kind = entry.file_type();
            kind.is_dir() || kind.is_file() && languages.is_source(entry.path())
        })
    })
}

const LARGEST: u64 = 4 * MIB;
/// How many values a file may have once its aliases are expanded. No other limit on aliases applies.
const MOST_VALUES: usize = 1_000_000;
regex! {
    /// A value that is an integer beyond 128 bits, which the parser would round to a float.
    LONG_INTEGER = r"(?mR)(:[ \t]+)(-?[0-9]{39,})([ \t]*(?:[,}#]|$))"
}

/// A map, with where it stands for messages. A key with no value counts as absent.
#[derive(Clone, Default)]
pub struct Keys {
    place: String,
    map: Map<String, Value>,
}

impl Reader {
    /// A missing file has no keys.
    pub(super) fn yaml(&self, path: &Path) -> Result<Keys> {
        let place = self.shown(path);
        if path.symlink_metadata().is_err() {
            return Ok(Keys { place, map: Map::new() });
        }
        let mut text = text::read(path, LARGEST)?;
        let is_made = self.made.as_ref().is_some_and(|made| path.starts_with(made));
        if is_made || path.starts_with(self.root.join("data")) {
            text =
                self.constants.fill(text.as_bytes()).map_or(text, |filled| text::decode(&filled));
        } else if path.ends_with("problem.yaml") {
            text = LONG_INTEGER.replace_all(&text, "$1'$2'$3").into_owned();
        }
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                enforce_alias_anchor_ratio: false,
                max_aliases: MOST_VALUES,
                max_anchors: MOST_VALUES,
                max_merge_keys: MOST_VALUES,
                max_nodes: MOST_VALUES,
                max_events: 2 * MOST_VALUES,
            },
            duplicate_keys: DuplicateKeyPolicy::LastWins,
            strict_booleans: true,
            strict_indentation: false,
            leading_zero_numbers_as_strings: true,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        };
        match serde_saphyr::from_str_with_options(&text, options).map(|Node(value)| value) {
            Ok(Value::Object(map)) => Ok(Keys { place, map }),
            Ok(Value::Null) => Ok(Keys { place, map: Map::new() }),
            Ok(_) => bail!("{place} must hold lines like `key: value`"),
            Err(error) => bail!(
                "{place} is not valid YAML: {}",
                error.to_string().trim_start_matches("error: ")
            ),
        }
    }

    /// `known` is a list of names with spaces between them.
    pub(super) fn warn_of_unknown(&mut self, keys: &Keys, known: &str) {
        for key in keys.names().filter(|key| !known.split_whitespace().any(|name| name == *key)) {
            let guess = nearest(key, known.split_whitespace())
                .map(|name| format!("; did you mean `{name}`?"));
            let key = text::shorten(key, 60);
            self.warn(format!(
                "{}: the unknown key `{key}` is ignored{}",
                keys.place,
                guess.unwrap_or_default()
            ));
        }
    }
}

impl Keys {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.map.keys().map(String::as_str)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.map.get(key).filter(|value| !value.is_null())
    }

    pub fn place(&self) -> &str {
        &self.place
    }

    /// `map`, as standing under `key`.
    pub fn nested(&self, key: &str, map: Map<String, Value>) -> Keys {
        Keys { place: format!("{}, under `{key}`", self.place), map }
    }

    pub fn remove(&mut self, key: &str) {
        self.map.remove(key);
    }

    pub fn fault(&self, key: &str, cure: &str) -> Error {
        let value =
            self.get(key).map(|value| text::shorten(&value.to_string(), 60)).unwrap_or_default();
        anyhow!("{}: `{key}` is {value}; {cure}", self.place)
    }

    fn read<T>(
        &self,
        key: &str,
        what: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let read =
            |value| convert(value).ok_or_else(|| self.fault(key, &format!("it must be {what}")));
        self.get(key).map(read).transpose()
    }

    pub fn table(&self, key: &str) -> Result<Keys> {
        let map = self.read(key, "a map of keys to values", |value| value.as_object().cloned())?;
        Ok(self.nested(key, map.unwrap_or_default()))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.read(key, "a string", scalar)
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.read(key, "a number", |value| number(value).filter(|number| number.is_finite()))
    }

    pub fn positive(&self, key: &str) -> Result<Option<f64>> {
        self.read(key, "a number above 0", |value| {
            number(value).filter(|&number| number.is_finite() && number > 0.0)
        })
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, "true or false", |value| match scalar(value)?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    /// A list, or a string of words.
    pub fn words(&self, key: &str) -> Result<Option<Vec<String>>> {
        self.read(key, "a string or a list of strings", words)
    }

    /// Two numbers, or one that stands for both.
    pub fn range(&self, key: &str) -> Result<Option<(f64, f64)>> {
        self.read(key, "two numbers, the lower first", |value| {
            let ends =
                words(value)?.iter().map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>()?;
            Some((*ends.first()?, *ends.last()?))
                .filter(|(low, high)| ends.len() <= 2 && low <= high)
        })
    }

    /// Arguments by validator, where the value is a map: either `name` and `flags`, or a key for
    /// each validator.
    pub fn words_by_name(&self, key: &str) -> Result<Option<BTreeMap<String, Vec<String>>>> {
        if !self.get(key).is_some_and(Value::is_object) {
            return Ok(None);
        }
        let table = self.table(key)?;
        if let Some(name) = table.text("name").ok().flatten() {
            return Ok(Some(BTreeMap::from([(name, table.words("flags")?.unwrap_or_default())])));
        }
        table
            .names()
            .map(|name| Ok((name.to_owned(), table.words(name)?.unwrap_or_default())))
            .collect::<Result<_>>()
            .map(Some)
    }
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    scalar(value)?.trim().parse().ok()
}

fn words(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) => items.iter().map(scalar).collect(),
        _ => Some(scalar(value)?.split_whitespace().map(str::to_owned).collect()),
    }
}

pub struct Node(pub Value);

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyValue).map(Self)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("any value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Node(item)) = items.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some((key, Node(value))) = entries.next_entry::<Option<String>, _>()? {
            map.insert(key.unwrap_or_default(), value);
        }
        Ok(map.into())
    }
}
