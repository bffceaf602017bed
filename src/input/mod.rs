//! A problem's inputs: validating, generating, shrinking and explaining them.

pub mod builtin;
pub mod format;
pub mod maze;
pub mod roles;
pub mod shrink;
