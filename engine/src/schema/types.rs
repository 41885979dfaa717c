//! What a schema says about one data value.

use std::ptr;

use ytt_vm::{Vm, traced};
use ytt_yaml::{Item, Node, Pos};

use super::validation::Validation;

#[derive(Clone, Copy)]
pub(crate) struct Type<'v> {
    pub shape: Shape<'v>,
    /// The key, the default value, and the position of the declaration.
    pub default: Item<'v>,
    pub nullable: bool,
    /// Until such a value is given, it is a null that has the position of the declaration.
    pub required: bool,
    pub validations: &'v [Validation<'v>],
    pub about: &'v About<'v>,
    pub uses: Uses,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape<'v> {
    Any,
    Boolean,
    Integer,
    Float,
    String,
    Map(Fields<'v>),
    /// A map with any keys.
    MapOf(&'v Type<'v>),
    Array(&'v Type<'v>),
}

#[derive(Clone, Copy)]
pub(crate) struct Fields<'v> {
    pub types: &'v [Type<'v>],
    /// The default of each type, which together are the default of the map.
    pub defaults: &'v [Item<'v>],
}

/// What only people and exports read.
#[derive(Clone, Copy)]
pub(crate) struct About<'v> {
    pub title: &'v [u8],
    pub description: &'v [u8],
    pub deprecation: Option<&'v [u8]>,
    /// The key of each is its description.
    pub examples: &'v [Item<'v>],
}

/// What a type or anything in it makes use of, so that a walk can pass by the rest.
#[derive(Clone, Copy)]
pub(crate) struct Uses {
    pub rules: bool,
    pub required: bool,
    pub map_of: bool,
    /// A rule that has a `when=`, which may look at any other value.
    pub conditions: bool,
    /// A rule that calls a function.
    pub functions: bool,
    /// A function that only the render which read the schema holds.
    pub held_functions: bool,
    /// A default with an annotation whose argument only that render holds.
    pub held_defaults: bool,
}

traced!(struct Type<'v> { shape, default, nullable, required, validations, about, uses });
traced!(
    enum Shape<'v> {
        Any,
        Boolean,
        Integer,
        Float,
        String,
        Map(fields),
        MapOf(value),
        Array(element),
    }
);
traced!(struct Fields<'v> { types, defaults });
traced!(struct About<'v> { title, description, deprecation, examples });
traced!(static Uses);

impl<'v> Type<'v> {
    pub fn pos(&self) -> Pos {
        self.default.pos
    }

    /// The type of the item with `key` at index `at` of a value of this type.
    #[inline]
    pub fn child(&self, vm: &Vm<'v>, at: usize, key: Node<'v>) -> Option<&'v Self> {
        match self.shape {
            Shape::Map(fields) => fields.find(vm, at, key).map(|at| &fields.types[at]),
            Shape::MapOf(element) | Shape::Array(element) => Some(element),
            _ => None,
        }
    }

    pub fn children(&self) -> &'v [Self] {
        match self.shape {
            Shape::Map(fields) => fields.types,
            Shape::MapOf(element) | Shape::Array(element) => std::slice::from_ref(element),
            _ => &[],
        }
    }

    /// The fields of a map whose default is just the defaults of its fields.
    pub fn own_defaults(&self) -> Option<&'v [Self]> {
        match self.shape {
            Shape::Map(fields) if is_shared(self.default.value, Node::map(fields.defaults)) => Some(fields.types),
            _ => None,
        }
    }

    /// Whether `item` only holds the place of a required value.
    pub fn is_missing(&self, item: &Item<'_>) -> bool {
        self.required && matches!(item.value, Node::Null) && item.pos == self.pos()
    }
}

impl Shape<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::String => "string",
            Self::Map(_) | Self::MapOf(_) => "map",
            Self::Array(_) => "array",
        }
    }
}

impl<'v> Fields<'v> {
    /// The index of the field with `key`. Values mostly keep the order of the schema, so `guess` is tried first.
    #[inline]
    pub fn find(&self, vm: &Vm<'v>, guess: usize, key: Node<'v>) -> Option<usize> {
        match self.defaults.get(guess) {
            Some(field) if field.key.same(key) => Some(guess),
            _ => vm.find_key(self.defaults, key),
        }
    }
}

impl About<'_> {
    pub const NOTHING: Self = Self { title: b"", description: b"", deprecation: None, examples: &[] };
}

impl Uses {
    pub const NOTHING: Self = Self {
        rules: false,
        required: false,
        map_of: false,
        conditions: false,
        functions: false,
        held_functions: false,
        held_defaults: false,
    };

    pub fn add(&mut self, other: Self) {
        self.rules |= other.rules;
        self.required |= other.required;
        self.map_of |= other.map_of;
        self.conditions |= other.conditions;
        self.functions |= other.functions;
        self.held_functions |= other.held_functions;
        self.held_defaults |= other.held_defaults;
    }
}

/// Whether two nodes are the very same map or array.
#[inline]
pub(crate) fn is_shared(a: Node<'_>, b: Node<'_>) -> bool {
    matches!((a, b), (Node::Map(a), Node::Map(b)) | (Node::Array(a), Node::Array(b)) if ptr::eq(a.get(), b.get()))
}
