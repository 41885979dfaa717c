//! Putting the base's nodes in place of a job's that came out the same, so that later steps know them by their addresses.

use std::ptr;

use smallvec::SmallVec;
use ytt_diagnostics::Result;
use ytt_vm::{Vm, steps};
use ytt_yaml::{Item, MAX_DEPTH, Node};

use super::compare::Comparer;
use crate::{overlay::MATCH, tree::with_items};

/// The items of a job's collection, with each map or array that is the same as in `base` taken from there. If all of it is
/// the same, that is `base` itself.
pub(super) fn shared<'v>(
    vm: &Vm<'v>,
    job: &'v [Item<'v>],
    base: &'v [Item<'v>],
    depth: usize,
) -> Result<&'v [Item<'v>]> {
    if depth > MAX_DEPTH {
        return Ok(job);
    }
    vm.charge(steps::to_glance_at(job.len()))?;
    let comparer = Comparer::new(vm);
    let (mut is_same, mut replacements) = (job.len() == base.len(), SmallVec::<[_; 8]>::new());
    for (at, ours) in job.iter().enumerate() {
        // An overlay is compared when it is merged.
        let is_overlay = depth == 0 && ours.annotation(MATCH).is_some();
        let Some(theirs) = counterpart(job, at, base).filter(|_| !is_overlay) else {
            is_same = false;
            continue;
        };
        is_same = is_same && comparer.nodes(ours.key, theirs.key) && comparer.metas(ours, theirs);
        match (ours.value, theirs.value) {
            (Node::Map(items), Node::Map(of_base)) | (Node::Array(items), Node::Array(of_base))
                if !ptr::eq(items.get(), of_base.get()) =>
            {
                let kept = shared(vm, items.get(), of_base.get(), depth + 1)?;
                is_same &= ptr::eq(kept, of_base.get());
                if !ptr::eq(kept, items.get()) {
                    replacements.push((at, with_items(ours.value, kept)));
                }
            }
            _ => is_same = is_same && comparer.nodes(ours.value, theirs.value),
        }
    }
    if is_same || replacements.is_empty() {
        return Ok(if is_same { base } else { job });
    }
    let copy = vm.slice_with(job.len(), |at| job[at])?;
    replacements.into_iter().for_each(|(at, value)| copy[at].value = value);
    Ok(copy)
}

/// The base's item from the same line as `job[at]`. If items have come or gone, those after that place are as far from the
/// end as they were.
#[inline]
fn counterpart<'v>(job: &[Item<'v>], at: usize, base: &'v [Item<'v>]) -> Option<&'v Item<'v>> {
    let if_alike = |index: usize| base.get(index).filter(|theirs| theirs.pos == job[at].pos);
    if_alike(at).or_else(|| if_alike((at + base.len()).checked_sub(job.len())?))
}
