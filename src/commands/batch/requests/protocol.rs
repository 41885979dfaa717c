//! One request line and the line that answers it.

use std::{collections::BTreeMap, ffi::OsStr};

use serde_json::value::RawValue;
use ytt_engine::{Diagnostics, File, Key, Output, Renderer, Values};

use super::lines::{Line, MAX_LINE};
use crate::{
    arguments::syntax,
    commands::batch::job::{Job, Rendered},
    console::{Result, input_error},
    inputs::SharedValues,
    outputs,
    settings::Settings,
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
pub fn answer(line: &Line, renderer: &Renderer, settings: &Settings) -> Option<Answer> {
    let (fields, shard) = (fields(line), settings.batch.shard);
    let id = fields.as_ref().ok().and_then(|fields| fields.get("id")).map(|id| id.get());
    let name = || id.map_or_else(|| format!("line {}", line.number), str::to_owned);
    if !shard.is_whole() && !shard.holds(name().as_bytes()) {
        return None;
    }
    let job = fields.and_then(|fields| job(&fields, line.number));
    let mut rendered = job.map_or_else(Rendered::from, |job| job.render(renderer));
    let flags = "--each and --directory-per-job";
    if let Some(warning) = rendered.output.as_ref().and_then(|output| outputs::text_left_out(output, flags)) {
        match outputs::unless_fatal(warning, settings) {
            Ok(warning) => rendered.diagnostics.0.push(warning),
            Err(errors) => rendered.fail(errors),
        }
    }
    let Rendered { output, diagnostics, printed } = rendered;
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

/// No message quotes a field's value, which may be a secret.
fn job(fields: &Fields, number: u64) -> Result<Job, Diagnostics> {
    let refuse = |cause: String| input_error(format!("cannot read request {number}: {cause}"));
    let mut job = Job::default();
    for (name, json) in fields.iter().map(|(name, json)| (name.as_str(), json.get())) {
        let expected = |form: &str| refuse(format!(r#"expected "{name}" to be {form}"#));
        match name {
            "id" => {}
            "values" | "sources" | "unknown" | "timeout" if json == "null" => {}
            "values" => {
                let values = Values::json(format!("request {number}"), json);
                job.values.push(SharedValues::lazy(|| values));
            }
            "sources" => job.sources = sources(json).ok_or_else(|| expected(r#"[{"name": "...", "data": "..."}]"#))?,
            "unknown" => {
                let keys: Vec<String> =
                    serde_json::from_str(json).map_err(|_| expected(r#"keys, as in ["db.host"]"#))?;
                job.unknown = keys.iter().map(|key| Key::parse(key)).collect();
            }
            "timeout" => {
                let time = serde_json::from_str(json).unwrap_or_else(|_| json.to_owned());
                job.timeout = syntax::duration(OsStr::new::<String>(&time)).map_err(|form| expected(&form))?;
            }
            // A misspelt "values" must not render the defaults.
            _ => {
                let error = refuse(format!("unknown field '{name}'"));
                return Err(error.hint("a request has the fields id, values, sources, unknown and timeout").into());
            }
        }
    }
    Ok(job)
}

fn sources(json: &str) -> Option<Vec<File>> {
    let file = |mut source: BTreeMap<String, String>| {
        Some(File::new(source.remove("name")?, source.remove("data")?)).filter(|_| source.is_empty())
    };
    serde_json::from_str::<Vec<_>>(json).ok()?.into_iter().map(file).collect()
}

fn encode(id: &str, output: Option<&Output>, diagnostics: &Diagnostics) -> Vec<u8> {
    let mut line = Vec::with_capacity(id.len() + output.map_or(0, |output| output.stream().len() * 9 / 8) + 32);
    line.extend([b"{\"id\":", id.as_bytes()].concat());
    if let Some(output) = output {
        line.extend(b",\"output\":");
        ytt_yaml::write::json_string(&mut line, output.stream());
    }
    if !diagnostics.is_empty() {
        let objects: Vec<String> = diagnostics.iter().map(|diagnostic| diagnostic.to_json()).collect();
        line.extend(format!(",\"diagnostics\":[{}]", objects.join(",")).bytes());
    }
    line.extend(b"}\n");
    line
}
