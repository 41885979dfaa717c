//! What one render is asked to do. The command, batch mode and the C ABI all describe a render with this.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use super::{File, Test, Values};

/// The inputs of a render. The default one renders YAML with the project's own values.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// What to produce.
    pub task: Task,
    /// How to write it.
    pub format: Format,
    /// Files for this render alone, after the program's own. See [`crate::Program::with_files`].
    pub files: Vec<File>,
    /// File marks for this render alone, after the program's own.
    pub marks: Vec<String>,
    /// Applied in order, on top of the project's own.
    pub values: Vec<Values>,
    /// Do not run the validations on data values.
    pub skip_validation: bool,
    /// In a check, warn of each declared data value that no template mentions.
    pub list_unused: bool,
    /// Fail if there is a warning.
    pub warnings_as_errors: bool,
    /// The values are no secrets, so messages may show them and what is computed from them.
    pub show_values: bool,
    /// For the engine's own tests.
    #[doc(hidden)]
    pub collecting: ytt_vm::Collecting,
    /// For the engine's own tests and benchmarks.
    #[doc(hidden)]
    pub reusing: Reusing,
    /// Time the render's parts, for [`crate::Outcome::profile`].
    pub profile: bool,
    /// What the render may use.
    pub limits: Limits,
    /// Stops the render from another thread.
    pub cancel: Option<Cancel>,
    /// What to note about each document of the output, for [`crate::Output::excerpt`]. Each is a path of map keys, as in
    /// `["metadata", "name"]`. The empty path stands for the document itself.
    pub excerpts: Vec<Vec<String>>,
    /// Note where each line of YAML output came from, for [`crate::Output::origins`].
    pub origins: bool,
}

impl Request {
    /// How many of its values come before a job's own: those up to the last values document.
    pub(crate) fn values_before_jobs(&self) -> usize {
        self.values.iter().rposition(Values::is_documents).map_or(0, |at| at + 1)
    }

    pub(crate) fn vm_limits(&self) -> ytt_vm::Limits<'_> {
        let (Limits { max_steps, max_memory, timeout }, default) = (self.limits, Limits::default());
        ytt_vm::Limits {
            max_steps: if max_steps == 0 { default.max_steps } else { max_steps },
            max_memory: if max_memory == 0 { default.max_memory } else { max_memory },
            timeout: timeout.filter(|timeout| !timeout.is_zero()),
            cancelled: self.cancel.as_ref().map(|cancel| &*cancel.0),
        }
    }
}

/// When a program makes a base render for later ones to reuse. No outcome may show it, so tests compare them.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reusing {
    #[default]
    WhenDue,
    AfterOneRender,
    Never,
}

/// What a render produces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// The documents and text files.
    #[default]
    Render,
    /// The final data values.
    InspectValues,
    /// The schema of the data values.
    InspectSchema(SchemaFormat),
    /// Nothing: runs the whole pipeline for its diagnostics, and takes unknown values.
    Check,
    /// A value, its history and the data values behind it: as text, or as data if the format is JSON.
    Explain(Query),
    /// The names of the tests in a file, a line each. It has the path that the file was given in [`File::for_tests`].
    ListTests(String),
    /// Runs a test. The output's files are the snapshots that it took, by their paths among the files of the tests.
    Test(Test),
}

/// What [`Task::Explain`] is asked about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// As in `spec.containers[0].image`, `spec.containers[*].image` or `spec.containers[name=app].image`, with `\.` for a
    /// dot inside a key. One such as `@app:db.host` is that of a private library's data value.
    pub path: String,
    /// Only documents with this `kind`.
    pub kind: Option<String>,
    /// Only documents with this `metadata.name`.
    pub name: Option<String>,
    /// The path is that of a data value, not of a value in the output.
    pub of_data_values: bool,
}

impl Query {
    /// Asks about `path` in every output document.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

/// The languages that a schema can be exported in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SchemaFormat {
    /// OpenAPI 3.0.
    OpenApi,
    /// JSON Schema 2020-12.
    JsonSchema,
    /// JSON Schema for one values file of several: nothing is required, and the file may be empty.
    JsonSchemaLayer,
}

/// How documents are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// With `---` between documents.
    #[default]
    Yaml,
    /// The same, for reading back as [`Values`]: a whole float keeps its `.0`, and a boolean such as `no` its spelling.
    ExactYaml,
    /// With sorted keys, and nothing between documents.
    Json,
    /// One document a line, with keys in source order.
    JsonLines,
    /// Each node with the line that it came from.
    Positions,
}

/// The most that one render may use. For each limit, zero stands for its default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Calls and loop turns, with builtins charged by size.
    pub max_steps: u64,
    /// Bytes, output included.
    pub max_memory: u64,
    /// Wall time. By default there is no limit.
    pub timeout: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_steps: 1_000_000_000, max_memory: 2 << 30, timeout: None }
    }
}

/// A switch that stops every render whose request holds a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub(crate) Arc<AtomicBool>);

impl Cancel {
    /// Stops those renders, and any that start later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Cancel::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl From<Arc<AtomicBool>> for Cancel {
    /// A switch that is thrown by setting the flag, as a signal handler can.
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
