//! What each rule asks of a value. The named rules and `@ytt:assert` both come here.

use bstr::ByteSlice;
use ytt_compiler::bytecode::CompareOp;
use ytt_diagnostics::quote;
use ytt_vm::{Result, Value, Vm, deferred, fail, traced};
use ytt_yaml::{Argument, Item, Node, Pos};

use super::{
    collection,
    compare::{Likeness, likeness},
};
use crate::tree::is_held;

#[derive(Clone, Copy)]
pub(crate) enum Rule<'v> {
    Custom {
        description: &'v [u8],
        check: Function<'v>,
    },
    Min(Node<'v>),
    Max(Node<'v>),
    MinLen(i64),
    MaxLen(i64),
    NotNull,
    /// Among these keys, or else among all.
    OneNotNull(Option<&'v [Item<'v>]>),
    OneOf(&'v [Item<'v>]),
    ExactlyOne(Selector<'v>),
    Unique(Selector<'v>),
}

/// The part of each item that a rule over an array looks at.
#[derive(Clone, Copy)]
pub(crate) enum Selector<'v> {
    Whole,
    Key(Node<'v>),
    /// The values of these items are the keys.
    Keys(&'v [Item<'v>]),
    Function(Function<'v>),
}

/// A callable in the VM's side table, so that a rule stays plain data.
#[derive(Clone, Copy)]
pub(crate) struct Function<'v>(Argument<'v>);

traced!(enum Rule<'v> {
    Custom { description, check }, Min(limit), Max(limit), MinLen(limit), MaxLen(limit), NotNull, OneNotNull(keys),
    OneOf(options), ExactlyOne(selector), Unique(selector),
});
traced!(
    enum Selector<'v> {
        Whole,
        Key(key),
        Keys(keys),
        Function(function),
    }
);
traced!(struct Function<'v>(argument));

/// How a value breaks a rule. It never quotes the value.
#[derive(Default)]
pub(crate) struct Violation {
    pub found: String,
    /// The indexes of the array items at fault, each with a label.
    pub items: Vec<(&'static str, usize)>,
}

impl<'v> Function<'v> {
    pub fn hold(vm: &Vm<'v>, callable: Value<'v>) -> Result<Self> {
        let value = vm.portable_argument(callable)?.map_or_else(|| vm.argument_of(callable), Ok)?;
        Ok(Self(Argument { keyword: None, value }))
    }

    pub fn is_held(&self) -> bool {
        is_held(&self.0)
    }

    pub fn get(&self, vm: &Vm<'v>) -> Value<'v> {
        vm.argument(&self.0)
    }
}

impl Violation {
    pub fn new(found: impl Into<String>) -> Self {
        Self { found: found.into(), items: Vec::new() }
    }
}

impl<'v> Rule<'v> {
    /// `None` if the value keeps the rule. An error if the rule cannot be applied to it, or not yet.
    pub fn judge(&self, vm: &Vm<'v>, value: Value<'v>) -> Result<Option<Violation>> {
        let value = value.known()?;
        let node = || vm.node(value, Pos::NONE);
        match *self {
            Self::Custom { check, .. } => {
                let holds = matches!(vm.call(check.get(vm), &[value])?.known()?, Value::Bool(true));
                Ok((!holds).then(Violation::default))
            }
            Self::Min(least) => bounded(vm, node()?, CompareOp::GreaterOrEqual, least),
            Self::Max(most) => bounded(vm, node()?, CompareOp::LessOrEqual, most),
            Self::MinLen(least) => sized(value, |length| length >= least),
            Self::MaxLen(most) => sized(value, |length| length <= most),
            Self::NotNull => Ok(matches!(value, Value::None).then(|| Violation::new("value is null"))),
            Self::OneNotNull(keys) => one_not_null(vm, value, keys),
            Self::OneOf(options) => one_of(vm, node()?, options),
            Self::ExactlyOne(selector) => collection::exactly_one(vm, node()?, selector),
            Self::Unique(selector) => collection::unique(vm, node()?, selector),
        }
    }

    /// What a value must be.
    pub fn describe(&self, vm: &Vm<'v>) -> Result<String> {
        Ok(match *self {
            Self::Custom { description, .. } => description.to_str_lossy().into_owned(),
            Self::Min(least) => format!("a value >= {}", repr(vm, least)?),
            Self::Max(most) => format!("a value <= {}", repr(vm, most)?),
            Self::MinLen(least) => format!("length >= {}", quote::int(least)),
            Self::MaxLen(most) => format!("length <= {}", quote::int(most)),
            Self::NotNull => "not null".to_owned(),
            Self::OneNotNull(None) => "a map with exactly one value that is not null".to_owned(),
            Self::OneNotNull(Some(keys)) => {
                format!("a map with exactly one of {} not null", repr(vm, Node::array(keys))?)
            }
            Self::OneOf(options) => format!("one of {}", repr(vm, Node::array(options))?),
            Self::ExactlyOne(Selector::Whole) => "an array with exactly one true item".to_owned(),
            Self::ExactlyOne(by) => format!("an array with exactly one item for which {} is true", by.describe(vm)?),
            Self::Unique(Selector::Whole) => "an array of unique items".to_owned(),
            Self::Unique(by) => format!("an array of items that are unique by {}", by.describe(vm)?),
        })
    }

    pub fn selector(&self) -> Option<Selector<'v>> {
        if let Self::ExactlyOne(selector) | Self::Unique(selector) = *self { Some(selector) } else { None }
    }

    pub(super) fn function(&self) -> Option<Function<'v>> {
        match (*self, self.selector()) {
            (Self::Custom { check: function, .. }, _) | (_, Some(Selector::Function(function))) => Some(function),
            _ => None,
        }
    }
}

impl<'v> Selector<'v> {
    fn describe(self, vm: &Vm<'v>) -> Result<String> {
        match self {
            Self::Key(key) => repr(vm, key),
            Self::Keys(keys) => repr(vm, Node::array(keys)),
            Self::Whole | Self::Function(_) => Ok("the rule's function".to_owned()),
        }
    }
}

fn repr<'v>(vm: &Vm<'v>, node: Node<'v>) -> Result<String> {
    vm.quote(vm.plain(node)?)
}

