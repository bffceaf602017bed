//! What minos knows of each language.

pub mod config;
pub mod flags;
pub mod language;
pub mod table;
pub mod template;
