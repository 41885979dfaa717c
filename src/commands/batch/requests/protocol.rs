//! One request line and the line that answers it.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use ytt_engine::{Diagnostics, Output, Renderer, Values};

use super::lines::{Line, MAX_LINE};
use crate::{
    console::{Result, input_error},
    outputs,
    settings::Settings,
    shard::Shard,
};

pub struct Answer {
    /// With its line break.
    pub line: Vec<u8>,
    /// How the summary names the job, if it failed.
    pub failure: Option<String>,
    pub printed: Vec<u8>,
}

/// Each field stays as it was written, so that an id comes back exactly and values lose nothing.
type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// `None` if the line belongs to another shard.
pub fn answer(line: &Line, shard: Shard, renderer: &Renderer, settings: &Settings) -> Option<Answer> {
    let fields = fields(line);
    let id = fields.as_ref().ok().and_then(|fields| fields.get("id")).map(|id| id.get());
    let name = || id.map_or_else(|| format!("line {}", line.number), str::to_owned);
    if !shard.is_whole() && !shard.holds(name().as_bytes()) {
        return None;
    }
    let (mut output, mut diagnostics, printed) = match fields.and_then(|fields| values(&fields, line.number)) {
        Ok(values) => {
            let outcome = renderer.render(values.as_slice());
            (outcome.output, outcome.diagnostics, outcome.printed)
        }
        Err(errors) => (None, errors, Vec::new()),
    };
    if let Some(warning) =
        output.as_ref().and_then(|output| outputs::text_left_out(output, "--each and --directory-per-job"))
    {
        match outputs::unless_fatal(warning, settings) {
            Ok(warning) => diagnostics.0.push(warning),
            Err(errors) => {
                output = None;
                diagnostics.0.extend(errors.0);
            }
        }
    }
    let line = encode(id.unwrap_or("null"), output.as_ref(), &diagnostics);
    Some(Answer { line, failure: output.is_none().then(name), printed })
}

fn fields(line: &Line) -> Result<Fields<'_>, Diagnostics> {
    let refuse = |cause: String| input_error(format!("cannot read request {}: {cause}", line.number));
    let text = line.text.as_deref().ok_or_else(|| refuse(format!("it is longer than {} MiB", MAX_LINE >> 20)))?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    serde_json::from_slice(text.trim_ascii_end()).map_err(|error| {
        // The message for JSON of another type would quote it.
        let cause = if error.is_data() { "it is not an object".to_owned() } else { error.to_string() };
        refuse(cause.replace(" line 1 ", " "))
            .hint(r#"a request is one line of UTF-8: {"id": ..., "values": {...}}"#)
            .into()
    })
}

fn values(fields: &Fields, number: u64) -> Result<Option<Values>, Diagnostics> {
    // A misspelt "values" must not render the defaults.
    if let Some(field) = fields.keys().find(|field| !matches!(field.as_str(), "id" | "values")) {
        let error = input_error(format!("cannot read request {number}: unknown field '{field}'"));
        return Err(error.hint(r#"a request has the fields "id" and "values""#).into());
    }
    let json = fields.get("values").map(|values| values.get()).filter(|json| *json != "null");
    json.map(|json| Values::json(format!("request {number}"), json)).transpose()
}

fn encode(id: &str, output: Option<&Output>, diagnostics: &Diagnostics) -> Vec<u8> {
    let mut line = Vec::with_capacity(id.len() + output.map_or(0, |output| output.stream().len() * 9 / 8) + 32);
    line.extend([b"{\"id\":", id.as_bytes()].concat());
    if let Some(output) = output {
        line.extend(b",\"output\":");
        serde_json::to_writer(&mut line, &String::from_utf8_lossy(output.stream())).expect("a vector takes any string");
    }
    if !diagnostics.is_empty() {
        let objects: Vec<String> = diagnostics.iter().map(|diagnostic| diagnostic.to_json()).collect();
        line.extend(format!(",\"diagnostics\":[{}]", objects.join(",")).bytes());
    }
    line.extend(b"}\n");
    line
}
