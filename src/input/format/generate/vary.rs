//! Makes an input from one that is known: by a small change, or by halving the way to where the
//! answer changes.

use anyhow::Result;

use super::draw::Generator;
use super::hints;
use super::marks::Gist;
use super::values::{Slot, special};
use crate::input::format::dice::Dice;
use crate::input::format::expr::saturate;
use crate::input::format::model::Kind;
use crate::input::format::read::{self, Part};
use crate::input::format::tree::{self, Atom, Site, Way, change, walk};

/// In a narrower range, small changes soon find every step.
const NARROWEST_HALVED: u64 = 32;

/// Gives the reference's answer to an input, unless a validator objects to that.
pub type Ask<'a> = &'a mut dyn FnMut(&[u8]) -> Result<Option<Vec<u8>>>;

impl Generator<'_> {
    /// A valid input that differs from `input` in a few places, or may be the same.
    pub(super) fn vary(&self, input: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
        let mut tree = read::tree(self.format, input).ok()?;
        let (changes, mut varied) = (dice.pick(&[1, 1, 1, 2, 2, 3]), None);
        let mut done = 0;
        for _ in 0..4 * changes {
            let mut changed = tree.clone();
            let is_changed = match dice.below(14) {
                0..4 => self.vary_number(&mut changed, dice),
                4 => self.scale(&mut changed, dice),
                5..8 => self.vary_word(&mut changed, dice),
                8..10 => self.rearrange(&mut changed, dice),
                10..12 => self.redraw(&mut changed, dice),
                _ => self.cut(&mut changed, dice),
            };
            if let Some(text) = is_changed.and_then(|()| tree::write(self.format, &changed))
                && let Ok(valid) = read::tree(self.format, &text)
            {
                (tree, varied, done) = (valid, Some(text), done + 1);
            }
            if done == changes {
                break;
            }
        }
        varied
    }

    /// Gives all of one field's numbers or letters new values, and keeps the structure around them.
    fn redraw(&self, tree: &mut Part, dice: &mut Dice) -> Option<()> {
        let mut atoms = Vec::new();
        change(self.format, tree, &mut |atom| {
            let field = &self.format.fields[atom.field];
            let is_size = field.is_single() && self.usage[atom.field].counts.is_some();
            atoms.extend((!is_size && field.kind != Kind::Vertex).then_some(atom));
            atom.value
        });
        let field = dice.choose(&atoms)?.field;
        let old = Vec::from_iter(atoms.iter().filter(|it| it.field == field).map(|it| it.value));
        let (lo, hi) = (*old.iter().min()?, *old.iter().max()?);
        let (way, spread) = (dice.below(3), dice.magnitude(1, 100));
        change(self.format, tree, &mut |atom| match way {
            _ if atom.field != field => atom.value,
            0 => dice.pick(&old),
            1 => dice.between(lo, hi),
            _ => lo.saturating_add(dice.between(0, spread)),
        });
        Some(())
    }

    /// The numbers and choices that their field leaves any freedom.
    fn numbers(&self, tree: &mut Part) -> Vec<Atom> {
        let mut atoms = Vec::new();
        change(self.format, tree, &mut |atom| {
            let field = &self.format.fields[atom.field];
            atoms.extend((field.letters().is_none() && !field.range.is_exact()).then_some(atom));
            atom.value
        });
        atoms
    }

    /// Whether a field is an amount, and not a size, a vertex or a choice.
    fn is_amount(&self, field: usize) -> bool {
        matches!(self.format.fields[field].kind, Kind::Integer | Kind::Decimal { .. })
            && self.usage[field].counts.is_none()
    }

    fn set(&self, tree: &mut Part, atom: Atom, value: i64) {
        change(self.format, tree, &mut |it| {
            if it.ordinal == atom.ordinal { value } else { it.value }
        });
    }

    fn vary_number(&self, tree: &mut Part, dice: &mut Dice) -> Option<()> {
        let atoms = self.numbers(tree);
        let (atom, other) = (*dice.choose(&atoms)?, dice.pick(&atoms).value);
        let (value, span) = (atom.value, self.spans[atom.field]);
        let (lo, hi) = (saturate(span.lo).min(value), saturate(span.hi).max(value));
        let places = self.format.fields[atom.field].places();
        let slot = Slot { lo, hi, position: 0, count: 1, places, before: other };
        let new = match dice.below(10) {
            _ if self.usage[atom.field].counts.is_some() => {
                value.saturating_add(dice.pick(&[-1, 1, 1, 2, 3]))
            }
            0 | 1 => value.saturating_add(dice.pick(&[-1, 1])),
            2 => value.saturating_add(dice.magnitude(-64, 64)),
            3 => dice.pick(&[value / 2, value.saturating_mul(2), value.saturating_neg()]),
            4 => dice.pick(&[lo, lo, 0, hi]),
            5 => other.saturating_add(dice.pick(&[-1, 0, 0, 0, 1])),
            6 => other.saturating_add(dice.pick(&atoms).value.saturating_mul(dice.pick(&[-1, 1]))),
            7 => self.hints.number(slot, dice).unwrap_or_else(|| special(slot, dice)),
            8 => dice.magnitude(lo, hi),
            _ => dice.between(lo, hi),
        };
        (new != value).then(|| self.set(tree, atom, new))
    }

    /// Multiplies or shifts the amounts, which keeps their ties and their order while they grow large.
    /// At times it makes them all 0.
    fn scale(&self, tree: &mut Part, dice: &mut Dice) -> Option<()> {
        let mut atoms = self.numbers(tree);
        atoms.retain(|atom| self.is_amount(atom.field));
        let field = dice.choose(&atoms)?.field;
        let takes_like_fields = dice.one_in(2);
        let is_chosen = |other: usize| match takes_like_fields {
            true => self.is_amount(other) && self.spans[other].hi == self.spans[field].hi,
            false => other == field,
        };
        let chosen = atoms.iter().filter(|atom| is_chosen(atom.field));
        let largest = chosen.map(|atom| atom.value.saturating_abs()).max()?.max(1);
        let hi = Some(saturate(self.spans[field].hi)).filter(|&hi| hi > largest)?;
        let (factor, shift) = match dice.below(4) {
            0 => (1, hi - largest),
            3 => (0, 0),
            1 => (hi / largest, 0),
            _ => (dice.magnitude(1, hi / largest), 0),
        };
        change(self.format, tree, &mut |Atom { field, value, .. }| match is_chosen(field) {
            true => value.saturating_mul(factor).saturating_add(shift),
            false => value,
        });
        Some(())
    }

    fn vary_word(&self, tree: &mut Part, dice: &mut Dice) -> Option<()> {
        let mut words = Vec::new();
        each_word(self, tree, &mut |field, word| words.push((field, word.clone())));
        let chosen = dice.below(words.len());
        let (field, mut new) = words.get(chosen)?.clone();
        let (letters, literals) =
            (&self.format.fields[field].letters()?.free, &self.literals[field]);
        match dice.below(8) {
            0 => new.clone_from(&dice.choose(&words)?.1),
            1 if !literals.is_empty() => {
                new = hints::phrase(literals, dice.one_in(2), letters, dice)
            }
            2 if !literals.is_empty() => {
                hints::embed(&hints::phrase(literals, false, letters, dice), &mut new, dice);
            }
            3 => {
                let (old, other) = (*dice.choose(&new)?, dice.pick(letters));
                new.iter_mut().filter(|letter| **letter == old).for_each(|letter| *letter = other);
            }
            4 => hints::embed(&[dice.pick(letters)], &mut new, dice),
            _ => hints::edit(&mut new, letters, dice),
        }
        let mut ordinal = 0;
        each_word(self, tree, &mut |_, word| {
            if ordinal == chosen {
                word.clone_from(&new);
            }
            ordinal += 1;
        });
        Some(())
    }

    /// Swaps, copies or reverses within an array, or among the rounds of a `repeat`.
    fn rearrange(&self, tree: &mut Part, dice: &mut Dice) -> Option<()> {
        let mut each_list = |visit: &mut dyn FnMut(&mut Vec<Part>)| {
            walk(&self.format.body, tree, &mut |_, part| match part {
                Part::List(list) if !list.is_empty() => visit(list),
                _ => {}
            });
        };
        let mut lists = 0;
        each_list(&mut |_| lists += 1);
        let mut left = dice.below(lists) + 1;
        each_list(&mut |list| {
            left = left.wrapping_sub(1);
            if left == 0 {
                let (one, other) = (dice.below(list.len()), dice.below(list.len()));
                match dice.below(5) {
                    0 | 1 => list.swap(one, other),
                    2 => list[one] = list[other].clone(),
                    3 => list.insert(one, list[other].clone()),
                    _ => list.reverse(),
                }
            }
        });
        (lists > 0).then_some(())
    }

    fn cut(&self, tree: &mut Part, dice: &mut Dice) -> Option<()> {
        let dimensions = tree::dimensions(self.format, &self.usage, tree);
        let dimension = *dice.choose(&dimensions).filter(|it| it.length > 1)?;
        let length = dice.magnitude(1, dimension.length as i64 / 2) as usize;
        let spare = dimension.length - length;
        let start = [0, spare, dice.below(spare + 1)][dice.below(3)];
        let way = dice.pick(&[Way::Renumber, Way::Drop]);
        tree::cut(self.format, &self.usage, tree, dimension, start..start + length, way);
        Some(())
    }

    /// Moves one amount towards a bound, and gives two inputs that differ by 1 in it and have different
    /// answers. Where every step changes the answer, it looks for a change in the answer's kind.
    pub(super) fn bisect(
        &self,
        input: &[u8],
        gist: &Gist,
        dice: &mut Dice,
        ask: Ask,
    ) -> Result<Option<[Vec<u8>; 2]>> {
        let Ok(mut tree) = read::tree(self.format, input) else { return Ok(None) };
        let mut atoms = self.numbers(&mut tree);
        atoms.retain(|it| {
            self.is_amount(it.field) && self.spans[it.field].size() > NARROWEST_HALVED.into()
        });
        let Some(&atom) = dice.choose(&atoms) else { return Ok(None) };
        let mut with = |value: i64| {
            self.set(&mut tree, atom, value);
            let text = tree::write(self.format, &tree)?;
            let atoms = self.numbers(&mut read::tree(self.format, &text).ok()?);
            Some((atoms.iter().find(|it| it.ordinal == atom.ordinal)?.value, text))
        };
        let mut ends = [i64::MIN, i64::MAX];
        dice.0.shuffle(&mut ends);
        let is_far = |(end, _): &(i64, _)| end.abs_diff(atom.value) > NARROWEST_HALVED / 2;
        let Some(mut far) = ends.into_iter().filter_map(&mut with).find(is_far) else {
            return Ok(None);
        };
        let mut gist_of = |text: &[u8]| anyhow::Ok(ask(text)?.map(|it| Gist::of(text, &it)));
        let Some(at_end) = gist_of(&far.1)?.filter(|it| it.whole != gist.whole) else {
            return Ok(None);
        };
        let mut by_kind = at_end.kind != gist.kind && dice.one_in(2);
        if !by_kind
            && let Some((_, next)) = with(atom.value + if far.0 > atom.value { 1 } else { -1 })
        {
            by_kind = gist_of(&next)?.is_none_or(|it| it.whole != gist.whole);
        }
        let is_alike =
            |it: &Gist| if by_kind { it.kind == gist.kind } else { it.whole == gist.whole };
        if is_alike(&at_end) {
            return Ok(None);
        }
        let mut near = (atom.value, input.to_vec());
        while near.0.abs_diff(far.0) > 1 {
            let middle = near.0.midpoint(far.0);
            let Some((_, text)) = with(middle) else { break };
            let Some(found) = gist_of(&text)? else { break };
            *(if is_alike(&found) { &mut near } else { &mut far }) = (middle, text);
        }
        Ok(Some([near.1, far.1]))
    }
}

fn each_word(generator: &Generator, tree: &mut Part, visit: &mut dyn FnMut(usize, &mut Vec<u8>)) {
    walk(&generator.format.body, tree, &mut |site, part| {
        for part in part.each() {
            if let (Site::Field(field), Part::Word(word)) = (site, part) {
                visit(field, word);
            }
        }
    });
}
