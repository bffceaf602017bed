//! A group's `bounds`.

use super::cursor::Parser;
use super::expression::range;
use crate::input::format::expr::{Expr, Op, Span, saturate};
use crate::input::format::model::{Bound, Format, Kind, decimal};

/// Narrows every field called `name`, or the sum, to `text`. `spans` hold what the fields can be
/// before any group narrows them.
pub fn narrow(format: &mut Format, spans: &[Span], name: &str, text: &str) -> Result<(), String> {
    let ends = |format: &Format, owner, places| {
        let mut parser = Parser::new(text, format.clone())?;
        parser.owner = owner;
        let ends = parser.ends()?;
        match parser.peek().text {
            "" => range(ends, places),
            _ => Err(parser.expected("the end of the range", "\"2..100\"")),
        }
    };
    let bare = |name: &str| name.replace(' ', "");
    let sums = (0..format.sums.len()).filter(|&index| bare(&format.sums[index].name) == bare(name));
    let sums = Vec::from_iter(sums);
    let highest = sums.iter().map(|&index| format.sums[index].limit).max();
    for &index in &sums {
        let ends = ends(format, 0, format.sums[index].places).map_err(|error| error.message)?;
        let sum = &mut format.sums[index];
        let limit = ends.hi.expr.constant().map_or(-1, saturate);
        let highest = highest.unwrap_or(sum.limit);
        if !(0..=highest).contains(&limit) {
            let most = decimal(highest.into(), sum.places);
            return Err(format!("a group can only lower this sum; give a limit from 0 to {most}"));
        }
        sum.limit = sum.limit.min(limit);
    }
    if !sums.is_empty() {
        return Ok(());
    }
    let has_bounds =
        |kind: &Kind| matches!(kind, Kind::Integer | Kind::Decimal { .. } | Kind::Word(_));
    let fields = format.fields.iter().enumerate().filter(|(_, field)| has_bounds(&field.kind));
    let named: Vec<usize> =
        fields.clone().filter(|(_, it)| it.name == name).map(|it| it.0).collect();
    if named.is_empty() {
        let sums = format.sums.iter().map(|sum| sum.name.as_str());
        let known: Vec<&str> = fields.map(|(_, field)| field.name.as_str()).chain(sums).collect();
        let known = known.join(", ");
        return Err(format!("the input format has no bounds for `{name}`; name one of: {known}"));
    }
    let lowest = named.iter().map(|&index| spans[index].lo).min().unwrap_or(0);
    let highest = named.iter().map(|&index| spans[index].hi).max().unwrap_or(0);
    for index in named {
        let places = format.fields[index].places();
        let new = ends(format, index, places).map_err(|error| error.message)?;
        let own = &mut format.fields[index].range;
        let constants = [&new.lo, &new.hi].map(|end| end.expr.constant());
        if constants.iter().flatten().any(|end| !(lowest..=highest).contains(end)) {
            let [lo, hi] = [lowest, highest].map(|end| decimal(end, places));
            return Err(format!(
                "a group can only narrow `{name}`; stay within {lo}..{hi}, or widen the format"
            ));
        }
        own.lo = tighter(Op::Max, own.lo.clone(), new.lo);
        own.hi = tighter(Op::Min, own.hi.clone(), new.hi);
    }
    Ok(())
}

fn tighter(op: Op, own: Bound, new: Bound) -> Bound {
    let text = format!("{}({}, {})", if op == Op::Min { "min" } else { "max" }, own.text, new.text);
    match Expr::binary(op, own.expr.clone(), new.expr.clone()) {
        both if both == new.expr || own.expr == new.expr => new,
        both if both == own.expr => own,
        expr => Bound { expr, text },
    }
}
