//! Parking a way through a function, joining it with others, and taking it up again.

use std::{collections::BTreeMap, ptr};

use ytt_compiler::bytecode::{Function, Op, Reg};
use ytt_yaml::Sources;

use super::{Frame, Next, Stepper};
use crate::{
    Result, Value, ValueCell,
    flow::{Doubt, Time, is_same_value},
    heap::Age,
    interpreter::stack::Activation,
};

/// A loop settles in a few turns, since each makes something unknown. One that has not by now is given up.
const MOST_TURNS: usize = 64;

/// One call that is at an undecided branch.
pub(super) struct Branches<'v> {
    frame: Frame<'v>,
    activation: &'v Activation<'v>,
    /// Its variables that are not registers: those that inner functions use, and the globals of a file's top level.
    cells: Vec<&'v ValueCell<'v>>,
    /// By the instruction that each waits at. One that has returned waits past the last. It is never empty.
    parked: BTreeMap<usize, Way<'v>>,
    /// The undecided loops that the running way is in, innermost last.
    loops: Vec<Loop<'v>>,
    /// What decides whether the running way is taken.
    cause: Sources<'v>,
    /// When a way was last parked, or a turn ended.
    since: Time,
    outer_doubt: Option<Doubt<'v>>,
    fragment_count: usize,
}

/// All that one way through a function has of its own.
struct State<'v> {
    /// The registers, and then [`Branches::cells`].
    variables: Vec<Value<'v>>,
    texts: Vec<OpenText<'v>>,
    /// What the open texts hold.
    text: Vec<u8>,
}

struct Way<'v> {
    state: State<'v>,
    result: Value<'v>,
    cause: Sources<'v>,
    lock_count: usize,
    /// When the first of the ways that it stands for was parked.
    parked_at: Time,
    /// The instruction that the last of them had reached.
    came_from: usize,
}

/// A loop as it was at the end of its last turn.
struct Loop<'v> {
    end: usize,
    state: State<'v>,
    turns: usize,
    time: Time,
    effects: (usize, usize),
}

#[derive(Clone, Copy)]
pub(super) struct OpenText<'v> {
    pub start: usize,
    /// Why it is unknown, if it is. Nothing is kept of it then.
    pub cause: Option<Sources<'v>>,
}

pub(super) fn address_of(function: &Function<'_>) -> usize {
    ptr::from_ref(function).addr()
}

impl<'v> Branches<'v> {
    pub fn cause(&self) -> Sources<'v> {
        self.cause
    }

    pub fn parked_values(&self) -> impl Iterator<Item = Value<'v>> {
        self.parked.values().flat_map(|way| way.state.variables.iter().copied().chain([way.result]))
    }

    fn variables(&self) -> impl Iterator<Item = &'v ValueCell<'v>> {
        self.frame.row(0, self.frame.closure.register_count).iter().chain(self.cells.iter().copied())
    }
}

