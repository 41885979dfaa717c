//! Random changes to a project's data values.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Words and numbers that templates tend to test for.
const TEXTS: [&str; 6] = ["", "a", "true", "no", "1.10", "LoadBalancer"];

/// The values of one job: none, a few or all of `values`, each changed.
pub fn job(values: &Value, random: &mut Rng) -> Value {
    let mut leaves = Vec::new();
    add_leaves(values, &mut Vec::new(), &mut leaves);
    let count = [0, 1, 1, 1, 2, 5, leaves.len()][random.usize(..7)];
    // Most jobs that change many values would otherwise fail on the first.
    let is_gentle = count > 2 || random.bool();
    let mut job = json!({});
    for (path, value) in random.choose_multiple(leaves, count) {
        *path.into_iter().fold(&mut job, |map, key| &mut map[key]) = changed(value, is_gentle, random);
    }
    job
}

/// An array counts as one value, as it does in a values file.
fn add_leaves<'a>(value: &'a Value, path: &mut Vec<&'a str>, leaves: &mut Vec<(Vec<&'a str>, &'a Value)>) {
    match value {
        Value::Object(map) if !map.is_empty() => {
            for (key, value) in map {
                path.push(key);
                add_leaves(value, path, leaves);
                path.pop();
            }
        }
        _ if path.is_empty() => {}
        _ => leaves.push((path.clone(), value)),
    }
}

/// A gentle change keeps the value's type, and whether it is empty.
fn changed(value: &Value, is_gentle: bool, random: &mut Rng) -> Value {
    match value {
        Value::String(text) if is_gentle && !text.is_empty() => json!(format!("{text}{}", random.u8(..3))),
        Value::Number(number) => json!(number.as_i64().unwrap_or(0).saturating_add(random.i64(-1..3))),
        Value::Bool(truth) => json!(!truth),
        Value::Array(items) if !items.is_empty() => {
            let (mut items, at) = (items.clone(), random.usize(..items.len()));
            match random.u8(..3) {
                0 if !is_gentle => _ = items.remove(at),
                1 => items.push(items[at].clone()),
                _ => items[at] = changed(&items[at], is_gentle, random),
            }
            Value::Array(items)
        }
        Value::Object(map) if !map.is_empty() => {
            let change = |(key, value): (&String, _)| {
                (key.clone(), if random.bool() { changed(value, is_gentle, random) } else { Value::clone(value) })
            };
            Value::Object(map.iter().map(change).collect::<Map<_, _>>())
        }
        _ if is_gentle => value.clone(),
        Value::Array(_) => json!(["new"]),
        Value::Object(_) => json!({"new": "value"}),
        _ => json!(TEXTS[random.usize(..TEXTS.len())]),
    }
}
