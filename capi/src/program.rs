//! A compiled project.

use std::{mem::MaybeUninit, sync::OnceLock};

use ytt_engine::Program;

use crate::{
    barrier::{self, Result, bad_argument, infallible, produce, required},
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
    /// The new handle, with nothing to report.
    fn of(engine: Result<Program>) -> Result<(Self, ytt_report)> {
        Ok((Self { engine: engine?, paths: OnceLock::new() }, ytt_report::default()))
    }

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
    produce(program, report, || ytt_program::of(required(project, "project")?.compile()))
}

/// Derives a program that has the files and options of `base`, and then the files of `project`. It shares all that
/// `base` has compiled, so it costs only the new files. The marks of `base` apply to those too. The marks of `project`
/// come after them, and apply to all the files. Of its options, only `YTT_OPTION_LAZY` counts here.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_with_files(
    base: Option<&ytt_program>,
    project: Option<&ytt_project>,
    program: Option<&mut MaybeUninit<*mut ytt_program>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(program, report, || {
        let (base, project) = (required(base, "base")?, required(project, "project")?);
        let derived = base.engine.with_files(project.files.clone(), &project.options.marks)?;
        ytt_program::of(project.compile_unless_lazy(derived))
    })
}

/// As `ytt_program_with_files`, but a file whose path `base` has takes the place and the marks of that file.
/// `project` can have no marks.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_with_replacements(
    base: Option<&ytt_program>,
    project: Option<&ytt_project>,
    program: Option<&mut MaybeUninit<*mut ytt_program>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(program, report, || {
        let (base, project) = (required(base, "base")?, required(project, "project")?);
        if !project.options.marks.is_empty() {
            return Err(bad_argument("a project of replacements can have no marks".to_owned()));
        }
        ytt_program::of(project.compile_unless_lazy(base.engine.with_replacements(project.files.clone())?))
    })
}

/// Derives a program that applies `values` in every render, after any that `base` has and before all others. Bind what
/// many renders have in common: each then costs only what its own values change. Nothing is parsed or checked before a
/// render.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_program_with_values(
    base: Option<&ytt_program>,
    values: Option<&ytt_values>,
    program: Option<&mut MaybeUninit<*mut ytt_program>>,
    report: Option<&mut MaybeUninit<*mut ytt_report>>,
) -> ytt_status {
    produce(program, report, || {
        let (base, values) = (required(base, "base")?, required(values, "values")?);
        ytt_program::of(Ok(base.engine.with_values(ytt_values::list(Some(values))?.to_vec())))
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
