//! `@ytt:regexp`: Go's syntax, on the engines of `regex-automata`.

mod cache;
mod characters;
mod class;
mod parse;
mod scout;
mod subject;
mod template;

use regex_automata::{Input, Match, util::iter::Searcher};
use smallvec::SmallVec;
use ytt_vm::{Args, Builtin, Module, Result, Value, Vm};

use super::{
    Stateful,
    arguments::{positional, string},
};
use cache::Pattern;
pub(crate) use cache::RegexCache;
use subject::Subject;
use template::Piece;

pub(crate) struct Regexp<'v>(pub &'v RegexCache);

impl<'v> Stateful<'v> for Regexp<'v> {
    const MODULE: Module = Module {
        name: "regexp",
        functions: &[Builtin::of_object("regexp.match"), Builtin::of_object("regexp.replace")],
    };
    const KEEPS_VALUES: bool = false;

    fn call(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        let prepare = |pattern, text| -> Result<_> {
            let (pattern, subject) = (string(pattern)?, Subject::new(vm, string(text)?)?);
            Ok((self.0.compile(vm, pattern, subject.alphabet)?, subject))
        };
        if args.builtin.member == "match" {
            let [pattern, text] = positional(args)?;
            let (pattern, subject) = prepare(pattern, text)?;
            let (engine, input) =
                (pattern.engine_for(vm, &subject.searched)?, Input::new(&*subject.searched).earliest(true));
            let may_match =
                pattern.scout_for(&subject.searched).map_or(Ok(true), |mut scout| scout.may_match(vm, &input))?;
            return Ok(Value::Bool(may_match && engine.is_match(input)));
        }
        let [pattern, text, replacement] = positional(args)?;
        let (pattern, subject) = prepare(pattern, text)?;
        if replacement.is_callable() {
            return replace(vm, &pattern, &subject, false, |out, group| {
                let found = Value::bytes(group(0).unwrap_or_default());
                let held = out.capacity() + subject.bytes_held() + pattern.bytes();
                let text = string(vm.holding(held, || vm.call(replacement, &[found]))?)?;
                vm.write_str(out, Value::bytes(text))
            });
        }
        let pieces = template::parse(vm, string(replacement)?, &pattern.names)?;
        let needs_groups = pieces.iter().any(|piece| matches!(piece, Piece::Group(numbers) if **numbers != [0]));
        replace(vm, &pattern, &subject, needs_groups, |out, group| {
            vm.charge(pieces.len())?;
            pieces.iter().try_for_each(|piece| {
                let text = match piece {
                    Piece::Text(text) => text,
                    Piece::Group(numbers) => numbers.iter().find_map(|&number| group(number)).unwrap_or_default(),
                };
                vm.write_str(out, Value::bytes(text))
            })
        })
    }
}

/// The subject, with what `write` makes of each match in its place. `write` can ask for the text of a group.
fn replace<'v>(
    vm: &Vm<'v>,
    pattern: &Pattern,
    subject: &Subject<'v>,
    needs_groups: bool,
    mut write: impl FnMut(&mut Vec<u8>, &dyn Fn(usize) -> Option<&'v [u8]>) -> Result<()>,
) -> Result<Value<'v>> {
    let engine = pattern.engine_for(vm, &subject.searched)?;
    let slot_count = if needs_groups { engine.group_info().slot_len() } else { 2 };
    let mut slots = SmallVec::<[_; 16]>::from_elem(None, slot_count);
    let mut matches = Searcher::new(Input::new(&*subject.searched));
    let mut scout = pattern.scout_for(&subject.searched);
    vm.string_with(|out| {
        let mut copied = 0;
        while let Some(found) = matches.advance(|input| {
            // A limit that the scout meets stays met, and is reported below.
            if scout.as_mut().is_some_and(|scout| input.is_done() || !scout.may_match(vm, input).unwrap_or(false)) {
                return Ok(None);
            }
            slots.fill(None);
            let matched = engine.search_slots(input, &mut slots);
            Ok(matched.and_then(|id| Some(Match::new(id, slots[0]?.get()..slots[1]?.get()))))
        }) {
            vm.charge(1)?;
            // Finding one match can mean reading all the rest of the text.
            vm.check_limits(out.len())?;
            vm.write_str(out, Value::bytes(subject.original(copied, found.start())))?;
            let slot = |at: usize| slots.get(at).copied().flatten().map(|offset| offset.get());
            write(out, &|group| Some(subject.original(slot(2 * group)?, slot(2 * group + 1)?)))?;
            copied = found.end();
        }
        vm.within_limits()?;
        vm.write_str(out, Value::bytes(subject.original(copied, subject.searched.len())))
    })
}
