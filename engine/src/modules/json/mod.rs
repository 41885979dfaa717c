//! `@ytt:json`

mod decode;

use ytt_vm::{Args, Builtin, Module, Result, Value, Vm};
use ytt_yaml::{Item, Pos, write::JsonStyle};

use super::arguments::{flag, indent, only_string, positional};
use crate::encode;

pub(super) const MODULE: Module = Module {
    name: "json",
    functions: &[
        Builtin::new("json.decode", |vm, args| decode::decode(vm, only_string(args)?)),
        Builtin::new("json.encode", encode),
    ],
};

fn encode<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let [value] = positional(args)?;
    let (indent, escape_html) = (indent(args, &["indent", "escape_html"])?, flag(args, "escape_html")?);
    let style = JsonStyle { indent, keep_order: false, keep_html: escape_html == Some(false) };
    let document = Item::element(vm.node(value, Pos::NONE)?, Pos::NONE);
    // The fault is the call's, wherever the node was written.
    vm.string_with(|out| encode::json(vm, out, &document, style))
        .map_err(|error| error.edit(|problem| problem.pos = Pos::NONE))
}
