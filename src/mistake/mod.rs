//! Names a program's probable mistake from its answers.
