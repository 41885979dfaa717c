//! The slowest way to search, which works for any pattern and finds groups too: Pike's virtual machine.
//!
//! A pattern becomes a small program. Every way through it that is still alive is a *thread*, and all the threads take
//! each character of the text together, in the order of their priority. Unlike the same engine in `regex-automata`, it
//! can be stopped, and it has one instruction for a class of characters, so any pattern is quick to build.

use std::mem;

use bstr::ByteSlice;
use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};
use ytt_vm::{Result, Vm};

use super::search::Slot;

/// The limits are looked at after about this many instructions.
const WORK_BETWEEN_CHECKS: usize = 1 << 18;

#[derive(Clone, Copy)]
enum Instruction<'t> {
    Character(char),
    Class(&'t Class),
    Look(Look),
    /// Notes the position in a slot.
    Save(usize),
    /// Goes both ways, and prefers the first.
    Fork(usize, usize),
    Jump(usize),
    Match,
}

pub(super) struct Simulation<'t> {
    program: Vec<Instruction<'t>>,
    current: Threads,
    next: Threads,
    /// For each instruction, the last round in which a thread reached it. A later thread has nothing to add.
    reached: Vec<usize>,
    round: usize,
    pending: Vec<Task>,
    work: usize,
}

/// In the order of their priority.
#[derive(Default)]
struct Threads {
    /// The instruction that each waits at.
    places: Vec<usize>,
    /// The slots of each, one after the other.
    slots: Vec<Slot>,
}

enum Task {
    Follow(usize),
    Restore(usize, Slot),
}

impl<'t> Simulation<'t> {
    pub fn new(vm: &Vm<'_>, tree: &'t Hir) -> Result<Self> {
        let mut assembler = Assembler { vm, program: vec![Instruction::Save(0)] };
        assembler.add(tree)?;
        let mut program = assembler.program;
        program.extend([Instruction::Save(1), Instruction::Match]);
        let (current, next, pending) = Default::default();
        Ok(Self { reached: vec![0; program.len()], program, current, next, round: 0, pending, work: 0 })
    }

    /// Fills `found` for the first match that starts at `from`, or later unless it `is_anchored`.
    pub fn find(
        &mut self,
        vm: &Vm<'_>,
        text: &[u8],
        from: usize,
        is_anchored: bool,
        found: &mut [Slot],
    ) -> Result<bool> {
        let mut slots = vec![None; found.len()];
        let (mut at, mut has_matched) = (from, false);
        self.next.clear();
        self.round += 1;
        loop {
            // A match that starts here is the last resort.
            if !has_matched && (at == from || !is_anchored) {
                slots.fill(None);
                self.spawn(vm, text, at, 0, &mut slots)?;
            }
            mem::swap(&mut self.current, &mut self.next);
            self.next.clear();
            self.round += 1;
            let (character, width) = bstr::decode_utf8(&text[at..]);
            for thread in 0..self.current.places.len() {
                let (place, own) = (self.current.places[thread], thread * slots.len()..(thread + 1) * slots.len());
                let instruction = self.program[place];
                if matches!(instruction, Instruction::Match) {
                    // The threads after this one could only find a worse match.
                    found.copy_from_slice(&self.current.slots[own]);
                    has_matched = true;
                    break;
                }
                if character.is_some_and(|character| instruction.takes(character)) {
                    slots.copy_from_slice(&self.current.slots[own]);
                    self.spawn(vm, text, at + width, place + 1, &mut slots)?;
                }
            }
            if at == text.len() || self.next.places.is_empty() && (has_matched || is_anchored) {
                return Ok(has_matched);
            }
            at += width;
        }
    }

    /// Follows the program from `start`, and adds a thread to the next round wherever it needs a character or ends.
    fn spawn(&mut self, vm: &Vm<'_>, text: &[u8], at: usize, start: usize, slots: &mut [Slot]) -> Result<()> {
        self.pending.push(Task::Follow(start));
        while let Some(task) = self.pending.pop() {
            self.work += slots.len();
            if self.work > WORK_BETWEEN_CHECKS {
                self.work = 0;
                vm.check_limits(size_of_val(&*self.program) + 2 * size_of_val(&*self.next.slots))?;
            }
            let place = match task {
                Task::Follow(place) if mem::replace(&mut self.reached[place], self.round) != self.round => place,
                Task::Follow(_) => continue,
                Task::Restore(slot, earlier) => {
                    slots[slot] = earlier;
                    continue;
                }
            };
            match self.program[place] {
                Instruction::Look(look) => {
                    self.pending.extend(holds(look, text, at).then_some(Task::Follow(place + 1)))
                }
                Instruction::Save(slot) => {
                    if let Some(saved) = slots.get_mut(slot) {
                        self.pending.push(Task::Restore(slot, mem::replace(saved, NonMaxUsize::new(at))));
                    }
                    self.pending.push(Task::Follow(place + 1));
                }
                Instruction::Fork(first, second) => self.pending.extend([Task::Follow(second), Task::Follow(first)]),
                Instruction::Jump(to) => self.pending.push(Task::Follow(to)),
                Instruction::Character(_) | Instruction::Class(_) | Instruction::Match => {
                    self.next.places.push(place);
                    self.next.slots.extend_from_slice(slots);
                }
            }
        }
        Ok(())
    }
}

