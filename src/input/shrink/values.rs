//! Makes numbers smaller and words shorter.

use std::collections::BTreeMap;

use anyhow::Result;

use super::document::Edit;
use super::{Shrinker, chunks};

/// Tried in turn before a search, which would miss a fault that needs, say, an even number.
const SMALL: std::ops::Range<i128> = 0..4;

pub fn lower(shrinker: &mut Shrinker) -> Result<()> {
    let document = &shrinker.document;
    let free: Vec<usize> =
        (0..document.tokens.len()).filter(|&at| !document.tokens[at].is_count).collect();
    // A fault may need two values to stay equal, and a graph's node has one name throughout.
    let mut equal: BTreeMap<i128, Vec<usize>> = BTreeMap::new();
    for &at in &free {
        if let Some(value) = document.integer(at) {
            equal.entry(value).or_default().push(at);
        }
    }
    for (value, places) in equal.into_iter().filter(|(_, places)| places.len() > 1) {
        lower_integer(shrinker, &places, value)?;
    }
    for at in free.into_iter().rev() {
        match shrinker.document.integer(at) {
            Some(value) => lower_integer(shrinker, &[at], value)?,
            None => shorten(shrinker, at)?,
        }
    }
    Ok(())
}

fn lower_integer(shrinker: &mut Shrinker, places: &[usize], value: i128) -> Result<()> {
    let mut set = |value: i128| {
        let replace = places.iter().map(|&at| (at, value.to_string().into_bytes())).collect();
        shrinker.attempt(Edit { remove: Vec::new(), replace })
    };
    let size = value.saturating_abs();
    let sign = if value < 0 && !set(size)? { -1 } else { 1 };
    for small in SMALL.filter(|&small| small < size) {
        if set(sign * small)? {
            return Ok(());
        }
    }
    let (mut passes, mut fails) = (SMALL.end - 1, size);
    while fails - passes > 1 {
        let middle = passes + (fails - passes) / 2;
        *(if set(sign * middle)? { &mut fails } else { &mut passes }) = middle;
    }
    Ok(())
}

/// Cuts characters out of a word or a decimal, in ever smaller pieces.
fn shorten(shrinker: &mut Shrinker, at: usize) -> Result<()> {
    let mut parts = 2;
    let text = String::from_utf8(shrinker.document.tokens[at].text.to_vec()).unwrap_or_default();
    let mut characters: Vec<char> = text.chars().collect();
    while parts / 2 < characters.len() {
        let before = characters.len();
        for chunk in chunks(before, parts) {
            let shorter = [&characters[..chunk.start], &characters[chunk.end..]].concat();
            let replace = vec![(at, shorter.iter().collect::<String>().into_bytes())];
            if !shorter.is_empty() && shrinker.attempt(Edit { remove: Vec::new(), replace })? {
                characters = shorter;
            }
        }
        if characters.len() == before {
            parts *= 2;
        }
    }
    Ok(())
}
