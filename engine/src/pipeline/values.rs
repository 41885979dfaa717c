//! The first half of a library's pipeline: its schema, its data values and their validation.

use std::ops::ControlFlow;

use ytt_diagnostics::{Error, Kind, Problem, Result, Severity};
use ytt_vm::{Activity, Value, Vm, traced};
use ytt_yaml::{Ambiguity, FileId, Item, Node, Pos, Unknown};

use super::{
    check,
    final_values::{for_templates, refuse_repeated_keys},
    indexes,
    layer::{Addressed, Layer},
    library::{Library, LibraryContext},
    mistakes,
    reuse::Start,
    tags::resolve_tags,
};
use crate::{
    overlay::{self, Style},
    project::{Role, SCHEMA, VALUES},
    schema::{Expected, Schema, validation},
    tree::{document_as_fragments, rewrite},
};

/// So many layers are cheaper to add one by one than to sort into runs.
const FEW_LAYERS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Declared<'v> {
    pub schema: Option<Schema<'v>>,
    /// The schemas for libraries within this one.
    addressed: &'v [Layer<'v>],
}

/// The data values, with some of their layers.
#[derive(Clone, Copy)]
pub(super) struct Layered<'v> {
    pub schema: Option<Schema<'v>>,
    pub values: Option<Item<'v>>,
    /// The files that those came from.
    files: &'v [FileId],
    /// The schemas and values for libraries within this one.
    pub addressed: &'v [Layer<'v>],
}

traced!(struct Layered<'v> { schema, values, files, addressed });

pub(super) struct DataValues<'v> {
    pub document: Item<'v>,
    pub schema: Option<Schema<'v>>,
    /// The schema is that of the base render.
    pub is_recalled: bool,
    /// The schemas and values for libraries within this one.
    addressed: &'v [Layer<'v>],
}

impl<'v> DataValues<'v> {
    /// The document to print. A word that the schema makes a boolean needs no warning.
    pub fn for_inspection(&self, vm: &Vm<'v>) -> Result<Item<'v>> {
        let Some(schema) = self.schema else { return Ok(self.document) };
        Ok(Item { value: schema.settle_spellings(vm, self.document.value, &[Ambiguity::Word])?, ..self.document })
    }
}

/// How far adding a library's layers of values has come. Each leaves an old copy behind, which is freed between turns.
struct Layering<'v> {
    library: Library<'v>,
    schema: Option<Schema<'v>>,
    values: Option<Item<'v>>,
    layers: Vec<Layer<'v>>,
    added: usize,
    /// The documents of the next layers, if those can be merged in one go.
    run: &'v [Item<'v>],
    failures: Failures,
}

/// A layer that does not fit the schema is left out, so that the mismatches of later ones are reported with it.
struct Failures(Vec<Problem>);

