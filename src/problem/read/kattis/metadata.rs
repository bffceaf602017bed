//! `problem.yaml`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::reader::{Constants, Keys, Reader, scalar};
use crate::base::text;
use crate::base::units::{KIB, Limits, MIB, parse_size, parse_time};
use crate::problem::read::set;
use crate::problem::{Credits, Timing};

const KEYS: &str = "problem_format_version type name uuid version author credits source source_url \
    license rights_owner embargo_until limits validation validator_flags grading scoring keywords \
    languages allow_file_writing constants ans_is_output verified comment";
const LIMIT_KEYS: &str = "time_limit time_resolution time_multipliers time_multiplier \
    time_safety_margin memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes generator_time visualizer_time";
/// The specification's typical system defaults.
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 8 * MIB;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Legacy,
    Draft,
    Stable,
}

pub struct Metadata {
    pub version: Version,
    pub name: Option<String>,
    /// The name in each language that has its own.
    pub names: BTreeMap<String, String>,
    pub credits: Credits,
    /// Whether the package is meant for DOMjudge, which reads a score file whatever `validation` says.
    pub is_for_domjudge: bool,
    /// The words of `type` and of `validation`.
    traits: Vec<String>,
    /// Those that a submission may be in. It is empty where any will do.
    pub languages: Vec<String>,
    pub limits: Limits,
    pub timing: Timing,
    /// The least time that an output validator must be given.
    pub validation_time: Duration,
    /// How many runs of a submission one case may take.
    pub passes: usize,
    pub validator_flags: Vec<String>,
    /// Very old packages keep their grader's settings here.
    pub grading: Keys,
}

impl Metadata {
    /// Whether `type` or `validation` has this word, such as `scoring` or `interactive`.
    pub fn is(&self, word: &str) -> bool {
        self.traits.iter().any(|own| own == word)
    }
}

impl Reader {
    pub(super) fn metadata(&mut self) -> Result<Metadata> {
        let keys = self.yaml(&self.root.join("problem.yaml"))?;
        let version = version(&keys)?;
        self.warn_of_unknown(&keys, KEYS);
        self.constants = Constants::read(&keys.table("constants")?)?;
        let grading =
            keys.table(if keys.get("grading").is_some() { "grading" } else { "scoring" })?;
        if grading.text("objective")?.as_deref() == Some("min") {
            self.warn(
                "a lower score is better in this problem; minos shows scores as they are"
                    .to_owned(),
            );
        }
        let limit_keys = keys.table("limits")?;
        self.warn_of_unknown(&limit_keys, LIMIT_KEYS);
        let time = self.stated_time(&limit_keys)?;
        let traits = [kinds(&keys)?, validation(&keys)?].concat();
        let is_multi_pass = traits.iter().any(|word| word == "multi-pass");
        Ok(Metadata {
            version,
            name: keys.get("name").and_then(name),
            names: keys.get("name").map(names).unwrap_or_default(),
            credits: credits(&keys),
            is_for_domjudge: self.root.join("domjudge-problem.ini").is_file(),
            traits,
            languages: keys.words("languages")?.filter(|it| it != &["all"]).unwrap_or_default(),
            passes: if is_multi_pass { passes(&limit_keys)? } else { 1 },
            limits: Limits {
                time: time.unwrap_or(Limits::default().time),
                memory: size(&limit_keys, "memory")?.unwrap_or(MEMORY),
                output: size(&limit_keys, "output")?.unwrap_or(OUTPUT),
            },
            timing: timing(&limit_keys, version, time.is_none())?,
            validation_time: seconds(&limit_keys, "validation_time")?.unwrap_or_default(),
            validator_flags: keys.words("validator_flags")?.unwrap_or_default(),
            grading,
        })
    }

    /// From `problem.yaml`, or else from the files in which DOMjudge's users state it, of
    /// which the contest's list comes last.
    fn stated_time(&self, limits: &Keys) -> Result<Option<Duration>> {
        if let Some(time) = seconds(limits, "time_limit")? {
            return Ok(Some(time));
        }
        for name in ["domjudge-problem.ini", ".timelimit"] {
            let path = self.root.join(name);
            let text = if path.is_file() { text::read(&path, 64 * KIB)? } else { continue };
            let mut settings = text.lines().filter_map(|line| line.split_once('='));
            let time = match name {
                ".timelimit" => Some(text.trim()).filter(|time| !time.is_empty()),
                _ => {
                    settings.find(|(key, _)| key.trim() == "timelimit").map(|(_, time)| time.trim())
                }
            };
            if let Some(time) = time {
                let time = parse_time(time.trim_matches(['\'', '"']));
                return time.map(Some).map_err(|cure| anyhow!("{}: {cure}", self.shown(&path)));
            }
        }
        set::listed_time(&self.origin)
    }
}

