//! Carrying out the items of an overlay, one at a time and depth first.

use bstr::ByteSlice;
use ytt_vm::{Error, Result, Value, Vm, doubt_of, fail, too_deep};
use ytt_yaml::{Annotation, Change, History, Item, Kind, Lineage, MAX_DEPTH, Meta, Node, ReadsAs};

use super::{
    Editor, Expectation, Overlay, Style,
    directive::{Action, Directive},
    editor::{Slots, Spot},
    expectation::Verdict,
    is_overlay_annotation,
    matcher::{Matcher, contains},
    mismatch, problem, without_removed_items,
};
use crate::{
    explain::{LONGEST_SHOWN, Subject},
    path::key_name,
    tree::{item_without, without_annotations},
};

/// The key of an item that finds its targets with `by=`, and has no name of its own.
pub(super) const PLACEHOLDER_KEY: &[u8] = b"_";

/// One item of the right side, with what it was told from above.
pub(super) struct Edit<'a, 'v> {
    pub right: &'a Item<'v>,
    pub directive: Directive<'v>,
    pub inherited: &'a Expectation<'v>,
    pub depth: usize,
}

impl<'a, 'v> Overlay<'a, 'v> {
    pub(super) fn apply_item(
        self,
        left: &mut Editor<'a, 'v>,
        right: &Item<'v>,
        inherited: &Expectation<'v>,
        depth: usize,
    ) -> Result<()> {
        left.prepare();
        let edit = Edit { right, directive: Directive::of(right)?, inherited, depth };
        let result = match self.vm.expects_unknowns() {
            false => self.match_and_act(left, &edit),
            true => self.apply_undecided(left, &edit),
        };
        result.map_err(|error| mismatch::from_item(error, right.pos))
    }

    /// Applies `right` to the first item, whatever it says to match.
    pub(super) fn apply_to_first(self, left: &mut Editor<'a, 'v>, right: &Item<'v>) -> Result<()> {
        let edit = Edit { right, directive: Directive::of(right)?, inherited: &Expectation::default(), depth: 0 };
        let result = self.action(&edit).and_then(|action| self.act(left, &edit, action, &[0]));
        result.map_err(|error| mismatch::from_item(error, right.pos))
    }

