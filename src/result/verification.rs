//! The result of checking a problem.
