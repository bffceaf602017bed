//! The result of `minos judge`, how it differs from an earlier one, and the shard that it may be.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{CaseResult, DiffLine, Judgement, Kind, Verdict};

/// One program judged on a problem.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Run {
    #[serde(flatten)]
    pub context: Context,
    #[serde(flatten)]
    pub judgement: Judgement,
}

impl Kind for Run {
    const NAME: &'static str = "judgement";
}

impl Run {
    pub fn is_too_slow(&self) -> bool {
        self.context.against.as_ref().is_some_and(|against| against.too_slow)
    }

    /// Whether the run lets a CI job pass. With a baseline, a known failure does not stop it.
    pub fn passes(&self) -> bool {
        match (self.judgement.verdict, &self.context.baseline) {
            (Verdict::Je | Verdict::Ce | Verdict::Ns, _) => false,
            _ if self.is_too_slow() => false,
            // Other shards or problems have the cases to run: a job with none does not start.
            (Verdict::Skip, _) => {
                let cases = &self.judgement.cases;
                !cases.iter().any(CaseResult::counts)
                    && (self.context.shard.is_some() || !cases.is_empty())
            }
            (_, Some(baseline)) => baseline.regressions().next().is_none(),
            (verdict, None) => verdict == Verdict::Ac,
        }
    }
}

/// What surrounds a judgement: where it came from, and what the flags of a gate added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Context {
    /// The problem's name.
    pub problem: String,
    /// Whether the cases are a tool's tests, for which a report shows no score.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub suite: bool,
    /// The arguments of `minos judge` that run a case again, but for its `--filter`.
    pub rerun: Vec<String>,
    /// The program's file, from the root of its repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program_file: Option<String>,
    /// By the `file` of a cause, its path from the root of its repository.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub source_files: BTreeMap<String, String>,
    /// By case id, the input file of each of the first cases that failed or regressed, from the
    /// root of its repository.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub input_files: BTreeMap<String, String>,
    /// By case id, the line on which the case starts, where its file holds many.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub input_lines: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
    /// Of merged shards, it is that of the slowest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Repeats>,
    /// The answers that `--bless` wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blessed: Option<Vec<Blessed>>,
}

impl Context {
    /// Adds what another part of the same job says of its cases.
    pub fn absorb(&mut self, other: Self) {
        self.input_files.extend(other.input_files);
        self.input_lines.extend(other.input_lines);
        self.source_files.extend(other.source_files);
        let timed = self.against.take().into_iter().chain(other.against);
        self.against = timed.max_by(|a, b| a.low.total_cmp(&b.low));
        if let Some((all, more)) = self.baseline.as_mut().zip(other.baseline) {
            all.changes.extend(more.changes);
        }
        if let Some((all, more)) = self.repeat.as_mut().zip(other.repeat) {
            all.varying.extend(more.varying);
        }
        if let Some((all, more)) = self.blessed.as_mut().zip(other.blessed) {
            all.extend(more);
        }
    }
}

/// How the program's time compares with that of `--against`, or else of the baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Against {
    /// The other program, or the baseline's file.
    pub program: String,
    /// The time that was compared. It is the wall time only where that shows more of a slowdown.
    #[serde(default)]
    pub clock: Clock,
    /// The program's total time divided by the other's, on the cases that both pass.
    pub ratio: f64,
    /// The least that the true ratio can be.
    pub low: f64,
    /// The most that the true ratio can be.
    pub high: f64,
    pub cases: usize,
    /// How often each of those cases ran.
    pub rounds: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_slowdown: Option<f64>,
    /// Whether `low` is above `max_slowdown`, which fails the run.
    pub too_slow: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    #[default]
    Cpu,
    Wall,
}

/// Which part of a run this is, and what it takes to merge it with the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Part {
    #[serde(flatten)]
    pub shard: Shard,
    /// The number of cases in all shards together.
    pub total: usize,
    pub fail_fast: bool,
    /// Digests that the shards of one run share, by what each is a digest of.
    pub identity: BTreeMap<String, String>,
    /// How cases are scored. Only the same version of minos reads it.
    pub scheme: serde_json::Value,
}

