//! What a builtin is, and the one unpacker that words every argument error.

use std::cell::Cell;

use crate::{Dict, Error, List, Result, Struct, Value, Vm, error, fail, value::Fresh};

type Function = for<'a, 'v> fn(&Vm<'v>, Args<'a, 'v>) -> Result<Value<'v>>;

/// The arguments that may be left out.
type Optional<'v, const M: usize> = [Option<Value<'v>>; M];

/// A function written in Rust. The VM starts the message of each of its errors with its name.
pub struct Builtin {
    /// As in `len`, `upper` or `yaml.decode`.
    pub name: &'static str,
    /// The part of the name after the last dot.
    pub member: &'static str,
    pub(crate) function: Function,
    pub(crate) takes_unknowns: bool,
    pub(crate) is_constant: bool,
    pub(crate) is_named_in_errors: bool,
}

impl Builtin {
    pub const fn new(name: &'static str, function: Function) -> Self {
        let mut start = name.len();
        while start > 0 && name.as_bytes()[start - 1] != b'.' {
            start -= 1;
        }
        Self {
            name,
            member: name.split_at(start).1,
            function,
            takes_unknowns: false,
            is_constant: false,
            is_named_in_errors: true,
        }
    }

    /// A member of a module that is read, not called. `function` gives its value.
    pub const fn constant(name: &'static str, function: Function) -> Self {
        Self { is_constant: true, ..Self::new(name, function) }
    }

    /// A method that [`crate::Object::call`] runs.
    pub const fn of_object(name: &'static str) -> Self {
        Self::new(name, |vm, args| match args.receiver {
            Value::Object(object) => object.call(vm, args),
            other => fail!("{} has no such method", other.type_name()),
        })
    }

    /// Lets unknown arguments through, for a builtin that only moves them. Any other call with one is deferred.
    pub const fn taking_unknowns(self) -> Self {
        Self { takes_unknowns: true, ..self }
    }

    /// Leaves the messages of its errors as they are, as a function that a template defined does.
    pub const fn unnamed_in_errors(self) -> Self {
        Self { is_named_in_errors: false, ..self }
    }

    pub(crate) fn is_qualified(&self) -> bool {
        self.name.len() != self.member.len()
    }
}

/// The arguments of a call to a builtin.
#[derive(Clone, Copy)]
pub struct Args<'a, 'v> {
    pub builtin: &'static Builtin,
    /// What a method was called on, or what a native closure was bound to. Otherwise `None`.
    pub receiver: Value<'v>,
    /// The positional arguments, then one for each keyword.
    pub(crate) values: &'a [Cell<Value<'v>>],
    pub(crate) keywords: &'a [&'v str],
}

