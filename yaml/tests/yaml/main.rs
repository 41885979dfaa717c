//! Tests of the reader, the writers and the formatter. A new case is a new file under `inputs/`.

mod format;
mod limits;
mod properties;
mod read;
mod write;

use bumpalo::Bump;
use ytt_yaml::read::Options;
use ytt_yaml::{Error, Item};

fn to_yaml(document: &Item<'_>) -> Result<String, Error> {
    let mut out = Vec::new();
    ytt_yaml::write::yaml(&mut out, document, &mut |_| true)?;
    Ok(String::from_utf8(out).unwrap())
}

/// Reads text as data and writes every document back.
fn rewrite_with(text: &str, options: Options) -> Result<String, Error> {
    let arena = Bump::new();
    let documents = ytt_yaml::read::plain(text, &arena, options)?.documents;
    let shown = documents.iter().filter(|document| !document.is_empty_document());
    Ok(shown.map(to_yaml).collect::<Result<Vec<_>, _>>()?.join("---\n"))
}

fn rewrite(text: &str) -> Result<String, Error> {
    rewrite_with(text, Options::default())
}

fn describe(error: &Error) -> String {
    let column = error.column.map(|column| format!(":{column}")).unwrap_or_default();
    let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    format!("{}{column}: {}{hint}", error.pos.line, error.message)
}

/// Runs `test` with the room that the engine gives to recursion.
fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}
