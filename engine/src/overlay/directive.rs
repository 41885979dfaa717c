//! What the annotations on one item of an overlay ask for.

use ytt_diagnostics::{Problem, quote};
use ytt_vm::{Error, Result, Value, Vm};
use ytt_yaml::{Annotation, Argument, ArgumentValue, Item, Kind, Meta, Node, Pos};

use super::{Expectation, expectation::MISSING_OK, matcher::Matcher, problem};
use crate::tree::each_item;

pub(crate) const MATCH: &str = "overlay/match";
const CHILD_DEFAULTS: &str = "overlay/match-child-defaults";
const MERGE: &str = "overlay/merge";
pub(super) const REMOVE: &str = "overlay/remove";
const REPLACE: &str = "overlay/replace";
const INSERT: &str = "overlay/insert";
const APPEND: &str = "overlay/append";
const ASSERT: &str = "overlay/assert";

pub(crate) const ANNOTATIONS: &[&str] = &[MATCH, CHILD_DEFAULTS, MERGE, REMOVE, REPLACE, INSERT, APPEND, ASSERT];

/// For the item that a flag sets, whose value is not merged even if it is a map.
pub(crate) static REPLACE_WHOLE: Meta<'static> = Meta {
    annotations: &[Annotation {
        name: REPLACE,
        pos: Pos::NONE,
        arguments: &[Argument { keyword: Some("or_add"), value: ArgumentValue::Scalar(Node::Bool(true)) }],
    }],
    ..Meta::BLANK
};

#[derive(Clone, Copy, Default)]
pub(super) enum Action<'v> {
    #[default]
    Merge,
    Remove,
    Replace {
        or_add: bool,
        via: Option<Value<'v>>,
    },
    Insert {
        before: bool,
        after: bool,
        via: Option<Value<'v>>,
    },
    Append,
    Assert {
        via: Option<Value<'v>>,
    },
}

/// The annotations that count, each the last of its name. Their arguments are read only when they are needed.
#[derive(Clone, Copy, Default)]
pub(super) struct Directive<'v> {
    pub matching: Option<&'v Annotation<'v>>,
    child_defaults: Option<&'v Annotation<'v>>,
    action: Option<&'v Annotation<'v>>,
}

/// Whether the item says what to do, so that it means something even if it is empty.
pub(crate) fn has_action(item: &Item<'_>) -> bool {
    Directive::of(item).is_ok_and(|directive| directive.action.is_some())
}

fn overlay_annotations<'v>(item: &Item<'v>) -> impl Iterator<Item = &'v Annotation<'v>> {
    item.annotations().iter().filter(|annotation| is_overlay_annotation(annotation))
}

/// Whether it has no effect on an item whose key is there.
fn only_allows_missing(annotation: &Annotation<'_>) -> bool {
    use ArgumentValue::Scalar;
    matches!(annotation.name, MATCH | CHILD_DEFAULTS)
        && matches!(annotation.arguments, [Argument { keyword: Some("missing_ok"), value: Scalar(Node::Bool(_)) }])
}

/// Whether a map or array is simply merged into the one that has its key.
pub(crate) fn only_merges(item: &Item<'_>) -> bool {
    overlay_annotations(item).all(only_allows_missing)
}

/// Whether a scalar simply takes the place of the value that has its key.
pub(crate) fn only_sets(item: &Item<'_>) -> bool {
    let is_from_a_flag = |annotation| std::ptr::eq(annotation, &REPLACE_WHOLE.annotations[0]);
    overlay_annotations(item).all(|annotation| is_from_a_flag(annotation) || only_allows_missing(annotation))
}

/// Whether an array's item is simply added at the end.
pub(crate) fn only_appends(item: &Item<'_>) -> bool {
    let mut annotations = overlay_annotations(item);
    annotations.next().is_none_or(|first| first.name == APPEND && first.arguments.is_empty())
        && annotations.next().is_none()
}

