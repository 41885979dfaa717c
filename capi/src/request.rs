//! What a render is asked to do.

use std::{mem::MaybeUninit, time::Duration};

use ytt_engine::{Format, Query, Request, SchemaFormat, Task};

use crate::{
    barrier::{self, Result, fallible, required, unknown},
    bytes::ytt_bytes,
    cancel::ytt_cancel,
    project::ytt_project,
    report::ytt_report,
    status::ytt_status,
    values::ytt_values,
};

/// What to produce, in which format, and within which limits. One request can serve any number of renders.
#[derive(Default)]
pub struct ytt_request(pub(crate) Request);

/// A number in a request. For each limit, 0 stands for its default.
pub type ytt_setting = u32;

/// A `ytt_task`. The default is `YTT_TASK_RENDER`.
pub const YTT_SETTING_TASK: ytt_setting = 0;
/// A `ytt_output_format`. The default is `YTT_FORMAT_YAML`.
pub const YTT_SETTING_FORMAT: ytt_setting = 1;
/// If not 0, the validations on data values do not run.
pub const YTT_SETTING_SKIP_VALIDATION: ytt_setting = 2;
/// If not 0, a warning fails the render.
pub const YTT_SETTING_WARNINGS_AS_ERRORS: ytt_setting = 3;
/// The most steps of work in one render. The default is 1,000,000,000.
pub const YTT_SETTING_MAX_STEPS: ytt_setting = 4;
/// The most bytes of memory for one render, output included. The default is 2 GiB.
pub const YTT_SETTING_MAX_MEMORY: ytt_setting = 5;
/// The longest time for one render, in nanoseconds. The default is no limit.
pub const YTT_SETTING_TIMEOUT_NS: ytt_setting = 6;
/// If not 0, the values are no secrets, so diagnostics may show them and what is computed from them.
pub const YTT_SETTING_SHOW_VALUES: ytt_setting = 7;
/// If not 0, `YTT_TASK_CHECK` warns of each declared data value that no template mentions.
pub const YTT_SETTING_LIST_UNUSED: ytt_setting = 8;
/// If not 0, the render times its parts, for `ytt_report_profile`.
pub const YTT_SETTING_PROFILE: ytt_setting = 9;

/// What a render produces.
pub type ytt_task = u64;

/// The documents and text files.
pub const YTT_TASK_RENDER: ytt_task = 0;
/// No output: runs the whole pipeline for its diagnostics, and takes unknown values.
pub const YTT_TASK_CHECK: ytt_task = 1;
/// The final data values.
pub const YTT_TASK_INSPECT_VALUES: ytt_task = 2;
/// The schema of the data values, as OpenAPI 3.0.
pub const YTT_TASK_OPENAPI: ytt_task = 3;
/// The schema of the data values, as JSON Schema 2020-12.
pub const YTT_TASK_JSON_SCHEMA: ytt_task = 4;
/// As `YTT_TASK_JSON_SCHEMA`, for one values file of several: nothing is required, and the file may be empty.
pub const YTT_TASK_JSON_SCHEMA_LAYER: ytt_task = 5;

/// How documents are written.
pub type ytt_output_format = u64;

/// YAML, with `---` between documents.
pub const YTT_FORMAT_YAML: ytt_output_format = 0;
/// JSON, with sorted keys and nothing between documents.
pub const YTT_FORMAT_JSON: ytt_output_format = 1;
/// One JSON document a line, with keys in source order.
pub const YTT_FORMAT_JSON_LINES: ytt_output_format = 2;
/// Each node with the line that it came from, as `-o pos` prints it.
pub const YTT_FORMAT_POSITIONS: ytt_output_format = 3;

/// A request to render YAML within the default limits.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_request_new() -> Option<Box<ytt_request>> {
    barrier::new()
}

/// Frees a request.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_request_free(request: Option<Box<ytt_request>>) {
    barrier::free(request);
}

