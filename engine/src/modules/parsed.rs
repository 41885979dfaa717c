//! What `ip` and `url` parse text into: values with fields, and with methods that take no arguments.

use ytt_vm::{Args, Builtin, Object, Result, Value, Vm, fail};
use ytt_yaml::Node;

use super::arguments::positional;

pub(super) trait Parsed<'v>: Sized + 'v {
    const TYPE: &'static str;
    const FIELDS: &'static [&'static str] = &[];
    /// Rows made with [`Builtin::of_object`].
    const METHODS: &'static [Builtin];

    /// One of the fields, or what one of the methods returns.
    fn member(&self, vm: &Vm<'v>, name: &str) -> Result<Value<'v>>;

    fn into_value(self, vm: &Vm<'v>) -> Value<'v> {
        vm.object(AsObject(self))
    }
}

struct AsObject<T>(T);

impl<'v, T: Parsed<'v>> Object<'v> for AsObject<T> {
    fn type_name(&self) -> &'static str {
        T::TYPE
    }

    fn repr(&self, _: &Vm<'v>) -> Result<Vec<u8>> {
        Ok("struct(...)".into())
    }

    fn methods(&self) -> &'static [Builtin] {
        T::METHODS
    }

    fn call(&'v self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        positional::<0>(args)?;
        self.0.member(vm, args.builtin.member)
    }

    fn field_names(&self) -> &'v [&'v str] {
        T::FIELDS
    }

    fn field(&'v self, vm: &Vm<'v>, name: &str) -> Result<Option<Value<'v>>> {
        T::FIELDS.contains(&name).then(|| self.0.member(vm, name)).transpose()
    }

    fn to_node(&self, _: &Vm<'v>) -> Result<Node<'v>> {
        fail!("Unable to convert value: {} does not automatically encode (hint: use .string())", T::TYPE)
    }
}
