//! Validation: the rules of `@schema/validation`, `@schema/warning` and `@assert/validate`, run on the final values.

mod collection;
mod compare;
mod read;
mod rule;
mod run;

use ytt_yaml::Pos;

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

impl Validation<'_> {
    pub fn calls_functions(&self) -> bool {
        self.when.is_some() || self.rules.iter().any(Rule::calls_function)
    }

    pub fn refuses_null(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::NotNull))
    }
}
