//! Schemas: the types and defaults of data values, read from an example document.

mod admit;
mod ahead;
mod annotations;
mod check;
mod checking;
mod export;
mod read;
mod required;
mod spellings;
mod types;
mod unfold;
pub(crate) mod validation;

use ytt_vm::{Result, Vm, traced};
use ytt_yaml::{Ambiguity, Item, Node};

use crate::overlay::Style;

pub(crate) use ahead::Expected;
pub(crate) use annotations::ANNOTATIONS;
use check::record;
pub(crate) use export::export;
use types::{Shape, Type, is_shared};

/// Plain data in the arena. Functions stay in the VM's side table.
#[derive(Clone, Copy)]
pub(crate) struct Schema<'v> {
    pub root: &'v Type<'v>,
}

traced!(struct Schema<'v> { root });

impl<'v> Schema<'v> {
    /// Reads a schema document, and reports everything that is wrong with it.
    pub fn read(vm: &Vm<'v>, document: Item<'v>) -> Result<Self> {
        Ok(Self { root: vm.alloc(read::document(vm, &document)?) })
    }

    /// Whether a default refers to the side table of the render that read the schema.
    pub fn has_held_defaults(&self) -> bool {
        self.root.uses.held_defaults
    }

    pub fn calls_functions(&self) -> bool {
        self.root.uses.functions
    }

    pub fn has_map_of(&self) -> bool {
        self.root.uses.map_of
    }

    /// The data values before any are given.
    pub fn defaults(&self) -> Item<'v> {
        self.root.default
    }

    /// A `@data/values` document, made ready to merge: it may add keys to a `@schema/map-of` without asking.
    pub fn admit(&self, vm: &Vm<'v>, document: Item<'v>) -> Result<Item<'v>> {
        admit::new_keys(vm, self.root, document)
    }

    /// `values`, made ready for `layer` to merge into the maps that are unknown.
    pub fn unfold(&self, vm: &Vm<'v>, values: Item<'v>, layer: &Item<'v>) -> Result<Item<'v>> {
        Ok(Item { value: unfold::unknown_maps(vm, self.root, values.value, layer)?, ..values })
    }

    /// `values` with the missing defaults filled in, or every mismatch. `checked` is an earlier result of this
    /// function or of `defaults`: the subtrees that `values` shares with it are not looked at again.
    pub fn check(&self, vm: &Vm<'v>, values: Item<'v>, checked: Item<'v>) -> Result<Item<'v>> {
        Ok(Item { value: check::complete(vm, self.root, &values, checked.value)?, ..values })
    }

    /// `layer` made ready to merge and with its defaults, if merging that into the `values` leaves nothing to check.
    pub fn check_ahead(
        &self,
        vm: &Vm<'v>,
        values: &mut Expected<'v>,
        layer: Item<'v>,
        style: Style,
    ) -> Option<Item<'v>> {
        let layer = if style == Style::Annotated { self.admit(vm, layer).ok()? } else { layer };
        values.completed(vm, self.root, &layer, style)
    }

    /// `values` without the `unwanted` spellings wherever the schema gives a type, since those have only one reading.
    pub fn settle_spellings(&self, vm: &Vm<'v>, values: Node<'v>, unwanted: &[Ambiguity]) -> Result<Node<'v>> {
        spellings::settle(vm, self.root, values, unwanted)
    }

    /// Reports what cannot be known before the values are final: `@schema/required` values that were left out.
    pub fn check_complete(&self, vm: &Vm<'v>, values: Item<'v>) -> Result<()> {
        required::check(vm, self.root, &values)
    }
}
