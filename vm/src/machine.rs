//! The state of one render, and running a file in it.
//!
//! A [`Vm`] is a few parts with one job each. A part lives in a folder, along with the methods of `Vm` that work on it:
//!
//! | Part | Folder | Job |
//! | --- | --- | --- |
//! | [`Heap`] | `heap/` | Allocates values and nodes, and frees those that nothing reaches |
//! | [`Budget`] | `budget/` | Counts steps and memory, and watches the clock |
//! | [`Stack`] | `interpreter/` | Holds the registers of each call, and runs instructions |
//! | [`Builder`] | `build/` | Holds the YAML and the text that templates are in the middle of making |
//!
//! `value/`, `ops/` and `builtins/` have no state. They say what values are and what can be done with them, and take the
//! `Vm` only to allocate, to be charged and to call back into a template.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};

use bumpalo::Bump;
use ytt_compiler::bytecode::{LoadSite, Unit};
use ytt_yaml::{Bytes, Item, Node, Pos};

use crate::{
    Cells, Closure, Holder, Limits, Result, Trace, Value,
    budget::Budget,
    build::{Builder, Portables},
    flow::Flow,
    heap::{Heap, Region},
    interpreter::{Arguments, Interpreter, Stack},
    ops::freeze,
    profile::{Activity, Profiler},
    provenance, steps,
    value::Views,
    warnings::Warnings,
};

/// Most maps are searched only a few times, which does not pay for an index of a narrower one.
const WIDEST_SCANNED: usize = 48;

/// Every method takes `&self`, since builtins call back into templates that call builtins.
pub struct Vm<'v> {
    pub(crate) heap: Heap<'v>,
    pub(crate) budget: Budget<'v>,
    pub(crate) stack: Stack<'v>,
    pub(crate) builder: RefCell<Builder<'v>>,
    /// The texts being built, innermost last.
    pub(crate) text: RefCell<Vec<u8>>,
    pub(crate) scratch: Cell<Vec<u8>>,
    pub(crate) call_site: Cell<Pos>,
    last_file: Cell<Pos>,
    /// There is none until unknown values are expected.
    pub(crate) flow: OnceCell<Box<Flow<'v>>>,
    /// An error will be caught, so its hints need not be worked out.
    pub(crate) is_catching: Cell<bool>,
    printed: RefCell<Vec<u8>>,
    pub(crate) warnings: Warnings,
    pub(crate) views: Views,
    pub(crate) portables: Portables<'v>,
    /// Whether it has a profiler, or follows values.
    pub(crate) is_observed: Cell<bool>,
    pub(crate) profiler: OnceCell<Box<RefCell<Profiler>>>,
    pub(crate) provenance: OnceCell<Box<RefCell<provenance::Tables>>>,
}

/// Answers the `load` statements of one run of a file.
pub trait Loader<'v>: Trace {
    /// Sets each of `values` to what `site` asks for by that name.
    fn load(&'v self, vm: &Vm<'v>, site: &LoadSite<'v>, values: &mut [Value<'v>]) -> Result<()>;
}

/// One run of a file: what its functions see.
pub struct Instance<'v> {
    pub unit: &'v Unit<'v>,
    pub(crate) globals: Cells<'v>,
    pub(crate) loader: &'v dyn Loader<'v>,
    /// What each anchor last evaluated to.
    pub(crate) anchors: &'v [Holder<Option<Node<'v>>>],
}

impl<'v> Instance<'v> {
    /// The global of that name, if other files can load it.
    pub fn export(&self, name: &str) -> Option<Value<'v>> {
        let at = self.unit.globals.iter().position(|global| global.exported && global.name == name)?;
        self.global(at)
    }

    /// The global at that index of the unit's, if it has a value.
    pub fn global(&self, at: usize) -> Option<Value<'v>> {
        Some(self.globals[at].get()).filter(|value| !matches!(value, Value::Unbound))
    }
}

/// Does `work` with a new VM.
///
/// The VM's lifetime `'v` is made up for this one call, so the compiler lets no value leave it: neither for another VM,
/// nor for a `static`, where the collector would not see it. The second argument tells the compiler that all which
/// `work` borrows outlives `'v`.
///
/// ```compile_fail
/// use ytt_vm::{Limits, with_vm};
///
/// let arena = bumpalo::Bump::new();
/// let text = with_vm(&arena, Limits::NONE, |vm, _| vm.str("text").ok());
/// ```
pub fn with_vm<'env, T>(
    arena: &'env Bump,
    limits: Limits<'env>,
    work: impl for<'v> FnOnce(&Vm<'v>, &'v &'env ()) -> T,
) -> T {
    // SAFETY: `work` must do for every lifetime, so it cannot tell which this one is.
    work(&unsafe { Vm::new(arena, limits) }, &&())
}

