//! Renders a search for a counterexample.
