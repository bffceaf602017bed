//! Reads results that `--report json` saved, and puts the shards of a run together again.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::identity::{self, Identity};
use crate::base::units::GIB;
use crate::base::{files, text};
use crate::judge::score::Scheme;
use crate::problem::{self, Problems};
use crate::result::verification::Verification;
use crate::result::{
    CaseResult, Judgement, Kind, Mistake, Run, SCHEMA, SET_KIND, Set, SetShard, Shard, Verdict,
};

const LARGEST_RESULT: u64 = GIB;
const CURE: &str = "give a file that `--report json=PATH` wrote";

/// A JSON document of a known schema and any kind, of which only the outermost fields are parsed.
#[derive(Deserialize)]
pub struct Stored {
    /// The file, as the user would type it.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    json: String,
    schema: u32,
    pub kind: String,
    /// The name of a set, or of a problem in its set.
    #[serde(default, rename = "name")]
    title: String,
    shard: Option<Box<RawValue>>,
    #[serde(default)]
    problems: Vec<Box<RawValue>>,
}

impl Stored {
    pub fn read(path: &Path) -> Result<Self> {
        let name = files::shown(path);
        let size = path.metadata().map_or(0, |file| file.len());
        ensure!(size <= LARGEST_RESULT, "{name} is larger than the limit of 1 GiB; {CURE}");
        let json = text::read(path, LARGEST_RESULT)?;
        ensure!(!json.trim().is_empty(), "{name} is empty; {CURE}");
        Self::parse(name, json)
    }

    fn parse(name: String, json: String) -> Result<Self> {
        let stored @ Self { schema, .. } = parse(&name, &json)?;
        ensure!(
            schema == SCHEMA,
            "{name} has schema {schema}, and this minos reads {SCHEMA}; use the minos that wrote it"
        );
        Ok(Self { name, json, ..stored })
    }

    /// Reads a document of kind `K` as `T`, which may take only some of its fields.
    pub fn fields<K: Kind, T: DeserializeOwned>(&self) -> Result<T> {
        let Self { name, kind, json, .. } = self;
        ensure!(kind == K::NAME, "{name} holds a {kind} result; give a {} result", K::NAME);
        parse(name, json)
    }

    /// The name of a set, and each problem's name and document. A lone result has empty names.
    pub fn members(self) -> Result<(String, Vec<(String, Self)>)> {
        if self.kind != SET_KIND {
            return Ok((String::new(), vec![(String::new(), self)]));
        }
        ensure!(!self.problems.is_empty(), "{} has no problems; {CURE}", self.name);
        let members =
            self.problems.iter().map(|json| Self::parse(self.name.clone(), json.get().into()));
        let members = members.map(|member| member.map(|it| (it.title.clone(), it)));
        Ok((self.title.clone(), members.collect::<Result<_>>()?))
    }

    pub fn runs(self) -> Result<Set<Run>> {
        let (name, members) = self.members()?;
        let runs = members.into_iter().map(|(name, stored)| Ok((name, stored.run()?)));
        Ok(Set::new(name, runs.collect::<Result<Vec<_>>>()?))
    }

    /// Whether it is a result of `verify`: of one problem, of a set, or of a shard.
    pub fn is_verification(&self) -> bool {
        let is_verified = |json: &str| {
            Self::parse(String::new(), json.into()).is_ok_and(|it| it.is_verification())
        };
        self.kind == Verification::NAME
            || self.kind == SET_KIND
                && (self.shard.is_some()
                    || self.problems.first().is_some_and(|it| is_verified(it.get())))
    }

    pub fn verifications(self) -> Result<Set<Verification>> {
        let shard = self.shard.as_ref().map(|it| parse::<SetShard>(&self.name, it.get()));
        let (name, shard) = (self.title.clone(), shard.transpose()?);
        // With more shards than problems, some have none.
        let is_empty = shard.as_ref().is_some_and(|it| it.shard.index > it.problems.len());
        let members = if is_empty { Vec::new() } else { self.members()?.1 };
        let result =
            |(name, stored): (String, Self)| Ok((name, stored.fields::<Verification, _>()?));
        let results = members.into_iter().map(result).collect::<Result<Vec<_>>>()?;
        Ok(Set { shard, ..Set::new(name, results) })
    }

    /// Parses twice, since serde would buffer every case to fill flattened fields.
    fn run(&self) -> Result<Run> {
        let mut run =
            Run { context: self.fields::<Run, _>()?, judgement: self.fields::<Run, _>()? };
        run.judgement.fill_groups();
        Ok(run)
    }
}

fn parse<'a, T: Deserialize<'a>>(name: &str, json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let error = text::shorten(&error.to_string(), 300);
        anyhow!("{name} is not a result of minos, or is damaged: {error}; {CURE}")
    })
}

