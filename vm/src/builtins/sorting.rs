//! `sorted`, `min` and `max`.

use std::{cell::Cell, cmp::Ordering};

use ytt_compiler::bytecode::CompareOp;
use ytt_yaml::Slice;

use super::functions::reverse;
use crate::{Args, Callable, Cells, Iterable, Result, Value, Vm, fail, optional};

/// Runs this long are sorted by insertion. With a NaN among them, that gives the order that the reference gives.
const RUN: usize = 20;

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
    let mut best = None;
    let mut consider = |element| -> Result<()> {
        let rank = key.as_ref().map_or(Ok(element), |Callable(key)| vm.call(*key, &[element]))?;
        if best.map_or(Ok(true), |(_, best_rank)| vm.compare(beats, rank, best_rank))? {
            best = Some((element, rank));
        }
        Ok(())
    };
    match values {
        [] => fail!("{} requires at least one positional argument", args.builtin.name),
        [source] => vm.iterate(source.get())?.try_for_each(consider)?,
        _ => values.iter().try_for_each(|value| consider(value.get()))?,
    }
    match best {
        Some((element, _)) => Ok(element),
        None => fail!("argument is an empty sequence"),
    }
}

pub(super) fn sorted<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let ([source], [key, descending]) = args.unpack(["iterable"], ["key", "reverse"])?;
    let Iterable(source) = source.to("iterable")?;
    let key = optional::<Callable>(key, "key")?;
    let descending = optional(descending, "\"reverse\"")?.unwrap_or(false);
    let _unchanging = vm.iterate(source)?;
    let cells = vm.collect(source)?;
    let keys = match key {
        None => cells,
        Some(Callable(key)) => {
            let keys = vm.copy_cells(cells)?;
            keys.iter().try_for_each(|cell| vm.call(key, &[cell.get()]).map(|rank| cell.set(rank)))?;
            keys
        }
    };
    vm.charge_holding(cells.len() * levels(cells) / 4, 3 * size_of_val(cells))?;
    if !sort_by_prefixes(vm, cells, keys, descending)? {
        sort_by_comparing(vm, cells, keys, descending)?;
    }
    Ok(vm.list_from(cells))
}

/// How many comparisons each element takes part in.
fn levels(cells: Cells<'_>) -> usize {
    cells.len().max(1).ilog2() as usize
}

/// Sorts integers or strings, which have a total order and whose first eight bytes mostly decide it.
/// Returns whether the keys were all one or all the other.
fn sort_by_prefixes<'v>(vm: &Vm<'v>, cells: Cells<'v>, keys: Cells<'v>, descending: bool) -> Result<bool> {
    let text = |cell: &Cell<Value<'v>>| if let Value::Str(text) = cell.get() { text } else { Slice::new(&[]) }.get();
    let are_ints = keys.iter().all(|key| matches!(key.get(), Value::Int(_)));
    if !are_ints && !keys.iter().all(|key| matches!(key.get(), Value::Str(_))) {
        return Ok(false);
    }
    vm.charge_bytes(keys.iter().map(|key| text(key).len()).sum::<usize>().saturating_mul(levels(keys)))?;
    let first = keys.first().map_or(&[][..], text);
    let shared = keys
        .iter()
        .fold(first.len(), |len, key| first[..len].iter().zip(text(key)).take_while(|(a, b)| a == b).count());
    let prefix = |key: &Cell<Value<'v>>| match key.get() {
        Value::Int(int) => (int ^ i64::MIN) as u64,
        _ => u64::from_be_bytes(std::array::from_fn(|at| text(key).get(shared + at).copied().unwrap_or(0))),
    };
    if are_ints && std::ptr::eq(cells, keys) {
        let mut ints: Vec<u64> = keys.iter().map(prefix).collect();
        ints.sort_unstable();
        cells.iter().zip(ints).for_each(|(cell, int)| cell.set(Value::Int(int as i64 ^ i64::MIN)));
    } else {
        // Equal keys are told apart by their places, counted backwards if the result is to be reversed.
        let flip = if descending { u64::MAX } else { 0 };
        let place = |rank: u128| (rank as u64 ^ flip) as usize;
        let mut ranks: Vec<u128> =
            keys.iter().zip(0..).map(|(key, at)| u128::from(prefix(key)) << 64 | u128::from(at ^ flip)).collect();
        ranks.sort_unstable();
        if !are_ints {
            for tied in ranks.chunk_by_mut(|a, b| a >> 64 == b >> 64) {
                tied.sort_by_key(|&rank| text(&keys[place(rank)]));
            }
        }
        rearrange(cells, ranks.into_iter().map(place));
    }
    if descending {
        reverse(cells);
    }
    Ok(true)
}

fn sort_by_comparing<'v>(vm: &Vm<'v>, cells: Cells<'v>, keys: Cells<'v>, descending: bool) -> Result<()> {
    let mut places: Vec<u32> = (0..cells.len() as u32).collect();
    merge_sort(&mut places, &mut Vec::new(), &|a, b| {
        let (a, b) = if descending { (b, a) } else { (a, b) };
        vm.charge(1)?;
        Ok(vm.order(CompareOp::Less, keys[a as usize].get(), keys[b as usize].get())? == Some(Ordering::Less))
    })?;
    rearrange(cells, places.into_iter().map(|place| place as usize));
    Ok(())
}

fn rearrange(cells: Cells<'_>, places: impl Iterator<Item = usize>) {
    let values: Vec<_> = places.map(|place| cells[place].get()).collect();
    cells.iter().zip(values).for_each(|(cell, value)| cell.set(value));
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
