//! Compiles Starlark and ytt templates to register bytecode.
//!
//! `template` and `syntax` make one stream of tokens and parse it, `resolve` binds the names, and `codegen` writes the
//! bytecode. This crate knows nothing of run-time values: the VM tells it which names are predeclared.

pub mod bytecode;
pub mod diagnostic;

mod codegen;
mod context;
mod disassemble;
mod resolve;
mod syntax;
mod template;
mod verify;

use bumpalo::Bump;
use ytt_yaml::FileId;

use bytecode::Unit;
use context::{Context, Place};
use diagnostic::{Detail, Result};
use syntax::Tokens;
use syntax::ast::Output;
use template::Yaml;

pub use disassemble::disassemble;
pub use template::placeholders;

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
    /// The annotations that the engine acts on. Another name in one of their namespaces gets a warning.
    pub annotations: &'static [&'static str],
    /// The `@ytt:` modules, for the hint to load one.
    pub modules: &'static [&'static str],
}

/// Compiles a file. YAML and Starlark sources have been through [`ytt_yaml::read::decode`]; a text template is raw.
pub fn compile<'a>(source: &'a [u8], language: Language, arena: &'a Bump, options: Options) -> Result<Unit<'a>> {
    let mut context = Context::new(arena, options);
    match translate(&mut context, source, language) {
        Ok(()) => Ok(context.unit),
        // A comment that was ignored, such as `#@end`, is often the cause.
        Err(error) => Err(error.edit(|problem| {
            for warning in context.unit.warnings.drain(..) {
                problem.details.push(Detail { label: "note", text: warning.message, place: Some(("at", warning.pos)) });
            }
        })),
    }
}

fn translate<'a>(context: &mut Context<'a>, source: &'a [u8], language: Language) -> Result<()> {
    let mut tokens = Tokens::default();
    let output = match language {
        Language::Starlark => tokens.statements(context, source, &[Place::START]).map(|()| Output::None)?,
        Language::Text => template::text::add(context, &mut tokens, source, Place::START).map(|()| Output::Text)?,
        Language::Yaml => {
            let text = str::from_utf8(source).map_err(|_| context.error(Place::line(1), "the file is not UTF-8"))?;
            match template::yaml(context, text)? {
                Yaml::Code(code) => tokens = code,
                Yaml::Constant(documents) => {
                    context.unit.constant = Some(documents);
                    return Ok(());
                }
            }
            Output::Nodes
        }
    };
    let scratch = Bump::with_capacity(size_of_val(&tokens.0[..]));
    let top_level = syntax::parse(context, &scratch, tokens, output)?;
    resolve::resolve(context, &scratch, top_level)?;
    codegen::generate(context, top_level)?;
    if cfg!(debug_assertions) {
        verify::verify(&context.unit);
    }
    Ok(())
}
