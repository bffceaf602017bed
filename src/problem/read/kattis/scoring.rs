//! The default grader's settings and 2025-09 aggregation, each as parts of one scheme.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::data::{Data, Folder};
use super::metadata::{Metadata, Version};
use super::reader::{Keys, Reader};
use crate::problem::{Acceptance, Aggregate, CheckerScores, Part, folders_of};

const GRADER_KEYS: [&str; 4] = ["grader_flags", "accept_score", "reject_score", "range"];
const SECRET_SCORE: f64 = 100.0;

impl Reader {
    /// Empty for a pass-fail problem.
    pub(super) fn parts(
        &mut self,
        metadata: &Metadata,
        data: &Data,
        refereed: bool,
    ) -> Result<Vec<Part>> {
        for Folder { keys, .. } in data.folders.values() {
            if keys.text("grading")?.is_some_and(|grading| grading != "default") {
                return Err(keys.fault(
                    "grading",
                    "minos does not support custom graders, only the default grader",
                ));
            }
            if keys.get("static_validation_score").is_some() {
                return Err(keys
                    .fault("static_validation_score", "minos does not support static validators"));
            }
        }
        // Packages of the draft's time use either way of scoring.
        let names_grader =
            |folder: &Folder| GRADER_KEYS.iter().any(|key| folder.keys.get(key).is_some());
        if !metadata.is("scoring") || data.cases.is_empty() {
            Ok(Vec::new())
        } else if metadata.version == Version::Legacy || data.folders.values().any(names_grader) {
            let reads_any_score = metadata.version != Version::Legacy || metadata.is_for_domjudge;
            let validator_scores = metadata.is("score") || refereed && reads_any_score;
            data.folders
                .keys()
                .map(|name| self.graded(name, metadata, data, validator_scores))
                .collect()
        } else {
            aggregated(metadata.version, data)
        }
    }

    fn graded(
        &mut self,
        name: &str,
        metadata: &Metadata,
        data: &Data,
        validator_scores: bool,
    ) -> Result<Part> {
        let folder = &data.folders[name];
        // The nearest folder that has the key.
        let setter = |key: &str| {
            let mut chain =
                [name].into_iter().chain(folders_of(name)).map(|name| &data.folders[name].keys);
            chain.find(|keys| keys.get(key).is_some()).unwrap_or(&metadata.grading)
        };
        let range = if name.is_empty() { setter("range") } else { &folder.keys }.range("range")?;
        let root_flags = data.folders[""].keys.words("grader_flags")?.unwrap_or_default();
        let mut part = Part {
            name: name.to_owned(),
            points: range.map(|(_, most)| most).filter(|most| most.is_finite()),
            cases: folder.cases,
            case_worth: Some(setter("accept_score").number("accept_score")?.unwrap_or(1.0))
                .filter(|_| !metadata.is("score")),
            reject_score: setter("reject_score").number("reject_score")?.unwrap_or(0.0),
            checker_scores: if validator_scores {
                CheckerScores::Free
            } else {
                CheckerScores::Ignored
            },
            default_grader: true,
            stop_on_reject: stops_on_reject(setter("on_reject"))?,
            ignored: name == "sample" && root_flags.iter().any(|flag| flag == "ignore_sample"),
            ..Part::default()
        };
        let (mut always, mut any) = (false, false);
        for flag in setter("grader_flags").words("grader_flags")?.unwrap_or_default() {
            match flag.as_str() {
                "sum" => part.aggregate = Aggregate::Sum,
                "avg" => part.aggregate = Aggregate::Average,
                "min" => part.aggregate = Aggregate::Min,
                "max" => part.aggregate = Aggregate::Max,
                "worst_error" | "first_error" | "no_errors" => always = false,
                "always_accept" => always = true,
                "accept_if_any_accepted" => any = true,
                "ignore_sample" => {}
                _ if folder.keys.get("grader_flags").is_none() => {}
                _ => self.warn(
                    folder
                        .keys
                        .fault("grader_flags", &format!("the unknown flag `{flag}` is ignored"))
                        .to_string(),
                ),
            }
        }
        part.acceptance = match (always, any) {
            (true, _) => Acceptance::Always,
            (false, true) => Acceptance::Any,
            (false, false) => Acceptance::All,
        };
        Ok(part)
    }
}

fn stops_on_reject(keys: &Keys) -> Result<bool> {
    match keys.text("on_reject")?.as_deref() {
        None | Some("break" | "first_error") => Ok(true),
        Some("continue" | "grade" | "worst_error") => Ok(false),
        Some(_) => Err(keys.fault("on_reject", "it must be break or continue")),
    }
}

