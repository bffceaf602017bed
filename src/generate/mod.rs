//! Builds case folders.
