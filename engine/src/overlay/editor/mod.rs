//! One collection of the left side, while the items of an overlay change it.
//!
//! Nodes are immutable, so an editor copies a collection's items, changes the copy, and makes a new node of it at the end.
//! Its parts keep many edits of one large collection linear in time:
//!
//! - [`sequence`] holds the items, each in a slot that it keeps whatever is inserted or removed.
//! - [`indexes`] lead from keys and patterns to slots, and [`search`] uses them to find what a matcher accepts.
//! - [`open`] holds the editors of wide children between one edit and the next.
//! - [`owners`] tracks the file of each document.

mod indexes;
mod open;
mod order;
mod owners;
mod search;
mod sequence;

use ytt_vm::{Result, Vm};
use ytt_yaml::{Item, Kind, Node};

use indexes::Indexes;
use open::OpenChildren;
pub(super) use order::Spot;
pub(super) use owners::Owners;
use sequence::Sequence;
pub(super) use sequence::Slots;

/// A collection with fewer items is cheaper to copy than to keep open, and cheaper to scan than to index.
const WIDE: usize = 32;

pub(super) struct Editor<'a, 'v> {
    vm: &'a Vm<'v>,
    pub kind: Kind,
    items: Sequence<'v>,
    indexes: Indexes<'v>,
    open: OpenChildren<'a, 'v>,
    /// Only the documents of a library have these.
    owners: Option<Owners>,
    /// Whether any item may be doubtful. Whoever adds one says so.
    pub has_doubt: bool,
    /// What was removed, if history is kept.
    pub removed: Vec<Item<'v>>,
    /// What was set or added, while a history wants to know.
    pub written: Option<Vec<Item<'v>>>,
}

impl<'a, 'v> Editor<'a, 'v> {
    /// `spare` is how many items may be added without moving the rest.
    pub fn new(vm: &'a Vm<'v>, kind: Kind, left: &[Item<'v>], spare: usize) -> Result<Self> {
        Ok(Self {
            vm,
            kind,
            items: Sequence::new(vm, left, spare, kind == Kind::Documents)?,
            indexes: Indexes::default(),
            open: OpenChildren::default(),
            owners: None,
            has_doubt: vm.expects_unknowns() && left.iter().any(|item| ytt_vm::doubt_of(item).is_some()),
            removed: Vec::new(),
            written: None,
        })
    }

    /// Lets the result share `left`, which this started from, so that adding to it in a loop takes linear memory.
    pub fn sharing(mut self, left: &'v [Item<'v>]) -> Self {
        self.items.share(left);
        self
    }

    /// Says which file each document belongs to.
    pub fn owned_by(self, owners: Owners) -> Self {
        Self { owners: Some(owners), ..self }
    }

    /// Names the file that takes an appended document if no file has had one.
    pub fn fall_back_on(&mut self, file: usize) {
        if let Some(owners) = &mut self.owners {
            owners.overlay_file = file;
        }
    }

    /// The items, and the file of each if they have owners.
    pub fn finish(mut self) -> (&'v [Item<'v>], Owners) {
        self.close_all();
        if !self.items.slots_are_indexes() {
            self.compact();
        }
        (self.items.finish(self.vm), self.owners.unwrap_or_default())
    }

    /// The finished map or array.
    pub fn into_node(self) -> Node<'v> {
        if self.kind == Kind::Map { Node::map(self.finish().0) } else { Node::array(self.finish().0) }
    }

    /// The collection as it is now, cut off where its JSON has surely filled `room` bytes. The editor stays open.
    pub fn abridged(&self, room: &mut isize) -> Result<Node<'v>> {
        let least_length = |node: Node<'_>| node.as_bytes().map_or(1, |text| text.len() as isize + 2);
        let mut items = Vec::new();
        for slot in self.slots() {
            if *room < 0 {
                break;
            }
            let mut item = self.get(slot);
            // A bracket or a comma comes before it.
            *room -= 1 + if self.kind == Kind::Map { least_length(item.key) } else { 0 };
            match self.open.get(slot) {
                Some(child) => item.value = child.abridged(room)?,
                None => *room -= least_length(item.value),
            }
            items.push(item);
        }
        let items = self.vm.slice(&items)?;
        Ok(if self.kind == Kind::Map { Node::map(items) } else { Node::array(items) })
    }

    /// The editor that was kept open for the item in `slot`.
    #[inline]
    pub fn take_open(&mut self, slot: usize) -> Option<Self> {
        self.open.take(slot)
    }

    /// The item in `slot`, unless an editor is open for it.
    #[inline]
    pub fn get_if_closed(&self, slot: usize) -> Option<Item<'v>> {
        self.open.get(slot).is_none().then(|| self.get(slot))
    }

    pub fn is_worth_keeping_open(&self) -> bool {
        self.weight() >= WIDE
    }

    /// About how many items closing it would copy.
    fn weight(&self) -> usize {
        self.items.slot_count() + self.open.greatest_weight()
    }

    /// Call [`Editor::set`] afterwards.
    pub fn keep_open(&mut self, slot: usize, editor: Self) {
        self.open.insert(slot, editor);
    }

    /// Brings the value of the item in `slot` up to date.
    #[inline]
    pub fn close(&mut self, slot: usize) {
        if let Some(editor) = self.open.take(slot) {
            self.items.set(slot, Item { value: editor.into_node(), ..self.items.get(slot) });
        }
    }

    #[inline]
    pub fn close_all(&mut self) {
        (0..self.open.slot_count()).for_each(|slot| self.close(slot));
    }

    /// The item, whose value is out of date while an editor is open for it.
    pub fn get(&self, slot: usize) -> Item<'v> {
        self.items.get(slot)
    }

    /// The slots of the items, in order.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.items.live_slots()
    }

    /// The items, in order.
    pub fn live(&self) -> impl Iterator<Item = &Item<'v>> {
        self.items.live_slots().map(|slot| &self.items.by_slot()[slot])
    }

    /// Makes ready for the next item of an overlay. Slots from before mean nothing afterwards.
    #[inline]
    pub fn prepare(&mut self) {
        if self.items.is_mostly_tombstones() {
            self.compact();
        }
        // As in the reference, a computed `{}` or `[]` document is only printed if no overlay ran after it was made.
        self.items.stop_keeping_empty(self.vm);
    }

    #[inline]
    pub fn set(&mut self, slot: usize, item: Item<'v>) -> Result<()> {
        self.note_written(item);
        self.items.set(slot, item);
        self.reindex(slot)
    }

    pub fn remove(&mut self, slot: usize) -> Result<()> {
        self.indexes.forget(self.items.by_slot(), slot);
        self.items.remove(self.vm, slot)
    }

    pub fn add(&mut self, item: Item<'v>, spot: Spot) -> Result<()> {
        if let Some(owners) = &mut self.owners {
            owners.add(spot);
        }
        self.note_written(item);
        let slot = self.items.add(self.vm, item, spot)?;
        self.reindex(slot)
    }

    #[inline]
    fn note_written(&mut self, item: Item<'v>) {
        if let Some(written) = &mut self.written {
            written.push(item);
        }
    }

    /// Gives each item its index as its slot.
    fn compact(&mut self) {
        let former_slots = self.items.compact();
        if let Some(owners) = &mut self.owners {
            owners.compact(&former_slots);
        }
        self.open.compact(&former_slots);
        self.indexes.clear();
    }
}
