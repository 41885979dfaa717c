//! Reads ytt projects from disk and writes their output safely.
