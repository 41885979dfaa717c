//! `@ytt:regexp`: Go's syntax, on the engines of `regex-automata`.

mod cache;
mod characters;
mod class;
mod parse;
mod subject;
mod template;

use smallvec::SmallVec;
use ytt_vm::{Args, Builtin, Module, Object, Result, Value, Vm};

use super::arguments::{positional, string};
use cache::Pattern;
pub(crate) use cache::RegexCache;
use subject::Subject;
use template::Piece;

const MODULE: Module =
    Module { name: "regexp", functions: &[Builtin::of_object("regexp.match"), Builtin::of_object("regexp.replace")] };

pub(crate) fn module<'v>(vm: &Vm<'v>, cache: &'v RegexCache) -> Value<'v> {
    vm.object(Regexp(cache))
}

struct Regexp<'v>(&'v RegexCache);

impl<'v> Object<'v> for Regexp<'v> {
    fn type_name(&self) -> &'static str {
        "module"
    }

    fn repr(&self, vm: &Vm<'v>) -> Result<Vec<u8>> {
        MODULE.repr(vm)
    }

    fn methods(&self) -> &'static [Builtin] {
        MODULE.functions
    }

    fn call(&'v self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        let prepare = |pattern, text| -> Result<_> {
            let (pattern, subject) = (string(pattern)?, Subject::new(vm, string(text)?)?);
            Ok((self.0.compile(vm, pattern, subject.alphabet)?, subject))
        };
        if args.builtin.member == "match" {
            let [pattern, text] = positional(args)?;
            let (pattern, subject) = prepare(pattern, text)?;
            return Ok(Value::Bool(pattern.engine_for(vm, &subject.searched)?.is_match(&*subject.searched)));
        }
        let [pattern, text, replacement] = positional(args)?;
        let (pattern, subject) = prepare(pattern, text)?;
        if replacement.is_callable() {
            return replace(vm, &pattern, &subject, false, |out, group| {
                let text = string(vm.call(replacement, &[Value::bytes(group(0).unwrap_or_default())])?)?;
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
    let mut matches = regex_automata::util::iter::Searcher::new(regex_automata::Input::new(&*subject.searched));
    vm.string_with(|out| {
        let mut copied = 0;
        while let Some(found) = matches.advance(|input| {
            slots.fill(None);
            let matched = engine.search_slots(input, &mut slots);
            Ok(matched.and_then(|id| Some(regex_automata::Match::new(id, slots[0]?.get()..slots[1]?.get()))))
        }) {
            vm.charge(1)?;
            // Finding one match can mean reading all the rest of the text.
            vm.check_limits(out.len())?;
            vm.write_str(out, Value::bytes(subject.original(copied, found.start())))?;
            let slot = |at: usize| slots.get(at).copied().flatten().map(|offset| offset.get());
            write(out, &|group| Some(subject.original(slot(2 * group)?, slot(2 * group + 1)?)))?;
            copied = found.end();
        }
        vm.write_str(out, Value::bytes(subject.original(copied, subject.searched.len())))
    })
}