/// What `--repeat` found. Times and memory in the cases are then medians.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Repeats {
    pub runs: usize,
    /// The cases whose verdict or output varied, in case order.
    pub varying: Vec<Varying>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Varying {
    /// The case's id.
    pub id: String,
    /// Such as `verdict varies: 3 AC, 2 WA`.
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Blessed {
    /// The case's id.
    pub id: String,
    /// The answer's file.
    pub file: String,
    /// Whether the case had no answer before.
    pub created: bool,
    /// The changes, with the old answer as `expected`. Kept for the first cases.
    pub diff: Vec<DiffLine>,
    /// Whether there are more changes than `diff` holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

/// How a run differs from its baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Comparison {
    /// The baseline's file.
    pub file: String,
    /// Grouped by kind, regressions first, and then in case order.
    pub changes: Vec<Change>,
}

impl Comparison {
    pub fn regressions(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.kind.is_regression())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Change {
    /// The case's id.
    pub id: String,
    pub kind: ChangeKind,
    /// Such as `AC → WA` or `CPU time 1.0 ms → 50 ms`.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// Fails, and is not a failure in the baseline: it passed there, did not run, or is new.
    NewlyFailing,
    /// A checker gives it fewer points.
    LowerScore,
    Slower,
    /// Needs more memory.
    Larger,
    Fixed,
    /// Passes, and is not in the baseline.
    New,
    /// Fails here and in the baseline.
    StillFailing,
    /// Is in the baseline only.
    Removed,
}

impl ChangeKind {
    pub fn is_regression(self) -> bool {
        matches!(self, Self::NewlyFailing | Self::LowerScore | Self::Slower | Self::Larger)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::NewlyFailing => "newly failing",
            Self::LowerScore => "lower score",
            Self::Slower => "slower",
            Self::Larger => "larger",
            Self::Fixed => "fixed",
            Self::New => "new",
            Self::StillFailing => "still failing",
            Self::Removed => "removed",
        }
    }
}

const MOST_SHARDS: usize = 10_000;
const MISSING_NAMED: usize = 8;

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// Whether the item at `position`, from 0, is this shard's. Items are dealt in turn, so that
    /// a run of slow ones is spread out.
    pub fn holds(self, position: usize) -> bool {
        position % self.count + 1 == self.index
    }

    /// Fails unless the shards, each with the name of its file, are every part of one split, once.
    pub fn require_all(shards: &[(&str, Shard)]) -> Result<()> {
        let Some(&(first_file, Shard { count, .. })) = shards.first() else { return Ok(()) };
        let mut files = vec![None; count.min(MOST_SHARDS)];
        for &(file, shard) in shards {
            ensure!(shard.is_valid(), "{file} is damaged: there is no shard {shard}");
            ensure!(
                shard.count == count,
                "{file} is shard {shard} but {first_file} is one of {count}; \
                 give the shards of one run"
            );
            if let Some(earlier) = files[shard.index - 1].replace(file) {
                bail!("shard {shard} is repeated, in {earlier} and {file}; give each shard once");
            }
        }
        let missing: Vec<_> = (1..=count).filter(|index| files[index - 1].is_none()).collect();
        let mut named: Vec<_> =
            missing.iter().take(MISSING_NAMED).map(|index| format!("{index}/{count}")).collect();
        if missing.len() > MISSING_NAMED {
            named.push(format!("and {} more", missing.len() - MISSING_NAMED));
        }
        ensure!(
            missing.is_empty(),
            "missing shard {}; give the result of every shard",
            named.join(", ")
        );
        Ok(())
    }

    fn is_valid(self) -> bool {
        self.count <= MOST_SHARDS && (1..=self.count).contains(&self.index)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| part.trim().parse().ok();
        text.split_once('/')
            .and_then(|(index, count)| Some(Self { index: number(index)?, count: number(count)? }))
            .filter(|shard| shard.is_valid())
            .ok_or_else(|| {
                format!("write K/N, such as 2/4, with K from 1 to N and N at most {MOST_SHARDS}")
            })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
