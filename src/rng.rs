//! Seeded random numbers that give the same bytes for ever.
