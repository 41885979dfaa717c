//! What a render notices on its way: warnings, deferred work, and which files it used.

use std::cell::{Cell, RefCell, RefMut};

use foldhash::{HashMap, HashSet};
use ytt_diagnostics::{Kind, Problem, Remedy};
use ytt_vm::Vm;

use super::reuse::CallSite;
use crate::project::{Project, SourceFile};

pub(crate) struct Log {
    notes: RefCell<Notes>,
    /// The data files that were asked for by name, each with whether it has been read.
    named_data: Vec<(usize, Cell<bool>)>,
    snapshots: RefCell<Vec<(String, Vec<u8>)>>,
    evaluation_counts: RefCell<HashMap<CallSite, usize>>,
}

/// Each problem once, however often its library is evaluated.
#[derive(Default)]
struct Notes {
    in_order: Vec<Problem>,
    seen: HashSet<Problem>,
}

impl Log {
    pub fn new(project: &Project) -> Self {
        let named_data = project.named_data.iter().map(|&index| (index, Cell::new(false))).collect();
        let (notes, snapshots, evaluation_counts) = Default::default();
        Self { notes, named_data, snapshots, evaluation_counts }
    }

    pub fn note(&self, problem: Problem) {
        let mut notes = self.notes.borrow_mut();
        if notes.seen.insert(Problem { trace: Vec::new(), ..problem.clone() }) {
            notes.in_order.push(problem);
        }
    }

    pub fn note_all(&self, problems: impl IntoIterator<Item = Problem>) {
        problems.into_iter().for_each(|problem| self.note(problem));
    }

    pub fn note_read(&self, vm: &Vm<'_>, source: &SourceFile) {
        if let Ok(at) = self.named_data.binary_search_by_key(&source.index, |(index, _)| *index) {
            vm.note_effect();
            self.named_data[at].1.set(true);
        }
    }

    /// Counts an evaluation of a library, and returns how many there were at that place before.
    pub(super) fn next_turn(&self, site: CallSite) -> usize {
        let mut counts = self.evaluation_counts.borrow_mut();
        *counts.entry(site).and_modify(|count| *count += 1).or_default()
    }

    pub fn warn_of_unread_files(&self, project: &Project) {
        for (index, _) in self.named_data.iter().filter(|(_, was_read)| !was_read.get()) {
            let source = project.source(*index);
            let (path, origin) = (&source.path, source.origin());
            let message = format!("{origin} was given as an input, but nothing rendered, loaded or read it");
            let problem =
                Problem::new(Kind::Input, message).warning().hint("only .yml, .yaml, .txt and .star files run");
            self.note(problem.remedy(Remedy::MarkAsYaml { path: path.to_string() }));
        }
    }

    pub fn take_notes(&self) -> Vec<Problem> {
        self.notes.take().in_order
    }

    /// The path and the text of each snapshot that a test has taken.
    pub fn snapshots(&self) -> RefMut<'_, Vec<(String, Vec<u8>)>> {
        self.snapshots.borrow_mut()
    }
}
