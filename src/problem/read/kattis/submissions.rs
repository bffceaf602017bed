//! The known solutions, and what their folder and `submissions.yaml` expect of them. DOMjudge adds
//! more verdicts, a tag in the source, and entry points.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::metadata::{Metadata, Version};
use super::reader::{Keys, Reader, name_of};
use crate::base::files;
use crate::base::units::MIB;
use crate::problem::read::walk::files_below;
use crate::problem::{Expectation, ExpectedScore, Part, Scope, Solution};
use crate::program::{Build, Languages, Source};
use crate::result::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};

const RULE_KEYS: [&str; 5] = ["permitted", "required", "score", "message", "use_for_time_limit"];
const OTHER_KEYS: &str = "language entrypoint authors model_solution";
/// Each folder with its permitted and its required verdicts.
const FOLDERS: [(&str, &str, &str); 7] = [
    ("accepted", "AC", ""),
    ("partially_accepted", "", ""),
    ("rejected", "", "WA TLE RTE"),
    ("wrong_answer", "AC WA", "WA"),
    ("time_limit_exceeded", "AC TLE", "TLE"),
    ("run_time_error", "AC RTE", "RTE"),
    ("brute_force", "AC RTE TLE", "RTE TLE"),
];

type InTime = Vec<(Source, Vec<Scope>)>;

#[derive(Clone)]
struct Rule {
    expectation: Expectation,
    /// Whether the time limit must leave room for these runs. By default, where TLE is forbidden.
    bounds_time: Option<bool>,
}

/// What one key of `submissions.yaml`, or one standard folder, says of the solutions it matches.
struct Section {
    solutions: Scope,
    rules: Vec<Rule>,
    language: Option<String>,
    entry_point: Option<String>,
}

impl Reader {
    pub(super) fn submissions(
        &mut self,
        metadata: &Metadata,
        parts: &[Part],
        included: &BTreeMap<String, PathBuf>,
        languages: &Languages,
    ) -> Result<(Vec<Solution>, InTime)> {
        let table = self.table(metadata.version, parts)?;
        let entry_points = self.entry_points()?;
        let (mut solutions, mut in_time) = (Vec::new(), Vec::new());
        for (name, path) in self.solution_files()? {
            let matching: Vec<&Section> =
                table.iter().filter(|entry| entry.solutions.covers(&name)).collect();
            let mut rules: Vec<&Rule> = matching.iter().flat_map(|entry| &entry.rules).collect();
            let other = rules.is_empty().then(|| domjudge_expectation(&name, &path)).flatten();
            let other = other.map(|expectation| Rule { expectation, bounds_time: Some(false) });
            rules.extend(&other);
            if rules.is_empty() {
                self.warn(format!("{} is left out: neither its folder nor submissions.yaml says what to expect of it", self.shown(&path)));
                continue;
            }
            let language = matching.iter().rev().find_map(|entry| entry.language.as_deref());
            let listed = entry_points.iter().find(|(of, _)| *of == name).map(|it| it.1.clone());
            let build = Build {
                // `python3` is either implementation, and `python` only one.
                language: language.map(|code| {
                    let name = languages.canonical_name(code).filter(|_| code != "python3");
                    name.unwrap_or(code).to_owned()
                }),
                entry: matching.iter().rev().find_map(|entry| entry.entry_point.clone()).or(listed),
                overlays: included.clone(),
                ..Build::default()
            };
            let source = Source::Path { path: self.prepared(&path)?, build };
            let scopes = timed_scopes(&rules);
            if !scopes.is_empty() {
                in_time.push((source.clone(), scopes));
            }
            let expectations = rules
                .iter()
                .map(|rule| &rule.expectation)
                .filter(|wish| !wish.is_empty())
                // A solution that may crash in place of being too slow says nothing of the limit.
                .map(|wish| Expectation {
                    untimed: wish.untimed
                        || wish.required.contains(&Tle) && wish.required.len() > 1,
                    ..wish.clone()
                })
                .collect();
            solutions.push(Solution::new(name, source, expectations));
        }
        Ok((solutions, in_time))
    }

