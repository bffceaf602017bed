//! The kinds of maze, and the answers that each can have.

use std::ops::RangeInclusive;

use super::{LONGEST, LONGEST_WALLED, SHORTEST, wide};

/// Scattered walls cannot hold a longer route without looking like any other maze.
const LONGEST_USUAL_SCATTER: u32 = 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mixed,
    Perfect,
    Loops,
    Scatter,
    Winding,
    Empty,
    OpenBorder,
    Wide,
    Unsolvable,
    Sealed,
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::Mixed,
        Self::Perfect,
        Self::Loops,
        Self::Scatter,
        Self::Winding,
        Self::Empty,
        Self::OpenBorder,
        Self::Wide,
        Self::Unsolvable,
        Self::Sealed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mixed => "mixed",
            Self::Perfect => "perfect",
            Self::Loops => "loops",
            Self::Scatter => "scatter",
            Self::Winding => "winding",
            Self::Empty => "empty",
            Self::OpenBorder => "open-border",
            Self::Wide => "wide",
            Self::Unsolvable => "unsolvable",
            Self::Sealed => "sealed",
        }
    }

    /// For a kind with no way through, these are the lengths of the route that gets cut.
    fn possible_lengths(self) -> Vec<u32> {
        let (least, most) = match self {
            Self::Wide => return wide::wide_lengths(),
            Self::Empty => (SHORTEST, SHORTEST),
            // A step up and a step left each cost one more step back.
            Self::Winding => (SHORTEST + 4, LONGEST_WALLED),
            Self::OpenBorder => (SHORTEST, LONGEST),
            _ => (SHORTEST, LONGEST_WALLED),
        };
        (least..=most).step_by(2).collect()
    }

    /// The lengths to draw on, or why there is none within `wanted`.
    pub(super) fn lengths(self, wanted: Option<&RangeInclusive<u32>>) -> Result<Vec<u32>, String> {
        let mut lengths = self.possible_lengths();
        match (self, wanted) {
            (Self::Unsolvable | Self::Sealed, Some(_)) => {
                let name = self.name();
                return Err(format!(
                    "`{name}` mazes have no route to measure; leave the steps out"
                ));
            }
            (Self::Scatter, None) => lengths.retain(|&steps| steps <= LONGEST_USUAL_SCATTER),
            (_, None) => {}
            (_, Some(wanted)) => {
                lengths.retain(|steps| wanted.contains(steps));
                if lengths.is_empty() {
                    return Err(self.refusal(*wanted.start(), *wanted.end()));
                }
            }
        }
        Ok(lengths)
    }

    fn refusal(self, least: u32, most: u32) -> String {
        let reason = if most < SHORTEST {
            "the entry and the exit are 16 steps apart"
        } else if least > LONGEST {
            "no route in a grid of 10 by 10 is longer than 60 steps"
        } else if least == most && least % 2 == 1 {
            "every route takes an even number of steps"
        } else if matches!(self, Self::Empty | Self::Wide) {
            "these mazes have almost no walls to walk round"
        } else if least > LONGEST_WALLED {
            "no route within a walled border is longer than 40 steps (`open-border` goes up to 60)"
        } else {
            "a route that goes up and left takes at least 20 steps"
        };
        let choices = match self.possible_lengths()[..] {
            [least, _, _, .., most] => format!("an even number from {least} to {most}"),
            ref few => few.iter().map(u32::to_string).collect::<Vec<_>>().join(" or "),
        };
        format!("{reason}; for `{}` mazes choose {choices}", self.name())
    }
}
