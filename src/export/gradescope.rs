//! Writes a problem as a Gradescope autograder.
