//! Checks that a problem is ready.
