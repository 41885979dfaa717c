//! Reading `x.name` and `x["name"]` from structs and YAML, which is most of what templates do with their data.

use std::cell::Cell;

use ytt_yaml::{Bytes, Item, Kind, Node};

use crate::{Result, Struct, Value, Vm, value::Fresh};

impl<'v> Vm<'v> {
    /// dst = `object.name`
    #[inline(never)]
    pub(super) fn read_attribute(&self, object: &Cell<Value<'v>>, name: &str, dst: &Cell<Value<'v>>) -> Result<()> {
        match object.get().fields() {
            Some(fields) if let Some(at) = fields.position(self, name.as_bytes()) => self.read_field(fields, at, dst),
            _ => self.attribute(object.load(), name).map(|value| dst.store(&value)),
        }
    }

    /// dst = `object[key]`
    #[inline(never)]
    pub(super) fn read_key(&self, object: &Cell<Value<'v>>, key: &'v [u8], dst: &Cell<Value<'v>>) -> Result<()> {
        match object.get() {
            Value::Struct(fields) if let Some(at) = fields.position(self, key) => self.read_field(fields, at, dst),
            Value::Fragment(Some(Kind::Map), items) if let Some(at) = self.find_name(items.get(), Bytes::new(key)) => {
                match &items.get()[at] {
                    Item { meta: None, value, .. } => self.read_node(value, dst),
                    item => dst.set(self.value_of(item)),
                }
                Ok(())
            }
            _ => self.index(object.load(), Value::bytes(key)).map(|value| dst.store(&value)),
        }
    }

    #[inline(always)]
    fn read_field(&self, fields: &Struct<'v>, at: usize, dst: &Cell<Value<'v>>) -> Result<()> {
        fields.note_read(self, at);
        match (fields.converted_cell(at), &fields.items()[at]) {
            (Some(value), _) => dst.copy(value),
            (None, Item { meta: Some(_), .. }) => dst.set(fields.value_at(self, at)?),
            (None, Item { value: Node::Map(_) | Node::Array(_), .. }) => dst.copy(fields.convert(self, at)?),
            (None, scalar) => self.read_node(&scalar.value, dst),
        }
        Ok(())
    }

    #[inline(always)]
    fn read_node(&self, node: &Node<'v>, dst: &Cell<Value<'v>>) {
        match *node {
            Node::Str(text) => dst.set_string(text),
            _ => dst.set(self.value(*node)),
        }
    }
}