fn bounded<'v>(vm: &Vm<'v>, value: Node<'v>, op: CompareOp, bound: Node<'v>) -> Result<Option<Violation>> {
    let bound = vm.plain(bound)?;
    if vm.compare(op, vm.plain(value)?, bound)? {
        return Ok(None);
    }
    let relation = if matches!(op, CompareOp::GreaterOrEqual) { '<' } else { '>' };
    let bound = if let Value::Str(text) = bound { quote::bare(text.get()) } else { vm.quote(bound)? };
    Ok(Some(Violation::new(format!("value {relation} {bound}"))))
}

fn sized(value: Value<'_>, fits: impl Fn(i64) -> bool) -> Result<Option<Violation>> {
    let Some(length) = value.length() else { fail!("len: value of type {} has no len", value.type_name()) };
    Ok((!fits(i64::try_from(length).unwrap_or(i64::MAX))).then(|| Violation::new(format!("length = {length}"))))
}

fn one_of<'v>(vm: &Vm<'v>, value: Node<'v>, options: &[Item<'v>]) -> Result<Option<Violation>> {
    let mut undecided = None;
    for option in options {
        match likeness(vm, value, option.value)? {
            Likeness::Equal => return Ok(None),
            Likeness::DependsOn(unknown) => undecided = Some(unknown),
            Likeness::Different => {}
        }
    }
    undecided.map_or_else(|| Ok(Some(Violation::new("not one of allowed values"))), |unknown| Err(deferred(unknown)))
}

fn one_not_null<'v>(vm: &Vm<'v>, value: Value<'v>, keys: Option<&[Item<'v>]>) -> Result<Option<Violation>> {
    let value = match value {
        Value::Fragment(Some(ytt_yaml::Kind::Documents), documents) if documents.len() == 1 => {
            vm.value(documents[0].value)
        }
        other => other,
    };
    let Some(mut entries) = vm.entries(value)? else {
        let found = if matches!(value, Value::Fragment(..)) { "list" } else { value.type_name() };
        return Ok(Some(Violation::new(format!("value must be a map or dict, but was '{found}'"))));
    };
    if entries.is_empty() {
        return Ok(Some(Violation::new("value is empty")));
    }
    if let Some(keys) = keys {
        vm.charge(keys.len())?;
        entries.clear();
        for key in keys.iter().map(|key| vm.value(key.value)) {
            entries.extend(vm.lookup(value, key)?.map(|found| (key, found)));
        }
    }
    let is_set = |value| !matches!(value, Value::None | Value::Unknown(_));
    let set: Vec<_> = entries.iter().filter(|(_, value)| is_set(*value)).map(|(key, _)| *key).collect();
    if set.len() > 1 {
        return Ok(Some(Violation::new(format!("{} are not null", repr(vm, vm.node(vm.list(&set)?, Pos::NONE)?)?))));
    }
    entries.iter().try_for_each(|(_, value)| value.known().map(drop))?;
    Ok(set.is_empty().then(|| Violation::new("all values are null")))
}
