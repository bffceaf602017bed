//! Text as people save it, and text made safe to show.

mod cleaned;
mod encoding;
mod escape;
mod legacy;
mod names;

pub use cleaned::Cleaned;
pub use encoding::{decode, read};
pub use escape::{inert, inert_block, shorten, visible};
pub use names::{is_junk, natural_order, shell_word, some_of};
