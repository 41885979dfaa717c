//! The arena, values and interpreter that run ytt bytecode.