    /// Each with its path below `submissions/`.
    fn solution_files(&mut self) -> Result<Vec<(String, PathBuf)>> {
        let mut found = Vec::new();
        for folder in self.entries(&self.root.join("submissions"))? {
            if !folder.is_dir() && !folder.ends_with("submissions.yaml") {
                self.warn(format!(
                    "{} is left out: a solution belongs in a folder such as accepted",
                    self.shown(&folder)
                ));
            }
            let programs = self.programs_in(&folder)?.into_iter();
            found.extend(
                programs.map(|path| (format!("{}/{}", name_of(&folder), name_of(&path)), path)),
            );
        }
        Ok(found)
    }

    fn table(&mut self, version: Version, parts: &[Part]) -> Result<Vec<Section>> {
        let yaml = self.yaml(&self.root.join("submissions/submissions.yaml"))?;
        let mut table: Vec<Section> =
            FOLDERS.iter().map(|folder| standard_section(folder, version, parts)).collect();
        for pattern in yaml.names() {
            let keys = yaml.table(pattern)?;
            let solutions =
                glob(pattern).map_err(|error| yaml.fault(pattern, &error.to_string()))?;
            // A folder's bare name changes its standard rule; any other pattern adds to it.
            let standard = table
                .iter_mut()
                .take(FOLDERS.len())
                .find(|entry| entry.solutions.name() == solutions.name());
            let standard = standard.and_then(|entry| entry.rules.pop());
            let mut rules = Vec::new();
            if standard.is_some() || RULE_KEYS.iter().any(|key| keys.get(key).is_some()) {
                rules.push(rule(&keys, standard.unwrap_or(Rule::on(Scope::default())))?);
            }
            let mut others = keys.clone();
            for cases in keys.names().filter(|&key| {
                keys.get(key).is_some_and(|value| value.is_object()) && key != "authors"
            }) {
                let scope = glob(cases).map_err(|error| keys.fault(cases, &error.to_string()))?;
                let inner = keys.table(cases)?;
                self.warn_of_unknown(&inner, &RULE_KEYS.join(" "));
                rules.push(rule(&inner, Rule::on(scope))?);
                others.remove(cases);
            }
            self.warn_of_unknown(&others, &format!("{OTHER_KEYS} {}", RULE_KEYS.join(" ")));
            table.push(Section {
                solutions,
                rules,
                language: keys.text("language")?,
                entry_point: keys.text("entrypoint")?,
            });
        }
        Ok(table)
    }
}

/// No name holds a space, so those that set off the alternatives in braces do not count.
fn glob(pattern: &str) -> Result<Scope, globset::Error> {
    let pieces = pattern.split_inclusive(['{', ',', '}']).map(|piece| {
        let (text, sign) = piece.split_at(piece.trim_end_matches(['{', ',', '}']).len());
        if sign == "," || sign == "}" { [text.trim(), sign] } else { [text, sign] }
    });
    Scope::pattern(&pieces.flatten().collect::<String>())
}

impl Rule {
    fn on(scope: Scope) -> Self {
        Self { expectation: Expectation { scope, ..Expectation::default() }, bounds_time: None }
    }
}

fn standard_section(
    &(folder, permitted, required): &(&str, &str, &str),
    version: Version,
    parts: &[Part],
) -> Section {
    let set =
        |codes: &str| codes.split_whitespace().filter_map(verdicts).flatten().copied().collect();
    let mut rule = Rule::on(Scope::default());
    let wish = &mut rule.expectation;
    (wish.permitted, wish.required) = (set(permitted), set(required));
    if version != Version::Stable {
        // These packages were checked by judging up to the first failure, and timed by `accepted`.
        wish.first_failure_decides = true;
        rule.bounds_time = Some(folder == "accepted");
        wish.permitted.extend(match folder {
            "time_limit_exceeded" => &[Wa][..],
            "run_time_error" => &[Wa, Tle],
            _ => &[],
        });
    }
    let has_maximum = parts.first().is_some_and(|whole| whole.points.is_some())
        || parts.iter().all(|part| part.case_worth.is_some());
    if folder == "partially_accepted" && has_maximum {
        wish.score = Some(ExpectedScore::Partial);
    }
    Section {
        solutions: Scope::named(folder),
        rules: vec![rule],
        language: None,
        entry_point: None,
    }
}

