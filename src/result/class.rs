//! The result of grading a class.
