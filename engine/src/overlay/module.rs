//! `@ytt:overlay`: `apply`, `merge`, and the matchers.

use std::{cell::Cell, ptr};

use ytt_vm::{Activity, Args, Builtin, Identity, Maps, Module, Result, Value, ValueCell, Vm, deferred, fail, traced};
use ytt_yaml::{Item, Kind, Node, Pos};

use super::{Editor, Expectation, Overlay, Style, calls_functions, is_overlay_annotation, matcher::Matcher};
use crate::{
    explain::Subject,
    stateful::Stateful,
    tree::{as_fragments, documents_of, documents_value, item_as_fragment, item_without, rewrite, without_annotations},
};

pub(super) const ALL: &str = "overlay.all";
pub(super) static INDEX: Builtin = Builtin::new("overlay.index_matcher", run_matcher).only_reading_receiver();
pub(super) static MAP_KEY: Builtin = Builtin::new("overlay.map_key_matcher", run_matcher).only_reading_receiver();
pub(super) static SUBSET: Builtin = Builtin::new("overlay.subset_matcher", run_matcher).only_reading_receiver();
pub(super) static AND: Builtin = Builtin::new("overlay.and_op", run_matcher).only_reading_receiver();
pub(super) static OR: Builtin = Builtin::new("overlay.or_op", run_matcher).only_reading_receiver();
pub(super) static NOT: Builtin = Builtin::new("overlay.not_op", run_matcher).only_reading_receiver();

pub(crate) struct OverlayModule {
    explained: Option<Subject>,
    /// What `apply` returned last. It has no overlay annotations, so a loop need not search it again.
    last_result: Cell<Option<Identity>>,
}

traced!(static OverlayModule);

impl<'v> Stateful<'v> for OverlayModule {
    const MODULE: Module = Module {
        name: "overlay",
        functions: &[
            Builtin::new("overlay.subset", subset).taking_unknowns(),
            Builtin::new(ALL, |_, args| args.exactly::<3>().map(|_| Value::Bool(true))),
            Builtin::of_object("overlay.apply").taking_unknowns(),
            Builtin::of_object("overlay.merge"),
            Builtin::new("overlay.index", |vm, args| bind_one::<i64>(vm, args, &INDEX)),
            Builtin::new("overlay.map_key", |vm, args| bind_one::<&[u8]>(vm, args, &MAP_KEY)),
            Builtin::new("overlay.and_op", |vm, args| bind_all(vm, args, &AND)),
            Builtin::new("overlay.or_op", |vm, args| bind_all(vm, args, &OR)),
            Builtin::new("overlay.not_op", |vm, args| Ok(vm.bind(&NOT, args.exactly::<1>()?[0]))),
        ],
    };

    fn call(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        let _timer = vm.time(Activity::Overlay(vm.call_site()));
        if args.builtin.member == "merge" {
            return self.merge(vm, args);
        }
        let pos = vm.call_site();
        self.apply(vm, args).or_else(|error| {
            if !error.is_deferred() {
                return Err(error);
            }
            // Unlike the arguments, the result has no annotations.
            let sources = vm.defer(error.or_at(pos))?;
            vm.skip_calls(&args.positional().iter().map(ValueCell::get).collect::<Vec<_>>(), sources)?;
            vm.unknown(sources).map(Value::Unknown)
        })
    }
}

impl OverlayModule {
    fn apply<'v>(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        let Some((left, rights)) = args.positional().split_first() else {
            fail!("expected something to apply overlays to")
        };
        let (left, pos) = (left.get(), vm.call_site());
        let overlay =
            Overlay { vm, style: Style::Annotated, explained: self.explained, drops_annotations: true, is_last: false };
        let identity =
            |value| if let Value::Fragment(_, items) = value { Some(vm.identity(items.get())) } else { None };
        let is_bare = identity(left).is_some_and(|left| Some(left) == self.last_result.get());
        let count = rights.len();
        // A function must get fragments, and what `via=` returns must keep its mark, so then the left side is made bare
        // first. Otherwise that waits until the overlays have removed what they remove.
        let is_bared_first = !is_bare && may_call_functions(vm, rights.iter().map(|right| right.get()))?;
        let is_bared_last = !is_bare && !is_bared_first;
        let bare_if = |is_due, node| if is_due { bare(vm, node, count > 0) } else { Ok(node) };
        let rights =
            rights.iter().enumerate().map(|(at, right)| (Overlay { is_last: at + 1 == count, ..overlay }, right.get()));
        let result = match documents_of(vm, left) {
            Some(documents) => {
                let left = bare_if(is_bared_first, Node::array(documents))?.items().unwrap_or_default();
                let result = bare_if(is_bared_last, Node::array(apply_to_documents(vm, left, rights, pos)?))?;
                documents_value(vm, result.items().unwrap_or_default())?
            }
            None => {
                let left = bare_if(is_bared_first, vm.node(left, pos)?)?;
                vm.value(bare_if(is_bared_last, apply_to_value(vm, left, rights, pos)?)?)
            }
        };
        if count > 0 {
            self.last_result.set(identity(result));
        }
        Ok(result)
    }
}