fn rule(keys: &Keys, mut rule: Rule) -> Result<Rule> {
    let wish = &mut rule.expectation;
    if let Some(permitted) = verdict_set(keys, "permitted")? {
        (wish.permitted, wish.first_failure_decides) = (permitted, false);
    }
    if let Some(required) = verdict_set(keys, "required")? {
        wish.required = required;
    }
    wish.score =
        keys.range("score")?.map(|(low, high)| ExpectedScore::Between(low, high)).or(wish.score);
    wish.message = keys.text("message")?.filter(|message| !message.is_empty());
    rule.bounds_time = match keys.text("use_for_time_limit")?.as_deref() {
        None => rule.bounds_time,
        Some("lower") => {
            if wish.permitted.is_empty() {
                wish.permitted = BTreeSet::from([Ac, Wa, Re, Mle, Ole]);
            }
            wish.permitted.remove(&Tle);
            Some(true)
        }
        Some("upper") => {
            wish.required = BTreeSet::from([Tle]);
            Some(false)
        }
        Some(_) => {
            wish.untimed = keys.flag("use_for_time_limit")? == Some(false);
            wish.untimed.then_some(false)
        }
    };
    Ok(rule)
}

fn timed_scopes(rules: &[&Rule]) -> Vec<Scope> {
    let forbids_tle =
        |wish: &Expectation| !wish.permitted.is_empty() && !wish.permitted.contains(&Tle);
    let timed = rules
        .iter()
        .filter(|rule| rule.bounds_time.unwrap_or_else(|| forbids_tle(&rule.expectation)));
    timed.map(|rule| rule.expectation.scope.clone()).collect()
}

fn verdict_set(keys: &Keys, key: &str) -> Result<Option<BTreeSet<Verdict>>> {
    let Some(codes) = keys.words(key)? else { return Ok(None) };
    let lists: Option<Vec<_>> = codes.iter().map(|code| verdicts(code)).collect();
    let lists =
        lists.ok_or_else(|| keys.fault(key, "its verdicts must be among AC, WA, TLE and RTE"))?;
    Ok(Some(lists.concat().into_iter().collect()))
}

/// The format has four verdicts. Systems differ on what too much output is.
fn verdicts(code: &str) -> Option<&'static [Verdict]> {
    match code {
        "AC" => Some(&[Ac]),
        "WA" => Some(&[Wa, Ole]),
        "TLE" => Some(&[Tle]),
        "RTE" => Some(&[Re, Mle, Ole]),
        _ => None,
    }
}

const TAG: &str = "@EXPECTED_RESULTS@:";

/// What the solution's folder, or else its tag, expects of it. `name` is its path below
/// `submissions/`.
fn domjudge_expectation(name: &str, path: &Path) -> Option<Expectation> {
    let folder = name.split('/').next().filter(|&folder| folder != "check_manually")?;
    let verdicts = domjudge_verdicts(folder).map(<[_]>::to_vec).or_else(|| tagged(path))?;
    Some(Expectation::of_run(Scope::default(), &verdicts))
}

fn tagged(path: &Path) -> Option<Vec<Verdict>> {
    let mut paths = match path.is_dir() {
        true => files_below(path).ok()?.into_iter().map(|file| file.path).collect(),
        false => vec![path.to_owned()],
    };
    paths.sort();
    let list = paths.iter().find_map(|path| {
        let text = String::from_utf8_lossy(&files::read(path, MIB).ok()?).into_owned();
        Some(text.split_once(TAG)?.1.lines().next()?.trim_end_matches("*/").to_owned())
    })?;
    Some(list.split(',').map(domjudge_verdicts).collect::<Option<Vec<_>>>()?.concat())
}

fn domjudge_verdicts(word: &str) -> Option<&'static [Verdict]> {
    match word.trim().to_lowercase().replace('-', "_").as_str() {
        "correct" | "accepted" => Some(&[Ac]),
        "wrong_answer" | "no_output" => Some(&[Wa]),
        "timelimit" | "time_limit_exceeded" => Some(&[Tle]),
        "run_error" | "run_time_error" => Some(&[Re, Mle]),
        "output_limit" => Some(&[Ole]),
        "compiler_error" => Some(&[Ce]),
        _ => None,
    }
}

impl Reader {
    /// Each solution's path below `submissions/`, with its entry point, from `submissions.json`.
    fn entry_points(&self) -> Result<Vec<(String, String)>> {
        let keys = self.yaml(&self.root.join("submissions.json"))?;
        let mut found = Vec::new();
        for path in keys.names() {
            let name = path.trim_start_matches("submissions/").trim_end_matches('/');
            found.extend(keys.table(path)?.text("entry_point")?.map(|it| (name.to_owned(), it)));
        }
        Ok(found)
    }
}
