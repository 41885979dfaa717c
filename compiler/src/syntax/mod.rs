//! From Starlark text to a tree. Templates add their markers to the same stream of tokens.

pub mod ast;
mod expressions;
mod functions;
mod lexer;
mod literals;
mod mistakes;
mod parser;
mod statements;
pub mod token;

pub use lexer::Tokens;
pub use parser::parse;
