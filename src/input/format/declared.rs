//! A problem's format once it is checked, with the narrower one of each group.

use std::sync::Arc;

use super::check::check;
use super::expr::Span;
use super::model::{Error, Format};
use super::parse;

#[derive(Clone)]
pub struct Declared {
    pub whole: Arc<Format>,
    /// Those that have `bounds`, by name.
    pub groups: Vec<(String, Arc<Format>)>,
    /// The text and the bounds as written, which decide all else.
    pub source: String,
    /// What each field can be before a group narrows it.
    spans: Vec<Span>,
}

impl Declared {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let format = parse::parse(text)?;
        let spans = check(&format, true)?;
        Ok(Self { whole: Arc::new(format), groups: Vec::new(), source: text.to_owned(), spans })
    }

    /// `bounds` are pairs of a name and a range. The error has the index of the pair at fault,
    /// unless only all of them together are.
    pub fn narrow(
        &mut self,
        group: &str,
        bounds: &[(&str, String)],
    ) -> Result<(), (Option<usize>, String)> {
        let mut format = Format::clone(&self.whole);
        for (index, (name, range)) in bounds.iter().enumerate() {
            parse::narrow(&mut format, &self.spans, name, range)
                .map_err(|why| (Some(index), why))?;
        }
        check(&format, false)
            .map_err(|error| (None, format!("no input meets these bounds: {}", error.message)))?;
        self.groups.push((group.to_owned(), Arc::new(format)));
        self.source += &format!("\n{group:?} {bounds:?}");
        Ok(())
    }

    /// `None` where the group has no `bounds`.
    pub fn narrowed(&self, group: &str) -> Option<&Arc<Format>> {
        self.groups.iter().find(|(name, _)| name == group).map(|(_, format)| format)
    }

    pub fn of(&self, group: &str) -> &Arc<Format> {
        self.narrowed(group).unwrap_or(&self.whole)
    }
}
