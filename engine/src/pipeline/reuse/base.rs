//! Making a base render, and keeping it with all that its records refer to.

use std::sync::Arc;

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};
use ytt_diagnostics::Result;
use ytt_vm::{Deadline, Vm, traced};
use ytt_yaml::write::{self, Memo};

use super::{
    ROOT, Reuse,
    journal::{Journal, Records},
};
use crate::{
    Request, Values,
    modules::regexp::RegexCache,
    pipeline::{Log, Session, output::Writer, root_library},
    project::Project,
};

/// The records and the output of a render with shared values only. It never changes.
pub(crate) struct Base {
    kept: Kept,
    /// The output, and where each collection is in it.
    text: Vec<u8>,
    memo: Memo,
    size: usize,
}

/// What the render borrows.
struct Inputs {
    project: Arc<Project>,
    /// It has the shared values.
    request: Request,
    regexes: Arc<RegexCache>,
    log: MutBorrow<Log>,
    arena: MutBorrow<Bump>,
}

self_cell!(
    struct Kept {
        owner: Inputs,
        #[covariant]
        dependent: Records,
    }
);

traced!(static Base);

impl Base {
    /// Fails only if it meets a limit. It recurses deeply, so it needs the engine's stack.
    pub(super) fn make(
        project: &Arc<Project>,
        regexes: &Arc<RegexCache>,
        request: Request,
        values_before_jobs: usize,
        deadline: Deadline,
    ) -> Result<Self> {
        let inputs = Inputs {
            project: Arc::clone(project),
            request,
            regexes: Arc::clone(regexes),
            log: MutBorrow::new(Log::new(project)),
            arena: MutBorrow::new(Bump::new()),
        };
        let (mut text, mut memo, mut size) = (Vec::new(), Memo::default(), 0);
        let kept = Kept::try_new(inputs, |Inputs { project, request, regexes, log, arena }| {
            #[allow(unsafe_code)]
            // SAFETY: this closure must do for any lifetime of the inputs, and makes just this one VM with it.
            let vm = &unsafe { Vm::new(arena.borrow_mut(), request.vm_limits()) };
            vm.set_deadline(deadline);
            vm.set_collecting(request.collecting);
            vm.make_portables();
            let supplied = vm.slice(&request.values.iter().collect::<Vec<&Values>>())?;
            let session = vm.alloc(Session { project, regexes, request, supplied, log: log.borrow_mut() });
            let journal = vm.alloc(Journal::new(values_before_jobs));
            let writer = Writer::new(vm, session, write::Reuse::Record(&mut memo));
            match root_library(vm, session, Reuse::Recording(journal, ROOT))
                .and_then(|root| writer.files(root.evaluate(vm)?))
            {
                Ok(output) => text = output.into_stream(),
                Err(error) if error.is_fatal() => return Err(error),
                Err(_) => memo = Memo::default(),
            }
            vm.within_limits()?;
            size = vm.arena().allocated_bytes();
            Ok(journal.finish(vm))
        })?;
        text.shrink_to_fit();
        size += kept.borrow_dependent().size() + text.len() + memo.size();
        Ok(Self { kept, text, memo, size })
    }

    pub(super) fn records(&self) -> &Records<'_> {
        self.kept.borrow_dependent()
    }

    pub(super) fn is_of(&self, project: &Arc<Project>) -> bool {
        Arc::ptr_eq(&self.kept.borrow_owner().project, project)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Makes `vm` ready for a job, and returns how the job's root library and its writer take part.
    pub(in crate::pipeline) fn lend_to<'v>(&'v self, vm: &Vm<'v>, job: &Request) -> (Reuse<'v>, write::Reuse<'v>) {
        vm.use_portables(&self.records().portables);
        let has_format = self.kept.borrow_owner().request.format == job.format;
        let bytes = if has_format { write::Reuse::Copy(&self.memo, &self.text) } else { write::Reuse::Nothing };
        (Reuse::Recalling(self, Some(ROOT)), bytes)
    }

    /// Whether a job that has succeeded in `vm` is sure to have given what it would without the base.
    pub fn was_enough_for(&self, vm: &Vm<'_>) -> bool {
        !(vm.may_have_changed_a_view() && self.records().has_files_to_recall())
    }
}
