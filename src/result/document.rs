//! The envelope of every JSON result.

use serde::Serialize;

/// Raised only if a field is ever renamed or removed.
pub const SCHEMA: u32 = 1;

/// A result that is stored as a JSON document of its own.
pub trait Kind: Serialize {
    /// The document's `kind`.
    const NAME: &'static str;
}

/// A result with `schema` and `kind` before its own fields.
#[derive(Serialize)]
pub struct Document<'a, T> {
    schema: u32,
    kind: &'static str,
    #[serde(flatten)]
    body: &'a T,
}

impl<'a, T: Kind> Document<'a, T> {
    pub fn new(body: &'a T) -> Self {
        Self { schema: SCHEMA, kind: T::NAME, body }
    }
}
