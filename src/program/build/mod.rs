//! Decides how a program is built, runs its compiler in the sandbox, and keeps what that makes.

pub mod builder;
pub mod compilation;
pub mod compiler;
pub mod detect;
pub mod driver;
mod forking;
mod home;
pub mod inspect;
pub mod samples;
