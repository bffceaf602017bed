//! Marking a class in the browser.
//!
//! `server` answers the page in `page`, from the class that `desk` holds. Each change is saved in
//! `class::markbook` before it is answered, and `updater` then brings the gradebook up to date.

mod desk;
mod server;
pub mod updater;
mod views;

pub use desk::Desk;
pub use server::Server;
#[cfg(fuzzing)]
pub use views::{Block, blocks};
