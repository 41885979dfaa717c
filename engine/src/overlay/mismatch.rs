//! Saying why an overlay does not fit, and what it nearly matched.

use bstr::ByteSlice;
use ytt_compiler::diagnostic::{self, Problem, Step};
use ytt_vm::{Error, Vm};
use ytt_yaml::{Item, Kind, Node, Pos};

use super::{Editor, directive::Directive, matcher::Matcher, problem};
use crate::path::{Path, key_name};

const MOST_MATCHES_SHOWN: usize = 5;
const MOST_CANDIDATES_SHOWN: usize = 3;
const DEEPEST_DIFFERENCE: usize = 12;

fn noun(kind: Kind, count: usize) -> &'static str {
    let [one, many] = match kind {
        Kind::Map => ["map item", "map items"],
        Kind::Array => ["array item", "array items"],
        Kind::Documents => ["document", "documents"],
    };
    if count == 1 { one } else { many }
}

/// Places an error at the overlay's item; or, if it is from inside a callback, makes that item its caller.
#[cold]
pub(super) fn from_item(error: Error, pos: Pos) -> Error {
    const CALLER: &str = "the overlay";
    let is_called = |step: &Step| matches!(step, Step::Call { function, .. } if function == CALLER);
    error.edit(|problem| {
        if !problem.pos.is_known() {
            problem.pos = pos;
            if problem.kind == diagnostic::Kind::Evaluation {
                problem.kind = diagnostic::Kind::Overlay;
            }
        } else if problem.kind != diagnostic::Kind::Overlay && !problem.trace.iter().any(is_called) {
            problem.trace.push(Step::Call { function: CALLER.to_owned(), pos });
        }
    })
}

#[cold]
pub(super) fn no_matcher(right: &Item<'_>, directive: &Directive<'_>, kind: Kind) -> Error {
    let example = if kind == Kind::Array { "by=\"name\"" } else { "by=overlay.subset({\"kind\": \"Deployment\"})" };
    let problem = problem(format!("this {} needs an @overlay/match with by=", noun(kind, 1)), right.pos);
    directive.blame_match(problem).hint(format!("write, for one, #@overlay/match {example}")).into()
}

#[cold]
pub(super) fn wrong_kind(left: &Item<'_>, right: &Item<'_>) -> Error {
    let (ours, theirs) = (right.value.type_name(), left.value.type_name());
    let subject = if matches!(right.key, Node::Null) { "this".to_owned() } else { key_name(right.key) };
    let message = format!("{subject} is of type {ours}, so it cannot be merged into a value of type {theirs}");
    let mut problem = problem(message, right.pos).detail_at("target", theirs, "at", left.pos);
    if !right.pos.file.is_supplied() {
        problem = problem.hint("to replace the value, add #@overlay/replace");
    }
    problem.into()
}

#[cold]
pub(super) fn wrong_count<'v>(
    vm: &Vm<'v>,
    left: &Editor<'_, 'v>,
    right: &Item<'v>,
    matcher: Option<Matcher<'v>>,
    places: &[usize],
    wanted: &str,
) -> Problem {
    if matcher.is_none() && places.is_empty() {
        return missing_key(left, right);
    }
    let found = places.len();
    let mut problem =
        problem(format!("the overlay matched {found} {}, but expected {wanted}", noun(left.kind, found)), right.pos);
    for item in places.iter().take(MOST_MATCHES_SHOWN).map(|&at| left.get(at)) {
        problem = problem.detail_at("matched", identify(vm, &item), "at", item.pos);
    }
    if found > MOST_MATCHES_SHOWN {
        problem = problem.detail("matched", format!("and {} more", found - MOST_MATCHES_SHOWN));
    }
    let pattern = matcher.and_then(|matcher| matcher.pattern(vm, right.value));
    if let Some(pattern) = pattern.filter(|_| found == 0 || wanted != "1" && wanted != "0 or 1") {
        problem = with_nearest(vm, problem, left, pattern);
    }
    match found {
        0 if left.live().next().is_none() => problem.hint(format!("there are no {} here at all", noun(left.kind, 0))),
        0 => problem.hint("if it is fine to match nothing, add missing_ok=True or expects=\"0+\" to @overlay/match"),
        _ if wanted == "1" => {
            problem.hint("to change them all, add expects=\"1+\" to @overlay/match; or narrow its by=")
        }
        _ => problem,
    }
}

fn missing_key(left: &Editor<'_, '_>, right: &Item<'_>) -> Problem {
    let problem = problem(format!("the key {} is not in the map that this overlays", key_name(right.key)), right.pos);
    let first =
        left.live().map(|item| item.pos).min_by_key(|pos| (pos.file == right.pos.file, pos.line)).unwrap_or(Pos::NONE);
    let names = left.live().filter_map(|item| item.key.as_bytes()).map(ByteSlice::to_str_lossy);
    let problem = problem.suggest(&right.key.as_bytes().unwrap_or_default().to_str_lossy(), names);
    let target = format!("a map of {} {}", left.live().count(), if left.live().count() == 1 { "key" } else { "keys" });
    problem
        .detail_at("target", target, "at", first)
        .hint("to add a new key, put #@overlay/match missing_ok=True above it")
}

