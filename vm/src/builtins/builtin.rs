//! What a builtin is: one row of a static table.

use crate::{Args, Result, Value, Vm, fail};

type Function = for<'a, 'v> fn(&Vm<'v>, Args<'a, 'v>) -> Result<Value<'v>>;

/// A function written in Rust. The VM starts the message of each of its errors with its name.
pub struct Builtin {
    /// As in `len`, `upper` or `yaml.decode`.
    pub name: &'static str,
    /// The part of the name after the last dot.
    pub member: &'static str,
    pub(crate) function: Function,
    pub(crate) takes_unknowns: bool,
    pub(crate) always_fails: bool,
    pub(crate) runs_files: bool,
    pub(crate) only_reads_receiver: bool,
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
            always_fails: false,
            runs_files: false,
            only_reads_receiver: false,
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

    /// Says that it fails whatever its arguments are, so a call with an unknown one is not deferred.
    pub const fn always_failing(self) -> Self {
        Self { always_fails: true, ..self }
    }

    /// Says that it, or what it returns, runs other files. A check must allow for that when it defers a call.
    pub const fn running_files(self) -> Self {
        Self { runs_files: true, ..self }
    }

    /// Says that it only calls the functions in the value that it is bound to, and takes the rest of that as YAML.
    pub const fn only_reading_receiver(self) -> Self {
        Self { only_reads_receiver: true, ..self }
    }

    /// Leaves the messages of its errors as they are, as a function that a template defined does.
    pub const fn unnamed_in_errors(self) -> Self {
        Self { is_named_in_errors: false, ..self }
    }

    pub(crate) fn is_qualified(&self) -> bool {
        self.name.len() != self.member.len()
    }
}
