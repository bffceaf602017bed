//! Fits a solution to what a problem asks of it: its rules, its driver and its commands.

pub mod assignment;
pub mod driven;
pub mod fitted;
pub mod fitter;
pub mod forbid;
pub mod naming;
