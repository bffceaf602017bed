//! Which bounds a set of inputs leaves untried.

use super::model::{Format, Kind, Range, decimal};
use super::read::Reached;

impl Format {
    /// Such as `n = 2e5`, for each bound that none of the inputs has met.
    pub fn unreached(&self, inputs: &[Reached]) -> Vec<String> {
        let mut missed = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            let mut note = |name: String, range: &Range, first: usize| {
                for (side, bound) in [(first, &range.lo), (first + 1, &range.hi)] {
                    if !range.is_exact() && !inputs.iter().any(|input| input.fields[index][side]) {
                        missed.push(format!("{name} = {}", bound.text));
                    }
                }
            };
            if matches!(field.kind, Kind::Integer | Kind::Decimal { .. } | Kind::Word(_)) {
                note(field.subject(), &field.range, 0);
            }
            if let Some(count) = &field.count {
                note(format!("the length of {}", field.name), count, 2);
            }
        }
        for (index, sum) in self.sums.iter().enumerate() {
            if !inputs.iter().any(|input| input.sums[index]) {
                missed.push(format!("{} = {}", sum.name, decimal(sum.limit.into(), sum.places)));
            }
        }
        missed
    }
}
