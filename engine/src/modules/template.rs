//! `@ytt:template`

use ytt_vm::{Args, Builtin, Module, Result, Value, Vm};

use super::arguments::positional;

pub(super) const MODULE: Module = Module { name: "template", functions: &[Builtin::new("template.replace", replace)] };

fn replace<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let [replacement] = positional(args)?;
    vm.replace_last_item(replacement)?;
    Ok(Value::None)
}
