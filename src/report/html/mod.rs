//! HTML pages, each one file that works offline. `base.html` is the frame that all extend.

mod failure;

pub use failure::failure;
