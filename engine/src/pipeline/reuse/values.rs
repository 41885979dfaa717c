//! The data values that all jobs start from, and validating only what a job has changed in them.

use ytt_diagnostics::Result;
use ytt_vm::{Vm, traced};
use ytt_yaml::{Item, Node};

use super::{Cost, Reuse, Watch, compare::Comparer, journal::Record};
use crate::{
    overlay::is_overlay_annotation,
    pipeline::{
        layer::Layer,
        library::Library,
        values::{DataValues, Layered},
    },
    project::Role,
    schema::{Schema, validation::needs_held_functions},
    tree::{each_item, holds_values, without_annotations},
};

/// A library's schema and own values, with the first layers that were given to it.
#[derive(Clone, Copy)]
pub(super) struct SharedStart<'v> {
    layers: &'v [Layer<'v>],
    layered: Layered<'v>,
    cost: Cost,
}

/// A library's own values, perhaps with some of its layers.
pub(in crate::pipeline) struct Start<'v> {
    pub layered: Layered<'v>,
    /// The layers that are still to be added.
    pub rest: &'v [Layer<'v>],
    pub is_recalled: bool,
}

traced!(struct SharedStart<'v> { layers, layered, cost });

impl<'v> Library<'v> {
    pub(in crate::pipeline) fn starting_values(self, vm: &Vm<'v>) -> Result<Start<'v>> {
        if self.layers.iter().all(|layer| layer.role == Role::Values) {
            if let Reuse::Recording(journal, _) = self.reuse {
                return self.record_start(vm, journal.values_before_jobs);
            }
            if let Some(start) = self.recorded().and_then(|recorded| recorded.start)
                && let Some((first, rest)) = self.layers.split_at_checked(start.layers.len())
                && first.iter().zip(start.layers).all(|(job, base)| is_same_layer(vm, job, base))
                && start.cost.pay(vm)
            {
                return Ok(Start { layered: start.layered, rest, is_recalled: true });
            }
        }
        Ok(Start { layered: self.own_values(vm)?, rest: self.layers, is_recalled: false })
    }

    /// Has `validate` check `values` against a schema. It is also given values that have passed, whose parts it can skip.
    pub(in crate::pipeline) fn validating(
        self,
        vm: &Vm<'v>,
        values: &DataValues<'v>,
        validate: impl FnOnce(Option<&Schema<'v>>, Option<&Item<'v>>) -> Result<()>,
    ) -> Result<()> {
        let &DataValues { document, ref schema, is_recalled, .. } = values;
        let passed = self.recorded().and_then(|recorded| recorded.validated.as_ref()).filter(|_| is_recalled);
        // Most functions belong to the render that made them, so the base's cannot be called.
        if is_recalled && schema.is_some_and(|schema| needs_held_functions(vm, &schema, &document, passed)) {
            return validate(self.schema(vm)?.schema.as_ref(), None);
        }
        let watch = Watch::start(vm);
        validate(schema.as_ref(), passed)?;
        if watch.finish(vm).is_some() {
            self.reuse.record(vm, Record::Validated(document));
        }
        Ok(())
    }

    fn record_start(self, vm: &Vm<'v>, values_before_jobs: usize) -> Result<Start<'v>> {
        let is_shared = |layer: &&Layer<'v>| {
            let file = layer.document.pos.file;
            file.is_supplied() && file.index() < values_before_jobs
        };
        let (layers, rest) = self.layers.split_at(self.layers.iter().take_while(is_shared).count());
        let watch = Watch::start(vm);
        let mut layered = self.add_layers(vm, self.own_values(vm)?, layers)?;
        if let Some((cost, shareable)) = watch.finish(vm).zip(shareable(vm, layered)?) {
            layered = shareable;
            self.reuse.record(vm, Record::Start(SharedStart { layers, layered, cost }));
        }
        Ok(Start { layered, rest, is_recalled: false })
    }
}

fn is_same_layer<'v>(vm: &Vm<'v>, job: &Layer<'v>, base: &Layer<'v>) -> bool {
    let settings = |layer: &Layer<'v>| (layer.style, layer.route, layer.after_module, layer.repeats_keys);
    settings(job) == settings(base) && Comparer::new(vm).items(&job.document, &base.document)
}

/// `None` if the values refer to something that only this render holds.
fn shareable<'v>(vm: &Vm<'v>, mut layered: Layered<'v>) -> Result<Option<Layered<'v>>> {
    // The values are only ever the left side of an overlay, where those annotations mean nothing.
    let values = without_annotations(vm, Node::array(vm.slice(layered.values.as_slice())?), is_overlay_annotation)?;
    layered.values = values.items().and_then(<[_]>::first).copied();

    let documents: Vec<_> = layered.addressed.iter().map(|layer| layer.document).chain(layered.values).collect();
    let mut is_tied = layered.schema.is_some_and(|schema| schema.has_held_defaults());
    each_item(vm, Node::array(vm.slice(&documents)?), 0, &mut |item| {
        is_tied |= holds_values(item);
        Ok(())
    })?;
    Ok((!is_tied).then_some(layered))
}