/// A group's keys under their 2025-09 names, or under the draft's `scoring`.
struct Stated {
    /// Infinite for `unbounded`.
    most: Option<f64>,
    aggregate: Option<Aggregate>,
    requires: Vec<String>,
}

fn stated(keys: &Keys, data: &Data) -> Result<Stated> {
    let draft = keys.table("scoring")?;
    let either = |key: &'static str, old: &'static str| {
        if draft.get(old).is_some() { (&draft, old) } else { (keys, key) }
    };
    let (keys, key) =
        either("max_score", if draft.get("max_score").is_some() { "max_score" } else { "score" });
    let most = match keys.text(key)?.as_deref() {
        Some("unbounded") => Some(f64::INFINITY),
        _ => keys.number(key)?,
    };
    if most.is_some_and(|most| most < 0.0) {
        return Err(keys.fault(key, "it must be 0 or more"));
    }
    let (keys, key) = either("score_aggregation", "aggregation");
    let aggregate = match keys.text(key)?.as_deref() {
        None => None,
        Some("pass-fail") => Some(Aggregate::PassFail),
        Some("sum") => Some(Aggregate::Sum),
        Some("min") => Some(Aggregate::Min),
        Some(_) => return Err(keys.fault(key, "it must be pass-fail, sum or min")),
    };
    let (keys, key) = either("require_pass", "require_pass");
    let mut requires = Vec::new();
    for name in keys.words(key)?.unwrap_or_default() {
        let name = name.trim_end_matches('/');
        match [name.to_owned(), format!("secret/{name}")]
            .into_iter()
            .find(|name| data.folders.contains_key(name))
        {
            Some(name) => requires.push(name),
            None if name == "sample" => {}
            None => return Err(keys.fault(key, &format!("no group with cases is called {name}"))),
        }
    }
    Ok(Stated { most, aggregate, requires })
}

fn aggregated(version: Version, data: &Data) -> Result<Vec<Part>> {
    let is_group = |name: &str, folder: &Folder| {
        name == "secret"
            || (name.starts_with("secret/") && (folder.has_file || version == Version::Draft))
    };
    let mut groups = Vec::new();
    for (name, folder) in data.folders.iter().filter(|(name, folder)| is_group(name, folder)) {
        groups.push((name.as_str(), stated(&folder.keys, data)?));
    }
    let index: HashMap<&str, usize> =
        groups.iter().enumerate().map(|(index, (name, _))| (*name, index)).collect();
    let parent_of = |id: &str| folders_of(id).find_map(|folder| index.get(folder).copied());

    // For each group: the points that its subgroups state, and how many members share the rest.
    let mut claims = vec![(0.0, 0); groups.len()];
    let members = groups
        .iter()
        .map(|(name, group)| (*name, group.most))
        .chain(data.cases.iter().map(|case| (case.case.id.as_str(), None)));
    for (parent, most) in members.filter_map(|(name, most)| Some((parent_of(name)?, most))) {
        let (claimed, sharers) = &mut claims[parent];
        *claimed += most.unwrap_or(0.0);
        *sharers += usize::from(most.is_none());
    }
    let mut parts: Vec<Part> = Vec::new();
    for ((name, group), (claimed, sharers)) in groups.iter().zip(claims) {
        let parent = parent_of(name);
        let inherited = parent.map_or(Some(SECRET_SCORE), |parent| parts[parent].case_worth);
        let points = group.most.or(inherited).filter(|most| most.is_finite());
        let aggregate = group.aggregate.unwrap_or(if parent.is_none() {
            Aggregate::Sum
        } else {
            Aggregate::PassFail
        });
        let folder = &data.folders[*name];
        if aggregate == Aggregate::PassFail && points.is_none() {
            bail!("the pass-fail group data/{name} needs a number for `max_score`");
        }
        let share = |points: f64| {
            if aggregate == Aggregate::Sum {
                (points - claimed).max(0.0) / sharers.max(1) as f64
            } else {
                points
            }
        };
        let strict = aggregate == Aggregate::PassFail && version == Version::Stable;
        parts.push(Part {
            name: (*name).to_owned(),
            aggregate,
            points,
            cases: folder.cases,
            case_worth: points.map(share),
            checker_scores: if strict { CheckerScores::Forbidden } else { CheckerScores::Bounded },
            requires: group.requires.clone(),
            ..Part::default()
        });
    }
    // The sample counts for the verdict, and earns nothing.
    let points = parts.first().and_then(|secret| secret.points);
    let worthless = Part { case_worth: Some(0.0), ..Part::default() };
    let whole = Part { points, cases: data.cases.len(), ..worthless.clone() };
    let sample = Part { name: "sample".to_owned(), ..worthless };
    Ok([whole, sample].into_iter().chain(parts).collect())
}
