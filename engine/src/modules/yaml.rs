//! `@ytt:yaml`

use std::borrow::Cow;

use ytt_compiler::diagnostic::Kind;
use ytt_vm::{Args, Builtin, Error, Module, Result, Value, Vm, error};
use ytt_yaml::{Item, Pos, read};

use super::{
    arguments::{only_string, positional},
    plain::{self, Maps},
};
use crate::encode;

pub(super) const MODULE: Module =
    Module { name: "yaml", functions: &[Builtin::new("yaml.decode", decode), Builtin::new("yaml.encode", encode)] };

fn encode<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let [value] = positional(args)?;
    vm.string_with(|out| encode::yaml_value(vm, out, value))
}

fn decode<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let (bytes, options) = (only_string(args)?, read::Options::default());
    // The reader cannot be stopped, so the most that it could build is asked for first.
    let most_items = bytes.iter().filter(|byte| matches!(byte, b':' | b'-' | b',' | b'[' | b'{' | b'?')).count();
    vm.reserve(bytes.len() + most_items * 2 * size_of::<Item>())?;
    let text = match read::decode(bytes, options.file).map_err(within_text)? {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => vm.str(&text)?,
    };
    match read::plain(text, vm.arena(), options).map_err(within_text)?.documents {
        [document] => plain::from_node(vm, document.value, Maps::Dicts),
        _ => {
            let problem = error("Expected to find exactly one YAML document");
            Err(problem.hint("split the text at each `---` line, and decode the parts").into())
        }
    }
}

/// The reader's position is in the string, not in a file.
fn within_text(cause: ytt_yaml::Error) -> Error {
    Error::from(cause).edit(|problem| {
        problem.message = format!("yaml: line {}: {}", problem.pos.line, problem.message);
        (problem.pos, problem.column) = (Pos::NONE, None);
        if problem.kind == Kind::Syntax {
            problem.kind = Kind::Evaluation;
        }
    })
}
