//! Renders what mutants say about the data.
