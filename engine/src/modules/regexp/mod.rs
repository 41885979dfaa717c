//! `@ytt:regexp`: Go's syntax, on the engines of `regex-automata`.

mod cache;
mod characters;
mod class;
mod parse;
mod scout;
mod search;
mod simulation;
mod subject;
mod template;

use ytt_vm::{Args, Builtin, Module, Result, Value, Vm, traced};

use super::arguments::{positional, string};
use crate::stateful::Stateful;
use cache::Pattern;
pub(crate) use cache::RegexCache;
use search::{Search, Wanted};
use subject::Subject;
use template::Piece;

pub(crate) struct Regexp<'v>(pub &'v RegexCache);

traced!(struct Regexp<'v>(cache));
traced!(static RegexCache);

impl<'v> Stateful<'v> for Regexp<'v> {
    const MODULE: Module = Module {
        name: "regexp",
        functions: &[Builtin::of_object("regexp.match"), Builtin::of_object("regexp.replace")],
    };

    fn call(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        let prepare = |pattern, text| -> Result<_> {
            let (pattern, subject) = (string(pattern)?, Subject::new(vm, string(text)?)?);
            Ok((self.0.compile(vm, pattern, &subject)?, subject))
        };
        if args.builtin.member == "match" {
            let [pattern, text] = positional(args)?;
            let (pattern, subject) = prepare(pattern, text)?;
            return Search::new(vm, &pattern, &subject.searched, Wanted::Existence)?.find(0).map(Value::Bool);
        }
        let [pattern, text, replacement] = positional(args)?;
        let (pattern, subject) = prepare(pattern, text)?;
        if replacement.is_callable() {
            return replace(vm, &pattern, &subject, Wanted::Bounds, |out, group| {
                let found = Value::bytes(group(0).unwrap_or_default());
                let held = out.capacity() + subject.bytes_held() + pattern.bytes();
                let text = string(vm.count_memory_during(held, || vm.call(replacement, &[found]))?)?;
                vm.write_str(out, Value::bytes(text))
            });
        }
        let pieces = template::parse(vm, string(replacement)?, &pattern.names)?;
        let needs_groups = pieces.iter().any(|piece| matches!(piece, Piece::Group(numbers) if **numbers != [0]));
        replace(vm, &pattern, &subject, if needs_groups { Wanted::Groups } else { Wanted::Bounds }, |out, group| {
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
    wanted: Wanted,
    mut write: impl FnMut(&mut Vec<u8>, &dyn Fn(usize) -> Option<&'v [u8]>) -> Result<()>,
) -> Result<Value<'v>> {
    let mut search = Search::new(vm, pattern, &subject.searched, wanted)?;
    vm.string_with(|out| {
        let (mut from, mut last_end) = (0, None);
        while search.find(from)?
            && let Some(found) = search.group(0)
        {
            vm.charge_holding(1, out.len())?;
            // An empty match right after another match does not count.
            if found.is_empty() && last_end == Some(found.end) {
                from = found.end + 1;
                continue;
            }
            vm.write_str(out, Value::bytes(subject.original(last_end.unwrap_or(0), found.start)))?;
            write(out, &|number| search.group(number).map(|group| subject.original(group.start, group.end)))?;
            (from, last_end) = (found.end + usize::from(found.is_empty()), Some(found.end));
        }
        vm.write_str(out, Value::bytes(subject.original(last_end.unwrap_or(0), subject.searched.len())))
    })
}
