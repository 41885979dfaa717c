//! One render, from its VM to its outcome.

use std::{ops::ControlFlow, sync::Arc};

use ytt_diagnostics::{Error, Interface, Problem, Result, Severity};
use ytt_vm::{Deadline, Vm, with_vm};
use ytt_yaml::Pos;

use crate::{
    api::{Diagnostic, Diagnostics, Outcome, Output, Request, Values},
    modules::regexp::RegexCache,
    pipeline::{self, Base, Bases, Log, Session},
    project::Project,
    report::Locator,
    weight, workspace,
};

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub project: &'a Arc<Project>,
    pub regexes: &'a Arc<RegexCache>,
    pub request: &'a Request,
    /// In the order that they apply.
    pub supplied: &'a [&'a Values],
}

struct Finished {
    outcome: Outcome,
    steps: u64,
    deadline: Deadline,
}

impl Job<'_> {
    pub fn render(self, bases: &Bases) -> Outcome {
        let (mut base, mut deadline) = (bases.find(self.request), None);
        let Finished { outcome, steps, deadline } = loop {
            match self.attempt(base.take(), deadline) {
                Ok(ControlFlow::Break(finished)) => break finished,
                Ok(ControlFlow::Continue(time_left)) => deadline = Some(time_left),
                Err(error) => return failure(unlocated(error, self.project.interface())),
            }
        };
        if outcome.output.is_some() {
            bases.count_render(self.request, self.regexes, steps, deadline);
        }
        weight::note_outcome(&outcome);
        outcome
    }

    /// With a base, it may find that the job has to be done again without one.
    fn attempt(self, base: Option<&Base>, deadline: Option<Deadline>) -> Result<ControlFlow<Finished, Deadline>> {
        let Self { project, regexes, request, supplied } = self;
        workspace::run(|arena| {
            let log = &Log::new(project);
            let session = Session { project, regexes, request, supplied, log };
            with_vm(arena, request.vm_limits(), |vm, _| {
                vm.set_collecting(request.collecting);
                deadline.inspect(|&deadline| vm.set_deadline(deadline));
                let result = with_limits_first(vm, project, pipeline::run(vm, &session, base));
                // Which error comes first, and how it is worded, may depend on the steps that were skipped.
                let stands =
                    |base: &Base| result.as_ref().map_or_else(Error::is_interruption, |_| base.was_enough_for(vm));
                if !base.is_none_or(stands) {
                    return ControlFlow::Continue(vm.deadline());
                }
                let outcome = self.outcome(vm, log, result);
                ControlFlow::Break(Finished { outcome, steps: vm.steps_taken(), deadline: vm.deadline() })
            })
        })
    }

    fn outcome(self, vm: &Vm<'_>, log: &Log, result: Result<Output>) -> Outcome {
        let mut problems = log.take_notes();
        let mut output = result.map_err(|error| problems.extend(error.into_problems())).ok();
        if self.request.warnings_as_errors {
            for warning in problems.iter_mut().filter(|problem| problem.severity == Severity::Warning) {
                (warning.severity, output) = (Severity::Error, None);
            }
        }
        let locator = || Locator::new(self.project, self.supplied);
        let diagnostics = locator().showing_values(self.request.show_values).diagnostics(problems);
        let profile = vm.take_timings().map(|timings| Box::new(locator().profile(timings)));
        Outcome { output, diagnostics, printed: vm.take_printed(), profile }
    }
}

/// Work that only words an error may drop a limit that it meets. The limit is still why the render ends.
fn with_limits_first<T>(vm: &Vm<'_>, project: &Project, result: Result<T>) -> Result<T> {
    let limit = match (vm.within_limits(), result) {
        (_, Err(limit)) if limit.is_fatal() => limit,
        (Err(limit), result) => limit.or_at(result.err().map_or(Pos::NONE, |error| error.first().pos)),
        (Ok(()), result) => return result,
    };
    let first_file = project.sources().next().map_or(Pos::NONE, |source| Pos { file: source.id(), line: 1 });
    Err(limit.or_at(vm.last_file()).or_at(first_file))
}

/// For an error that is in no file, such as one about a path or a mark.
pub(crate) fn unlocated(error: Error, interface: Interface) -> Diagnostics {
    let diagnostic = |problem: Problem| {
        let Problem { severity, kind, limit, message, hints, .. } = problem.worded_for(interface);
        Diagnostic { limit, hints, ..Diagnostic::new(severity, kind, message) }
    };
    Diagnostics(error.into_problems().into_iter().map(diagnostic).collect())
}

pub(crate) fn failure(diagnostics: Diagnostics) -> Outcome {
    Outcome { output: None, diagnostics, printed: Vec::new(), profile: None }
}
