//! Renders one program's result for Gradescope.
