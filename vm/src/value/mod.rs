//! Values: sixteen bytes, `Copy`, with anything larger in the heap.

mod bigint;
mod copy;
mod dict;
mod function;
mod guard;
mod list;
mod object;
mod range;
mod reads;
mod structure;

use ytt_yaml::{Bytes, Item, Items, Kind, Slice, Unknown};

pub use bigint::BigInt;
pub(crate) use copy::{Fresh, Readable};
pub use dict::Dict;
pub(crate) use dict::{KEY, VALUE};
pub use function::{Bound, Closure};
pub(crate) use guard::Guard;
pub use list::List;
pub use object::{Module, Object};
pub use range::Range;
pub use reads::Read;
pub(crate) use reads::Views;
pub use structure::Struct;

use crate::{Builtin, Error, Result, ValueCell, deferred, error};

/// A run of values that can be read: the elements of a list or tuple, the arguments of a call, a file's globals.
pub type Cells<'v> = &'v [ValueCell<'v>];

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Value<'v> {
    None,
    Bool(bool),
    Int(i64),
    /// Never a number that fits `Int`.
    BigInt(&'v BigInt<'v>),
    Float(f64),
    Str(Bytes<'v>),
    List(&'v List<'v>),
    /// Its cells never change.
    Tuple(Slice<'v, ValueCell<'v>>),
    Dict(&'v Dict<'v>),
    /// A dict whose values are all `None`.
    Set(&'v Dict<'v>),
    Range(&'v Range),
    Struct(&'v Struct<'v>),
    /// Nodes that a template built. A function that built none gives a fragment of no kind.
    Fragment(Option<Kind>, Items<'v>),
    Function(&'v Closure<'v>),
    Builtin(&'static Builtin),
    Bound(&'v Bound<'v>),
    Object(&'v &'v dyn Object<'v>),
    Unknown(&'v Unknown<'v>),
    /// Marks a variable or a slot with no value. Templates never see it.
    Unbound,
    /// Holds a local that an inner function uses. Templates never see it.
    Cell(&'v ValueCell<'v>),
}

const _: () = assert!(size_of::<Value>() == 16 && size_of::<Result<Value>>() == 16);

impl<'v> Value<'v> {
    #[inline]
    pub const fn bytes(bytes: &'v [u8]) -> Self {
        Self::Str(Slice::new(bytes))
    }

    pub const fn str(text: &'v str) -> Self {
        Self::bytes(text.as_bytes())
    }

    pub const fn documents(documents: &'v [Item<'v>]) -> Self {
        Self::Fragment(Some(Kind::Documents), Slice::new(documents))
    }

    /// What `type()` says.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::None | Self::Unbound | Self::Cell(_) => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "string",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dict(_) => "dict",
            Self::Set(_) => "set",
            Self::Range(_) => "range",
            Self::Struct(fields) => fields.opaque_type.unwrap_or(&"struct"),
            Self::Fragment(..) => "yamlfragment",
            Self::Function(_) => "function",
            Self::Builtin(_) | Self::Bound(_) => "builtin_function_or_method",
            Self::Object(object) => object.type_name(),
            Self::Unknown(_) => "unknown",
        }
    }

    /// What `bool()` says.
    #[inline(always)]
    pub fn truth(self) -> Result<bool> {
        match self {
            Self::Bool(bool) => Ok(bool),
            Self::None => Ok(false),
            Self::Int(int) => Ok(int != 0),
            Self::Float(float) => Ok(float != 0.0),
            Self::Unknown(unknown) => Err(deferred(unknown)),
            Self::Object(object) => Ok(object.truth()),
            Self::List(_) | Self::Dict(_) => Ok(self.known()?.length() != Some(0)),
            _ => Ok(self.length() != Some(0)),
        }
    }

    /// What `len()` says.
    #[inline(always)]
    pub fn length(self) -> Option<usize> {
        match self {
            Self::Str(bytes) => Some(bytes.len()),
            Self::List(list) => Some(list.items().len()),
            Self::Tuple(items) => Some(items.len()),
            Self::Dict(dict) | Self::Set(dict) => Some(dict.count()),
            Self::Range(range) => Some(range.count()),
            Self::Struct(fields) => Some(fields.count()),
            Self::Fragment(_, items) => Some(items.len()),
            _ => None,
        }
    }

    /// The elements of a list or a tuple.
    #[inline]
    pub fn as_cells(self) -> Option<Cells<'v>> {
        match self {
            Self::List(list) => Some(list.items()),
            Self::Tuple(items) => Some(items.get()),
            _ => None,
        }
    }

    /// Any number as the nearest float.
    pub fn as_float(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::BigInt(big) => Some(big.to_float()),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function(_) | Self::Builtin(_) | Self::Bound(_))
    }

    /// The value, unless it is unknown or partial, in which case the work that asked is deferred.
    #[inline]
    pub fn known(self) -> Result<Self> {
        self.unknown_part().map_or(Ok(self), |unknown| Err(deferred(unknown)))
    }

    /// The error for a value of the wrong type. An unknown value fits any type, so it defers instead.
    #[cold]
    pub fn wrong_type(self, message: impl Into<String>) -> Error {
        self.known().err().unwrap_or_else(|| error(message).into())
    }
}
