//! `@ytt:data`: the data values, and the bytes of other inputs.

use ytt_diagnostics::quote;
use ytt_vm::{Args, Builtin, Module, Result, Struct, Value, Vm, error, traced};

use super::load::Scope;
use crate::stateful::Stateful;

pub(super) struct DataModule<'v>(pub &'v Scope<'v>);

traced!(struct DataModule<'v>(scope));

impl<'v> DataModule<'v> {
    fn read(&self, vm: &Vm<'v>, path: &str) -> Result<Value<'v>> {
        let (from, path) = self.0.anchor(path);
        let source = self.0.find_file(vm, from, path)?;
        self.0.session().log.note_read(vm, source);
        Ok(Value::bytes(source.read(vm)?))
    }

    /// Paths from the directory that is listed; or from the root, if it was named so.
    fn list(&self, vm: &Vm<'v>, path: &str) -> Result<Value<'v>> {
        let (project, (from, rest)) = (self.0.project(), self.0.anchor(path));
        let missing = || {
            error(format!("there is no directory {} among the inputs", quote::string(path)))
                .suggest(rest, project.directory_names_below(from))
        };
        let directory = project.find_directory(from, rest).ok_or_else(missing)?;
        let name = |source| match path.starts_with('/') {
            true => vm.string(["/", project.path_within(from, source)].concat()),
            false => Ok(Value::str(project.path_within(directory, source))),
        };
        vm.list(&project.files_below(directory).into_iter().map(name).collect::<Result<Vec<_>>>()?)
    }
}

impl<'v> Stateful<'v> for DataModule<'v> {
    const MODULE: Module =
        Module { name: "data", functions: &[Builtin::of_object("data.read"), Builtin::of_object("data.list")] };

    fn call(&self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        match args.builtin.member {
            "read" => self.read(vm, args.exactly::<1>()?[0].to(1)?),
            _ => self.list(vm, args.between::<0, 1>()?.1[0].map_or(Ok(""), |path| path.to(1))?),
        }
    }

    fn fields(&self) -> Option<&'v Struct<'v>> {
        self.0.context.modules.note_read_of_values();
        Some(self.0.context.data)
    }
}
