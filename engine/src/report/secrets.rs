//! Keeping supplied values out of messages.
//!
//! Code that holds a node knows from its position whether it was supplied. But a template can take the string out and
//! use it as a key, a number or a pattern, whose error then quotes it. So messages are searched for those strings too.

use std::cell::{Cell, OnceCell};

use bstr::ByteSlice;
use bumpalo::Bump;
use foldhash::HashSet;
use ytt_compiler::diagnostic::{Kind, Problem};
use ytt_yaml::{FileId, Item, Node, read};

use crate::{Values, api::Form, project::Project};

/// The label of a detail that quotes an evaluation error, and so is searched like one.
pub(crate) const QUOTED_ERROR: &str = "error";
const STAND_IN: &str = "<supplied value>";
/// Shorter text is hidden only between quotes or where it stands alone, since it may well be a word of the message.
const SHORTEST_BARE: usize = 8;
/// The most bytes of messages to search, summed over the secrets. A message that would take more is withheld.
const MOST_SEARCHED: usize = 1 << 31;
/// What starting a search costs, in those bytes.
const SEARCH_COST: usize = 64;

pub(super) struct Secrets<'a> {
    supplied: &'a [&'a Values],
    /// Read only if a message needs searching: the render may have ended because the values are too large to read.
    all: OnceCell<Vec<Secret>>,
    searched: Cell<usize>,
}

struct Secret {
    text: String,
    /// As `repr` shows it.
    escaped: String,
}

fn read_secrets(supplied: &[&Values]) -> Vec<Secret> {
    let (mut texts, mut keys) = (HashSet::default(), HashSet::default());
    for values in supplied {
        keys.extend(values.path.iter().cloned());
        if values.form == Form::Text {
            add(&mut texts, &values.content);
        } else if let Ok(text) = read::decode(&values.content, FileId::default())
            && let Ok(plain) = read::plain(&text, &Bump::new(), read::Options::default())
        {
            collect(plain.documents, &mut texts, &mut keys);
        }
    }
    let trimmed: Vec<String> =
        texts.iter().filter(|text| text.trim() != *text).map(|text| text.trim().to_owned()).collect();
    texts.extend(trimmed);
    // A key is shown anyway, so the same text as a value is no secret.
    let mut texts: Vec<String> = texts.into_iter().filter(|text| !text.is_empty() && !keys.contains(text)).collect();
    // Longest first, so that a part of one does not spoil the search for it.
    texts.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    let secret = |text: String| {
        let mut escaped = Vec::new();
        ytt_vm::quote(&mut escaped, text.as_bytes());
        Secret { text, escaped: String::from_utf8_lossy(&escaped).into_owned() }
    };
    texts.into_iter().map(secret).collect()
}

impl<'a> Secrets<'a> {
    pub fn of(supplied: &'a [&'a Values]) -> Self {
        Self { supplied, all: OnceCell::new(), searched: Cell::new(0) }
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
        let secrets = self.all.get_or_init(|| read_secrets(self.supplied));
        self.searched.update(|bytes| bytes.saturating_add((message.len() + SEARCH_COST).saturating_mul(secrets.len())));
        if self.searched.get() > MOST_SEARCHED {
            *message = "(this text is withheld, since there is too much of it to search for supplied values)".into();
            return;
        }
        for Secret { text, escaped } in secrets {
            let is_safe = if message.contains(text) { public.contains_str(text) } else { !message.contains(escaped) };
            if is_safe {
                continue;
            }
            let forms = [escaped.clone(), format!("\"{text}\""), format!("'{text}'"), format!("`{text}`")];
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

fn add(set: &mut HashSet<String>, text: &[u8]) {
    set.insert(String::from_utf8_lossy(text).into_owned());
}

fn collect(items: &[Item<'_>], texts: &mut HashSet<String>, keys: &mut HashSet<String>) {
    for item in items {
        item.key.as_bytes().inspect(|key| add(keys, key));
        match item.value {
            Node::Str(text) | Node::BigInt(text) => add(texts, &text),
            Node::Int(int) => add(texts, int.to_string().as_bytes()),
            value => collect(value.items().unwrap_or_default(), texts, keys),
        }
    }
}
