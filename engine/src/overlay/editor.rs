//! One collection of the left side, while the items of an overlay change it.
//!
//! A removed item stays as a gap until an index has to be exact, so that keys and lookups need not be found again.
//!
//! The editor of a wide collection stays open inside those above it, so that a thousand overlays copy it once and not a
//! thousand times. Until it is closed, its item holds the value from before.

use smallvec::SmallVec;
use ytt_vm::{Result, Vm};
use ytt_yaml::{Item, KeyIndex, Kind, Meta, Node, Pos};

use super::{
    lookup::Lookups,
    matcher::{Candidate, Matcher},
};

pub(super) type Places = SmallVec<[usize; 4]>;

/// Equal to no key, not even itself.
const GAP: Item<'static> = Item::entry(Node::Float(f64::NAN), Node::Null, Pos { line: u32::MAX, ..Pos::NONE });

/// A narrower collection is cheaper to copy than to keep open.
const WIDE: usize = 32;
const MOST_OPEN: usize = 8;

pub(super) struct Editor<'a, 'v> {
    vm: &'a Vm<'v>,
    pub kind: Kind,
    items: Vec<Item<'v>>,
    /// What a wide collection started as, for as long as items were only added after those.
    unchanged: Option<&'v [Item<'v>]>,
    /// The file of each document, if these are a library's.
    owners: Option<Vec<usize>>,
    /// The file that takes a document when there is no other.
    fallback_owner: usize,
    gaps: usize,
    keys: KeyIndex,
    /// How often keys were searched. A map is scanned until an index would pay.
    key_searches: usize,
    lookups: Lookups<'v>,
    has_kept_empty: bool,
    /// The editors that are open for items of this one, by place, with the last used at the end.
    open: Vec<(usize, Self)>,
    /// What was removed, if history is kept.
    pub removed: Vec<Item<'v>>,
}

impl<'a, 'v> Editor<'a, 'v> {
    /// `spare` is how many items may be added without moving the rest.
    pub fn new(vm: &'a Vm<'v>, kind: Kind, left: &[Item<'v>], spare: usize) -> Result<Self> {
        vm.reserve((left.len() + spare) * size_of::<Item>())?;
        let mut items = Vec::with_capacity(left.len() + spare);
        items.extend_from_slice(left);
        let (keys, lookups, open, removed) = Default::default();
        let has_kept_empty = kind == Kind::Documents;
        Ok(Self {
            vm,
            kind,
            items,
            unchanged: None,
            owners: None,
            fallback_owner: 0,
            gaps: 0,
            keys,
            key_searches: 0,
            lookups,
            has_kept_empty,
            open,
            removed,
        })
    }

    /// Lets the result share `left`, which this started from, so that adding to it in a loop takes linear memory.
    pub fn sharing(self, left: &'v [Item<'v>]) -> Self {
        Self { unchanged: Some(left).filter(|left| left.len() >= WIDE), ..self }
    }

    pub fn owned_by(self, owners: Vec<usize>) -> Self {
        Self { owners: Some(owners), ..self }
    }

    pub fn fall_back_on(&mut self, owner: usize) {
        self.fallback_owner = owner;
    }

