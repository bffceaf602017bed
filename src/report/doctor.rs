//! Renders what this machine has and lacks.
