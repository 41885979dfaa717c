//! Reading YAML under the limits of a render.

use std::borrow::Cow;

use ytt_vm::{Result, Vm};
use ytt_yaml::{
    FileId,
    read::{self, Guard},
};

/// Bytes as the text that the reader takes, charged for reading them.
pub(crate) fn text<'v>(vm: &Vm<'v>, bytes: &'v [u8], file: FileId) -> Result<&'v str> {
    const BYTES_PER_STEP: usize = 16;
    vm.charge(bytes.len() / BYTES_PER_STEP)?;
    match read::decode(bytes, file)? {
        Cow::Borrowed(text) => Ok(text),
        Cow::Owned(text) => vm.str(&text),
    }
}

/// Runs a reader that builds in the render's arena.
pub(crate) fn guarded<T>(vm: &Vm<'_>, read: impl FnOnce(Guard<'_>) -> Result<T, ytt_yaml::Error>) -> Result<T> {
    read(&|held| vm.check_limits(held).is_ok()).map_err(|error| match vm.within_limits() {
        Ok(()) => error.into(),
        Err(limit) => limit.or_at(error.pos),
    })
}
