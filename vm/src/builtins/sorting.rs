//! `sorted`, `min` and `max`.

use std::cmp::Ordering;

use ytt_compiler::bytecode::CompareOp;

use ytt_yaml::Slice;

use super::quicksort::{self, NUMBERS_AT_ONCE, STRINGS_AT_ONCE};
use crate::{
    Args, Callable, Cells, Iterable, List, NewCells, Result, Value, ValueCell, Vm, fail, optional, steps, traced,
};

/// Runs this long are sorted by insertion. With a NaN among them, that gives the order that the reference gives.
const RUN: usize = 20;
/// Longer tuples are sorted by comparing them whole.
const MOST_COLUMNS: usize = 8;
/// Comparing this many bytes takes as long as fetching a string.
const SHORT_STRING: usize = 256;

pub(super) fn min<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    extreme(vm, args, CompareOp::Less)
}

pub(super) fn max<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    extreme(vm, args, CompareOp::Greater)
}

/// The first element that no later one `beats`.
fn extreme<'v>(vm: &Vm<'v>, args: Args<'_, 'v>, beats: CompareOp) -> Result<Value<'v>> {
    let (values, [key]) = args.variadic(["key"])?;
    let key = optional::<Callable>(key, "\"key\"")?;
    let cells = match values {
        [] => fail!("{} requires at least one positional argument", args.builtin.name),
        [source] => source.get().as_cells(),
        _ => Some(values),
    };
    if let (Some([first, rest @ ..]), None) = (cells, &key) {
        vm.charge(rest.len())?;
        let (mut best, better) = (first, if beats == CompareOp::Less { Ordering::Less } else { Ordering::Greater });
        for (at, cell) in rest.iter().enumerate() {
            vm.pace(at)?;
            if vm.order(beats, cell.get(), best.get())? == Some(better) {
                best = cell;
            }
        }
        return Ok(best.get());
    }
    let source = if let [source] = values { source.get() } else { vm.copy_cells(values)?.into_tuple() };
    let mut contest = Contest { beats, best: None };
    match key {
        Some(Callable(key)) => contest = vm.fold_calls(key, source, contest, consider)?,
        None => vm.iterate(source)?.try_for_each(|element| consider(vm, &mut contest, element, element))?,
    }
    match contest.best {
        Some((element, _)) => Ok(element),
        None => fail!("argument is an empty sequence"),
    }
}

/// How `min` or `max` stands, part of the way through its elements.
struct Contest<'v> {
    beats: CompareOp,
    /// The element, and what `key` made of it.
    best: Option<(Value<'v>, Value<'v>)>,
}

traced!(struct Contest<'v> { beats, best });

#[inline]
fn consider<'v>(vm: &Vm<'v>, contest: &mut Contest<'v>, element: Value<'v>, rank: Value<'v>) -> Result<()> {
    vm.charge(1)?;
    if contest.best.map_or(Ok(true), |(_, best_rank)| vm.compare(contest.beats, rank, best_rank))? {
        contest.best = Some((element, rank));
    }
    Ok(())
}

pub(super) fn sorted<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let ([source], [key, descending]) = args.unpack(["iterable"], ["key", "reverse"])?;
    let Iterable(source) = source.to("iterable")?;
    let key = optional::<Callable>(key, "key")?;
    let descending = optional(descending, "\"reverse\"")?.unwrap_or(false);
    let _unchanging = vm.iterate(source)?;
    let elements = source.as_cells().map_or_else(|| vm.collect(source).map(NewCells::finish), Ok)?;
    vm.charge_holding(steps::to_glance_at(elements.len() * levels(elements)), 3 * size_of_val(elements))?;
    let computed = key.map(|Callable(key)| keys_of(vm, key, elements)).transpose()?;
    let keys = computed.unwrap_or(elements);
    Ok(vm.list_from(match sort_by_prefixes(vm, elements, keys, descending)? {
        Some(sorted) => sorted,
        None => sort_by_comparing(vm, elements, keys, descending)?,
    }))
}

/// The keys are gathered in a list in the heap, so that a collection need not look at the old ones again.
fn keys_of<'v>(vm: &Vm<'v>, key: Value<'v>, elements: Cells<'v>) -> Result<Cells<'v>> {
    let start: (Option<&List<'v>>, usize) = (None, elements.len());
    let (keys, _) = vm.fold_calls(key, Value::Tuple(Slice::new(elements)), start, |vm, (keys, count), _, key| {
        let list = match keys {
            Some(list) => list,
            None => keys.insert(vm.list_with_room(*count)?),
        };
        list.push_unchecked(vm, &key)
    })?;
    Ok(keys.map_or(&[], List::items))
}

