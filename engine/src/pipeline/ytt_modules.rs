//! All that can follow `@ytt:` in a `load`.

use ytt_vm::{Result, Value, Vm, error};

use super::{data_module::DataModule, library_module::LibraryModule, load::Scope, testing::TestModule};
use crate::{
    modules::{MODULES, regexp::Regexp},
    overlay::OverlayModule,
    stateful::Stateful,
};

type Make = for<'v> fn(&Vm<'v>, &'v Scope<'v>) -> Value<'v>;

/// The modules that are made for the file that loads them. The rest are in [`MODULES`].
const SCOPED: &[(&str, Make)] = &[
    ("data", |vm, scope| DataModule(scope).into_module(vm)),
    ("library", |vm, scope| LibraryModule(scope).into_module(vm)),
    ("overlay", |vm, scope| OverlayModule::new(scope.session().explained()).into_module(vm)),
    ("regexp", |vm, scope| Regexp(scope.session().regexes).into_module(vm)),
    ("test", |vm, scope| {
        // What it does depends on the request.
        vm.note_effect();
        TestModule(scope).into_module(vm)
    }),
];

pub(crate) fn module_names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|module| module.name).chain(SCOPED.iter().map(|(name, _)| *name))
}

pub(super) fn find<'v>(vm: &Vm<'v>, scope: &'v Scope<'v>, name: &str) -> Result<Value<'v>> {
    if let Some((_, make)) = SCOPED.iter().find(|(known, _)| *known == name) {
        return Ok(make(vm, scope));
    }
    match MODULES.iter().find(|module| module.name == name) {
        Some(module) => Ok(vm.object(*module)),
        None => Err(error(format!("ytt has no module \"{name}\"")).suggest(name, module_names()).into()),
    }
}