/// Fails unless the results are all the shards of one run, and returns them in the shards' order.
/// `describe` gives `None` for a result that is no shard, which is accepted only alone.
pub fn in_order<T>(
    mut files: Vec<(String, T)>,
    describe: fn(&T) -> Option<(Shard, &Identity)>,
) -> Result<Vec<(String, T)>> {
    let (first_file, first) = files.first().context("give at least one result")?;
    if files.len() == 1 && describe(first).is_none() {
        return Ok(files);
    }
    let (mut shards, mut known) =
        (Vec::new(), describe(first).map(|it| it.1.clone()).unwrap_or_default());
    for (file, result) in &files {
        let (shard, own) = describe(result).with_context(|| {
            format!("{file} is a whole run and not a shard; give it alone, or give only shards")
        })?;
        if let Some(name) = identity::difference(&known, own) {
            bail!(
                "{file} is foreign to {first_file}: it ran with another {name}; give the shards of one run"
            );
        }
        known.extend(own.clone());
        shards.push((file.as_str(), shard));
    }
    Shard::require_all(&shards)?;
    files.sort_by_key(|(_, result)| describe(result).map(|(shard, _)| shard.index));
    Ok(files)
}

/// Undoes the dealing of `total` items to the shards, which are in order.
fn interleave<T>(shards: Vec<Vec<T>>, total: usize) -> Vec<T> {
    let mut shards = Vec::from_iter(shards.into_iter().map(Vec::into_iter));
    let count = shards.len();
    (0..total).filter_map(|position| shards[position % count].next()).collect()
}

/// The result that the shards of `verify` would have been as one.
pub fn verifications(files: Vec<(String, Set<Verification>)>) -> Result<Set<Verification>> {
    let mut files = in_order(files, |set| set.shard.as_ref().map(|it| (it.shard, &it.identity)))?;
    let Some(names) = files[0].1.shard.as_ref().map(|first| first.problems.clone()) else {
        return Ok(files.remove(0).1);
    };
    for (index, (file, set)) in files.iter().enumerate() {
        let due = names.iter().skip(index).step_by(files.len());
        ensure!(
            due.eq(set.problems.iter().map(|member| &member.name)) && !names.is_empty(),
            "{file} is damaged: it does not hold the problems of its shard; run that shard again"
        );
    }
    let name = take(&mut files[0].1.name);
    let shards = files.into_iter().map(|(_, set)| set.problems).collect();
    Ok(Set { name, shard: None, problems: interleave(shards, names.len()) })
}

/// The runs that the shards of `judge` would have been as one.
pub fn runs(files: Vec<(String, Set<Run>)>) -> Result<Set<Run>> {
    let names = |set: &Set<Run>| Vec::from_iter(set.problems.iter().map(|it| it.name.clone()));
    let (first_file, first) = files.first().context("give at least one result")?;
    let (name, problems) = (first.name.clone(), names(first));
    if let Some((file, _)) = files.iter().find(|(_, set)| names(set) != problems) {
        bail!(
            "{file} is foreign to {first_file}: it has other problems; give the shards of one run"
        );
    }
    let mut shards = vec![Vec::new(); problems.len()];
    for (file, set) in files {
        (shards.iter_mut().zip(set.problems))
            .for_each(|(all, it)| all.push((file.clone(), it.result)));
    }
    let runs = shards.into_iter().map(merge_problem).collect::<Result<Vec<_>>>()?;
    Ok(Set::new(name, problems.into_iter().zip(runs)))
}

fn merge_problem(files: Vec<(String, Run)>) -> Result<Run> {
    let mut files =
        in_order(files, |run| run.context.shard.as_ref().map(|it| (it.shard, &it.identity)))?;
    let Some(part) = files[0].1.context.shard.clone() else { return Ok(files.remove(0).1) };
    for (index, (file, run)) in files.iter().enumerate() {
        let (held, due) =
            (run.judgement.cases.len(), part.total.saturating_sub(index).div_ceil(files.len()));
        ensure!(
            held == due && part.total > 0,
            "{file} is damaged: it has {held} cases in place of {due}; run that shard again"
        );
    }
    let mut runs: Vec<_> = files.into_iter().map(|(_, run)| run).collect();
    let mistake = shared_mistake(&runs);
    let shards = runs.iter_mut().map(|run| take(&mut run.judgement.cases)).collect();
    let cases = interleave(shards, part.total);
    let mut whole = runs.into_iter().reduce(absorb).context("give at least one result")?;
    (whole.context.shard, whole.judgement.cases, whole.judgement.mistake) = (None, cases, mistake);
    if part.fail_fast && whole.context.baseline.is_none() {
        skip_after_first_failure(&mut whole.judgement.cases);
    }
    put_in_case_order(&mut whole);
    let scheme = serde_json::from_value(part.scheme)
        .context("cannot read the shards' scoring; merge them with the minos that wrote them")?;
    let unbuilt = whole.judgement.reason.is_some().then_some(whole.judgement.verdict);
    rescore(&mut whole.judgement, &scheme);
    if let Some(verdict) = unbuilt {
        whole.judgement.verdict = Verdict::of_run([verdict, whole.judgement.verdict]);
    }
    if unbuilt == Some(Verdict::Je) {
        whole.judgement.withhold_scores();
    }
    Ok(whole)
}