impl Threads {
    fn clear(&mut self) {
        self.places.clear();
        self.slots.clear();
    }
}

impl Instruction<'_> {
    fn takes(self, character: char) -> bool {
        match self {
            Self::Character(wanted) => character == wanted,
            Self::Class(Class::Unicode(class)) => {
                let first_after = class.ranges().partition_point(|range| range.start() <= character);
                class.ranges()[..first_after].last().is_some_and(|range| character <= range.end())
            }
            Self::Class(Class::Bytes(class)) => {
                class.iter().any(|range| (char::from(range.start())..=char::from(range.end())).contains(&character))
            }
            _ => false,
        }
    }
}

/// The parser makes only these six.
fn holds(look: Look, text: &[u8], at: usize) -> bool {
    let (before, after) = (text[..at].last(), text.get(at));
    let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF => matches!(before, None | Some(b'\n')),
        Look::EndLF => matches!(after, None | Some(b'\n')),
        Look::WordAscii => is_word(before) != is_word(after),
        _ => is_word(before) == is_word(after),
    }
}

struct Assembler<'a, 'v, 't> {
    vm: &'a Vm<'v>,
    program: Vec<Instruction<'t>>,
}

impl<'t> Assembler<'_, '_, 't> {
    fn add(&mut self, tree: &'t Hir) -> Result<()> {
        self.vm.charge_holding(1, size_of_val(&*self.program))?;
        match tree.kind() {
            HirKind::Empty => {}
            HirKind::Literal(literal) => self.program.extend(literal.0.chars().map(Instruction::Character)),
            HirKind::Class(class) => self.program.push(Instruction::Class(class)),
            HirKind::Look(look) => self.program.push(Instruction::Look(*look)),
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.add(part))?,
            HirKind::Alternation(choices) => self.alternatives(choices)?,
            HirKind::Repetition(repetition) => self.repetition(repetition)?,
            HirKind::Capture(group) => {
                let first_slot = 2 * group.index as usize;
                self.program.push(Instruction::Save(first_slot));
                self.add(&group.sub)?;
                self.program.push(Instruction::Save(first_slot + 1));
            }
        }
        Ok(())
    }

    /// Leaves room for a fork or a jump whose target is not known yet.
    fn gap(&mut self) -> usize {
        self.program.push(Instruction::Match);
        self.program.len() - 1
    }

    fn alternatives(&mut self, choices: &'t [Hir]) -> Result<()> {
        let Some((last, others)) = choices.split_last() else { return Ok(()) };
        let mut exits = Vec::new();
        for choice in others {
            let fork = self.gap();
            self.add(choice)?;
            exits.push(self.gap());
            self.program[fork] = Instruction::Fork(fork + 1, self.program.len());
        }
        self.add(last)?;
        let end = self.program.len();
        exits.into_iter().for_each(|exit| self.program[exit] = Instruction::Jump(end));
        Ok(())
    }

    /// `x{2,4}` is `xx(x(x)?)?`, `x{2,}` is `xx+`, and `x*` is `(x+)?`.
    fn repetition(&mut self, &Repetition { min, max, greedy, ref sub }: &'t Repetition) -> Result<()> {
        let fork =
            |more, enough| if greedy { Instruction::Fork(more, enough) } else { Instruction::Fork(enough, more) };
        let (mut options, mut last_copy) = (Vec::new(), 0);
        for copy in 0..max.unwrap_or(min.max(1)) {
            if copy >= min {
                options.push(self.gap());
            }
            last_copy = self.program.len();
            self.add(sub)?;
        }
        if max.is_none() {
            self.program.push(fork(last_copy, self.program.len() + 1));
        }
        let end = self.program.len();
        options.into_iter().for_each(|option| self.program[option] = fork(option + 1, end));
        Ok(())
    }
}