/// How many comparisons each element takes part in.
fn levels(cells: &[ValueCell<'_>]) -> usize {
    cells.len().max(1).ilog2() as usize
}

/// Sorts integers, strings, or tuples that have one or the other in each place. Those have a total order, which the
/// first eight bytes mostly decide. Gives `None` for other keys.
fn sort_by_prefixes<'v>(
    vm: &Vm<'v>,
    cells: Cells<'v>,
    keys: &[ValueCell<'v>],
    descending: bool,
) -> Result<Option<NewCells<'v>>> {
    let Some(first) = keys.first() else { return Ok(None) };
    let Some(bytes) = bytes_if_alike(vm, keys, first)? else { return Ok(None) };
    vm.charge_bytes(bytes.saturating_mul(levels(keys)))?;
    let mut sorted = if matches!(first.get(), Value::Int(_)) && std::ptr::eq(cells, keys) {
        let mut ints = gather(vm, keys.iter().map(|key| prefix(key, 0)))?;
        quicksort::sort(vm, &mut ints, NUMBERS_AT_ONCE, &u64::cmp)?;
        vm.cells_with(ints.len(), |at| Value::Int(ints[at] as i64 ^ i64::MIN))?
    } else {
        // Equal keys are told apart by their places, counted backwards if the result is to be reversed.
        let strings_at_once = (STRINGS_AT_ONCE / (1 + bytes / keys.len() / SHORT_STRING)).max(2);
        let ranking = Ranking { vm, keys, flip: if descending { u64::MAX } else { 0 }, strings_at_once };
        let mut ranks = gather(vm, (0..keys.len()).map(|at| u128::from(at as u64 ^ ranking.flip)))?;
        ranking.sort(&mut ranks, 0)?;
        rearranged(vm, cells, |at| ranking.place(ranks[at]))?
    };
    if descending {
        sorted.reverse();
    }
    Ok(Some(sorted))
}

/// The total length of the keys' strings, if every key has an integer or a string wherever the first has.
fn bytes_if_alike<'v>(vm: &Vm<'v>, keys: &[ValueCell<'v>], first: &ValueCell<'v>) -> Result<Option<usize>> {
    let is_tuple = |key: &ValueCell<'v>| matches!(key.get(), Value::Tuple(_));
    let model = columns(first);
    if !(1..=MOST_COLUMNS).contains(&model.len()) {
        return Ok(None);
    }
    let mut bytes = 0;
    for (at, key) in keys.iter().enumerate() {
        vm.pace(at)?;
        if is_tuple(key) != is_tuple(first) || columns(key).len() != model.len() {
            return Ok(None);
        }
        for (part, like) in columns(key).iter().zip(model) {
            match (part.get(), like.get()) {
                (Value::Int(_), Value::Int(_)) => {}
                (Value::Str(text), Value::Str(_)) => bytes += text.len(),
                _ => return Ok(None),
            }
        }
    }
    Ok(Some(bytes))
}

/// A tuple's elements, or any other key alone.
#[inline]
fn columns<'a, 'v>(key: &'a ValueCell<'v>) -> &'a [ValueCell<'v>] {
    if let Value::Tuple(parts) = key.get() { parts.get() } else { std::slice::from_ref(key) }
}

#[inline]
fn text<'v>(part: &ValueCell<'v>) -> &'v [u8] {
    if let Value::Str(text) = part.get() { text.get() } else { &[] }
}

/// A number that is ordered as an integer is, or as the eight bytes of a string after the first `skipped`.
#[inline]
fn prefix(part: &ValueCell<'_>, skipped: usize) -> u64 {
    match (part.get(), &text(part)[skipped..]) {
        (Value::Int(int), _) => (int ^ i64::MIN) as u64,
        (_, bytes) if let Some(word) = bytes.first_chunk() => u64::from_be_bytes(*word),
        (_, bytes) => bytes.iter().fold(0u64, |word, &byte| word << 8 | u64::from(byte)) << 8 << (56 - 8 * bytes.len()),
    }
}

/// A rank is a key's prefix, then its place.
struct Ranking<'a, 'v> {
    vm: &'a Vm<'v>,
    keys: &'a [ValueCell<'v>],
    flip: u64,
    strings_at_once: usize,
}

impl Ranking<'_, '_> {
    fn place(&self, rank: u128) -> usize {
        (rank as u64 ^ self.flip) as usize
    }

