//! `@ytt:library`: private libraries, as templates see them.

use std::iter::successors;

use ytt_diagnostics::quote;
use ytt_vm::{Args, Builtin, Module, Read, Result, Value, Vm, error, fail, traced};
use ytt_yaml::{Item, Node};

use super::{
    layer::{Addressed, Layer},
    library::{Library, LibraryContext},
    load::Scope,
    reuse::Rewrite,
    templates::Evaluated,
};
use crate::{
    contents::Dialect,
    overlay::{Style, without_overlay_annotations},
    project::Role,
    schema::Schema,
    stateful::Stateful,
    tree::{documents_value, each_item},
};

pub(super) struct LibraryModule<'v>(pub &'v Scope<'v>);

/// What `library.get` returns. Nothing runs until it is evaluated, and everything runs each time.
#[derive(Clone, Copy)]
struct LibraryInstance<'v> {
    /// With no layers.
    library: Library<'v>,
    passed: Option<&'v Passed<'v>>,
    name: &'v str,
    alias: Option<&'v str>,
    /// Of the file that got it, which knows what is addressed to it.
    caller: &'v LibraryContext<'v>,
}

/// The last layer that a template passed.
struct Passed<'v> {
    layer: Layer<'v>,
    earlier: Option<&'v Passed<'v>>,
}

traced!(struct LibraryModule<'v>(scope));
traced!(struct LibraryInstance<'v> { library, passed, name, alias, caller });
traced!(struct Passed<'v> { layer, earlier });

impl<'v> Stateful<'v> for LibraryModule<'v> {
    const MODULE: Module = Module { name: "library", functions: &[Builtin::of_object("library.get").running_files()] };

    fn call(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        const ALIAS: &str = "alias";
        const STRICT: &str = "strict";
        const IGNORE_COMMENTS: &str = "ignore_unknown_comments";
        const KEY_OVERRIDES: &str = "implicit_map_key_overrides";
        const NO_VALIDATION: &str = "dangerous_data_values_disable_validation";
        let ([name], [alias, strict, ignore_comments, key_overrides, no_validation]) =
            args.with_options([ALIAS, STRICT, IGNORE_COMMENTS, KEY_OVERRIDES, NO_VALIDATION])?;
        let (name, caller) = (name.to::<&str>(1)?, self.0.context);
        let switch =
            |given: Option<Value<'v>>, keyword: &'static str| given.map(|it| it.to::<bool>(keyword)).transpose();
        let inherited = caller.library.dialect;
        let dialect = Dialect {
            strict: switch(strict, STRICT)?.unwrap_or(inherited.strict),
            ignore_unknown_comments: switch(ignore_comments, IGNORE_COMMENTS)?
                .unwrap_or(inherited.ignore_unknown_comments),
            implicit_map_key_overrides: switch(key_overrides, KEY_OVERRIDES)?
                .unwrap_or(inherited.implicit_map_key_overrides),
        };
        let alias = alias.map(|alias| alias.to(ALIAS)).transpose()?;
        if let Some(bare) = name.strip_prefix('@') {
            fail!("a library's name has no @ here: write {}", quote::string(bare));
        }
        let skip_validation = switch(no_validation, NO_VALIDATION)? == Some(true) || caller.library.skip_validation;
        let recorder = caller.library.recorder.map(|recorder| recorder.within(vm, name, alias)).transpose()?;
        let library = Library {
            skip_validation,
            recorder,
            ..Library::new(caller.library.session, self.0.find_library(name)?, dialect)
        };
        Ok(LibraryInstance { library, passed: None, name, alias, caller }.into_module(vm))
    }
}

impl<'v> Stateful<'v> for LibraryInstance<'v> {
    const MODULE: Module = Module {
        name: "library",
        functions: &[
            Builtin::of_object("library.with_data_values").running_files().taking_unknowns(),
            Builtin::of_object("library.eval").running_files(),
            Builtin::of_object("library.export").running_files(),
            Builtin::of_object("library.data_values").running_files(),
            Builtin::of_object("library.with_data_values_schema").running_files(),
        ],
    };

    fn call(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        match args.builtin.member {
            "with_data_values" => {
                let ([values], [plain]) = args.with_options(["plain"])?;
                let is_plain = plain.map_or(Ok(false), |plain| plain.to("plain"))?;
                self.with_layer(vm, Role::Values, values, if is_plain { Style::Plain } else { Style::Annotated })
            }
            "with_data_values_schema" => self.with_layer(vm, Role::Schema, args.exactly::<1>()?[0], Style::Annotated),
            "eval" => args.exactly::<0>().and_then(|_| self.run(vm, "Evaluating", |library| eval(vm, library))),
            "data_values" => {
                args.exactly::<0>().and_then(|_| self.run(vm, "Evaluating", |library| library.context(vm)?.values(vm)))
            }
            _ => {
                let ([name], [path]) = args.with_options(["path"])?;
                let (name, path) = (name.to(1)?, path.map(|path| path.to("path")).transpose()?);
                self.run(vm, "Exporting from", |library| export(vm, library, name, path))
            }
        }
    }
}

impl<'v> LibraryInstance<'v> {
    fn with_layer(&self, vm: &Vm<'v>, role: Role, value: Value<'v>, style: Style) -> Result<Value<'v>> {
        let document = vm.document_with(Item::element(Node::Null, vm.call_site()), value)?;
        if role == Role::Schema {
            Schema::read(vm, document)?;
        }
        if style == Style::Plain {
            each_item(vm, document.value, 0, &mut |item| refuse_annotations(item))?;
        }
        let passed = vm.alloc(Passed { layer: Layer::new(role, document, style), earlier: self.passed });
        Ok(Self { passed: Some(passed), ..*self }.into_module(vm))
    }

    /// Does `work` on the library with all its layers: those addressed to it go around those passed to it.
    fn run(&self, vm: &Vm<'v>, verb: &str, work: impl FnOnce(Library<'v>) -> Result<Value<'v>>) -> Result<Value<'v>> {
        let delivered = Addressed::deliver(self.caller.addressed, self.name, self.alias);
        vm.charge(delivered.len())?;
        let (after, before): (Vec<_>, Vec<_>) =
            delivered.into_iter().partition(|layer| layer.after_module && layer.route.is_empty());
        let mut passed: Vec<_> = successors(self.passed, |passed| passed.earlier).map(|passed| passed.layer).collect();
        passed.reverse();
        let layers = vm.slice(&[before, passed, after].concat())?;
        let call = vm.call_site();
        vm.note_read(Read::Other);
        let library = self.library.with_layers(layers).evaluated_at(vm, call, self.caller.library.reuse);
        vm.nested(|| work(library))
            .map_err(|error| if error.is_fatal() { error.or_at(call) } else { error })
            .map_err(|error| error.during(&format!("{verb} library '{}'", self.name)))
    }
}

