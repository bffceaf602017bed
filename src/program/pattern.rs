//! Forwards two names whose users have yet to import them from their own modules.

pub use super::source::naming::imported;
pub(crate) use crate::base::text::pattern::regex;
