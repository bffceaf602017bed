//! What has been read of an input, as far as the format's expressions and later fields ask about it.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::ops;

/// The elements of an array, the letters of a word, or a single number's values in the rounds of
/// its `repeat` so far.
#[derive(Clone, Default)]
pub struct List {
    items: Vec<i64>,
    totals: Totals,
    tally: RefCell<Tally>,
}

/// How often each value comes among the first so many items. It is filled only when it is asked.
#[derive(Clone, Default)]
struct Tally {
    counted: usize,
    times: HashMap<i64, usize>,
}

impl Tally {
    fn add(&mut self, item: i64) {
        *self.times.entry(item).or_default() += 1;
    }

    fn remove(&mut self, item: i64) {
        if let Some(times @ 2..) = self.times.remove(&item) {
            self.times.insert(item, times - 1);
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    length: usize,
    pub sum: i128,
    pub min: i64,
    pub max: i64,
}

impl List {
    pub fn of(items: impl IntoIterator<Item = i64>) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| list.push(item));
        list
    }

    pub fn items(&self) -> &[i64] {
        &self.items
    }

    /// The totals stay as they were, until the caller makes a new list of the items.
    pub fn set(&mut self, at: usize, item: i64) {
        let (old, tally) = (std::mem::replace(&mut self.items[at], item), self.tally.get_mut());
        if at < tally.counted {
            tally.remove(old);
            tally.add(item);
        }
    }

    pub fn swap(&mut self, one: usize, other: usize) {
        let items = [self.items[one], self.items[other]];
        self.set(one, items[1]);
        self.set(other, items[0]);
    }

    /// How often each value comes.
    pub fn times(&self) -> RefMut<'_, HashMap<i64, usize>> {
        let mut tally = self.tally.borrow_mut();
        let counted = std::mem::replace(&mut tally.counted, self.items.len());
        self.items[counted..].iter().for_each(|&item| tally.add(item));
        RefMut::map(tally, |tally| &mut tally.times)
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    pub fn push(&mut self, item: i64) {
        let Totals { length, sum, min, max } = self.totals;
        let (min, max) = if length == 0 { (item, item) } else { (min.min(item), max.max(item)) };
        self.totals = Totals { length: length + 1, sum: sum + i128::from(item), min, max };
        self.items.push(item);
    }

    /// Takes back what was pushed since the list had these totals.
    pub fn rewind(&mut self, totals: Totals) {
        let tally = self.tally.get_mut();
        while tally.counted > totals.length {
            tally.counted -= 1;
            tally.remove(self.items[tally.counted]);
        }
        self.items.truncate(totals.length);
        self.totals = totals;
    }
}

/// The words that a field has had. Their places count from 1.
#[derive(Clone, Default)]
pub struct Names {
    words: Vec<Vec<u8>>,
    first_places: HashMap<Vec<u8>, usize>,
}

impl Names {
    pub fn count(&self) -> usize {
        self.words.len()
    }

    /// Gives nothing for a place that has no word.
    pub fn at(&self, place: i64) -> &[u8] {
        self.words.get((place as usize).wrapping_sub(1)).map_or(&[], Vec::as_slice)
    }

    pub fn place(&self, word: &[u8]) -> Option<usize> {
        self.first_places.get(word).copied()
    }

    pub fn push(&mut self, word: &[u8]) {
        self.words.push(word.to_vec());
        self.first_places.entry(word.to_vec()).or_insert(self.words.len());
    }

    pub fn truncate(&mut self, count: usize) {
        for word in self.words.drain(count.min(self.words.len())..) {
            if self.first_places.get(&word).is_some_and(|&place| place > count) {
                self.first_places.remove(&word);
            }
        }
    }
}

/// What has been read of an input. Indexing gives the latest value of a field.
pub struct Values {
    latest: Vec<i64>,
    /// The list of a field stays empty unless an expression asks about it.
    pub lists: Vec<List>,
    pub names: Vec<Names>,
}

impl Values {
    pub fn new(fields: usize, value: i64) -> Self {
        let (lists, names) = (vec![List::default(); fields], vec![Names::default(); fields]);
        Self { latest: vec![value; fields], lists, names }
    }

    pub fn clear_lists(&mut self, fields: ops::Range<usize>) {
        self.names[fields.clone()].iter_mut().for_each(|names| names.truncate(0));
        self.lists[fields].iter_mut().for_each(|list| list.rewind(Totals::default()));
    }
}

impl ops::Index<usize> for Values {
    type Output = i64;

    fn index(&self, field: usize) -> &i64 {
        &self.latest[field]
    }
}

impl ops::IndexMut<usize> for Values {
    fn index_mut(&mut self, field: usize) -> &mut i64 {
        &mut self.latest[field]
    }
}
