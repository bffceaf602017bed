//! Finds the pairs of programs whose fingerprints overlap.

use std::collections::HashMap;

use super::fingerprint::Fingerprints;

/// The least weighted share that is listed.
const LISTED_FROM: f64 = 0.4;
/// Each program's closest matches are listed, so that many near copies give a short list.
const MATCHES_EACH: usize = 10;
/// Sharing less than about five lines is weak evidence, however short the programs are.
const LEAST_WEIGHT: f64 = 20.0;
/// Code that more programs than this share is no evidence, which keeps the time linear.
const MOST_SHARERS: usize = 1000;
/// Copies are paired with this many of the first in their group, which keeps the list linear.
const MOST_PAIRED_COPIES: usize = 25;

/// Two programs by their places in the class, `a` before `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    /// The share of the smaller program that the other also has, so that padding hides nothing.
    pub similarity: f64,
    /// Whether an earlier pair compares the same code.
    pub is_repeat: bool,
}

/// The fingerprints of a class. Copies count as one program, so that their number hides nothing.
pub struct Index<'a> {
    /// Each distinct program, with the places of those who sent it.
    groups: Vec<(&'a Fingerprints, Vec<usize>)>,
    /// By hash, the groups that have it.
    sharers: HashMap<u64, Vec<u32>>,
}

impl<'a> Index<'a> {
    pub fn new(programs: impl Iterator<Item = &'a Fingerprints>) -> Self {
        let mut index = Self { groups: Vec::new(), sharers: HashMap::new() };
        let mut group_by_digest = HashMap::new();
        for (place, program) in programs.enumerate() {
            let next = index.groups.len();
            let group =
                program.digest.map_or(next, |it| *group_by_digest.entry(it).or_insert(next));
            if group == next {
                index.groups.push((program, Vec::new()));
                for &hash in &program.hashes {
                    index.sharers.entry(hash).or_default().push(group as u32);
                }
            }
            index.groups[group].1.push(place);
        }
        index
    }

    /// The similar pairs, highest first.
    pub fn pairs(&self) -> Vec<Pair> {
        let total = |program: &Fingerprints| program.hashes.iter().map(|&it| self.weight(it)).sum();
        let totals: Vec<f64> = self.groups.iter().map(|(program, _)| total(program)).collect();
        let mut shared = vec![0.0; totals.len()];
        let mut pairs = Vec::new();
        let mut add = |one: usize, other: usize, similarity, is_repeat| {
            pairs.push(Pair { a: one.min(other), b: one.max(other), similarity, is_repeat });
        };
        for (group, (program, places)) in self.groups.iter().enumerate() {
            for (at, &one) in places.iter().enumerate().take(MOST_PAIRED_COPIES) {
                places[at + 1..].iter().for_each(|&other| add(one, other, 1.0, other != places[1]));
            }
            for other in self.closest(group, &totals, &mut shared) {
                let (theirs, others) = &self.groups[other];
                let similarity = program.share_with(theirs);
                add(places[0], others[0], similarity, false);
                places[1..].iter().for_each(|&copy| add(copy, others[0], similarity, true));
            }
        }
        pairs.sort_by(|one, other| {
            other
                .similarity
                .total_cmp(&one.similarity)
                .then((one.a, one.b).cmp(&(other.a, other.b)))
        });
        pairs.dedup();
        pairs
    }

    /// The groups that share most of the rarer code. `shared` is all zeros, before and after.
    fn closest(&self, group: usize, totals: &[f64], shared: &mut [f64]) -> Vec<usize> {
        let mut others = Vec::new();
        for hash in &self.groups[group].0.hashes {
            let weight = self.weight(*hash);
            for &other in if weight > 0.0 { &self.sharers[hash][..] } else { &[] } {
                if shared[other as usize] == 0.0 {
                    others.push(other as usize);
                }
                shared[other as usize] += weight;
            }
        }
        let weigh = |other: usize| {
            let smaller = totals[group].min(totals[other]).max(LEAST_WEIGHT);
            (std::mem::take(&mut shared[other]) / smaller, other)
        };
        let mut others: Vec<(f64, usize)> = others.into_iter().map(weigh).collect();
        others.retain(|&(share, other)| other != group && share >= LISTED_FROM);
        others.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
        others.into_iter().take(MATCHES_EACH).map(|(_, other)| other).collect()
    }

    /// 1 for code that few share, less for an idiom, and 0 for what most of a large class has.
    pub fn weight(&self, hash: u64) -> f64 {
        let class = self.groups.len();
        let sharers = self.sharers.get(&hash).map_or(1, Vec::len);
        let few = (class / 50).max(5);
        let too_many = (class / 2).clamp(9, MOST_SHARERS);
        if sharers > too_many { 0.0 } else { few as f64 / sharers.max(few) as f64 }
    }
}
