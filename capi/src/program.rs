//! A compiled project.

use std::{mem::MaybeUninit, sync::OnceLock};

use ytt_engine::Program;

use crate::{
    barrier::{self, infallible, produce, required},
    bytes::ytt_bytes,
    output::ytt_output,
    project::ytt_project,
    report::ytt_report,
    request::ytt_request,
    status::ytt_status,
    values::ytt_values,
};

/// A compiled project. It never changes, and any number of threads may render it at once.
pub struct ytt_program {
    pub(crate) engine: Program,
    paths: OnceLock<Vec<String>>,
}

impl ytt_program {
    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| self.engine.paths().into_iter().map(str::to_owned).collect())
    }
}

/// Compiles a project, and reports what is wrong with its templates. Private libraries compile on first use.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_compile(
    project: Option<&ytt_project>,
    program: Option<&mut MaybeUninit<*mut ytt_program>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(program, report, || {
        let engine = required(project, "project")?.compile()?;
        Ok((ytt_program { engine, paths: OnceLock::new() }, ytt_report::default()))
    })
}

/// Frees a program, which no thread may be rendering.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_free(program: Option<Box<ytt_program>>) {
    barrier::free(program);
}

/// Does what `request` asks, with `values` on top of the project's own. NULL stands for a new request, or for no
/// values. Nothing of one render shows in another. A success has a report if there are warnings, deferred work or
/// calls of `print`.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_render(
    program: Option<&ytt_program>,
    request: Option<&ytt_request>,
    values: Option<&ytt_values>,
    output: Option<&mut MaybeUninit<*mut ytt_output>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(output, report, || {
        let (program, fallback) = (required(program, "program")?, ytt_request::default());
        ytt_output::of(program.engine.render_with(&request.unwrap_or(&fallback).0, ytt_values::list(values)?))
    })
}

/// How many files there are outside private libraries, after marks.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_path_count(program: Option<&ytt_program>) -> usize {
    infallible(|| Some(program?.paths().len()))
}

/// The path of one of those files, as `--files-inspect` lists it.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_path(program: Option<&ytt_program>, index: usize) -> ytt_bytes<'_> {
    infallible(|| program?.paths().get(index).map(ytt_bytes::of))
}