fn version(keys: &Keys) -> Result<Version> {
    const KEY: &str = "problem_format_version";
    match keys.text(KEY)?.as_deref() {
        None | Some("legacy" | "legacy-icpc") => Ok(Version::Legacy),
        Some("2023-07-draft" | "2023-07" | "draft") => Ok(Version::Draft),
        Some("2025-09" | "2025-09-draft") => Ok(Version::Stable),
        Some(_) => {
            Err(keys.fault(KEY, "minos reads the versions legacy, 2023-07-draft and 2025-09"))
        }
    }
}

/// The English name, or else any.
fn name(value: &Value) -> Option<String> {
    let translated =
        value.as_object().and_then(|names| names.get("en").or_else(|| names.values().next()));
    scalar(translated.unwrap_or(value)).filter(|name| !name.is_empty())
}

fn names(value: &Value) -> BTreeMap<String, String> {
    let names = value.as_object().into_iter().flatten();
    names.filter_map(|(language, name)| Some((language.clone(), scalar(name)?))).collect()
}

fn credits(keys: &Keys) -> Credits {
    /// A person or a source is a text or has a `name`, and there may be a list of them.
    fn listed(value: Option<&Value>) -> Vec<String> {
        match value {
            Some(Value::Array(all)) => all.iter().flat_map(|one| listed(Some(one))).collect(),
            Some(Value::Object(one)) => listed(one.get("name").or(one.get("authors"))),
            one => Vec::from_iter(one.and_then(scalar).filter(|text| !text.is_empty())),
        }
    }
    let joined = |key| Some(listed(keys.get(key)).join(", ")).filter(|text| !text.is_empty());
    Credits {
        authors: listed(keys.get("credits").or(keys.get("author"))),
        source: joined("source"),
        license: joined("license").filter(|license| license != "unknown"),
    }
}

fn kinds(keys: &Keys) -> Result<Vec<String>> {
    let words = keys.words("type")?.unwrap_or_default();
    supported(keys, "type", words, &["pass-fail", "scoring", "interactive", "multi-pass"])
}

fn validation(keys: &Keys) -> Result<Vec<String>> {
    let mut words = Vec::new();
    if keys.get("validation").is_some_and(Value::is_object) {
        // Early drafts have a map of switches.
        let switches = keys.table("validation")?;
        for name in switches.names() {
            if switches.flag(name)? == Some(true) {
                words.push(if name == "scoring" { "score" } else { name }.to_owned());
            }
        }
    } else {
        words = keys.words("validation")?.unwrap_or_default();
    }
    supported(
        keys,
        "validation",
        words,
        &["default", "custom", "score", "interactive", "multi-pass"],
    )
}

fn supported(keys: &Keys, key: &str, words: Vec<String>, known: &[&str]) -> Result<Vec<String>> {
    let words: Vec<_> = words.iter().map(|word| word.replace("multipass", "multi-pass")).collect();
    let cure = match words.iter().map(String::as_str).find(|word| !known.contains(word)) {
        None => return Ok(words),
        Some("submit-answer") => "minos does not support submit-answer problems".to_owned(),
        Some(_) => format!("its words must be among {}", known.join(", ")),
    };
    Err(keys.fault(key, &cure))
}

fn passes(limits: &Keys) -> Result<usize> {
    const KEY: &str = "validation_passes";
    match limits.text(KEY)?.map(|passes| passes.parse()) {
        None => Ok(2),
        Some(Ok(passes @ 2..)) => Ok(passes),
        Some(_) => Err(limits.fault(KEY, "it must be a whole number, 2 or more")),
    }
}

fn seconds(limits: &Keys, key: &str) -> Result<Option<Duration>> {
    let time = limits.text(key)?.map(|time| parse_time(&time));
    time.transpose().map_err(|cure| limits.fault(key, &cure))
}

fn size(limits: &Keys, key: &str) -> Result<Option<u64>> {
    let bytes = limits.positive(key)?.map(|mib| parse_size(&format!("{mib}MiB")));
    bytes.transpose().map_err(|cure| limits.fault(key, &cure))
}

fn timing(limits: &Keys, version: Version, pending: bool) -> Result<Timing> {
    let multipliers = limits.table("time_multipliers")?;
    let (above_right, below_slow) =
        if version == Version::Legacy { (5.0, 2.0) } else { (2.0, 1.5) };
    Ok(Timing {
        pending,
        derived: pending,
        above_right: multipliers
            .positive("ac_to_time_limit")?
            .or(limits.positive("time_multiplier")?)
            .unwrap_or(above_right),
        below_slow: multipliers
            .positive("time_limit_to_tle")?
            .or(limits.positive("time_safety_margin")?)
            .unwrap_or(below_slow),
        resolution: limits.positive("time_resolution")?.unwrap_or(1.0),
        in_time: Vec::new(),
        cases: None,
    })
}
