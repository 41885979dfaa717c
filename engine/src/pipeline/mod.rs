//! A render, from schemas to bytes.
//!
//! A library's pipeline is: schemas, data values, validations, templates, overlays. The root library runs it once, and
//! a private library each time that a template asks.

mod data_module;
mod layer;
mod library;
mod library_module;
mod load;
mod output;
mod session;
mod supplied;
mod templates;
mod values;

use ytt_compiler::diagnostic::{Error, Result};
use ytt_vm::Vm;

use library::Library;
pub(crate) use session::{Session, Shared};

use crate::{
    Output, Task,
    project::{DirectoryId, SCHEMA, SCHEMA_BY_MATCH, VALUES},
    schema,
};

pub(crate) const ANNOTATIONS: &[&str] = &[VALUES, SCHEMA, SCHEMA_BY_MATCH, layer::LIBRARY_REF];

/// Does what the session's request asks.
pub(crate) fn run<'v>(vm: &Vm<'v>, session: &'v Session<'v>) -> Result<Output> {
    let root =
        Library::new(session, DirectoryId::ROOT, session.project.dialect).with_layers(supplied::layers(vm, session)?);
    let writer = output::Writer::new(vm, session);
    match &session.request.task {
        Task::InspectSchema(format) => writer.document(schema::export(vm, root.schema(vm)?.schema.as_ref(), *format)?),
        Task::InspectValues => writer.document(root.values(vm)?.document),
        Task::Render => writer.files(root.evaluate(vm)?).inspect(|_| session.warn_of_unused_files()),
        Task::Check => match root.evaluate(vm).and_then(|files| writer.check(files)) {
            Err(error) if !error.is_deferred() => Err(error),
            result => {
                result.err().map(Error::into_problems).into_iter().flatten().for_each(|problem| session.note(problem));
                Ok(Output::default())
            }
        },
    }
}
