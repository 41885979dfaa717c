//! A diagnostic as one line of JSON.

use serde_json::{Value, json};

use crate::{Diagnostic, Location};

impl Diagnostic {
    /// One JSON object on one line, with no line break.
    pub fn to_json(&self) -> String {
        let Self { severity, kind, limit, message, location, path, details, hints, trace } = self;
        let details =
            details.iter().map(|it| json!({"label": it.label, "text": it.text, "location": place(&it.location)}));
        let trace = trace.iter().map(|step| json!({"name": step.name, "location": place(&step.location)}));
        let mut object = json!({
            "severity": severity.name(),
            "kind": kind.name(),
            "message": message,
            "location": place(location),
            "path": path,
            "details": details.collect::<Value>(),
            "hints": hints,
            "trace": trace.collect::<Value>(),
        });
        if let Some(limit) = limit {
            object["limit"] = limit.name().into();
        }
        one_line(&object)
    }
}

pub(super) fn one_line(object: &Value) -> String {
    // JSON leaves these controls as they are, and a terminal may act on them.
    let escaped = |char: char| if char.is_control() { format!("\\u{:04x}", char as u32) } else { char.into() };
    let line = object.to_string();
    if line.contains(char::is_control) { line.chars().map(escaped).collect() } else { line }
}

fn place(location: &Option<Location>) -> Value {
    let Some(Location { file, line, column, source }) = location else { return Value::Null };
    json!({"file": file, "line": line, "column": column, "source": source})
}
