//! Steps that make one document of another, such as merging an overlay into it.

use ytt_diagnostics::Result;
use ytt_vm::{Vm, traced};
use ytt_yaml::{Item, Meta, Node, Pos};

use super::{Cost, Reuse, Watch, compare::Comparer, journal::Record};
use crate::{
    overlay::{MATCH, Merges, is_overlay_annotation},
    tree::{item_without, with_portable_arguments},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::pipeline) enum Rewrite {
    AsFragments,
    WithoutOverlayAnnotations,
    Merge { overlay: Pos, is_last: bool },
}

/// The address of the document's items, and what was done with it.
pub(super) type RewriteKey = (usize, Rewrite);

#[derive(Clone, Copy)]
pub(super) struct Rewritten<'v> {
    rewrite: Rewrite,
    before: Item<'v>,
    /// What was merged into it, without its `@overlay/match`.
    overlay: Option<Item<'v>>,
    after: Item<'v>,
    cost: Cost,
}

traced!(static Rewrite);
traced!(struct Rewritten<'v> { rewrite, before, overlay, after, cost });

impl Rewritten<'_> {
    pub fn key(&self) -> RewriteKey {
        key_of(&self.before, self.rewrite)
    }
}

fn key_of(document: &Item<'_>, rewrite: Rewrite) -> RewriteKey {
    (document.value.items().map_or(0, |items| items.as_ptr().addr()), rewrite)
}

impl<'v> Reuse<'v> {
    /// What `make` makes of `document`. It must depend on nothing else, for each kind of `rewrite`.
    pub(in crate::pipeline) fn rewritten(
        self,
        vm: &Vm<'v>,
        rewrite: Rewrite,
        document: Item<'v>,
        make: fn(&Vm<'v>, Item<'v>) -> Result<Item<'v>>,
    ) -> Result<Item<'v>> {
        match self.find(vm, rewrite, &document) {
            Some(known) if known.cost.pay(vm) => Ok(known.after),
            _ => self.recording(vm, rewrite, document, None, || make(vm, document)),
        }
    }

    fn find(self, vm: &Vm<'v>, rewrite: Rewrite, document: &Item<'v>) -> Option<&'v Rewritten<'v>> {
        let Self::Recalling(base, _) = self else { return None };
        let known = base.records().rewrites.get(&key_of(document, rewrite))?;
        Comparer::new(vm).items(document, &known.before).then_some(known)
    }

    fn recording(
        self,
        vm: &Vm<'v>,
        rewrite: Rewrite,
        before: Item<'v>,
        overlay: Option<Item<'v>>,
        make: impl FnOnce() -> Result<Item<'v>>,
    ) -> Result<Item<'v>> {
        let watch = Watch::start(vm);
        let after = make()?;
        if let Some(cost) = watch.finish(vm) {
            self.record(vm, Record::Rewritten(Rewritten { rewrite, before, overlay, after, cost }));
        }
        Ok(after)
    }
}

impl<'v> Merges<'v> for Reuse<'v> {
    fn recall_merge(self, vm: &Vm<'v>, overlay: &Item<'v>, is_last: bool, document: &Item<'v>) -> Option<Item<'v>> {
        let known = self.find(vm, Rewrite::Merge { overlay: overlay.pos, is_last }, document)?;
        let (comparer, merged) = (Comparer::as_they_are_now(vm), known.overlay?);
        let [ours, theirs] = [overlay, &merged].map(|item| item.meta.unwrap_or(&Meta::BLANK));
        let is_same = comparer.metas_with(ours, theirs, |annotation| annotation.name != MATCH)
            && comparer.nodes(overlay.value, merged.value);
        (is_same && known.cost.pay(vm)).then_some(known.after)
    }

    fn overlay_to_record(self, vm: &Vm<'v>, overlay: &Item<'v>) -> Result<Option<Item<'v>>> {
        let Self::Recording(..) = self else { return Ok(None) };
        let bare = item_without(vm, overlay, |annotation| annotation.name == MATCH)?.unwrap_or(*overlay);
        let portable = with_portable_arguments(vm, Node::array(vm.slice(&[bare])?), is_overlay_annotation)?;
        Ok(portable.and_then(|portable| portable.items()?.first().copied()))
    }

    fn record_merge(
        self,
        vm: &Vm<'v>,
        overlay: &Item<'v>,
        is_last: bool,
        document: Item<'v>,
        merge: impl FnOnce() -> Result<Item<'v>>,
    ) -> Result<()> {
        let rewrite = Rewrite::Merge { overlay: overlay.pos, is_last };
        self.recording(vm, rewrite, document, Some(*overlay), merge).map(drop)
    }

    fn overlooks_failures(self) -> bool {
        self.is_root_of_a_base()
    }
}