/// A few words by which a reader knows an item: a Kubernetes resource's kind and name, or a key.
fn identify<'v>(vm: &Vm<'v>, item: &Item<'v>) -> String {
    let child = |item: Item<'v>, key: &&'v str| {
        let items = item.value.items()?;
        vm.find_key(items, Node::str(key)).map(|at| items[at])
    };
    let can_be_shown = |found: &Item<'v>| found.value.as_bytes().is_some() && !found.pos.file.is_supplied();
    let field = |path: &[&'v str]| path.iter().try_fold(*item, child).filter(can_be_shown);
    let kind = field(&["kind"]).map(|kind| key_name(kind.value).trim_matches('"').to_owned());
    let name = field(&["metadata", "name"]).or_else(|| field(&["name"])).map(|name| key_name(name.value));
    let words: Vec<String> = [kind, name].into_iter().flatten().collect();
    match item.key {
        Node::Null if words.is_empty() => item.value.type_name().to_owned(),
        Node::Null => words.join(" "),
        key => format!("the key {}", key_name(key)),
    }
}

fn show(node: Node<'_>, pos: Pos) -> String {
    if pos.file.is_supplied() || node.items().is_some() { format!("a {}", node.type_name()) } else { key_name(node) }
}

/// How an item stands to a pattern.
#[derive(Default)]
struct Comparison {
    /// Smaller is nearer: 1 for each field that differs, but less for a near spelling.
    distance: f64,
    first_difference: Option<(String, Pos)>,
}

fn with_nearest<'v>(vm: &Vm<'v>, mut problem: Problem, left: &Editor<'_, 'v>, pattern: Node<'v>) -> Problem {
    let compare = |item: &Item<'v>| {
        let mut comparison = Comparison::default();
        comparison.add(vm, item, pattern, &Path::Root, 0);
        Some((comparison.distance, comparison.first_difference?, *item))
    };
    let mut near: Vec<_> = left.live().filter_map(compare).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let best = near.first().map_or(0.0, |nearest| nearest.0);
    near.truncate(MOST_CANDIDATES_SHOWN);
    for (_, (difference, pos), item) in near.into_iter().filter(|(distance, ..)| *distance < best + 0.5) {
        problem = problem.detail_at("nearest", format!("{}, where {difference}", identify(vm, &item)), "at", pos);
    }
    problem
}

impl Comparison {
    fn add<'v>(&mut self, vm: &Vm<'v>, item: &Item<'v>, pattern: Node<'v>, path: &Path<'_>, depth: usize) {
        match (item.value, pattern) {
            _ if depth > DEEPEST_DIFFERENCE || vm.charge(1).is_err() => {}
            (Node::Map(items), Node::Map(wanted)) | (Node::Array(items), Node::Array(wanted)) => {
                for (at, wanted) in wanted.get().iter().enumerate() {
                    if vm.charge(1).is_err() {
                        return;
                    }
                    let path = path.child(pattern, at, wanted);
                    let at =
                        if matches!(pattern, Node::Map(_)) { vm.find_key(items.get(), wanted.key) } else { Some(at) };
                    match at.and_then(|at| items.get().get(at)) {
                        Some(child) => self.add(vm, child, wanted.value, &path, depth + 1),
                        None => self.differ(1.0, format!("{path} is missing"), item.pos),
                    }
                }
            }
            (value, _) if value.same(pattern) => {}
            (value, _) => {
                let name = if matches!(path, Path::Root) { "the value".to_owned() } else { path.to_string() };
                let distance = 1.0 - 0.9 * likeness(vm, value, pattern);
                let difference = format!("{name} is {}, not {}", show(value, item.pos), show(pattern, Pos::NONE));
                self.differ(distance, difference, item.pos);
            }
        }
    }

    fn differ(&mut self, distance: f64, difference: String, pos: Pos) {
        self.distance += distance;
        self.first_difference.get_or_insert((difference, pos));
    }
}

/// How alike two short strings are, from 0 to 1. Anything else is 0.
fn likeness(vm: &Vm<'_>, a: Node<'_>, b: Node<'_>) -> f64 {
    const LONG: usize = 200;
    let (Node::Str(a), Node::Str(b)) = (a, b) else { return 0.0 };
    if a.len().max(b.len()) >= LONG || vm.charge(a.len() * b.len() / 8).is_err() {
        return 0.0;
    }
    strsim::normalized_damerau_levenshtein(&a.to_str_lossy(), &b.to_str_lossy())
}
