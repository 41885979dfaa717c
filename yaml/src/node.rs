//! The tree. Nodes are immutable and `Copy`, so any subtree can be shared; a change rebuilds the path above it.

mod history;

use bumpalo::Bump;

pub use history::{Change, History, Lineage, Trail};

use crate::{Bytes, Pos, Slice};

#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum Node<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// The decimal digits, after a `-` if negative, of an integer that does not fit `Int`.
    BigInt(Bytes<'a>),
    Float(f64),
    Str(Bytes<'a>),
    Map(Items<'a>),
    Array(Items<'a>),
    /// A value that is not known yet.
    Unknown(&'a Unknown<'a>),
}

pub type Items<'a> = Slice<'a, Item<'a>>;

/// A map item, an array item or a document: whatever has a position and can be annotated.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// `Null` in an array item or a document.
    pub key: Node<'a>,
    pub value: Node<'a>,
    pub pos: Pos,
    pub meta: Option<&'a Meta<'a>>,
}

const _: () = assert!(size_of::<Node>() <= 16 && size_of::<Item>() <= 48);

/// The three kinds of collection that items belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Map,
    Array,
    Documents,
}

/// A value that is not known yet. The VM's `flow` module explains what is done with one.
#[derive(Clone, Copy, Debug)]
pub struct Unknown<'a> {
    pub sources: Sources<'a>,
    /// What is known of it, if it is surely a collection.
    pub outline: Option<Outline<'a>>,
    /// The VM's number for the known values that it may turn out to be, or to hold.
    pub group: u32,
}

/// The unknown data values that something depends on.
pub type Sources<'a> = &'a [Source<'a>];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source<'a> {
    /// Where it sits in the data values, as in `scripts[0].backend`.
    pub path: &'a str,
    pub pos: Pos,
}

/// The items that a collection has, or may have.
#[derive(Clone, Copy, Debug)]
pub struct Outline<'a> {
    pub kind: Kind,
    pub items: &'a [Item<'a>],
}

/// What few items have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meta<'a> {
    /// The value's local tag as it is written, as in `!Ref`.
    pub tag: Option<&'a str>,
    pub key_tag: Option<&'a str>,
    /// How the value was written, if it may have been meant as a string: the boolean `no`, or the number `3.10`.
    pub spelling: Option<&'a str>,
    /// The same for a key that is a number.
    pub key_spelling: Option<&'a str>,
    /// Nothing follows the value's tag, as in `password: !Winter24`, so it is the empty string.
    pub is_bare_tag: bool,
    pub annotations: &'a [Annotation<'a>],
    pub syntax: Syntax,
    /// An empty document is dropped, unless code computed its `{}` or `[]`.
    pub keep_empty: bool,
    pub reads_as: ReadsAs,
    pub history: Option<&'a History<'a>>,
}

/// What code gets when it reads a map or an array back out of a tree. To everything else, all nodes are alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReadsAs {
    /// The same as the collection that the item is in.
    #[default]
    Parent,
    /// Dicts and lists, because that is what an expression put here.
    Plain,
    /// A fragment, although it is inside a dict or a list.
    Fragment,
}

/// What the reader leaves unresolved in a template, because code decides the outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Syntax {
    /// The value has an anchor. Anchors are numbered from 0 through the whole file.
    pub anchor: Option<u32>,
    /// The value is an alias of that anchor, and shares its node.
    pub alias: Option<u32>,
    /// The key is an alias of that anchor.
    pub key_alias: Option<u32>,
    /// The key is `<<`, and the value a map or an array of maps.
    pub merges: bool,
    /// An earlier item of the same map has this key.
    pub repeats_key: bool,
    /// The key is a map with no `?` before it, which is how YAML reads `{{ placeholder }}`.
    pub is_placeholder: bool,
}

/// An evaluated `#@name arguments` comment.
#[derive(Clone, Copy, Debug)]
pub struct Annotation<'a> {
    pub name: &'a str,
    pub pos: Pos,
    pub arguments: &'a [Argument<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub keyword: Option<&'a str>,
    pub value: ArgumentValue<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ArgumentValue<'a> {
    /// A scalar. An annotation with only these can be part of a constant.
    Scalar(Node<'a>),
    /// An index into the side table of the render that computed it.
    Held(u32),
    /// An index into a table of values that have no state, which renders share.
    Portable(u32),
}

impl Annotation<'_> {
    /// The name of the one annotation that shows in the output.
    pub const COMMENT: &'static str = "yaml/comment";
}