    pub(super) fn action(self, edit: &Edit<'_, 'v>) -> Result<Action<'v>> {
        if self.style == Style::Plain && edit.right.value.outline().is_none_or(|outline| outline.kind != Kind::Map) {
            return Ok(Action::Replace { or_add: true, via: None });
        }
        edit.directive.action(self.vm, edit.right)
    }

    fn match_and_act(self, left: &mut Editor<'a, 'v>, edit: &Edit<'_, 'v>) -> Result<()> {
        let action = self.action(edit)?;
        self.targets(left, edit, action)?.map_or(Ok(()), |slots| self.act(left, edit, action, &slots))
    }

    /// The slots to act on, which may be none for an addition. `None` if the edit is to be skipped.
    #[inline(always)]
    pub(super) fn targets(
        self,
        left: &mut Editor<'a, 'v>,
        edit: &Edit<'_, 'v>,
        action: Action<'v>,
    ) -> Result<Option<Slots>> {
        let Edit { right, directive, .. } = *edit;
        self.vm.charge(1)?;
        if self.is_addition(left.kind, edit, action)? {
            return Ok(Some(Slots::new()));
        }
        let (matcher, expectation) = self.matcher_and_expectation(left.kind, edit)?;
        let slots: Slots = match &matcher {
            Some(matcher) => left.find(matcher, right.value)?,
            None if left.kind == Kind::Map => left.find_key(right.key)?.into_iter().collect(),
            None => return Err(mismatch::no_matcher(right, &directive, left.kind)),
        };
        match expectation.judge(self.vm, slots.len())? {
            Verdict::Apply => Ok(Some(slots)),
            Verdict::Skip => Ok(None),
            Verdict::Unexpected => Err(self.wrong_count(left, edit, matcher, &slots, &expectation)),
        }
    }

    /// Whether the edit looks for no match.
    #[inline(always)]
    pub(super) fn is_addition(self, among: Kind, edit: &Edit<'_, 'v>, action: Action<'v>) -> Result<bool> {
        match (action, among) {
            (Action::Append | Action::Insert { .. }, Kind::Map) => {
                let problem = problem("only array items and documents can be inserted or appended", edit.right.pos);
                Err(problem.hint("to add a key, use #@overlay/match missing_ok=True").into())
            }
            (Action::Append, _) => Ok(true),
            _ => Ok(among == Kind::Array && edit.directive.matching.is_none()),
        }
    }

    #[inline(always)]
    pub(super) fn matcher_and_expectation(
        self,
        among: Kind,
        edit: &Edit<'_, 'v>,
    ) -> Result<(Option<Matcher<'v>>, Expectation<'v>)> {
        let (matcher, expectation) = edit.directive.matcher(self.vm, edit.right, among, edit.inherited)?;
        let may_be_new = self.style != Style::Annotated && expectation.is_default() && matcher.is_none();
        Ok((matcher, if may_be_new { Expectation::MISSING_OK } else { expectation }))
    }

    #[cold]
    pub(super) fn wrong_count(
        self,
        left: &mut Editor<'a, 'v>,
        edit: &Edit<'_, 'v>,
        matcher: Option<Matcher<'v>>,
        slots: &[usize],
        expectation: &Expectation<'v>,
    ) -> Error {
        left.close_all();
        let wanted = expectation.wanted(self.vm);
        edit.directive.blame_match(mismatch::wrong_count(self.vm, left, edit.right, matcher, slots, &wanted)).into()
    }

    pub(super) fn act(
        self,
        left: &mut Editor<'a, 'v>,
        edit: &Edit<'_, 'v>,
        action: Action<'v>,
        slots: &[usize],
    ) -> Result<()> {
        let right = edit.right;
        if !matches!(action, Action::Merge | Action::Insert { via: None, .. } | Action::Assert { via: None }) {
            slots.iter().for_each(|&slot| left.close(slot));
        }
        match action {
            Action::Append => self.add(left, edit, self.new_item(left.kind, right, None, Node::Null)?),
            // As in the reference, a document that matches nothing is not added.
            Action::Merge if slots.is_empty() && left.kind != Kind::Documents => self.add(left, edit, *right),
            Action::Merge => slots.iter().try_for_each(|&slot| self.merge_into(left, slot, edit, true)),
            Action::Replace { or_add: true, via } if slots.is_empty() => {
                self.add(left, edit, self.new_item(left.kind, right, via, Node::Null)?)
            }
            Action::Replace { via, .. } => slots.iter().try_for_each(|&slot| self.replace(left, slot, edit, via)),
            Action::Remove => slots.iter().try_for_each(|&slot| {
                if self.explained.is_some() {
                    left.removed.push(self.noted(Change::Removed, Some(left.get(slot)), left.get(slot), edit)?);
                }
                left.remove(slot)
            }),
            Action::Insert { before, after, via } => slots.iter().try_for_each(|&slot| {
                for spot in
                    [before.then_some(Spot::Before(slot)), after.then_some(Spot::After(slot))].into_iter().flatten()
                {
                    let item = self.new_item(left.kind, right, via, left.get(slot).value)?;
                    left.add(self.noted(Change::Added, None, item, edit)?, spot)?;
                }
                Ok(())
            }),
            Action::Assert { via } => slots.iter().try_for_each(|&slot| {
                self.assert(Item { value: left.seen_by(slot, right.value)?, ..left.get(slot) }, right, via)?;
                self.merge_into(left, slot, edit, false)
            }),
        }
    }

    /// Merges a map or array into the item's. Anything else replaces the value, if `may_replace`.
    fn merge_into(self, left: &mut Editor<'a, 'v>, slot: usize, edit: &Edit<'_, 'v>, may_replace: bool) -> Result<()> {
        if self.vm.expects_unknowns() {
            return self.merge_undecided(left, slot, edit, may_replace, None);
        }
        let (old, right) = (self.commented_as(left.get(slot), edit.right)?, edit.right);
        let defaults = edit.directive.child_defaults(self.vm, right, edit.inherited)?;
        let (kind, items, edits) = match (old.value, right.value) {
            (Node::Map(items), Node::Map(edits)) => (Kind::Map, items.get(), edits.get()),
            (Node::Array(items), Node::Array(edits)) => (Kind::Array, items.get(), edits.get()),
            (value, Node::Map(_) | Node::Array(_))
                if !(may_replace && matches!(value, Node::Null)) && self.style != Style::Lenient =>
            {
                return Err(mismatch::wrong_kind(&old, right));
            }
            _ if !may_replace => return Ok(()),
            _ => {
                left.close(slot);
                return left.set(slot, self.merged_scalar(left.kind, left.get(slot), edit)?);
            }
        };
        if edit.depth >= MAX_DEPTH {
            return Err(too_deep());
        }
        let is_abridged = matches!(self.explained, Some(Subject::Abridged));
        let (mut children, before) = match left.take_open(slot) {
            Some(open) if is_abridged => {
                let value = open.abridged(&mut LONGEST_SHOWN.cast_signed())?;
                (open, value)
            }
            Some(open) => (open, old.value),
            None => (Editor::new(self.vm, kind, items, edits.len())?.sharing(items), old.value),
        };
        children.written = is_abridged.then(Vec::new);
        for child in edits {
            self.apply_item(&mut children, child, &defaults, edit.depth + 1)?;
        }
        let (lost, written) = (std::mem::take(&mut children.removed), children.written.take());
        let needs_each_value = self.explained.is_some_and(|subject| subject.needs_whole(&old, left.kind));
        let new = if children.is_worth_keeping_open() && !needs_each_value {
            left.keep_open(slot, children);
            old
        } else {
            Item { value: children.into_node(), ..old }
        };
        let new = if right.meta.is_some_and(|meta| meta.tag.is_some()) { self.spelt_as(new, right) } else { new };
        if self.explained.is_some() {
            let history = history_of(Change::Edited, Some(Item { value: before, ..old }), &new, right);
            return left.set(slot, self.with_children_noted(new, history, &lost, written.as_deref())?);
        }
        left.set(slot, new)
    }

    /// `old` with the edit's value, which is not merged into its own.
    #[inline(always)]
    pub(super) fn merged_scalar(self, among: Kind, old: Item<'v>, edit: &Edit<'_, 'v>) -> Result<Item<'v>> {
        let right = edit.right;
        let pos = if among == Kind::Documents { old.pos } else { right.pos };
        let new = self.spelt_as(Item { value: right.value, pos, ..old }, right);
        self.noted(Change::Merged, Some(old), self.commented_as(new, right)?, edit)
    }

    fn replace(
        self,
        left: &mut Editor<'a, 'v>,
        slot: usize,
        edit: &Edit<'_, 'v>,
        via: Option<Value<'v>>,
    ) -> Result<()> {
        let old = left.get(slot);
        let mut new = self.new_item(left.kind, edit.right, via, old.value)?;
        if new.key.as_bytes() == Some(PLACEHOLDER_KEY) {
            let Meta { key_tag, key_spelling, .. } = old.meta();
            new = self.vm.with_meta(Item { key: old.key, ..new }, Meta { key_tag, key_spelling, ..new.meta() });
        }
        let new = self.noted(Change::Replaced, Some(old), new, edit)?;
        if left.kind != Kind::Map || new.key.same(old.key) {
            return left.set(slot, new);
        }
        refuse_repeated_key(left, &new)?;
        left.add(new, Spot::After(slot))?;
        left.remove(slot)
    }

    fn add(self, left: &mut Editor<'a, 'v>, edit: &Edit<'_, 'v>, item: Item<'v>) -> Result<()> {
        if left.kind == Kind::Map && edit.directive.matching.is_some() {
            refuse_repeated_key(left, &item)?;
        }
        left.add(self.noted(Change::Added, None, item, edit)?, Spot::End)
    }

    /// The right item, with the value that `via` makes of both sides if there is one.
    pub(super) fn new_item(
        self,
        kind: Kind,
        right: &Item<'v>,
        via: Option<Value<'v>>,
        left: Node<'v>,
    ) -> Result<Item<'v>> {
        let Some(via) = via else {
            let is_kept = kind == Kind::Documents && right.meta().keep_empty;
            return Ok(if is_kept {
                self.vm.with_meta(*right, Meta { keep_empty: false, ..right.meta() })
            } else {
                *right
            });
        };
        let item = self.vm.computed_from(right, || {
            let value = self.vm.call(via, &[self.vm.value(left), self.vm.value(right.value)])?;
            match kind {
                Kind::Documents => Ok((self.vm.document_with(*right, value)?, value)),
                _ => Ok((self.vm.item_with(*right, value)?, value)),
            }
        })?;
        Ok(if self.is_last { item } else { self.vm.reading_as(item, ReadsAs::Parent) })
    }

    pub(super) fn assert(self, left: Item<'v>, right: &Item<'v>, via: Option<Value<'v>>) -> Result<()> {
        match self.check_assertion(left, right, via) {
            Err(error) if error.is_deferred() => self.vm.defer(error.or_at(right.pos)).map(drop),
            outcome => outcome,
        }
    }

    fn check_assertion(self, left: Item<'v>, right: &Item<'v>, via: Option<Value<'v>>) -> Result<()> {
        let complaint = match via {
            None if contains(self.vm, left.value, right.value, 0)? => return Ok(()),
            None => "the value differs from the overlay's".into(),
            Some(via) => {
                let answer = self.vm.call(via, &[self.vm.value(left.value), self.vm.value(right.value)])?.known()?;
                match (answer, answer.as_cells().unwrap_or_default()) {
                    (Value::None | Value::Bool(true), _) => return Ok(()),
                    (Value::Bool(false), _) => "its via= function returned False".into(),
                    (_, [holds, why])
                        if let (Value::Bool(holds), Value::Str(why)) = (holds.get().known()?, why.get()) =>
                    {
                        if holds {
                            return Ok(());
                        }
                        why.get().to_str_lossy()
                    }
                    _ => fail!("the via= of @overlay/assert must return None, a bool, or a bool and a message"),
                }
            }
        };
        let problem = problem(format!("@overlay/assert failed: {complaint}"), right.pos);
        Err(problem.detail_at("checked", left.value.type_name(), "at", left.pos).into())
    }

    /// The item with the comments of the overlay's item in place of its own, if that has any.
    #[inline]
    fn commented_as(self, item: Item<'v>, right: &Item<'v>) -> Result<Item<'v>> {
        let is_comment = |annotation: &Annotation<'_>| annotation.name == Annotation::COMMENT;
        if !right.annotations().iter().any(is_comment) {
            return Ok(item);
        }
        let own = item.annotations().iter().filter(|annotation| !is_comment(annotation));
        let annotations: Vec<_> = own.chain(right.annotations().iter().filter(|it| is_comment(it))).copied().collect();
        Ok(self.vm.with_annotations(item, self.vm.slice(&annotations)?))
    }

    #[inline]
    fn spelt_as(self, item: Item<'v>, right: &Item<'v>) -> Item<'v> {
        if item.meta.or(right.meta).is_none() {
            return item;
        }
        self.vm.with_meta(item, item.meta().with_spelling_of(right.meta()))
    }

    /// An item that comes from the right side, made ready to stand on the left.
    #[inline]
    pub(super) fn noted(
        self,
        change: Change,
        old: Option<Item<'v>>,
        mut new: Item<'v>,
        edit: &Edit<'_, 'v>,
    ) -> Result<Item<'v>> {
        if self.style != Style::Plain && !matches!(change, Change::Removed) {
            new.value = without_removed_items(self.vm, new.value)?;
        }
        let new = if self.drops_annotations { without_overlay_annotations(self.vm, new)? } else { new };
        if self.explained.is_none() {
            return Ok(new);
        }
        Ok(self.vm.with_history(new, history_of(change, old, &new, edit.right)))
    }

    /// `new` with its history, and with the children that the edit removed and wrote.
    #[cold]
    fn with_children_noted(
        self,
        new: Item<'v>,
        history: History<'v>,
        lost: &[Item<'v>],
        written: Option<&[Item<'v>]>,
    ) -> Result<Item<'v>> {
        let (lost, written) = (self.vm.slice(lost)?, written.map(|written| self.vm.slice(written)).transpose()?);
        Ok(self.vm.with_history(new, History { lost, written, ..history }))
    }
}

