//! How two trees differ, place by place, for a reader.
//!
//! The order of a map's keys does not count. Array items are paired by name where all have one of their own, as
//! resources and containers do, so that one new item does not make every later one differ.

use foldhash::HashMap;
use ytt_diagnostics::Problem;
use ytt_vm::{Result, Vm, too_deep};
use ytt_yaml::{Item, MAX_DEPTH, Node, Resource};

use crate::{
    path::{bare_key_name, key_name},
    resource,
};

const MOST_SHOWN: usize = 20;
/// A map or array is shown in outline, with this many of its items.
const ITEMS_SHOWN: usize = 4;

#[derive(Default)]
pub(crate) struct Differences {
    /// Each with its label.
    shown: Vec<(&'static str, String)>,
    count: usize,
}

impl Differences {
    pub fn between<'v>(vm: &Vm<'v>, expected: Node<'v>, actual: Node<'v>) -> Result<Self> {
        let mut comparison = Comparison { vm, path: Vec::new(), found: Self::default() };
        comparison.nodes(expected, actual)?;
        Ok(comparison.found)
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The problem, with a detail for each difference.
    pub fn explain(self, problem: Problem) -> Problem {
        let unshown = self.count - self.shown.len();
        let problem = self.shown.into_iter().fold(problem, |problem, (label, text)| problem.detail(label, text));
        if unshown > 0 { problem.detail("and", format!("{unshown} more")) } else { problem }
    }
}

enum Step<'v> {
    Key(Node<'v>),
    Index(usize),
    Named(Resource<'v>),
}

struct Comparison<'a, 'v> {
    vm: &'a Vm<'v>,
    path: Vec<Step<'v>>,
    found: Differences,
}

impl<'v> Comparison<'_, 'v> {
    fn nodes(&mut self, expected: Node<'v>, actual: Node<'v>) -> Result<()> {
        self.vm.charge(1)?;
        match (expected, actual) {
            _ if self.path.len() > MAX_DEPTH => return Err(too_deep()),
            (Node::Map(expected), Node::Map(actual)) => self.maps(expected.get(), actual.get())?,
            (Node::Array(expected), Node::Array(actual)) => self.arrays(expected.get(), actual.get())?,
            (Node::Int(int), Node::Float(float)) | (Node::Float(float), Node::Int(int)) if int as f64 == float => {}
            _ if expected.same(actual) => {}
            (Node::Str(expected), Node::Str(actual)) if expected.contains(&b'\n') && actual.contains(&b'\n') => {
                self.note("changed", || first_changed_line(&expected, &actual));
            }
            _ => self.note("changed", || format!("{} -> {}", outline(expected), outline(actual))),
        }
        Ok(())
    }

    fn maps(&mut self, expected: &'v [Item<'v>], actual: &'v [Item<'v>]) -> Result<()> {
        for item in expected {
            let counterpart = self.vm.find_key(actual, item.key).map(|at| &actual[at]);
            self.pair(Step::Key(item.key), Some(item), counterpart)?;
        }
        for item in actual.iter().filter(|item| self.vm.find_key(expected, item.key).is_none()) {
            self.pair(Step::Key(item.key), None, Some(item))?;
        }
        Ok(())
    }

    fn arrays(&mut self, expected: &'v [Item<'v>], actual: &'v [Item<'v>]) -> Result<()> {
        self.vm.charge(expected.len() + actual.len())?;
        let (Some(expected_places), Some(actual_places)) = (self.places_by_name(expected), self.places_by_name(actual))
        else {
            let mut indexes = 0..expected.len().max(actual.len());
            return indexes.try_for_each(|at| self.pair(Step::Index(at), expected.get(at), actual.get(at)));
        };
        let mut counterparts = Vec::new();
        for item in expected {
            let name = resource::of_item(self.vm, item.value);
            let counterpart = actual_places.get(&name).copied();
            counterparts.extend(counterpart);
            self.pair(Step::Named(name), Some(item), counterpart.map(|at| &actual[at]))?;
        }
        for item in actual {
            let name = resource::of_item(self.vm, item.value);
            if !expected_places.contains_key(&name) {
                self.pair(Step::Named(name), None, Some(item))?;
            }
        }
        if !counterparts.is_sorted() {
            self.note("changed", || "the order of the items".to_owned());
        }
        Ok(())
    }

    /// `None` unless each item has a name of its own.
    fn places_by_name(&self, items: &[Item<'v>]) -> Option<HashMap<Resource<'v>, usize>> {
        let named = items.iter().map(|item| resource::of_item(self.vm, item.value)).take_while(|it| it.name.is_some());
        Some(named.zip(0..).collect::<HashMap<_, _>>()).filter(|places| places.len() == items.len())
    }

    fn pair(&mut self, step: Step<'v>, expected: Option<&Item<'v>>, actual: Option<&Item<'v>>) -> Result<()> {
        self.path.push(step);
        match (expected, actual) {
            (Some(expected), Some(actual)) => self.nodes(expected.value, actual.value)?,
            (Some(expected), None) => self.note("missing", || outline(expected.value)),
            (None, Some(actual)) => self.note("added", || outline(actual.value)),
            (None, None) => {}
        }
        self.path.pop();
        Ok(())
    }

    fn note(&mut self, label: &'static str, describe: impl FnOnce() -> String) {
        self.found.count += 1;
        if self.found.shown.len() == MOST_SHOWN {
            return;
        }
        let mut place = String::new();
        for step in &self.path {
            place += &match *step {
                Step::Key(key) if place.is_empty() => bare_key_name(key),
                Step::Key(key) => format!(".{}", bare_key_name(key)),
                Step::Index(at) => format!("[{at}]"),
                Step::Named(ref name) => format!("[{}]", resource::label(name)),
            };
        }
        let separator = if place.is_empty() { "" } else { ": " };
        self.found.shown.push((label, format!("{place}{separator}{}", describe())));
    }
}

fn first_changed_line(expected: &[u8], actual: &[u8]) -> String {
    let lines = |text| <[u8]>::split(text, |&byte| byte == b'\n');
    let same = lines(expected).zip(lines(actual)).take_while(|(one, other)| one == other).count();
    let shown = |text| lines(text).nth(same).map_or_else(|| "nothing".to_owned(), |line| key_name(Node::bytes(line)));
    format!("line {}: {} -> {}", same + 1, shown(expected), shown(actual))
}

/// A value on one line, without what is nested in it.
fn outline(node: Node<'_>) -> String {
    let Some(items) = node.items() else { return key_name(node) };
    let is_map = matches!(node, Node::Map(_));
    let shown = |item: &Item<'_>| {
        let value = if item.value.items().is_some() { "…".to_owned() } else { key_name(item.value) };
        if is_map { format!("{}: {value}", bare_key_name(item.key)) } else { value }
    };
    let rest = (items.len() > ITEMS_SHOWN).then(|| "…".to_owned());
    let inside = items.iter().take(ITEMS_SHOWN).map(shown).chain(rest).collect::<Vec<_>>().join(", ");
    if is_map { format!("{{{inside}}}") } else { format!("[{inside}]") }
}
