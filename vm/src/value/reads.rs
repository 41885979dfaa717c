//! What templates do with the data values, for an engine that runs again only the files that read a changed one.

use std::{
    cell::{Cell, RefCell},
    ptr,
};

use foldhash::HashSet;
use ytt_yaml::{Item, Node};

use crate::{Vm, traced};

/// A part of a [view](Vm::view) that a template looked at, known by its address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Read {
    /// One item: a scalar, all of an array, or just the keys of a map.
    Item(usize),
    /// The items of a map at every depth, with their positions.
    Whole(usize),
    /// Something that is not in the view, which the engine notes itself.
    Other,
}

traced!(static Read);

impl Read {
    pub fn of_item(item: &Item<'_>) -> Self {
        Self::Item(ptr::from_ref(item).addr())
    }

    pub fn of_whole(items: &[Item<'_>]) -> Self {
        Self::Whole(items.as_ptr().addr())
    }
}

#[derive(Default)]
pub(crate) struct Views {
    is_noting_reads: Cell<bool>,
    reads: RefCell<HashSet<Read>>,
    /// Until this is set, every view still shows just the node that it was made from.
    pub may_have_changed: Cell<bool>,
}

impl Vm<'_> {
    /// Does `work`, and returns what it read. Work that this is a part of is not told of those reads.
    pub fn noting_reads<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Read>) {
        let (was_noting, outer) = (self.views.is_noting_reads.replace(true), self.views.reads.take());
        let result = work();
        self.views.is_noting_reads.set(was_noting);
        (result, self.views.reads.replace(outer).into_iter().collect())
    }

    /// Does `work`. If this is a part of work whose reads are noted, it also returns those of this part.
    pub fn also_noting_reads<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Read>) {
        if !self.is_noting_reads() {
            return (work(), Vec::new());
        }
        let (result, reads) = self.noting_reads(work);
        self.views.reads.borrow_mut().extend(&reads);
        (result, reads)
    }

    #[inline(always)]
    pub(crate) fn is_noting_reads(&self) -> bool {
        self.views.is_noting_reads.get()
    }

    #[inline(always)]
    pub fn note_read(&self, read: Read) {
        if self.is_noting_reads() {
            self.keep_read(read);
        }
    }

    /// The elements of a list are warned of when it is first read. In another render, this could be that first time.
    #[cold]
    pub(crate) fn note_read_of_item(&self, item: &Item<'_>) {
        if self.keep_read(Read::of_item(item)) && self.expects_ambiguous_values() && has_ambiguous_element(item.value) {
            self.note_effect();
        }
    }

    /// Returns whether it is new.
    #[cold]
    fn keep_read(&self, read: Read) -> bool {
        self.views.reads.borrow_mut().insert(read)
    }

    /// Whether a template has changed a list of a view, or tried to. That is how one file can affect the next.
    pub fn may_have_changed_a_view(&self) -> bool {
        self.views.may_have_changed.get()
    }
}

fn has_ambiguous_element(node: Node<'_>) -> bool {
    let Node::Array(items) = node else { return false };
    items.iter().any(|item| item.ambiguity().is_some() || has_ambiguous_element(item.value))
}
