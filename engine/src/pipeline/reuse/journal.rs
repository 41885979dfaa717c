//! What a base render records: a list while it runs, which the collector can see, and tables for jobs once it is done.

use std::{cell::Cell, iter::successors};

use foldhash::HashMap;
use ytt_vm::{Holder, Portable, Vm, traced};
use ytt_yaml::{FileId, Item, Node, Pos};

use super::{
    files::FileRun,
    rewrites::{RewriteKey, Rewritten},
    values::SharedStart,
};
use crate::{contents::Dialect, project::DirectoryId};

/// Pairs an evaluation in a job with one in the base. Any pairing is right; a good one has few values that differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct EvaluationKey {
    pub site: CallSite,
    /// How often the library was evaluated there before.
    pub turn: usize,
}

/// Where a library is evaluated, with all its options.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::pipeline) struct CallSite {
    pub(super) root: DirectoryId,
    pub(super) dialect: Dialect,
    pub(super) skip_validation: bool,
    pub(super) call: Pos,
    /// The evaluation in the base that the caller is a part of.
    pub(super) outer: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Record<'v> {
    Began(EvaluationKey),
    Start(SharedStart<'v>),
    Validated(Item<'v>),
    Values { values: Node<'v>, has_addressed: bool },
    File(FileRun<'v>),
    NoMistakes,
    Rewritten(Rewritten<'v>),
}

pub(in crate::pipeline) struct Journal<'v> {
    newest: Holder<Option<&'v Entry<'v>>>,
    evaluation_count: Cell<usize>,
    /// How many of the supplied values come before a job's own.
    pub(super) values_before_jobs: usize,
}

struct Entry<'v> {
    evaluation: usize,
    record: Record<'v>,
    older: Option<&'v Entry<'v>>,
}

traced!(static EvaluationKey);
traced!(enum Record<'v> {
    Began(key), Start(start), Validated(values), Values { values, has_addressed }, File(run), NoMistakes, Rewritten(it),
});
traced!(struct Journal<'v> { newest, evaluation_count, values_before_jobs });
traced!(struct Entry<'v> { evaluation, record, older });

pub(super) struct Records<'v> {
    pub evaluations: Vec<Evaluation<'v>>,
    evaluation_by_key: HashMap<EvaluationKey, usize>,
    pub rewrites: HashMap<RewriteKey, Rewritten<'v>>,
    pub portables: Vec<Portable<'v>>,
}

/// One evaluation of one library. What is missing failed, or cannot be left out.
#[derive(Default)]
pub(super) struct Evaluation<'v> {
    pub start: Option<SharedStart<'v>>,
    /// The data values that passed validation.
    pub validated: Option<Item<'v>>,
    /// What the templates saw.
    pub values: Option<Node<'v>>,
    /// Some values were addressed to libraries within this one.
    pub has_addressed: bool,
    pub files: HashMap<FileId, FileRun<'v>>,
    /// No file's documents were warned of.
    pub has_no_mistakes: bool,
}

impl<'v> Journal<'v> {
    pub(super) fn new(values_before_jobs: usize) -> Self {
        Self { newest: Holder::new(None), evaluation_count: Cell::new(0), values_before_jobs }
    }

    /// Returns its number.
    pub(super) fn begin_evaluation(&'v self, vm: &Vm<'v>, key: EvaluationKey) -> usize {
        let number = self.evaluation_count.replace(self.evaluation_count.get() + 1);
        self.add(vm, number, Record::Began(key));
        number
    }

    pub(super) fn add(&'v self, vm: &Vm<'v>, evaluation: usize, record: Record<'v>) {
        self.newest.set(vm, Some(vm.alloc(Entry { evaluation, record, older: self.newest.get() })));
    }

    pub(super) fn finish(&self, vm: &Vm<'v>) -> Records<'v> {
        let mut records = Records {
            evaluations: (0..self.evaluation_count.get()).map(|_| Evaluation::default()).collect(),
            evaluation_by_key: HashMap::default(),
            rewrites: HashMap::default(),
            portables: vm.take_portables(),
        };
        for entry in successors(self.newest.get(), |entry| entry.older) {
            let evaluation = &mut records.evaluations[entry.evaluation];
            match entry.record {
                Record::Began(key) => _ = records.evaluation_by_key.insert(key, entry.evaluation),
                Record::Start(start) => evaluation.start = Some(start),
                Record::Validated(values) => evaluation.validated = Some(values),
                // A file that changes a list does so for those after it, so no file's result depends on its reads alone.
                Record::Values { .. } if vm.may_have_changed_a_view() => {}
                Record::Values { values, has_addressed } => {
                    (evaluation.values, evaluation.has_addressed) = (Some(values), has_addressed);
                }
                Record::File(run) => _ = evaluation.files.insert(run.unit.file, run),
                Record::NoMistakes => evaluation.has_no_mistakes = true,
                Record::Rewritten(rewritten) => _ = records.rewrites.insert(rewritten.key(), rewritten),
            }
        }
        records
    }
}

impl Records<'_> {
    /// A job's loop may have more turns than the base's. Those are paired with its first.
    pub fn find_evaluation(&self, key: EvaluationKey) -> Option<usize> {
        let find = |turn| self.evaluation_by_key.get(&EvaluationKey { turn, ..key }).copied();
        find(key.turn).or_else(|| find(0))
    }

    /// Whether a job could leave out the run of any file.
    pub fn has_files_to_recall(&self) -> bool {
        self.evaluations.iter().any(|evaluation| evaluation.values.is_some())
    }

    /// About how many bytes the tables take.
    pub fn size(&self) -> usize {
        let files: usize = self.evaluations.iter().map(|evaluation| evaluation.files.capacity()).sum();
        size_of_val(&*self.evaluations)
            + files * size_of::<FileRun>()
            + self.rewrites.capacity() * size_of::<(RewriteKey, Rewritten)>()
            + size_of_val(&*self.portables)
    }
}
