//! How a type shows the collector its references.
#![allow(unsafe_code)]

use std::{cell::Cell, net::IpAddr, slice, sync::Arc};

use ytt_compiler::bytecode::{CompareOp, Unit};
use ytt_yaml::{
    Annotation, Argument, ArgumentValue, Change, FileId, History, Item, Kind, Lineage, Meta, Node, Outline, Pos,
    ReadsAs, Slice, Source, Syntax, Unknown,
};

use super::Tracer;
use crate::{Bound, Builtin, Closure, Dict, Error, Instance, List, Loader, Module, Object, Range, Struct, Value};

/// A type that the collector can look into. Implement it with [`traced!`](crate::traced), which needs no `unsafe`.
///
/// A `Cell` or `RefCell` that could hold a reference into the heap is not one, since a store into it would go unnoticed.
/// Use a [`Holder`](crate::Holder).
///
/// # Safety
/// `trace` must trace every reference in the value that is not `'static`, and such a reference may only be changed behind
/// the write barrier. The other two methods may only return `true` if there is none.
pub unsafe trait Trace {
    fn trace(&self, tracer: &mut Tracer);

    /// Whether no value of this type has references.
    #[inline(always)]
    fn is_leaf() -> bool
    where
        Self: Sized,
    {
        false
    }

    /// Whether this value is known to have none.
    #[inline(always)]
    fn is_self_contained(&self) -> bool {
        false
    }
}

/// Implements [`Trace`], given every field of a struct or every variant of an enum. It does not compile if one is left
/// out, or is not `Trace` itself. Types with no lifetime refer to nothing in the heap, and need only be named.
///
/// ```
/// use ytt_vm::{Value, traced};
///
/// struct Pair<'v> { first: Value<'v>, rest: Option<&'v Pair<'v>>, colour: Colour }
/// enum Either<'v> { Left(Pair<'v>), Right { text: &'v str }, Neither }
/// enum Colour { Red, Black }
///
/// traced!(struct Pair<'v> { first, rest, colour });
/// traced!(enum Either<'v> { Left(pair), Right { text }, Neither });
/// traced!(static Colour);
/// ```
///
/// A field that is left out is an error:
///
/// ```compile_fail
/// struct Pair<'v> { first: ytt_vm::Value<'v>, second: ytt_vm::Value<'v> }
/// ytt_vm::traced!(struct Pair<'v> { first });
/// ```
///
/// So is one that could be set past the write barrier:
///
/// ```compile_fail
/// struct Cache<'v> { last: std::cell::Cell<ytt_vm::Value<'v>> }
/// ytt_vm::traced!(struct Cache<'v> { last });
/// ```
#[macro_export]
macro_rules! traced {
    (static $($name:ident),+ $(,)?) => {$(
        #[allow(unsafe_code)]
        // SAFETY: a type with no parameters can hold only `'static` references.
        unsafe impl $crate::Trace for $name {
            #[inline(always)]
            fn trace(&self, _: &mut $crate::Tracer) {}

            #[inline(always)]
            fn is_leaf() -> bool {
                true
            }
        }
    )+};
    (struct $name:ident<$($lifetime:lifetime)? $(,)? $($type:ident)?> $({ $($field:ident),* $(,)? })? $(($($part:ident),*))?) => {
        #[allow(unsafe_code)]
        // SAFETY: the pattern names every field, and each is traced.
        unsafe impl<$($lifetime,)? $($type: $crate::Trace)?> $crate::Trace for $name<$($lifetime,)? $($type)?> {
            #[inline]
            fn trace(&self, tracer: &mut $crate::Tracer) {
                let Self $({ $($field),* })? $(($($part),*))? = self;
                $($($crate::Trace::trace($field, tracer);)*)?
                $($($crate::Trace::trace($part, tracer);)*)?
            }
        }
    };
    (enum $name:ident<$lifetime:lifetime> {
        $($variant:ident $({ $($field:ident),* })? $(($($part:ident),*))?),* $(,)?
    }) => {
        #[allow(unsafe_code)]
        // SAFETY: the patterns name every field of every variant, and each is traced.
        unsafe impl<$lifetime> $crate::Trace for $name<$lifetime> {
            #[inline]
            fn trace(&self, tracer: &mut $crate::Tracer) {
                match self {
                    $(Self::$variant $({ $($field),* })? $(($($part),*))? => {
                        $($($crate::Trace::trace($field, tracer);)*)?
                        $($($crate::Trace::trace($part, tracer);)*)?
                    })*
                }
            }
        }
    };
}

traced!(static bool, u8, u16, u32, u64, usize, i64, f64, IpAddr, String);
traced!(static Change, Lineage, FileId, Kind, Pos, ReadsAs, Syntax, Builtin, CompareOp, Module, Range);

