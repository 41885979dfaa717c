//! What the libraries of one render have in common.

use std::sync::Arc;

use ytt_compiler::bytecode::Unit;
use ytt_diagnostics::Result;
use ytt_vm::{Vm, traced};
use ytt_yaml::FileId;

use super::{Baselines, Log};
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
    pub baselines: &'v Baselines,
    pub request: &'v Request,
    /// In the order that they apply. The index of each is its `FileId`.
    pub supplied: &'v [&'v Values],
    pub log: &'v Log,
}

traced!(struct Session<'v> { project, regexes, baselines, request, supplied, log });
traced!(static Baselines, Request, Values, Log);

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
        let compiled = source.compiled(vm, dialect)?;
        compiled.count_run();
        let unit = compiled.unit();
        self.log.note_all(unit.warnings.iter().cloned());
        Ok(unit)
    }
}
