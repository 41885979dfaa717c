//! `load`: finding a module from the file that asks, and running it.

use ytt_compiler::bytecode::{LoadSite, Unit};
use ytt_diagnostics::{Error, Kind, Problem, Remedy, Result, quote};
use ytt_vm::{Instance, Loader, Value, Vm, error, fail, traced};

use super::{Session, library::LibraryContext, ytt_modules};
use crate::project::{DirectoryId, PRIVATE, Project, SourceFile};

/// One run of one file.
#[derive(Clone, Copy)]
pub(super) struct Scope<'v> {
    pub context: &'v LibraryContext<'v>,
    pub source: &'v SourceFile,
    /// What `/` means: a module loaded from a private library has that library's root, but its caller's values.
    pub root: DirectoryId,
    pub loaded_by: Option<&'v Scope<'v>>,
}

traced!(struct Scope<'v> { context, source, root, loaded_by });
traced!(static SourceFile, DirectoryId);

impl<'v> Scope<'v> {
    pub fn session(&self) -> &'v Session<'v> {
        self.context.library.session
    }

    pub fn project(&self) -> &'v Project {
        self.session().project
    }

    fn unit(&self, vm: &Vm<'v>) -> Result<&'v Unit<'v>> {
        self.session().unit(vm, self.source, self.context.library.dialect)
    }

    /// Runs the file for its documents or text.
    pub fn run(self, vm: &Vm<'v>) -> Result<(&'v Unit<'v>, Value<'v>)> {
        let unit = self.unit(vm)?;
        Ok((unit, vm.run(unit, vm.alloc(self))?))
    }

    /// Runs the file, and keeps its globals too.
    pub fn run_module(self, vm: &Vm<'v>) -> Result<(&'v Instance<'v>, Value<'v>)> {
        vm.run_module(self.unit(vm)?, vm.alloc(self))
    }

    /// The directory that a path starts from, and the rest of the path.
    pub fn anchor<'p>(&self, path: &'p str) -> (DirectoryId, &'p str) {
        if let Some(path) = path.strip_prefix('/') {
            return (self.root, path);
        }
        let (project, own) = (self.project(), self.source.directory);
        let is_beside = || project.find_file(own, path).is_some() || project.find_directory(own, path).is_some();
        // A test finds in the project what it does not have beside it.
        if self.source.is_for_tests() && !is_beside() { (DirectoryId::ROOT, path) } else { (own, path) }
    }

    /// The root of the private library called `name`.
    pub fn find_library(&self, name: &str) -> Result<DirectoryId> {
        let project = self.project();
        let beside = if self.source.is_for_tests() { DirectoryId::ROOT } else { self.source.directory };
        let Some(private) = project.private_directory(beside) else {
            let path = self.source.origin();
            let message =
                format!("there is no library {}, since no {PRIVATE} directory is beside {path}", quote::string(name));
            return Err(error(message).remedy(Remedy::GiveWholeDirectory).into());
        };
        project.find_directory(private, name).filter(|_| !name.is_empty()).ok_or_else(|| {
            let problem = error(format!("there is no library {} in {PRIVATE}", quote::string(name)));
            problem.suggest(name, project.directory_names_below(private)).into()
        })
    }

    /// The file at `path` below `from`, which is about to be loaded or read.
    pub fn find_file(&self, vm: &Vm<'v>, from: DirectoryId, path: &str) -> Result<&'v SourceFile> {
        let (project, session) = (self.project(), self.session());
        let found = project.find_file(from, path).ok_or_else(|| self.no_such_file(from, path))?;
        let source = project.source(found.first);
        if found.is_repeated {
            let message = format!("two inputs have the path {}, and only the first is used", source.path);
            let warning = Problem::new(Kind::Input, message).warning();
            session.warn(vm, warning.remedy(Remedy::RenameFile));
        }
        Ok(source)
    }

    #[cold]
    fn no_such_file(&self, from: DirectoryId, path: &str) -> Error {
        let project = self.project();
        let nearby = project.files_below(from).into_iter().map(|source| project.path_within(from, source));
        let problem = error(format!("there is no file {} among the inputs", quote::string(path))).suggest(path, nearby);
        let name = path.rsplit('/').next();
        let namesake_below =
            |root| project.files_below(root).into_iter().find(|source| source.path.rsplit('/').next() == name);
        match namesake_below(self.root) {
            Some(source) => problem.hint(format!(
                "did you mean \"/{}\"? Paths cannot hold . or .., but / is the library's root",
                project.path_within(self.root, source)
            )),
            None if let Some(source) = namesake_below(DirectoryId::ROOT) => problem.hint(format!(
                "a library sees only its own files, and {} is outside it; copy that file into the library, or pass what \
                 it needs with with_data_values",
                source.origin()
            )),
            None if problem.hints.is_empty() => problem.remedy(Remedy::GiveMissingFile),
            None => problem,
        }
        .into()
    }

    fn find_module(&'v self, vm: &Vm<'v>, location: &str) -> Result<Self> {
        let (root, (from, path)) = match location.strip_prefix('@').map(|rest| rest.split_once(':')) {
            None => (self.root, self.anchor(location)),
            Some(Some((library, path))) => {
                let root = self.find_library(library)?;
                (root, (root, path.strip_prefix('/').unwrap_or(path)))
            }
            Some(None) => return Err(error("a module in a library is named as in @ytt:data or @name:file.star").into()),
        };
        let source = self.find_file(vm, from, path)?;
        if !source.class.is_module {
            let hint = "a module's name ends in .star, .lib.yml or .lib.txt; data.read(…) gives the bytes of any file";
            return Err(error(format!("{path} is not a module")).hint(hint).into());
        }
        let chain = || std::iter::successors(Some(self), |scope| scope.loaded_by);
        if let Some(length) = chain().position(|scope| scope.source.index == source.index) {
            let mut cycle: Vec<&str> = chain().take(length + 1).map(|scope| scope.source.origin()).collect();
            cycle.reverse();
            fail!("these files load each other in a cycle: {} -> {}", cycle.join(" -> "), source.origin());
        }
        Ok(Self { source, root, loaded_by: Some(self), ..*self })
    }
}