impl<'v> Stepper<'_, '_, 'v> {
    /// Those of the running call, if it has any.
    fn own_branches(&mut self) -> Option<&mut Branches<'v>> {
        self.branches.last_mut().filter(|branches| ptr::eq(branches.activation, self.vm.stack.top.get()))
    }

    pub(super) fn has_parked_ways(&mut self) -> bool {
        self.own_branches().is_some()
    }

    pub(super) fn is_ahead_of_a_parked_way(&mut self, frame: Frame<'v>) -> bool {
        let Some(branches) = self.own_branches() else { return false };
        branches.parked.first_key_value().is_some_and(|(&at, _)| at <= frame.counter())
    }

    /// Whether a parked way has left the loop that starts at `start` and ends where `frame` is.
    pub(super) fn may_have_left_loop(&mut self, frame: Frame<'v>, start: usize) -> bool {
        let has_left = |way: &Way<'v>| (start..=frame.counter()).contains(&way.came_from);
        self.own_branches().is_some_and(|branches| branches.parked.values().any(has_left))
    }

    fn branches_of(&mut self, frame: Frame<'v>) -> &mut Branches<'v> {
        if !self.has_parked_ways() {
            let (closure, registers) = (frame.closure, frame.run(0, frame.closure.register_count));
            let cells =
                registers.iter().filter_map(|it| if let Value::Cell(cell) = it.get() { Some(cell) } else { None });
            let globals = if closure.is_top_level() { closure.globals } else { &[] };
            self.flow.undecided_functions.borrow_mut().push(address_of(closure.function));
            self.branches.push(Branches {
                frame,
                activation: self.vm.stack.top.get(),
                cells: cells.chain(globals).collect(),
                parked: BTreeMap::new(),
                loops: Vec::new(),
                cause: &[],
                since: 0,
                outer_doubt: self.flow.doubt.get(),
                fragment_count: self.vm.fragment_count(),
            });
        }
        let innermost = self.branches.len() - 1;
        &mut self.branches[innermost]
    }

    /// Lets the running way go on, and parks another like it at `to`. `cause` decides between them.
    pub(super) fn fork(&mut self, frame: Frame<'v>, to: usize, cause: Sources<'v>) -> Result<()> {
        self.branches_of(frame).cause = cause;
        self.park(frame, to, Value::None)
    }

    /// Parks a copy of the running way at `to`.
    pub(super) fn park(&mut self, frame: Frame<'v>, to: usize, result: Value<'v>) -> Result<()> {
        let (state, now, lock_count) = (self.state(frame)?, self.flow.now(), self.interpreter.locks.len());
        let branches = self.branches_of(frame);
        let (cause, came_from) = (branches.cause, frame.counter());
        let way = match branches.parked.remove(&to) {
            None => Way { state, result, cause, lock_count, parked_at: now, came_from },
            Some(mut way) => {
                let cause = self.vm.union(way.cause, cause)?;
                let vm = self.vm;
                self.join(frame, to, &mut way.state, state, |a, b| Ok((vm.either(a, b, cause)?, false)), cause)?;
                Way { result: self.vm.either(way.result, result, cause)?, cause, came_from, ..way }
            }
        };
        let branches = self.branches_of(frame);
        branches.parked.insert(to, way);
        branches.since = now;
        self.publish_doubt()
    }

    /// Takes up the parked way that is furthest behind.
    pub(super) fn resume(&mut self) -> Result<Next<'v>> {
        let vm = self.vm;
        let branches = self.branches.last_mut().expect("a way ends only if another is parked");
        let (at, way) = branches.parked.pop_first().expect("branches have a parked way");
        branches.loops.retain(|open| open.end >= at);
        branches.cause = way.cause;
        let mut frame = branches.frame;
        vm.stack.top.set(branches.activation);
        while vm.fragment_count() > branches.fragment_count {
            vm.discard_nodes();
        }
        vm.note_unseen_since(way.parked_at, way.cause);
        self.interpreter.unlock_to(way.lock_count);
        self.restore(way.state);
        self.publish_doubt()?;

        let code = frame.closure.code;
        if at < code.len() {
            frame.jump(at as u32);
            return Ok(Next::Instruction(frame));
        }
        // Each way that returned left the function's fragment open for the others.
        if code.iter().any(|op| matches!(op, Op::BeginNodes)) {
            vm.discard_nodes();
        }
        self.return_with(frame, way.result)
    }

    /// Ends a turn of a loop that may or may not go on, where `frame` is. Tells whether another turn could show more.
    pub(super) fn needs_another_turn(&mut self, frame: Frame<'v>, cause: Option<Sources<'v>>) -> Result<bool> {
        let (vm, end, mut state) = (self.vm, frame.counter(), self.state(frame)?);
        let branches = self.branches_of(frame);
        let cause = cause.unwrap_or(branches.cause);
        branches.loops.retain(|open| open.end >= end);
        let mut turns = 0;
        if let Some(mut last) = branches.loops.pop_if(|last| last.end == end) {
            let either = |a, b| vm.either_without_outline(a, b, cause);
            let has_lost_variables = self.join(frame, end, &mut last.state, state, either, cause)?;
            if !vm.has_lost_since(last.effects, last.time, cause)? && !has_lost_variables {
                return Ok(false);
            }
            if last.turns >= MOST_TURNS {
                let mut fetched = frame;
                fetched.fetch();
                return Err(super::endless(fetched, cause));
            }
            self.restore(last.state);
            (state, turns) = (self.state(frame)?, last.turns + 1);
        }
        let (time, effects) = (self.flow.now(), vm.effects_mark());
        let branches = self.branches_of(frame);
        branches.loops.push(Loop { end, state, turns, time, effects });
        branches.since = time;
        if !branches.parked.is_empty() {
            self.publish_doubt()?;
        }
        Ok(true)
    }

    /// Tells the rest of the VM whether the running way is in doubt, and forgets branches that have all met again.
    fn publish_doubt(&mut self) -> Result<()> {
        let Some(branches) = self.branches.last() else { return Ok(()) };
        if branches.parked.is_empty() {
            self.flow.set_doubt(branches.outer_doubt);
            self.flow.undecided_functions.borrow_mut().pop();
            self.branches.pop();
            return Ok(());
        }
        let cause = branches.parked.values().try_fold(&[][..], |all, way| self.vm.union(all, way.cause))?;
        self.flow.set_doubt(Some(Doubt { since: branches.since, cause, repeats: !branches.loops.is_empty() }));
        Ok(())
    }

    fn state(&mut self, frame: Frame<'v>) -> Result<State<'v>> {
        let variables: Vec<_> = self.branches_of(frame).variables().map(ValueCell::get).collect();
        let text = self.texts.first().map(|first| self.vm.text.borrow()[first.start..].to_vec()).unwrap_or_default();
        self.vm.charge_bytes(size_of_val(&*variables) + text.len())?;
        Ok(State { variables, texts: self.texts.clone(), text })
    }

    fn restore(&mut self, state: State<'v>) {
        let Some(branches) = self.branches.last() else { return };
        let (registers, cells) = state.variables.split_at(branches.frame.closure.register_count);
        branches.frame.run(0, registers.len()).iter().zip(registers).for_each(|(register, &value)| register.set(value));
        for (cell, value) in
            branches.cells.iter().zip(cells).filter(|(cell, value)| !is_same_value(cell.get(), **value))
        {
            self.vm.store(Age::OLDEST, cell, value);
        }
        let mut text = self.vm.text.borrow_mut();
        if let Some(first) = self.texts.first().or(state.texts.first()) {
            text.truncate(first.start);
        }
        text.extend(state.text);
        self.texts = state.texts;
    }

    /// Makes `state` stand for `other` too, at the instruction `at`. Tells whether less is known of it now.
    fn join(
        &mut self,
        frame: Frame<'v>,
        at: usize,
        state: &mut State<'v>,
        other: State<'v>,
        either: impl Fn(Value<'v>, Value<'v>) -> Result<(Value<'v>, bool)>,
        cause: Sources<'v>,
    ) -> Result<bool> {
        let (flow, closure) = (self.flow, frame.closure);
        let live = self.liveness.at(self.vm, closure.unit, closure.function, at)?;
        let mut has_lost = false;
        let variables = state.variables.iter_mut().zip(other.variables).zip(self.branches_of(frame).variables());
        for (index, ((own, other), cell)) in variables.enumerate() {
            if index < closure.register_count && !live.contains(&(index as Reg)) {
                continue;
            }
            if matches!(own, Value::Unbound) != matches!(other, Value::Unbound) {
                flow.perhaps_unbound.borrow_mut().insert(ptr::from_ref(cell).addr());
            }
            let (joined, is_loss) = either(*own, other)?;
            (*own, has_lost) = (joined, has_lost || is_loss);
        }

        // A text that is open in both was begun before they parted, so only the innermost can differ.
        let outermost = state.texts.first().map_or(0, |text| text.start);
        if let (Some(own), Some(others)) = (state.texts.last_mut(), other.texts.last())
            && (state.text != other.text || others.cause.is_some())
        {
            has_lost |= own.cause.is_none();
            let causes = self.vm.union(own.cause.unwrap_or(cause), others.cause.unwrap_or(cause))?;
            own.cause = Some(causes);
            state.text.truncate(own.start - outermost);
        }
        Ok(has_lost)
    }
}
