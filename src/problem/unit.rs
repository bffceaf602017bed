//! One unit test, which is a case with no input and no answer.

use std::sync::Arc;

use crate::base::digest::Digest;
use crate::program::unit::Tests;

#[derive(Clone, Debug)]
pub struct UnitTest {
    /// The tests of its group.
    pub tests: Arc<Tests>,
    /// What its framework calls it.
    pub name: String,
    /// The function or method that it is written as.
    pub function: String,
    /// Changes with any of the group's test files.
    pub digest: Digest,
}
