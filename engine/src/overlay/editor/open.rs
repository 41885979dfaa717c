//! The editors of wide collections that stay open inside their parent's.
//!
//! Closing an editor copies its items into the arena. Keeping it open lets a thousand overlays copy a collection once and
//! not a thousand times. Until it is closed, the parent's item holds the value from before.

use ytt_vm::CountedMemory;
use ytt_yaml::Item;

use super::Editor;

#[derive(Default)]
pub(super) struct OpenChildren<'a, 'v> {
    /// It ends with the last slot that ever had one.
    by_slot: Vec<Option<Box<OpenChild<'a, 'v>>>>,
    /// The most items that closing any of them would copy.
    greatest_weight: usize,
}

pub(super) struct OpenChild<'a, 'v> {
    pub editor: Editor<'a, 'v>,
    /// How often a matcher has looked into it since the last edit.
    pub look_count: usize,
    /// Counts it against the memory limit.
    _memory: CountedMemory<'a>,
}

impl<'a, 'v> OpenChildren<'a, 'v> {
    pub fn slot_count(&self) -> usize {
        self.by_slot.len()
    }

    pub fn greatest_weight(&self) -> usize {
        self.greatest_weight
    }

    pub fn get(&self, slot: usize) -> Option<&Editor<'a, 'v>> {
        Some(&self.by_slot.get(slot)?.as_ref()?.editor)
    }

    #[inline]
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut OpenChild<'a, 'v>> {
        self.by_slot.get_mut(slot)?.as_deref_mut()
    }

    #[inline]
    pub fn take(&mut self, slot: usize) -> Option<Editor<'a, 'v>> {
        Some(self.by_slot.get_mut(slot)?.take()?.editor)
    }

    pub fn insert(&mut self, slot: usize, editor: Editor<'a, 'v>) {
        let size = size_of::<OpenChild>() + editor.items.slot_count() * size_of::<Item>();
        self.greatest_weight = self.greatest_weight.max(editor.weight());
        self.by_slot.resize_with(self.by_slot.len().max(slot + 1), || None);
        self.by_slot[slot] =
            Some(Box::new(OpenChild { _memory: editor.vm.count_memory_while_held(size), editor, look_count: 0 }));
    }

    /// Follows [`super::sequence::Sequence::compact`].
    pub fn compact(&mut self, former_slots: &[usize]) {
        if !self.by_slot.is_empty() {
            self.by_slot = former_slots.iter().map(|&slot| self.by_slot.get_mut(slot)?.take()).collect();
        }
    }
}
