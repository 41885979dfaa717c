//! Making a string of pieces without copying a long one, so that `s = "%s, %s" % (s, x)` in a loop is linear.

use crate::{Result, Value, Vm};

/// Shorter strings are cheaper to copy.
pub(super) const LONG: usize = 1024;

/// The first long string that was written, and where it belongs.
#[derive(Default)]
pub(super) struct Pieces<'v>(Option<(usize, &'v [u8])>);

impl<'v> Pieces<'v> {
    /// As [`Vm::write_str`].
    #[inline(always)]
    pub fn write(&mut self, vm: &Vm<'v>, out: &mut Vec<u8>, value: Value<'v>) -> Result<()> {
        match value {
            Value::Str(text) if text.len() >= LONG && self.0.is_none() => self.0 = Some((out.len(), text.get())),
            _ => vm.write_str(out, value)?,
        }
        Ok(())
    }

    /// The whole string, given all the rest of it.
    #[inline(always)]
    pub fn finish(self, vm: &Vm<'v>, rest: Result<Value<'v>>) -> Result<Value<'v>> {
        match (self.0, rest) {
            (Some((at, long)), Ok(Value::Str(rest))) => splice(vm, rest.get(), at, long),
            (_, whole) => whole,
        }
    }
}

fn splice<'v>(vm: &Vm<'v>, rest: &'v [u8], at: usize, long: &'v [u8]) -> Result<Value<'v>> {
    let (before, after) = rest.split_at(at);
    Ok(Value::bytes(match (before, after) {
        ([], []) => long,
        ([], _) => vm.concat(long, after)?,
        (_, []) => vm.concat(before, long)?,
        _ => {
            let whole = vm.slice_with(rest.len() + long.len(), |_| 0)?;
            whole[..at].copy_from_slice(before);
            whole[at..][..long.len()].copy_from_slice(long);
            whole[at + long.len()..].copy_from_slice(after);
            whole
        }
    }))
}
