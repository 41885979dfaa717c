//! Reusing a base render, so that a job costs only what its values change.
//!
//! A program that is rendered often makes one **base render**, with the values that all its jobs share. The base records
//! the steps of its pipeline, each with what it depended on. A job goes through the same pipeline, and before each step
//! asks whether the base has taken it with the same inputs.
//!
//! | Step | It is the same if | File |
//! | --- | --- | --- |
//! | Merging the schema, a library's own values and the shared ones | The job has the same files and shared values | `values.rs` |
//! | Validating a value | It is the very node that passed in the base | `values.rs` |
//! | Running a file | No data value that it read has changed | `files.rs`, `changes.rs` |
//! | Merging an overlay into a document, or another rewrite of one | Both are the base's | `rewrites.rs` |
//! | Writing a map or an array | It is the base's | `ytt_yaml::write::Memo` |
//!
//! Later steps know the base's nodes by their addresses. So when a file does run again, each map or array in it that came
//! out the same is swapped for the base's (`sharing.rs`).
//!
//! Three rules keep all this invisible:
//!
//! - A step that did more than give a result is not recorded: one that printed, warned or failed, or whose result holds a
//!   function with state.
//! - Jobs only read the base, and no job's values go into it.
//! - A job that fails, or that changes a list among the data values, is rendered again without the base.

mod base;
mod changes;
mod compare;
mod files;
mod journal;
mod rewrites;
mod sharing;
mod slot;
mod values;

use ytt_vm::{Error, Vm, traced};
use ytt_yaml::Pos;

pub(crate) use base::Base;
pub(super) use files::{FileRunner, Ran};
pub(super) use journal::CallSite;
use journal::{Evaluation, EvaluationKey, Journal, Record};
pub(super) use rewrites::Rewrite;
pub(crate) use slot::Bases;
pub(super) use values::Start;

use super::library::Library;
use crate::project::DirectoryId;

/// The number of the root library's evaluation.
const ROOT: usize = 0;

/// The part that one evaluation of a library has in reuse. Each number is that of an evaluation in the base.
#[derive(Clone, Copy)]
pub(super) enum Reuse<'v> {
    None,
    Recording(&'v Journal<'v>, usize),
    Recalling(&'v Base, Option<usize>),
}

traced!(
    enum Reuse<'v> {
        None,
        Recording(journal, evaluation),
        Recalling(base, evaluation),
    }
);

impl<'v> Library<'v> {
    /// The library, as it is evaluated at `call`. There, it takes part in the reuse that `outer` is a part of.
    pub fn evaluated_at(self, vm: &Vm<'v>, call: Pos, outer: Reuse<'v>) -> Self {
        let Self { root, dialect, skip_validation, .. } = self;
        let key = |outer| {
            let site = CallSite { root, dialect, skip_validation, call, outer };
            EvaluationKey { site, turn: if root == DirectoryId::ROOT { 0 } else { self.session.log.next_turn(site) } }
        };
        let reuse = match outer {
            Reuse::None | Reuse::Recalling(_, None) => outer,
            Reuse::Recording(journal, outer) => Reuse::Recording(journal, journal.begin_evaluation(vm, key(outer))),
            Reuse::Recalling(base, Some(outer)) => Reuse::Recalling(base, base.records().find_evaluation(key(outer))),
        };
        Self { reuse, ..self }
    }

    /// Whether to go on as if `error` had not happened.
    pub fn overlooks(&self, error: &Error) -> bool {
        self.reuse.is_root_of_a_base() && !error.is_fatal()
    }

    /// What the base made of this library, if it has the same files.
    fn recorded(&self) -> Option<&'v Evaluation<'v>> {
        let Reuse::Recalling(base, _) = self.reuse else { return None };
        self.reuse.evaluation().filter(|_| base.is_of(self.session.project))
    }
}

impl<'v> Reuse<'v> {
    /// The root of a base render goes on after a failure. The shared values alone may well lack one that every job gives,
    /// and the steps that succeed are good all the same.
    fn is_root_of_a_base(self) -> bool {
        matches!(self, Self::Recording(_, ROOT))
    }

    fn evaluation(self) -> Option<&'v Evaluation<'v>> {
        let Self::Recalling(base, Some(number)) = self else { return None };
        Some(&base.records().evaluations[number])
    }

    fn record(self, vm: &Vm<'v>, record: Record<'v>) {
        if let Self::Recording(journal, evaluation) = self {
            journal.add(vm, evaluation, record);
        }
    }
}

/// Where a step began, to tell afterwards what it cost and whether it did more than give a result.
#[derive(Clone, Copy)]
struct Watch {
    effects: u64,
    steps: u64,
}

impl Watch {
    fn start(vm: &Vm<'_>) -> Self {
        Self { effects: vm.effect_count(), steps: vm.steps_taken() }
    }

    /// The cost of the step, unless it cannot be left out.
    fn finish(self, vm: &Vm<'_>) -> Option<Cost> {
        (vm.effect_count() == self.effects).then(|| Cost(vm.steps_taken() - self.steps))
    }
}

/// The steps that a part of the base took. A job that leaves it out is charged them, so a limit means the same.
#[derive(Clone, Copy)]
struct Cost(u64);

traced!(static Cost);

impl Cost {
    /// Returns whether the job could pay. If not, it does the work, and so meets its limit at the right line.
    fn pay(self, vm: &Vm<'_>) -> bool {
        self.0 < vm.steps_left() && usize::try_from(self.0).is_ok_and(|steps| vm.charge(steps).is_ok())
    }
}
