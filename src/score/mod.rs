//! Turns the results of cases into scores.
