//! Statements: Markdown, with the limits, samples and subtasks that the problem itself gives.
//!
//! `text` reads and checks one file. `page` renders texts as a page that is both HTML and XML, and
//! typst sets that same page as a PDF, so the two cannot differ in what they say.

mod files;
pub mod latex;
pub mod markdown;
mod outline;
mod page;
mod programs;
mod publish;
mod samples;
mod subtasks;
mod text;

pub use files::{Format, Reachable};
pub use outline::marks_in;
#[cfg(fuzzing)]
pub use page::{Article, render as render_page};
pub use programs::{find_pandoc, find_typst};
pub use publish::{Medium, check, is_ready_made, labels, languages, render, render_booklet, title};
pub use samples::{interaction, refuse_links, sample_cases};
pub use text::Text;
