//! Compiles Starlark and ytt templates to register bytecode.
