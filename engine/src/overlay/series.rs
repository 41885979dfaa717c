//! Applying a library's overlay documents one after another.
//!
//! One editor stays open for as many overlays as it can, so that they share its indexes and copy what they change only
//! once. But a function that looks at a whole collection, or replaces one, leaves an old copy behind each time. When
//! those add up, the editor is finished, the VM frees them, and a new editor goes on.

use std::{mem, ops::ControlFlow};

use ytt_vm::{Activity, Doubtful, Error, Result, Trace, Vm, traced};
use ytt_yaml::{Item, Kind};

use super::{
    Editor, Expectation, MATCH, Overlay, Style,
    directive::{Action, Directive},
    editor::Owners,
    merge::Edit,
    mismatch,
    undecided::rounds_of,
};
use crate::explain::Subject;

/// What one render knows, or notes for others, of merging an overlay document into a document that it matched.
///
/// `is_last` says that no other overlay follows.
pub(crate) trait Merges<'v>: Copy + Trace {
    /// The result, if it is known.
    fn recall_merge(self, vm: &Vm<'v>, overlay: &Item<'v>, is_last: bool, document: &Item<'v>) -> Option<Item<'v>>;

    /// What to merge in place of `overlay`, if the results are to be noted.
    fn overlay_to_record(self, vm: &Vm<'v>, overlay: &Item<'v>) -> Result<Option<Item<'v>>>;

    /// Does `merge`, and notes its result.
    fn record_merge(
        self,
        vm: &Vm<'v>,
        overlay: &Item<'v>,
        is_last: bool,
        document: Item<'v>,
        merge: impl FnOnce() -> Result<Item<'v>>,
    ) -> Result<()>;

    /// Whether to go on with the next overlay when one has failed.
    fn overlooks_failures(self) -> bool;
}

/// How far the overlays have come.
struct Series<'v, M> {
    documents: &'v [Item<'v>],
    owners: Owners,
    overlays: &'v [(Item<'v>, OverlayFile<'v>)],
    explained: Option<Subject>,
    merges: M,
}

/// The file that an overlay is from: its index, and its name in messages.
pub(crate) type OverlayFile<'v> = (usize, &'v str);

traced!(struct Series<'v, M> { documents, owners, overlays, explained, merges });
traced!(static Owners, Subject);

/// Applies `overlays` to `documents`. `owners` has the file of each document, and so has the result.
pub(crate) fn apply_series<'v>(
    vm: &Vm<'v>,
    documents: &[Item<'v>],
    owners: Vec<usize>,
    overlays: &[(Item<'v>, OverlayFile<'v>)],
    explained: Option<Subject>,
    merges: impl Merges<'v>,
) -> Result<(&'v [Item<'v>], Vec<usize>)> {
    let (documents, overlays) = (vm.slice(documents)?, vm.slice(overlays)?);
    if overlays.is_empty() {
        return Ok((documents, owners));
    }
    let series = Series { documents, owners: Owners::new(owners), overlays, explained, merges };
    let done = vm.in_turns(series, apply_some)?;
    Ok((done.documents, done.owners.by_slot))
}

fn apply_some<'v>(vm: &Vm<'v>, series: &mut Series<'v, impl Merges<'v>>) -> Result<ControlFlow<()>> {
    let mut editor = Editor::new(vm, Kind::Documents, series.documents, 0)?.owned_by(mem::take(&mut series.owners));
    while let Some((document, (file, name))) = series.overlays.split_off_first() {
        let (explained, is_last) = (series.explained, series.overlays.is_empty());
        let overlay = Overlay { vm, style: Style::Annotated, explained, drops_annotations: false, is_last };
        let _timer = vm.time(Activity::Overlay(document.annotation(MATCH).map_or(document.pos, |it| it.pos)));
        editor.fall_back_on(*file);
        if let Err(error) = apply_document(overlay, &mut editor, document, series.merges)
            && (error.is_fatal() || !series.merges.overlooks_failures())
        {
            return Err(applying(mismatch::from_item(error, document.pos), name));
        }
        if vm.wants_to_collect() {
            break;
        }
    }
    (series.documents, series.owners) = editor.finish();
    Ok(if series.overlays.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
}

fn apply_document<'a, 'v>(
    overlay: Overlay<'a, 'v>,
    left: &mut Editor<'a, 'v>,
    right: &Item<'v>,
    merges: impl Merges<'v>,
) -> Result<()> {
    let (vm, is_last) = (overlay.vm, overlay.is_last);
    left.prepare();
    let edit = Edit { right, directive: Directive::of(right)?, inherited: &Expectation::default(), depth: 0 };
    let action = overlay.action(&edit)?;
    let Some(slots) = overlay.targets(left, &edit, action)? else { return Ok(()) };
    if !matches!(action, Action::Merge) {
        return overlay.act(left, &edit, action, &slots);
    }
    let recorded = merges.overlay_to_record(vm, right)?;
    for slot in slots {
        if let Some(right) = &recorded {
            let edit = Edit { right, directive: Directive::of(right)?, ..edit };
            left.close(slot);
            merges.record_merge(vm, right, is_last, left.get(slot), || {
                overlay.act(left, &edit, action, &[slot])?;
                left.close(slot);
                Ok(left.get(slot))
            })?;
        } else if let Some(document) = left.get_if_closed(slot)
            && let Some(merged) = merges.recall_merge(vm, right, is_last, &document)
        {
            left.set(slot, merged)?;
        } else {
            overlay.act(left, &edit, action, &[slot])?;
        }
    }
    Ok(())
}

/// As [`apply_series`], while values may be unknown. An overlay's error goes to `report`, and the next one is applied.
pub(crate) fn apply_undecided_series<'v>(
    vm: &Vm<'v>,
    documents: &[Item<'v>],
    owners: Vec<usize>,
    mut overlays: &[(Item<'v>, OverlayFile<'v>)],
    report: &mut dyn FnMut(Error) -> Result<()>,
) -> Result<(&'v [Item<'v>], Vec<usize>)> {
    let mut editor = Editor::new(vm, Kind::Documents, documents, 0)?.owned_by(Owners::new(owners));
    let all: Vec<_> = overlays.iter().map(|(document, _)| *document).collect();
    for round in rounds_of(&all) {
        let (first, (file, name)) = overlays[0];
        overlays = &overlays[round.len()..];
        let is_last = overlays.is_empty();
        let overlay = Overlay { vm, style: Style::Annotated, explained: None, drops_annotations: false, is_last };
        editor.fall_back_on(file);
        if let Err(error) = overlay.apply_items(&mut editor, round, &Expectation::default(), 0) {
            report(applying(error, name))?;
            // Later overlays may need what the rest of this one would have done.
            let rest = vm.doubtful(first, Doubtful { cause: &[], repeats: false })?;
            overlay.apply_item(&mut editor, &rest, &Expectation::default(), 0)?;
        }
    }
    let (documents, owners) = editor.finish();
    Ok((documents, owners.by_slot))
}

#[cold]
fn applying(error: Error, file: &str) -> Error {
    error.during(&format!("Applying the overlay from {file}"))
}
