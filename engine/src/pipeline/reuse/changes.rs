//! Which reads of the base's data values would go differently in a job.

use std::ptr;

use foldhash::HashSet;
use ytt_vm::{Read, Vm};
use ytt_yaml::{Item, MAX_DEPTH, Node};

use super::compare::Comparer;

/// `None` if it could be any, because the two do not have the same keys at the top.
///
/// A template reaches a value by reading each item on the way to it. So nothing within a changed item needs listing.
pub(super) fn between<'v>(vm: &Vm<'v>, job: Node<'v>, base: Node<'v>) -> Option<HashSet<Read>> {
    let (job, base) = with_same_keys(job, base)?;
    let mut changes = HashSet::default();
    add_changes(Comparer::new(vm), job, base, 0, &mut changes);
    Some(changes)
}

/// Returns whether there were any.
fn add_changes<'v>(
    comparer: Comparer<'_, 'v>,
    job: &[Item<'v>],
    base: &[Item<'v>],
    depth: usize,
    changes: &mut HashSet<Read>,
) -> bool {
    if ptr::eq(job, base) {
        return false;
    }
    let mut has_changed = false;
    for (ours, theirs) in job.iter().zip(base) {
        let has_same_meta = comparer.metas(ours, theirs);
        match with_same_keys(ours.value, theirs.value).filter(|_| has_same_meta && depth < MAX_DEPTH) {
            Some((job, base)) => has_changed |= add_changes(comparer, job, base, depth + 1, changes),
            None if has_same_meta && comparer.nodes(ours.value, theirs.value) => {}
            None => {
                changes.insert(Read::of_item(theirs));
                has_changed = true;
            }
        }
        // The position of a value goes with it only when the map that it is in becomes a node.
        has_changed |= ours.pos != theirs.pos;
    }
    if has_changed {
        changes.insert(Read::of_whole(base));
    }
    has_changed
}

/// The items of both, if they are maps with the same keys in the same order.
fn with_same_keys<'v>(job: Node<'v>, base: Node<'v>) -> Option<(&'v [Item<'v>], &'v [Item<'v>])> {
    let (Node::Map(job), Node::Map(base)) = (job, base) else { return None };
    let (job, base) = (job.get(), base.get());
    let has_same_keys = || job.len() == base.len() && job.iter().zip(base).all(|(job, base)| job.key.same(base.key));
    (ptr::eq(job, base) || has_same_keys()).then_some((job, base))
}
