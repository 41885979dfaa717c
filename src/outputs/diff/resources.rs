//! Cutting a file into its documents, each with its name and with Secrets masked.
//!
//! The old version of a file may be anything, as someone may have edited it. What could be a Secret and cannot be read is
//! hidden whole.

use std::borrow::Cow;

use bumpalo::Bump;
use serde_json::value::RawValue;
use ytt_yaml::{Item, Node, Resource, read, write};

use super::mask::Masker;
use crate::trees::field;

const HIDDEN: &str = "(hidden: it cannot be read as YAML, and may be a Secret)\n";

/// A document as the diff shows it.
pub struct Section<'a> {
    /// As in `Deployment shop/web`, or empty.
    pub name: String,
    pub text: Cow<'a, str>,
}

struct Document<'a, 'arena> {
    /// With the `---` before it.
    text: Cow<'a, str>,
    /// `None` if it is not one YAML document.
    tree: Option<Item<'arena>>,
}

/// Both versions are read together, since a mask shows whether the value behind it has changed.
pub fn read<'a>(versions: [&'a str; 2], shows_secrets: bool) -> [Vec<Section<'a>>; 2] {
    let arena = &Bump::new();
    let documents =
        versions.map(|text| cut(text).into_iter().map(|text| Document::parse(text, arena)).collect::<Vec<_>>());
    if shows_secrets {
        return documents.map(|documents| documents.into_iter().map(Document::into_section).collect());
    }
    let is_suspect = versions.into_iter().flat_map(str::lines).any(|it| it.contains("kind") && it.contains("Secret"));
    let secrets = documents.each_ref().map(|documents| {
        let mut masker = Masker::new(arena, is_suspect, None);
        documents.iter().for_each(|document| _ = document.masked(&mut masker));
        masker.seen
    });
    let [old, new] = documents;
    [(old, &secrets[1], "*** (before)"), (new, &secrets[0], "*** (after)")].map(|(documents, other, if_changed)| {
        let mut masker = Masker::new(arena, is_suspect, Some((other, if_changed)));
        let sections = documents.into_iter().map(|document| match document.masked(&mut masker) {
            Some(masked) => Section { text: masked.into(), ..document.into_section() },
            None => document.into_section(),
        });
        sections.collect()
    })
}

/// As in `Deployment shop/web`. It is empty for what has neither kind nor name.
pub fn name(document: Node) -> String {
    let resource = Resource::of_document(document, |parent, key| Some(field(parent, key)?.value));
    resource.label(|field| String::from_utf8_lossy(field).into_owned())
}

/// The documents of a YAML stream, or of JSON. `-o json` puts nothing between two, so then each gets a line.
fn cut(text: &str) -> Vec<Cow<'_, str>> {
    let json = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().collect::<Result<Vec<_>, _>>();
    if let Ok(values @ [_, _, ..]) = json.as_deref()
        && text.starts_with(['{', '['])
    {
        return values.iter().map(|value| format!("{value}\n").into()).collect();
    }
    let is_start = |at: &usize| text[at + "---".len()..].starts_with([' ', '\r', '\n']);
    let starts = text.match_indices("\n---").map(|(at, _)| at + 1).filter(is_start);
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).filter(|text| !text.is_empty()).map(Cow::from).collect()
}

impl<'a, 'arena> Document<'a, 'arena> {
    fn parse(text: Cow<'a, str>, arena: &'arena Bump) -> Self {
        let decoded = read::decode(text.as_bytes(), Default::default()).ok().map(|text| &*arena.alloc_str(&text));
        let documents = decoded.and_then(|text| read::plain(text, arena, read::Options::default()).ok());
        let tree = documents.and_then(|plain| if let [document] = plain.documents { Some(*document) } else { None });
        Self { text, tree }
    }

    fn into_section(self) -> Section<'a> {
        Section { name: self.tree.map(|tree| name(tree.value)).unwrap_or_default(), text: self.text }
    }

    /// The text to show instead of its own, if it needs any.
    fn masked(&self, masker: &mut Masker<'_, 'arena>) -> Option<String> {
        let Some(tree) = self.tree else { return masker.is_suspect.then(|| HIDDEN.to_owned()) };
        let Ok(masked) = masker.document(tree, self.text.len()) else { return Some(HIDDEN.to_owned()) };
        let mut out = if self.text.starts_with("---") { b"---\n".to_vec() } else { Vec::new() };
        // Aliases can stand for any amount of text.
        let guard = &mut |size| size < (self.text.len() + 1024) * 16;
        let written = if self.text.starts_with(['{', '[']) {
            let style = write::JsonStyle { keep_order: true, ..Default::default() };
            write::json(&mut out, &masked?, style, guard).inspect(|_| out.push(b'\n'))
        } else {
            write::yaml(&mut out, &masked?, guard)
        };
        Some(written.map_or(HIDDEN.to_owned(), |_| String::from_utf8_lossy(&out).into_owned()))
    }
}
