//! From the bytes of a file to its text.

use std::borrow::Cow;

use crate::{Error, FileId, Pos, scan};

/// A YAML or Starlark file as UTF-8 with `\n` line ends and no byte order mark. A clean file is borrowed.
pub fn decode(bytes: &[u8], file: FileId) -> Result<Cow<'_, str>, Error> {
    let (mut text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if scan::find(text.as_bytes(), 0, *b"\r") < text.len() {
        text = Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    if is_malformed {
        let line = text.split('\n').position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        let error = Error::new(format!("the text is not valid {}", encoding.name()), Pos { file, line: line as u32 });
        return Err(*error.with_hint("save the file as UTF-8"));
    }
    Ok(text)
}
