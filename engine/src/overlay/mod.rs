//! Overlays: edits to a tree, written as an annotated tree. They rebuild the paths that they change, and share the rest.

mod directive;
mod editor;
mod expectation;
mod keys_read;
mod matcher;
mod merge;
mod mismatch;
mod module;
mod nearest;
mod removed;
mod series;
mod undecided;

use ytt_diagnostics::{Kind, Problem};
use ytt_vm::{Result, Vm};
use ytt_yaml::{Item, Kind as Collection, Pos};

pub(crate) use directive::{
    ANNOTATIONS, MATCH, REPLACE_WHOLE, allow_missing, calls_functions, has_action, is_action, is_overlay_annotation,
    only_appends, only_merges, only_sets,
};
use editor::Editor;
use expectation::Expectation;
pub(crate) use merge::without_overlay_annotations;
pub(crate) use module::OverlayModule;
pub(crate) use removed::without_removed_items;
pub(crate) use series::{Merges, apply_series, apply_undecided_series};

use crate::explain::Subject;

/// How the items of the right side behave where no annotation says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Keys must exist, and arrays are appended to.
    Annotated,
    /// As a values file or a flag: keys may be new, and all but maps are replaced.
    Plain,
    /// As `Annotated`, but keys may be new and kinds may differ, so that a schema can say what is wrong.
    Lenient,
}

#[derive(Clone, Copy)]
pub(crate) struct Overlay<'a, 'v> {
    pub vm: &'a Vm<'v>,
    pub style: Style,
    /// If something is to be explained, each edit is noted on the item that it made.
    pub explained: Option<Subject>,
    /// Whether new items lose their overlay annotations at once, which spares copying their collection to do it later.
    pub drops_annotations: bool,
    /// No other overlay follows, so a list or dict from `via=` reads back as one.
    pub is_last: bool,
}

impl<'v> Overlay<'_, 'v> {
    /// Merges one document into another, whatever it says to match. This is how schemas and data values combine.
    pub fn merge_document(self, left: Item<'v>, right: Item<'v>) -> Result<Item<'v>> {
        self.merge_documents(left, &[right])
    }

    /// Merges each of `rights`, and copies what they change only once. Only the last can have an action.
    pub fn merge_documents(self, left: Item<'v>, rights: &[Item<'v>]) -> Result<Item<'v>> {
        self.merge_until(left, rights, || false).map(|(merged, _)| merged)
    }

    /// As [`Overlay::merge_documents`], but it stops after any one of them if `is_enough`, and says how many it merged.
    pub fn merge_until(
        self,
        left: Item<'v>,
        rights: &[Item<'v>],
        is_enough: impl Fn() -> bool,
    ) -> Result<(Item<'v>, usize)> {
        let (mut editor, mut count) = (Editor::new(self.vm, Collection::Documents, &[left], 0)?, 0);
        for right in rights {
            self.apply_to_first(&mut editor, right)?;
            count += 1;
            if is_enough() {
                break;
            }
        }
        let [merged] = editor.finish().0 else {
            let message = "data values and schemas are one document, which cannot be removed or added to";
            return Err(problem(message, rights.last().unwrap_or(&left).pos).into());
        };
        Ok((*merged, count))
    }
}

#[cold]
fn problem(message: impl Into<String>, pos: Pos) -> Problem {
    Problem::new(Kind::Overlay, message).at(pos)
}
