//! Makes inputs that hunt for faults: at the bounds, in shapes that break wrong programs, and where
//! the reference's answers are rare or change.
//!
//! `draw` makes one input from a seed. `explore` proposes inputs one after another, and learns from
//! the answers to them. A search runs them all, and a `series` chooses a group's cases among them.

mod draw;
mod explore;
mod hints;
mod lines;
mod marks;
mod ranges;
mod series;
mod shapes;
mod values;
mod vary;
mod writer;

pub use draw::Generator;
pub use explore::{Explorer, Lesson, Proposal, Source};
pub use hints::Hints;
pub use series::{Guide, Series};
pub use shapes::TOP_LEVEL;

/// Raise this with any change to the data that a seed gives. Stored cases are then kept until their
/// owner asks for new ones.
pub const VERSION: u32 = 2;
