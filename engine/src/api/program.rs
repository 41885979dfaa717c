//! A compiled project.

use super::{Diagnostics, File, Outcome, Request, Values};

/// How the files of a program are read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// File marks, as `--file-mark` takes them: `path:key=value`.
    pub marks: Vec<String>,
    /// Refuse ambiguous plain scalars.
    pub strict: bool,
    /// Allow comments in templates that start with neither `#@` nor `#!`.
    pub ignore_unknown_comments: bool,
    /// Let a repeated key in a template replace the earlier one.
    pub implicit_map_key_overrides: bool,
}

/// A project, ready to render any number of times from any number of threads.
pub struct Program {}

impl Program {
    /// Compiles every template and module outside private libraries, and reports what is wrong with them.
    /// The order of `files` is that of output, overlays and values.
    pub fn compile(_files: Vec<File>, _options: &Options) -> Result<Self, Diagnostics> {
        todo!()
    }

    /// As [`Program::compile`], but leaves each file, and its errors, to the first render that needs it.
    pub fn new(_files: Vec<File>, _options: &Options) -> Result<Self, Diagnostics> {
        todo!()
    }

    /// The paths of the files, after marks.
    pub fn paths(&self) -> Vec<&str> {
        todo!()
    }

    /// The bytecode of every file compiled so far.
    pub fn disassemble(&self) -> String {
        todo!()
    }

    /// Does what `request` asks. Nothing of one render shows in another.
    pub fn render(&self, request: &Request) -> Outcome {
        self.render_with(request, &[])
    }

    /// As [`Program::render`], with `more` values after the request's last values document.
    pub fn render_with(&self, _request: &Request, _more: &[Values]) -> Outcome {
        todo!()
    }
}

/// Lays a YAML file out as `ytt fmt` does. Only its layout changes. `path` names it in errors.
pub fn format(_path: &str, _content: &[u8], _strict: bool) -> Result<String, Diagnostics> {
    todo!()
}
