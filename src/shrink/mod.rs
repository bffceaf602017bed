//! Makes a failing input of any problem smaller.
