//! Brings numbers nearer to zero, and letters nearer to the first.

use anyhow::Result;

use super::tree::{Site, walk};
use super::{LONG, Measure, Shrinker};
use crate::input::format::model::{Format, Kind};
use crate::input::format::read::Part;

/// Into how many pieces the values of a field are cut, at most, to be set to their plainest.
const MOST_PIECES: usize = 8;

/// A number, or a letter as its place in the alphabet.
#[derive(Clone, Copy)]
struct Atom {
    ordinal: usize,
    field: usize,
    value: i64,
}

fn change(format: &Format, tree: &mut Part, new: &mut dyn FnMut(Atom) -> i64) {
    let mut ordinal = 0;
    walk(&format.body, tree, &mut |site, part| {
        let Site::Field(field) = site else { return };
        let mut new = |value| {
            ordinal += 1;
            new(Atom { ordinal: ordinal - 1, field, value })
        };
        for part in part.each() {
            match (part, format.fields[field].letters()) {
                (Part::Number(number), _) => *number = new(*number),
                (Part::Word(word), Some(letters)) => word.iter_mut().for_each(|letter| {
                    let place = letters.free.iter().position(|free| free == letter);
                    let new = letters.free.get(new(place.unwrap_or(0) as i64) as usize);
                    *letter = *place.and(new).unwrap_or(letter);
                }),
                _ => {}
            }
        }
    });
}

pub fn measure(format: &Format, tree: &mut Part) -> Measure {
    let (mut count, mut weight) = (0, 0);
    change(format, tree, &mut |Atom { value, .. }| {
        (count, weight) =
            (count + 1, weight + 2 * u128::from(value.unsigned_abs()) + u128::from(value < 0));
        value
    });
    walk(&format.body, tree, &mut |site, part| {
        count += if matches!(site, Site::Repeat(_)) { part.length() } else { 0 };
    });
    (count, weight)
}

impl Shrinker<'_> {
    /// Sizes are left to the cuts.
    fn is_size(&self, field: usize) -> bool {
        self.usage[field].counts.is_some() && self.format.fields[field].letters().is_none()
    }

    fn atoms(&mut self) -> Vec<Atom> {
        let mut atoms = Vec::new();
        change(self.format, &mut self.tree, &mut |atom| {
            atoms.push(atom);
            atom.value
        });
        atoms.retain(|atom| !self.is_size(atom.field));
        atoms
    }

    /// Gives the chosen atoms new values, which are then moved into their bounds.
    fn set(&mut self, is_chosen: &dyn Fn(Atom) -> bool, new: &dyn Fn(i64) -> i64) -> Result<bool> {
        let (mut tree, mut is_changed) = (self.tree.clone(), false);
        change(self.format, &mut tree, &mut |atom| {
            let value = if is_chosen(atom) && !self.is_size(atom.field) {
                new(atom.value)
            } else {
                atom.value
            };
            is_changed |= value != atom.value;
            value
        });
        Ok(is_changed && self.attempt(tree)?)
    }

    /// Changes many values at once: those of all fields, and then those of each.
    pub(super) fn lower_together(&mut self) -> Result<()> {
        let fields = &self.format.fields;
        let alone =
            (0..fields.len()).filter(|&it| fields[it].kind != Kind::Vertex && !self.is_size(it));
        for only in [None].into_iter().chain(alone.map(Some).collect::<Vec<_>>()) {
            let is_chosen = |atom: Atom| match only {
                Some(field) => atom.field == field,
                None => matches!(fields[atom.field].kind, Kind::Integer | Kind::Decimal { .. }),
            };
            if self.set(&is_chosen, &|_| 0)? {
                continue;
            }
            let atoms: Vec<Atom> = self.atoms().into_iter().filter(|&it| is_chosen(it)).collect();
            let mut ranks: Vec<i64> = atoms.iter().map(|atom| atom.value).chain([0]).collect();
            ranks.sort_unstable();
            ranks.dedup();
            let rank = |value: i64| ranks.partition_point(|&other| other < value) as i64;
            self.set(&is_chosen, &|value| rank(value) - rank(0))?;
            for divisor in [1 << 16, 16, 2] {
                while self.set(&is_chosen, &|value| value / divisor)? {}
            }
            for piece in
                atoms.chunks(atoms.len().div_ceil(MOST_PIECES).max(1)).filter(|_| only.is_some())
            {
                let ordinals = piece[0].ordinal..=piece[piece.len() - 1].ordinal;
                self.set(&|atom| is_chosen(atom) && ordinals.contains(&atom.ordinal), &|_| 0)?;
            }
        }
        Ok(())
    }

    /// Lowers each value together with those equal to it, and then alone.
    pub(super) fn lower_each(&mut self) -> Result<()> {
        for position in 0.. {
            for with_equals in [true, false] {
                let atoms = self.atoms();
                let Some(&own) = atoms.get(position).filter(|_| atoms.len() <= LONG) else {
                    return Ok(());
                };
                let is_along = |atom: &&Atom| {
                    atom.ordinal == own.ordinal || (with_equals && atom.value == own.value)
                };
                let ordinals: Vec<usize> =
                    atoms.iter().filter(is_along).map(|it| it.ordinal).collect();
                if !with_equals || (ordinals.len() > 1 && ordinals[0] == own.ordinal) {
                    self.lower(&ordinals, own)?;
                }
            }
        }
        Ok(())
    }

    fn lower(&mut self, ordinals: &[usize], Atom { field, value, .. }: Atom) -> Result<()> {
        let unit = 10_i64.pow(self.format.fields[field].places());
        let mut set = |new: i64| self.set(&|atom| ordinals.contains(&atom.ordinal), &|_| new);
        let plain =
            [0, unit, -unit, 2 * unit, 3 * unit, value / unit * unit, value.saturating_abs()];
        for new in plain
            .into_iter()
            .filter(|new| *new != value && new.unsigned_abs() <= value.unsigned_abs())
        {
            if set(new)? {
                return Ok(());
            }
        }
        let (mut passing, mut failing) = (0_i64, value);
        while passing.abs_diff(failing) > 1 {
            let middle = passing.midpoint(failing);
            *(if set(middle)? { &mut failing } else { &mut passing }) = middle;
        }
        Ok(())
    }
}
