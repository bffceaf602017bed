//! Finds programs that share code, for a person to review.

mod compare;
mod evidence;
mod excerpt;
mod fingerprint;
mod index;

pub use compare::{Handout, compare};
