//! Running a library's files: in the base with their reads noted, and in a job only those that read a changed value.

use foldhash::HashSet;
use ytt_compiler::bytecode::Unit;
use ytt_diagnostics::Result;
use ytt_vm::{Read, Value, Vm, traced};
use ytt_yaml::Node;

use super::{Cost, Reuse, Watch, changes, journal::Record, sharing::shared};
use crate::{
    overlay::is_overlay_annotation, pipeline::library::LibraryContext, project::SourceFile,
    tree::with_portable_arguments,
};

/// A file as it ran in the base.
#[derive(Clone, Copy)]
pub(super) struct FileRun<'v> {
    pub unit: &'v Unit<'v>,
    /// An array of its documents, or its text, or null.
    result: Node<'v>,
    /// `None` if it has to run in every job.
    inputs: Option<Inputs<'v>>,
}

/// All that a run depended on, but for the project's files.
#[derive(Clone, Copy)]
struct Inputs<'v> {
    /// With those of the modules that it loaded. [`Read::Other`] stands for evaluating a library.
    reads: &'v [Read],
    expected_ambiguous_values: bool,
    cost: Cost,
}

traced!(struct FileRun<'v> { unit, result, inputs });
traced!(struct Inputs<'v> { reads, expected_ambiguous_values, cost });

/// Runs the files of one evaluation of a library.
pub(in crate::pipeline) struct FileRunner<'v> {
    context: &'v LibraryContext<'v>,
    /// `None` if every file has to run.
    changes: Option<HashSet<Read>>,
    /// Whether the base found nothing to warn of in the documents of its files.
    has_no_mistakes: bool,
}

/// What a file gave.
pub(in crate::pipeline) struct Ran<'v> {
    pub unit: &'v Unit<'v>,
    pub result: Value<'v>,
    /// Its documents are known to have nothing to warn of.
    pub is_checked: bool,
}

impl<'v> FileRunner<'v> {
    pub fn new(vm: &Vm<'v>, context: &'v LibraryContext<'v>) -> Self {
        let (values, has_addressed) = (context.final_values, !context.addressed.is_empty());
        context.library.reuse.record(vm, Record::Values { values, has_addressed });
        let recorded = context.library.recorded();
        let changes = recorded.and_then(|recorded| {
            let mut changes = changes::between(vm, values, recorded.values?)?;
            // A file that evaluates a library delivers those values to it, which is more than giving a result.
            changes.extend((has_addressed || recorded.has_addressed).then_some(Read::Other));
            Some(changes)
        });
        Self { context, changes, has_no_mistakes: recorded.is_some_and(|recorded| recorded.has_no_mistakes) }
    }

    pub fn run(&self, vm: &Vm<'v>, source: &'v SourceFile) -> Result<Ran<'v>> {
        let reuse = self.context.library.reuse;
        if let Reuse::Recording(..) = reuse {
            return self.run_and_record(vm, source);
        }
        let recorded = reuse.evaluation().and_then(|evaluation| evaluation.files.get(&source.id()));
        if let Some(&FileRun { unit, result, inputs: Some(inputs) }) = recorded
            && self.has_the_same(vm, inputs)
            && inputs.cost.pay(vm)
        {
            return Ok(Ran { unit, result: value_of(vm, result), is_checked: self.has_no_mistakes });
        }
        let (unit, mut result) = self.context.file(source).run(vm)?;
        if let (Value::Fragment(_, documents), Some(FileRun { result: Node::Array(of_base), .. })) = (result, recorded)
        {
            result = Value::documents(shared(vm, documents.get(), of_base.get(), 0)?);
        }
        Ok(Ran { unit, result, is_checked: false })
    }

    /// Does `check`, which warns of mistakes in the documents of the files. It knows of all if no module has failed.
    pub fn check_for_mistakes(&self, vm: &Vm<'v>, knows_all: bool, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let watch = Watch::start(vm);
        check()?;
        if knows_all && watch.finish(vm).is_some() {
            self.context.library.reuse.record(vm, Record::NoMistakes);
        }
        Ok(())
    }

    fn has_the_same(&self, vm: &Vm<'v>, inputs: Inputs<'v>) -> bool {
        let Some(changes) = &self.changes else { return false };
        inputs.expected_ambiguous_values == vm.expects_ambiguous_values()
            && (changes.is_empty() || !inputs.reads.iter().any(|read| changes.contains(read)))
    }

    fn run_and_record(&self, vm: &Vm<'v>, source: &'v SourceFile) -> Result<Ran<'v>> {
        let (watch, expected_ambiguous_values) = (Watch::start(vm), vm.expects_ambiguous_values());
        let (outcome, reads) = vm.noting_reads(|| -> Result<_> {
            let (unit, result) = self.context.file(source).run(vm)?;
            let steps = vm.steps_taken();
            let result = match result {
                Value::Fragment(_, documents) if source.class.for_output => Node::Array(documents),
                Value::Str(text) if source.class.for_output => Node::Str(text),
                _ => Node::Null,
            };
            // A matcher's pattern may be a part of the data values, so this reads too.
            Ok((unit, result, with_portable_arguments(vm, result, is_overlay_annotation)?, steps))
        });
        let (unit, result, portable, steps) = outcome?;
        let reads = vm.slice(&reads)?;
        let cost = watch.finish(vm).and(portable).map(|_| Cost(steps - watch.steps));
        let inputs = cost.map(|cost| Inputs { reads, expected_ambiguous_values, cost });
        let result = portable.unwrap_or(result);
        self.context.library.reuse.record(vm, Record::File(FileRun { unit, result, inputs }));
        Ok(Ran { unit, result: value_of(vm, result), is_checked: false })
    }
}

fn value_of<'v>(vm: &Vm<'v>, result: Node<'v>) -> Value<'v> {
    result.items().map_or_else(|| vm.value(result), Value::documents)
}
