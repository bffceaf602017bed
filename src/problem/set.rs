//! The problems that a command works on: one, or all those of a set.

use super::model::Problem;

pub struct Problems {
    /// The name of the set, if there is one.
    pub name: String,
    pub members: Vec<Member>,
    pub warnings: Vec<String>,
}

pub struct Member {
    /// The path of its folder below the set's. It is empty for a lone problem, as in stored results.
    pub name: String,
    pub problem: Problem,
}

/// A problem of a set that could not be read, with why.
pub struct Unread {
    /// Its place among all the set's problems.
    pub position: usize,
    pub name: String,
    pub error: anyhow::Error,
}

impl Problems {
    pub fn is_set(&self) -> bool {
        self.members.iter().any(Member::is_in_set)
    }
}

impl Member {
    /// A name within this problem, as its set knows it.
    pub fn qualified(&self, name: &str) -> String {
        if self.is_in_set() { format!("{}/{name}", self.name) } else { name.to_owned() }
    }
    pub fn is_in_set(&self) -> bool {
        !self.name.is_empty()
    }

    /// Puts the problem's name before `message`, if it is one of a set.
    pub fn about(&self, message: &str) -> String {
        if self.is_in_set() { format!("{}: {message}", self.name) } else { message.to_owned() }
    }

    pub fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        if self.is_in_set() { error.context(self.name.clone()) } else { error }
    }
}