traced!(struct Layering<'v> { library, schema, values, layers, added, run, failures });
traced!(static Failures);

impl<'v> Layering<'v> {
    fn add_some(&mut self, vm: &Vm<'v>) -> Result<ControlFlow<()>> {
        let (library, schema, Failures(failures)) = (self.library, self.schema.as_ref(), &mut self.failures);
        while let rest @ [layer, ..] = &self.layers[self.added..] {
            if let Some(values) = self.values.filter(|_| self.run.is_empty() && self.layers.len() > FEW_LAYERS) {
                self.run = vm.slice(&library.simple_run(vm, schema, values, rest))?;
            }
            let (added, count) = match self.values {
                Some(values) if !self.run.is_empty() => {
                    match library.overlay(vm, layer.style).merge_until(values, self.run, || vm.wants_to_collect()) {
                        Ok((merged, count)) => (Ok(Some(merged)), count),
                        Err(error) => (Err(error), self.run.len()),
                    }
                }
                _ => (library.add_values(vm, schema, self.values, layer), 1),
            };
            self.added += count;
            self.run = self.run.get(count..).unwrap_or_default();
            match added {
                Ok(added) => self.values = added.map(|added| without_outlines(vm, added)).transpose()?,
                Err(error) if error.first().kind == Kind::Schema => failures.extend(error.into_problems()),
                Err(error) if failures.is_empty() => return Err(error),
                // It may have failed only for want of what was left out.
                Err(_) => break,
            }
            if self.added < self.layers.len() && vm.wants_to_collect() {
                return Ok(ControlFlow::Continue(()));
            }
        }
        Ok(ControlFlow::Break(()))
    }
}

impl<'v> Library<'v> {
    pub fn schema(self, vm: &Vm<'v>) -> Result<Declared<'v>> {
        let own = self.own_layers(vm, Role::Schema)?;
        let layers: Vec<_> = own.iter().chain(self.layers).filter(|layer| layer.role == Role::Schema).collect();
        let addressed: Vec<_> = layers.iter().filter(|layer| !layer.route.is_empty()).map(|layer| **layer).collect();
        let schema =
            self.merged_schema(vm, &layers).map_err(|error| self.during("data values schema", &[], &layers, error))?;
        Ok(Declared { schema, addressed: vm.slice(&addressed)? })
    }

    /// Each layer must be a schema by itself, and so must all of this library's together.
    fn merged_schema(self, vm: &Vm<'v>, layers: &[&Layer<'v>]) -> Result<Option<Schema<'v>>> {
        let (mut own, mut first) = (Vec::new(), None);
        for &layer in layers {
            let alone = Schema::read(vm, layer.document)?;
            if layer.route.is_empty() {
                own.push(layer);
                first = first.or(Some(alone));
            }
        }
        let [base, rest @ ..] = &own[..] else { return Ok(None) };
        let mut merged = base.document;
        for run in rest.chunk_by(|a, b| a.style == b.style && !overlay::has_action(&a.document)) {
            let documents: Vec<_> = run.iter().map(|layer| layer.document).collect();
            merged = self.overlay(vm, run[0].style).merge_documents(merged, &documents)?;
        }
        if rest.is_empty() { Ok(first) } else { Schema::read(vm, merged).map(Some) }
    }

    /// The data values before any that are given from outside.
    pub fn own_values(self, vm: &Vm<'v>) -> Result<Layered<'v>> {
        let Declared { schema, addressed } = self.schema(vm)?;
        let defaults = Layered { schema, values: schema.map(|schema| schema.defaults()), files: &[], addressed };
        self.add_layers(vm, defaults, &self.own_layers(vm, Role::Values)?)
    }

    pub fn values(self, vm: &Vm<'v>) -> Result<DataValues<'v>> {
        let _timer = vm.time(Activity::Stage("data values"));
        let values = self.unvalidated_values(vm)?;
        if let Some(schema) = values.schema.filter(|_| self.session.is_check()) {
            check::lint_final_values(vm, self, schema, values.document)?;
        }
        match self.validating(vm, &values, |schema, passed| self.validate(vm, schema, values.document, passed)) {
            Err(error) if !self.overlooks(&error) => Err(error.during("Validating final data values")),
            _ => Ok(values),
        }
    }

    pub fn unvalidated_values(self, vm: &Vm<'v>) -> Result<DataValues<'v>> {
        let Start { layered, rest, is_recalled } = self.starting_values(vm)?;
        if self.session.is_check() {
            check::lint_declared_values(vm, self, layered.schema, layered.values)?;
        }
        let Layered { schema, values, addressed, files } = self.add_layers(vm, layered, rest)?;
        let mut document = values.unwrap_or(Item::element(Node::Null, Pos::NONE));
        if self.layers.iter().any(|layer| layer.repeats_keys) {
            refuse_repeated_keys(vm, &document)?;
        }
        // Merging is overlaying, so a rule's function gets fragments from then on.
        let was_merged = files.len() + usize::from(schema.is_some()) > 1;
        if was_merged && (vm.holds_arguments() || schema.is_some_and(|schema| schema.calls_functions())) {
            document = document_as_fragments(vm, document)?;
        }
        Ok(DataValues { document, schema, is_recalled, addressed })
    }

    /// Applies those of `layers` that are this library's values, and passes on those for libraries within it.
    pub fn add_layers(self, vm: &Vm<'v>, so_far: Layered<'v>, layers: &[Layer<'v>]) -> Result<Layered<'v>> {
        let Layered { schema, values, files, addressed } = so_far;
        let (own, onward): (Vec<&Layer<'v>>, Vec<_>) =
            layers.iter().filter(|layer| layer.role == Role::Values).partition(|layer| layer.route.is_empty());
        let layers = own.iter().map(|layer| **layer).collect();
        let layering =
            Layering { library: self, schema, values, layers, added: 0, run: &[], failures: Failures(Vec::new()) };
        let Layering { values, .. } = vm
            .in_turns(layering, |vm, layering| layering.add_some(vm))
            .and_then(|mut done| Error::check(std::mem::take(&mut done.failures.0)).map(|()| done))
            .map_err(|error| self.during("data values", files, &own, error))?;
        let files = vm.slice_with(files.len() + own.len(), |at| {
            files.get(at).copied().unwrap_or_else(|| own[at - files.len()].document.pos.file)
        })?;
        let addressed = vm.slice(&addressed.iter().chain(onward).copied().collect::<Vec<_>>())?;
        Ok(Layered { schema, values, files, addressed })
    }

    /// What templates see once the values are final.
    pub fn context(self, vm: &Vm<'v>) -> Result<&'v LibraryContext<'v>> {
        self.context_with(vm, self.values(vm)?)
    }

    pub fn context_with(self, vm: &Vm<'v>, values: DataValues<'v>) -> Result<&'v LibraryContext<'v>> {
        let DataValues { document, schema, addressed, .. } = values;
        let addressed = Addressed::index(vm, addressed)?;
        let is_declared = document.pos.is_known() || !matches!(document.value, Node::Null);
        let values = if is_declared {
            for_templates(vm, schema, document.value).map_err(|error| error.or_at(document.pos))?
        } else {
            Node::map(&[])
        };
        let values = self.recorder.map_or(Ok(values), |recorder| recorder.record(vm, document, values))?;
        LibraryContext::new(vm, self, values, addressed)
    }

    /// Runs the library's schema or values files, which see no data values themselves.
    fn own_layers(self, vm: &Vm<'v>, role: Role) -> Result<Vec<Layer<'v>>> {
        let plan = self.plan(vm)?;
        let context = LibraryContext::new(vm, self, Node::map(&[]), &[])?;
        let mut layers = Vec::new();
        for &index in if role == Role::Schema { &plan.schemas } else { &plan.values } {
            let result = context.file(self.session.project.source(index)).run(vm)?.1;
            let Value::Fragment(_, documents) = result.known()? else { continue };
            for &document in documents.get() {
                match Layer::of_document(vm, document, role)? {
                    Some(layer) if role == Role::Values => {
                        mistakes::idle_annotations_in_values(vm, &document)?;
                        layers.push(Layer { document: resolve_tags(vm, self.session, document)?, ..layer });
                    }
                    Some(layer) => layers.push(layer),
                    None if document.is_empty_document() => {}
                    None => return Err(stray_document(&document, role)),
                }
            }
        }
        Ok(layers)
    }

    fn add_values(
        self,
        vm: &Vm<'v>,
        schema: Option<&Schema<'v>>,
        values: Option<Item<'v>>,
        layer: &Layer<'v>,
    ) -> Result<Option<Item<'v>>> {
        if matches!(layer.document.value, Node::Null) && !overlay::has_action(&layer.document) {
            return Ok(values);
        }
        let indexed = indexes::key_with_brackets(self.session, layer).zip(values);
        let layer = &indexed.map_or(Ok(*layer), |(key, values)| indexes::resolved(vm, *layer, key, values.value))?;
        let Some(values) = values else {
            let Layer { document, style, .. } = *layer;
            let value = if style == Style::Plain {
                document.value
            } else {
                overlay::without_removed_items(vm, document.value)?
            };
            return Ok(Some(Item { value, ..document }));
        };
        let merged = match schema {
            Some(schema) => self.merge_checked(vm, schema, values, layer),
            None => self.overlay(vm, layer.style).merge_document(values, layer.document),
        };
        merged.map(Some)
    }

    fn merge_checked(
        self,
        vm: &Vm<'v>,
        schema: &Schema<'v>,
        mut values: Item<'v>,
        layer: &Layer<'v>,
    ) -> Result<Item<'v>> {
        let Layer { mut document, mut style, .. } = *layer;
        if vm.expects_unknowns() {
            // A key within an outline cannot be told that it may be new in a `@schema/map-of`.
            if style == Style::Annotated
                && schema.has_map_of()
                && !ytt_vm::is_same(without_outlines(vm, document)?.value, document.value)
            {
                style = Style::Lenient;
            }
            if style == Style::Plain {
                // What goes into an unknown value is lost, so it is checked before.
                schema.check(vm, document, values)?;
            }
            values = schema.unfold(vm, values, &document)?;
        }
        if style == Style::Annotated {
            document = schema.admit(vm, document)?;
        }
        let merge = |style| self.overlay(vm, style).merge_document(values, document);
        match merge(style) {
            // A key or a kind that the overlay cannot take is most often one that the schema does not allow.
            Err(error) if error.first().kind == Kind::Overlay => {
                if let Ok(merged) = merge(Style::Lenient) {
                    schema.check(vm, merged, values)?;
                }
                Err(error)
            }
            merged => schema.check(vm, merged?, values),
        }
    }

    /// The documents of the first layers that need nothing done between them, so that wide values are copied once for all.
    fn simple_run(
        self,
        vm: &Vm<'v>,
        schema: Option<&Schema<'v>>,
        values: Item<'v>,
        layers: &[Layer<'v>],
    ) -> Vec<Item<'v>> {
        let mut expected = Expected::new(values.value);
        let if_simple = |layer: &Layer<'v>| {
            let is_plain_merge = layer.style == layers[0].style
                && !vm.expects_unknowns()
                && !(layer.repeats_keys && schema.is_some())
                && indexes::key_with_brackets(self.session, layer).is_none()
                && matches!(layer.document.value, Node::Map(_))
                && !overlay::has_action(&layer.document);
            let document = is_plain_merge.then_some(layer.document)?;
            schema.map_or(Some(document), |schema| schema.check_ahead(vm, &mut expected, document, layer.style))
        };
        layers.iter().map_while(if_simple).collect()
    }

    fn validate(
        self,
        vm: &Vm<'v>,
        schema: Option<&Schema<'v>>,
        values: Item<'v>,
        passed: Option<&Item<'v>>,
    ) -> Result<()> {
        schema.map_or(Ok(()), |schema| schema.check_complete(vm, values))?;
        if self.skip_validation {
            return Ok(());
        }
        let mut notes = Vec::new();
        let result = vm.ignoring_ambiguity(|| validation::validate(vm, schema, values, passed, &mut notes));
        let (deferrals, warnings): (Vec<_>, Vec<_>) =
            notes.into_iter().partition(|it| it.severity == Severity::Deferred);
        Error::check(deferrals).or_else(|deferred| vm.defer(deferred).map(drop))?;
        warnings.into_iter().filter(|_| !vm.is_in_doubt()).for_each(|warning| self.session.warn(vm, warning));
        result
    }

    #[cold]
    fn during(self, what: &str, earlier: &[FileId], layers: &[&Layer<'v>], error: Error) -> Error {
        let files = earlier.iter().copied().chain(layers.iter().map(|layer| layer.document.pos.file));
        let mut names: Vec<&str> = files.map(|file| self.session.name_of(file)).collect();
        names.dedup();
        error.during(&format!("Overlaying {what} (in following order: {})", names.join(", ")))
    }
}

/// The document, with nothing known of the collections that are only partly known. A schema cannot complete those.
fn without_outlines<'v>(vm: &Vm<'v>, document: Item<'v>) -> Result<Item<'v>> {
    if !vm.expects_unknowns() {
        return Ok(document);
    }
    let forget = |item: &Item<'v>| match item.value {
        Node::Unknown(unknown) if unknown.outline.is_some() => {
            Some(Item { value: Node::Unknown(vm.alloc(Unknown { outline: None, ..*unknown })), ..*item })
        }
        _ => None,
    };
    let document = forget(&document).unwrap_or(document);
    Ok(Item { value: rewrite(vm, document.value, &mut |item, _| Ok(forget(item)))?, ..document })
}

#[cold]
fn stray_document(document: &Item<'_>, role: Role) -> Error {
    let name = if role == Role::Schema { SCHEMA } else { VALUES };
    let problem =
        Problem::new(Kind::Input, format!("a file with an @{name} document can hold no other kind of document"));
    problem.at(document.pos).hint(format!("move this one to a file of its own, or put #@{name} above its ---")).into()
}
