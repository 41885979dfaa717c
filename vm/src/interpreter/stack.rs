//! Where registers live, and how deep calls may go.
//!
//! Registers are in segments of the arena that never move, so a builtin can hold its arguments while it calls back.

use std::cell::{Cell, RefCell};

use ytt_compiler::diagnostic::{Kind, Problem};

use crate::{Cells, Error, Result, Value, Vm};

const MAX_CALL_DEPTH: usize = 100_000;
/// Loads, library evaluations and callbacks from builtins each nest on the native stack.
const MAX_NATIVE_DEPTH: usize = 1000;
/// The part of the native stack that those may take, with whatever they walk in between.
const MAX_NATIVE_BYTES: usize = Vm::NATIVE_STACK / 4 * 3;
const FIRST_SEGMENT: usize = 256;

pub(crate) struct Stack<'v> {
    /// The unused rest of the current segment.
    pub free: Cell<Cells<'v>>,
    segments: RefCell<Vec<Cells<'v>>>,
    pub call_depth: Cell<usize>,
    pub native_depth: Cell<usize>,
    native_base: usize,
}

fn native_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl Stack<'_> {
    pub fn new() -> Self {
        let (free, segments, call_depth, native_depth) = Default::default();
        Self { free, segments, call_depth, native_depth, native_base: native_address() }
    }
}

impl<'v> Vm<'v> {
    /// The size of the native stack that a VM must be made and run on.
    pub const NATIVE_STACK: usize = 128 << 20;

    /// The registers for one more call.
    #[inline(always)]
    pub(super) fn push_window(&self, count: usize) -> Result<Cells<'v>> {
        let depth = self.stack.call_depth.get();
        if depth > MAX_CALL_DEPTH {
            return Err(depth_limit(format!("calls are nested past the depth limit of {MAX_CALL_DEPTH}")));
        }
        let (window, rest) = match self.stack.free.get().split_at_checked(count) {
            Some(parts) => parts,
            None => self.next_segment(count)?.split_at(count),
        };
        self.stack.free.set(rest);
        self.stack.call_depth.set(depth + 1);
        Ok(window)
    }

    #[cold]
    fn next_segment(&self, count: usize) -> Result<Cells<'v>> {
        let mut segments = self.stack.segments.borrow_mut();
        let end = self.stack.free.get().as_ptr_range().end;
        let later = segments.iter().position(|segment| segment.as_ptr_range().end == end).map_or(0, |at| at + 1);
        if let Some(segment) = segments[later..].iter().find(|segment| segment.len() >= count) {
            return Ok(segment);
        }
        let size = segments.last().map_or(FIRST_SEGMENT, |last| (2 * last.len()).min(1 << 20));
        let segment = self.cells_of(size.max(count), Value::None)?;
        segments.push(segment);
        Ok(segment)
    }

    /// Whether so little of the native stack is in use that another VM can start from here.
    pub fn has_room_for_another(&self) -> bool {
        native_address().abs_diff(self.stack.native_base) < Self::NATIVE_STACK / 16
    }

    /// Runs work that a template can nest without end, such as a callback or a library's evaluation.
    #[inline]
    pub fn nested<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.stack.native_depth.get();
        if depth > MAX_NATIVE_DEPTH || native_address().abs_diff(self.stack.native_base) > MAX_NATIVE_BYTES {
            let what = "loads, libraries and callbacks";
            return Err(depth_limit(format!("{what} are nested past the depth limit of {MAX_NATIVE_DEPTH}")));
        }
        self.stack.native_depth.set(depth + 1);
        let result = work();
        self.stack.native_depth.set(depth);
        result
    }
}

#[cold]
fn depth_limit(message: String) -> Error {
    Problem::new(Kind::Limit, message).hint("this limit cannot be raised; look for recursion that never ends").into()
}