    pub fn finish(mut self) -> (&'v [Item<'v>], Vec<usize>) {
        self.close_all();
        self.close_gaps();
        let items = match self.unchanged {
            Some(first) => self.vm.concat_items(first, &self.items[first.len()..]),
            None => self.vm.arena().alloc_slice_copy(&self.items),
        };
        (items, self.owners.unwrap_or_default())
    }

    /// The finished map or array.
    pub fn into_node(self) -> Node<'v> {
        if self.kind == Kind::Map { Node::map(self.finish().0) } else { Node::array(self.finish().0) }
    }

    /// The editor that was kept open for the item at `at`.
    #[inline]
    pub fn take_open(&mut self, at: usize) -> Option<Self> {
        let index = self.open.iter().position(|(place, _)| *place == at)?;
        Some(self.open.remove(index).1)
    }

    pub fn is_worth_keeping_open(&self) -> bool {
        self.items.len() >= WIDE || !self.open.is_empty()
    }

    pub fn keep_open(&mut self, at: usize, editor: Self) {
        if self.open.len() == MOST_OPEN {
            self.close(self.open[0].0);
        }
        self.open.push((at, editor));
    }

    /// Brings the value of the item at `at` up to date.
    #[inline]
    pub fn close(&mut self, at: usize) {
        if let Some(editor) = self.take_open(at) {
            (self.items[at].value, self.unchanged) = (editor.into_node(), None);
            self.lookups.note(self.vm, at, self.items[at].value);
        }
    }

    #[inline]
    pub fn close_all(&mut self) {
        while let Some(&(at, _)) = self.open.last() {
            self.close(at);
        }
    }

    /// The value of the item at `at`, up to date as far as `pattern` looks, and perhaps with no other keys.
    fn seen_by(&mut self, at: usize, pattern: Node<'v>) -> Result<Node<'v>> {
        let open = self.open.iter_mut().find(|(place, _)| *place == at).map(|(_, editor)| editor);
        let (Some(editor @ Self { kind: Kind::Map, .. }), Node::Map(parts)) = (open, pattern) else {
            self.close(at);
            return Ok(self.items[at].value);
        };
        let mut seen = SmallVec::<[Item<'v>; 4]>::new();
        for part in parts.get() {
            if let Some(place) = editor.find_key(part.key)? {
                seen.push(Item { value: editor.seen_by(place, part.value)?, ..editor.items[place] });
            }
        }
        // An error says where a map is by its first item.
        if seen.is_empty() {
            seen.extend(editor.live().next().copied());
        }
        Ok(Node::map(self.vm.slice(&seen)?))
    }

    /// The item, whose value is out of date while an editor is open for it.
    pub fn get(&self, at: usize) -> Item<'v> {
        self.items[at]
    }

    pub fn live(&self) -> impl Iterator<Item = &Item<'v>> {
        self.items.iter().filter(|item| !is_gap(item))
    }

    /// As in the reference, a computed `{}` or `[]` document is only printed if no overlay ran after it was made.
    pub fn forget_kept_empty(&mut self) {
        if std::mem::take(&mut self.has_kept_empty) {
            for item in self.items.iter_mut().filter(|item| item.meta.is_some_and(|meta| meta.keep_empty)) {
                *item = self.vm.with_meta(*item, Meta { keep_empty: false, ..item.meta() });
            }
        }
    }

    #[inline]
    pub fn find_key(&mut self, key: Node<'v>) -> Result<Option<usize>> {
        const SCANS_BEFORE_INDEXING: usize = 8;
        self.key_searches += 1;
        if self.key_searches > SCANS_BEFORE_INDEXING {
            return Ok(self.keys.find(&self.items, key));
        }
        self.vm.charge(self.items.len() / 16)?;
        Ok(self.items.iter().position(|item| item.key.same(key)))
    }

    /// Where the items are that `matcher` accepts, in order.
    pub fn find(&mut self, matcher: &Matcher<'v>, right: Node<'v>) -> Result<Places> {
        if let (Matcher::Index(ytt_vm::Value::Int(at)), Kind::Array | Kind::Documents) = (matcher, self.kind) {
            self.vm.charge(if self.gaps > 0 { self.items.len() / 4 } else { 0 })?;
            self.close_gaps();
            return Ok(usize::try_from(*at).ok().filter(|&at| at < self.items.len()).into_iter().collect());
        }
        let (vm, pattern, mut places) = (self.vm, matcher.pattern(self.vm, right), Places::new());
        if pattern.is_none() && !matches!(matcher, Matcher::All) {
            self.close_all();
        }
        let mut consider = |editor: &mut Self, at: usize, place: Node<'v>| -> Result<()> {
            let left = match pattern {
                Some(pattern) if !editor.open.is_empty() => editor.seen_by(at, pattern)?,
                _ => editor.items[at].value,
            };
            matcher.matches(vm, &Candidate { place, left, right }).map(|matches| places.extend(matches.then_some(at)))
        };
        if let Some(pattern) = pattern
            && let Some(mut likely) = self.lookups.narrow(vm, &self.items, matcher, pattern)?
        {
            likely.extend(self.open.iter().map(|(at, _)| *at));
            likely.sort_unstable();
            likely.dedup();
            likely.retain(|at| !is_gap(&self.items[*at]));
            likely.into_iter().try_for_each(|at| consider(self, at, Node::Null))?;
            return Ok(places);
        }
        vm.charge(self.items.len())?;
        let mut index = 0;
        for at in 0..self.items.len() {
            if !is_gap(&self.items[at]) {
                let place = if self.kind == Kind::Map { self.items[at].key } else { Node::Int(index) };
                consider(self, at, place)?;
                index += 1;
            }
        }
        Ok(places)
    }

    #[inline]
    pub fn set(&mut self, at: usize, item: Item<'v>) {
        (self.items[at], self.unchanged) = (item, None);
        self.note(at);
    }

    /// As [`Editor::set`], for an item whose key is not that of the old one.
    pub fn set_with_new_key(&mut self, at: usize, item: Item<'v>) {
        self.keys.clear();
        self.key_searches = 0;
        self.set(at, item);
    }

    pub fn remove(&mut self, at: usize) {
        (self.items[at], self.unchanged) = (GAP, None);
        self.gaps += 1;
    }

    pub fn push(&mut self, item: Item<'v>) -> Result<()> {
        if self.items.len() == self.items.capacity() {
            self.vm.reserve(2 * size_of_val(&self.items[..]))?;
        }
        self.items.push(item);
        if let Some(owners) = &mut self.owners {
            owners.push(owners.last().copied().unwrap_or(self.fallback_owner));
        }
        self.note(self.items.len() - 1);
        Ok(())
    }

    /// Adds each item just before the place given with it, and to the file of the item at `beside`. They come in order.
    pub fn insert(&mut self, additions: &[Addition<'v>]) -> Result<()> {
        self.close_all();
        let (mut end, total) = (self.items.len(), self.items.len() + additions.len());
        self.vm.reserve(if total > self.items.capacity() { 2 * total * size_of::<Item>() } else { 0 })?;
        self.vm.charge(total / 16)?;
        self.items.resize(total, GAP);
        let owners_of_new: Vec<usize> =
            self.owners.iter().flat_map(|owners| additions.iter().map(|new| owners[new.beside])).collect();
        self.owners.iter_mut().for_each(|owners| owners.resize(total, 0));
        for (earlier, new) in additions.iter().enumerate().rev() {
            self.items.copy_within(new.before..end, new.before + earlier + 1);
            self.items[new.before + earlier] = new.item;
            if let Some(owners) = &mut self.owners {
                owners.copy_within(new.before..end, new.before + earlier + 1);
                owners[new.before + earlier] = owners_of_new[earlier];
            }
            end = new.before;
        }
        (self.has_kept_empty, self.unchanged) = (self.kind == Kind::Documents, None);
        self.lookups.relocate(|at| at + additions.partition_point(|new| new.before <= at));
        additions.iter().enumerate().for_each(|(earlier, new)| self.note(new.before + earlier));
        Ok(())
    }

    #[inline]
    fn note(&mut self, at: usize) {
        self.has_kept_empty |= self.items[at].meta.is_some_and(|meta| meta.keep_empty);
        self.lookups.note(self.vm, at, self.items[at].value);
    }

    fn close_gaps(&mut self) {
        if std::mem::take(&mut self.gaps) > 0 {
            self.close_all();
            let mut items = self.items.iter();
            self.owners.iter_mut().for_each(|owners| owners.retain(|_| items.next().is_some_and(|item| !is_gap(item))));
            self.items.retain(|item| !is_gap(item));
            self.keys.clear();
            self.lookups = Lookups::default();
        }
    }
}

pub(super) struct Addition<'v> {
    pub item: Item<'v>,
    pub before: usize,
    pub beside: usize,
}

pub(super) fn is_gap(item: &Item<'_>) -> bool {
    item.pos == GAP.pos
}
