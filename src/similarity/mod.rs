//! Finds submissions that look alike.
