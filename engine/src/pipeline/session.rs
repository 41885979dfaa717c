//! What the libraries of one render have in common.

use std::cell::{Cell, RefCell};

use foldhash::HashSet;
use ytt_compiler::{
    bytecode::Unit,
    diagnostic::{Kind, Problem, Result},
};
use ytt_yaml::FileId;

use crate::{
    Request, Task, Values,
    modules::regexp::RegexCache,
    project::{Dialect, Project, Source},
};

/// What a program keeps between renders. None of it depends on data values.
#[derive(Default)]
pub(crate) struct Shared {
    pub regexes: RegexCache,
}

pub(crate) struct Session<'v> {
    pub project: &'v Project,
    pub shared: &'v Shared,
    pub request: &'v Request,
    /// In the order that they apply. The index of each is its `FileId`.
    pub supplied: Vec<&'v Values>,
    notes: RefCell<Notes>,
    /// Whether each file has run or been read.
    used: Vec<Cell<bool>>,
}

/// Warnings and deferred work, each once however often its library is evaluated.
#[derive(Default)]
struct Notes {
    in_order: Vec<Problem>,
    seen: HashSet<Problem>,
}

impl<'v> Session<'v> {
    pub fn new(project: &'v Project, shared: &'v Shared, request: &'v Request, more: &'v [Values]) -> Self {
        let after_documents = request.values.iter().rposition(Values::is_documents).map_or(0, |at| at + 1);
        let (before, after) = request.values.split_at(after_documents);
        let supplied = before.iter().chain(more).chain(after).collect();
        Self {
            project,
            shared,
            request,
            supplied,
            notes: RefCell::default(),
            used: vec![Cell::new(false); project.sources.len()],
        }
    }

    pub fn keeps_history(&self) -> bool {
        matches!(self.request.task, Task::Explain(_))
    }

    /// The path of a file, or the origin of supplied values.
    pub fn name_of(&self, file: FileId) -> &'v str {
        if file.is_supplied() { &self.supplied[file.index()].origin } else { &self.project.sources[file.index()].path }
    }

    /// As `-o pos` names an input.
    pub fn name_in_positions(&self, file: FileId) -> String {
        let name = self.name_of(file);
        match name.strip_prefix("--").and_then(|flag| flag.split(' ').next()) {
            _ if !file.is_supplied() => name.to_owned(),
            _ if self.supplied[file.index()].is_documents() => name.rsplit('/').next().unwrap_or(name).to_owned(),
            Some(flag) => format!("({flag} arg)"),
            None => name.to_owned(),
        }
    }

    /// The bytecode of a file that is about to run.
    pub fn unit(&self, source: &'v Source, dialect: Dialect) -> Result<&'v Unit<'v>> {
        let unit = source.unit(dialect)?;
        if !self.mark_used(source) {
            unit.warnings.iter().for_each(|warning| self.note(warning.clone()));
        }
        Ok(unit)
    }

    /// Returns whether it was used before.
    pub fn mark_used(&self, source: &Source) -> bool {
        self.used[source.id.index()].replace(true)
    }

    pub fn note(&self, problem: Problem) {
        let notes = &mut *self.notes.borrow_mut();
        if notes.seen.insert(Problem { trace: Vec::new(), ..problem.clone() }) {
            notes.in_order.push(problem);
        }
    }

    pub fn take_notes(&self) -> Vec<Problem> {
        self.notes.take().in_order
    }

    pub fn warn_of_unused_files(&self) {
        let is_unused = |source: &&Source| {
            source.is_named && source.class.language.is_none() && !self.used[source.id.index()].get()
        };
        for source in self.project.sources.iter().filter(is_unused) {
            let path = &source.path;
            let problem = Problem::new(
                Kind::Input,
                format!("{path} was given as an input, but nothing rendered, loaded or read it"),
            );
            let hint = format!(
                "only .yml, .yaml, .txt and .star files run; to render it as YAML, add --file-mark '{path}:type=yaml-plain'"
            );
            self.note(problem.warning().hint(hint));
        }
    }
}
