//! A render, from schemas to bytes.
//!
//! A library's pipeline is: schemas, data values, validations, templates, overlays. The root library runs it once, and
//! a private library each time that a template asks.

mod check;
mod data_module;
mod final_values;
mod indexes;
mod kept_modules;
mod layer;
mod library;
mod library_module;
mod load;
mod log;
mod mistakes;
mod origins;
mod output;
mod reuse;
mod session;
mod supplied;
mod tags;
mod templates;
mod testing;
mod values;
mod ytt_modules;

use ytt_diagnostics::Result;
use ytt_vm::{Activity, Vm};
use ytt_yaml::{Pos, write};

use library::Library;
pub(crate) use log::Log;
use output::Writer;
use reuse::Reuse;
pub(crate) use reuse::{Base, Bases};
pub(crate) use session::Session;
pub(crate) use ytt_modules::module_names;

use crate::{
    Format, Output, Query, Task,
    explain::{Layout, Question, Recorder},
    project::{DirectoryId, SCHEMA, SCHEMA_BY_MATCH, VALUES},
    report::Locator,
    schema,
};

pub(crate) const ANNOTATIONS: &[&str] = &[VALUES, SCHEMA, SCHEMA_BY_MATCH, layer::LIBRARY_REF];

/// Does what the session's request asks, and takes what it can from `base`.
pub(crate) fn run<'v>(vm: &Vm<'v>, session: &'v Session<'v>, base: Option<&'v Base>) -> Result<Output> {
    if session.request.profile {
        vm.start_profile();
    }
    let _timer = vm.time(Activity::Stage("other"));
    let result = do_task(vm, session, base);
    session.log.note_all(vm.take_warnings());
    result
}

fn do_task<'v>(vm: &Vm<'v>, session: &'v Session<'v>, base: Option<&'v Base>) -> Result<Output> {
    session.log.note_all(session.project.warnings());
    let (reuse, bytes) = base.map_or((Reuse::None, write::Reuse::Nothing), |base| base.lend_to(vm, session.request));
    let (root, writer) = (root_library(vm, session, reuse)?, Writer::new(vm, session, bytes));
    match &session.request.task {
        Task::InspectSchema(format) => {
            let exported = schema::export(vm, root.schema(vm)?.schema.as_ref(), *format)?;
            vm.ignoring_ambiguity(|| writer.document(exported))
        }
        Task::InspectValues => writer.document(root.values(vm)?.for_inspection(vm)?),
        Task::Render => writer.files(root.evaluate(vm)?).inspect(|_| session.log.warn_of_unread_files(session.project)),
        Task::Explain(query) => explain(vm, root, query, writer),
        Task::ListTests(path) => writer.text(testing::list(vm, root, path)?),
        Task::Test(test) => testing::run(vm, root, test),
        Task::Check => check::run(vm, root, writer).map(|()| Output::default()),
    }
}

fn root_library<'v>(vm: &Vm<'v>, session: &'v Session<'v>, reuse: Reuse<'v>) -> Result<Library<'v>> {
    let root = Library::new(session, DirectoryId::ROOT, session.project.dialect);
    Ok(root.with_layers(supplied::layers(vm, session)?).evaluated_at(vm, Pos::NONE, reuse))
}

fn explain<'v>(vm: &Vm<'v>, root: Library<'v>, query: &Query, writer: Writer<'_, 'v>) -> Result<Output> {
    let session = root.session;
    let (question, recorder) = (Question::new(query)?, Recorder::start(vm));
    let root = Library { recorder: Some(recorder), ..root };
    let documents = if question.is_about_root_values() {
        vm.slice(&[root.values(vm)?.document])?
    } else {
        root.evaluate(vm)?.documents
    };
    let explanations = question.answer(vm, recorder, documents)?;
    let locator = Locator::new(session.project, session.supplied).showing_values(session.request.show_values);
    let layout = Layout::new(vm, session.project, locator);
    match session.request.format {
        Format::Json | Format::JsonLines => writer.document(layout.into_data(&explanations)?),
        Format::Yaml | Format::ExactYaml | Format::Positions => writer.text(layout.into_text(&explanations)?),
    }
}
