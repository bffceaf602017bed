//! What a problem asks of each solution: its language, its shape, and how it is built.

use std::path::PathBuf;

use crate::program::files::tree::Unusable;
use crate::program::languages::language::Language;
use crate::program::languages::table::Languages;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assignment {
    /// A file or folder that is laid over each solution, and owns the entry point.
    pub driver: Option<PathBuf>,
    /// Empty where any will do.
    pub languages: Vec<String>,
    /// Sequences of tokens that the source must not hold.
    pub forbid: Vec<String>,
    /// The problem's own commands, in place of a language's.
    pub build: Vec<String>,
    pub run: Vec<String>,
    /// Whether only unit tests use a solution, so that it is never started.
    pub is_library: bool,
    /// Whether some of them are JUnit tests.
    pub has_junit: bool,
    /// The paths of the reference's files, which show what a solution's are to be called.
    pub names: Vec<String>,
    /// The reference may be in any language, and may use what is forbidden.
    pub is_reference: bool,
}

impl Assignment {
    pub fn has_commands(&self) -> bool {
        !self.build.is_empty() || !self.run.is_empty()
    }

    /// Whether something other than the entry rule says how a solution starts.
    pub fn needs_no_main(&self) -> bool {
        self.driver.is_some() || self.is_library || self.has_commands()
    }

    pub(in crate::program) fn allows(&self, language: &Language, table: &Languages) -> bool {
        self.languages.is_empty()
            || self
                .languages
                .iter()
                .flat_map(|name| table.named(name))
                .any(|it| it.is_like(language))
    }

    /// `what` is the language that the submission is in, or what else it is.
    pub(in crate::program) fn refusal(&self, what: &str, table: &Languages) -> Unusable {
        let allowed = self.languages.iter().flat_map(|name| table.named(name));
        let titles: Vec<_> = allowed.map(|language| language.traits.title.as_str()).collect();
        let wanted = if titles.is_empty() { "source code".to_owned() } else { titles.join(" or ") };
        Unusable(format!("this problem takes only {wanted}, and the submission is {what}"))
    }
}