/// Whether applying these items may hand a part of a tree to a template's function.
pub(crate) fn calls_functions<'v>(vm: &Vm<'v>, overlay: &[Item<'v>]) -> Result<bool> {
    let mut found = false;
    for item in overlay {
        found |= names_a_function(vm, item);
        let visit = &mut |inner: &Item<'v>| {
            found |= names_a_function(vm, inner);
            Ok(())
        };
        each_item(vm, item.value, 0, visit).map_err(|error| error.or_at(item.pos))?;
        if found {
            break;
        }
    }
    Ok(found)
}

#[inline]
fn names_a_function<'v>(vm: &Vm<'v>, item: &Item<'v>) -> bool {
    let arguments = item.annotations().iter().flat_map(|annotation| annotation.arguments);
    let mut computed = arguments.filter(|argument| !matches!(argument.value, ArgumentValue::Scalar(_)));
    computed.any(|argument| Matcher::may_call_back(vm.argument(argument)))
}

#[inline]
pub(crate) fn is_action(annotation: &Annotation<'_>) -> bool {
    matches!(annotation.name, MERGE | REMOVE | REPLACE | INSERT | APPEND | ASSERT)
}

pub(crate) fn is_overlay_annotation(annotation: &Annotation<'_>) -> bool {
    annotation.name.starts_with("overlay/")
}

/// The item with `missing_ok=True`. One that says how to match, or that replaces or removes, means what it says.
pub(crate) fn allow_missing<'v>(vm: &Vm<'v>, item: Item<'v>) -> Result<Item<'v>> {
    if !overlay_annotations(&item).all(|annotation| matches!(annotation.name, MERGE | CHILD_DEFAULTS)) {
        return Ok(item);
    }
    vm.with_another_annotation(item, Annotation { name: MATCH, pos: item.pos, arguments: &[MISSING_OK] })
}

impl<'v> Directive<'v> {
    #[inline]
    pub fn of(item: &Item<'v>) -> Result<Self> {
        let mut directive = Self::default();
        for annotation in item.annotations() {
            match annotation.name {
                MATCH => directive.matching = Some(annotation),
                CHILD_DEFAULTS => directive.child_defaults = Some(annotation),
                _ if is_action(annotation) => match directive.action.replace(annotation) {
                    Some(other) if other.name != annotation.name => return Err(two_actions(item, other, annotation)),
                    _ => {}
                },
                _ => {}
            }
        }
        Ok(directive)
    }

    #[inline(always)]
    pub fn action(&self, vm: &Vm<'v>, item: &Item<'v>) -> Result<Action<'v>> {
        let Some(annotation) = self.action else { return Ok(Action::Merge) };
        let site = Site { vm, annotation, item };
        Ok(match annotation.name {
            REMOVE => Action::Remove,
            APPEND => Action::Append,
            REPLACE => {
                let [or_add, via] = site.keywords(["or_add", "via"])?;
                Action::Replace { or_add: site.flag("or_add", or_add)?, via: site.function("via", via)? }
            }
            INSERT => {
                let [before, after, via] = site.keywords(["before", "after", "via"])?;
                if before.or(after).or(via).is_none() {
                    return Err(site.problem("needs before=True or after=True").into());
                }
                let (before, after) = (site.flag("before", before)?, site.flag("after", after)?);
                Action::Insert { before, after, via: site.function("via", via)? }
            }
            ASSERT => Action::Assert { via: site.function("via", site.keywords(["via"])?[0])? },
            _ => Action::Merge,
        })
    }

    /// What `@overlay/match` says to match by, if it does, and how many matches to expect.
    #[inline(always)]
    pub fn matcher(
        &self,
        vm: &Vm<'v>,
        item: &Item<'v>,
        among: Kind,
        inherited: &Expectation<'v>,
    ) -> Result<(Option<Matcher<'v>>, Expectation<'v>)> {
        let Some(annotation) = self.matching else { return Ok((None, *inherited)) };
        let site = Site { vm, annotation, item };
        let [by, expects, missing_ok, when] = site.keywords(["by", "expects", "missing_ok", "when"])?;
        let matcher = match by.map(|it| vm.argument(it)) {
            None => None,
            Some(function) if function.is_callable() => Some(Matcher::of(vm, function, item.pos)?),
            Some(other) if matches!(among, Kind::Documents) => {
                return Err(site.wrong_type("by", "a matcher such as overlay.subset({…})", other));
            }
            Some(Value::Str(key)) => Some(Matcher::MapKey(Node::Str(key))),
            Some(other) => return Err(site.wrong_type("by", "a key's name or a matcher", other)),
        };
        Ok((matcher, Expectation { expects, missing_ok, when }.or(inherited)))
    }

    /// What the item's children expect where they do not say.
    #[inline(always)]
    pub fn child_defaults(&self, vm: &Vm<'v>, item: &Item<'v>, inherited: &Expectation<'v>) -> Result<Expectation<'v>> {
        let Some(annotation) = self.child_defaults else { return Ok(*inherited) };
        let [expects, missing_ok, when] = Site { vm, annotation, item }.keywords(["expects", "missing_ok", "when"])?;
        Ok(Expectation { expects, missing_ok, when }.or(inherited))
    }

    /// Points an error about the item to its `@overlay/match` as well.
    pub fn blame_match(&self, problem: Problem) -> Problem {
        match self.matching {
            Some(annotation) => problem.detail_at("matcher", "@overlay/match", "at", annotation.pos),
            None => problem,
        }
    }
}

