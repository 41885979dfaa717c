//! Values that can be called.

use ytt_compiler::bytecode::Function;

use crate::{Builtin, Cells, Instance, Value, Vm};

/// A function that a template defined.
pub struct Closure<'v> {
    pub function: &'v Function<'v>,
    pub(crate) instance: &'v Instance<'v>,
    pub(crate) defaults: Cells<'v>,
    /// Each is a `Value::Cell`.
    pub(crate) captures: Cells<'v>,
    /// How many positional arguments the quick way of binding takes; `None` if it does not serve this function.
    pub(crate) quick_positional: Option<usize>,
}

impl<'v> Closure<'v> {
    pub(crate) fn new(
        function: &'v Function<'v>,
        instance: &'v Instance<'v>,
        defaults: Cells<'v>,
        captures: Cells<'v>,
    ) -> Self {
        let is_plain = !function.has_args && !function.has_kwargs && function.parameters.len() < u64::BITS as usize;
        Self {
            function,
            instance,
            defaults,
            captures,
            quick_positional: is_plain.then_some(function.positional_count.into()),
        }
    }
}

/// A builtin with a value that it gets as [`crate::Args::receiver`]: a method, or a native closure.
pub struct Bound<'v> {
    pub builtin: &'static Builtin,
    pub receiver: Value<'v>,
}

impl<'v> Vm<'v> {
    pub fn bind(&self, builtin: &'static Builtin, receiver: Value<'v>) -> Value<'v> {
        Value::Bound(self.alloc(Bound { builtin, receiver }))
    }
}
