//! Arguments of annotations that one render can hand to another.
//!
//! An argument that is not a scalar is normally held in its render's side table, so a tree with one means nothing to any
//! other render. But most are plain data, a matcher made of plain data, or a function that uses only its parameters.
//! Those have no state, and can be written down as a [`Portable`], from which any VM can make the value again.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    ptr,
};

use ytt_compiler::bytecode::{Function, LoadSite, Op, Unit};
use ytt_yaml::{ArgumentValue, Item, Node, Pos, Slice};

use crate::{Builtin, Cells, Closure, Loader, Result, Value, Vm, fail, is_same, traced};

/// An argument that nests deeper is not worth writing down.
const DEEPEST: usize = 32;

/// A value with no state. It refers only to an arena and to compiled files.
#[derive(Clone, Copy)]
pub enum Portable<'v> {
    /// A scalar, or a map that is only ever read as YAML.
    Node(Node<'v>),
    List(&'v [Portable<'v>]),
    Tuple(&'v [Portable<'v>]),
    Builtin(&'static Builtin),
    Bound(&'static Builtin, &'v Portable<'v>),
    Function(&'v Unit<'v>, &'v Function<'v>),
}

/// What the indexes of [`ArgumentValue::Portable`] refer to.
#[derive(Default)]
pub(crate) struct Portables<'v> {
    table: RefCell<Cow<'v, [Portable<'v>]>>,
    are_wanted: Cell<bool>,
}

impl<'v> Vm<'v> {
    /// Says that other renders will use this one's trees.
    pub fn make_portables(&self) {
        self.portables.are_wanted.set(true);
    }

    /// The argument for `value` in a form that another render can use, if it has one and that is wanted.
    pub fn portable_argument(&self, value: Value<'v>) -> Result<Option<ArgumentValue<'v>>> {
        if !self.portables.are_wanted.get() {
            return Ok(None);
        }
        let Some(portable) = self.portable(value, false, 0)? else { return Ok(None) };
        let mut portables = self.portables.table.borrow_mut();
        portables.to_mut().push(portable);
        Ok(Some(ArgumentValue::Portable(portables.len() as u32 - 1)))
    }

    /// What the portable arguments of this VM's trees refer to.
    pub fn take_portables(&self) -> Vec<Portable<'v>> {
        self.portables.table.take().into_owned()
    }