#[cold]
fn two_actions(item: &Item<'_>, first: &Annotation<'_>, second: &Annotation<'_>) -> Error {
    let message = format!("this node has both @{} and @{}", first.name, second.name);
    problem(message, item.pos).hint("a node takes one action; use two overlays").into()
}

struct Site<'a, 'v> {
    vm: &'a Vm<'v>,
    annotation: &'v Annotation<'v>,
    item: &'a Item<'v>,
}

impl<'v> Site<'_, 'v> {
    /// The arguments with these names. As in the reference, positional ones mean nothing.
    fn keywords<const N: usize>(&self, names: [&str; N]) -> Result<[Option<&'v Argument<'v>>; N]> {
        let mut values = [None; N];
        for argument in self.annotation.arguments {
            let Some(keyword) = argument.keyword else { continue };
            let Some(at) = names.iter().position(|name| *name == keyword) else {
                let problem =
                    self.problem(&format!("has no argument {}", quote::string(keyword))).suggest(keyword, names);
                return Err(problem.hint(format!("it takes {}", names.join(", "))).into());
            };
            if !matches!(argument.value, ArgumentValue::Scalar(Node::Bool(_) | Node::Int(_) | Node::Str(_))) {
                self.vm.argument(argument).known()?;
            }
            values[at] = Some(argument);
        }
        Ok(values)
    }

    fn flag(&self, name: &str, argument: Option<&Argument<'v>>) -> Result<bool> {
        match argument.map(|it| self.vm.argument(it)) {
            None => Ok(false),
            Some(Value::Bool(flag)) => Ok(flag),
            Some(other) => Err(self.wrong_type(name, "True or False", other)),
        }
    }

    fn function(&self, name: &str, argument: Option<&Argument<'v>>) -> Result<Option<Value<'v>>> {
        match argument.map(|it| self.vm.argument(it)) {
            Some(other) if !other.is_callable() => Err(self.wrong_type(name, "a function", other)),
            function => Ok(function),
        }
    }

    #[cold]
    fn wrong_type(&self, name: &str, wanted: &str, given: Value<'v>) -> Error {
        self.problem(&format!("needs {wanted} for {name}=, but got {}", given.type_name())).into()
    }

    #[cold]
    fn problem(&self, complaint: &str) -> Problem {
        let Annotation { name, pos, .. } = *self.annotation;
        problem(format!("@{name} {complaint}"), self.item.pos).detail_at("annotation", format!("@{name}"), "at", pos)
    }
}
