//! The smallest failing input, for a student's feedback.

use std::time::Duration;

use anyhow::Result;

use super::inputs::Inputs;
use super::{Budget, Stresser};
use crate::base::text;
use crate::judge::Judge;
use crate::program::Program;
use crate::result::FailingInput;

/// The seed is not the problem's, so that nothing shown follows from what made the hidden cases.
/// The time is only a backstop.
const BUDGET: Budget = Budget { seed: 0, time: Duration::from_secs(20), tries: Some(100), jobs: 1 };
const SHRINK_TIME: Duration = Duration::from_secs(20);
const LONGEST_SHOWN: usize = 2000;

/// Searches small inputs from the problem's format, and never its cases or generators. An input
/// that stays too long to read is not given.
pub fn failing_input(judge: &Judge, program: &Program) -> Result<Option<FailingInput>> {
    let stresser = Stresser { judge, inputs: Inputs::small(judge)? };
    let Some(found) = stresser.search(program, &BUDGET, &|_| {})?.found else { return Ok(None) };
    let small = stresser.shrink(program, found, SHRINK_TIME)?;
    let shown = |bytes: &[u8]| text::shorten(&String::from_utf8_lossy(bytes), LONGEST_SHOWN);
    Ok((small.input.len() <= LONGEST_SHOWN).then(|| FailingInput {
        problem: None,
        verdict: small.result.verdict,
        message: small.result.team_message.unwrap_or(small.result.message),
        input: shown(&small.input),
        expected: shown(&small.answer),
        output: shown(&small.output),
    }))
}
