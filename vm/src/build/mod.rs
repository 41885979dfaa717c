//! Building YAML and text, and crossing between values and nodes.

mod annotations;
mod convert;
mod keys;
mod nodes;
mod portable;
mod read;
mod text;
mod undecided;

pub(crate) use nodes::Builder;
pub use portable::Portable;
pub(crate) use portable::Portables;
pub use read::Maps;

use crate::Vm;

/// How much was being built, so that a failure can put that back, and a collection can skip it.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    items: usize,
    fragments: usize,
    text: usize,
}

impl Vm<'_> {
    #[inline]
    pub(crate) fn building_mark(&self) -> Mark {
        let builder = self.builder.borrow();
        Mark { items: builder.item_count(), fragments: builder.fragment_count(), text: self.text.borrow().len() }
    }

    #[cold]
    pub(crate) fn abandon_building(&self, mark: Mark) {
        while self.builder.borrow().fragment_count() > mark.fragments {
            self.discard_nodes();
        }
        self.text.borrow_mut().truncate(mark.text);
    }

    /// The memory in unfinished nodes and texts. A buffer that is being changed has been asked for already.
    pub(crate) fn bytes_being_built(&self) -> usize {
        self.builder.try_borrow().map_or(0, |builder| builder.bytes())
            + self.text.try_borrow().map_or(0, |text| text.len())
    }
}