impl<'v> Vm<'v> {
    /// As [`with_vm`], for a caller that keeps what the VM made for as long as the arena.
    ///
    /// # Safety
    /// To all code that is given the VM, `'v` must be an unknown lifetime that no other VM has. That is so inside a
    /// closure which must do for every `'v`.
    pub unsafe fn new(arena: &'v Bump, limits: Limits<'v>) -> Self {
        Self {
            heap: Heap::new(arena, limits.max_memory),
            budget: Budget::new(limits, arena.allocated_bytes()),
            stack: Stack::new(arena),
            builder: RefCell::default(),
            text: RefCell::default(),
            scratch: Cell::default(),
            call_site: Cell::default(),
            last_file: Cell::default(),
            flow: OnceCell::new(),
            is_catching: Cell::default(),
            printed: RefCell::default(),
            warnings: Warnings::default(),
            views: Views::default(),
            portables: Portables::default(),
            is_observed: Cell::default(),
            profiler: OnceCell::new(),
            provenance: OnceCell::new(),
        }
    }

    /// Runs a file, and returns its documents or text. Its globals are freed, unless a function in those needs them.
    pub fn run(&self, unit: &'v Unit<'v>, loader: &'v dyn Loader<'v>) -> Result<Value<'v>> {
        // SAFETY: the work captures only what is older than the region, and cannot change it.
        unsafe { self.in_region(|region| Ok(self.run_in(region, unit, loader)?.1)) }
    }

    /// As [`Vm::run`], but it also returns the file's globals.
    pub fn run_module(&self, unit: &'v Unit<'v>, loader: &'v dyn Loader<'v>) -> Result<(&'v Instance<'v>, Value<'v>)> {
        // SAFETY: as above.
        unsafe { self.in_region(|region| self.run_in(region, unit, loader)) }
    }

    /// Runs a file in a region that is new, and freezes its globals.
    fn run_in(
        &self,
        region: &Region<'_, 'v>,
        unit: &'v Unit<'v>,
        loader: &'v dyn Loader<'v>,
    ) -> Result<(&'v Instance<'v>, Value<'v>)> {
        let _timer = self.time(Activity::Running(unit.file));
        let start = Pos { file: unit.file, line: 1 };
        self.last_file.set(start);
        self.expect_functions_of(unit.functions.iter().map(|function| function.code.len()).max().unwrap_or(0));
        self.charge(1 + steps::to_search_table(unit.functions.len()) + unit.warnings.len())?;
        let instance = self.instance_of(unit, loader)?;
        if let Some(documents) = unit.constant {
            return Ok((instance, Value::documents(documents)));
        }
        let top_level = self.alloc(Closure::new(&unit.functions[0], instance, &[], &[]));
        // SAFETY: all that was made here can be reached from `top_level`.
        let result = unsafe { Interpreter::run(self, region, top_level, Arguments { values: &[], keywords: &[] }) }?;
        self.last_file.set(start);
        freeze(self, instance.globals)?;
        Ok((instance, result))
    }

    /// A run of a file that has not begun.
    pub(crate) fn instance_of(&self, unit: &'v Unit<'v>, loader: &'v dyn Loader<'v>) -> Result<&'v Instance<'v>> {
        let globals = self.cells_of(unit.globals.len(), Value::Unbound)?.finish();
        let anchors = self.slice_with(unit.anchor_count as usize, |_| Holder::new(None))?;
        Ok(self.alloc(Instance { unit, globals, loader, anchors }))
    }

    /// The start of the file that ran last, for a limit that is met where no line is at work.
    pub fn last_file(&self) -> Pos {
        self.last_file.get()
    }

    /// Calls `function` for a caller that keeps only the message of an error that it can catch.
    pub fn call_catching(&self, function: Value<'v>) -> Result<Value<'v>> {
        let was_catching = self.is_catching.replace(true);
        let result = self.catching(|| self.call(function, &[]));
        self.is_catching.set(was_catching);
        result
    }

    /// Where the running module function was called. Read it before calling back into a template.
    pub fn call_site(&self) -> Pos {
        self.call_site.get()
    }

    /// Where `key` is among a map's items. A wide map is indexed on its first search.
    #[inline]
    pub fn find_key(&self, items: &'v [Item<'v>], key: Node<'_>) -> Option<usize> {
        match key {
            Node::Str(name) => self.find_name(items, name),
            _ => self.find_any_key(items, key),
        }
    }

    #[inline(always)]
    pub(crate) fn find_name(&self, items: &'v [Item<'v>], name: Bytes<'_>) -> Option<usize> {
        if items.len() > WIDEST_SCANNED {
            return self.find_any_key(items, Node::Str(name));
        }
        for (at, item) in items.iter().enumerate() {
            if matches!(item.key, Node::Str(key) if key.same(name)) {
                return Some(at);
            }
        }
        None
    }

    #[inline(never)]
    fn find_any_key(&self, items: &'v [Item<'v>], key: Node<'_>) -> Option<usize> {
        if items.len() <= WIDEST_SCANNED {
            return items.iter().position(|item| item.key.same(key));
        }
        self.heap.key_indexes.borrow_mut().entry((items.as_ptr().addr(), items.len())).or_default().find(items, key)
    }

    /// Adds a line to what the render prints.
    pub(crate) fn print(&self, line: &[u8]) -> Result<()> {
        self.note_effect();
        self.count_memory_until_end(line.len() + 1)?;
        let mut printed = self.printed.borrow_mut();
        printed.extend_from_slice(line);
        printed.push(b'\n');
        Ok(())
    }

    pub fn bytes_printed(&self) -> usize {
        self.printed.borrow().len()
    }

    pub fn take_printed(&self) -> Vec<u8> {
        self.printed.take()
    }
}
