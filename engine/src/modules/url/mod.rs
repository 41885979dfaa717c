//! `@ytt:url`

mod escape;
mod parse;
mod query;

use ytt_vm::{Args, Builtin, Module, Result, Value, Vm};

use super::arguments::only_string;
use escape::Part;

pub(super) const MODULE: Module = Module {
    name: "url",
    functions: &[
        Builtin::new("url.parse", parse::parse),
        Builtin::new("url.path_segment_decode", |vm, args| decode(vm, args, Part::Segment)),
        Builtin::new("url.path_segment_encode", |vm, args| encode(vm, args, Part::Segment)),
        Builtin::new("url.query_param_value_decode", |vm, args| decode(vm, args, Part::Query)),
        Builtin::new("url.query_param_value_encode", |vm, args| encode(vm, args, Part::Query)),
        Builtin::new("url.query_params_decode", query::decode),
        Builtin::new("url.query_params_encode", query::encode),
    ],
};

fn encode<'v>(vm: &Vm<'v>, args: Args<'_, 'v>, part: Part) -> Result<Value<'v>> {
    vm.string_with(|out| part.escape(vm, out, only_string(args)?))
}

fn decode<'v>(vm: &Vm<'v>, args: Args<'_, 'v>, part: Part) -> Result<Value<'v>> {
    part.unescape(vm, only_string(args)?).map(Value::bytes)
}
