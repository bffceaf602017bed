//! The one result model that every report renders and that `--report json` stores.

mod case;
mod judgement;

pub use case::*;
pub use judgement::*;