impl<'a, 'v> Args<'a, 'v> {
    #[inline]
    pub fn positional(&self) -> &'a [Cell<Value<'v>>] {
        &self.values[..self.values.len() - self.keywords.len()]
    }

    #[inline]
    pub fn named(&self) -> impl ExactSizeIterator<Item = (&'v str, Value<'v>)> + use<'a, 'v> {
        self.keywords.iter().copied().zip(self.values[self.positional().len()..].iter().map(Cell::get))
    }

    /// What a method was called on.
    #[inline]
    pub(crate) fn this<T: FromValue<'v>>(&self) -> Result<T> {
        self.receiver.to("self")
    }

    /// Any number of positional arguments, and any of these keywords.
    pub(crate) fn variadic<const M: usize>(
        &self,
        options: [&str; M],
    ) -> Result<(&'a [Cell<Value<'v>>], Optional<'v, M>)> {
        let (positional, named) = self.values.split_at(self.positional().len());
        Ok((positional, Self { values: named, ..*self }.unpack([], options)?.1))
    }

    /// The positional arguments alone, for a function that ignores keywords.
    pub fn without_keywords(self) -> Self {
        Self { values: self.positional(), keywords: &[], ..self }
    }

    /// Exactly `N` positional arguments, and no others.
    #[inline(always)]
    pub fn exactly<const N: usize>(&self) -> Result<[Value<'v>; N]> {
        Ok(self.between::<N, 0>()?.0)
    }

    /// `N` positional arguments, then up to `M` more, and no keywords.
    #[inline(always)]
    pub fn between<const N: usize, const M: usize>(&self) -> Result<([Value<'v>; N], Optional<'v, M>)> {
        if !self.keywords.is_empty() {
            return Err(error("unexpected keyword arguments").into());
        }
        if !(N..=N + M).contains(&self.values.len()) {
            return Err(wrong_count(self.values.len(), N, N + M));
        }
        let optional = std::array::from_fn(|at| self.values.get(N + at).map(Cell::load));
        Ok((std::array::from_fn(|at| self.values[at].load()), optional))
    }

    /// Parameters that can each be given by position or by name: the `required`, then the `optional`.
    pub fn unpack<const N: usize, const M: usize>(
        &self,
        required: [&str; N],
        optional: [&str; M],
    ) -> Result<([Value<'v>; N], Optional<'v, M>)> {
        let positional = self.positional();
        if positional.len() > N + M {
            return Err(wrong_count(positional.len(), 0, N + M));
        }
        let mut first: [_; N] = std::array::from_fn(|at| positional.get(at).map(Cell::get));
        let mut rest: [_; M] = std::array::from_fn(|at| positional.get(N + at).map(Cell::get));
        for (keyword, value) in self.named() {
            let mut parameters = required.iter().zip(&mut first).chain(optional.iter().zip(&mut rest));
            let Some((_, slot)) = parameters.find(|(name, _)| **name == keyword) else {
                return Err(unexpected_keyword(keyword, &[&required[..], &optional].concat()));
            };
            if slot.replace(value).is_some() {
                fail!("got multiple values for keyword argument \"{keyword}\"");
            }
        }
        if let Some(missing) = first.iter().position(Option::is_none) {
            fail!("missing argument for {}", required[missing]);
        }
        Ok((first.map(|value| value.unwrap_or(Value::None)), rest))
    }

    /// Exactly `N` positional arguments, and any of these keywords.
    pub fn with_options<const N: usize, const M: usize>(
        &self,
        options: [&str; M],
    ) -> Result<([Value<'v>; N], Optional<'v, M>)> {
        Ok((self.without_keywords().exactly()?, self.variadic(options)?.1))
    }
}

#[cold]
fn wrong_count(given: usize, least: usize, most: usize) -> Error {
    let want = match () {
        () if least == most => least.to_string(),
        () if given < least => format!("at least {least}"),
        () => format!("at most {most}"),
    };
    error(format!("got {given} arguments, want {want}")).into()
}

#[cold]
fn unexpected_keyword(keyword: &str, known: &[&str]) -> Error {
    error(format!("unexpected keyword argument \"{keyword}\"")).suggest(keyword, known).into()
}

/// A Rust type that an argument can be asked to be.
pub trait FromValue<'v>: Sized {
    /// The type, as an error names it.
    const NAME: &'static str;

    fn from_value(value: Value<'v>) -> Option<Self>;
}

impl<'v> Value<'v> {
    /// The argument as a `T`. `parameter`, a name or a position from 1, words the error.
    #[inline]
    pub fn to<T: FromValue<'v>>(self, parameter: impl std::fmt::Display) -> Result<T> {
        T::from_value(self).ok_or_else(|| self.unfit(&parameter, T::NAME))
    }

    #[cold]
    fn unfit(self, parameter: &dyn std::fmt::Display, want: &str) -> Error {
        self.wrong_type(match self.type_name() {
            "int" if want == "int" => {
                let short = self.as_big_int().filter(|int| int.bits() <= 256);
                let number = short.map_or("the number".to_owned(), |int| int.to_string());
                format!("for parameter {parameter}: {number} out of range")
            }
            "string" if want == "string" => format!("for parameter {parameter}: not valid UTF-8"),
            got => format!("for parameter {parameter}: got {got}, want {want}"),
        })
    }
}

/// [`Value::to`], for an argument that may be left out.
#[inline]
pub fn optional<'v, T: FromValue<'v>>(
    argument: Option<Value<'v>>,
    parameter: impl std::fmt::Display,
) -> Result<Option<T>> {
    argument.map(|value| value.to(parameter)).transpose()
}

/// An argument that a loop can go over.
pub(crate) struct Iterable<'v>(pub Value<'v>);

/// An argument that can be called.
pub(crate) struct Callable<'v>(pub Value<'v>);

macro_rules! from_value {
    ($($type:ty, $name:literal: $pattern:pat => $result:expr;)*) => {$(
        impl<'v> FromValue<'v> for $type {
            const NAME: &'static str = $name;

            #[inline]
            fn from_value(value: Value<'v>) -> Option<Self> {
                #[allow(irrefutable_let_patterns)]
                if let $pattern = value { $result } else { None }
            }
        }
    )*};
}

from_value! {
    bool, "bool": Value::Bool(bool) => Some(bool);
    i32, "int": Value::Int(int) => int.try_into().ok();
    i64, "int": Value::Int(int) => Some(int);
    &'v [u8], "string": Value::Str(bytes) => Some(bytes.get());
    &'v List<'v>, "list": Value::List(list) => Some(list);
    &'v Dict<'v>, "dict": Value::Dict(dict) => Some(dict);
    &'v Struct<'v>, "struct": Value::Struct(fields) => Some(fields);
    &'v str, "string": Value::Str(bytes) => str::from_utf8(bytes.get()).ok();
    Iterable<'v>, "iterable": value => value.is_iterable().then_some(Iterable(value));
    Callable<'v>, "callable": value => value.is_callable().then_some(Callable(value));
}
