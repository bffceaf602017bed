//! The keys of a `generate` entry: `kind`, `mazes` and `steps`.

use std::ops::RangeInclusive;

use toml::{Table, Value};

use crate::input::maze::generate::{Generator, Kind};

const DEFAULT_MAZES: usize = 20;
const MOST_MAZES: usize = 100_000_000;

pub struct Recipe {
    kinds: Vec<Kind>,
    pub mazes: usize,
    steps: Option<RangeInclusive<u32>>,
}

impl Recipe {
    /// The error starts with the key in backticks.
    pub fn read(options: &Table) -> Result<Self, String> {
        let mut recipe = Self { kinds: vec![Kind::Mixed], mazes: DEFAULT_MAZES, steps: None };
        for (key, value) in options {
            let read = match key.as_str() {
                "kind" => kinds(value).map(|kinds| recipe.kinds = kinds),
                "mazes" => mazes(value).map(|mazes| recipe.mazes = mazes),
                "steps" => steps(value).map(|steps| recipe.steps = Some(steps)),
                _ => Err(unknown("key", key, &["kind", "count", "mazes", "steps"])),
            };
            read.map_err(|reason| format!("`{key}` {reason}"))?;
        }
        Ok(recipe)
    }

    pub fn generator(&self, seed: u64) -> Result<Generator, String> {
        Generator::new(&self.kinds, self.steps.as_ref(), seed)
            .map_err(|reason| format!("`steps` is impossible: {reason}"))
    }
}

fn kinds(value: &Value) -> Result<Vec<Kind>, String> {
    let names = value.as_str().ok_or("must be a string, such as \"loops\" or \"loops,sealed\"")?;
    let find = |name: &str| {
        Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            format!("\"{name}\" {}", unknown("kind", name, &Kind::ALL.map(Kind::name)))
        })
    };
    names.split(',').map(str::trim).map(find).collect()
}

fn mazes(value: &Value) -> Result<usize, String> {
    value
        .as_integer()
        .and_then(|mazes| usize::try_from(mazes).ok())
        .filter(|mazes| (1..=MOST_MAZES).contains(mazes))
        .ok_or_else(|| format!("must be a whole number from 1 to {MOST_MAZES}"))
}

fn steps(value: &Value) -> Result<RangeInclusive<u32>, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (least, most) = text.split_once("..").unwrap_or((&text, &text));
    match [least, most].map(|number| number.trim().parse::<u32>()) {
        [Ok(least), Ok(most)] if least <= most => Ok(least..=most),
        [Ok(least), Ok(most)] => Err(format!("runs backwards; write it as \"{most}..{least}\"")),
        _ => Err("must be a number such as 24 or a range such as \"20..30\"".to_owned()),
    }
}

fn unknown(noun: &str, name: &str, known: &[&str]) -> String {
    let nearest = known.iter().find(|other| strsim::damerau_levenshtein(name, other) <= 2);
    let guess = nearest.map(|other| format!("did you mean `{other}`? ")).unwrap_or_default();
    format!("is not a {noun} of the maze generator; {guess}the {noun}s are {}", known.join(", "))
}
