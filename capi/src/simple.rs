//! Whole jobs in one call.

use std::mem::MaybeUninit;

use ytt_engine::{Request, Values};

use crate::{
    barrier::{Result, produce},
    bytes::ytt_bytes,
    output::ytt_output,
    project::ytt_project,
    report::ytt_report,
    status::ytt_status,
};

/// Renders the file or directory at `path` as YAML, with `values`: plain YAML documents, or no bytes.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_render_path(
    path: ytt_bytes,
    values: ytt_bytes,
    output: Option<&mut MaybeUninit<*mut ytt_output>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(output, report, || {
        let mut project = ytt_project::default();
        project.add_path(path.text("path")?)?;
        render(&project, values)
    })
}

/// Renders one YAML template from memory, with `values`: plain YAML documents, or no bytes.
/// Diagnostics call it `template.yml`.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_render_text(
    text: ytt_bytes,
    values: ytt_bytes,
    output: Option<&mut MaybeUninit<*mut ytt_output>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(output, report, || {
        let mut project = ytt_project::default();
        project.add_file("template.yml", text.bytes("text")?);
        render(&project, values)
    })
}

/// Lays out a YAML file as `ytt fmt` does. The output has only a stream. `name` stands for the file in diagnostics,
/// and `strict` is as `YTT_OPTION_STRICT`.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_format(
    name: ytt_bytes,
    content: ytt_bytes,
    strict: bool,
    output: Option<&mut MaybeUninit<*mut ytt_output>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(output, report, || {
        let text = ytt_engine::format(name.text("name")?, content.bytes("content")?, strict)?;
        Ok((ytt_output::Formatted(text), ytt_report::default()))
    })
}

fn render(project: &ytt_project, values: ytt_bytes) -> Result<(ytt_output, ytt_report)> {
    let values = [Values::documents("values", values.bytes("values")?)];
    ytt_output::of(project.compile()?.render_with(&Request::default(), &values))
}
