//! A compiled project.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;
use ytt_compiler::Vocabulary;
use ytt_diagnostics::{Result, printable};
use ytt_vm::{Vm, with_vm};
use ytt_yaml::{FileId, read};

use crate::{
    api::{Diagnostics, File, Options, Outcome, Request, Values},
    modules::regexp::RegexCache,
    overlay,
    pipeline::{self, Bases},
    project::{DirectoryId, Project},
    render::{Job, failure, unlocated},
    report::Locator,
    schema, workspace,
};

/// A project, ready to render any number of times from any number of threads.
pub struct Program {
    project: Arc<Project>,
    /// See [`Program::with_values`].
    values: Vec<Values>,
    bases: Bases,
    /// A program shares it with all that are derived from it.
    regexes: Arc<RegexCache>,
}

impl Program {
    /// [`Program::compile_ahead`] stops once it has used this many bytes, and leaves the rest to renders.
    pub const MOST_MEMORY_AHEAD: u64 = 256 << 20;

    /// Compiles every template and module outside private libraries, and reports what is wrong with them.
    /// The order of `files` is that of output, overlays and values.
    pub fn compile(files: Vec<File>, options: &Options) -> Result<Self, Diagnostics> {
        Self::new(files, options)?.compiled()
    }

    /// As [`Program::compile`], but leaves each file, and its errors, to the first render that needs it.
    pub fn new(files: Vec<File>, options: &Options) -> Result<Self, Diagnostics> {
        let project =
            Project::new(files, options, vocabulary()).map_err(|error| unlocated(error, options.interface))?;
        let project = Arc::new(project);
        Ok(Self { bases: Bases::new(&project), project, values: Vec::new(), regexes: Arc::default() })
    }

    /// A program with this one's files and options, and then `files`, as if each were one more `-f`.
    ///
    /// It shares all that this one has compiled or will compile, so it costs only the new files, and those are left to
    /// the first render as in [`Program::new`]. This program's marks apply to them too. `marks` come after those, and
    /// apply to all the files.
    pub fn with_files(&self, files: Vec<File>, marks: &[String]) -> Result<Self, Diagnostics> {
        self.derived(self.project.with_files(files, marks))
    }

    /// As [`Program::with_files`], but a file whose path this program has takes the place and the marks of that file.
    pub fn with_replacements(&self, files: Vec<File>) -> Result<Self, Diagnostics> {
        self.derived(self.project.with_replacements(files))
    }

    /// A program that applies `values` in every render, after any that this one has and before those of the request.
    ///
    /// Bind what many renders have in common. Each then costs only what its own values change. Nothing is parsed or
    /// checked before a render, and the programs that are derived from this one have the values too.
    pub fn with_values(&self, values: Vec<Values>) -> Self {
        let values = [self.values.clone(), values].concat();
        Self { values: values.clone(), ..self.expecting(values.len(), values) }
    }

    /// This program, for renders that all have the values of `request`.
    pub(crate) fn for_jobs_of(&self, request: &Request) -> Self {
        self.expecting(self.values.len() + request.values_before_jobs(), [&*self.values, &request.values].concat())
    }

    fn expecting(&self, values_before_jobs: usize, shared: Vec<Values>) -> Self {
        Self {
            project: Arc::clone(&self.project),
            values: self.values.clone(),
            bases: self.bases.for_values(shared, values_before_jobs),
            regexes: Arc::clone(&self.regexes),
        }
    }

    fn derived(&self, project: Result<Project>) -> Result<Self, Diagnostics> {
        let project =
            project.and_then(Project::compacted).map_err(|error| unlocated(error, self.project.interface()))?;
        let (project, values, regexes) = (Arc::new(project), self.values.clone(), Arc::clone(&self.regexes));
        Ok(Self { bases: self.bases.for_project(&project), project, values, regexes })
    }

    /// Compiles the templates and modules that were left to the first render, as [`Program::compile`] does.
    pub fn compiled(self) -> Result<Self, Diagnostics> {
        self.on_engine_stack(|vm| self.project.compile_templates(vm))?;
        Ok(self)
    }

