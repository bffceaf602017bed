//! Says what is wrong with a value that could be read.

use super::token;
use crate::input::format::model::{Field, Kind, Letters, decimal};

pub fn check_once(field: &Field, letters: &Letters, text: &[u8]) -> Result<(), String> {
    for &letter in &letters.once {
        let times = text.iter().filter(|&&other| other == letter).count();
        if times != 1 {
            return Err(format!(
                "{} has `{}` {times} times, and not once",
                field.name, letter as char
            ));
        }
    }
    Ok(())
}

#[cold]
pub fn out_of_bounds(
    field: &Field,
    position: Option<i64>,
    value: i128,
    text: &[u8],
    (lo, hi): (i64, i64),
) -> String {
    let (side, bound, end) = match value < lo.into() {
        true => ("below its lower", &field.range.lo, lo),
        false => ("above its upper", &field.range.hi, hi),
    };
    let (name, end) = (token::name(field, position), decimal(end.into(), field.places()));
    let bound = match bound.expr.constant().is_some() || field.kind == Kind::Parents {
        true => end,
        false => format!("{} = {end}", bound.text),
    };
    match field.letters() {
        Some(_) => format!("the length of {name} is {value}, {side} bound {bound}"),
        None => format!("{name} is {}, {side} bound {bound}", token::shown(text)),
    }
}

pub fn unsorted(field: &Field, position: Option<i64>, value: i64, before: i64) -> String {
    let [value, before] = [value, before].map(|it| decimal(it.into(), field.places()));
    let order = if field.is_descending { "sorted descending" } else { "sorted" };
    format!("{} is {value}, after {before}, but must be {order}", token::name(field, position))
}