/// Changes a setting.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_request_set(
    request: Option<&mut ytt_request>,
    setting: ytt_setting,
    value: u64,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    fallible(report, || {
        let request = &mut required(request, "request")?.0;
        match setting {
            YTT_SETTING_TASK => request.task = task(value)?,
            YTT_SETTING_FORMAT => request.format = format(value)?,
            YTT_SETTING_SKIP_VALIDATION => request.skip_validation = value != 0,
            YTT_SETTING_WARNINGS_AS_ERRORS => request.warnings_as_errors = value != 0,
            YTT_SETTING_MAX_STEPS => request.limits.max_steps = value,
            YTT_SETTING_MAX_MEMORY => request.limits.max_memory = value,
            YTT_SETTING_TIMEOUT_NS => request.limits.timeout = Some(Duration::from_nanos(value)),
            YTT_SETTING_SHOW_VALUES => request.show_values = value != 0,
            YTT_SETTING_LIST_UNUSED => request.list_unused = value != 0,
            YTT_SETTING_PROFILE => request.profile = value != 0,
            _ => return Err(unknown("ytt_setting", setting)),
        }
        Ok(())
    })
}

/// Sets the task to that of `ytt explain`: the history of the value at `path`, as in `spec.containers[*].image`, in
/// each output document, and of the data values behind it. A `kind` or `name` that is not empty selects documents.
/// With `of_data_values`, or a path such as `@app:db.host`, the path is that of a data value. The answer is the
/// output's stream: text, or JSON if the format is JSON.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_request_set_explain(
    request: Option<&mut ytt_request>,
    path: ytt_bytes,
    kind: ytt_bytes,
    name: ytt_bytes,
    of_data_values: bool,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    fallible(report, || {
        let selector = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let mut query = Query::new(path.text("path")?);
        query.kind = selector(kind.text("kind")?);
        query.name = selector(name.text("name")?);
        query.of_data_values = of_data_values;
        required(request, "request")?.0.task = Task::Explain(query);
        Ok(())
    })
}

/// Copies `values` into the request, for every render that uses it. A render's own values go after the last YAML or
/// JSON document of these, and so under any keys that follow it, as a job's do in `ytt batch`. NULL takes them away.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_request_set_values(
    request: Option<&mut ytt_request>,
    values: Option<&ytt_values>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    fallible(report, || {
        required(request, "request")?.0.values = ytt_values::list(values)?.to_vec();
        Ok(())
    })
}

/// Copies the files and marks of `project` into the request, in place of any that it had. Each render with the request
/// has them after the program's own, as in `ytt_program_with_files`. The options of `project` do not count here.
/// NULL takes the files away.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_request_set_files(
    request: Option<&mut ytt_request>,
    project: Option<&ytt_project>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    fallible(report, || {
        let request = &mut required(request, "request")?.0;
        request.files = project.map(|project| project.files.clone()).unwrap_or_default();
        request.marks = project.map(|project| project.options.marks.clone()).unwrap_or_default();
        Ok(())
    })
}

/// Lets `cancel` stop the renders that use this request. NULL takes that away.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_request_set_cancel(
    request: Option<&mut ytt_request>,
    cancel: Option<&ytt_cancel>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    fallible(report, || {
        required(request, "request")?.0.cancel = cancel.map(|cancel| cancel.0.clone());
        Ok(())
    })
}

fn task(number: ytt_task) -> Result<Task> {
    match number {
        YTT_TASK_RENDER => Ok(Task::Render),
        YTT_TASK_CHECK => Ok(Task::Check),
        YTT_TASK_INSPECT_VALUES => Ok(Task::InspectValues),
        YTT_TASK_OPENAPI => Ok(Task::InspectSchema(SchemaFormat::OpenApi)),
        YTT_TASK_JSON_SCHEMA => Ok(Task::InspectSchema(SchemaFormat::JsonSchema)),
        YTT_TASK_JSON_SCHEMA_LAYER => Ok(Task::InspectSchema(SchemaFormat::JsonSchemaLayer)),
        _ => Err(unknown("ytt_task", number)),
    }
}

fn format(number: ytt_output_format) -> Result<Format> {
    match number {
        YTT_FORMAT_YAML => Ok(Format::Yaml),
        YTT_FORMAT_JSON => Ok(Format::Json),
        YTT_FORMAT_JSON_LINES => Ok(Format::JsonLines),
        YTT_FORMAT_POSITIONS => Ok(Format::Positions),
        _ => Err(unknown("ytt_output_format", number)),
    }
}
