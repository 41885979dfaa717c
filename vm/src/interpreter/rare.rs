//! The instructions that run once, or do enough work that a call is no matter. Keeping them out of the main loop leaves
//! it its machine registers.

use std::cell::Cell;

use smallvec::SmallVec;
use ytt_compiler::bytecode::{Capture, CompareOp, Op, Reg};
use ytt_yaml::{Pos, Slice};

use super::{Frame, Registers};
use crate::{Cells, Closure, Dict, Error, Range, Result, Value, ValueCell, Vm, builtins, error, fail, value::Fresh};

impl<'v> Vm<'v> {
    #[inline(never)]
    pub(super) fn execute_rare(&self, frame: Frame<'v>, op: &Op) -> Result<()> {
        let unit = frame.unit();
        match *op {
            Op::LoadNumber { dst, number } => frame.set(dst, self.value(unit.numbers[number as usize])),
            Op::LoadBuiltin { dst, builtin } => {
                frame.set(dst, Value::Builtin(&builtins::FUNCTIONS[usize::from(builtin)]))
            }
            Op::Unbind { reg } => frame.set(reg, Value::Unbound),
            Op::CheckBound { reg, name } => {
                if let Value::Unbound = frame.peek(reg) {
                    return Err(unbound("local", unit.names[name as usize]));
                }
            }
            Op::MakeCell { reg } => frame.set(reg, Value::Cell(self.alloc(ValueCell::new(frame.get(reg))))),
            Op::StoreCell { cell, src } => {
                if let Value::Cell(cell) = frame.peek(cell) {
                    // Only the call that made a cell sets it, and a call runs in one region from start to end.
                    self.store(self.start_of_region(), cell, frame.cell(src));
                }
            }
            Op::Reserve { collection, state, over_range } => {
                self.reserve_for_loop(frame.get(collection), frame.row(state, 2 + usize::from(over_range)))?
            }
            Op::Unary { op, dst, src } => frame.set(dst, self.unary(op, frame.get(src))?),
            Op::ListToTuple { dst, src } => {
                frame.set(dst, Value::Tuple(Slice::new(frame.get(src).as_cells().unwrap_or_default())))
            }
            Op::Slice { dst, object, first } => {
                frame.set(dst, self.slice_of(frame.get(object), [0, 1, 2].map(|part| frame.get(first + part)))?);
            }
            Op::SetAttribute { object, name, .. } => {
                fail!(
                    "can't assign to .{} field of {}",
                    unit.names[name as usize],
                    frame.get(object).known()?.type_name()
                )
            }
            Op::MakeFunction { dst, defaults, function } => {
                frame.set(dst, self.make_function(frame, defaults, function)?)
            }
            Op::Load { first, load } => {
                let site = &unit.loads[load as usize];
                let mut values = SmallVec::<[_; 4]>::from_elem(Value::None, site.names.len());
                frame.closure.instance.loader.load(self, site, &mut values)?;
                frame.run(first, values.len()).iter().zip(values).for_each(|(register, value)| register.set(value));
            }

            Op::BeginNodes => self.begin_nodes(frame.closure.instance),
            Op::EndNodes { dst } => frame.set(dst, self.end_nodes()?),
            Op::DiscardNodes => self.discard_nodes(),
            Op::SetKey { src } => self.set_key(frame.get(src))?,
            Op::SetAlias { anchor } => self.set_alias(anchor)?,
            Op::Annotate { first, count, annotation } => {
                let site = &unit.annotations[annotation as usize];
                let arguments = self.arguments(&frame, first, count, site.shape)?;
                self.annotate(site.name, Pos { file: unit.file, line: site.line }, arguments)?;
            }

            Op::BeginText { mark } => frame.set(mark, self.begin_text()),
            Op::WriteString { string } => self.write_text(Value::Str(unit.strings[string as usize]))?,
            Op::WriteValue { src } => self.write_text(frame.get(src))?,
            Op::EndText { dst, mark } => frame.set(dst, self.end_text(frame.get(mark))?),
            _ => unreachable!("the main loop runs {op:?}"),
        }
        Ok(())
    }

    fn make_function(&self, frame: Frame<'v>, defaults: Reg, function: u32) -> Result<Value<'v>> {
        let function = &frame.unit().functions[function as usize];
        let default = |at: usize| function.parameters[at].default.map(|index| frame.get(defaults + index));
        let defaults = self.cells_with(function.parameters.len(), |at| default(at).unwrap_or(Value::Unbound))?;
        let captures = self.cells_with(function.captures.len(), |at| match function.captures[at] {
            Capture::Register(register) => frame.peek(register),
            Capture::Captured(index) => frame.closure.captures[usize::from(index)].get(),
        })?;
        let closure = Closure::new(function, frame.closure.instance, defaults.finish(), captures.finish());
        Ok(Value::Function(self.alloc(closure)))
    }

    #[inline(never)]
    pub(super) fn compare_out_of_line(&self, op: CompareOp, a: &Cell<Value<'v>>, b: &Cell<Value<'v>>) -> Result<bool> {
        self.compare(op, a.load(), b.load())
    }

    #[inline(never)]
    pub(super) fn insert_entry(
        &self,
        dict: &Dict<'v>,
        key: &Cell<Value<'v>>,
        value: &Cell<Value<'v>>,
        unique: bool,
    ) -> Result<()> {
        let is_new = match key.get() {
            Value::Str(text) => dict.insert(self, Value::bytes(text.get()), value.load())?,
            _ => self.insert_any(dict, key, value)?,
        };
        if !is_new && unique {
            fail!("duplicate key: {}", self.describe(key.get()));
        }
        Ok(())
    }

    #[inline(never)]
    fn insert_any(&self, dict: &Dict<'v>, key: &Cell<Value<'v>>, value: &Cell<Value<'v>>) -> Result<bool> {
        dict.insert(self, key.load(), value.load())
    }

    /// Makes room in a new list or dict for an element from each turn of the loop that has `state`.
    fn reserve_for_loop(&self, collection: Value<'v>, state: Cells<'v>) -> Result<()> {
        /// A dict may turn out to have few distinct keys, and a loop may fail at once.
        const MOST: usize = 1 << 16;
        let turns = match (state[0].get(), state[1].get(), state.get(2).map(ValueCell::get)) {
            (Value::Int(start), Value::Int(stop), Some(Value::Int(step))) => Range { start, stop, step }.count(),
            (source, ..) => source.element_count().unwrap_or(0),
        };
        match collection {
            Value::List(list) => list.move_to_buffer(self, turns.min(MOST)),
            Value::Dict(dict) => dict.move_to_buffer(self, turns.min(MOST)),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    pub(super) fn unpack(&self, source: Value<'v>, targets: Registers<'v>) -> Result<()> {
        let want = targets.len();
        match source.element_count() {
            None => return Err(source.wrong_type(format!("got {} in sequence assignment", source.type_name()))),
            Some(got) if got < want => fail!("too few values to unpack (got {got}, want {want})"),
            Some(got) if got > want => fail!("too many values to unpack (got {got}, want {want})"),
            Some(_) => targets.iter().zip(self.iterate(source)?).for_each(|(target, element)| target.set(element)),
        }
        Ok(())
    }
}

#[cold]
pub(super) fn unbound(scope: &str, name: &str) -> Error {
    error(format!("{scope} variable {name} referenced before assignment")).into()
}
