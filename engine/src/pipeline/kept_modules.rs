//! Running a large module once for all the files that load it.
//!
//! A module runs at each `load`, so a thousand files that load a large one would cost a thousand times its size. But
//! its globals are frozen, and it sees only its library's data values. So another run would give the same, unless it
//! prints, reads a list of those values that a template may change in between, or has state that freezing did not
//! reach. A small module is simply run again.

use std::{cell::Cell, iter::successors};

use ytt_diagnostics::Result;
use ytt_vm::{Holder, Instance, Read, Value, Vm, steps, traced};

use super::load::Scope;

/// A module is large if its steps and the instructions of its top level are this many together.
const LARGE: u64 = 500;

/// The large modules that the files of one [`super::library::LibraryContext`] have loaded.
pub(super) struct KeptModules<'v> {
    newest: Holder<Option<&'v Kept<'v>>>,
    /// How often a template has asked for `data.values`.
    reads_of_values: Cell<usize>,
}

struct Kept<'v> {
    scope: Scope<'v>,
    module: Module<'v>,
    /// What its run read of the data values, and whether it warned. Each file that loads it does so too.
    reads: &'v [Read],
    has_effects: bool,
    older: Option<&'v Kept<'v>>,
}

/// A module that has run.
#[derive(Clone, Copy)]
pub(super) struct Module<'v> {
    pub instance: &'v Instance<'v>,
    /// For a large one, the indexes of its exported globals, sorted by their names.
    by_name: Option<&'v [usize]>,
}

traced!(struct KeptModules<'v> { newest, reads_of_values });
traced!(struct Kept<'v> { scope, module, reads, has_effects, older });
traced!(struct Module<'v> { instance, by_name });

impl<'v> KeptModules<'v> {
    pub fn new() -> Self {
        Self { newest: Holder::new(None), reads_of_values: Cell::new(0) }
    }

    pub fn note_read_of_values(&self) {
        self.reads_of_values.update(|reads| reads + 1);
    }

    /// Runs the module of `scope`, unless an earlier run will do.
    pub fn load(&'v self, vm: &Vm<'v>, scope: Scope<'v>) -> Result<Module<'v>> {
        let is_same = |kept: &&Kept<'v>| kept.scope.source.index == scope.source.index && kept.scope.root == scope.root;
        if let Some(kept) = successors(self.newest.get(), |kept| kept.older).find(is_same) {
            kept.reads.iter().for_each(|&read| vm.note_read(read));
            if kept.has_effects {
                vm.note_effect();
            }
            return Ok(kept.module);
        }
        let (steps, printed, reads) = (vm.steps_taken(), vm.bytes_printed(), self.reads_of_values.get());
        let effects = vm.effect_count();
        let (outcome, items_read) = vm.also_noting_reads(|| scope.run_module(vm));
        let (instance, _) = outcome?;
        let instructions = instance.unit.functions.first().map_or(0, |top_level| top_level.code.len());
        let is_large = vm.steps_taken() - steps + instructions as u64 >= LARGE;
        let may_have_read_a_list = || self.reads_of_values.get() > reads && scope.context.data.has_given_out_a_list();
        if !is_large || vm.bytes_printed() > printed || may_have_read_a_list() || vm.has_changeable_state(instance)? {
            return Ok(Module { instance, by_name: None });
        }
        let globals = &instance.unit.globals;
        let mut exported: Vec<usize> = (0..globals.len()).filter(|&at| globals[at].exported).collect();
        vm.sort_by_key(&mut exported, |&at| globals[at].name)?;
        let module = Module { instance, by_name: Some(vm.slice(&exported)?) };
        let (reads, has_effects) = (vm.slice(&items_read)?, vm.effect_count() > effects);
        self.newest.set(vm, Some(vm.alloc(Kept { scope, module, reads, has_effects, older: self.newest.get() })));
        Ok(module)
    }
}

impl<'v> Module<'v> {
    /// The global of that name, if other files can load it.
    pub fn export(&self, vm: &Vm<'v>, name: &str) -> Result<Option<Value<'v>>> {
        let globals = &self.instance.unit.globals;
        let Some(by_name) = self.by_name else {
            return vm.charge(steps::to_search_table(globals.len())).map(|()| self.instance.export(name));
        };
        let found = by_name.binary_search_by_key(&name, |&at| globals[at].name).ok();
        Ok(found.and_then(|found| self.instance.global(by_name[found])))
    }
}
