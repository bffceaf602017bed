//! The result of a search for a counterexample.
