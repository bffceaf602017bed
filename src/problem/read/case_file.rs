//! The `NAME.toml` beside a case.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::case_keys::with_case_keys;
use super::document::Document;
use crate::problem::Layer;

with_case_keys! {
    #[derive(Deserialize)]
    #[cfg_attr(test, derive(schemars::JsonSchema))]
    #[serde(deny_unknown_fields)]
    pub struct Keys {}
}

pub struct CaseFile {
    pub path: PathBuf,
    pub layer: Layer,
}

impl CaseFile {
    pub fn read(path: &Path) -> Result<Box<Self>> {
        let document = Document::read(path)?;
        let layer = document.parse::<Keys>()?.case_keys().layer(&document)?;
        Ok(Box::new(Self { path: path.to_owned(), layer }))
    }
}

/// Whether a file is TOML that says how to call a program, and so is a case even with no input.
pub fn states_a_call(path: &Path) -> bool {
    let table = Document::read(path).and_then(|document| document.parse::<toml::Table>());
    let keys = ["args", "env", "exit", "files"];
    table.is_ok_and(|table| keys.iter().any(|&key| table.contains_key(key)))
}
