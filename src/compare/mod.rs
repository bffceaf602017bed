//! Compares an output with its answer, streaming.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Ignores line-end style, spaces at line ends and blank lines at the end.
    #[default]
    Lines,
    Exact,
    Tokens,
}

/// How an output must match its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    pub mode: Mode,
    pub ignore_case: bool,
    /// For `tokens`. Meeting either tolerance is enough.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    /// For `tokens`: the white space must match too.
    pub space_sensitive: bool,
}
