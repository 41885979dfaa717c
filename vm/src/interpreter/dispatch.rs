//! The main loop: the instructions that hot code is made of, each with its common case inline.

use std::cell::Cell;

use ytt_compiler::bytecode::{BinaryOp, CompareOp, Op};
use ytt_yaml::Slice;

use super::{Caller, Frame, Interpreter, rare::unbound};
use crate::{
    Range, Result,
    Value::{self, Bool, Int},
    builtins,
    ops::holds,
};

impl<'v> Interpreter<'_, 'v> {
    pub(super) fn execute(&mut self, mut frame: Frame<'v>) -> Result<Value<'v>> {
        let vm = self.vm;

        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(error) => return Err(self.locate(error, frame)),
                }
            };
        }
        macro_rules! arithmetic {
            ($dst:expr, $a:expr, $b:expr, $checked:ident, $op:ident) => {
                match ($a, $b) {
                    (Int(a), Int(b)) if let Some(result) = a.$checked(b) => frame.set($dst, Int(result)),
                    _ => frame.set($dst, attempt!(vm.binary(BinaryOp::$op, $a, $b))),
                }
            };
        }
        macro_rules! compare {
            ($op:expr, $a:expr, $b:expr) => {
                match ($a, $b) {
                    (Int(a), Int(b)) if !matches!($op, CompareOp::In | CompareOp::NotIn) => holds($op, a.cmp(&b)),
                    _ => attempt!(vm.compare_out_of_line($op, $a, $b)),
                }
            };
        }
        macro_rules! call {
            ($dst:expr, $callee:expr, $arguments:expr) => {
                match $callee {
                    Value::Function(closure) => {
                        let (free_registers, lock_count) = (vm.stack.free.get(), self.locks.len() as u32);
                        let callee = attempt!(vm.enter(closure, $arguments));
                        self.callers.push(Caller { frame, free_registers, lock_count, dst: $dst });
                        frame = callee;
                    }
                    native => {
                        vm.call_site.set(frame.pos());
                        frame.set($dst, attempt!(vm.call_native(native, $arguments)));
                    }
                }
            };
        }

        loop {
            match *frame.fetch() {
                Op::Move { dst, src } => frame.set(dst, frame.get(src)),
                Op::LoadNone { dst } => frame.set(dst, Value::None),
                Op::LoadBool { dst, value } => frame.set(dst, Bool(value)),
                Op::LoadInt { dst, value } => frame.set(dst, Int(value.into())),
                Op::LoadString { dst, string } => frame.set(dst, Value::Str(frame.unit().strings[string as usize])),
                Op::LoadGlobal { dst, slot } => match frame.closure.instance.globals[slot as usize].get() {
                    Value::Unbound => attempt!(Err(unbound("global", frame.unit().globals[slot as usize].name))),
                    value => frame.set(dst, value),
                },
                Op::StoreGlobal { src, slot } => frame.closure.instance.globals[slot as usize].set(frame.get(src)),

                Op::Add { dst, a, b } => arithmetic!(dst, frame.get(a), frame.get(b), checked_add, Add),
                Op::Subtract { dst, a, b } => arithmetic!(dst, frame.get(a), frame.get(b), checked_sub, Subtract),
                Op::Multiply { dst, a, b } => arithmetic!(dst, frame.get(a), frame.get(b), checked_mul, Multiply),
                Op::AddInt { dst, a, value } => arithmetic!(dst, frame.get(a), Int(value.into()), checked_add, Add),
                Op::SubtractInt { dst, a, value } => {
                    arithmetic!(dst, frame.get(a), Int(value.into()), checked_sub, Subtract)
                }
                Op::MultiplyInt { dst, a, value } => {
                    arithmetic!(dst, frame.get(a), Int(value.into()), checked_mul, Multiply)
                }
                Op::FloorDivideInt { dst, a, value } => {
                    arithmetic!(dst, frame.get(a), Int(value.into()), checked_div_euclid, FloorDivide)
                }
                Op::RemainderInt { dst, a, value } => {
                    arithmetic!(dst, frame.get(a), Int(value.into()), checked_rem_euclid, Remainder)
                }
                Op::AddInPlace { dst, a, b } => match (frame.get(a), frame.get(b)) {
                    (Int(a), Int(b)) if let Some(sum) = a.checked_add(b) => frame.set(dst, Int(sum)),
                    _ => frame.set(dst, attempt!(vm.add_in_place(frame.get(a), frame.get(b)))),
                },
                Op::Binary { op, dst, a, b } => frame.set(dst, attempt!(vm.binary(op, frame.get(a), frame.get(b)))),
                Op::Compare { op, dst, a, b } => frame.set(dst, Bool(compare!(op, frame.get(a), frame.get(b)))),

                Op::Jump { to } => frame.jump(to),
                Op::Loop { to } => {
                    attempt!(vm.charge(1));
                    frame.jump(to);
                }
                Op::JumpIf { when, test, to } => {
                    if attempt!(frame.get(test).truth()) == when {
                        frame.jump(to);
                    }
                }
                Op::JumpIfCompare { op, when, a, b, to } => {
                    if compare!(op, frame.get(a), frame.get(b)) == when {
                        frame.jump(to);
                    }
                }
                Op::JumpIfCompareInt { op, when, a, value, to } => {
                    if compare!(op, frame.get(a), Int(value.into())) == when {
                        frame.jump(to);
                    }
                }

                Op::IterStart { state, src } => {
                    let source = frame.get(src);
                    if let Some(guard) = source.guard() {
                        guard.lock();
                        self.locks.push(guard);
                    } else if !source.is_iterable() {
                        attempt!(Err(source.not_iterable()));
                    }
                    frame.set(state, source);
                    frame.set(state + 1, Int(0));
                }
                Op::IterNext { state, dst, body } => {
                    if let Int(cursor) = frame.get(state + 1)
                        && let Some((element, next)) = vm.element_at(frame.get(state), cursor as usize)
                    {
                        attempt!(vm.charge(1));
                        frame.set(state + 1, Int(next as i64));
                        frame.set(dst, element);
                        frame.jump(body);
                    }
                }
                Op::IterEnd { state } => {
                    if frame.get(state).guard().is_some() {
                        self.locks.pop().inspect(|guard| guard.unlock());
                    }
                }
                Op::RangeStart { state, count } => {
                    let range = attempt!(Range::new(frame.run(state, count.into())));
                    frame.set(state, Int(range.start));
                    frame.set(state + 1, Int(range.at(range.count() as i64)));
                    frame.set(state + 2, Int(range.step));
                }
                Op::RangeNext { state, dst, body } => {
                    if let (Int(at), Int(end), Int(step)) =
                        (frame.get(state), frame.get(state + 1), frame.get(state + 2))
                        && at != end
                    {
                        attempt!(vm.charge(1));
                        frame.set(state, Int(at + step));
                        frame.set(dst, Int(at));
                        frame.jump(body);
                    }
                }

                Op::MakeList { dst, first, count } => {
                    frame.set(dst, vm.list_from(attempt!(vm.copy_cells(frame.run(first, count.into())))));
                }
                Op::MakeTuple { dst, first, count } => {
                    frame.set(dst, Value::Tuple(Slice::new(attempt!(vm.copy_cells(frame.run(first, count.into()))))));
                }
                Op::MakeDict { dst, first, count, keys } => {
                    let values = frame.run(first, count.into());
                    let keys = frame.unit().strings.get(keys as usize..).unwrap_or_default();
                    let dict = vm.distinct_dict(values.len(), |at| (Value::Str(keys[at]), values[at].get()));
                    frame.set(dst, Value::Dict(attempt!(dict)));
                }
                Op::ListPush { list, src } => {
                    if let Value::List(list) = frame.get(list) {
                        attempt!(list.push(vm, frame.get(src)));
                    }
                }
                Op::DictInsert { dict, key, value, unique } => {
                    attempt!(vm.insert_entry(frame.get(dict), frame.get(key), frame.get(value), unique));
                }
                Op::Unpack { first, count, src } => match frame.get(src) {
                    Value::Tuple(items) if items.len() == count.into() => {
                        frame
                            .run(first, count.into())
                            .iter()
                            .zip(items.iter().map(Cell::get))
                            .for_each(|(to, item)| to.set(item));
                    }
                    source => attempt!(vm.unpack(source, frame.run(first, count.into()))),
                },
                Op::Index { dst, object, key } => match (frame.get(object), frame.get(key)) {
                    (Value::List(list), Int(at)) if let Some(item) = list.items().get(at as usize) => {
                        frame.set(dst, item.get())
                    }
                    (object, key) => frame.set(dst, attempt!(vm.index(object, key))),
                },
                Op::IndexString { dst, object, string } => {
                    let key = Value::Str(frame.unit().strings[string as usize]);
                    frame.set(dst, attempt!(vm.index(frame.get(object), key)));
                }
                Op::SetIndex { object, key, value } => {
                    attempt!(vm.set_index(frame.get(object), frame.get(key), frame.get(value)))
                }
                Op::Attribute { dst, object, name } => {
                    frame.set(dst, attempt!(vm.attribute(frame.get(object), frame.unit().names[name as usize])));
                }

                Op::Call { dst, callee, first, count, shape } => {
                    let arguments = attempt!(vm.arguments(&frame, first, count, shape));
                    call!(dst, frame.get(callee), arguments);
                }
                Op::CallBuiltin { dst, builtin, first, count, shape } => {
                    let arguments = attempt!(vm.arguments(&frame, first, count, shape));
                    frame.set(
                        dst,
                        attempt!(vm.invoke(&builtins::FUNCTIONS[usize::from(builtin)], Value::None, arguments)),
                    );
                }
                Op::CallMethod { dst, receiver, first, count, method } => {
                    let (receiver, site) = (frame.get(receiver), &frame.unit().methods[method as usize]);
                    let arguments = attempt!(vm.arguments(&frame, first, count, site.shape));
                    let module_function = || receiver.method(site.name).inspect(|_| vm.call_site.set(frame.pos()));
                    match builtins::method_by_id(receiver, site.id).or_else(module_function) {
                        Some(method) => frame.set(dst, attempt!(vm.invoke(method, receiver, arguments))),
                        None => call!(dst, attempt!(vm.attribute(receiver, site.name)), arguments),
                    }
                }
                Op::Return { src } => {
                    let result = frame.get(src);
                    let Some(caller) = self.callers.pop() else { return Ok(result) };
                    self.unlock_to(caller.lock_count as usize);
                    vm.stack.free.set(caller.free_registers);
                    vm.stack.call_depth.set(vm.stack.call_depth.get() - 1);
                    frame = caller.frame;
                    frame.set(caller.dst, result);
                }

                ref op => attempt!(vm.execute_rare(frame, op)),
            }
        }
    }
}
