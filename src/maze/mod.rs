//! The built-in problem: the shortest way through a 10×10 maze.
