//! Which data values need no validating, because the very same ones have passed under the same schema.

use std::ptr;

use ytt_vm::{Vm, is_same};
use ytt_yaml::Item;

use super::Validation;
use crate::schema::{Schema, Type};

/// Whether validating `values` may call a function that only the render which read `schema` holds.
pub(crate) fn needs_held_functions<'v>(
    vm: &Vm<'v>,
    schema: &Schema<'v>,
    values: &Item<'v>,
    passed: Option<&Item<'v>>,
) -> bool {
    needs_any_within(vm, schema.root, values, passed)
}

/// It goes no deeper than the schema does.
fn needs_any_within<'v>(vm: &Vm<'v>, declared: &Type<'v>, item: &Item<'v>, passed: Option<&Item<'v>>) -> bool {
    if !declared.uses.held_functions || has_passed(declared, item, passed) {
        return false;
    }
    let needs_any = |(at, child): (usize, &Item<'v>)| {
        let declared = declared.child(vm, at, child.key);
        declared.is_some_and(|declared| needs_any_within(vm, declared, child, counterpart(passed, at, child)))
    };
    let children = item.value.items().unwrap_or_default();
    declared.validations.iter().any(Validation::holds_functions)
        // A function with state could tell that it is called less often.
        || passed.is_some_and(|passed| passed.value.items().is_some_and(|before| before.len() > children.len()))
        || children.iter().enumerate().any(needs_any)
}

/// Whether every rule on `item` and within it is known to hold.
#[inline]
pub(super) fn has_passed<'v>(declared: &Type<'v>, item: &Item<'v>, passed: Option<&Item<'v>>) -> bool {
    passed.is_some_and(|passed| {
        !declared.uses.conditions
            && is_same(item.value, passed.value)
            && item.meta.map(ptr::from_ref) == passed.meta.map(ptr::from_ref)
    })
}

/// The child of `passed` that stands where `child` does, at index `at` of its own parent.
#[inline]
pub(super) fn counterpart<'v>(passed: Option<&Item<'v>>, at: usize, child: &Item<'v>) -> Option<&'v Item<'v>> {
    passed?.value.items()?.get(at).filter(|before| before.key.same(child.key))
}
