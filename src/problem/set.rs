//! The problems that a command works on: one, or all those of a set.

use super::model::Problem;

pub struct Problems {
    /// That of the set.
    pub name: String,
    pub members: Vec<Member>,
    pub warnings: Vec<String>,
}

pub struct Member {
    /// The path of its folder below the set's. Empty for a lone problem.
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
        self.members.iter().any(|member| !member.name.is_empty())
    }
}

impl Member {
    /// `message`, after the problem's name if it is one of several.
    pub fn about(&self, message: &str) -> String {
        if self.name.is_empty() { message.to_owned() } else { format!("{}: {message}", self.name) }
    }

    pub fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        if self.name.is_empty() { error } else { error.context(self.name.clone()) }
    }
}
