//! Data values from outside the project.

use std::mem::MaybeUninit;

use ytt_engine::{Key, Values, split_library};

use crate::{
    barrier::{self, Result, fallible, required, unknown},
    bytes::ytt_bytes,
    report::ytt_report,
    status::ytt_status,
};

/// Data values, applied in the order that they were added. They may be secrets, so diagnostics never show them.
#[derive(Default)]
pub struct ytt_values {
    list: Vec<Values>,
    /// Why the first that could not be added was refused.
    refusal: Option<ytt_report>,
}

/// What the `name` and `content` of `ytt_values_add` mean.
pub type ytt_form = u32;

/// Plain YAML documents, as `--data-values-file` takes them. `name` stands for them in diagnostics.
pub const YTT_FORM_YAML: ytt_form = 0;
/// One JSON object, read by the rules of JSON. `name` stands for it in diagnostics.
pub const YTT_FORM_JSON: ytt_form = 1;
/// A string for the key `name`, as `--data-value` takes it.
pub const YTT_FORM_KEY_STRING: ytt_form = 2;
/// A value in YAML for the key `name`, as `--data-value-yaml` takes it.
pub const YTT_FORM_KEY_YAML: ytt_form = 3;
/// The key `name` is not known yet, which only `YTT_TASK_CHECK` allows. `content` is ignored.
pub const YTT_FORM_KEY_UNKNOWN: ytt_form = 4;

impl ytt_values {
    pub(crate) fn list(values: Option<&Self>) -> Result<&[Values]> {
        match values {
            Some(Self { refusal: Some(refusal), .. }) => Err(refusal.clone()),
            Some(Self { list, .. }) => Ok(list),
            None => Ok(&[]),
        }
    }
}

/// No values.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_values_new() -> Option<Box<ytt_values>> {
    barrier::new()
}

/// Frees values.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_values_free(values: Option<Box<ytt_values>>) {
    barrier::free(values);
}

/// Adds values on top of the earlier ones. A key is written as in `db.host`, with `\.` for a dot inside one part.
/// In any form, a `name` that starts as in `@app:` sends the values to that private library.
/// If this fails, so does every render with these values, with the same report.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_values_add(
    values: Option<&mut ytt_values>,
    form: ytt_form,
    name: ytt_bytes,
    content: ytt_bytes,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    fallible(report, || {
        let ytt_values { list, refusal } = required(values, "values")?;
        list.push(read(form, name, content).inspect_err(|error| _ = refusal.get_or_insert_with(|| error.clone()))?);
        Ok(())
    })
}

fn read(form: ytt_form, name: ytt_bytes, content: ytt_bytes) -> Result<Values> {
    let name = name.text("name")?;
    let (library, origin) = split_library(name);
    let routed = |values| library.into_iter().fold(values, Values::for_library);
    Ok(match form {
        YTT_FORM_YAML => routed(Values::documents(origin, content.bytes("content")?)),
        YTT_FORM_JSON => routed(Values::json(origin, content.text("content")?)?),
        YTT_FORM_KEY_STRING => Values::text(Key::parse(name), content.bytes("content")?),
        YTT_FORM_KEY_YAML => Values::yaml(Key::parse(name), content.bytes("content")?),
        YTT_FORM_KEY_UNKNOWN => Values::unknown(Key::parse(name)),
        _ => return Err(unknown("ytt_form", form)),
    })
}
