//! Structs: made by a template, or a view of a map such as the data values.
//!
//! A view converts a child only when it is read, and remembers it, since the lists in it can be changed. So a render pays
//! only for the data values that it reads.

use std::cell::Cell;

use ytt_yaml::{Bytes, Item, Node, Pos};

use crate::{Cells, List, NewCells, Result, Value, ValueCell, Vm, heap::Age};

pub struct Struct<'v> {
    /// The keys, which are strings. In a view, the values too.
    items: &'v [Item<'v>],
    /// Empty in a view until a map or array is read from it, and then `Unbound` for each item that has not been.
    values: Cell<Cells<'v>>,
    pub(crate) is_view: bool,
    /// The type of a struct that stands for something else, such as a URL, and cannot enter a tree.
    pub(crate) opaque_type: Option<&'static &'static str>,
    age: Age,
}

impl<'v> Vm<'v> {
    /// A struct with these fields, whose names are distinct.
    pub fn structure(&self, fields: &[(&'v [u8], Value<'v>)]) -> Result<Value<'v>> {
        self.structure_of_type(None, fields)
    }

    /// A struct with the keys of `items`, which are distinct strings, and as many `values`.
    pub fn structure_keyed_by(&self, mut items: &'v [Item<'v>], values: NewCells<'v>) -> Result<Value<'v>> {
        if items.iter().any(|item| item.meta.is_some()) {
            items = self.slice_with(items.len(), |at| Item { meta: None, ..items[at] })?;
        }
        Ok(Value::Struct(self.alloc(Struct {
            items,
            values: Cell::new(values.finish()),
            is_view: false,
            opaque_type: None,
            age: self.now(),
        })))
    }

    /// A struct that `type()` gives another name, and that cannot be written as YAML.
    pub fn opaque_structure(
        &self,
        type_name: &'static &'static str,
        fields: &[(&'v [u8], Value<'v>)],
    ) -> Result<Value<'v>> {
        self.structure_of_type(Some(type_name), fields)
    }

    fn structure_of_type(
        &self,
        opaque_type: Option<&'static &'static str>,
        fields: &[(&'v [u8], Value<'v>)],
    ) -> Result<Value<'v>> {
        let items =
            self.slice_with(fields.len(), |at| Item::entry(Node::bytes(fields[at].0), Node::Null, Pos::NONE))?;
        let values = Cell::new(self.cells_with(fields.len(), |at| fields[at].1)?.finish());
        Ok(Value::Struct(self.alloc(Struct { items, values, is_view: false, opaque_type, age: self.now() })))
    }

    /// A node as structs and lists. Its maps must have string keys, and its items no annotations. Reading a value that
    /// has a spelling or a tag gives a warning.
    pub fn view(&self, node: Node<'v>) -> Result<Value<'v>> {
        match node {
            Node::Map(items) => Ok(Value::Struct(self.alloc(Struct {
                items: items.get(),
                values: Cell::new(&[]),
                is_view: true,
                opaque_type: None,
                age: self.now(),
            }))),
            Node::Array(items) => {
                let mut cells = self.cells_of(items.len(), Value::None)?;
                for (cell, item) in cells.iter_mut().zip(items.get()) {
                    self.warn_if_ambiguous(item);
                    cell.set(self.view(item.value)?);
                }
                Ok(Value::List(self.alloc(List::of_view(cells.finish(), self.now()))))
            }
            scalar => Ok(self.value(scalar)),
        }
    }

    #[inline(always)]
    fn warn_if_ambiguous(&self, item: &Item<'v>) {
        if let Some(ambiguity) = item.ambiguity() {
            self.warn_of(ambiguity, item.pos);
        }
    }
}

impl<'v> Struct<'v> {
    pub(crate) fn cells(&self) -> Cells<'v> {
        self.values.get()
    }

    /// Whether a list has been read from this view, or from a view within it. Until then, nothing in it can have changed.
    pub fn has_given_out_a_list(&self) -> bool {
        self.cells().iter().any(|cell| match cell.get() {
            Value::Struct(inner) => inner.has_given_out_a_list(),
            value => matches!(value, Value::List(_)),
        })
    }

    pub(crate) fn count(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn name_at(&self, at: usize) -> Option<&'v [u8]> {
        self.items.get(at)?.key.as_bytes()
    }

    pub fn names(&self) -> impl Iterator<Item = &'v [u8]> + use<'v> {
        self.items.iter().filter_map(|item| item.key.as_bytes())
    }

    #[inline]
    pub fn get(&self, vm: &Vm<'v>, name: &[u8]) -> Result<Option<Value<'v>>> {
        self.position(vm, name).map(|at| self.value_at(vm, at)).transpose()
    }

    #[inline(always)]
    pub(crate) fn position(&self, vm: &Vm<'v>, name: &[u8]) -> Option<usize> {
        vm.find_name(self.items, Bytes::new(name))
    }

    #[inline]
    pub(crate) fn value_at(&self, vm: &Vm<'v>, at: usize) -> Result<Value<'v>> {
        self.note_read(vm, at);
        vm.warn_if_ambiguous(&self.items[at]);
        match (self.converted(at), self.items[at].value) {
            (Some(value), _) => Ok(value),
            (None, Node::Map(_) | Node::Array(_)) => self.convert(vm, at).map(ValueCell::get),
            (None, scalar) => Ok(vm.value(scalar)),
        }
    }

    /// Every way to get a field's value has to call this.
    #[inline(always)]
    pub(crate) fn note_read(&self, vm: &Vm<'v>, at: usize) {
        if vm.is_noting_reads() && self.is_view {
            vm.note_read_of_item(&self.items[at]);
        }
    }

    /// Makes a view of the map or array at `at`, and keeps it.
    #[inline(never)]
    pub(crate) fn convert(&self, vm: &Vm<'v>, at: usize) -> Result<&'v ValueCell<'v>> {
        if self.values.get().is_empty() {
            self.values.set(vm.cells_of(self.items.len(), Value::Unbound)?.finish());
            vm.buffer_changed(self.age, self);
        }
        let cell = &self.values.get()[at];
        vm.view(self.items[at].value).map(|view| vm.store(self.age, cell, &view))?;
        Ok(cell)
    }

    /// The keys, with the values that a view started from.
    pub(crate) fn items(&self) -> &'v [Item<'v>] {
        self.items
    }

    /// Whether the struct is still just its items.
    pub(crate) fn is_untouched(&self) -> bool {
        self.values.get().is_empty()
    }

    /// The field's value, unless it is still only a node.
    #[inline]
    pub(crate) fn converted(&self, at: usize) -> Option<Value<'v>> {
        self.converted_cell(at).map(ValueCell::get)
    }

    #[inline(always)]
    pub(crate) fn converted_cell(&self, at: usize) -> Option<&'v ValueCell<'v>> {
        self.values.get().get(at).filter(|cell| !matches!(cell.get(), Value::Unbound))
    }
}
