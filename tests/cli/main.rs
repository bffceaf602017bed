//! The command line as a whole.

#[path = "../support/mod.rs"]
pub mod support;

use support::Folder;

#[test]
fn an_unknown_command_is_a_usage_error() {
    Folder::new().minos(&["jduge"]).exits(2).says("judge");
}
