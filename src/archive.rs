//! Reads and writes zip archives.