impl<'v> Loader<'v> for Scope<'v> {
    fn load(&'v self, vm: &Vm<'v>, site: &LoadSite<'v>, values: &mut [Value<'v>]) -> Result<()> {
        let cannot_load = |error: Error| {
            error.edit(|problem| problem.message.insert_str(0, &format!("cannot load {}: ", site.module)))
        };
        if let Some(module) = site.module.strip_prefix("@ytt:") {
            let value = ytt_modules::find(vm, self, module).map_err(cannot_load)?;
            if let Some(name) = site.names.iter().find(|name| **name != module) {
                let hint = format!("write load(\"@ytt:{module}\", \"{module}\"), and then {module}.{name}");
                return Err(nothing_to_load(site, name).hint(hint).into());
            }
            values.fill(value);
            return Ok(());
        }
        let module = self.context.modules.load(vm, self.find_module(vm, site.module).map_err(cannot_load)?)?;
        for (name, slot) in site.names.iter().zip(values) {
            *slot = module.export(vm, name)?.ok_or_else(|| not_exported(site, module.instance, name))?;
        }
        Ok(())
    }
}

#[cold]
fn nothing_to_load(site: &LoadSite<'_>, name: &str) -> Problem {
    error(format!("{} has no \"{name}\" to load", site.module))
}

#[cold]
fn not_exported(site: &LoadSite<'_>, instance: &Instance<'_>, name: &str) -> Problem {
    let globals = instance.unit.globals.iter().map(|global| global.name);
    if globals.clone().any(|global| global == name) {
        nothing_to_load(site, name).hint("a module does not export names that start with _, or that it loaded itself")
    } else {
        nothing_to_load(site, name).suggest(name, globals)
    }
}
