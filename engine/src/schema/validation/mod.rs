//! Validation: the rules of `@schema/validation`, `@schema/warning` and `@assert/validate`, run on the final values.

mod collection;
mod compare;
mod passed;
mod read;
mod rule;
mod run;

use ytt_diagnostics::{Kind, Problem};
use ytt_vm::{Vm, traced};
use ytt_yaml::{Item, Node, Pos};

pub(crate) use passed::needs_held_functions;
pub(crate) use read::{length_limit, sequence};
pub(crate) use rule::{Function, Rule, Selector};
pub(crate) use run::validate;

pub(crate) const ASSERT_VALIDATE: &str = "assert/validate";
pub(crate) const SCHEMA_VALIDATION: &str = "schema/validation";
pub(crate) const SCHEMA_WARNING: &str = "schema/warning";

/// One annotation's rules.
#[derive(Clone, Copy)]
pub(crate) struct Validation<'v> {
    pub pos: Pos,
    pub rules: &'v [Rule<'v>],
    pub when: Option<Function<'v>>,
    /// Breaking a rule does not fail the render.
    pub only_warns: bool,
}

traced!(struct Validation<'v> { pos, rules, when, only_warns });

impl<'v> Validation<'v> {
    pub fn calls_functions(&self) -> bool {
        self.functions().next().is_some()
    }

    /// Whether it has a function that only the render which read it can call.
    pub fn holds_functions(&self) -> bool {
        self.functions().any(|function| function.is_held())
    }

    fn functions(&self) -> impl Iterator<Item = Function<'v>> {
        self.when.into_iter().chain(self.rules.iter().filter_map(Rule::function))
    }

    /// A comment after `- ` belongs to the array item, although it looks as if it stood above the item's first key.
    pub fn warn_if_meant_for_first_key(&self, vm: &Vm<'_>, array_item: &Item<'_>) {
        let starts_below =
            matches!(array_item.value, Node::Map(keys) if keys.first().is_some_and(|key| key.pos > self.pos));
        let limits_length = || self.rules.iter().any(|rule| matches!(rule, Rule::MinLen(_) | Rule::MaxLen(_)));
        if self.pos == array_item.pos && starts_below && limits_length() {
            vm.warn_at(self.pos, || {
                Problem::new(
                    Kind::Validation,
                    "after `- `, this rule is on the array item, so it counts the keys of its map",
                )
                .hint("for a rule on the first key, move the comment to a line of its own between the `-` and the key")
            });
        }
    }

    pub fn refuses_null(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::NotNull))
    }
}
