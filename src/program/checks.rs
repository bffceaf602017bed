//! The compiler checks that were found to work on this machine.

use std::collections::HashMap;
use std::sync::Mutex;

/// By language, what works here.
#[derive(Default)]
pub struct Checks(pub Mutex<HashMap<String, Choice>>);

#[derive(Clone, Default)]
pub struct Choice {
    /// `None` where not even the warnings can be had.
    pub flags: Option<&'static [&'static str]>,
    pub why_no_sanitizers: Option<String>,
}
