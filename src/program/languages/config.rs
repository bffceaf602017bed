//! A `[language.NAME]` stanza, as judge.toml and the built-in table write it.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Changes a built-in language or adds one. A key that is left out keeps its built-in value.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LanguageConfig {
    /// File name extensions, without the dot.
    pub extensions: Option<Vec<String>>,
    /// The command that compiles or checks the sources, run with no shell. Empty for none.
    pub compile: Option<Words>,
    /// What `{flags}` stands for in `compile` and `run`.
    pub flags: Option<Words>,
    /// The command that runs the program, with no shell.
    pub run: Option<Words>,
    /// More environment variables for the program.
    pub env: Option<BTreeMap<String, String>>,
    /// Multiplies the time limit.
    pub time_factor: Option<f64>,
    /// The CPU time that compiling may take, such as `20s`.
    pub compile_time: Option<String>,
}

/// A list of words, or one string that is split as a shell would split it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Words {
    Line(String),
    List(Vec<String>),
}

impl Words {
    /// `key` names the words in an error.
    pub(in crate::program) fn split(self, key: &str) -> Result<Vec<String>, String> {
        match self {
            Self::List(words) => Ok(words),
            Self::Line(line) => shlex::split(&line)
                .ok_or_else(|| format!("`{key}` has a quote that is never closed")),
        }
    }
}
