//! Reads results that `--report json` saved.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::base::units::GIB;
use crate::base::{files, text};
use crate::result::verification::Verification;
use crate::result::{Kind, Run, SCHEMA, SET_KIND, Set, SetShard};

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
