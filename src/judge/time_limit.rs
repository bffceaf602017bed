//! Derives a time limit from the right solutions.
