//! HTML pages, each one file that works offline. `base.html` is the frame that all extend.

pub(super) mod run;

mod chart;
mod failure;

pub use failure::{cause, failure};
