//! The maze: its solver, its generator, its explanations and the shipped problem.

mod explain;
mod generate;
mod plain;
mod shipped;
mod solve;
