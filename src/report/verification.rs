//! Renders the check of a problem.