impl<'a> Meta<'a> {
    pub const BLANK: Self = Self {
        tag: None,
        key_tag: None,
        spelling: None,
        key_spelling: None,
        is_bare_tag: false,
        annotations: &[],
        syntax: Syntax {
            anchor: None,
            alias: None,
            key_alias: None,
            merges: false,
            repeats_key: false,
            is_placeholder: false,
        },
        keep_empty: false,
        reads_as: ReadsAs::Parent,
        history: None,
    };

    /// What an item holds for it: nothing, if it says nothing.
    pub fn kept_in(&self, arena: &'a Bump) -> Option<&'a Self> {
        (!self.is_blank()).then(|| &*arena.alloc(*self))
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        let has_text = || self.tag.or(self.key_tag).or(self.spelling).or(self.key_spelling).is_some();
        let has_marks = || self.is_bare_tag || self.keep_empty || self.reads_as != ReadsAs::Parent;
        let has_syntax = || self.syntax != Syntax::default();
        self.annotations.is_empty() && !has_text() && !has_marks() && !has_syntax() && self.history.is_none()
    }

    /// With what `other` says of how its value was written, for an item that takes that value.
    pub fn with_spelling_of(self, other: Self) -> Self {
        Self { tag: other.tag, spelling: other.spelling, is_bare_tag: other.is_bare_tag, ..self }
    }
}

impl<'a> Node<'a> {
    pub const fn str(text: &'a str) -> Self {
        Self::Str(Slice::new(text.as_bytes()))
    }

    pub const fn bytes(bytes: &'a [u8]) -> Self {
        Self::Str(Slice::new(bytes))
    }

    pub const fn map(items: &'a [Item<'a>]) -> Self {
        Self::Map(Slice::new(items))
    }

    pub const fn array(items: &'a [Item<'a>]) -> Self {
        Self::Array(Slice::new(items))
    }

    pub const fn as_bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Str(bytes) => Some(bytes.get()),
            _ => None,
        }
    }

    /// The items of a map or an array.
    pub const fn items(self) -> Option<&'a [Item<'a>]> {
        match self {
            Self::Map(items) | Self::Array(items) => Some(items.get()),
            _ => None,
        }
    }

    /// The items of a map or an array, even of one that is only partly known.
    pub const fn outline(self) -> Option<Outline<'a>> {
        match self {
            Self::Map(items) => Some(Outline { kind: Kind::Map, items: items.get() }),
            Self::Array(items) => Some(Outline { kind: Kind::Array, items: items.get() }),
            Self::Unknown(unknown) => unknown.outline,
            _ => None,
        }
    }

    /// The type as messages and schemas name it.
    pub const fn type_name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Int(_) | Self::BigInt(_) => "integer",
            Self::Float(_) => "float",
            Self::Str(_) => "string",
            Self::Map(_) | Self::Unknown(Unknown { outline: Some(Outline { kind: Kind::Map, .. }), .. }) => "map",
            Self::Array(_) | Self::Unknown(Unknown { outline: Some(Outline { kind: Kind::Array, .. }), .. }) => "array",
            Self::Unknown(_) => "unknown",
        }
    }
}

impl<'a> Item<'a> {
    pub const fn entry(key: Node<'a>, value: Node<'a>, pos: Pos) -> Self {
        Self { key, value, pos, meta: None }
    }

    /// An array item or a document.
    pub const fn element(value: Node<'a>, pos: Pos) -> Self {
        Self::entry(Node::Null, value, pos)
    }

    /// A copy of the item's `Meta`, or the default one.
    pub fn meta(&self) -> Meta<'a> {
        self.meta.copied().unwrap_or_default()
    }

    #[inline]
    pub fn annotations(&self) -> &'a [Annotation<'a>] {
        self.meta.map_or(&[], |meta| meta.annotations)
    }

    /// The last annotation of that name, which is the one that counts.
    pub fn annotation(&self, name: &str) -> Option<&'a Annotation<'a>> {
        self.annotations().iter().rfind(|annotation| annotation.name == name)
    }

    #[inline]
    pub fn reads_as(&self) -> ReadsAs {
        self.meta.map_or(ReadsAs::Parent, |meta| meta.reads_as)
    }

    /// Whether this document is left out of the output and hidden from overlays.
    pub fn is_empty_document(&self) -> bool {
        match self.value {
            Node::Null => true,
            Node::Map(items) | Node::Array(items) => items.is_empty() && !self.meta.is_some_and(|meta| meta.keep_empty),
            _ => false,
        }
    }
}
