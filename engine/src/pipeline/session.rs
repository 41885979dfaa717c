//! What the libraries of one render have in common.

use std::sync::Arc;

use ytt_compiler::bytecode::Unit;
use ytt_diagnostics::{Problem, Result};
use ytt_vm::{Vm, traced};
use ytt_yaml::FileId;

use super::Log;
use crate::{
    Request, Task, Values,
    contents::Dialect,
    explain::Subject,
    modules::regexp::RegexCache,
    project::{Project, SourceFile},
};

#[derive(Clone, Copy)]
pub(crate) struct Session<'v> {
    pub project: &'v Arc<Project>,
    pub regexes: &'v RegexCache,
    pub request: &'v Request,
    /// In the order that they apply. The index of each is its `FileId`.
    pub supplied: &'v [&'v Values],
    pub log: &'v Log,
}

traced!(struct Session<'v> { project, regexes, request, supplied, log });
traced!(static Request, Values, Log);

impl<'v> Session<'v> {
    pub fn explained(&self) -> Option<Subject> {
        if let Task::Explain(query) = &self.request.task { Some(Subject::of(query, self.request.format)) } else { None }
    }

    pub fn is_check(&self) -> bool {
        matches!(self.request.task, Task::Check)
    }

    /// How messages name a file, or supplied values.
    pub fn name_of(&self, file: FileId) -> &'v str {
        if file.is_supplied() {
            &self.supplied[file.index()].origin
        } else {
            self.project.source_of(file).map_or("", SourceFile::origin)
        }
    }

    /// As `-o pos` names an input.
    pub fn name_in_positions(&self, file: FileId) -> String {
        if file.is_supplied() {
            self.supplied[file.index()].name_in_positions()
        } else {
            self.project.source_of(file).map(|source| source.path.to_string()).unwrap_or_default()
        }
    }

    /// The bytecode of a file that is about to run.
    pub fn unit(&self, vm: &Vm<'v>, source: &'v SourceFile, dialect: Dialect) -> Result<&'v Unit<'v>> {
        let unit = source.compiled(vm, dialect)?.unit();
        unit.warnings.iter().for_each(|warning| self.warn(vm, warning.clone()));
        Ok(unit)
    }

    /// For a warning that comes while files run, which a render that skipped them would miss.
    pub fn warn(&self, vm: &Vm<'v>, warning: Problem) {
        vm.note_effect();
        self.log.note(warning);
    }
}
