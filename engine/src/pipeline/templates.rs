//! The second half of a library's pipeline: its templates, and then its overlays.

use bstr::ByteSlice;
use ytt_compiler::{Language, bytecode::Unit};
use ytt_diagnostics::Result;
use ytt_vm::{Doubtful, Instance, Value, Vm, doubt_of, is_wildcard};
use ytt_yaml::{Item, Node, Pos, Unknown};

use super::{
    check::Failures,
    layer::Addressed,
    library::{Library, LibraryContext},
    mistakes,
    reuse::{FileRunner, Ran, Rewrite},
};
use crate::{
    overlay::{self, MATCH, Style},
    project::{DirectoryId, SourceFile},
    tree::{document_as_fragments, documents_of},
};

/// What a library's files made.
#[derive(Default)]
pub(super) struct Evaluated<'v> {
    /// In output order. Some may be empty, if an overlay made them so.
    pub documents: &'v [Item<'v>],
    /// The source that each document belongs to.
    pub owners: Vec<usize>,
    /// The sources that had documents before overlays, in order.
    pub yaml_files: Vec<usize>,
    pub texts: Vec<(usize, &'v [u8])>,
    /// Empty unless they were asked for.
    pub modules: Vec<(&'v SourceFile, &'v Instance<'v>)>,
    /// Stands for a module that a check could not run to its end.
    pub unfinished_module: Option<&'v Unknown<'v>>,
    pub was_overlaid: bool,
}

/// The files of a library as they have run, before overlays.
#[derive(Default)]
struct Results<'v> {
    yaml: Vec<YamlResult<'v>>,
    texts: Vec<(usize, &'v [u8])>,
    modules: Vec<(&'v SourceFile, &'v Instance<'v>)>,
    /// Of the modules that ran to their ends.
    module_units: Vec<&'v Unit<'v>>,
    module_count: usize,
    /// The files that a check could not run to their ends, each with what it may have made.
    unfinished: Vec<(&'v SourceFile, &'v Unknown<'v>)>,
    /// The files that failed, which only a check goes on from.
    failed: Vec<&'v SourceFile>,
    failures: Failures,
}

struct YamlResult<'v> {
    /// The index of its source.
    owner: usize,
    unit: &'v Unit<'v>,
    documents: &'v [Item<'v>],
    /// Its documents are known to have nothing to warn of.
    is_checked: bool,
}

impl<'v> Library<'v> {
    /// Runs the whole pipeline. A check goes on after a file or an overlay has failed, and fails with the errors of all.
    pub fn evaluate(self, vm: &Vm<'v>) -> Result<Evaluated<'v>> {
        self.run_pipeline(vm, false)
    }

    /// As [`Library::evaluate`], which frees each module's globals once it has run.
    pub fn evaluate_keeping_modules(self, vm: &Vm<'v>) -> Result<Evaluated<'v>> {
        self.run_pipeline(vm, true)
    }

    fn run_pipeline(self, vm: &Vm<'v>, keeps_modules: bool) -> Result<Evaluated<'v>> {
        let context = self.context(vm)?;
        let runner = FileRunner::new(vm, context);
        let Results { yaml, mut texts, modules, module_units, module_count, mut unfinished, failed, mut failures } =
            run_files(vm, context, &runner, keeps_modules)?;
        texts.sort_unstable_by_key(|(index, _)| *index);
        let mut files: Vec<_> = yaml.iter().map(|file| (file.owner, file.documents)).collect();
        let knows_all_modules = module_units.len() == module_count;
        runner.check_for_mistakes(vm, knows_all_modules, || self.warn_of_mistakes(vm, context, yaml, &module_units))?;

        // Unknown values cannot start to be expected while a template runs, as the caller of a private library does.
        let can_go_on = self.session.is_check() && (self.root == DirectoryId::ROOT || vm.expects_unknowns());
        if !can_go_on {
            std::mem::take(&mut failures).into_result()?;
        }
        for source in failed {
            vm.expect_unknowns();
            let may_have_overlays = source.text().is_ok_and(|text| text.contains_str(MATCH));
            unfinished.push((source, if may_have_overlays { vm.unknown_from_code(&[])? } else { vm.unknown(&[])? }));
        }
        let unfinished_module = unfinished.iter().find(|(source, _)| source.class.is_module).map(|file| file.1);
        for (source, unknown) in unfinished {
            if source.class.for_output && source.class.language == Some(Language::Yaml) {
                files.push((source.index, vm.slice(&[vm.wildcard(unknown, Pos { file: source.id(), line: 1 })?])?));
            }
        }
        files.sort_unstable_by_key(|(owner, _)| *owner);

        let mut evaluated = Evaluated { texts, modules, unfinished_module, ..Evaluated::default() };
        if !vm.expects_unknowns() {
            match self.apply_overlays(vm, &files, &mut evaluated, None) {
                // They are applied again, in the way that can go on after a failure.
                Err(error) if can_go_on && !error.is_fatal() => vm.expect_unknowns(),
                result => result?,
            }
        }
        if vm.expects_unknowns() {
            self.apply_overlays(vm, &files, &mut evaluated, Some(&mut failures))?;
        }
        failures.into_result()?;
        match Addressed::check_delivered(context.addressed) {
            Err(error) if !vm.may_have_skipped_files() && !self.overlooks(&error) => Err(error),
            _ => Ok(evaluated),
        }
    }

    fn warn_of_mistakes(
        self,
        vm: &Vm<'v>,
        context: &LibraryContext<'v>,
        mut files: Vec<YamlResult<'v>>,
        modules: &[&Unit<'v>],
    ) -> Result<()> {
        files.retain(|file| !file.is_checked);
        if files.is_empty() {
            return Ok(());
        }
        files.sort_unstable_by_key(|file| file.owner);
        let is_root = self.root == DirectoryId::ROOT;
        let modules_may_lend = modules.iter().any(|module| mistakes::may_lend_idle_annotations(module));
        for YamlResult { owner, unit, documents, .. } in files {
            // Marking a file as plain says that it is meant to be printed.
            if is_root && unit.constant.is_some() && !self.session.project.source(owner).class.is_plain {
                mistakes::values_given_as_template(vm, unit, context.final_values);
            }
            let mut is_suspect = None;
            let is_output = |it: &&Item<'v>| it.annotation(MATCH).is_none() && !it.is_empty_document();
            for document in documents.iter().filter(is_output).filter(|it| doubt_of(it).is_none()) {
                let is_explained = is_root && mistakes::misplaced_match(vm, document);
                if !is_explained
                    && *is_suspect.get_or_insert_with(|| modules_may_lend || mistakes::may_have_idle_annotations(unit))
                {
                    mistakes::idle_annotations_in_output(vm, document, is_root)?;
                }
            }
        }
        Ok(())
    }

    /// `files` are sources with their documents. With `failures`, values may be unknown.
    fn apply_overlays(
        self,
        vm: &Vm<'v>,
        files: &[(usize, &'v [Item<'v>])],
        evaluated: &mut Evaluated<'v>,
        failures: Option<&mut Failures>,
    ) -> Result<()> {
        if let &[(owner, file)] = files
            && let Some(documents) = as_output(file)
        {
            vm.ask_for_memory(documents.len() * size_of_val(&owner))?;
            (evaluated.documents, evaluated.owners) = (documents, vec![owner; documents.len()]);
            evaluated.yaml_files = vec![owner];
            return Ok(());
        }
        let (mut documents, mut owners) = (Vec::new(), Vec::new());
        let (mut overlays, mut overlay_owners) = (Vec::new(), Vec::new());
        for &(owner, file) in files {
            vm.ask_for_memory(size_of_val(file))?;
            for document in file {
                if let Node::Unknown(unknown) = document.value
                    && document.annotation(MATCH).is_none()
                {
                    if is_wildcard(document) && vm.may_have_annotations(unknown)? {
                        overlays.push(*document);
                        overlay_owners.push(owner);
                    }
                    documents.push(unknown_document(vm, *document, unknown)?);
                    owners.push(owner);
                } else if document.annotation(MATCH).is_some() {
                    overlays.push(*document);
                    overlay_owners.push(owner);
                } else if !document.is_empty_document() {
                    documents.push(*document);
                    owners.push(owner);
                }
            }
        }
        evaluated.yaml_files = owners.chunk_by(usize::eq).map(|run| run[0]).collect();
        evaluated.was_overlaid = !overlays.is_empty();

        // Only Starlark could tell that a list has become a fragment: the library's caller, or an overlay's function.
        if evaluated.was_overlaid
            && (self.root != DirectoryId::ROOT || failures.is_some() || overlay::calls_functions(vm, &overlays)?)
        {
            for document in documents.iter_mut().chain(&mut overlays) {
                *document = self.reuse.rewritten(vm, Rewrite::AsFragments, *document, document_as_fragments)?;
            }
        }

        let files = overlay_owners.into_iter().map(|owner| (owner, self.session.project.source(owner).origin()));
        let overlays: Vec<_> = overlays.into_iter().zip(files).collect();
        let explained = self.overlay(vm, Style::Annotated).explained;
        (evaluated.documents, evaluated.owners) = match failures {
            None => overlay::apply_series(vm, &documents, owners, &overlays, explained, self.reuse)?,
            Some(failures) => {
                overlay::apply_undecided_series(vm, &documents, owners, &overlays, &mut |error| failures.add(error))?
            }
        };
        if evaluated.yaml_files.is_empty() {
            evaluated.yaml_files.extend(evaluated.owners.first());
        }
        Ok(())
    }
}

/// A file's documents, if they can be the output as they are. That spares a long file three copies of their list.
fn as_output<'v>(file: &'v [Item<'v>]) -> Option<&'v [Item<'v>]> {
    // Code above the first `---` leaves an empty document there.
    let first = file.iter().position(|document| !document.is_empty_document())?;
    let is_overlay_or_unknown = |it: &Item<'_>| it.annotation(MATCH).is_some() || matches!(it.value, Node::Unknown(_));
    let (skipped, documents) = file.split_at(first);
    let needs_work = skipped.iter().any(is_overlay_or_unknown)
        || documents.iter().any(|document| document.is_empty_document() || is_overlay_or_unknown(document));
    (!needs_work).then_some(documents)
}

fn run_files<'v>(
    vm: &Vm<'v>,
    context: &'v LibraryContext<'v>,
    runner: &FileRunner<'v>,
    keeps_modules: bool,
) -> Result<Results<'v>> {
    let session = context.library.session;
    let mut results = Results::default();
    for &index in &context.library.plan(vm)?.templates {
        let source = session.project.source(index);
        if source.class.is_plain && source.class.language == Some(Language::Text) {
            vm.charge(1)?;
            results.texts.push((index, source.read(vm)?));
            continue;
        }
        results.module_count += usize::from(source.class.is_module);
        let outcome = if source.class.is_module && keeps_modules {
            context.file(source).run_module(vm).map(|(instance, result)| {
                results.modules.push((source, instance));
                Ran { unit: instance.unit, result, is_checked: false }
            })
        } else {
            runner.run(vm, source)
        };
        let Ran { unit, result, is_checked } = match outcome {
            Err(error) if context.library.overlooks(&error) => continue,
            Err(error) if error.is_deferred() => {
                results.unfinished.push((source, vm.unknown_from_code(vm.defer(error)?)?));
                continue;
            }
            Err(error) if session.is_check() => {
                results.failures.add(error)?;
                results.failed.push(source);
                continue;
            }
            result => result?,
        };
        results.module_units.extend(source.class.is_module.then_some(unit));
        match result {
            Value::Fragment(_, documents) if source.class.for_output => {
                results.yaml.push(YamlResult { owner: index, unit, documents: documents.get(), is_checked });
            }
            Value::Unknown(unknown) if source.class.for_output => match documents_of(vm, result) {
                Some(documents) => results.yaml.push(YamlResult { owner: index, unit, documents, is_checked }),
                None => results.unfinished.push((source, unknown)),
            },
            Value::Str(text) if source.class.for_output => results.texts.push((index, text.get())),
            _ => {}
        }
    }
    Ok(results)
}

/// An empty document is left out, so one that may be empty is doubtful.
fn unknown_document<'v>(vm: &Vm<'v>, document: Item<'v>, unknown: &Unknown<'v>) -> Result<Item<'v>> {
    if unknown.outline.is_some_and(|outline| outline.items.iter().any(|item| doubt_of(item).is_none())) {
        return Ok(document);
    }
    vm.doubtful(document, Doubtful { cause: unknown.sources, repeats: false })
}
