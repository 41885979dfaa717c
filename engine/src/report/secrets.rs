//! Keeping supplied values out of messages.
//!
//! Code that holds a node knows from its position whether it was supplied. But a template can take the string out and
//! use it as a key, a number or a pattern, whose error then quotes it. So messages are searched for those strings too.

use bstr::ByteSlice;
use bumpalo::Bump;
use ytt_compiler::diagnostic::{Kind, Problem};
use ytt_yaml::{FileId, Item, Node, read};

use crate::{Values, api::Form, project::Project};

/// The label of a detail that quotes an evaluation error, and so is searched like one.
pub(crate) const QUOTED_ERROR: &str = "error";
const STAND_IN: &str = "<supplied value>";
/// Shorter text is hidden only between quotes or where it stands alone, since it may well be a word of the message.
const SHORTEST_BARE: usize = 8;

pub(super) struct Secrets {
    /// Longest first, so that a part of one does not spoil the search for it.
    texts: Vec<String>,
}

impl Secrets {
    pub fn of(supplied: &[&Values]) -> Self {
        let (mut texts, mut keys) = (Vec::new(), Vec::new());
        for values in supplied {
            keys.extend(values.path.iter().cloned());
            if values.form == Form::Text {
                texts.push(String::from_utf8_lossy(&values.content).into_owned());
            } else if let Ok(text) = read::decode(&values.content, FileId::default())
                && let Ok(plain) = read::plain(&text, &Bump::new(), read::Options::default())
            {
                collect(plain.documents, &mut texts, &mut keys);
            }
        }
        keys.sort_unstable();
        let trimmed: Vec<String> =
            texts.iter().filter(|text| text.trim() != *text).map(|text| text.trim().to_owned()).collect();
        texts.extend(trimmed);
        // A key is shown anyway, so the same text as a value is no secret.
        texts.retain(|text| !text.is_empty() && keys.binary_search(text).is_err());
        texts.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        texts.dedup();
        Self { texts }
    }

    /// What a template wrote itself, or what comes from the project's files or a schema, is left as it is.
    /// So is a detail about a project's file, where it quotes text that the file has anyway.
    pub fn hide(&self, mut problem: Problem, project: &Project) -> Problem {
        let may_quote = matches!(problem.kind, Kind::Evaluation | Kind::Overlay);
        if may_quote {
            self.hide_in(&mut problem.message, b"");
        }
        for detail in problem.details.iter_mut().filter(|detail| may_quote || detail.label == QUOTED_ERROR) {
            let file = detail.place.map(|(_, pos)| pos.file).filter(|file| may_quote && !file.is_supplied());
            let public = file.and_then(|file| project.sources[file.index()].bytes().ok());
            self.hide_in(&mut detail.text, public.unwrap_or_default());
        }
        problem
    }

    fn hide_in(&self, message: &mut String, public: &[u8]) {
        for text in &self.texts {
            if text.len() > message.len() || message.contains(text) && public.contains_str(text) {
                continue;
            }
            let mut escaped = Vec::new();
            ytt_vm::quote(&mut escaped, text.as_bytes());
            let forms = [
                String::from_utf8_lossy(&escaped).into_owned(),
                format!("\"{text}\""),
                format!("'{text}'"),
                format!("`{text}`"),
            ];
            for form in forms.iter().chain((text.len() >= SHORTEST_BARE).then_some(text)) {
                if message.contains(form) {
                    *message = message.replace(form, STAND_IN);
                }
            }
            if message.contains(text) {
                *message = message.split('\n').map(|line| hide_ending(line, text)).collect::<Vec<_>>().join("\n");
            }
        }
    }
}

/// Hides text that is a whole line, or all that follows a colon or a dash.
fn hide_ending(line: &str, text: &str) -> String {
    match line.strip_suffix(text) {
        Some(start) if start.is_empty() || start.ends_with(": ") || start.ends_with("- ") => {
            format!("{start}{STAND_IN}")
        }
        _ => line.to_owned(),
    }
}

fn collect(items: &[Item<'_>], texts: &mut Vec<String>, keys: &mut Vec<String>) {
    for item in items {
        keys.extend(item.key.as_bytes().map(|key| String::from_utf8_lossy(key).into_owned()));
        match item.value {
            Node::Str(text) | Node::BigInt(text) => texts.push(String::from_utf8_lossy(&text).into_owned()),
            Node::Int(int) => texts.push(int.to_string()),
            value => collect(value.items().unwrap_or_default(), texts, keys),
        }
    }
}