    /// Sorts ranks whose keys are equal before `column`.
    fn sort(&self, ranks: &mut [u128], column: usize) -> Result<()> {
        let part = |rank: u128| &columns(&self.keys[self.place(rank)])[column];
        if ranks.len() < 2 || column == columns(&self.keys[0]).len() {
            return Ok(());
        }
        let first = text(part(ranks[0]));
        let common = |len: usize, &rank: &u128| match text(part(rank)) {
            text if text.get(..len).is_some_and(|start| Slice::new(start).same(Slice::new(&first[..len]))) => len,
            text => first[..len].iter().zip(text).take_while(|(a, b)| a == b).count(),
        };
        let mut shared = first.len();
        for (at, rank) in ranks.iter().enumerate() {
            if shared == 0 {
                break;
            }
            self.vm.pace(at)?;
            shared = common(shared, rank);
        }
        for (at, rank) in ranks.iter_mut().enumerate() {
            self.vm.pace(at)?;
            *rank = u128::from(prefix(part(*rank), shared)) << 64 | u128::from(*rank as u64);
        }
        quicksort::sort(self.vm, ranks, NUMBERS_AT_ONCE, &u128::cmp)?;
        for tied in ranks.chunk_by_mut(|a, b| a >> 64 == b >> 64).filter(|tied| tied.len() > 1) {
            self.vm.charge(tied.len())?;
            let are_equal = |&a: &u128, &b: &u128| Slice::new(text(part(a))).same(Slice::new(text(part(b))));
            if !tied.iter().all(|rank| are_equal(rank, &tied[0])) {
                let compare = |&a: &u128, &b: &u128| (text(part(a)), a).cmp(&(text(part(b)), b));
                quicksort::sort(self.vm, tied, self.strings_at_once, &compare)?;
            }
            tied.chunk_by_mut(are_equal).try_for_each(|equal| self.sort(equal, column + 1))?;
        }
        Ok(())
    }
}

fn sort_by_comparing<'v>(
    vm: &Vm<'v>,
    cells: Cells<'v>,
    keys: &[ValueCell<'v>],
    descending: bool,
) -> Result<NewCells<'v>> {
    let mut places: Vec<u32> = (0..cells.len() as u32).collect();
    merge_sort(&mut places, &mut Vec::new(), &|a, b| {
        let (a, b) = if descending { (b, a) } else { (a, b) };
        vm.charge(1)?;
        Ok(vm.order(CompareOp::Less, keys[a as usize].get(), keys[b as usize].get())? == Some(Ordering::Less))
    })?;
    rearranged(vm, cells, |at| places[at] as usize)
}

/// A copy of `cells` that has, at each index, the element from `place` of that index.
fn rearranged<'v>(vm: &Vm<'v>, cells: Cells<'v>, place: impl Fn(usize) -> usize) -> Result<NewCells<'v>> {
    if cells.len() <= NUMBERS_AT_ONCE {
        return vm.slice_with(cells.len(), |at| cells[place(at)].clone()).map(NewCells);
    }
    let mut copy = vm.cells_of(cells.len(), Value::None)?;
    for (piece, first) in copy.chunks_mut(NUMBERS_AT_ONCE).zip((0..).step_by(NUMBERS_AT_ONCE)) {
        vm.check_limits(0)?;
        piece.iter_mut().zip(first..).for_each(|(cell, at)| *cell = cells[place(at)].clone());
    }
    Ok(copy)
}

/// As `collect`, but it looks at the limits as it goes.
fn gather<T>(vm: &Vm<'_>, mut items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut gathered = Vec::with_capacity(items.len());
    while items.len() > NUMBERS_AT_ONCE {
        gathered.extend(items.by_ref().take(NUMBERS_AT_ONCE));
        vm.check_limits(0)?;
    }
    gathered.extend(items);
    Ok(gathered)
}

/// A stable sort that, unlike the standard one, can stop at an error and accepts an inconsistent order.
fn merge_sort(items: &mut [u32], spare: &mut Vec<u32>, precedes: &impl Fn(u32, u32) -> Result<bool>) -> Result<()> {
    if items.len() <= RUN {
        for mut at in 1..items.len() {
            while at > 0 && precedes(items[at], items[at - 1])? {
                items.swap(at, at - 1);
                at -= 1;
            }
        }
        return Ok(());
    }
    let mut right = items.len() / 2;
    merge_sort(&mut items[..right], spare, precedes)?;
    merge_sort(&mut items[right..], spare, precedes)?;
    if !precedes(items[right], items[right - 1])? {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&items[..right]);
    let mut to = 0;
    for &left in spare.iter() {
        while right < items.len() && precedes(items[right], left)? {
            items[to] = items[right];
            (to, right) = (to + 1, right + 1);
        }
        items[to] = left;
        to += 1;
    }
    Ok(())
}
