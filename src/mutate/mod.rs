//! Measures the test data with small changes to a right solution.
