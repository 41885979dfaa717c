//! Reading the history of one path out of those of the items along it.

use ytt_vm::{Result, Vm};
use ytt_yaml::{Change, History, Item, Lineage, Node, Pos};

use super::selector::Selector;
use crate::tree::each_item;

#[derive(Clone, Copy)]
pub(super) struct Event<'v> {
    pub change: Change,
    pub pos: Pos,
    /// `None` once the path is gone. For an answer in text, an earlier version of a collection may be only its start.
    pub after: Option<Node<'v>>,
    /// See [`History::written`].
    written: Option<&'v [Item<'v>]>,
    pub lineage: Lineage,
}

/// An item as it once was, and how it came to be so.
type Version<'v> = (Item<'v>, History<'v>);

impl<'v> Event<'v> {
    /// Visits at least the items within its value that the one before did not have.
    pub fn each_new_item(&self, vm: &Vm<'v>, visit: &mut impl FnMut(&Item<'v>) -> Result<()>) -> Result<()> {
        each_new_item(vm, self.after.unwrap_or(Node::Null), self.written, visit)
    }

    pub fn is_repeated((first, again): (&Self, &Self)) -> bool {
        let same_value = first.after.zip(again.after).is_none_or(|(first, again)| first.same(again));
        first.change == again.change && first.pos == again.pos && same_value
    }
}

fn each_new_item<'v>(
    vm: &Vm<'v>,
    value: Node<'v>,
    written: Option<&[Item<'v>]>,
    visit: &mut impl FnMut(&Item<'v>) -> Result<()>,
) -> Result<()> {
    let Some(written) = written else { return each_item(vm, value, 0, visit) };
    vm.charge(written.len())?;
    written.iter().try_for_each(|child| {
        visit(child).and_then(|()| each_new_item(vm, child.value, child.history().written, visit))
    })
}

/// Whether the item's last change made it differ from what it was.
fn differs<'v>(vm: &Vm<'v>, item: &Item<'v>) -> Result<bool> {
    let History { before, lost, written, .. } = item.history();
    let Some(before) = before.filter(|before| before.key.same(item.key)) else { return Ok(true) };
    let Some(written) = written else { return vm.charge_tree(item.value).map(|()| !before.value.same(item.value)) };
    written.iter().try_fold(!lost.is_empty(), |found, child| Ok(found || differs(vm, child)?))
}

/// What happened to the value at `path` below `item`, oldest first. Empty if there never was one.
pub(super) fn of<'v>(vm: &Vm<'v>, item: &Item<'v>, path: &[Selector]) -> Result<Vec<Event<'v>>> {
    let older = |(_, history): &Version<'v>| history.before.map(|before| (before, before.history()));
    let mut versions: Vec<_> = std::iter::successors(Some((*item, item.history())), older).collect();
    versions.reverse();
    vm.charge(versions.len())?;
    match path.split_first() {
        None => of_item(vm, &versions),
        Some((selector, rest)) => of_child(vm, &versions, selector, rest),
    }
}

fn of_item<'v>(vm: &Vm<'v>, versions: &[Version<'v>]) -> Result<Vec<Event<'v>>> {
    let mut events = Vec::new();
    for &(item, History { change, pos, written, lineage, .. }) in versions {
        if change != Change::Edited || differs(vm, &item)? {
            events.push(Event {
                change,
                pos,
                after: (change != Change::Removed).then_some(item.value),
                written,
                lineage,
            });
        }
    }
    Ok(events)
}

/// What happened at `rest` below the child that `selector` picks.
fn of_child<'v>(
    vm: &Vm<'v>,
    versions: &[Version<'v>],
    selector: &Selector,
    rest: &[Selector],
) -> Result<Vec<Event<'v>>> {
    let mut events = Vec::new();
    // While an item is only edited, its children stay and keep their own histories. Any other change brings new ones.
    let mut earlier: Vec<Event<'v>> = Vec::new();
    for era in versions.chunk_by(|_, (_, history)| history.change == Change::Edited) {
        let (start, last) = (era[0].1, era[era.len() - 1].0);
        let lost = era.iter().flat_map(|(_, history)| history.lost).filter(|child| selector.fits(vm, child));
        let mut inner = Vec::new();
        for child in lost.chain(selector.pick(vm, last.value)).filter(|_| start.change != Change::Removed) {
            inner.extend(of(vm, child, rest)?);
        }
        let earlier = std::mem::replace(&mut earlier, inner.clone());
        // A `via=` function may hand back a child that it was given, whose past has been told already.
        if !earlier.is_empty() && inner.len() >= earlier.len() && earlier.iter().zip(&inner).all(Event::is_repeated) {
            events.extend(&inner[earlier.len()..]);
            continue;
        }
        let had_value = events.last().is_some_and(|event: &Event<'v>| event.after.is_some());
        let was_there_at_the_start = inner.first().is_some_and(|event| event.change == Change::Set);
        if was_there_at_the_start && start.change != Change::Set {
            inner[0].change = if had_value { Change::Replaced } else { Change::Added };
        } else if had_value {
            events.push(Event {
                change: Change::Removed,
                pos: start.pos,
                after: None,
                written: None,
                lineage: Lineage::chosen_by(start.lineage.tests),
            });
        }
        events.extend(inner);
    }
    Ok(events)
}
