//! Text as people save it, and text made safe to show.

/// Several lines of text that cannot steer a terminal.
pub fn inert_block(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
