//! Compiles ytt projects once and renders them many times.
