//! The `--report` flag.
