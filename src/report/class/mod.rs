//! Renders a graded class.
