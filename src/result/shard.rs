//! One part of a job that is split across machines.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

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
