//! The one result model that every report renders and that `--report json` stores.

pub mod class;
pub mod marks;
pub mod mutation;
pub mod stress;
pub mod verification;

mod baseline;
mod case;
mod cause;
mod cluster;
mod document;
mod judgement;
mod run;
mod set;
mod shard;
mod verdict;

pub use baseline::*;
pub use case::*;
pub use cause::*;
pub use cluster::*;
pub use document::*;
pub use judgement::*;
pub use run::*;
pub use set::*;
pub use shard::*;
pub use verdict::*;
