//! Schemas: the types and defaults of data values, read from an example document.

use ytt_compiler::diagnostic::Problem;
use ytt_vm::{Result, Vm};
use ytt_yaml::Item;

use crate::SchemaFormat;

/// Plain data in the arena. Functions stay in the VM's side table, behind the annotations that name them.
#[derive(Clone, Copy)]
pub(crate) struct Schema<'v> {
    document: Item<'v>,
}

impl<'v> Schema<'v> {
    /// Reads a schema document, and reports everything that is wrong with it.
    pub fn read(_vm: &Vm<'v>, _document: Item<'v>) -> Result<Self> {
        todo!()
    }

    /// The data values before any are given.
    pub fn defaults(&self) -> Item<'v> {
        self.document
    }

    /// `values` with the missing defaults filled in, or every mismatch. `checked` is an earlier result of this
    /// function or of `defaults`: the subtrees that `values` shares with it are not looked at again.
    pub fn check(&self, _vm: &Vm<'v>, _values: Item<'v>, _checked: Item<'v>) -> Result<Item<'v>> {
        todo!()
    }

    /// Reports what cannot be known before the values are final: `@schema/required` values that were left out.
    pub fn check_complete(&self, _vm: &Vm<'v>, _values: Item<'v>) -> Result<()> {
        todo!()
    }
}

/// The schema as a document in `format`. With no schema, any values are allowed.
pub(crate) fn export<'v>(_vm: &Vm<'v>, _schema: Option<&Schema<'v>>, _format: SchemaFormat) -> Result<Item<'v>> {
    todo!()
}

/// Runs the schema's rules and each `@assert/validate` on the final values, and fails with every violation.
/// Warnings and deferred rules go to `notes`.
pub(crate) fn validate<'v>(_vm: &Vm<'v>, _schema: Option<&Schema<'v>>, _values: Item<'v>, _notes: &mut Vec<Problem>) -> Result<()> {
    todo!()
}
