//! One job, whether a fleet, a values file or a request describes it.

use std::{
    borrow::Cow,
    path::Path,
    sync::{Arc, OnceLock},
    time::Duration,
};

use ytt_engine::{
    Diagnostic, Diagnostics, File, Key, Limit, Location, Outcome, Output, Program, Renderer, Request, Values,
};

use crate::inputs::{Group, SharedValues};

/// What a job adds to the batch's own files, values and limits.
#[derive(Default)]
pub struct Job {
    pub project: Option<Arc<Project>>,
    /// Files that came with the job itself.
    pub sources: Vec<File>,
    /// In order. They go after the last `--data-values-file`.
    pub values: Vec<SharedValues>,
    /// The line of the fleet that values named [`WRITTEN_VALUES`] come from.
    pub values_location: Option<Location>,
    pub unknown: Vec<Key>,
    /// It can only shorten `--timeout`.
    pub timeout: Option<Duration>,
}

/// Stands for a job's own `values` in messages, until it is replaced by their line. No path is like it.
pub const WRITTEN_VALUES: &str = "<the job's values>";

/// Files and marks that any number of jobs have in common, and so share a program for.
#[derive(Default)]
pub struct Project {
    groups: Vec<Group>,
    marks: Vec<String>,
    program: OnceLock<Result<Program, Diagnostics>>,
}

/// What a job gave.
#[derive(Default)]
pub struct Rendered {
    /// `None` if it failed.
    pub output: Option<Output>,
    pub diagnostics: Diagnostics,
    pub printed: Vec<u8>,
}

impl Job {
    pub fn render(&self, renderer: &Renderer) -> Rendered {
        match self.try_render(renderer.program(), renderer.request()) {
            Ok(Outcome { output, mut diagnostics, printed, .. }) => {
                diagnostics.0.iter_mut().for_each(|diagnostic| self.locate_values(diagnostic));
                Rendered { output, diagnostics, printed }
            }
            Err(diagnostics) => diagnostics.into(),
        }
    }

    /// Where one of the job's own files is on disk. They are counted from 0.
    pub fn path_of(&self, index: usize) -> Option<&Path> {
        self.project.as_ref()?.groups.iter().flat_map(|group| group.iter()).nth(index)?.0.as_deref()
    }

    fn try_render(&self, base: &Program, request: &Request) -> Result<Outcome, Diagnostics> {
        let program = self.project.as_ref().map_or(Ok(base), |project| project.program(base))?;
        let values = self.values.iter().map(SharedValues::get).collect::<Result<Vec<_>, _>>()?;
        let mut request = Cow::Borrowed(request);
        if !self.sources.is_empty() || !self.unknown.is_empty() || self.timeout.is_some() {
            let request = request.to_mut();
            request.files.extend_from_slice(&self.sources);
            request.values.extend(self.unknown.iter().cloned().map(Values::unknown));
            request.limits.timeout = [request.limits.timeout, self.timeout].into_iter().flatten().min();
        }
        let mut outcome = program.render_with(&request, &values);
        if self.timeout.is_some() && self.timeout == request.limits.timeout {
            for diagnostic in outcome.diagnostics.0.iter_mut().filter(|it| it.limit == Some(Limit::Time)) {
                diagnostic.hints = vec!["if that much is meant, raise the request's timeout".to_owned()];
            }
        }
        Ok(outcome)
    }

    fn locate_values(&self, diagnostic: &mut Diagnostic) {
        let details = diagnostic.details.iter_mut().map(|detail| &mut detail.location);
        let steps = diagnostic.trace.iter_mut().map(|step| &mut step.location);
        for location in details.chain(steps).chain([&mut diagnostic.location]) {
            if location.as_ref().is_some_and(|location| location.file == WRITTEN_VALUES) {
                location.clone_from(&self.values_location);
            }
        }
    }
}

impl Project {
    pub fn new(groups: Vec<Group>, marks: Vec<String>) -> Self {
        Self { groups, marks, program: OnceLock::new() }
    }

    fn program(&self, base: &Program) -> Result<&Program, Diagnostics> {
        let files = || self.groups.iter().flat_map(|group| group.iter()).map(|(_, file)| file.clone()).collect();
        self.program.get_or_init(|| base.with_files(files(), &self.marks)).as_ref().map_err(Clone::clone)
    }
}

impl Rendered {
    /// Fails the job after all.
    pub fn fail(&mut self, errors: Diagnostics) {
        self.output = None;
        self.diagnostics.0.extend(errors.0);
    }
}

impl From<Diagnostics> for Rendered {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { diagnostics, ..Self::default() }
    }
}