    /// Lets this VM use the trees of the one that made `portables`.
    pub fn use_portables(&self, portables: &'v [Portable<'v>]) {
        self.portables.table.replace(Cow::Borrowed(portables));
    }

    /// Whether the portable argument with this index is what `value` would be written down as.
    pub fn is_portable_form(&self, index: u32, value: Value<'v>) -> bool {
        let portable = self.portables.table.borrow()[index as usize];
        self.stands_for(portable, value)
    }

    #[inline(never)]
    pub(super) fn portable_value(&self, index: u32) -> Value<'v> {
        let portable = self.portables.table.borrow()[index as usize];
        // A limit that is met stays met, so the render fails whatever this gives.
        self.made_from(portable).unwrap_or(Value::None)
    }

    /// `is_yaml` says that whatever gets the value only converts it to a node.
    fn portable(&self, value: Value<'v>, is_yaml: bool, depth: usize) -> Result<Option<Portable<'v>>> {
        self.ask_for_memory(size_of::<Portable>() * (1 + value.as_cells().map_or(0, <[_]>::len)))?;
        let all = |values: Cells<'v>| -> Result<Option<&'v [Portable<'v>]>> {
            let each = values.iter().map(|cell| self.portable(cell.get(), is_yaml, depth + 1));
            let all: Option<Vec<_>> = each.collect::<Result<_>>()?;
            Ok(all.map(|all| &*self.arena().alloc_slice_copy(&all)))
        };
        Ok(match value {
            _ if depth > DEEPEST => None,
            Value::List(list) => all(list.items())?.map(Portable::List),
            Value::Tuple(cells) => all(cells.get())?.map(Portable::Tuple),
            Value::Builtin(builtin) => Some(Portable::Builtin(builtin)),
            Value::Bound(bound) if bound.builtin.only_reads_receiver => self
                .portable(bound.receiver, true, depth + 1)?
                .map(|receiver| Portable::Bound(bound.builtin, self.arena().alloc(receiver))),
            Value::Function(closure) if is_self_contained(closure) => {
                Some(Portable::Function(closure.unit, closure.function))
            }
            _ if is_yaml || value.as_scalar().is_some() => match self.node(value, Pos::NONE) {
                Ok(node) => self.copy_to_arena(node, depth)?.map(Portable::Node),
                Err(_) => None,
            },
            _ => None,
        })
    }

    /// The keys and values of `node`, where the collector does not free them.
    fn copy_to_arena(&self, node: Node<'v>, depth: usize) -> Result<Option<Node<'v>>> {
        let copy_bytes = |bytes: &[u8]| {
            self.ask_for_memory(bytes.len()).map(|()| Slice::new(&*self.arena().alloc_slice_copy(bytes)))
        };
        let items = match node {
            Node::Str(text) => return Ok(Some(Node::Str(copy_bytes(&text)?))),
            Node::BigInt(digits) => return Ok(Some(Node::BigInt(copy_bytes(&digits)?))),
            Node::Map(items) | Node::Array(items) if depth <= DEEPEST => items.get(),
            Node::Map(_) | Node::Array(_) | Node::Unknown(_) => return Ok(None),
            Node::Null | Node::Bool(_) | Node::Int(_) | Node::Float(_) => return Ok(Some(node)),
        };
        self.ask_for_memory(size_of_val(items))?;
        let copies = self.arena().alloc_slice_fill_copy(items.len(), Item::element(Node::Null, Pos::NONE));
        for (copy, item) in copies.iter_mut().zip(items) {
            let parts = self.copy_to_arena(item.key, depth + 1)?.zip(self.copy_to_arena(item.value, depth + 1)?);
            let Some((key, value)) = parts else { return Ok(None) };
            (copy.key, copy.value) = (key, value);
        }
        Ok(Some(if matches!(node, Node::Map(_)) { Node::map(copies) } else { Node::array(copies) }))
    }

    fn made_from(&self, portable: Portable<'v>) -> Result<Value<'v>> {
        let all = |parts: &[Portable<'v>]| parts.iter().map(|&part| self.made_from(part)).collect::<Result<Vec<_>>>();
        match portable {
            Portable::Node(node) => Ok(self.value(node)),
            Portable::List(parts) => self.list(&all(parts)?),
            Portable::Tuple(parts) => self.tuple(&all(parts)?),
            Portable::Builtin(builtin) => Ok(Value::Builtin(builtin)),
            Portable::Bound(builtin, receiver) => Ok(self.bind(builtin, self.made_from(*receiver)?)),
            Portable::Function(unit, function) => {
                let instance = self.instance_of(unit, &NoModules)?;
                let defaults = self.cells_of(function.parameters.len(), Value::Unbound)?.finish();
                Ok(Value::Function(self.alloc(Closure::new(function, instance, defaults, &[]))))
            }
        }
    }

    fn stands_for(&self, portable: Portable<'v>, value: Value<'v>) -> bool {
        let all = |parts: &[Portable<'v>], cells: Cells<'v>| {
            parts.len() == cells.len() && parts.iter().zip(cells).all(|(&part, cell)| self.stands_for(part, cell.get()))
        };
        match (portable, value) {
            (Portable::List(parts), Value::List(list)) => all(parts, list.items()),
            (Portable::Tuple(parts), Value::Tuple(cells)) => all(parts, cells.get()),
            (Portable::Builtin(ours), Value::Builtin(theirs)) => ptr::eq(ours, theirs),
            (Portable::Bound(builtin, receiver), Value::Bound(bound)) => {
                ptr::eq(builtin, bound.builtin) && self.stands_for(*receiver, bound.receiver)
            }
            (Portable::Function(_, function), Value::Function(closure)) => ptr::eq(function, closure.function),
            (Portable::Node(node), _) if let Some(scalar) = value.as_scalar() => is_same(node, scalar),
            // Converting a part of the data values could warn, once too often.
            (Portable::Node(_), _) if self.expects_ambiguous_values() => false,
            (Portable::Node(node), _) => self.node(value, Pos::NONE).is_ok_and(|theirs| has_same_data(node, theirs)),
            _ => false,
        }
    }
}

/// `portable` is no deeper than [`DEEPEST`]. Unlike in a search for a key, `0.0` is not `-0.0` here.
fn has_same_data(portable: Node<'_>, other: Node<'_>) -> bool {
    match (portable, other) {
        (Node::Map(ours), Node::Map(theirs)) | (Node::Array(ours), Node::Array(theirs)) => {
            let is_same_item =
                |(a, b): (&Item<'_>, &Item<'_>)| has_same_data(a.key, b.key) && has_same_data(a.value, b.value);
            ours.len() == theirs.len() && ours.iter().zip(theirs.iter()).all(is_same_item)
        }
        _ => is_same(portable, other),
    }
}

/// Whether all that the function can see are its arguments, its constants and the builtins.
fn is_self_contained(closure: &Closure<'_>) -> bool {
    let needs_its_file = |op: &Op| {
        use Op::{BeginNodes, CallGlobal, Load, LoadGlobal, MakeFunction, StoreGlobal};
        // Nodes may have anchors, which belong to a run of the file.
        matches!(
            op,
            LoadGlobal { .. } | StoreGlobal { .. } | CallGlobal { .. } | Load { .. } | MakeFunction { .. } | BeginNodes
        )
    };
    !closure.holds_values() && !closure.function.code.iter().any(needs_its_file)
}

/// Stands in for the loader of a file that has not run.
struct NoModules;

traced!(static NoModules);

impl<'v> Loader<'v> for NoModules {
    fn load(&'v self, _: &Vm<'v>, site: &LoadSite<'v>, _: &mut [Value<'v>]) -> Result<()> {
        fail!("cannot load {} here", site.module)
    }
}
