//! The one result model that every report renders and that `--report json` stores.

pub mod class;
pub mod stress;
pub mod verification;

mod case;
mod document;
mod judgement;
mod shard;

pub use case::*;
pub use document::*;
pub use judgement::*;
pub use shard::*;
