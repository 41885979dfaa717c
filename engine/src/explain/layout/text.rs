//! Explanations as text.

use bstr::ByteSlice;
use ytt_diagnostics::{Remedy, printable};
use ytt_vm::Result;
use ytt_yaml::{
    Item, Node, Pos,
    write::{self, JsonStyle},
};

use super::Layout;
use crate::{
    Location,
    explain::{
        Document, Explanation, LONGEST_SHOWN,
        account::{Account, Step},
    },
    path::scalar_text,
    report::{gutter_width, place},
};

impl<'v> Layout<'_, 'v> {
    pub fn into_text(mut self, explanations: &[Explanation<'v>]) -> Result<String> {
        let mut paragraphs = Vec::new();
        for explanation in explanations {
            self.begin(explanation)?;
            paragraphs.push(self.lines(explanation)?.join("\n") + "\n");
        }
        if self.has_hidden {
            paragraphs.push(format!("hint: {}\n", Remedy::ShowValues.hint(self.project.interface())));
        }
        Ok(printable(&paragraphs.join("\n")))
    }

    fn lines(&mut self, Explanation { document, accounts }: &Explanation<'v>) -> Result<Vec<String>> {
        let steps = accounts.iter().flat_map(|account| &account.steps);
        let locations: Vec<_> = steps.map(|step| self.locator.location(step.event.pos)).collect();
        let width = gutter_width(locations.iter().flatten()) + 2;
        let (mut lines, mut locations) = (Vec::new(), locations.into_iter());
        for (index, account) in accounts.iter().enumerate() {
            let value = account.value().map(|value| self.shown(index, value)).transpose()?;
            let value = value.map_or_else(|| "is not there".to_owned(), |value| format!("= {value}"));
            let heading = if index == 0 { title(document) + ":" } else { "  data value".to_owned() };
            lines.push(format!("{heading} {} {value}", self.name(account)));
            for (step, location) in account.steps.iter().zip(&mut locations) {
                lines.extend(location.map(|location| source_line(&location, width)));
                let notes = self.notes(accounts, index, step)?;
                lines.extend(notes.iter().map(|note| format!("{:width$} |   {note}", "")));
            }
        }
        Ok(lines)
    }

    /// What a step of the account with that index did, and then each data value that had a part in it.
    fn notes(&mut self, accounts: &[Account<'v>], index: usize, step: &Step<'v>) -> Result<Vec<String>> {
        let values = [step.before, step.event.after].into_iter().flatten().map(|value| self.shown(index, value));
        let values = values.collect::<Result<Vec<_>>>()?;
        let mut notes = vec![format!("{}: {}", self.verb(&step.event), values.join(" -> "))];
        for mention in &step.mentions {
            let elsewhere = self.locator.location(mention.pos).filter(|_| mention.pos != step.event.pos);
            let at = elsewhere.map(|location| format!(" at {}", place(&location))).unwrap_or_default();
            notes.push(format!("{}: {}{at}", mention.role.name(), self.name(&accounts[mention.account])));
        }
        Ok(notes)
    }

    /// As a flag or a query would name it.
    fn name(&mut self, account: &Account<'v>) -> String {
        let (library, path) = (self.library(account), self.path(account));
        if library.is_empty() { path } else { format!("{library}:{path}") }
    }

    fn shown(&mut self, account: usize, value: Node<'v>) -> Result<String> {
        Ok(if self.may_show(account, value)? { brief(value) } else { format!("<{}>", value.type_name()) })
    }
}

fn title(document: &Document<'_>) -> String {
    let words: Vec<&str> = [&document.kind, &document.name].into_iter().flatten().map(String::as_str).collect();
    match document.library {
        Some(_) => "data values".to_owned(),
        None if words.is_empty() => format!("document {}", document.number),
        None => words.join(" "),
    }
}

fn source_line(location: &Location, width: usize) -> String {
    let source = location.source.as_deref().unwrap_or_default().trim();
    format!("{:>width$} | {source}", place(location)).trim_end().to_owned()
}

/// A value on one line, cut short if it is long.
fn brief(value: Node<'_>) -> String {
    let mut text = Vec::new();
    let style = JsonStyle { keep_order: true, ..JsonStyle::default() };
    match write::json(&mut text, &Item::element(value, Pos::NONE), style, &mut |size| size <= LONGEST_SHOWN) {
        Err(_) if text.len() < LONGEST_SHOWN => scalar_text(value),
        _ if text.len() > LONGEST_SHOWN => format!("{}…", text[..LONGEST_SHOWN].to_str_lossy()),
        _ => text.to_str_lossy().into_owned(),
    }
}
