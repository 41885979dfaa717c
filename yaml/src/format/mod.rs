//! The formatter behind `ytt fmt`.

use crate::{Error, read};

/// Lays decoded text out in the standard way. Comments, anchors, tags and the spelling of scalars stay.
pub fn format(_text: &str, _options: read::Options) -> Result<String, Error> {
    todo!()
}
