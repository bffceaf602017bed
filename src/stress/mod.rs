//! Searches for an input on which a program fails.