fn may_call_functions<'v>(vm: &Vm<'v>, rights: impl Iterator<Item = Value<'v>>) -> Result<bool> {
    for right in rights {
        // A dict or a list may hold a fragment that does.
        let Value::Fragment(_, items) = right else { return Ok(true) };
        if calls_functions(vm, items.get())? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `node` without overlay annotations. If it `is_overlaid`, all of it reads back as fragments from now on.
fn bare<'v>(vm: &Vm<'v>, node: Node<'v>, is_overlaid: bool) -> Result<Node<'v>> {
    rewrite(vm, node, &mut |item, _| {
        let bare = item_without(vm, item, is_overlay_annotation)?;
        Ok(if is_overlaid { item_as_fragment(vm, bare.as_ref().unwrap_or(item)).or(bare) } else { bare })
    })
}

impl OverlayModule {
    pub fn new(explained: Option<Subject>) -> Self {
        Self { explained, last_result: Cell::new(None) }
    }

    /// Lays each argument over the ones before it, as values files are. The result has the type of the first.
    fn merge<'v>(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        let (values, []) = args.variadic([])?;
        let pos = vm.call_site();
        let mut layers = Vec::new();
        for value in values.iter().map(ValueCell::get) {
            match vm.node(value, pos)? {
                // As an empty values file, so that a value that is not set can be passed.
                Node::Null => {}
                node @ (Node::Map(_) | Node::Unknown(_)) => {
                    layers.push(Item::element(without_annotations(vm, node, is_overlay_annotation)?, pos));
                }
                other => fail!("only maps can be merged, but this is of type {}", other.type_name()),
            }
        }
        let overlay =
            Overlay { vm, style: Style::Plain, explained: self.explained, drops_annotations: false, is_last: false };
        let merged = overlay.merge_documents(Item::element(Node::map(&[]), pos), &layers)?;
        match values.iter().map(ValueCell::get).find(|value| !matches!(value, Value::None)) {
            Some(Value::Fragment(..)) => Ok(vm.value(merged.value)),
            Some(Value::Struct(_)) => vm.decoded(merged.value, Maps::Structs),
            _ => vm.decoded(merged.value, Maps::Dicts),
        }
    }
}

fn bind_one<'v, T: ytt_vm::FromValue<'v>>(
    vm: &Vm<'v>,
    args: Args<'_, 'v>,
    matcher: &'static Builtin,
) -> Result<Value<'v>> {
    let [value] = args.exactly()?;
    value.to::<T>(1)?;
    Ok(vm.bind(matcher, value))
}

fn bind_all<'v>(vm: &Vm<'v>, args: Args<'_, 'v>, matcher: &'static Builtin) -> Result<Value<'v>> {
    if args.positional().is_empty() {
        fail!("expected at least one matcher");
    }
    Ok(vm.bind(matcher, vm.copy_cells(args.positional())?.into_tuple()))
}

/// The pattern is read when it is used, as in the reference, so a dict that changes before then counts as changed.
fn subset<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    Ok(vm.bind(&SUBSET, args.exactly::<1>()?[0]))
}

/// A matcher that a template calls itself.
fn run_matcher<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let pos = vm.call_site();
    let [place, left, right] = args.exactly()?;
    let is = |matcher: &Builtin| ptr::eq(args.builtin, matcher);
    if is(&MAP_KEY) && matches!((left, right), (Value::Dict(_), _) | (_, Value::Dict(_))) {
        fail!("expected a YAML map, but got a dict");
    }
    // What a matcher does not look at need not be YAML.
    let node = |value, is_ignored| if is_ignored { Ok(Node::Null) } else { vm.node(value, pos) };
    let place = node(place, is(&SUBSET) || is(&MAP_KEY))?;
    let (left, right) = (node(left, is(&INDEX))?, node(right, is(&INDEX) || is(&SUBSET))?);
    let matcher = Matcher::native(vm, args.builtin, args.receiver, pos)?.unwrap_or(Matcher::All);
    matcher.matches(vm, place, &mut |_| Ok(left), right).map(Value::Bool)
}

fn apply_to_documents<'a, 'v>(
    vm: &'a Vm<'v>,
    left: &[Item<'v>],
    rights: impl Iterator<Item = (Overlay<'a, 'v>, Value<'v>)>,
    pos: Pos,
) -> Result<&'v [Item<'v>]> {
    let mut editor = Editor::new(vm, Kind::Documents, left, 0)?;
    for (overlay, right) in rights {
        if let Some(documents) = documents_of(vm, right) {
            let documents = as_fragments(vm, Node::array(documents))?.items().unwrap_or_default();
            overlay.apply_items(&mut editor, documents, &Expectation::default(), 0)?;
        } else if outlined(vm.node(right, pos)?)?.outline().is_some() {
            fail!("documents can only be overlaid with documents, each under an @overlay/match");
        }
    }
    Ok(editor.finish().0)
}

fn apply_to_value<'a, 'v>(
    vm: &'a Vm<'v>,
    left: Node<'v>,
    rights: impl Iterator<Item = (Overlay<'a, 'v>, Value<'v>)>,
    pos: Pos,
) -> Result<Node<'v>> {
    let mut editor = Editor::new(vm, Kind::Documents, &[Item::element(outlined(left)?, pos)], 0)?;
    for (overlay, right) in rights {
        if documents_of(vm, right).is_some() {
            fail!("only documents can be overlaid with documents, and this is of type {}", left.type_name());
        }
        let right = Item::element(as_fragments(vm, outlined(vm.node(right, pos)?)?)?, pos);
        if right.value.outline().is_some() && left.outline().is_some() {
            overlay.apply_to_first(&mut editor, &right)?;
        } else if right.value.outline().is_some() {
            fail!("a value of type {} cannot be overlaid with a {}", left.type_name(), right.value.type_name());
        }
    }
    editor.close(0);
    Ok(editor.get(0).value)
}

/// An argument of `apply`, unless not even its kind is known.
fn outlined(node: Node<'_>) -> Result<Node<'_>> {
    match node {
        Node::Unknown(unknown) if unknown.outline.is_none() => Err(deferred(unknown)),
        _ => Ok(node),
    }
}