/// The history of `new`, which the overlay's item `right` made of `before`.
#[cold]
fn history_of<'v>(change: Change, before: Option<Item<'v>>, new: &Item<'v>, right: &Item<'v>) -> History<'v> {
    let of_right = right.history();
    // A data value keeps its own position wherever a template puts it.
    let pos = if of_right.change == Change::Set { of_right.pos } else { right.pos };
    let lineage = match change {
        Change::Merged => of_right.lineage,
        Change::Edited | Change::Removed => Lineage::chosen_by(of_right.lineage.tests),
        // It is the overlay's item, or what `via=` made of that.
        Change::Set | Change::Added | Change::Replaced => new.history().lineage,
    };
    History { change, before, ..History::written(pos, lineage) }
}

pub(crate) fn without_overlay_annotations<'v>(vm: &Vm<'v>, item: Item<'v>) -> Result<Item<'v>> {
    let item = Item { value: without_annotations(vm, item.value, is_overlay_annotation)?, ..item };
    Ok(item_without(vm, &item, is_overlay_annotation)?.unwrap_or(item))
}

fn refuse_repeated_key<'v>(left: &mut Editor<'_, 'v>, item: &Item<'v>) -> Result<()> {
    let Some(slot) = left.find_key(item.key)?.filter(|&slot| doubt_of(&left.get(slot)).is_none()) else {
        return Ok(());
    };
    let problem = problem(format!("this would put the key {} into the map twice", key_name(item.key)), item.pos);
    let hint = "a replaced map item takes the overlay's key; to change only values, merge instead of replacing";
    Err(problem.detail_at("first", "set", "at", left.get(slot).pos).hint(hint).into())
}