fn refuse_annotations(item: &Item<'_>) -> Result<()> {
    let Some(found) = item.annotations().first() else { return Ok(()) };
    let message = format!("values for plain=True can have no annotations, but here is @{}", found.name);
    Err(error(message).at(item.pos).into())
}

fn eval<'v>(vm: &Vm<'v>, library: Library<'v>) -> Result<Value<'v>> {
    let evaluated = library.evaluate(vm)?;
    let mut documents = evaluated.documents;
    if evaluated.was_overlaid {
        let bare = vm.slice_with(documents.len(), |at| documents[at])?;
        for document in bare.iter_mut() {
            *document = library.reuse.rewritten(
                vm,
                Rewrite::WithoutOverlayAnnotations,
                *document,
                without_overlay_annotations,
            )?;
        }
        documents = bare;
    }
    documents_value(vm, documents)
}

fn export<'v>(vm: &Vm<'v>, library: Library<'v>, name: &str, path: Option<&str>) -> Result<Value<'v>> {
    if name.starts_with('_') {
        fail!("names that start with _ are private, so {} cannot be exported", quote::string(name));
    }
    let project = library.session.project;
    let Evaluated { modules, unfinished_module, .. } = library.evaluate_keeping_modules(vm)?;
    unfinished_module.map_or(Ok(()), |unknown| Err(ytt_vm::deferred(unknown)))?;
    let modules = modules.iter().map(|(source, instance)| (project.path_within(library.root, source), *instance));
    let modules: Vec<_> =
        modules.filter(|(found, _)| path.is_none_or(|path| path.is_empty() || path == *found)).collect();
    let found: Vec<_> = modules.iter().filter_map(|(path, instance)| Some((*path, instance.export(name)?))).collect();
    match found[..] {
        [(_, value)] => {
            vm.returning_global(name, value);
            Ok(value)
        }
        [] => {
            let names = modules.iter().flat_map(|(_, instance)| instance.unit.globals.iter().map(|global| global.name));
            let at_path = path.map(|path| format!(" at {}", quote::bare(path))).unwrap_or_default();
            Err(error(format!("none of its modules{at_path} defines {}", quote::string(name)))
                .suggest(name, names)
                .into())
        }
        _ => {
            let paths: Vec<_> = found.iter().map(|(path, _)| *path).collect();
            let message = format!("\"{name}\" is defined in more than one module: {}", paths.join(", "));
            Err(error(message).hint("pick one with path=").into())
        }
    }
}
