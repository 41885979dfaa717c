//! Compiles Starlark and ytt templates to register bytecode.
//!
//! This crate knows nothing of run-time values: the VM tells it which names are predeclared.

pub mod bytecode;
pub mod diagnostic;

use bumpalo::Bump;
use ytt_yaml::FileId;

use bytecode::Unit;
use diagnostic::Result;

/// The languages that a file can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Starlark,
    Yaml,
    Text,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub file: FileId,
    pub strict: bool,
    pub ignore_unknown_comments: bool,
    pub implicit_map_key_overrides: bool,
    pub vocabulary: Vocabulary,
}

/// The names that the layers above give a meaning to.
#[derive(Clone, Copy)]
pub struct Vocabulary {
    /// The name of each builtin function, in the order of their ids.
    pub builtins: &'static [&'static str],
    /// What the VM needs to find a method without looking at its name.
    pub method_id: fn(&str) -> u32,
    /// The annotations that ytt acts on. Another name in one of their namespaces gets a warning.
    pub annotations: &'static [&'static str],
}

/// Compiles a file. YAML and Starlark sources have been through [`ytt_yaml::read::decode`]; a text template is raw.
pub fn compile<'a>(_source: &'a [u8], _language: Language, _arena: &'a Bump, _options: Options) -> Result<Unit<'a>> {
    todo!()
}

/// The source with its bytecode, for people to read.
pub fn disassemble(_unit: &Unit<'_>, _source: &[u8], _vocabulary: Vocabulary) -> String {
    todo!()
}
