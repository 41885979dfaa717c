//! Checking the data values once all their layers are merged, and making them fit for templates.

use ytt_diagnostics::{Error, Kind, Problem, Result};
use ytt_vm::Vm;
use ytt_yaml::{Ambiguity, Item, KeyIndex, Meta, Node};

use super::tags::refuse_bare_tag;
use crate::{
    path::key_name,
    schema::Schema,
    tree::{each_item, rewrite},
};

/// A key that a values file repeats is merged into the values before it. Where there were none, it is still there twice.
pub(super) fn refuse_repeated_keys<'v>(vm: &Vm<'v>, values: &Item<'v>) -> Result<()> {
    let check = &mut |parent: &Item<'v>| {
        let Node::Map(items) = parent.value else { return Ok(()) };
        let mut keys = KeyIndex::default();
        for (at, item) in items.iter().enumerate() {
            if let Some(first) = keys.find(&items[..at], item.key) {
                return Err(repeated_key(item, &items[first]));
            }
        }
        Ok(())
    };
    check(values)?;
    each_item(vm, values.value, 0, check)
}

/// The values as plain data, which is all that a template may see of them. A value with two readings keeps its tag or
/// spelling, so that reading it can warn.
pub(super) fn for_templates<'v>(vm: &Vm<'v>, schema: Option<Schema<'v>>, values: Node<'v>) -> Result<Node<'v>> {
    let mut has_ambiguity = false;
    let values = rewrite(vm, values, &mut |item, parent| {
        if matches!(parent, Node::Map(_)) && !matches!(item.key, Node::Str(_)) {
            return Err(key_is_no_string(item));
        }
        let Some(meta) = item.meta else { return Ok(None) };
        refuse_bare_tag(item)?;
        let mut kept = Meta::BLANK;
        if item.ambiguity().is_some() {
            (kept, has_ambiguity) = (kept.with_spelling_of(*meta), true);
        }
        Ok(Some(vm.with_meta(*item, kept)))
    })?;
    if has_ambiguity { with_ambiguity_noted(vm, schema, values) } else { Ok(values) }
}

fn with_ambiguity_noted<'v>(vm: &Vm<'v>, schema: Option<Schema<'v>>, mut values: Node<'v>) -> Result<Node<'v>> {
    if let Some(schema) = schema {
        values = schema.settle_spellings(vm, values, &[Ambiguity::Word, Ambiguity::Number])?;
    }
    each_item(vm, values, 0, &mut |item| {
        match item.ambiguity() {
            Some(Ambiguity::Word) => vm.warn_of(Ambiguity::Word, item.pos),
            Some(Ambiguity::Number | Ambiguity::Tag) => vm.expect_ambiguous_values(),
            None => {}
        }
        Ok(())
    })?;
    Ok(values)
}

#[cold]
fn repeated_key(item: &Item<'_>, first: &Item<'_>) -> Error {
    Problem::new(Kind::Input, format!("the key {} is in this map already", key_name(item.key)))
        .at(item.pos)
        .detail_at("first", "set", "at", first.pos)
        .hint("write the two as one, or check for a missing `- ` between them")
        .into()
}

#[cold]
fn key_is_no_string(item: &Item<'_>) -> Error {
    let key = match item.key {
        Node::Null => "null".to_owned(),
        Node::Map(_) => "a map".to_owned(),
        Node::Array(_) => "an array".to_owned(),
        scalar => format!("the {} {}", scalar.type_name(), key_name(scalar)),
    };
    let message = format!("the keys of data values must be strings, but this one is {key}");
    Problem::new(Kind::Input, message).at(item.pos).hint("put the key in quotes").into()
}