/// `new`, which ran only some of the cases, with the results that `old` has for the others.
pub fn completed(new: Set<Run>, old: Set<Run>, problems: &Problems) -> Result<Set<Run>> {
    let by_name = |set: Set<Run>| -> HashMap<_, _> {
        set.problems.into_iter().map(|member| (member.name, member.result)).collect()
    };
    let (mut new, mut old, mut whole) = (by_name(new), by_name(old), Vec::new());
    for problem::Member { name, problem } in &problems.members {
        let (mut run, old) = match (new.remove(name), old.remove(name)) {
            (Some(new), old) => (new, old.map(|old| old.judgement.cases).unwrap_or_default()),
            (None, Some(old)) => (old, Vec::new()),
            (None, None) => continue,
        };
        let places: HashMap<_, _> = problem.cases()?.iter().map(|case| &case.id).zip(0..).collect();
        let cases = &mut run.judgement.cases;
        let ran: HashSet<_> = cases.iter().map(|case| case.id.clone()).collect();
        cases.extend(old.into_iter().filter(|case| !ran.contains(&case.id)));
        cases.sort_by_key(|case| places.get(&case.id).copied().unwrap_or(usize::MAX));
        run.context.baseline = None;
        rescore(&mut run.judgement, &Scheme::of(problem));
        whole.push((name.clone(), run));
    }
    Ok(Set::new(problems.name.clone(), whole))
}

/// A mistake is named only where every shard that failed names the same.
fn shared_mistake(runs: &[Run]) -> Option<Mistake> {
    let failed = runs.iter().filter(|run| run.judgement.verdict.is_failure());
    let mut named = failed.map(|run| run.judgement.mistake.as_ref());
    let Mistake { name, evidence } = named.next()??;
    (named.all(|other| other.is_some_and(|other| other.name == *name)))
        .then(|| Mistake { name: name.clone(), evidence: format!("in one shard, {evidence}") })
}

/// Adds to `whole` what another shard says besides its cases.
fn absorb(mut whole: Run, Run { context, judgement }: Run) -> Run {
    let (into, sandbox) = (&mut whole.judgement, judgement.sandbox);
    into.sandbox.level = into.sandbox.level.min(sandbox.level);
    add_new(&mut into.sandbox.missing, sandbox.missing);
    add_new(&mut into.warnings, judgement.warnings);
    if judgement.reason.is_some() && (into.reason.is_none() || judgement.verdict == Verdict::Je) {
        into.verdict = judgement.verdict;
        (into.reason, into.compiler_output) = (judgement.reason, judgement.compiler_output);
    }
    whole.context.absorb(context);
    whole
}

/// A single run would have stopped there, whatever the other shards went on to do.
fn skip_after_first_failure(cases: &mut [CaseResult]) {
    let later = cases.iter_mut().skip_while(|case| !case.fails()).skip(1);
    for case in later.filter(|case| case.verdict != Verdict::Je && case.skip.is_none()) {
        case.forget_run();
        (case.verdict, case.xfail) = (Verdict::Skip, None);
    }
}

fn put_in_case_order(Run { context, judgement }: &mut Run) {
    let places: HashMap<_, _> = judgement.cases.iter().map(|case| &case.id).zip(0..).collect();
    if let Some(baseline) = &mut context.baseline {
        baseline.changes.sort_by_key(|change| (change.kind, places.get(&change.id).copied()));
    }
    if let Some(repeat) = &mut context.repeat {
        repeat.varying.sort_by_key(|case| places.get(&case.id).copied());
    }
}

fn rescore(judgement: &mut Judgement, scheme: &Scheme) {
    let scored = scheme.score(&judgement.cases);
    judgement.verdict = scored.verdict;
    judgement.score = scored.score;
    judgement.max_score = scored.max_score;
    judgement.groups = scored.groups;
    judgement.reason = judgement.reason.take().or(scored.reason);
    add_new(&mut judgement.warnings, scored.warnings);
}

/// Adds the items that are not there yet.
fn add_new(all: &mut Vec<String>, mut more: Vec<String>) {
    more.retain(|item| !all.contains(item));
    all.extend(more);
}