traced!(
    enum Node<'v> {
        Null,
        Bool(b),
        Int(i),
        BigInt(digits),
        Float(f),
        Str(text),
        Map(items),
        Array(items),
        Unknown(it),
    }
);
traced!(struct Item<'v> { key, value, pos, meta });
traced!(struct Unknown<'v> { sources, outline, group });
traced!(struct Source<'v> { path, pos });
traced!(struct Outline<'v> { kind, items });
traced!(struct Meta<'v> { tag, key_tag, spelling, key_spelling, is_bare_tag, annotations, syntax, keep_empty, reads_as, history });
traced!(struct History<'v> { change, pos, before, lost, written, lineage });
traced!(struct Annotation<'v> { name, pos, arguments });
traced!(struct Argument<'v> { keyword, value });
traced!(struct Bound<'v> { builtin, receiver });
traced!(struct Instance<'v> { unit, globals, loader, anchors });

/// The implementations that `traced!` cannot write, each as the body of `trace`.
macro_rules! traced_by_hand {
    ($(impl[$($parameters:tt)*] $type:ty => |$this:pat_param, $tracer:pat_param| $body:expr;)*) => {$(
        // SAFETY: each body traces all the references of its type, or says why it need not.
        unsafe impl<$($parameters)*> Trace for $type {
            #[inline]
            fn trace(&self, $tracer: &mut Tracer) {
                let $this = self;
                $body
            }
        }
    )*};
}

traced_by_hand! {
    impl[T: Trace] &T => |&target, tracer| tracer.slice(slice::from_ref(target));
    impl[T: Trace] &[T] => |elements, tracer| tracer.slice(elements);
    impl[T: Trace] Slice<'_, T> => |elements, tracer| tracer.slice(elements.get());
    impl[] &str => |text, tracer| tracer.slice(text.as_bytes());
    impl['v] &dyn Object<'v> => |&object, tracer| tracer.dynamic(object);
    impl['v] &dyn Loader<'v> => |&loader, tracer| tracer.dynamic(loader);
    impl[T: Trace] Option<T> => |option, tracer| option.iter().for_each(|value| value.trace(tracer));
    impl[A: Trace, B: Trace] (A, B) => |(a, b), tracer| { a.trace(tracer); b.trace(tracer) };
    impl[T: Trace, const N: usize] [T; N] => |array, tracer| array.iter().for_each(|value| value.trace(tracer));
    impl[T: Trace] Vec<T> => |elements, tracer| tracer.each(elements);
    // These hold only what is `'static`.
    impl[T: 'static] Cell<T> => |_, _| {};
    impl[T: 'static + ?Sized] Arc<T> => |_, _| {};

    impl[] ArgumentValue<'_> => |value, tracer| match value {
        ArgumentValue::Scalar(node) => node.trace(tracer),
        ArgumentValue::Held(index) => tracer.hold(*index),
        ArgumentValue::Portable(_) => {}
    };
    // A unit borrows its source, an arena, which is never collected, and perhaps documents that it was given.
    impl[] Unit<'_> => |unit, tracer| (unit.source(), unit.constant).trace(tracer);
    // Its other references are shortcuts into the instance.
    impl[] Closure<'_> => |closure, tracer| (closure.instance, (closure.defaults, closure.captures)).trace(tracer);
    // These change after they are made, and go through the write barrier when they do.
    impl[] List<'_> => |list, tracer| list.trace_buffer(tracer);
    impl[] Dict<'_> => |dict, tracer| dict.trace_buffers(tracer);
    impl[] Struct<'_> => |fields, tracer| (fields.items(), fields.cells()).trace(tracer);
}

// SAFETY: every variant with a reference is traced. A builtin is `'static`.
unsafe impl Trace for Value<'_> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        match self {
            Self::None | Self::Bool(_) | Self::Int(_) | Self::Float(_) | Self::Builtin(_) | Self::Unbound => {}
            Self::BigInt(big) => Trace::trace(big, tracer),
            Self::Str(text) => Trace::trace(text, tracer),
            Self::List(list) => Trace::trace(list, tracer),
            Self::Tuple(cells) => Trace::trace(cells, tracer),
            Self::Dict(dict) | Self::Set(dict) => Trace::trace(dict, tracer),
            Self::Range(range) => Trace::trace(range, tracer),
            Self::Struct(fields) => Trace::trace(fields, tracer),
            Self::Fragment(_, items) => Trace::trace(items, tracer),
            Self::Function(closure) => Trace::trace(closure, tracer),
            Self::Bound(bound) => Trace::trace(bound, tracer),
            Self::Object(object) => Trace::trace(object, tracer),
            Self::Unknown(unknown) => Trace::trace(unknown, tracer),
            Self::Cell(cell) => Trace::trace(cell, tracer),
        }
    }

    #[inline(always)]
    fn is_self_contained(&self) -> bool {
        matches!(self, Self::None | Self::Bool(_) | Self::Int(_) | Self::Float(_))
    }
}

// SAFETY: an error is `'static`.
unsafe impl<T: Trace> Trace for Result<T, Error> {
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|value| value.trace(tracer));
    }

    #[inline(always)]
    fn is_self_contained(&self) -> bool {
        self.iter().all(Trace::is_self_contained)
    }
}
