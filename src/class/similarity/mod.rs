//! Finds pairs of programs that share code, for a person to review.

mod excerpt;
mod fingerprint;

use std::collections::{HashMap, HashSet};

/// The least similarity that is listed.
const LISTED_FROM: f64 = 0.4;
/// Each program's closest matches are listed, so that a large ring of copies gives a short list.
const MATCHES_EACH: usize = 10;
/// A program with less of its own than this, about five lines, cannot reach full similarity.
const LEAST_WEIGHT: f64 = 20.0;
/// Code that more programs than this share is ignored, which keeps the time linear.
const MOST_SHARERS: usize = 1000;

pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// Code that was handed out, and so is evidence of nothing.
#[derive(Default)]
pub struct Starter(HashSet<u64>);

impl Starter {
    pub fn new(files: &[SourceFile]) -> Self {
        Self(files.iter().flat_map(fingerprint::phrases).map(|phrase| phrase.hash).collect())
    }
}

/// What is compared of one program: distinct hashes, in order.
#[derive(Default)]
pub struct Fingerprints(Vec<u64>);

impl Fingerprints {
    pub fn new(files: &[SourceFile], starter: &Starter) -> Self {
        let mut hashes = Vec::new();
        for file in files {
            hashes.extend(fingerprint::winnow(&fingerprint::phrases(file)));
        }
        hashes.sort_unstable();
        hashes.dedup();
        hashes.retain(|hash| !starter.0.contains(hash));
        hashes.shrink_to_fit();
        Self(hashes)
    }
}

/// Two programs by their places in the class, `a` before `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    /// The share of the smaller program that the other also has, so that padding hides nothing.
    pub similarity: f64,
}

/// The fingerprints of a class, with the programs that have each.
pub struct Index<'a> {
    programs: &'a [Fingerprints],
    sharers: HashMap<u64, Vec<u32>>,
}

impl<'a> Index<'a> {
    pub fn new(programs: &'a [Fingerprints]) -> Self {
        let mut sharers: HashMap<u64, Vec<u32>> = HashMap::new();
        for (place, program) in programs.iter().enumerate() {
            for &hash in &program.0 {
                sharers.entry(hash).or_default().push(place as u32);
            }
        }
        Self { programs, sharers }
    }

    /// The similar pairs, highest first.
    pub fn pairs(&self) -> Vec<Pair> {
        let total = |program: &Fingerprints| program.0.iter().map(|&hash| self.weight(hash)).sum();
        let totals: Vec<f64> = self.programs.iter().map(total).collect();
        let mut shared = vec![0.0; totals.len()];
        let mut pairs: Vec<Pair> =
            (0..totals.len()).flat_map(|place| self.closest(place, &totals, &mut shared)).collect();
        pairs.sort_by(highest_first);
        pairs.dedup();
        pairs
    }

    /// `shared` is working space: all zeros, before and after.
    fn closest(&self, place: usize, totals: &[f64], shared: &mut [f64]) -> Vec<Pair> {
        let mut others = Vec::new();
        for hash in &self.programs[place].0 {
            let weight = self.weight(*hash);
            for &other in if weight > 0.0 { &self.sharers[hash][..] } else { &[] } {
                if shared[other as usize] == 0.0 {
                    others.push(other as usize);
                }
                shared[other as usize] += weight;
            }
        }
        let pair_with = |other: usize| {
            let smaller = totals[place].min(totals[other]).max(LEAST_WEIGHT);
            let similarity =
                (std::mem::take(&mut shared[other]) / smaller * 1000.0).round() / 1000.0;
            Pair { a: place.min(other), b: place.max(other), similarity }
        };
        let mut pairs: Vec<Pair> = others.into_iter().map(pair_with).collect();
        pairs.retain(|pair| pair.a != pair.b && pair.similarity >= LISTED_FROM);
        pairs.sort_by(highest_first);
        pairs.truncate(MATCHES_EACH);
        pairs
    }

    /// 1 for code that few share, less for an idiom, and 0 for what most of a large class has.
    fn weight(&self, hash: u64) -> f64 {
        let class = self.programs.len();
        let sharers = self.sharers.get(&hash).map_or(1, Vec::len);
        let few = (class / 50).max(5);
        let too_many = (class / 2).clamp(9, MOST_SHARERS);
        if sharers > too_many { 0.0 } else { few as f64 / sharers.max(few) as f64 }
    }
}

fn highest_first(one: &Pair, other: &Pair) -> std::cmp::Ordering {
    other.similarity.total_cmp(&one.similarity).then((one.a, one.b).cmp(&(other.a, other.b)))
}
