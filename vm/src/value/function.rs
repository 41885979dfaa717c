//! Values that can be called.

use ytt_compiler::bytecode::{Function, Op, Unit};
use ytt_yaml::Bytes;

use crate::{Builtin, Cells, Instance, Value, Vm};

/// A function that a template defined.
pub struct Closure<'v> {
    pub function: &'v Function<'v>,
    pub(crate) instance: &'v Instance<'v>,
    /// One for each parameter: `Unbound` for one that has none.
    pub(crate) defaults: Cells<'v>,
    /// Each is a `Value::Cell`.
    pub(crate) captures: Cells<'v>,
    /// A call with fewer positional arguments than this can be bound the quick way. It is 0 if none can.
    pub(crate) quick_below: usize,
    /// A bit for each of the first 64 parameters that has no default.
    pub(crate) required: u64,
    pub(crate) register_count: usize,

    // Shortcuts into the function and the instance. Each saves a common instruction a wait for memory.
    pub(crate) code: &'v [Op],
    pub(crate) unit: &'v Unit<'v>,
    pub(crate) strings: &'v [Bytes<'v>],
    pub(crate) globals: Cells<'v>,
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
            quick_below: if is_plain { usize::from(function.positional_count) + 1 } else { 0 },
            required: function.parameters.iter().rfold(0, |bits, it| bits << 1 | u64::from(it.default.is_none())),
            register_count: usize::from(function.register_count).max(1),
            code: function.code,
            unit: instance.unit,
            strings: &instance.unit.strings,
            globals: instance.globals,
        }
    }

    /// The file that the function is in.
    pub fn unit(&self) -> &'v Unit<'v> {
        self.unit
    }

    pub(crate) fn is_top_level(&self) -> bool {
        std::ptr::eq(self.function, &self.unit.functions[0])
    }

    pub(crate) fn holds_values(&self) -> bool {
        !self.captures.is_empty() || self.function.parameters.iter().any(|parameter| parameter.default.is_some())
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
