//! Finding items, and looking into those that are being edited.

use smallvec::SmallVec;
use ytt_vm::{Result, Value};
use ytt_yaml::{Item, Kind, Node};

use super::{Editor, Places, WIDE};
use crate::overlay::matcher::{Matcher, Operand};

/// Matchers that are nested deeper in `and_op` and `or_op` do not narrow a search.
const DEEPEST_OPERAND: usize = 3;
/// About how many items could be copied for the price of one look into an open editor.
const ITEMS_PER_LOOK: usize = 4;

impl<'v> Editor<'_, 'v> {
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
        if let (Matcher::Index(Value::Int(index)), Kind::Array | Kind::Documents) = (matcher, self.kind) {
            return Ok(self.place_of(usize::try_from(*index).unwrap_or(usize::MAX))?.into_iter().collect());
        }
        let likely = self.likely(matcher, right, 0)?;
        let (vm, mut found) = (self.vm, Places::new());
        let mut consider = |editor: &mut Self, (index, at): (usize, usize)| {
            let place = if editor.kind == Kind::Map { editor.items[at].key } else { Node::Int(index as i64) };
            let matches = matcher.matches(vm, place, &mut |reach| editor.seen_by(at, reach), right)?;
            found.extend(matches.then_some(at));
            Ok::<_, ytt_vm::Error>(())
        };
        if let Some(mut likely) = likely {
            likely.retain(|at| !self.is_gap(*at));
            let indexed = likely.into_iter().map(|at| Ok((self.index_of(at)?, at)));
            let mut indexed = indexed.collect::<Result<SmallVec<[_; 4]>>>()?;
            indexed.sort_unstable();
            indexed.dedup();
            indexed.into_iter().try_for_each(|candidate| consider(self, candidate))?;
            return Ok(found);
        }
        vm.charge(self.items.len())?;
        if self.is_in_place() {
            (0..self.items.len()).try_for_each(|at| consider(self, (at, at)))?;
        } else {
            Vec::from_iter(self.places())
                .into_iter()
                .enumerate()
                .try_for_each(|candidate| consider(self, candidate))?;
        }
        Ok(found)
    }

    /// The only places where `matcher` can accept an item, fail, or call a function; `None` if that is any.
    fn likely(&mut self, matcher: &Matcher<'v>, right: Node<'v>, depth: usize) -> Result<Option<Places>> {
        let vm = self.vm;
        // An operand that is in error says so when its turn comes.
        let resolve = |operand: &Operand<'v>| vm.charge(1).and_then(|()| operand.matcher(vm)).ok();
        match *matcher {
            _ if depth > DEEPEST_OPERAND || !self.is_worth_a_lookup() => Ok(None),
            Matcher::Every(operands) => {
                let Some(mut best) = operands.first().and_then(resolve) else { return Ok(None) };
                let mut fewest = usize::MAX;
                for operand in operands {
                    let Some(subset @ Matcher::Subset(pattern)) = resolve(operand) else { break };
                    let count = self.filed(pattern, false)?.map_or(usize::MAX, <[_]>::len);
                    if count < fewest {
                        (best, fewest) = (subset, count);
                    }
                }
                self.likely(&best, right, depth + 1)
            }
            Matcher::Any(operands) => {
                let mut all = Places::new();
                for operand in operands {
                    let Some(operand) = resolve(operand) else { return Ok(None) };
                    let Some(places) = self.likely(&operand, right, depth + 1)? else { return Ok(None) };
                    all.extend(places);
                }
                Ok(Some(all).filter(|all| all.len() <= self.items.len()))
            }
            _ => {
                let Some(pattern) = matcher.pattern(vm, right) else { return Ok(None) };
                let places = self.filed(pattern, matches!(matcher, Matcher::MapKey(_)))?;
                vm.charge(places.map_or(0, <[_]>::len))?;
                Ok(places.map(Places::from_slice))
            }
        }
    }

    fn place_of(&mut self, index: usize) -> Result<Option<usize>> {
        if self.is_in_place() {
            return Ok(Some(index).filter(|&at| at < self.items.len()));
        }
        Ok(self.order()?.place_of(index))
    }

    fn index_of(&mut self, at: usize) -> Result<usize> {
        if self.is_in_place() { Ok(at) } else { Ok(self.order()?.index_of(at)) }
    }

    /// The value of the item at `at`, up to date as far as `reach` goes, and perhaps with nothing else. A null in
    /// `reach` stands for all of a value.
    #[inline]
    pub fn seen_by(&mut self, at: usize, reach: Node<'v>) -> Result<Node<'v>> {
        let Some(Some(editor)) = self.open.get_mut(at) else { return Ok(self.items[at].value) };
        editor.looks += 1;
        match (editor.kind, reach) {
            (_, Node::Null) => self.close(at),
            _ if editor.looks * ITEMS_PER_LOOK > editor.weight() => self.close(at),
            (Kind::Map, Node::Map(parts)) => return editor.excerpt(parts.get()).map(Node::map),
            (Kind::Array, Node::Array(parts)) => return editor.excerpt(parts.get()).map(Node::array),
            // All that can be seen is that it is of another kind.
            _ => {}
        }
        Ok(self.items[at].value)
    }

    fn excerpt(&mut self, parts: &[Item<'v>]) -> Result<&'v [Item<'v>]> {
        let mut seen = SmallVec::<[Item<'v>; 4]>::new();
        for (index, part) in parts.iter().enumerate() {
            self.vm.charge(1)?;
            if let Some(at) = if self.kind == Kind::Map { self.find_key(part.key)? } else { self.place_of(index)? } {
                seen.push(Item { value: self.seen_by(at, part.value)?, ..self.items[at] });
            }
        }
        // An error suggests another key for one that is missing, and says where a map is by its first item.
        if self.kind == Kind::Map && seen.len() < parts.len() && self.items.len() < WIDE {
            seen.extend(self.live().copied());
        } else if seen.is_empty() {
            seen.extend(self.place_of(0)?.map(|at| self.items[at]));
        }
        self.vm.slice(&seen)
    }
}