    /// Compiles the files that no render has reached yet, those of private libraries too. Call it on a second thread to
    /// make the first render sooner. It reports nothing: an error waits for a render that needs the file.
    pub fn compile_ahead(&self) {
        let limits = ytt_vm::Limits { max_memory: Self::MOST_MEMORY_AHEAD, ..ytt_vm::Limits::NONE };
        let _ = workspace::run(|arena| with_vm(arena, limits, |vm, _| self.project.compile_ahead(vm)));
    }

    /// The paths of the files outside private libraries, after marks.
    pub fn paths(&self) -> Vec<&str> {
        let mut sources = self.project.files_below(DirectoryId::ROOT);
        sources.sort_unstable_by_key(|source| source.index);
        sources.into_iter().map(|source| &*source.path).collect()
    }

    /// The bytecode of every file compiled so far.
    pub fn disassemble(&self) -> String {
        let listing = |_: &Vm<'_>| {
            let mut text = String::new();
            for source in self.project.sources() {
                text.extend(source.disassemble().map(|code| format!("### {}\n{code}", source.path)));
            }
            Ok(printable(&text))
        };
        self.on_engine_stack(listing).unwrap_or_default()
    }

    /// Does what `request` asks. Nothing of one render shows in another.
    pub fn render(&self, request: &Request) -> Outcome {
        self.render_with(request, &[])
    }

    /// As [`Program::render`], with `more` values after the request's last values document.
    pub fn render_with(&self, request: &Request, more: &[Values]) -> Outcome {
        let (before, after) = request.values.split_at(request.values_before_jobs());
        let supplied: SmallVec<[_; 8]> = self.values.iter().chain(before).chain(more).chain(after).collect();
        let render =
            |project| Job { project, regexes: &self.regexes, request, supplied: &supplied }.render(&self.bases);
        if request.files.is_empty() && request.marks.is_empty() {
            return render(&self.project);
        }
        match self.project.with_files(request.files.clone(), &request.marks).map(Arc::new) {
            Ok(ref project) => render(project),
            Err(error) => failure(unlocated(error, self.project.interface())),
        }
    }

    /// Does work that may read or compile files, which recurses deeply.
    fn on_engine_stack<T>(&self, work: impl FnOnce(&Vm<'_>) -> Result<T>) -> Result<T, Diagnostics> {
        let result =
            workspace::run(|arena| with_vm(arena, ytt_vm::Limits::NONE, |vm, _| work(vm))).and_then(|result| result);
        result.map_err(|error| Locator::new(&self.project, &[]).diagnostics(error.into_problems()))
    }
}

/// Lays a YAML file out as `ytt fmt` does. Only its layout changes. `path` names it in errors.
pub fn format(path: &str, content: &[u8], strict: bool) -> Result<String, Diagnostics> {
    let options = read::Options { file: FileId::default(), strict };
    let formatted = workspace::run(|_| Ok(ytt_yaml::format(&read::decode(content, options.file)?, options)?));
    formatted.flatten().or_else(|error| {
        // Only a message needs a copy of the file.
        let program = Program::new(vec![File::new(path, content).with_exact_path()], &Options::default())?;
        let file = program.project.source(0).id();
        program.on_engine_stack(|_| Err(error.edit(|problem| problem.pos.file = file)))
    })
}

/// The builtins, annotations and modules that the engine compiles with, for a tool that calls the compiler itself.
#[doc(hidden)]
pub fn vocabulary() -> Vocabulary {
    static ANNOTATIONS: LazyLock<Vec<&str>> =
        LazyLock::new(|| [pipeline::ANNOTATIONS, overlay::ANNOTATIONS, schema::ANNOTATIONS].concat());
    static MODULES: LazyLock<Vec<&str>> = LazyLock::new(|| pipeline::module_names().collect());
    ytt_vm::vocabulary(&ANNOTATIONS, &MODULES)
}
